//! The bodies' paths through a step, as chains of segments.

use carom_core::{DenseSet, NONE};
use carom_math::{Real, min};

use crate::course::{Course, Rules};
use crate::segment::Segment;

/// A segment's place in a path. It has all that recording and undoing an event needs, in a tenth of the segment's size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub(crate) segment: u32,
    /// These two are the segment's own.
    pub(crate) start: Real,
    pub(crate) is_disturbed: bool,
    /// The index of the link before this one, and of the event that began this one. Both are `NONE` on a first segment.
    pub(crate) previous: u32,
    pub(crate) event: u32,
}

impl Link {
    #[inline]
    pub(crate) fn first(segment: u32) -> Self {
        Self { segment, start: 0.0, is_disturbed: false, previous: NONE, event: NONE }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Chains {
    pub(crate) rules: Rules,
    /// The bodies that are swept, and those that they have deflected. Any other is on its first segment.
    pub(crate) bodies: DenseSet,
    /// The last link of each, by its position in `bodies`.
    pub(crate) last: Vec<Link>,
    /// The links that have been followed by others.
    pub(crate) earlier: Vec<Link>,
    /// Bodies whose paths have changed since they were swept. `changed_from` has the time of each one's change.
    pub(crate) changed: DenseSet,
    changed_from: Vec<Real>,
}

impl Chains {
    #[inline(always)]
    pub(crate) fn last_link(&self, body: u32) -> Option<&Link> {
        self.last.get(self.bodies.position(body) as usize)
    }

    /// Whether an impact has changed a body's path.
    #[inline]
    pub(crate) fn is_disturbed(&self, body: u32) -> bool {
        self.last_link(body).is_some_and(|link| link.is_disturbed)
    }

    /// The time from which a body's path has changed since it was swept, if it has.
    #[inline]
    pub(crate) fn changed_from(&self, body: u32) -> Option<Real> {
        self.changed_from.get(self.changed.position(body) as usize).copied()
    }

    /// The first of some bodies whose path has changed since it was swept.
    #[inline]
    pub(crate) fn first_changed(&self, bodies: &[u32]) -> Option<u32> {
        bodies.iter().copied().find(|&body| self.changed.contains(body))
    }

    pub(crate) fn forget_changes(&mut self) {
        self.changed.clear();
        self.changed_from.clear();
    }

    #[inline]
    pub(crate) fn mark_changed(&mut self, body: u32, time: Real) {
        if self.changed.insert(body) {
            self.changed_from.push(time);
        } else {
            let from = &mut self.changed_from[self.changed.position(body) as usize];
            *from = min(*from, time);
        }
    }
}

/// Every body's path, to read.
#[derive(Clone, Copy)]
pub(crate) struct Paths<'a> {
    pub(crate) chains: &'a Chains,
    pub(crate) segments: &'a [Segment],
}

impl<'a> Paths<'a> {
    /// A body that is not followed has its one segment made in `spare`.
    #[inline(always)]
    fn of(self, body: u32, course: &impl Course, spare: &'a mut Option<Segment>) -> Path<'a> {
        let (last, previous) = match self.chains.last_link(body) {
            Some(link) => (&self.segments[link.segment as usize], link.previous),
            None => match course.fixed_pose(body) {
                Some(pose) => (&*spare.insert(Segment::still(pose, course.origin(body))), NONE),
                None => (&*spare.insert(Segment::of_flight(course, body, &self.chains.rules)), NONE),
            },
        };
        Path { last, previous, all: self }
    }

    /// The same for both bodies of a pair.
    #[inline(always)]
    pub(crate) fn of_pair(
        self,
        [first, second]: [u32; 2],
        course: &impl Course,
        [own, other]: &'a mut [Option<Segment>; 2],
    ) -> [Path<'a>; 2] {
        [self.of(first, course, own), self.of(second, course, other)]
    }

    /// The segment that a body is on just after a time.
    #[inline]
    pub(crate) fn segment_at(self, body: u32, time: Real, course: &impl Course) -> Segment {
        *self.of(body, course, &mut None).segment_at(time).0
    }

    /// The last segment of a body that is followed.
    #[inline]
    pub(crate) fn last(self, body: u32) -> &'a Segment {
        &self.segments[self.chains.last[self.chains.bodies.position(body) as usize].segment as usize]
    }
}

/// One body's segments.
#[derive(Clone, Copy)]
pub(crate) struct Path<'a> {
    last: &'a Segment,
    previous: u32,
    all: Paths<'a>,
}

impl<'a> Path<'a> {
    /// The path without its last segment.
    #[inline(always)]
    fn shortened(&self) -> Option<Self> {
        let link = self.all.chains.earlier.get(self.previous as usize)?;
        Some(Self { last: &self.all.segments[link.segment as usize], previous: link.previous, all: self.all })
    }

    /// The segment that the body is on just after a time, and when that segment ends, if not with the step.
    #[inline]
    pub(crate) fn segment_at(mut self, time: Real) -> (&'a Segment, Real) {
        let mut end = Real::MAX;
        while self.last.start > time
            && let Some(shorter) = self.shortened()
        {
            (end, self) = (self.last.start, shorter);
        }
        (self.last, end)
    }

    /// Whether an impact of this pair was let pass by that time, and nothing has pushed the body since.
    #[inline]
    pub(crate) fn is_passing_through(self, pair: u32, time: Real) -> bool {
        let mut segments = std::iter::successors(Some(self), Self::shortened).map(|path| path.last);
        let deciding =
            segments.find(|segment| segment.start <= time && (segment.pushed || segment.passing_through == pair));
        deciding.is_some_and(|segment| segment.passing_through == pair)
    }
}
