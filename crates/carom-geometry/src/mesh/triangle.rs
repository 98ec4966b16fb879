//! Measures of single triangles, in double precision.

use carom_math::Aabb;
use carom_math::nalgebra::Vector3;

pub(super) type Point = Vector3<f64>;
pub(super) type Corners = [Point; 3];

/// The normal, with twice the triangle's area for its length.
pub(super) fn area_vector([a, b, c]: &Corners) -> Point {
    (b - a).cross(&(c - a))
}

pub(super) fn area(corners: &Corners) -> f64 {
    0.5 * area_vector(corners).norm()
}

/// The volume inside closed triangles. It is negative if they face inward. It is summed about one of their corners, so
/// that a crack in a small shell makes only a small error.
pub(super) fn volume(triangles: &[Corners]) -> f64 {
    let apex = triangles.first().map_or(Point::zeros(), |corners| corners[0]);
    triangles.iter().map(|corners| (corners[0] - apex).dot(&area_vector(corners))).sum::<f64>() / 6.0
}

pub(super) fn bounds_of<'a>(points: impl IntoIterator<Item = &'a Point>) -> Aabb {
    Aabb::of_points(points.into_iter().map(|point| point.cast()))
}

/// The same triangle, with its longest edge from the first corner to the second.
pub(super) fn longest_edge_first(&[a, b, c]: &Corners) -> Corners {
    let length = |[from, to, _]: &Corners| (to - from).norm_squared();
    let longer = |best: Corners, next: Corners| if length(&next) > length(&best) { next } else { best };
    [[b, c, a], [c, a, b]].into_iter().fold([a, b, c], longer)
}

pub(super) fn distance_to_triangle(point: Point, corners: &Corners) -> f64 {
    let normal = area_vector(corners);
    let mut least = f64::INFINITY;
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        let (edge, offset) = (corners[to] - corners[from], point - corners[from]);
        // The nearest point is on an edge that the point lies outside of, if there is one.
        if edge.cross(&offset).dot(&normal) <= 0.0 {
            let along = (offset.dot(&edge) / edge.norm_squared()).clamp(0.0, 1.0);
            least = least.min((offset - edge * along).norm_squared());
        }
    }
    if least.is_finite() { least.sqrt() } else { normal.dot(&(point - corners[0])).abs() / normal.norm() }
}
