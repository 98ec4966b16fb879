//! What drives one joint of an articulation.

/// What drives one hinge or slide: a force of `force` + `stiffness` × (`position` − x) + `damping` × (`velocity` − v).
///
/// It is implicit, so any gains are stable. The default drives nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Drive {
    pub(super) position: f64,
    pub(super) velocity: f64,
    pub(super) force: f64,
    pub(super) stiffness: f64,
    pub(super) damping: f64,
    pub(super) max_force: Option<f64>,
}

impl Drive {
    /// A PD controller that aims for a position.
    pub fn position(position: f64, stiffness: f64, damping: f64) -> Self {
        Self { position, stiffness, damping, ..Self::default() }
    }

    /// One that aims for a velocity.
    pub fn velocity(velocity: f64, damping: f64) -> Self {
        Self { velocity, damping, ..Self::default() }
    }

    /// A steady force, in N or N·m.
    pub fn force(force: f64) -> Self {
        Self { force, ..Self::default() }
    }

    /// Sets the position that its stiffness aims for.
    pub fn with_position(self, position: f64) -> Self {
        Self { position, ..self }
    }

    /// Sets its stiffness and its damping.
    pub fn with_gains(self, stiffness: f64, damping: f64) -> Self {
        Self { stiffness, damping, ..self }
    }

    /// Its stiffness and its damping.
    pub fn gains(&self) -> [f64; 2] {
        [self.stiffness, self.damping]
    }

    /// Sets the velocity that its damping aims for.
    pub fn with_velocity(self, velocity: f64) -> Self {
        Self { velocity, ..self }
    }

    /// Sets the force that it adds.
    pub fn with_force(self, force: f64) -> Self {
        Self { force, ..self }
    }

    /// Replaces those of its position, its velocity, its force and its greatest force that are given.
    #[doc(hidden)]
    pub fn changed(self, [position, velocity, force, max_force]: [Option<f64>; 4]) -> Self {
        Self {
            position: position.unwrap_or(self.position),
            velocity: velocity.unwrap_or(self.velocity),
            force: force.unwrap_or(self.force),
            max_force: max_force.or(self.max_force),
            ..self
        }
    }

    /// Sets the most force that it gives in all. The default is the [joint's own](crate::LinkJoint::max_force).
    pub fn max_force(self, max_force: f64) -> Self {
        Self { max_force: Some(max_force), ..self }
    }
}
