//! Rolling resistance: a torque against the bodies' relative turning, of at most an arm times the load.

use carom_core::MaterialFlags;
use carom_core::manifold::Manifold;
use carom_simd::{Isa, LaneArray, VectorLanes, Wide, WideVector, each_lane, row_of};

use super::batch::{Batch, RollingRows};
use super::inputs::BatchInputs;
use crate::body::SpatialVector;
use crate::body::pair::BodyPair;
use crate::step::Step;

impl<S: Isa, const KIND: u8> BatchInputs<'_, S, KIND> {
    #[inline(always)]
    pub(super) fn rolling_rows(&mut self, batch: &mut Batch<'_, S>, manifolds: &S::Each<&Manifold>) {
        batch.header.rolls = 0;
        let Some(extended) = &self.extended else { return };
        let (simd, zero) = (extended.stiffness.simd(), extended.stiffness.constant(0.0));
        if !extended.rolling_resistance.gt(zero).any() {
            return;
        }
        let rows = &mut batch.extended[0].rolling;
        for (side, inverse_masses) in self.inverse_masses.iter().enumerate() {
            for (jacobian, row) in rows.jacobian.iter_mut().zip(inverse_masses.sqrt_inverse_inertia.rows()) {
                jacobian.0[side] = row.store();
            }
        }
        // No eigenvalue of the response is above its greatest row sum, so this mass never overshoots.
        let mut response = zero;
        for row in &rows.jacobian {
            let mut sum = zero;
            for column in &rows.jacobian {
                sum += self.angular_response(row, column).abs();
            }
            response = response.max(sum);
        }
        let resists = extended.rolling_resistance.gt(zero) & !self.has_flag(MaterialFlags::DISABLE_FRICTION);
        let torque = SpatialVector::gather(simd, each_lane!(S, lane => row_of(&manifolds[lane].rolling_torque))).linear;
        (rows.mass, rows.arm) = (response.inverse_or_zero().store(), resists.keep(extended.rolling_resistance).store());
        (rows.drive, rows.total) = (extended.surface_velocity.angular.store(), VectorLanes::default());
        rows.impulse = (torque * zero.constant(self.step.h)).kept(resists).store();
        for (jacobian, impulse) in rows.jacobian.iter().zip(&rows.impulse.0) {
            self.warm_start.apply_angular_impulse(jacobian, &batch.header.inertia_scale, impulse.load(simd));
        }
        batch.header.rolls = 1;
    }
}

impl<S: Isa> RollingRows<S> {
    #[inline(always)]
    pub(super) fn solve<const KIND: u8>(
        &mut self,
        load: Wide<S>,
        scales: &[S::Lanes; 2],
        velocity: &mut BodyPair<S, KIND>,
    ) {
        let (simd, [x, y, z]) = (load.simd(), &self.jacobian);
        let turning = WideVector::new(velocity.angular(x), velocity.angular(y), velocity.angular(z));
        let before = self.impulse.load(simd);
        let wanted = before - (turning - self.drive.load(simd)) * self.mass.load(simd);
        let (size, limit) = (wanted.squared().sqrt(), self.arm.load(simd) * load);
        let impulse = wanted * size.gt(limit).select(limit / size, load.constant(1.0));
        let change = impulse - before;
        velocity.apply_angular_impulse(x, scales, change.x);
        velocity.apply_angular_impulse(y, scales, change.y);
        velocity.apply_angular_impulse(z, scales, change.z);
        (self.impulse, self.total) = (impulse.store(), (self.total.load(simd) + impulse).store());
    }

    /// In the last substep, and over the step.
    #[inline(always)]
    pub(super) fn torques(&self, simd: S, step: &Step) -> SpatialVector<S> {
        SpatialVector {
            linear: self.impulse.load(simd) * Wide::splat(simd, step.inverse_h),
            angular: self.total.load(simd) * Wide::splat(simd, 1.0 / step.duration),
        }
    }
}
