//! The events of a step, which join the segments of the bodies' [paths](crate::paths), and how they are undone.
//!
//! **An impact gives a new segment to each of its bodies that it can move**, whether or not that body's motion
//! changes. So undoing a segment leads to every event that depended on it.

use carom_core::NONE;
use carom_math::{Pose, Real, Vec3};
use carom_narrowphase::Glide;
use carom_tasks::{Executor, for_each};

use crate::course::{Course, Rules};
use crate::impact::Impact;
use crate::paths::{Chains, Link, Paths};
use crate::segment::Segment;
use crate::slots::{Room, Slots};

/// Bodies in a block, when their first segments are made or their last are read.
const GRAIN: usize = 128;

/// A body, its motion, and the seconds for which that lasts.
pub(crate) type Motion = (u32, Glide, Real);

/// Where the segments and the impacts of a round are written.
pub(crate) type Rooms<'a> = (Room<'a, Segment>, Room<'a, Impact>);

/// A body's new segment, which has been stored.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StoredSegment {
    body: u32,
    index: u32,
    is_disturbed: bool,
}

impl StoredSegment {
    #[inline(always)]
    pub(crate) fn new(body: u32, index: u32, segment: &Segment) -> Self {
        Self { body, index, is_disturbed: segment.is_disturbed() }
    }
}

/// An impact that has been stored.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StoredImpact {
    pub(crate) index: u32,
    pub(crate) pass: u32,
}

/// An impact, or the stopping of a body short of one.
#[derive(Clone, Copy, Debug)]
struct Event {
    /// Where its bodies begin and end among the members.
    members: [u32; 2],
    time: Real,
    key: u64,
    cancelled: bool,
    impact: Option<StoredImpact>,
}

#[derive(Debug, Default)]
pub(crate) struct History {
    pub(crate) chains: Chains,
    segments: Slots<Segment>,
    /// Among them are those that were undone, or never happened.
    impacts: Slots<Impact>,
    events: Vec<Event>,
    /// The bodies to which each event gave a segment.
    members: Vec<u32>,
    to_undo: Vec<(u32, Real, u32)>,
    to_record: Vec<StoredSegment>,
}

fn any_segment() -> Segment {
    Segment::still(Pose::identity(), Vec3::zeros())
}

impl History {
    /// Starts a step, with each of these bodies on its first segment.
    pub(crate) fn begin(&mut self, executor: &dyn Executor, bodies: &[u32], rules: Rules, course: &impl Course) {
        let Self { chains, segments, impacts, events, members, .. } = self;
        chains.rules = rules;
        chains.forget_changes();
        chains.bodies.clear();
        chains.last.clear();
        chains.earlier.clear();
        segments.clear();
        impacts.clear();
        events.clear();
        members.clear();
        bodies.iter().for_each(|&body| _ = chains.bodies.insert(body));
        let bodies = chains.bodies.members();
        chains.last.extend((0..bodies.len() as u32).map(Link::first));
        for_each(executor, (bodies, segments.lend(bodies.len(), any_segment).1), GRAIN, |_, (bodies, mut room)| {
            bodies.iter().for_each(|&body| _ = room.push(&Segment::first(course, body, &rules)));
        });
    }

    /// Makes room for the bodies up to an index.
    pub(crate) fn grow_for(&mut self, body: u32) {
        self.chains.bodies.grow_for(body);
        self.chains.changed.grow_for(body);
    }

