//! Sorts a step's manifolds, or its joints, into runs and batches.
//!
//! A *run* is the edges of one group and one colour, which share no dynamic body. A *batch* is some edges of a run,
//! one to a lane. The sort is a counting sort by the zone of an edge's first body, its colour and its row layout. Each
//! thread counts a *part* of the edges, and within a bucket the edges keep their order, however many parts there are.

use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use carom_core::NONE;
use carom_simd::LANES;
use carom_tasks::{Executor, for_each, reserve_total};

use super::disjoint::{DisjointIndices, DisjointRows, NO_ROW, part_range};
use super::hubs::{Hub, InverseMasses};
use super::partition::{BodySlot, Partition};
use super::rounds::{Rounds, Uncoloured};
use crate::graph::colours::{COLOURS, Colours, OVERFLOW};
use crate::graph::edges::{CLASSES, GraphEdge, RowLayout};

/// The fewest edges in a part: some microseconds of work.
const MIN_PART: usize = 1024;

/// One group's part of a schedule.
#[derive(Clone, Debug, Default)]
pub(crate) struct Span {
    runs: Range<usize>,
    pub(crate) batches: Range<usize>,
    /// How many of the runs act on copies of hubs. They come first.
    pub(crate) runs_on_copies: usize,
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
    /// For each batch, its manifolds or joints.
    pub(crate) items: DisjointIndices,
    /// For each batch, the rows in its group of its first bodies and then of its second, a run for each run.
    pub(crate) rows: DisjointRows,
    /// For each batch.
    row_layout: Vec<RowLayout>,
    /// How many a batch has.
    lanes: usize,
    lane_layouts: Vec<AtomicU8>,
    parts: Vec<Part>,
    run_ends: Vec<u32>,
    rounds: Rounds,
    /// By edge, its lane and its two rows. Only those that have no colour are written.
    uncoloured_places: Vec<[u32; 3]>,
}

