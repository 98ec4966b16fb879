//! The pair table: one record for every two colliders whose boxes overlap, kept or not.
//!
//! A pair is *active* while a body of it is awake, or for one detection after an edit. **An active pair that detects
//! has exactly one live watch**: beside its manifold if it is simple and has one, and otherwise among the scouts. An
//! inactive pair is in no list that a step walks.

use carom_core::manifold::{Link, Manifold};
use carom_core::{BodyKind, DenseSet, IndexPool, NONE, put};
use carom_filter::PairFlags;
use carom_math::{Real, Vec3};
use carom_tasks::reserve_total;

use crate::collider::{Colliders, Kind};
use crate::contacts::Contacts;
use crate::lists::Lists;
use crate::watch::Watch;

/// What filtering made of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Kept,
    Suppressed,
    Killed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    /// In the order of [`Colliders::ordered`].
    pub(crate) colliders: [u32; 2],
    /// The id of its first manifold.
    pub(crate) manifold: u32,
    /// Its place among the scouts.
    pub(crate) scout: u32,
    /// Empty unless it is kept.
    pub(crate) flags: PairFlags,
    pub(crate) fate: Fate,
    pub(crate) touching: bool,
    /// Whether it can have only one manifold.
    pub(crate) simple: bool,
    /// Whether its contacts push.
    pub(crate) solved: bool,
}

