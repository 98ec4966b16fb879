//! The pair table: one record for every two colliders whose boxes overlap, kept or not.
//!
//! A pair is *active* while a body of it is awake, or for one detection after an edit. **An active pair that detects
//! has exactly one live watch**: beside its manifold if it is simple and has one, and otherwise among the scouts. An
//! inactive pair is in no list that a step walks.

mod fetch;
mod impacts;
mod manifolds;
mod newcomer;
mod touch;

use carom_core::manifold::ConstraintEdge;
use carom_core::{BodyKind, DenseSet, IndexPool, LinkedLists, NONE, put};
use carom_filter::{FilterPair, PairFlags};
use carom_tasks::reserve_total;

pub use self::impacts::SweptImpact;
pub(crate) use self::impacts::{Partings, SweptEntry};
pub(crate) use self::newcomer::Newcomer;
pub(crate) use self::touch::{Crossing, Journal, Listing, Loss, Phase, Touch};
use crate::colliders::{Colliders, Kind};
use crate::contacts::Contacts;
use crate::watch::Watch;

/// What filtering made of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Fate {
    Kept,
    Suppressed,
    Killed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    /// In the order of [`Colliders::ordered`].
    pub(crate) colliders: [u32; 2],
    /// The id of its first manifold, as detected.
    pub(crate) manifold: u32,
    /// The id of the first of the manifolds that the modifier made of those. They are solved and reported instead.
    pub(crate) modified: u32,
    /// The step in which it last did so.
    pub(crate) modified_in: u32,
    /// Its place among the scouts.
    pub(crate) scout: u32,
    /// The collider that was a trigger when it was last filtered.
    pub(crate) trigger: u32,
    pub(crate) touch: Touch,
    /// Empty unless it is kept.
    pub(crate) flags: PairFlags,
    pub(crate) fate: Fate,
    /// Whether it can have only one manifold.
    pub(crate) simple: bool,
    /// Whether its contacts push.
    pub(crate) solved: bool,
}

impl Pair {
    /// One that is not kept until it has been filtered.
    #[inline(always)]
    pub(crate) fn new(colliders: [u32; 2]) -> Self {
        Self {
            colliders,
            manifold: NONE,
            modified: NONE,
            modified_in: 0,
            scout: NONE,
            trigger: NONE,
            touch: Touch::default(),
            flags: PairFlags::empty(),
            fate: Fate::Suppressed,
            simple: true,
            solved: false,
        }
    }

    /// Works out what follows from its colliders and its flags.
    #[inline(always)]
    fn classify(&mut self, colliders: &Colliders) {
        self.colliders = colliders.ordered(self.colliders);
        let [first, second] = self.colliders.map(|collider| colliders.entry(collider).kind);
        self.simple = first < Kind::Pieces && (second < Kind::Pieces || second == Kind::Plane);
        self.solved = self.flags.contains(PairFlags::CONTACT_DEFAULT)
            && self.trigger == NONE
            && colliders.owner_of(self.colliders[0]).kind == BodyKind::Dynamic;
    }

    /// Orders pairs by their colliders alone, so that no order depends on what other pairs there have been.
    #[inline(always)]
    pub(crate) fn key([a, b]: [u32; 2]) -> u64 {
        (u64::from(a.min(b)) << 32) | u64::from(a.max(b))
    }

    #[inline(always)]
    pub(crate) fn is_modifiable(&self) -> bool {
        self.flags.contains(PairFlags::MODIFY_CONTACTS) && self.trigger == NONE
    }

    /// The first of the manifolds that are solved and reported.
    #[inline(always)]
    pub(crate) fn in_force(&self) -> u32 {
        if self.is_modifiable() { self.modified } else { self.manifold }
    }

    #[inline(always)]
    pub(crate) fn has_awake_body(&self, colliders: &Colliders) -> bool {
        colliders.awake.contains(self.colliders[0]) || colliders.awake.contains(self.colliders[1])
    }
}

