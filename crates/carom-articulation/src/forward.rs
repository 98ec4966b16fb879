//! The motion that forces give a tree, by Featherstone's articulated-body algorithm.

use carom_math::nalgebra::{Vector3, Vector6};

use crate::dynamics::refill;
use crate::number::Number;
use crate::spatial::{motion_at, wrench_from};
use crate::{Dynamics, Inertia, Tree};

/// Two joints that line up with nothing between them share one inertia, and leave the first a pivot of zero. A pivot is raised
/// to this fraction of what its joint would move if the next were locked.
const MIN_PIVOT: f64 = 1e-12;

impl<T: Number> Dynamics<T> {
    /// Eliminates the nodes from the leaves inward, unless that has been done at these positions.
    pub(crate) fn factor(&mut self, tree: &Tree) {
        if !self.inverse_pivots.is_empty() {
            return;
        }
        self.blocks.clear();
        self.blocks.extend(self.inertias.iter().map(Inertia::matrix));
        refill(&mut self.columns, tree.nodes.len(), Vector6::zeros());
        // Until a node is eliminated, this is the sum of its children's pivots.
        refill(&mut self.inverse_pivots, tree.nodes.len(), T::splat(f64::MIN_POSITIVE / MIN_PIVOT));
        for (index, node) in tree.nodes.iter().enumerate().skip(1).rev() {
            let (block, least) = (self.blocks[index], self.inverse_pivots[index] * T::splat(MIN_PIVOT));
            let column = block * self.axes[index];
            let pivot = (self.axes[index].dot(&column) + T::splat(node.armature)).simd_max(least);
            (self.columns[index], self.inverse_pivots[index]) = (column, T::one() / pivot);
            self.blocks[node.parent] += block - column * (column.transpose() * self.inverse_pivots[index]);
            self.inverse_pivots[node.parent] += pivot;
        }
    }

    /// Replaces joint forces with the accelerations that they give, under gravity and the wrenches that were added.
    pub fn forward_dynamics(&mut self, tree: &Tree, gravity: Vector3<T>, forces: &mut [T], scratch: &mut [T]) {
        self.inverse_dynamics(tree, gravity, None, scratch);
        forces.iter_mut().zip(scratch).for_each(|(force, bias)| *force -= *bias);
        refill(&mut self.wrenches, tree.nodes.len(), Vector6::zeros());
        self.solve(tree, forces);
    }

    /// Writes the change in the joints' velocities that an impulse and an angular impulse make, on a link at a world point.
    /// Returns the change in the velocity of that point and in the link's turning.
    pub fn impulse_response(
        &mut self,
        tree: &Tree,
        (link, point): (usize, Vector3<T>),
        impulse: &Vector6<T>,
        changes: &mut [T],
    ) -> Vector6<T> {
        let (node, arm) = (tree.mounts[link].node, point - self.origin());
        refill(&mut self.wrenches, tree.nodes.len(), Vector6::zeros());
        self.wrenches[node] = wrench_from(impulse, &arm);
        changes.fill(T::zero());
        self.solve(tree, changes);
        motion_at(&self.accelerations[node], &arm)
    }

    /// Multiplies joint forces, and the wrenches on the nodes, by the inverse of the mass matrix.
    pub(crate) fn solve(&mut self, tree: &Tree, values: &mut [T]) {
        self.factor(tree);
        for (index, node) in tree.nodes.iter().enumerate().skip(1).rev() {
            let wrench = self.wrenches[index];
            values[index - 1] += self.axes[index].dot(&wrench);
            self.wrenches[node.parent] +=
                wrench - self.columns[index] * (values[index - 1] * self.inverse_pivots[index]);
        }
        refill(&mut self.accelerations, tree.nodes.len(), Vector6::zeros());
        for (index, node) in tree.nodes.iter().enumerate().skip(1) {
            let above = self.accelerations[node.parent];
            values[index - 1] = (values[index - 1] - self.columns[index].dot(&above)) * self.inverse_pivots[index];
            self.accelerations[index] = above + self.axes[index] * values[index - 1];
        }
    }
}
