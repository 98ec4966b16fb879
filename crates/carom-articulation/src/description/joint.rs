//! A joint between a link and its parent.

use crate::Vector;

/// How a joint lets its link move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkJointKind {
    /// It turns about the axis, right-handed. Its position is in radians.
    Hinge,
    /// It moves along the axis. Its position is in metres.
    Slide,
    /// It turns every way. Its position is a quaternion `[x, y, z, w]`, and its velocity is along the link's own axes.
    Ball,
    /// It floats. Its position is the link's place in the world and then its quaternion. Its velocity is that of the link's
    /// origin along the world's axes, and then its angular velocity along its own.
    Free,
}

impl LinkJointKind {
    /// How many numbers its position has.
    pub fn position_count(self) -> usize {
        [1, 1, 4, 7][self as usize]
    }

    /// How many degrees of freedom it has.
    pub fn velocity_count(self) -> usize {
        [1, 1, 3, 6][self as usize]
    }
}

/// What acts on a joint or a tendon of its own accord. A force is in N·m where the position is an angle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Passive {
    /// The least and the greatest position, which may be infinite. A ball joint may turn by the second from its rest.
    pub limits: [f64; 2],
    /// The force of its spring, for each unit of position.
    pub stiffness: f64,
    /// Where the spring is slack. A ball or a free joint's is slack where the link starts.
    pub rest: f64,
    /// The force of its damper, for each unit of speed.
    pub damping: f64,
    /// The force of dry friction.
    pub friction: f64,
}

impl Default for Passive {
    fn default() -> Self {
        Self { limits: [f64::NEG_INFINITY, f64::INFINITY], stiffness: 0.0, rest: 0.0, damping: 0.0, friction: 0.0 }
    }
}

/// Gives a type with a `passive` field its setters.
macro_rules! passive_setters {
    () => {
        /// Sets the least and the greatest position. See [`Passive::limits`].
        pub fn limits(mut self, lower: f64, upper: f64) -> Self {
            self.passive.limits = [lower, upper];
            self
        }

        /// Gives it a spring that is slack at `rest`.
        pub fn spring(mut self, stiffness: f64, rest: f64) -> Self {
            (self.passive.stiffness, self.passive.rest) = (stiffness, rest);
            self
        }

        /// Sets the force that resists each unit of speed.
        pub fn damping(mut self, damping: f64) -> Self {
            self.passive.damping = damping;
            self
        }

        /// Sets the force of dry friction.
        pub fn friction(mut self, force: f64) -> Self {
            self.passive.friction = force;
            self
        }
    };
}
pub(super) use passive_setters;

/// A joint between a link and its parent.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct LinkJoint {
    /// Unique among the joints.
    pub name: String,
    /// How it moves.
    pub kind: LinkJointKind,
    /// In the link's frame, of any length but zero.
    pub axis: Vector,
    /// The point that it turns about, in the link's frame, in metres.
    pub anchor: Vector,
    /// The position that a hinge or a slide has when the link is at its given pose.
    pub reference: f64,
    /// The inertia of a motor's rotor times the square of its gear ratio, in kg·m² or kg.
    pub armature: f64,
    /// The most force that its drive and its actuators can each give.
    pub max_force: f64,
    /// Its limits, spring, damper and friction.
    pub passive: Passive,
}

impl LinkJoint {
    /// One of this kind, along z at the link's origin.
    pub fn new(name: impl Into<String>, kind: LinkJointKind) -> Self {
        Self {
            name: name.into(),
            kind,
            axis: Vector::z(),
            anchor: Vector::zeros(),
            reference: 0.0,
            armature: 0.0,
            max_force: f64::INFINITY,
            passive: Passive::default(),
        }
    }

    /// One that turns about an axis of the link.
    pub fn hinge(name: impl Into<String>, axis: impl Into<Vector>) -> Self {
        Self { axis: axis.into(), ..Self::new(name, LinkJointKind::Hinge) }
    }

    /// One that moves along an axis of the link.
    pub fn slide(name: impl Into<String>, axis: impl Into<Vector>) -> Self {
        Self { axis: axis.into(), ..Self::new(name, LinkJointKind::Slide) }
    }

    /// One that turns every way.
    pub fn ball(name: impl Into<String>) -> Self {
        Self::new(name, LinkJointKind::Ball)
    }

    /// One that lets a link float. It must be the link's only joint, and no joint may move the link's parent.
    pub fn free(name: impl Into<String>) -> Self {
        Self::new(name, LinkJointKind::Free)
    }

    /// Sets the point that it turns about, in the link's frame.
    pub fn anchor(self, anchor: impl Into<Vector>) -> Self {
        Self { anchor: anchor.into(), ..self }
    }

    /// Sets the inertia that it has of its own.
    pub fn armature(self, armature: f64) -> Self {
        Self { armature, ..self }
    }

    /// Sets the most force that it can be driven with.
    pub fn max_force(self, max_force: f64) -> Self {
        Self { max_force, ..self }
    }

    passive_setters!();
}
