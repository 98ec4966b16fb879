//! From the saved form to the pair table.

use carom_broadphase::Proxy;
use carom_core::check::{self, MAX_LENGTH};
use carom_core::manifold::{ConstraintEdge, MAX_POINTS};
use carom_core::{BodyKind, Handle, InvalidValue, NONE, ShapeId, Slots};
use carom_filter::PairFlags;
use carom_math::Aabb;
use carom_narrowphase::{Cache, MAX_PATCHES};

use super::{PairDetail, PairDetails, SavedPair, SavedPairs, SavedWatch};
use crate::Pipeline;
use crate::colliders::Colliders;
use crate::pairs::{Crossing, Fate, Loss, Pair, Pairs, Phase, Touch};

/// Takes on a solved manifold, with its colour and serial number if they were saved.
type Relink<'a> = &'a mut dyn FnMut(&mut ConstraintEdge, Option<(u8, u32)>);

impl Pipeline {
    /// Gives an empty pipeline its shapes' handles. Each live one must then be [put](Self::put_collider) once.
    pub fn load_shapes(&mut self, slots: Slots<ShapeId>) {
        self.colliders.make_room(slots);
    }

    /// Gives a pipeline that has all its bodies, colliders and joints, and has not been stepped, its pairs.
    ///
    /// # Errors
    /// If they do not fit those, or each other. The pipeline must then be dropped.
    pub fn load_pairs(
        &mut self,
        saved: &SavedPairs,
        details: Option<&PairDetails>,
        restore_contact: Relink<'_>,
    ) -> Result<(), InvalidValue> {
        let Self { pairs, colliders, filtering, .. } = self;
        check::that(
            saved.pairs.is_sorted_by(|a, b| Pair::key(a.colliders) < Pair::key(b.colliders)),
            "the pairs are out of order",
        )?;
        filtering.changed.clear();
        for (place, pair) in saved.pairs.iter().enumerate() {
            let index = pairs.load(pair, colliders)?;
            let detail = details.and_then(|details| details.pairs.get(place));
            pairs.link(index, pair, detail, restore_contact);
        }
        pairs.disturbed.clear();
        self.responding.has_stuck = pairs.contacts.manifolds.iter().any(|manifold| manifold.stick().is_some());
        self.load_pending(saved)?;
        // Every box is new to the finder, so it will offer the pairs that are here already.
        self.colliders.slots.iter().for_each(|id| _ = self.overlaps.renewed.insert(id.index()));
        details.map_or(Ok(()), |details| self.load_details(details))
    }

    fn load_pending(&mut self, saved: &SavedPairs) -> Result<(), InvalidValue> {
        let Self { pairs, colliders, filtering, .. } = self;
        for &(bodies, shapes, events) in &saved.losses {
            let [first, second] = bodies.map(|body| body.id().index() as usize);
            check::that(first < second && second < colliders.owners.len(), "a lost touch is of no two bodies")?;
            pairs.journal.losses.push(Loss {
                bodies,
                shapes,
                phase: Phase::Edit,
                events: events & PairFlags::all().into(),
            });
        }
        let crossings = (0..).zip(&saved.crossings);
        pairs.journal.crossings.extend(crossings.map(|(order, &(bodies, shapes, found))| Crossing {
            bodies,
            shapes,
            found,
            order,
        }));
        for &(collider, revived) in &saved.to_filter {
            check::that(colliders.slots.is_live(collider), "a shape that is to be filtered is missing")?;
            filtering.changed.insert(collider);
            if revived {
                filtering.revived.insert(collider);
            }
        }
        for &body in &saved.to_wake {
            let owner = colliders.owners.get(body as usize);
            let can_wake =
                owner.is_some_and(|owner| !owner.removed && owner.enabled && owner.kind == BodyKind::Dynamic);
            check::that(can_wake, "a body that is to wake cannot")?;
            pairs.disturbed.insert(body);
        }
        Ok(())
    }

    fn load_details(&mut self, details: &PairDetails) -> Result<(), InvalidValue> {
        let Self { pairs, colliders, finder, .. } = self;
        self.fitted = details.fitted;
        for (id, &[low, high]) in colliders.slots.iter().map(Handle::index).zip(&details.boxes) {
            let (bounds, owner) = (Aabb { low: low.into(), high: high.into() }, colliders.owner_of(id));
            let is_sane = [low, high].as_flattened().iter().all(|part| part.abs() < MAX_LENGTH * MAX_LENGTH);
            check::that(
                bounds == Aabb::EMPTY || is_sane && owner.enabled && !bounds.is_empty(),
                "a shape's box is not a box",
            )?;
            if bounds != *finder.bounds(id) {
                finder.place(&[Proxy { id, bounds, is_static: owner.kind == BodyKind::Static }]);
            }
        }
        let mut members = Vec::new();
        for (index, (pair, detail)) in (0..).zip(pairs.records.iter().zip(&details.pairs)) {
            let [a, b] = pair.colliders;
            members.extend([(a.min(b), detail.ranks[0], 2 * index), (a.max(b), detail.ranks[1], 2 * index + 1)]);
        }
        members.sort_unstable();
        for (collider, _, member) in members {
            pairs.of_collider.remove(collider, member);
            pairs.of_collider.push(collider, member);
        }
        Ok(())
    }
}

