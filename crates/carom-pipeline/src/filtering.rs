//! Applies the shader's verdicts to the pair table.

use std::sync::Arc;

use carom_core::DenseSet;
use carom_filter::{FilterFlags, PairFlags, Shader};

use crate::collider::Colliders;
use crate::pairs::{Fate, Pair, Pairs};

/// The flags that decide what manifolds a pair has.
const DETECTION: PairFlags = PairFlags::CONTACT_DEFAULT;

pub(crate) struct Filtering {
    pub(crate) shader: Arc<dyn Shader>,
    /// Colliders whose kept and suppressed pairs must be filtered again.
    pub(crate) changed: DenseSet,
    /// Those of them whose killed pairs must be too.
    pub(crate) revived: DenseSet,
    queue: Vec<(u64, u32)>,
}

impl Filtering {
    pub(crate) fn new(shader: Arc<dyn Shader>) -> Self {
        Self { shader, changed: DenseSet::default(), revived: DenseSet::default(), queue: Vec::new() }
    }

    #[inline]
    pub(crate) fn filter_new(&self, pairs: &mut Pairs, index: u32, colliders: &Colliders) {
        let pair = &mut pairs.records[index as usize];
        (pair.fate, pair.flags) = self.decide(pair, colliders);
        pairs.rebuild(index, colliders);
    }

    /// Filters again the pairs of the colliders that were edited, each once (rules F13 to F16).
    pub(crate) fn filter_edited(&mut self, pairs: &mut Pairs, colliders: &Colliders) {
        while let Some(collider) = self.changed.pop() {
            let revived = self.revived.remove(collider);
            let open =
                pairs.of(collider).filter(|&index| revived || pairs.records[index as usize].fate != Fate::Killed);
            self.queue.extend(open.map(|index| (Pair::key(pairs.records[index as usize].colliders), index)));
        }
        self.queue.sort_unstable();
        self.queue.dedup();
        for &(_, index) in &self.queue {
            let old = pairs.records[index as usize];
            let (fate, flags) = self.decide(&old, colliders);
            if (fate == Fate::Kept) != (old.fate == Fate::Kept) {
                pairs.disturb(index, colliders);
            }
            if !flags.contains(PairFlags::DETECT_DISCRETE_CONTACT) {
                pairs.set_touching(index, false, colliders);
            }
            let pair = &mut pairs.records[index as usize];
            (pair.fate, pair.flags) = (fate, flags);
            if (flags ^ old.flags).intersects(DETECTION) {
                if pair.touching {
                    pairs.disturb(index, colliders);
                }
                pairs.rebuild(index, colliders);
            }
        }
        self.queue.clear();
    }

    #[inline]
    fn decide(&self, pair: &Pair, colliders: &Colliders) -> (Fate, PairFlags) {
        let [first, second] = pair.colliders.map(|collider| colliders.filter_object(collider));
        let verdict = self.shader.filter(&first, &second);
        if verdict.filter_flags().contains(FilterFlags::SUPPRESS) {
            (Fate::Suppressed, PairFlags::empty())
        } else if verdict.filter_flags().contains(FilterFlags::KILL) {
            (Fate::Killed, PairFlags::empty())
        } else {
            (Fate::Kept, verdict.pair_flags())
        }
    }
}
