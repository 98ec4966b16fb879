//! A pair's chains of manifolds, and what the solver is told as manifolds come and go.

use carom_core::NONE;
use carom_core::manifold::{ConstraintEdge, Manifold, RowFlags};
use carom_tasks::reserve_total;

use super::{PairCache, PairTable};
use crate::colliders::Scene;

impl PairTable {
    /// Takes the edges of the solved manifolds that have been removed since the last call.
    pub fn drain_removed_edges(&mut self) -> impl Iterator<Item = ConstraintEdge> {
        self.removed_edges.drain(..)
    }

    /// Calls `add` with the edge of each new manifold that is to be solved, in the order of their pairs' keys.
    pub fn drain_added_edges(&mut self, mut add: impl FnMut(&mut ConstraintEdge)) {
        for id in self.added_edges.drain(..) {
            let position = self.contacts.position(id);
            add(&mut self.contacts.edges[position]);
        }
    }

    /// The edges and the manifolds of the pairs that have an awake body.
    pub fn active_contacts(&mut self) -> (&mut [ConstraintEdge], &mut [Manifold]) {
        let active = self.contacts.active();
        (&mut self.contacts.edges[..active], &mut self.contacts.manifolds[..active])
    }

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
        self.modifiable.remove(index);
        self.watched.remove(index);
    }

    #[inline]
    pub(crate) fn drop_modified(&mut self, index: u32) {
        let first = std::mem::replace(&mut self.records[index as usize].modified, NONE);
        self.for_each_in_chain(first, Self::remove_manifold);
    }

    /// Replaces the chain that starts at `first`, and returns the new start.
    ///
    /// Each old id in `continued` stays, and so keeps its colour in the solver. For each `NONE` there, `add` is called
    /// with its position in that list, to store a new manifold. All other old manifolds are removed.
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
        for (position, &old) in continued.iter().enumerate().rev() {
            let id = if old == NONE { add(self, position) } else { old };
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
        cache: &PairCache,
        solved: bool,
        scene: Scene<'_>,
    ) -> u32 {
        let (bodies, partner) = (cache.bound.bodies, scene.bodies.info(cache.bound.bodies[1]).kind);
        let mut edge = ConstraintEdge::new(bodies, partner);
        edge.describe(manifold);
        let pair = &self.records[cache.bound.pair as usize];
        edge.extras.set(RowFlags::FORESEEN, pair.is_foreseen && !pair.is_modifiable());
        let id = self.contacts.insert(manifold, edge, cache);
        self.needs_response.grow_for(id);
        reserve_total(&mut self.added_edges, self.contacts.edges.len());
        reserve_total(&mut self.removed_edges, self.contacts.edges.len());
        if solved {
            self.added_edges.push(id);
        }
        id
    }

    #[inline]
    fn remove_manifold(&mut self, id: u32) {
        self.needs_response.remove(id);
        let edge = self.contacts.remove(id);
        if edge.is_solved() {
            self.removed_edges.push(edge);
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
