//! Turns the journal of touches, and the solver's impulses, into the step's events.
//!
//! Only the pairs that ask for events are on the report list, which is sorted. So the work is in proportion to those
//! pairs, and **the order of the events depends on handles alone**. The list is cut into [shards](shard), one for each
//! thread, and each shard writes its reports to its own [`ReportBuffer`](carom_events::ReportBuffer).

mod body_pair;
mod cached;
mod contact;
mod list;
mod patches;
mod shard;
mod sources;
mod swept;

use carom_core::{BodyKind, Handle};
use carom_events::{Events, TriggerEvent, TriggerFlags};
use carom_filter::PairFlags;
use carom_math::Real;
use carom_simd::SimdLevel;
use carom_tasks::{Executor, for_each, reserve_total};

pub use self::contact::Contact;
use self::shard::Shard;
pub use self::sources::BodyDetails;
use self::sources::ReportSources;
use crate::colliders::{ColliderSet, Scene};
use crate::pairs::{LossCause, PairTable, TouchJournal};

/// Owns the last step's events, and the list of the pairs that report.
#[derive(Debug, Default)]
pub struct Reporter {
    pub(crate) events: Events,
    pool_static_forces: bool,
    shards: Vec<Shard>,
    /// By body, the normal impulse from all static bodies together. It is all zero between steps. It is in double
    /// precision, so that the order of the sum does not show.
    static_impulses: Vec<f64>,
}

carom_core::clone_reusing_memory!(Reporter { events, pool_static_forces, shards } scratch { static_impulses });

impl Reporter {
    /// The events of the last report.
    pub fn events(&self) -> &Events {
        &self.events
    }

    /// The events of the last report, for the caller to add its own to.
    pub fn events_mut(&mut self) -> &mut Events {
        &mut self.events
    }

    /// Sets whether all static bodies count as one towards a force threshold, as in PhysX.
    pub fn set_pool_static_forces(&mut self, pooled: bool) {
        self.pool_static_forces = pooled;
    }

    /// Writes the events of a step of `duration` seconds, and empties the journal of all but its swept impacts.
    pub(crate) fn report(
        &mut self,
        executor: &dyn Executor,
        simd: SimdLevel,
        pairs: &mut PairTable,
        scene: Scene<'_>,
        details: &dyn BodyDetails,
        duration: Real,
    ) {
        let journal = &mut pairs.journal;
        self.report_triggers(journal, scene.colliders);
        let has_news = !(journal.requests.is_empty() && journal.losses.is_empty() && journal.swept.is_empty());
        // The first step makes a shard even so. A snapshot of a world with none would free the memory of one that had some.
        if !has_news && !self.shards.is_empty() && self.shards.iter().all(|shard| shard.list.is_empty()) {
            return;
        }
        journal.requests.sort_unstable();
        journal.losses.sort_unstable_by_key(|loss| {
            (loss.body_ids(), loss.cause != LossCause::Edit, loss.shapes.map(|shape| shape.id()))
        });
        journal.swept.sort_unstable_by_key(|event| (event.bodies, event.order));
        if self.pool_static_forces {
            self.sum_static_impulses(pairs, scene);
        }

        shard::balance(&mut self.shards, executor.threads(), pairs, scene);
        let static_impulses = self.pool_static_forces.then_some(&self.static_impulses[..]);
        let sources = ReportSources { simd, pairs, scene, details, duration, static_impulses };
        let buffers = self.events.buffers_mut(self.shards.len());
        for_each(executor, (&mut self.shards[..], buffers), 1, |_, (shards, buffers)| {
            shards.iter_mut().zip(buffers).for_each(|(shard, buffer)| shard.report(&sources, buffer));
        });

        for shard in &mut self.shards {
            shard.updates.drain(..).for_each(|update| update.apply(pairs));
        }
        if self.pool_static_forces {
            self.clear_static_impulses(&pairs.journal);
        }
        if !pairs.journal.losses.is_empty() {
            // Each lost touch had a manifold, so with this room the list grows only when that count passes its peak.
            reserve_total(&mut pairs.journal.losses, pairs.contacts.peak_count);
        }
        pairs.journal.requests.clear();
        pairs.journal.losses.clear();
    }

    fn report_triggers(&mut self, journal: &mut TouchJournal, colliders: &ColliderSet) {
        journal.trigger_changes.sort_unstable_by_key(|change| (change.shapes.map(|shape| shape.id()), change.order));
        for change in journal.trigger_changes.drain(..) {
            let flags = TriggerFlags::from_bits_retain(colliders.removed_bits(change.shapes));
            self.events.push_trigger(TriggerEvent::new(change.bodies, change.shapes, change.found, flags));
        }
    }

    /// Sums each body's swept and discrete impulses from static bodies, over the pairs that have a threshold flag.
    fn sum_static_impulses(&mut self, pairs: &PairTable, scene: Scene<'_>) {
        self.static_impulses.resize(scene.bodies.infos.len(), 0.0);
        for event in &pairs.journal.swept {
            let [first, second] = pairs.records[event.pair as usize].colliders;
            if scene.parent(second).kind == BodyKind::Static {
                self.static_impulses[scene.body_of(first) as usize] +=
                    f64::from(pairs.journal.threshold_impulse(event, &pairs.records));
            }
        }
        let listed = self.shards.iter().flat_map(|shard| shard.list.requests());
        for request in listed.chain(pairs.journal.requests.iter().copied()).filter(|request| pairs.is_current(request))
        {
            let pair = &pairs.records[request.pair as usize];
            if pair.flags.intersects(PairFlags::THRESHOLDS) && scene.parent(pair.colliders[1]).kind == BodyKind::Static
            {
                let body = scene.body_of(pair.colliders[0]);
                self.static_impulses[body as usize] +=
                    f64::from(Contact::new(pair, body, &pairs.contacts, scene).normal_impulse());
            }
        }
    }

    /// Zeroes the sums again, at a cost in proportion to the pairs that report and not to all bodies.
    fn clear_static_impulses(&mut self, journal: &TouchJournal) {
        let listed = self.shards.iter().flat_map(|shard| shard.list.requests()).map(|request| request.bodies);
        let bodies = listed.chain(journal.swept.iter().map(|event| event.bodies)).flatten();
        bodies.for_each(|body| self.static_impulses[body.index() as usize] = 0.0);
    }
}
