//! Parts bodies that began inside each other, where the direct solver does not.
//!
//! The iterative solver pushes on an overlap with a spring, and a chain of overlaps adds up those pushes to a throw. So it
//! leaves out the overlap that a manifold was made with, and this pass takes that out by moving the bodies, with no change
//! in their velocities. Each body makes the mean of the moves that its overlaps ask of it, as in Jacobi's method.

use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_core::{DenseSet, NONE, Placement};
use carom_math::nalgebra::Vector3;
use carom_math::{Real, Vec3, max, min};
use carom_tasks::{Collector, Executor, for_each, reserve_total};

use crate::body::SolvedBody;
use crate::graph::accuracy::Accuracy;
use crate::mass::Mass;
use crate::schedule::partition::Partition;
use crate::step::Step;

/// Moves are summed as whole numbers of this many metres, so that the order of the manifolds cannot matter.
const UNIT: f64 = 1.0 / (1u64 << 32) as f64;

/// Manifolds in a block.
const GRAIN: usize = 512;

#[derive(Debug, Default)]
pub(crate) struct Recovery {
    /// The positions of the manifolds that have such an overlap.
    overlapping: Vec<u32>,
    collector: Collector<u32>,
    /// For each awake body, the sum of the moves that are asked of it, and the sum of their lengths and the greatest.
    moves: Vec<(Vector3<i64>, [i64; 2])>,
    /// For each, the move that it made.
    made: Vec<Vec3>,
}

/// The manifolds, their edges, and their bodies' indices in the list of awake bodies if the iterative solver had them.
pub(crate) struct Overlaps<'a> {
    pub(crate) manifolds: &'a mut [Manifold],
    pub(crate) edges: &'a [ConstraintEdge],
    pub(crate) ends: &'a [[u32; 2]],
    pub(crate) accuracy: &'a Accuracy,
}

impl Recovery {
    /// Makes room for so many awake bodies and manifolds, so that the first overlap in a running world allocates nothing.
    pub(crate) fn reserve(&mut self, executor: &dyn Executor, bodies: usize, manifolds: usize) {
        self.collector.reserve(executor, manifolds);
        reserve_total(&mut self.overlapping, manifolds);
        reserve_total(&mut self.moves, bodies);
        reserve_total(&mut self.made, bodies);
    }

    pub(crate) fn gather(
        &mut self,
        executor: &dyn Executor,
        Overlaps { manifolds, edges, ends, .. }: &Overlaps<'_>,
        awake: &DenseSet,
        (placements, masses): (&[Placement], &[Mass]),
    ) {
        self.moves.clear();
        self.moves.resize(awake.members().len(), Default::default());
        self.collector.collect_range(executor, ends.len(), GRAIN, &mut self.overlapping, |block, overlapping| {
            let overlaps = |&own: &usize| ends[own][0] != NONE && manifolds[own].friction_force.initial_overlap != 0.0;
            overlapping.extend(block.filter(overlaps).map(|position| position as u32));
        });
        for position in self.overlapping.iter().map(|&position| position as usize) {
            let (manifold, edge, ends) = (&manifolds[position], &edges[position], ends[position]);
            let normal = manifold.world_normal(&placements[edge.bodies[1] as usize]);
            // The lighter body moves the more, and none moves along a locked axis.
            let along = [0, 1].map(|end| match ends[end] {
                NONE => Vec3::zeros(),
                _ => masses[edge.bodies[end] as usize].inertia.inverse_mass.component_mul(&normal),
            });
            let along = [0, 1].map(|end| along[end].cast::<f64>() * f64::from(manifold.limits.mass_scale[end]));
            let response = (along[0] + along[1]).dot(&normal.cast());
            if response <= 0.0 || manifold.limits.max_impulse == [0.0; 4] {
                continue;
            }
            let scale = f64::from(manifold.friction_force.initial_overlap) / (response * UNIT);
            for (end, sign) in [(0, 1.0), (1, -1.0)].into_iter().filter(|&(end, _)| ends[end] != NONE) {
                let (own, (sum, [lengths, greatest])) =
                    (along[end] * (sign * scale), &mut self.moves[ends[end] as usize]);
                *sum = sum.zip_map(&own, |sum, part| sum.wrapping_add(part as i64));
                (*lengths, *greatest) = (lengths.saturating_add(own.norm() as i64), (own.norm() as i64).max(*greatest));
            }
        }
    }

    pub(crate) fn apply(&mut self, step: &Step, partition: &Partition, solved_bodies: &mut [SolvedBody]) {
        // Two bodies may both move, and together they keep to the push-out speed.
        let farthest = 0.5 * step.settings.push_out_speed * step.duration;
        self.made.clear();
        self.made.resize(self.moves.len(), Vec3::zeros());
        for (slot, &(sum, [lengths, greatest])) in
            (0..).zip(&self.moves).filter(|(_, (sum, _))| *sum != Vector3::zeros())
        {
            let Some(lane) = partition.lane_of(slot).filter(|_| lengths > 0) else { continue };
            // The mean is weighted by depth, so that shallow overlaps do not slow the recovery of a deep one.
            let mean = sum.map(|part| (part as f64 * (UNIT * greatest as f64 / lengths as f64)) as Real);
            let (length, solved) = (mean.norm(), &mut solved_bodies[lane]);
            self.made[slot as usize] = mean * min(farthest / length, 1.0);
            solved.placement = solved.placement.moved(self.made[slot as usize]);
            solved.max_point_speed += min(length, farthest) / step.duration;
        }
    }

    /// A body that was moved into another is parted from that one in the same way, and not pushed back.
    pub(crate) fn pass_on(&self, executor: &dyn Executor, overlaps: Overlaps<'_>, placements: &[Placement]) {
        let Overlaps { manifolds, edges, ends, accuracy } = overlaps;
        for_each(executor, (manifolds, edges, ends), GRAIN, |_, (manifolds, edges, ends)| {
            self.pass_on_block(Overlaps { manifolds, edges, ends, accuracy }, placements);
        });
    }

    fn pass_on_block(&self, overlaps: Overlaps<'_>, placements: &[Placement]) {
        for ((manifold, edge), ends) in overlaps.manifolds.iter_mut().zip(overlaps.edges).zip(overlaps.ends) {
            let [first, second] = ends.map(|end| self.made.get(end as usize).copied().unwrap_or_default());
            if first == second {
                continue;
            }
            // Moves that were passed on however small would never end, and would spread through a whole pile.
            let least = overlaps.accuracy.allowance(*ends).recovered_overlap();
            if (second - first).norm_squared() > least * least && manifold.response().stiffness == 0.0 {
                let normal = manifold.world_normal(&placements[edge.bodies[1] as usize]);
                manifold.friction_force.initial_overlap += max(normal.dot(&(second - first)), 0.0);
            }
        }
    }
}
