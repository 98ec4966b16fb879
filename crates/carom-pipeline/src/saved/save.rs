//! From the pair table to its saved form, in an order that does not depend on where anything lies in memory.

use carom_core::{Handle, NONE};

use super::{SavedCache, SavedManifold, SavedPair, SavedPairs};
use crate::pairs::{Pair, PairTable};
use crate::pipeline::Pipeline;

impl SavedPairs {
    /// The pairs of a pipeline between steps.
    pub fn of(Pipeline { pairs, colliders, filter, bounds, .. }: &Pipeline) -> Self {
        let (mut list_positions, mut live) = (vec![[0; 2]; pairs.records.len()], Vec::new());
        for collider in colliders.slots.iter().map(Handle::index) {
            for (position, member) in (0..).zip(pairs.by_collider.members(collider)) {
                list_positions[member as usize / 2][member as usize % 2] = position;
                live.extend((member % 2 == 0).then_some(member / 2));
            }
        }
        live.sort_unstable_by_key(|&index| Pair::key(pairs.records[index as usize].colliders));

        // The loaded world's callback has never heard of the pairs that this one tracks, so it must be shown them
        // again.
        let tracked = pairs.tracked.iter().flatten().map(|pair| pair.shapes()[0].id().index());
        let mut refilters: Vec<_> = filter.changed.members().iter().copied().chain(tracked).collect();
        refilters.sort_unstable();
        refilters.dedup();
        let mut wake_requests = pairs.wake_requests.members().to_vec();
        wake_requests.sort_unstable();

        let journal = &pairs.journal;
        Self {
            pairs: live.iter().map(|&index| save_pair(pairs, index, list_positions[index as usize])).collect(),
            lost_touches: journal.losses.iter().map(|loss| (loss.bodies, loss.shapes, loss.events)).collect(),
            trigger_changes: journal.trigger_changes.iter().map(|one| (one.bodies, one.shapes, one.found)).collect(),
            refilters: refilters
                .into_iter()
                .map(|collider| (collider, filter.refilter_killed.contains(collider)))
                .collect(),
            wake_requests,
            fitted_for: bounds.fitted_for,
            bounds: colliders.slots.iter().map(|id| *bounds.finder.bounds(id.index())).collect(),
        }
    }
}

fn save_pair(pairs: &PairTable, index: u32, list_positions: [u32; 2]) -> SavedPair {
    let (pair, contacts) = (&pairs.records[index as usize], &pairs.contacts);
    let save_manifold = |id| SavedManifold {
        manifold: contacts.manifolds[contacts.position(id)],
        solved: contacts.edges[contacts.position(id)].is_solved(),
        needs_response: pairs.needs_response.contains(id),
    };
    let attached = || contacts.chain(pair.manifold).next().map(|id| &contacts.caches[contacts.position(id)]);
    let cache = pairs.detached_caches.get(pair.detached_cache as usize).or_else(attached).map(|cache| SavedCache {
        relative_pose: Some(cache.pose.get()),
        max_motion: cache.pose.max_motion,
        separating_axis: cache.axis(),
        warm_start: cache.search_cache,
    });
    let edges = contacts.chain(pair.effective_manifold()).map(|id| &contacts.edges[contacts.position(id)]);
    SavedPair {
        colliders: pair.colliders,
        status: pair.status,
        flags: pair.flags,
        second_is_trigger: (pair.trigger != NONE).then_some(pair.trigger == pair.colliders[1]),
        touching: pair.touch.touching,
        persists: pair.touch.persists,
        above_threshold: pair.touch.above_threshold,
        dirty: pairs.dirty.contains(index),
        manifolds: [pair.manifold, pair.modified].map(|first| contacts.chain(first).map(save_manifold).collect()),
        list_positions: Some(list_positions),
        cache,
        colours: edges.filter(|edge| edge.is_solved()).map(|edge| (edge.colour, edge.serial)).collect(),
    }
}
