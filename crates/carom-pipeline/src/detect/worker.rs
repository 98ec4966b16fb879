//! One thread's part of the narrow phase. It tests the pairs that have moved too far since their last test.
//!
//! A worker never adds or removes a manifold, and never begins or ends a touch. It records each of those as a
//! [`PairChange`], to be committed in the order of the pairs' keys.

use std::ops::Range;

use arrayvec::ArrayVec;
use carom_core::NONE;
use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_filter::PairFlags;
use carom_geometry::Search;
use carom_narrowphase::{MAX_PATCHES, Outlook, Patch, Workspace};
use carom_simd::SimdLevel;

use super::collider_pair::ColliderPair;
use super::foresight::{FastPair, Lookout, Role};
use super::streams::StreamFinder;
use crate::colliders::Scene;
use crate::pairs::{
    BLOCK, ContactStore, ManifoldGeometry, Pair, PairCache, Prospects, continued_manifold, needs_update,
    prefetch_geometry,
};
use crate::stages::{NarrowPhase, PairTest};

/// Whether a pair is now near, and its new set of manifolds, which may be empty.
#[derive(Clone, Copy, Debug)]
pub(super) struct PairChange {
    pub(super) key: u64,
    pub(super) pair: u32,
    /// The manifolds are `count` of that worker's [geometries](NarrowPhaseWorker::geometries), from `first` on.
    first: u32,
    count: u8,
    pub(super) worker: u16,
    pub(super) is_near: bool,
}

impl PairChange {
    fn new(cache: &PairCache, worker: u16, geometries: Range<usize>, is_near: bool) -> Self {
        let (first, count) = (geometries.start as u32, geometries.len() as u8);
        Self { key: Pair::key(cache.colliders), pair: cache.bound.pair, first, count, worker, is_near }
    }

    pub(super) fn range(&self) -> Range<usize> {
        self.first as usize..self.first as usize + usize::from(self.count)
    }
}

/// What every test of a step shares.
#[derive(Clone, Copy)]
pub(super) struct TestContext<'a> {
    pub(super) stage: &'a dyn NarrowPhase,
    pub(super) simd: SimdLevel,
    pub(super) scene: Scene<'a>,
    pub(super) lookout: Lookout<'a>,
    pub(super) records: &'a [Pair],
    pub(super) streams: &'a StreamFinder,
}

/// One thread's scratch memory and results.
#[derive(Debug, Default)]
pub(super) struct NarrowPhaseWorker {
    number: u16,
    pub(super) tester: PairTester,
    pub(super) changes: Vec<PairChange>,
    /// The new manifolds of the pairs with detached caches.
    pub(super) geometries: Vec<ManifoldGeometry>,
    /// For each of those, the id of the old manifold that it *continues*: the one that it overwrites, and whose warm
    /// start and colour it keeps. It is `NONE` if a manifold must be added.
    pub(super) continued: Vec<u32>,
    /// The position of that manifold, or `NONE`.
    pub(super) positions: Vec<u32>,
}

impl NarrowPhaseWorker {
    /// Clears the last step's results.
    pub(super) fn begin(&mut self, number: u16, search: Search) {
        (self.number, self.tester.tested) = (number, 0);
        self.tester.workspace.set_search(search);
        self.changes.clear();
        self.geometries.clear();
        self.continued.clear();
        self.positions.clear();
    }