#[derive(Debug, Default)]
pub(crate) struct Pairs {
    pub(crate) records: Vec<Pair>,
    /// By pair, its colliders again, to be scanned quickly. Both are `NONE` while the record is vacant.
    pub(crate) ends: Vec<[u32; 2]>,
    pub(crate) pool: IndexPool,
    /// For each collider, its pairs: twice the pair's index, plus one if the collider has the higher index.
    pub(crate) of_collider: LinkedLists,
    pub(crate) scouts: Vec<Watch>,
    pub(crate) contacts: Contacts,
    pub(crate) journal: Journal,
    /// Pairs that the next detection must look at even if their bodies sleep.
    pub(crate) poked: DenseSet,
    /// Touching pairs with an awake body, for the contact modifier.
    pub(crate) modifiable: DenseSet,
    /// By pair, those that the filter callback tracks, as it found them. It is no longer than it has to be.
    pub(crate) tracked: Vec<Option<FilterPair>>,
    /// Tracked pairs that have gone, for the callback to hear of.
    pub(crate) untracked: Vec<FilterPair>,
    /// Dynamic bodies that are asleep and must wake.
    pub(crate) disturbed: DenseSet,
    /// Manifolds that need a response.
    pub(crate) unanswered: DenseSet,
    /// Manifolds for the solver to take on, in order.
    pub(crate) unlinked: Vec<u32>,
    /// The links of manifolds that the solver must give up.
    pub(crate) released: Vec<ConstraintEdge>,
}

