//! The rounds of a step's sweeps. Each round sweeps the bodies whose paths have changed, in parallel, and then applies
//! their hits in the order of time. Sensor pairs are swept last, along the final paths.

use carom_core::Velocity;
use carom_math::{Pose, Real, Vec3};
use carom_narrowphase::Glide;
use carom_simd::{LOOK_AHEAD, prefetch_ends};
use carom_tasks::{Collector, Executor, PerWorker, for_each, reserve_total};

use crate::course::{Course, Rules, SweptPair};
use crate::history::History;
use crate::hit::Hit;
use crate::impact::{Impact, impact_without_impulse};
use crate::outcome::{Carried, Outcome};
use crate::search::Searcher;

/// Bodies, or unsolved pairs, in a block of the search: some microseconds of work.
const GRAIN: usize = 8;
/// Bodies in a block, when their ends are worked out.
const FINAL_STATE_GRAIN: usize = 64;

/// A hit's sort key, its searcher, and its index among that one's hits. A hit itself is too large to sort.
type QueuedHit = ((u32, u64), u32, u32);

/// Where a deflected body ends the step.
#[derive(Clone, Copy, Debug)]
struct FinalState {
    body: u32,
    state: (Pose, Velocity),
    stopped_at: Option<Real>,
    lost_support: Vec3,
}

/// What the last step's sweeps did, and what they lost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Counts {
    /// Bodies whose paths were followed.
    pub bodies: usize,
    /// Sweeps of one pair along one segment of its bodies' paths.
    pub sweeps: usize,
    /// Impacts, whether or not they pushed or were reported.
    pub impacts: usize,
    /// Bodies that were stopped short, since they had no pass left for their next impact, or their paths made too many pairs.
    pub stopped_bodies: usize,
    /// The time that those bodies lost, added up, in seconds.
    pub dropped_seconds: Real,
}

/// Follows fast bodies through a step. It keeps nothing from one step to the next but its memory.
#[derive(Debug, Default)]
pub struct Sweeper {
    rules: Rules,
    /// How many bodies there may be.
    room: usize,
    history: History,
    searchers: PerWorker<Searcher>,
    paths: Vec<(u32, Glide, Real)>,
    changed: Vec<u32>,
    sensors: Vec<SweptPair>,
    queue: Vec<QueuedHit>,
    carried: Carried,
    final_state_collector: Collector<FinalState>,
    final_states: Vec<FinalState>,
    /// The valid impacts' times, passes, keys and indices, sorted. An impact itself is too large to sort.
    order: Vec<(u32, u32, u64, u32)>,
}

impl Sweeper {
    /// Makes room for the bodies up to an index, so that what a sweep allocates does not depend on which of them move.
    pub fn grow_for(&mut self, body: u32) {
        self.history.grow_for(body);
        self.room = body as usize;
    }

    /// Sweeps the pairs of some bodies through a step, and those of whatever they strike.
    pub fn sweep(
        &mut self,
        executor: &dyn Executor,
        course: &mut impl Course,
        movers: &[u32],
        rules @ Rules { duration, .. }: Rules,
    ) -> Counts {
        let _span = tracing::debug_span!("sweep").entered();
        self.rules = rules;
        self.history.begin(executor, movers, rules, course);
        self.searchers.grow_for(executor);
        for searcher in self.searchers.iter_mut() {
            searcher.sensors.clear();
            searcher.workspace.preallocate_for(self.room);
        }
        self.paths.clear();
        self.paths.extend(movers.iter().map(|&body| (body, self.history.last(body).glide, duration)));
        course.choose(executor, &mut self.paths);
        self.paths.iter().for_each(|&(body, ..)| self.history.mark_changed(body, 0.0));
        while !self.paths.is_empty() {
            if !course.has_covered() {
                self.stop_uncovered(course);
            }
            self.search(executor, course);
            self.history.forget_changes();
            for index in 0..self.queue.len() {
                self.prefetch_hits(index);
                self.apply_hit(course, self.queue[index]);
            }
            self.cover_changes(executor, course);
        }
        let pushing = self.history.impacts.len() as u32;
        self.sweep_sensors(executor, course);
        let (impacts, indices) =
            (&self.history.impacts, self.history.valid_impacts().chain(pushing..self.history.impacts.len() as u32));
        self.order.clear();
        self.order.extend(indices.map(|index| {
            let impact = &impacts[index as usize];
            (impact.time.to_bits(), impact.pass, impact.key, index)
        }));
        self.order.sort_unstable_by_key(|&(time, pass, key, index)| {
            (u128::from(time) << 96 | u128::from(pass) << 64 | u128::from(key), index)
        });
        self.finish(executor);
        self.counts()
    }

