//! What a run did, for a person.

use std::time::Duration;

use carom::events::JointEnding;
use carom::scene::{Naming, Run};
use carom::{BodyId, BodyKind, Events, SimdLevel, StepSummary};

use crate::output::printable;

/// How many bodies are listed by name.
const MAX_LISTED_BODIES: usize = 8;
const STAGES: [&str; 7] = ["vehicles", "detect", "respond", "solve", "sweep", "report", "settle"];

pub(crate) struct Summary {
    about: String,
    simd: SimdLevel,
    stage_times: [Duration; STAGES.len()],
    max_manifolds: usize,
    broken: usize,
    impacts: usize,
    stops: usize,
    dropped_seconds: f64,
    set_aside: Vec<BodyId>,
}

fn pluralize(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

impl Summary {
    pub(crate) fn new(about: &str, simd: SimdLevel) -> Self {
        Self {
            about: printable(about),
            simd,
            stage_times: Default::default(),
            max_manifolds: 0,
            broken: 0,
            impacts: 0,
            stops: 0,
            dropped_seconds: 0.0,
            set_aside: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, step: &StepSummary, events: &Events) {
        self.broken += events.joints().iter().filter(|event| event.ending() == JointEnding::Broke).count();
        let times = [
            step.times.vehicles,
            step.times.detect,
            step.times.respond,
            step.times.solve,
            step.times.sweep,
            step.times.report,
            step.times.settle,
        ];
        self.stage_times.iter_mut().zip(times).for_each(|(total, time)| *total += time);
        self.max_manifolds = self.max_manifolds.max(step.collision.manifolds);
        (self.impacts, self.stops) = (self.impacts + step.ccd.impacts, self.stops + step.ccd.stopped_bodies);
        self.dropped_seconds += f64::from(step.ccd.dropped_seconds);
        self.set_aside.extend(&step.set_aside);
    }

    pub(crate) fn describe(&self, run: &Run, are_events_kept: bool) -> String {
        let mut lines = Vec::from_iter((!self.about.is_empty()).then(|| format!("{}\n", self.about)));
        let (world, steps) = (run.world(), run.steps_taken());
        let moving: Vec<_> = world.bodies().filter(|body| body.kind() != BodyKind::Static).collect();
        let asleep = moving.iter().filter(|body| body.is_sleeping()).count();
        let simulated = steps as f64 * f64::from(run.timestep());
        let resumed =
            if run.steps_done() > steps { format!(", after step {}", run.steps_done() - steps) } else { String::new() };
        lines.push(format!("simulated  {simulated:.2} s in {}{resumed}", pluralize(steps, "step", "steps")));
        let fixed = world.body_count() - moving.len();
        lines.push(format!("bodies     {} moving ({asleep} asleep at the end), {fixed} static", moving.len()));
        let joints = world.joints().count();
        lines.extend(
            (joints + self.broken > 0).then(|| format!("joints     {joints} at the end, {} broken", self.broken)),
        );
        lines.push(format!("contacts   at most {} at once", pluralize(self.max_manifolds as u64, "patch", "patches")));
        if self.impacts + self.stops > 0 {
            let (impacts, stops) =
                (pluralize(self.impacts as u64, "impact", "impacts"), pluralize(self.stops as u64, "time", "times"));
            lines.push(format!(
                "sweeps     {impacts}; a body ran out of passes {stops}, which dropped {:.3} s",
                self.dropped_seconds
            ));
        }
        if run.reports() > 0 {
            let hint = if are_events_kept { "" } else { "; --record FILE or --trace FILE keeps them" };
            lines.push(format!("events     {}{hint}", run.reports()));
        }
        if steps > 0 {
            lines.extend(self.timing(run));
        }
        for &body in &self.set_aside {
            lines.push(format!("set aside  {}: its state overflowed", printable(&run.body_name(body))));
        }

        let listed = &moving[..moving.len().min(MAX_LISTED_BODIES)];
        let names: Vec<_> = listed.iter().map(|body| printable(&run.body_name(body.id()))).collect();
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).clamp(4, 40);
        if !listed.is_empty() {
            lines.push(format!("\n{:width$} {:>9} {:>9} {:>9}  speed", "body", "x", "y", "z"));
        }
        for (body, name) in listed.iter().zip(names) {
            let at = body.position();
            let speed =
                if body.is_sleeping() { "asleep".into() } else { format!("{:.3} m/s", body.linear_velocity().norm()) };
            lines.push(format!("{name:width$} {:>9.3} {:>9.3} {:>9.3}  {speed}", at.x, at.y, at.z));
        }
        if moving.len() > MAX_LISTED_BODIES {
            lines.push(format!("and {} more; --trace FILE writes them all", moving.len() - MAX_LISTED_BODIES));
        }
        lines.join("\n") + "\n"
    }

    fn timing(&self, run: &Run) -> [String; 2] {
        let milliseconds = |time: Duration| 1e3 * time.as_secs_f64();
        let total = milliseconds(run.step_time());
        let shares = STAGES
            .iter()
            .zip(self.stage_times)
            .skip(usize::from(run.world().vehicles().next().is_none()))
            .map(|(name, time)| format!("{name} {:.0}%", 100.0 * milliseconds(time) / total));
        [
            format!(
                "time       {total:.1} ms on {} with {}: {:.3} ms a step, {:.3} ms at worst",
                pluralize(run.world().threads() as u64, "thread", "threads"),
                self.simd,
                total / run.steps_taken() as f64,
                milliseconds(run.slowest_step()),
            ),
            format!("phases     {}", shares.collect::<Vec<_>>().join(", ")),
        ]
    }
}
