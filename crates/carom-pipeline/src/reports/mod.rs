//! Turns the journal of touches, and the solver's impulses, into the step's events.
//!
//! Only the pairs that may report are on the roll, which is sorted. So the work follows the pairs that asked, and
//! **the order depends on handles alone**.

mod body_pair;
mod brief;
mod contact;
mod readings;
mod roll;

use carom_core::{BodyId, BodyKind, Handle, Placement, Velocity};
use carom_events::{Events, TriggerEvent, TriggerFlags};
use carom_filter::PairFlags;
use carom_math::{Pose, Real};
use carom_simd::SimdLevel;

use self::body_pair::{BodyPair, Happening};
pub use self::contact::Contact;
use self::readings::Readings;
use self::roll::Roll;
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
    roll: Roll,
    happenings: Vec<Happening>,
    readings: Readings,
    /// By body, the load from all static bodies. All zero between steps.
    static_loads: Vec<Real>,
}

fn ids(loss: &Loss) -> [BodyId; 2] {
    loss.bodies.map(|body| body.id())
}

#[inline(always)]
fn by_bodies<'a>(
    mut listed: &'a [Listing],
    mut losses: &'a [Loss],
) -> impl Iterator<Item = ([BodyId; 2], &'a [Listing], &'a [Loss])> {
    std::iter::from_fn(move || {
        let bodies = match (listed.first(), losses.first()) {
            (Some(listing), Some(loss)) => listing.bodies.min(ids(loss)),
            (listing, loss) => listing.map(|listing| listing.bodies).or(loss.map(ids))?,
        };
        let (own_listed, own_losses);
        (own_listed, listed) = listed.split_at(listed.iter().take_while(|listing| listing.bodies == bodies).count());
        (own_losses, losses) = losses.split_at(losses.iter().take_while(|loss| ids(loss) == bodies).count());
        Some((bodies, own_listed, own_losses))
    })
}

impl Reporting {
    pub(crate) fn report(
        &mut self,
        simd: SimdLevel,
        pairs: &mut Pairs,
        colliders: &Colliders,
        motion: &Motion<'_>,
        details: &dyn BodyDetails,
    ) {
        self.report_crossings(&mut pairs.journal, colliders);
        self.roll.begin(pairs);
        if self.pools_static {
            self.pool_static_loads(pairs, colliders, motion.placements);
        }
        let mut all_losses = std::mem::take(&mut pairs.journal.losses);
        all_losses.sort_unstable_by_key(|loss| (ids(loss), loss.phase, loss.shapes.map(|shape| shape.id())));

        let (mut losses, placements) = (&all_losses[..], motion.placements);
        loop {
            let following = self.roll.take_batch(pairs, colliders);
            let batch_losses;
            (batch_losses, losses) =
                losses.split_at(losses.iter().take_while(|loss| following.is_none_or(|next| ids(loss) < next)).count());
            let (batch, readings, mut place) = (self.roll.batch(), &mut self.readings, 0);
            readings.read(simd, batch, &pairs.contacts, placements);
            for (bodies, listed, losses) in by_bodies(batch.listings, batch_losses) {
                self.roll.look_ahead(place, &pairs.contacts, placements);
                let briefs = &batch.briefs[place..place + listed.len()];
                let group = BodyPair { bodies, listed, briefs, losses, colliders, motion, readings, place };
                let static_loads = self.pools_static.then_some(&self.static_loads[..]);
                group.report(pairs, static_loads, details, (&mut self.happenings, &mut self.events));
                place += listed.len();
            }
            if following.is_none() {
                break;
            }
        }

        for listing in self.roll.taken().iter().filter(|_| self.pools_static) {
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

    fn pool_static_loads(&mut self, pairs: &Pairs, colliders: &Colliders, placements: &[Placement]) {
        self.static_loads.resize(colliders.owners.len(), 0.0);
        for listing in self.roll.waiting().filter(|listing| pairs.is_listed(listing)) {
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
