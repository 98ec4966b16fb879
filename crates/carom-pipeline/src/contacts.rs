//! The store of manifolds.
//!
//! Manifolds lie in dense vectors with **the active ones first**, so a step walks a prefix and a sleeping manifold
//! costs it nothing. They move about to keep that so, and are therefore named by ids.

use std::mem::offset_of;

use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_core::{IndexPool, NONE, put};
use carom_simd::{prefetch, prefetch_bytes};
use carom_tasks::reserve_total;

use crate::watch::Watch;

#[derive(Clone, Copy, Debug)]
struct Slot {
    position: u32,
    /// The id of the pair's next manifold.
    next: u32,
    /// The ticket of a listing whose brief still holds, otherwise 0.
    voucher: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Contacts {
    pub(crate) manifolds: Vec<Manifold>,
    pub(crate) links: Vec<ConstraintEdge>,
    /// A pair that can have only one manifold is watched from beside it. Other pairs' watches here are never spent.
    pub(crate) watches: Vec<Watch>,
    ids: Vec<u32>,
    slots: Vec<Slot>,
    pool: IndexPool,
    active: usize,
    /// The most manifolds that there have been at once since this was last set.
    pub(crate) most: usize,
}

carom_core::clone_reusing_memory!(Contacts { manifolds, links, watches, ids, slots, pool, active, most });

impl Contacts {
    #[inline(always)]
    pub(crate) fn active(&self) -> usize {
        self.active
    }

    #[inline(always)]
    pub(crate) fn position(&self, id: u32) -> usize {
        self.slots[id as usize].position as usize
    }

    /// Asks the cache for a manifold's position and voucher. The id may be stale, or [`NONE`].
    #[inline(always)]
    pub(crate) fn prefetch_slot(&self, id: u32) {
        self.slots.get(id as usize).into_iter().for_each(prefetch);
    }

    /// Asks the cache for all that lies at a manifold's position. The id may be [`NONE`].
    #[inline(always)]
    pub(crate) fn prefetch(&self, id: u32) {
        self.slots.get(id as usize).into_iter().for_each(|slot| self.prefetch_at(slot.position as usize));
    }

    #[inline(always)]
    fn prefetch_at(&self, position: usize) {
        if let Some(manifold) = self.manifolds.get(position) {
            prefetch_bytes(bytemuck::bytes_of(manifold));
            self.watches[position].prefetch();
            prefetch(&self.links[position]);
            prefetch(&self.ids[position]);
        }
    }

    pub(crate) fn ids(&self) -> &[u32] {
        &self.ids
    }

    #[inline(always)]
    pub(crate) fn next(&self, id: u32) -> u32 {
        self.slots[id as usize].next
    }

    #[inline(always)]
    pub(crate) fn set_next(&mut self, id: u32, next: u32) {
        self.slots[id as usize].next = next;
        self.vouch(id, 0);
        self.vouch(next, 0);
    }

    /// Marks a manifold with a listing's ticket, or with 0 to take the mark away. The id may be [`NONE`].
    #[inline(always)]
    pub(crate) fn vouch(&mut self, id: u32, ticket: u32) {
        if let Some(slot) = self.slots.get_mut(id as usize) {
            slot.voucher = ticket;
        }
    }

    /// Whether a manifold still has this mark. The id may be stale, or [`NONE`].
    #[inline(always)]
    pub(crate) fn is_vouched(&self, id: u32, ticket: u32) -> bool {
        self.slots.get(id as usize).is_some_and(|slot| slot.voucher == ticket)
    }

    /// The ids of a pair's manifolds, from its first.
    #[inline]
    pub(crate) fn chain(&self, first: u32) -> impl Iterator<Item = u32> + Clone {
        let present = |id: u32| (id != NONE).then_some(id);
        std::iter::successors(present(first), move |&id| present(self.next(id)))
    }

    /// Whether a chain has just these ids, and at least one.
    #[inline]
    pub(crate) fn is_chain(&self, first: u32, ids: &[u32]) -> bool {
        first != NONE && self.chain(first).eq(ids.iter().copied())
    }

    /// The manifolds of a chain.
    #[inline(always)]
    pub(crate) fn manifolds_from(&self, first: u32) -> impl Iterator<Item = &Manifold> + Clone {
        self.chain(first).map(|id| &self.manifolds[self.position(id)])
    }

    /// Makes room for one manifold a pair. Pairs come first, so few manifolds are copied when the room grows.
    pub(crate) fn expect(&mut self, pairs: usize) {
        reserve_total(&mut self.manifolds, pairs);
        reserve_total(&mut self.watches, pairs);
        reserve_total(&mut self.links, pairs);
        reserve_total(&mut self.slots, pairs);
    }

    /// Adds an active manifold, and returns its id.
    #[inline]
    pub(crate) fn insert(&mut self, manifold: &Manifold, link: ConstraintEdge, watch: &Watch) -> u32 {
        let id = self.pool.take();
        put(&mut self.slots, id, Slot { position: self.ids.len() as u32, next: NONE, voucher: 0 });
        self.manifolds.push(*manifold);
        self.links.push(link);
        self.watches.push(*watch);
        self.ids.push(id);
        self.most = self.most.max(self.ids.len());
        self.set_active(id, true);
        id
    }

    #[inline]
    pub(crate) fn rewrite(&mut self, id: u32, manifold: &Manifold) {
        let position = self.position(id);
        self.manifolds[position] = *manifold;
        self.links[position].describe(manifold);
    }

    /// Removes a manifold, and returns its link.
    #[inline]
    pub(crate) fn remove(&mut self, id: u32) -> ConstraintEdge {
        let mut hole = self.position(id);
        let link = self.links[hole];
        if hole < self.active {
            self.active -= 1;
            self.fill(hole, self.active);
            // The next hole will be filled from there.
            self.prefetch_at(self.active.wrapping_sub(2));
            hole = self.active;
        }
        let last = self.ids.len() - 1;
        self.fill(hole, last);
        self.manifolds.truncate(last);
        self.links.truncate(last);
        self.watches.truncate(last);
        self.ids.truncate(last);
        self.vouch(id, 0);
        self.pool.release(id);
        link
    }

    #[inline]
    pub(crate) fn set_active(&mut self, id: u32, active: bool) {
        let position = self.position(id);
        if active && position >= self.active {
            self.swap(position, self.active);
            self.active += 1;
        } else if !active && position < self.active {
            self.active -= 1;
            self.swap(position, self.active);
        }
    }

    #[inline]
    fn fill(&mut self, hole: usize, from: usize) {
        if hole != from {
            self.manifolds.copy_within(from..=from, hole);
            (self.links[hole], self.watches[hole], self.ids[hole]) =
                (self.links[from], self.watches[from], self.ids[from]);
            self.slots[self.ids[hole] as usize].position = hole as u32;
        }
    }

    #[inline]
    fn swap(&mut self, a: usize, b: usize) {
        if a != b {
            self.manifolds.swap(a, b);
            self.links.swap(a, b);
            self.watches.swap(a, b);
            self.ids.swap(a, b);
            self.slots[self.ids[a] as usize].position = a as u32;
            self.slots[self.ids[b] as usize].position = b as u32;
        }
    }
}

/// Asks the cache for the part of a manifold that detection writes.
#[inline(always)]
pub(crate) fn prefetch_outline(manifold: &Manifold) {
    prefetch_bytes(&bytemuck::bytes_of(manifold)[..offset_of!(Manifold, anchored_normal)]);
}
