//! The result of a move.

use carom_math::{PreciseVec3, Real, Vec3};
use carom_pipeline::Hit;

/// The result of one [`drive`](crate::CharacterController::drive). Vectors are in the world frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Movement {
    pub(crate) position: PreciseVec3,
    pub(crate) velocity: Vec3,
    pub(crate) ground_velocity: Vec3,
    pub(crate) ground_turn: Real,
    pub(crate) ground: Option<Hit>,
    pub(crate) is_crushed: bool,
    pub(crate) hits: Vec<Hit>,
}

impl Movement {
    /// Where the body's origin will be after the step, in metres.
    pub fn position(&self) -> Vec3 {
        self.position.cast()
    }

    /// The same in double precision.
    pub fn precise_position(&self) -> PreciseVec3 {
        self.position
    }

    /// The velocity that was asked for, less what walls, ceilings and the ground stopped and with any shove, in m/s. Add gravity to its
    /// upward part for the next move.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// Whether it ends on ground that it can stand on.
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    /// The ground that it ends on.
    pub fn ground(&self) -> Option<Hit> {
        self.ground
    }

    /// The velocity at which the ground carries it, in m/s. Add it to a jump to keep a platform's momentum.
    pub fn ground_velocity(&self) -> Vec3 {
        self.ground_velocity
    }

    /// The angle by which the ground turns about its up axis in the step, in radians. The body is not turned.
    pub fn ground_turn(&self) -> Real {
        self.ground_turn
    }

    /// Whether something has moved into it, and it has no room to give way.
    pub fn is_crushed(&self) -> bool {
        self.is_crushed
    }

    /// What it ran into, in order. Their distances mean nothing.
    pub fn hits(&self) -> &[Hit] {
        &self.hits
    }
}
