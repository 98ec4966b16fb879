//! Waking bodies and putting them to sleep. **No other module changes whether a body is awake.**
//!
//! A dynamic body sleeps and wakes with its island, which the solver keeps. A kinematic body is awake while it has a
//! velocity. A static body is never awake, and nor is one that has been set aside.
//!
//! The rest of the engine reads the `awake` flag in the body table. The list of awake kinematic bodies and the
//! pipeline's lists of active colliders and pairs are indices into that flag, and every function here changes them
//! together with it. The pipeline wakes nothing itself: it leaves wake requests, which [`World::wake_requested`] acts
//! on.

use carom_core::{BodyKind, Handle, Velocity};
use carom_math::Real;
use carom_solver::Contacts;

use crate::world::World;

impl World {
    /// Wakes a body with its island, and whatever else that calls for.
    pub(crate) fn wake(&mut self, body: u32) {
        match self.bodies.kind(body) {
            _ if self.bodies.is_set_aside(body) => {}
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
        for joint in self.joints_of(body) {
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
    pub(crate) fn update_sleep(&mut self, duration: Real) {
        if self.settings.may_sleep {
            self.sleep_resting_islands(duration);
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

    /// Sets aside a body that has just been loaded.
    pub(crate) fn restore_set_aside(&mut self, body: u32) {
        // The solver learns of a body by its being woken.
        self.solver.wake(body, |_| {});
        self.solver.remove(body);
        self.edit_bodies().set_enabled(body, false);
    }

    fn wake_if_dynamic(&mut self, body: u32) {
        if self.bodies.kind(body) == BodyKind::Dynamic {
            self.wake(body);
        }
    }

    fn wake_island(&mut self, body: u32) {
        let mut editor = self.pipeline.edit_bodies(&mut self.bodies.table);
        self.solver.wake(body, |woken| editor.set_awake(woken, true));
    }

    fn sleep_resting_islands(&mut self, duration: Real) {
        let Self { pipeline, solver, bodies, settings, ccd, .. } = self;
        let (links, manifolds) = pipeline.pairs.active_contacts();
        let (state, deflected) =
            ((bodies.for_solver(), Contacts { links, manifolds }), ccd.deflected.iter().map(|hit| hit.0));
        for &body in solver.put_to_sleep(&settings.solver, duration, state, deflected) {
            bodies.table.velocities[body as usize] = Velocity::default();
            pipeline.edit_bodies(&mut bodies.table).set_awake(body, false);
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
