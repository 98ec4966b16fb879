//! The rows of eight manifolds: their points refreshed at the bodies' placements, their masses, and their warm start.

use carom_core::MaterialFlags;
use carom_core::manifold::{MAX_POINTS, Manifold, Point, SLIDING_SPEED};
use carom_simd::{LANES, Lanes, Mask, Row, Simd, Wide, WideMatrix, WideVector, columns, each_lane, row_of};

use super::anchors::{Anchors, Candidates};
use super::batch::SpecialPoint;
use super::{Batch, Levers, ONE_BODY, SpringRow, Twists};
use crate::body::{Twist, WideMobility};
use crate::settings::Step;

// The columns of a manifold's surface.
const RADIUS: usize = 3;
const STATIC_FRICTION: usize = 4;
const DYNAMIC_FRICTION: usize = 5;
const RESTITUTION: usize = 6;
const FLAGS: usize = 7;

/// Where the bodies of eight manifolds are.
pub(super) struct Frames<S: Simd> {
    pub(super) first: WideMatrix<S>,
    pub(super) second: WideMatrix<S>,
    /// From the second body's origin to the first's. Nothing else is absolute, so distance from the origin costs no
    /// more precision than the placements have already lost.
    pub(super) offset: WideVector<S>,
    pub(super) normal: WideVector<S>,
    pub(super) local_normal: WideVector<S>,
}

/// What only a special batch gathers.
pub(super) struct Special<S: Simd> {
    /// How the second surface moves by itself: a kinematic partner's velocity, plus the target velocity.
    pub(super) driver: Twist<S>,
    pub(super) stiffness: Wide<S>,
    pub(super) damping: Wide<S>,
    pub(super) rolling_resistance: Wide<S>,
    pub(super) max_impulse: [Wide<S>; MAX_POINTS],
    pub(super) mass_scale: [Wide<S>; 2],
    pub(super) inertia_scale: [Wide<S>; 2],
}

/// All that is known of one batch's manifolds and bodies.
pub(super) struct Context<'a, S: Simd, const KIND: u8> {
    pub(super) step: &'a Step,
    pub(super) frames: Frames<S>,
    pub(super) surface: [Wide<S>; LANES],
    pub(super) mobility: [WideMobility<S>; 2],
    pub(super) velocity: Twists<S, KIND>,
    pub(super) special: Option<Special<S>>,
    /// See [`crate::crowding`].
    pub(super) deepest: Option<Wide<S>>,
    pub(super) warm_start: Twists<S, KIND>,
}

