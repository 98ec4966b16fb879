//! Saving and loading the pair table, and what edits have left for the next step.
//!
//! This converts the values. The pipeline checks the indices, when it is given the pairs.

use carom_core::InvalidValue;
use carom_events::ContactEvents;
use carom_filter::PairFlags;
use carom_narrowphase::Cache;
use carom_pipeline::{PairStatus, SavedCache, SavedManifold, SavedPair, SavedPairs};
use carom_save::format2 as file;

use super::common::{SavedEnum, load_box, load_pose, load_tag, save_pose, save_tag, saved_enum};
use super::manifolds::{load_manifold, save_manifold};

saved_enum!(PairStatus => file::Filtering { Kept => Keep, Suppressed => Suppress, Killed => Kill, });

pub(super) fn save_pair(pair: &SavedPair) -> Result<(file::Pair, file::PairState), InvalidValue> {
    let save_all = |list: &[SavedManifold]| list.iter().map(save_manifold).collect::<Result<(Vec<_>, Vec<_>), _>>();
    let ((manifolds, states), (modified_manifolds, modified_states)) =
        (save_all(&pair.manifolds[0])?, save_all(&pair.manifolds[1])?);
    let saved = file::Pair {
        shapes: pair.colliders,
        filtering: pair.status.save()?,
        flags: file::PairFlags::from_bits_truncate(pair.flags.bits()),
        second_is_trigger: pair.second_is_trigger,
        touching: pair.touching,
        reports_persisting: pair.persists,
        above_threshold: pair.above_threshold,
        needs_update: pair.dirty,
        manifolds,
        modified_manifolds,
    };
    let state = file::PairState {
        list_positions: pair.list_positions.unwrap_or_default(),
        cache: pair.cache.and_then(save_cache),
        colours: pair.colours.iter().map(|&(colour, serial)| file::Colour { colour, serial }).collect(),
        manifolds: states,
        modified_manifolds: modified_states,
    };
    Ok((saved, state))
}

fn save_cache(cache: SavedCache) -> Option<file::PairCache> {
    let (search_axis, simplex, open_side) = cache.warm_start.parts();
    Some(file::PairCache {
        relative_pose: save_pose(cache.relative_pose?),
        motion_margin: cache.max_motion,
        separating_axis: cache.separating_axis.into(),
        search_axis,
        simplex,
        open_side,
    })
}

pub(super) fn save_pending(table: &SavedPairs, joint_events: Vec<file::JointEvent>) -> file::Pending {
    let lost_touches = table.lost_touches.iter().map(|&(bodies, shapes, events)| file::LostTouch {
        bodies: bodies.map(save_tag),
        shapes: shapes.map(save_tag),
        events: file::ContactEvents::from_bits_truncate(events.bits()),
    });
    let trigger_events = table.trigger_changes.iter().map(|&(bodies, shapes, found)| file::TriggerEvent {
        bodies: bodies.map(save_tag),
        shapes: shapes.map(save_tag),
        found,
    });
    file::Pending {
        lost_touches: lost_touches.collect(),
        trigger_events: trigger_events.collect(),
        joint_events,
        refilters: table
            .refilters
            .iter()
            .map(|&(shape, includes_killed)| file::Refilter { shape, includes_killed })
            .collect(),
        bodies_to_wake: table.wake_requests.clone(),
    }
}

pub(super) fn load_pairs(world: &file::World, state: Option<&file::SolverState>) -> Result<SavedPairs, InvalidValue> {
    let pair_state = |position: usize| state?.pairs.get(position);
    let pairs = world.pairs.iter().enumerate().map(|(position, pair)| load_pair(pair, pair_state(position)));
    let pending = &world.pending;
    let lost_touches = pending.lost_touches.iter().map(|lost| {
        (lost.bodies.map(load_tag), lost.shapes.map(load_tag), ContactEvents::from_bits_truncate(lost.events.bits()))
    });
    let trigger_changes = pending
        .trigger_events
        .iter()
        .map(|event| (event.bodies.map(load_tag), event.shapes.map(load_tag), event.found));
    Ok(SavedPairs {
        pairs: pairs.collect::<Result<_, _>>()?,
        lost_touches: lost_touches.collect(),
        trigger_changes: trigger_changes.collect(),
        refilters: pending.refilters.iter().map(|refilter| (refilter.shape, refilter.includes_killed)).collect(),
        wake_requests: pending.bodies_to_wake.clone(),
        bounds: state.iter().flat_map(|state| &state.shape_bounds).copied().map(load_box).collect(),
        fitted_for: state.map_or(0.0, |state| state.bounds_fitted_for),
    })
}

fn load_pair(saved: &file::Pair, state: Option<&file::PairState>) -> Result<SavedPair, InvalidValue> {
    let load_all = |list: &[file::Manifold], states: Option<&[file::ManifoldState]>| {
        let state = |position: usize| states?.get(position);
        list.iter()
            .enumerate()
            .map(|(position, manifold)| load_manifold(manifold, state(position)))
            .collect::<Result<Vec<_>, _>>()
    };
    Ok(SavedPair {
        colliders: saved.shapes,
        status: PairStatus::load(saved.filtering),
        flags: PairFlags::from_bits_truncate(saved.flags.bits()),
        second_is_trigger: saved.second_is_trigger,
        touching: saved.touching,
        persists: saved.reports_persisting,
        above_threshold: saved.above_threshold,
        dirty: saved.needs_update,
        manifolds: [
            load_all(&saved.manifolds, state.map(|state| &state.manifolds[..]))?,
            load_all(&saved.modified_manifolds, state.map(|state| &state.modified_manifolds[..]))?,
        ],
        list_positions: state.map(|state| state.list_positions),
        cache: state.and_then(|state| state.cache).map(load_cache),
        colours: state.iter().flat_map(|state| &state.colours).map(|one| (one.colour, one.serial)).collect(),
    })
}

/// A cache only saves work, so a part that is not valid is dropped. A pair that has never been tested has no valid
/// pose.
fn load_cache(saved: file::PairCache) -> SavedCache {
    SavedCache {
        relative_pose: load_pose(saved.relative_pose).ok(),
        max_motion: saved.motion_margin,
        separating_axis: saved.separating_axis.into(),
        warm_start: Cache::from_parts((saved.search_axis, saved.simplex, saved.open_side)).unwrap_or_default(),
    }
}
