//! The bodies' paths through a step, segment by segment, and the events that join the segments.
//!
//! **An impact gives a new segment to each of its bodies that it can move**, whether or not that body's motion
//! changes. So undoing a segment leads to every event that depended on it.

use carom_core::{DenseSet, NONE};
use carom_math::{Pose, Real, Vec3, min};
use carom_tasks::{Executor, for_each};

use crate::course::{Course, Rules};
use crate::impact::Impact;
use crate::segment::Segment;

/// Bodies in a block, when their first segments are made.
const GRAIN: usize = 128;

/// An impact, or the stopping of a body short of one.
#[derive(Clone, Copy, Debug)]
struct Event {
    /// Where its bodies begin and end among the members.
    members: [u32; 2],
    time: Real,
    cancelled: bool,
    /// Its index among the impacts, or `NONE`.
    impact: u32,
}

/// One body's segments.
#[derive(Clone, Copy)]
pub(crate) struct Path<'a> {
    last: &'a Segment,
    all: &'a [Segment],
}

impl<'a> Path<'a> {
    /// From the last to the first.
    #[inline]
    fn segments(self) -> impl Iterator<Item = &'a Segment> {
        std::iter::successors(Some(self.last), move |segment| self.all.get(segment.previous as usize))
    }

    /// The segment that the body is on just after a time, and when that segment ends, if not with the step.
    #[inline]
    pub(crate) fn segment_at(self, time: Real) -> (&'a Segment, Real) {
        let later = self.segments().take_while(|segment| segment.start > time).last();
        later.map_or((self.last, Real::MAX), |later| (&self.all[later.previous as usize], later.start))
    }

    /// Whether an impact of this pair was let pass by that time, and nothing has pushed the body since.
    #[inline]
    pub(crate) fn is_passing_through(&self, pair: u32, time: Real) -> bool {
        let deciding = self
            .segments()
            .find(|segment| segment.start <= time && (segment.pushed || segment.passing_through == pair));
        deciding.is_some_and(|segment| segment.passing_through == pair)
    }
}

#[derive(Debug, Default)]
pub(crate) struct History {
    rules: Rules,
    /// The bodies that are swept, and those that they have deflected. Any other is on its first segment.
    bodies: DenseSet,
    /// The index of each one's last segment, by its position in `bodies`.
    last_segments: Vec<u32>,
    segments: Vec<Segment>,
    events: Vec<Event>,
    /// The bodies to which each event gave a segment.
    members: Vec<u32>,
    /// Every impact, including those that were undone.
    pub(crate) impacts: Vec<Impact>,
    /// Bodies whose paths have changed since they were swept. `changed_from` has the time of each one's change.
    pub(crate) changed: DenseSet,
    changed_from: Vec<Real>,
    to_undo: Vec<(u32, Real, u32)>,
}

impl History {
    /// Starts a step, with each of these bodies on its first segment.
    pub(crate) fn begin(&mut self, executor: &dyn Executor, bodies: &[u32], rules: Rules, course: &impl Course) {
        self.rules = rules;
        self.forget_changes();
        self.bodies.clear();
        self.last_segments.clear();
        self.events.clear();
        self.members.clear();
        self.impacts.clear();
        bodies.iter().for_each(|&body| _ = self.bodies.insert(body));
        let bodies = self.bodies.members();
        self.last_segments.extend(0..bodies.len() as u32);
        self.segments.resize(bodies.len(), Segment::still(Pose::identity(), Vec3::zeros()));
        for_each(executor, (bodies, &mut self.segments[..]), GRAIN, |_, (bodies, segments)| {
            bodies.iter().zip(segments).for_each(|(&body, segment)| *segment = Segment::first(course, body, &rules));
        });
    }

    /// Makes room for the bodies up to an index.
    pub(crate) fn grow_for(&mut self, body: u32) {
        self.bodies.grow_for(body);
        self.changed.grow_for(body);
    }

    /// The bodies that it follows.
    pub(crate) fn bodies(&self) -> &[u32] {
        self.bodies.members()
    }

    /// A body that it does not follow has its one segment made in `spare`.
    #[inline(always)]
    pub(crate) fn path<'a>(&'a self, body: u32, course: &impl Course, spare: &'a mut Option<Segment>) -> Path<'a> {
        let last = match self.last_segments.get(self.bodies.position(body) as usize) {
            Some(&last) => &self.segments[last as usize],
            None => match course.fixed_pose(body) {
                Some(pose) => spare.insert(Segment::still(pose, course.origin(body))),
                None => spare.insert(Segment::of_flight(course, body, &self.rules)),
            },
        };
        Path { last, all: &self.segments }
    }

