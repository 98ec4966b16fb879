//! Applies the narrow phase's changes to the pair table, one after another.

use carom_core::NONE;
use carom_core::manifold::Manifold;

use super::Narrow;
use crate::collider::Colliders;
use crate::pairs::{Pairs, Phase};

impl Narrow {
    pub(super) fn commit(&mut self, pairs: &mut Pairs, colliders: &Colliders) {
        for change in &self.changes {
            let bench = self.benches.get_mut(change.worker.into());
            let range = change.first as usize..change.first as usize + usize::from(change.count);
            replace_manifolds(pairs, change.pair, &bench.manifolds[range.clone()], &bench.continued[range], colliders);
            if change.touching {
                pairs.begin_touch(change.pair, colliders);
            } else {
                pairs.end_touch(change.pair, Phase::Discrete, colliders);
            }
        }
    }
}

#[inline]
fn replace_manifolds(pairs: &mut Pairs, index: u32, manifolds: &[Manifold], continued: &[u32], colliders: &Colliders) {
    let pair = pairs.records[index as usize];
    // The watch has just been set, so it is carried to wherever it now belongs.
    let watch = match pair.scout {
        NONE => pairs.contacts.watches[pairs.contacts.position(pair.manifold)],
        scout => pairs.scouts[scout as usize],
    };
    let chain = pairs.replace_chain(pair.manifold, manifolds, continued, |pairs, place| {
        let beside = if pair.simple { watch } else { watch.idle() };
        let id = pairs.add_manifold(&manifolds[place], &beside, pair.solved && !pair.is_modifiable(), colliders);
        pairs.unanswered.insert(id);
        id
    });
    pairs.records[index as usize].manifold = chain;
    if pair.simple && chain != NONE {
        pairs.drop_scout(index);
    } else if pair.scout == NONE {
        pairs.add_scout(&watch);
    }
}
