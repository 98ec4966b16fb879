//! Lets threads write scattered items of one slice.
//!
//! [`DisjointIndices`] holds packs of indices, cut into runs, and **sees for itself that no index repeats within a
//! run**. A [`DisjointSlice`] pairs one run with an exclusively borrowed slice and can only be cut between packs, so
//! two slices never reach the same item. **Every index is compared with the slice's length when it is used**: one that
//! is out of range, such as the `NONE` of a static body or a padding lane, reaches nothing.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use carom_core::NONE;
use carom_tasks::{Executor, PerWorker, Serial, Split, for_each};

/// With fewer indices than this, one thread checks them all.
const MIN_SHARED: usize = 4096;

/// One of `parts` consecutive ranges that together make `0..count`.
#[inline]
pub(crate) fn part_range(count: usize, parts: usize, number: usize) -> Range<usize> {
    let size = count.div_ceil(parts);
    count.min(number * size)..count.min((number + 1) * size)
}

/// One worker's record of the indices that it has met.
#[derive(Debug, Default)]
struct Checker {
    /// For each index, the mark of the last run that held it.
    seen_in: Vec<u32>,
    mark: u32,
}

impl Checker {
    fn is_distinct(&mut self, indices: &[u32]) -> bool {
        if self.mark == u32::MAX {
            self.seen_in.fill(0);
            self.mark = 0;
        }
        self.mark += 1;
        let (seen_in, mark) = (&mut self.seen_in[..], self.mark);
        indices.iter().all(|&index| {
            seen_in.get_mut(index as usize).map_or(index == NONE, |seen| std::mem::replace(seen, mark) != mark)
        })
    }
}

/// Packs of `N` indices, in runs within which no index repeats.
#[derive(Debug, Default)]
pub(crate) struct DisjointIndices<const N: usize> {
    packs: Vec<[u32; N]>,
    /// The runs that are known to have no repeats. Run `i` is from `bounds[i]` to `bounds[i + 1]`.
    bounds: Vec<u32>,
    checkers: PerWorker<Checker>,
}

impl<const N: usize> DisjointIndices<N> {
    /// Starts again with `count` packs of `NONE`, for threads to fill. There are no runs until [`Self::validate`].
    pub(crate) fn refill(&mut self, count: usize) -> &[[AtomicU32; N]] {
        self.bounds.clear();
        self.packs.clear();
        self.packs.resize(count, [NONE; N]);
        const { assert!(align_of::<AtomicU32>() == align_of::<u32>()) };
        // SAFETY: An `AtomicU32` has the size, the alignment and the valid values of a `u32`, and the packs stay
        // exclusively borrowed while the result lives.
        unsafe { std::slice::from_raw_parts(self.packs.as_mut_ptr().cast(), count) }
    }

    /// Makes one run of `packs` packs, in which each index below `count` has the lane that `lane_of` gives it, if any.
    /// Each of the `workers` is asked about its [`part_range`], in order. An index is written once, so it cannot
    /// repeat.
    #[inline]
    pub(crate) fn assign<H: Send>(
        &mut self,
        executor: &dyn Executor,
        packs: usize,
        count: usize,
        workers: &mut [H],
        lane_of: impl Fn(&mut H, usize) -> Option<usize> + Sync,
    ) {
        let (lanes, parts) = (self.refill(packs).as_flattened(), workers.len());
        for_each(executor, (0..parts, workers), 1, |_, (numbers, workers)| {
            for (number, worker) in numbers.zip(workers) {
                for index in part_range(count.min(NONE as usize), parts, number) {
                    lane_of(worker, index).into_iter().for_each(|lane| lanes[lane].store(index as u32, Relaxed));
                }
            }
        });
        self.bounds.extend([0, packs as u32]);
    }

    /// Cuts the packs into runs that end at `ends`.
    ///
    /// # Panics
    /// If an index other than `NONE` is not below `limit`, or repeats within a run. Either is a fault in the planner.
    pub(crate) fn validate(&mut self, executor: &dyn Executor, ends: &[u32], limit: usize) {
        let Self { packs, bounds, checkers } = self;
        checkers.grow_for(executor);
        checkers.iter_mut().for_each(|checker| checker.seen_in.resize(limit, 0));
        let (valid, executor) = (AtomicUsize::new(0), if packs.len() * N < MIN_SHARED { &Serial } else { executor });
        for_each(executor, 0..ends.len(), 1, |worker, runs| {
            let mut checker = checkers.get(worker);
            let indices =
                |run: usize| &packs[run.checked_sub(1).map_or(0, |last| ends[last] as usize)..ends[run] as usize];
            valid.fetch_add(runs.filter(|&run| checker.is_distinct(indices(run).as_flattened())).count(), Relaxed);
        });
        assert!(valid.into_inner() == ends.len(), "an index is claimed twice");
        bounds.clear();
        bounds.push(0);
        bounds.extend(ends);
    }

