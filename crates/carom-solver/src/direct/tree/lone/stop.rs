//! The two limits of a hinge or a slide of a lone tree. Most are far off, so they are no rows until they are reached.

use crate::articulation::{Articulation, WARM_FORCES};
use crate::direct::spatial::max;
use crate::tuning::COORDINATE_SLOP;

/// Each array has the lower limit's value, and then the upper's.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stop {
    pub(super) degree: usize,
    place: usize,
    limits: [f64; 2],
    pub(super) lever: f64,
    /// How fast the joint may go toward each in this solve.
    pub(super) speeds: [f64; 2],
    /// Each pushes the joint away from its limit.
    pub(super) impulses: [f64; 2],
    pub(super) is_member: [bool; 2],
}

impl Stop {
    /// The direction in which each side pushes.
    pub(super) const SIGNS: [f64; 2] = [1.0, -1.0];

    /// Those of an articulation, with their impulses for a kick of `h`. A joint whose limits are equal has a row instead.
    pub(super) fn all(own: &Articulation, h: f64) -> impl Iterator<Item = Self> {
        own.tree.joints().iter().enumerate().filter_map(move |(joint, info)| {
            let (limits, degree) = (own.tree.joint(joint).passive.limits, info.velocities().start);
            let is_limited =
                info.velocities().len() == 1 && limits[0] < limits[1] && limits != [f64::NEG_INFINITY, f64::INFINITY];
            is_limited.then(|| Self {
                degree,
                place: info.positions().start,
                limits,
                lever: own.tree.nodes()[degree + 1].lever,
                speeds: [0.0; 2],
                impulses: [1, 2].map(|side| own.state.warm_start[WARM_FORCES * degree + side] * h),
                is_member: [false; 2],
            })
        })
    }

    #[inline(always)]
    fn gaps(&self, positions: &[f64]) -> [f64; 2] {
        [positions[self.place] - self.limits[0], self.limits[1] - positions[self.place]]
    }

    /// If a move of `h` follows, a gap may close in that. If none does, one that is still on its way is not slowed.
    #[inline(always)]
    pub(super) fn begin_kick(&mut self, positions: &[f64], inverse_h: f64, is_last: bool) {
        for (side, gap) in self.gaps(positions).into_iter().enumerate() {
            let has_arrived = self.impulses[side] > 0.0 || gap < COORDINATE_SLOP;
            self.speeds[side] = match is_last {
                false => max(gap, 0.0) * inverse_h,
                true if has_arrived => 0.0,
                true => f64::INFINITY,
            };
        }
    }

    /// How far a limit is passed, if that is more than rounding.
    pub(super) fn excess(&self, positions: &[f64]) -> f64 {
        self.gaps(positions).into_iter().filter(|&gap| -gap > COORDINATE_SLOP).fold(0.0, |worst, gap| max(-gap, worst))
    }

    /// Sets it for a displacement that takes out a `fraction` of that.
    pub(super) fn begin_correction(&mut self, positions: &[f64], fraction: f64) {
        (self.speeds, self.impulses) = (self.gaps(positions).map(|gap| max(gap, gap * fraction)), [0.0; 2]);
    }

    pub(super) fn store(&self, h: f64, warm_start: &mut [f64]) {
        (0..2).for_each(|side| warm_start[WARM_FORCES * self.degree + 1 + side] = self.impulses[side] / h);
    }
}
