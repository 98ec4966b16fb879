//! Touch state, and the notes that the step's reports are made from.
//!
//! **Between sweeps, a touch begins and ends only here**, which is why found and lost alternate under any edits (rule R9). A loss is
//! written down whole at once, since its shapes may be gone by the time that it is reported.

use carom_core::{BodyId, BodyTag, NONE, ShapeTag};
use carom_events::ContactEvents;
use carom_filter::PairFlags;
use carom_math::Real;

use super::impacts::Swept;
use super::{Pair, Pairs, SweptEntry, SweptImpact};
use crate::colliders::Colliders;

/// What ended a touch. Entries are reported in this order (rule R4).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Edit,
    Discrete,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Touch {
    /// The step in which it began.
    pub(crate) found_in: u32,
    /// A step in which a threshold that persists goes unreported (rule F44).
    pub(crate) muted_in: u32,
    /// Matches its [`Listing`], if it has one. Otherwise 0.
    pub(crate) ticket: u32,
    pub(crate) touching: bool,
    /// Whether the pair has asked to hear of this touch persisting ever since it began (rule F42).
    pub(crate) persists: bool,
    /// Whether its force was above the threshold in its last awake step.
    pub(crate) above: bool,
    pub(crate) swept: Swept,
}

/// A touching pair that may have something to report in each step. The lower body handle is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Listing {
    pub(crate) bodies: [BodyId; 2],
    pub(crate) pair: u32,
    pub(crate) ticket: u32,
}

/// The end of a contact. The lower body handle is first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Loss {
    pub(crate) bodies: [BodyTag; 2],
    pub(crate) shapes: [ShapeTag; 2],
    pub(crate) phase: Phase,
    /// Empty if it matters only to the flags of its bodies' other entries.
    pub(crate) events: ContactEvents,
}

impl Loss {
    #[inline(always)]
    pub(crate) fn ids(&self) -> [BodyId; 2] {
        self.bodies.map(|body| body.id())
    }
}

/// A trigger's touch that began or ended. The trigger is first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    pub(crate) bodies: [BodyTag; 2],
    pub(crate) shapes: [ShapeTag; 2],
    pub(crate) found: bool,
    /// Its place in the order of time.
    pub(crate) order: u32,
}

/// What has happened to touches since the last report.
#[derive(Debug, Default)]
pub(crate) struct Journal {
    /// Counts steps. It is never 0 during one.
    pub(crate) step: u32,
    pub(crate) arrivals: Vec<Listing>,
    pub(crate) losses: Vec<Loss>,
    pub(crate) crossings: Vec<Crossing>,
    pub(crate) swept: Vec<SweptEntry>,
    pub(crate) impacts: Vec<SweptImpact>,
    /// Those whose touch a sweep has had to do with.
    pub(super) swept_pairs: Vec<u32>,
    last_ticket: u32,
}

carom_core::clone_reusing_memory!(Journal {
    step,
    arrivals,
    losses,
    crossings,
    swept,
    impacts,
    swept_pairs,
    last_ticket
});

/// The next number of a count that goes round and skips 0.
fn after(number: u32) -> u32 {
    number.checked_add(1).unwrap_or(1)
}

impl Journal {
    pub(crate) fn begin_step(&mut self) {
        self.step = after(self.step);
    }

    /// The normal impulse of a swept entry, if it counts towards a threshold (rule R17).
    pub(crate) fn threshold_load(&self, entry: &SweptEntry, pairs: &[Pair]) -> Real {
        let counts = pairs[entry.pair as usize].flags.intersects(PairFlags::THRESHOLDS);
        self.impacts.get(entry.impact as usize).filter(|_| counts).map_or(0.0, |impact| impact.normal_impulse)
    }
}

impl Pair {
    /// Whether it may have an event in a step in which its touch neither begins nor ends.
    #[inline(always)]
    pub(crate) fn reports_each_step(&self) -> bool {
        self.touch.persists || self.flags.intersects(PairFlags::THRESHOLDS)
    }
}

