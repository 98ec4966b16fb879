//! Every body's state, in flat vectors by index.
//!
//! **A dynamic body's placement is at its centre of mass, along its principal axes**, and its colliders are placed
//! relative to that. Any other body's is its own frame. Users see only the body's own frame.

use bytemuck::Zeroable;
use carom_core::{BodyId, BodyKind, DenseSet, Placement, Slots, Velocity, check, put};
use carom_math::nalgebra::Matrix3;
use carom_math::{Pose, Real, Rotation, Vec3};
use carom_solver::{Force, LockedAxes, MAX_SPEED, Mass};

use super::Principal;
use crate::Error;

/// The settings that shape a dynamic body's free motion.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    pub(crate) linear_damping: Real,
    pub(crate) angular_damping: Real,
    pub(crate) gravity_scale: Real,
    pub(crate) locks: LockedAxes,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { linear_damping: 0.0, angular_damping: 0.0, gravity_scale: 1.0, locks: LockedAxes::empty() }
    }
}

impl Tuning {
    pub(crate) fn checked(self) -> Result<Self, Error> {
        check::within("linear damping", self.linear_damping, 0.0, MAX_SPEED)?;
        check::within("angular damping", self.angular_damping, 0.0, MAX_SPEED)?;
        check::within("a gravity scale", self.gravity_scale, -MAX_SPEED, MAX_SPEED)?;
        Ok(self)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyRecord {
    /// Up to date while the body is dynamic.
    pub(crate) principal: Principal,
    pub(crate) tuning: Tuning,
    /// How far its shapes extend from its centre of mass.
    pub(crate) reach: Real,
    pub(crate) kind: BodyKind,
    pub(crate) set_aside: bool,
}

impl BodyRecord {
    /// The frame of the placement, in the body's own.
    pub(crate) fn anchor(&self) -> Pose {
        if self.kind == BodyKind::Dynamic { self.principal.frame } else { Pose::identity() }
    }

    /// In the world frame, for a placement with this rotation. It is zero about a locked axis.
    pub(crate) fn inverse_inertia(&self, rotation: Rotation) -> Matrix3<f64> {
        let (axes, moments) =
            (rotation.to_rotation_matrix().into_inner().cast::<f64>(), self.principal.moments.cast::<f64>());
        if !self.tuning.locks.intersects(LockedAxes::ANGULAR) {
            return axes * Matrix3::from_diagonal(&moments.map(f64::recip)) * axes.transpose();
        }
        // A locked axis gets the row and the column of the identity, so that it takes no part.
        let free = Matrix3::from_diagonal(&self.tuning.locks.apply(Vec3::zeros(), Vec3::repeat(1.0)).1.cast::<f64>());
        let inertia =
            free * axes * Matrix3::from_diagonal(&moments) * axes.transpose() * free + (Matrix3::identity() - free);
        inertia.try_inverse().unwrap_or_default() * free
    }

    /// The velocity that the body is allowed, of a finite one that was asked for.
    pub(crate) fn allowed_velocity(&self, linear: Vec3, angular: Vec3) -> Result<Velocity, Error> {
        let velocity = Velocity::new(
            check::bounded("a linear velocity", linear)?,
            check::bounded("an angular velocity", angular)?,
        );
        match self.kind {
            BodyKind::Static if !velocity.is_zero() => Err(Error::WrongKind { what: "a velocity", kind: self.kind }),
            BodyKind::Dynamic => {
                let (linear, angular) = self.tuning.locks.apply(linear, angular);
                Ok(Velocity::new(linear, angular))
            }
            _ => Ok(velocity),
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Bodies {
    pub(crate) slots: Slots<BodyId>,
    pub(crate) records: Vec<BodyRecord>,
    pub(crate) placements: Vec<Placement>,
    pub(crate) velocities: Vec<Velocity>,
    pub(crate) masses: Vec<Mass>,
    pub(crate) forces: Vec<Force>,
    /// The bodies whose forces are not zero.
    pub(crate) forced: DenseSet,
    pub(crate) awake_kinematic: DenseSet,
}

carom_core::clone_reusing_memory!(Bodies {
    slots,
    records,
    placements,
    velocities,
    masses,
    forces,
    forced,
    awake_kinematic
});

impl Bodies {
    /// Its index must be a removed body's, or the next unused one.
    pub(super) fn put(&mut self, index: u32, record: BodyRecord, placement: Pose, velocity: Velocity) {
        put(&mut self.records, index, record);
        put(&mut self.placements, index, Placement::from(placement));
        put(&mut self.velocities, index, velocity);
        put(&mut self.masses, index, Mass::zeroed());
        put(&mut self.forces, index, Force::default());
    }

    /// The body's own frame, in the world.
    pub(crate) fn pose(&self, body: u32) -> Pose {
        self.placements[body as usize].pose() * self.records[body as usize].anchor().inverse()
    }

    /// Brings the solver's view of a body into line with its record.
    pub(crate) fn update_mass(&mut self, body: u32) {
        let BodyRecord { principal, tuning, reach, .. } = self.records[body as usize];
        self.masses[body as usize] = Mass::new(principal.mass, principal.moments, reach)
            .damping(tuning.linear_damping, tuning.angular_damping)
            .gravity_scale(tuning.gravity_scale)
            .locked(tuning.locks);
    }

    pub(crate) fn clear_forces(&mut self) {
        while let Some(body) = self.forced.pop() {
            self.forces[body as usize] = Force::default();
        }
    }
}
