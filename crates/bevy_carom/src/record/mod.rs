//! What the plugin remembers of its entities: their components as they were last applied, and their parts in the engine.

mod materials;
pub(crate) mod parts;

use std::collections::BTreeSet;

use bevy_ecs::entity::EntityIndexSet;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use carom::{BodyId, JointId, PairFlags, ShapeId};

use self::materials::Materials;
use self::parts::Parts;
use crate::body::RigidBody;
use crate::collider::{Collider, CollisionLayers, Density, Friction, Restitution};

/// What the engine has been told of an entity that has physics, or is above one that has.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Record {
    pub(crate) parts: Parts,
    pub(crate) body: Option<BodyRecord>,
    pub(crate) shape: Option<ShapeRecord>,
    pub(crate) joint: Option<JointId>,
}

impl Record {
    pub(crate) fn body_id(&self) -> Option<BodyId> {
        self.body.as_ref().map(|body| body.id)
    }

    pub(crate) fn shape_id(&self) -> Option<ShapeId> {
        self.shape.as_ref().map(|shape| shape.id)
    }

    pub(crate) fn ids(&self) -> (Option<BodyId>, Option<ShapeId>, Option<JointId>) {
        (self.body_id(), self.shape_id(), self.joint)
    }
}

/// The plugin's state that belongs to no one entity. It is small, and a snapshot copies it whole.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ledger {
    pub(crate) materials: Materials,
    /// Joints whose bodies are not both there.
    pub(crate) waiting: EntityIndexSet,
    pub(crate) animated: EntityIndexSet,
    /// Bodies under a body that moves itself.
    pub(crate) carried: BTreeSet<Entity>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BodyRecord {
    pub(crate) id: BodyId,
    pub(crate) kind: RigidBody,
    /// Its ancestors' transforms, which move it when they change. It has none if one of them is a body that moves itself.
    pub(crate) frame: Option<Transform>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ShapeRecord {
    pub(crate) id: ShapeId,
    pub(crate) settings: ShapeSettings,
}

/// A collider with what it inherits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ShapeSettings {
    pub(crate) body: BodyId,
    pub(crate) collider: Collider,
    /// In its body's frame, which has no scale.
    pub(crate) local: Transform,
    pub(crate) surface: (Option<Friction>, Option<Restitution>),
    pub(crate) density: Density,
    pub(crate) layers: CollisionLayers,
    pub(crate) reports: PairFlags,
    pub(crate) is_sensor: bool,
    pub(crate) is_enabled: bool,
}
