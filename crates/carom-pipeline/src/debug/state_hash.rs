//! The pipeline's part of a world's state hash.

use carom_core::manifold::Manifold;
use carom_core::{Handle, StateHasher};

use super::Inspector;
use crate::pairs::Pair;

impl Inspector<'_> {
    /// A hash of which shapes there are, which of them touch, and with what forces, however they lie in memory.
    pub fn state_hash(&self) -> StateHasher {
        let (pairs, scene) = (self.pairs, self.scene);
        let with_loads = |hasher: StateHasher, manifold: &Manifold| {
            let [[a, b, c], [d, e, f]] = manifold.friction_force.at_anchors.map(<[_; 3]>::from);
            let [g, h, i, j] = manifold.normal_load.forces;
            hasher.reals([a, b, c, d, e, f, g, h, i, j, manifold.friction_force.held])
        };
        let of_touch = |pair: &Pair| {
            let start = StateHasher::default().words([
                pair.colliders[0],
                pair.colliders[1],
                pair.flags.bits().into(),
                u32::from(pair.touch.above_threshold) | u32::from(!pair.touch.touching) << 1,
            ]);
            pairs.contacts.manifolds_from(pair.effective_manifold()).fold(start, with_loads)
        };
        StateHasher::default().set(scene.colliders.slots.iter().map(|id| {
            let own = pairs.of(id.index()).map(|index| &pairs.records[index as usize]);
            let touches = own.filter(|pair| pair.is_near() && pair.colliders[0] == id.index());
            StateHasher::default()
                .words([id.index(), id.generation(), scene.body_of(id.index())])
                .set(touches.map(of_touch))
        }))
    }
}
