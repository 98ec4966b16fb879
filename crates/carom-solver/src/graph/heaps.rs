//! Tells a heap from a structure, among the large islands that have errors.
//!
//! A wall or a tower stands on flat faces, and a small error in each adds up to a fall. A heap rests on points and edges,
//! has nowhere to fall, and hides its overlaps. Its contacts also keep changing between sticking and sliding, which makes
//! the direct solver slow, and the border of a region would keep it trembling. So a heap's bodies are *loose*: they have a
//! wider tolerance, and are left to the iterative solver. The exceptions are in a mechanism or a tall wall, or where heavy meets light.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32};

use carom_core::NONE;
use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_math::{Real, max};
use carom_tasks::{Executor, for_each};

use super::accuracy::Accuracy;
use super::buckling::Buckling;
use super::islands::Islands;
use crate::mass::Mass;
use crate::tuning::{BEARING_SHARE, FLAT_MAJORITY, FORESEEN_MASS_RATIO};

/// Manifolds in a block.
const GRAIN: usize = 256;

/// Bodies are named here by their index in the list of awake bodies.
#[derive(Debug, Default)]
pub(crate) struct Heaps {
    /// At each island's first body: its flat contacts between dynamic bodies, less a multiple of the others. It is empty if
    /// no large island has an error.
    flat_lead: Vec<AtomicI32>,
    /// For each body, whether it has one of its island's few joints, is in a tall wall, or touches one of a very different mass.
    is_exempt: Vec<AtomicBool>,
    /// At each island's first body, whether it is large and has an error.
    is_voting: Vec<bool>,
}

impl Heaps {
    /// Forgets the last step's islands, and makes room for this many bodies.
    pub(crate) fn begin(&mut self, bodies: usize) {
        self.flat_lead.clear();
        self.is_exempt.clear();
        self.flat_lead.reserve(bodies);
        self.is_exempt.reserve(bodies);
        self.is_voting.clear();
        self.is_voting.reserve(bodies);
    }

    pub(crate) fn is_heap(&self, root: u32) -> bool {
        self.flat_lead.get(root as usize).is_some_and(|lead| lead.load(Relaxed) < 0)
    }

    pub(crate) fn is_loose(&self, root: u32, body: usize) -> bool {
        self.is_heap(root) && !self.is_exempt[body].load(Relaxed)
    }

    /// Finds the heaps, and their loose bodies.
    pub(crate) fn find(
        &mut self,
        executor: &dyn Executor,
        (accuracy, islands, buckling): (&Accuracy, &Islands, &Buckling),
        (edges, manifolds): (&[ConstraintEdge], &[Manifold]),
        (masses, gravity): (&[Mass], Real),
    ) {
        let count = islands.roots.len();
        let is_troubled =
            |body: usize| accuracy.excess[body] > 0.0 && !accuracy.allowance([body as u32, NONE]).is_small();
        if !(0..count).any(is_troubled) {
            return;
        }
        // Only the troubled islands vote, so that no island's lot depends on another.
        self.flat_lead.resize_with(count, Default::default);
        self.is_exempt.clear();
        self.is_exempt.resize_with(count, Default::default);
        self.is_voting.clear();
        self.is_voting.resize(count, false);
        for root in (0..count).filter(|&body| is_troubled(body)).map(|body| islands.roots[body] as usize) {
            (*self.flat_lead[root].get_mut(), self.is_voting[root]) = (0, true);
        }
        for_each(executor, (&islands.contact_ends[..], edges, manifolds), GRAIN, |_, (ends, edges, manifolds)| {
            // Votes are added up here for as long as they are of one island.
            let (mut island, mut lead) = (0, 0);
            for (index, ends) in ends.iter().enumerate().filter(|(_, ends)| ends[1] != NONE) {
                let root = islands.roots[ends[0] as usize] as usize;
                if !self.is_voting[root] {
                    continue;
                } else if root != island {
                    self.flat_lead[island].fetch_add(lead, Relaxed);
                    (island, lead) = (root, 0);
                }
                let [a, b] = edges[index].bodies.map(|body| masses[body as usize].motion.inverse_mass);
                let forces = manifolds[index].normal_load.forces;
                // Neighbours in a wall brush each other anyhow, so only what holds a body up has a say.
                if forces.iter().sum::<Real>() * max(a, b) > BEARING_SHARE * gravity {
                    let is_flat = forces.iter().filter(|&&force| force > 0.0).count() > 2;
                    lead += if is_flat { 1 } else { -FLAT_MAJORITY };
                }
                if max(a / b, b / a) >= FORESEEN_MASS_RATIO {
                    ends.iter().for_each(|&end| self.is_exempt[end as usize].store(true, Relaxed));
                }
            }
            self.flat_lead[island].fetch_add(lead, Relaxed);
        });
        buckling.in_walls.iter().for_each(|&body| *self.is_exempt[body as usize].get_mut() = true);
        // In a heap of ragdolls, a joint is as well hidden as a contact.
        for &end in islands.joint_ends.as_flattened().iter().filter(|&&end| end != NONE) {
            *self.is_exempt[end as usize].get_mut() |= !islands.is_mostly_jointed(islands.roots[end as usize]);
        }
    }
}
