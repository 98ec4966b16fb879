//! Lets threads write scattered items of one slice.
//!
//! Both lists here hold packs of indices, one pack for each batch, and **see for themselves that no index repeats** where threads
//! work at once. A loan pairs such packs with an exclusively borrowed slice and can only be cut between packs, so two loans
//! never write the same item.
//!
//! - [`DisjointIndices`] names manifolds or joints. **Each is compared with the slice's length when it is used**, so the `NONE` of
//!   a spare lane reaches nothing.
//! - [`DisjointRows`] names bodies' rows, which every pass reads and writes. **Their greatest is compared with the slice's length
//!   when that is lent.** Only [`NO_ROW`] may repeat, and it is never written.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use carom_core::NONE;
use carom_simd::{Isa, Lanes, Row, each_lane};
use carom_tasks::{Executor, PerWorker, Serial, Split, for_each};

/// With fewer indices than this, one thread checks them all.
const MIN_SHARED: usize = 4096;

/// One of `parts` consecutive ranges that together make `0..count`.
#[inline]
pub(crate) fn part_range(count: usize, parts: usize, number: usize) -> Range<usize> {
    let size = count.div_ceil(parts);
    count.min(number * size)..count.min((number + 1) * size)
}

/// The row of a body that is not dynamic, and of a spare lane.
pub(crate) const NO_ROW: u32 = 0;

/// Fills a list with one index, for threads to write others.
fn refill(indices: &mut Vec<u32>, count: usize, filler: u32) -> &[AtomicU32] {
    indices.clear();
    indices.resize(count, filler);
    const { assert!(align_of::<AtomicU32>() == align_of::<u32>()) };
    // SAFETY: An `AtomicU32` has the size, the alignment and the valid values of a `u32`, and the list stays
    // exclusively borrowed while the result lives.
    unsafe { std::slice::from_raw_parts(indices.as_mut_ptr().cast(), count) }
}

/// Indices of which none repeats.
#[derive(Debug, Default)]
pub(crate) struct DisjointIndices(Vec<u32>);

impl DisjointIndices {
    /// Makes a list of some `lanes`, in which each index below `count` has the lane that `lane_of` gives it, if any.
    /// Each of the `workers` is asked about its [`part_range`], in order. An index is written once, so it cannot
    /// repeat.
    #[inline]
    pub(crate) fn assign<H: Send>(
        &mut self,
        executor: &dyn Executor,
        lanes: usize,
        count: usize,
        workers: &mut [H],
        lane_of: impl Fn(&mut H, usize) -> Option<usize> + Sync,
    ) {
        let (lanes, parts) = (refill(&mut self.0, lanes, NONE), workers.len());
        for_each(executor, (0..parts, workers), 1, |_, (numbers, workers)| {
            for (number, worker) in numbers.zip(workers) {
                for index in part_range(count.min(NONE as usize), parts, number) {
                    lane_of(worker, index).into_iter().for_each(|lane| lanes[lane].store(index as u32, Relaxed));
                }
            }
        });
    }

    /// Borrows the items that it names.
    #[inline]
    pub(crate) fn borrow<'a, T, S>(&'a self, items: &'a mut [T]) -> DisjointSlice<'a, T, S> {
        // `NONE` may repeat, so it must never be in range.
        let count = items.len().min(NONE as usize);
        DisjointSlice { indices: &self.0, items: items.as_mut_ptr(), count, borrow: PhantomData }
    }
}

/// Exclusive access to the items that some packs name. A pack has an index for each lane of `S`.
pub(crate) struct DisjointSlice<'a, T, S> {
    indices: &'a [u32],
    items: *mut T,
    count: usize,
    borrow: PhantomData<(&'a mut [T], S)>,
}

// SAFETY: A slice is a set of exclusive references to distinct items, so it may go wherever `&mut T` may.
unsafe impl<T: Send, S: Isa> Send for DisjointSlice<'_, T, S> {}

impl<'a, T, S: Isa> DisjointSlice<'a, T, S> {
    /// The indices of one pack.
    #[inline(always)]
    pub(crate) fn pack(&self, pack: usize) -> &'a [u32] {
        &self.indices[pack * S::LANES..][..S::LANES]
    }

    /// The items of one pack, unless its first lane is spare. Other spare lanes repeat the first.
    #[inline(always)]
    pub(crate) fn items(&self, pack: usize) -> Option<S::Each<&T>> {
        let pack = Some(self.pack(pack)).filter(|pack| (pack[0] as usize) < self.count)?;
        Some(each_lane!(S, lane => {
            let index = if (pack[lane] as usize) < self.count { pack[lane] } else { pack[0] };
            // SAFETY: The index is within the borrowed slice, and no other slice holds it. While the result lives, this
            // slice is borrowed and cannot write.
            unsafe { &*self.items.add(index as usize) }
        }))
    }

    /// Calls `write` with the item that one lane of one pack names, if any.
    #[inline(always)]
    pub(crate) fn edit(&mut self, pack: usize, lane: usize, write: impl FnOnce(&mut T)) {
        let index = self.pack(pack)[lane] as usize;
        if index < self.count {
            // SAFETY: The index is within the borrowed slice, and no other slice holds it. While the reference lives, this
            // slice is exclusively borrowed.
            write(unsafe { &mut *self.items.add(index) });
        }
    }

    /// Some of the packs, for as long as this slice is borrowed.
    #[inline(always)]
    pub(crate) fn part(&mut self, packs: Range<usize>) -> DisjointSlice<'_, T, S> {
        DisjointSlice { indices: &self.indices[packs.start * S::LANES..packs.end * S::LANES], ..*self }
    }
}

