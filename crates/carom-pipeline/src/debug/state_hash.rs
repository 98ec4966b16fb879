//! The pipeline's part of a world's state hash.
//!
//! Each table's hash is a sum over its rows, which the table keeps until a row is written. So it does not depend on where a row lies,
//! and what has not changed costs nothing.

use carom_core::manifold::Manifold;
use carom_core::{StateHasher, TrackedVec};

use super::Inspector;
use crate::bodies::BodyTable;
use crate::pairs::Pair;

fn of_bodies<T>(bodies: &BodyTable, rows: &TrackedVec<T>, hash: impl Fn(StateHasher, &T) -> StateHasher) -> u64 {
    rows.digest(
        |body, row| {
            if bodies.slots.is_live(body) { hash(StateHasher::default().words([body]), row).finish() } else { 0 }
        },
    )
}

fn of_touch(pair: &Pair) -> StateHasher {
    let touch = u32::from(pair.touch.above_threshold) | u32::from(!pair.touch.touching) << 1;
    StateHasher::default().words([pair.colliders[0], pair.colliders[1], pair.flags.bits().into(), touch])
}

fn of_loads(bodies: [u32; 2], manifold: &Manifold) -> u64 {
    let [[a, b, c], [d, e, f]] = manifold.friction_force.at_anchors.map(<[_; 3]>::from);
    let [g, h, i, j] = manifold.normal_load.forces;
    let loads = [a, b, c, d, e, f, g, h, i, j, manifold.friction_force.held];
    if loads == [0.0; 11] { 0 } else { StateHasher::default().words(bodies).reals(loads).finish() }
}

impl Inspector<'_> {
    /// A hash of the bodies, of which shapes there are, and of which of them touch with what forces.
    pub fn state_hash(&self) -> StateHasher {
        let (bodies, contacts) = (self.scene.bodies, &self.pairs.contacts);
        let digests = [
            bodies.slots.digest(),
            of_bodies(bodies, &bodies.infos, |hasher, own| {
                hasher.words([own.kind as u32, own.awake.into(), own.enabled.into()])
            }),
            of_bodies(bodies, &bodies.placements, |hasher, own| {
                hasher
                    .reals::<3>(own.position.into())
                    .reals::<3>(own.residual.into())
                    .reals::<4>(own.rotation.coords.into())
            }),
            of_bodies(bodies, &bodies.velocities, |hasher, own| {
                hasher.reals::<3>(own.linear.into()).reals::<3>(own.angular.into())
            }),
            self.pairs.records.digest(|_, pair| if pair.is_near() { of_touch(pair).finish() } else { 0 }),
            contacts
                .manifolds
                .digest(|position, manifold| of_loads(contacts.edges[position as usize].bodies, manifold)),
        ];
        digests.into_iter().chain(self.scene.colliders.digests()).fold(StateHasher::default(), StateHasher::long)
    }
}
