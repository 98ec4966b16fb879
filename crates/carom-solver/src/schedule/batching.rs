//! Sorts a step's manifolds, or its joints, into runs and batches.
//!
//! A *run* is the edges of one group and one colour, which share no dynamic body. A *batch* is eight edges of a run,
//! one to a lane. The sort is a counting sort by the zone of an edge's first body, its colour and its row layout. Each
//! thread counts a *part* of the edges, and within a bucket the edges keep their order, however many parts there are.

use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use carom_core::NONE;
use carom_simd::LANES;
use carom_tasks::{Executor, for_each, reserve_total};

use super::disjoint::{DisjointIndices, part_range};
use super::partition::{BodySlot, Partition};
use crate::graph::colours::{COLOURS, Colours, OVERFLOW};
use crate::graph::edges::{CLASSES, GraphEdge, RowLayout};

/// The fewest edges in a part: some microseconds of work.
const MIN_PART: usize = 1024;

/// One group's part of a schedule.
#[derive(Clone, Debug, Default)]
pub(crate) struct Span {
    runs: Range<usize>,
    pub(crate) batches: Range<usize>,
}

/// An edge that has no colour, and the round in which it is solved. The edges of one round share no body.
#[derive(Clone, Copy, Debug)]
struct Uncoloured {
    group: u32,
    zone: u32,
    age: u32,
    round: u32,
    edge: u32,
    part: u32,
}

#[derive(Debug, Default)]
struct Part {
    /// For each zone, colour and class: how many edges, and later the next free lane.
    buckets: Vec<[[u32; CLASSES]; COLOURS]>,
    /// For each zone, a bit for each colour that it has.
    colours: Vec<u32>,
    has_uncoloured: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    pub(crate) spans: Vec<Span>,
    /// For each batch, its manifolds or joints, all in one run.
    pub(crate) items: DisjointIndices<LANES>,
    /// For each batch, the rows in its group of its first bodies and then of its second, a run for each run.
    pub(crate) rows: DisjointIndices<{ 2 * LANES }>,
    /// For each batch.
    row_layout: Vec<RowLayout>,
    lane_layouts: Vec<[AtomicU8; LANES]>,
    parts: Vec<Part>,
    run_ends: Vec<u32>,
    uncoloured: Vec<Uncoloured>,
    next_round: Vec<u32>,
    /// By edge. Only those that have no colour are written.
    uncoloured_lanes: Vec<u32>,
}

impl Schedule {
    pub(crate) fn make(
        &mut self,
        executor: &dyn Executor,
        partition: &Partition,
        ends: &[[u32; 2]],
        edges: &mut [impl GraphEdge],
        colours: &mut Colours,
    ) {
        reserve_total(&mut self.spans, partition.groups.capacity());
        if edges.is_empty() {
            return self.clear(partition.groups.len());
        }
        let parts = (edges.len() / MIN_PART).clamp(1, executor.threads().max(1));
        self.parts.resize_with(self.parts.len().max(parts), Part::default);
        for part in &mut self.parts {
            reserve_total(&mut part.buckets, partition.zones.capacity());
            reserve_total(&mut part.colours, partition.zones.capacity());
        }
        for_each(executor, (0..parts, &mut self.parts[..parts]), 1, |_, (numbers, own)| {
            numbers
                .zip(own)
                .for_each(|(number, part)| part.count(partition, ends, edges, part_range(edges.len(), parts, number)));
        });
        self.order_uncoloured(parts, partition, ends, edges, colours);
        self.lay_out_runs(partition, parts, edges);
        self.fill(executor, parts, &partition.slots, ends, edges);
    }

    /// Each run of a group, and its batches among the group's.
    #[inline]
    pub(crate) fn runs(&self, group: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let Span { runs, batches } = self.spans[group].clone();
        runs.map(move |run| {
            let run_range = self.rows.run(run);
            (run, run_range.start - batches.start..run_range.end - batches.start)
        })
    }

