//! The bodies' paths through a step, leg by leg, and the events that join the legs.
//!
//! **An event gives a new leg to each of its bodies that yields**, whether or not that body's motion changes. So taking
//! a leg back leads to every event that rested on it.

use std::f32::consts::{PI, TAU};

use carom_core::{DenseSet, NONE, Velocity};
use carom_math::{Pose, Real, Vec3, direction, max, min, scaled_axis};
use carom_narrowphase::Glide;
use carom_tasks::{Executor, for_each};

use crate::{Flight, Spot};

/// Bodies in a block, when their first legs are made.
const GRAIN: usize = 128;

/// Two shapes met within a step. Each list of two is in the pair's order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Impact {
    /// The course's number for the pair.
    pub pair: u32,
    /// Its bodies.
    pub bodies: [u32; 2],
    /// In seconds since the step began.
    pub time: Real,
    /// One more than the most impacts that had pushed either body before it.
    pub pass: u32,
    /// Of the bodies' centres of mass.
    pub poses: [Pose; 2],
    /// Just before it.
    pub before: [Velocity; 2],
    /// Just after it.
    pub after: [Velocity; 2],
    /// Where it acted, unless it was let pass.
    pub spot: Option<Spot>,
    /// On the first body, in N·s.
    pub normal_impulse: Real,
    /// On the first body, in N·s.
    pub friction_impulse: Vec3,
    pub(crate) key: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Leg {
    pub(crate) start: Real,
    /// From its start. It is the chord of the true path, whose velocity the next three fields give.
    pub(crate) glide: Glide,
    linear_at_start: Vec3,
    acceleration: Vec3,
    /// The acceleration that the body would have in free flight.
    pull: Vec3,
    /// In the body's frame, where it is steady: turning the body then changes no energy.
    spin: Vec3,
    /// On a first leg, half the squared speed with which it ends, and how far it has to go.
    ending: Option<(Real, Vec3)>,
    /// On a first leg, how much contacts changed its speed. They are springs, and give way under a hard blow.
    pub(crate) jolt: Real,
    pub(crate) passes: u32,
    pub(crate) yields: bool,
    /// When the body was stopped, if it was.
    pub(crate) stopped_at: Option<Real>,
    /// A pair that the body is passing through.
    pub(crate) through: u32,
    /// Whether it began with a push.
    pushed: bool,
    previous: u32,
    event: u32,
}

impl Leg {
    #[inline]
    fn first(
        Flight { poses: [from, to], velocities: [early, late], acceleration, yields }: Flight,
        duration: Real,
    ) -> Self {
        let mut turn = if to.rotation == from.rotation {
            Vec3::zeros()
        } else {
            scaled_axis(to.rotation * from.rotation.inverse())
        };
        if late.angular.norm() * duration > PI {
            // The poses do not show whole turns.
            let (axis, angle) =
                direction(turn).or(direction(late.angular).map(|(axis, _)| (axis, 0.0))).unwrap_or_default();
            turn = axis
                * (angle + TAU * ((0.5 * (early.angular + late.angular).dot(&axis) * duration - angle) / TAU).round());
        }
        let angular = if yields { turn / duration } else { late.angular };
        // A body that something holds up did not fall.
        let fallen = (late.linear - early.linear).dot(&acceleration) / (acceleration.norm_squared() * duration);
        let (pull, acceleration) = (acceleration, acceleration * min(max(fallen, 0.0), 1.0));
        Self {
            start: 0.0,
            glide: Glide { start: from, linear: (to.translation.vector - from.translation.vector) / duration, angular },
            linear_at_start: late.linear - acceleration * duration,
            acceleration,
            pull,
            ending: Some((0.5 * late.linear.norm_squared(), to.translation.vector - from.translation.vector)),
            spin: to.rotation.inverse() * late.angular,
            jolt: (late.linear - early.linear - acceleration * duration).norm(),
            passes: 0,
            yields,
            stopped_at: None,
            through: NONE,
            pushed: false,
            previous: NONE,
            event: NONE,
        }
    }

    #[inline]
    pub(crate) fn state(&self, time: Real) -> (Pose, Velocity) {
        let pose = self.glide.at(time - self.start);
        let mut linear = self.linear_at_start + self.acceleration * (time - self.start);
        // Where contacts bent the solver's path, its chord may be higher than the body's speed has paid for.
        if let Some((final_energy, travel)) = self.ending.filter(|_| self.pull != Vec3::zeros()) {
            let allowed = final_energy - self.pull.dot(&(travel - self.glide.linear * time));
            linear *= min(max(allowed, 0.0) / (0.5 * linear.norm_squared()), 1.0).sqrt();
        }
        (pose, Velocity::new(linear, pose.rotation * self.spin))
    }

    /// The same motion, as a leg that starts later.
    #[inline(always)]
    pub(crate) fn continued(&self, time: Real) -> Self {
        let (glide, linear_at_start) = (self.glide.after(time - self.start), self.state(time).1.linear);
        Self { start: time, glide, linear_at_start, ending: None, through: NONE, pushed: false, ..*self }
    }

    /// It stays where it starts, and keeps its velocity for the next step.
    pub(crate) fn stopped(self) -> Self {
        Self {
            glide: Glide::still(self.glide.start),
            acceleration: Vec3::zeros(),
            stopped_at: Some(self.start),
            ..self
        }
    }

    /// It leaves with a new velocity, for `left` seconds. `parting` is its speed away from a surface with this normal.
    #[inline(always)]
    pub(crate) fn pushed(self, velocity: Velocity, left: Real, (normal, parting): (Vec3, Real), passes: u32) -> Self {
        // What held it up goes on doing so, unless it leaves upward or downward.
        let is_level = velocity.linear.dot(&self.pull).abs() < self.pull.norm_squared() * left;
        let pull = if is_level { self.acceleration } else { self.pull };
        // What would fall back within the step lies on the surface instead.
        let pressing = pull.dot(&normal);
        let lies = pressing < 0.0 && parting + 0.5 * pressing * left < 0.0;
        let acceleration = if lies { pull - normal * pressing } else { pull };
        let glide =
            Glide { linear: velocity.linear + acceleration * (0.5 * left), angular: velocity.angular, ..self.glide };
        let spin = glide.start.rotation.inverse() * velocity.angular;
        Self { glide, linear_at_start: velocity.linear, acceleration, spin, jolt: 0.0, passes, pushed: true, ..self }
    }
}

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
            self.legs.push(Leg { previous, event, ..*leg });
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
