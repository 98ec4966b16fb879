//! Lays a step's manifolds, or its joints, out in stages and batches.
//!
//! A *stage* is those of one group and one colour, and a *batch* is eight of them.

use std::ops::Range;

use carom_core::manifold::{Link, MOST_POINTS};
use carom_core::{BodyKind, NONE};
use carom_simd::LANES;
use carom_tasks::reserve_total;

use crate::colours::{COLOURS, Colours, OVERFLOW};
use crate::plan::{Plan, Seat};
use crate::sharing::Claims;

const CLASSES: usize = MOST_POINTS + 1;

/// The link of a manifold or of a joint.
pub(crate) trait Scheduled {
    fn link(&self) -> &Link;

    fn link_mut(&mut self) -> &mut Link;

    /// A stage is sorted by this, so that a batch holds its like. It is below [`CLASSES`].
    fn class(&self) -> usize;

    /// Whether its kernels take the link's bodies in the other order.
    #[inline(always)]
    fn is_reversed(&self) -> bool {
        false
    }
}

#[inline(always)]
pub(crate) fn is_special(link: &Link) -> bool {
    link.special || link.partner == BodyKind::Kinematic
}

impl Scheduled for Link {
    #[inline(always)]
    fn link(&self) -> &Link {
        self
    }

    #[inline(always)]
    fn link_mut(&mut self) -> &mut Link {
        self
    }

    /// Manifolds go by their number of points, and the special ones come last.
    #[inline(always)]
    fn class(&self) -> usize {
        if is_special(self) { MOST_POINTS } else { usize::from(self.points.wrapping_sub(1)) % MOST_POINTS }
    }
}

/// One group's part of a schedule.
#[derive(Clone, Debug, Default)]
pub(crate) struct Span {
    stages: Range<usize>,
    pub(crate) batches: Range<usize>,
}

/// A link that has no colour, and its turn among those.
#[derive(Clone, Copy, Debug)]
struct Uncoloured {
    group: u32,
    turn: u32,
    link: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    pub(crate) spans: Vec<Span>,
    /// For each batch, its manifolds or joints, all in one run.
    pub(crate) items: Claims<LANES>,
    /// For each batch, the rows in its group of its first bodies and then of its second, a run for each stage.
    pub(crate) rows: Claims<{ 2 * LANES }>,
    /// For each group, colour and class: how many links, and later the next free lane.
    buckets: Vec<[[u32; CLASSES]; COLOURS]>,
    stage_ends: Vec<u32>,
    uncoloured: Vec<Uncoloured>,
    next_turn: Vec<u32>,
}

impl Schedule {
    pub(crate) fn make(&mut self, plan: &Plan, ends: &[[u32; 2]], links: &mut [impl Scheduled], colours: &mut Colours) {
        reserve_total(&mut self.spans, plan.groups.capacity());
        if links.is_empty() {
            return self.clear(plan.groups.len());
        }
        reserve_total(&mut self.buckets, plan.groups.capacity());
        self.count(plan, ends, links, colours);
        let batches = self.lay_out_stages();

        let (Self { items, rows, buckets, uncoloured, .. }, seats) = (&mut *self, &plan.seats);
        let (item_packs, row_packs) = (items.refill(batches), rows.refill(batches));
        let mut place = |link: usize, lane: usize| {
            let ([first, second], (pack, lane)) = (ends[link], (lane / LANES, lane % LANES));
            let near = LANES * usize::from(links[link].is_reversed());
            item_packs[pack][lane] = link as u32;
            row_packs[pack][near + lane] = seats[first as usize].row;
            row_packs[pack][LANES - near + lane] = seats.get(second as usize).map_or(NONE, |seat| seat.row);
        };
        for (index, (link, &[first, _])) in links.iter().zip(ends).enumerate() {
            let colour = link.link().colour;
            if first != NONE && colour < OVERFLOW {
                let next = &mut buckets[seats[first as usize].group as usize][usize::from(colour)][link.class()];
                place(index, *next as usize);
                *next += 1;
            }
        }
        uncoloured.iter().for_each(|entry| place(entry.link as usize, entry.turn as usize));

        self.items.seal([batches as u32], links.len());
        self.rows.seal(self.stage_ends.iter().copied(), plan.seats.len());
    }