    /// The same for both bodies of a pair.
    #[inline(always)]
    pub(crate) fn paths<'a>(
        &'a self,
        [first, second]: [u32; 2],
        course: &impl Course,
        [own, other]: &'a mut [Option<Segment>; 2],
    ) -> [Path<'a>; 2] {
        [self.path(first, course, own), self.path(second, course, other)]
    }

    /// The segment that a body is on just after a time.
    #[inline]
    pub(crate) fn segment_at(&self, body: u32, time: Real, course: &impl Course) -> Segment {
        *self.path(body, course, &mut None).segment_at(time).0
    }

    /// The last segment of one of [`bodies`](Self::bodies).
    #[inline]
    pub(crate) fn last(&self, body: u32) -> &Segment {
        &self.segments[self.last_segments[self.bodies.position(body) as usize] as usize]
    }

    /// Whether an impact has changed a body's path.
    #[inline]
    pub(crate) fn is_disturbed(&self, body: u32) -> bool {
        self.bodies.contains(body) && self.last(body).is_disturbed()
    }

    /// The time from which a body's path has changed since it was swept, if it has.
    #[inline]
    pub(crate) fn changed_from(&self, body: u32) -> Option<Real> {
        self.changed_from.get(self.changed.position(body) as usize).copied()
    }

    pub(crate) fn forget_changes(&mut self) {
        self.changed.clear();
        self.changed_from.clear();
    }

    pub(crate) fn mark_changed(&mut self, body: u32, time: Real) {
        if self.changed.insert(body) {
            self.changed_from.push(time);
        }
        let from = &mut self.changed_from[self.changed.position(body) as usize];
        *from = min(*from, time);
    }

    /// Undoes all that has happened to a body after a time, and all that followed from that.
    fn undo_after(&mut self, body: u32, time: Real) {
        self.to_undo.push((body, time, NONE));
        while let Some((body, time, event)) = self.to_undo.pop() {
            // Events at one time are told apart by their order.
            while self.bodies.contains(body)
                && let &Segment { start, previous, event: own, .. } = self.last(body)
                && own != NONE
                && (start > time || start == time && own >= event)
            {
                self.last_segments[self.bodies.position(body) as usize] = previous;
                self.mark_changed(body, start);
                let undone = &mut self.events[own as usize];
                if !std::mem::replace(&mut undone.cancelled, true) {
                    let members = &self.members[undone.members[0] as usize..undone.members[1] as usize];
                    self.to_undo
                        .extend(members.iter().filter(|&&other| other != body).map(|&other| (other, undone.time, own)));
                }
            }
        }
    }

    /// Records an event at a time, which gives some bodies new segments. All that has happened to them since is undone.
    pub(crate) fn record<'a>(
        &mut self,
        course: &impl Course,
        (time, impact): (Real, Option<&Impact>),
        segments: impl Iterator<Item = (u32, &'a Segment)> + Clone,
    ) {
        segments.clone().for_each(|(body, _)| self.undo_after(body, time));
        let (event, first_member) = (self.events.len() as u32, self.members.len() as u32);
        self.members.extend(segments.clone().map(|(body, _)| body));
        self.events.push(Event {
            members: [first_member, self.members.len() as u32],
            time,
            cancelled: false,
            impact: impact.map_or(NONE, |_| self.impacts.len() as u32),
        });
        self.impacts.extend(impact);
        for (body, segment) in segments {
            if self.bodies.insert(body) {
                self.last_segments.push(self.segments.len() as u32);
                self.segments.push(Segment::first(course, body, &self.rules));
            }
            let last = &mut self.last_segments[self.bodies.position(body) as usize];
            let previous = std::mem::replace(last, self.segments.len() as u32);
            self.segments.push(segment.linked(previous, event));
            self.mark_changed(body, segment.start);
        }
    }

    /// The indices of the impacts that have not been undone.
    pub(crate) fn valid_impacts(&self) -> impl Iterator<Item = u32> {
        self.events.iter().filter(|event| !event.cancelled && event.impact != NONE).map(|event| event.impact)
    }
}