impl Pairs {
    #[inline]
    pub(crate) fn begin_touch(&mut self, index: u32, colliders: &Colliders) {
        let pair = &mut self.records[index as usize];
        if pair.touch.touching {
            return;
        }
        let persists = pair.flags.contains(PairFlags::NOTIFY_TOUCH_PERSISTS);
        pair.touch = Touch { found_in: self.journal.step, touching: true, persists, ..Touch::default() };
        let (flags, is_trigger) = (pair.flags, pair.trigger != NONE);
        self.disturb_if_solved(index, colliders);
        if flags == PairFlags::CONTACT_DEFAULT {
            return;
        }
        if flags.contains(PairFlags::NOTIFY_TOUCH_FOUND) {
            if is_trigger { self.note_crossing(index, true, colliders) } else { self.list(index, colliders) }
        }
        self.update_listings(index, colliders);
    }

    /// Ends a touch, if there is one, under the flags that the pair has now.
    #[inline]
    pub(crate) fn end_touch(&mut self, index: u32, phase: Phase, colliders: &Colliders) {
        let touch = std::mem::take(&mut self.records[index as usize].touch);
        if !touch.touching {
            return;
        }
        self.unsettle(index);
        self.disturb_if_solved(index, colliders);
        self.modifiable.remove(index);
        self.drop_modified(index);

        let pair = &self.records[index as usize];
        let mut happened = ContactEvents::TOUCH_LOST;
        happened.set(ContactEvents::THRESHOLD_FORCE_LOST, touch.above);
        let events = happened & pair.flags.into();
        if pair.trigger != NONE {
            if !events.is_empty() {
                self.note_crossing(index, false, colliders);
            }
        } else if !events.is_empty() || phase == Phase::Discrete && !colliders.are_alone(pair.colliders) {
            let (bodies, shapes) = colliders.tags(colliders.by_body(pair.colliders));
            self.journal.losses.push(Loss { bodies, shapes, phase, events });
        }
    }

    /// Puts a touching pair on the lists that are walked in each step, or takes it off, as its flags and bodies say.
    #[inline]
    pub(crate) fn update_listings(&mut self, index: u32, colliders: &Colliders) {
        let pair = &self.records[index as usize];
        let awake = pair.trigger == NONE && pair.has_awake_body(colliders);
        if awake && pair.is_modifiable() {
            self.modifiable.insert(index);
        } else {
            self.modifiable.remove(index);
        }
        // The report takes a pair off its list when it finds that the pair has no more to say.
        if awake && pair.reports_each_step() {
            self.list(index, colliders);
        }
    }

    /// Has the next report look at the pair afresh. It must follow any change to what a report says of the pair.
    #[inline(always)]
    pub(crate) fn unsettle(&mut self, index: u32) {
        self.contacts.vouch(self.records[index as usize].manifold, 0);
    }

    /// Whether a listing still stands: its touch has not ended, and it has more to say.
    #[inline(always)]
    pub(crate) fn is_listed(&self, listing: &Listing) -> bool {
        self.records[listing.pair as usize].touch.ticket == listing.ticket
    }

    fn list(&mut self, index: u32, colliders: &Colliders) {
        let (pair, journal) = (&mut self.records[index as usize], &mut self.journal);
        if pair.touch.ticket == 0 {
            journal.last_ticket = after(journal.last_ticket);
            pair.touch.ticket = journal.last_ticket;
            let bodies = colliders.bodies_of(pair.colliders);
            journal.arrivals.push(Listing { bodies, pair: index, ticket: journal.last_ticket });
        }
    }

    pub(super) fn note_crossing(&mut self, index: u32, found: bool, colliders: &Colliders) {
        let Pair { colliders: [a, b], trigger, .. } = self.records[index as usize];
        let (bodies, shapes) = colliders.tags([trigger, a ^ b ^ trigger]);
        self.journal.crossings.push(Crossing { bodies, shapes, found, order: self.journal.crossings.len() as u32 });
    }
}
