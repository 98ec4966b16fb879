//! A body before it is added to a world.

use carom_core::BodyKind;
use carom_geometry::MassProperties;
use carom_math::{PreciseVec3, RawRotation, Real, Vec3};
use carom_solver::LockedAxes;

use super::inertia::MassSource;
use super::store::MotionSettings;
use crate::shape::Shape;

/// A body to add to a world. Its values are checked by [`World::add_body`](crate::World::add_body).
///
/// Mass, damping, gravity scale and locks are kept by a body of any kind, and act while it is dynamic.
#[derive(Clone, Debug)]
#[must_use]
pub struct Body {
    pub(crate) kind: BodyKind,
    pub(crate) position: PreciseVec3,
    pub(crate) rotation: RawRotation,
    pub(crate) linear_velocity: Vec3,
    pub(crate) angular_velocity: Vec3,
    pub(crate) mass: MassSource,
    pub(crate) motion: MotionSettings,
    pub(crate) force_threshold: Option<Real>,
    pub(crate) ccd: bool,
    pub(crate) enabled: bool,
    pub(crate) asleep: bool,
    pub(crate) user_data: u64,
    pub(crate) shapes: Vec<Shape>,
}

impl Body {
    /// A body of this kind with no shapes, at rest at the origin.
    pub fn new(kind: BodyKind) -> Self {
        Self {
            kind,
            position: PreciseVec3::zeros(),
            rotation: RawRotation::IDENTITY,
            linear_velocity: Vec3::zeros(),
            angular_velocity: Vec3::zeros(),
            mass: MassSource::Densities,
            motion: MotionSettings::default(),
            force_threshold: None,
            ccd: false,
            enabled: true,
            asleep: false,
            user_data: 0,
            shapes: Vec::new(),
        }
    }

    /// A body that gravity, forces and contacts move.
    pub fn dynamic() -> Self {
        Self::new(BodyKind::Dynamic)
    }

    /// A body that moves at its own velocity, whatever it meets. It turns about its origin.
    pub fn kinematic() -> Self {
        Self::new(BodyKind::Kinematic)
    }

    /// A static body.
    pub fn fixed() -> Self {
        Self::new(BodyKind::Static)
    }

    /// Adds a shape.
    pub fn shape(mut self, shape: Shape) -> Self {
        self.shapes.push(shape);
        self
    }

    /// Sets where its origin is in the world, in metres.
    pub fn position(self, position: impl Into<Vec3>) -> Self {
        self.precise_position(position.into().cast::<f64>())
    }

    /// Sets that in double precision, which a body that starts far from the origin needs.
    pub fn precise_position(self, position: impl Into<PreciseVec3>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Sets its rotation, as a quaternion `[x, y, z, w]` of any length but zero.
    pub fn rotation(self, rotation: impl Into<RawRotation>) -> Self {
        Self { rotation: rotation.into(), ..self }
    }

    /// Sets the world velocity of its centre of mass, in m/s.
    pub fn linear_velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { linear_velocity: velocity.into(), ..self }
    }

    /// Sets its world angular velocity, in rad/s.
    pub fn angular_velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { angular_velocity: velocity.into(), ..self }
    }

    /// Sets its mass, in kg, spread as the densities of its shapes say.
    ///
    /// If every density is zero, it is spread evenly over its solid shapes. By default the densities give the mass too, and a body
    /// whose shapes have no mass is like a ball of 1 kg and 1 kg·m².
    pub fn mass(self, mass: Real) -> Self {
        Self { mass: MassSource::Total(mass), ..self }
    }

    /// Sets its mass, centre of mass and inertia in its own frame, whatever its shapes.
    pub fn mass_properties(self, properties: MassProperties) -> Self {
        Self { mass: MassSource::Given(properties), ..self }
    }

    /// Sets the rate, in 1/s, at which its linear velocity decays. The default is 0.
    pub fn linear_damping(mut self, rate: Real) -> Self {
        self.motion.linear_damping = rate;
        self
    }

    /// Sets the rate, in 1/s, at which its angular velocity decays. The default is 0.
    pub fn angular_damping(mut self, rate: Real) -> Self {
        self.motion.angular_damping = rate;
        self
    }

    /// Sets the factor on the gravity that it feels. The default is 1.
    pub fn gravity_scale(mut self, scale: Real) -> Self {
        self.motion.gravity_scale = scale;
        self
    }

    /// Sets the world axes along or about which it cannot move.
    pub fn locked_axes(mut self, axes: LockedAxes) -> Self {
        self.motion.locks = axes;
        self
    }

    /// Sets the normal force, in newtons, above which its pairs with the `NOTIFY_THRESHOLD_FORCE` flags report. Two
    /// bodies use the lesser of theirs. By default it has none, and a static body cannot have one.
    pub fn force_threshold(self, newtons: Real) -> Self {
        Self { force_threshold: Some(newtons), ..self }
    }

    /// Sets whether it has continuous collision detection: whether, while it is not static, it is swept along its path
    /// so that it passes through nothing. With a shader of your own, its pairs also need `DETECT_CCD_CONTACT`.
    pub fn ccd(self, ccd: bool) -> Self {
        Self { ccd, ..self }
    }

    /// Sets the speed, in m/s, that it never has more than between steps. By default there is none. Gravity and forces do not take
    /// it past that, but a blow may for the rest of its step.
    pub fn max_linear_speed(mut self, speed: Real) -> Self {
        self.motion.max_speeds[0] = Some(speed);
        self
    }

    /// Sets the angular speed, in rad/s, that it never has more than between steps.
    pub fn max_angular_speed(mut self, speed: Real) -> Self {
        self.motion.max_speeds[1] = Some(speed);
        self
    }

    /// Sets whether it may sleep. By default it may.
    pub fn may_sleep(mut self, may_sleep: bool) -> Self {
        self.motion.may_sleep = may_sleep;
        self
    }

    /// Sets whether it starts asleep, as it can if it is dynamic, has no velocity and may sleep. It stays where it is put until something
    /// wakes it, such as an awake body that it touches or a new joint.
    pub fn asleep(self, asleep: bool) -> Self {
        Self { asleep, ..self }
    }

    /// Sets whether it starts [enabled](crate::BodyMut::set_enabled). By default it does.
    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// Sets a number that Carom only keeps and reports.
    pub fn user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }
}
