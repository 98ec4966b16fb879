//! Reading a body.

use carom_core::{BodyId, BodyKind, Handle, JointId, ShapeId};
use carom_events::BodyState;
use carom_geometry::MassProperties;
use carom_math::{Pose, PreciseVec3, Real, Rotation, Vec3};
use carom_pipeline::{BodyInfo, Contact};
use carom_solver::LockedAxes;

use super::store::BodyDynamics;
use crate::error::Error;
use crate::world::World;

impl World {
    /// A body, to read.
    ///
    /// # Errors
    /// If it is not in this world.
    #[inline]
    pub fn body(&self, id: BodyId) -> Result<BodyRef<'_>, Error> {
        Ok(BodyRef::new(self, self.body_index(id)?))
    }

    /// Every body, in an order that depends only on the additions and removals so far.
    pub fn bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.bodies.handles().iter().map(|id| BodyRef::new(self, id.index()))
    }

    /// How many bodies there are.
    pub fn body_count(&self) -> usize {
        self.bodies.handles().count()
    }

    /// The bodies that the last step may have moved, once each: those that were awake in it, and those that it struck. A renderer
    /// need update no others, but for what it has teleported or restored itself.
    pub fn moved_bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        let live = self.bodies.moved.iter().filter(|&&body| self.bodies.handles().is_live(body));
        live.map(|&body| BodyRef::new(self, body))
    }
}

/// A body of a world, to read. All vectors are in the world frame.
#[derive(Clone, Copy, Debug)]
pub struct BodyRef<'a> {
    pub(crate) world: &'a World,
    pub(crate) index: u32,
}

impl<'a> BodyRef<'a> {
    #[inline]
    pub(crate) fn new(world: &'a World, index: u32) -> Self {
        Self { world, index }
    }

