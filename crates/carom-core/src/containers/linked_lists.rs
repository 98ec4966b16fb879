//! Many linked lists in flat vectors.

use crate::NONE;
use crate::TrackedVec;

#[derive(Clone, Copy, Debug)]
struct Head {
    first: u32,
    last: u32,
    count: u32,
}

impl Head {
    const EMPTY: Self = Self { first: NONE, last: NONE, count: 0 };
}

/// Doubly linked lists, one for each owner, over dense member indices. A member is in at most one.
#[derive(Debug, Default)]
pub struct LinkedLists {
    heads: TrackedVec<Head>,
    /// The previous and the next member, or `NONE`.
    neighbours: TrackedVec<[u32; 2]>,
}

crate::clone_reusing_memory!(LinkedLists { heads, neighbours });

/// A place in a list that borrows nothing. The member that it has just given may be removed.
#[derive(Clone, Copy, Debug)]
pub struct Cursor(Head);

impl Cursor {
    /// The next member, if there is one.
    #[inline]
    pub fn next(&mut self, lists: &LinkedLists) -> Option<u32> {
        let Head { first, count, .. } = self.0;
        self.0.count = count.checked_sub(1)?;
        self.0.first = lists.neighbours[first as usize][1];
        Some(first)
    }
}

impl LinkedLists {
    /// Makes sure that an owner has a list.
    pub fn grow_for(&mut self, owner: u32) {
        self.heads.grow_for(owner, Head::EMPTY);
    }

    /// Makes room for the members below `total`.
    pub fn reserve_members(&mut self, total: usize) {
        self.neighbours.reserve_total(total);
    }

    /// The members before and after one. They are stale unless it is in a list.
    #[inline(always)]
    pub fn links(&self, member: u32) -> Option<&[u32; 2]> {
        self.neighbours.get(member as usize)
    }

    /// The links that appending to a list will write, unless it is empty.
    #[inline(always)]
    pub fn last_links(&self, owner: u32) -> Option<&[u32; 2]> {
        self.links(self.heads.get(owner as usize)?.last)
    }

    /// Appends a member to a list that has been provided for.
    #[inline]
    pub fn push(&mut self, owner: u32, member: u32) {
        self.neighbours.grow_for(member, [NONE; 2]);
        let head = &mut self.heads[owner as usize];
        let last = std::mem::replace(&mut head.last, member);
        *self.neighbours.get_mut(last as usize).map_or(&mut head.first, |links| &mut links[1]) = member;
        self.neighbours[member as usize] = [last, NONE];
        head.count += 1;
    }

    /// Takes a member out of the list that it is in.
    #[inline]
    pub fn remove(&mut self, owner: u32, member: u32) {
        let [previous, next] = self.neighbours[member as usize];
        let head = &mut self.heads[owner as usize];
        *self.neighbours.get_mut(previous as usize).map_or(&mut head.first, |links| &mut links[1]) = next;
        *self.neighbours.get_mut(next as usize).map_or(&mut head.last, |links| &mut links[0]) = previous;
        head.count -= 1;
    }

    /// How many members a list has.
    #[inline]
    pub fn count(&self, owner: u32) -> usize {
        self.cursor(owner).0.count as usize
    }

    /// The start of a list.
    #[inline]
    pub fn cursor(&self, owner: u32) -> Cursor {
        Cursor(self.heads.get(owner as usize).copied().unwrap_or(Head::EMPTY))
    }

    /// The members of a list, oldest first.
    #[inline]
    pub fn members(&self, owner: u32) -> impl Iterator<Item = u32> + Clone {
        let mut cursor = self.cursor(owner);
        std::iter::from_fn(move || cursor.next(self))
    }
}
