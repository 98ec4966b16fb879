//! Compliant points.
//!
//! A spring k and a damper c are a [`Softness`](crate::step::Softness) whose gain is h (c + h k) w and whose bias
//! rate is k / (c + h k), where w is the point's response.
//!
//! Each point is solved exactly, but once a substep, so in a pile its impulse lags by about its gain, in substeps. The
//! implicit step leads by 1 / (h × rate). While k h² w is below 1 the lead is the greater, and any pile is stable. A
//! stiffer spring rings faster than the substeps can show, and is given damping and the relaxing pass. Neither changes
//! how deep it rests.

use carom_simd::{Mask, Simd, Wide};

use super::batch::SpringRow;
use super::inputs::ExtendedInputs;
use crate::step::{Step, spring_mass_scale};
use crate::tuning::{MAX_SPRING_RECOVERY, MIN_SPRING_RECOVERY, SPRING_DAMPING_ONSET, SPRING_RECOVERY_ACCELERATION};

impl SpringRow {
    /// `response` is w, or 1 for an acceleration spring. `load` is the point's last force times its true response.
    #[inline(always)]
    pub(super) fn new<S: Simd>(step: &Step, extended: &ExtendedInputs<S>, response: Wide<S>, load: Wide<S>) -> Self {
        let (zero, one, elastic) = (load.constant(0.0), load.constant(1.0), extended.stiffness * step.h);
        let relax_fraction = (elastic * response * (step.h / SPRING_DAMPING_ONSET) - 1.0).max(zero).min(one);
        let recovery = (one.constant(SPRING_RECOVERY_ACCELERATION) / load.max(one))
            .min(one.constant(MAX_SPRING_RECOVERY))
            .max(one.constant(MIN_SPRING_RECOVERY));
        let is_spring = elastic.gt(zero);
        let implicit_damping = is_spring.keep((extended.damping + elastic).max(elastic * relax_fraction / recovery));
        Self {
            mass_scale: spring_mass_scale(implicit_damping * response * step.h).store(),
            bias_rate: is_spring.keep(extended.stiffness / implicit_damping).store(),
            relax_fraction: is_spring.select(relax_fraction, one).store(),
        }
    }

    /// The bias and the mass scale for the biased pass, given those of a rigid point.
    #[inline(always)]
    pub(super) fn biased_terms<S: Simd>(
        &self,
        separation: Wide<S>,
        stays_open: Mask<S>,
        rigid: (Wide<S>, Wide<S>),
    ) -> (Wide<S>, Wide<S>) {
        let (simd, zero) = (separation.simd(), separation.constant(0.0));
        let mass_scale = self.mass_scale.load(simd);
        // The added damping must not stop it short of the surface.
        let acts = mass_scale.gt(zero) & !(separation.gt(zero) & self.relax_fraction.load(simd).gt(zero));
        // Across a gap that will stay open, even the damper does nothing.
        (
            acts.select(separation * self.bias_rate.load(simd), rigid.0),
            mass_scale.gt(zero).select((!stays_open).keep(mass_scale), rigid.1),
        )
    }

    /// The impulse after the relaxing pass, given a rigid point's. A spring's push is real, and is not taken out.
    #[inline(always)]
    pub(super) fn relax<S: Simd>(&self, before: Wide<S>, rigid: Wide<S>) -> Wide<S> {
        let relax_fraction = self.relax_fraction.load(before.simd());
        relax_fraction.lt(before.constant(1.0)).select(before + (rigid - before) * relax_fraction, rigid)
    }
}