    /// Tests touching pairs whose caches lie beside their only manifold, and rewrites that manifold if they still
    /// touch.
    pub(super) fn update_in_place(
        &mut self,
        context: TestContext<'_>,
        caches: &mut [PairCache],
        manifolds: &mut [Manifold],
        edges: &mut [ConstraintEdge],
    ) {
        let Self { number, tester, changes, .. } = self;
        type Stored<'a> = (&'a mut [Manifold], &'a mut [ConstraintEdge]);
        let prefetch = |(manifolds, _): &Stored<'_>, index: usize, _: &PairCache| prefetch_geometry(&manifolds[index]);
        let classify =
            |(manifolds, edges): &Stored<'_>, index: usize, cache: &PairCache, colliders: ColliderPair<'_>| {
                // The edge usually says enough, which saves fetching the pair's record.
                let is_plain = edges[index].is_solved() && !colliders.has_ccd_body();
                let role = if is_plain {
                    Role::PLAIN
                } else {
                    Role::of(&context.records[cache.bound.pair as usize], context.scene)
                };
                // A modified pair's load is in other manifolds, out of this thread's reach.
                let is_touching = || context.records[cache.bound.pair as usize].touch.touching;
                (role, if edges[index].is_solved() { manifolds[index].bears_load() } else { is_touching() })
            };
        let hooks = (prefetch, classify, |_: &PairCache, _: ColliderPair<'_>, _: &mut Outlook| {});
        tester.test_moved(
            context,
            caches,
            (manifolds, edges),
            hooks,
            |(manifolds, edges), index, cache, colliders, test, patches| match patches.first() {
                Some(patch) => {
                    colliders
                        .manifold_geometry(patch, &test.query.frame)
                        .rewrite(&mut manifolds[index], &mut edges[index]);
                }
                None => changes.push(PairChange::new(cache, *number, 0..0, false)),
            },
        );
    }

    /// Tests pairs that have no manifold or can have several, and records their new manifolds.
    pub(super) fn test_detached(
        &mut self,
        context: TestContext<'_>,
        caches: &mut [PairCache],
        contacts: &ContactStore,
    ) {
        let Self { number, tester, changes, geometries, continued, positions } = self;
        let records = context.records;
        let prefetch = |(): &(), _, cache: &PairCache| {
            contacts.manifolds_from(records[cache.bound.pair as usize].manifold).for_each(prefetch_geometry);
        };
        let classify = |(): &(), _, cache: &PairCache, _: ColliderPair<'_>| {
            (Role::of(&records[cache.bound.pair as usize], context.scene), false)
        };
        let add_loads = |cache: &PairCache, colliders: ColliderPair<'_>, outlook: &mut Outlook| {
            let manifolds = contacts.manifolds_from(records[cache.bound.pair as usize].effective_manifold());
            for manifold in manifolds.filter(|manifold| manifold.bears_load()) {
                outlook.add_bearing(colliders.in_second_shape(manifold.surface.normal));
            }
        };
        let hooks = (prefetch, classify, add_loads);
        tester.test_moved(context, caches, (), hooks, |(), _, cache, colliders, test, patches| {
            let pair = &records[cache.bound.pair as usize];
            // Without discrete detection a pair gets no manifold, and only a sweep can begin its touch.
            let is_discrete = pair.flags.contains(PairFlags::DETECT_DISCRETE_CONTACT);
            let is_near = test.touches() && (is_discrete || pair.touch.touching);
            let wants_manifolds = is_discrete && !test.overlap_only;
            if is_near == pair.is_near() && !(wants_manifolds && is_near) {
                return;
            }
            let max_manifolds = usize::from(wants_manifolds) * if pair.single_manifold { 1 } else { MAX_PATCHES };
            let first = geometries.len();
            for patch in patches.iter().take(max_manifolds) {
                // A patch may continue any old manifold of the same material that no earlier patch has taken.
                let (materials, triangle) =
                    (test.query.materials, patch.points.first().map_or(NONE, |point| point.triangle));
                let candidates = contacts.chain(pair.manifold).filter(|id| {
                    let material = || materials.get(contacts.manifolds[contacts.position(*id)].triangles[0] as usize);
                    !continued[first..].contains(id)
                        && (materials.is_empty() || material() == materials.get(triangle as usize))
                });
                let geometry = colliders.manifold_geometry(patch, &test.query.frame);
                let id = continued_manifold(contacts, candidates, geometry.normal);
                continued.push(id);
                positions.push(if id == NONE { NONE } else { contacts.position(id) as u32 });
                geometries.push(geometry);
            }
            // A pair that keeps its touch and its manifolds needs no change, unless it has a cached report to discard.
            let is_unreported = is_near && (pair.touch.touching || pair.is_foreseen) && pair.touch.report_stamp == 0;
            if !(is_unreported && contacts.is_chain(pair.manifold, &continued[first..])) {
                changes.push(PairChange::new(cache, *number, first..geometries.len(), is_near));
            }
        });
    }
}

/// Calls the narrow-phase stage, a block of pairs at a time.
#[derive(Debug)]
pub(super) struct PairTester {
    pub(super) workspace: Workspace,
    patches: Vec<Patch>,
    /// How many pairs it has tested in this step.
    pub(super) tested: usize,
    /// The pairs that it has found to need a sweep.
    pub(super) fast: Vec<u32>,
}

impl Default for PairTester {
    fn default() -> Self {
        Self {
            workspace: Workspace::default(),
            patches: Vec::with_capacity(BLOCK * MAX_PATCHES),
            tested: 0,
            fast: Vec::new(),
        }
    }
}

impl PairTester {
    /// The patches of a test that is no part of the step's detection.
    pub(super) fn test_one(&mut self, stage: &dyn NarrowPhase, test: &mut PairTest<'_>) -> &[Patch] {
        self.patches.clear();
        stage.collide(&mut self.workspace, std::slice::from_mut(test), &mut self.patches);
        &self.patches
    }