    #[inline]
    pub(crate) fn paths(&self) -> Paths<'_> {
        Paths { chains: &self.chains, segments: self.segments.all() }
    }

    /// The paths, and room for so many more segments and impacts.
    pub(crate) fn lend(&mut self, count: usize) -> (Paths<'_>, Rooms<'_>) {
        let (segments, room) = self.segments.lend(count, any_segment);
        (Paths { chains: &self.chains, segments }, (room, self.impacts.lend(count, Impact::blank).1))
    }

    /// Replaces `motions` with the last segments of some bodies that are followed.
    pub(crate) fn list_motions(&self, executor: &dyn Executor, bodies: &[u32], motions: &mut Vec<Motion>) {
        let paths = self.paths();
        motions.resize(bodies.len(), (NONE, Glide::still(Pose::identity()), 0.0));
        for_each(executor, (bodies, &mut motions[..]), GRAIN, |_, (bodies, motions)| {
            for (&body, motion) in bodies.iter().zip(motions) {
                let last = paths.last(body);
                *motion = (body, last.glide, paths.chains.rules.duration - last.start);
            }
        });
    }

    /// Undoes all that has happened to a body after a time, and all that followed from that.
    fn undo_after(&mut self, body: u32, time: Real) {
        let Self { chains, events, members, to_undo, .. } = self;
        let mut next = Some((body, time, NONE));
        while let Some((body, time, event)) = next {
            // Events at one time are told apart by their order.
            while let Some(&Link { start, previous, event: own, .. }) = chains.last_link(body)
                && own != NONE
                && (start > time || start == time && own >= event)
            {
                chains.last[chains.bodies.position(body) as usize] = chains.earlier[previous as usize];
                chains.mark_changed(body, start);
                let undone = &mut events[own as usize];
                if !std::mem::replace(&mut undone.cancelled, true) {
                    let members = &members[undone.members[0] as usize..undone.members[1] as usize];
                    to_undo
                        .extend(members.iter().filter(|&&other| other != body).map(|&other| (other, undone.time, own)));
                }
            }
            next = to_undo.pop();
        }
    }

    /// Stores an impact, if there is one, and some bodies' new segments, and [records](Self::record_stored) them.
    pub(crate) fn record<'a>(
        &mut self,
        course: &impl Course,
        (time, impact): (Real, Option<&Impact>),
        segments: impl Iterator<Item = (u32, &'a Segment)>,
    ) {
        let mut stored = std::mem::take(&mut self.to_record);
        stored.clear();
        stored.extend(segments.map(|(body, segment)| StoredSegment::new(body, self.segments.push(segment), segment)));
        let key = impact.map_or(0, |impact| impact.key);
        let impact = impact.map(|impact| StoredImpact { index: self.impacts.push(impact), pass: impact.pass });
        self.record_stored(course, (time, key, impact), stored.iter().copied());
        self.to_record = stored;
    }

    /// Records an event of the pair with a key, which gives some bodies segments that start at its time. All that has happened
    /// to them since is undone.
    #[inline]
    pub(crate) fn record_stored(
        &mut self,
        course: &impl Course,
        (time, key, impact): (Real, u64, Option<StoredImpact>),
        segments: impl Iterator<Item = StoredSegment> + Clone,
    ) {
        segments.clone().for_each(|own| self.undo_after(own.body, time));
        let (event, first_member, chains) = (self.events.len() as u32, self.members.len() as u32, &mut self.chains);
        for StoredSegment { body, index, is_disturbed } in segments {
            if chains.bodies.insert(body) {
                chains.last.push(Link::first(self.segments.push(&Segment::first(course, body, &chains.rules))));
            }
            let link = Link { segment: index, start: time, is_disturbed, previous: chains.earlier.len() as u32, event };
            chains.earlier.push(std::mem::replace(&mut chains.last[chains.bodies.position(body) as usize], link));
            chains.mark_changed(body, time);
            self.members.push(body);
        }
        let members = [first_member, self.members.len() as u32];
        self.events.push(Event { members, time, key, cancelled: false, impact });
    }

    /// The impacts that have not been undone: for each, its time, pass and key as one number to sort by, its place among the
    /// events, and its index.
    pub(crate) fn valid_impacts(&self) -> impl Iterator<Item = (u128, u32, u32)> {
        (0..).zip(&self.events).filter(|(_, event)| !event.cancelled).filter_map(|(place, event)| {
            let StoredImpact { index, pass } = event.impact?;
            Some((
                u128::from(event.time.to_bits()) << 96 | u128::from(pass) << 64 | u128::from(event.key),
                place,
                index,
            ))
        })
    }

    #[inline]
    pub(crate) fn impact(&self, index: u32) -> &Impact {
        &self.impacts.all()[index as usize]
    }
}