    /// The row layout of each batch of a group.
    pub(crate) fn row_layout(&self, group: usize) -> &[RowLayout] {
        &self.row_layout[self.spans[group].batches.clone()]
    }

    pub(crate) fn run_count(&self) -> usize {
        self.run_ends.len()
    }

    pub(crate) fn batch_count(&self) -> usize {
        self.run_ends.last().map_or(0, |&end| end as usize)
    }

    pub(crate) fn uncoloured_count(&self) -> usize {
        self.uncoloured.len()
    }

    fn clear(&mut self, groups: usize) {
        self.spans.clear();
        self.spans.resize(groups, Span::default());
        self.run_ends.clear();
        self.uncoloured.clear();
        self.items.assign(&carom_tasks::Serial, 0, 0, &mut [(); 0], |(), _| None);
    }

    /// Oldest first, each edge with no colour takes one that has come free, or else the round after its bodies' last.
    fn order_uncoloured(
        &mut self,
        count: usize,
        Partition { zones, slots, .. }: &Partition,
        ends: &[[u32; 2]],
        edges: &mut [impl GraphEdge],
        colours: &mut Colours,
    ) {
        let Self { parts, uncoloured, next_round, .. } = self;
        uncoloured.clear();
        for number in (0..count).filter(|&number| parts[number].has_uncoloured) {
            uncoloured.extend(part_range(edges.len(), count, number).filter_map(|index| {
                let (edge, &BodySlot { zone, .. }) = (edges[index].edge(), slots.get(ends[index][0] as usize)?);
                let age = colours.age(edge);
                (edge.colour == OVERFLOW).then_some(Uncoloured {
                    group: zones[zone as usize].group,
                    zone,
                    age,
                    round: 0,
                    edge: index as u32,
                    part: number as u32,
                })
            }));
        }
        next_round.clear();
        next_round.resize(if uncoloured.is_empty() { 0 } else { slots.len() }, 0);
        uncoloured.sort_unstable_by_key(|entry| (!entry.age, entry.edge));
        uncoloured.retain_mut(|entry| {
            let edge = &mut edges[entry.edge as usize];
            colours.choose(edge.edge_mut());
            if parts[entry.part as usize].add(entry.zone, edge) {
                return false;
            }
            let ends = ends[entry.edge as usize].into_iter().filter(|&body| body != NONE);
            entry.round = ends.clone().map(|body| next_round[body as usize]).max().unwrap_or(0);
            ends.for_each(|body| next_round[body as usize] = entry.round + 1);
            true
        });
        uncoloured.sort_unstable_by_key(|entry| (entry.group, entry.round, entry.edge));
    }

    /// Turns counts and rounds into lane numbers.
    fn lay_out_runs<L: GraphEdge>(&mut self, partition: &Partition, parts: usize, edges: &[L]) {
        let Self { spans, run_ends, uncoloured, uncoloured_lanes, .. } = self;
        let parts = &mut self.parts[..parts];
        spans.resize(partition.groups.len(), Span::default());
        run_ends.clear();
        uncoloured_lanes.resize(if uncoloured.is_empty() { 0 } else { edges.len() }, NONE);
        let mut rounds = uncoloured.chunk_by(|a, b| (a.group, a.round) == (b.group, b.round)).peekable();
        let mut batches = 0;
        for (group, span) in spans.iter_mut().enumerate() {
            (span.runs.start, span.batches.start) = (run_ends.len(), batches as usize);
            while let Some(round) = rounds.next_if(|round| round[0].group as usize == group) {
                (batches * LANES as u32..)
                    .zip(round)
                    .for_each(|(lane, entry)| uncoloured_lanes[entry.edge as usize] = lane);
                batches += round.len().div_ceil(LANES) as u32;
                run_ends.push(batches);
            }
            let zones = &partition.groups[group].zones;
            let used = parts.iter().flat_map(|part| &part.colours[zones.clone()]).fold(0, |all, colours| all | colours);
            for colour in (0..COLOURS).filter(|colour| used >> colour & 1 == 1) {
                let mut lane = batches * LANES as u32;
                for (zone, class) in bucket_order::<L>(zones.clone()) {
                    for part in &mut *parts {
                        lane += std::mem::replace(&mut part.buckets[zone][colour][class], lane);
                    }
                }
                batches = lane.div_ceil(LANES as u32);
                run_ends.push(batches);
            }
            (span.runs.end, span.batches.end) = (run_ends.len(), batches as usize);
        }
    }

