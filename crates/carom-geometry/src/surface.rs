//! What the narrow phase asks of a shape made of triangles.

use carom_bvh::BoxDistance;
use carom_math::{Aabb, Real, Vec3};

use crate::{HeightField, TriangleMesh};

/// How the triangles near a place are found in a mesh. It changes the speed, and never the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Search {
    /// Through this many levels of its eight-way tree. Below those every triangle's box is tested.
    Tree(u32),
    /// Through its triangles' boxes, sorted along one axis.
    Sweep,
}

impl Search {
    /// Through the whole tree.
    pub const DEEP: Self = Self::Tree(u32::MAX);
}

impl Default for Search {
    fn default() -> Self {
        Self::DEEP
    }
}

/// One-sided triangles, in their shape's frame.
#[derive(Clone, Copy, Debug)]
pub enum Surface<'a> {
    /// A mesh.
    Mesh(&'a TriangleMesh),
    /// A height field.
    HeightField(&'a HeightField),
}

impl Surface<'_> {
    /// The box that holds every triangle.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Mesh(mesh) => mesh.bounds(),
            Self::HeightField(field) => field.bounds(),
        }
    }

    /// How many triangles there are, counting those with no area.
    pub fn triangle_count(&self) -> usize {
        match self {
            Self::Mesh(mesh) => mesh.triangles().len(),
            Self::HeightField(field) => 2 * (field.heights().len() / field.columns() - 1) * (field.columns() - 1),
        }
    }

    /// Appends, in rising order, the triangles whose boxes overlap `region`.
    #[inline]
    pub fn triangles_in(&self, search: Search, region: &Aabb, found: &mut Vec<u32>) {
        match self {
            Self::Mesh(mesh) => mesh.triangles_in(search, region, found),
            Self::HeightField(field) => field.triangles_in(region, found),
        }
    }

    /// Visits at least the triangles within a finite `limit` of a seeker, near ones first. `visit` returns the limit
    /// from then on.
    #[inline]
    pub fn visit_nearest_first(&self, metric: &impl BoxDistance, limit: Real, visit: impl FnMut(u32) -> Real) {
        match self {
            Self::Mesh(mesh) => mesh.tree().visit_nearest_first(metric, limit, visit),
            Self::HeightField(field) => field.visit_nearest_first(metric, limit, visit),
        }
    }

    /// Visits the boxes in the first `depth` levels of its tree. A height field has none.
    pub fn for_each_box(&self, depth: u32, visit: &mut dyn FnMut(Aabb)) {
        if let Self::Mesh(mesh) = self {
            mesh.for_each_box(depth, visit);
        }
    }

    /// The corners of a triangle that [`triangles_in`](Self::triangles_in) found, counter-clockwise from the front.
    #[inline]
    pub fn corners(&self, triangle: u32) -> [Vec3; 3] {
        match self {
            Self::Mesh(mesh) => mesh.corners(triangle),
            Self::HeightField(field) => field.corners(triangle),
        }
    }

    /// The far corner of the neighbour across the edge from corner `edge` to the next. There is none at a border.
    #[inline]
    pub fn across(&self, triangle: u32, edge: usize) -> Option<Vec3> {
        match self {
            Self::Mesh(mesh) => mesh.across(triangle, edge),
            Self::HeightField(field) => field.across(triangle, edge),
        }
    }
}
