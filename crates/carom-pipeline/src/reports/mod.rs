//! Turns the journal of touches, and the solver's impulses, into the step's events.
//!
//! Only the pairs that may report are on the roll, which is sorted. So the work follows the pairs that asked, and
//! **the order depends on handles alone**.

mod body_pair;
mod brief;
mod contact;
mod readings;
mod roll;
mod shard;
mod swept;

use carom_core::{BodyKind, Handle, Placement, Velocity};
use carom_events::{Events, TriggerEvent, TriggerFlags};
use carom_filter::PairFlags;
use carom_math::Pose;
use carom_simd::SimdLevel;
use carom_tasks::{Executor, for_each, reserve_total};

pub use self::contact::Contact;
use self::shard::Shard;
use crate::Motion;
use crate::colliders::Colliders;
use crate::pairs::{Journal, Pairs};

/// What the extra data of a report needs to know of a body, beyond the [`Motion`] that the step began with.
pub trait BodyDetails: Sync {
    /// The body's own frame in the world, as the step began.
    fn pose(&self, body: u32) -> Pose;

    /// Its velocity after the solver.
    fn solved_velocity(&self, body: u32) -> Velocity;
}

#[derive(Debug, Default)]
pub(crate) struct Reporting {
    pub(crate) events: Events,
    /// Whether all static bodies count as one towards a force threshold (rule R18).
    pub(crate) pools_static: bool,
    shards: Vec<Shard>,
    /// By body, the load from all static bodies. All zero between steps. In double precision, so that the order in
    /// which they are added does not show.
    static_loads: Vec<f64>,
}

carom_core::clone_reusing_memory!(Reporting { events, pools_static, shards } scratch { static_loads });

/// All that reports are made from.
struct Sources<'a> {
    simd: SimdLevel,
    pairs: &'a Pairs,
    colliders: &'a Colliders,
    motion: &'a Motion<'a>,
    details: &'a dyn BodyDetails,
    static_loads: Option<&'a [f64]>,
}

impl Reporting {
    pub(crate) fn report(
        &mut self,
        (executor, simd): (&dyn Executor, SimdLevel),
        pairs: &mut Pairs,
        colliders: &Colliders,
        motion: &Motion<'_>,
        details: &dyn BodyDetails,
    ) {
        self.report_crossings(&mut pairs.journal, colliders);
        pairs.journal.arrivals.sort_unstable();
        pairs.journal.losses.sort_unstable_by_key(|loss| (loss.ids(), loss.phase, loss.shapes.map(|shape| shape.id())));
        pairs.journal.swept.sort_unstable_by_key(|entry| (entry.bodies, entry.order));
        if self.pools_static {
            self.pool_static_loads(pairs, colliders, motion.placements);
        }

        shard::balance(&mut self.shards, executor.threads(), pairs, colliders);
        let static_loads = self.pools_static.then_some(&self.static_loads[..]);
        let sources = Sources { simd, pairs, colliders, motion, details, static_loads };
        let sections = self.events.sections_mut(self.shards.len());
        for_each(executor, (&mut self.shards[..], sections), 1, |_, (shards, sections)| {
            shards.iter_mut().zip(sections).for_each(|(shard, section)| shard.report(&sources, section));
        });

        for shard in &mut self.shards {
            shard.updates.drain(..).for_each(|update| update.apply(pairs));
        }
        if self.pools_static {
            let listed = self.shards.iter().flat_map(|shard| shard.roll.listings()).map(|listing| listing.bodies);
            let bodies = listed.chain(pairs.journal.swept.iter().map(|entry| entry.bodies)).flatten();
            bodies.for_each(|body| self.static_loads[body.index() as usize] = 0.0);
        }
        if !pairs.journal.losses.is_empty() {
            // Each touch had a manifold, so with this room the list grows only when that count passes its peak.
            reserve_total(&mut pairs.journal.losses, pairs.contacts.most);
        }
        pairs.journal.arrivals.clear();
        pairs.journal.losses.clear();
    }

    fn report_crossings(&mut self, journal: &mut Journal, colliders: &Colliders) {
        journal.crossings.sort_unstable_by_key(|crossing| (crossing.shapes.map(|shape| shape.id()), crossing.order));
        for crossing in journal.crossings.drain(..) {
            let flags = TriggerFlags::from_bits_retain(colliders.gone_bits(crossing.shapes));
            self.events.push_trigger(TriggerEvent::new(crossing.bodies, crossing.shapes, crossing.found, flags));
        }
    }

    fn pool_static_loads(&mut self, pairs: &Pairs, colliders: &Colliders, placements: &[Placement]) {
        self.static_loads.resize(colliders.owners.len(), 0.0);
        for entry in &pairs.journal.swept {
            let ends = pairs.records[entry.pair as usize].colliders;
            if colliders.owner_of(ends[1]).kind == BodyKind::Static {
                self.static_loads[colliders.body_of(ends[0]) as usize] +=
                    f64::from(pairs.journal.threshold_load(entry, &pairs.records));
            }
        }
        let old = self.shards.iter().flat_map(|shard| shard.roll.listings());
        for listing in old.chain(pairs.journal.arrivals.iter().copied()).filter(|listing| pairs.is_listed(listing)) {
            let pair = &pairs.records[listing.pair as usize];
            if pair.flags.intersects(PairFlags::THRESHOLDS)
                && colliders.owner_of(pair.colliders[1]).kind == BodyKind::Static
            {
                let body = colliders.body_of(pair.colliders[0]);
                self.static_loads[body as usize] +=
                    f64::from(Contact::new(pair, body, &pairs.contacts, colliders, placements).load());
            }
        }
    }
}
