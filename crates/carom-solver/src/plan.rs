//! Lays a step's work out in groups, stages and batches.
//!
//! A *group* is whole islands. Group 0 holds the large ones, which all threads solve together; each other group is
//! small enough for one thread to solve in its cache. A *stage* is a group's manifolds of one colour, and a *batch*
//! is eight of those.

use std::ops::Range;

use carom_core::manifold::{Link, MOST_POINTS};
use carom_core::{BodyKind, DenseSet, NONE};
use carom_simd::LANES;
use carom_tasks::reserve_total;

use crate::colours::{COLOURS, Colours, OVERFLOW};
use crate::islands::Islands;
use crate::sharing::Claims;

/// A group is closed when its bodies and manifolds number this many: about 250 kB of rows.
const GROUP_WEIGHT: u32 = 640;
/// Above this weight an island is worth the barriers of sharing it among threads.
const LARGE_ISLAND: u32 = 1500;
/// Manifolds of one colour are sorted by their number of points, and the special ones come last.
const CLASSES: usize = MOST_POINTS + 1;

#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    /// In [`Plan::bodies`], by packs of eight.
    pub(crate) packs: Range<usize>,
    pub(crate) stages: Range<usize>,
    pub(crate) batches: Range<usize>,
    body_count: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Seat {
    group: u32,
    row: u32,
}

/// A link that has no colour, and its turn among those.
#[derive(Clone, Copy, Debug)]
struct Uncoloured {
    group: u32,
    turn: u32,
    link: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub(crate) groups: Vec<Group>,
    /// The bodies' indices, group by group. Spare lanes hold `NONE`.
    pub(crate) bodies: Vec<[u32; LANES]>,
    /// For each batch, its manifolds, all in one run.
    pub(crate) manifolds: Claims<LANES>,
    /// For each batch, the rows in its group of its first bodies and then of its second, a run for each stage.
    pub(crate) rows: Claims<{ 2 * LANES }>,
    seats: Vec<Seat>,
    /// For each group, colour and class: how many manifolds, and later the next free lane.
    buckets: Vec<[[u32; CLASSES]; COLOURS]>,
    stage_ends: Vec<u32>,
    uncoloured: Vec<Uncoloured>,
    next_turn: Vec<u32>,
}

#[inline(always)]
pub(crate) fn is_special(link: &Link) -> bool {
    link.special || link.partner == BodyKind::Kinematic
}

#[inline(always)]
fn class(link: &Link) -> usize {
    if is_special(link) { MOST_POINTS } else { usize::from(link.points.wrapping_sub(1)) % MOST_POINTS }
}

impl Plan {
    pub(crate) fn make(&mut self, awake: &DenseSet, islands: &Islands, links: &mut [Link], colours: &mut Colours) {
        self.reserve(awake.members().len(), links.len());
        self.seat_bodies(awake, islands);
        self.count_manifolds(islands, links, colours);
        let batches = self.lay_out_stages();

        let Self { manifolds, rows, seats, buckets, uncoloured, .. } = self;
        let (manifold_packs, row_packs) = (manifolds.refill(batches), rows.refill(batches));
        let mut place = |link: usize, lane: usize| {
            let [first, second] = islands.ends[link];
            manifold_packs[lane / LANES][lane % LANES] = link as u32;
            row_packs[lane / LANES][lane % LANES] = seats[first as usize].row;
            row_packs[lane / LANES][LANES + lane % LANES] = seats.get(second as usize).map_or(NONE, |seat| seat.row);
        };
        for (index, (link, &[first, _])) in links.iter().zip(&islands.ends).enumerate() {
            if first != NONE && link.colour < OVERFLOW {
                let next = &mut buckets[seats[first as usize].group as usize][usize::from(link.colour)][class(link)];
                place(index, *next as usize);
                *next += 1;
            }
        }
        uncoloured.iter().for_each(|entry| place(entry.link as usize, entry.turn as usize));

        self.manifolds.seal([batches as u32], links.len());
        self.rows.seal(self.stage_ends.iter().copied(), self.seats.len());
    }