    /// Which packs make a run.
    #[inline]
    pub(crate) fn run(&self, run: usize) -> Range<usize> {
        self.bounds[run] as usize..self.bounds[run + 1] as usize
    }

    /// Borrows the items that one run names.
    #[inline]
    pub(crate) fn borrow<'a, T>(&'a self, run: usize, items: &'a mut [T]) -> DisjointSlice<'a, T, N> {
        // `NONE` may repeat, so it must never be in range.
        let count = items.len().min(NONE as usize);
        DisjointSlice { packs: &self.packs[self.run(run)], items: items.as_mut_ptr(), count, borrow: PhantomData }
    }
}

/// Exclusive access to the items that some packs name.
pub(crate) struct DisjointSlice<'a, T, const N: usize> {
    packs: &'a [[u32; N]],
    items: *mut T,
    count: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: A slice is a set of exclusive references to distinct items, so it may go wherever `&mut T` may.
unsafe impl<T: Send, const N: usize> Send for DisjointSlice<'_, T, N> {}

impl<'a, T, const N: usize> DisjointSlice<'a, T, N> {
    /// The indices.
    #[inline(always)]
    pub(crate) fn packs(&self) -> &'a [[u32; N]] {
        self.packs
    }

    /// The item that one lane of one pack names, if any.
    #[inline(always)]
    pub(crate) fn get(&self, pack: usize, lane: usize) -> Option<&T> {
        let index = self.packs[pack][lane] as usize;
        // SAFETY: The index is within the borrowed slice, and no other slice of this run holds it. While the result
        // lives, this slice is borrowed and cannot write.
        (index < self.count).then(|| unsafe { &*self.items.add(index) })
    }

    /// The item that one lane of one pack names, if any, to write.
    #[inline(always)]
    pub(crate) fn get_mut(&mut self, pack: usize, lane: usize) -> Option<&mut T> {
        let index = self.packs[pack][lane] as usize;
        // SAFETY: The index is within the borrowed slice, and no other slice of this run holds it. While the result
        // lives, this slice is exclusively borrowed.
        (index < self.count).then(|| unsafe { &mut *self.items.add(index) })
    }

    /// Gives up all but some of the packs.
    #[inline]
    pub(crate) fn into_part(self, packs: Range<usize>) -> Self {
        Self { packs: &self.packs[packs], ..self }
    }

    /// Some of the packs, for as long as this slice is borrowed.
    #[inline]
    pub(crate) fn part(&mut self, packs: Range<usize>) -> DisjointSlice<'_, T, N> {
        DisjointSlice { packs: &self.packs[packs], ..*self }
    }
}

impl<T: Send, const N: usize> Split for DisjointSlice<'_, T, N> {
    fn size(&self) -> usize {
        self.packs.len()
    }

    fn cut(self, count: usize) -> (Self, Self) {
        let (front, back) = self.packs.split_at(count);
        (Self { packs: front, ..self }, Self { packs: back, ..self })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn indices(packs: &[[u32; 2]], ends: &[u32]) -> DisjointIndices<2> {
        let mut indices = DisjointIndices::default();
        indices.refill(packs.len());
        indices.packs.copy_from_slice(packs);
        indices.validate(&Serial, ends, 4);
        indices
    }

    #[test]
    fn halves_of_a_loan_write_their_own_items_and_skip_what_is_out_of_range() {
        let indices = indices(&[[2, NONE], [0, 3], [2, NONE]], &[2, 3]);
        let mut items = [0; 3];
        let (mut front, mut back) = indices.borrow(0, &mut items).cut(1);
        *front.get_mut(0, 0).unwrap() = 7;
        *back.get_mut(0, 0).unwrap() = 9;
        assert!(front.get_mut(0, 1).is_none() && back.get(0, 1).is_none());
        assert_eq!(items, [9, 0, 7]);
    }

    #[test]
    fn an_index_is_dealt_once_whatever_lanes_are_asked_for() {
        let mut indices = DisjointIndices::<2>::default();
        indices.assign(&carom_tasks::Pool::new(2).unwrap(), 2, 5, &mut [0, 2], |lane, index| {
            (index != 2).then_some(*lane)
        });
        assert_eq!(indices.borrow(0, &mut [(); 5]).packs(), [[1, NONE], [4, NONE]]);
    }

    #[test]
    #[should_panic(expected = "claimed twice")]
    fn an_index_that_repeats_in_a_run_is_refused() {
        indices(&[[2, NONE], [0, 2]], &[2]);
    }

    #[test]
    #[should_panic(expected = "out of bounds")]
    fn packs_that_changed_cannot_be_lent_until_they_are_checked() {
        let mut indices = indices(&[[0, 1]], &[1]);
        indices.refill(1)[0].iter().for_each(|lane| lane.store(1, Relaxed));
        indices.borrow(0, &mut [0; 2]);
    }
}
