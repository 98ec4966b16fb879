//! Many linked lists in flat vectors.

use carom_core::NONE;

#[derive(Clone, Copy, Debug)]
struct Head {
    first: u32,
    count: u32,
}

/// Circular doubly linked lists, one for each owner, over dense member indices. A member is in at most one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lists {
    heads: Vec<Head>,
    /// The previous and the next member.
    neighbours: Vec<[u32; 2]>,
}

/// A place in a list that borrows nothing. The member that it has just given may be removed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor(Head);

impl Cursor {
    #[inline]
    pub(crate) fn next(&mut self, lists: &Lists) -> Option<u32> {
        let Head { first, count } = self.0;
        self.0.count = count.checked_sub(1)?;
        self.0.first = lists.neighbours[first as usize][1];
        Some(first)
    }
}

impl Lists {
    /// Makes sure that an owner has a list.
    pub(crate) fn provide_for(&mut self, owner: u32) {
        if owner as usize >= self.heads.len() {
            self.heads.resize(owner as usize + 1, Head { first: NONE, count: 0 });
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, owner: u32, member: u32) {
        if member as usize >= self.neighbours.len() {
            self.neighbours.resize(member as usize + 1, [NONE; 2]);
        }
        let head = &mut self.heads[owner as usize];
        if head.count == 0 {
            (head.first, self.neighbours[member as usize]) = (member, [member; 2]);
        } else {
            let last = std::mem::replace(&mut self.neighbours[head.first as usize][0], member);
            self.neighbours[last as usize][1] = member;
            self.neighbours[member as usize] = [last, head.first];
        }
        head.count += 1;
    }

    #[inline]
    pub(crate) fn remove(&mut self, owner: u32, member: u32) {
        let [previous, next] = self.neighbours[member as usize];
        self.neighbours[previous as usize][1] = next;
        self.neighbours[next as usize][0] = previous;
        let head = &mut self.heads[owner as usize];
        head.count -= 1;
        if head.first == member {
            head.first = next;
        }
    }

    #[inline]
    pub(crate) fn count(&self, owner: u32) -> usize {
        self.heads[owner as usize].count as usize
    }

    #[inline]
    pub(crate) fn cursor(&self, owner: u32) -> Cursor {
        Cursor(self.heads[owner as usize])
    }

    /// The members of a list, oldest first.
    #[inline]
    pub(crate) fn members(&self, owner: u32) -> impl Iterator<Item = u32> + Clone {
        let mut cursor = self.cursor(owner);
        std::iter::from_fn(move || cursor.next(self))
    }
}
