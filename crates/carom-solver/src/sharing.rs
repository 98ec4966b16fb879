//! Lets threads write scattered items of one slice.
//!
//! [`Claims`] holds packs of indices, cut into runs, and **checks for itself that no index repeats within a run**. A
//! [`Loan`] pairs one run with an exclusively borrowed slice and can only be cut between packs, so two loans never
//! reach the same item. **Every index is compared with the slice's length when it is used**: one that is out of
//! range, such as the `NONE` of a static body or a padding lane, reaches nothing.

use std::marker::PhantomData;
use std::ops::Range;

use carom_core::NONE;
use carom_tasks::Split;

/// Packs of `N` indices, in runs within which no index repeats.
#[derive(Debug, Default)]
pub(crate) struct Claims<const N: usize> {
    packs: Vec<[u32; N]>,
    /// The runs that have been checked since the packs last changed. Run `i` is from `bounds[i]` to `bounds[i + 1]`.
    bounds: Vec<u32>,
    /// For each index, the last run that held it, counting from 1.
    seen_in: Vec<u32>,
}

impl<const N: usize> Claims<N> {
    /// Starts again with `count` packs of `NONE`, for the caller to fill. There are no runs until [`Self::seal`].
    pub(crate) fn refill(&mut self, count: usize) -> &mut [[u32; N]] {
        self.bounds.clear();
        self.packs.clear();
        self.packs.resize(count, [NONE; N]);
        &mut self.packs
    }

    /// Cuts the packs into runs that end at `ends`.
    ///
    /// # Panics
    /// If an index other than `NONE` is not below `limit`, or repeats within a run. Either is a fault in the planner.
    pub(crate) fn seal(&mut self, ends: impl IntoIterator<Item = u32>, limit: usize) {
        self.seen_in.clear();
        self.seen_in.resize(limit, 0);
        self.bounds.clear();
        self.bounds.push(0);
        let mut start = 0;
        for (run, end) in (1..).zip(ends) {
            for &index in self.packs[start..end as usize].as_flattened() {
                if index != NONE {
                    assert!(
                        std::mem::replace(&mut self.seen_in[index as usize], run) != run,
                        "an index is claimed twice"
                    );
                }
            }
            self.bounds.push(end);
            start = end as usize;
        }
    }

    /// Which packs make a run.
    #[inline]
    pub(crate) fn run(&self, run: usize) -> Range<usize> {
        self.bounds[run] as usize..self.bounds[run + 1] as usize
    }

    /// Lends the items that one run names.
    #[inline]
    pub(crate) fn lend<'a, T>(&'a self, run: usize, items: &'a mut [T]) -> Loan<'a, T, N> {
        // `NONE` may repeat, so it must never be in range.
        let count = items.len().min(NONE as usize);
        Loan { packs: &self.packs[self.run(run)], items: items.as_mut_ptr(), count, borrow: PhantomData }
    }
}

/// Exclusive access to the items that some packs name.
pub(crate) struct Loan<'a, T, const N: usize> {
    packs: &'a [[u32; N]],
    items: *mut T,
    count: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: A loan is a set of exclusive references to distinct items, so it may go wherever `&mut T` may.
unsafe impl<T: Send, const N: usize> Send for Loan<'_, T, N> {}

impl<'a, T, const N: usize> Loan<'a, T, N> {
    /// The indices.
    #[inline(always)]
    pub(crate) fn packs(&self) -> &'a [[u32; N]] {
        self.packs
    }

    /// The item that one lane of one pack names, if any.
    #[inline(always)]
    pub(crate) fn get(&self, pack: usize, lane: usize) -> Option<&T> {
        let index = self.packs[pack][lane] as usize;
        // SAFETY: The index is within the borrowed slice, and no other loan of this run holds it. While the result
        // lives, this loan is borrowed and cannot write.
        (index < self.count).then(|| unsafe { &*self.items.add(index) })
    }

    /// The item that one lane of one pack names, if any, to write.
    #[inline(always)]
    pub(crate) fn get_mut(&mut self, pack: usize, lane: usize) -> Option<&mut T> {
        let index = self.packs[pack][lane] as usize;
        // SAFETY: The index is within the borrowed slice, and no other loan of this run holds it. While the result
        // lives, this loan is exclusively borrowed.
        (index < self.count).then(|| unsafe { &mut *self.items.add(index) })
    }

    /// Gives up all but some of the packs.
    #[inline]
    pub(crate) fn into_part(self, packs: Range<usize>) -> Self {
        Self { packs: &self.packs[packs], ..self }
    }

    /// Some of the packs, for as long as this loan is borrowed.
    #[inline]
    pub(crate) fn part(&mut self, packs: Range<usize>) -> Loan<'_, T, N> {
        Loan { packs: &self.packs[packs], ..*self }
    }
}

impl<T: Send, const N: usize> Split for Loan<'_, T, N> {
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

    fn claims(packs: &[[u32; 2]], ends: &[u32]) -> Claims<2> {
        let mut claims = Claims::default();
        claims.refill(packs.len()).copy_from_slice(packs);
        claims.seal(ends.iter().copied(), 4);
        claims
    }

    #[test]
    fn halves_of_a_loan_write_their_own_items_and_skip_what_is_out_of_range() {
        let claims = claims(&[[2, NONE], [0, 3], [2, NONE]], &[2, 3]);
        let mut items = [0; 3];
        let (mut front, mut back) = claims.lend(0, &mut items).cut(1);
        *front.get_mut(0, 0).unwrap() = 7;
        *back.get_mut(0, 0).unwrap() = 9;
        assert!(front.get_mut(0, 1).is_none() && back.get(0, 1).is_none());
        assert_eq!(items, [9, 0, 7]);
    }

    #[test]
    #[should_panic(expected = "claimed twice")]
    fn an_index_that_repeats_in_a_run_is_refused() {
        claims(&[[2, NONE], [0, 2]], &[2]);
    }

    #[test]
    #[should_panic(expected = "out of bounds")]
    fn packs_that_changed_cannot_be_lent_until_they_are_checked() {
        let mut claims = claims(&[[0, 1]], &[1]);
        claims.refill(1)[0] = [1, 1];
        claims.lend(0, &mut [0; 2]);
    }
}
