//! A vector that knows which of its pages have been written, so that a snapshot or a hash of it pays only for those.
//!
//! A write clears its page's *stamp*. A copy gives each such page a stamp that no page has had, and skips the pages whose stamps
//! are the same on both sides. So **pages at one place with the same stamp hold the same items**, whichever vectors they are in.
//! Stamps decide only what is copied, and never a result.

use std::ops::{Deref, Index, IndexMut, Range, RangeFull, RangeTo};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::prefetch::{Hint, Prefetch, prefetch_list};

const PAGE_BYTES: usize = 2048;
/// A shorter vector is simply copied, and has no pages. So a small world has no more lists to fetch.
const MIN_PAGES: usize = 8;

static NEXT_STAMP: AtomicU64 = AtomicU64::new(1);

/// What is known of some items since they were last written. Zero is nothing.
#[derive(Debug, Default)]
struct Page {
    stamp: AtomicU64,
    digest: AtomicU64,
}

impl Page {
    fn copy(&self) -> Self {
        Self { stamp: self.stamp.load(Relaxed).into(), digest: self.digest.load(Relaxed).into() }
    }

    fn is_same_as(&self, other: &Self) -> bool {
        self.stamp.load(Relaxed) != 0 && self.stamp.load(Relaxed) == other.stamp.load(Relaxed)
    }

    fn digest(&self, work_out: impl FnOnce() -> u64) -> u64 {
        match self.digest.load(Relaxed) {
            0 => {
                let digest = work_out();
                self.digest.store(digest ^ KNOWN, Relaxed);
                digest
            }
            known => known ^ KNOWN,
        }
    }
}

/// A digest is stored with these bits flipped, since zero is a common one.
const KNOWN: u64 = 0x9e37_79b9_7f4a_7c15;

/// A vector that is read as a slice, and written only by the methods here.
#[derive(Debug)]
pub struct TrackedVec<T> {
    items: Vec<T>,
    /// They cover its capacity, or there are none.
    pages: Vec<Page>,
    whole: Page,
}

impl<T> TrackedVec<T> {
    const PAGE: usize = (PAGE_BYTES / size_of::<T>()).next_power_of_two();

    #[inline(always)]
    fn touch(&mut self, index: usize) {
        if let Some(page) = self.pages.get_mut(index / Self::PAGE) {
            (*page, self.whole) = Default::default();
        }
    }

    #[inline]
    fn touch_all(&mut self, range: Range<usize>) {
        if !self.pages.is_empty() && !range.is_empty() {
            (range.start / Self::PAGE..range.end.div_ceil(Self::PAGE)).for_each(|page| self.touch(page * Self::PAGE));
        }
    }

    fn cover_capacity(&mut self) {
        let needed = self.items.capacity().div_ceil(Self::PAGE);
        if needed >= MIN_PAGES && needed > self.pages.len() {
            self.pages.resize_with(needed, Page::default);
        }
    }

    /// The items of a page. One past the end has none.
    fn span(&self, page: usize) -> Range<usize> {
        (page * Self::PAGE).min(self.items.len())..((page + 1) * Self::PAGE).min(self.items.len())
    }

    /// How many items it has room for.
    pub fn capacity(&self) -> usize {
        self.items.capacity()
    }

    /// Makes room for this many items in all, and some to spare.
    #[inline]
    pub fn reserve_total(&mut self, total: usize) {
        if total > self.items.capacity() {
            self.items.reserve(total + total / 8 - self.items.len());
            self.cover_capacity();
        }
    }

    /// One item, to write.
    #[inline(always)]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.touch(index);
        self.items.get_mut(index)
    }

    /// Appends an item.
    #[inline]
    pub fn push(&mut self, item: T) {
        self.reserve_total(self.items.len() + 1);
        self.touch(self.items.len());
        self.items.push(item);
    }

    /// Stores an item at an index that is in the list or one past its end.
    #[inline]
    pub fn put(&mut self, index: u32, item: T) {
        match self.get_mut(index as usize) {
            Some(slot) => *slot = item,
            None => self.push(item),
        }
    }

    /// Makes sure that there is an item at an index, by appending copies of one.
    #[inline]
    pub fn grow_for(&mut self, index: u32, filler: T)
    where
        T: Clone,
    {
        let length = index as usize + 1;
        if length > self.items.len() {
            self.reserve_total(length);
            self.touch_all(self.items.len()..length);
            self.items.resize(length, filler);
        }
    }

    /// Keeps only the first items.
    #[inline]
    pub fn truncate(&mut self, length: usize) {
        self.touch_all(length..self.items.len());
        self.items.truncate(length);
    }

    /// Exchanges two items.
    #[inline]
    pub fn swap(&mut self, a: usize, b: usize) {
        self.touch(a);
        self.touch(b);
        self.items.swap(a, b);
    }

    /// The whole slice, of which the caller will write no more than the items at these indices.
    #[inline]
    pub fn slice_to_write(&mut self, indices: &[u32]) -> &mut [T] {
        if !self.pages.is_empty() {
            indices.iter().for_each(|&index| self.touch(index as usize));
        }
        &mut self.items
    }

    /// The wrapping sum of a hash of each item, with its index. Sums are kept from call to call, so a vector must always be given the
    /// same hash, and that must change only when its item is written.
    pub fn digest(&self, hash: impl Fn(u32, &T) -> u64) -> u64 {
        let sum =
            |range: Range<usize>| range.map(|index| hash(index as u32, &self.items[index])).fold(0, u64::wrapping_add);
        if self.pages.is_empty() {
            return sum(0..self.items.len());
        }
        let each = self.pages.iter().enumerate().map(|(index, page)| page.digest(|| sum(self.span(index))));
        self.whole.digest(|| each.fold(0, u64::wrapping_add))
    }
}

