//! The coefficients that follow from the settings for one step.

use std::f32::consts::TAU;

use carom_math::Real;
use carom_simd::{Isa, Wide};

use crate::settings::Settings;
use crate::tuning::{
    CONTACT_DAMPING_RATIO, FRICTION_DAMPING_RATIO, FRICTION_FREQUENCY, JOINT_DAMPING_RATIO, JOINT_FREQUENCY,
    MAX_JOINT_TRAVEL, MAX_SPRING_GAIN, REFINED_STIFFNESS, SINK_FREQUENCY, TILT_FREQUENCY,
};

/// An implicit spring and damper in units of the row's own effective mass m.
///
/// With angular frequency ω, damping ratio ζ and substep h, the impulse is λ = −h m (ω² (s + h v⁺) + 2ζω v⁺), where
/// v⁺ = v + (λ − λ₀) / m. Solving for λ gives λ = `mass_scale` (λ₀ − m (v + `bias_rate` s)).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Softness {
    pub(crate) bias_rate: Real,
    pub(crate) mass_scale: Real,
}

impl Softness {
    fn new(frequency: Real, damping_ratio: Real, h: Real) -> Self {
        let omega = TAU * frequency;
        let implicit_damping = 2.0 * damping_ratio + h * omega;
        let gain = h * omega * implicit_damping;
        Self { bias_rate: omega / implicit_damping, mass_scale: gain / (1.0 + gain) }
    }

    /// For a substep that is cut into `parts`: `stiffening` times as stiff, with a bias rate √`parts` times as high.
    fn stiffened(self, parts: Real, stiffening: Real) -> Self {
        let gain = stiffening / (parts * parts.sqrt()) * self.mass_scale / (1.0 - self.mass_scale);
        Self { mass_scale: gain / (1.0 + gain), bias_rate: self.bias_rate * parts.sqrt() }
    }
}

/// The [`Softness`] mass scale of a spring k and a damper c, whose `gain` is h (c + h k) / m. Its bias rate is k / (c +
/// h k).
#[inline(always)]
pub(crate) fn spring_mass_scale<S: Isa>(gain: Wide<S>) -> Wide<S> {
    let gain = gain.min(gain.constant(MAX_SPRING_GAIN));
    gain / (gain + 1.0)
}

/// The constants of one step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub(crate) settings: Settings,
    pub(crate) duration: Real,
    /// The substep.
    pub(crate) h: Real,
    /// How many times stiffer the springs are than with the settings' own substeps.
    pub(crate) stiffening: Real,
    pub(crate) inverse_h: Real,
    pub(crate) contact: Softness,
    /// A patch's extra compliance to its whole load: the speed that it gives way at, for each m/s of impulse over mass.
    pub(crate) patch_compliance: Real,
    /// One over the substep that the springs are tuned to, before any stiffening.
    pub(crate) tuned_rate: Real,
    pub(crate) friction: Softness,
    pub(crate) joint: Softness,
    /// The fraction of its way that a servo covers in a second, once it is near.
    pub(crate) servo_rate: Real,
    /// How far a contact sinks, in metres, for each m/s² of its load over its effective mass.
    pub(crate) sinking_per_acceleration: Real,
    /// How far a friction anchor gives for the same.
    pub(crate) stretch_per_acceleration: Real,
    /// How far a joint opens for the same.
    pub(crate) joint_gap_per_acceleration: Real,
    /// How far an articulation's joint may move in a substep, in radians or metres.
    pub(crate) joint_travel: Real,
}

impl Step {
    /// The springs are tuned to a substep of `tuned_h`, which is no shorter than this step's.
    pub(crate) fn new(settings: &Settings, duration: Real, tuned_h: Real) -> Self {
        let h = duration / settings.substeps as Real;
        let (inverse_h, rate) = (1.0 / h, 1.0 / tuned_h);
        let contact = Softness::new(TILT_FREQUENCY * rate, CONTACT_DAMPING_RATIO, h);
        // A spring sinks by its impulse over m h ω², and the rows turn depth into speed by their rate.
        let depth = |frequency: Real| tuned_h * tuned_h / (TAU * frequency * TAU * frequency);
        Self {
            settings: *settings,
            duration,
            h,
            stiffening: 1.0,
            inverse_h,
            contact,
            patch_compliance: contact.bias_rate * (depth(SINK_FREQUENCY) - depth(TILT_FREQUENCY)) * inverse_h,
            tuned_rate: rate,
            friction: Softness::new(FRICTION_FREQUENCY * rate, FRICTION_DAMPING_RATIO, h),
            joint: Softness::new(JOINT_FREQUENCY * rate, JOINT_DAMPING_RATIO, h),
            servo_rate: Softness::new(JOINT_FREQUENCY * inverse_h, JOINT_DAMPING_RATIO, h).bias_rate,
            sinking_per_acceleration: depth(SINK_FREQUENCY),
            stretch_per_acceleration: depth(FRICTION_FREQUENCY),
            joint_gap_per_acceleration: depth(JOINT_FREQUENCY),
            joint_travel: carom_math::max(MAX_JOINT_TRAVEL[0], MAX_JOINT_TRAVEL[1] / settings.substeps as Real),
        }
    }

    /// For the direct solver, the same step with each substep cut into `parts`. The springs are left as they are.
    pub(crate) fn refined(mut self, parts: u32) -> Self {
        self.settings.substeps *= parts;
        (self.h, self.inverse_h) = (self.h / parts as Real, self.inverse_h * parts as Real);
        self
    }

    /// For the direct solver, the same step in any number of substeps.
    pub(crate) fn in_substeps(mut self, count: u32) -> Self {
        (self.settings.substeps, self.h, self.inverse_h) =
            (count, self.duration / count as Real, count as Real / self.duration);
        self
    }

    /// For the direct solver, the same step in one substep, in which a servo covers no more of its way than in each of these.
    pub(crate) fn in_one_substep(self) -> Self {
        Self { servo_rate: self.servo_rate / self.settings.substeps as Real, ..self.in_substeps(1) }
    }

    /// For the iterative solver, the same step with each substep cut into `parts`, and springs as stiff as that allows. A
    /// bias rate in proportion would throw a pile that has sunk, and an unchanged one would leave it ringing.
    pub(crate) fn stiffened(self, parts: u32, has_walls: bool) -> Self {
        if parts == 1 {
            return self;
        }
        let (factor, stiffening) = (parts as Real, stiffening(parts));
        // Only a wall needs the extra stiffness against tilting. A stream of dice lands less truly with it.
        let (softer, patch_compliance) = match has_walls {
            true => (1.0, self.patch_compliance * factor * factor.sqrt() / stiffening),
            false => (SINK_FREQUENCY / TILT_FREQUENCY, 0.0),
        };
        Self {
            stiffening,
            contact: self.contact.stiffened(factor, stiffening * softer * softer),
            patch_compliance,
            friction: self.friction.stiffened(factor, stiffening),
            joint: self.joint.stiffened(factor, stiffening),
            ..self.refined(parts)
        }
    }
}

/// How many times stiffer the iterative solver's springs are made when its substeps are cut into `parts`.
pub(crate) fn stiffening(parts: u32) -> Real {
    if parts == 1 { 1.0 } else { REFINED_STIFFNESS * (parts * parts) as Real }
}