impl<S: Simd, const KIND: u8> Context<'_, S, KIND> {
    #[inline(always)]
    pub(super) fn has_flag(&self, flag: MaterialFlags) -> Mask<S> {
        self.surface[FLAGS].has_bits(flag.bits().into())
    }

    #[inline(always)]
    pub(super) fn masses(&mut self, batch: &mut Batch<'_>) {
        for side in 0..2 {
            if let Some(special) = &self.special {
                self.mobility[side].inverse_mass = self.mobility[side].inverse_mass * special.mass_scale[side];
                batch.head.inertia_scale[side] = special.inertia_scale[side].store();
            }
            batch.head.inverse_mass[side] = self.mobility[side].inverse_mass.store();
        }
    }

    /// Each body's r̂ for a direction at a point `arm` from the first body's origin.
    #[inline(always)]
    fn levers(&self, arm: WideVector<S>, along: WideVector<S>, levers: &mut Levers) {
        levers.0[0] = self.mobility[0].root.transposed_times(arm.cross(along)).store();
        if KIND != ONE_BODY {
            levers.0[1] = self.mobility[1].root.transposed_times((arm + self.frames.offset).cross(along)).store();
        }
    }

    /// The change in one row's speed that a unit impulse on another makes by turning the bodies.
    #[inline(always)]
    pub(super) fn angular_response(&self, a: &Levers, b: &Levers) -> Wide<S> {
        let simd = self.frames.normal.x.simd();
        let first = a.0[0].load(simd).dot(b.0[0].load(simd));
        if KIND == ONE_BODY {
            return first;
        }
        let second = a.0[1].load(simd).dot(b.0[1].load(simd));
        match &self.special {
            Some(special) => first * special.inertia_scale[0] + second * special.inertia_scale[1],
            None => first + second,
        }
    }

    #[inline(always)]
    fn linear_response(&self, a: WideVector<S>, b: WideVector<S>) -> Wide<S> {
        a.scaled(self.mobility[0].inverse_mass + self.mobility[1].inverse_mass).dot(b)
    }

    /// A row's speed as the step begins. The part that the second surface's own motion gives is returned apart too.
    #[inline(always)]
    fn speed(&self, arm: WideVector<S>, along: WideVector<S>, levers: &Levers) -> (Wide<S>, Lanes) {
        let speed = along.dot(self.velocity.linear()) + self.velocity.angular(levers);
        let Some(Special { driver, .. }) = &self.special else { return (speed, Lanes::ZERO) };
        let driven = -along.dot(driver.linear + driver.angular.cross(arm + self.frames.offset));
        (speed + driven, driven.store())
    }

    #[inline(always)]
    pub(super) fn point_rows(&mut self, batch: &mut Batch<'_>, manifolds: &[&Manifold; LANES]) -> Candidates<S> {
        let (normal, step, count) = (self.frames.normal, self.step, batch.points.len());
        let (simd, zero) = (normal.x.simd(), normal.x.constant(0.0));
        let linear_response = self.linear_response(normal, normal);
        (batch.head.normal, batch.head.linear_response) = (normal.store(), linear_response.store());

        let mut restitution = self.surface[RESTITUTION];
        if let Some(special) = &self.special {
            restitution = special.stiffness.le(zero).keep(restitution);
        }

        let forces = columns(simd, each_lane!(lane => row_of(&manifolds[lane].normal_load)));
        let rubs = !self.has_flag(MaterialFlags::DISABLE_FRICTION) & self.surface[STATIC_FRICTION].gt(zero);
        let (may_bounce, mut bounces) = (!batch.bounce.is_empty(), false);
        let (mut arms, mut eligible) = ([WideVector::zero(simd); MAX_POINTS], [Mask::splat(simd, false); MAX_POINTS]);
        let (mut low, mut high, mut pushed) = (WideVector::zero(simd), WideVector::zero(simd), zero);
        let mut fields = [zero; LANES];
        for (number, row) in batch.points.iter_mut().enumerate() {
            // A row holds two points.
            fields = if number % 2 == 0 {
                columns(
                    simd,
                    each_lane!(lane => &bytemuck::cast_ref::<_, [Row; 2]>(&manifolds[lane].points)[number / 2]),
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
            if let Some(deepest) = self.deepest {
                separation = separation.max(deepest);
            }
            arms[number] = arm;
            eligible[number] = present & rubs & separation.lt(zero.constant(step.settings.friction_offset_threshold));

            self.levers(arm, normal, &mut row.levers);
            let response = linear_response + self.angular_response(&row.levers, &row.levers);
            if let Some(special) = &self.special {
                let felt =
                    self.has_flag(MaterialFlags::COMPLIANT_ACCELERATION_SPRING).select(zero.constant(1.0), response);
                batch.special[0].points[number] = SpecialPoint {
                    drive: self.speed(arm, normal, &row.levers).1,
                    max_impulse: special.max_impulse[number].store(),
                    spring: SpringRow::new(step, special, felt, forces[number] * response),
                };
            }
            if may_bounce {
                let approach = -self.speed(arm, normal, &row.levers).0;
                let lively =
                    present & restitution.gt(zero) & approach.gt(zero.constant(step.settings.bounce_threshold));
                batch.bounce[0].rebound[number] = lively.keep(restitution * approach).store();
                // Lifting a bouncing point out of an overlap would add to its energy.
                separation = lively.select(separation.max(zero), separation);
                bounces |= lively.any();
            }
            let movable = present & response.gt(zero);
            let impulse = movable.keep(forces[number] * step.h);
            (row.mass, row.impulse, row.total) =
                (movable.keep(zero.constant(1.0) / response).store(), impulse.store(), Lanes::ZERO);
            (row.separation, row.start_separation) = (separation.store(), separation.store());
            self.warm_start.turn(&row.levers, &batch.head.inertia_scale, impulse);
            pushed += impulse;
        }
        self.warm_start.shove(&batch.head.inverse_mass, normal * pushed);
        batch.head.bounces = bounces.into();
        if bounces {
            batch.bounce[0].restitution = restitution.store();
        }
        Candidates { arms, eligible, count, diagonal: (high - low).squared() }
    }

    #[inline(always)]
    pub(super) fn anchor_rows(&mut self, batch: &mut Batch<'_>, anchors: &Anchors<S>, forces: [WideVector<S>; 2]) {
        batch.head.anchors = u8::from(anchors.present[0].any()) + u8::from(anchors.present[1].any());
        let [u, v] = self.frames.normal.tangents();
        let (one, rate) = (u.x.constant(1.0), self.step.friction.rate);
        batch.head.tangents = [u.store(), v.store()];
        let linear = [self.linear_response(u, u), self.linear_response(v, v), self.linear_response(u, v)];
        // Rules M15 and M16.
        let shared = anchors.present[1] & self.has_flag(MaterialFlags::IMPROVED_PATCH_FRICTION);
        let share = shared.select(one.constant(0.5), one);
        let forces = [forces[0] + forces[1].kept(!anchors.present[1]), forces[1]];

        for (number, rows) in batch.anchors.iter_mut().enumerate().take(batch.head.anchors.into()) {
            let arm = anchors.arms[number];
            self.levers(arm, u, &mut rows.levers[0]);
            self.levers(arm, v, &mut rows.levers[1]);
            let [along_u, along_v] = &rows.levers;
            let uu = linear[0] + self.angular_response(along_u, along_u);
            let vv = linear[1] + self.angular_response(along_v, along_v);
            let uv = linear[2] + self.angular_response(along_u, along_v);
            // The greater eigenvalue of the response never overshoots, and favours no direction.
            let (mean, half_difference) = ((uu + vv) * 0.5, (uu - vv) * 0.5);
            let response = mean + (half_difference * half_difference + uv * uv).sqrt();
            let movable = anchors.present[number] & response.gt(one.constant(0.0));
            rows.mass = movable.keep(one / response).store();

            let ((speed_u, drive_u), (speed_v, drive_v)) = (self.speed(arm, u, along_u), self.speed(arm, v, along_v));
            if self.special.is_some() {
                batch.special[0].tangent_drive[number] = [drive_u, drive_v];
            }
            let impulse = (forces[number] * one.constant(self.step.h)).kept(movable);
            // An anchor that holds still gives way at the speed that its damper allows, and that is not sliding.
            let give = impulse.squared().sqrt() * response * (1.0 / self.step.friction.share - 1.0);
            let sliding = (speed_u * speed_u + speed_v * speed_v).sqrt().gt(give + SLIDING_SPEED);
            rows.grip = (sliding.select(self.surface[DYNAMIC_FRICTION], self.surface[STATIC_FRICTION]) * share).store();

            let (impulses, error) = ([u.dot(impulse), v.dot(impulse)], anchors.errors[number]);
            rows.bias = [(u.dot(error) * rate).store(), (v.dot(error) * rate).store()];
            (rows.impulse, rows.total) = ([impulses[0].store(), impulses[1].store()], [Lanes::ZERO; 2]);
            self.warm_start.turn(along_u, &batch.head.inertia_scale, impulses[0]);
            self.warm_start.turn(along_v, &batch.head.inertia_scale, impulses[1]);
            self.warm_start.shove(&batch.head.inverse_mass, u * impulses[0] + v * impulses[1]);
        }
    }
}
