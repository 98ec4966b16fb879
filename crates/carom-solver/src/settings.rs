//! The solver's settings, its fixed tolerances, and the coefficients that follow from them for one step.

use std::f32::consts::TAU;

use carom_math::{Real, Vec3};
use carom_simd::{Simd, SimdLevel, Wide};

/// A body that would pass this speed, in m/s or rad/s, has overflowed.
pub const MAX_SPEED: Real = 1e9;

// Contacts are springs whose frequencies are shares of the substep rate, since that bounds what one pass can carry.
// Two passes a substep damp a spring only while its share is below 1/π, and damp it less the nearer it comes.

/// A patch resists tilting with this frequency. Below 0.27 a column of 25 cubes buckles under its own weight.
const TILT_FREQUENCY_SHARE: Real = 0.29;
/// It sinks as a whole with this one, which leaves enough damping for a pile 80 deep to stop ringing.
const SINK_FREQUENCY_SHARE: Real = 0.2;
/// Heavily overdamped, so that removing an overlap does not throw bodies apart.
const CONTACT_DAMPING_RATIO: Real = 15.0;
/// The spring that pays back the error of strong friction (rule M19). A stiffer one keeps tall stacks moving.
const FRICTION_FREQUENCY_SHARE: Real = 0.07;
const FRICTION_DAMPING_RATIO: Real = 10.0;

/// The spring that closes a joint's gap, and pushes it back inside its limits.
const JOINT_FREQUENCY_SHARE: Real = 0.25;
const JOINT_DAMPING_RATIO: Real = 2.0;
/// A spring this many times stiffer than one substep can show is as good as infinitely so.
const MAX_GAIN: Real = 1e20;

/// Points closer than this, in metres, do not make two anchors (rule M11).
pub(crate) const MIN_ANCHOR_SPAN: Real = 1e-4;

/// How the solver behaves. The caller checks the values.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// In m/s².
    pub gravity: Vec3,
    /// How many substeps make a step. At least 1.
    pub substeps: u32,
    /// The approach speed below which nothing bounces, in m/s.
    pub bounce_threshold: Real,
    /// The greatest speed at which overlapping shapes are pushed apart, in m/s.
    pub push_out_speed: Real,
    /// A point with a gap of this or more is no friction anchor, in metres.
    pub friction_offset_threshold: Real,
    /// An anchor is forgotten when its copies are this far apart along the normal, in metres.
    pub friction_correlation_distance: Real,
    /// A body is still while every point of it is slower than this, in m/s.
    pub sleep_speed: Real,
    /// An island sleeps when all its bodies have been still for this long, in seconds.
    pub sleep_delay: Real,
    /// The instruction set.
    pub simd: SimdLevel,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: Vec3::new(0.0, -9.81, 0.0),
            substeps: 4,
            bounce_threshold: 1.0,
            push_out_speed: 3.0,
            friction_offset_threshold: 0.04,
            friction_correlation_distance: 0.025,
            sleep_speed: 0.05,
            sleep_delay: 0.5,
            simd: SimdLevel::best(),
        }
    }
}

/// An implicit spring and damper in units of the row's own effective mass m.
///
/// With angular frequency ω, damping ratio ζ and substep h, the impulse is λ = −h m (ω² (s + h v⁺) + 2ζω v⁺), where
/// v⁺ = v + (λ − λ₀) / m. Solving for λ gives λ = `share` (λ₀ − m (v + `rate` s)).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Softness {
    pub(crate) rate: Real,
    pub(crate) share: Real,
}

impl Softness {
    fn new(frequency: Real, damping_ratio: Real, h: Real) -> Self {
        let omega = TAU * frequency;
        let drag = 2.0 * damping_ratio + h * omega;
        let gain = h * omega * drag;
        Self { rate: omega / drag, share: gain / (1.0 + gain) }
    }
}

/// The [`Softness`] share of a spring k and a damper c, whose `gain` is h (c + h k) / m. Its rate is k / (c + h k).
#[inline(always)]
pub(crate) fn spring_share<S: Simd>(gain: Wide<S>) -> Wide<S> {
    let gain = gain.min(gain.constant(MAX_GAIN));
    gain / (gain + 1.0)
}

/// The constants of one step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub(crate) settings: Settings,
    pub(crate) duration: Real,
    /// The substep.
    pub(crate) h: Real,
    pub(crate) inverse_h: Real,
    pub(crate) contact: Softness,
    /// A patch's extra compliance to its whole load: the speed that it gives way at, for each m/s of impulse over mass.
    pub(crate) give: Real,
    pub(crate) friction: Softness,
    pub(crate) joint: Softness,
}

impl Step {
    pub(crate) fn new(settings: &Settings, duration: Real) -> Self {
        let h = duration / settings.substeps as Real;
        let inverse_h = 1.0 / h;
        let contact = Softness::new(TILT_FREQUENCY_SHARE * inverse_h, CONTACT_DAMPING_RATIO, h);
        // A spring sinks by its impulse over m h ω², and the rows turn depth into speed by their rate.
        let depth = |share: Real| h / (TAU * share * TAU * share);
        Self {
            settings: *settings,
            duration,
            h,
            inverse_h,
            contact,
            give: contact.rate * (depth(SINK_FREQUENCY_SHARE) - depth(TILT_FREQUENCY_SHARE)),
            friction: Softness::new(FRICTION_FREQUENCY_SHARE * inverse_h, FRICTION_DAMPING_RATIO, h),
            joint: Softness::new(JOINT_FREQUENCY_SHARE * inverse_h, JOINT_DAMPING_RATIO, h),
        }
    }
}
