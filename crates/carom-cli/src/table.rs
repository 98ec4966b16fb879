//! Events as a table for a person: one row for each pair of shapes, and one for each swept impact, in the order of time.

use std::collections::BTreeSet;
use std::io::{self, Write};

use carom::events::{ContactEntry, Header, JointEnding};
use carom::math::Real;
use carom::scene::Naming;
use carom::{BodyId, ContactEvents, Events, ShapeTag};

use crate::output::printable;

const EVENT_LABELS: [(ContactEvents, &str); 7] = [
    (ContactEvents::TOUCH_FOUND, "found"),
    (ContactEvents::TOUCH_PERSISTS, "persists"),
    (ContactEvents::TOUCH_CCD, "ccd"),
    (ContactEvents::THRESHOLD_FORCE_FOUND, "force-found"),
    (ContactEvents::THRESHOLD_FORCE_PERSISTS, "force-persists"),
    (ContactEvents::THRESHOLD_FORCE_LOST, "force-lost"),
    (ContactEvents::TOUCH_LOST, "lost"),
];
/// A longer name pushes its own row out of line, and no other.
const MAX_NAME_WIDTH: usize = 32;

pub(crate) struct Table<'a> {
    header: &'a Header,
    /// The bodies that were asked for, whose shapes come first in their rows.
    subjects: &'a BTreeSet<BodyId>,
    name_width: usize,
    has_rows: bool,
}

impl<'a> Table<'a> {
    pub(crate) fn new(header: &'a Header, subjects: &'a BTreeSet<BodyId>) -> Self {
        let longest = header.shapes().map(|(_, name)| printable(name).chars().count()).max().unwrap_or(MAX_NAME_WIDTH);
        Self { header, subjects, name_width: longest.clamp("second".len(), MAX_NAME_WIDTH), has_rows: false }
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.has_rows
    }

    pub(crate) fn write(&mut self, out: &mut impl Write, step: u64, events: &Events) -> io::Result<()> {
        for event in events.joints() {
            let ending = if event.ending() == JointEnding::Broke { "broke" } else { "went with its body" };
            let name = printable(&Naming::joint_name(self.header, event.joint().id()));
            let what =
                format!("joint {name} {ending}, at {:.3} N and {:.3} N·m", event.force().norm(), event.torque().norm());
            let bodies = event.bodies().map(|body| printable(&Naming::body_name(self.header, body.id())));
            self.row(out, step, bodies, Default::default(), &what)?;
        }
        for event in events.triggers() {
            let what = format!("trigger {}", describe(event.event(), event.flags().bits()));
            self.row(out, step, self.names([event.trigger(), event.other()]), Default::default(), &what)?;
        }
        for (time, report, index) in events.entries_in_time_order() {
            let subject = report.bodies().into_iter().find(|body| self.subjects.contains(&body.id()));
            let report = subject.and_then(|body| report.seen_from(body.id())).unwrap_or(report);
            let entry = report.entry(index);
            let force = |impulse: carom::math::Vec3| format!("{:.3}", impulse.norm() / self.header.timestep());
            let loads = match entry.points().len() {
                0 => Default::default(),
                points => [points.to_string(), force(entry.normal_impulse()), force(entry.friction_impulse())],
            };
            let what = describe(entry.events(), entry.flags().bits()) + &self.describe_impact(step, time, &entry);
            self.row(out, step, self.names(entry.shapes()), loads, &what)?;
        }
        Ok(())
    }

    /// When, where and how hard a swept impact was, as far as that was recorded. `time` is from the start of the step.
    fn describe_impact(&self, step: u64, time: Option<Real>, entry: &ContactEntry<'_>) -> String {
        if time.is_none() && !entry.events().contains(ContactEvents::TOUCH_CCD) {
            return String::new();
        }
        let start = step.saturating_sub(1) as f64 * f64::from(self.header.timestep());
        let when = time.map_or(": time not recorded".into(), |time| format!(": at {:.6} s", start + f64::from(time)));
        when + &entry.centre().map_or(String::new(), |at| {
            format!(", at ({:.3}, {:.3}, {:.3}), {:.4} N·s", at.x, at.y, at.z, entry.normal_impulse().norm())
        })
    }

    fn names(&self, shapes: [ShapeTag; 2]) -> [String; 2] {
        shapes.map(|shape| printable(&Naming::shape_name(self.header, shape.id())))
    }

    fn row(
        &mut self,
        out: &mut impl Write,
        step: u64,
        [first, second]: [String; 2],
        loads: [String; 3],
        what: &str,
    ) -> io::Result<()> {
        let width = self.name_width;
        let mut line = |[step, first, second, points, normal, friction, what]: [&str; 7]| {
            writeln!(
                out,
                "{step:>6}  {first:width$}  {second:width$}  {points:>6}  {normal:>12}  {friction:>12}  {what}"
            )
        };
        if !std::mem::replace(&mut self.has_rows, true) {
            line(["step", "first", "second", "points", "normal (N)", "friction (N)", "events"])?;
        }
        line([&step.to_string(), &first, &second, &loads[0], &loads[1], &loads[2], what])
    }
}

/// The two lowest bits of `flags` say which shapes have been removed.
fn describe(events: ContactEvents, flags: u8) -> String {
    let words: Vec<_> =
        EVENT_LABELS.iter().filter(|(event, _)| events.contains(*event)).map(|(_, word)| *word).collect();
    words.join(", ") + ["", " (first removed)", " (second removed)", " (both removed)"][usize::from(flags & 3)]
}