    /// Repeats a test that found no patch, and puts any that it finds now after those of the `earlier` tests.
    #[cold]
    fn test_again(&mut self, stage: &dyn NarrowPhase, test: &mut PairTest<'_>, earlier: &[PairTest<'_>]) {
        let count = self.patches.len();
        let place = earlier.iter().map(|own| own.patches).fold(0, usize::saturating_add).min(count);
        stage.collide(&mut self.workspace, std::slice::from_mut(test), &mut self.patches);
        self.patches
            .get_mut(place..)
            .into_iter()
            .filter(|own| own.len() >= count - place)
            .for_each(|own| own.rotate_left(count - place));
    }

    /// Tests the pairs whose caches need an update, updates those, and calls `on_result` with each one's index and
    /// result. `prefetch` is called for each before the tests, so that what `on_result` needs of `state` arrives
    /// meanwhile. `classify` gives a pair's role and whether its only manifold bears load, and `add_loads` tells an outlook
    /// of any others that do.
    #[inline(always)]
    fn test_moved<T>(
        &mut self,
        context: TestContext<'_>,
        caches: &mut [PairCache],
        mut state: T,
        (prefetch, classify, add_loads): (
            impl Fn(&T, usize, &PairCache),
            impl Fn(&T, usize, &PairCache, ColliderPair<'_>) -> (Role, bool),
            impl Fn(&PairCache, ColliderPair<'_>, &mut Outlook),
        ),
        mut on_result: impl FnMut(&mut T, usize, &PairCache, ColliderPair<'_>, &PairTest<'_>, &[Patch]),
    ) {
        let (lookout, mut prospects) = (&context.lookout, Prospects::default());
        let mut blocks = caches.chunks_mut(BLOCK).enumerate().peekable();
        while let Some((number, block)) = blocks.next() {
            let both = (&mut *block, blocks.peek().map_or(&[][..], |(_, next)| next));
            let mut stale =
                needs_update(context.simd, context.scene.bodies, lookout.foresight.duration, both, &mut prospects);
            if stale == 0 {
                continue;
            }
            let (mut offsets, mut tests) = (ArrayVec::<u8, BLOCK>::new(), ArrayVec::<PairTest<'_>, BLOCK>::new());
            while stale != 0 {
                let offset = stale.trailing_zeros() as usize;
                stale &= stale - 1;
                offsets.push(offset as u8);
                block[offset].colliders.into_iter().for_each(|collider| context.scene.record(collider).prefetch());
                prefetch(&state, number * BLOCK + offset, &block[offset]);
            }
            let mut fast = ArrayVec::<(usize, FastPair), BLOCK>::new();
            let (mut roles, mut bearing) = (ArrayVec::<Role, BLOCK>::new(), 0_u64);
            for (place, offset) in offsets.iter().map(|&offset| usize::from(offset)).enumerate() {
                let (cache, colliders) = (&block[offset], ColliderPair::of(&block[offset], context.scene.colliders));
                let (mut role, is_bearing) = classify(&state, number * BLOCK + offset, cache, colliders);
                role.is_landing = context.streams.has_landing(cache.colliders, context.scene);
                role.is_on_a_link = (colliders.first.is_link || colliders.second.is_link)
                    && context.scene.is_link_among_strangers(cache.colliders);
                let class = (role, is_bearing);
                tests.push(colliders.test(cache, lookout.margin(colliders, role)));
                if let Some(own) = lookout.prepare(&mut tests[place], (colliders, cache), class, prospects.of(offset)) {
                    fast.push((place, own));
                } else {
                    bearing |= u64::from(is_bearing && tests[place].outlook.is_none()) << place;
                }
                roles.push(role);
                tests[place].outlook.iter_mut().for_each(|outlook| add_loads(cache, colliders, outlook));
            }
            self.patches.clear();
            self.tested += tests.len();
            context.stage.collide(&mut self.workspace, &mut tests, &mut self.patches);

            // A pair that bore load was not looked at along its path. If it has parted after all, it may be on its way back.
            while bearing != 0 {
                let place = bearing.trailing_zeros() as usize;
                bearing &= bearing - 1;
                let (offset, (earlier, [test, ..])) = (usize::from(offsets[place]), tests.split_at_mut(place)) else {
                    break;
                };
                if !test.touches() && test.gap < test.query.margin + prospects.of(offset)[0] {
                    let (cache, colliders) =
                        (&block[offset], ColliderPair::of(&block[offset], context.scene.colliders));
                    *test = colliders.test(cache, lookout.margin(colliders, roles[place]));
                    let own = lookout.prepare(test, (colliders, cache), (roles[place], false), prospects.of(offset));
                    fast.extend(own.map(|own| (place, own)));
                    self.test_again(context.stage, test, earlier);
                }
            }

            let mut rest = &self.patches[..];
            let to_sweep = fast.iter().filter(|(place, own)| own.needs_sweep(&tests[*place]));
            self.fast.extend(to_sweep.map(|&(place, _)| block[usize::from(offsets[place])].bound.pair));
            for (offset, test) in offsets.iter().map(|&offset| usize::from(offset)).zip(&tests) {
                let patches;
                (patches, rest) = rest.split_at(test.patches.min(rest.len()));
                let (cache, colliders) = (block[offset], ColliderPair::of(&block[offset], context.scene.colliders));
                colliders.update_cache(&mut block[offset], test, patches);
                on_result(&mut state, number * BLOCK + offset, &cache, colliders, test, patches);
            }
        }
    }
}
