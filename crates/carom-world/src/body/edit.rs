//! Editing a body.

use carom_core::{BodyId, BodyKind, Handle, Placement, ShapeId, Velocity, check};
use carom_geometry::{Geometry, MassProperties};
use carom_math::{PreciseVec3, RawRotation, Real, Vec3};
use carom_pipeline::ColliderEditor;
use carom_solver::LockedAxes;

use super::inertia::{MassSource, PrincipalInertia, ShapeMass};
use super::store::{BodyDynamics, MotionSettings, checked_force_threshold};
use super::view::BodyRef;
use crate::error::Error;
use crate::shape::Shape;
use crate::world::World;

/// In kg, and in metres. The moment of inertia of such a load is still far from overflowing.
const MAX_LOAD: Real = 1e12;
const MAX_LOAD_ARM: Real = 1e6;

impl World {
    /// A body, to edit.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn body_mut(&mut self, id: BodyId) -> Result<BodyMut<'_>, Error> {
        self.ensure_not_poisoned()?;
        Ok(BodyMut::new(self.body_index(id)?, self))
    }
}

/// A body of a world, to edit. All vectors are in the world frame.
///
/// An edit that can change how the body moves wakes it. Each fails, and changes nothing, if a number is not finite or
/// is out of range, or if the body's kind does not allow it. A [link](crate::Link) gets its pose and its velocity from its
/// articulation, which feels any force or impulse on it.
#[derive(Debug)]
pub struct BodyMut<'a> {
    pub(super) world: &'a mut World,
    pub(super) index: u32,
}

impl<'a> BodyMut<'a> {
    pub(crate) fn new(index: u32, world: &'a mut World) -> Self {
        Self { world, index }
    }

