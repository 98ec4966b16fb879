//! Editing and commanding an articulation.

use carom_core::{ArticulationId, Handle};
use carom_pipeline::Probe;
use carom_solver::Command;

use super::checks::{Bounds, CONTROLS, FORCES, GAINS, MAX_FORCES, POSITIONS, VELOCITIES, check_positions, normalize};
use super::drive::Drive;
use super::view::ArticulationRef;
use crate::error::Error;
use crate::world::World;

impl World {
    /// An articulation, to edit and to command.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn articulation_mut(&mut self, id: ArticulationId) -> Result<ArticulationMut<'_>, Error> {
        self.ensure_not_poisoned()?;
        Ok(ArticulationMut { index: self.articulation_index(id)?, world: self })
    }
}

/// An articulation of a world, to edit and to command. Its lists are laid out as [`ArticulationRef`]'s are.
///
/// A command holds until it is changed. No call that takes a list allocates. Each fails, and changes nothing, if the list has the
/// wrong length, or a number is NaN or out of range. One that changes anything wakes the articulation.
#[derive(Debug)]
pub struct ArticulationMut<'a> {
    world: &'a mut World,
    index: u32,
}

impl ArticulationMut<'_> {
    /// The same articulation, to read.
    pub fn get(&self) -> ArticulationRef<'_> {
        ArticulationRef { world: self.world, index: self.index }
    }

    fn inner(&mut self) -> &mut carom_solver::Articulation {
        &mut self.world.solver.articulations[self.index]
    }

    /// Wakes it, with its island.
    pub fn wake(&mut self) {
        let first = self.inner().moving_links().next();
        first.into_iter().for_each(|(_, body)| self.world.wake(body));
    }

    /// Teleports its joints. Their velocities stay. If it was set aside, it comes back.
    pub fn set_positions(&mut self, positions: &[f64]) -> Result<(), Error> {
        check_positions(self.get().tree(), positions)?;
        let own = self.inner();
        own.state.positions.copy_from_slice(positions);
        normalize(&own.tree, &mut own.state.positions);
        self.world.teleport_links(self.index);
        Ok(())
    }

    /// Sets its joints' velocities.
    pub fn set_velocities(&mut self, velocities: &[f64]) -> Result<(), Error> {
        VELOCITIES.check(velocities, self.get().velocities().len())?;
        self.inner().state.velocities.copy_from_slice(velocities);
        self.world.restart_links(self.index);
        Ok(())
    }

    /// Begins a new episode from these positions and velocities, and leaves nothing of the last: no touch, pending force,
    /// control or warm start. Its drives keep their gains, and aim to stay at these positions.
    pub fn reset(&mut self, positions: &[f64], velocities: &[f64]) -> Result<(), Error> {
        check_positions(self.get().tree(), positions)?;
        VELOCITIES.check(velocities, self.get().velocities().len())?;
        let carom_solver::Articulation { state, command, .. } = self.inner();
        state.velocities.copy_from_slice(velocities);
        state.forget();
        [&mut command.velocity_targets, &mut command.forces, &mut command.controls]
            .into_iter()
            .for_each(|list| list.fill(0.0));
        self.set_positions(positions)?;
        let carom_solver::Articulation { state, command, .. } = self.inner();
        command.position_targets.copy_from_slice(&state.positions);
        self.world.write_links(self.index, |world, body| {
            world.edit_bodies().forget_pairs(body);
            world.bodies.forces[body as usize] = Default::default();
            world.solver.forget_body(body);
        });
        self.world.wake_requested();
        Ok(())
    }

    pub(crate) fn set_list(
        &mut self,
        bounds: Bounds,
        values: &[f64],
        list: fn(&mut Command) -> &mut Vec<f64>,
    ) -> Result<(), Error> {
        let list = list(&mut self.inner().command);
        bounds.check(values, list.len())?;
        if list != values {
            list.copy_from_slice(values);
            self.wake();
        }
        Ok(())
    }

    /// Sets the force, in N or N·m, that each drive adds. With no gains that is torque control.
    pub fn set_forces(&mut self, forces: &[f64]) -> Result<(), Error> {
        self.set_list(FORCES, forces, |command| &mut command.forces)
    }

    /// Sets the positions that the drives' stiffness aims for.
    pub fn set_position_targets(&mut self, positions: &[f64]) -> Result<(), Error> {
        check_positions(self.get().tree(), positions)?;
        self.set_list(POSITIONS, positions, |command| &mut command.position_targets)
    }

    /// Sets the velocities that the drives' damping aims for.
    pub fn set_velocity_targets(&mut self, velocities: &[f64]) -> Result<(), Error> {
        self.set_list(VELOCITIES, velocities, |command| &mut command.velocity_targets)
    }

    /// Sets each drive's stiffness and damping. They start at zero. See [`Drive`].
    pub fn set_gains(&mut self, stiffness: &[f64], damping: &[f64]) -> Result<(), Error> {
        GAINS.check(damping, self.get().velocities().len())?;
        self.set_list(GAINS, stiffness, |command| &mut command.stiffness)?;
        self.set_list(GAINS, damping, |command| &mut command.damping)
    }

    /// Sets the most force that each drive gives in all, which may be infinite. They start as the joints' own.
    pub fn set_max_forces(&mut self, forces: &[f64]) -> Result<(), Error> {
        self.set_list(MAX_FORCES, forces, |command| &mut command.max_forces)
    }

    /// Sets each actuator's control.
    pub fn set_controls(&mut self, controls: &[f64]) -> Result<(), Error> {
        self.set_list(CONTROLS, controls, |command| &mut command.controls)
    }

    /// Sets all that drives the hinge or the slide with this name.
    pub fn set_drive(&mut self, joint: &str, drive: Drive) -> Result<(), Error> {
        let own = self.get().joint(joint)?;
        let (place, degree) = (own.position_range().start, own.velocity_range().start);
        if own.velocity_range().len() > 1 {
            return Err(Error::no_such_part("hinge or slide", joint));
        }
        let Drive { position, velocity, force, stiffness, damping, max_force } = drive;
        let values = [position, velocity, force, stiffness, damping, max_force.unwrap_or(own.description().max_force)];
        let bounds = [POSITIONS, VELOCITIES, FORCES, GAINS, GAINS, MAX_FORCES];
        bounds.into_iter().zip(values).try_for_each(|(bounds, value)| bounds.check(&[value], 1))?;
        let Command { position_targets, velocity_targets, forces, stiffness, damping, max_forces, .. } =
            &mut self.inner().command;
        let slots = [velocity_targets, forces, stiffness, damping, max_forces].map(|list| &mut list[degree]);
        let slots = std::iter::once(&mut position_targets[place]).chain(slots);
        if slots.zip(values).filter(|(slot, value)| **slot != *value).map(|(slot, value)| *slot = value).count() > 0 {
            self.wake();
        }
        Ok(())
    }

    /// Keeps the links that overlap now from ever colliding with each other. Convex hulls of neighbouring links often do.
    pub fn exclude_overlapping(&mut self) {
        let (world, mut pairs) = (&*self.world, Vec::new());
        for (link, (_, body)) in self.get().links().enumerate() {
            for collider in
                world.pipeline.colliders.of_body(body.index).map(|shape| world.pipeline.colliders.get(shape))
            {
                let pose = world.bodies.placement(body.index).then(&collider.local);
                let probe = Probe::overlap(collider.geometry.clone(), pose.position)
                    .precise_position(pose.precise_position())
                    .rotation(pose.rotation);
                // A shape that cannot be a probe is found by those that overlap it.
                let hits = world.query().all(&probe).unwrap_or_default();
                let places = hits.iter().filter_map(|hit| world.solver.articulations.place_of(hit.body().id().index()));
                pairs
                    .extend(places.filter(|&(own, _)| own == self.index).map(|(_, other)| [link as u32, other as u32]));
            }
        }
        self.world.exclude_links(self.index, pairs);
    }
}