    fn fill(
        &mut self,
        executor: &dyn Executor,
        parts: usize,
        slots: &[BodySlot],
        ends: &[[u32; 2]],
        edges: &[impl GraphEdge],
    ) {
        let batches = self.batch_count();
        let Self { items, rows, row_layout, lane_layouts, uncoloured_lanes, run_ends, .. } = self;
        lane_layouts.clear();
        lane_layouts.resize_with(batches, Default::default);
        let (row_packs, lane_layouts) = (rows.refill(batches), &*lane_layouts);
        items.assign(executor, batches, edges.len(), &mut self.parts[..parts], |part, index| {
            let (edge, [first, second]) = (&edges[index], ends[index]);
            let (slot, row_layout) = (slots.get(first as usize)?, edge.row_layout());
            let lane = match part.buckets[slot.zone as usize].get_mut(usize::from(edge.edge().colour)) {
                Some(classes) => {
                    classes[row_layout.class()] += 1;
                    classes[row_layout.class()] - 1
                }
                None => uncoloured_lanes[index],
            } as usize;
            let (pack, near) = (&row_packs[lane / LANES], LANES * usize::from(edge.is_reversed()));
            pack[near + lane % LANES].store(slot.row, Relaxed);
            pack[LANES - near + lane % LANES].store(slots.get(second as usize).map_or(NONE, |slot| slot.row), Relaxed);
            lane_layouts.as_flattened()[lane].store(row_layout.0, Relaxed);
            Some(lane)
        });
        rows.validate(executor, run_ends, slots.len());
        row_layout.clear();
        row_layout.extend(
            lane_layouts.iter().map(|lanes| RowLayout(lanes.iter().fold(0, |all, lane| all | lane.load(Relaxed)))),
        );
    }
}

/// The zones and classes of a run, in an order that takes each loop through the zones once.
fn bucket_order<L: GraphEdge>(zones: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
    let (first, count) = (zones.start, zones.len());
    (0..count * CLASSES).map(move |place| {
        if L::LOOPS_BY_CLASS {
            return (first + place % count, place / count);
        }
        // Up and down in turn, so that a batch across two zones still has lanes that are alike.
        let (zone, class) = (place / CLASSES, place % CLASSES);
        (first + zone, if zone % 2 == 0 { class } else { CLASSES - 1 - class })
    })
}

impl Part {
    fn count(
        &mut self,
        Partition { zones, slots, .. }: &Partition,
        ends: &[[u32; 2]],
        edges: &[impl GraphEdge],
        own: Range<usize>,
    ) {
        self.buckets.clear();
        self.buckets.resize(zones.len(), [[0; CLASSES]; COLOURS]);
        self.colours.clear();
        self.colours.resize(zones.len(), 0);
        let mut all_coloured = true;
        for (edge, &[first, _]) in edges[own.clone()].iter().zip(&ends[own]) {
            all_coloured &= slots.get(first as usize).is_none_or(|slot| self.add(slot.zone, edge));
        }
        self.has_uncoloured = !all_coloured;
    }

    /// Counts an edge if it has a colour, and says whether it has.
    #[inline(always)]
    fn add(&mut self, zone: u32, edge: &impl GraphEdge) -> bool {
        let colour = edge.edge().colour;
        let Some(classes) = self.buckets[zone as usize].get_mut(usize::from(colour)) else { return false };
        classes[edge.row_layout().class()] += 1;
        self.colours[zone as usize] |= 1 << colour;
        true
    }
}
