//! The normal between any two convex solids.
//!
//! A distance query needs cores that are apart, and resting solids overlap a little. So the first is backed off along
//! the last known normal until there is a small clearance, and the query gives a better normal. Each round can only
//! lessen the depth, and with a cached simplex the first usually confirms the old answer. Only a deep overlap needs
//! the slow general method.

use carom_math::{Real, Vec3, direction, l1_norm};

use super::gjk::{Apart, ROUNDING};
use super::{Cache, ConvexPair, Nearest, Penetration};

/// The clearance, as a share of the size. It is far above rounding and too small to change which features are nearest.
const CLEARANCE: Real = 4e-3;
/// Far from the second solid's origin, it is this many roundings more.
const ROUNDINGS_CLEAR: Real = 20.0;
/// The direction of a gap is sound above this share of the clearance.
const TRUSTED: Real = 0.25;
/// Deeper than this share of the size, the old normal may lead to the wrong side.
const SHALLOW: Real = 0.7;
/// Normals within 0.8° are taken to agree.
const SETTLED: Real = 0.9999;
const MAX_ROUNDS: usize = 6;

impl ConvexPair<'_> {
    pub(super) fn nearest(&self, margin: Real, cache: &mut Cache, penetration: &mut Penetration) -> Nearest {
        let known = cache.axis != Vec3::zeros();
        if !known {
            let between = self.frame.point(self.first.centre()) - self.second.centre();
            cache.axis = direction(between).map_or(Vec3::y(), |(axis, _)| axis);
        }
        let (reach, gap) = (margin + self.rounding(), self.core_gap_along(cache.axis));
        if gap >= reach {
            return self.surfaces(Apart { normal: cache.axis, gap, on_first: Vec3::zeros() });
        }
        let shallow = gap > 0.0 || known && gap > -SHALLOW * self.size();
        let (found, settled) = if shallow { self.descend(gap, reach, cache) } else { (None, false) };
        let found = found.filter(|_| settled).or_else(|| self.clear_distance(reach, cache)).unwrap_or_else(|| {
            let (axis, gap) = penetration.least_deep_axis(self, cache.axis);
            cache.axis = axis;
            self.descend_or_stay(gap, reach, cache)
        });
        self.surfaces(found)
    }

    /// As [`nearest`](Self::nearest), for a triangle whose normal is the cache's axis and has this gap to the core.
    /// A triangle has a front, so its normal is the right start at any depth.
    pub(crate) fn nearest_to_triangle(&self, margin: Real, gap: Real, cache: &mut Cache) -> Nearest {
        let reach = margin + self.rounding();
        let apart = self.clear_distance(reach, cache);
        self.surfaces(apart.unwrap_or_else(|| self.descend_or_stay(gap, reach, cache)))
    }

    /// A lower bound on the gap between the surfaces, along the cache's new axis, or `None` if they overlap.
    pub(crate) fn clear_gap(&self, cache: &mut Cache) -> Option<Real> {
        let apart = self.gjk(Vec3::zeros(), self.rounding(), cache)?;
        cache.axis = apart.normal;
        Some(apart.gap - self.rounding()).filter(|&gap| gap > 0.0)
    }

    fn surfaces(&self, cores: Apart) -> Nearest {
        Nearest { normal: cores.normal, separation: cores.gap - self.rounding(), core: cores.on_first }
    }

    fn clearance(&self) -> Real {
        CLEARANCE * self.size() + ROUNDINGS_CLEAR * ROUNDING * l1_norm(self.frame.origin)
    }

    /// The plain distance, if the cores are far enough apart for its direction to be trusted.
    fn clear_distance(&self, reach: Real, cache: &mut Cache) -> Option<Apart> {
        self.gjk(Vec3::zeros(), reach, cache).filter(|apart| apart.gap > TRUSTED * self.clearance())
    }

    /// Improves on the cache's axis, along which the cores have `gap`. Also says whether the normal has settled.
    fn descend(&self, mut gap: Real, reach: Real, cache: &mut Cache) -> (Option<Apart>, bool) {
        let (clearance, mut best) = (self.clearance(), None);
        for _ in 0..MAX_ROUNDS {
            let back = carom_math::max(clearance - gap, 0.0);
            let Some(apart) = self.gjk(cache.axis * back, reach + back, cache) else { break };
            let settled = back == 0.0 || apart.normal.dot(&cache.axis) > SETTLED;
            (cache.axis, gap, best) = (apart.normal, apart.gap, Some(apart));
            if settled {
                return (best, true);
            }
        }
        (best, false)
    }

    fn descend_or_stay(&self, gap: Real, reach: Real, cache: &mut Cache) -> Apart {
        let (found, _) = self.descend(gap, reach, cache);
        found.unwrap_or_else(|| Apart { normal: cache.axis, gap, on_first: self.first_support(-cache.axis).0 })
    }
}
