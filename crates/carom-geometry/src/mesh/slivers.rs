//! Boxes for a tree over triangles that are long and thin.
//!
//! The box of a slanting sliver is nearly empty, and overlaps those of hundreds of its neighbours. Cylinders and fans
//! from CAD are made of little else. So such a triangle gets several boxes, each round a short length of it.

use carom_math::Aabb;

use super::triangle::{Corners, area, bounds_of, longest_edge_first};

/// A triangle is divided until the half area of its boxes is about this many times its own area.
const LOOSENESS: f64 = 12.0;
/// No length is shorter than this, as a fraction of the mesh's size.
const MIN_LENGTH: f64 = 0.02;
/// About the most boxes that are added in all.
const MAX_EXTRA_BOXES: f64 = 100_000.0;

/// Boxes that together hold each triangle, with its index.
pub(super) fn tight_boxes(triangles: &[Corners]) -> Vec<(u32, Aabb)> {
    let wanted = |corners: &Corners| {
        let bounds = bounds_of(corners);
        (f64::from(bounds.half_area()) / (LOOSENESS * area(corners))).min(f64::from(bounds.size().norm()) / MIN_LENGTH)
    };
    let share = (MAX_EXTRA_BOXES / triangles.iter().map(wanted).sum::<f64>()).min(1.0);
    let mut boxes = Vec::with_capacity(triangles.len());
    for (index, corners) in (0..).zip(triangles) {
        let ([a, b, c], count) = (longest_edge_first(corners), ((share * wanted(corners)) as u32).max(1));
        // The two long edges meet at the tip.
        let (tip, base) = if (c - a).norm_squared() > (c - b).norm_squared() { (a, [b, c]) } else { (b, [a, c]) };
        let across = |step: u32| base.map(|corner| tip.lerp(&corner, f64::from(step) / f64::from(count)));
        boxes.extend((0..count).map(|step| (index, bounds_of([across(step), across(step + 1)].as_flattened()))));
    }
    boxes
}
