//! Orders the edges that have no colour into *rounds*, within which no two share a row.
//!
//! The edges of a [hub](super::hubs)'s copies come first in their group, and have rounds of their own.

use carom_core::NONE;
use carom_math::Real;

use super::disjoint::NO_ROW;
use super::hubs::{Hub, InverseMasses};
use super::partition::{BodySlot, FIRST_ROW, Partition};
use crate::tuning::{HUB_COPY_EDGES, HUB_COPY_MASS, MIN_HUB_EDGES};

/// A hub has at most four to this power of copies.
const SPLITS: usize = 5;
/// The first round that is not of copies.
const PLAIN: u32 = 1 << 31;

/// An edge that has no colour.
#[derive(Clone, Copy, Debug)]
pub(super) struct Uncoloured {
    pub(super) edge: u32,
    pub(super) group: u32,
    pub(super) age: u32,
    /// Its bodies, by their indices in the list of awake bodies.
    pub(super) ends: [u32; 2],
    pub(super) round: u32,
    /// The rows that it acts on.
    pub(super) rows: [u32; 2],
    /// What [`heavier`] has found of it, if hubs are looked for.
    pub(super) heavier: Option<(u8, u8)>,
}

impl Uncoloured {
    pub(super) fn is_on_a_copy(&self) -> bool {
        self.round < PLAIN
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    /// For 4, 16 and more copies of a body, how many of its edges have a partner that is light enough for one.
    light: [u32; SPLITS],
    /// How many times it is split in four.
    splits: usize,
    /// The row of its first copy, and that copy's place among the next rounds.
    first_copy: [u32; 2],
    dealt: u32,
}

#[derive(Debug, Default)]
pub(super) struct Rounds {
    pub(super) edges: Vec<Uncoloured>,
    /// By group.
    pub(super) hubs: Vec<Hub>,
    /// For each awake body.
    tallies: Vec<Tally>,
    /// For each of those and then each copy, the first round that is free for edges of copies, and for the others.
    next_rounds: Vec<[u32; 2]>,
}

impl Rounds {
    pub(super) fn clear(&mut self) {
        self.edges.clear();
        self.hubs.clear();
    }

    /// Gives each edge, oldest first, the round after its rows' last. With no `inverse_masses` of the awake bodies, none is split.
    pub(super) fn order(&mut self, partition: &Partition, inverse_masses: Option<&dyn Fn(u32) -> InverseMasses>) {
        self.next_rounds.clear();
        self.next_rounds.resize(partition.slots.len(), [0, PLAIN]);
        let inverse_masses = inverse_masses.filter(|_| self.edges.len() >= MIN_HUB_EDGES as usize);
        inverse_masses.into_iter().for_each(|inverse_masses| self.find_hubs(partition, inverse_masses));
        let Self { edges, hubs, tallies, next_rounds } = self;
        for edge in &mut *edges {
            let (mut places, mut kind) = (edge.ends, 1);
            edge.rows = edge.ends.map(|end| partition.slots.get(end as usize).map_or(NO_ROW, BodySlot::solved_row));
            // A hub's own row must hold still while its copies are solved.
            if let Some((side, splits)) = edge.heavier.map(|(side, splits)| (usize::from(side), usize::from(splits)))
                && !hubs.is_empty()
                && tallies[edge.ends[1 - side] as usize].splits == 0
                && let hub = &mut tallies[edge.ends[side] as usize]
                && (1..=splits).contains(&hub.splits)
            {
                [edge.rows[side], places[side]] =
                    hub.first_copy.map(|first| first + hub.dealt % (1 << (2 * hub.splits)));
                (hub.dealt, kind) = (hub.dealt + 1, 0);
            }
            let places = places.into_iter().filter(|&place| place != NONE);
            edge.round = places.clone().map(|place| next_rounds[place as usize][kind]).max().unwrap_or(PLAIN);
            places.for_each(|place| next_rounds[place as usize][kind] = edge.round + 1);
        }
        edges.sort_unstable_by_key(|edge| (u64::from(edge.group) << 32 | u64::from(edge.round), edge.edge));
    }

    fn find_hubs(&mut self, partition: &Partition, inverse_masses: &dyn Fn(u32) -> InverseMasses) {
        let Self { edges, hubs, tallies, next_rounds } = self;
        tallies.clear();
        tallies.resize(partition.slots.len(), Tally::default());
        for edge in &mut *edges {
            if let Some((side, splits)) = heavier(edge.ends, inverse_masses) {
                edge.heavier = Some((side as u8, splits as u8));
                tallies[edge.ends[side] as usize].light[..splits].iter_mut().for_each(|count| *count += 1);
            }
        }
        for (tally, slot) in tallies.iter_mut().zip(&partition.slots).filter(|(own, _)| own.light[0] >= MIN_HUB_EDGES) {
            // More copies must leave most of its edges with one, and give each some.
            let serves = |&(split, &light): &(usize, &u32)| {
                2 * light > tally.light[0] && light >= HUB_COPY_EDGES << (2 * split + 2)
            };
            tally.splits = tally.light.iter().enumerate().take_while(serves).count();
            let group = partition.zones[slot.zone as usize].group;
            let place = hubs.partition_point(|hub| hub.group <= group);
            let earlier = hubs[..place].last().filter(|hub| hub.group == group);
            let first = earlier.map_or(FIRST_ROW + partition.groups[group as usize].rows(), Hub::end);
            let copies = first..first + (1 << (2 * tally.splits));
            tally.first_copy = [first as u32, next_rounds.len() as u32];
            next_rounds.resize(next_rounds.len() + copies.len(), [0, PLAIN]);
            hubs.insert(place, Hub { group, row: slot.solved_row() as usize, copies });
        }
    }
}

/// The side of an edge with the heavier of two dynamic bodies, and how many times that could be split in four and still bear the other.
#[inline]
fn heavier(ends: [u32; 2], inverse_masses: &dyn Fn(u32) -> InverseMasses) -> Option<(usize, usize)> {
    let inverses = (ends[1] != NONE).then(|| ends.map(inverse_masses))?;
    let side = usize::from(inverses[1].at_centre < inverses[0].at_centre);
    let bears = |split: &usize| {
        HUB_COPY_MASS * (4 << (2 * split)) as Real * inverses[side].of_a_hub <= inverses[1 - side].at_centre
    };
    Some((side, (0..SPLITS).take_while(bears).count()))
}
