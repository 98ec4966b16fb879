//! The limits, the spring and the motor along one axis of a batch of joints. They share one row.

use bytemuck::Zeroable;
use carom_simd::{Columns, Isa, LaneArray, Mask, Wide, columns, each_lane, row_of};

use super::data::AxisState;
use super::rows::RowLanes;
use crate::step::{Step, spring_mass_scale};
use crate::tuning::MAX_SERVO_ACCELERATION;

#[derive(Clone, Copy, Debug, Zeroable)]
#[zeroable(bound = "")]
struct DriveLanes<S: Isa> {
    /// c + h k, for the stiffness k and the damping c.
    implicit_damping: S::Lanes,
    bias_rate: S::Lanes,
    position: S::Lanes,
    /// Its target speed when it is at its position.
    feed_forward: S::Lanes,
    max_impulse: S::Lanes,
    max_speed: S::Lanes,
    servo: S::Lanes,
    /// Its target speed in this substep.
    target_speed: S::Lanes,
    impulse: S::Lanes,
}

#[derive(Clone, Copy, Debug, Zeroable)]
#[zeroable(bound = "")]
pub(super) struct AxisRow<S: Isa> {
    pub(super) row: RowLanes<S>,
    present: S::Lanes,
    limits: [S::Lanes; 2],
    pub(super) inverse_cone: [S::Lanes; 2],
    limit_impulse: S::Lanes,
    /// The spring and the motor.
    drives: [DriveLanes<S>; 2],
    motor_total: S::Lanes,
    /// Whether any lane has a spring, and whether any has a motor.
    driven: [bool; 2],
}

#[inline(always)]
fn clamp_magnitude<S: Isa>(value: Wide<S>, most: Wide<S>) -> Wide<S> {
    value.min(most).max(-most)
}

impl<S: Isa> AxisRow<S> {
    #[inline(always)]
    pub(super) fn prepare(&mut self, simd: S, step: &Step, configured: S::Each<&AxisState>) {
        let bounds = columns(simd, each_lane!(S, lane => row_of(&configured[lane].bounds)));
        let forces = columns(simd, each_lane!(S, lane => row_of(&configured[lane].last_forces)));
        (self.limits, self.inverse_cone) =
            ([bounds[0].store(), bounds[1].store()], [bounds[2].store(), bounds[3].store()]);
        (self.present, self.limit_impulse, self.motor_total) =
            (bounds[4].store(), (forces[0] * step.h).store(), S::Lanes::ZERO);
        for (number, drive) in self.drives.iter_mut().enumerate() {
            let [stiffness, damping, position, velocity, max_force, max_speed, servo, _] =
                columns(simd, each_lane!(S, lane => row_of(&configured[lane].drives[number])));
            let (zero, implicit_damping, max_impulse) =
                (servo.constant(0.0), damping + stiffness * step.h, max_force * step.h);
            self.driven[number] = max_force.gt(zero).any();
            *drive = DriveLanes {
                implicit_damping: implicit_damping.store(),
                bias_rate: servo
                    .gt(zero)
                    .select(
                        zero.constant(step.servo_rate),
                        implicit_damping.gt(zero).keep(stiffness / implicit_damping),
                    )
                    .store(),
                position: position.store(),
                feed_forward: implicit_damping.gt(zero).keep(velocity * (damping / implicit_damping)).store(),
                max_impulse: max_impulse.store(),
                max_speed: max_speed.store(),
                servo: servo.store(),
                target_speed: S::Lanes::ZERO,
                impulse: clamp_magnitude(forces[1 + number] * step.h, max_impulse).store(),
            };
        }
    }

    #[inline(always)]
    pub(super) fn is_present(&self, simd: S) -> Mask<S> {
        self.present.load(simd).gt(Wide::splat(simd, 0.0))
    }

    /// How far it is outside its limits, or zero.
    #[inline(always)]
    pub(super) fn beyond_limits(&self, simd: S) -> Wide<S> {
        let position = self.row.position.load(simd);
        let excess = (self.limits[0].load(simd) - position).max(position - self.limits[1].load(simd));
        self.is_present(simd).keep(excess.max(position.constant(0.0)))
    }

