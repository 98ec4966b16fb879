//! Where the links of a tree are and how they move, and the forces that a motion needs.

use carom_math::nalgebra::{Isometry3, Matrix3, Quaternion, UnitQuaternion, Vector3, Vector6};

use crate::coordinates::quaternion;
use crate::number::{Number, half_sin_cos};
use crate::spatial::{
    columns, cross_motion, cross_wrench, join, motion_at, rotation_matrix, split, times, wrench_from,
};
use crate::{Inertia, LinkJointKind, Tree};

/// A joint's moving frame, from the [origin](Dynamics::origin).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame<T: Number> {
    rotation: Quaternion<T>,
    axes: Matrix3<T>,
    position: Vector3<T>,
}

/// One state of a tree, and the memory to work on it. It allocates only for a tree that is larger than any before.
///
/// Give it [positions](Self::set_positions) first, which leaves it at rest, and then [velocities](Self::set_velocities). Every
/// call must be given the same tree. **A call panics if a list is too short or a link is not of the tree.**
#[derive(Clone, Debug)]
pub struct Dynamics<T: Number = f64> {
    origin: Vector3<T>,
    /// The world's, and then each joint's.
    frames: Vec<Frame<T>>,
    /// The rest are by node. An axis is the motion of a unit of its speed.
    pub(crate) axes: Vec<Vector6<T>>,
    pub(crate) inertias: Vec<Inertia<T>>,
    pub(crate) velocities: Vec<Vector6<T>>,
    /// The accelerations that the nodes have while no joint's velocity changes.
    drifts: Vec<Vector6<T>>,
    /// What acts on each from outside, but for gravity.
    external: Vec<Vector6<T>>,
    pub(crate) accelerations: Vec<Vector6<T>>,
    pub(crate) wrenches: Vec<Vector6<T>>,
    /// The factor of the mass matrix.
    pub(crate) blocks: Vec<carom_math::nalgebra::Matrix6<T>>,
    pub(crate) columns: Vec<Vector6<T>>,
    pub(crate) inverse_pivots: Vec<T>,
}

impl<T: Number> Default for Dynamics<T> {
    fn default() -> Self {
        let (frames, axes, inertias, velocities, drifts, external) = Default::default();
        let (accelerations, wrenches, blocks, columns, inverse_pivots) = Default::default();
        let origin = Vector3::zeros();
        Self {
            origin,
            frames,
            axes,
            inertias,
            velocities,
            drifts,
            external,
            accelerations,
            wrenches,
            blocks,
            columns,
            inverse_pivots,
        }
    }
}

pub(crate) fn refill<T: Clone>(list: &mut Vec<T>, count: usize, value: T) {
    list.clear();
    list.resize(count, value);
}

impl<T: Number> Dynamics<T> {
    /// Makes room for a tree with this many degrees of freedom.
    pub fn reserve(&mut self, degrees: usize) {
        let Self { frames, axes, inertias, velocities, drifts, external, accelerations, wrenches, columns, .. } = self;
        self.blocks.reserve((degrees + 1).saturating_sub(self.blocks.len()));
        self.inverse_pivots.reserve((degrees + 1).saturating_sub(self.inverse_pivots.len()));
        frames.reserve((degrees + 1).saturating_sub(frames.len()));
        inertias.reserve((degrees + 1).saturating_sub(inertias.len()));
        for list in [axes, velocities, drifts, external, accelerations, wrenches, columns] {
            list.reserve((degrees + 1).saturating_sub(list.len()));
        }
    }

    /// Puts the links where the joints' positions take them, at rest, with no wrench on any.
    #[inline(always)]
    pub fn set_positions(&mut self, tree: &Tree, positions: &[T]) {
        self.place(tree, positions);
        for list in [&mut self.velocities, &mut self.drifts, &mut self.external] {
            refill(list, tree.nodes.len(), Vector6::zeros());
        }
    }

    /// As [`set_positions`](Self::set_positions), for a caller that goes on to set the velocities.
    #[inline(always)]
    #[doc(hidden)]
    pub fn place(&mut self, tree: &Tree, positions: &[T]) {
        self.place_frames(tree, positions, true);
    }

    /// Sets only what the links' poses and velocities are read from. It must be placed again before anything else is asked.
    #[inline(always)]
    #[doc(hidden)]
    pub fn set_motion(&mut self, tree: &Tree, positions: &[T], velocities: &[T]) {
        self.place_frames(tree, positions, false);
        self.velocities.resize(tree.nodes.len(), Vector6::zeros());
        for (index, node) in tree.nodes.iter().enumerate().skip(1) {
            self.velocities[index] = self.velocities[node.parent] + self.axes[index] * velocities[index - 1];
        }
    }

