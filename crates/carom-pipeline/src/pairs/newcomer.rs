//! New pairs. All that depends on their colliders is worked out in parallel, so that adding one only writes.

use carom_filter::PairFlags;
use carom_math::Real;

use super::{Fate, Pair, Pairs};
use crate::colliders::Colliders;
use crate::watch::Watch;

/// A pair with an awake body and its final verdict, ready to be added.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Newcomer {
    colliders: [u32; 2],
    bodies: [u32; 2],
    reach: Real,
    trigger: u32,
    flags: PairFlags,
    fate: Fate,
    simple: bool,
    solved: bool,
}

impl Newcomer {
    /// There is none for a pair whose bodies both sleep.
    #[inline]
    pub(crate) fn new(
        ends: [u32; 2],
        (fate, flags): (Fate, PairFlags),
        trigger: u32,
        store: &Colliders,
    ) -> Option<Self> {
        let mut pair = Some(Pair { flags, trigger, ..Pair::new(ends) }).filter(|pair| pair.has_awake_body(store))?;
        pair.classify(store);
        let Pair { colliders, simple, solved, .. } = pair;
        let (bodies, reach) = (colliders.map(|collider| store.body_of(collider)), store.entry(colliders[0]).reach);
        Some(Self { colliders, bodies, reach, trigger, flags, fate, simple, solved })
    }
}

impl Pairs {
    #[inline]
    pub(crate) fn admit(&mut self, newcomer: &Newcomer) {
        let Newcomer { colliders, bodies, reach, trigger, flags, fate, simple, solved } = *newcomer;
        let index = self.insert(Pair { trigger, flags, fate, simple, solved, ..Pair::new(colliders) });
        if flags.contains(PairFlags::DETECT_DISCRETE_CONTACT) {
            self.add_scout(&Watch::new(index, colliders, bodies, reach));
        }
    }
}
