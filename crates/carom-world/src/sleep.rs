//! Waking bodies and putting them to sleep. **No other module changes whether a body is awake.**
//!
//! A dynamic body sleeps and wakes with its island, which the solver keeps. A kinematic body is awake while it has a
//! velocity. A static body is never awake, and nor is one that has been set aside or disabled.
//!
//! The rest of the engine reads the `awake` flag in the body table. The list of awake kinematic bodies and the
//! pipeline's lists of active colliders and pairs are indices into that flag, and every function here changes them
//! together with it. The pipeline wakes nothing itself: it leaves wake requests, which [`World::wake_requested`] acts
//! on.

use carom_core::{BodyKind, Handle, Velocity};
use carom_math::Real;
use carom_pipeline::Pipeline;
use carom_solver::Contacts;
use carom_tasks::Executor;

use crate::body::sleep_event::SleepEvent;
use crate::body::store::BodyStore;
use crate::world::World;

fn note_asleep(pipeline: &mut Pipeline, bodies: &mut BodyStore, body: u32) {
    bodies.table.velocities[body as usize] = Velocity::default();
    pipeline.edit_bodies(&mut bodies.table).set_awake(body, false);
    bodies.stirred.insert(body);
}

impl World {
    /// Wakes a body with its island, and whatever else that calls for.
    pub(crate) fn wake(&mut self, body: u32) {
        match self.bodies.kind(body) {
            _ if !self.bodies.table.info(body).enabled => {}
            BodyKind::Static => {}
            BodyKind::Kinematic => {
                self.bodies.awake_kinematic.insert(body);
                self.edit_bodies().set_awake(body, true);
                if !self.bodies.velocity(body).is_zero() {
                    self.wake_jointed(body);
                }
            }
            BodyKind::Dynamic => self.wake_island(body),
        }
        self.wake_requested();
    }

    /// Wakes the bodies that an edit or a new touch has asked to wake, and returns whether there were any.
    pub(crate) fn wake_requested(&mut self) -> bool {
        let mut any = false;
        while let Some(body) = self.pipeline.pairs.pop_wake_request() {
            self.wake_island(body);
            any = true;
        }
        any
    }

    pub(crate) fn wake_all_dynamic(&mut self) {
        for body in self.bodies.handles().iter().map(Handle::index).collect::<Vec<_>>() {
            self.wake_if_dynamic(body);
        }
    }

    /// Wakes the dynamic bodies at both ends of each of a body's joints.
    pub(crate) fn wake_jointed(&mut self, body: u32) {
        for joint in self
            .joints_of(body)
            .into_iter()
            .filter(|&joint| self.joints.records[joint as usize].enabled)
            .collect::<Vec<_>>()
        {
            self.wake_joint_bodies(joint);
        }
    }

    /// Wakes those of a joint's two bodies that are dynamic.
    pub(crate) fn wake_joint_bodies(&mut self, joint: u32) {
        for body in self.joints.records[joint as usize].bodies {
            self.wake_if_dynamic(body.index());
        }
    }

    /// Takes a body out of everything that moves it, before it is removed, set aside or given another kind. The rest of
    /// its island is left awake.
    pub(crate) fn deactivate(&mut self, body: u32) {
        self.wake(body);
        self.solver.remove(body);
        self.bodies.awake_kinematic.remove(body);
        self.edit_bodies().set_awake(body, false);
    }

    /// At the end of a step, puts what has come to rest to sleep, and wakes what a swept impact has set moving.
    pub(crate) fn update_sleep(&mut self, executor: &dyn Executor, duration: Real) {
        if self.settings.may_sleep {
            self.sleep_resting_islands(executor, duration);
            self.sleep_stopped_kinematic();
        }
        // Putting islands to sleep needs the awake set that was solved, so sleeping bodies that were hit wake after it.
        for position in 0..self.ccd.deflected.len() {
            let body = self.ccd.deflected[position].0;
            if !self.bodies.is_awake(body) {
                self.wake(body);
                self.edit_bodies().note_new_velocity();
            }
        }
    }

