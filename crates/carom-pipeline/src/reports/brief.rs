//! What the reports of a pair say of it, copied to where they can read it in order.
//!
//! Reports go in the order of handles, which is no order in memory, so looking up a pair, its colliders and its bodies
//! would cost more than all the rest. **A brief holds for as long as the pair's manifold bears its listing's ticket**,
//! which [`Pairs::unsettle`] takes away.

use carom_core::{BodyId, BodyTag, NONE, ShapeTag, Tag};
use carom_filter::PairFlags;
use carom_math::Real;

use crate::collider::Colliders;
use crate::pairs::{Listing, Pairs};

/// Each two-element list is in the report's order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Brief {
    pub(super) shapes: [ShapeTag; 2],
    pub(super) user_data: [u64; 2],
    pub(super) materials: [u32; 2],
    pub(super) rest_distance: Real,
    /// The first of those that are reported.
    pub(super) manifold: u32,
    /// Whether the pair's own order is the other one.
    pub(super) swapped: bool,
    /// Whether a shape may have triangles. If not, the cache line that holds them is left alone.
    pub(super) composite: bool,
    pub(super) wants_points: bool,
    /// Whether it holds from the last step. The pair is then awake, and its touch only persists.
    pub(super) steady: bool,
}

impl Brief {
    #[inline]
    pub(super) fn of(listing: &Listing, pairs: &Pairs, colliders: &Colliders) -> Self {
        let pair = &pairs.records[listing.pair as usize];
        let ends = colliders.by_body(pair.colliders);
        let (bodies, shapes) = colliders.tags(ends);
        Self {
            shapes,
            user_data: bodies.map(|body| body.user_data()),
            materials: ends.map(|end| colliders.entry(end).collider.material),
            rest_distance: colliders.rest_distance(pair.colliders),
            manifold: pair.in_force(),
            swapped: ends != pair.colliders,
            composite: !pair.simple,
            wants_points: pair.flags.contains(PairFlags::NOTIFY_CONTACT_POINTS),
            steady: false,
        }
    }

    /// Lets the brief of a listing that has just reported hold, if its next report can be of nothing but persisting.
    pub(super) fn settle(&self, listing: &Listing, pairs: &mut Pairs) {
        let pair = &pairs.records[listing.pair as usize];
        let busy = PairFlags::THRESHOLDS | PairFlags::EXTRA_DATA | PairFlags::MODIFY_CONTACTS;
        if pairs.is_listed(listing) && pair.touch.persists && !pair.flags.intersects(busy) && self.manifold != NONE {
            pairs.contacts.vouch(self.manifold, listing.ticket);
        }
    }

    /// Whether it says what a new one would, which is checked in debug builds.
    pub(super) fn is_true(&self, listing: &Listing, pairs: &Pairs, colliders: &Colliders) -> bool {
        let pair = &pairs.records[listing.pair as usize];
        let persists = pairs.is_listed(listing) && pair.touch.persists && pair.has_awake_body(colliders);
        persists && Self { steady: false, ..*self } == Self::of(listing, pairs, colliders)
    }

    #[inline(always)]
    pub(super) fn bodies(&self, [first, second]: [BodyId; 2]) -> [BodyTag; 2] {
        [Tag::new(first, self.user_data[0]), Tag::new(second, self.user_data[1])]
    }
}
