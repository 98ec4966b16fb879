//! The normal of a deep overlap, by parry's expanding polytope algorithm (EPA).
//!
//! parry ends its GJK and its EPA after about 100 iterations each, so a search is always bounded. Its answer is only a
//! candidate: the gap along it is measured here, and compared with the gaps along the solids' own axes.
//!
//! parry's quaternions round differently from one processor to the next, so it gets an identity pose and support maps
//! that do the pose maths here.

use std::cell::Cell;
use std::fmt;

use carom_geometry::Convex;
use carom_math::{Frame, Real, Vec3, direction, sign};
use parry3d::math::{Pose, Vector};
use parry3d::query::epa::EPA;
use parry3d::query::gjk::{self, CsoPoint, GJKResult, VoronoiSimplex};
use parry3d::shape::SupportMap;

use super::ConvexPair;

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

/// The memory of EPA's polytope.
#[derive(Default)]
pub(crate) struct Epa(EPA);

impl fmt::Debug for Epa {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Penetration")
    }
}

impl Epa {
    /// Grows the polytope's memory, by a search between two balls that are nearly one, which runs to parry's limit of
    /// iterations. Returns how many support points it took.
    pub(crate) fn reserve(&mut self) -> u32 {
        let (support_points, unit) = (Cell::new(0), |toward| direction(toward).map_or(Vec3::x(), |(unit, _)| unit));
        let first = Support(|toward| {
            support_points.set(support_points.get() + 1);
            unit(toward) + Vec3::new(0.03, -0.02, 0.01)
        });
        self.normal(&first, &Support(unit), Vec3::new(0.48, 0.6, 0.64));
        // A flat face can be seen from many faces of the polytope at once, which takes memory of another kind.
        let drum = |toward: Vec3| unit(Vec3::new(toward.x, 0.0, toward.z)) + Vec3::y() * sign(toward.y);
        self.normal(
            &Support(|toward| drum(toward) + Vec3::new(0.003, -0.002, 0.001)),
            &Support(drum),
            Vec3::new(0.48, 0.6, 0.64),
        );
        support_points.get()
    }

    /// The axis along which overlapping cores are least deep, and their gap along it.
    pub(super) fn min_penetration_axis(&mut self, pair: &ConvexPair<'_>, guess: Vec3) -> (Vec3, Real) {
        // parry's tolerances are absolute, so it gets shapes of about unit size near the origin.
        let (origin, scale) = (pair.frame.origin, 1.0 / (pair.size() + smaller_core_radius(pair)));
        let first = Support(|toward| (pair.first_support(toward).0 - origin) * scale);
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
    fn a_search_that_cannot_converge_ends_at_the_limit_of_iterations() {
        assert!((100..250).contains(&Epa::default().reserve()));
    }
}
