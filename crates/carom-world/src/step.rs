//! The order of a step.

use std::sync::Arc;
use std::time::{Duration, Instant};

use carom_core::check::{self, MAX_LENGTH};
use carom_core::{BodyId, Placement, Velocity};
use carom_math::{Pose, Real, pose, renormalized, rotation_about};
use carom_pipeline::{BodyDetails, Motion};
use carom_solver::{Bodies, Contacts, Solver};
use carom_tasks::Executor;

use crate::{Error, World};

/// The wall time of each part of a step.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct StageTimes {
    /// Finding and filtering pairs, and finding their contacts.
    pub detect: Duration,
    /// Waking what was touched, choosing responses and modifying contacts.
    pub respond: Duration,
    /// Islands, substeps and integration.
    pub solve: Duration,
    /// Continuous collision detection.
    pub sweep: Duration,
    /// Making the events.
    pub report: Duration,
    /// Moving the bodies and their boxes, and putting bodies to sleep.
    pub settle: Duration,
}

/// What a step did, and what it lost.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StepSummary {
    /// The work of the collision pipeline.
    pub collision: carom_pipeline::Counts,
    /// The work of the solver.
    pub solver: carom_solver::Counts,
    /// The work of continuous collision detection, and the time that it dropped.
    pub ccd: carom_ccd::Counts,
    /// How many warnings were raised, repeats included. See [`World::warnings`].
    pub warnings: usize,
    /// The wall time of each part.
    pub times: StageTimes,
    /// The bodies whose state overflowed in this step. See [`BodyRef::is_set_aside`](crate::BodyRef::is_set_aside).
    pub set_aside: Vec<BodyId>,
}

impl World {
    /// The least length of a step, in seconds.
    pub const MIN_STEP: Real = check::STEP_LENGTHS[0];
    /// The greatest length of a step, in seconds.
    pub const MAX_STEP: Real = check::STEP_LENGTHS[1];

    /// Advances the world by `duration` seconds.
    ///
    /// # Errors
    /// If `duration` is not from 10⁻⁹ to 1,000, or an earlier step was [interrupted](Error::Interrupted).
    pub fn step(&mut self, duration: Real) -> Result<StepSummary, Error> {
        Self::check_duration(duration)?;
        self.check_whole()?;
        self.stepping = true;
        let _span = tracing::debug_span!("step").entered();
        let executor = &*Arc::clone(&self.executor);
        let mut summary = StepSummary::default();
        let mut start = Instant::now();
        let mut lap = || {
            let now = Instant::now();
            now - std::mem::replace(&mut start, now)
        };

        self.pipeline.reset();
        self.pipeline.detect(executor, &self.bodies.motion(duration));
        summary.times.detect = lap();

        self.wake_disturbed();
        self.pipeline.respond(&self.materials, &self.bodies.placements);
        while self.wake_disturbed() {
            self.pipeline.modify(&self.bodies.placements);
        }
        summary.times.respond = lap();

        summary.solver = self.solve(executor, duration);
        summary.times.solve = lap();

        summary.ccd = self.sweep(executor, duration);
        summary.times.sweep = lap();

        self.pipeline.report(
            executor,
            &self.bodies.motion(duration),
            &Solved { bodies: &self.bodies, solver: &self.solver },
        );
        summary.times.report = lap();

        self.solver.commit(&self.settings, duration, &mut self.bodies.placements, &mut self.bodies.velocities);
        self.place_struck(&mut summary.set_aside);
        self.move_kinematic_bodies(duration, &mut summary.set_aside);
        self.pipeline.refit(executor, &self.bodies.motion(duration));
        self.put_to_sleep();
        self.wake_struck();
        self.report_joints();
        summary.set_aside.extend(self.solver.overflowed().iter().map(|&body| self.bodies.slots.handle(body)));
        summary.set_aside.sort_unstable();
        summary.set_aside.dedup();
        summary.set_aside.iter().for_each(|&body| self.set_aside(body));
        self.bodies.clear_forces();
        summary.times.settle = lap();

        (summary.collision, summary.warnings) = (self.pipeline.counts(), self.pipeline.warning_count());
        self.stepping = false;
        self.update_pins();
        Ok(summary)
    }

    pub(crate) fn check_duration(duration: Real) -> Result<Real, Error> {
        Ok(check::duration("the length of a step", duration)?)
    }

    fn solve(&mut self, executor: &dyn Executor, duration: Real) -> carom_solver::Counts {
        let Self { pipeline, solver, bodies, settings, .. } = self;
        pipeline.drain_released().for_each(|link| solver.remove_contact(&link));
        pipeline.hand_over_new_edges(|link| solver.add_contact(link));
        let (links, manifolds) = pipeline.active_contacts();
        let bodies = Bodies {
            placements: &bodies.placements,
            velocities: &bodies.velocities,
            masses: &bodies.masses,
            forces: &bodies.forces,
        };
        solver.solve(executor, settings, duration, bodies, Contacts { links, manifolds })
    }

    fn move_kinematic_bodies(&mut self, duration: Real, overflowed: &mut Vec<BodyId>) {
        let bodies = &mut self.bodies;
        for &body in bodies.awake_kinematic.members() {
            let (placement, velocity) = (&mut bodies.placements[body as usize], &bodies.velocities[body as usize]);
            let position = placement.position + velocity.linear * duration;
            if position.amax() > MAX_LENGTH {
                overflowed.push(bodies.slots.handle(body));
            } else if !velocity.is_zero() {
                let rotation = renormalized(rotation_about(velocity.angular * duration) * placement.rotation);
                *placement = Placement::from(pose(position, rotation));
            }
        }
    }

    fn put_to_sleep(&mut self) {
        if !self.may_sleep {
            return;
        }
        let Self { pipeline, solver, bodies, settings, .. } = self;
        solver.put_to_sleep(settings, |body| {
            bodies.velocities[body as usize] = Velocity::default();
            pipeline.set_awake(body, false);
        });
        for place in (0..bodies.awake_kinematic.members().len()).rev() {
            let body = bodies.awake_kinematic.members()[place];
            if bodies.velocities[body as usize].is_zero() {
                bodies.awake_kinematic.remove(body);
                pipeline.set_awake(body, false);
            }
        }
    }
}

impl crate::body::Bodies {
    fn motion(&self, duration: Real) -> Motion<'_> {
        Motion { placements: &self.placements, velocities: &self.velocities, duration }
    }
}

/// The bodies between the solver's work and its commit.
struct Solved<'a> {
    bodies: &'a crate::body::Bodies,
    solver: &'a Solver,
}

impl BodyDetails for Solved<'_> {
    fn pose(&self, body: u32) -> Pose {
        self.bodies.pose(body)
    }

    fn solved_velocity(&self, body: u32) -> Velocity {
        self.solver.solved_state(body).map_or(self.bodies.velocities[body as usize], |(_, velocity)| velocity)
    }
}
