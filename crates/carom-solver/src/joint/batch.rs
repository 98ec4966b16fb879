//! A batch of joints, from the start of a step to its end.
//!
//! A locked row Jⱼ is kept as oⱼ = Jⱼ − Σ cⱼᵢ oᵢ, over the earlier rows (Gram and Schmidt, in the metric of the
//! masses). Impulses λ on the Jⱼ are the same as μᵢ = λᵢ + Σ cⱼᵢ λⱼ on the oᵢ. It is λ that lasts as the rows change.

use bytemuck::Zeroable;
use carom_math::Real;
use carom_simd::{
    FIELDS, Isa, LaneArray, VectorLanes, Wide, WideMatrix, WideRotation, WideVector, columns, each_lane, row_of,
    row_of_mut, rows_to_keep,
};

use super::axis::AxisRow;
use super::coordinates::{JointCoordinates, JointFrames};
use super::data::{AxisState, Joint};
use super::rows::{JointBodies, Row, RowLanes, prefetch_lanes};
use super::{CONE, LINEAR_AXES, LOCKABLE};
use crate::body::{SpatialVector, WideInverseMass};
use crate::schedule::disjoint::DisjointSlice;
use crate::step::Step;

/// One body of each joint, as the step began.
#[derive(Clone, Copy, Debug, Zeroable)]
#[zeroable(bound = "")]
struct BodyState<S: Isa> {
    sqrt_inverse_inertia: [VectorLanes<S::Lanes>; 3],
    arm: VectorLanes<S::Lanes>,
    rotation: (VectorLanes<S::Lanes>, S::Lanes),
    /// The linear and angular velocity of a kinematic body.
    kinematic_velocity: [VectorLanes<S::Lanes>; 2],
}

/// Joints with up to `N` locked axes and up to `M` configured ones.
#[derive(Clone, Copy, Debug, Zeroable)]
#[zeroable(bound = "")]
pub(super) struct Batch<S: Isa, const N: usize, const M: usize> {
    /// One bit for each axis that some lane has configured.
    configured: u8,
    has_kinematic: bool,
    inverse_mass: [VectorLanes<S::Lanes>; 2],
    impulses: [S::Lanes; N],
    locks: [RowLanes<S>; N],
    /// cⱼᵢ.
    gram_schmidt: [[S::Lanes; N]; N],
    offset: VectorLanes<S::Lanes>,
    /// Of the force and the torque, in the step so far.
    totals: [VectorLanes<S::Lanes>; 2],
    sides: [BodyState<S>; 2],
    flags: S::Lanes,
    pub(super) allowance: [S::Lanes; 3],
    winding: [S::Lanes; 2],
    axes: [AxisRow<S>; M],
}

impl<S: Isa, const N: usize, const M: usize> Batch<S, N, M> {
    /// Whether its joints may do more than hold two points together.
    const HAS_ANGULAR_AXES: bool = N == LOCKABLE;

