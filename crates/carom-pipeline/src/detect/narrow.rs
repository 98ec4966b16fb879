//! Tests the pairs whose slack is spent, in parallel.
//!
//! A simple pair that stays in touch has its manifold rewritten in place, and other pairs' go through the [`Mailbox`].
//! Whatever adds or removes a manifold is written down as a [`Change`], to be committed in the order of the pairs' keys.

use std::ops::Range;

use arrayvec::ArrayVec;
use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_core::{BoxedStage, NONE, Placement};
use carom_filter::PairFlags;
use carom_geometry::Search;
use carom_narrowphase::{MAX_PATCHES, Patch, Workspace};
use carom_simd::SimdLevel;
use carom_tasks::{Executor, PerWorker, for_each, reserve_total};

use super::corners::{Outline, continued_manifold};
use super::mailbox::Mailbox;
use super::refresh::Ends;
use crate::colliders::Colliders;
use crate::contacts::{Contacts, prefetch_outline};
use crate::pairs::{Pair, Pairs};
use crate::watch::{self, BLOCK, Watch};
use crate::{Counts, NarrowPhase, PairTest};

/// A pair's new set of manifolds, which may be empty.
#[derive(Clone, Copy, Debug)]
pub(super) struct Change {
    pub(super) key: u64,
    pub(super) pair: u32,
    /// Where they are in that worker's [`Bench::outlines`].
    pub(super) first: u32,
    pub(super) count: u8,
    pub(super) worker: u16,
    pub(super) touching: bool,
}

impl Change {
    pub(super) fn range(&self) -> Range<usize> {
        self.first as usize..self.first as usize + usize::from(self.count)
    }
}

/// One worker's scratch space and findings.
#[derive(Debug, Default)]
pub(super) struct Bench {
    number: u16,
    tester: Tester,
    changes: Vec<Change>,
    pub(super) outlines: Vec<Outline>,
    /// For each of those, the id of the manifold that it continues, or `NONE`.
    pub(super) continued: Vec<u32>,
}

#[derive(Debug)]
struct Tester {
    workspace: Workspace,
    patches: Vec<Patch>,
    tested: usize,
}

impl Default for Tester {
    fn default() -> Self {
        Self { workspace: Workspace::preallocated(), patches: Vec::with_capacity(BLOCK * MAX_PATCHES), tested: 0 }
    }
}

#[derive(Clone, Copy)]
struct Context<'a> {
    stage: &'a dyn NarrowPhase,
    simd: SimdLevel,
    placements: &'a [Placement],
    colliders: &'a Colliders,
}

pub(crate) struct Narrow {
    pub(crate) stage: BoxedStage<dyn NarrowPhase>,
    /// How many levels of a mesh's tree are used.
    pub(crate) depth: u32,
    pub(crate) simd: SimdLevel,
    pub(super) benches: PerWorker<Bench>,
    pub(super) changes: Vec<Change>,
    mailbox: Mailbox,
}

carom_core::clone_reusing_memory!(Narrow { stage, depth, simd } scratch { benches, changes, mailbox });

impl Narrow {
    pub(crate) fn new(stage: Box<dyn NarrowPhase>, depth: u32) -> Self {
        Self {
            stage: BoxedStage(stage),
            depth,
            simd: SimdLevel::best(),
            benches: PerWorker::default(),
            changes: Vec::new(),
            mailbox: Mailbox::default(),
        }
    }

    pub(crate) fn swap_scratch(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.benches, &mut other.benches);
    }

    pub(crate) fn run(
        &mut self,
        executor: &dyn Executor,
        placements: &[Placement],
        pairs: &mut Pairs,
        colliders: &Colliders,
        counts: &mut Counts,
    ) {
        self.benches.grow_for(executor);
        for (number, bench) in (0..).zip(self.benches.iter_mut()) {
            (bench.number, bench.tester.tested) = (number, 0);
            bench.tester.workspace.set_search(Search::Tree(self.depth));
            bench.changes.clear();
            bench.outlines.clear();
            bench.continued.clear();
        }
        let context = Context { stage: &*self.stage, simd: self.simd, placements, colliders };
        let Pairs { records, scouts, contacts, .. } = pairs;

        let active = contacts.active();
        let touching =
            (&mut contacts.watches[..active], &mut contacts.manifolds[..active], &mut contacts.links[..active]);
        for_each(executor, touching, BLOCK, |worker, (watches, manifolds, links)| {
            self.benches.get(worker).refresh_touching(context, watches, manifolds, links);
        });
        self.mailbox.clear(contacts);
        for_each(executor, &mut scouts[..], BLOCK, |worker, watches| {
            self.benches.get(worker).scout(context, watches, records, contacts, &self.mailbox);
        });
        self.rewrite_continued(executor, contacts);

        self.changes.clear();
        self.benches.gather(|bench| &mut bench.changes, &mut self.changes);
        self.changes.sort_unstable_by_key(|change| change.key);
        counts.changed_pairs = self.changes.len();
        for bench in self.benches.iter_mut() {
            counts.tested_pairs += bench.tester.tested;
            counts.rebuilt_manifolds += bench.outlines.len();
            counts.mesh_scratch = counts.mesh_scratch.max(bench.tester.workspace.capacity());
        }
        // Next time any worker may be given all of this work.
        for bench in self.benches.iter_mut() {
            reserve_total(&mut bench.outlines, counts.rebuilt_manifolds);
            reserve_total(&mut bench.continued, counts.rebuilt_manifolds);
            bench.tester.workspace.reserve(counts.mesh_scratch);
        }
        self.commit(pairs, colliders);
        self.mailbox.make_room(&pairs.contacts);
    }

    fn rewrite_continued(&mut self, executor: &dyn Executor, contacts: &mut Contacts) {
        let Self { benches, mailbox, .. } = self;
        mailbox.outlines.clear();
        mailbox.outlines.reserve(executor.threads());
        if benches.iter_mut().any(|bench| bench.continued.iter().any(|&id| id != NONE)) {
            mailbox.outlines.extend(benches.iter_mut().map(|bench| std::mem::take(&mut bench.outlines)));
            mailbox.deliver(executor, contacts);
            benches.iter_mut().zip(mailbox.outlines.drain(..)).for_each(|(bench, own)| bench.outlines = own);
        }
    }
}

