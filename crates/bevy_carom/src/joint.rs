//! The component of a joint.

use bevy_ecs::prelude::*;
use bevy_math::{Isometry3d, Vec3};
use carom::{Freedom, JointAxis, JointKind, Motor, Spring};

/// Where a joint is. A change to any of this makes the joint anew.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mounting {
    pub(crate) kind: JointKind,
    pub(crate) anchors: [Option<Vec3>; 2],
    pub(crate) axis: Vec3,
    pub(crate) frames: Option<[Isometry3d; 2]>,
}

/// Joins two bodies, once both are there. It can be on either of them or on an entity of its own, and is removed if it breaks.
///
/// It is made with the bodies as they then stand, so its position starts as zero. Points are in a body's own frame, in metres, whatever
/// its scale. The public fields can be changed while it acts.
#[derive(Component, Clone, Debug, PartialEq)]
#[must_use]
pub struct Joint {
    #[entities]
    pub(crate) bodies: [Entity; 2],
    pub(crate) mounting: Mounting,
    /// The least and the greatest position along its main axis.
    pub limits: Option<[f32; 2]>,
    /// The motor on its main axis.
    pub motor: Option<Motor>,
    /// The spring on its main axis.
    pub spring: Option<Spring>,
    /// What acts along other axes. On a six-axis joint, these are the axes that are free.
    pub freedoms: Vec<(JointAxis, Freedom)>,
    /// The half angles about y and z of a cone that holds its swing.
    pub cone: Option<[f32; 2]>,
    /// In newtons.
    pub break_force: Option<f32>,
    /// In N·m.
    pub break_torque: Option<f32>,
    /// Whether its two bodies collide. By default they do not.
    pub collide: bool,
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident $kind:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(first: Entity, second: Entity) -> Self {
            Self::new(JointKind::$kind, first, second)
        }
    )*};
}

impl Joint {
    /// A joint of this kind, at the second body's origin and along the first body's x.
    pub fn new(kind: JointKind, first: Entity, second: Entity) -> Self {
        Self {
            bodies: [first, second],
            mounting: Mounting { kind, anchors: [None; 2], axis: Vec3::X, frames: None },
            limits: None,
            motor: None,
            spring: None,
            freedoms: Vec::new(),
            cone: None,
            break_force: None,
            break_torque: None,
            collide: false,
        }
    }

    kinds! {
        /// A weld.
        fixed Fixed;
        /// A ball and socket.
        spherical Spherical;
        /// A hinge.
        revolute Revolute;
        /// A slider.
        prismatic Prismatic;
        /// A rod between two [anchors](Self::anchors), by default the bodies' origins. With limits it is a rope.
        distance Distance;
    }

    /// Its two bodies.
    pub fn bodies(&self) -> [Entity; 2] {
        self.bodies
    }

    /// Sets where it is, in the first body's frame.
    pub fn anchor(mut self, on_first: Vec3) -> Self {
        self.mounting.anchors = [Some(on_first), None];
        self
    }

    /// Sets a point in each body's frame. Unless the joint lets them be apart, they are pulled together.
    pub fn anchors(mut self, on_first: Vec3, on_second: Vec3) -> Self {
        self.mounting.anchors = [Some(on_first), Some(on_second)];
        self
    }

    /// Sets the axis of a hinge or a slider, in the first body's frame.
    pub fn axis(mut self, on_first: Vec3) -> Self {
        self.mounting.axis = on_first;
        self
    }

    /// Sets its frame in each body's own, in place of anchors and an axis. How the bodies stand then does not matter.
    pub fn frames(mut self, on_first: Isometry3d, on_second: Isometry3d) -> Self {
        self.mounting.frames = Some([on_first, on_second]);
        self
    }

    /// Sets its limits.
    pub fn limits(self, min: f32, max: f32) -> Self {
        Self { limits: Some([min, max]), ..self }
    }

    /// Gives it a motor.
    pub fn motor(self, motor: Motor) -> Self {
        Self { motor: Some(motor), ..self }
    }

    /// Gives it a spring.
    pub fn spring(self, spring: Spring) -> Self {
        Self { spring: Some(spring), ..self }
    }

    /// Adds to its freedoms.
    pub fn free(mut self, axis: JointAxis, freedom: Freedom) -> Self {
        self.freedoms.push((axis, freedom));
        self
    }

    /// Sets its cone.
    pub fn cone(self, about_y: f32, about_z: f32) -> Self {
        Self { cone: Some([about_y, about_z]), ..self }
    }

    /// Sets the force that breaks it.
    pub fn break_force(self, newtons: f32) -> Self {
        Self { break_force: Some(newtons), ..self }
    }
}
