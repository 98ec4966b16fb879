//! Adding, waking, reshaping, setting aside and removing bodies: what keeps the three owners of state in step.

use carom_core::{BodyId, BodyKind, Handle, Placement, Velocity, check};
use carom_geometry::MassProperties;
use carom_math::{Frame, Real, max};

use super::Principal;
use super::store::BodyRecord;
use crate::{Body, Error, World};

pub(super) fn checked_threshold(threshold: Option<Real>, kind: BodyKind) -> Result<Option<Real>, Error> {
    match threshold {
        Some(_) if kind == BodyKind::Static => Err(Error::WrongKind { what: "a force threshold", kind }),
        _ => Ok(threshold.map(|newtons| check::non_negative("a force threshold", newtons)).transpose()?),
    }
}

impl World {
    /// Adds a body with its shapes.
    ///
    /// # Errors
    /// If a value is out of range, a material is not of this world, or a shape does not suit the body's kind.
    pub fn add_body(&mut self, body: Body) -> Result<BodyId, Error> {
        self.check_whole()?;
        let (kind, pose) = (body.kind, check::pose(body.position, body.rotation)?);
        let shapes = body.shapes.into_iter().map(|shape| shape.checked(self, kind)).collect::<Result<Vec<_>, _>>()?;
        let weighed = shapes.iter().filter(|_| kind == BodyKind::Dynamic).map(|shape| shape.mass());
        let principal = Principal::new(body.mass, weighed.fold(MassProperties::ZERO, MassProperties::joined))?;
        let (tuning, threshold) = (body.tuning.checked()?, checked_threshold(body.force_threshold, kind)?);
        let record = BodyRecord { principal, tuning, reach: 0.0, kind, set_aside: false };
        let velocity = record.allowed_velocity(body.linear_velocity, body.angular_velocity)?;

        let id = self.bodies.slots.insert();
        self.bodies.put(id.index(), record, pose * record.anchor(), velocity);
        self.pipeline.add_body(id, kind);
        self.pipeline.set_body_user_data(id.index(), body.user_data);
        self.pipeline.set_force_threshold(id.index(), threshold);
        self.pipeline.set_ccd(id.index(), body.ccd);
        for shape in shapes {
            self.attach(id.index(), shape);
        }
        self.measure(id.index());
        self.wake(id.index());
        Ok(id)
    }

    /// Removes a body with its shapes and its joints, and wakes what it touched or was joined to. The next step has a
    /// [`JointEvent`](carom_events::JointEvent) for each joint.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn remove_body(&mut self, id: BodyId) -> Result<(), Error> {
        self.check_whole()?;
        let body = self.body_index(id)?;
        self.orphan_joints(body);
        self.stop(body);
        self.pipeline.remove_body(body);
        self.bodies.slots.remove(body);
        self.wake_disturbed();
        Ok(())
    }

    /// Wakes a body with its island, and whatever that disturbs.
    pub(crate) fn wake(&mut self, body: u32) {
        let record = &self.bodies.records[body as usize];
        match record.kind {
            _ if record.set_aside => {}
            BodyKind::Static => {}
            BodyKind::Kinematic => {
                self.bodies.awake_kinematic.insert(body);
                self.pipeline.set_awake(body, true);
                if !self.bodies.velocities[body as usize].is_zero() {
                    self.wake_hangers(body);
                }
            }
            BodyKind::Dynamic => self.solver.wake(body, |woken| self.pipeline.set_awake(woken, true)),
        }
        self.wake_disturbed();
    }

    pub(crate) fn wake_if_dynamic(&mut self, body: u32) {
        if self.bodies.records[body as usize].kind == BodyKind::Dynamic {
            self.wake(body);
        }
    }

    /// Says whether there was anything to wake.
    pub(crate) fn wake_disturbed(&mut self) -> bool {
        let mut any = false;
        while let Some(body) = self.pipeline.next_disturbed() {
            self.solver.wake(body, |woken| self.pipeline.set_awake(woken, true));
            any = true;
        }
        any
    }

    /// Takes a body out of everything that moves it, and leaves the rest of its island awake.
    pub(crate) fn stop(&mut self, body: u32) {
        self.wake(body);
        self.solver.remove(body);
        self.bodies.awake_kinematic.remove(body);
        self.pipeline.set_awake(body, false);
    }

    pub(crate) fn set_aside(&mut self, id: BodyId) {
        let body = id.index();
        tracing::warn!(%id, "a body's state overflowed, so it is set aside");
        self.stop(body);
        self.bodies.records[body as usize].set_aside = true;
        self.unload_joints(body);
        self.bodies.velocities[body as usize] = Velocity::default();
        self.pipeline.set_enabled(body, false, &self.bodies.placements[body as usize]);
        self.wake_disturbed();
    }

    /// Gives a body another mass or kind. It stays where it is, and every point of it keeps its velocity.
    pub(crate) fn reweigh(&mut self, body: u32, principal: Principal, kind: BodyKind) {
        let (pose, record) = (self.bodies.pose(body), &mut self.bodies.records[body as usize]);
        let (old_anchor, old_kind) = (record.anchor(), record.kind);
        (record.principal, record.kind) = (principal, kind);
        let anchor = record.anchor();
        if anchor != old_anchor {
            let placement = Placement::from(pose * anchor);
            let old = std::mem::replace(&mut self.bodies.placements[body as usize], placement);
            let velocity = &mut self.bodies.velocities[body as usize];
            velocity.linear += velocity.angular.cross(&(placement.position - old.position));
            for shape in self.pipeline.colliders_of(body).collect::<Vec<_>>() {
                self.pipeline.set_local_pose(shape, anchor.inv_mul(&self.shapes[shape as usize].pose), &placement);
            }
        }
        if anchor != old_anchor || kind != old_kind {
            self.rehang_joints(body);
            self.wake_hangers(body);
        }
        self.measure(body);
    }

    pub(super) fn measure(&mut self, body: u32) {
        if self.bodies.records[body as usize].kind == BodyKind::Dynamic {
            let colliders = self.pipeline.colliders_of(body).map(|shape| self.pipeline.collider(shape));
            let reaches = colliders.filter(|collider| !collider.trigger).map(|collider| {
                let bounds = collider.geometry.bounds(&Frame::from(collider.local));
                bounds.low.abs().zip_map(&bounds.high.abs(), max).norm()
            });
            self.bodies.records[body as usize].reach = reaches.fold(0.0, max);
            self.bodies.update_mass(body);
        }
    }
}
