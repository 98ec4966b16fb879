//! Going back to an earlier state, and telling whether two states agree.

use std::sync::Arc;

use carom_core::Handle;
use carom_core::StateHasher;
use carom_math::Vec3;
use carom_solver::Command;
use carom_tasks::{Executor, Serial};

use crate::error::Error;
use crate::world::World;

/// The whole state of a world at one moment, in memory. The default is that of an empty world.
///
/// It shares the world's geometry, shader and contact modifier, and has a clone of its filter callback and its stages.
#[derive(Clone, Debug, Default)]
pub struct Snapshot(World);

impl World {
    /// A new snapshot.
    ///
    /// # Errors
    /// If a step was [interrupted](Error::Interrupted).
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        let mut snapshot = Snapshot::default();
        self.snapshot_into(&mut snapshot).map(|()| snapshot)
    }

    /// Takes a snapshot in the memory of an old one. It copies only what differs from that, and allocates only for a count that
    /// is above any that it has held.
    ///
    /// # Errors
    /// If a step was [interrupted](Error::Interrupted).
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) -> Result<(), Error> {
        self.ensure_not_poisoned()?;
        snapshot.0.take_state_of(self);
        Ok(())
    }

    /// Becomes what a snapshot was taken of: its settings, bodies, shapes, joints, handles, touches, sleep and last
    /// events. It keeps its own threads and instruction set. This also repairs a world whose step was interrupted.
    ///
    /// Handles that were given out since will be given out again, in the same order.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        if self.is_stepping {
            // Its scratch space may hold half a step's work.
            let executor: Arc<dyn Executor> = std::mem::replace(&mut self.executor, Arc::new(Serial));
            *self = Self::builder().simd(self.settings.solver.simd).assemble(executor);
        }
        self.take_state_of(&snapshot.0);
    }

    fn take_state_of(&mut self, source: &Self) {
        let (executor, simd) = (Arc::clone(&self.executor), self.settings.solver.simd);
        self.clone_from(source);
        (self.executor, self.settings.solver.simd) = (executor, simd);
        self.pipeline.detector.set_simd(simd);
    }

    /// A hash of the handles, the bodies' motion, pending forces and sleep, the loads of the touches and joints, and the
    /// articulations' coordinates and commands, and the vehicles' wheels and controls.
    ///
    /// Worlds that were given the same calls have the same hash, on any processor and with any threads, under one
    /// release. A difference in a setting shows once it has moved something. It allocates nothing, and bodies that
    /// have not changed since the last call cost it next to nothing.
    pub fn state_hash(&self) -> u64 {
        self.with_masses_applied().hash_as_it_is()
    }

    fn hash_as_it_is(&self) -> u64 {
        let of_body = |body: u32| StateHasher::default().words([body]);
        let at_rest = self.solver.awake_bodies().iter().map(|&body| of_body(body).reals([self.solver.still_for(body)]));
        let forced = self.bodies.forced.members().iter().filter(|&&body| self.bodies.handles().is_live(body));
        let forces = forced.map(|&body| (body, &self.bodies.forces[body as usize]));
        let forces = forces.filter(|(_, force)| [force.linear, force.angular] != [Vec3::zeros(); 2]);
        let forces =
            forces.map(|(body, force)| of_body(body).reals::<3>(force.linear.into()).reals::<3>(force.angular.into()));
        let mut hasher = self.pipeline.inspect(&self.bodies.table).state_hash().set(at_rest).set(forces);
        for joint in self.joints() {
            hasher = hasher.words([joint.id().index(), joint.id().generation()]);
            hasher = hasher.reals::<3>(joint.force().into()).reals::<3>(joint.torque().into());
        }
        for own in self.articulations().map(|own| own.inner()) {
            let Command { position_targets, velocity_targets, forces, controls, .. } = &own.command;
            let lists =
                [&own.state.positions, &own.state.velocities, position_targets, velocity_targets, forces, controls];
            for bits in lists.into_iter().flatten().map(|value| (value + 0.0).to_bits()) {
                hasher = hasher.long(bits);
            }
        }
        for own in &self.vehicles.all {
            hasher = hasher.words([own.body.index()]).reals(own.rolling.controls().values());
            hasher = own.rolling.wheels().iter().fold(hasher, |hasher, wheel| hasher.reals(wheel.to_numbers()));
        }
        hasher.finish()
    }
}