impl<T: Send, S: Isa> Split for DisjointSlice<'_, T, S> {
    #[inline(always)]
    fn size(&self) -> usize {
        self.indices.len() / S::LANES
    }

    fn cut(self, count: usize) -> (Self, Self) {
        let (front, back) = self.indices.split_at(count * S::LANES);
        (Self { indices: front, ..self }, Self { indices: back, ..self })
    }
}

/// One worker's record of the rows that it has met.
#[derive(Debug, Default)]
struct Checker {
    /// For each row, the mark of the last run that held it.
    seen_in: Vec<u32>,
    mark: u32,
}

impl Checker {
    /// The greatest of some rows, unless one repeats or is out of range.
    fn greatest(&mut self, rows: &[u32]) -> Option<u32> {
        if self.mark == u32::MAX {
            self.seen_in.fill(0);
            self.mark = 0;
        }
        self.mark += 1;
        let (seen_in, mark) = (&mut self.seen_in[..], self.mark);
        for &row in rows {
            if (std::mem::replace(seen_in.get_mut(row as usize)?, mark) == mark) & (row != NO_ROW) {
                return None;
            }
        }
        Some(rows.iter().fold(NO_ROW, |greatest, &row| greatest.max(row)))
    }
}

/// Packs of rows, in runs within which no row repeats. A pack has its first bodies' rows, and then its second bodies'.
#[derive(Debug, Default)]
pub(crate) struct DisjointRows {
    rows: Vec<u32>,
    lanes: usize,
    /// The runs that have been checked: the packs of each, and its greatest row.
    runs: Vec<(Range<usize>, Option<u32>)>,
    checkers: PerWorker<Checker>,
}

impl DisjointRows {
    /// Starts again with `count` packs of [`NO_ROW`], for threads to fill. There are no runs until [`Self::validate`].
    pub(crate) fn refill(&mut self, count: usize, lanes: usize) -> &[AtomicU32] {
        self.runs.clear();
        self.lanes = lanes;
        refill(&mut self.rows, count * 2 * lanes, NO_ROW)
    }

    /// Cuts the packs into runs that end at `ends`, and checks that their rows are distinct and below `limit`.
    pub(crate) fn validate(&mut self, executor: &dyn Executor, ends: &[u32], limit: usize) {
        let Self { rows, lanes, runs, checkers } = self;
        checkers.grow_for(executor);
        checkers.iter_mut().for_each(|checker| checker.seen_in.resize(limit, 0));
        let mut start = 0;
        runs.clear();
        runs.extend(ends.iter().map(|&end| (std::mem::replace(&mut start, end as usize)..end as usize, None)));
        for_each(if rows.len() < MIN_SHARED { &Serial } else { executor }, &mut runs[..], 1, |worker, runs| {
            let mut checker = checkers.get(worker);
            for (packs, greatest) in runs {
                *greatest = checker.greatest(&rows[packs.start * 2 * *lanes..packs.end * 2 * *lanes]);
            }
        });
    }

    /// Which packs make a run.
    #[inline]
    pub(crate) fn run(&self, run: usize) -> Range<usize> {
        self.runs[run].0.clone()
    }

    /// Borrows the rows that one run names.
    ///
    /// # Panics
    /// If the run failed its check, or the slice is too short. Either is a fault in the planner.
    #[inline(always)]
    pub(crate) fn borrow<'a, S: Isa>(&'a self, run: usize, items: &'a mut [Lanes]) -> BodyRows<'a, S> {
        let (packs, greatest) = self.runs[run].clone();
        let greatest = greatest.expect("a row is claimed twice") as usize;
        assert!(greatest < items.len() && self.lanes == S::LANES);
        BodyRows { rows: &self.rows, items: items.as_mut_ptr(), greatest, borrow: PhantomData }.into_part(packs)
    }
}

/// Exclusive access to the rows of some batches' first and second bodies.
pub(crate) struct BodyRows<'a, S> {
    rows: &'a [u32],
    items: *mut Lanes,
    greatest: usize,
    borrow: PhantomData<(&'a mut [Lanes], S)>,
}

// SAFETY: It is a set of exclusive references to distinct rows, and a shared one to `NO_ROW`.
unsafe impl<S: Isa> Send for BodyRows<'_, S> {}

