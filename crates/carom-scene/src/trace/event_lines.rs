//! The `contact`, `trigger` and `joint` lines of a trace.

use std::borrow::Cow;

use bitflags::Flags;
use carom_events::{
    ContactEntry, ContactEvents, ContactReport, EntryFlags, ExtraItem, JointEnding, JointEvent, TriggerEvent,
    Velocities,
};
use carom_import::model::{Quaternion, Vector};
use carom_math::Real;
use serde::Serialize;

use crate::naming::Naming;

#[derive(Serialize)]
pub(super) struct ContactLine<'a> {
    step: u64,
    bodies: [Cow<'a, str>; 2],
    #[serde(skip_serializing_if = "neither")]
    removed: [bool; 2],
    pairs: Vec<Pair<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    extra: Vec<ExtraData>,
}

#[derive(Serialize)]
struct Pair<'a> {
    shapes: [Cow<'a, str>; 2],
    events: Vec<&'static str>,
    #[serde(skip_serializing_if = "neither")]
    removed: [bool; 2],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    flags: Vec<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    points: Vec<Point>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    anchors: Vec<Anchor>,
}

#[derive(Serialize)]
struct Point {
    position: Vector,
    normal: Vector,
    separation: Real,
    impulse: Vector,
    #[serde(skip_serializing_if = "Option::is_none")]
    triangle: Option<u32>,
}

#[derive(Serialize)]
struct Anchor {
    position: Vector,
    impulse: Vector,
}

#[derive(Serialize)]
#[serde(tag = "item", rename_all = "snake_case")]
enum ExtraData {
    Index { index: u16, pass: u32, time: Real },
    PreSolverVelocity { linear: [Vector; 2], angular: [Vector; 2] },
    PostSolverVelocity { linear: [Vector; 2], angular: [Vector; 2] },
    Pose { position: [Vector; 2], rotation: [Quaternion; 2] },
}

#[derive(Serialize)]
pub(super) struct TriggerLine<'a> {
    step: u64,
    trigger: Cow<'a, str>,
    other: Cow<'a, str>,
    event: &'static str,
    #[serde(skip_serializing_if = "neither")]
    removed: [bool; 2],
}

#[derive(Serialize)]
pub(super) struct JointLine<'a> {
    step: u64,
    joint: Cow<'a, str>,
    bodies: [Cow<'a, str>; 2],
    event: JointEnding,
    force: Vector,
    torque: Vector,
}

fn neither(sides: &[bool; 2]) -> bool {
    *sides == [false; 2]
}

/// Which side of an event has been removed. Reports, entries and trigger events all keep that in their two lowest bits.
fn removed(bits: u8) -> [bool; 2] {
    [bits & 1 != 0, bits & 2 != 0]
}

fn flag_names<F: Flags>(flags: F) -> Vec<&'static str> {
    flags.iter_names().map(|(name, _)| name).collect()
}

impl<'a> ContactLine<'a> {
    pub(super) fn new(step: u64, report: &ContactReport<'_>, naming: &'a dyn Naming) -> Self {
        Self {
            step,
            bodies: report.bodies().map(|body| naming.body_name(body.id())),
            removed: removed(report.flags().bits()),
            pairs: report.entries().map(|entry| Pair::new(&entry, naming)).collect(),
            extra: report.items().filter_map(ExtraData::new).collect(),
        }
    }
}

impl<'a> Pair<'a> {
    fn new(entry: &ContactEntry<'_>, naming: &'a dyn Naming) -> Self {
        let points = entry.points().map(|point| Point {
            position: point.position().into(),
            normal: point.normal().into(),
            separation: point.separation(),
            impulse: point.impulse().into(),
            triangle: point.triangles().into_iter().flatten().next(),
        });
        let anchors = entry
            .anchors()
            .map(|anchor| Anchor { position: anchor.position().into(), impulse: anchor.impulse().into() });
        Self {
            shapes: entry.shapes().map(|shape| naming.shape_name(shape.id())),
            events: flag_names(entry.events()),
            removed: removed(entry.flags().bits()),
            flags: flag_names(entry.flags() - EntryFlags::REMOVED_SHAPE_0 - EntryFlags::REMOVED_SHAPE_1),
            points: points.collect(),
            anchors: anchors.collect(),
        }
    }
}

impl ExtraData {
    fn new(item: ExtraItem) -> Option<Self> {
        let parts = |both: Velocities| (both.linear().map(Into::into), both.angular().map(Into::into));
        Some(match item {
            ExtraItem::Index(marker) => Self::Index { index: marker.index(), pass: marker.pass(), time: marker.time() },
            ExtraItem::PreSolverVelocity(both) => {
                Self::PreSolverVelocity { linear: parts(both).0, angular: parts(both).1 }
            }
            ExtraItem::PostSolverVelocity(both) => {
                Self::PostSolverVelocity { linear: parts(both).0, angular: parts(both).1 }
            }
            ExtraItem::Pose(both) => Self::Pose {
                position: both.get().map(|pose| pose.translation.vector.into()),
                rotation: both.get().map(|pose| pose.rotation.coords.into()),
            },
            _ => return None,
        })
    }
}

impl<'a> TriggerLine<'a> {
    pub(super) fn new(step: u64, event: &TriggerEvent, naming: &'a dyn Naming) -> Self {
        Self {
            step,
            trigger: naming.shape_name(event.trigger().id()),
            other: naming.shape_name(event.other().id()),
            event: flag_names::<ContactEvents>(event.event())[0],
            removed: removed(event.flags().bits()),
        }
    }
}

impl<'a> JointLine<'a> {
    pub(super) fn new(step: u64, event: &JointEvent, naming: &'a dyn Naming) -> Self {
        Self {
            step,
            joint: naming.joint_name(event.joint().id()),
            bodies: event.bodies().map(|body| naming.body_name(body.id())),
            event: event.ending(),
            force: event.force().into(),
            torque: event.torque().into(),
        }
    }
}
