//! Adding a body, setting it aside and removing it, with its shapes and joints.

use carom_core::{BodyId, BodyKind, Handle, Placement, Velocity, check};
use carom_geometry::MassProperties;

use super::description::Body;
use super::inertia::PrincipalInertia;
use super::store::{BodyDynamics, checked_force_threshold};
use crate::error::Error;
use crate::world::World;

impl World {
    /// Adds a body with its shapes.
    ///
    /// # Errors
    /// If a value is out of range, a material is not of this world, or a shape does not suit the body's kind.
    pub fn add_body(&mut self, body: Body) -> Result<BodyId, Error> {
        self.ensure_not_poisoned()?;
        let (kind, pose) = (body.kind, check::pose(body.position, body.rotation)?);
        let shapes = body.shapes.into_iter().map(|shape| shape.checked(self, kind)).collect::<Result<Vec<_>, _>>()?;
        let masses = shapes.iter().filter(|_| kind == BodyKind::Dynamic).map(|shape| shape.mass());
        let inertia = PrincipalInertia::new(body.mass, masses.fold(MassProperties::ZERO, MassProperties::joined))?;
        let dynamics = BodyDynamics::new(inertia, body.motion.checked()?);
        let threshold = checked_force_threshold(body.force_threshold, kind)?;
        let velocity = dynamics.allowed_velocity(kind, body.linear_velocity, body.angular_velocity)?;

        let mut editor = self.edit_bodies();
        let id = editor.add(kind, Placement::from(pose * dynamics.placement_frame(kind)), velocity);
        editor.set_user_data(id.index(), body.user_data);
        editor.set_force_threshold(id.index(), threshold);
        editor.set_ccd(id.index(), body.ccd);
        self.bodies.put_dynamics(id.index(), dynamics);
        for shape in shapes {
            self.attach(id.index(), shape);
        }
        self.update_reach(id.index());
        self.wake(id.index());
        Ok(id)
    }

    /// Removes a body with its shapes and its joints, and wakes what it touched or was joined to. The next step has a
    /// [`JointEvent`](carom_events::JointEvent) for each joint.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn remove_body(&mut self, id: BodyId) -> Result<(), Error> {
        self.ensure_not_poisoned()?;
        let body = self.body_index(id)?;
        self.remove_joints_of(body);
        self.deactivate(body);
        self.edit_bodies().remove(body);
        self.wake_requested();
        Ok(())
    }

    /// Takes a body whose state has overflowed out of the simulation, until it is teleported.
    pub(crate) fn set_aside(&mut self, body: u32) {
        let id = self.bodies.handles().handle(body);
        tracing::warn!(%id, "a body's state overflowed, so it is set aside");
        self.deactivate(body);
        self.bodies.table.velocities[body as usize] = Velocity::default();
        self.edit_bodies().set_enabled(body, false);
        self.reset_joints_of(body);
        self.wake_requested();
    }
}
