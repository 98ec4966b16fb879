//! The shapes that a page draws, and how they change from step to step.

use carom_core::{BodyId, BodyKind, ShapeId};
use carom_math::{Real, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DrawnGeometry {
    Cuboid {
        half_extents: [Real; 3],
    },
    /// A sphere is a capsule of no height.
    Capsule {
        radius: Real,
        half_height: Real,
    },
    Cylinder {
        radius: Real,
        half_height: Real,
    },
    Plane {
        normal: [Real; 3],
    },
    /// An index among all the meshes of the run so far.
    Mesh(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DrawnShape {
    pub(crate) id: ShapeId,
    pub(crate) body: BodyId,
    pub(crate) body_kind: BodyKind,
    pub(crate) is_trigger: bool,
    /// In the body's frame.
    pub(crate) position: [Real; 3],
    pub(crate) rotation: [Real; 4],
    pub(crate) geometry: DrawnGeometry,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Mesh {
    pub(crate) vertices: Vec<[Real; 3]>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

/// What is new since the last step. A shape that has changed is removed and then added.
#[derive(Debug, Default)]
pub(crate) struct ShapeChanges {
    pub(crate) meshes: Vec<Mesh>,
    pub(crate) removed: Vec<ShapeId>,
    pub(crate) added: Vec<DrawnShape>,
}

impl ShapeChanges {
    pub(crate) fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.added.is_empty()
    }

    /// Whether every index is in range, where the run has `mesh_count` meshes in all.
    pub(crate) fn is_valid(&self, mesh_count: usize) -> bool {
        let has_vertices =
            |mesh: &Mesh| mesh.triangles.iter().flatten().all(|&corner| (corner as usize) < mesh.vertices.len());
        let lacks_mesh =
            |shape: &DrawnShape| matches!(shape.geometry, DrawnGeometry::Mesh(index) if index as usize >= mesh_count);
        self.meshes.iter().all(has_vertices) && !self.added.iter().any(lacks_mesh)
    }
}

impl Mesh {
    /// With each coordinate multiplied by a factor. A mirror image keeps its front.
    pub(crate) fn scaled(mut self, factors: Vec3) -> Self {
        self.vertices.iter_mut().for_each(|vertex| *vertex = factors.component_mul(&Vec3::from(*vertex)).into());
        self.triangles.iter_mut().filter(|_| factors.product() < 0.0).for_each(|corners| corners.swap(1, 2));
        self
    }

    /// Cuts each convex polygon into a fan of triangles.
    pub(crate) fn from_polygons(polygons: impl Iterator<Item = impl AsRef<[Vec3]>>) -> Self {
        let mut mesh = Self::default();
        for polygon in polygons {
            let first = mesh.vertices.len() as u32;
            mesh.vertices.extend(polygon.as_ref().iter().map(|&corner| <[Real; 3]>::from(corner)));
            mesh.triangles.extend((first + 2..mesh.vertices.len() as u32).map(|last| [first, last - 1, last]));
        }
        mesh
    }
}
