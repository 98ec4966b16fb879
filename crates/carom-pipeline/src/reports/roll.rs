//! The pairs that may report, sorted by bodies and then by shapes.
//!
//! Writing a report costs little but the memory that it passes through. So the pairs that only persist are *seated*:
//! each has a standing report in the section, which stays where it is. The rest are *loose*, and are written afresh in
//! each step. Now and then the seats are given out anew.

use carom_core::NONE;
use carom_events::Section;

use super::brief::{Brief, Gist};
use crate::colliders::Colliders;
use crate::pairs::{Listing, Pairs};

/// Giving out seats costs about this many loose reports a pair. It is done once the loose have cost as much.
const SEATING_COST: usize = 2;

#[derive(Debug, Default)]
pub(super) struct Roll {
    /// One for each standing report. One whose pair has left it has no manifold.
    pub(super) seats: Vec<Gist>,
    pub(super) vacant: usize,
    pub(super) loose: Vec<Brief>,
    pub(super) spare: Vec<Brief>,
    /// Reports that a seat would have saved, and vacant seats passed over, since the seats were given out.
    pub(super) waste: usize,
}

carom_core::clone_reusing_memory!(Roll { seats, vacant, loose, waste } scratch { spare });

impl Roll {
    pub(super) fn len(&self) -> usize {
        self.seats.len() - self.vacant + self.loose.len()
    }

    /// In no order, and whether or not they still stand.
    pub(super) fn listings(&self) -> impl Iterator<Item = Listing> {
        let seated = self.seats.iter().filter(|seat| seat.manifold != NONE);
        seated.chain(self.loose.iter().map(|brief| &brief.gist)).map(Gist::listing)
    }

    /// Makes every pair loose.
    pub(super) fn unseat(&mut self, pairs: &Pairs, colliders: &Colliders) {
        let mut loose = self.loose.drain(..).peekable();
        self.spare.clear();
        for seat in self.seats.drain(..).filter(|seat| seat.manifold != NONE && pairs.is_listed(&seat.listing())) {
            self.spare.extend(std::iter::from_fn(|| loose.next_if(|brief| brief.gist.bodies < seat.bodies)));
            self.spare.push(Brief::of(seat.pair, pairs, colliders));
        }
        self.spare.extend(loose);
        std::mem::swap(&mut self.loose, &mut self.spare);
        self.vacant = 0;
    }

    /// Gives the seats out anew if that will pay. The section must be empty but for its standing reports.
    pub(super) fn seat_if_due(&mut self, pairs: &Pairs, colliders: &Colliders, section: &mut Section) {
        if self.waste <= SEATING_COST * (self.seats.len() - self.vacant) {
            return;
        }
        self.unseat(pairs, colliders);
        let seated = self.loose.extract_if(.., |brief| brief.has_one_patch && brief.gist.holds(pairs));
        section.set_standing(seated.map(|brief| {
            self.seats.push(brief.gist);
            (brief.bodies, brief.shapes, brief.materials)
        }));
        self.waste = 0;
    }
}
