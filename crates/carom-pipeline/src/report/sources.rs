//! What reports are written from. It is only read, so every thread shares it.

use carom_core::Velocity;
use carom_math::{Pose, Real};
use carom_simd::SimdLevel;

use crate::colliders::Scene;
use crate::pairs::PairTable;

/// What a report's extra data shows of a body that is not in the [`BodyTable`](crate::BodyTable).
pub trait BodyDetails: Sync {
    /// The body's own frame in the world, as the step began.
    fn pose(&self, body: u32) -> Pose;

    /// Its velocity after the solver.
    fn solved_velocity(&self, body: u32) -> Velocity;
}

pub(super) struct ReportSources<'a> {
    pub(super) simd: SimdLevel,
    pub(super) pairs: &'a PairTable,
    /// The bodies are as the step began.
    pub(super) scene: Scene<'a>,
    pub(super) details: &'a dyn BodyDetails,
    /// The length of the step, in seconds.
    pub(super) duration: Real,
    /// By body, the normal impulse from all static bodies, if those count as one towards a force threshold.
    pub(super) static_impulses: Option<&'a [f64]>,
}
