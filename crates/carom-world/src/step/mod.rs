//! A step, as its list of phases. Each phase has a file.
//!
//! **Bodies stay where the step found them until the last phase.** The solver and the sweep keep their results to
//! themselves until then, so the report can read both the old state and the new.

pub(crate) mod ccd_scratch;
mod detect;
mod held;
mod link_blows;
mod report;
mod respond;
mod settle;
mod settle_links;
mod solve;
mod speed_caps;
mod stick;
mod summary;
mod sweep;

use std::sync::Arc;

use carom_core::check;
use carom_math::Real;
use carom_tasks::Stopwatch;

pub use self::summary::{PhaseTimes, StepSummary};
use crate::error::Error;
use crate::world::World;

impl World {
    /// The least length of a step that is not a pause, in seconds.
    pub const MIN_STEP: Real = check::STEP_LENGTHS[0];
    /// The greatest length of a step, in seconds.
    pub const MAX_STEP: Real = check::STEP_LENGTHS[1];

    /// Advances the world by `duration` seconds, which may differ from step to step.
    ///
    /// A step of 0 s is a pause. Nothing moves, and it has no events. Like any step, it uses up the forces that were added.
    ///
    /// # Errors
    /// If `duration` is neither 0 nor from 10⁻⁹ to 1,000, an earlier step was [interrupted](Error::Interrupted), or
    /// [too many shapes overlap](Error::TooManyPairs), which makes the step a pause.
    pub fn step(&mut self, duration: Real) -> Result<StepSummary, Error> {
        self.step_by_clock(duration, Stopwatch::start())
    }

    /// As [`step`](Self::step), with zero for the summary's times. Reading the clock is a hundredth of a small world's step.
    #[doc(hidden)]
    pub fn step_untimed(&mut self, duration: Real) -> Result<StepSummary, Error> {
        self.step_by_clock(duration, Stopwatch::STOPPED)
    }

    fn step_by_clock(&mut self, duration: Real, mut clock: Stopwatch) -> Result<StepSummary, Error> {
        Self::check_duration(duration)?;
        self.ensure_not_poisoned()?;
        if duration == 0.0 {
            return Ok(self.pause());
        }
        let _span = tracing::debug_span!("step").entered();
        let (executor, mut times) = (&*Arc::clone(&self.executor), PhaseTimes::default());

        self.apply_pending_masses();
        self.is_stepping = true;
        let has_vehicles = !self.vehicles.all.is_empty();
        if has_vehicles {
            clock.time(&mut times.vehicles, || self.find_ground());
        }
        let woken = self.wake_newly_asleep();
        if let Err(error) = clock.time(&mut times.detect, || self.detect(executor, duration)) {
            self.is_stepping = false;
            for body in Vec::from(&self.solver.awake_bodies()[woken]) {
                self.request_sleep(body);
            }
            self.pause();
            return Err(error);
        }
        if has_vehicles {
            self.roll_vehicles(duration);
            times.vehicles += clock.lap();
        }
        clock.time(&mut times.respond, || self.respond(woken));
        let solver = clock.time(&mut times.solve, || self.solve(executor, duration));
        let ccd = clock.time(&mut times.sweep, || self.sweep(executor, duration));
        clock.time(&mut times.report, || self.report(executor, duration));
        let set_aside = clock.time(&mut times.settle, || self.settle(executor, duration));
        self.is_stepping = false;

        let (collision, warnings) = (self.pipeline.detector.counts(), self.pipeline.warnings.step_count());
        let [worst_overlap, worst_joint_gap] = self.solver.worst_overlap_and_joint_gap();
        Ok(StepSummary { collision, solver, ccd, worst_overlap, worst_joint_gap, warnings, times, set_aside })
    }

    /// A loop that runs on while its clock is stopped must not see the last events again, or pile up forces.
    fn pause(&mut self) -> StepSummary {
        self.pipeline.reporter.events_mut().clear();
        self.bodies.clear_forces();
        self.bodies.moved.clear();
        self.bodies.sleep_events.clear();
        StepSummary::default()
    }

    /// Returns the length of a step, if [`step`](Self::step) would take it.
    ///
    /// # Errors
    /// If it would not.
    pub fn check_duration(duration: Real) -> Result<Real, Error> {
        Ok(if duration == 0.0 { 0.0 } else { check::duration("the length of a step", duration)? })
    }
}
