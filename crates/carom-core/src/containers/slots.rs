//! The allocation of dense indices, and of the handles over them.

use std::marker::PhantomData;

use crate::TrackedVec;
use crate::{Handle, InvalidValue, SavedSlots, check};

/// Hands out dense indices, freed ones first.
#[derive(Debug, Default)]
pub struct IndexPool {
    issued: u32,
    free: Vec<u32>,
}

crate::clone_reusing_memory!(IndexPool { issued, free });

impl IndexPool {
    /// An unused index. It is at most one past the greatest so far.
    #[inline]
    pub fn take(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.issued += 1;
            // Room is made now so that giving an index back never allocates.
            self.free.reserve(self.issued as usize);
            self.issued - 1
        })
    }

    /// The index that will be taken after `sooner` others, if none is given back until then.
    #[inline(always)]
    pub fn upcoming(&self, sooner: usize) -> u32 {
        let fresh = || self.issued.saturating_add((sooner - self.free.len()) as u32);
        self.free.iter().rev().nth(sooner).copied().unwrap_or_else(fresh)
    }

    /// Makes room for this many indices, so that taking them allocates nothing.
    pub fn reserve_total(&mut self, total: usize) {
        self.free.reserve(total.saturating_sub(self.free.len()));
    }

    /// Frees an index that is in use.
    #[inline]
    pub fn release(&mut self, index: u32) {
        self.free.push(index);
    }

    /// How many indices are in use.
    #[inline]
    pub fn in_use(&self) -> usize {
        self.issued as usize - self.free.len()
    }
}

/// Stores an item at an index that is in the list or one past its end.
#[inline]
pub fn put<T>(list: &mut Vec<T>, index: u32, item: T) {
    match list.get_mut(index as usize) {
        Some(slot) => *slot = item,
        None => list.push(item),
    }
}

/// Hands out handles and knows which are live. The items themselves lie in plain vectors beside it.
#[derive(Debug)]
pub struct Slots<H> {
    indices: IndexPool,
    /// Twice the generation, plus one while the index is vacant.
    stamps: TrackedVec<u32>,
    live: usize,
    handle: PhantomData<H>,
}

crate::clone_reusing_memory!(Slots<H> { indices, stamps, live, handle });

impl<H> Default for Slots<H> {
    fn default() -> Self {
        Self { indices: IndexPool::default(), stamps: TrackedVec::default(), live: 0, handle: PhantomData }
    }
}

impl<H: Handle> Slots<H> {
    /// A handle that has never been given before.
    pub fn insert(&mut self) -> H {
        let index = self.indices.take();
        let stamp = self.stamps.get(index as usize).map_or(0, |vacant| vacant + 1);
        self.stamps.put(index, stamp);
        self.live += 1;
        self.handle(index)
    }

    /// The handle that [`insert`](Self::insert) will give next.
    pub fn upcoming(&self) -> H {
        let index = self.indices.upcoming(0);
        H::from_parts(index, self.stamps.get(index as usize).map_or(0, |vacant| vacant / 2 + 1))
    }

    /// Ends the life of the handle at a live index.
    pub fn remove(&mut self, index: u32) {
        let stamp = &mut self.stamps[index as usize];
        *stamp += 1;
        self.live -= 1;
        // An index that has run out of generations is retired, so that no handle comes round again.
        if *stamp != u32::MAX {
            self.indices.release(index);
        }
    }

    /// The index of a handle, if it is live.
    #[inline]
    pub fn index_of(&self, handle: H) -> Option<u32> {
        let stamp = *self.stamps.get(handle.index() as usize)?;
        (stamp % 2 == 0 && stamp / 2 == handle.generation()).then_some(handle.index())
    }

    /// The handle at a live index.
    #[inline]
    pub fn handle(&self, index: u32) -> H {
        H::from_parts(index, self.stamps[index as usize] / 2)
    }

    /// Every live handle, by index.
    pub fn iter(&self) -> impl Iterator<Item = H> {
        (0..).zip(&*self.stamps).filter(|(_, stamp)| *stamp % 2 == 0).map(|(index, _)| self.handle(index))
    }

    /// A hash of the live handles, whose cost follows what has changed.
    pub fn digest(&self) -> u64 {
        self.stamps.digest(|index, &stamp| {
            if stamp % 2 == 0 { crate::StateHasher::default().words([index, stamp]).finish() } else { 0 }
        })
    }

    /// How many handles are live.
    pub fn count(&self) -> usize {
        self.live
    }

    /// One more than the greatest index that has been used.
    pub fn span(&self) -> usize {
        self.stamps.len()
    }

    /// Whether an index has a live handle.
    pub fn is_live(&self, index: u32) -> bool {
        self.stamps.get(index as usize).is_some_and(|stamp| stamp % 2 == 0)
    }

    /// Its saved form.
    pub fn save(&self) -> SavedSlots {
        SavedSlots { stamps: self.stamps.to_vec(), free: self.indices.free.clone() }
    }

    /// From its saved form.
    ///
    /// # Errors
    /// Unless the free indices are exactly the vacant ones.
    pub fn load(SavedSlots { stamps, free }: &SavedSlots) -> Result<Self, InvalidValue> {
        let mut sorted = free.clone();
        sorted.sort_unstable();
        let vacant = (0..).zip(stamps).filter(|&(_, &stamp)| stamp % 2 == 1 && stamp != u32::MAX);
        check::that(vacant.map(|(index, _)| index).eq(sorted), "the free handles are not the vacant ones")?;
        let indices = IndexPool { issued: stamps.len() as u32, free: free.clone() };
        let live = stamps.iter().filter(|&stamp| stamp % 2 == 0).count();
        Ok(Self { indices, stamps: stamps.clone().into(), live, handle: PhantomData })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::BodyId;

    #[test]
    fn a_reused_index_does_not_revive_an_old_handle() {
        let mut slots = Slots::<BodyId>::default();
        let old = slots.insert();
        slots.remove(old.index());
        assert_eq!(slots.index_of(old), None);
        let new = slots.insert();
        assert_eq!((new.index(), slots.index_of(old), slots.index_of(new)), (old.index(), None, Some(0)));
    }

    #[test]
    fn an_index_out_of_generations_is_retired() {
        let mut slots = Slots::<BodyId>::default();
        slots.insert();
        slots.stamps[0] = u32::MAX - 1;
        slots.remove(0);
        assert_eq!(slots.insert().index(), 1);
    }
}