    /// The same body, to read.
    pub fn get(&self) -> BodyRef<'_> {
        BodyRef::new(self.world, self.index)
    }

    fn dynamics(&self) -> &BodyDynamics {
        &self.world.bodies.dynamics[self.index as usize]
    }

    /// Wakes it, with its island.
    pub fn wake(&mut self) {
        self.world.wake(self.index);
    }

    /// Teleports it, and wakes what it touched or is joined to. Its velocity stays. A body that was set aside comes
    /// back.
    pub fn set_pose(&mut self, position: impl Into<Vec3>, rotation: impl Into<RawRotation>) -> Result<(), Error> {
        self.set_precise_pose(position.into().cast::<f64>(), rotation)
    }

    /// As [`set_pose`](Self::set_pose), in double precision.
    pub fn set_precise_pose(
        &mut self,
        position: impl Into<PreciseVec3>,
        rotation: impl Into<RawRotation>,
    ) -> Result<(), Error> {
        self.world.ensure_not_link(self.index, "be given a pose")?;
        self.world.apply_pending_mass(self.index);
        let placement = self.placement_for(position.into(), rotation.into())?;
        self.world.edit_bodies().teleport(self.index, placement);
        let is_enabled = self.get().is_enabled();
        self.world.edit_bodies().set_enabled(self.index, is_enabled);
        self.world.reset_joints_of(self.index);
        self.wake();
        Ok(())
    }

    /// Teleports it without turning it. See [`set_pose`](Self::set_pose).
    pub fn set_position(&mut self, position: impl Into<Vec3>) -> Result<(), Error> {
        self.set_pose(position, self.get().rotation())
    }

    /// As [`set_position`](Self::set_position), in double precision.
    pub fn set_precise_position(&mut self, position: impl Into<PreciseVec3>) -> Result<(), Error> {
        self.set_precise_pose(position, self.get().rotation())
    }

    /// Teleports it to a rotation about its origin. See [`set_pose`](Self::set_pose).
    pub fn set_rotation(&mut self, rotation: impl Into<RawRotation>) -> Result<(), Error> {
        self.set_precise_pose(self.get().precise_position(), rotation)
    }

    /// Sets the velocity of its centre of mass, in m/s, and its angular velocity, in rad/s.
    pub fn set_velocity(&mut self, linear: impl Into<Vec3>, angular: impl Into<Vec3>) -> Result<(), Error> {
        self.world.ensure_not_link(self.index, "be given a velocity")?;
        self.world.apply_pending_mass(self.index);
        let velocity = self.dynamics().allowed_velocity(self.get().kind(), linear.into(), angular.into())?;
        self.world.bodies.table.velocities[self.index as usize] = velocity;
        self.world.edit_bodies().note_new_velocity();
        self.wake();
        Ok(())
    }

    /// Sets the velocity of its centre of mass, in m/s.
    pub fn set_linear_velocity(&mut self, velocity: impl Into<Vec3>) -> Result<(), Error> {
        self.set_velocity(velocity, self.get().angular_velocity())
    }

    /// Sets its angular velocity, in rad/s.
    pub fn set_angular_velocity(&mut self, velocity: impl Into<Vec3>) -> Result<(), Error> {
        self.set_velocity(self.get().linear_velocity(), velocity)
    }

    /// Sets the velocities that take it to a pose in `duration` seconds, the short way round. A kinematic body that is
    /// driven so carries and pushes what it touches, which a teleport does not. For a pause of 0 s it does nothing.
    pub fn move_towards(
        &mut self,
        position: impl Into<Vec3>,
        rotation: impl Into<RawRotation>,
        duration: Real,
    ) -> Result<(), Error> {
        // Along an axis on which it is as near as single precision can say, it stays where it is.
        let (now, target) = (self.get().precise_position(), position.into());
        let target = now.zip_map(&target, |now, target| if now as Real == target { now } else { target.into() });
        self.move_towards_precise(target, rotation, duration)
    }

    /// As [`move_towards`](Self::move_towards), in double precision.
    pub fn move_towards_precise(
        &mut self,
        position: impl Into<PreciseVec3>,
        rotation: impl Into<RawRotation>,
        duration: Real,
    ) -> Result<(), Error> {
        check::non_negative("the duration of a move", duration)?;
        self.world.apply_pending_mass(self.index);
        let target = self.placement_for(position.into(), rotation.into())?;
        if duration == 0.0 {
            return Ok(());
        }
        let now = self.world.bodies.table.placements[self.index as usize];
        let turn = carom_math::scaled_axis(target.rotation * now.rotation.inverse());
        self.set_velocity(
            (target.precise_position() - now.precise_position()).cast::<Real>() / duration,
            turn / duration,
        )
    }

    /// Adds a force, in newtons, at its centre of mass throughout the next step.
    pub fn add_force(&mut self, force: impl Into<Vec3>) -> Result<(), Error> {
        self.add_force_and_torque(check::vector("a force", force.into())?, Vec3::zeros())
    }

    /// Adds a torque, in N·m, throughout the next step.
    pub fn add_torque(&mut self, torque: impl Into<Vec3>) -> Result<(), Error> {
        self.add_force_and_torque(Vec3::zeros(), check::vector("a torque", torque.into())?)
    }

    /// Adds a force, in newtons, at a world point throughout the next step.
    pub fn add_force_at(&mut self, force: impl Into<Vec3>, point: impl Into<Vec3>) -> Result<(), Error> {
        let force = check::vector("a force", force.into())?;
        self.add_force_and_torque(force, self.arm_to(point.into())?.cross(&force))
    }

    /// The same at a point in double precision.
    pub fn add_force_at_precise(&mut self, force: impl Into<Vec3>, point: impl Into<PreciseVec3>) -> Result<(), Error> {
        let force = check::vector("a force", force.into())?;
        self.add_force_and_torque(force, self.precise_arm_to(point.into())?.cross(&force))
    }

    /// Has it carry a mass, in kg, at a point of the world throughout the next step. It bears that weight and moves with that inertia, so a
    /// heavy rider does not fling a light plank.
    pub fn add_load(&mut self, mass: Real, point: impl Into<PreciseVec3>) -> Result<(), Error> {
        let (mass, point) = (check::within("a load's mass", mass, 0.0, MAX_LOAD)?, point.into());
        check::within(
            "a load's distance from the centre of mass",
            self.precise_arm_to(point)?.norm(),
            0.0,
            MAX_LOAD_ARM,
        )?;
        self.add_force_at_precise(self.world.gravity() * mass, point)?;
        self.world.apply_pending_mass(self.index);
        self.world.bodies.add_inertia_at(self.index, mass, point);
        Ok(())
    }

    /// Applies an impulse, in N·s, at its centre of mass at once.
    pub fn apply_impulse(&mut self, impulse: impl Into<Vec3>) -> Result<(), Error> {
        self.apply_impulses(check::vector("an impulse", impulse.into())?, Vec3::zeros())
    }

    /// Applies an angular impulse, in N·m·s, at once.
    pub fn apply_angular_impulse(&mut self, impulse: impl Into<Vec3>) -> Result<(), Error> {
        self.apply_impulses(Vec3::zeros(), check::vector("an angular impulse", impulse.into())?)
    }

    /// Applies an impulse, in N·s, at a world point at once.
    pub fn apply_impulse_at(&mut self, impulse: impl Into<Vec3>, point: impl Into<Vec3>) -> Result<(), Error> {
        let impulse = check::vector("an impulse", impulse.into())?;
        self.apply_impulses(impulse, self.arm_to(point.into())?.cross(&impulse))
    }

    /// The same at a point in double precision.
    pub fn apply_impulse_at_precise(
        &mut self,
        impulse: impl Into<Vec3>,
        point: impl Into<PreciseVec3>,
    ) -> Result<(), Error> {
        let impulse = check::vector("an impulse", impulse.into())?;
        self.apply_impulses(impulse, self.precise_arm_to(point.into())?.cross(&impulse))
    }

    /// Sets the rates, in 1/s, at which its linear and its angular velocity decay.
    pub fn set_damping(&mut self, linear_damping: Real, angular_damping: Real) -> Result<(), Error> {
        self.edit_motion(|motion| MotionSettings { linear_damping, angular_damping, ..motion })
    }

    /// Sets the factor on the gravity that it feels.
    pub fn set_gravity_scale(&mut self, gravity_scale: Real) -> Result<(), Error> {
        self.edit_motion(|motion| MotionSettings { gravity_scale, ..motion })
    }

    /// Sets the world axes along or about which it cannot move, and stops its motion in them.
    pub fn set_locked_axes(&mut self, locks: LockedAxes) -> Result<(), Error> {
        self.world.ensure_not_link(self.index, "have locked axes")?;
        self.edit_motion(|motion| MotionSettings { locks, ..motion })
    }

    /// Sets its mass, in kg, spread as the densities of its shapes say.
    pub fn set_mass(&mut self, mass: Real) -> Result<(), Error> {
        self.set_mass_source(MassSource::Total(mass))
    }

    /// Sets its mass, centre of mass and inertia in its own frame, whatever its shapes.
    pub fn set_mass_properties(&mut self, properties: MassProperties) -> Result<(), Error> {
        self.set_mass_source(MassSource::Given(properties))
    }

    /// Makes its mass follow the densities of its shapes again.
    pub fn use_densities(&mut self) -> Result<(), Error> {
        self.set_mass_source(MassSource::Densities)
    }

    /// Changes what moves it. A body that becomes static stops, and its meshes are solid only if it becomes dynamic.
    /// Its touches go on, and its pairs are filtered again.
    pub fn set_kind(&mut self, kind: BodyKind) -> Result<(), Error> {
        self.world.apply_pending_mass(self.index);
        let (world, body) = (&mut *self.world, self.index);
        let old_kind = world.bodies.kind(body);
        if old_kind == kind {
            return Ok(());
        }
        world.ensure_not_link(body, "change its kind")?;
        let prepare = |shape| {
            let mut collider = world.pipeline.colliders.get(shape).clone();
            if let Geometry::SolidMesh(solid) = &collider.geometry {
                collider.geometry = solid.mesh().clone().into();
            }
            collider.prepare_for(kind)?;
            Ok((shape, collider))
        };
        let shapes = world.pipeline.colliders.of_body(body).map(prepare).collect::<Result<Vec<_>, Error>>()?;
        let with_mass = shapes.iter().filter(|_| kind == BodyKind::Dynamic);
        let masses = with_mass.map(|(shape, collider)| world.shapes[*shape as usize].mass(collider));
        let of_shapes = masses.fold(ShapeMass::ZERO, ShapeMass::joined);
        let inertia = world.bodies.dynamics[body as usize].inertia.for_shapes(of_shapes)?;

        world.deactivate(body);
        for (shape, collider) in shapes {
            world.edit_colliders().set_geometry(shape, collider.geometry);
        }
        world.edit_bodies().set_kind(body, kind);
        if !world.bodies.table.info(body).enabled {
            world.register_absent(body);
        }
        world.set_inertia(body, inertia, old_kind);
        self.enforce_locks();
        Ok(())
    }

    /// Adds a shape. The mass follows, unless it was given.
    pub fn add_shape(&mut self, shape: Shape) -> Result<ShapeId, Error> {
        let kind = self.get().kind();
        let shape = shape.checked(self.world, kind)?;
        let inertia = self.world.inertia_with(self.index, None, shape.mass())?;
        let id = self.world.attach(self.index, shape);
        self.world.finish_shape_edit(self.index, id.index(), inertia);
        Ok(id)
    }

    /// Filters all its pairs again at the next step, killed ones too. A pair that stays kept keeps its touch.
    pub fn refilter(&mut self) {
        self.edit_each_shape(|editor, shape| editor.refilter(shape));
    }

    /// Forgets all its pairs, as PhysX's `resetFiltering` does. Each touch is lost, and found again if it is still
    /// kept.
    pub fn reset_filtering(&mut self) {
        self.edit_each_shape(|editor, shape| editor.reset_filtering(shape));
    }

    /// Sets its force threshold, in newtons, or takes it away. See
    /// [`Body::force_threshold`](crate::Body::force_threshold).
    pub fn set_force_threshold(&mut self, newtons: Option<Real>) -> Result<(), Error> {
        let threshold = checked_force_threshold(newtons, self.get().kind())?;
        self.world.edit_bodies().set_force_threshold(self.index, threshold);
        Ok(())
    }

    /// Turns its [continuous collision detection](crate::Body::ccd) on or off. Its pairs are filtered again.
    pub fn set_ccd(&mut self, ccd: bool) {
        self.world.edit_bodies().set_ccd(self.index, ccd);
    }

    /// Sets a number that Carom only keeps and reports.
    pub fn set_user_data(&mut self, user_data: u64) {
        self.world.edit_bodies().set_user_data(self.index, user_data);
    }

    fn edit_each_shape(&mut self, edit: fn(&mut ColliderEditor<'_>, u32)) {
        for shape in self.world.pipeline.colliders.of_body(self.index).collect::<Vec<_>>() {
            edit(&mut self.world.edit_colliders(), shape);
        }
        self.wake();
    }

    fn arm_to(&self, point: Vec3) -> Result<Vec3, Error> {
        Ok(check::bounded("a point", point)? - self.get().centre_of_mass())
    }

    fn precise_arm_to(&self, point: PreciseVec3) -> Result<Vec3, Error> {
        Ok((check::precise("a point", point)? - self.get().precise_centre_of_mass()).cast())
    }

    fn placement_for(&self, position: PreciseVec3, rotation: RawRotation) -> Result<Placement, Error> {
        Ok(check::placement(position, rotation)?.then(&self.world.bodies.placement_frame(self.index)))
    }

    pub(super) fn require_dynamic(&self, what: &'static str) -> Result<(), Error> {
        match self.get().kind() {
            BodyKind::Dynamic => Ok(()),
            kind => Err(Error::WrongKind { what, kind }),
        }
    }

    fn add_force_and_torque(&mut self, force: Vec3, torque: Vec3) -> Result<(), Error> {
        self.require_dynamic("a force or a torque")?;
        let sum = &mut self.world.bodies.forces[self.index as usize];
        (sum.linear, sum.angular) = (
            check::vector("the sum of a body's forces", sum.linear + force)?,
            check::vector("the sum of a body's torques", sum.angular + torque)?,
        );
        if force != Vec3::zeros() || torque != Vec3::zeros() {
            self.world.bodies.forced.insert(self.index);
            self.wake();
        }
        Ok(())
    }

    fn apply_impulses(&mut self, linear: Vec3, angular: Vec3) -> Result<(), Error> {
        self.require_dynamic("an impulse")?;
        self.world.apply_pending_mass(self.index);
        if let Some(place) = self.world.solver.articulations.place_of(self.index) {
            self.world.strike_link(place, self.get().precise_centre_of_mass(), [linear, angular])?;
            self.world.restart_links(place.0);
            return Ok(());
        }
        let (dynamics, rotation) = (*self.dynamics(), self.world.bodies.table.placements[self.index as usize].rotation);
        let spin: Vec3 = (dynamics.inverse_inertia(rotation) * angular.cast()).cast();
        let velocity = self.world.bodies.table.velocities[self.index as usize];
        self.set_velocity(velocity.linear + linear / dynamics.inertia.mass, velocity.angular + spin)
    }

    pub(super) fn edit_motion(&mut self, edit: impl FnOnce(MotionSettings) -> MotionSettings) -> Result<(), Error> {
        self.world.apply_pending_mass(self.index);
        self.world.bodies.set_motion(self.index, edit(self.dynamics().motion).checked()?);
        self.world.bodies.update_solver_mass(self.index);
        self.enforce_locks();
        Ok(())
    }

    /// Takes away the motion that the body's kind and locks no longer allow, and wakes it.
    fn enforce_locks(&mut self) {
        let Velocity { linear, angular, .. } = self.world.bodies.table.velocities[self.index as usize];
        self.world.bodies.table.velocities[self.index as usize] =
            self.dynamics().allowed_velocity(self.get().kind(), linear, angular).unwrap_or_default();
        self.wake();
    }

    fn set_mass_source(&mut self, source: MassSource) -> Result<(), Error> {
        self.world.apply_pending_mass(self.index);
        let inertia = PrincipalInertia::new(source, self.world.mass_of_shapes(self.index, None))?;
        self.world.tree_with(self.index, &inertia)?;
        self.world.finish_mass_edit(self.index, inertia);
        Ok(())
    }
}
