//! A set of indices that can be walked without visiting those outside it.

use crate::NONE;
use crate::TrackedVec;

/// A set of dense indices, with constant-time insertion and removal. Its order depends only on those calls.
#[derive(Debug, Default)]
pub struct DenseSet {
    members: Vec<u32>,
    positions: TrackedVec<u32>,
}

crate::clone_reusing_memory!(DenseSet { members, positions });

impl DenseSet {
    /// Makes room for an index, so that inserting it later allocates nothing.
    #[inline]
    pub fn grow_for(&mut self, index: u32) {
        if index as usize >= self.positions.len() {
            self.grow(index);
        }
    }

    #[cold]
    fn grow(&mut self, index: u32) {
        self.positions.grow_for(index, NONE);
        self.members.reserve(self.positions.len() - self.members.len());
    }

    /// Adds an index, and says whether it was missing.
    #[inline]
    pub fn insert(&mut self, index: u32) -> bool {
        self.grow_for(index);
        let missing = !self.contains(index);
        if missing {
            self.positions[index as usize] = self.members.len() as u32;
            self.members.push(index);
        }
        missing
    }

    /// Removes an index, and says whether it was there. The last member takes its position.
    #[inline]
    pub fn remove(&mut self, index: u32) -> bool {
        // An empty set is common, and need not fetch the position.
        let position = if self.members.is_empty() { NONE } else { self.position(index) };
        if position == NONE {
            return false;
        }
        self.members.swap_remove(position as usize);
        if let Some(&moved) = self.members.get(position as usize) {
            self.positions[moved as usize] = position;
        }
        self.positions[index as usize] = NONE;
        true
    }

    /// Removes the last member and returns it.
    #[inline]
    pub fn pop(&mut self) -> Option<u32> {
        self.members.pop().inspect(|&index| self.positions[index as usize] = NONE)
    }

    /// Removes every member.
    pub fn clear(&mut self) {
        while self.pop().is_some() {}
    }

    /// Where an index is in [`members`](Self::members), or [`NONE`].
    #[inline(always)]
    pub fn position(&self, index: u32) -> u32 {
        self.positions.get(index as usize).copied().unwrap_or(NONE)
    }

    /// Whether an index is in the set.
    #[inline(always)]
    pub fn contains(&self, index: u32) -> bool {
        self.position(index) != NONE
    }

    /// The indices in the set.
    #[inline(always)]
    pub fn members(&self) -> &[u32] {
        &self.members
    }
}