    /// The last step's impacts, in the order of time.
    pub fn impacts(&self) -> impl Iterator<Item = &Impact> {
        let impact = |place: usize| Some(&self.history.impacts[self.order.get(place)?.3 as usize]);
        (0..).map_while(move |place| {
            impact(place + LOOK_AHEAD).into_iter().for_each(prefetch_ends);
            impact(place)
        })
    }

    /// The bodies that did not end the last step where their [`Flight`](crate::Flight)s do, each with its pose and
    /// velocity at the end.
    pub fn deflected(&self) -> impl Iterator<Item = (u32, Pose, Velocity)> {
        self.final_states.iter().map(|&FinalState { body, state: (pose, velocity), .. }| (body, pose, velocity))
    }

    /// For each of those bodies, the velocity that its [`Flight`](crate::Flight) owed to a support after an impact had lifted
    /// it off. Mostly that is zero.
    pub fn lost_support(&self) -> impl Iterator<Item = Vec3> {
        self.final_states.iter().map(|state| state.lost_support)
    }

    fn finish(&mut self, executor: &dyn Executor) {
        let Self { rules, history, final_state_collector, final_states, .. } = self;
        final_state_collector.collect(
            executor,
            history.bodies(),
            FINAL_STATE_GRAIN,
            final_states,
            |bodies, final_states| {
                let segments = bodies.iter().map(|&body| (body, history.last(body)));
                let deflected = segments.filter(|(_, segment)| segment.is_disturbed());
                final_states.extend(deflected.map(|(body, segment)| FinalState {
                    body,
                    state: segment.state(rules.duration),
                    stopped_at: segment.stopped_at,
                    lost_support: segment.lost_support,
                }));
            },
        );
    }

    fn counts(&mut self) -> Counts {
        let sweeps = self.searchers.iter_mut().map(|searcher| std::mem::take(&mut searcher.sweeps)).sum();
        let mut counts =
            Counts { bodies: self.history.bodies().len(), sweeps, impacts: self.order.len(), ..Counts::default() };
        for time in self.final_states.iter().filter_map(|state| state.stopped_at) {
            counts.stopped_bodies += 1;
            counts.dropped_seconds += self.rules.duration - time;
        }
        counts
    }

    /// A body that went on might pass through anything, so it stays where its path began.
    fn stop_uncovered(&mut self, course: &impl Course) {
        for &(body, ..) in &self.paths {
            let last = self.history.last(body);
            if last.yields && last.stopped_at.is_none() {
                let stopped = last.continued(last.start).stopped();
                self.history.record(course, (stopped.start, None), std::iter::once((body, &stopped)));
            }
        }
    }

    fn cover_changes(&mut self, executor: &dyn Executor, course: &mut impl Course) {
        let (duration, Self { history, changed, paths, .. }) = (self.rules.duration, self);
        // In the order of their indices, bodies are read from rising addresses.
        changed.extend(history.changed.members());
        changed.sort_unstable();
        paths.clear();
        paths.extend(
            changed.drain(..).map(|body| (body, history.last(body).glide, duration - history.last(body).start)),
        );
        course.cover(executor, paths);
    }

    /// Sweeps the solved pairs of the bodies whose paths have changed.
    fn search(&mut self, executor: &dyn Executor, course: &impl Course) {
        self.forget_hits();
        for_each(executor, &self.paths[..], GRAIN, |worker, paths| {
            self.searchers.get(worker).search_around(&self.history, course, &self.rules, paths);
        });
        self.queue_hits();
    }

