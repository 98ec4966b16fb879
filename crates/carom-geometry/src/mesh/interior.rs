//! The solid that closed, outward triangles bound: which points are in it, and how far others are from it.
//!
//! A point is inside where the winding number is positive, so shells may overlap, and an inward shell is a cavity.
//! Lengths are fractions of the longest side of the mesh's box, and the origin is that box's centre.

use std::cell::Cell;
use std::ops::Range;

use carom_bvh::{FixedBox, SweptBox};
use carom_math::{Aabb, Real};

use super::slivers;
use super::tree::TriangleTree;
use super::triangle::{Corners, Point, area_vector, bounds_of, distance_to_triangle};

/// No two points of the solid are this far apart.
pub(super) const REACH: f64 = 2.0;
/// Directions for rays, which no face of a modelled shape is likely to lie along.
pub(super) const SKEW: [Point; 3] =
    [Point::new(0.5381, 0.6247, 0.5659), Point::new(-0.7219, 0.3167, 0.6153), Point::new(0.2903, -0.8311, 0.4743)];

/// The map from a mesh's own coordinates to those in which its size is 1.
#[derive(Clone, Copy)]
pub(super) struct UnitBox {
    centre: Point,
    size: f64,
}

impl UnitBox {
    pub(super) fn of(bounds: &Aabb) -> Self {
        Self { centre: bounds.centre().cast(), size: bounds.size().amax().into() }
    }

    pub(super) fn size(self) -> f64 {
        self.size
    }

    pub(super) fn to_unit(self, point: carom_math::Vec3) -> Point {
        (point.cast() - self.centre) / self.size
    }

    pub(super) fn to_mesh(self, point: Point) -> Point {
        point * self.size + self.centre
    }
}

/// A tree over boxes, which it names by their order. There must be at least one.
pub(super) fn tree_of(boxes: impl Iterator<Item = Aabb>) -> TriangleTree {
    TriangleTree::new(&mut Vec::from_iter((0..).zip(boxes)))
}

/// Where a line passes through a triangle.
pub(super) struct Crossing {
    /// How far along the line, from the point that it was drawn through.
    pub(super) at: f64,
    /// The change in the winding number: 1 on the way in, and −1 on the way out.
    pub(super) step: i32,
    pub(super) triangle: usize,
}

pub(super) struct Interior {
    triangles: Vec<Corners>,
    /// Of unit length. They face either way.
    normals: Vec<Point>,
    tree: TriangleTree,
    work: Cell<u64>,
}

impl Interior {
    /// There must be at least one triangle, and each must have some area.
    pub(super) fn new(triangles: Vec<Corners>) -> Self {
        let normals = triangles.iter().map(|corners| area_vector(corners).normalize()).collect();
        Self { normals, tree: TriangleTree::new(&mut slivers::tight_boxes(&triangles)), triangles, work: Cell::new(0) }
    }

    pub(super) fn triangles(&self) -> &[Corners] {
        &self.triangles
    }

    pub(super) fn bounds(&self) -> Aabb {
        self.tree.bounds()
    }

    pub(super) fn flip(&mut self, triangle: usize) {
        self.triangles[triangle].swap(1, 2);
    }

    /// The work done so far, in tests of one triangle. Cooking is bounded by this count, since a clock would give
    /// different results on different machines.
    pub(super) fn work(&self) -> u64 {
        self.work.get()
    }

    pub(super) fn add_work(&self, tests: usize) {
        self.work.set(self.work.get() + tests as u64);
    }

    /// The crossings of the whole line through `point`, in order along it. Their steps add up to zero unless the line
    /// slips through a crack.
    pub(super) fn crossings(&self, point: Point, along: Point) -> Vec<Crossing> {
        let mut crossings = Vec::new();
        let along = along.normalize();
        let u = along.cross(&Point::ith(along.iamin(), 1.0));
        let v = along.cross(&u);
        let line = SweptBox::new(&bounds_of([&(point - along * REACH)]), along.cast());
        let length = 2.0 * REACH as Real;
        self.tree.visit_nearest_first(&line, length, |triangle| {
            self.add_work(1);
            let corners = self.triangles[triangle as usize].map(|corner| corner - point);
            let [a, b, c] = corners.map(|corner| (u.dot(&corner), v.dot(&corner)));
            let weights = Point::from([(b, c), (c, a), (a, b)].map(|(from, to)| from.0 * to.1 - from.1 * to.0));
            if weights.min() > 0.0 || weights.max() < 0.0 {
                let at = weights.dot(&Point::from(corners.map(|corner| along.dot(&corner)))) / weights.sum();
                crossings.push(Crossing {
                    at,
                    step: if weights.x < 0.0 { 1 } else { -1 },
                    triangle: triangle as usize,
                });
            }
            length
        });
        // A triangle may be in the tree more than once.
        crossings.sort_unstable_by(|a, b| a.at.total_cmp(&b.at).then(a.triangle.cmp(&b.triangle)));
        crossings.dedup_by_key(|crossing| crossing.triangle);
        crossings
    }

    pub(super) fn contains(&self, point: Point) -> bool {
        let winding_number = |along: Point| {
            let (mut before, mut total) = (0, 0);
            for Crossing { at, step, .. } in self.crossings(point, along) {
                before += if at < 0.0 { step } else { 0 };
                total += step;
            }
            (total == 0).then_some(before)
        };
        SKEW.into_iter().find_map(winding_number).is_some_and(|winding| winding > 0)
    }

    /// The distance to the nearest triangle, and that triangle. To save work, the search takes any triangle that is
    /// within the start of `wanted`, and gives its end and no triangle if none is within that.
    pub(super) fn nearest(&self, point: Point, wanted: Range<f64>) -> (f64, Option<&Corners>) {
        let mut best = (wanted.end, None);
        self.tree.visit_nearest_first(&FixedBox::new(&bounds_of([&point])), best.0 as Real, |triangle| {
            self.add_work(1);
            let corners = &self.triangles[triangle as usize];
            // The distance to the plane is cheap, and rules out most.
            if self.normals[triangle as usize].dot(&(point - corners[0])).abs() < best.0 {
                let distance = distance_to_triangle(point, corners);
                best = if distance < best.0 { (distance, Some(corners)) } else { best };
            }
            if best.1.is_some() && best.0 <= wanted.start { -1.0 } else { best.0 as Real }
        });
        best
    }

    /// Whether any triangle is nearer than `distance`.
    pub(super) fn is_near(&self, point: Point, distance: f64) -> bool {
        self.nearest(point, distance..distance).1.is_some()
    }

    /// Whether a point is in the solid, or nearer to it than `distance`.
    pub(super) fn reaches(&self, point: Point, distance: f64) -> bool {
        self.is_near(point, distance) || self.contains(point)
    }
}