impl Schedule {
    /// Hubs are split only if there are `inverse_masses`, which are of the awake bodies.
    pub(crate) fn make(
        &mut self,
        (executor, lanes): (&dyn Executor, usize),
        (partition, inverse_masses): (&Partition, Option<&dyn Fn(u32) -> InverseMasses>),
        ends: &[[u32; 2]],
        edges: &mut [impl GraphEdge],
        colours: &mut Colours,
    ) {
        reserve_total(&mut self.spans, partition.groups.capacity());
        self.lanes = lanes;
        self.rounds.clear();
        if ends.iter().all(|ends| ends[0] == NONE) {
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
        self.recolour(parts, partition, ends, edges, colours);
        if !self.rounds.edges.is_empty() {
            self.rounds.order(partition, inverse_masses);
        }
        self.lay_out_runs(partition, parts, edges);
        self.fill(executor, parts, &partition.slots, ends, edges);
    }

    /// Each run of a group, and its batches among the group's.
    #[inline]
    pub(crate) fn runs(&self, group: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let Span { runs, batches, .. } = self.spans[group].clone();
        runs.map(move |run| {
            let run_range = self.rows.run(run);
            (run, run_range.start - batches.start..run_range.end - batches.start)
        })
    }

    /// The row layout of each batch of a group.
    pub(crate) fn row_layout(&self, group: usize) -> &[RowLayout] {
        &self.row_layout[self.spans[group].batches.clone()]
    }

    /// The hubs of a group.
    #[inline]
    pub(crate) fn hubs(&self, group: usize) -> &[Hub] {
        let first = |group: usize| self.rounds.hubs.partition_point(|hub| (hub.group as usize) < group);
        &self.rounds.hubs[first(group)..first(group + 1)]
    }

    /// How many packs of eight rows the copies of all the hubs may take in one group.
    pub(crate) fn copy_packs(&self) -> usize {
        self.rounds.hubs.iter().map(|hub| hub.copies.len()).sum::<usize>().div_ceil(LANES)
    }

    pub(crate) fn run_count(&self) -> usize {
        self.run_ends.len()
    }

    pub(crate) fn batch_count(&self) -> usize {
        self.run_ends.last().map_or(0, |&end| end as usize)
    }

    pub(crate) fn uncoloured_count(&self) -> usize {
        self.rounds.edges.len()
    }

    fn clear(&mut self, groups: usize) {
        self.spans.clear();
        self.spans.resize(groups, Span::default());
        self.run_ends.clear();
        self.items.assign(&carom_tasks::Serial, 0, 0, &mut [(); 0], |(), _| None);
    }

    /// Oldest first, each edge with no colour takes one that has come free. The rest are left for the rounds.
    fn recolour(
        &mut self,
        count: usize,
        Partition { zones, slots, .. }: &Partition,
        ends: &[[u32; 2]],
        edges: &mut [impl GraphEdge],
        colours: &mut Colours,
    ) {
        let Self { parts, rounds: Rounds { edges: uncoloured, .. }, .. } = self;
        for number in (0..count).filter(|&number| parts[number].has_uncoloured) {
            uncoloured.extend(part_range(edges.len(), count, number).filter_map(|index| {
                let (edge, ends) = (edges[index].edge(), ends[index]);
                let (group, age) = (zones[slots.get(ends[0] as usize)?.zone as usize].group, colours.age(edge));
                (edge.colour == OVERFLOW).then_some(Uncoloured {
                    edge: index as u32,
                    group,
                    age,
                    ends,
                    round: 0,
                    rows: ends,
                    heavier: None,
                })
            }));
        }
        uncoloured.sort_unstable_by_key(|entry| (!entry.age, entry.edge));
        let part_size = part_range(edges.len(), count, 0).len() as u32;
        uncoloured.retain(|entry| {
            let edge = &mut edges[entry.edge as usize];
            colours.choose(edge.edge_mut());
            !parts[(entry.edge / part_size) as usize].add(slots[entry.ends[0] as usize].zone, edge)
        });
    }

    /// Turns counts and rounds into lane numbers.
    fn lay_out_runs<L: GraphEdge>(&mut self, partition: &Partition, parts: usize, edges: &[L]) {
        let lanes = self.lanes as u32;
        let Self { spans, run_ends, rounds: Rounds { edges: uncoloured, .. }, uncoloured_places, .. } = self;
        let parts = &mut self.parts[..parts];
        spans.resize(partition.groups.len(), Span::default());
        run_ends.clear();
        uncoloured_places.resize(if uncoloured.is_empty() { 0 } else { edges.len() }, [NONE; 3]);
        let mut rounds = uncoloured.chunk_by(|a, b| (a.group, a.round) == (b.group, b.round)).peekable();
        let mut batches = 0;
        for (group, span) in spans.iter_mut().enumerate() {
            (span.runs.start, span.batches.start, span.runs_on_copies) = (run_ends.len(), batches as usize, 0);
            while let Some(round) = rounds.next_if(|round| round[0].group as usize == group) {
                for (lane, entry) in (batches * lanes..).zip(round) {
                    uncoloured_places[entry.edge as usize] = [lane, entry.rows[0], entry.rows[1]];
                }
                span.runs_on_copies += usize::from(round[0].is_on_a_copy());
                batches += (round.len() as u32).div_ceil(lanes);
                run_ends.push(batches);
            }
            let zones = &partition.groups[group].zones;
            let mut used =
                parts.iter().flat_map(|part| &part.colours[zones.clone()]).fold(0u32, |all, colours| all | colours);
            while used != 0 {
                let (colour, mut lane) = (used.trailing_zeros() as usize, batches * lanes);
                used &= used - 1;
                for (zone, class) in bucket_order::<L>(zones.clone()) {
                    for part in &mut *parts {
                        lane += std::mem::replace(&mut part.buckets[zone][colour][class], lane);
                    }
                }
                batches = lane.div_ceil(lanes);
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
        let (batches, lanes, row_limit) =
            (self.batch_count(), self.lanes, slots.len() + LANES * (2 + self.copy_packs()));
        let Self { items, rows, row_layout, lane_layouts, uncoloured_places, run_ends, .. } = self;
        lane_layouts.clear();
        lane_layouts.resize_with(batches * lanes, Default::default);
        let (row_packs, lane_layouts) = (rows.refill(batches, lanes), &*lane_layouts);
        items.assign(executor, batches * lanes, edges.len(), &mut self.parts[..parts], |part, index| {
            let (edge, [first, second]) = (&edges[index], ends[index]);
            let (slot, row_layout) = (slots.get(first as usize)?, edge.row_layout());
            let [lane, first, second] = match part.buckets[slot.zone as usize].get_mut(usize::from(edge.edge().colour))
            {
                Some(classes) => {
                    classes[row_layout.class()] += 1;
                    [
                        classes[row_layout.class()] - 1,
                        slot.solved_row(),
                        slots.get(second as usize).map_or(NO_ROW, BodySlot::solved_row),
                    ]
                }
                None => uncoloured_places[index],
            };
            // A batch has two rows for each lane, and the number of lanes is a power of two.
            let (lane, near) = (lane as usize, lanes * usize::from(edge.is_reversed()));
            let place = lane + (lane & !(lanes - 1));
            row_packs[place + near].store(first, Relaxed);
            row_packs[place + lanes - near].store(second, Relaxed);
            lane_layouts[lane].store(row_layout.0, Relaxed);
            Some(lane)
        });
        rows.validate(executor, run_ends, row_limit);
        row_layout.clear();
        row_layout.extend(
            lane_layouts.chunks(lanes).map(|own| RowLayout(own.iter().fold(0, |all, lane| all | lane.load(Relaxed)))),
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
