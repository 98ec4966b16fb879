//! The directions in which a set of points is thin and long.

use carom_math::nalgebra::Matrix3;
use carom_math::{Vec3, principal_axes};

use crate::mesh::triangle::Point;

/// The principal axes of at least one point, from the thinnest to the longest.
pub(super) fn principal(points: &[Point]) -> [Point; 3] {
    let mean = points.iter().sum::<Point>() / points.len() as f64;
    let scatter: Matrix3<f64> = points.iter().map(|point| (point - mean) * (point - mean).transpose()).sum();
    let (spreads, rotation) = principal_axes(&scatter.cast());
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| spreads[a].abs().total_cmp(&spreads[b].abs()));
    order.map(|axis| (rotation * Vec3::ith(axis, 1.0)).cast::<f64>().normalize())
}

/// How low and how high the points reach along an axis.
pub(super) fn extent(points: &[Point], axis: &Point) -> (f64, f64) {
    points.iter().map(|point| axis.dot(point)).fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at), high.max(at)))
}
