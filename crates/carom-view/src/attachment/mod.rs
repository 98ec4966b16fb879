//! A step's shape changes, as an attachment in a recording. **Every version that was ever written must open.**
//!
//! An attachment is a tag, one byte for its version, and then the changes.

mod v1;

use carom_core::{BodyKind, Handle};

use crate::error::ReplayError;
use crate::shapes::{DrawnGeometry, DrawnShape, Mesh, ShapeChanges};

const TAG: &[u8] = b"carom-shapes";

pub(crate) fn encode(changes: ShapeChanges) -> postcard::Result<Vec<u8>> {
    let stored = v1::Changes {
        meshes: changes
            .meshes
            .into_iter()
            .map(|Mesh { vertices, triangles }| v1::Mesh { vertices, triangles })
            .collect(),
        removed: changes.removed.into_iter().map(store_id).collect(),
        added: changes.added.into_iter().map(store_shape).collect(),
    };
    postcard::to_extend(&stored, [TAG, &[1]].concat())
}

/// An attachment that the viewer did not write has no changes.
pub(crate) fn decode(bytes: &[u8]) -> Result<ShapeChanges, ReplayError> {
    let stored: v1::Changes = match bytes.strip_prefix(TAG) {
        None => return Ok(ShapeChanges::default()),
        Some([1, bytes @ ..]) => postcard::from_bytes(bytes).map_err(|_| ReplayError::DamagedShapes)?,
        Some(_) => return Err(ReplayError::NewerShapes),
    };
    Ok(ShapeChanges {
        meshes: stored
            .meshes
            .into_iter()
            .map(|v1::Mesh { vertices, triangles }| Mesh { vertices, triangles })
            .collect(),
        removed: stored.removed.into_iter().map(load_id).collect(),
        added: stored.added.into_iter().map(load_shape).collect(),
    })
}

fn store_id(handle: impl Handle) -> v1::Id {
    [handle.index(), handle.generation()]
}

fn load_id<H: Handle>([index, generation]: v1::Id) -> H {
    H::from_parts(index, generation)
}

fn store_shape(shape: DrawnShape) -> v1::Shape {
    let body_kind = match shape.body_kind {
        BodyKind::Static => v1::BodyKind::Static,
        BodyKind::Kinematic => v1::BodyKind::Kinematic,
        BodyKind::Dynamic => v1::BodyKind::Dynamic,
    };
    let geometry = match shape.geometry {
        DrawnGeometry::Cuboid { half_extents } => v1::Geometry::Cuboid { half_extents },
        DrawnGeometry::Capsule { radius, half_height } => v1::Geometry::Capsule { radius, half_height },
        DrawnGeometry::Cylinder { radius, half_height } => v1::Geometry::Cylinder { radius, half_height },
        DrawnGeometry::Plane { normal } => v1::Geometry::Plane { normal },
        DrawnGeometry::Mesh(index) => v1::Geometry::Mesh(index),
    };
    let DrawnShape { id, body, is_trigger, position, rotation, .. } = shape;
    v1::Shape { id: store_id(id), body: store_id(body), body_kind, is_trigger, position, rotation, geometry }
}

fn load_shape(shape: v1::Shape) -> DrawnShape {
    let body_kind = match shape.body_kind {
        v1::BodyKind::Static => BodyKind::Static,
        v1::BodyKind::Kinematic => BodyKind::Kinematic,
        v1::BodyKind::Dynamic => BodyKind::Dynamic,
    };
    let geometry = match shape.geometry {
        v1::Geometry::Cuboid { half_extents } => DrawnGeometry::Cuboid { half_extents },
        v1::Geometry::Capsule { radius, half_height } => DrawnGeometry::Capsule { radius, half_height },
        v1::Geometry::Cylinder { radius, half_height } => DrawnGeometry::Cylinder { radius, half_height },
        v1::Geometry::Plane { normal } => DrawnGeometry::Plane { normal },
        v1::Geometry::Mesh(index) => DrawnGeometry::Mesh(index),
    };
    let v1::Shape { id, body, is_trigger, position, rotation, .. } = shape;
    DrawnShape { id: load_id(id), body: load_id(body), body_kind, is_trigger, position, rotation, geometry }
}
