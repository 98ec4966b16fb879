//! Applies the narrow phase's changes to the pair table, one after another.

use carom_core::NONE;
use carom_core::manifold::Manifold;
use carom_simd::for_each_fetched;

use super::Narrow;
use super::corners::Outline;
use super::narrow::{Bench, Change};
use crate::colliders::Colliders;
use crate::pairs::{Pairs, Phase};

impl Narrow {
    pub(super) fn commit(&mut self, pairs: &mut Pairs, colliders: &Colliders) {
        let apply = |pairs: &mut Pairs, change: &Change| {
            let Bench { outlines, continued, .. } = self.benches.get_mut(change.worker.into());
            replace_manifolds(pairs, change.pair, &outlines[change.range()], &continued[change.range()], colliders);
            if change.touching {
                pairs.begin_touch(change.pair, colliders);
            } else {
                pairs.end_touch(change.pair, Phase::Discrete, colliders);
            }
        };
        for_each_fetched(
            pairs,
            &self.changes,
            |pairs, change| pairs.prefetch_record(change.pair),
            |pairs, change| pairs.prefetch_contact(change.pair),
            apply,
        );
    }
}

#[inline]
fn replace_manifolds(pairs: &mut Pairs, index: u32, outlines: &[Outline], continued: &[u32], colliders: &Colliders) {
    let pair = pairs.records[index as usize];
    if pairs.contacts.is_chain(pair.manifold, continued) {
        return pairs.unsettle(index);
    }
    // The watch has just been set, so it is carried to wherever it now belongs.
    let watch = match pair.scout {
        NONE => pairs.contacts.watches[pairs.contacts.position(pair.manifold)],
        scout => pairs.scouts[scout as usize],
    };
    let chain = pairs.replace_chain(pair.manifold, continued, |pairs, place| {
        let mut manifold = Manifold::default();
        outlines[place].write_to(&mut manifold);
        let beside = if pair.simple { watch } else { watch.idle() };
        let id = pairs.add_manifold(&manifold, &beside, pair.solved && !pair.is_modifiable(), colliders);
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