impl<'a, S: Isa> BodyRows<'a, S> {
    /// The rows of a batch's first bodies, at side 0, or of its second.
    #[inline(always)]
    pub(crate) fn side(&self, batch: usize, side: usize) -> &'a [u32] {
        &self.rows[batch * 2 * S::LANES..][..2 * S::LANES][side * S::LANES..][..S::LANES]
    }

    /// What those rows hold.
    #[inline(always)]
    pub(crate) fn read(&self, batch: usize, side: usize) -> S::Each<&Row> {
        let rows = self.side(batch, side);
        // SAFETY: No row is beyond the borrowed slice. No other loan holds it, unless it is `NO_ROW`, which none writes.
        // While the result lives, this loan is borrowed and cannot write.
        each_lane!(S, lane => unsafe { &(*self.items.add(rows[lane] as usize)).0 })
    }

    /// What another list holds at those rows.
    #[inline(always)]
    pub(crate) fn look_up<'b, T>(&self, list: &'b [T], batch: usize, side: usize) -> S::Each<&'b T> {
        let (rows, list) = (self.side(batch, side), &list[..=self.greatest]);
        // SAFETY: No row is beyond the greatest.
        each_lane!(S, lane => unsafe { list.get_unchecked(rows[lane] as usize) })
    }

    /// Writes those rows.
    #[inline(always)]
    pub(crate) fn write(&mut self, batch: usize, side: usize, values: S::Each<Lanes>) {
        let rows = self.side(batch, side);
        each_lane!(S, lane => if rows[lane] != NO_ROW {
            // SAFETY: The row is within the borrowed slice, no other loan holds it, and this one is exclusively borrowed.
            unsafe { *self.items.add(rows[lane] as usize) = values[lane] };
        });
    }

    /// Gives up all but some of the batches.
    #[inline(always)]
    pub(crate) fn into_part(self, batches: Range<usize>) -> Self {
        Self { rows: &self.rows[batches.start * 2 * S::LANES..batches.end * 2 * S::LANES], ..self }
    }
}

impl<S: Isa> Split for BodyRows<'_, S> {
    fn size(&self) -> usize {
        self.rows.len() / (2 * S::LANES)
    }

    fn cut(self, count: usize) -> (Self, Self) {
        let (front, back) = self.rows.split_at(count * 2 * S::LANES);
        (Self { rows: front, ..self }, Self { rows: back, ..self })
    }
}

#[cfg(test)]
mod tests {
    use carom_simd::{Baseline, LANES};

    use super::*;

    /// Each pack has one first body and one second, in its first lane.
    fn rows(packs: &[[u32; 2]], ends: &[u32]) -> DisjointRows {
        let mut rows = DisjointRows::default();
        let lanes = rows.refill(packs.len(), LANES).iter().step_by(LANES);
        lanes.zip(packs.as_flattened()).for_each(|(lane, &row)| lane.store(row, Relaxed));
        rows.validate(&Serial, ends, 4);
        rows
    }

    #[test]
    fn halves_of_a_loan_write_their_own_rows_and_never_the_shared_one() {
        let (rows, mut items) = (rows(&[[2, NO_ROW], [1, 3], [2, NO_ROW]], &[2, 3]), [Lanes::ZERO; 4]);
        let (mut front, mut back) = rows.borrow::<Baseline>(0, &mut items).cut(1);
        front.write(0, 0, [Lanes([7.0; 8]); LANES]);
        front.write(0, 1, [Lanes([8.0; 8]); LANES]);
        back.write(0, 1, [Lanes([9.0; 8]); LANES]);
        assert_eq!(back.look_up(&[10, 11, 12, 13], 0, 0).map(|item| *item), [11, 10, 10, 10, 10, 10, 10, 10]);
        assert_eq!(items.map(|row| row.0[0]), [0.0, 0.0, 7.0, 9.0]);
    }

    #[test]
    fn an_index_is_dealt_once_whatever_lanes_are_asked_for() {
        let mut indices = DisjointIndices::default();
        let pool = carom_tasks::Pool::new(2).unwrap();
        indices.assign(&pool, 4, 5, &mut [0, 2], |lane, index| (index != 2).then_some(*lane));
        assert_eq!(indices.0, [1, NONE, 4, NONE]);
    }

    #[test]
    #[should_panic(expected = "claimed twice")]
    fn a_row_that_repeats_in_a_run_is_refused() {
        rows(&[[2, NO_ROW], [1, 2]], &[2]).borrow::<Baseline>(0, &mut [Lanes::ZERO; 4]);
    }

    #[test]
    #[should_panic(expected = "greatest < items.len()")]
    fn a_slice_that_lacks_a_row_is_not_lent() {
        rows(&[[1, 3]], &[1]).borrow::<Baseline>(0, &mut [Lanes::ZERO; 3]);
    }

    #[test]
    #[should_panic(expected = "out of bounds")]
    fn packs_that_changed_cannot_be_lent_until_they_are_checked() {
        let mut rows = rows(&[[2, 1]], &[1]);
        rows.refill(1, LANES).iter().for_each(|lane| lane.store(1, Relaxed));
        rows.borrow::<Baseline>(0, &mut [Lanes::ZERO; 4]);
    }
}
