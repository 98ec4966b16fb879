//! A hash of the touches.

use carom_core::manifold::Manifold;
use carom_core::{Handle, StateHasher};

use crate::Pipeline;
use crate::pairs::Pair;

impl Pipeline {
    /// A hash of which shapes there are, which of them touch, and with what forces, however they lie in memory.
    pub fn digest(&self) -> StateHasher {
        let Self { pairs, colliders, .. } = self;
        let with_loads = |digest: StateHasher, manifold: &Manifold| {
            let [[a, b, c], [d, e, f]] = manifold.friction_force.at_anchors.map(<[_; 3]>::from);
            let [g, h, i, j] = manifold.normal_load.forces;
            digest.reals([a, b, c, d, e, f, g, h, i, j, manifold.friction_force.held])
        };
        let of_touch = |pair: &Pair| {
            let start = StateHasher::default().words([
                pair.colliders[0],
                pair.colliders[1],
                pair.flags.bits().into(),
                pair.touch.above.into(),
            ]);
            pairs.contacts.manifolds_from(pair.in_force()).fold(start, with_loads)
        };
        StateHasher::default().set(colliders.slots.iter().map(|id| {
            let own = pairs.of(id.index()).map(|index| &pairs.records[index as usize]);
            let touches = own.filter(|pair| pair.touch.touching && pair.colliders[0] == id.index());
            StateHasher::default()
                .words([id.index(), id.generation(), colliders.body_of(id.index())])
                .set(touches.map(of_touch))
        }))
    }
}
