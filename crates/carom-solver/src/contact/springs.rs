//! Compliant points (rules M26 to M29, and M38).
//!
//! A spring k and a damper c are a [`Softness`](crate::settings::Softness) whose gain is h (c + h k) w and whose rate is
//! k / (c + h k), where w is the point's response.
//!
//! Each point is solved exactly, but once a substep, so in a pile its impulse lags by about its gain, in substeps. The
//! implicit step leads by 1 / (h × rate). While k h² w is below 1 the lead is the greater, and any pile is stable. A
//! stiffer spring rings faster than the substeps can show, and is given damping and the relaxing pass. Neither changes
//! how deep it rests.

use bytemuck::{Pod, Zeroable};
use carom_math::Real;
use carom_simd::{Lanes, Mask, Simd, Wide};

use super::rows::Special;
use crate::settings::{Step, spring_share};

/// The damping sets in as k h² w goes from this to twice this.
const TOO_STIFF: Real = 0.4;
/// The share of its excess depth that such a spring gives back in a substep, at most and at least.
const QUICKEST: Real = 0.15;
const SLOWEST: Real = 0.004;
/// Between those, the share is this acceleration, in m/s², over the one that its force would give its own bodies. A
/// point that bears much more than their weight is likely to be under a pile, which answers slowly.
const LIGHT_LOAD: Real = 2.0;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SpringRow {
    /// Zero if the point is rigid.
    share: Lanes,
    rate: Lanes,
    /// How much of the relaxing pass it takes: 0 for a spring that the substeps can show, and 1 if it is rigid.
    firmness: Lanes,
}

impl SpringRow {
    /// `response` is w, or 1 for an acceleration spring. `load` is the point's last force times its true response.
    #[inline(always)]
    pub(super) fn new<S: Simd>(step: &Step, special: &Special<S>, response: Wide<S>, load: Wide<S>) -> Self {
        let (zero, one, elastic) = (load.constant(0.0), load.constant(1.0), special.stiffness * step.h);
        let firmness = (elastic * response * (step.h / TOO_STIFF) - 1.0).max(zero).min(one);
        let recovery =
            (one.constant(LIGHT_LOAD) / load.max(one)).min(one.constant(QUICKEST)).max(one.constant(SLOWEST));
        let is_spring = elastic.gt(zero);
        let drag = is_spring.keep((special.damping + elastic).max(elastic * firmness / recovery));
        Self {
            share: spring_share(drag * response * step.h).store(),
            rate: is_spring.keep(special.stiffness / drag).store(),
            firmness: is_spring.select(firmness, one).store(),
        }
    }

    /// The bias and the share for the pushing pass, given those of a rigid point.
    #[inline(always)]
    pub(super) fn push<S: Simd>(
        &self,
        separation: Wide<S>,
        stays_open: Mask<S>,
        rigid: (Wide<S>, Wide<S>),
    ) -> (Wide<S>, Wide<S>) {
        let (simd, zero) = (separation.simd(), separation.constant(0.0));
        let share = self.share.load(simd);
        // The added damping must not stop it short of the surface.
        let acts = share.gt(zero) & !(separation.gt(zero) & self.firmness.load(simd).gt(zero));
        // Across a gap that will stay open, even the damper is silent.
        (
            acts.select(separation * self.rate.load(simd), rigid.0),
            share.gt(zero).select((!stays_open).keep(share), rigid.1),
        )
    }

    /// The impulse after the relaxing pass, given a rigid point's. A spring's push is real, and is not taken out.
    #[inline(always)]
    pub(super) fn relax<S: Simd>(&self, before: Wide<S>, rigid: Wide<S>) -> Wide<S> {
        let firmness = self.firmness.load(before.simd());
        firmness.lt(before.constant(1.0)).select(before + (rigid - before) * firmness, rigid)
    }
}