    #[inline(always)]
    pub(super) fn prepare(
        &mut self,
        step: &Step,
        joints: &S::Each<&Joint>,
        frames: &JointFrames<S>,
        inverse_masses: &[WideInverseMass<S>; 2],
        kinematic_velocity: Option<[SpatialVector<S>; 2]>,
        warm_start: &mut JointBodies<S>,
    ) {
        let simd = frames.flags.simd();
        (self.offset, self.flags, self.has_kinematic) =
            (frames.offset.store(), frames.flags.store(), kinematic_velocity.is_some());
        for (number, side) in self.sides.iter_mut().enumerate() {
            let ([a, b, c], rotation) = (inverse_masses[number].sqrt_inverse_inertia.0, frames.rotations[number]);
            (side.sqrt_inverse_inertia, side.arm) = ([a.store(), b.store(), c.store()], frames.arms[number].store());
            self.inverse_mass[number] = inverse_masses[number].inverse_mass.store();
            if Self::HAS_ANGULAR_AXES {
                side.rotation = (rotation.vector.store(), rotation.scalar.store());
            }
            if let Some(motion) = kinematic_velocity {
                side.kinematic_velocity = [motion[number].linear.store(), motion[number].angular.store()];
            }
        }
        self.allowance = inverse_masses[0].allowance.with(inverse_masses[1].allowance).store();
        (self.configured, self.totals) = (0, [VectorLanes::default(); 2]);
        for (axis, axis_row) in self.axes.iter_mut().enumerate() {
            let configured =
                each_lane!(S, lane => joints[lane].axes.as_ref().map_or(&AxisState::ABSENT, |all| &all[axis]));
            if configured.as_ref().iter().any(|configured| configured.bounds.present > 0.0) {
                self.configured |= 1 << axis;
                axis_row.prepare(simd, step, configured);
            }
        }
        let last = columns(simd, each_lane!(S, lane => row_of(&joints[lane].warm_start)));
        self.winding = [last[LOCKABLE].store(), last[LOCKABLE + 1].store()];
        let mut impulses = [last[0]; N];
        for axis in 0..N {
            impulses[axis] = last[axis] * step.h;
        }
        self.make_rows(frames, impulses);
        self.add_warm_start(warm_start);
    }

    /// Adds what its impulses do to its bodies.
    #[inline(always)]
    pub(super) fn add_warm_start(&self, warm_start: &mut JointBodies<S>) {
        self.applied(warm_start.first.linear.x.simd()).apply(&self.inverse_mass, warm_start);
    }

    /// Prefetches what the biased pass reads.
    #[inline(always)]
    pub(super) fn prefetch_rows(&self) {
        prefetch_lanes(&self.inverse_mass);
        prefetch_lanes(&self.impulses);
        self.locks.iter().for_each(RowLanes::prefetch);
    }

    /// Prefetches what the relaxing pass reads besides.
    #[inline(always)]
    pub(super) fn prefetch_frames(&self) {
        prefetch_lanes(self.gram_schmidt.as_flattened());
        prefetch_lanes(&self.offset.0);
        prefetch_lanes(&self.totals);
        for side in &self.sides {
            prefetch_lanes(&side.sqrt_inverse_inertia);
            prefetch_lanes(&side.arm.0);
        }
    }

    /// Solves the rows, and closes gaps if `use_bias` is set. Returns the sum of the rows that it applied.
    #[inline(always)]
    pub(super) fn solve(&mut self, step: &Step, use_bias: bool, velocity: &mut JointBodies<S>) -> Row<S> {
        let simd = velocity.first.linear.x.simd();
        let mut added = Row::zero(simd);
        for (lanes, impulse) in self.locks.iter().zip(&mut self.impulses) {
            let (row, before, mass) =
                (lanes.load(simd, Self::HAS_ANGULAR_AXES), impulse.load(simd), lanes.mass.load(simd));
            let after = match use_bias {
                true => {
                    (before - mass * (row.speed(velocity) + lanes.position.load(simd) * step.joint.bias_rate))
                        * step.joint.mass_scale
                }
                false => before - mass * row.speed(velocity),
            };
            added.add(&row, after - before);
            *impulse = after.store();
        }
        added.apply(&self.inverse_mass, velocity);
        for (axis, axis_row) in self.axes.iter_mut().enumerate() {
            if self.configured >> axis & 1 != 0 {
                let (row, mut own) = (axis_row.row.load(simd, true), Row::zero(simd));
                let change = axis_row.solve(step, use_bias, row.speed(velocity));
                own.add(&row, change);
                own.apply(&self.inverse_mass, velocity);
                added.add(&row, change);
            }
        }
        added
    }

