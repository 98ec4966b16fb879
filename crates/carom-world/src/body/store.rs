//! The one owner of every body's data, in flat vectors by index. The pipeline and the solver borrow it for each call.
//!
//! **A dynamic body's placement is at its centre of mass, along its principal axes**, and its colliders are placed
//! relative to that. Any other body's placement is its own frame. Users see only the body's own frame.

use bytemuck::Zeroable;
use carom_core::{BodyId, BodyKind, DenseSet, Placement, Slots, Velocity, check, put};
use carom_math::nalgebra::Matrix3;
use carom_math::{Pose, Real, Rotation, Vec3};
use carom_pipeline::BodyTable;
use carom_solver::{Force, LockedAxes, MAX_SPEED, Mass};

use super::inertia::PrincipalInertia;
use crate::error::Error;

/// The settings that shape a dynamic body's free motion.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MotionSettings {
    pub(crate) linear_damping: Real,
    pub(crate) angular_damping: Real,
    pub(crate) gravity_scale: Real,
    pub(crate) locks: LockedAxes,
}

impl Default for MotionSettings {
    fn default() -> Self {
        Self { linear_damping: 0.0, angular_damping: 0.0, gravity_scale: 1.0, locks: LockedAxes::empty() }
    }
}

impl MotionSettings {
    pub(crate) fn checked(self) -> Result<Self, Error> {
        check::within("linear damping", self.linear_damping, 0.0, MAX_SPEED)?;
        check::within("angular damping", self.angular_damping, 0.0, MAX_SPEED)?;
        check::within("a gravity scale", self.gravity_scale, -MAX_SPEED, MAX_SPEED)?;
        Ok(self)
    }
}

/// How a body moves while it is dynamic. A body of any kind keeps these.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyDynamics {
    /// It follows the body's shapes only while the body is dynamic.
    pub(crate) inertia: PrincipalInertia,
    pub(crate) motion: MotionSettings,
    /// How far its solid shapes extend from its centre of mass, in metres.
    pub(crate) reach: Real,
}

impl BodyDynamics {
    /// For a body that has no shapes yet.
    pub(crate) fn new(inertia: PrincipalInertia, motion: MotionSettings) -> Self {
        Self { inertia, motion, reach: 0.0 }
    }

    /// The frame of the placement in the body's own frame, for a body of this kind.
    pub(crate) fn placement_frame(&self, kind: BodyKind) -> Pose {
        if kind == BodyKind::Dynamic { self.inertia.frame } else { Pose::identity() }
    }

    /// The inverse inertia in the world frame, for a placement with this rotation. It is zero about a locked axis.
    pub(crate) fn inverse_inertia(&self, rotation: Rotation) -> Matrix3<f64> {
        let (axes, moments) =
            (rotation.to_rotation_matrix().into_inner().cast::<f64>(), self.inertia.moments.cast::<f64>());
        if !self.motion.locks.intersects(LockedAxes::ANGULAR) {
            return axes * Matrix3::from_diagonal(&moments.map(f64::recip)) * axes.transpose();
        }
        // A locked axis gets the row and the column of the identity, so that it takes no part.
        let free = Matrix3::from_diagonal(&self.motion.locks.apply(Vec3::zeros(), Vec3::repeat(1.0)).1.cast::<f64>());
        let inertia =
            free * axes * Matrix3::from_diagonal(&moments) * axes.transpose() * free + (Matrix3::identity() - free);
        inertia.try_inverse().unwrap_or_default() * free
    }

    /// Checks a velocity that is asked of a body of this kind, and takes away what its locks forbid.
    pub(crate) fn allowed_velocity(&self, kind: BodyKind, linear: Vec3, angular: Vec3) -> Result<Velocity, Error> {
        let velocity = Velocity::new(
            check::bounded("a linear velocity", linear)?,
            check::bounded("an angular velocity", angular)?,
        );
        match kind {
            BodyKind::Static if !velocity.is_zero() => Err(Error::WrongKind { what: "a velocity", kind }),
            BodyKind::Dynamic => {
                let (linear, angular) = self.motion.locks.apply(linear, angular);
                Ok(Velocity::new(linear, angular))
            }
            _ => Ok(velocity),
        }
    }
}