    /// Where in [`Self::bodies`] an awake body is, by its place among the awake ones.
    pub(crate) fn lane_of(&self, place: u32) -> Option<usize> {
        self.seats
            .get(place as usize)
            .map(|seat| self.groups[seat.group as usize].packs.start * LANES + seat.row as usize)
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

    /// Sizes the lists of groups by the most that there could be, so that regrouping alone never allocates.
    fn reserve(&mut self, bodies: usize, links: usize) {
        let groups = 2 + (bodies + links) / GROUP_WEIGHT as usize;
        reserve_total(&mut self.groups, groups);
        reserve_total(&mut self.buckets, groups);
        reserve_total(&mut self.bodies, bodies / LANES + groups);
    }

    fn seat_bodies(&mut self, awake: &DenseSet, islands: &Islands) {
        let Self { groups, bodies, seats, .. } = self;
        groups.clear();
        groups.push(Group::default());
        seats.clear();
        let mut open_weight = GROUP_WEIGHT;
        for (body, (&root, &weight)) in islands.roots.iter().zip(&islands.weights).enumerate() {
            let group = if root as usize != body {
                seats[root as usize].group as usize
            } else if weight > LARGE_ISLAND {
                0
            } else {
                if open_weight >= GROUP_WEIGHT {
                    groups.push(Group::default());
                    open_weight = 0;
                }
                open_weight += weight;
                groups.len() - 1
            };
            seats.push(Seat { group: group as u32, row: groups[group].body_count });
            groups[group].body_count += 1;
        }

        let mut packs = 0;
        for group in groups.iter_mut() {
            group.packs = packs..packs + (group.body_count as usize).div_ceil(LANES);
            packs = group.packs.end;
        }
        bodies.clear();
        bodies.resize(packs, [NONE; LANES]);
        for (seat, &body) in seats.iter().zip(awake.members()) {
            bodies.as_flattened_mut()[groups[seat.group as usize].packs.start * LANES + seat.row as usize] = body;
        }
    }

    fn count_manifolds(&mut self, islands: &Islands, links: &mut [Link], colours: &mut Colours) {
        let Self { groups, seats, buckets, uncoloured, next_turn, .. } = self;
        buckets.clear();
        buckets.resize(groups.len(), [[0; CLASSES]; COLOURS]);
        uncoloured.clear();
        for (index, (link, &[first, _])) in (0..).zip(links.iter().zip(&islands.ends)) {
            let Some(&Seat { group, .. }) = seats.get(first as usize) else { continue };
            match buckets[group as usize].get_mut(usize::from(link.colour)) {
                Some(classes) => classes[class(link)] += 1,
                None => uncoloured.push(Uncoloured { group, turn: !colours.age(link), link: index }),
            }
        }

        // Oldest first, each takes a colour that has come free, or else the turn after its bodies' last.
        next_turn.clear();
        next_turn.resize(seats.len(), 0);
        uncoloured.sort_unstable_by_key(|entry| (entry.turn, entry.link));
        uncoloured.retain_mut(|entry| {
            let link = &mut links[entry.link as usize];
            colours.choose(link);
            if link.colour < OVERFLOW {
                buckets[entry.group as usize][usize::from(link.colour)][class(link)] += 1;
                return false;
            }
            let ends = islands.ends[entry.link as usize].into_iter().filter(|&body| body != NONE);
            entry.turn = ends.clone().map(|body| next_turn[body as usize]).max().unwrap_or(0);
            ends.for_each(|body| next_turn[body as usize] = entry.turn + 1);
            true
        });
        uncoloured.sort_unstable_by_key(|entry| (entry.group, entry.turn, entry.link));
    }

    /// Turns counts and turns into lane numbers, and returns the number of batches.
    fn lay_out_stages(&mut self) -> usize {
        let Self { groups, buckets, stage_ends, uncoloured, .. } = self;
        stage_ends.clear();
        let mut turns = uncoloured.chunk_by_mut(|a, b| (a.group, a.turn) == (b.group, b.turn)).peekable();
        let mut batches = 0;
        for ((number, group), colours) in (0..).zip(groups).zip(buckets) {
            (group.stages.start, group.batches.start) = (stage_ends.len(), batches as usize);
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
            (group.stages.end, group.batches.end) = (stage_ends.len(), batches as usize);
        }
        batches as usize
    }
}
