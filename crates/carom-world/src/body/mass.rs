//! Keeping a dynamic body's mass in line with its shapes.
//!
//! An edit first works out the new mass, which can fail, and only then changes anything.
//!
//! A new centre of mass moves every collider of the body. So on a body of many shapes the new mass is left *pending*, and is applied
//! once, by the next step or by the first call that needs it. `BodyRef` shows a pending mass as if it had been applied.

use std::borrow::Cow;

use carom_core::BodyKind;
use carom_math::{Frame, max};

use super::inertia::PrincipalInertia;
use super::mass_sums::MassSums;
use super::store::PendingMass;
use crate::body::inertia::ShapeMass;
use crate::error::Error;
use crate::world::World;

/// Up to this many shapes, a body takes on each new mass at once.
const FEW_SHAPES: usize = 32;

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
        &mut self,
        body: u32,
        without: Option<u32>,
        added: ShapeMass,
    ) -> Result<PrincipalInertia, Error> {
        let mut inertia = self.bodies.dynamics[body as usize].inertia;
        if self.bodies.kind(body) == BodyKind::Dynamic {
            let kept = self.mass_sums(body).map(|sums| sums.without(without));
            inertia = inertia.for_shapes(kept.unwrap_or_else(|| self.mass_of_shapes(body, without)).joined(added))?;
        }
        self.tree_with(body, &inertia).map(|_| inertia)
    }

    /// The sums of a dynamic body, if its mass is to be left pending. A link's never is, since its articulation needs it.
    fn mass_sums(&mut self, body: u32) -> Option<&MassSums> {
        let (colliders, pending) = (&self.pipeline.colliders, &mut self.bodies.pending_masses);
        let is_link = self.bodies.table.info(body).is_link;
        if !pending.contains_key(&body) && !is_link && colliders.of_body(body).nth(FEW_SHAPES).is_some() {
            let masses = colliders.of_body(body).map(|at| (at, self.shapes[at as usize].mass(colliders.get(at))));
            pending.insert(body, PendingMass { sums: MassSums::new(masses.collect()), inertia: None });
        }
        pending.get(&body).map(|pending| &pending.sums)
    }

    /// Ends the addition, change or removal of a shape, with the result of [`inertia_with`](Self::inertia_with).
    pub(crate) fn finish_shape_edit(&mut self, body: u32, shape: u32, inertia: PrincipalInertia) {
        let Some(pending) = self.bodies.pending_masses.get_mut(&body) else {
            return self.finish_mass_edit(body, inertia);
        };
        let (colliders, record) = (&self.pipeline.colliders, &self.shapes[shape as usize]);
        let is_live = colliders.handles().is_live(shape);
        pending.sums.set(shape, if is_live { record.mass(colliders.get(shape)) } else { ShapeMass::ZERO });
        pending.inertia = Some(inertia);
        self.wake(body);
    }

    /// Anything that reads a body's mass or writes its motion, other than through `BodyRef`, must call this first.
    #[inline]
    pub(crate) fn apply_pending_mass(&mut self, body: u32) {
        if let Some(PendingMass { inertia: Some(inertia), .. }) = self.bodies.pending_masses.remove(&body) {
            self.finish_mass_edit(body, inertia);
        }
    }

    #[inline]
    pub(crate) fn apply_pending_masses(&mut self) {
        while let Some((&body, _)) = self.bodies.pending_masses.first_key_value() {
            self.apply_pending_mass(body);
        }
    }

    /// The same world with no mass pending.
    pub(crate) fn with_masses_applied(&self) -> Cow<'_, Self> {
        let mut world = Cow::Borrowed(self);
        if !self.bodies.pending_masses.is_empty() {
            world.to_mut().apply_pending_masses();
        }
        world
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
            let (placement, velocity) = self.bodies.recentred(body, &old_frame, &frame);
            self.bodies.table.placements[body as usize] = placement;
            self.bodies.table.velocities[body as usize].linear = velocity;
            self.bodies.table.note_if_fixed(body);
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
