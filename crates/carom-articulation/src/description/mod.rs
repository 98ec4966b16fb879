//! A tree as its user gives it. Its parts refer to each other by name, and are checked by [`Tree::new`](crate::Tree::new).

mod actuator;
mod joint;

pub use self::actuator::{Actuator, Tendon, Transmission};
pub use self::joint::{LinkJoint, LinkJointKind, Passive};
use crate::{Inertia, Isometry, Medium};

/// All that makes a [`Tree`](crate::Tree).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// Each comes after its parent. Joints are numbered in this order too.
    pub links: Vec<TreeLink>,
    /// Sums of joint positions.
    pub tendons: Vec<Tendon>,
    /// What turns controls into forces.
    pub actuators: Vec<Actuator>,
    /// What the links move through.
    pub medium: Medium,
}

/// A rigid part of a tree.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TreeLink {
    /// Unique among the links.
    pub name: String,
    /// With none it hangs from the world.
    pub parent: Option<String>,
    /// Its frame in its parent's, while its joints are at their reference positions.
    pub pose: Isometry,
    /// In its own frame. It may be zero, if something beyond it has mass.
    pub inertia: Inertia,
    /// Each moves the frame that those before it have left. With none it is welded to its parent.
    pub joints: Vec<LinkJoint>,
}

impl TreeLink {
    /// One that is welded to the world at the origin, and has no mass.
    pub fn new(name: impl Into<String>) -> Self {
        let (pose, inertia) = (Isometry::identity(), Inertia::default());
        Self { name: name.into(), parent: None, pose, inertia, joints: Vec::new() }
    }
}
