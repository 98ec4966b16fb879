//! The shapes that a page draws.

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
    /// An index among all the [`Surface`]s of the run so far.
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

/// A geometry that is only to be seen. It stays for as long as its body does.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DrawnVisual {
    pub(crate) body: BodyId,
    /// In the body's frame.
    pub(crate) position: [Real; 3],
    pub(crate) rotation: [Real; 4],
    pub(crate) geometry: DrawnGeometry,
    /// Red, green and blue, from 0 to 1.
    pub(crate) colour: [Real; 3],
}

#[derive(Clone, Debug)]
pub(crate) enum Surface {
    Mesh(Mesh),
    Heights(Heights),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Mesh {
    pub(crate) vertices: Vec<[Real; 3]>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

/// A height field, whose triangles would take nine times the room.
#[derive(Clone, Debug)]
pub(crate) struct Heights {
    /// Row by row.
    pub(crate) heights: Vec<Real>,
    pub(crate) columns: u32,
    pub(crate) spacing: [Real; 2],
    /// The row and the column of each.
    pub(crate) holes: Vec<[u32; 2]>,
}

impl Surface {
    pub(crate) fn is_valid(&self) -> bool {
        match self {
            Self::Mesh(mesh) => mesh.triangles.iter().flatten().all(|&corner| (corner as usize) < mesh.vertices.len()),
            Self::Heights(Heights { heights, columns, .. }) => {
                *columns > 1 && !heights.is_empty() && heights.len() % *columns as usize == 0
            }
        }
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
