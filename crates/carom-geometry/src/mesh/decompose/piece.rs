//! A convex hull as bare triangles, which is all that cutting and merging need of one.

use carom_math::{Aabb, Vec3};

use crate::hull::{ConvexHull, triangulate};
use crate::mesh::interior::Interior;
use crate::mesh::triangle::{Corners, Point, bounds_of, volume};

/// The work of building a hull, in tests of a triangle, for each distinct point that is given and each that is kept.
const WORK_PER_POINT: usize = 10;
const WORK_PER_VERTEX: usize = 50;

pub(super) struct Piece {
    pub(super) vertices: Vec<Point>,
    /// They face outward.
    pub(super) triangles: Vec<Corners>,
    pub(super) bounds: Aabb,
    pub(super) volume: f64,
}

impl Piece {
    /// The hull of some points, unless they are flat. The work is counted against `interior`.
    pub(super) fn new(points: Vec<Point>, interior: &Interior) -> Option<Self> {
        interior.add_work(points.len());
        let key = |point: &Point| point.map(|part| (part * f64::from(1 << 23)) as i32).data.0;
        let mut points = Vec::from_iter(points.into_iter().map(|point| (key(&point), point)));
        points.sort_by_key(|point| point.0);
        points.dedup_by_key(|point| point.0);
        interior.add_work(WORK_PER_POINT * points.len());
        let rounded: Vec<Vec3> = points.iter().map(|(_, point)| point.cast()).collect();
        let indices = triangulate(&rounded, ConvexHull::MAX_VERTICES)?;

        let mut used = indices.concat();
        used.sort_unstable();
        used.dedup();
        interior.add_work(WORK_PER_VERTEX * used.len());
        let vertices = Vec::from_iter(used.into_iter().map(|index| points[index].1));
        let triangles = Vec::from_iter(indices.iter().map(|triangle| triangle.map(|index| points[index].1)));
        Some(Self { bounds: bounds_of(&vertices), volume: volume(&triangles), vertices, triangles })
    }

    /// A point inside it.
    pub(super) fn centre(&self) -> Point {
        self.vertices.iter().sum::<Point>() / self.vertices.len() as f64
    }
}
