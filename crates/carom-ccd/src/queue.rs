//! A round's hits, in the order of time.

use carom_math::Real;
use carom_tasks::PerWorker;

use crate::history::{StoredImpact, StoredSegment};
use crate::hit::Hit;

/// What is known of a hit's outcome.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Progress {
    /// It has been worked out and stored.
    Stored { segments: [Option<StoredSegment>; 2], impact: Option<StoredImpact> },
    /// The hit is at an index in a worker's list. If it `is_held`, it is its body's first, and any thread can work it out.
    Open { worker: u32, index: u32, is_held: bool },
}

/// All that the thread which takes the hits in order has to read of one, unless its outcome is still open.
#[derive(Clone, Copy, Debug)]
pub(crate) struct QueuedHit {
    pub(crate) time: Real,
    pub(crate) key: u64,
    pub(crate) bodies: [u32; 2],
    pub(crate) progress: Progress,
}

impl QueuedHit {
    #[inline(always)]
    pub(crate) fn new(hit: &Hit, progress: Progress) -> Self {
        Self { time: hit.time, key: hit.pair.key, bodies: hit.pair.bodies, progress }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Queue {
    hits: Vec<QueuedHit>,
    /// From the highest bits down: the time, the key, and the index among those hits.
    order: Vec<u128>,
}

impl Queue {
    /// Takes the hits from a list of each worker's. Those of one pair must all be in one list.
    pub(crate) fn gather<T: Default>(
        &mut self,
        workers: &mut PerWorker<T>,
        list: impl Fn(&mut T) -> &mut Vec<QueuedHit>,
    ) {
        self.hits.clear();
        workers.gather(list, &mut self.hits);
        self.order.clear();
        self.order.extend(
            self.hits
                .iter()
                .enumerate()
                .map(|(index, hit)| u128::from(hit.time.to_bits()) << 96 | u128::from(hit.key) << 32 | index as u128),
        );
        self.order.sort_unstable();
    }

    pub(crate) fn len(&self) -> usize {
        self.order.len()
    }

    /// The hits from a place on, each with its place.
    #[inline]
    pub(crate) fn from(&self, first: usize) -> impl Iterator<Item = (usize, &QueuedHit)> {
        (first..).zip(self.order[first..].iter().map(|&key| &self.hits[key as u32 as usize]))
    }
}
