//! Scratch space that each worker keeps from one loop to the next.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crossbeam::utils::CachePadded;

use crate::{Executor, lock};

/// One value for each worker of an executor.
#[derive(Debug)]
pub struct PerWorker<T> {
    values: Vec<CachePadded<Mutex<T>>>,
}

impl<T> Default for PerWorker<T> {
    fn default() -> Self {
        Self { values: Vec::new() }
    }
}

impl<T: Default> PerWorker<T> {
    /// Makes sure that there is a value for each of the executor's threads. Call it before a loop.
    #[inline]
    pub fn grow_for(&mut self, executor: &dyn Executor) {
        let count = executor.threads().max(1);
        if count > self.values.len() {
            self.values.resize_with(count, Default::default);
        }
    }

    /// The value of one worker.
    pub fn get(&self, worker: usize) -> MutexGuard<'_, T> {
        lock(&self.values[worker % self.values.len()])
    }

    /// The value of one worker, between loops.
    pub fn get_mut(&mut self, worker: usize) -> &mut T {
        self.values[worker].get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// Every worker's value, between loops.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.values.iter_mut().map(|value| value.get_mut().unwrap_or_else(PoisonError::into_inner))
    }

    /// Moves the items of one list of every worker to the end of `all`, in no fixed order.
    ///
    /// Each list is left with room for them all, so it allocates again only when their total passes its peak, however
    /// the work happens to be shared.
    #[inline]
    pub fn gather<I>(&mut self, list: impl Fn(&mut T) -> &mut Vec<I>, all: &mut Vec<I>) {
        let total = self.iter_mut().map(|value| list(value).len()).sum();
        for value in self.iter_mut().take_while(|_| total > 0) {
            all.append(list(value));
            reserve_total(list(value), total);
        }
    }
}

/// Makes room for `total` items in all, counting those that are there.
#[inline]
#[doc(hidden)]
pub fn reserve_total<T>(list: &mut Vec<T>, total: usize) {
    if list.capacity() < total {
        grow(list, total);
    }
}

/// Leaves room to spare: a list that a large load had filled exactly would be copied for the very next item.
#[cold]
fn grow<T>(list: &mut Vec<T>, total: usize) {
    let room = total + total / 4;
    if align_of::<T>() <= 16 {
        return list.reserve(room - list.len());
    }
    // An allocator copies the whole of an over-aligned block, and so makes its unused room resident.
    let mut larger = Vec::with_capacity(room.max(2 * list.capacity()));
    larger.append(list);
    *list = larger;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_more_items_after_a_large_load_need_no_more_room() {
        fn check<T: Default>() {
            let mut list = vec![T::default()];
            reserve_total(&mut list, 10_000);
            let room = list.capacity();
            reserve_total(&mut list, 11_000);
            assert_eq!((list.len(), list.capacity()), (1, room));
        }
        check::<u32>();
        check::<CachePadded<u32>>();
    }
}
