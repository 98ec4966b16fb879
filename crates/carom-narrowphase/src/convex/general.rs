//! The normal between any two convex solids.
//!
//! GJK needs cores that are apart, and resting solids overlap a little. So the first is backed off along the last known
//! normal until there is a small clearance, and GJK gives a better normal. Each iteration can only lessen the depth,
//! and with a cached simplex the first usually confirms the old answer. Only a deep overlap needs EPA, which is slow.

use carom_math::{Real, Vec3, direction, l1_norm};

use super::cache::Cache;
use super::epa::Epa;
use super::gjk::Separation;
use super::{ConvexPair, Nearest};
use crate::tolerances::{
    BACK_OFF_CLEARANCE, BACK_OFF_MAX_ITERATIONS, BACK_OFF_ROUNDINGS, MAX_SHALLOW_DEPTH, MIN_TRUSTED_GAP,
    NORMAL_CONVERGED_COS, ROUNDING,
};

impl ConvexPair<'_> {
    pub(super) fn nearest(&self, margin: Real, cache: &mut Cache, epa: &mut Epa) -> Nearest {
        let known = cache.axis != Vec3::zeros();
        if !known {
            let between = self.frame.point(self.first.centre()) - self.second.centre();
            cache.axis = direction(between).map_or(Vec3::y(), |(axis, _)| axis);
        }
        let (reach, gap) = (margin + self.rounding(), self.core_gap_along(cache.axis));
        if gap >= reach {
            return self.between_surfaces(Separation { normal: cache.axis, gap, on_first: Vec3::zeros() });
        }
        let shallow = gap > 0.0 || known && gap > -MAX_SHALLOW_DEPTH * self.size();
        let (found, converged) = if shallow { self.refine_normal(gap, reach, cache) } else { (None, false) };
        let found = found.filter(|_| converged).or_else(|| self.trusted_distance(reach, cache)).unwrap_or_else(|| {
            let (axis, gap) = epa.min_penetration_axis(self, cache.axis);
            cache.axis = axis;
            self.refine_or_keep_normal(gap, reach, cache)
        });
        self.between_surfaces(found)
    }

    /// As [`nearest`](Self::nearest), for a triangle whose normal is the cache's axis and has this gap to the core.
    /// A triangle has a front, so its normal is the right start at any depth.
    pub(crate) fn nearest_to_triangle(&self, margin: Real, gap: Real, cache: &mut Cache) -> Nearest {
        let reach = margin + self.rounding();
        let apart = self.trusted_distance(reach, cache);
        self.between_surfaces(apart.unwrap_or_else(|| self.refine_or_keep_normal(gap, reach, cache)))
    }

    /// A lower bound on the gap between the surfaces, along the cache's new axis, or `None` if they overlap.
    pub(crate) fn clear_gap(&self, cache: &mut Cache) -> Option<Real> {
        let apart = self.gjk(Vec3::zeros(), self.rounding(), cache)?;
        cache.axis = apart.normal;
        Some(apart.gap - self.rounding()).filter(|&gap| gap > 0.0)
    }

    fn between_surfaces(&self, cores: Separation) -> Nearest {
        Nearest { normal: cores.normal, separation: cores.gap - self.rounding(), core: cores.on_first }
    }

    fn clearance(&self) -> Real {
        BACK_OFF_CLEARANCE * self.size() + BACK_OFF_ROUNDINGS * ROUNDING * l1_norm(self.frame.origin)
    }

    /// The plain distance, if the cores are far enough apart for its direction to be trusted.
    fn trusted_distance(&self, reach: Real, cache: &mut Cache) -> Option<Separation> {
        self.gjk(Vec3::zeros(), reach, cache).filter(|apart| apart.gap > MIN_TRUSTED_GAP * self.clearance())
    }

    /// Improves on the cache's axis, along which the cores have `gap`. Also says whether the normal has converged.
    fn refine_normal(&self, mut gap: Real, reach: Real, cache: &mut Cache) -> (Option<Separation>, bool) {
        let (clearance, mut best) = (self.clearance(), None);
        for _ in 0..BACK_OFF_MAX_ITERATIONS {
            let back = carom_math::max(clearance - gap, 0.0);
            let Some(apart) = self.gjk(cache.axis * back, reach + back, cache) else { break };
            let converged = back == 0.0 || apart.normal.dot(&cache.axis) > NORMAL_CONVERGED_COS;
            (cache.axis, gap, best) = (apart.normal, apart.gap, Some(apart));
            if converged {
                return (best, true);
            }
        }
        (best, false)
    }

    fn refine_or_keep_normal(&self, gap: Real, reach: Real, cache: &mut Cache) -> Separation {
        let (found, _) = self.refine_normal(gap, reach, cache);
        found.unwrap_or_else(|| Separation { normal: cache.axis, gap, on_first: self.first_support(-cache.axis).0 })
    }
}
