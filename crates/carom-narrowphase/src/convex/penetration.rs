//! The way out of a deep overlap, by parry's expanding polytope.
//!
//! parry's quaternions round differently from one processor to the next, so it gets an identity pose and support
//! maps that do the pose maths here.

use std::cell::Cell;
use std::fmt;

use carom_geometry::Convex;
use carom_math::{Frame, Real, Vec3, direction};
use parry3d::math::{Pose, Vector};
use parry3d::query::epa::EPA;
use parry3d::query::gjk::{self, CsoPoint, GJKResult, VoronoiSimplex};
use parry3d::shape::SupportMap;

use super::ConvexPair;

/// A polytope of this many vertices fits the memory that is reserved. The search that follows refines its normal.
const MAX_PROBES: u32 = 32;

struct Support<F>(F);

impl<F: Fn(Vec3) -> Vec3> SupportMap for Support<F> {
    fn local_support_point(&self, toward: Vector) -> Vector {
        Vector::from_array((self.0)(toward.to_array().into()).into())
    }

    fn support_point(&self, _identity: &Pose, toward: Vector) -> Vector {
        self.local_support_point(toward)
    }

    fn support_point_toward(&self, _identity: &Pose, toward: Vector) -> Vector {
        self.local_support_point(toward)
    }
}

/// The polytope's memory.
#[derive(Default)]
pub(crate) struct Penetration(EPA);

impl fmt::Debug for Penetration {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Penetration")
    }
}

impl Penetration {
    /// Two balls that are nearly one take far more steps than any query may, so no later query allocates. Returns
    /// how many.
    pub(crate) fn reserve(&mut self) -> u32 {
        let (probes, unit) = (Cell::new(0), |toward| direction(toward).map_or(Vec3::x(), |(unit, _)| unit));
        let first = Support(|toward| {
            probes.set(probes.get() + 1);
            unit(toward) + Vec3::new(0.03, -0.02, 0.01)
        });
        self.normal(&first, &Support(unit), Vec3::new(0.48, 0.6, 0.64));
        probes.get()
    }

    /// The axis along which overlapping cores are least deep, and their gap along it.
    pub(super) fn least_deep_axis(&mut self, pair: &ConvexPair<'_>, guess: Vec3) -> (Vec3, Real) {
        // parry's tolerances are absolute, so it gets shapes of about unit size near the origin.
        let (origin, scale) = (pair.frame.origin, 1.0 / (pair.size() + smaller_core_radius(pair)));
        let probes = Cell::new(0);
        let first = Support(|toward: Vec3| {
            probes.set(probes.get() + 1);
            // Any point that reaches no further ends the search.
            let toward = if probes.get() > MAX_PROBES { -toward } else { toward };
            (pair.first_support(toward).0 - origin) * scale
        });
        let second = Support(|toward| (pair.second.support(toward).0 - origin) * scale);
        // It can fail on flat or exactly symmetric cores, where the solids' own axes do well.
        let own_axes = Frame::IDENTITY.axes.into_iter().chain(pair.frame.axes).flat_map(|axis| [axis, -axis]);
        let candidates = self.normal(&first, &second, guess).into_iter().chain(own_axes);
        candidates.fold((guess, pair.core_gap_along(guess)), |best, axis| {
            let gap = pair.core_gap_along(axis);
            if gap > best.1 { (axis, gap) } else { best }
        })
    }

    fn normal(&mut self, first: &impl SupportMap, second: &impl SupportMap, guess: Vec3) -> Option<Vec3> {
        let mut simplex = VoronoiSimplex::new();
        simplex.reset(CsoPoint::from_shapes(&Pose::IDENTITY, first, second, Vector::from_array((-guess).into())));
        let toward_second = match gjk::closest_points(&Pose::IDENTITY, first, second, Real::MAX, true, &mut simplex) {
            GJKResult::Intersection => self.0.closest_points(&Pose::IDENTITY, first, second, &simplex)?.2,
            GJKResult::ClosestPoints(.., normal) | GJKResult::Proximity(normal) | GJKResult::NoIntersection(normal) => {
                normal
            }
        };
        direction(-Vec3::from(toward_second.to_array())).map(|(normal, _)| normal)
    }
}

fn smaller_core_radius(pair: &ConvexPair<'_>) -> Real {
    carom_math::min(Convex::core_radius(&pair.first), Convex::core_radius(&pair.second))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reserving_builds_a_larger_polytope_than_any_query() {
        assert!(Penetration::default().reserve() > 3 * MAX_PROBES);
    }
}
