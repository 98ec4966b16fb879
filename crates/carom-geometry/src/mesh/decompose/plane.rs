//! Planes, and cutting convex polygons with them.

use crate::mesh::triangle::Point;

#[derive(Clone, Copy)]
pub(super) struct Plane {
    /// Of unit length.
    pub(super) normal: Point,
    pub(super) offset: f64,
}

impl Plane {
    pub(super) fn through(point: Point, normal: Point) -> Self {
        Self { normal, offset: normal.dot(&point) }
    }

    pub(super) fn flipped(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    pub(super) fn height(&self, point: &Point) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// The part of a convex polygon that is below the plane. Corners within `snap` of the plane are on it.
    pub(super) fn clip(&self, polygon: &[Point], snap: f64) -> Vec<Point> {
        let mut below = Vec::with_capacity(polygon.len() + 1);
        for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let (start, end) = (self.height(from), self.height(to));
            if start <= snap {
                below.push(*from);
            }
            // Both faces of an edge must get the same point, so it is always found from the lower end.
            if start < -snap && end > snap {
                below.push(from + (to - from) * (start / (start - end)));
            } else if end < -snap && start > snap {
                below.push(to + (from - to) * (end / (end - start)));
            }
        }
        below
    }
}
