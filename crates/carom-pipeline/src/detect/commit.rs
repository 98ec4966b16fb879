//! The end of the narrow phase: applies what the workers recorded to the pair table.

use carom_core::NONE;
use carom_core::manifold::Manifold;
use carom_simd::for_each_fetched;
use carom_tasks::{Executor, PerWorker, scatter};

use super::worker::{NarrowPhaseWorker, PairChange};
use crate::colliders::Scene;
use crate::pairs::{LossCause, ManifoldGeometry, PairTable};

/// The fewest manifolds that are worth a thread, to rewrite.
const GRAIN: usize = 48;

/// Rewrites the manifolds that are continued, and then applies `changes`, which must be sorted by their pairs' keys.
pub(super) fn commit(
    executor: &dyn Executor,
    workers: &mut PerWorker<NarrowPhaseWorker>,
    changes: &[PairChange],
    pairs: &mut PairTable,
    scene: Scene<'_>,
) {
    // No manifold is continued twice, so the order of these writes does not matter.
    let active = pairs.contacts.active();
    for NarrowPhaseWorker { geometries, positions, .. } in workers.iter_mut().filter(|own| !own.positions.is_empty()) {
        let stored = (&mut pairs.contacts.manifolds[..active], &mut pairs.contacts.edges[..active]);
        scatter(executor, positions, stored, GRAIN, |place, (manifolds, edges), position| {
            geometries[place].rewrite(&mut manifolds[position], &mut edges[position]);
        });
    }

    let apply = |pairs: &mut PairTable, change: &PairChange| {
        let NarrowPhaseWorker { geometries, continued, .. } = workers.get_mut(change.worker.into());
        replace_manifolds(pairs, change.pair, &geometries[change.range()], &continued[change.range()], scene);
        let pair = &pairs.records[change.pair as usize];
        if !change.is_near {
            pairs.end_touch(change.pair, LossCause::Separation, scene);
        } else if !pair.is_foreseen {
            pairs.begin_touch(change.pair, scene);
        }
        pairs.update_lists(change.pair, scene);
    };
    for_each_fetched(
        pairs,
        changes,
        |pairs, change| pairs.prefetch_record(change.pair),
        |pairs, change| pairs.prefetch_contact(change.pair),
        apply,
    );
}

/// Removes a pair's manifolds that are not continued, and adds one for each geometry that continues none.
#[inline]
fn replace_manifolds(
    pairs: &mut PairTable,
    index: u32,
    geometries: &[ManifoldGeometry],
    continued: &[u32],
    scene: Scene<'_>,
) {
    let pair = pairs.records[index as usize];
    if pairs.contacts.is_chain(pair.manifold, continued) {
        return pairs.invalidate_report(index);
    }
    // The cache has just been updated, so it is carried over to wherever it now belongs.
    let cache = match pair.detached_cache {
        NONE => pairs.contacts.caches[pairs.contacts.position(pair.manifold)],
        position => pairs.detached_caches[position as usize],
    };
    pairs.invalidate_report(index);
    let chain = pairs.replace_chain(pair.manifold, continued, |pairs, new| {
        let mut manifold = Manifold::default();
        geometries[new].write_to(&mut manifold);
        let attached = if pair.single_manifold { cache } else { cache.inert() };
        let id = pairs.add_manifold(&manifold, &attached, pair.solved && !pair.is_modifiable(), scene);
        pairs.needs_response.insert(id);
        id
    });
    pairs.records[index as usize].manifold = chain;
    if (chain == NONE) != (pair.manifold == NONE) {
        pairs.request_wake_if_solved(index, scene);
        pairs.drop_modified(index);
    }
    if pair.single_manifold && chain != NONE {
        pairs.drop_detached_cache(index);
    } else if pair.detached_cache == NONE {
        pairs.add_detached_cache(&cache);
    }
}
