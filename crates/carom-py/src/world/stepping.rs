//! Stepping a world, and what a step reports.

use carom::math::Real;
use carom::scene::Run;
use pyo3::prelude::*;

use super::World;
use crate::errors::{Result, invalid, warn};
use crate::events::{self, Events};
use crate::guard::{Watch, catching};

/// What the steps of one call did and lost. A figure is the worst or the sum over those steps.
#[pyclass(module = "carom", frozen, get_all)]
#[derive(Debug, Default)]
pub(crate) struct StepSummary {
    /// The deepest overlap that was left at a rigid contact, in metres.
    worst_overlap: Real,
    /// The widest gap that was left in a joint, in metres.
    worst_joint_gap: Real,
    /// How many times an island ran out of the solver's iterations.
    capped_islands: usize,
    /// How many swept impacts there were.
    ccd_impacts: usize,
    /// The motion that swept bodies lost, in body-seconds.
    dropped_seconds: Real,
    /// How many warnings were raised, repeats included.
    warnings: usize,
    /// The ids of the bodies whose state overflowed.
    set_aside: Vec<u64>,
}

#[pymethods]
impl StepSummary {
    fn __repr__(&self) -> String {
        format!("{self:?}")
    }
}

impl StepSummary {
    fn add(&mut self, step: &carom::StepSummary) {
        for (worst, own) in
            [(&mut self.worst_overlap, step.worst_overlap), (&mut self.worst_joint_gap, step.worst_joint_gap)]
        {
            *worst = if own > *worst { own } else { *worst };
        }
        self.capped_islands += step.solver.capped_islands;
        self.ccd_impacts += step.ccd.impacts;
        self.dropped_seconds += step.ccd.dropped_seconds;
        self.warnings += step.warnings;
        self.set_aside.extend(step.set_aside.iter().map(|body| body.to_bits()));
    }
}

/// A callback that raises an exception stops a step half way, so that step is undone.
fn step_or_undo(run: &mut Run, duration: Real) -> Result<carom::StepSummary> {
    let before = run.snapshot()?;
    catching(|| Ok(run.step_by(duration)?)).inspect_err(|_| run.restore(&before))
}

#[pymethods]
impl World {
    /// Takes `steps` steps of `duration` seconds, or else of `timestep`, without the GIL. A scene's actions come as they fall due.
    ///
    /// `events` then has the last step's. Ctrl-C ends the call between two steps.
    #[pyo3(signature = (duration = None, *, steps = 1))]
    pub(crate) fn step(this: &Bound<'_, Self>, duration: Option<Real>, steps: i64) -> Result<StepSummary> {
        if steps < 0 {
            return Err(invalid(format!("steps must not be negative, and is {steps}")));
        }
        let (py, has_callbacks, watch, mut summary) =
            (this.py(), this.get().has_callbacks, Watch::new(), StepSummary::default());
        let warnings = this.get().with(|run| {
            let (duration, known) =
                (carom::World::check_duration(duration.unwrap_or(run.timestep()))?, run.world().warnings().len());
            py.detach(|| -> Result<()> {
                for _ in (0..steps).take_while(|&step| step == 0 || !watch.poll()) {
                    summary.add(&if has_callbacks { step_or_undo(run, duration)? } else { run.step_by(duration)? });
                }
                Ok(())
            })?;
            Ok(Vec::from_iter(run.world().warnings().iter().skip(known).map(ToString::to_string)))
        })?;
        watch.finish()?;
        warn(py, warnings)?;
        let overflows = summary
            .set_aside
            .iter()
            .map(|&id| format!("{} overflowed, and was set aside", carom::BodyId::from_bits(id)));
        warn(py, overflows.take(1)).map(|()| summary)
    }

    /// How many steps it has taken.
    #[getter]
    fn steps_done(&self) -> Result<u64> {
        self.with(|run| Ok(run.steps_done()))
    }

    /// How many steps its scene asks for, or 0.
    #[getter]
    fn steps_planned(&self) -> Result<u64> {
        self.with(|run| Ok(run.steps_planned()))
    }

    /// What the last step reported. It is a copy, and can be kept.
    #[getter]
    fn events(this: &Bound<'_, Self>) -> Result<Events> {
        events::events(this, this.get().read(|world| Ok(events::event_tables(world.events())))?)
    }
}
