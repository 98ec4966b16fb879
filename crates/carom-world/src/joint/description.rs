//! A joint before it is added to a world.

use carom_core::Placement;
use carom_core::{BodyId, InvalidValue, check};
use carom_math::{Pose, PreciseVec3, RawRotation, Real, Rotation, Vec3};

use super::axes::JointAxes;
use super::freedom::{Freedom, Motor, Spring};
use super::kind::{JointAxis, JointKind};
use crate::error::Error;

#[derive(Clone, Copy, Debug)]
enum Orientation {
    Axis(Vec3),
    Rotation(RawRotation),
}

/// A joint to add to a world. Its values are checked by [`World::add_joint`](crate::World::add_joint).
///
/// It ties a frame on its second body to a frame on its first. Positions are those of the second frame in the first.
/// The anchor and the axis are given in the world, with the bodies where they are when the joint is added, so every
/// position starts as zero. To join a body to the world, join it to a static body, which needs no shape.
#[derive(Clone, Debug)]
#[must_use]
pub struct Joint {
    pub(super) bodies: [BodyId; 2],
    anchors: Option<[PreciseVec3; 2]>,
    orientation: Option<Orientation>,
    local_frames: Option<[Pose; 2]>,
    pub(super) axes: JointAxes,
    pub(super) break_thresholds: [Option<Real>; 2],
    pub(super) collide: bool,
    pub(super) user_data: u64,
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident $kind:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(first: BodyId, second: BodyId) -> Self {
            Self::new(JointKind::$kind, first, second)
        }
    )*};
}

impl Joint {
    /// A joint of this kind, at the second body's origin and along the world's x.
    pub fn new(kind: JointKind, first: BodyId, second: BodyId) -> Self {
        Self {
            bodies: [first, second],
            anchors: None,
            orientation: None,
            local_frames: None,
            axes: JointAxes::new(kind),
            break_thresholds: [None; 2],
            collide: false,
            user_data: 0,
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
        /// A rod between two [anchors](Self::anchors), by default the bodies' origins. With limits, a spring or a
        /// motor it is a rope, a spring or a ram in place of that.
        distance Distance;
        /// A joint whose axes are locked until they are [freed](Self::free).
        six_axis SixAxis;
    }

    /// Sets where it is in the world, in metres.
    pub fn anchor(self, point: impl Into<Vec3>) -> Self {
        self.precise_anchor(point.into().cast::<f64>())
    }

    /// Sets that in double precision.
    pub fn precise_anchor(self, point: impl Into<PreciseVec3>) -> Self {
        Self { anchors: Some([point.into(); 2]), ..self }
    }

    /// Sets a point of the world for each body. Unless the joint lets them be apart, they are pulled together.
    pub fn anchors(self, on_first: impl Into<Vec3>, on_second: impl Into<Vec3>) -> Self {
        self.precise_anchors(on_first.into().cast::<f64>(), on_second.into().cast::<f64>())
    }

    /// Sets those in double precision.
    pub fn precise_anchors(self, on_first: impl Into<PreciseVec3>, on_second: impl Into<PreciseVec3>) -> Self {
        Self { anchors: Some([on_first.into(), on_second.into()]), ..self }
    }

    /// Sets its x in the world, from a vector of any length but zero. y and z are the world's, turned the least way.
    pub fn axis(self, direction: impl Into<Vec3>) -> Self {
        Self { orientation: Some(Orientation::Axis(direction.into())), ..self }
    }

    /// Sets all three of its axes in the world, in place of [`axis`](Self::axis), as a quaternion `[x, y, z, w]`.
    pub fn rotation(self, rotation: impl Into<RawRotation>) -> Self {
        Self { orientation: Some(Orientation::Rotation(rotation.into())), ..self }
    }

    /// Sets its frame in each body's own, as PhysX and URDF do. It can then have no anchor, axis or rotation.
    pub fn local_frames(self, on_first: Pose, on_second: Pose) -> Self {
        Self { local_frames: Some([on_first, on_second]), ..self }
    }

    /// Sets the least and the greatest position along its [main axis](JointKind).
    pub fn limits(mut self, min: Real, max: Real) -> Self {
        self.axes.edit_main(|freedom| freedom.limits(min, max));
        self
    }

    /// Gives its main axis a spring.
    pub fn spring(mut self, spring: Spring) -> Self {
        self.axes.edit_main(|freedom| freedom.spring(spring));
        self
    }

    /// Gives its main axis a motor.
    pub fn motor(mut self, motor: Motor) -> Self {
        self.axes.edit_main(|freedom| freedom.motor(motor));
        self
    }

    /// Says what acts along any axis that its kind allows. On a six-axis joint, it also frees that axis.
    pub fn free(mut self, axis: JointAxis, freedom: Freedom) -> Self {
        self.axes.set(axis, Some(freedom));
        self
    }

    /// Keeps the swing inside an elliptical cone, with these half angles about y and about z, from 0.001 to π.
    pub fn cone(mut self, about_y: Real, about_z: Real) -> Self {
        self.axes.cone = Some([about_y, about_z]);
        self
    }

    /// Makes it break after a step in which the size of its [force](crate::JointRef::force) is above this, in newtons.
    pub fn break_force(self, newtons: Real) -> Self {
        Self { break_thresholds: [Some(newtons), self.break_thresholds[1]], ..self }
    }

    /// Makes it break after a step in which the size of its [torque](crate::JointRef::torque) is above this, in N·m.
    pub fn break_torque(self, newton_metres: Real) -> Self {
        Self { break_thresholds: [self.break_thresholds[0], Some(newton_metres)], ..self }
    }

    /// Sets whether its two bodies still collide with each other. By default they do not.
    pub fn collide(self, collide: bool) -> Self {
        Self { collide, ..self }
    }

    /// Sets a number that Carom only keeps and reports.
    pub fn user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }

