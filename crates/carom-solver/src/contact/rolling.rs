//! Rolling resistance (rule M36): a torque against the bodies' relative turning, of at most an arm times the load.

use bytemuck::{Pod, Zeroable};
use carom_core::MaterialFlags;
use carom_core::manifold::Manifold;
use carom_simd::{LANES, Lanes, Simd, VectorLanes, Wide, WideVector, each_lane, row_of};

use super::rows::Context;
use super::{Batch, Levers, Twists};
use crate::body::Twist;
use crate::settings::Step;

/// A row about each world axis.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RollingRows {
    levers: [Levers; 3],
    /// One for all three, so that the torque is straight against the turning.
    mass: Lanes,
    arm: Lanes,
    /// A kinematic partner's angular velocity.
    drive: VectorLanes,
    impulse: VectorLanes,
    total: VectorLanes,
}

impl<S: Simd, const KIND: u8> Context<'_, S, KIND> {
    #[inline(always)]
    pub(super) fn rolling_rows(&mut self, batch: &mut Batch<'_>, manifolds: &[&Manifold; LANES]) {
        batch.head.rolls = 0;
        let Some(special) = &self.special else { return };
        let (simd, zero) = (special.stiffness.simd(), special.stiffness.constant(0.0));
        if !special.rolling_resistance.gt(zero).any() {
            return;
        }
        let rows = &mut batch.special[0].rolling;
        for (side, mobility) in self.mobility.iter().enumerate() {
            for (levers, row) in rows.levers.iter_mut().zip(mobility.root.rows()) {
                levers.0[side] = row.store();
            }
        }
        // No eigenvalue of the response is above its greatest row sum, so this mass never overshoots.
        let mut response = zero;
        for row in &rows.levers {
            let mut sum = zero;
            for column in &rows.levers {
                sum += self.angular_response(row, column).abs();
            }
            response = response.max(sum);
        }
        let resists = special.rolling_resistance.gt(zero) & !self.has_flag(MaterialFlags::DISABLE_FRICTION);
        let torque = Twist::gather(simd, each_lane!(lane => row_of(&manifolds[lane].rolling_torque))).linear;
        (rows.mass, rows.arm) = (response.inverse_or_zero().store(), resists.keep(special.rolling_resistance).store());
        (rows.drive, rows.total) = (special.driver.angular.store(), VectorLanes::default());
        rows.impulse = (torque * zero.constant(self.step.h)).kept(resists).store();
        for (levers, impulse) in rows.levers.iter().zip(&rows.impulse.0) {
            self.warm_start.turn(levers, &batch.head.inertia_scale, impulse.load(simd));
        }
        batch.head.rolls = 1;
    }
}

impl RollingRows {
    #[inline(always)]
    pub(super) fn resist<S: Simd, const KIND: u8>(
        &mut self,
        load: Wide<S>,
        scales: &[Lanes; 2],
        velocity: &mut Twists<S, KIND>,
    ) {
        let (simd, [x, y, z]) = (load.simd(), &self.levers);
        let turning = WideVector::new(velocity.angular(x), velocity.angular(y), velocity.angular(z));
        let before = self.impulse.load(simd);
        let wanted = before - (turning - self.drive.load(simd)) * self.mass.load(simd);
        let (size, limit) = (wanted.squared().sqrt(), self.arm.load(simd) * load);
        let impulse = wanted * size.gt(limit).select(limit / size, load.constant(1.0));
        let change = impulse - before;
        velocity.turn(x, scales, change.x);
        velocity.turn(y, scales, change.y);
        velocity.turn(z, scales, change.z);
        (self.impulse, self.total) = (impulse.store(), (self.total.load(simd) + impulse).store());
    }

    /// In the last substep, and over the step.
    #[inline(always)]
    pub(super) fn torques<S: Simd>(&self, simd: S, step: &Step) -> Twist<S> {
        Twist {
            linear: self.impulse.load(simd) * Wide::splat(simd, step.inverse_h),
            angular: self.total.load(simd) * Wide::splat(simd, 1.0 / step.duration),
        }
    }
}
