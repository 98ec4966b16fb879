//! Version 1 of a recording's shapes. It is postcard, which goes by position: **never change the order or the type of
//! anything here**, and use no type from another module.

use serde::{Deserialize, Serialize};

/// An index and a generation.
pub(super) type Id = [u32; 2];

#[derive(Serialize, Deserialize)]
pub(super) struct Changes {
    pub(super) meshes: Vec<Mesh>,
    pub(super) removed: Vec<Id>,
    pub(super) added: Vec<Shape>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Mesh {
    pub(super) vertices: Vec<[f32; 3]>,
    pub(super) triangles: Vec<[u32; 3]>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Shape {
    pub(super) id: Id,
    pub(super) body: Id,
    pub(super) body_kind: BodyKind,
    pub(super) is_trigger: bool,
    pub(super) position: [f32; 3],
    pub(super) rotation: [f32; 4],
    pub(super) geometry: Geometry,
}

#[derive(Serialize, Deserialize)]
pub(super) enum BodyKind {
    Static,
    Kinematic,
    Dynamic,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Geometry {
    Cuboid { half_extents: [f32; 3] },
    Capsule { radius: f32, half_height: f32 },
    Cylinder { radius: f32, half_height: f32 },
    Plane { normal: [f32; 3] },
    Mesh(u32),
}
