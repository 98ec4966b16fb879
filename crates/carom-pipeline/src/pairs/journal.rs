//! The record of what has happened to touches since the last report, from which the step's events are written.
//!
//! A lost touch is recorded with its tags, because its shapes may have been removed by the time that it is reported.

use carom_core::{BodyId, BodyTag, ShapeTag, Velocity};
use carom_events::{ContactEvents, EntryFlags};
use carom_filter::PairFlags;
use carom_math::{Pose, Real, Vec3};

use super::Pair;

/// What ended a touch. A report lists the losses that edits caused first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LossCause {
    Edit,
    /// Discrete detection found the shapes apart.
    Separation,
}

/// Asks for a touching pair to be put on the report list. The lower body handle is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ReportRequest {
    pub(crate) bodies: [BodyId; 2],
    pub(crate) pair: u32,
    /// A serial number. The request is valid for as long as the pair's touch state has the same one, so ending a touch
    /// cancels it without a search.
    pub(crate) report_stamp: u32,
}

/// The end of a touch that is not a trigger's. The lower body handle is first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LostTouch {
    pub(crate) bodies: [BodyTag; 2],
    pub(crate) shapes: [ShapeTag; 2],
    pub(crate) cause: LossCause,
    /// Empty if it is recorded only to tell whether another pair of the same bodies is their first touch.
    pub(crate) events: ContactEvents,
}

impl LostTouch {
    #[inline(always)]
    pub(crate) fn body_ids(&self) -> [BodyId; 2] {
        self.bodies.map(|body| body.id())
    }
}

/// A shape that entered or left a trigger. The trigger is first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TriggerChange {
    pub(crate) bodies: [BodyTag; 2],
    pub(crate) shapes: [ShapeTag; 2],
    pub(crate) found: bool,
    /// Its place in the order of time.
    pub(crate) order: u32,
}

/// Two shapes met within a step. Each list of two is in the order of the [pair](crate::CcdPair).
#[derive(Clone, Copy, Debug)]
pub struct SweptImpact {
    /// The index of the pair.
    pub pair: u32,
    /// The CCD pass that found it, from 1.
    pub pass: u32,
    /// In seconds since the step began.
    pub time: Real,
    /// The frames that the colliders are attached to.
    /// They are measured from any one point near them.
    pub placements: [Pose; 2],
    /// The bodies' own frames.
    pub poses: [Pose; 2],
    /// The bodies' velocities just before it, and just after.
    pub velocities: [[Velocity; 2]; 2],
    /// Its position, its normal and the second shape's triangle, unless the contact modifier ignored it.
    pub point: Option<(Vec3, Vec3, u32)>,
    /// On the first body, in N·s.
    pub normal_impulse: Real,
    /// On the first body, in N·s.
    pub friction_impulse: Vec3,
}

/// A swept impact, or a touch that one ended, that may have to be reported. The lower body handle is first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SweptEvent {
    pub(crate) bodies: [BodyId; 2],
    /// Its place in the order of time.
    pub(crate) order: u32,
    pub(crate) pair: u32,
    /// Found, lost or neither, whether or not the pair asks for that event.
    pub(crate) events: ContactEvents,
    pub(crate) flags: EntryFlags,
    /// Its position in [`TouchJournal::impacts`], or `NONE` for a lost touch.
    pub(crate) impact: u32,
}

/// What has happened to touches since the last report.
#[derive(Debug, Default)]
pub(crate) struct TouchJournal {
    /// Counts steps. It is never 0 during one.
    pub(crate) step: u32,
    pub(crate) requests: Vec<ReportRequest>,
    pub(crate) losses: Vec<LostTouch>,
    pub(crate) trigger_changes: Vec<TriggerChange>,
    pub(crate) swept: Vec<SweptEvent>,
    pub(crate) impacts: Vec<SweptImpact>,
    /// The positions of manifolds that are to show a swept impact once it has been reported, with its two impulses.
    pub(crate) swept_loads: Vec<(u32, Real, Vec3)>,
    /// The pairs that a swept impact has hit or parted.
    pub(super) swept_pairs: Vec<u32>,
    last_stamp: u32,
}

carom_core::clone_reusing_memory!(TouchJournal {
    step,
    requests,
    losses,
    trigger_changes,
    swept,
    impacts,
    swept_pairs,
    last_stamp
} scratch { swept_loads });

/// The next number of a count that wraps round and skips 0.
fn next_nonzero(number: u32) -> u32 {
    number.checked_add(1).unwrap_or(1)
}

impl TouchJournal {
    pub(crate) fn begin_step(&mut self) {
        self.step = next_nonzero(self.step);
    }

    /// Records a request for a pair to be reported, and returns its stamp.
    pub(super) fn request_report(&mut self, pair: u32, bodies: [BodyId; 2]) -> u32 {
        self.last_stamp = next_nonzero(self.last_stamp);
        self.requests.push(ReportRequest { bodies, pair, report_stamp: self.last_stamp });
        self.last_stamp
    }

    /// What a swept event adds towards a force threshold, in N·s: its normal impulse if its pair has a threshold flag.
    pub(crate) fn threshold_impulse(&self, event: &SweptEvent, pairs: &[Pair]) -> Real {
        let counts = pairs[event.pair as usize].flags.intersects(PairFlags::THRESHOLDS);
        self.impacts.get(event.impact as usize).filter(|_| counts).map_or(0.0, |impact| impact.normal_impulse)
    }
}