impl Pairs {
    fn load(&mut self, saved: &SavedPair, colliders: &Colliders) -> Result<u32, InvalidValue> {
        let ends @ [a, b] = saved.colliders;
        let is_present = |&end: &u32| colliders.slots.is_live(end) && colliders.owner_of(end).enabled;
        check::that(ends.iter().all(is_present), "a pair's shape is missing")?;
        let moves = ends.iter().any(|&end| colliders.owner_of(end).kind != BodyKind::Static);
        check::that(moves && colliders.body_of(a) != colliders.body_of(b), "a pair's shapes cannot meet")?;
        check::that(saved.fate == Fate::Kept || saved.flags.is_empty() && !saved.touching, "a dropped pair has flags")?;

        let index = self.insert(Pair::new([a.min(b), a.max(b)]));
        let pair = &mut self.records[index as usize];
        (pair.fate, pair.flags) = (saved.fate, saved.flags & PairFlags::all());
        pair.trigger = saved.trigger.map_or(NONE, |second| ends[usize::from(second)]);
        let (touching, persists, above) = (saved.touching, saved.persists, saved.above_threshold);
        pair.touch = Touch { touching, persists: touching && persists, above: touching && above, ..Touch::default() };
        self.rebuild(index, colliders);

        // A release that orders the two otherwise finds their manifolds afresh.
        if self.records[index as usize].colliders == ends {
            self.load_manifolds(index, saved, colliders)?;
            if saved.poked {
                self.poked.insert(index)
            } else {
                self.poked.remove(index)
            };
            self.update_activity(index, colliders);
        }
        Ok(index)
    }

    fn load_manifolds(&mut self, index: u32, saved: &SavedPair, colliders: &Colliders) -> Result<(), InvalidValue> {
        let (pair, watch) = (self.records[index as usize], self.new_watch(index, colliders));
        let detected =
            usize::from(pair.touch.touching && pair.trigger == NONE) * if pair.simple { 1 } else { MAX_PATCHES };
        let most = [detected, usize::from(pair.is_modifiable()) * MAX_POINTS * detected];
        let mut chains = [NONE; 2];
        for (modified, list) in saved.manifolds.iter().enumerate() {
            check::that(list.len() <= most[modified], "a pair has more contacts than it can have")?;
            let beside = if pair.simple && modified == 0 { watch } else { watch.idle() };
            for manifold in list.iter().rev() {
                let id = self.add_manifold(&manifold.checked()?, &beside, false, colliders);
                self.contacts.set_next(id, std::mem::replace(&mut chains[modified], id));
                if manifold.needs_response {
                    self.unanswered.insert(id);
                }
            }
        }
        let pair = &mut self.records[index as usize];
        [pair.manifold, pair.modified] = chains;
        Ok(())
    }

    fn link(&mut self, index: u32, saved: &SavedPair, detail: Option<&PairDetail>, restore_contact: Relink<'_>) {
        let pair = self.records[index as usize];
        let mut colours = detail.into_iter().flat_map(|detail| detail.colours.iter().copied());
        let mut id = if pair.solved { pair.in_force() } else { NONE };
        for manifold in &saved.manifolds[usize::from(pair.is_modifiable())] {
            if id == NONE {
                break;
            }
            let position = self.contacts.position(id);
            if manifold.solved {
                restore_contact(&mut self.contacts.links[position], colours.next());
            }
            id = self.contacts.next(id);
        }

        let Some(SavedWatch { seen, slack, axis, cache }) = detail.and_then(|detail| detail.watch.clone()) else {
            return;
        };
        let is_live = pair.simple || pair.scout != NONE;
        let watch =
            if pair.scout == NONE { self.watch_beside(&pair) } else { self.scouts.get_mut(pair.scout as usize) };
        let Some(watch) = watch else { return };
        watch.cache = Cache::from_parts(cache).unwrap_or_default();
        // One that has seen nothing yet has no pose, and is tested at once.
        if let (true, Ok(seen), Ok(axis)) = (is_live, seen.checked(), check::vector("an axis", axis.into())) {
            watch.sighting.set_pose(seen);
            watch.allow(slack, axis);
        }
    }
}
