//! Parallel loops over anything that can be cut in two.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use arrayvec::ArrayVec;
use crossbeam::utils::CachePadded;

use crate::{Executor, lock};

/// Beyond this many threads, several start on one share of a loop.
#[doc(hidden)]
pub const MAX_SHARES: usize = 16;

/// Work that can be cut between items, like a slice. A tuple is cut in step, and has the size of its first member.
pub trait Split: Sized + Send {
    /// How many items there are.
    fn size(&self) -> usize;

    /// The first `count` items, and the rest.
    fn cut(self, count: usize) -> (Self, Self);
}

impl<T: Sync> Split for &[T] {
    fn size(&self) -> usize {
        self.len()
    }

    fn cut(self, count: usize) -> (Self, Self) {
        self.split_at(count)
    }
}

impl<T: Send> Split for &mut [T] {
    fn size(&self) -> usize {
        self.len()
    }

    fn cut(self, count: usize) -> (Self, Self) {
        self.split_at_mut(count)
    }
}

impl Split for Range<usize> {
    #[inline]
    fn size(&self) -> usize {
        self.len()
    }

    #[inline]
    fn cut(self, count: usize) -> (Self, Self) {
        (self.start..self.start + count, self.start + count..self.end)
    }
}

macro_rules! split_in_step {
    ($($member:ident $index:tt),*) => {
        impl<$($member: Split),*> Split for ($($member,)*) {
            fn size(&self) -> usize {
                self.0.size()
            }

            fn cut(self, count: usize) -> (Self, Self) {
                let parts = ($(self.$index.cut(count),)*);
                (($(parts.$index.0,)*), ($(parts.$index.1,)*))
            }
        }
    };
}

split_in_step!(A 0, B 1);
split_in_step!(A 0, B 1, C 2);
split_in_step!(A 0, B 1, C 2, D 3);

/// Calls `job` with a worker's number and a block of `work`, until every item has been in one block.
///
/// Blocks start at multiples of `grain`. Work of less than two grains stays on the caller's thread, as one block.
/// Each worker begins with the same share of every loop, so that it finds its data in its own cache, and then takes
/// what is left from the far end of the others' shares.
#[inline]
pub fn for_each<W: Split>(executor: &dyn Executor, work: W, grain: usize, job: impl Fn(usize, W) + Sync) {
    let grain = grain.max(1);
    let shares = if work.size() / 2 < grain { 1 } else { executor.threads().min(work.size() / grain) };
    if shares > 1 {
        share_out(executor, work, grain, shares.min(MAX_SHARES), job);
    } else if work.size() > 0 {
        job(0, work);
    }
}

/// Each pointer that a worker follows to what the caller has just written is a wait for another core's cache, which can take as long
/// as a block does. So the job holds all that it can by value.
#[inline(never)]
fn share_out<W: Split>(executor: &dyn Executor, work: W, grain: usize, count: usize, job: impl Fn(usize, W) + Sync) {
    let mut shares = ArrayVec::<CachePadded<Mutex<Option<W>>>, MAX_SHARES>::new();
    let mut rest = work;
    for sharers in (2..=count).rev() {
        let size = rest.size().div_ceil(grain) / sharers * grain;
        let (share, others) = rest.cut(size);
        shares.push(CachePadded::new(Mutex::new(Some(share))));
        rest = others;
    }
    shares.push(CachePadded::new(Mutex::new(Some(rest))));

    let (shares, has_run) = (&shares[..], &CachePadded::new(AtomicBool::new(false)));
    let drain = move |worker: usize| {
        if worker == 0 {
            has_run.store(true, Relaxed);
        }
        for distance in 0..count {
            while let Some(block) = take_block(&shares[(worker % count + distance) % count], grain, distance == 0) {
                job(worker, block);
            }
        }
    };
    executor.run(&drain);
    // A foreign executor might not have called the job at all.
    if !has_run.load(Relaxed) {
        drain(0);
    }
}

/// Takes about half of a share, so that blocks are few while much is left and small near the end.
fn take_block<W: Split>(share: &Mutex<Option<W>>, grain: usize, from_front: bool) -> Option<W> {
    let mut share = lock(share);
    let work = share.take()?;
    let grains = work.size().div_ceil(grain);
    if grains <= 1 {
        return Some(work);
    }
    let taken = grains / 2;
    let (front, back) = work.cut(grain * if from_front { taken } else { grains - taken });
    let (block, left) = if from_front { (front, back) } else { (back, front) };
    *share = Some(left);
    Some(block)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Pool, Serial};

    struct Absent;

    impl Executor for Absent {
        fn threads(&self) -> usize {
            4
        }

        fn run(&self, _: &(dyn Fn(usize) + Sync)) {}
    }

    #[test]
    fn every_item_is_visited_once_in_blocks_that_start_on_the_grain() {
        let executors: [&dyn Executor; 4] = [&Serial, &Absent, &Pool::new(3).unwrap(), &Pool::new(20).unwrap()];
        for executor in executors {
            for (size, grain) in [(0, 4), (1, 1), (7, 8), (17, 8), (1000, 8), (1001, 1)] {
                let mut visits = vec![0; size];
                for_each(executor, (0..size, &mut visits[..]), grain, |_, (range, block)| {
                    assert_eq!((range.start % grain, range.len()), (0, block.len()));
                    range.zip(block).for_each(|(index, visit)| *visit += index + 1);
                });
                assert_eq!(visits, (1..=size).collect::<Vec<_>>());
            }
        }
    }
}
