//! The normal between any two convex solids.
//!
//! GJK needs cores that are apart, and resting solids overlap a little. So the first is backed off along the last known
//! normal until there is a small clearance, and GJK gives a better normal. Each iteration can only lessen the depth,
//! and with a cached simplex the first usually confirms the old answer. Only a deep overlap needs EPA, which is slow.

use carom_geometry::{Convex, Face};
use carom_math::{Real, Vec3, direction, l1_norm};

use super::cache::Cache;
use super::epa::Epa;
use super::gjk::Separation;
use super::{ConvexPair, Nearest};
use crate::path::graze_depth;
use crate::tolerances::{
    BACK_OFF_CLEARANCE, BACK_OFF_MAX_ITERATIONS, BACK_OFF_ROUNDINGS, MAX_SHALLOW_DEPTH, MIN_TRUSTED_GAP,
    NORMAL_CONVERGED_COS, ROUNDING, SIDEWAYS_DEPTH, SIDEWAYS_GRAZES,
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
    /// A solid leaves a triangle along that normal at any depth, unless it has only just come in from the side.
    pub(crate) fn nearest_to_triangle(&self, margin: Real, gap: Real, cache: &mut Cache) -> Nearest {
        let reach = margin + self.rounding();
        let apart = self.trusted_distance(reach, cache).unwrap_or_else(|| {
            let upward = self.refine_or_keep_normal(gap, reach, cache);
            if !self.may_be_sideways(upward.gap) {
                return upward;
            }
            let is_short = |gap: Real| gap > SIDEWAYS_DEPTH * upward.gap;
            if let Some((axis, gap)) = self.way_out_sideways().filter(|&(_, gap)| is_short(gap)) {
                cache.axis = axis;
                return self.refine_or_keep_normal(gap, reach, cache);
            }
            let Some((downward, own)) = self.way_out_behind(reach).filter(|(own, _)| is_short(own.gap)) else {
                return upward;
            };
            *cache = own;
            downward
        });
        self.between_surfaces(apart)
    }

    /// The way out through a triangle's back, for a solid whose centre is in front. A plank that lies on the tip of a steep triangle
    /// has its centre on one side of the plane, and touches from the other.
    fn way_out_behind(&self, reach: Real) -> Option<(Separation, Cache)> {
        let Convex::Triangle(&[a, .., normal]) = self.second else { return None };
        let mut cache = self.start_at_triangle(-normal);
        (normal.dot(&(self.frame.point(self.first.centre()) - a)) > 0.0)
            .then(|| (self.refine_or_keep_normal(self.core_gap_along(-normal), reach, &mut cache), cache))
    }

    /// The best of a few ways out of a triangle from the side, and the gap along it: across an edge, or away from the corner
    /// that is nearest the solid's centre.
    fn way_out_sideways(&self) -> Option<(Vec3, Real)> {
        let Convex::Triangle(&[a, b, c, normal]) = self.second else { return None };
        let centre = self.frame.point(self.first.centre());
        let offset =
            [a, b, c].map(|corner| centre - corner).into_iter().min_by_key(|offset| offset.norm_squared().to_bits())?;
        let level = offset - normal * normal.dot(&offset);
        let mut face = Face::default();
        self.first.face(-self.frame.local_vector(direction(level).map_or(normal, |(away, _)| away)), &mut face);
        let ways = [
            (b - a).cross(&normal),
            (c - b).cross(&normal),
            (a - c).cross(&normal),
            level,
            -self.frame.vector(face.normal),
        ];
        let gaps = ways.into_iter().filter_map(direction).map(|(axis, _)| (axis, self.core_gap_along(axis)));
        gaps.reduce(|best, own| if own.1 > best.1 { own } else { best })
    }

    /// Whether a core that is this far above a triangle's plane, or below it, may have come in from the side.
    #[inline]
    pub(crate) fn may_be_sideways(&self, gap: Real) -> bool {
        gap < -SIDEWAYS_GRAZES * graze_depth(self.size())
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
