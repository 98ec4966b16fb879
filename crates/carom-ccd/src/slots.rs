//! Lists in which threads write a round's segments and impacts where they will stay.
//!
//! Most of a hit's outcome is then never read by the one thread that puts the hits in order.

use carom_tasks::{Split, reserve_total};

/// A list that keeps its old items when it is cleared, so that room can be lent without being filled again.
#[derive(Debug)]
pub(crate) struct Slots<T> {
    items: Vec<T>,
    used: usize,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { items: Vec::new(), used: 0 }
    }
}

impl<T: Copy> Slots<T> {
    pub(crate) fn clear(&mut self) {
        self.used = 0;
    }

    /// Slots that were lent and never written hold stale items.
    #[inline]
    pub(crate) fn all(&self) -> &[T] {
        &self.items
    }

    /// Returns its index.
    #[inline]
    pub(crate) fn push(&mut self, item: &T) -> u32 {
        carom_core::put(&mut self.items, self.used as u32, *item);
        self.used += 1;
        self.used as u32 - 1
    }

    /// The items so far, and room for `count` more.
    pub(crate) fn lend(&mut self, count: usize, filler: impl FnOnce() -> T) -> (&[T], Room<'_, T>) {
        let first = self.used;
        self.used += count;
        if self.used > self.items.len() {
            reserve_total(&mut self.items, self.used);
            self.items.resize(self.used, filler());
        }
        let (old, slots) = self.items[..self.used].split_at_mut(first);
        (old, Room { slots, first })
    }
}

/// Consecutive slots that are free.
pub(crate) struct Room<'a, T> {
    slots: &'a mut [T],
    first: usize,
}

impl<T: Copy> Room<'_, T> {
    /// Writes the next slot, if there is one, and returns its index in the whole list.
    #[inline(always)]
    pub(crate) fn push(&mut self, item: &T) -> Option<u32> {
        *self.slots.split_off_first_mut()? = *item;
        self.first += 1;
        Some(self.first as u32 - 1)
    }
}

impl<T: Send> Split for Room<'_, T> {
    fn size(&self) -> usize {
        self.slots.len()
    }

    fn cut(self, count: usize) -> (Self, Self) {
        let (front, back) = self.slots.split_at_mut(count);
        (Self { slots: front, first: self.first }, Self { slots: back, first: self.first + count })
    }
}
