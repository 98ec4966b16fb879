//! Lays a step's bodies out in groups.
//!
//! A *group* is whole islands. Group 0 holds the large ones, which all threads solve together; each other group is
//! small enough for one thread to solve in its cache.

use std::ops::Range;

use carom_core::{DenseSet, NONE};
use carom_simd::LANES;
use carom_tasks::reserve_total;

use crate::islands::Islands;

/// A group is closed when its bodies, manifolds and joints number this many: about 250 kB of rows.
const GROUP_WEIGHT: usize = 640;
/// A small step still makes two groups, if each has this weight.
const LEAST_GROUP_WEIGHT: usize = 192;
/// Above this weight an island is worth the barriers of sharing it among threads.
const LARGE_ISLAND: usize = 1500;

#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    /// In [`Plan::bodies`], by packs of eight.
    pub(crate) packs: Range<usize>,
    body_count: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Seat {
    pub(crate) group: u32,
    pub(crate) row: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub(crate) groups: Vec<Group>,
    /// The bodies' indices, group by group. Spare lanes hold `NONE`.
    pub(crate) bodies: Vec<[u32; LANES]>,
    /// For each awake body, by its place among the awake ones.
    pub(crate) seats: Vec<Seat>,
}

impl Plan {
    pub(crate) fn make(&mut self, awake: &DenseSet, islands: &Islands) {
        // With room for the most groups that there could be, regrouping alone never allocates.
        let (bodies, links) = (awake.members().len(), islands.contact_ends.len() + islands.joint_ends.len());
        let groups = 4 + (bodies + links) / GROUP_WEIGHT;
        reserve_total(&mut self.groups, groups);
        reserve_total(&mut self.bodies, bodies / LANES + groups);
        // Every body is taken to have the mean number of links.
        let weights = [((bodies + links) / 2).clamp(LEAST_GROUP_WEIGHT, GROUP_WEIGHT), LARGE_ISLAND];
        let [full, large] = weights.map(|weight| (weight * bodies).div_ceil(1.max(bodies + links)) as u32);
        self.seat_bodies(awake, islands, full, large);
    }

    /// Where in [`Self::bodies`] an awake body is, by its place among the awake ones.
    #[inline]
    pub(crate) fn lane_of(&self, place: u32) -> Option<usize> {
        let seat = self.seats.get(place as usize)?;
        Some(self.groups[seat.group as usize].packs.start * LANES + seat.row as usize)
    }

    /// A group is closed at `full` bodies, and an island of more than `large` goes to group 0.
    fn seat_bodies(&mut self, awake: &DenseSet, islands: &Islands, full: u32, large: u32) {
        let Self { groups, bodies, seats } = self;
        groups.clear();
        groups.push(Group::default());
        seats.clear();
        let mut in_open_group = full;
        for (body, (&root, &size)) in islands.roots.iter().zip(&islands.sizes).enumerate() {
            let group = if root as usize != body {
                seats[root as usize].group as usize
            } else if size > large {
                0
            } else {
                if in_open_group >= full {
                    groups.push(Group::default());
                    in_open_group = 0;
                }
                in_open_group += size;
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
}