carom_core::clone_reusing_memory!(Pairs {
    records,
    ends,
    pool,
    of_collider,
    scouts,
    contacts,
    journal,
    poked,
    modifiable,
    tracked,
    untracked,
    disturbed,
    unanswered,
    unlinked,
    released
});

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

    /// The pairs between two bodies. It looks through those of the body that seems to have the fewer.
    pub(crate) fn between(&self, mut bodies: [u32; 2], colliders: &Colliders) -> impl Iterator<Item = u32> {
        let of_body = &colliders.of_body;
        let guess = |body: u32| {
            of_body.members(body).next().map_or(0, |first| of_body.count(body) * (1 + self.of_collider.count(first)))
        };
        bodies.sort_unstable_by_key(|&body| guess(body));
        let own = of_body.members(bodies[0]).flat_map(|collider| self.of(collider));
        own.filter(move |&index| {
            self.records[index as usize].colliders.iter().any(|&end| colliders.body_of(end) == bodies[1])
        })
    }

    pub(crate) fn find(&self, [a, b]: [u32; 2]) -> Option<u32> {
        let fewer = if self.of_collider.count(a) < self.of_collider.count(b) { a } else { b };
        self.of(fewer).find(|&pair| Pair::key(self.records[pair as usize].colliders) == Pair::key([a, b]))
    }

    /// Makes room for this many pairs in all. Room that is never written is not resident.
    pub(crate) fn expect(&mut self, pairs: usize) {
        reserve_total(&mut self.records, pairs);
        reserve_total(&mut self.ends, pairs);
        reserve_total(&mut self.scouts, pairs);
        self.of_collider.reserve_members(2 * self.records.capacity());
        self.contacts.expect(pairs);
    }

    /// Adds a pair that has no watch or manifold.
    #[inline(always)]
    pub(crate) fn insert(&mut self, pair @ Pair { colliders: [a, b], .. }: Pair) -> u32 {
        let (index, ends) = (self.pool.take(), [a.min(b), a.max(b)]);
        put(&mut self.records, index, pair);
        self.poked.grow_for(index);
        put(&mut self.ends, index, ends);
        self.of_collider.push(ends[0], 2 * index);
        self.of_collider.push(ends[1], 2 * index + 1);
        index
    }

    #[inline]
    pub(crate) fn remove(&mut self, index: u32, phase: Phase, colliders: &Colliders) {
        self.end_touch(index, phase, colliders);
        self.untrack(index);
        self.drop_manifolds(index);
        self.drop_scout(index);
        self.poked.remove(index);
        let [a, b] = std::mem::replace(&mut self.ends[index as usize], [NONE; 2]);
        self.of_collider.remove(a, 2 * index);
        self.of_collider.remove(b, 2 * index + 1);
        self.pool.release(index);
    }

    /// Stops the filter callback's tracking of a pair, and sees that it is told.
    #[inline]
    pub(crate) fn untrack(&mut self, index: u32) {
        if let Some(pair) = self.tracked.get_mut(index as usize).and_then(Option::take) {
            self.untracked.push(pair);
        }
    }

    /// Starts a pair's detection afresh, after its shapes, bodies or flags have changed. Its touch state stays.
    #[inline]
    pub(crate) fn rebuild(&mut self, index: u32, colliders: &Colliders) {
        self.drop_manifolds(index);
        self.drop_scout(index);
        self.records[index as usize].classify(colliders);
        self.poke(index, colliders);
    }

    /// Has the next detection look at a pair even if its bodies sleep.
    #[inline]
    pub(crate) fn poke(&mut self, index: u32, colliders: &Colliders) {
        if !self.records[index as usize].has_awake_body(colliders) {
            self.poked.insert(index);
        }
        self.update_activity(index, colliders);
    }

    /// Has a pair tested when it is next active, whatever its slack.
    pub(crate) fn invalidate(&mut self, index: u32, colliders: &Colliders) {
        let (pair, watch) = (self.records[index as usize], self.new_watch(index, colliders));
        if pair.scout != NONE {
            self.scouts[pair.scout as usize] = watch;
        }
        if let Some(beside) = self.watch_beside(&pair) {
            *beside = if pair.simple { watch } else { watch.idle() };
        }
    }

    /// Puts a pair's watch and manifolds where its activity says that they belong.
    #[inline]
    pub(crate) fn update_activity(&mut self, index: u32, colliders: &Colliders) {
        self.unsettle(index);
        let pair = self.records[index as usize];
        let active = pair.has_awake_body(colliders) || self.poked.contains(index);
        self.for_each_manifold(index, |pairs, id| pairs.contacts.set_active(id, active));
        // A touch that a sweep began goes on by distance (rule R15).
        let detects = pair.touch.touching || pair.flags.contains(PairFlags::DETECT_DISCRETE_CONTACT);
        if !(active && detects) || pair.simple && pair.manifold != NONE {
            // While a pair sleeps, its cache is kept beside its first manifold.
            if let Some((scout, beside)) = self.scouts.get(pair.scout as usize).copied().zip(self.watch_beside(&pair)) {
                beside.cache = scout.cache;
            }
            self.drop_scout(index);
        } else if pair.scout == NONE {
            let cache = self.watch_beside(&pair).map(|beside| beside.cache).unwrap_or_default();
            self.add_scout(&Watch { cache, ..self.new_watch(index, colliders) });
        }
        if pair.touch.touching {
            self.update_listings(index, colliders);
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

    #[inline]
    pub(crate) fn add_scout(&mut self, watch: &Watch) {
        self.records[watch.gauge.pair as usize].scout = self.scouts.len() as u32;
        self.scouts.push(*watch);
    }

    #[inline]
    pub(crate) fn drop_scout(&mut self, index: u32) {
        let place = std::mem::replace(&mut self.records[index as usize].scout, NONE);
        if place != NONE {
            self.prefetch_last_scouts();
            self.scouts.swap_remove(place as usize);
            if let Some(moved) = self.scouts.get(place as usize) {
                self.records[moved.gauge.pair as usize].scout = place;
            }
        }
    }

    #[inline]
    pub(crate) fn watch_beside(&mut self, pair: &Pair) -> Option<&mut Watch> {
        let position = (pair.manifold != NONE).then(|| self.contacts.position(pair.manifold))?;
        Some(&mut self.contacts.watches[position])
    }

    #[inline]
    pub(crate) fn new_watch(&self, index: u32, colliders: &Colliders) -> Watch {
        let ends = self.records[index as usize].colliders;
        Watch::new(index, ends, ends.map(|collider| colliders.body_of(collider)), colliders.entry(ends[0]).reach)
    }
}
