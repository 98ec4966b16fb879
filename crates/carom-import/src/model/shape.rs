//! The shapes of a model.

use std::sync::Arc;

use carom_geometry::Geometry;
use carom_math::Real;
use carom_world::SelfCollision;

use super::{IDENTITY, Name, NameRef, Quaternion, Vector};

/// A shape of a body.
#[derive(Clone, Debug)]
pub struct ShapeDef {
    /// Its line.
    pub line: u32,
    /// Unique among the shapes. With none, it has its [`default_shape_name`](super::default_shape_name).
    pub name: Option<Name>,
    /// Its geometry.
    pub geometry: GeometryDef,
    /// The factors on its size, along its own axes.
    pub scale: Vector,
    /// In the body's frame, in metres.
    pub position: Vector,
    /// From its own frame to the body's.
    pub rotation: Quaternion,
    /// With none, it has the world's default material.
    pub material: Option<NameRef>,
    /// Whether bodies pass through its mesh from behind.
    pub one_sided: bool,
    /// For a mesh or a height field.
    pub triangle_materials: Option<Box<TriangleMaterials>>,
    /// In kg/m³.
    pub density: Real,
    /// Whether it only reports overlaps.
    pub trigger: bool,
    /// A label for filter rules.
    pub layer: Option<Name>,
    /// Its share of the gap at which contacts begin, in metres.
    pub contact_offset: Option<Real>,
    /// Its share of the gap at which shapes come to rest, in metres.
    pub rest_offset: Real,
    /// On a link, how it meets the other shapes of its robot.
    pub self_collision: SelfCollision,
    /// Returned with its events.
    pub user_data: u64,
}

impl ShapeDef {
    /// A shape at its body's origin, with the default settings.
    pub fn new(geometry: impl Into<GeometryDef>) -> Self {
        Self {
            line: 0,
            name: None,
            geometry: geometry.into(),
            scale: [1.0; 3],
            position: [0.0; 3],
            rotation: IDENTITY,
            material: None,
            triangle_materials: None,
            density: 1000.0,
            trigger: false,
            layer: None,
            contact_offset: None,
            one_sided: false,
            rest_offset: 0.0,
            self_collision: SelfCollision::default(),
            user_data: 0,
        }
    }
}

/// The geometry of a shape. Hulls and meshes are left uncooked, so that equal ones can be cooked once.
#[derive(Clone, Debug)]
pub enum GeometryDef {
    /// One that needs no cooking, such as a sphere or a box.
    Ready(Geometry),
    /// The convex hull of the vertices that a mesh's faces use, or of all if it has no faces.
    Hull(Arc<Mesh>),
    /// A mesh's triangles.
    Mesh(Arc<Mesh>),
}

impl From<Geometry> for GeometryDef {
    fn from(geometry: Geometry) -> Self {
        Self::Ready(geometry)
    }
}

impl GeometryDef {
    pub(crate) fn hull(vertices: Vec<Vector>) -> Self {
        Self::Hull(Arc::new(Mesh { vertices, ..Mesh::default() }))
    }

    pub(crate) fn mesh(vertices: Vec<Vector>, triangles: Vec<[u32; 3]>) -> Self {
        Self::Mesh(Arc::new(Mesh { vertices, triangles, edges: Vec::new() }))
    }
}

/// Vertices, in the order of their file, and the triangles and edges between them.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// In metres.
    pub vertices: Vec<Vector>,
    /// Indices of vertices, counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Lines that the file lists apart from its faces.
    pub edges: Vec<[u32; 2]>,
}

/// A material for each triangle of a mesh or a height field.
#[derive(Clone, Debug)]
pub struct TriangleMaterials {
    /// The materials that are used.
    pub names: Vec<NameRef>,
    /// For each triangle, an index into `names`.
    pub indices: Vec<usize>,
}
