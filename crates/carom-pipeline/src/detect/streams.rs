//! Finds where a dense stream of bodies is landing.
//!
//! The bodies of a stream fall together, so no two of them expect to meet. When the first are stopped, the rest run into them
//! in the same step: far more impacts than sweeps can follow one at a time. So a shape that is *landing* gets manifolds with
//! its neighbours beforehand, and the solver takes all the blows at once.

use carom_core::{DenseSet, NONE};
use carom_math::{Real, Vec3, min};
use carom_tasks::{Collector, Executor, reserve_total};

use crate::colliders::Scene;
use crate::pairs::{Pair, PairTable};
use crate::tolerances::{MIN_STREAM_PAIRS, MIN_STREAM_SIZE, MIN_STREAM_TRAVEL, STREAM_RANGE};

/// Colliders in a block, when those that are about to strike are looked for.
const GRAIN: usize = 512;

/// Scratch memory, and what is landing in this step. The sets hold positions in the list of awake colliders, so that a large
/// world that sleeps costs nothing.
#[derive(Debug, Default)]
pub(super) struct StreamFinder {
    landing: DenseSet,
    /// The body of each landing collider.
    pub(super) bodies: Vec<u32>,
    /// The colliders whose groups have been looked at, and those of them that are in a stream.
    seen: DenseSet,
    streaming: DenseSet,
    group: Vec<u32>,
    collector: Collector<u32>,
    striking: Vec<u32>,
}

impl StreamFinder {
    /// Finds the landing colliders for a step of `duration` seconds, and has the narrow phase look at their neighbours.
    pub(super) fn find(&mut self, executor: &dyn Executor, pairs: &mut PairTable, scene: Scene<'_>, duration: Real) {
        let awake = scene.colliders.awake.members();
        self.bodies.clear();
        if awake.len() < MIN_STREAM_SIZE {
            return;
        }
        reserve_total(&mut self.bodies, awake.len());
        for set in [&mut self.landing, &mut self.seen, &mut self.streaming] {
            set.clear();
            set.grow_for(awake.len() as u32);
        }
        reserve_total(&mut self.group, MIN_STREAM_SIZE);
        let flow = Flow { scene, duration };
        self.collector.reserve(executor, awake.len());
        reserve_total(&mut self.striking, awake.len());
        self.collector.collect(executor, awake, GRAIN, &mut self.striking, |block, striking| {
            striking.extend(block.iter().filter(|&&collider| flow.is_about_to_strike(collider, pairs)));
        });
        for place in 0..self.striking.len() {
            let collider = self.striking[place];
            if self.is_in_stream(collider, pairs, flow) {
                self.landing.insert(scene.colliders.awake.position(collider));
                self.bodies.push(scene.body_of(collider));
                pairs.for_each_of(collider, |pairs, index| {
                    let pair @ &Pair { manifold, detached_cache, .. } = &pairs.records[index as usize];
                    if manifold == NONE && detached_cache != NONE && flow.are_neighbours(pair) {
                        pairs.detached_caches[detached_cache as usize].pose.max_motion = -1.0;
                    }
                });
            }
        }
    }

    /// Whether one of two colliders is landing.
    #[inline(always)]
    pub(super) fn has_landing(&self, colliders: [u32; 2], scene: Scene<'_>) -> bool {
        !self.bodies.is_empty()
            && colliders.into_iter().any(|own| self.landing.contains(scene.colliders.awake.position(own)))
    }

    /// Whether enough fast colliders are reached from this one, from neighbour to neighbour.
    fn is_in_stream(&mut self, collider: u32, pairs: &PairTable, flow: Flow<'_>) -> bool {
        let Self { seen, streaming, group, .. } = self;
        let position = |collider: u32| flow.scene.colliders.awake.position(collider);
        if !seen.insert(position(collider)) {
            return streaming.contains(position(collider));
        }
        group.clear();
        group.push(collider);
        let mut visited = 0;
        while let Some(&member) = group.get(visited) {
            visited += 1;
            for (_, other) in
                partners(member, pairs).filter(|&(pair, other)| flow.is_fast(other) && flow.are_neighbours(pair))
            {
                group.extend(seen.insert(position(other)).then_some(other));
                if streaming.contains(position(other)) || group.len() == MIN_STREAM_SIZE {
                    group.iter().for_each(|&member| _ = streaming.insert(position(member)));
                    return true;
                }
            }
        }
        false
    }
}

/// A collider's solved pairs, each with its other collider.
fn partners(collider: u32, pairs: &PairTable) -> impl Iterator<Item = (&Pair, u32)> {
    let solved = pairs.of(collider).map(|index| &pairs.records[index as usize]).filter(|pair| pair.solved);
    solved.map(move |pair| (pair, pair.colliders[0] ^ pair.colliders[1] ^ collider))
}

/// The colliders' motion in a step.
#[derive(Clone, Copy)]
struct Flow<'a> {
    scene: Scene<'a>,
    duration: Real,
}

impl Flow<'_> {
    #[inline]
    fn velocity(self, collider: u32) -> Vec3 {
        self.scene.bodies.velocities[self.scene.body_of(collider) as usize].linear
    }

    #[inline]
    fn goes_far(self, collider: u32, velocity: Vec3) -> bool {
        let least = MIN_STREAM_TRAVEL * self.scene.record(collider).shape.outer_radius;
        velocity.norm_squared() * (self.duration * self.duration) > least * least
    }

    /// A body that asks for CCD or for a contact offset keeps the rules that go with those.
    #[inline]
    fn is_fast(self, collider: u32) -> bool {
        let record = self.scene.record(collider);
        self.goes_far(collider, self.velocity(collider))
            && record.is_dynamic
            && self.scene.is_awake(collider)
            && !record.ccd
            && !record.is_link
            && !record.offsets.is_given()
    }

    /// Whether a collider is fast, among many others, and near something that does not move with it.
    #[inline]
    fn is_about_to_strike(self, collider: u32, pairs: &PairTable) -> bool {
        self.is_fast(collider)
            && pairs.count_of(collider) >= MIN_STREAM_PAIRS
            && partners(collider, pairs)
                .any(|(_, other)| self.goes_far(collider, self.velocity(collider) - self.velocity(other)))
    }

    /// Whether a pair's shapes may be within the range of a stream's manifolds.
    fn are_neighbours(self, pair: &Pair) -> bool {
        let origin = self.scene.parent_placement(pair.colliders[0]).position;
        let [(first, own), (second, other)] = pair.colliders.map(|collider| {
            let record = self.scene.record(collider);
            (
                record.world_pose(self.scene.parent_placement(collider).pose_from(origin)).translation.vector,
                record.shape.outer_radius,
            )
        });
        let reach = own + other + STREAM_RANGE * min(own, other);
        (first - second).norm_squared() < reach * reach
    }
}
