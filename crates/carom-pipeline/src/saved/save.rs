//! From the pair table to its saved form.

use carom_core::{Handle, NONE};

use super::{PairDetail, PairDetails, SavedManifold, SavedPair, SavedPairs, SavedWatch};
use crate::Pipeline;
use crate::pairs::{Pair, Pairs};

impl Pipeline {
    /// Its pairs, between steps.
    pub fn save_pairs(&self) -> (SavedPairs, PairDetails) {
        let Self { pairs, colliders, filtering, .. } = self;
        let (mut ranks, mut live) = (vec![[0; 2]; pairs.records.len()], Vec::new());
        for collider in colliders.slots.iter().map(Handle::index) {
            for (rank, member) in (0..).zip(pairs.of_collider.members(collider)) {
                ranks[member as usize / 2][member as usize % 2] = rank;
                live.extend((member % 2 == 0).then_some(member / 2));
            }
        }
        live.sort_unstable_by_key(|&index| Pair::key(pairs.records[index as usize].colliders));

        // The callback that is given to the loaded world has never heard of the pairs that this one tracks.
        let tracked = pairs.tracked.iter().flatten().map(|pair| pair.shapes()[0].id().index());
        let mut to_filter: Vec<_> = filtering.changed.members().iter().copied().chain(tracked).collect();
        to_filter.sort_unstable();
        to_filter.dedup();
        let mut to_wake = pairs.disturbed.members().to_vec();
        to_wake.sort_unstable();

        let saved = SavedPairs {
            pairs: live.iter().map(|&index| pairs.save(index)).collect(),
            losses: pairs.journal.losses.iter().map(|loss| (loss.bodies, loss.shapes, loss.events)).collect(),
            crossings: pairs.journal.crossings.iter().map(|one| (one.bodies, one.shapes, one.found)).collect(),
            to_filter: to_filter.into_iter().map(|collider| (collider, filtering.revived.contains(collider))).collect(),
            to_wake,
        };
        let boxes = colliders.slots.iter().map(|id| self.finder.bounds(id.index()));
        let details = PairDetails {
            fitted: self.fitted,
            boxes: boxes.map(|bounds| [bounds.low.into(), bounds.high.into()]).collect(),
            pairs: live.iter().map(|&index| pairs.save_detail(index, ranks[index as usize])).collect(),
        };
        (saved, details)
    }
}

impl Pairs {
    fn save(&self, index: u32) -> SavedPair {
        let (pair, contacts) = (&self.records[index as usize], &self.contacts);
        let manifold = |id| {
            let position = contacts.position(id);
            SavedManifold::new(
                &contacts.manifolds[position],
                contacts.links[position].is_solved(),
                self.unanswered.contains(id),
            )
        };
        SavedPair {
            colliders: pair.colliders,
            fate: pair.fate,
            flags: pair.flags,
            trigger: (pair.trigger != NONE).then_some(pair.trigger == pair.colliders[1]),
            touching: pair.touch.touching,
            persists: pair.touch.persists,
            above_threshold: pair.touch.above,
            poked: self.poked.contains(index),
            manifolds: [pair.manifold, pair.modified].map(|first| contacts.chain(first).map(manifold).collect()),
        }
    }

    fn save_detail(&self, index: u32, ranks: [u32; 2]) -> PairDetail {
        let (pair, contacts) = (&self.records[index as usize], &self.contacts);
        let beside = || contacts.chain(pair.manifold).next().map(|id| &contacts.watches[contacts.position(id)]);
        let watch = self.scouts.get(pair.scout as usize).or_else(beside).map(|watch| SavedWatch {
            seen: watch.sighting.pose().into(),
            slack: watch.sighting.slack,
            axis: watch.axis().into(),
            cache: watch.cache.parts(),
        });
        let links = contacts.chain(pair.in_force()).map(|id| &contacts.links[contacts.position(id)]);
        let colours = links.filter(|link| link.is_solved()).map(|link| (link.colour, link.serial)).collect();
        PairDetail { ranks, watch, colours }
    }
}