impl<T: Clone> Clone for TrackedVec<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        if source.pages.is_empty() {
            self.items.clone_from(&source.items);
            self.cover_capacity();
            return self.touch_all(0..self.items.capacity());
        } else if self.whole.is_same_as(&source.whole) {
            return;
        }
        if source.whole.stamp.load(Relaxed) == 0 {
            // Threads that copy one source at once may each stamp a page. Either stamp then stands for the same items.
            let fresh = NEXT_STAMP.fetch_add(1, Relaxed);
            let written = source.pages.iter().chain([&source.whole]).filter(|page| page.stamp.load(Relaxed) == 0);
            written.for_each(|page| page.stamp.store(fresh, Relaxed));
        }
        self.truncate(source.len());
        let shared = self.items.len();
        self.items.extend_from_slice(&source.items[shared..]);
        self.cover_capacity();
        self.touch_all(shared..source.len());
        for (index, page) in source.pages.iter().enumerate().take(source.len().div_ceil(Self::PAGE)) {
            if !self.pages.get(index).is_some_and(|own| own.is_same_as(page)) {
                let span = source.span(index).start.min(shared)..source.span(index).end.min(shared);
                self.items[span.clone()].clone_from_slice(&source.items[span]);
                self.pages.get_mut(index).into_iter().for_each(|own| *own = page.copy());
            }
        }
        self.whole = if self.pages.is_empty() { Page::default() } else { source.whole.copy() };
    }
}

impl<T> Default for TrackedVec<T> {
    fn default() -> Self {
        Self { items: Vec::new(), pages: Vec::new(), whole: Page::default() }
    }
}

impl<T> From<Vec<T>> for TrackedVec<T> {
    fn from(items: Vec<T>) -> Self {
        let mut own = Self { items, ..Self::default() };
        own.cover_capacity();
        own
    }
}

impl<T> Deref for TrackedVec<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<'a, T> IntoIterator for &'a TrackedVec<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.iter()
    }
}

impl<T, I: std::slice::SliceIndex<[T]>> Index<I> for TrackedVec<T> {
    type Output = I::Output;

    #[inline(always)]
    fn index(&self, index: I) -> &I::Output {
        &self.items[index]
    }
}

impl<T> IndexMut<usize> for TrackedVec<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.touch(index);
        &mut self.items[index]
    }
}

impl<T> IndexMut<RangeTo<usize>> for TrackedVec<T> {
    #[inline]
    fn index_mut(&mut self, range: RangeTo<usize>) -> &mut [T] {
        self.touch_all(0..range.end);
        &mut self.items[range]
    }
}

impl<T> IndexMut<RangeFull> for TrackedVec<T> {
    fn index_mut(&mut self, _: RangeFull) -> &mut [T] {
        let length = self.items.len();
        &mut self[..length]
    }
}

impl<T> Prefetch for TrackedVec<T> {
    #[inline]
    fn prefetch(&self, hint: impl Hint) {
        prefetch_list(&self.items, hint);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Any edits and copies among some vectors leave each as a plain one would be, with the digest of that.
    #[test]
    fn it_agrees_with_a_plain_vector() {
        type Item = [u64; 32];
        let (mut random, mut all) = (fastrand::Rng::with_seed(1), <[(TrackedVec<Item>, Vec<Item>); 3]>::default());
        let hash = |index: u32, item: &Item| item[0].wrapping_mul(u64::from(index) + 1);
        for _ in 0..20_000 {
            all.swap(0, random.usize(..3));
            let ([(own, plain), source, _], item) = (&mut all, [random.u64(..); 32]);
            let (index, other) = (random.usize(..plain.len().max(1)), random.usize(..plain.len().max(1)));
            match random.u8(..16) {
                0 => (*own, *plain) = Default::default(),
                1 => (*own, *plain) = source.clone(),
                2 => _ = (own.grow_for(2 * index as u32 % 300 + 20, item), plain.resize(own.len(), item)),
                3 => _ = (own.truncate(index), plain.truncate(index)),
                4..8 => _ = (own.clone_from(&source.0), plain.clone_from(&source.1)),
                8 | 9 => _ = (own.push(item), plain.push(item)),
                _ if plain.is_empty() => {}
                10 => _ = (own.swap(index, other), plain.swap(index, other)),
                11 => _ = (own[..index].fill(item), plain[..index].fill(item)),
                _ => (own[index], plain[index]) = (item, item),
            }
            assert!(own[..] == plain[..]);
            if random.bool() {
                assert_eq!(
                    own.digest(hash),
                    (0..).zip(&*plain).map(|(index, item)| hash(index, item)).fold(0, u64::wrapping_add)
                );
            }
        }
    }

    #[test]
    fn a_copy_clones_only_the_page_that_was_written() {
        thread_local!(static CLONES: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });
        struct Counted(u64);
        impl Clone for Counted {
            fn clone(&self) -> Self {
                CLONES.set(CLONES.get() + 1);
                Self(self.0)
            }
        }
        let mut own = TrackedVec::from(Vec::from_iter((0..100_000).map(Counted)));
        let mut copy = own.clone();
        CLONES.set(0);
        own[50_000].0 = 7;
        copy.clone_from(&own);
        assert_eq!((copy[50_000].0, CLONES.get()), (7, PAGE_BYTES / 8));
    }
}
