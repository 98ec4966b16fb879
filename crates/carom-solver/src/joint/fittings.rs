//! The limits, the spring and the motor along one axis of eight joints. They share one row.

use bytemuck::Zeroable;
use carom_math::Real;
use carom_simd::{LANES, Lanes, Mask, Simd, Wide, columns, each_lane, row_of};

use super::data::Fitted;
use super::rows::RowLanes;
use crate::settings::{Step, spring_share};

/// Keeps a servo's acceleration finite, so that times no distance it is zero.
const MAX_ACCELERATION: Real = 1e20;

#[derive(Clone, Copy, Debug, Zeroable)]
struct DriveLanes {
    /// c + h k, for the stiffness k and the damping c.
    drag: Lanes,
    rate: Lanes,
    position: Lanes,
    /// The speed that it aims for when it is at its position.
    feed: Lanes,
    max_impulse: Lanes,
    max_speed: Lanes,
    servo: Lanes,
    /// The speed that it aims for in this substep.
    aim: Lanes,
    impulse: Lanes,
}

#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct FittingLanes {
    pub(super) row: RowLanes,
    present: Lanes,
    limits: [Lanes; 2],
    pub(super) inverse_cone: [Lanes; 2],
    limit_impulse: Lanes,
    /// The spring and the motor.
    drives: [DriveLanes; 2],
    motor_total: Lanes,
    /// Whether any lane has each of those.
    driven: [bool; 2],
}

#[inline(always)]
fn within<S: Simd>(value: Wide<S>, most: Wide<S>) -> Wide<S> {
    value.min(most).max(-most)
}

impl FittingLanes {
    #[inline(always)]
    pub(super) fn prepare<S: Simd>(&mut self, simd: S, step: &Step, fitted: [&Fitted; LANES]) {
        let bounds = columns(simd, each_lane!(lane => row_of(&fitted[lane].bounds)));
        let forces = columns(simd, each_lane!(lane => row_of(&fitted[lane].efforts)));
        (self.limits, self.inverse_cone) =
            ([bounds[0].store(), bounds[1].store()], [bounds[2].store(), bounds[3].store()]);
        (self.present, self.limit_impulse, self.motor_total) =
            (bounds[4].store(), (forces[0] * step.h).store(), Lanes::ZERO);
        for (number, drive) in self.drives.iter_mut().enumerate() {
            let [stiffness, damping, position, velocity, max_force, max_speed, servo, _] =
                columns(simd, each_lane!(lane => row_of(&fitted[lane].drives[number])));
            let (zero, drag, max_impulse) = (servo.constant(0.0), damping + stiffness * step.h, max_force * step.h);
            self.driven[number] = max_force.gt(zero).any();
            *drive = DriveLanes {
                drag: drag.store(),
                rate: servo
                    .gt(zero)
                    .select(zero.constant(step.joint.rate), drag.gt(zero).keep(stiffness / drag))
                    .store(),
                position: position.store(),
                feed: drag.gt(zero).keep(velocity * (damping / drag)).store(),
                max_impulse: max_impulse.store(),
                max_speed: max_speed.store(),
                servo: servo.store(),
                aim: Lanes::ZERO,
                impulse: within(forces[1 + number] * step.h, max_impulse).store(),
            };
        }
    }

    #[inline(always)]
    pub(super) fn is_present<S: Simd>(&self, simd: S) -> Mask<S> {
        self.present.load(simd).gt(Wide::splat(simd, 0.0))
    }

    /// Of all three, in this substep.
    #[inline(always)]
    pub(super) fn impulse<S: Simd>(&self, simd: S) -> Wide<S> {
        self.limit_impulse.load(simd) + (self.drives[0].impulse.load(simd) + self.drives[1].impulse.load(simd))
    }

    #[inline(always)]
    pub(super) fn scale_impulses<S: Simd>(&mut self, factor: Wide<S>) {
        let [spring, motor] = &mut self.drives;
        for impulse in [&mut self.limit_impulse, &mut spring.impulse, &mut motor.impulse] {
            *impulse = (impulse.load(factor.simd()) * factor).store();
        }
    }

    /// Returns the impulse to add, for the row's present `speed`. Only the first pass of a substep is `pushing`.
    #[inline(always)]
    pub(super) fn solve<S: Simd>(&mut self, step: &Step, pushing: bool, mut speed: Wide<S>) -> Wide<S> {
        let (simd, zero) = (speed.simd(), speed.constant(0.0));
        let (position, mass) = (self.row.position.load(simd), self.row.mass.load(simd));
        let (response, before) = (mass.inverse_or_zero(), self.impulse(simd));
        for (drive, _) in self.drives.iter_mut().zip(self.driven).filter(|(_, driven)| *driven) {
            let max_impulse = drive.max_impulse.load(simd);
            if pushing {
                let shortfall = drive.position.load(simd) - position;
                // A servo keeps to a speed from which half its force could stop it in time.
                let acceleration = (max_impulse * response * step.inverse_h).min(zero.constant(MAX_ACCELERATION));
                let (safe, most) = ((acceleration * shortfall.abs()).sqrt(), drive.max_speed.load(simd));
                let most = drive.servo.load(simd).gt(zero).select(safe.min(most), most);
                drive.aim = (within(drive.rate.load(simd) * shortfall, most) + drive.feed.load(simd)).store();
            }
            let (share, old) = (spring_share(drive.drag.load(simd) * (response * step.h)), drive.impulse.load(simd));
            let impulse = within((old - mass * (speed - drive.aim.load(simd))) * share, max_impulse);
            speed += (impulse - old) * response;
            drive.impulse = impulse.store();
        }

        let old = self.limit_impulse.load(simd);
        let from_low = stop(step, pushing, position - self.limits[0].load(simd), speed, old, mass);
        let from_high = stop(step, pushing, self.limits[1].load(simd) - position, -speed, -old, mass);
        self.limit_impulse = mass.gt(zero).keep(from_low - from_high).store();
        if !pushing {
            self.motor_total = (self.motor_total.load(simd) + self.drives[1].impulse.load(simd)).store();
        }
        self.impulse(simd) - before
    }

    /// The columns of the efforts to keep.
    #[inline(always)]
    pub(super) fn efforts<S: Simd>(&self, simd: S, step: &Step) -> [Wide<S>; LANES] {
        let ([spring, motor], zero) = (&self.drives, Wide::splat(simd, 0.0));
        [
            self.limit_impulse.load(simd) * step.inverse_h,
            spring.impulse.load(simd) * step.inverse_h,
            motor.impulse.load(simd) * step.inverse_h,
            self.motor_total.load(simd) * (1.0 / step.duration),
            // A motor with no force has an aim only if another lane's has some.
            motor.max_impulse.load(simd).gt(zero).keep(motor.aim.load(simd)),
            zero,
            zero,
            zero,
        ]
    }
}

/// The impulse of one limit, which acts as a contact does: its gap may close within the substep but not be passed.
#[inline(always)]
fn stop<S: Simd>(step: &Step, pushing: bool, gap: Wide<S>, speed: Wide<S>, before: Wide<S>, mass: Wide<S>) -> Wide<S> {
    let (zero, apart) = (gap.constant(0.0), gap.gt(gap.constant(0.0)));
    let (rate, share) = if pushing { (step.joint.rate, step.joint.share) } else { (0.0, 1.0) };
    let bias = gap * apart.select(zero.constant(step.inverse_h), zero.constant(rate));
    ((before - mass * (speed + bias)) * apart.select(zero.constant(1.0), zero.constant(share))).max(zero)
}