    /// Each stage of a group, and its batches among the group's.
    #[inline]
    pub(crate) fn stages(&self, group: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let Span { stages, batches } = self.spans[group].clone();
        stages.map(move |stage| {
            let run = self.rows.run(stage);
            (stage, run.start - batches.start..run.end - batches.start)
        })
    }

    pub(crate) fn stage_count(&self) -> usize {
        self.stage_ends.len()
    }

    pub(crate) fn batch_count(&self) -> usize {
        self.stage_ends.last().map_or(0, |&end| end as usize)
    }

    pub(crate) fn uncoloured_count(&self) -> usize {
        self.uncoloured.len()
    }

    fn clear(&mut self, groups: usize) {
        self.spans.clear();
        self.spans.resize(groups, Span::default());
        self.stage_ends.clear();
        self.uncoloured.clear();
        self.items.refill(0);
        self.items.seal([0], 0);
    }

    fn count(
        &mut self,
        Plan { groups, seats, .. }: &Plan,
        ends: &[[u32; 2]],
        links: &mut [impl Scheduled],
        colours: &mut Colours,
    ) {
        let Self { buckets, uncoloured, next_turn, .. } = self;
        buckets.clear();
        buckets.resize(groups.len(), [[0; CLASSES]; COLOURS]);
        uncoloured.clear();
        for (index, (link, &[first, _])) in (0..).zip(links.iter().zip(ends)) {
            let Some(&Seat { group, .. }) = seats.get(first as usize) else { continue };
            match buckets[group as usize].get_mut(usize::from(link.link().colour)) {
                Some(classes) => classes[link.class()] += 1,
                None => uncoloured.push(Uncoloured { group, turn: !colours.age(link.link()), link: index }),
            }
        }

        // Oldest first, each takes a colour that has come free, or else the turn after its bodies' last.
        next_turn.clear();
        next_turn.resize(seats.len(), 0);
        uncoloured.sort_unstable_by_key(|entry| (entry.turn, entry.link));
        uncoloured.retain_mut(|entry| {
            let link = &mut links[entry.link as usize];
            colours.choose(link.link_mut());
            if link.link().colour < OVERFLOW {
                buckets[entry.group as usize][usize::from(link.link().colour)][link.class()] += 1;
                return false;
            }
            let ends = ends[entry.link as usize].into_iter().filter(|&body| body != NONE);
            entry.turn = ends.clone().map(|body| next_turn[body as usize]).max().unwrap_or(0);
            ends.for_each(|body| next_turn[body as usize] = entry.turn + 1);
            true
        });
        uncoloured.sort_unstable_by_key(|entry| (entry.group, entry.turn, entry.link));
    }

    /// Turns counts and turns into lane numbers, and returns the number of batches.
    fn lay_out_stages(&mut self) -> usize {
        let Self { spans, buckets, stage_ends, uncoloured, .. } = self;
        spans.resize(buckets.len(), Span::default());
        stage_ends.clear();
        let mut turns = uncoloured.chunk_by_mut(|a, b| (a.group, a.turn) == (b.group, b.turn)).peekable();
        let mut batches = 0;
        for ((number, span), colours) in (0..).zip(spans).zip(buckets) {
            (span.stages.start, span.batches.start) = (stage_ends.len(), batches as usize);
            let mut add_stage = |sizes: &mut dyn Iterator<Item = (&mut u32, u32)>| {
                let mut lane = batches * LANES as u32;
                sizes.for_each(|(first_lane, size)| (*first_lane, lane) = (lane, lane + size));
                batches = lane.div_ceil(LANES as u32);
                stage_ends.push(batches);
            };
            while let Some(turn) = turns.next_if(|turn| turn[0].group == number) {
                add_stage(&mut turn.iter_mut().map(|entry| (&mut entry.turn, 1)));
            }
            for classes in colours.iter_mut().filter(|classes| **classes != [0; CLASSES]) {
                let sizes = *classes;
                add_stage(&mut classes.iter_mut().zip(sizes));
            }
            (span.stages.end, span.batches.end) = (stage_ends.len(), batches as usize);
        }
        batches as usize
    }
}
