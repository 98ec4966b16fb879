//! The rounds of a step's sweeps. Each round sweeps the bodies whose paths have changed, in parallel, and then applies
//! their hits in the order of time. Sensor pairs are swept last, along the final paths.

use carom_core::Velocity;
use carom_math::{Pose, Real, Rotation, Vec3};
use carom_simd::{LOOK_AHEAD, prefetch_ends};
use carom_tasks::{Collector, Executor, PerWorker, alongside, for_each, reserve_total};

use crate::course::{Course, Rules, SweptPair};
use crate::history::{History, Motion};
use crate::impact::{Impact, impact_without_impulse};
use crate::lookahead::Lookahead;
use crate::outcome::{Carried, Outcome};
use crate::precession::{last_turn, true_end};
use crate::queue::{Progress, Queue, QueuedHit};
use crate::search::Searcher;

/// Bodies, or unsolved pairs, in a block of the search: some microseconds of work.
const GRAIN: usize = 8;
/// Bodies in a block, when their ends are worked out.
const FINAL_STATE_GRAIN: usize = 64;

/// Where a deflected body ends the step.
#[derive(Clone, Copy, Debug)]
struct FinalState {
    body: u32,
    state: (Pose, Velocity),
    stopped_at: Option<Real>,
    lost_support: Vec3,
    true_end: Option<(Rotation, Vec3)>,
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
    /// How many bodies there may be.
    room: usize,
    history: History,
    searchers: PerWorker<Searcher>,
    /// Those of the bodies whose paths have changed.
    motions: Vec<Motion>,
    changed: Vec<u32>,
    sensors: Vec<SweptPair>,
    queue: Queue,
    lookahead: Lookahead,
    carried: Carried,
    final_state_collector: Collector<FinalState>,
    final_states: Vec<FinalState>,
    /// The [valid impacts](History::valid_impacts), sorted.
    order: Vec<(u128, u32, u32)>,
}

impl Sweeper {
    /// Makes room for the bodies up to an index, so that what a sweep allocates does not depend on which of them move.
    pub fn grow_for(&mut self, body: u32) {
        self.history.grow_for(body);
        self.room = body as usize;
    }

    /// Sweeps the pairs of some bodies through a step, and those of whatever they strike.
    pub fn sweep(&mut self, executor: &dyn Executor, course: &mut impl Course, movers: &[u32], rules: Rules) -> Counts {
        let _span = tracing::debug_span!("sweep").entered();
        self.history.begin(executor, movers, rules, course);
        self.searchers.grow_for(executor);
        for (number, searcher) in (0..).zip(self.searchers.iter_mut()) {
            searcher.number = number;
            searcher.sensors.clear();
            searcher.workspace.preallocate_for(self.room);
        }
        self.history.list_motions(executor, movers, &mut self.motions);
        course.choose(executor, &mut self.motions);
        self.motions.iter().for_each(|&(body, ..)| self.history.chains.mark_changed(body, 0.0));
        while !self.motions.is_empty() {
            if !course.has_covered() {
                self.stop_uncovered(course);
            }
            self.search(executor, course);
            self.apply_hits(executor, course);
            self.cover_changes(executor, course);
        }
        self.sweep_sensors(executor, course);
        self.order.clear();
        self.order.extend(self.history.valid_impacts());
        self.finish(executor, course);
        self.precess(executor, course);
        self.counts()
    }