    /// Follows the bodies to where they have got to, and takes out the speed that closed the gaps.
    #[inline(always)]
    pub(super) fn relax(
        &mut self,
        step: &Step,
        elapsed: Real,
        delta_pose: &JointBodies<S>,
        velocity: &mut JointBodies<S>,
        warm_start: &mut JointBodies<S>,
    ) {
        let simd = delta_pose.first.linear.x.simd();
        let (applied_impulse, one) = (self.applied(simd), Wide::splat(simd, 1.0));
        self.make_rows(&self.frames_after(elapsed, delta_pose), self.axis_impulses(simd));
        // The next warm start is to lie along the new rows, where what has been applied so far lies along the old.
        let mut stale = applied_impulse;
        stale.add(&self.applied(simd), -one);
        stale.apply(&self.inverse_mass, warm_start);
        let relaxed = self.solve(step, false, velocity);
        self.totals[0] = (self.totals[0].load(simd) + (applied_impulse.force + relaxed.force)).store();
        if Self::HAS_ANGULAR_AXES {
            self.totals[1] = (self.totals[1].load(simd) + (applied_impulse.torque + relaxed.torque)).store();
        }
    }

    #[inline(always)]
    pub(super) fn store(&self, simd: S, step: &Step, joints: &mut DisjointSlice<'_, Joint, S>, index: usize) {
        let (zero, per_second) = (Wide::splat(simd, 0.0), Wide::splat(simd, 1.0 / step.duration));
        let mut last = [zero; FIELDS];
        for (axis, impulse) in self.axis_impulses(simd).into_iter().enumerate() {
            last[axis] = impulse * step.inverse_h;
        }
        (last[LOCKABLE], last[LOCKABLE + 1]) = (self.winding[0].load(simd), self.winding[1].load(simd));
        let wrench = SpatialVector {
            linear: self.totals[0].load(simd) * per_second,
            angular: self.totals[1].load(simd) * per_second,
        };
        let (last, wrench) = (rows_to_keep(simd, last), wrench.rows_with(zero, zero));
        each_lane!(S, lane => joints.edit(index, lane, |joint| {
            *row_of_mut(&mut joint.warm_start) = last[lane].0;
            *row_of_mut(&mut joint.wrench) = wrench[lane].0;
        }));
        for (axis, axis_row) in self.axes.iter().enumerate() {
            if self.configured >> axis & 1 != 0 {
                let last_forces = rows_to_keep(simd, axis_row.last_forces(simd, step));
                each_lane!(S, lane => joints.edit(index, lane, |joint| if let Some(all) = &mut joint.axes {
                    *row_of_mut(&mut all[axis].last_forces) = last_forces[lane].0;
                }));
            }
        }
    }

    /// How far the locks and the limits are off: along the linear axes, in metres, and about the angular, in radians.
    #[inline(always)]
    pub(super) fn gaps(&self, simd: S) -> [Wide<S>; 2] {
        let mut squares = [Wide::splat(simd, 0.0); 2];
        for (axis, lock) in self.locks.iter().enumerate() {
            let mut position = lock.position.load(simd);
            for earlier in 0..axis {
                position += self.locks[earlier].position.load(simd) * self.gram_schmidt[axis][earlier].load(simd);
            }
            let is_locked = self.flags.load(simd).has_bits(1 << axis);
            squares[usize::from(axis >= LINEAR_AXES)] += is_locked.keep(position * position);
        }
        for (axis, row) in self.axes.iter().enumerate().filter(|(axis, _)| self.configured >> axis & 1 != 0) {
            let excess = row.beyond_limits(simd);
            squares[usize::from(axis >= LINEAR_AXES)] += excess * excess;
        }
        [squares[0].sqrt(), squares[1].sqrt()]
    }

