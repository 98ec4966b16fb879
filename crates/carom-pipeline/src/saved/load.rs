//! From the saved form to the pair table, with a check of every index and count.

use carom_broadphase::Proxy;
use carom_core::check::{self, MAX_LENGTH};
use carom_core::manifold::{ConstraintEdge, MAX_POINTS};
use carom_core::{BodyKind, Handle, InvalidValue, NONE};
use carom_filter::PairFlags;
use carom_math::Aabb;
use carom_narrowphase::MAX_PATCHES;

use super::{SavedCache, SavedPair, SavedPairs};
use crate::bodies::BodyTable;
use crate::colliders::{ColliderBounds, Scene};
use crate::filter::PairFilter;
use crate::pairs::{LossCause, LostTouch, Pair, PairStatus, PairTable, TouchState, TriggerChange};
use crate::pipeline::Pipeline;

/// Gives the solver a manifold's edge, with its colour and serial number if they were saved.
type AddEdge<'a> = &'a mut dyn FnMut(&mut ConstraintEdge, Option<(u8, u32)>);

impl SavedPairs {
    /// Gives these pairs to a pipeline that has all its bodies, colliders and joints, and has not been stepped.
    ///
    /// # Errors
    /// If they do not fit those, or each other. The pipeline must then be dropped.
    pub fn load_into(
        &self,
        pipeline: &mut Pipeline,
        bodies: &BodyTable,
        add_edge: AddEdge<'_>,
    ) -> Result<(), InvalidValue> {
        let Pipeline { pairs, colliders, filter, responder, bounds, .. } = pipeline;
        let scene = Scene::new(colliders, bodies);
        let is_sorted = self.pairs.is_sorted_by(|a, b| Pair::key(a.colliders) < Pair::key(b.colliders));
        check::that(is_sorted, "the pairs are out of order")?;
        for saved in &self.pairs {
            let index = load_pair(pairs, saved, scene)?;
            add_edges(pairs, index, saved, add_edge);
            saved.cache.into_iter().for_each(|cache| load_cache(pairs, index, cache));
        }
        responder.has_sticking = pairs.contacts.manifolds.iter().any(|manifold| manifold.stick().is_some());
        self.order_collider_lists(pairs);
        self.load_pending(pairs, filter, scene)?;
        self.load_bounds(bounds, scene)
    }

    /// Restores the order of each collider's pairs, which decides the order in which an edit visits them.
    fn order_collider_lists(&self, pairs: &mut PairTable) {
        let mut members = Vec::new();
        for (index, (&[a, b], saved)) in (0..).zip(pairs.collider_indices.iter().zip(&self.pairs)) {
            if let Some([in_lower, in_higher]) = saved.list_positions {
                members.extend([(a, in_lower, 2 * index), (b, in_higher, 2 * index + 1)]);
            }
        }
        members.sort_unstable();
        for (collider, _, member) in members {
            pairs.by_collider.remove(collider, member);
            pairs.by_collider.push(collider, member);
        }
    }

    /// Replaces what loading itself has left for the next step with what the saved world's edits had.
    fn load_pending(
        &self,
        pairs: &mut PairTable,
        filter: &mut PairFilter,
        scene: Scene<'_>,
    ) -> Result<(), InvalidValue> {
        for &(bodies, shapes, events) in &self.lost_touches {
            let [first, second] = bodies.map(|body| body.id().index() as usize);
            check::that(first < second && second < scene.bodies.infos.len(), "a lost touch is of no two bodies")?;
            let events = events & PairFlags::all().into();
            pairs.journal.losses.push(LostTouch { bodies, shapes, cause: LossCause::Edit, events });
        }
        for (order, &(bodies, shapes, found)) in (0..).zip(&self.trigger_changes) {
            pairs.journal.trigger_changes.push(TriggerChange { bodies, shapes, found, order });
        }
        filter.changed.clear();
        for &(collider, includes_killed) in &self.refilters {
            check::that(scene.colliders.slots.is_live(collider), "a shape that is to be filtered is missing")?;
            filter.changed.insert(collider);
            if includes_killed {
                filter.refilter_killed.insert(collider);
            }
        }
        // The narrow phase goes by the shapes, so a pair that disagrees with them about a trigger must be filtered first.
        for saved in self.pairs.iter().filter(|saved| saved.status == PairStatus::Kept) {
            let are_triggers = saved.colliders.map(|collider| scene.colliders.get(collider).trigger);
            if !saved.second_is_trigger.map_or(are_triggers == [false; 2], |second| are_triggers[usize::from(second)])
                && !saved.colliders.iter().any(|&collider| filter.changed.contains(collider))
            {
                filter.changed.insert(saved.colliders[0]);
            }
        }
        pairs.wake_requests.clear();
        for &body in &self.wake_requests {
            let info = scene.bodies.slots.is_live(body).then(|| scene.bodies.info(body));
            let can_wake = info.is_some_and(|info| info.enabled && info.kind == BodyKind::Dynamic);
            check::that(can_wake, "a body that is to wake cannot")?;
            pairs.wake_requests.insert(body);
        }
        Ok(())
    }

