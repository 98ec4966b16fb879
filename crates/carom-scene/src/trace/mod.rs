//! Traces: one JSON object a line. `docs/reference/scene-format.md` gives the format.

mod event_lines;

use std::borrow::Cow;
use std::io::{self, Write};

use carom_core::{BodyId, BodyKind};
use carom_events::Events;
use carom_import::model::{Quaternion, Vector};
use carom_math::Real;
use carom_pipeline::LineKind;
use carom_world::ArticulationRef;
use serde::Serialize;

use self::event_lines::{ContactLine, JointLine, TriggerLine};
use crate::naming::Naming;
use crate::precision::Coordinate;
use crate::run::Run;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Line<'a> {
    Contact(ContactLine<'a>),
    Trigger(TriggerLine<'a>),
    Joint(JointLine<'a>),
    State {
        step: u64,
        bodies: Vec<BodyState<'a>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        joints: Vec<JointState<'a>>,
    },
    Drawing {
        step: u64,
        lines: Vec<DrawnLine>,
        points: Vec<Vector>,
    },
    SetAside {
        step: u64,
        body: Cow<'a, str>,
    },
    Summary {
        engine: &'a str,
        format: u32,
        steps: u64,
        threads: usize,
        reports: u64,
        step_seconds: f64,
        slowest_step_seconds: f64,
    },
}

#[derive(Serialize)]
struct DrawnLine {
    shows: LineKind,
    ends: [Vector; 2],
}

#[derive(Serialize)]
struct BodyState<'a> {
    name: Cow<'a, str>,
    position: [Coordinate; 3],
    rotation: Quaternion,
    linear_velocity: Vector,
    angular_velocity: Vector,
    sleeping: bool,
}

#[derive(Serialize)]
struct JointState<'a> {
    name: Cow<'a, str>,
    position: Real,
    velocity: Real,
    motor_force: Real,
    force: Vector,
    torque: Vector,
}

/// The states of a robot's hinges and slides. Those of its other joints are in the poses of its links.
fn robot_joints<'a>(robot: ArticulationRef<'a>, name: &'a str) -> impl Iterator<Item = JointState<'a>> {
    let dynamics = robot.dynamics();
    robot.joints().enumerate().filter_map(move |(index, joint)| {
        let (&[position], [force, torque]) = (joint.positions(), dynamics.joint_wrench(index).ok()?) else {
            return None;
        };
        Some(JointState {
            name: format!("{name}/{}", joint.description().name).into(),
            position: position as Real,
            velocity: joint.velocities()[0] as Real,
            motor_force: joint.efforts()[0] as Real,
            force: force.into(),
            torque: torque.into(),
        })
    })
}

/// Writes the lines of a trace. Give it a buffered writer.
#[derive(Debug)]
pub struct TraceWriter<W>(W);

impl<W: Write> TraceWriter<W> {
    /// The version of the format that this release writes.
    pub const FORMAT: u32 = 1;

    /// A trace with no lines yet.
    pub fn new(writer: W) -> Self {
        Self(writer)
    }

    /// Writes the joint events, the trigger events and the contact reports of a step.
    pub fn events(&mut self, step: u64, events: &Events, naming: &dyn Naming) -> io::Result<()> {
        events.joints().iter().try_for_each(|event| self.line(&Line::Joint(JointLine::new(step, event, naming))))?;
        events
            .triggers()
            .iter()
            .try_for_each(|event| self.line(&Line::Trigger(TriggerLine::new(step, event, naming))))?;
        events.contacts().try_for_each(|report| self.line(&Line::Contact(ContactLine::new(step, &report, naming))))
    }

    /// Writes the state of every link and every other body that is not static, and of every joint that has a name. A drawing comes first,
    /// if the scene asks for them.
    pub fn state(&mut self, run: &Run) -> io::Result<()> {
        if run.pipeline().draws() {
            let drawing = run.world().draw();
            let lines =
                drawing.lines().iter().map(|&(shows, ends)| DrawnLine { shows, ends: ends.map(Into::into) }).collect();
            let points = drawing.points().iter().map(|&point| point.into()).collect();
            self.line(&Line::Drawing { step: run.steps_done(), lines, points })?;
        }
        let moving =
            run.world().bodies().filter(|body| body.kind() != BodyKind::Static || body.articulation().is_some());
        let bodies = moving.map(|body| BodyState {
            name: run.body_name(body.id()),
            position: <[f64; 3]>::from(body.precise_position()).map(Coordinate),
            rotation: body.rotation().coords.into(),
            linear_velocity: body.linear_velocity().into(),
            angular_velocity: body.angular_velocity().into(),
            sleeping: body.is_sleeping(),
        });
        let joints = run.named_joints().filter_map(|(id, name)| {
            let joint = run.world().joint(id).ok()?;
            let (position, velocity, motor_force) = (joint.position(), joint.velocity(), joint.motor_force());
            Some(JointState {
                name: name.into(),
                position,
                velocity,
                motor_force,
                force: joint.force().into(),
                torque: joint.torque().into(),
            })
        });
        let of_robots = run
            .robots()
            .filter_map(|(id, name)| Some(robot_joints(run.world().articulation(id).ok()?, name)))
            .flatten();
        self.line(&Line::State {
            step: run.steps_done(),
            bodies: bodies.collect(),
            joints: joints.chain(of_robots).collect(),
        })
    }

    /// Writes that a body was set aside in the last step.
    pub fn set_aside(&mut self, run: &Run, body: BodyId) -> io::Result<()> {
        self.line(&Line::SetAside { step: run.steps_done(), body: run.body_name(body) })
    }

    /// Writes the summary, and gives the writer back, flushed.
    pub fn finish(mut self, run: &Run) -> io::Result<W> {
        self.line(&Line::Summary {
            engine: "carom",
            format: Self::FORMAT,
            steps: run.steps_done(),
            threads: run.world().threads(),
            reports: run.reports(),
            step_seconds: run.step_time().as_secs_f64(),
            slowest_step_seconds: run.slowest_step().as_secs_f64(),
        })?;
        self.0.flush()?;
        Ok(self.0)
    }

    /// Gives the writer back with no summary, for a run that has failed.
    pub fn into_inner(self) -> W {
        self.0
    }

    fn line(&mut self, line: &Line<'_>) -> io::Result<()> {
        serde_json::to_writer(&mut self.0, line)?;
        self.0.write_all(b"\n")
    }
}
