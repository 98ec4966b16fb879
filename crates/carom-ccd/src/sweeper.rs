//! The rounds of a step's sweeps (rules R36 to R38, and R42).

use carom_core::Velocity;
use carom_math::{Pose, Real, Vec3, min};
use carom_narrowphase::Glide;
use carom_tasks::{Executor, PerWorker, for_each};

use crate::history::History;
use crate::impact::{halted, untouched};
use crate::impulse::Encounter;
use crate::search::{Hit, Searcher};
use crate::{Course, Impact, Mobility, Rules, SweptPair};

/// Pairs in a block of the search: some microseconds of work.
const GRAIN: usize = 32;

/// What the last step's sweeps did, and what they lost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Counts {
    /// Sweeps of one pair along one stretch of path.
    pub sweeps: usize,
    /// Impacts, whether or not they pushed or were reported.
    pub impacts: usize,
    /// Bodies that were stopped short, since they had no pass left for their next impact.
    pub stopped_bodies: usize,
    /// The time that those bodies lost, added up, in seconds.
    pub dropped_seconds: Real,
}

/// Follows fast bodies through a step. It keeps nothing from one step to the next but its memory.
#[derive(Debug, Default)]
pub struct Sweeper {
    rules: Rules,
    history: History,
    searchers: PerWorker<Searcher>,
    paths: Vec<(u32, Glide, Real)>,
    pairs: Vec<SweptPair>,
    sensors: Vec<SweptPair>,
    hits: Vec<Hit>,
    /// The standing impacts' times, passes, keys and places, sorted. An impact is too large to sort.
    order: Vec<(u32, u32, u64, u32)>,
}

