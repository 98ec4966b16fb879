//! The bodies' paths through a step, leg by leg, and the events that join the legs.
//!
//! **An event gives a new leg to each of its bodies that yields**, whether or not that body's motion changes. So taking
//! a leg back leads to every event that rested on it.

use std::borrow::Cow;

use carom_core::{DenseSet, NONE};
use carom_math::{Real, min};
use carom_tasks::{Executor, for_each};

use crate::leg::Leg;
use crate::outcome::Outcome;
use crate::{Course, Flight, Impact};

/// Bodies in a block, when their first legs are made.
const GRAIN: usize = 128;

#[derive(Clone, Copy, Debug)]
struct Event {
    bodies: [u32; 2],
    time: Real,
    cancelled: bool,
    /// Its place among the impacts, or `NONE`.
    impact: u32,
}

/// One body's legs.
pub(crate) struct Path<'a> {
    last: Cow<'a, Leg>,
    all: &'a [Leg],
}

impl Path<'_> {
    /// From the last to the first.
    #[inline]
    fn legs(&self) -> impl Iterator<Item = &Leg> {
        std::iter::successors(Some(&*self.last), |leg| self.all.get(leg.previous as usize))
    }

    /// The leg that the body is on just after a time, and when that leg ends, if not with the step.
    #[inline]
    pub(crate) fn leg_at(&self, time: Real) -> (&Leg, Real) {
        let later = self.legs().take_while(|leg| leg.start > time).last();
        later.map_or((&*self.last, Real::MAX), |later| (&self.all[later.previous as usize], later.start))
    }

    /// Whether the body has been let into a pair by that time, and has not been pushed since.
    #[inline]
    pub(crate) fn is_passing_through(&self, pair: u32, time: Real) -> bool {
        let telling = self.legs().find(|leg| leg.start <= time && (leg.pushed || leg.through == pair));
        telling.is_some_and(|leg| leg.through == pair)
    }
}

#[derive(Debug, Default)]
pub(crate) struct History {
    duration: Real,
    /// The movers, and the bodies that they have deflected. Any other is on its first leg.
    bodies: DenseSet,
    /// By place among those.
    last_legs: Vec<u32>,
    legs: Vec<Leg>,
    events: Vec<Event>,
    /// Those that were taken back stay here too.
    pub(crate) impacts: Vec<Impact>,
    /// Bodies whose paths have changed since they were swept, and for each by its place, the time from which.
    pub(crate) changed: DenseSet,
    changed_from: Vec<Real>,
    to_undo: Vec<(u32, Real, u32)>,
}

impl History {
    /// Forgets all, and follows some bodies.
    pub(crate) fn begin(
        &mut self,
        executor: &dyn Executor,
        bodies: &[u32],
        duration: Real,
        flight: impl Fn(u32) -> Flight + Sync,
    ) {
        self.duration = duration;
        self.forget_changes();
        self.bodies.clear();
        self.last_legs.clear();
        self.events.clear();
        self.impacts.clear();
        let Some(&any) = bodies.first() else { return self.legs.clear() };
        bodies.iter().for_each(|&body| _ = self.bodies.insert(body));
        let bodies = self.bodies.members();
        self.last_legs.extend(0..bodies.len() as u32);
        self.legs.resize(bodies.len(), Leg::first(flight(any), duration));
        for_each(executor, (bodies, &mut self.legs[..]), GRAIN, |_, (bodies, legs)| {
            bodies.iter().zip(legs).for_each(|(&body, leg)| *leg = Leg::first(flight(body), duration));
        });
    }

    /// The bodies that it follows.
    pub(crate) fn bodies(&self) -> &[u32] {
        self.bodies.members()
    }

    #[inline(always)]
    pub(crate) fn path(&self, body: u32, course: &impl Course) -> Path<'_> {
        let last = match self.bodies.contains(body) {
            true => Cow::Borrowed(self.last(body)),
            false => Cow::Owned(Leg::first(course.flight(body), self.duration)),
        };
        Path { last, all: &self.legs }
    }

    /// Of a body that it follows.
    #[inline]
    pub(crate) fn last(&self, body: u32) -> &Leg {
        &self.legs[self.last_legs[self.bodies.position(body) as usize] as usize]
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

    /// Takes back all that has happened to a body after a time, and all that followed from that.
    pub(crate) fn undo_after(&mut self, body: u32, time: Real) {
        self.to_undo.push((body, time, NONE));
        while let Some((body, time, event)) = self.to_undo.pop() {
            // Events at one time are told apart by their order.
            while self.bodies.contains(body)
                && let &Leg { start, previous, event: own, .. } = self.last(body)
                && own != NONE
                && (start > time || start == time && own >= event)
            {
                self.last_legs[self.bodies.position(body) as usize] = previous;
                self.mark_changed(body, start);
                let undone = &mut self.events[own as usize];
                if !std::mem::replace(&mut undone.cancelled, true) {
                    self.to_undo.push((undone.bodies[0] ^ undone.bodies[1] ^ body, undone.time, own));
                }
            }
        }
    }

    /// Records an event between two bodies.
    pub(crate) fn record(&mut self, course: &impl Course, bodies: [u32; 2], Outcome { legs, impact }: &Outcome) {
        let impact = impact.as_ref();
        let event = self.events.len() as u32;
        self.events.push(Event {
            bodies,
            time: legs[0].start,
            cancelled: false,
            impact: impact.map_or(NONE, |_| self.impacts.len() as u32),
        });
        self.impacts.extend(impact);
        for (body, leg) in bodies.into_iter().zip(legs).filter(|(_, leg)| leg.yields) {
            if self.bodies.insert(body) {
                self.last_legs.push(self.legs.len() as u32);
                self.legs.push(Leg::first(course.flight(body), self.duration));
            }
            let last = &mut self.last_legs[self.bodies.position(body) as usize];
            let previous = std::mem::replace(last, self.legs.len() as u32);
            self.legs.push(leg.following(previous, event));
            self.mark_changed(body, leg.start);
        }
    }

    /// The places of the impacts that stand.
    pub(crate) fn standing(&self) -> impl Iterator<Item = u32> {
        self.events.iter().filter(|event| !event.cancelled && event.impact != NONE).map(|event| event.impact)
    }
}
