//! Going back to an earlier state, and telling whether two states agree.

use std::sync::Arc;

use carom_core::{BodyKind, Handle};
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

    /// Takes a snapshot in the memory of an old one. It allocates only for a count that is above any that it has held.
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
    /// articulations' coordinates and commands.
    ///
    /// Worlds that were given the same calls have the same hash, on any processor and with any threads, under one
    /// release. A difference in a setting shows once it has moved something. It allocates nothing.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = self.pipeline.inspect(&self.bodies.table).state_hash();
        for body in self.bodies() {
            let (id, index) = (body.id(), body.index);
            let (placement, force) = (self.bodies.placement(index), &self.bodies.forces[index as usize]);
            let is_awake = body.kind() == BodyKind::Dynamic && self.bodies.is_awake(index);
            // The time at rest stays in the last of these, after the 22 numbers of the vectors and the rotation.
            let mut numbers = [if is_awake { self.solver.still_for(index) } else { 0.0 }; 23];
            let vectors = [
                placement.position,
                placement.residual,
                body.linear_velocity(),
                body.angular_velocity(),
                force.linear,
                force.angular,
            ];
            let parts = vectors.iter().flatten().chain(&placement.rotation.coords);
            numbers.iter_mut().zip(parts).for_each(|(number, &part)| *number = part);
            hasher = hasher
                .words([id.index(), id.generation(), body.kind() as u32, body.is_sleeping().into()])
                .reals(numbers);
        }
        for joint in self.joints() {
            hasher = hasher.words([joint.id().index(), joint.id().generation()]);
            hasher = hasher.reals::<3>(joint.force().into()).reals::<3>(joint.torque().into());
        }
        for own in self.articulations().map(|own| own.inner()) {
            let Command { position_targets, velocity_targets, forces, controls, .. } = &own.command;
            let lists =
                [&own.state.positions, &own.state.velocities, position_targets, velocity_targets, forces, controls];
            for bits in lists.into_iter().flatten().map(|value| (value + 0.0).to_bits()) {
                hasher = hasher.words([bits as u32, (bits >> 32) as u32]);
            }
        }
        hasher.finish()
    }
}
