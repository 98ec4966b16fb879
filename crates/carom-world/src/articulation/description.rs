//! An articulation before it is added to a world.

use carom_articulation::{Actuator, LinkJoint, Medium, Tendon};
use carom_math::{PreciseVec3, RawRotation, Vec3};

use crate::body::Body;

/// A rigid part of an articulation.
#[derive(Clone, Debug)]
#[must_use]
pub struct Link {
    pub(super) name: String,
    pub(super) parent: Option<String>,
    pub(super) body: Body,
    pub(super) joints: Vec<LinkJoint>,
}

impl Link {
    /// One with the shapes, the mass and the settings of a body, whose pose is taken in the parent's frame.
    ///
    /// Whatever the body's kind, the link is dynamic if a joint can move it, and static if none can. If the body has no mass of
    /// its own and none from its shapes, the link has none. The body must have no velocity and no locked axis.
    pub fn new(name: impl Into<String>, body: Body) -> Self {
        Self { name: name.into(), parent: None, body, joints: Vec::new() }
    }

    /// Hangs it from a link that was given before it. By default it hangs from the world.
    pub fn parent(self, name: impl Into<String>) -> Self {
        Self { parent: Some(name.into()), ..self }
    }

    /// Adds a joint, which moves the frame that those before it have left. With none the link is welded to its parent.
    pub fn joint(mut self, joint: LinkJoint) -> Self {
        self.joints.push(joint);
        self
    }
}

/// A tree of links in joint coordinates, to add to a world. Its joints never open, whatever the masses and the loads.
///
/// Its links collide with each other, unless they are welded together, have one link's joints between them, or are
/// [excluded](Self::exclude). Its parts refer to each other by name, and are checked by
/// [`World::add_articulation`](crate::World::add_articulation).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Articulation {
    pub(super) position: PreciseVec3,
    pub(super) rotation: Option<RawRotation>,
    pub(super) links: Vec<Link>,
    pub(super) tendons: Vec<Tendon>,
    pub(super) actuators: Vec<Actuator>,
    pub(super) medium: Medium,
    pub(super) exclusions: Vec<[String; 2]>,
}

impl Articulation {
    /// One with no links.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the origin of the frame in which the links with no parent are placed, in metres.
    pub fn position(self, position: impl Into<Vec3>) -> Self {
        self.precise_position(position.into().cast::<f64>())
    }

    /// Sets that in double precision.
    pub fn precise_position(self, position: impl Into<PreciseVec3>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Sets the rotation of that frame, as a quaternion `[x, y, z, w]` of any length but zero.
    pub fn rotation(self, rotation: impl Into<RawRotation>) -> Self {
        Self { rotation: Some(rotation.into()), ..self }
    }

    /// Adds a link. Joints are numbered in the order of their links.
    pub fn link(mut self, link: Link) -> Self {
        self.links.push(link);
        self
    }

    /// Adds a tendon, which may be one that has a joint [mimic](Tendon::mimic) another.
    pub fn tendon(mut self, tendon: Tendon) -> Self {
        self.tendons.push(tendon);
        self
    }

    /// Adds an actuator.
    pub fn actuator(mut self, actuator: Actuator) -> Self {
        self.actuators.push(actuator);
        self
    }

    /// Sets the fluid that its links move through. The default is a vacuum.
    pub fn medium(self, medium: Medium) -> Self {
        Self { medium, ..self }
    }

    /// Keeps two links from colliding.
    pub fn exclude(mut self, first: impl Into<String>, second: impl Into<String>) -> Self {
        self.exclusions.push([first.into(), second.into()]);
        self
    }
}
