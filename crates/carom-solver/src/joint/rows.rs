//! One axis of a batch of joints, as a row of the Jacobian.

use bytemuck::Zeroable;
use carom_simd::{Isa, LaneArray, Mask, VectorLanes, Wide, WideVector};

use crate::body::pair::{BodyPair, TWO_BODIES};
use crate::tuning::REDUNDANT_ROW_RESPONSE;

pub(super) type JointBodies<S> = BodyPair<S, TWO_BODIES>;

/// A row, or a sum of rows, in registers.
#[derive(Clone, Copy)]
pub(super) struct Row<S: Isa> {
    /// The force on the first body, at its anchor.
    pub(super) force: WideVector<S>,
    /// The torque that goes with it. Only reports need it.
    pub(super) torque: WideVector<S>,
    /// Each body's r̂.
    pub(super) jacobian: [WideVector<S>; 2],
    /// The speed that a kinematic body gives it.
    pub(super) drive: Wide<S>,
}

impl<S: Isa> Row<S> {
    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        let nothing = WideVector::zero(simd);
        Self { force: nothing, torque: nothing, jacobian: [nothing; 2], drive: nothing.x }
    }

    #[inline(always)]
    pub(super) fn kept(self, mask: Mask<S>) -> Self {
        let jacobian = [self.jacobian[0].kept(mask), self.jacobian[1].kept(mask)];
        Self { force: self.force.kept(mask), torque: self.torque.kept(mask), jacobian, drive: mask.keep(self.drive) }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, other: &Self, factor: Wide<S>) {
        self.force += other.force * factor;
        self.torque += other.torque * factor;
        self.jacobian[0] += other.jacobian[0] * factor;
        self.jacobian[1] += other.jacobian[1] * factor;
        self.drive += other.drive * factor;
    }

    /// The change in this row's speed that a unit impulse on another makes, for the sum of the inverse masses.
    #[inline(always)]
    pub(super) fn response(&self, other: &Self, inverse_mass: WideVector<S>) -> Wide<S> {
        let turning = self.jacobian[0].dot(other.jacobian[0]) + self.jacobian[1].dot(other.jacobian[1]);
        self.force.scaled(inverse_mass).dot(other.force) + turning
    }

    /// Its effective mass, given what its response was before it was made orthogonal.
    #[inline(always)]
    pub(super) fn mass(&self, raw_response: Wide<S>, inverse_mass: WideVector<S>) -> Wide<S> {
        let response = self.response(self, inverse_mass);
        response.gt(raw_response * REDUNDANT_ROW_RESPONSE).keep(response.inverse_or_zero())
    }

    #[inline(always)]
    pub(super) fn speed(&self, velocity: &JointBodies<S>) -> Wide<S> {
        let turning = self.jacobian[0].dot(velocity.first.angular) - self.jacobian[1].dot(velocity.second.angular);
        (self.force.dot(velocity.linear()) + self.drive) + turning
    }

    /// Applies a sum of rows, each times its impulse.
    #[inline(always)]
    pub(super) fn apply(&self, inverse_mass: &[VectorLanes<S::Lanes>; 2], velocity: &mut JointBodies<S>) {
        velocity.apply_linear_impulse(inverse_mass, self.force);
        velocity.first.angular += self.jacobian[0];
        velocity.second.angular -= self.jacobian[1];
    }
}

/// A row in memory, with where its joints stand along it.
#[derive(Clone, Copy, Debug, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(super) struct RowLanes<S: Isa> {
    force: VectorLanes<S::Lanes>,
    jacobian: [VectorLanes<S::Lanes>; 2],
    drive: S::Lanes,
    pub(super) position: S::Lanes,
    pub(super) mass: S::Lanes,
    torque: VectorLanes<S::Lanes>,
}

impl<S: Isa> RowLanes<S> {
    #[inline(always)]
    pub(super) fn prefetch(&self) {
        prefetch_lanes(&self.force.0);
        prefetch_lanes(&self.jacobian);
        [&self.drive, &self.position, &self.mass].into_iter().for_each(carom_simd::prefetch);
    }

    /// A ball joint has no torque, and leaves those lanes out of the cache.
    #[inline(always)]
    pub(super) fn load(&self, simd: S, has_torque: bool) -> Row<S> {
        Row {
            force: self.force.load(simd),
            torque: if has_torque { self.torque.load(simd) } else { WideVector::zero(simd) },
            jacobian: [self.jacobian[0].load(simd), self.jacobian[1].load(simd)],
            drive: self.drive.load(simd),
        }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, row: &Row<S>, has_torque: bool, position: Wide<S>, mass: Wide<S>) {
        (self.force, self.jacobian) = (row.force.store(), [row.jacobian[0].store(), row.jacobian[1].store()]);
        (self.drive, self.position, self.mass) = (row.drive.store(), position.store(), mass.store());
        if has_torque {
            self.torque = row.torque.store();
        }
    }
}

#[inline(always)]
pub(super) fn prefetch_lanes<T: bytemuck::Pod>(lanes: &[T]) {
    carom_simd::prefetch_bytes(bytemuck::cast_slice(lanes));
}