impl Tester {
    /// Tests the watches whose slack is spent, sets them again, and passes on each one's index and answer. Before that,
    /// `foresee` may ask the cache for what the answer will need of `kept`.
    #[inline(always)]
    fn test_spent<T>(
        &mut self,
        context: Context<'_>,
        watches: &mut [Watch],
        mut kept: T,
        foresee: impl Fn(&T, usize, &Watch),
        mut answered: impl FnMut(&mut T, usize, &Watch, Ends<'_>, &PairTest<'_>, &[Patch]),
    ) {
        for (number, block) in watches.chunks_mut(BLOCK).enumerate() {
            let mut spent = watch::spent(context.simd, context.placements, block);
            if spent == 0 {
                continue;
            }
            let (mut places, mut tests) = (ArrayVec::<u8, BLOCK>::new(), ArrayVec::<PairTest<'_>, BLOCK>::new());
            while spent != 0 {
                let place = spent.trailing_zeros() as usize;
                spent &= spent - 1;
                places.push(place as u8);
                foresee(&kept, number * BLOCK + place, &block[place]);
                tests.push(Ends::of(&block[place], context.colliders).test(&block[place]));
            }
            self.patches.clear();
            self.tested += tests.len();
            context.stage.collide(&mut self.workspace, &mut tests, &mut self.patches);

            let mut rest = &self.patches[..];
            for (place, test) in places.iter().map(|&place| usize::from(place)).zip(&tests) {
                let patches;
                (patches, rest) = rest.split_at(test.patches.min(rest.len()));
                let (watch, ends) = (block[place], Ends::of(&block[place], context.colliders));
                ends.rewind(&mut block[place], test, patches);
                answered(&mut kept, number * BLOCK + place, &watch, ends, test, patches);
            }
        }
    }
}

impl Bench {
    fn refresh_touching(
        &mut self,
        context: Context<'_>,
        watches: &mut [Watch],
        manifolds: &mut [Manifold],
        links: &mut [ConstraintEdge],
    ) {
        let Self { number, tester, changes, .. } = self;
        let foresee = |manifolds: &&mut [Manifold], index: usize, _: &Watch| prefetch_outline(&manifolds[index]);
        tester.test_spent(context, watches, manifolds, foresee, |manifolds, index, watch, ends, test, patches| {
            match patches.first() {
                Some(patch) => {
                    ends.outline(patch, &test.query.frame).write_to(&mut manifolds[index]);
                    links[index].points = patch.points.len() as u8;
                }
                None => {
                    let key = Pair::key(watch.colliders);
                    changes.push(Change {
                        key,
                        pair: watch.gauge.pair,
                        first: 0,
                        count: 0,
                        worker: *number,
                        touching: false,
                    });
                }
            }
        });
    }

    fn scout(
        &mut self,
        context: Context<'_>,
        watches: &mut [Watch],
        records: &[Pair],
        contacts: &Contacts,
        mailbox: &Mailbox,
    ) {
        let Self { number, tester, changes, outlines, continued } = self;
        let foresee = |(): &(), _, watch: &Watch| {
            contacts.manifolds_from(records[watch.gauge.pair as usize].manifold).for_each(prefetch_outline);
        };
        tester.test_spent(context, watches, (), foresee, |(), _, watch, ends, test, patches| {
            let pair = &records[watch.gauge.pair as usize];
            // Without discrete detection a pair gets no manifold, and only a sweep can begin its touch (rule R15).
            let discrete = pair.flags.contains(PairFlags::DETECT_DISCRETE_CONTACT);
            let (touching, is_bare) =
                (test.touches() && (discrete || pair.touch.touching), test.overlap_only || !discrete);
            if touching == pair.touch.touching && (is_bare || !touching) {
                return;
            }
            let most = if is_bare {
                0
            } else if pair.simple {
                1
            } else {
                MAX_PATCHES
            };
            let first = outlines.len();
            for patch in patches.iter().take(most) {
                let (materials, triangle) =
                    (test.query.materials, patch.points.first().map_or(NONE, |point| point.triangle));
                let candidates = contacts.chain(pair.manifold).filter(|id| {
                    let own = || materials.get(contacts.manifolds[contacts.position(*id)].triangles[0] as usize);
                    !continued[first..].contains(id)
                        && (materials.is_empty() || own() == materials.get(triangle as usize))
                });
                let outline = ends.outline(patch, &test.query.frame);
                let id = continued_manifold(contacts, candidates, outline.normal);
                if id != NONE {
                    mailbox.post(contacts.position(id), *number, outlines.len());
                }
                continued.push(id);
                outlines.push(outline);
            }
            // Only a listed pair's report must hear of a mere rewrite.
            let is_quiet = touching && pair.touch.touching && pair.touch.ticket == 0;
            if is_quiet && contacts.is_chain(pair.manifold, &continued[first..]) {
                return;
            }
            let (key, count) = (Pair::key(watch.colliders), (outlines.len() - first) as u8);
            changes.push(Change { key, pair: watch.gauge.pair, first: first as u32, count, worker: *number, touching });
        });
    }
}