impl Sweeper {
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
        self.history.begin(executor, movers, duration, |body| course.flight(body));
        self.sensors.clear();
        self.searchers.provide_for(executor);
        self.paths.clear();
        self.paths.extend(movers.iter().map(|&body| (body, self.history.last(body).glide, duration)));
        course.choose(executor, &mut self.paths);
        self.paths.iter().for_each(|&(body, ..)| self.history.mark_changed(body, 0.0));
        while !self.history.changed.members().is_empty() {
            self.list_pairs(course);
            self.search(executor, course);
            self.history.changed.clear();
            self.history.changed_from.clear();
            let mut hits = std::mem::take(&mut self.hits);
            hits.iter().rev().for_each(|hit| self.take(course, hit));
            hits.clear();
            self.hits = hits;
            self.cover_changes(executor, course);
        }
        let pushing = self.history.impacts.len() as u32;
        self.sense(executor, course);
        let (impacts, places) =
            (&self.history.impacts, self.history.standing().chain(pushing..self.history.impacts.len() as u32));
        self.order.clear();
        self.order.extend(places.map(|place| {
            let impact = &impacts[place as usize];
            (impact.time.to_bits(), impact.pass, impact.key, place)
        }));
        self.order.sort_unstable();
        self.counts()
    }

    /// The last step's impacts, in the order of time.
    pub fn impacts(&self) -> impl Iterator<Item = &Impact> {
        self.order.iter().map(|&(.., place)| &self.history.impacts[place as usize])
    }

    /// The bodies that did not end the last step as their flights said, each with its pose and velocity at the end.
    pub fn deflected(&self) -> impl Iterator<Item = (u32, Pose, Velocity)> {
        self.history.deflected().map(|(body, leg)| {
            let (pose, velocity) = leg.state(self.rules.duration);
            (body, pose, velocity)
        })
    }

    fn counts(&mut self) -> Counts {
        let sweeps = self.searchers.iter_mut().map(|searcher| std::mem::take(&mut searcher.sweeps)).sum();
        let mut counts = Counts { sweeps, impacts: self.order.len(), ..Counts::default() };
        for time in self.history.deflected().filter_map(|(_, leg)| leg.stopped_at) {
            counts.stopped_bodies += 1;
            counts.dropped_seconds += self.rules.duration - time;
        }
        counts
    }

    fn cover_changes(&mut self, executor: &dyn Executor, course: &mut impl Course) {
        let (duration, Self { history, paths, .. }) = (self.rules.duration, self);
        paths.clear();
        paths.extend(
            history
                .changed
                .members()
                .iter()
                .map(|&body| (body, history.last(body).glide, duration - history.last(body).start)),
        );
        course.cover(executor, paths);
    }

    /// Lists the solved pairs of the bodies whose paths have changed, and puts the unsolved ones by.
    fn list_pairs(&mut self, course: &impl Course) {
        let (duration, Self { history, paths, pairs, sensors, .. }) = (self.rules.duration, self);
        pairs.clear();
        for &(body, ..) in &*paths {
            let mut place = pairs.len();
            course.pairs_of(body, pairs);
            while let Some(&pair) = pairs.get(place) {
                let other = pair.bodies[0] ^ pair.bodies[1] ^ body;
                history.follow(other, duration, || course.flight(other));
                let is_twin = other < body && history.changed.contains(other);
                sensors.extend((!pair.solved && !is_twin).then_some(pair));
                if pair.solved && !is_twin { place += 1 } else { _ = pairs.swap_remove(place) }
            }
        }
    }

    /// Sweeps the listed pairs, and leaves their hits with the earliest last.
    fn search(&mut self, executor: &dyn Executor, course: &impl Course) {
        let (history, duration) = (&self.history, self.rules.duration);
        let changed_from = |body| history.changed_from.get(history.changed.position(body) as usize).copied();
        for_each(executor, &self.pairs[..], GRAIN, |worker, pairs| {
            let mut searcher = self.searchers.get(worker);
            for pair in pairs {
                let from = pair.bodies.into_iter().filter_map(changed_from).reduce(min).unwrap_or(0.0);
                searcher.search(history, pair, &course.shapes(pair.id), from, duration);
            }
        });
        self.searchers.gather(|searcher| &mut searcher.hits, &mut self.hits);
        self.hits.sort_unstable_by_key(|hit| std::cmp::Reverse((hit.time.to_bits(), hit.pair.key)));
    }

    /// Sweeps the unsolved pairs along the paths that were really taken.
    fn sense(&mut self, executor: &dyn Executor, course: &mut impl Course) {
        std::mem::swap(&mut self.pairs, &mut self.sensors);
        self.pairs.sort_unstable_by_key(|pair| pair.key);
        self.pairs.dedup_by_key(|pair| pair.key);
        self.search(executor, course);
        while let Some(hit) = self.hits.pop() {
            let legs = hit.pair.bodies.map(|body| self.history.leg_at(body, hit.time).0.continued(hit.time));
            let mut impact = untouched(&hit, &legs);
            if let Some(region) = &hit.region {
                let mut spot = region.spot(region.points.iter().sum::<Vec3>() / region.points.len() as Real);
                impact.spot = course.law(hit.pair.id, impact.poses, &mut spot).map(|_| spot);
            }
            self.history.impacts.push(impact);
        }
    }

    fn take(&mut self, course: &mut impl Course, hit: &Hit) {
        let (bodies, history) = (hit.pair.bodies, &mut self.history);
        if let Some(&changed) = bodies.iter().find(|&&body| history.changed.contains(body)) {
            return history.mark_changed(changed, hit.time);
        }
        bodies.iter().for_each(|&body| history.undo_after(body, hit.time));
        let mut legs = [history.last(bodies[0]).continued(hit.time), history.last(bodies[1]).continued(hit.time)];
        let mut impact = untouched(hit, &legs);
        let has_pass = impact.pass <= self.rules.passes && legs.iter().all(|leg| leg.stopped_at.is_none());
        let Some(region) = &hit.region else { return history.record(bodies, &halted(legs, hit.pair.id), None) };

        let mobility = |side: usize| match legs[side].yields {
            true => course.mobility(bodies[side], impact.poses[side].rotation),
            false => Mobility::default(),
        };
        let centres = impact.poses.map(|pose| pose.translation.vector);
        let encounter = Encounter { centres, mobilities: [0, 1].map(mobility), velocities: impact.before };
        let offered = region.spot(encounter.centre_of_pressure(&region.points, region.normal));
        let mut spot = offered;
        match course.law(hit.pair.id, impact.poses, &mut spot) {
            None => legs[0].through = hit.pair.id,
            Some(_) if !has_pass => return history.record(bodies, &halted(legs, hit.pair.id), None),
            Some(law) => {
                let points = if spot == offered { &region.points[..] } else { &[spot.position] };
                self.rules.collide(encounter, points, spot, &law, &mut legs, &mut impact);
            }
        }
        history.record(bodies, &legs, Some(&impact));
    }
}