/// Checks a force threshold for a body of this kind.
pub(crate) fn checked_force_threshold(threshold: Option<Real>, kind: BodyKind) -> Result<Option<Real>, Error> {
    match threshold {
        Some(_) if kind == BodyKind::Static => Err(Error::WrongKind { what: "a force threshold", kind }),
        _ => Ok(threshold.map(|newtons| check::non_negative("a force threshold", newtons)).transpose()?),
    }
}

#[derive(Debug, Default)]
pub(crate) struct BodyStore {
    /// What collision reads too: handles, kinds, user data, flags, force thresholds, placements and velocities.
    pub(crate) table: BodyTable,
    pub(crate) dynamics: Vec<BodyDynamics>,
    /// `dynamics` in the solver's layout. Only [`update_solver_mass`](Self::update_solver_mass) writes it.
    pub(crate) solver_masses: Vec<Mass>,
    /// What is to act throughout the next step.
    pub(crate) forces: Vec<Force>,
    /// The bodies whose forces are not zero.
    pub(crate) forced: DenseSet,
    /// The kinematic bodies that are awake. Only the [`sleep`](crate::sleep) module changes it.
    pub(crate) awake_kinematic: DenseSet,
    /// The bodies that the last step may have moved. Some may have been removed since.
    pub(crate) moved: Vec<u32>,
}

carom_core::clone_reusing_memory!(BodyStore { table, dynamics, solver_masses, forces, forced, awake_kinematic, moved });

impl BodyStore {
    pub(crate) fn for_solver(&self) -> carom_solver::Bodies<'_> {
        carom_solver::Bodies {
            placements: &self.table.placements,
            velocities: &self.table.velocities,
            masses: &self.solver_masses,
            forces: &self.forces,
        }
    }

    pub(crate) fn handles(&self) -> &Slots<BodyId> {
        self.table.handles()
    }

    #[inline]
    pub(crate) fn kind(&self, body: u32) -> BodyKind {
        self.table.info(body).kind
    }

    pub(crate) fn is_awake(&self, body: u32) -> bool {
        self.table.info(body).awake
    }

    /// Whether its state has overflowed, which takes it out of the simulation until it is teleported.
    pub(crate) fn is_set_aside(&self, body: u32) -> bool {
        !self.table.info(body).enabled
    }

    #[inline]
    pub(crate) fn placement(&self, body: u32) -> &Placement {
        &self.table.placements[body as usize]
    }

    #[inline]
    pub(crate) fn velocity(&self, body: u32) -> &Velocity {
        &self.table.velocities[body as usize]
    }

    /// The frame of the body's placement, in its own frame.
    pub(crate) fn placement_frame(&self, body: u32) -> Pose {
        self.dynamics[body as usize].placement_frame(self.kind(body))
    }

    /// The body's own frame, in the world.
    pub(crate) fn pose(&self, body: u32) -> Pose {
        self.frame(body).pose()
    }

    /// The same with all its precision.
    pub(crate) fn frame(&self, body: u32) -> Placement {
        self.placement(body).then(&self.placement_frame(body).inverse())
    }

    /// Writes the dynamics of a new body, whose index must be a removed body's or the next unused one.
    pub(crate) fn put_dynamics(&mut self, body: u32, dynamics: BodyDynamics) {
        put(&mut self.dynamics, body, dynamics);
        put(&mut self.solver_masses, body, Mass::zeroed());
        put(&mut self.forces, body, Force::default());
    }

    /// Derives what the solver reads of a body's mass and motion settings.
    pub(crate) fn update_solver_mass(&mut self, body: u32) {
        let BodyDynamics { inertia, motion, reach } = self.dynamics[body as usize];
        self.solver_masses[body as usize] = Mass::new(inertia.mass, inertia.moments, reach)
            .damping(motion.linear_damping, motion.angular_damping)
            .gravity_scale(motion.gravity_scale)
            .locked(motion.locks);
    }

    pub(crate) fn clear_forces(&mut self) {
        while let Some(body) = self.forced.pop() {
            self.forces[body as usize] = Force::default();
        }
    }
}
