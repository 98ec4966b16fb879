//! Lays a step's manifolds, or its joints, out in stages and batches.
//!
//! A *stage* is those of one group and one colour, and a *batch* is eight of them. A link lies in its first body's zone.
//! It is a counting sort, in which each thread takes a *part* of the links. The order within a bucket is the links' own, however many parts there are.

use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use carom_core::NONE;
use carom_simd::LANES;
use carom_tasks::{Executor, for_each, reserve_total};

use crate::colours::{COLOURS, Colours, OVERFLOW};
use crate::plan::{Plan, Seat};
use crate::scheduled::{CLASSES, Needs, Scheduled};
use crate::sharing::{Claims, share};

/// The fewest links in a part: some microseconds of work.
const MIN_PART: usize = 1024;

/// One group's share of a schedule.
#[derive(Clone, Debug, Default)]
pub(crate) struct Span {
    stages: Range<usize>,
    pub(crate) batches: Range<usize>,
}

/// A link that has no colour, and its turn among those.
#[derive(Clone, Copy, Debug)]
struct Uncoloured {
    group: u32,
    zone: u32,
    age: u32,
    turn: u32,
    link: u32,
    part: u32,
}

#[derive(Debug, Default)]
struct Part {
    /// For each zone, colour and class: how many links, and later the next free lane.
    buckets: Vec<[[u32; CLASSES]; COLOURS]>,
    /// For each zone, a bit for each colour that it has.
    colours: Vec<u32>,
    has_uncoloured: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    pub(crate) spans: Vec<Span>,
    /// For each batch, its manifolds or joints, all in one run.
    pub(crate) items: Claims<LANES>,
    /// For each batch, the rows in its group of its first bodies and then of its second, a run for each stage.
    pub(crate) rows: Claims<{ 2 * LANES }>,
    /// For each batch.
    needs: Vec<Needs>,
    lane_needs: Vec<[AtomicU8; LANES]>,
    parts: Vec<Part>,
    stage_ends: Vec<u32>,
    uncoloured: Vec<Uncoloured>,
    next_turn: Vec<u32>,
    /// By link. Only those that have no colour are written.
    uncoloured_lanes: Vec<u32>,
}

