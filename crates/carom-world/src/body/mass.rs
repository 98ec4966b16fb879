//! Keeping a dynamic body's mass in line with its shapes.
//!
//! An edit first works out the new mass, which can fail, and only then changes anything.

use carom_core::BodyKind;
use carom_math::{Frame, max};

use super::inertia::PrincipalInertia;
use crate::body::inertia::ShapeMass;
use crate::error::Error;
use crate::world::World;

impl World {
    /// The mass that the densities of a body's shapes give, leaving one shape out. It is zero unless the body is
    /// dynamic.
    pub(crate) fn mass_of_shapes(&self, body: u32, without: Option<u32>) -> ShapeMass {
        if self.bodies.kind(body) != BodyKind::Dynamic {
            return ShapeMass::ZERO;
        }
        let colliders = &self.pipeline.colliders;
        let shapes = colliders.of_body(body).filter(|&shape| Some(shape) != without);
        let masses = shapes.map(|shape| self.shapes[shape as usize].mass(colliders.get(shape)));
        masses.fold(ShapeMass::ZERO, ShapeMass::joined)
    }

    /// The mass and inertia that a body would have without one shape and with some mass added.
    pub(crate) fn inertia_with(
        &self,
        body: u32,
        without: Option<u32>,
        added: ShapeMass,
    ) -> Result<PrincipalInertia, Error> {
        let inertia = &self.bodies.dynamics[body as usize].inertia;
        let inertia = match self.bodies.kind(body) {
            BodyKind::Dynamic => inertia.for_shapes(self.mass_of_shapes(body, without).joined(added))?,
            _ => *inertia,
        };
        self.tree_with(body, &inertia).map(|_| inertia)
    }

    /// Ends an edit of a body's shapes or mass: gives the body its new inertia, and wakes it.
    pub(crate) fn finish_mass_edit(&mut self, body: u32, inertia: PrincipalInertia) {
        self.set_inertia(body, inertia, self.bodies.kind(body));
        self.wake(body);
    }

    /// Gives a body another mass and inertia, and moves its placement to the new centre of mass. The body stays where
    /// it is, and every point of it keeps its velocity. `old_kind` is the kind that it had before this edit.
    pub(super) fn set_inertia(&mut self, body: u32, inertia: PrincipalInertia, old_kind: BodyKind) {
        let dynamics = &mut self.bodies.dynamics[body as usize];
        let old_frame = dynamics.placement_frame(old_kind);
        dynamics.inertia = inertia;
        let frame = self.bodies.placement_frame(body);
        if frame != old_frame {
            let (old, table) = (*self.bodies.placement(body), &mut self.bodies.table);
            let placement = old.then(&old_frame.inv_mul(&frame));
            table.placements[body as usize] = placement;
            let velocity = &mut table.velocities[body as usize];
            velocity.linear += velocity.angular.cross(&placement.offset_from(&old));
            for shape in self.pipeline.colliders.of_body(body).collect::<Vec<_>>() {
                let local = frame.inv_mul(&self.shapes[shape as usize].pose);
                self.edit_colliders().set_local_pose(shape, local);
            }
        }
        if frame != old_frame || self.bodies.kind(body) != old_kind {
            self.rebuild_joints_of(body);
            self.wake_jointed(body);
        }
        self.update_reach(body);
        self.update_tree(body);
    }

    /// Measures how far a dynamic body's solid shapes reach, and passes that and its mass on to the solver.
    pub(crate) fn update_reach(&mut self, body: u32) {
        if self.bodies.kind(body) == BodyKind::Dynamic {
            let colliders = self.pipeline.colliders.of_body(body).map(|shape| self.pipeline.colliders.get(shape));
            let reaches = colliders.filter(|collider| !collider.trigger).map(|collider| {
                let bounds = collider.geometry.bounds(&Frame::from(collider.local));
                bounds.low.abs().zip_map(&bounds.high.abs(), max).norm()
            });
            self.bodies.dynamics[body as usize].reach = reaches.fold(0.0, max);
            self.bodies.update_solver_mass(body);
        }
    }
}
