//! A step's changes, as an attachment in a recording. **Every version that was ever written must open.**
//!
//! An attachment is a tag, one byte for its version, and then the changes. Version 2 is written, and version 1 is migrated to it.

mod v1;
mod v2;

use carom_core::{BodyKind, Handle};

use crate::changes::Changes;
use crate::error::ReplayError;
use crate::joints::{DrawnJoint, JointChanges, JointName};
use crate::shapes::{DrawnGeometry, DrawnShape, DrawnVisual, Heights, Mesh, Surface};

const TAG: &[u8] = b"carom-shapes";

pub(crate) fn encode(changes: Changes) -> postcard::Result<Vec<u8>> {
    let surface = |surface| match surface {
        Surface::Mesh(Mesh { vertices, triangles }) => v2::Surface::Mesh(v1::Mesh { vertices, triangles }),
        Surface::Heights(Heights { heights, columns, spacing, holes }) => {
            v2::Surface::Heights { heights, columns, spacing, holes }
        }
    };
    let visual = |DrawnVisual { body, position, rotation, geometry, colour }| v2::Visual {
        body: store_id(body),
        position,
        rotation,
        geometry: store_geometry(geometry),
        colour,
    };
    let joint = |DrawnJoint { name, bodies, anchors, axis, is_angular }| {
        let name = match name {
            JointName::Plain(id) => v2::JointName::Plain(store_id(id)),
            JointName::OfLink(name) => v2::JointName::OfLink(name),
        };
        v2::Joint { name, bodies: bodies.map(store_id), anchors, axis, is_angular }
    };
    let stored = v2::Changes {
        surfaces: map(changes.surfaces, surface),
        removed: map(changes.removed, store_id),
        added: map(changes.added, store_shape),
        visuals: map(changes.visuals, visual),
        added_joints: map(changes.joints.added, joint),
        removed_joints: changes.joints.removed,
        joint_samples: changes.joints.samples,
        gravity: changes.gravity,
        unreported: map(changes.unreported, store_id),
    };
    postcard::to_extend(&stored, [TAG, &[2]].concat())
}

/// An attachment that the viewer did not write has no changes.
pub(crate) fn decode(bytes: &[u8]) -> Result<Changes, ReplayError> {
    let stored = match bytes.strip_prefix(TAG) {
        None => return Ok(Changes::default()),
        Some([1, bytes @ ..]) => postcard::from_bytes::<v1::Changes>(bytes).map(v2::Changes::from),
        Some([2, bytes @ ..]) => postcard::from_bytes(bytes),
        Some(_) => return Err(ReplayError::NewerShapes),
    };
    stored.map(load).map_err(|_| ReplayError::DamagedShapes)
}

fn load(stored: v2::Changes) -> Changes {
    let surface = |surface| match surface {
        v2::Surface::Mesh(v1::Mesh { vertices, triangles }) => Surface::Mesh(Mesh { vertices, triangles }),
        v2::Surface::Heights { heights, columns, spacing, holes } => {
            Surface::Heights(Heights { heights, columns, spacing, holes })
        }
    };
    let visual = |v2::Visual { body, position, rotation, geometry, colour }| DrawnVisual {
        body: load_id(body),
        position,
        rotation,
        geometry: load_geometry(geometry),
        colour,
    };
    let joint = |v2::Joint { name, bodies, anchors, axis, is_angular }| {
        let name = match name {
            v2::JointName::Plain(id) => JointName::Plain(load_id(id)),
            v2::JointName::OfLink(name) => JointName::OfLink(name),
        };
        DrawnJoint { name, bodies: bodies.map(load_id), anchors, axis, is_angular }
    };
    let (removed, samples) = (stored.removed_joints, stored.joint_samples);
    Changes {
        surfaces: map(stored.surfaces, surface),
        removed: map(stored.removed, load_id),
        added: map(stored.added, load_shape),
        visuals: map(stored.visuals, visual),
        joints: JointChanges { added: map(stored.added_joints, joint), removed, samples },
        gravity: stored.gravity,
        unreported: map(stored.unreported, load_id),
    }
}

fn map<T, U>(list: Vec<T>, convert: impl FnMut(T) -> U) -> Vec<U> {
    list.into_iter().map(convert).collect()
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
    let geometry = store_geometry(shape.geometry);
    let DrawnShape { id, body, is_trigger, position, rotation, .. } = shape;
    v1::Shape { id: store_id(id), body: store_id(body), body_kind, is_trigger, position, rotation, geometry }
}

fn load_shape(shape: v1::Shape) -> DrawnShape {
    let body_kind = match shape.body_kind {
        v1::BodyKind::Static => BodyKind::Static,
        v1::BodyKind::Kinematic => BodyKind::Kinematic,
        v1::BodyKind::Dynamic => BodyKind::Dynamic,
    };
    let geometry = load_geometry(shape.geometry);
    let v1::Shape { id, body, is_trigger, position, rotation, .. } = shape;
    DrawnShape { id: load_id(id), body: load_id(body), body_kind, is_trigger, position, rotation, geometry }
}

fn store_geometry(geometry: DrawnGeometry) -> v1::Geometry {
    match geometry {
        DrawnGeometry::Cuboid { half_extents } => v1::Geometry::Cuboid { half_extents },
        DrawnGeometry::Capsule { radius, half_height } => v1::Geometry::Capsule { radius, half_height },
        DrawnGeometry::Cylinder { radius, half_height } => v1::Geometry::Cylinder { radius, half_height },
        DrawnGeometry::Plane { normal } => v1::Geometry::Plane { normal },
        DrawnGeometry::Mesh(index) => v1::Geometry::Mesh(index),
    }
}

fn load_geometry(geometry: v1::Geometry) -> DrawnGeometry {
    match geometry {
        v1::Geometry::Cuboid { half_extents } => DrawnGeometry::Cuboid { half_extents },
        v1::Geometry::Capsule { radius, half_height } => DrawnGeometry::Capsule { radius, half_height },
        v1::Geometry::Cylinder { radius, half_height } => DrawnGeometry::Cylinder { radius, half_height },
        v1::Geometry::Plane { normal } => DrawnGeometry::Plane { normal },
        v1::Geometry::Mesh(index) => DrawnGeometry::Mesh(index),
    }
}