    /// The greatest change of speed that a row's impulse stands for: along the linear axes, and about the angular.
    #[inline(always)]
    pub(super) fn loads(&self, simd: S) -> [Wide<S>; 2] {
        let mut loads = [Wide::splat(simd, 0.0); 2];
        for (axis, (lock, impulse)) in self.locks.iter().zip(&self.impulses).enumerate() {
            let load = &mut loads[usize::from(axis >= LINEAR_AXES)];
            *load = load.max(impulse.load(simd).abs() * lock.mass.load(simd).inverse_or_zero());
        }
        for (axis, row) in self.axes.iter().enumerate().filter(|(axis, _)| self.configured >> axis & 1 != 0) {
            let load = &mut loads[usize::from(axis >= LINEAR_AXES)];
            *load = load.max(row.impulse(simd).abs() * row.row.mass.load(simd).inverse_or_zero());
        }
        loads
    }

    /// The sum of the rows, each times its impulse.
    #[inline(always)]
    fn applied(&self, simd: S) -> Row<S> {
        let mut sum = Row::zero(simd);
        for (row, impulse) in self.locks.iter().zip(&self.impulses) {
            sum.add(&row.load(simd, Self::HAS_ANGULAR_AXES), impulse.load(simd));
        }
        for (axis, axis_row) in self.axes.iter().enumerate() {
            if self.configured >> axis & 1 != 0 {
                sum.add(&axis_row.row.load(simd, true), axis_row.impulse(simd));
            }
        }
        sum
    }

    /// λ, from μ.
    #[inline(always)]
    fn axis_impulses(&self, simd: S) -> [Wide<S>; N] {
        let mut plain = [Wide::splat(simd, 0.0); N];
        for axis in (0..N).rev() {
            plain[axis] = self.impulses[axis].load(simd);
            for later in axis + 1..N {
                let mixed = self.gram_schmidt[later][axis].load(simd) * plain[later];
                plain[axis] -= mixed;
            }
        }
        plain
    }

    #[inline(always)]
    fn sqrt_inverse_inertia(&self, simd: S, side: usize) -> WideMatrix<S> {
        let [a, b, c] = &self.sides[side].sqrt_inverse_inertia;
        WideMatrix([a.load(simd), b.load(simd), c.load(simd)])
    }

    #[inline(always)]
    fn frames_after(&self, elapsed: Real, delta_pose: &JointBodies<S>) -> JointFrames<S> {
        let simd = delta_pose.first.linear.x.simd();
        let (nothing, elapsed) = (WideVector::zero(simd), Wide::splat(simd, elapsed));
        let (mut arms, mut shifts) = ([nothing; 2], [delta_pose.first.linear, delta_pose.second.linear]);
        let mut rotations = [WideRotation { vector: nothing, scalar: nothing.x }; 2];
        for (number, turned) in [delta_pose.first.angular, delta_pose.second.angular].into_iter().enumerate() {
            let (side, mut turn) = (&self.sides[number], self.sqrt_inverse_inertia(simd, number).times(turned));
            if self.has_kinematic {
                shifts[number] += side.kinematic_velocity[0].load(simd) * elapsed;
                turn += side.kinematic_velocity[1].load(simd) * elapsed;
            }
            let turn = WideRotation::about(turn);
            arms[number] = turn.rotate(side.arm.load(simd));
            if Self::HAS_ANGULAR_AXES {
                rotations[number] =
                    turn.after(WideRotation { vector: side.rotation.0.load(simd), scalar: side.rotation.1.load(simd) });
            }
        }
        JointFrames {
            offset: self.offset.load(simd) + (shifts[0] - shifts[1]),
            arms,
            rotations,
            flags: self.flags.load(simd),
        }
    }

