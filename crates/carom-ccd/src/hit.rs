//! What a sweep finds: a time of impact and the points that touch then, before any impulse is worked out.

use arrayvec::ArrayVec;
use carom_core::manifold::MAX_POINTS;
use carom_math::{Real, Vec3};
use carom_narrowphase::Spot;

use crate::course::{Course, Law, SweptPair};

/// Normals within this cosine (0.3°) are those of one plane.
const SAME_PLANE: Real = 0.999_99;
/// Times of impact within this fraction of a moment are too near for a cast to tell which is first.
const TIE: Real = 0.02;
/// An edge that lies in a floor is met within this cosine (11°) of the floor's normal.
const SEAM_COSINE: Real = 0.98;

/// The points at which two shapes meet, and their normal, in the world frame.
#[derive(Clone, Debug)]
pub(crate) struct ContactRegion {
    pub(crate) normal: Vec3,
    pub(crate) points: ArrayVec<Vec3, MAX_POINTS>,
    pub(crate) triangle: u32,
    /// How far the first shape is to be lifted out of the second, in metres.
    pub(crate) lift: Real,
}

impl ContactRegion {
    /// Takes in the points of a region in the same plane, and keeps those that span the most.
    fn merge(&mut self, other: &Self) {
        let all: ArrayVec<Vec3, { 2 * MAX_POINTS }> = self.points.iter().chain(&other.points).copied().collect();
        let furthest = |score: &dyn Fn(Vec3) -> Real| {
            all.iter().copied().fold(all[0], |best, own| if score(own) > score(best) { own } else { best })
        };
        let first = furthest(&|point| (point - all[0]).norm_squared());
        let second = furthest(&|point| (point - first).norm_squared());
        let left = self.normal.cross(&(second - first));
        self.points.clear();
        for point in [
            first,
            second,
            furthest(&|point| left.dot(&(point - first))),
            furthest(&|point| left.dot(&(first - point))),
        ] {
            if !self.points.contains(&point) {
                self.points.push(point);
            }
        }
    }

    pub(crate) fn spot(&self, position: Vec3) -> Spot {
        Spot { position, normal: self.normal, triangle: self.triangle }
    }
}

/// A pair's time of impact.
#[derive(Clone, Debug)]
pub(crate) struct Hit {
    pub(crate) pair: SweptPair,
    pub(crate) time: Real,
    /// The time in which the shapes close by the depth of a graze. Hits within that of each other come at once.
    pub(crate) moment: Real,
    /// `None` if the sweep gave up at this time, without having found a touch.
    pub(crate) region: Option<ContactRegion>,
}

impl Hit {
    /// The order in which hits are taken.
    #[inline]
    pub(crate) fn order(&self) -> (u32, u64) {
        (self.time.to_bits(), self.pair.key)
    }

    /// Takes in a later hit of the same body that comes at once, on a surface that is flush with this one's and does not give
    /// way. A face that lands across a seam is then stopped as one, and a ball is not turned by the next tile's edge.
    pub(crate) fn join_landing(&mut self, other: &mut Self, course: &impl Course) {
        let is_fixed = |hit: &Self| {
            let flight = course.flight(hit.pair.bodies[1]);
            !flight.yields && flight.velocities[1].is_zero()
        };
        let is_at_once = self.pair.bodies[0] == other.pair.bodies[0] && other.time - self.time <= self.moment;
        if !(is_at_once && is_fixed(self) && is_fixed(other)) {
            return;
        }
        let [response, others] = [&*self, &*other].map(|hit| hit.known_law(course).map(|law| law.response));
        let (Some(own), Some(more)) = (&mut self.region, &other.region) else { return };
        let cosine = own.normal.dot(&more.normal);
        if cosine > SAME_PLANE && response.is_some() && response == others {
            own.merge(more);
        } else if cosine > SEAM_COSINE && other.moment > self.moment && other.time - self.time <= TIE * self.moment {
            // An edge faces the body's way, so it closes faster than the face beside it.
            std::mem::swap(&mut self.time, &mut other.time);
            std::mem::swap(self, other);
        }
    }

    #[inline]
    pub(crate) fn known_law(&self, course: &impl Course) -> Option<Law> {
        course.known_law(self.pair.id, self.region.as_ref()?.triangle)
    }
}
