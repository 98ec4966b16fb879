//! Keeping the bodies of an articulation's links in line with its joint coordinates, and its tree with their masses.

use std::sync::Arc;

use carom_articulation::spatial::join;
use carom_articulation::{Inertia, Isometry, Tree, Vector};
use carom_core::Placement;
use carom_core::{BodyKind, check};
use carom_geometry::MassProperties;
use carom_math::nalgebra::{Matrix3, UnitQuaternion};
use carom_math::{Mat3, Pose, Real, Vec3};
use carom_solver::{LinkBody, MAX_SPEED};

use crate::body::inertia::PrincipalInertia;
use crate::body::store::BodyStore;
use crate::error::Error;
use crate::world::World;

/// Every dynamic body has some mass, so that of a link with none has this many kg. Its tree takes it for zero.
const TOKEN_MASS: Real = 1e-15;

/// A dynamic body's mass, or zero if that is only a token.
pub(crate) fn real_mass(mass: Real) -> Real {
    if mass == TOKEN_MASS { 0.0 } else { mass }
}

pub(super) fn massless() -> MassProperties {
    MassProperties::new(TOKEN_MASS, Vec3::zeros(), Mat3::identity() * (1e-3 * TOKEN_MASS))
}

pub(crate) fn precise(pose: Pose) -> Isometry {
    Isometry::from_parts(pose.translation.cast(), UnitQuaternion::new_normalize(pose.rotation.into_inner().cast()))
}

pub(crate) fn precise_placement(placement: &Placement) -> Isometry {
    Isometry::from_parts(placement.precise_position().into(), precise(placement.pose()).rotation)
}

/// A link's inertia as its tree has it.
pub(crate) fn tree_inertia(inertia: &PrincipalInertia, kind: BodyKind) -> Inertia {
    if kind != BodyKind::Dynamic || inertia.mass <= TOKEN_MASS {
        return Inertia::default();
    }
    let tensor = Matrix3::from_diagonal(&inertia.moments.cast());
    Inertia::new(inertia.mass.into(), Vector::zeros(), tensor).moved(&precise(inertia.frame))
}

pub(super) fn link_bodies(tree: &Tree, bodies: impl Iterator<Item = u32>, store: &BodyStore) -> Arc<[LinkBody]> {
    let each = tree.mounts().iter().zip(bodies);
    each.map(|(mount, body)| LinkBody { body, centre: mount.pose * precise(store.placement_frame(body)) }).collect()
}

impl World {
    /// Refuses what only a body that is no link can have.
    pub(crate) fn ensure_not_link(&self, body: u32, what: &'static str) -> Result<(), Error> {
        self.solver.articulations.place_of(body).map_or(Ok(()), |_| Err(Error::Link { what }))
    }

    /// If a body is a link, its articulation, and the tree that that would have with another inertia for it.
    pub(crate) fn tree_with(&self, body: u32, inertia: &PrincipalInertia) -> Result<Option<(u32, Tree)>, Error> {
        let Some((index, link)) = self.solver.articulations.place_of(body) else { return Ok(None) };
        let mut description = self.solver.articulations[index].tree.description().clone();
        description.links[link].inertia = tree_inertia(inertia, self.bodies.kind(body));
        Ok(Some((index, Tree::new(description)?)))
    }

    /// After an edit of a body's mass that [`tree_with`](Self::tree_with) has allowed, passes it on to its articulation.
    pub(crate) fn update_tree(&mut self, body: u32) {
        if let Ok(Some((index, tree))) = self.tree_with(body, &self.bodies.dynamics[body as usize].inertia) {
            let own = &mut self.solver.articulations[index];
            own.links = link_bodies(&tree, own.links.iter().map(|link| link.body), &self.bodies);
            own.tree = Arc::new(tree);
        }
    }

    /// Gives the links that can move the states that their joints make, and calls `then` with each one's body.
    pub(crate) fn write_links(&mut self, index: u32, mut then: impl FnMut(&mut Self, u32)) {
        self.solver.articulations[index].pose(&mut self.articulations.dynamics);
        for link in 0..self.solver.articulations[index].links.len() {
            let own = &self.solver.articulations[index];
            if own.tree.mounts()[link].node != 0 {
                let (body, table) = (own.links[link].body, &mut self.bodies.table);
                (table.placements[body as usize], table.velocities[body as usize]) =
                    own.link_state(&self.articulations.dynamics, link);
                then(self, body);
            }
        }
    }

    /// After an edit of the positions, moves the links there, wakes them, and brings back any that were set aside.
    pub(crate) fn teleport_links(&mut self, index: u32) {
        self.write_links(index, |world, body| {
            let placement = *world.bodies.placement(body);
            world.edit_bodies().teleport(body, placement);
            world.edit_bodies().set_enabled(body, true);
            world.wake(body);
        });
        for link in 0..self.solver.articulations[index].links.len() {
            self.reset_joints_of(self.solver.articulations[index].links[link].body);
        }
    }

    /// After an edit of the velocities, gives the links theirs, and wakes them.
    pub(crate) fn restart_links(&mut self, index: u32) {
        self.write_links(index, Self::wake);
        self.edit_bodies().note_new_velocity();
    }

    /// Adds what an impulse and an angular impulse at a world point of a link do to its articulation's velocities. The
    /// links are left as they were.
    pub(crate) fn strike_link(
        &mut self,
        (index, link): (u32, usize),
        point: Vector,
        impulses: [Vec3; 2],
    ) -> Result<(), Error> {
        let (own, super::ArticulationStore { dynamics, changes, .. }) =
            (&mut self.solver.articulations[index], &mut self.articulations);
        let (tree, state) = (&own.tree, &mut own.state);
        dynamics.set_positions(tree, &state.positions);
        changes.resize(state.velocities.len(), 0.0);
        dynamics.impulse_response(tree, (link, point), &join(impulses[0].cast(), impulses[1].cast()), changes);
        for (speed, change) in state.velocities.iter().zip(&*changes) {
            check::within("a joint's velocity", (speed + change) as Real, -MAX_SPEED, MAX_SPEED)?;
        }
        state.velocities.iter_mut().zip(&*changes).for_each(|(speed, change)| *speed += change);
        Ok(())
    }
}
