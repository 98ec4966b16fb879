//! Contacts between two convex solids.
//!
//! Every pair takes two steps. The first finds the normal along which the solids are farthest apart, or least deep in
//! each other: by a closed form where there is one, and otherwise by [`general`]. The second, in [`clip`], clips the
//! faces that meet along that normal against each other to find the points. Only the closed forms name shapes, so a new
//! shape works with every other through its support function and its faces.

mod ahead;
mod cache;
mod clip;
mod cuboids;
mod epa;
mod general;
mod gjk;
mod hints;
mod round;
mod simplex;

use arrayvec::ArrayVec;
use carom_geometry::{Convex, Cuboid, Cylinder, MAX_FACE_CORNERS, Sphere};
use carom_math::{Frame, Real, Vec3, min};

pub(crate) use self::ahead::{collide_ahead, face_toward};
pub use self::cache::{Cache, CacheParts};
pub(crate) use self::epa::Epa;
pub(crate) use self::hints::Hints;
use crate::patch::{Patch, PatchPoint};

/// The feature id of a point that comes from the search for the normal and not from a face.
pub(crate) const NEAREST_FEATURE: u32 = u32::MAX;

/// Room for every corner of two faces laid over each other, and for the nearest point.
pub(crate) type Points = ArrayVec<PatchPoint, { 2 * MAX_FACE_CORNERS + 1 }>;

/// Two solids, in the second's frame.
#[derive(Clone, Copy)]
pub(crate) struct ConvexPair<'a> {
    pub(crate) first: Convex<'a>,
    pub(crate) second: Convex<'a>,
    pub(crate) frame: &'a Frame,
}

/// Where two solids are nearest, or deepest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nearest {
    pub(crate) normal: Vec3,
    /// The gap between the surfaces, in metres. Beyond the margin it is only a lower bound, and `core` means nothing.
    pub(crate) separation: Real,
    /// On the first solid's core.
    pub(crate) core: Vec3,
}

impl ConvexPair<'_> {
    /// The length that tolerances are fractions of: the smaller inner radius.
    #[inline(always)]
    pub(crate) fn size(&self) -> Real {
        min(self.first.inner_radius(), self.second.inner_radius())
    }

    #[inline(always)]
    fn rounding(&self) -> Real {
        self.first.rounding() + self.second.rounding()
    }

    /// The first core's farthest point along a direction of the second's frame, in that frame, and its number.
    #[inline(always)]
    fn first_support(&self, toward: Vec3) -> (Vec3, u16) {
        self.first.support_in(self.frame, toward)
    }

    /// A cache from which to search against a triangle with this normal.
    pub(crate) fn start_at_triangle(&self, normal: Vec3) -> Cache {
        Cache::for_triangle(normal, self.first_support(-normal).1)
    }

    /// The gap between the cores' projections on a unit axis.
    #[inline]
    fn core_gap_along(&self, axis: Vec3) -> Real {
        axis.dot(&(self.first_support(-axis).0 - self.second.support(axis).0))
    }

    #[inline]
    fn patch_around(&self, nearest: &Nearest, margin: Real) -> Patch {
        let mut points = Points::new();
        let normal = self.points_around(nearest, margin, &mut points);
        Patch::reduced(normal, self.first.rounding(), &points, self.size())
    }
}

/// Appends the patch, if the solids are within the margin, and returns the gap along the cache's new axis. The patch has the
/// points that are within `point_margin`.
#[inline(always)]
pub(crate) fn collide(
    pair: &ConvexPair<'_>,
    [margin, point_margin]: [Real; 2],
    cache: &mut Cache,
    epa: &mut Epa,
    patches: &mut Vec<Patch>,
) -> Real {
    if let (Convex::Cuboid(first), Convex::Cuboid(second)) = (pair.first, pair.second) {
        let (axis, gap) = cuboids::best_axis(first.half, second.half, pair.frame, margin, pair.size());
        cache.axis = axis;
        if gap >= margin || pair.patch_along(axis, gap, point_margin).map(|patch| patches.push(patch)).is_some() {
            return gap;
        }
    }
    let nearest = nearest(pair, margin, cache, epa);
    cache.axis = nearest.normal;
    if nearest.separation < margin {
        let lone = PatchPoint::new(nearest.core, nearest.separation, NEAREST_FEATURE);
        let is_one_point = pair.first.has_point_core() || pair.second.has_point_core();
        patches.push(if is_one_point {
            Patch::single(nearest.normal, pair.first.rounding(), lone)
        } else {
            pair.patch_around(&nearest, point_margin)
        });
    }
    nearest.separation
}

/// The gap along the cache's new axis. It is exact where the solids overlap, and otherwise a lower bound.
pub(crate) fn separation(pair: &ConvexPair<'_>, margin: Real, cache: &mut Cache, epa: &mut Epa) -> Real {
    let gap;
    (cache.axis, gap) = match (pair.first, pair.second) {
        (Convex::Cuboid(first), Convex::Cuboid(second)) => {
            cuboids::best_axis(first.half, second.half, pair.frame, margin, pair.size())
        }
        _ => {
            let nearest = nearest(pair, margin, cache, epa);
            (nearest.normal, nearest.separation)
        }
    };
    gap
}

/// For overlapping solids, the axis along which they are least deep and the gap along it, unless [`separation`] is sure to
/// have found that.
pub(crate) fn least_overlap(pair: &ConvexPair<'_>, guess: Vec3, epa: &mut Epa) -> Option<(Vec3, Real)> {
    let is_exact =
        matches!((pair.first, pair.second), (Convex::Cuboid(_), Convex::Cuboid(_))) || pair.core_gap_along(guess) > 0.0;
    let (axis, gap) = (!is_exact).then(|| epa.min_penetration_axis(pair, guess))?;
    Some((axis, gap - pair.rounding()))
}

/// Where any two solids are nearest, or deepest.
#[inline(always)]
pub(crate) fn nearest(pair: &ConvexPair<'_>, margin: Real, cache: &mut Cache, epa: &mut Epa) -> Nearest {
    closed_form(pair, margin).unwrap_or_else(|| pair.nearest(margin, cache, epa))
}

/// The fast paths. `None` sends the pair to the general search.
#[inline(always)]
fn closed_form(pair: &ConvexPair<'_>, margin: Real) -> Option<Nearest> {
    match (pair.first, pair.second) {
        (Convex::Cuboid(_), Convex::Cuboid(_)) => None,
        (Convex::Sphere(_) | Convex::Capsule(_), Convex::Sphere(_) | Convex::Capsule(_)) => {
            Some(round::between_segments(pair))
        }
        (Convex::Sphere(Sphere { radius }), Convex::Cuboid(Cuboid { half })) => {
            Some(cuboids::sphere(pair.frame.origin, radius, half))
        }
        (Convex::Sphere(Sphere { radius }), Convex::Cylinder(cylinder)) => {
            Some(round::sphere_on_cylinder(pair.frame.origin, radius, cylinder.radius, cylinder.half_height))
        }
        (_, Convex::Cuboid(Cuboid { half })) => cuboids::over_a_face(pair, half, margin),
        (_, Convex::Cylinder(Cylinder { radius, half_height })) => round::over_a_cap(pair, radius, half_height),
        _ => None,
    }
}
