//! Turns the journal of touches, and the solver's impulses, into the step's events.
//!
//! The pairs that may report are kept in one list, sorted by bodies and then by shapes, and each step's newcomers are
//! merged into it. So the work follows the pairs that asked, and **the order depends on handles alone**.

mod body_pair;
mod contact;

use carom_core::{BodyId, BodyKind, Handle, Placement, Velocity};
use carom_events::{Events, TriggerEvent, TriggerFlags};
use carom_filter::PairFlags;
use carom_math::{Pose, Real};
use carom_tasks::reserve_total;

use self::body_pair::{BodyPair, Happening};
pub use self::contact::Contact;
use crate::Motion;
use crate::collider::Colliders;
use crate::pairs::{Journal, Listing, Loss, Pairs};

/// What the extra data of a report needs to know of a body, beyond the [`Motion`] that the step began with.
pub trait BodyDetails {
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
    listed: Vec<Listing>,
    merged: Vec<Listing>,
    happenings: Vec<Happening>,
    /// By body, the load from all static bodies. All zero between steps.
    static_loads: Vec<Real>,
}

fn ids(loss: &Loss) -> [BodyId; 2] {
    loss.bodies.map(|body| body.id())
}

impl Reporting {
    pub(crate) fn report(
        &mut self,
        pairs: &mut Pairs,
        colliders: &Colliders,
        motion: &Motion<'_>,
        details: &dyn BodyDetails,
    ) {
        self.report_crossings(&mut pairs.journal, colliders);
        self.merge_arrivals(pairs);
        if self.pools_static {
            self.pool_static_loads(pairs, colliders, motion.placements);
        }
        let mut all_losses = std::mem::take(&mut pairs.journal.losses);
        all_losses.sort_unstable_by_key(|loss| (ids(loss), loss.phase, loss.shapes.map(|shape| shape.id())));

        let (mut listed, mut losses) = (&self.listed[..], &all_losses[..]);
        while let Some(bodies) = match (listed.first(), losses.first()) {
            (Some(listing), Some(loss)) => Some(listing.bodies.min(ids(loss))),
            (listing, loss) => listing.map(|listing| listing.bodies).or(loss.map(ids)),
        } {
            let (own_listed, own_losses);
            (own_listed, listed) =
                listed.split_at(listed.iter().take_while(|listing| listing.bodies == bodies).count());
            (own_losses, losses) = losses.split_at(losses.iter().take_while(|loss| ids(loss) == bodies).count());
            let static_loads = self.pools_static.then_some(&self.static_loads[..]);
            let group = BodyPair { bodies, listed: own_listed, losses: own_losses, colliders, motion };
            group.decide(pairs, static_loads, &mut self.happenings);
            group.write(pairs, &self.happenings, details, &mut self.events);
        }

        for listing in self.listed.iter().filter(|_| self.pools_static) {
            listing.bodies.iter().for_each(|body| self.static_loads[body.index() as usize] = 0.0);
        }
        all_losses.clear();
        pairs.journal.losses = all_losses;
    }

    fn report_crossings(&mut self, journal: &mut Journal, colliders: &Colliders) {
        journal.crossings.sort_unstable_by_key(|crossing| (crossing.shapes.map(|shape| shape.id()), crossing.found));
        for crossing in journal.crossings.drain(..) {
            let flags = TriggerFlags::from_bits_retain(colliders.gone_bits(crossing.shapes));
            self.events.push_trigger(TriggerEvent::new(crossing.bodies, crossing.shapes, crossing.found, flags));
        }
    }

    /// Adds the newcomers to the list, and drops those whose touch has ended or who have no more to say.
    fn merge_arrivals(&mut self, pairs: &mut Pairs) {
        let (Self { listed, merged, .. }, Pairs { records, journal, contacts, .. }) = (self, pairs);
        if !journal.arrivals.is_empty() || !journal.losses.is_empty() {
            // Each touch has a manifold, so with this room the lists grow only when that count passes its peak.
            [&mut *listed, &mut *merged, &mut journal.arrivals]
                .into_iter()
                .for_each(|list| reserve_total(list, contacts.most));
            reserve_total(&mut journal.losses, contacts.most);
        }
        let is_live = |listing: &Listing| records[listing.pair as usize].touch.ticket == listing.ticket;
        journal.arrivals.retain(is_live);
        journal.arrivals.sort_unstable();
        let mut arrivals = journal.arrivals.drain(..).peekable();
        for listing in listed.drain(..).filter(is_live) {
            while let Some(arrival) = arrivals.next_if(|arrival| *arrival < listing) {
                merged.push(arrival);
            }
            merged.push(listing);
        }
        merged.extend(arrivals);
        std::mem::swap(listed, merged);
    }

    fn pool_static_loads(&mut self, pairs: &Pairs, colliders: &Colliders, placements: &[Placement]) {
        self.static_loads.resize(colliders.owners.len(), 0.0);
        for listing in &self.listed {
            let pair = &pairs.records[listing.pair as usize];
            if pair.flags.intersects(PairFlags::THRESHOLDS)
                && colliders.owner_of(pair.colliders[1]).kind == BodyKind::Static
            {
                let body = colliders.body_of(pair.colliders[0]);
                self.static_loads[body as usize] +=
                    Contact::new(pair, body, &pairs.contacts, colliders, placements).load();
            }
        }
    }
}
