//! The solver's settings.

use carom_math::{Real, Vec3};
use carom_simd::SimdLevel;

/// How the solver behaves. The caller checks the values.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// In m/s².
    pub gravity: Vec3,
    /// How many substeps make a step. At least 1.
    pub substeps: u32,
    /// If given, the approach speed below which nothing bounces, in m/s. Otherwise a bounce is held back only if what presses
    /// the bodies together would end it within two steps.
    pub bounce_threshold: Option<Real>,
    /// Whether the caller sweeps the [manifolds that are about to bounce](crate::Solver::deferred_contacts).
    #[doc(hidden)]
    pub defers_bounces: bool,
    /// The greatest speed at which overlapping shapes are pushed apart, in m/s.
    pub push_out_speed: Real,
    /// A point with a gap of this or more is no friction anchor, in metres.
    pub friction_offset_threshold: Real,
    /// An anchor is forgotten when its copies are this far apart along the normal, in metres.
    pub friction_correlation_distance: Real,
    /// If given, a body is still while every point of it is slower than this, in m/s. Otherwise it is still while it stays
    /// in one place, as judged beside its own size.
    pub sleep_speed: Option<Real>,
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
            bounce_threshold: None,
            defers_bounces: false,
            push_out_speed: 3.0,
            friction_offset_threshold: 0.04,
            friction_correlation_distance: 0.025,
            sleep_speed: None,
            sleep_delay: 0.5,
            simd: SimdLevel::best(),
        }
    }
}
