//! Measures how well pieces fit a mesh, by brute force and with none of the cooking's code.

use carom_geometry::{Convex, ConvexHull, Geometry, SolidMesh};
use carom_math::{Aabb, Real, Vec3, min, rotation_about};
use fastrand::Rng;

use crate::shapes::{Triangles, bounds};

fn distance_to_triangle(point: Vec3, [a, b, c]: [Vec3; 3]) -> Real {
    let (normal, edges) = ((b - a).cross(&(c - a)).normalize(), [(a, b), (b, c), (c, a)]);
    if edges.iter().all(|(from, to)| (to - from).cross(&(point - from)).dot(&normal) > 0.0) {
        return normal.dot(&(point - a)).abs();
    }
    let to_edge = |(from, to): (Vec3, Vec3)| {
        let along = (point - from).dot(&(to - from)) / (to - from).norm_squared();
        (from.lerp(&to, along.clamp(0.0, 1.0)) - point).norm()
    };
    edges.map(to_edge).into_iter().fold(Real::MAX, min)
}

/// Whether a ray from the point leaves the triangles and enters them unequally often.
fn is_inside(point: Vec3, triangles: &Triangles) -> bool {
    let along = (rotation_about(Vec3::new(0.31, 1.13, 0.57)) * Vec3::x()).cast::<f64>();
    let crossing = |corners: &[Vec3; 3]| {
        let [a, b, c] = corners.map(|corner| corner.cast::<f64>() - point.cast());
        let side = a.dot(&b.cross(&c)).signum();
        if [(a, b), (b, c), (c, a)].iter().all(|(from, to)| from.cross(to).dot(&along) * side > 0.0) {
            side
        } else {
            0.0
        }
    };
    triangles.iter().map(crossing).sum::<f64>() != 0.0
}

/// A point among the corners that is often on a line between two, where hulls stand out the most.
fn among(corners: &[Vec3], random: &mut Rng) -> Vec3 {
    let [a, b, c] = [(); 3].map(|()| corners[random.usize(..corners.len())]);
    a.lerp(&b, random.f32()).lerp(&c, random.f32() * Real::from(random.u8(..2)))
}

/// The farthest that any of `count` points of the pieces is from the shape, as a share of its longest side.
pub(crate) fn worst_excess(solid: &SolidMesh, shape: &Triangles, is_closed: bool, count: usize) -> Real {
    let (mut random, mut worst) = (Rng::with_seed(1), 0.0);
    let boxes = Vec::from_iter(shape.iter().map(|&corners| Aabb::of_points(corners)));
    for piece in solid.pieces().iter().cycle().take(count) {
        let point = among(piece.vertices(), &mut random);
        let (reach, distance) =
            (Aabb::of_points([point]).grown(worst), |&corners| distance_to_triangle(point, corners));
        let is_near =
            shape.iter().zip(&boxes).any(|(corners, bounds)| bounds.overlaps(&reach) && distance(corners) <= worst);
        if !(is_near || is_closed && is_inside(point, shape)) {
            worst = shape.iter().map(distance).fold(Real::MAX, min);
        }
    }
    worst / bounds(shape).size().amax()
}

/// How many points of the shape are in no piece, nor within 0.05% of its size of one. It tries `count` on the surface,
/// and as many between pairs of those.
pub(crate) fn uncovered(solid: &SolidMesh, shape: &Triangles, is_closed: bool, count: usize) -> usize {
    let (mut random, slack) = (Rng::with_seed(2), 5e-4 * bounds(shape).size().amax());
    let holds = |piece: &ConvexHull, point: Vec3| {
        let hull = Geometry::Hull(piece.clone());
        let mut rays = (0..3).flat_map(|axis| [-1.0, 1.0].map(|side| Vec3::ith(axis, side)));
        let is_near = |face: &[Vec3]| {
            (2..face.len()).any(|at| distance_to_triangle(point, [face[0], face[at - 1], face[at]]) <= slack)
        };
        Aabb::of_points(piece.vertices().iter().copied()).grown(slack).overlaps(&Aabb::of_points([point]))
            && (rays.any(|along| hull.cast_ray(point, along, slack, false).is_some()) || piece.faces().any(is_near))
    };
    let is_covered = |point: Vec3| solid.pieces().iter().any(|piece| holds(piece, point));
    let mut on_surface = || among(&shape[random.usize(..shape.len())], &mut random);
    let points = (0..count).flat_map(|turn| {
        let (a, b) = (on_surface(), on_surface());
        [(a, true), (a.lerp(&b, [0.01, 0.05, 0.3][turn % 3]), false)]
    });
    points.filter(|&(point, is_on)| !is_covered(point) && (is_on || is_closed && is_inside(point, shape))).count()
}

/// The least inner radius of a piece, as a share of the shape's longest side.
pub(crate) fn thinnest(solid: &SolidMesh, shape: &Triangles) -> Real {
    let radii = solid.pieces().iter().map(|piece| Convex::Hull(piece).inner_radius());
    radii.fold(Real::MAX, min) / bounds(shape).size().amax()
}
