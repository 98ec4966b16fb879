//! Tells a heap from a structure, among the large islands that have errors.
//!
//! A wall or a tower stands on flat faces, and a small error in each adds up to a fall. A heap rests on points and edges,
//! has nowhere to fall, and hides its overlaps. Its contacts also keep changing between sticking and sliding, which makes
//! the direct solver slow, and the border of a region would keep it trembling. So a heap is left to the iterative solver,
//! except at a joint or where heavy meets light. A gross error in the rest counts the island as capped.

use carom_core::NONE;
use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_math::max;

use super::accuracy::Accuracy;
use super::islands::Islands;
use crate::mass::Mass;
use crate::tuning::{FLAT_MAJORITY, FORESEEN_MASS_RATIO, HEAP_TOLERANCE};

/// Bodies are named here by their index in the list of awake bodies.
#[derive(Debug, Default)]
pub(crate) struct Heaps {
    /// At each island's first body: its flat contacts between dynamic bodies, less a multiple of the others. It is empty if
    /// no large island has an error.
    flat_lead: Vec<i32>,
    /// For each body, whether it has a joint, or touches one of a very different mass.
    is_exempt: Vec<bool>,
}

impl Heaps {
    pub(crate) fn is_heap(&self, root: u32) -> bool {
        self.flat_lead.get(root as usize).is_some_and(|&lead| lead < 0)
    }

    /// Finds the heaps, and clears the excess of their bodies. Adds a heap's first body to `capped` for each gross error.
    pub(crate) fn excuse(
        &mut self,
        accuracy: &mut Accuracy,
        islands: &Islands,
        (edges, manifolds): (&[ConstraintEdge], &[Manifold]),
        masses: &[Mass],
        capped: &mut Vec<u32>,
    ) {
        let count = islands.roots.len();
        let allowance = |accuracy: &Accuracy, body: usize| accuracy.allowance([body as u32, NONE]);
        let is_troubled = |body: usize| accuracy.excess[body] > 0.0 && !allowance(accuracy, body).is_small();
        self.flat_lead.clear();
        self.is_exempt.clear();
        self.flat_lead.reserve(count);
        self.is_exempt.reserve(count);
        if !(0..count).any(is_troubled) {
            return;
        }
        // Only the troubled islands vote, so that no island's lot depends on another.
        self.flat_lead.resize(count, i32::MAX);
        self.is_exempt.resize(count, false);
        (0..count).filter(|&body| is_troubled(body)).for_each(|body| self.flat_lead[islands.roots[body] as usize] = 0);
        for (index, ends) in islands.contact_ends.iter().enumerate().filter(|(_, ends)| ends[1] != NONE) {
            let lead = &mut self.flat_lead[islands.roots[ends[0] as usize] as usize];
            if *lead != i32::MAX {
                let loaded = manifolds[index].normal_load.forces.iter().filter(|&&force| force > 0.0).count();
                *lead += i32::from(loaded > 2) - FLAT_MAJORITY * i32::from(matches!(loaded, 1 | 2));
                let [a, b] = edges[index].bodies.map(|body| masses[body as usize].motion.inverse_mass);
                ends.iter().for_each(|&end| self.is_exempt[end as usize] |= max(a / b, b / a) >= FORESEEN_MASS_RATIO);
            }
        }
        let jointed = islands.joint_ends.as_flattened().iter().filter(|&&end| end != NONE);
        jointed.for_each(|&end| self.is_exempt[end as usize] = true);
        for body in (0..count).filter(|&body| self.is_heap(islands.roots[body]) && !self.is_exempt[body]) {
            if std::mem::take(&mut accuracy.excess[body]) * allowance(accuracy, body).tolerance > HEAP_TOLERANCE {
                capped.push(islands.roots[body]);
            }
        }
    }
}
