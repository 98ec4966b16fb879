//! Sorting contacts into groups.

use carom_core::{BodyId, Handle, Stage};

/// Joins dynamic bodies that touch into groups.
pub trait GroupManager: Stage {
    /// Called as each step begins, after the contact manager's reset.
    fn reset(&mut self) {}

    /// Gives each pair of awake, dynamic bodies in contact the number of its group. The pairs are sorted, each with its
    /// lower handle first. The contact manager is shown the groups in the order of their numbers.
    fn group(&mut self, contacts: &[[BodyId; 2]], groups: &mut [u32]);
}

/// Bodies are in one group if a chain of contacts joins them.
#[derive(Debug, Default)]
pub struct IslandGroups {
    /// A union-find forest, by body. A parent's index is never above its child's.
    parents: Vec<u32>,
}

carom_core::clone_reusing_memory!(IslandGroups {} scratch { parents });

impl IslandGroups {
    fn root(&mut self, body: BodyId) -> u32 {
        let mut at = body.index() as usize;
        while self.parents[at] as usize != at {
            self.parents[at] = self.parents[self.parents[at] as usize];
            at = self.parents[at] as usize;
        }
        at as u32
    }
}

impl GroupManager for IslandGroups {
    fn group(&mut self, contacts: &[[BodyId; 2]], groups: &mut [u32]) {
        for body in contacts.as_flattened().iter().map(|body| body.index()) {
            self.parents.resize(self.parents.len().max(body as usize + 1), 0);
            self.parents[body as usize] = body;
        }
        for &[first, second] in contacts {
            let (a, b) = (self.root(first), self.root(second));
            self.parents[a.max(b) as usize] = a.min(b);
        }
        groups.iter_mut().zip(contacts).for_each(|(group, &[first, _])| *group = self.root(first));
    }
}