    fn info(&self) -> &'a BodyInfo {
        self.world.bodies.table.info(self.index)
    }

    fn dynamics(&self) -> &'a BodyDynamics {
        &self.world.bodies.dynamics[self.index as usize]
    }

    /// Its handle.
    pub fn id(&self) -> BodyId {
        self.info().tag.id()
    }

    /// What moves it.
    pub fn kind(&self) -> BodyKind {
        self.info().kind
    }

    /// Its own frame, which its shapes are placed in.
    #[inline(always)]
    pub fn pose(&self) -> Pose {
        self.world.bodies.pose(self.index)
    }

    /// Its origin, in metres.
    pub fn position(&self) -> Vec3 {
        self.pose().translation.vector
    }

    /// Its origin in double precision.
    pub fn precise_position(&self) -> PreciseVec3 {
        self.world.bodies.frame(self.index).precise_position()
    }

    /// Its rotation.
    pub fn rotation(&self) -> Rotation {
        self.pose().rotation
    }

    /// Its centre of mass, in metres. For a body that is not dynamic, its origin.
    pub fn centre_of_mass(&self) -> Vec3 {
        self.world.bodies.centre(self.index).0.position
    }

    /// The same in double precision.
    pub fn precise_centre_of_mass(&self) -> PreciseVec3 {
        self.world.bodies.centre(self.index).0.precise_position()
    }

    /// The velocity of its centre of mass, in m/s.
    #[inline]
    pub fn linear_velocity(&self) -> Vec3 {
        self.world.bodies.centre(self.index).1
    }

    /// Its angular velocity, in rad/s.
    #[inline]
    pub fn angular_velocity(&self) -> Vec3 {
        self.world.bodies.velocity(self.index).angular
    }

    /// The velocity, in m/s, of the part of it that is at a world point.
    pub fn velocity_at(&self, point: impl Into<Vec3>) -> Vec3 {
        self.linear_velocity() + self.angular_velocity().cross(&(point.into() - self.centre_of_mass()))
    }

    /// The same for a point in double precision.
    pub fn velocity_at_precise(&self, point: impl Into<PreciseVec3>) -> Vec3 {
        self.linear_velocity() + self.angular_velocity().cross(&(point.into() - self.precise_centre_of_mass()).cast())
    }

    /// Its pose, its velocities and whether it sleeps, for a recording.
    pub fn state(&self) -> BodyState {
        BodyState::new(self.id(), self.pose(), self.linear_velocity(), self.angular_velocity(), self.is_sleeping())
    }

    /// Its mass, centre of mass and inertia in its own frame, if it is dynamic.
    pub fn mass_properties(&self) -> Option<MassProperties> {
        (self.kind() == BodyKind::Dynamic).then(|| self.world.bodies.inertia(self.index).properties())
    }

    /// Its mass in kg, if it is dynamic.
    pub fn mass(&self) -> Option<Real> {
        (self.kind() == BodyKind::Dynamic).then(|| self.world.bodies.inertia(self.index).mass)
    }

    /// The rate, in 1/s, at which its linear velocity decays.
    pub fn linear_damping(&self) -> Real {
        self.dynamics().motion.linear_damping
    }

    /// The rate, in 1/s, at which its angular velocity decays.
    pub fn angular_damping(&self) -> Real {
        self.dynamics().motion.angular_damping
    }

    /// The factor on the gravity that it feels.
    pub fn gravity_scale(&self) -> Real {
        self.dynamics().motion.gravity_scale
    }

    /// The world axes along or about which it cannot move.
    pub fn locked_axes(&self) -> LockedAxes {
        self.dynamics().motion.locks
    }

    /// Whether it has continuous collision detection on.
    pub fn has_ccd(&self) -> bool {
        self.info().ccd
    }

    /// The number that the user gave it.
    #[inline]
    pub fn user_data(&self) -> u64 {
        self.info().tag.user_data()
    }

    /// Its force threshold, in newtons.
    pub fn force_threshold(&self) -> Option<Real> {
        Some(self.info().force_threshold).filter(|threshold| threshold.is_finite())
    }

    /// What it touches, awake or asleep, whatever the pairs' flags. Each contact has this body first. They are as the
    /// last step found them, less any whose shapes have been removed since.
    pub fn contacts(&self) -> impl Iterator<Item = Contact<'a>> + Clone + use<'a> {
        self.world.pipeline.inspect(&self.world.bodies.table).contacts_of(self.index)
    }

    /// The sum of the [forces](Contact::force) of its contacts, friction included, in newtons. For a body at rest it
    /// balances the weight, asleep or not.
    pub fn contact_force(&self) -> Vec3 {
        self.contacts().fold(Vec3::zeros(), |sum, contact| sum + contact.force())
    }

    /// The articulation that it is a link of, if any.
    pub fn articulation(&self) -> Option<carom_core::ArticulationId> {
        self.world
            .solver
            .articulations
            .place_of(self.index)
            .map(|(index, _)| self.world.articulations.slots.handle(index))
    }

    /// Whether it is asleep, and so costs a step nothing. Where bodies may sleep, a kinematic one does while its
    /// velocity is zero. A static body never does.
    pub fn is_sleeping(&self) -> bool {
        self.kind() != BodyKind::Static && self.info().enabled && !self.info().awake
    }

    /// Whether its state overflowed in some step: it would have passed 10⁹ m, m/s or rad/s. It then stays where it
    /// last was and touches nothing, until [`BodyMut::set_pose`](crate::BodyMut::set_pose) brings it back.
    pub fn is_set_aside(&self) -> bool {
        self.world.bodies.is_set_aside(self.index)
    }

    /// Whether it [takes part](crate::BodyMut::set_enabled) in the simulation.
    pub fn is_enabled(&self) -> bool {
        !self.info().is_disabled
    }

    /// Whether it may sleep.
    pub fn may_sleep(&self) -> bool {
        self.dynamics().motion.may_sleep
    }

    /// Its greatest speed, in m/s, and its greatest angular speed, in rad/s, where it has them.
    pub fn max_speeds(&self) -> [Option<Real>; 2] {
        self.dynamics().motion.max_speeds
    }

    /// Its joints.
    pub fn joints(&self) -> impl Iterator<Item = JointId> + use<'a> {
        let world = self.world;
        world.joints_of(self.index).into_iter().map(|joint| world.joints.slots.handle(joint))
    }

    /// Its shapes, oldest first.
    pub fn shapes(&self) -> impl Iterator<Item = ShapeId> + use<'a> {
        let pipeline = &self.world.pipeline;
        pipeline.colliders.of_body(self.index).map(|shape| pipeline.colliders.handles().handle(shape))
    }
}