    /// The last step's impacts, in the order of time.
    pub fn impacts(&self) -> impl Iterator<Item = &Impact> {
        let impact = |place: usize| Some(self.history.impact(self.order.get(place)?.2));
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

    /// Sorts the impacts, and finds where the deflected bodies end.
    fn finish(&mut self, executor: &dyn Executor, course: &impl Course) {
        let Self { history, final_state_collector, final_states, order, .. } = self;
        let (paths, chains) = (history.paths(), &history.chains);
        let list_ends = |bodies: &[u32], final_states: &mut Vec<FinalState>| {
            let deflected =
                bodies.iter().filter(|&&body| chains.is_disturbed(body)).map(|&body| (body, paths.last(body)));
            final_states.extend(deflected.map(|(body, segment)| FinalState {
                body,
                state: segment.state(chains.rules.duration),
                stopped_at: segment.stop.map(|stop| stop.time),
                lost_support: segment.lost_support,
                true_end: true_end(paths, course, body),
            }));
        };
        alongside(
            executor,
            || order.sort_unstable_by_key(|&(key, place, _)| (key, place)),
            |executor| {
                final_state_collector.collect(
                    executor,
                    chains.bodies.members(),
                    FINAL_STATE_GRAIN,
                    final_states,
                    list_ends,
                )
            },
        );
    }

    /// Turns the bodies that impacts have set tumbling to where they would really end.
    fn precess(&mut self, executor: &dyn Executor, course: &mut impl Course) {
        let Self { history, searchers, final_states, motions, .. } = self;
        motions.clear();
        motions.extend(
            final_states.iter().filter_map(|own| Some((own.body, last_turn(own.state.0, own.true_end?.0), 1.0))),
        );
        if motions.is_empty() {
            return;
        }
        course.cover(executor, motions);
        for FinalState { body, state, true_end, .. } in final_states.iter_mut().filter(|_| course.has_covered()) {
            if let Some(last) =
                true_end.and_then(|end| searchers.get_mut(0).precess(history.paths(), course, *body, end))
            {
                *state = last.state(last.start);
                history.record(course, (last.start, None), std::iter::once((*body, &last)));
            }
        }
    }

    fn counts(&mut self) -> Counts {
        let sweeps = self.searchers.iter_mut().map(|searcher| std::mem::take(&mut searcher.sweeps)).sum();
        let mut counts =
            Counts { bodies: self.history.chains.last.len(), sweeps, impacts: self.order.len(), ..Counts::default() };
        for time in self.final_states.iter().filter_map(|state| state.stopped_at) {
            counts.stopped_bodies += 1;
            counts.dropped_seconds += self.history.chains.rules.duration - time;
        }
        counts
    }

    /// A body that went on might pass through anything, so it stays where its path began.
    fn stop_uncovered(&mut self, course: &impl Course) {
        for &(body, ..) in &self.motions {
            let last = self.history.paths().last(body);
            if last.yields && (last.stop.is_none() || last.moves()) {
                let stopped = last.continued(last.start).halted();
                self.history.record(course, (stopped.start, None), std::iter::once((body, &stopped)));
            }
        }
    }

    fn cover_changes(&mut self, executor: &dyn Executor, course: &mut impl Course) {
        let Self { history, changed, motions, .. } = self;
        changed.clear();
        changed.extend(history.chains.changed.members());
        // In the order of their indices, bodies are read from rising addresses.
        changed.sort_unstable();
        history.list_motions(executor, changed, motions);
        course.cover(executor, motions);
    }

    /// Sweeps the solved pairs of the bodies whose paths have changed.
    fn search(&mut self, executor: &dyn Executor, course: &impl Course) {
        self.searchers.iter_mut().for_each(|searcher| searcher.hits.clear());
        let (paths, rooms) = self.history.lend(self.motions.len());
        for_each(executor, (&self.motions[..], rooms), GRAIN, |worker, block| {
            self.searchers.get(worker).search_around(paths, course, block);
        });
        self.queue_hits();
    }

    fn queue_hits(&mut self) {
        self.queue.gather(&mut self.searchers, |searcher| &mut searcher.queued);
        // Next time any worker may be given all of this work.
        let max_pairs = self.searchers.iter_mut().map(|searcher| searcher.max_pairs).max().unwrap_or(0);
        for searcher in self.searchers.iter_mut() {
            reserve_total(&mut searcher.pairs, max_pairs);
            reserve_total(&mut searcher.hits, self.queue.len());
        }
    }

    /// Sweeps the unsolved pairs along the paths that were really taken.
    fn sweep_sensors(&mut self, executor: &dyn Executor, course: &mut impl Course) {
        self.sensors.clear();
        self.searchers.gather(|searcher| &mut searcher.sensors, &mut self.sensors);
        self.sensors.sort_unstable_by_key(|pair| pair.key);
        self.sensors.dedup_by_key(|pair| pair.key);
        self.searchers.iter_mut().for_each(|searcher| searcher.hits.clear());
        let paths = self.history.paths();
        for_each(executor, &self.sensors[..], GRAIN, |worker, pairs| {
            let mut searcher = self.searchers.get(worker);
            for pair in pairs {
                let spares = &mut [None, None];
                searcher.search(
                    paths.of_pair(pair.bodies, course, spares),
                    pair,
                    course,
                    0.0,
                    paths.chains.rules.duration,
                );
            }
        });
        self.searchers.iter_mut().for_each(|searcher| searcher.queue_open(0, false));
        self.queue_hits();
        for (_, queued) in self.queue.from(0) {
            let Progress::Open { worker, index, .. } = queued.progress else { continue };
            let (hit, paths) = (&self.searchers.get_mut(worker as usize).hits[index as usize], self.history.paths());
            let segments = hit.pair.bodies.map(|body| paths.segment_at(body, hit.time, course).continued(hit.time));
            let mut impact = impact_without_impulse(hit, &segments);
            if let Some(region) = &hit.region {
                let mut spot = region.spot(region.points.iter().sum::<Vec3>() / region.points.len() as Real);
                impact.spot = course.law(hit.pair.id, impact.poses, &mut spot).map(|_| spot);
            }
            self.history.record(course, (hit.time, Some(&impact)), std::iter::empty());
        }
    }

    /// Applies each hit, unless an earlier one of this round has changed one of its bodies' paths.
    fn apply_hits(&mut self, executor: &dyn Executor, course: &mut impl Course) {
        let Self { history, searchers, queue, lookahead, carried, .. } = self;
        history.chains.forget_changes();
        for (place, &QueuedHit { time, key, bodies, progress }) in queue.from(0) {
            if let Some(changed) = history.chains.first_changed(&bodies) {
                history.chains.mark_changed(changed, time);
                continue;
            }
            let (worker, index, is_held) = match progress {
                Progress::Open { worker, index, is_held } => (worker as usize, index as usize, is_held),
                Progress::Stored { segments, impact } => {
                    history.record_stored(course, (time, key, impact), segments.into_iter().flatten());
                    continue;
                }
            };
            if is_held && !lookahead.has_reached(place) {
                let coming = queue.from(place).filter_map(|(place, queued)| match queued.progress {
                    Progress::Open { worker, index, is_held: true }
                        if history.chains.first_changed(&queued.bodies).is_none() =>
                    {
                        Some((place, searchers.get_mut(worker as usize).hits[index as usize].clone()))
                    }
                    _ => None,
                });
                lookahead.prepare(executor, course, history.paths(), coming);
            }
            let (outcome, others) = match lookahead.take(place, &history.chains) {
                Some(prepared) => prepared,
                None => {
                    carried.begin(0);
                    let hit = &searchers.get_mut(worker).hits[index];
                    (&Outcome::with_course(course, history.paths(), hit, carried), &carried.segments[..])
                }
            };
            let segments = outcome.new_segments(bodies).chain(others.iter().map(|(body, own)| (*body, own)));
            history.record(course, (time, outcome.impact.as_ref()), segments);
        }
        lookahead.clear();
    }
}