    /// Puts awake dynamic bodies to sleep as one island, outside the solve.
    pub(crate) fn sleep_as_island(&mut self, island: &[u32]) {
        self.solver.put_island_to_sleep(island);
        island.iter().for_each(|&body| note_asleep(&mut self.pipeline, &mut self.bodies, body));
    }

    /// The dynamic bodies that the last step left asleep or awake where the one before did not, in the order of their indices. So it
    /// includes what edits did between the two. A new body has none for the state that it was added in.
    pub fn sleep_events(&self) -> &[SleepEvent] {
        &self.bodies.sleep_events
    }

    pub(crate) fn report_sleep(&mut self) {
        let BodyStore { table, dynamics, stirred, sleep_events, .. } = &mut self.bodies;
        sleep_events.clear();
        carom_tasks::reserve_total(sleep_events, self.solver.awake_bodies().len().max(stirred.members().len()));
        while let Some(body) = stirred.pop() {
            let info = table.info(body);
            let is_asleep = info.kind == BodyKind::Dynamic && info.enabled && !info.awake;
            if table.handles().is_live(body) && dynamics[body as usize].is_known_asleep != is_asleep {
                dynamics[body as usize].is_known_asleep = is_asleep;
                sleep_events.push(SleepEvent { body: info.tag, is_asleep });
            }
        }
        sleep_events.sort_unstable_by_key(|event| event.body.id().index());
    }

    /// Makes a body that has just been loaded awake. If it is dynamic, it has been at rest for `still_for` seconds.
    pub(crate) fn restore_awake(&mut self, body: u32, still_for: Real) {
        self.wake(body);
        if self.bodies.kind(body) == BodyKind::Dynamic {
            self.solver.set_still_for(body, carom_math::max(still_for, 0.0), *self.bodies.placement(body));
        }
    }

    /// Puts a dynamic body that has just been loaded to sleep in the island of `leader`, which is itself or sleeps
    /// already.
    pub(crate) fn restore_asleep(&mut self, body: u32, leader: u32) {
        self.solver.wake(body, |_| {});
        self.solver.sleep_in_island(body, leader);
    }

    /// Gives the solver a place for a body that is not to move. It otherwise learns of a body only by its being woken.
    pub(crate) fn register_absent(&mut self, body: u32) {
        self.solver.wake(body, |_| {});
        self.solver.remove(body);
    }

    /// Sets aside or disables a body that has just been loaded.
    pub(crate) fn restore_absent(&mut self, body: u32, is_disabled: bool) {
        self.register_absent(body);
        self.edit_bodies().set_disabled(body, is_disabled);
        self.edit_bodies().set_enabled(body, false);
    }

    fn wake_if_dynamic(&mut self, body: u32) {
        if self.bodies.kind(body) == BodyKind::Dynamic {
            self.wake(body);
        }
    }

    fn wake_island(&mut self, body: u32) {
        let mut editor = self.pipeline.edit_bodies(&mut self.bodies.table);
        self.solver.wake(body, |woken| {
            editor.set_awake(woken, true);
            self.bodies.newly_asleep.remove(woken);
            self.bodies.stirred.insert(woken);
        });
    }

    fn sleep_resting_islands(&mut self, executor: &dyn Executor, duration: Real) {
        let Self { pipeline, solver, bodies, settings, ccd, vehicles, .. } = self;
        let (links, manifolds) = pipeline.pairs.active_contacts();
        let state = (bodies.for_solver(), Contacts { links, manifolds });
        let sleepless = bodies
            .sleepless
            .members()
            .iter()
            .copied()
            .filter(|&body| bodies.is_awake(body) && bodies.kind(body) == BodyKind::Dynamic);
        let restless = ccd.deflected.iter().map(|hit| hit.0).chain(sleepless).chain(vehicles.restless());
        for &body in solver.put_to_sleep(executor, (&settings.solver, duration), state, restless) {
            note_asleep(pipeline, bodies, body);
        }
    }

    fn sleep_stopped_kinematic(&mut self) {
        for position in (0..self.bodies.awake_kinematic.members().len()).rev() {
            let body = self.bodies.awake_kinematic.members()[position];
            if self.bodies.velocity(body).is_zero() {
                self.bodies.awake_kinematic.remove(body);
                self.edit_bodies().set_awake(body, false);
            }
        }
    }
}