impl Pair {
    /// Orders pairs by their colliders alone, so that no order depends on what other pairs there have been.
    #[inline(always)]
    pub(crate) fn key([a, b]: [u32; 2]) -> u64 {
        (u64::from(a.min(b)) << 32) | u64::from(a.max(b))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Pairs {
    pub(crate) records: Vec<Pair>,
    pub(crate) pool: IndexPool,
    /// For each collider, its pairs: twice the pair's index, plus one if the collider has the higher index.
    pub(crate) of_collider: Lists,
    pub(crate) scouts: Vec<Watch>,
    pub(crate) contacts: Contacts,
    /// Pairs that the next detection must look at even if their bodies sleep.
    pub(crate) poked: DenseSet,
    /// Dynamic bodies that are asleep and must wake.
    pub(crate) disturbed: DenseSet,
    /// Manifolds that need a response.
    pub(crate) unanswered: DenseSet,
    /// Manifolds for the solver to take on, in order.
    pub(crate) unlinked: Vec<u32>,
    /// The links of manifolds that the solver must give up.
    pub(crate) released: Vec<Link>,
}

impl Pairs {
    /// The pairs of one collider.
    #[inline]
    pub(crate) fn of(&self, collider: u32) -> impl Iterator<Item = u32> + Clone {
        self.of_collider.members(collider).map(|member| member / 2)
    }

    /// Calls `visit` with each pair of a collider. It may remove that pair.
    #[inline]
    pub(crate) fn for_each_of(&mut self, collider: u32, mut visit: impl FnMut(&mut Self, u32)) {
        let mut cursor = self.of_collider.cursor(collider);
        while let Some(member) = cursor.next(&self.of_collider) {
            visit(self, member / 2);
        }
    }

    pub(crate) fn exists(&self, [a, b]: [u32; 2]) -> bool {
        let fewer = if self.of_collider.count(a) < self.of_collider.count(b) { a } else { b };
        self.of(fewer).any(|pair| Pair::key(self.records[pair as usize].colliders) == Pair::key([a, b]))
    }

    /// Adds a pair, the lower index first, that is not kept until it has been filtered.
    #[inline]
    pub(crate) fn insert(&mut self, ends: [u32; 2]) -> u32 {
        let index = self.pool.take();
        let (flags, fate) = (PairFlags::empty(), Fate::Suppressed);
        let pair = Pair {
            colliders: ends,
            manifold: NONE,
            scout: NONE,
            flags,
            fate,
            touching: false,
            simple: true,
            solved: false,
        };
        put(&mut self.records, index, pair);
        self.poked.provide_for(index);
        reserve_total(&mut self.scouts, self.records.len());
        self.of_collider.push(ends[0], 2 * index);
        self.of_collider.push(ends[1], 2 * index + 1);
        index
    }

    #[inline]
    pub(crate) fn remove(&mut self, index: u32, colliders: &Colliders) {
        self.set_touching(index, false, colliders);
        self.drop_manifolds(index);
        self.drop_scout(index);
        self.poked.remove(index);
        let [a, b] = self.records[index as usize].colliders;
        self.of_collider.remove(a.min(b), 2 * index);
        self.of_collider.remove(a.max(b), 2 * index + 1);
        self.pool.give_back(index);
    }

    /// Starts a pair's detection afresh, after its shapes, bodies or flags have changed. Its touch state stays.
    #[inline]
    pub(crate) fn rebuild(&mut self, index: u32, colliders: &Colliders) {
        self.drop_manifolds(index);
        self.drop_scout(index);
        let pair = &mut self.records[index as usize];
        pair.colliders = colliders.ordered(pair.colliders);
        let [first, second] = pair.colliders.map(|collider| colliders.entry(collider).kind);
        pair.simple = first < Kind::Pieces && (second < Kind::Pieces || second == Kind::Plane);
        pair.solved = pair.flags.contains(PairFlags::CONTACT_DEFAULT)
            && colliders.owner_of(pair.colliders[0]).kind == BodyKind::Dynamic;
        self.poke(index, colliders);
    }

    /// Has the next detection look at a pair even if its bodies sleep.
    #[inline]
    pub(crate) fn poke(&mut self, index: u32, colliders: &Colliders) {
        if !self.records[index as usize].colliders.iter().any(|&collider| colliders.awake.contains(collider)) {
            self.poked.insert(index);
        }
        self.update_activity(index, colliders);
    }

    /// Has a pair tested when it is next active, whatever its slack.
    pub(crate) fn invalidate(&mut self, index: u32, colliders: &Colliders) {
        let (pair, watch) = (self.records[index as usize], self.new_watch(index, colliders));
        if pair.scout != NONE {
            self.scouts[pair.scout as usize] = watch;
        } else if pair.simple && pair.manifold != NONE {
            let position = self.contacts.position(pair.manifold);
            self.contacts.watches[position] = watch;
        }
    }

    /// Calls `edit` on each manifold of a pair, with its id.
    #[inline]
    pub(crate) fn for_each_manifold(&mut self, index: u32, mut edit: impl FnMut(&mut Self, u32)) {
        let mut id = self.records[index as usize].manifold;
        while id != NONE {
            let next = self.contacts.next(id);
            edit(self, id);
            id = next;
        }
    }

    /// Puts a pair's watch and manifolds where its activity says that they belong.
    #[inline]
    pub(crate) fn update_activity(&mut self, index: u32, colliders: &Colliders) {
        let pair = self.records[index as usize];
        let active =
            pair.colliders.iter().any(|&collider| colliders.awake.contains(collider)) || self.poked.contains(index);
        self.for_each_manifold(index, |pairs, id| pairs.contacts.set_active(id, active));
        let detects = pair.flags.contains(PairFlags::DETECT_DISCRETE_CONTACT);
        if !(active && detects) || pair.simple && pair.manifold != NONE {
            self.drop_scout(index);
        } else if pair.scout == NONE {
            self.add_scout(&self.new_watch(index, colliders));
        }
    }

    #[inline]
    pub(crate) fn set_touching(&mut self, index: u32, touching: bool, colliders: &Colliders) {
        if self.records[index as usize].touching != touching {
            self.records[index as usize].touching = touching;
            self.disturb_if_solved(index, colliders);
        }
    }

    #[inline]
    pub(crate) fn disturb_if_solved(&mut self, index: u32, colliders: &Colliders) {
        if self.records[index as usize].solved {
            self.disturb(index, colliders);
        }
    }

    /// Asks for a pair's sleeping bodies to be woken.
    #[inline]
    pub(crate) fn disturb(&mut self, index: u32, colliders: &Colliders) {
        for collider in self.records[index as usize].colliders {
            if !colliders.awake.contains(collider) && colliders.owner_of(collider).kind == BodyKind::Dynamic {
                self.disturbed.insert(colliders.body_of(collider));
            }
        }
    }

    /// Adds an active manifold that is in no chain yet, and returns its id.
    #[inline]
    pub(crate) fn add_manifold(&mut self, manifold: &Manifold, watch: &Watch, colliders: &Colliders) -> u32 {
        let (pair, bodies) = (&self.records[watch.gauge.pair as usize], watch.gauge.bodies);
        let (points, partner) = (manifold.point_count() as u8, colliders.owners[bodies[1] as usize].kind);
        let id =
            self.contacts.insert(manifold, Link { bodies, serial: 0, colour: Link::UNSOLVED, points, partner }, watch);
        if !pair.simple {
            let position = self.contacts.position(id);
            self.contacts.watches[position].allow(Real::MAX, Vec3::zeros());
        }
        self.unanswered.insert(id);
        let most = self.contacts.links.len();
        reserve_total(&mut self.unlinked, most);
        reserve_total(&mut self.released, most);
        if pair.solved {
            self.unlinked.push(id);
        }
        id
    }

    #[inline]
    pub(crate) fn remove_manifold(&mut self, id: u32) {
        self.unanswered.remove(id);
        let link = self.contacts.remove(id);
        if link.is_solved() {
            self.released.push(link);
        }
    }

    #[inline]
    pub(crate) fn drop_manifolds(&mut self, index: u32) {
        self.for_each_manifold(index, Self::remove_manifold);
        self.records[index as usize].manifold = NONE;
    }

    #[inline]
    pub(crate) fn add_scout(&mut self, watch: &Watch) {
        self.records[watch.gauge.pair as usize].scout = self.scouts.len() as u32;
        self.scouts.push(*watch);
    }

    #[inline]
    pub(crate) fn drop_scout(&mut self, index: u32) {
        let place = std::mem::replace(&mut self.records[index as usize].scout, NONE);
        if place != NONE {
            self.scouts.swap_remove(place as usize);
            if let Some(moved) = self.scouts.get(place as usize) {
                self.records[moved.gauge.pair as usize].scout = place;
            }
        }
    }

    #[inline]
    fn new_watch(&self, index: u32, colliders: &Colliders) -> Watch {
        let ends = self.records[index as usize].colliders;
        Watch::new(index, ends, ends.map(|collider| colliders.body_of(collider)), colliders.entry(ends[0]).reach)
    }
}
