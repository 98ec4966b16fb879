//! Applies the narrow phase's changes to the pair table, one after another.

use carom_core::NONE;
use carom_core::manifold::Manifold;

use super::Narrow;
use crate::collider::Colliders;
use crate::pairs::Pairs;

impl Narrow {
    pub(super) fn commit(&mut self, pairs: &mut Pairs, colliders: &Colliders) {
        for change in &self.changes {
            let bench = self.benches.get_mut(change.worker.into());
            let range = change.first as usize..change.first as usize + usize::from(change.count);
            replace_manifolds(pairs, change.pair, &bench.manifolds[range.clone()], &bench.continued[range], colliders);
            pairs.set_touching(change.pair, change.count > 0, colliders);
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
    pairs.for_each_manifold(index, |pairs, id| {
        if !continued.contains(&id) {
            pairs.remove_manifold(id);
        }
    });
    let mut chain = NONE;
    for (manifold, &old) in manifolds.iter().zip(continued).rev() {
        let id = if old == NONE {
            pairs.add_manifold(manifold, &watch, colliders)
        } else {
            let position = pairs.contacts.position(old);
            pairs.contacts.manifolds[position] = *manifold;
            pairs.contacts.links[position].points = manifold.point_count() as u8;
            old
        };
        pairs.contacts.set_next(id, chain);
        chain = id;
    }
    pairs.records[index as usize].manifold = chain;
    if pair.simple && chain != NONE {
        pairs.drop_scout(index);
    } else if pair.scout == NONE {
        pairs.add_scout(&watch);
    }
}
