//! A pair's chains of manifolds.

use carom_core::NONE;
use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_tasks::reserve_total;

use super::Pairs;
use crate::colliders::Colliders;
use crate::watch::Watch;

impl Pairs {
    /// Calls `visit` with the id of each manifold of a pair, detected or modified. It may remove that manifold.
    #[inline]
    pub(crate) fn for_each_manifold(&mut self, index: u32, mut visit: impl FnMut(&mut Self, u32)) {
        let pair = &self.records[index as usize];
        for first in [pair.manifold, pair.modified] {
            self.for_each_in_chain(first, &mut visit);
        }
    }

    #[inline]
    pub(crate) fn drop_manifolds(&mut self, index: u32) {
        self.for_each_manifold(index, Self::remove_manifold);
        (self.records[index as usize].manifold, self.records[index as usize].modified) = (NONE, NONE);
    }

    #[inline]
    pub(crate) fn drop_modified(&mut self, index: u32) {
        let first = std::mem::replace(&mut self.records[index as usize].modified, NONE);
        self.for_each_in_chain(first, Self::remove_manifold);
    }

    /// Replaces the chain that starts at `first`, and returns the new start.
    ///
    /// Each old id in `continued` stays, with its colour. Where the id is `NONE`, `add` is called with its place in that
    /// list, to store a new one.
    #[inline]
    pub(crate) fn replace_chain(
        &mut self,
        first: u32,
        continued: &[u32],
        mut add: impl FnMut(&mut Self, usize) -> u32,
    ) -> u32 {
        self.for_each_in_chain(first, |pairs, id| {
            if !continued.contains(&id) {
                pairs.remove_manifold(id);
            }
        });
        let mut chain = NONE;
        for (place, &old) in continued.iter().enumerate().rev() {
            let id = if old == NONE { add(self, place) } else { old };
            self.contacts.set_next(id, chain);
            chain = id;
        }
        chain
    }

    /// Adds an active manifold that is in no chain yet, and returns its id.
    #[inline]
    pub(crate) fn add_manifold(
        &mut self,
        manifold: &Manifold,
        watch: &Watch,
        solved: bool,
        colliders: &Colliders,
    ) -> u32 {
        let (bodies, partner) = (watch.gauge.bodies, colliders.owners[watch.gauge.bodies[1] as usize].kind);
        let mut link = ConstraintEdge::new(bodies, partner);
        link.describe(manifold);
        let id = self.contacts.insert(manifold, link, watch);
        self.unanswered.grow_for(id);
        reserve_total(&mut self.unlinked, self.contacts.links.len());
        reserve_total(&mut self.released, self.contacts.links.len());
        if solved {
            self.unlinked.push(id);
        }
        id
    }

    #[inline]
    fn remove_manifold(&mut self, id: u32) {
        self.unanswered.remove(id);
        let link = self.contacts.remove(id);
        if link.is_solved() {
            self.released.push(link);
        }
    }

    #[inline]
    fn for_each_in_chain(&mut self, mut id: u32, mut visit: impl FnMut(&mut Self, u32)) {
        while id != NONE {
            let next = self.contacts.next(id);
            visit(self, id);
            id = next;
        }
    }
}
