//! The one owner of every body's data, in flat vectors by index. The pipeline and the solver borrow it for each call.
//!
//! **A dynamic body's placement is at its centre of mass, along its principal axes**, and its colliders are placed
//! relative to that. Any other body's placement is its own frame. Users see only the body's own frame.

use std::collections::BTreeMap;

use bytemuck::Zeroable;
use carom_core::TrackedVec;
use carom_core::{BodyId, BodyKind, DenseSet, Placement, Slots, Velocity, check};
use carom_math::nalgebra::Matrix3;
use carom_math::{Pose, PreciseVec3, Real, Rotation, Vec3};
use carom_pipeline::BodyTable;
use carom_solver::{Force, LockedAxes, MAX_SPEED, Mass};

use super::inertia::PrincipalInertia;
use super::mass_sums::MassSums;
use super::sleep_event::SleepEvent;
use crate::error::Error;

/// The settings that shape a dynamic body's free motion.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MotionSettings {
    pub(crate) linear_damping: Real,
    pub(crate) angular_damping: Real,
    pub(crate) gravity_scale: Real,
    pub(crate) locks: LockedAxes,
    /// In m/s and in rad/s.
    pub(crate) max_speeds: [Option<Real>; 2],
    pub(crate) may_sleep: bool,
}

impl Default for MotionSettings {
    fn default() -> Self {
        Self {
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            locks: LockedAxes::empty(),
            max_speeds: [None; 2],
            may_sleep: true,
        }
    }
}

impl MotionSettings {
    pub(crate) fn checked(self) -> Result<Self, Error> {
        check::within("linear damping", self.linear_damping, 0.0, MAX_SPEED)?;
        check::within("angular damping", self.angular_damping, 0.0, MAX_SPEED)?;
        check::within("a gravity scale", self.gravity_scale, -MAX_SPEED, MAX_SPEED)?;
        self.max_speeds
            .into_iter()
            .flatten()
            .try_for_each(|speed| check::within("a greatest speed", speed, 0.0, MAX_SPEED).map(drop))?;
        Ok(self)
    }

