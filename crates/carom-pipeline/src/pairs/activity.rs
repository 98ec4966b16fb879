//! Which pairs a step looks at, where their caches lie, and which sleeping bodies they ask to wake.
//!
//! A pair is *active* while one of its bodies is awake, or for one detection after an edit has marked it dirty. An
//! inactive pair is in no list that a step walks.
//!
//! **An active pair that detects contact has exactly one live cache.** If it can have only one manifold and has it, the
//! cache is *attached*: it lies beside that manifold, so the narrow phase walks both in order. Otherwise it is
//! *detached*, and lies in a list of its own.

use carom_core::manifold::OUTLINE_FEATURE;
use carom_core::{BodyKind, NONE};
use carom_filter::PairFlags;

use super::{Pair, PairCache, PairTable};
use crate::colliders::Scene;

impl PairTable {
    /// Takes one sleeping dynamic body that an edit or a new touch has asked to wake.
    pub fn pop_wake_request(&mut self) -> Option<u32> {
        self.wake_requests.pop()
    }

    /// Asks for a pair's sleeping dynamic bodies to be woken.
    #[inline]
    pub(crate) fn request_wake(&mut self, index: u32, scene: Scene<'_>) {
        for collider in self.records[index as usize].colliders {
            if !scene.is_awake(collider) && scene.parent(collider).kind == BodyKind::Dynamic {
                self.wake_requests.insert(scene.body_of(collider));
            }
        }
    }

    #[inline]
    pub(crate) fn request_wake_if_solved(&mut self, index: u32, scene: Scene<'_>) {
        if self.records[index as usize].solved {
            self.request_wake(index, scene);
        }
    }

    /// Drops a pair's manifolds and cache, after its shapes, bodies or flags have changed. Its touch state stays.
    #[inline]
    pub(crate) fn rebuild(&mut self, index: u32, scene: Scene<'_>) {
        self.drop_manifolds(index);
        self.drop_detached_cache(index);
        self.records[index as usize].classify(scene);
        self.mark_dirty(index, scene);
    }

    /// Has the next detection look at a pair even if its bodies sleep.
    #[inline]
    pub(crate) fn mark_dirty(&mut self, index: u32, scene: Scene<'_>) {
        if !self.records[index as usize].has_awake_body(scene) {
            self.dirty.insert(index);
        }
        self.update_activity(index, scene);
    }

    /// After a detection, makes the dirty pairs whose bodies still sleep inactive again.
    pub(crate) fn clear_dirty(&mut self, scene: Scene<'_>) {
        while let Some(index) = self.dirty.pop() {
            self.update_activity(index, scene);
        }
    }

    /// Has the narrow phase test a pair when it is next active, however little it has moved.
    pub(crate) fn invalidate_cache(&mut self, index: u32, scene: Scene<'_>) {
        let (pair, cache) = (self.records[index as usize], self.new_cache(index, scene));
        if pair.detached_cache != NONE {
            self.detached_caches[pair.detached_cache as usize] = cache;
        }
        if let Some(attached) = self.attached_cache(&pair) {
            *attached = if pair.single_manifold { cache } else { cache.inert() };
        }
        // A point that was taken from the outline may no longer be on it, so it loses the mark by which it would be kept.
        self.for_each_manifold(index, |pairs, id| {
            let position = pairs.contacts.position(id);
            let features = pairs.contacts.manifolds[position].features;
            if features.contains(&OUTLINE_FEATURE) {
                pairs.contacts.manifolds[position].features =
                    features.map(|own| own - u32::from(own == OUTLINE_FEATURE));
            }
        });
    }

    /// Moves a pair's cache and manifolds into or out of the lists that a step walks, as it is active or not.
    #[inline]
    pub(crate) fn update_activity(&mut self, index: u32, scene: Scene<'_>) {
        self.invalidate_report(index);
        let pair = self.records[index as usize];
        let active = pair.has_awake_body(scene) || self.dirty.contains(index);
        self.for_each_manifold(index, |pairs, id| pairs.contacts.set_active(id, active));
        // Even without discrete detection, it takes a test to tell when a sweep is needed and when a touch has ended.
        let detects = pair.flags.intersects(PairFlags::DETECTION);
        if !(active && detects) || pair.single_manifold && pair.manifold != NONE {
            // While a pair sleeps, its search cache is kept beside its first manifold.
            let detached = self.detached_caches.get(pair.detached_cache as usize).copied();
            if let Some((detached, attached)) = detached.zip(self.attached_cache(&pair)) {
                attached.search_cache = detached.search_cache;
            }
            self.drop_detached_cache(index);
        } else if pair.detached_cache == NONE {
            let search_cache = self.attached_cache(&pair).map(|attached| attached.search_cache).unwrap_or_default();
            self.add_detached_cache(&PairCache { search_cache, ..self.new_cache(index, scene) });
        }
        if pair.is_near() {
            self.update_lists(index, scene);
        }
    }

    #[inline]
    pub(crate) fn add_detached_cache(&mut self, cache: &PairCache) {
        self.records[cache.bound.pair as usize].detached_cache = self.detached_caches.len() as u32;
        self.detached_caches.push(*cache);
    }

    #[inline]
    pub(crate) fn drop_detached_cache(&mut self, index: u32) {
        let position = std::mem::replace(&mut self.records[index as usize].detached_cache, NONE);
        if position != NONE {
            self.prefetch_last_caches();
            self.detached_caches.swap_remove(position as usize);
            if let Some(moved) = self.detached_caches.get(position as usize) {
                self.records[moved.bound.pair as usize].detached_cache = position;
            }
        }
    }

    /// The cache beside a pair's first manifold, if it has a manifold.
    #[inline]
    pub(crate) fn attached_cache(&mut self, pair: &Pair) -> Option<&mut PairCache> {
        let position = (pair.manifold != NONE).then(|| self.contacts.position(pair.manifold))?;
        Some(&mut self.contacts.caches[position])
    }

    /// An empty cache for a pair, which has it tested at once.
    #[inline]
    pub(crate) fn new_cache(&self, index: u32, scene: Scene<'_>) -> PairCache {
        let colliders = self.records[index as usize].colliders;
        let bodies = colliders.map(|collider| scene.body_of(collider));
        PairCache::new(index, colliders, bodies, scene.record(colliders[0]).reach)
    }
}
