//! Shapes as lines and polygons, for drawing.

use std::f32::consts::{FRAC_PI_2, TAU};

use carom_math::{Aabb, Real, Vec3, any_perpendicular, rotation_about};

use crate::convex::Face;
use crate::error::GeometryError;
use crate::geometry::{Form, Geometry};
use crate::hull::ConvexHull;
use crate::mesh::Search;
use crate::shapes::Convex;

/// The lines in a circle, and the squares along each side of a plane's grid.
const SEGMENTS: usize = 24;
/// An angle, in radians, that is only enough to choose between two ends of a flat part.
const NUDGE: Real = 1e-3;

/// The point of a solid's surface that faces a direction, given by its angles about y and above the xz plane.
fn surface(solid: Convex<'_>, around: Real, above: Real) -> Vec3 {
    let toward = rotation_about(Vec3::y() * around) * (rotation_about(Vec3::z() * above) * Vec3::x());
    solid.support(toward).0 + toward * solid.rounding()
}

/// Angles once round, with one to each side of every right angle, so that flat parts come out flat.
fn angles() -> impl Iterator<Item = Real> + Clone {
    (0..SEGMENTS).flat_map(|index| {
        let (angle, is_square) = (TAU * index as Real / SEGMENTS as Real, index % (SEGMENTS / 4) == 0);
        [angle - NUDGE, angle + NUDGE].into_iter().take(1 + usize::from(is_square))
    })
}

fn close_loop(points: impl Iterator<Item = Vec3> + Clone, visit: &mut dyn FnMut([Vec3; 2])) {
    points.clone().zip(points.cycle().skip(1)).filter(|(from, to)| from != to).for_each(|(from, to)| visit([from, to]));
}

impl Geometry {
    /// The convex hull of a solid. That of a round one has a corner every 15°.
    ///
    /// # Errors
    /// If it is a plane, a height field, or a mesh that is not [solid](crate::SolidMesh).
    pub fn to_hull(&self) -> Result<ConvexHull, GeometryError> {
        let mut points = Vec::new();
        match self {
            Self::Hull(hull) => return Ok(hull.clone()),
            Self::SolidMesh(_) | Self::Cuboid { .. } => {
                self.for_each_line(&Aabb::EMPTY, &mut |[from, _]| points.push(from))
            }
            _ => {
                for solid in self.form().solids() {
                    let heights = angles().map(|angle| angle - FRAC_PI_2).filter(|angle| angle.abs() < FRAC_PI_2);
                    points.extend(heights.flat_map(|above| angles().map(move |around| surface(solid, around, above))));
                }
            }
        }
        ConvexHull::new(points)
    }

    /// Visits the lines that show it, in its own frame. A plane or triangles are drawn only about a region.
    #[doc(hidden)]
    pub fn for_each_line(&self, region: &Aabb, visit: &mut dyn FnMut([Vec3; 2])) {
        let mut of_hull = |hull: &ConvexHull| {
            for corners in hull.faces() {
                close_loop(corners.iter().map(|corner| corner.component_mul(&hull.scale())), visit);
            }
        };
        match (self, self.form()) {
            (Self::Hull(hull), _) => of_hull(hull),
            (Self::SolidMesh(solid), _) => solid.pieces().iter().for_each(of_hull),
            (_, Form::Convex(solid @ Convex::Cuboid(_))) => {
                let [mut top, mut bottom] = [Face::default(), Face::default()];
                solid.face(Vec3::y(), &mut top);
                solid.face(-Vec3::y(), &mut bottom);
                [&top, &bottom].into_iter().for_each(|face| close_loop(face.corners.iter().copied(), visit));
                top.corners.iter().for_each(|&corner| visit([corner, Vec3::new(corner.x, -corner.y, corner.z)]));
            }
            (_, Form::Convex(solid)) => outline_round(solid, visit),
            (_, Form::Plane(normal)) => outline_plane(normal, region, visit),
            (_, Form::Surface(triangles)) => {
                let mut found = Vec::new();
                triangles.triangles_in(Search::DEEP, region, &mut found);
                found.into_iter().for_each(|triangle| close_loop(triangles.corners(triangle).into_iter(), visit));
            }
            (_, Form::Pieces(_)) => {}
        }
    }
}

/// Two silhouettes through y, and a ring wherever a side or a cap ends.
fn outline_round(solid: Convex<'_>, visit: &mut dyn FnMut([Vec3; 2])) {
    for around in [0.0, FRAC_PI_2] {
        close_loop(angles().map(|above| surface(solid, around, above)), visit);
    }
    let (mut last, least) = (Vec3::zeros(), 0.01 * solid.inner_radius());
    for above in [NUDGE - FRAC_PI_2, -NUDGE, NUDGE, FRAC_PI_2 - NUDGE] {
        let first = surface(solid, 0.0, above);
        if first.xz().norm() > least && (first - std::mem::replace(&mut last, first)).norm() > least {
            close_loop(angles().map(|around| surface(solid, around, above)), visit);
        }
    }
}

fn outline_plane(normal: Vec3, region: &Aabb, visit: &mut dyn FnMut([Vec3; 2])) {
    let (middle, half) = (region.centre() - normal * normal.dot(&region.centre()), 0.5 * region.size().amax());
    let u = any_perpendicular(normal) * half;
    for (along, across) in [(u, normal.cross(&u)), (normal.cross(&u), u)] {
        for line in (0..=SEGMENTS).map(|line| middle + across * (2.0 * line as Real / SEGMENTS as Real - 1.0)) {
            visit([line - along, line + along]);
        }
    }
}
