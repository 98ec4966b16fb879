//! Adding a body, setting it aside and removing it, with its shapes and joints.

use carom_core::{BodyId, BodyKind, Handle, Placement, ShapeId, Velocity, check};
use carom_geometry::MassProperties;
use carom_math::Real;

use super::description::Body;
use super::inertia::{MassSource, PrincipalInertia, ShapeMass};
use super::store::{BodyDynamics, checked_force_threshold};
use crate::error::Error;
use crate::shape::attach::CheckedShape;
use crate::world::World;

/// A body that can be added without fail.
pub(crate) struct CheckedBody {
    pub(crate) kind: BodyKind,
    pub(crate) pose: Placement,
    pub(crate) dynamics: BodyDynamics,
    velocity: Velocity,
    shapes: Vec<CheckedShape>,
    threshold: Option<Real>,
    ccd: bool,
    user_data: u64,
}

impl World {
    /// Adds a body with its shapes.
    ///
    /// # Errors
    /// If a value is out of range, a material is not of this world, or a shape does not suit the body's kind.
    pub fn add_body(&mut self, body: Body) -> Result<BodyId, Error> {
        self.ensure_not_poisoned()?;
        let (enabled, asleep, body) = (body.enabled, body.asleep, self.check_body(body, None)?);
        let can_sleep =
            body.kind == BodyKind::Dynamic && body.velocity.is_zero() && body.dynamics.motion.may_sleep && enabled;
        check::that(
            can_sleep || !asleep,
            "a body that starts asleep must be dynamic and enabled, have no velocity, and be allowed to sleep",
        )?;
        let id = self.insert_body(body);
        if !enabled {
            self.set_body_enabled(id.index(), false);
        } else if asleep {
            self.request_sleep(id.index());
            self.bodies.dynamics[id.index() as usize].is_known_asleep = true;
        }
        Ok(id)
    }

    /// As [`add_body`](Self::add_body), and also returns the handles of its shapes, in the order that they were given.
    ///
    /// # Errors
    /// As for that.
    pub fn add_body_with_shapes(&mut self, body: Body) -> Result<(BodyId, Vec<ShapeId>), Error> {
        let id = self.add_body(body)?;
        Ok((id, self.body(id)?.shapes().collect()))
    }

    pub(crate) fn set_body_enabled(&mut self, body: u32, enabled: bool) {
        self.wake_jointed(body);
        self.deactivate(body);
        self.edit_bodies().set_disabled(body, !enabled);
        self.rebuild_joints_of(body);
        self.reset_joints_of(body);
        self.wake(body);
    }

    /// If nothing gives the body a mass, it gets the `fallback`, or else that of a ball of 1 kg.
    pub(crate) fn check_body(&self, body: Body, fallback: Option<MassProperties>) -> Result<CheckedBody, Error> {
        let (kind, pose) = (body.kind, check::placement(body.position, body.rotation)?);
        let shapes = body.shapes.into_iter().map(|shape| shape.checked(self, kind)).collect::<Result<Vec<_>, _>>()?;
        let masses = shapes.iter().filter(|_| kind == BodyKind::Dynamic).map(|shape| shape.mass());
        let of_shapes = masses.fold(ShapeMass::ZERO, ShapeMass::joined);
        let source = match (body.mass, fallback) {
            (MassSource::Densities, Some(fallback)) if of_shapes.by_density == MassProperties::ZERO => {
                MassSource::Given(fallback)
            }
            (source, _) => source,
        };
        let dynamics = BodyDynamics::new(PrincipalInertia::new(source, of_shapes)?, body.motion.checked()?);
        let threshold = checked_force_threshold(body.force_threshold, kind)?;
        let velocity = dynamics.allowed_velocity(kind, body.linear_velocity, body.angular_velocity)?;
        Ok(CheckedBody { kind, pose, velocity, dynamics, shapes, threshold, ccd: body.ccd, user_data: body.user_data })
    }

    pub(crate) fn insert_body(&mut self, body: CheckedBody) -> BodyId {
        let CheckedBody { kind, pose, velocity, dynamics, shapes, threshold, .. } = body;
        let mut editor = self.edit_bodies();
        let id = editor.add(kind, pose.then(&dynamics.placement_frame(kind)), velocity);
        editor.set_user_data(id.index(), body.user_data);
        editor.set_force_threshold(id.index(), threshold);
        editor.set_ccd(id.index(), body.ccd);
        self.bodies.put_dynamics(id.index(), dynamics);
        for shape in shapes {
            self.attach(id.index(), shape);
        }
        self.update_reach(id.index());
        self.wake(id.index());
        id
    }

    /// Removes a body with its shapes and its joints, and wakes what it touched or was joined to. The next step has a
    /// [`JointEvent`](carom_events::JointEvent) for each joint.
    ///
    /// # Errors
    /// If it is not in this world, or is a link.
    pub fn remove_body(&mut self, id: BodyId) -> Result<(), Error> {
        self.ensure_not_poisoned()?;
        let body = self.body_index(id)?;
        self.ensure_not_link(body, "be removed alone")?;
        self.destroy_body(body);
        Ok(())
    }

    pub(crate) fn destroy_body(&mut self, body: u32) {
        self.bodies.pending_masses.remove(&body);
        self.remove_joints_of(body);
        self.deactivate(body);
        self.bodies.set_motion(body, Default::default());
        self.vehicles.remove(body);
        self.edit_bodies().remove(body);
        self.wake_requested();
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