    /// The sum of the impulses of the limits, the spring and the motor, in this substep.
    #[inline(always)]
    pub(super) fn impulse(&self, simd: S) -> Wide<S> {
        self.limit_impulse.load(simd) + (self.drives[0].impulse.load(simd) + self.drives[1].impulse.load(simd))
    }

    /// Returns the impulse to add, for the row's present `speed`. Only the first pass of a substep uses the bias.
    #[inline(always)]
    pub(super) fn solve(&mut self, step: &Step, use_bias: bool, mut speed: Wide<S>) -> Wide<S> {
        let (simd, zero) = (speed.simd(), speed.constant(0.0));
        let (position, mass) = (self.row.position.load(simd), self.row.mass.load(simd));
        let (response, before) = (mass.inverse_or_zero(), self.impulse(simd));
        for (drive, _) in self.drives.iter_mut().zip(self.driven).filter(|(_, driven)| *driven) {
            let max_impulse = drive.max_impulse.load(simd);
            if use_bias {
                let shortfall = drive.position.load(simd) - position;
                // A servo keeps to a speed from which half its force could stop it in time.
                let acceleration = (max_impulse * response * step.inverse_h).min(zero.constant(MAX_SERVO_ACCELERATION));
                let (safe, most) = ((acceleration * shortfall.abs()).sqrt(), drive.max_speed.load(simd));
                let most = drive.servo.load(simd).gt(zero).select(safe.min(most), most);
                drive.target_speed = (clamp_magnitude(drive.bias_rate.load(simd) * shortfall, most)
                    + drive.feed_forward.load(simd))
                .store();
            }
            let (mass_scale, old) =
                (spring_mass_scale(drive.implicit_damping.load(simd) * (response * step.h)), drive.impulse.load(simd));
            let impulse =
                clamp_magnitude((old - mass * (speed - drive.target_speed.load(simd))) * mass_scale, max_impulse);
            speed += (impulse - old) * response;
            drive.impulse = impulse.store();
        }

        let old = self.limit_impulse.load(simd);
        let from_low = solve_limit(step, use_bias, position - self.limits[0].load(simd), speed, old, mass);
        let from_high = solve_limit(step, use_bias, self.limits[1].load(simd) - position, -speed, -old, mass);
        self.limit_impulse = mass.gt(zero).keep(from_low - from_high).store();
        if !use_bias {
            self.motor_total = (self.motor_total.load(simd) + self.drives[1].impulse.load(simd)).store();
        }
        self.impulse(simd) - before
    }

    /// The columns of the [`AxisForces`](super::data::AxisForces) to store.
    #[inline(always)]
    pub(super) fn last_forces(&self, simd: S, step: &Step) -> Columns<S> {
        let ([spring, motor], zero) = (&self.drives, Wide::splat(simd, 0.0));
        [
            self.limit_impulse.load(simd) * step.inverse_h,
            spring.impulse.load(simd) * step.inverse_h,
            motor.impulse.load(simd) * step.inverse_h,
            self.motor_total.load(simd) * (1.0 / step.duration),
            // A motor with no force has a target speed only if another lane's has some.
            motor.max_impulse.load(simd).gt(zero).keep(motor.target_speed.load(simd)),
            zero,
            zero,
            zero,
        ]
    }
}

/// The impulse of one limit, which acts as a contact does: its gap may close within the substep but not be passed.
#[inline(always)]
fn solve_limit<S: Isa>(
    step: &Step,
    use_bias: bool,
    gap: Wide<S>,
    speed: Wide<S>,
    before: Wide<S>,
    mass: Wide<S>,
) -> Wide<S> {
    let (zero, apart) = (gap.constant(0.0), gap.gt(gap.constant(0.0)));
    let (bias_rate, mass_scale) = if use_bias { (step.joint.bias_rate, step.joint.mass_scale) } else { (0.0, 1.0) };
    let bias = gap * apart.select(zero.constant(step.inverse_h), zero.constant(bias_rate));
    ((before - mass * (speed + bias)) * apart.select(zero.constant(1.0), zero.constant(mass_scale))).max(zero)
}