    #[inline(always)]
    fn axis_jacobian(&self, coordinates: &JointCoordinates<S>, axis: usize) -> Row<S> {
        let (along, simd) = (coordinates.directions[axis], coordinates.positions[axis].simd());
        let (mut row, mut moments) = (Row::zero(simd), [along; 2]);
        if axis < LINEAR_AXES {
            (row.force, moments) = (along, [coordinates.arms[0].cross(along), coordinates.arms[1].cross(along)]);
        } else {
            row.torque = along;
        }
        for (side, moment) in moments.into_iter().enumerate() {
            let sqrt_inverse_inertia = self.sqrt_inverse_inertia(simd, side);
            row.jacobian[side] = if Self::HAS_ANGULAR_AXES {
                sqrt_inverse_inertia.transposed_times(moment)
            } else {
                jacobian_along(&sqrt_inverse_inertia, coordinates.arms[side], axis)
            };
        }
        if self.has_kinematic {
            let [first, second] = [&self.sides[0].kinematic_velocity, &self.sides[1].kinematic_velocity];
            let turning = moments[0].dot(first[1].load(simd)) - moments[1].dot(second[1].load(simd));
            row.drive = row.force.dot(first[0].load(simd) - second[0].load(simd)) + turning;
        }
        row
    }

    #[inline(always)]
    fn make_rows(&mut self, frames: &JointFrames<S>, axis_impulses: [Wide<S>; N]) {
        let (simd, zero) = (frames.flags.simd(), frames.flags.constant(0.0));
        let mut coordinates =
            JointCoordinates::new::<N>(frames, [self.winding[0].load(simd), self.winding[1].load(simd)]);
        if Self::HAS_ANGULAR_AXES {
            self.winding = [coordinates.winding[0].store(), coordinates.winding[1].store()];
        }
        let inverse_mass = self.inverse_mass[0].load(simd) + self.inverse_mass[1].load(simd);
        let mut impulses = axis_impulses;
        for (axis, &axis_impulse) in axis_impulses.iter().enumerate() {
            let (mut row, mut position) = (self.axis_jacobian(&coordinates, axis), coordinates.positions[axis]);
            if Self::HAS_ANGULAR_AXES {
                row = row.kept(frames.flags.has_bits(1 << axis));
            }

            let raw_response = row.response(&row, inverse_mass);
            for (earlier, impulse) in impulses.iter_mut().enumerate().take(axis) {
                let (lanes, other) = (&self.locks[earlier], self.locks[earlier].load(simd, Self::HAS_ANGULAR_AXES));
                let gram_schmidt = row.response(&other, inverse_mass) * lanes.mass.load(simd);
                row.add(&other, -gram_schmidt);
                position -= lanes.position.load(simd) * gram_schmidt;
                *impulse += gram_schmidt * axis_impulse;
                self.gram_schmidt[axis][earlier] = gram_schmidt.store();
            }
            self.locks[axis].set(&row, Self::HAS_ANGULAR_AXES, position, row.mass(raw_response, inverse_mass));
        }
        for ((kept, lanes), &impulse) in self.impulses.iter_mut().zip(&self.locks).zip(&impulses) {
            *kept = lanes.mass.load(simd).gt(zero).keep(impulse).store();
        }

        for axis in 0..M {
            if self.configured >> axis & 1 == 0 {
                continue;
            }
            if axis == CONE {
                let [y, z] = &self.axes[axis].inverse_cone;
                coordinates.add_cone([y.load(simd), z.load(simd)]);
            }
            let mut row = self.axis_jacobian(&coordinates, axis).kept(self.axes[axis].is_present(simd));
            let raw_response = row.response(&row, inverse_mass);
            for lanes in &self.locks {
                let other = lanes.load(simd, true);
                row.add(&other, -(row.response(&other, inverse_mass) * lanes.mass.load(simd)));
            }
            self.axes[axis].row.set(&row, true, coordinates.positions[axis], row.mass(raw_response, inverse_mass));
        }
    }
}

/// Lᵀ (arm × a world axis): the same bits as the general form gives, without its terms that are zero.
#[inline(always)]
fn jacobian_along<S: Isa>(sqrt_inverse_inertia: &WideMatrix<S>, arm: WideVector<S>, axis: usize) -> WideVector<S> {
    let [x, y, z] = sqrt_inverse_inertia.rows();
    match axis {
        0 => y * arm.z - z * arm.y,
        1 => z * arm.x - x * arm.z,
        _ => x * arm.y - y * arm.x,
    }
}
