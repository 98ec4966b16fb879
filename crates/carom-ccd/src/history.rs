//! The bodies' paths through a step, leg by leg, and the events that join the legs.
//!
//! **An event gives a new leg to each of its bodies that yields**, whether or not that body's motion changes. So taking
//! a leg back leads to every event that rested on it.

use carom_core::{DenseSet, NONE};
use carom_math::{Real, min};
use carom_tasks::{Executor, for_each};

use crate::leg::Leg;
use crate::{Flight, Impact};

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

#[derive(Debug, Default)]
pub(crate) struct History {
    bodies: DenseSet,
    /// By place among those.
    last_legs: Vec<u32>,
    legs: Vec<Leg>,
    events: Vec<Event>,
    /// Those that were taken back stay here too.
    pub(crate) impacts: Vec<Impact>,
    /// Bodies whose paths have changed since they were swept, and for each by its place, the time from which.
    pub(crate) changed: DenseSet,
    pub(crate) changed_from: Vec<Real>,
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

    /// Starts to follow a body, if it is not followed already.
    #[inline]
    pub(crate) fn follow(&mut self, body: u32, duration: Real, flight: impl FnOnce() -> Flight) {
        if self.bodies.insert(body) {
            self.last_legs.push(self.legs.len() as u32);
            self.legs.push(Leg::first(flight(), duration));
        }
    }

    /// A body's legs, from its last to its first.
    #[inline]
    pub(crate) fn legs(&self, body: u32) -> impl Iterator<Item = &Leg> + Clone {
        std::iter::successors(Some(self.last(body)), |leg| self.legs.get(leg.previous as usize))
    }

    #[inline]
    pub(crate) fn last(&self, body: u32) -> &Leg {
        &self.legs[self.last_legs[self.bodies.position(body) as usize] as usize]
    }

    /// The leg that a body is on just after a time, and when that leg ends, if not with the step.
    #[inline]
    pub(crate) fn leg_at(&self, body: u32, time: Real) -> (&Leg, Real) {
        let later = self.legs(body).take_while(|leg| leg.start > time).last();
        later.map_or((self.last(body), Real::MAX), |later| (&self.legs[later.previous as usize], later.start))
    }

    /// Whether a body has been let into a pair by that time, and has not been pushed since.
    pub(crate) fn is_passing_through(&self, body: u32, pair: u32, time: Real) -> bool {
        let telling = self.legs(body).find(|leg| leg.start <= time && (leg.pushed || leg.through == pair));
        telling.is_some_and(|leg| leg.through == pair)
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
            while let &Leg { start, previous, event: own, .. } = self.last(body)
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

    /// Records an event, after which two bodies go on along these legs.
    pub(crate) fn record(&mut self, bodies: [u32; 2], legs: &[Leg; 2], impact: Option<&Impact>) {
        let event = self.events.len() as u32;
        self.events.push(Event {
            bodies,
            time: legs[0].start,
            cancelled: false,
            impact: impact.map_or(NONE, |_| self.impacts.len() as u32),
        });
        self.impacts.extend(impact);
        for (body, leg) in bodies.into_iter().zip(legs).filter(|(_, leg)| leg.yields) {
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

    /// The bodies that were pushed or stopped, each with its last leg.
    pub(crate) fn deflected(&self) -> impl Iterator<Item = (u32, &Leg)> {
        let all = self.bodies.members().iter().map(|&body| (body, self.last(body)));
        all.filter(|(_, leg)| leg.passes > 0 || leg.stopped_at.is_some())
    }
}