    fn load_bounds(&self, bounds: &mut ColliderBounds, scene: Scene<'_>) -> Result<(), InvalidValue> {
        // Every box is new to the broad phase, so it will report the pairs that have just been loaded.
        scene.colliders.slots.iter().for_each(|id| _ = bounds.requeried.insert(id.index()));
        for (id, &saved) in scene.colliders.slots.iter().map(Handle::index).zip(&self.bounds) {
            let body = scene.parent(id);
            let is_in_range = saved.low.iter().chain(&saved.high).all(|part| part.abs() < MAX_LENGTH * MAX_LENGTH);
            let is_valid = saved == Aabb::EMPTY || is_in_range && body.enabled && !saved.is_empty();
            check::that(is_valid, "a shape's box is not a box")?;
            if saved != *bounds.finder.bounds(id) {
                bounds.finder.place(&[Proxy { id, bounds: saved, is_static: body.kind == BodyKind::Static }]);
            }
        }
        bounds.fitted_for = check::non_negative("the step that the boxes cover", self.fitted_for)?;
        Ok(())
    }
}

/// Adds a pair with its touch state and manifolds, and returns its index.
fn load_pair(pairs: &mut PairTable, saved: &SavedPair, scene: Scene<'_>) -> Result<u32, InvalidValue> {
    let SavedPair { colliders: colliders @ [a, b], status, flags, touching, .. } = *saved;
    let is_present = |&collider: &u32| scene.colliders.slots.is_live(collider) && scene.parent(collider).enabled;
    check::that(colliders.iter().all(is_present), "a pair's shape is missing")?;
    let can_move = colliders.iter().any(|&collider| scene.parent(collider).kind != BodyKind::Static);
    check::that(can_move && scene.body_of(a) != scene.body_of(b), "a pair's shapes cannot meet")?;
    check::that(status == PairStatus::Kept || flags.is_empty() && !touching, "a dropped pair has flags")?;

    let (persists, above_threshold) = (touching && saved.persists, touching && saved.above_threshold);
    let index = pairs.insert(Pair {
        status,
        flags: flags & PairFlags::all(),
        trigger: saved.second_is_trigger.map_or(NONE, |second| colliders[usize::from(second)]),
        touch: TouchState { touching, persists, above_threshold, ..TouchState::default() },
        ..Pair::new([a.min(b), a.max(b)])
    });
    pairs.rebuild(index, scene);

    // If this release orders the two colliders the other way round, their manifolds are dropped and found again.
    if pairs.records[index as usize].colliders == colliders {
        load_manifolds(pairs, index, saved, scene)?;
        if saved.dirty {
            pairs.dirty.insert(index);
        } else {
            pairs.dirty.remove(index);
        }
        pairs.update_activity(index, scene);
    }
    Ok(index)
}

fn load_manifolds(pairs: &mut PairTable, index: u32, saved: &SavedPair, scene: Scene<'_>) -> Result<(), InvalidValue> {
    let (pair, cache) = (pairs.records[index as usize], pairs.new_cache(index, scene));
    let is_contact = (pair.touch.touching || pair.is_foreseen) && pair.trigger == NONE;
    let max_detected = usize::from(is_contact) * if pair.single_manifold { 1 } else { MAX_PATCHES };
    // The contact modifier can give each point a manifold of its own.
    let max_counts = [max_detected, usize::from(pair.is_modifiable()) * MAX_POINTS * max_detected];
    let mut chains = [NONE; 2];
    for (chain, list) in saved.manifolds.iter().enumerate() {
        check::that(list.len() <= max_counts[chain], "a pair has more contacts than it can have")?;
        let attached = if pair.single_manifold && chain == 0 { cache } else { cache.inert() };
        for saved in list.iter().rev() {
            let id = pairs.add_manifold(&saved.manifold, &attached, false, scene);
            pairs.contacts.set_next(id, std::mem::replace(&mut chains[chain], id));
            if saved.needs_response {
                pairs.needs_response.insert(id);
            }
        }
    }
    let pair = &mut pairs.records[index as usize];
    [pair.manifold, pair.modified] = chains;
    Ok(())
}

/// Gives the solver those of a pair's manifolds that it had.
fn add_edges(pairs: &mut PairTable, index: u32, saved: &SavedPair, add_edge: AddEdge<'_>) {
    let (pair, mut colours) = (pairs.records[index as usize], saved.colours.iter().copied());
    let mut id = if pair.solved { pair.effective_manifold() } else { NONE };
    for manifold in &saved.manifolds[usize::from(pair.is_modifiable())] {
        if id == NONE {
            break;
        }
        if manifold.solved {
            let position = pairs.contacts.position(id);
            add_edge(&mut pairs.contacts.edges[position], colours.next());
        }
        id = pairs.contacts.next(id);
    }
}

fn load_cache(pairs: &mut PairTable, index: u32, saved: SavedCache) {
    let pair = pairs.records[index as usize];
    let (cache, is_live) = match pair.detached_cache {
        NONE => (pairs.attached_cache(&pair), pair.single_manifold),
        position => (pairs.detached_caches.get_mut(position as usize), true),
    };
    let Some(cache) = cache else { return };
    cache.search_cache = saved.warm_start;
    if let (true, Some(pose), Ok(axis)) =
        (is_live, saved.relative_pose, check::vector("an axis", saved.separating_axis))
    {
        cache.pose.set(pose);
        cache.allow_motion(saved.max_motion, axis);
    }
}
