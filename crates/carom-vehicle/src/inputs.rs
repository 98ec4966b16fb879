//! What a vehicle is told of its body and of the ground, for one step. Vectors are along the world's axes.

use carom_core::Velocity;
use carom_math::{Mat3, Real, Rotation, Vec3};

/// The body that the wheels are on.
#[derive(Clone, Copy, Debug)]
pub struct Chassis {
    pub(crate) mass: Real,
    inverse_mass: Vec3,
    inverse_inertia: Mat3,
    pub(crate) rotation: Rotation,
    velocity: Velocity,
}

impl Chassis {
    /// From its mass in kg, its inverse mass along each axis, its inverse inertia about its centre of mass, the rotation of its own frame,
    /// and the velocity that it would end the step with if it had no wheels.
    pub fn new(mass: Real, inverse_mass: Vec3, inverse_inertia: Mat3, rotation: Rotation, velocity: Velocity) -> Self {
        Self { mass, inverse_mass, inverse_inertia, rotation, velocity }
    }

    pub(crate) fn velocity_at(&self, arm: Vec3) -> Vec3 {
        self.velocity.linear + self.velocity.angular.cross(&arm)
    }

    pub(crate) fn apply(&mut self, arm: Vec3, impulse: Vec3) {
        self.velocity.linear += impulse.component_mul(&self.inverse_mass);
        self.velocity.angular += self.inverse_inertia * arm.cross(&impulse);
    }

    /// The speed that a unit impulse along a unit vector gives its own point, along that vector.
    pub(crate) fn response(&self, arm: Vec3, along: Vec3) -> Real {
        let moment = arm.cross(&along);
        along.component_mul(&self.inverse_mass).dot(&along) + moment.dot(&(self.inverse_inertia * moment))
    }
}

/// The ground under a wheel.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Ground {
    pub(crate) arm: Vec3,
    pub(crate) normal: Vec3,
    pub(crate) length: Real,
    pub(crate) friction: [Real; 2],
    pub(crate) velocity: Vec3,
    pub(crate) inverse_mass: Real,
}

impl Ground {
    /// Ground that stays still. `arm` is from the body's centre of mass to where the wheel touches, `normal` is of unit length, and `length` is
    /// how far the suspension is extended. `friction` is the static coefficient and the dynamic one.
    pub fn new(arm: Vec3, normal: Vec3, length: Real, friction: [Real; 2]) -> Self {
        Self { arm, normal, length, friction, velocity: Vec3::zeros(), inverse_mass: 0.0 }
    }

    /// Sets the velocity of its point, and a bound on the speed that a unit impulse gives that, in 1/kg.
    pub fn moving(self, velocity: Vec3, inverse_mass: Real) -> Self {
        Self { velocity, inverse_mass, ..self }
    }
}
