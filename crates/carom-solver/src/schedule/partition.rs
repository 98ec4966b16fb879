//! Lays a step's bodies out in groups.
//!
//! A *group* is whole islands. Group 0 holds the large ones, which all threads solve together. So does
//! the group of a large [refined](crate::graph::triage) island, whose substeps are its own. Any other group is small enough for one thread
//! to solve in its cache, and has islands with the same substeps. A *zone* is one of the [slabs](super::slabs) of group 0, or the whole of another group.

use std::ops::Range;

use carom_core::{DenseSet, NONE, Placement};
use carom_simd::LANES;
use carom_tasks::{MAX_SHARES, reserve_total};

use super::slabs::{SAMPLES, Slabs};
use crate::graph::buckling::Buckling;
use crate::graph::islands::Islands;
use crate::graph::triage::Triage;
use crate::tuning::MAX_HALVINGS;

/// A group is closed when its bodies, manifolds and joints number this many for each lane: about 250 kB of rows with eight.
const GROUP_WEIGHT: usize = 80;
/// A small step still makes two groups, if each has this weight.
const MIN_GROUP_WEIGHT: usize = 192;
/// A refined group takes much longer, so it is closed at one part in this many. That still fills its lanes, and leaves threads enough groups.
const REFINED_SHARE: u32 = 3;
/// Above this weight an island is worth the barriers of sharing it among threads.
const LARGE_ISLAND: usize = 1500;

#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    /// In [`Partition::bodies`], by packs of eight.
    pub(crate) packs: Range<usize>,
    pub(crate) zones: Range<usize>,
    /// Into how many parts its substeps are cut.
    pub(crate) parts: u32,
    /// Whether its islands have [walls](Buckling::has_wall), if they are refined.
    pub(crate) has_walls: bool,
    /// Whether all threads solve it together.
    pub(crate) is_large: bool,
}