    #[inline(always)]
    fn place_frames(&mut self, tree: &Tree, positions: &[T], with_inertias: bool) {
        let Self { origin, frames, axes, inertias, inverse_pivots, .. } = self;
        let (zero, count) = (Vector3::zeros(), tree.nodes.len());
        let world = Frame { rotation: Quaternion::identity(), axes: Matrix3::identity(), position: zero };
        frames.resize(tree.joints.len() + 1, world);
        axes.resize(count, Vector6::zeros());
        inertias.resize(count, Inertia::default());
        inverse_pivots.clear();
        (*origin, frames[0].position) = (zero, zero);
        for (index, joint) in tree.joints.iter().enumerate() {
            let (parent, own) = (&frames[joint.parent], &positions[joint.positions()]);
            let mut rotation = parent.rotation * Quaternion::from(joint.frame.rotation.coords.map(T::splat));
            let mut position = parent.position + times(&parent.axes, &joint.frame.translation.vector.map(T::splat));
            match joint.kind {
                LinkJointKind::Hinge => {
                    let ((sine, cosine), q) = (half_sin_cos(own[0] - T::splat(joint.reference)), rotation.coords);
                    let turned = Quaternion::new(-q.z, q.y, -q.x, q.w);
                    rotation = rotation * cosine + turned * sine;
                }
                LinkJointKind::Slide => {}
                LinkJointKind::Ball | LinkJointKind::Free => rotation *= quaternion(own),
            }
            let matrix = rotation_matrix(&rotation);
            let [x, y, z] = columns(&matrix);
            match joint.kind {
                LinkJointKind::Slide => position += z * (own[0] - T::splat(joint.reference)),
                LinkJointKind::Free => position += Vector3::new(own[0], own[1], own[2]),
                _ => {}
            }
            if index == 0 {
                (*origin, frames[0].position, position) = (position, -position, zero);
            }
            let (about, last) = (|axis: Vector3<T>| join(position.cross(&axis), axis), joint.velocities().end);
            axes[last] = if joint.kind == LinkJointKind::Slide { join(z, zero) } else { about(z) };
            if last > joint.velocity + 1 {
                (axes[last - 2], axes[last - 1]) = (about(x), about(y));
                (joint.velocity + 1..last - 2)
                    .enumerate()
                    .for_each(|(axis, node)| axes[node] = Vector6::ith(axis, T::one()));
                inertias[joint.velocity + 1..last].fill(Inertia::default());
            }
            // Where a link has several joints, only the last carries anything.
            if with_inertias {
                inertias[last] = match tree.nodes[last].has_mass {
                    true => joint.inertia.splat().placed(&matrix, &position),
                    false => Inertia::default(),
                };
            }
            frames[index + 1] = Frame { rotation, axes: matrix, position };
        }
    }

    /// Sets the joints' velocities, and takes away the wrenches on the links.
    #[inline(always)]
    pub fn set_velocities(&mut self, tree: &Tree, velocities: &[T]) {
        let count = tree.nodes.len();
        refill(&mut self.external, count, Vector6::zeros());
        self.velocities.resize(count, Vector6::zeros());
        self.drifts.resize(count, Vector6::zeros());
        for (index, node) in tree.nodes.iter().enumerate().skip(1) {
            let own = self.axes[index] * velocities[index - 1];
            self.drifts[index] = self.drifts[node.parent] + cross_motion(&self.velocities[node.carrier], &own);
            self.velocities[index] = self.velocities[node.parent] + own;
        }
    }

    /// Has a force and then a torque act on a link at a world point.
    #[inline(always)]
    pub fn add_wrench(&mut self, tree: &Tree, link: usize, point: Vector3<T>, wrench: &Vector6<T>) {
        self.external[tree.mounts[link].node] += wrench_from(wrench, &(point - self.origin));
    }

    /// Writes the joint forces that give the joints some accelerations, or none, under gravity and the wrenches that were
    /// added. It is the recursive Newton–Euler algorithm. Springs, dampers and friction are not counted.
    #[inline(always)]
    pub fn inverse_dynamics(
        &mut self,
        tree: &Tree,
        gravity: Vector3<T>,
        accelerations: Option<&[T]>,
        forces: &mut [T],
    ) {
        let count = tree.nodes.len();
        self.wrenches.resize(count, Vector6::zeros());
        // Gravity is the same as the world accelerating upward.
        refill(&mut self.accelerations, count, join(-gravity, Vector3::zeros()));
        for (index, node) in tree.nodes.iter().enumerate().skip(1) {
            if let Some(accelerations) = accelerations {
                self.accelerations[index] =
                    self.accelerations[node.parent] + self.axes[index] * accelerations[index - 1];
            }
            let (inertia, velocity) = (&self.inertias[index], &self.velocities[index]);
            self.wrenches[index] = -self.external[index];
            if node.has_mass {
                self.wrenches[index] += inertia.times(&(self.accelerations[index] + self.drifts[index]))
                    + cross_wrench(velocity, &inertia.times(velocity));
            }
        }
        self.wrenches[0] = Vector6::zeros();
        for (index, node) in tree.nodes.iter().enumerate().skip(1).rev() {
            let own = self.wrenches[index];
            let of_armature = accelerations.map_or(T::zero(), |all| all[index - 1] * T::splat(node.armature));
            forces[index - 1] = self.axes[index].dot(&own) + of_armature;
            self.wrenches[node.parent] += own;
        }
    }

