//! One axis of eight joints, as a row that measures the bodies' speed along it and pushes them along it.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use carom_math::Real;
use carom_simd::{Lanes, Mask, Simd, VectorLanes, Wide, WideVector};

use crate::twists::{TWO_BODIES, Twists};

/// A row whose response is below this share of what it was before it was made orthogonal adds nothing to the others.
const REDUNDANT: Real = 1e-10;

pub(super) type Pair<S> = Twists<S, TWO_BODIES>;

/// A row, or a sum of rows, in registers.
#[derive(Clone, Copy)]
pub(super) struct Row<S: Simd> {
    /// The force on the first body, at its anchor.
    pub(super) force: WideVector<S>,
    /// The torque that goes with it. Only reports need it.
    pub(super) torque: WideVector<S>,
    /// Each body's r̂.
    pub(super) levers: [WideVector<S>; 2],
    /// The speed that a kinematic body gives it.
    pub(super) drive: Wide<S>,
}

impl<S: Simd> Row<S> {
    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        let nothing = WideVector::zero(simd);
        Self { force: nothing, torque: nothing, levers: [nothing; 2], drive: nothing.x }
    }

    #[inline(always)]
    pub(super) fn kept(self, mask: Mask<S>) -> Self {
        let levers = [self.levers[0].kept(mask), self.levers[1].kept(mask)];
        Self { force: self.force.kept(mask), torque: self.torque.kept(mask), levers, drive: mask.keep(self.drive) }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, other: &Self, factor: Wide<S>) {
        self.force += other.force * factor;
        self.torque += other.torque * factor;
        self.levers[0] += other.levers[0] * factor;
        self.levers[1] += other.levers[1] * factor;
        self.drive += other.drive * factor;
    }

    /// The change in this row's speed that a unit impulse on another makes, for the sum of the inverse masses.
    #[inline(always)]
    pub(super) fn response(&self, other: &Self, inverse_mass: WideVector<S>) -> Wide<S> {
        let turning = self.levers[0].dot(other.levers[0]) + self.levers[1].dot(other.levers[1]);
        self.force.scaled(inverse_mass).dot(other.force) + turning
    }

    /// The mass that it feels, given what its response was before it was made orthogonal.
    #[inline(always)]
    pub(super) fn mass(&self, raw_response: Wide<S>, inverse_mass: WideVector<S>) -> Wide<S> {
        let response = self.response(self, inverse_mass);
        response.gt(raw_response * REDUNDANT).keep(response.inverse_or_zero())
    }

    #[inline(always)]
    pub(super) fn speed(&self, velocity: &Pair<S>) -> Wide<S> {
        let turning = self.levers[0].dot(velocity.first.angular) - self.levers[1].dot(velocity.second.angular);
        (self.force.dot(velocity.linear()) + self.drive) + turning
    }

    /// Applies a sum of rows, each times its impulse.
    #[inline(always)]
    pub(super) fn apply(&self, inverse_mass: &[VectorLanes; 2], velocity: &mut Pair<S>) {
        velocity.shove(inverse_mass, self.force);
        velocity.first.angular += self.levers[0];
        velocity.second.angular -= self.levers[1];
    }
}

/// A row in memory, with where its joints stand along it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RowLanes {
    force: VectorLanes,
    levers: [VectorLanes; 2],
    drive: Lanes,
    pub(super) position: Lanes,
    pub(super) mass: Lanes,
    torque: VectorLanes,
}

impl RowLanes {
    #[inline(always)]
    pub(super) fn prefetch(&self) {
        carom_simd::prefetch_bytes(&bytemuck::bytes_of(self)[..offset_of!(Self, torque)]);
    }

    /// A ball joint has no torque, and leaves those lanes out of the cache.
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S, has_torque: bool) -> Row<S> {
        Row {
            force: self.force.load(simd),
            torque: if has_torque { self.torque.load(simd) } else { WideVector::zero(simd) },
            levers: [self.levers[0].load(simd), self.levers[1].load(simd)],
            drive: self.drive.load(simd),
        }
    }

    #[inline(always)]
    pub(super) fn set<S: Simd>(&mut self, row: &Row<S>, has_torque: bool, position: Wide<S>, mass: Wide<S>) {
        (self.force, self.levers) = (row.force.store(), [row.levers[0].store(), row.levers[1].store()]);
        (self.drive, self.position, self.mass) = (row.drive.store(), position.store(), mass.store());
        if has_torque {
            self.torque = row.torque.store();
        }
    }
}