impl Group {
    /// How many rows its bodies have, counting spare lanes.
    pub(crate) fn rows(&self) -> usize {
        self.packs.len() * LANES
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Zone {
    pub(crate) group: u32,
    parts: u32,
    has_walls: bool,
    body_count: u32,
    /// In its group.
    first_row: u32,
    /// Where in [`Partition::bodies`] its group begins.
    group_lane: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BodySlot {
    pub(crate) zone: u32,
    /// In its group.
    pub(crate) row: u32,
}

/// In the lists that constraints read, a group's bodies come after a pack of zeros, which stands for those that are not dynamic.
pub(crate) const FIRST_ROW: usize = LANES;

impl BodySlot {
    /// Its row in the lists that constraints read.
    #[inline(always)]
    pub(crate) fn solved_row(&self) -> u32 {
        FIRST_ROW as u32 + self.row
    }
}

#[derive(Debug, Default)]
pub(crate) struct Partition {
    pub(crate) groups: Vec<Group>,
    pub(crate) zones: Vec<Zone>,
    /// The bodies' indices, group by group. Spare lanes hold `NONE`.
    pub(crate) bodies: Vec<[u32; LANES]>,
    /// For each awake body, by its place among the awake ones.
    pub(crate) slots: Vec<BodySlot>,
}

impl Partition {
    pub(crate) fn make(
        &mut self,
        (threads, lanes): (usize, usize),
        awake: &DenseSet,
        (islands, triage, buckling): (&Islands, &Triage, &Buckling),
        placements: &[Placement],
    ) {
        // With room for the most groups that there could be, regrouping alone never allocates.
        let (bodies, edges) = (awake.members().len(), islands.contact_ends.len() + islands.joint_ends.len());
        let groups = 4 + (bodies + edges) / (GROUP_WEIGHT * LANES);
        reserve_total(&mut self.groups, groups);
        reserve_total(&mut self.bodies, bodies / LANES + groups);
        // Every body is taken to have the mean number of edges.
        let weights = [((bodies + edges) / 2).clamp(MIN_GROUP_WEIGHT, GROUP_WEIGHT * lanes.max(LANES)), LARGE_ISLAND];
        let [full, large] = weights.map(|weight| (weight * bodies).div_ceil(1.max(bodies + edges)) as u32);
        let position = |place: usize| &placements[awake.members()[place] as usize].position;
        let sample = (0..bodies).step_by(1 + bodies / SAMPLES);
        let in_large = sample.filter(|&place| islands.sizes[islands.roots[place] as usize] > large);
        let slabs = Slabs::new(threads, in_large.map(|place| *position(place)));
        reserve_total(&mut self.zones, groups + threads.min(MAX_SHARES));
        self.choose_zones((islands, triage, buckling), [full, large], slabs.count(), |place| {
            slabs.holding(position(place))
        });
        self.lay_out(awake, large);
    }

    pub(crate) fn refined_bodies(&self) -> usize {
        self.zones.iter().filter(|zone| zone.parts > 1).map(|zone| zone.body_count as usize).sum()
    }

    /// Where in [`Self::bodies`] an awake body is, by its place among the awake ones.
    #[inline]
    pub(crate) fn lane_of(&self, place: u32) -> Option<usize> {
        let slot = self.slots.get(place as usize)?;
        Some((self.zones[slot.zone as usize].group_lane + slot.row) as usize)
    }

    /// A group is closed at `full` bodies, and an island of more than `large` goes to group 0. Rows count from the
    /// start of the zone for now.
    fn choose_zones(
        &mut self,
        (islands, triage, buckling): (&Islands, &Triage, &Buckling),
        [full, large]: [u32; 2],
        slabs: usize,
        slab_of: impl Fn(usize) -> usize,
    ) {
        let Self { zones, slots, .. } = self;
        zones.clear();
        zones.resize(slabs, Zone { parts: 1, ..Zone::default() });
        slots.clear();
        // For each number of halvings, without walls and with, the zone that is being filled, and how many more bodies it wants.
        let mut open = [[(0, 0); 2]; MAX_HALVINGS + 1];
        for (body, &root) in islands.roots.iter().enumerate() {
            let (size, parts) = (islands.sizes[root as usize], triage.parts(root));
            let has_walls = parts > 1 && buckling.has_wall(root);
            let mut add_group = || {
                zones.push(Zone { group: (zones.len() + 1 - slabs) as u32, parts, has_walls, ..Zone::default() });
                zones.len() - 1
            };
            let zone = if size > large && parts == 1 {
                slab_of(body)
            } else if root as usize != body {
                slots[root as usize].zone as usize
            } else if size > large {
                add_group()
            } else {
                let (zone, wanted) = &mut open[parts.ilog2() as usize][usize::from(has_walls)];
                if *wanted == 0 {
                    (*zone, *wanted) = (add_group(), if parts == 1 { full } else { full / REFINED_SHARE });
                }
                *wanted = wanted.saturating_sub(size);
                *zone
            };
            slots.push(BodySlot { zone: zone as u32, row: zones[zone].body_count });
            zones[zone].body_count += 1;
        }
    }

    fn lay_out(&mut self, awake: &DenseSet, large: u32) {
        let Self { groups, zones, bodies, slots } = self;
        groups.clear();
        let mut last = Group::default();
        for own in zones.chunk_by_mut(|a, b| a.group == b.group) {
            let mut rows = 0;
            for zone in &mut *own {
                (zone.first_row, zone.group_lane) = (rows, (last.packs.end * LANES) as u32);
                rows += zone.body_count;
            }
            let next = |last: Range<usize>, count: usize| last.end..last.end + count;
            last = Group {
                packs: next(last.packs, (rows as usize).div_ceil(LANES)),
                zones: next(last.zones, own.len()),
                parts: own[0].parts,
                has_walls: own[0].has_walls,
                is_large: own[0].group == 0 || own[0].parts > 1 && rows > large,
            };
            groups.push(last.clone());
        }
        bodies.clear();
        bodies.resize(last.packs.end, [NONE; LANES]);
        for (slot, &body) in slots.iter_mut().zip(awake.members()) {
            let zone = &zones[slot.zone as usize];
            slot.row += zone.first_row;
            bodies.as_flattened_mut()[(zone.group_lane + slot.row) as usize] = body;
        }
    }
}
