//! What the narrow phase asks of a shape made of triangles.

use carom_math::{Aabb, Vec3};

use crate::{HeightField, TriangleMesh};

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
    pub fn triangles_in(&self, region: &Aabb, found: &mut Vec<u32>) {
        match self {
            Self::Mesh(mesh) => mesh.triangles_in(region, found),
            Self::HeightField(field) => field.triangles_in(region, found),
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
