//! The list of the pairs that may report, sorted by bodies and then by shapes.
//!
//! A step reads the last step's list and its own newcomers in order, a batch at a time, and writes the next list.

use carom_core::{BodyId, Handle, Placement};
use carom_simd::prefetch;
use carom_tasks::reserve_total;

use super::brief::Brief;
use crate::collider::Colliders;
use crate::contacts::Contacts;
use crate::pairs::{Listing, Pairs};

/// The pairs are reported about this many at a time, so that what is fetched for them stays in the nearest cache.
const BATCH: usize = 16;

#[derive(Debug, Default)]
struct List {
    listings: Vec<Listing>,
    briefs: Vec<Brief>,
}

#[derive(Debug, Default)]
pub(super) struct Roll {
    last: List,
    next: List,
    /// Sorted with the first to come last.
    arrivals: Vec<Listing>,
    /// How many of the last list have been taken.
    taken: usize,
    /// Where the present batch starts in the next list.
    start: usize,
}

impl Roll {
    pub(super) fn begin(&mut self, pairs: &mut Pairs) {
        std::mem::swap(&mut self.last, &mut self.next);
        self.next.listings.clear();
        self.next.briefs.clear();
        (self.taken, self.start) = (0, 0);
        let (journal, most) = (&mut pairs.journal, pairs.contacts.most);
        if !journal.arrivals.is_empty() || !journal.losses.is_empty() {
            // Each touch has a manifold, so with this room the lists grow only when that count passes its peak.
            for list in [&mut self.last, &mut self.next] {
                reserve_total(&mut list.listings, most);
                reserve_total(&mut list.briefs, most);
            }
            reserve_total(&mut self.arrivals, most);
            reserve_total(&mut journal.arrivals, most);
            reserve_total(&mut journal.losses, most);
        }
        std::mem::swap(&mut self.arrivals, &mut journal.arrivals);
        self.arrivals.sort_unstable_by(|a, b| b.cmp(a));
    }

    /// All that have not been taken yet, whether or not they still stand.
    pub(super) fn waiting(&self) -> impl Iterator<Item = &Listing> {
        self.last.listings[self.taken..].iter().chain(&self.arrivals)
    }

    /// All that have been taken, and still stood then.
    pub(super) fn taken(&self) -> &[Listing] {
        &self.next.listings
    }

    /// Takes the next batch, which splits no pair of bodies. Returns the bodies that the one after it starts with.
    #[inline(always)]
    pub(super) fn take_batch(&mut self, pairs: &Pairs, colliders: &Colliders) -> Option<[BodyId; 2]> {
        let Self { last, next, arrivals, taken, .. } = self;
        self.start = next.listings.len();
        loop {
            // Most of the list goes on as it was, and is copied in runs.
            let room = (self.start + BATCH).saturating_sub(next.listings.len());
            let run = last.listings[*taken..].iter().zip(&last.briefs[*taken..]).take(room);
            let run = run.take_while(|(listing, brief)| {
                pairs.contacts.is_vouched(brief.manifold, listing.ticket)
                    && brief.steady
                    && arrivals.last().is_none_or(|new| listing.bodies < new.bodies)
            });
            let run = *taken..*taken + run.count();
            *taken = run.end;
            next.listings.extend_from_slice(&last.listings[run.clone()]);
            next.briefs.extend_from_slice(&last.briefs[run]);

            let (old, new) = (last.listings.get(*taken), arrivals.last());
            let new = new.filter(|new| old.is_none_or(|old| *new < old));
            let (listing, count) = (*new.or(old)?, next.listings.len());
            if count >= self.start + BATCH && next.listings[count - 1].bodies != listing.bodies {
                return Some(listing.bodies);
            }
            let earlier = last.briefs.get(*taken).filter(|_| new.is_none());
            if new.is_some() {
                arrivals.pop();
            } else {
                *taken += 1;
            }
            if let Some(brief) = earlier.filter(|brief| pairs.contacts.is_vouched(brief.manifold, listing.ticket)) {
                next.listings.push(listing);
                next.briefs.push(Brief { steady: true, ..*brief });
            } else if pairs.is_listed(&listing) {
                next.listings.push(listing);
                next.briefs.push(Brief::of(&listing, pairs, colliders));
            }
        }
    }

    #[inline(always)]
    pub(super) fn batch(&self) -> Batch<'_> {
        Batch { listings: &self.next.listings[self.start..], briefs: &self.next.briefs[self.start..] }
    }

    /// Asks the cache for what the report a batch after the one at `place` will read, and for the place of the manifold
    /// a batch after that. The briefs are the last step's, so a stale one only wastes the hint.
    #[inline(always)]
    pub(super) fn look_ahead(&self, place: usize, contacts: &Contacts, placements: &[Placement]) {
        let Some([near, .., far]) = self.last.briefs.get(self.taken + place..self.taken + place + BATCH) else {
            return;
        };
        contacts.prefetch_position(far.manifold);
        if let Some(manifold) = contacts.try_manifold(near.manifold).filter(|_| near.wants_points) {
            prefetch(&manifold.surface);
            prefetch(&manifold.normal_load);
            prefetch(&manifold.anchors);
            prefetch(&manifold.friction_impulse);
            prefetch(&placements[self.last.listings[self.taken + place].bodies[1].index() as usize]);
        }
    }
}

/// Listings that stand, each with its brief.
#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    pub(super) listings: &'a [Listing],
    pub(super) briefs: &'a [Brief],
}