    fn forget_hits(&mut self) {
        self.queue.clear();
        for searcher in self.searchers.iter_mut() {
            searcher.hits.clear();
            searcher.outcomes.clear();
        }
    }

    fn queue_hits(&mut self) {
        for (worker, searcher) in (0..).zip(self.searchers.iter_mut()) {
            self.queue.extend((0..).zip(&searcher.hits).map(|(index, hit)| (hit.order(), worker, index)));
        }
        self.queue.sort_unstable_by_key(|&((time, key), ..)| u128::from(time) << 64 | u128::from(key));
        // Next time any worker may be given all of this work.
        let max_pairs = self.searchers.iter_mut().map(|searcher| searcher.max_pairs).max().unwrap_or(0);
        for searcher in self.searchers.iter_mut() {
            reserve_total(&mut searcher.pairs, max_pairs);
            reserve_total(&mut searcher.hits, self.queue.len());
            reserve_total(&mut searcher.outcomes, self.queue.len());
        }
    }

    /// Sweeps the unsolved pairs along the paths that were really taken.
    fn sweep_sensors(&mut self, executor: &dyn Executor, course: &mut impl Course) {
        self.sensors.clear();
        self.searchers.gather(|searcher| &mut searcher.sensors, &mut self.sensors);
        self.sensors.sort_unstable_by_key(|pair| pair.key);
        self.sensors.dedup_by_key(|pair| pair.key);
        self.forget_hits();
        for_each(executor, &self.sensors[..], GRAIN, |worker, pairs| {
            let mut searcher = self.searchers.get(worker);
            for pair in pairs {
                searcher.search(
                    self.history.paths(pair.bodies, course, &mut [None, None]),
                    pair,
                    course,
                    0.0,
                    self.rules.duration,
                );
            }
        });
        self.queue_hits();
        for &(_, worker, index) in &self.queue {
            let hit = &self.searchers.get_mut(worker as usize).hits[index as usize];
            let segments =
                hit.pair.bodies.map(|body| self.history.segment_at(body, hit.time, course).continued(hit.time));
            let mut impact = impact_without_impulse(hit, &segments);
            if let Some(region) = &hit.region {
                let mut spot = region.spot(region.points.iter().sum::<Vec3>() / region.points.len() as Real);
                impact.spot = course.law(hit.pair.id, impact.poses, &mut spot).map(|_| spot);
            }
            self.history.impacts.push(impact);
        }
    }

    /// The hits are taken in the order of time, which is no order in memory, and other threads have found most of them.
    #[inline]
    fn prefetch_hits(&mut self, next: usize) {
        if let Some(&(_, worker, index)) = self.queue.get(next + 2 * LOOK_AHEAD) {
            prefetch_ends(&self.searchers.get_mut(worker as usize).hits[index as usize]);
        }
        if let Some(&(_, worker, index)) = self.queue.get(next + LOOK_AHEAD) {
            let searcher = self.searchers.get_mut(worker as usize);
            searcher
                .outcomes
                .get(searcher.hits[index as usize].outcome as usize)
                .into_iter()
                .for_each(Outcome::prefetch);
        }
    }

    /// Applies a hit, unless an earlier one of this round has changed one of its bodies' paths.
    fn apply_hit(&mut self, course: &mut impl Course, (_, worker, index): QueuedHit) {
        let Self { rules, history, searchers, carried, .. } = self;
        let searcher = searchers.get_mut(worker as usize);
        let hit @ &Hit { pair: SweptPair { bodies, .. }, time, .. } = &searcher.hits[index as usize];
        if let Some(&changed) = bodies.iter().find(|&&body| history.changed.contains(body)) {
            return history.mark_changed(changed, time);
        }
        carried.segments.clear();
        let outcome = match searcher.outcomes.get(hit.outcome as usize) {
            Some(outcome) => outcome,
            None => &Outcome::with_course(rules, course, history, hit, carried),
        };
        let segments =
            outcome.new_segments(bodies, time).chain(carried.segments.iter().map(|(body, segment)| (*body, segment)));
        history.record(course, (time, outcome.impact.as_ref()), segments);
    }
}