impl Schedule {
    pub(crate) fn make(
        &mut self,
        executor: &dyn Executor,
        plan: &Plan,
        ends: &[[u32; 2]],
        links: &mut [impl Scheduled],
        colours: &mut Colours,
    ) {
        reserve_total(&mut self.spans, plan.groups.capacity());
        if links.is_empty() {
            return self.clear(plan.groups.len());
        }
        let parts = (links.len() / MIN_PART).clamp(1, executor.threads().max(1));
        self.parts.resize_with(self.parts.len().max(parts), Part::default);
        for part in &mut self.parts {
            reserve_total(&mut part.buckets, plan.zones.capacity());
            reserve_total(&mut part.colours, plan.zones.capacity());
        }
        for_each(executor, (0..parts, &mut self.parts[..parts]), 1, |_, (numbers, own)| {
            numbers
                .zip(own)
                .for_each(|(number, part)| part.count(plan, ends, links, share(links.len(), parts, number)));
        });
        self.take_turns(parts, plan, ends, links, colours);
        self.lay_out_stages(plan, parts, links);
        self.fill(executor, parts, &plan.seats, ends, links);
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

    /// Those of each batch of a group.
    pub(crate) fn needs(&self, group: usize) -> &[Needs] {
        &self.needs[self.spans[group].batches.clone()]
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
        self.items.deal(&carom_tasks::Serial, 0, 0, &mut [(); 0], |(), _| None);
    }

    /// Oldest first, each link with no colour takes one that has come free, or else the turn after its bodies' last.
    fn take_turns(
        &mut self,
        count: usize,
        Plan { zones, seats, .. }: &Plan,
        ends: &[[u32; 2]],
        links: &mut [impl Scheduled],
        colours: &mut Colours,
    ) {
        let Self { parts, uncoloured, next_turn, .. } = self;
        uncoloured.clear();
        for number in (0..count).filter(|&number| parts[number].has_uncoloured) {
            uncoloured.extend(share(links.len(), count, number).filter_map(|index| {
                let (link, &Seat { zone, .. }) = (links[index].link(), seats.get(ends[index][0] as usize)?);
                let age = colours.age(link);
                (link.colour == OVERFLOW).then_some(Uncoloured {
                    group: zones[zone as usize].group,
                    zone,
                    age,
                    turn: 0,
                    link: index as u32,
                    part: number as u32,
                })
            }));
        }
        next_turn.clear();
        next_turn.resize(if uncoloured.is_empty() { 0 } else { seats.len() }, 0);
        uncoloured.sort_unstable_by_key(|entry| (!entry.age, entry.link));
        uncoloured.retain_mut(|entry| {
            let link = &mut links[entry.link as usize];
            colours.choose(link.link_mut());
            if parts[entry.part as usize].add(entry.zone, link) {
                return false;
            }
            let ends = ends[entry.link as usize].into_iter().filter(|&body| body != NONE);
            entry.turn = ends.clone().map(|body| next_turn[body as usize]).max().unwrap_or(0);
            ends.for_each(|body| next_turn[body as usize] = entry.turn + 1);
            true
        });
        uncoloured.sort_unstable_by_key(|entry| (entry.group, entry.turn, entry.link));
    }

    /// Turns counts and turns into lane numbers.
    fn lay_out_stages<L: Scheduled>(&mut self, plan: &Plan, parts: usize, links: &[L]) {
        let Self { spans, stage_ends, uncoloured, uncoloured_lanes, .. } = self;
        let parts = &mut self.parts[..parts];
        spans.resize(plan.groups.len(), Span::default());
        stage_ends.clear();
        uncoloured_lanes.resize(if uncoloured.is_empty() { 0 } else { links.len() }, NONE);
        let mut turns = uncoloured.chunk_by(|a, b| (a.group, a.turn) == (b.group, b.turn)).peekable();
        let mut batches = 0;
        for (group, span) in spans.iter_mut().enumerate() {
            (span.stages.start, span.batches.start) = (stage_ends.len(), batches as usize);
            while let Some(turn) = turns.next_if(|turn| turn[0].group as usize == group) {
                (batches * LANES as u32..)
                    .zip(turn)
                    .for_each(|(lane, entry)| uncoloured_lanes[entry.link as usize] = lane);
                batches += turn.len().div_ceil(LANES) as u32;
                stage_ends.push(batches);
            }
            let zones = &plan.groups[group].zones;
            let used = parts.iter().flat_map(|part| &part.colours[zones.clone()]).fold(0, |all, colours| all | colours);
            for colour in (0..COLOURS).filter(|colour| used >> colour & 1 == 1) {
                let mut lane = batches * LANES as u32;
                for (zone, class) in bucket_order::<L>(zones.clone()) {
                    for part in &mut *parts {
                        lane += std::mem::replace(&mut part.buckets[zone][colour][class], lane);
                    }
                }
                batches = lane.div_ceil(LANES as u32);
                stage_ends.push(batches);
            }
            (span.stages.end, span.batches.end) = (stage_ends.len(), batches as usize);
        }
    }

    fn fill(
        &mut self,
        executor: &dyn Executor,
        parts: usize,
        seats: &[Seat],
        ends: &[[u32; 2]],
        links: &[impl Scheduled],
    ) {
        let batches = self.batch_count();
        let Self { items, rows, needs, lane_needs, uncoloured_lanes, stage_ends, .. } = self;
        lane_needs.clear();
        lane_needs.resize_with(batches, Default::default);
        let (row_packs, lane_needs) = (rows.refill(batches), &*lane_needs);
        items.deal(executor, batches, links.len(), &mut self.parts[..parts], |part, index| {
            let (link, [first, second]) = (&links[index], ends[index]);
            let (seat, needs) = (seats.get(first as usize)?, link.needs());
            let lane = match part.buckets[seat.zone as usize].get_mut(usize::from(link.link().colour)) {
                Some(classes) => {
                    classes[needs.class()] += 1;
                    classes[needs.class()] - 1
                }
                None => uncoloured_lanes[index],
            } as usize;
            let (pack, near) = (&row_packs[lane / LANES], LANES * usize::from(link.is_reversed()));
            pack[near + lane % LANES].store(seat.row, Relaxed);
            pack[LANES - near + lane % LANES].store(seats.get(second as usize).map_or(NONE, |seat| seat.row), Relaxed);
            lane_needs.as_flattened()[lane].store(needs.0, Relaxed);
            Some(lane)
        });
        rows.seal(executor, stage_ends, seats.len());
        needs.clear();
        needs.extend(lane_needs.iter().map(|lanes| Needs(lanes.iter().fold(0, |all, lane| all | lane.load(Relaxed)))));
    }
}

/// The zones and classes of a stage, in an order that takes each loop through the zones once.
fn bucket_order<L: Scheduled>(zones: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
    let (first, count) = (zones.start, zones.len());
    (0..count * CLASSES).map(move |place| {
        if L::LOOPS_BY_CLASS {
            return (first + place % count, place / count);
        }
        // Up and down in turn, so that a batch across two zones still holds its like.
        let (turn, class) = (place / CLASSES, place % CLASSES);
        (first + turn, if turn % 2 == 0 { class } else { CLASSES - 1 - class })
    })
}

impl Part {
    fn count(
        &mut self,
        Plan { zones, seats, .. }: &Plan,
        ends: &[[u32; 2]],
        links: &[impl Scheduled],
        own: Range<usize>,
    ) {
        self.buckets.clear();
        self.buckets.resize(zones.len(), [[0; CLASSES]; COLOURS]);
        self.colours.clear();
        self.colours.resize(zones.len(), 0);
        let mut all_coloured = true;
        for (link, &[first, _]) in links[own.clone()].iter().zip(&ends[own]) {
            all_coloured &= seats.get(first as usize).is_none_or(|seat| self.add(seat.zone, link));
        }
        self.has_uncoloured = !all_coloured;
    }

    /// Counts a link if it has a colour, and says whether it has.
    #[inline(always)]
    fn add(&mut self, zone: u32, link: &impl Scheduled) -> bool {
        let colour = link.link().colour;
        let Some(classes) = self.buckets[zone as usize].get_mut(usize::from(colour)) else { return false };
        classes[link.needs().class()] += 1;
        self.colours[zone as usize] |= 1 << colour;
        true
    }
}
