//! Keeps the pair table equal to the set of overlapping boxes. Its work follows the boxes that were replaced.

use carom_broadphase::PairFinder;
use carom_core::DenseSet;
use carom_tasks::{Executor, PerWorker, for_each};

use crate::collider::Colliders;
use crate::filtering::Filtering;
use crate::pairs::{Pair, Pairs, Phase};

/// Moved colliders in a block of the search for parted pairs.
const GRAIN: usize = 128;

#[derive(Debug, Default)]
pub(crate) struct Overlaps {
    /// Colliders for which the finder will report pairs that may be in the table already.
    pub(crate) renewed: DenseSet,
    found: PerWorker<Vec<(u64, u32)>>,
    parted: Vec<(u64, u32)>,
    met: Vec<[u32; 2]>,
}

carom_core::reusing_clone!(Overlaps { renewed } scratch { found, parted, met });

impl Overlaps {
    /// Removes the pairs whose boxes have parted, and returns how many.
    pub(crate) fn remove_parted(
        &mut self,
        executor: &dyn Executor,
        finder: &PairFinder,
        pairs: &mut Pairs,
        colliders: &Colliders,
    ) -> usize {
        self.found.provide_for(executor);
        let table = &*pairs;
        for_each(executor, finder.moved().members(), GRAIN, |worker, block| {
            let mut parted = self.found.get(worker);
            for &collider in block {
                let bounds = finder.bounds(collider);
                for index in table.of(collider) {
                    let ends = table.records[index as usize].colliders;
                    let other = ends[0] ^ ends[1] ^ collider;
                    if !bounds.overlaps(finder.bounds(other)) && (collider < other || !finder.moved().contains(other)) {
                        parted.push((Pair::key(ends), index));
                    }
                }
            }
        });
        self.parted.clear();
        self.found.gather(|list| list, &mut self.parted);
        self.parted.sort_unstable_by_key(|&(key, _)| key);
        self.parted.iter().for_each(|&(_, index)| pairs.remove(index, Phase::Discrete, colliders));
        self.parted.len()
    }

    /// Adds and filters the pairs whose boxes have met, and returns how many the finder gave.
    pub(crate) fn add_met(
        &mut self,
        executor: &dyn Executor,
        finder: &mut PairFinder,
        pairs: &mut Pairs,
        colliders: &Colliders,
        filtering: &mut Filtering,
    ) -> usize {
        finder.find_new_pairs(executor, &mut self.met);
        for &[a, b] in &self.met {
            let known = (self.renewed.contains(a) || self.renewed.contains(b)) && pairs.find([a, b]).is_some();
            if !known && colliders.body_of(a) != colliders.body_of(b) {
                let index = pairs.insert([a, b]);
                filtering.filter_new(pairs, index, colliders);
            }
        }
        self.renewed.clear();
        self.met.len()
    }
}
