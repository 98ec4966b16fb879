//! The rows of a batch of manifolds: their points refreshed at the bodies' placements, their masses, and their warm start.

use carom_core::MaterialFlags;
use carom_core::manifold::{MAX_POINTS, Manifold, Point, SLIDING_SPEED};
use carom_simd::{FIELDS, Isa, LaneArray, Mask, Row, Wide, WideVector, columns, each_lane, row_of};

use super::anchors::{Anchors, Candidates};
use super::batch::{Batch, ExtendedPoint, SpringRow};
use super::inputs::{
    BatchInputs, DYNAMIC_FRICTION, ExtendedInputs, FLAGS, Frames, RADIUS, RESTITUTION, STATIC_FRICTION,
};
use crate::body::WideAllowance;
use crate::body::pair::{AngularJacobian, ONE_BODY};
use crate::bond::Face;
use crate::tuning::BOND_SOFTENING;

impl<S: Isa, const KIND: u8> BatchInputs<'_, S, KIND> {
    #[inline(always)]
    pub(super) fn has_flag(&self, flag: MaterialFlags) -> Mask<S> {
        self.surface[FLAGS].has_bits(flag.bits().into())
    }

    #[inline(always)]
    pub(super) fn masses(&mut self, batch: &mut Batch<'_, S>) {
        for side in 0..2 {
            if let Some(extended) = &self.extended {
                self.inverse_masses[side].inverse_mass =
                    self.inverse_masses[side].inverse_mass * extended.inverse_mass_scale[side];
                batch.header.inertia_scale[side] = extended.inertia_scale[side].store();
            }
            batch.header.inverse_mass[side] = self.inverse_masses[side].inverse_mass.store();
        }
    }

    /// Each body's r̂ for a direction at a point `arm` from the first body's origin.
    #[inline(always)]
    fn jacobian(&self, arm: WideVector<S>, along: WideVector<S>, jacobian: &mut AngularJacobian<S>) {
        let lever = match &self.extended {
            Some(extended) => arm + extended.turning.leads[0],
            None => arm,
        };
        jacobian.0[0] = self.inverse_masses[0].sqrt_inverse_inertia.transposed_times(lever.cross(along)).store();
        if KIND != ONE_BODY {
            jacobian.0[1] = self.inverse_masses[1]
                .sqrt_inverse_inertia
                .transposed_times((arm + self.meeting_offset).cross(along))
                .store();
        }
    }

    /// The change in one row's speed that a unit impulse on another makes by turning the bodies.
    #[inline(always)]
    pub(super) fn angular_response(&self, a: &AngularJacobian<S>, b: &AngularJacobian<S>) -> Wide<S> {
        let simd = self.frames.normal.x.simd();
        let first = a.0[0].load(simd).dot(b.0[0].load(simd));
        if KIND == ONE_BODY {
            return first;
        }
        let second = a.0[1].load(simd).dot(b.0[1].load(simd));
        match &self.extended {
            Some(extended) => first * extended.inertia_scale[0] + second * extended.inertia_scale[1],
            None => first + second,
        }
    }

    #[inline(always)]
    fn linear_response(&self, a: WideVector<S>, b: WideVector<S>) -> Wide<S> {
        a.scaled(self.inverse_masses[0].inverse_mass + self.inverse_masses[1].inverse_mass).dot(b)
    }

    /// A row's speed as the step begins. The part that the second surface's own motion gives is returned apart too.
    #[inline(always)]
    fn speed(&self, arm: WideVector<S>, along: WideVector<S>, jacobian: &AngularJacobian<S>) -> (Wide<S>, S::Lanes) {
        let speed = along.dot(self.velocity.linear()) + self.velocity.angular(jacobian);
        let Some(ExtendedInputs { surface_velocity, .. }) = &self.extended else { return (speed, S::Lanes::ZERO) };
        let driven = -along.dot(surface_velocity.linear + surface_velocity.angular.cross(arm + self.frames.offset));
        (speed + driven, driven.store())
    }

    #[inline(always)]
    pub(super) fn point_rows(&mut self, batch: &mut Batch<'_, S>, manifolds: &S::Each<&Manifold>) -> Candidates<S> {
        let (normal, step, count) = (self.frames.normal, self.step, batch.points.len());
        let (simd, zero) = (normal.x.simd(), normal.x.constant(0.0));
        let linear_response = self.linear_response(normal, normal);
        (batch.header.normal, batch.header.linear_response) = (normal.store(), linear_response.store());

        let mut restitution = self.surface[RESTITUTION];
        if let Some(extended) = &self.extended {
            restitution = extended.stiffness.le(zero).keep(restitution);
        }

        let forces = columns(simd, each_lane!(S, lane => row_of(&manifolds[lane].normal_load)));
        let has_friction = !self.has_flag(MaterialFlags::DISABLE_FRICTION) & self.surface[STATIC_FRICTION].gt(zero);
        let (may_bounce, mut bounces) = (!batch.bounce.is_empty(), false);
        let (mut arms, mut eligible) = ([WideVector::zero(simd); MAX_POINTS], [Mask::splat(simd, false); MAX_POINTS]);
        let (mut low, mut high, mut applied_impulse) = (WideVector::zero(simd), WideVector::zero(simd), zero);
        let closing = (normal.dot(self.velocity.linear()) * -step.duration).max(zero);
        let (mut fields, mut fastest) = ([zero; FIELDS], zero);
        for (number, row) in batch.points.iter_mut().enumerate() {
            // A row holds two points.
            fields = if number % 2 == 0 {
                columns(
                    simd,
                    each_lane!(S, lane => &bytemuck::cast_ref::<_, [Row; 2]>(&manifolds[lane].points)[number / 2]),
                )
            } else {
                [fields[4], fields[5], fields[6], fields[7], zero, zero, zero, zero]
            };
            let (local, present) = (WideVector::at(&fields, 0), fields[3].gt(zero.constant(Point::MIN_HEIGHT)));
            (low, high) = if number == 0 {
                (local, local)
            } else {
                (low.min(local).where_else(present, low), high.max(local).where_else(present, high))
            };
            let core = self.frames.first.times(local);
            let arm = core - normal * self.surface[RADIUS];
            let mut separation = present.keep(normal.dot(core + self.frames.offset) - fields[3]);
            arms[number] = arm;
            eligible[number] =
                present & has_friction & separation.lt(closing + step.settings.friction_offset_threshold);
            if KIND != ONE_BODY && number == 0 {
                let mut meets = separation.gt(zero) & separation.lt(closing);
                if let Some(extended) = &self.extended {
                    meets = meets & (extended.turning.leads[0] + extended.turning.leads[1]).squared().le(zero);
                }
                if meets.any() {
                    let lead = self.velocity.linear() * meets.keep(separation * step.duration / closing);
                    self.meeting_offset = (self.frames.offset + lead).where_else(meets, self.meeting_offset);
                }
            }

            self.jacobian(arm, normal, &mut row.jacobian);
            let response = linear_response + self.angular_response(&row.jacobian, &row.jacobian);
            let (speed, drive) = self.speed(arm, normal, &row.jacobian);
            let approach = -speed;
            fastest = fastest.max((present & separation.lt(approach * step.duration)).keep(approach));
            if let Some(extended) = &self.extended {
                let scaled =
                    self.has_flag(MaterialFlags::COMPLIANT_ACCELERATION_SPRING).select(zero.constant(1.0), response);
                let growth = normal.dot(extended.turning.across) * step.h;
                batch.extended[0].drive_growth[0] = growth.store();
                batch.extended[0].points[number] = ExtendedPoint {
                    drive: (drive.load(simd) + growth * 0.5).store(),
                    max_impulse: extended.max_impulse[number].store(),
                    spring: SpringRow::new(step, extended, scaled),
                };
            }
            if may_bounce {
                let pressing =
                    normal.dot(WideVector::splat(simd, step.settings.gravity)).abs() + forces[number] * response;
                let is_fast = match step.settings.bounce_threshold {
                    Some(threshold) => approach.gt(zero.constant(threshold)),
                    None => (restitution * approach).gt(pressing * step.duration),
                };
                let will_bounce = present & restitution.gt(zero) & is_fast;
                batch.bounce[0].rebound[number] = will_bounce.keep(restitution * approach).store();
                // Lifting a bouncing point out of an overlap would add to its energy.
                separation = will_bounce.select(separation.max(zero), separation);
                bounces |= will_bounce.any();
            }
            let movable = present & response.gt(zero);
            let impulse = movable.keep(forces[number] * step.h);
            (row.mass, row.impulse, row.total) =
                (movable.keep(zero.constant(1.0) / response).store(), impulse.store(), S::Lanes::ZERO);
            (row.separation, row.start_separation) = (separation.store(), separation.store());
            self.warm_start.apply_angular_impulse(&row.jacobian, &batch.header.inertia_scale, impulse);
            applied_impulse += impulse;
        }
        self.warm_start.apply_linear_impulse(&batch.header.inverse_mass, normal * applied_impulse);
        (batch.header.approach, batch.header.bounces) = (fastest.store(), bounces.into());
        if bounces {
            batch.bounce[0].restitution = restitution.store();
        }
        Candidates { arms, eligible, count, diagonal: (high - low).squared() }
    }

    /// Where the patch is a [bond](crate::bond).
    #[inline(always)]
    pub(super) fn is_bond(&self, batch: &Batch<'_, S>, anchors: &Anchors<S>) -> Mask<S> {
        let (&Frames { normal, offset, .. }, simd) = (&self.frames, self.frames.normal.x.simd());
        let Some(third) = batch.points.get(2).filter(|_| KIND != ONE_BODY) else { return Mask::splat(simd, false) };
        let thickness = WideAllowance::load(simd, &batch.header.allowance).size;
        self.inverse_masses[1].allowance.is_present()
            & third.mass.load(simd).gt(thickness.constant(0.0))
            & anchors.present[1]
            & Face { normal, offset, span: anchors.arms[0] - anchors.arms[1], thickness }
                .is_bond(self.step.settings.gravity)
    }

    #[inline(always)]
    pub(super) fn anchor_rows(&mut self, batch: &mut Batch<'_, S>, anchors: &Anchors<S>, forces: [WideVector<S>; 2]) {
        batch.header.anchors = u8::from(anchors.present[0].any()) + u8::from(anchors.present[1].any());
        let [u, v] = self.frames.normal.tangents();
        let (one, bias_rate) = (u.x.constant(1.0), self.step.friction.bias_rate);
        batch.header.tangents = [u.store(), v.store()];
        let linear = [self.linear_response(u, u), self.linear_response(v, v), self.linear_response(u, v)];
        // Each anchor is limited by the whole load, as in older PhysX, unless improved patch friction halves it.
        let shared = anchors.present[1] & self.has_flag(MaterialFlags::IMPROVED_PATCH_FRICTION);
        let load_fraction = shared.select(one.constant(0.5), one);
        let softening = batch.header.is_bond(one.simd()).select(one.constant(BOND_SOFTENING), one);
        let forces = [forces[0] + forces[1].kept(!anchors.present[1]), forces[1]];

        for (number, rows) in batch.anchors.iter_mut().enumerate().take(batch.header.anchors.into()) {
            let arm = anchors.arms[number];
            self.jacobian(arm, u, &mut rows.jacobian[0]);
            self.jacobian(arm, v, &mut rows.jacobian[1]);
            let [along_u, along_v] = &rows.jacobian;
            let uu = linear[0] + self.angular_response(along_u, along_u);
            let vv = linear[1] + self.angular_response(along_v, along_v);
            let uv = linear[2] + self.angular_response(along_u, along_v);
            // The greater eigenvalue of the response never overshoots, and favours no direction.
            let (mean, half_difference) = ((uu + vv) * 0.5, (uu - vv) * 0.5);
            let response = (mean + (half_difference * half_difference + uv * uv).sqrt()) * softening;
            let movable = anchors.present[number] & response.gt(one.constant(0.0));
            rows.mass = movable.keep(one / response).store();

            let ((speed_u, drive_u), (speed_v, drive_v)) = (self.speed(arm, u, along_u), self.speed(arm, v, along_v));
            if let Some(ExtendedInputs { turning, .. }) = &self.extended {
                let (rows, simd) = (&mut batch.extended[0], one.simd());
                let (growth_u, growth_v) = (u.dot(turning.along) * self.step.h, v.dot(turning.along) * self.step.h);
                (rows.drive_growth[1], rows.drive_growth[2]) = (growth_u.store(), growth_v.store());
                rows.tangent_drive[number] =
                    [(drive_u.load(simd) + growth_u * 0.5).store(), (drive_v.load(simd) + growth_v * 0.5).store()];
            }
            let impulse = (forces[number] * one.constant(self.step.h)).kept(movable);
            // An anchor that holds still gives way at the speed that its damper allows, and that is not sliding.
            let creep = impulse.squared().sqrt() * response * (1.0 / self.step.friction.mass_scale - 1.0);
            let sliding = (speed_u * speed_u + speed_v * speed_v).sqrt().gt(creep + SLIDING_SPEED);
            rows.friction_coefficient =
                (sliding.select(self.surface[DYNAMIC_FRICTION], self.surface[STATIC_FRICTION]) * load_fraction).store();

            let (impulses, error) = ([u.dot(impulse), v.dot(impulse)], anchors.errors[number]);
            rows.bias = [(u.dot(error) * bias_rate).store(), (v.dot(error) * bias_rate).store()];
            (rows.impulse, rows.total) = ([impulses[0].store(), impulses[1].store()], [S::Lanes::ZERO; 2]);
            self.warm_start.apply_angular_impulse(along_u, &batch.header.inertia_scale, impulses[0]);
            self.warm_start.apply_angular_impulse(along_v, &batch.header.inertia_scale, impulses[1]);
            self.warm_start.apply_linear_impulse(&batch.header.inverse_mass, u * impulses[0] + v * impulses[1]);
        }
    }
}
