//! Compliant points.
//!
//! A spring k and a damper c are a [`Softness`](crate::step::Softness) whose gain is h (c + h k) w and whose bias
//! rate is k / (c + h k), where w is the point's response.
//!
//! Each point is solved exactly, but once a substep, so in a pile its impulse lags by about its gain, in substeps. The
//! implicit step leads by 1 / (h × rate). While k h² w is well below 1 the lead is the greater, and any pile is stable. A
//! stiffer spring is about as stiff as a rigid point is in this solver, and is solved as one. In a small island the direct
//! solver then takes over.

use carom_simd::{Isa, LaneArray, Mask, Wide};

use super::batch::SpringRow;
use super::inputs::ExtendedInputs;
use crate::step::{Step, spring_mass_scale};
use crate::tuning::MAX_ITERATIVE_SPRING;

impl<S: Isa> SpringRow<S> {
    /// `response` is w, or 1 for an acceleration spring.
    #[inline(always)]
    pub(super) fn new(step: &Step, extended: &ExtendedInputs<S>, response: Wide<S>) -> Self {
        let (zero, elastic) = (response.constant(0.0), extended.stiffness * step.h);
        let is_too_stiff = (elastic * response * step.h).gt(zero.constant(MAX_ITERATIVE_SPRING));
        let is_spring = elastic.gt(zero) & !is_too_stiff;
        let implicit_damping = is_spring.keep(extended.damping + elastic);
        Self {
            mass_scale: spring_mass_scale(implicit_damping * response * step.h).store(),
            bias_rate: is_spring.keep(extended.stiffness / implicit_damping).store(),
            is_too_stiff: is_too_stiff.keep(zero.constant(1.0)).store(),
        }
    }

    #[inline(always)]
    pub(super) fn is_spring(&self, simd: S) -> Mask<S> {
        self.mass_scale.load(simd).gt(Wide::splat(simd, 0.0))
    }

    /// The bias and the mass scale for the biased pass, given those of a rigid point.
    #[inline(always)]
    pub(super) fn biased_terms(
        &self,
        separation: Wide<S>,
        stays_open: Mask<S>,
        rigid: (Wide<S>, Wide<S>),
    ) -> (Wide<S>, Wide<S>) {
        let simd = separation.simd();
        // Across a gap that will stay open, even the damper does nothing.
        (
            self.is_spring(simd).select(separation * self.bias_rate.load(simd), rigid.0),
            self.is_spring(simd).select((!stays_open).keep(self.mass_scale.load(simd)), rigid.1),
        )
    }
}
