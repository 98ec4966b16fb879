//! The fast way to add a pair. All that depends on its colliders is read in parallel, so the serial insertion only
//! writes.

use carom_filter::PairFlags;
use carom_math::Real;

use super::{Pair, PairCache, PairStatus, PairTable};
use crate::colliders::Scene;

/// A filtered pair with an awake body, ready to be added.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NewPair {
    colliders: [u32; 2],
    bodies: [u32; 2],
    reach: Real,
    trigger: u32,
    flags: PairFlags,
    status: PairStatus,
    single_manifold: bool,
    solved: bool,
    is_foreseen: bool,
}

impl NewPair {
    /// It is `None` if both bodies sleep, since such a pair must also be marked dirty.
    #[inline]
    pub(crate) fn new(
        colliders: [u32; 2],
        (status, flags): (PairStatus, PairFlags),
        trigger: u32,
        scene: Scene<'_>,
    ) -> Option<Self> {
        let mut pair =
            Some(Pair { flags, trigger, ..Pair::new(colliders) }).filter(|pair| pair.has_awake_body(scene))?;
        pair.classify(scene);
        let Pair { colliders, single_manifold, solved, is_foreseen, .. } = pair;
        let (bodies, reach) = (colliders.map(|collider| scene.body_of(collider)), scene.record(colliders[0]).reach);
        Some(Self { colliders, bodies, reach, trigger, flags, status, single_manifold, solved, is_foreseen })
    }
}

impl PairTable {
    #[inline]
    pub(crate) fn insert_filtered(&mut self, new: &NewPair) {
        let NewPair { colliders, bodies, reach, trigger, flags, status, single_manifold, solved, is_foreseen } = *new;
        let index =
            self.insert(Pair { trigger, flags, status, single_manifold, solved, is_foreseen, ..Pair::new(colliders) });
        if flags.intersects(PairFlags::DETECTION) {
            self.add_detached_cache(&PairCache::new(index, colliders, bodies, reach));
        }
    }
}
