//! The timestep and the names with which a recording starts.

use std::collections::BTreeMap;

use carom_core::{BodyId, JointId, ShapeId};
use carom_math::Real;

/// What a recording says of its run before the first step.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Header {
    pub(super) timestep: Real,
    pub(super) bodies: BTreeMap<BodyId, String>,
    pub(super) shapes: BTreeMap<ShapeId, String>,
    pub(super) joints: BTreeMap<JointId, String>,
}

impl Header {
    /// For a run whose steps are this many seconds long, with no names.
    pub fn new(timestep: Real) -> Self {
        Self { timestep, bodies: BTreeMap::new(), shapes: BTreeMap::new(), joints: BTreeMap::new() }
    }

    /// Adds names for bodies.
    pub fn name_bodies(mut self, names: impl IntoIterator<Item = (BodyId, impl Into<String>)>) -> Self {
        self.bodies.extend(names.into_iter().map(|(id, name)| (id, name.into())));
        self
    }

    /// Adds names for shapes.
    pub fn name_shapes(mut self, names: impl IntoIterator<Item = (ShapeId, impl Into<String>)>) -> Self {
        self.shapes.extend(names.into_iter().map(|(id, name)| (id, name.into())));
        self
    }

    /// Adds names for joints.
    pub fn name_joints(mut self, names: impl IntoIterator<Item = (JointId, impl Into<String>)>) -> Self {
        self.joints.extend(names.into_iter().map(|(id, name)| (id, name.into())));
        self
    }

    /// The length of a step, in seconds.
    pub fn timestep(&self) -> Real {
        self.timestep
    }

    /// The name of a body, if it has one.
    pub fn body_name(&self, id: BodyId) -> Option<&str> {
        self.bodies.get(&id).map(String::as_str)
    }

    /// The name of a shape, if it has one.
    pub fn shape_name(&self, id: ShapeId) -> Option<&str> {
        self.shapes.get(&id).map(String::as_str)
    }

    /// The name of a joint, if it has one.
    pub fn joint_name(&self, id: JointId) -> Option<&str> {
        self.joints.get(&id).map(String::as_str)
    }

    /// The bodies that have names.
    pub fn bodies(&self) -> impl Iterator<Item = (BodyId, &str)> {
        self.bodies.iter().map(|(&id, name)| (id, name.as_str()))
    }

    /// The shapes that have names.
    pub fn shapes(&self) -> impl Iterator<Item = (ShapeId, &str)> {
        self.shapes.iter().map(|(&id, name)| (id, name.as_str()))
    }
}