    /// A velocity, slowed to its greatest speeds.
    pub(crate) fn capped(&self, linear: Vec3, angular: Vec3) -> Velocity {
        let capped = |own: Vec3, most: Option<Real>| {
            most.filter(|&most| own.norm() > most).map_or(own, |most| own * (most / own.norm()))
        };
        Velocity::new(capped(linear, self.max_speeds[0]), capped(angular, self.max_speeds[1]))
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
    /// What it carries through the next step and has no weight: a mass in kg, and what that adds to its principal moments.
    pub(crate) carried: (Real, Vec3),
    /// Whether its user last knew it to be asleep, by an event or by adding it so.
    pub(crate) is_known_asleep: bool,
}

impl BodyDynamics {
    /// For a body that has no shapes yet.
    pub(crate) fn new(inertia: PrincipalInertia, motion: MotionSettings) -> Self {
        Self { inertia, motion, reach: 0.0, carried: Default::default(), is_known_asleep: false }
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
                Ok(self.motion.capped(linear, angular))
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

/// A mass that a body's users already see, and that the engine has yet to take on.
#[derive(Clone, Debug)]
pub(crate) struct PendingMass {
    pub(crate) sums: MassSums,
    /// There is none until an edit has succeeded.
    pub(crate) inertia: Option<PrincipalInertia>,
}

#[derive(Debug, Default)]
pub(crate) struct BodyStore {
    /// What collision reads too: handles, kinds, user data, flags, force thresholds, placements and velocities.
    pub(crate) table: BodyTable,
    pub(crate) dynamics: TrackedVec<BodyDynamics>,
    /// `dynamics` in the solver's layout. Only [`update_solver_mass`](Self::update_solver_mass) writes it.
    pub(crate) solver_masses: TrackedVec<Mass>,
    /// What is to act throughout the next step.
    pub(crate) forces: TrackedVec<Force>,
    /// The bodies whose forces are not zero.
    pub(crate) forced: DenseSet,
    /// The kinematic bodies that are awake. Only the [`sleep`](crate::sleep) module changes it.
    pub(crate) awake_kinematic: DenseSet,
    /// The bodies that the last step may have moved. Some may have been removed since.
    pub(crate) moved: Vec<u32>,
    /// The bodies that have a greatest speed, and those that may not sleep.
    pub(crate) capped: DenseSet,
    pub(crate) sleepless: DenseSet,
    /// The bodies that were put to sleep on request since the last step, and sleep still.
    pub(crate) newly_asleep: DenseSet,
    /// The bodies that have woken or fallen asleep since the last step's events were made, and those events.
    pub(crate) stirred: DenseSet,
    pub(crate) sleep_events: Vec<SleepEvent>,
    /// The bodies of many shapes that are being edited. Their placements and `dynamics` are still those of their old mass.
    pub(crate) pending_masses: BTreeMap<u32, PendingMass>,
}

carom_core::clone_reusing_memory!(BodyStore {
    table,
    dynamics,
    solver_masses,
    forces,
    forced,
    awake_kinematic,
    moved,
    capped,
    sleepless,
    newly_asleep,
    stirred,
    sleep_events,
    pending_masses
});

impl BodyStore {
    pub(crate) fn for_solver(&self) -> carom_solver::Bodies<'_> {
        carom_solver::Bodies {
            placements: &self.table.placements,
            velocities: &self.table.velocities,
            masses: &self.solver_masses,
            forces: &self.forces,
        }
    }

    #[inline]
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
        !self.table.info(body).enabled && !self.table.info(body).is_disabled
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
    #[inline(always)]
    pub(crate) fn pose(&self, body: u32) -> Pose {
        // Renderers ask for every pose after every step, and most bodies have one centred shape.
        let local = &self.dynamics[body as usize].inertia.frame;
        let parts = local.translation.vector.data.0[0].iter().chain(&local.rotation.coords.data.0[0][..3]);
        let is_centred =
            parts.fold(true, |so_far, &part| so_far & (part == 0.0)) & (local.rotation.coords.data.0[0][3] == 1.0);
        if is_centred { self.placement(body).pose() } else { self.frame(body).pose() }
    }

    /// The same with all its precision.
    pub(crate) fn frame(&self, body: u32) -> Placement {
        self.placement(body).then(&self.placement_frame(body).inverse())
    }

    /// Its mass as its last edit left it.
    pub(crate) fn inertia(&self, body: u32) -> &PrincipalInertia {
        self.pending_inertia(body).unwrap_or(&self.dynamics[body as usize].inertia)
    }

    #[inline]
    fn pending_inertia(&self, body: u32) -> Option<&PrincipalInertia> {
        if self.pending_masses.is_empty() { None } else { self.pending_masses.get(&body)?.inertia.as_ref() }
    }

    /// Where its centre of mass is, and how fast that goes, as its last edit left it.
    #[inline]
    pub(crate) fn centre(&self, body: u32) -> (Placement, Vec3) {
        match self.pending_inertia(body) {
            Some(inertia) => self.recentred(body, &self.placement_frame(body), &inertia.frame),
            None => (*self.placement(body), self.velocity(body).linear),
        }
    }

    /// Its placement and the velocity of that, if the placement moved from one frame of the body to another.
    pub(crate) fn recentred(&self, body: u32, from: &Pose, to: &Pose) -> (Placement, Vec3) {
        let (old, velocity) = (self.placement(body), self.velocity(body));
        let placement = if from == to { *old } else { old.then(&from.inv_mul(to)) };
        (placement, velocity.linear + velocity.angular.cross(&placement.offset_from(old)))
    }

    /// Writes the dynamics of a new body, whose index must be a removed body's or the next unused one.
    pub(crate) fn put_dynamics(&mut self, body: u32, dynamics: BodyDynamics) {
        self.dynamics.put(body, dynamics);
        self.solver_masses.put(body, Mass::zeroed());
        self.forces.put(body, Force::default());
        self.set_motion(body, dynamics.motion);
    }

    /// Writes a body's settings, and keeps the lists that follow from them.
    pub(crate) fn set_motion(&mut self, body: u32, motion: MotionSettings) {
        self.dynamics[body as usize].motion = motion;
        for (list, is_member) in
            [(&mut self.capped, motion.max_speeds != [None; 2]), (&mut self.sleepless, !motion.may_sleep)]
        {
            _ = if is_member { list.insert(body) } else { list.remove(body) };
        }
    }

    /// Derives what the solver reads of a body's mass and motion settings.
    pub(crate) fn update_solver_mass(&mut self, body: u32) {
        let BodyDynamics { inertia, motion, reach, carried: (mass, moments), .. } = self.dynamics[body as usize];
        self.solver_masses[body as usize] = Mass::new(inertia.mass + mass, inertia.moments + moments, reach)
            .damping(motion.linear_damping, motion.angular_damping)
            .gravity_scale(motion.gravity_scale * (inertia.mass / (inertia.mass + mass)))
            .locked(motion.locks);
    }

    /// Adds a force at a point of the world, for the next step. It wakes nothing.
    pub(crate) fn add_force_at(&mut self, body: u32, force: Vec3, point: PreciseVec3) {
        let arm: Vec3 = (point - self.placement(body).precise_position()).cast();
        let sum = &mut self.forces[body as usize];
        (sum.linear, sum.angular) = (sum.linear + force, sum.angular + arm.cross(&force));
        self.forced.insert(body);
    }

    /// Gives a body the inertia of a mass at a point of the world, for the next step. Its centre of mass and its principal axes stay as they
    /// are, which is exact for a body that only turns about one of those axes, or only slides. A link has its articulation's inertia alone.
    pub(crate) fn add_inertia_at(&mut self, body: u32, mass: Real, point: PreciseVec3) {
        if mass > 0.0 && !self.table.info(body).is_link {
            let placement = self.placement(body);
            let arm = placement.rotation.inverse() * (point - placement.precise_position()).cast::<Real>();
            let (total, moments) = &mut self.dynamics[body as usize].carried;
            (*total, *moments) = (*total + mass, *moments + arm.map(|part| arm.norm_squared() - part * part) * mass);
            self.forced.insert(body);
            self.update_solver_mass(body);
        }
    }

    pub(crate) fn clear_forces(&mut self) {
        while let Some(body) = self.forced.pop() {
            self.forces[body as usize] = Force::default();
            if self.dynamics[body as usize].carried.0 > 0.0 {
                self.dynamics[body as usize].carried = Default::default();
                self.update_solver_mass(body);
            }
        }
    }
}