    /// A link's frame, in the world.
    #[inline(always)]
    pub fn link_pose(&self, tree: &Tree, link: usize) -> Isometry3<T> {
        self.pose_in(tree.mounts[link].frame, &tree.mounts[link].pose)
    }

    /// A pose in the frame of a [mount](crate::Mount), in the world.
    #[inline(always)]
    #[doc(hidden)]
    pub fn pose_in(&self, frame: usize, local: &crate::Isometry) -> Isometry3<T> {
        let Frame { rotation, axes, position } = &self.frames[frame];
        Isometry3::from_parts(
            (times(axes, &local.translation.vector.map(T::splat)) + position + self.origin).into(),
            UnitQuaternion::new_unchecked(rotation * Quaternion::from(local.rotation.coords.map(T::splat))),
        )
    }

    /// The velocity of a link's point that is at a world position, and then the link's angular velocity.
    #[inline(always)]
    pub fn link_velocity(&self, tree: &Tree, link: usize, point: Vector3<T>) -> Vector6<T> {
        motion_at(&self.velocities[tree.mounts[link].node], &(point - self.origin))
    }

    /// The acceleration of that point and of the link's turning, while no joint's velocity changes.
    #[inline(always)]
    pub fn link_drift(&self, tree: &Tree, link: usize, point: Vector3<T>) -> Vector6<T> {
        let [velocity, spin] = split(&self.link_velocity(tree, link, point));
        motion_at(&self.drifts[tree.mounts[link].node], &(point - self.origin))
            + join(spin.cross(&velocity), Vector3::zeros())
    }

    /// After [`inverse_dynamics`](Self::inverse_dynamics), the acceleration of that point less gravity's, and then the link's
    /// angular acceleration.
    pub fn link_acceleration(&self, tree: &Tree, link: usize, point: Vector3<T>) -> Vector6<T> {
        motion_at(&self.accelerations[tree.mounts[link].node], &(point - self.origin))
            + self.link_drift(tree, link, point)
    }

    /// After [`inverse_dynamics`](Self::inverse_dynamics), the force and the torque that a joint puts on all that is beyond it,
    /// along the world's axes and about the joint's anchor.
    pub fn joint_wrench(&self, tree: &Tree, joint: usize) -> Vector6<T> {
        wrench_from(&self.wrenches[tree.joints[joint].velocity + 1], &-self.anchor(joint))
    }

    /// Where a joint is, from the origin.
    pub(crate) fn anchor(&self, joint: usize) -> Vector3<T> {
        self.frames[joint + 1].position
    }

    /// The axes of a joint's frame.
    pub(crate) fn frame_axes(&self, joint: usize) -> &Matrix3<T> {
        &self.frames[joint + 1].axes
    }

    /// Writes the six rows of the matrix that turns the joints' velocities into a [link's](Self::link_velocity).
    pub fn jacobian(&self, tree: &Tree, link: usize, point: Vector3<T>, matrix: &mut [T]) {
        let (count, mut node) = (tree.velocity_count(), tree.mounts[link].node);
        matrix[..6 * count].fill(T::zero());
        while node != 0 {
            let column = motion_at(&self.axes[node], &(point - self.origin));
            (0..6).for_each(|row| matrix[row * count + node - 1] = column[row]);
            node = tree.nodes[node].parent;
        }
    }

    /// Writes the mass matrix by rows, with the armatures, by the composite rigid-body algorithm.
    pub fn mass_matrix(&mut self, tree: &Tree, matrix: &mut [T]) {
        let count = tree.velocity_count();
        matrix[..count * count].fill(T::zero());
        self.blocks.clear();
        self.blocks.extend(self.inertias.iter().map(Inertia::matrix));
        for (index, node) in tree.nodes.iter().enumerate().skip(1).rev() {
            let (beyond, mut above) = (self.blocks[index], index);
            let momentum = beyond * self.axes[index];
            while above != 0 {
                let entry = self.axes[above].dot(&momentum);
                (matrix[(index - 1) * count + above - 1], matrix[(above - 1) * count + index - 1]) = (entry, entry);
                above = tree.nodes[above].parent;
            }
            matrix[(index - 1) * (count + 1)] += T::splat(node.armature);
            self.blocks[node.parent] += beyond;
        }
    }

    /// The point about which spatial vectors are taken. It is near the links, so that no precision is lost far from home.
    #[doc(hidden)]
    #[inline(always)]
    pub fn origin(&self) -> Vector3<T> {
        self.origin
    }

    /// Each node's axis and inertia.
    #[doc(hidden)]
    #[inline(always)]
    pub fn nodes(&self) -> impl Iterator<Item = (&Vector6<T>, &Inertia<T>)> {
        self.axes.iter().zip(&self.inertias)
    }
}
