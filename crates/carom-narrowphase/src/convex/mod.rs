//! Two convex solids.
//!
//! Every pair takes two steps. The first finds the normal along which the solids are farthest apart, or least deep
//! in each other: by closed form where there is one, and otherwise by [`search`]. The second, in [`clip`], lays the
//! faces that meet along that normal over each other to find the points.

mod clip;
mod cuboids;
mod gjk;
mod penetration;
mod round;
mod search;
mod simplex;

use arrayvec::ArrayVec;
use carom_geometry::{Convex, MAX_FACE_CORNERS};
use carom_math::{Frame, Real, Vec3, min};

pub(crate) use self::penetration::Penetration;
use crate::{Patch, PatchPoint};

/// The feature id of a point that comes from the search for the normal and not from a face.
pub(crate) const NEAREST_FEATURE: u32 = u32::MAX;

/// Room for every corner of two faces laid over each other, and for the nearest point.
pub(crate) type Points = ArrayVec<PatchPoint, { 2 * MAX_FACE_CORNERS + 1 }>;

const NO_VERTEX: u16 = u16::MAX;

/// Where the last query of a pair ended. Starting there is much faster, and keeps thin shapes from slipping through triangles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cache {
    pub(crate) axis: Vec3,
    /// Pairs of vertices, one of each solid, whose differences span the nearest feature.
    simplex: [[u16; 2]; 3],
    /// Against triangles, where the first shape's centre last was on their open side.
    pub(crate) open_side: Option<Vec3>,
}

/// See [`Cache::parts`].
pub type CacheParts = ([Real; 3], [[u16; 2]; 3], Option<[Real; 3]>);

impl Default for Cache {
    #[inline]
    fn default() -> Self {
        Self { axis: Vec3::zeros(), simplex: [[NO_VERTEX; 2]; 3], open_side: None }
    }
}

impl Cache {
    /// The direction, in the second shape's frame, along which the gap was measured. Zero if there was no one such.
    #[inline]
    pub fn axis(&self) -> Vec3 {
        self.axis
    }

    /// Its axis, its simplex and its open side, to save.
    #[doc(hidden)]
    pub fn parts(&self) -> CacheParts {
        (self.axis.into(), self.simplex, self.open_side.map(Into::into))
    }

    /// From those, if they are finite.
    #[doc(hidden)]
    pub fn from_parts((axis, simplex, open_side): CacheParts) -> Option<Self> {
        let is_finite = axis.iter().chain(open_side.iter().flatten()).all(|part| part.is_finite());
        is_finite.then(|| Self { axis: axis.into(), simplex, open_side: open_side.map(Into::into) })
    }

    /// Starts from the whole triangle, and the solid's vertex that is lowest over its plane.
    #[inline]
    pub(crate) fn for_triangle(normal: Vec3, lowest: u16) -> Self {
        Self { axis: normal, simplex: [[lowest, 0], [lowest, 1], [lowest, 2]], open_side: None }
    }

    /// One bit for each of a triangle's vertices that the nearest feature has.
    pub(crate) fn second_vertices(&self) -> u8 {
        self.simplex.iter().filter(|[_, second]| *second < 3).fold(0, |bits, [_, second]| bits | (1 << second))
    }
}

/// Two solids, in the second's frame.
pub(crate) struct ConvexPair<'a> {
    pub(crate) first: Convex<'a>,
    pub(crate) second: Convex<'a>,
    pub(crate) frame: &'a Frame,
}

/// Where two solids are nearest, or deepest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nearest {
    pub(crate) normal: Vec3,
    /// Between the surfaces. Beyond the margin it is only a lower bound, and `core` means nothing.
    pub(crate) separation: Real,
    /// On the first solid's core.
    pub(crate) core: Vec3,
}

impl ConvexPair<'_> {
    /// The length that tolerances are shares of.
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

    pub(crate) fn start_at_triangle(&self, normal: Vec3) -> Cache {
        Cache::for_triangle(normal, self.first_support(-normal).1)
    }

    /// The gap between the cores' shadows on a unit axis.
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

/// Appends the patch, if there is one, and returns the gap along the cache's new axis.
#[inline]
pub(crate) fn collide(
    pair: &ConvexPair<'_>,
    margin: Real,
    cache: &mut Cache,
    penetration: &mut Penetration,
    patches: &mut Vec<Patch>,
) -> Real {
    if let (Convex::Cuboid(first), Convex::Cuboid(second)) = (pair.first, pair.second) {
        let (axis, gap) = cuboids::best_axis(first, second, pair.frame, margin, pair.size());
        cache.axis = axis;
        if gap >= margin || pair.patch_along(axis, gap, margin).map(|patch| patches.push(patch)).is_some() {
            return gap;
        }
    }
    let nearest = nearest(pair, margin, cache, penetration);
    cache.axis = nearest.normal;
    if nearest.separation < margin {
        let lone = PatchPoint::new(nearest.core, nearest.separation, NEAREST_FEATURE);
        patches.push(match (pair.first, pair.second) {
            (Convex::Sphere { .. }, _) | (_, Convex::Sphere { .. }) => {
                Patch::single(nearest.normal, pair.first.rounding(), lone)
            }
            _ => pair.patch_around(&nearest, margin),
        });
    }
    nearest.separation
}

/// The gap along the cache's new axis. It is exact where the solids overlap, and otherwise a lower bound.
pub(crate) fn separation(
    pair: &ConvexPair<'_>,
    margin: Real,
    cache: &mut Cache,
    penetration: &mut Penetration,
) -> Real {
    let gap;
    (cache.axis, gap) = match (pair.first, pair.second) {
        (Convex::Cuboid(first), Convex::Cuboid(second)) => {
            cuboids::best_axis(first, second, pair.frame, margin, pair.size())
        }
        _ => {
            let nearest = nearest(pair, margin, cache, penetration);
            (nearest.normal, nearest.separation)
        }
    };
    gap
}

/// Where any two solids are nearest, or deepest.
#[inline(always)]
pub(crate) fn nearest(
    pair: &ConvexPair<'_>,
    margin: Real,
    cache: &mut Cache,
    penetration: &mut Penetration,
) -> Nearest {
    closed_form(pair, margin).unwrap_or_else(|| pair.nearest(margin, cache, penetration))
}

#[inline(always)]
fn closed_form(pair: &ConvexPair<'_>, margin: Real) -> Option<Nearest> {
    match (pair.first, pair.second) {
        (Convex::Cuboid(_), Convex::Cuboid(_)) => None,
        (Convex::Sphere { .. } | Convex::Capsule { .. }, Convex::Sphere { .. } | Convex::Capsule { .. }) => {
            Some(round::between_segments(pair))
        }
        (Convex::Sphere { radius }, Convex::Cuboid(half)) => Some(cuboids::sphere(pair.frame.origin, radius, half)),
        (Convex::Sphere { radius }, Convex::Cylinder { radius: its_radius, half_height }) => {
            Some(round::sphere_on_cylinder(pair.frame.origin, radius, its_radius, half_height))
        }
        (_, Convex::Cuboid(half)) => cuboids::over_a_face(pair, half, margin),
        (_, Convex::Cylinder { radius, half_height }) => round::over_a_cap(pair, radius, half_height),
        _ => None,
    }
}