    /// Its frames in the bodies' own, for bodies at these poses.
    pub(super) fn frames(&self, bodies: [Placement; 2]) -> Result<[Placement; 2], Error> {
        if let Some([first, second]) = self.local_frames {
            if self.anchors.is_some() || self.orientation.is_some() {
                let twice = "a joint with local frames can have no anchor, axis or rotation";
                return Err(InvalidValue::Inconsistent(twice).into());
            }
            return checked_frames([first, second]);
        }
        let rotation = match self.orientation {
            None => Rotation::identity(),
            Some(Orientation::Rotation(rotation)) => check::rotation("a joint's rotation", rotation)?,
            Some(Orientation::Axis(axis)) => rotation_from_x(check::unit("a joint's axis", axis)?),
        };
        let origins = bodies.map(|body| body.precise_position());
        let anchors =
            self.anchors.unwrap_or(if self.axes.kind == JointKind::Distance { origins } else { [origins[1]; 2] });
        let local = |side: usize| {
            Ok::<_, Error>(
                bodies[side].to_local(&Placement::new(check::precise("a joint's anchor", anchors[side])?, rotation)),
            )
        };
        Ok([local(0)?, local(1)?])
    }
}

pub(super) fn checked_frames([first, second]: [Pose; 2]) -> Result<[Placement; 2], Error> {
    let checked = |frame: Pose| check::pose(frame.translation.vector, frame.rotation.into()).map(Placement::from);
    Ok([checked(first)?, checked(second)?])
}

/// The least turn that takes x to a unit vector.
fn rotation_from_x(to: Vec3) -> Rotation {
    // Near −x, 1 + x cancels, and is the same as (y² + z²) / (1 − x).
    let scalar = if to.x < 0.0 { (to.y * to.y + to.z * to.z) / (1.0 - to.x) } else { 1.0 + to.x };
    let half_turn = || RawRotation::from([0.0, 1.0, 0.0, 0.0]).normalized();
    RawRotation::from([0.0, -to.z, to.y, scalar]).normalized().or_else(half_turn).unwrap_or_default()
}
