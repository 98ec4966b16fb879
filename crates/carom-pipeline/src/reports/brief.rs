//! What the reports of a pair say of it, copied to where they can read it in order.
//!
//! Reports go in the order of handles, which is no order in memory, so looking up a pair, its colliders and its bodies
//! would cost more than all the rest. **A brief holds for as long as the pair's manifold bears its ticket**, which
//! [`Pairs::unsettle`] takes away.

use carom_core::{BodyId, BodyTag, Handle, ShapeTag};
use carom_filter::PairFlags;
use carom_math::Real;

use crate::colliders::Colliders;
use crate::pairs::{Listing, Pairs};

/// The part of a brief that is read in every step. Its bodies are in the report's order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Gist {
    pub(super) bodies: [BodyId; 2],
    pub(super) pair: u32,
    pub(super) ticket: u32,
    /// The first of those that are reported.
    pub(super) manifold: u32,
    pub(super) rest_distance: Real,
    /// Whether the pair's own order is the other one.
    pub(super) swapped: bool,
}

impl Gist {
    /// The bodies' indices, in the pair's own order.
    #[inline(always)]
    pub(super) fn ends(&self) -> [u32; 2] {
        let first = usize::from(self.swapped);
        [self.bodies[first].index(), self.bodies[1 - first].index()]
    }

    #[inline(always)]
    pub(super) fn listing(&self) -> Listing {
        Listing { bodies: self.bodies, pair: self.pair, ticket: self.ticket }
    }

    /// Whether the brief holds. The pair is then awake, is the only one of its bodies that reports, and only persists.
    #[inline(always)]
    pub(super) fn holds(&self, pairs: &Pairs) -> bool {
        pairs.contacts.is_vouched(self.manifold, self.ticket)
    }
}

/// Each two-element list is in the report's order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Brief {
    pub(super) gist: Gist,
    pub(super) bodies: [BodyTag; 2],
    pub(super) shapes: [ShapeTag; 2],
    pub(super) materials: [u32; 2],
    pub(super) wants_points: bool,
    /// Whether its entries have one patch, and that without triangles.
    pub(super) has_one_patch: bool,
}

impl Brief {
    #[inline]
    pub(super) fn of(pair: u32, pairs: &Pairs, colliders: &Colliders) -> Self {
        let record = &pairs.records[pair as usize];
        let ends = colliders.by_body(record.colliders);
        let (bodies, shapes) = colliders.tags(ends);
        let wants_points = record.flags.contains(PairFlags::NOTIFY_CONTACT_POINTS);
        let gist = Gist {
            bodies: bodies.map(|body| body.id()),
            pair,
            ticket: record.touch.ticket,
            manifold: record.in_force(),
            rest_distance: colliders.rest_distance(record.colliders),
            swapped: ends != record.colliders,
        };
        let materials = ends.map(|end| colliders.entry(end).collider.material);
        Self { gist, bodies, shapes, materials, wants_points, has_one_patch: wants_points && record.simple }
    }

    /// Whether its next report, if nothing changes, is of persisting alone.
    pub(super) fn may_hold(&self, pairs: &Pairs) -> bool {
        let pair = &pairs.records[self.gist.pair as usize];
        let busy = PairFlags::THRESHOLDS | PairFlags::EXTRA_DATA | PairFlags::MODIFY_CONTACTS;
        pair.touch.persists && !pair.flags.intersects(busy)
    }

    /// Whether it says what a new one would, which is checked in debug builds.
    pub(super) fn is_true(&self, pairs: &Pairs, colliders: &Colliders) -> bool {
        let awake = pairs.records[self.gist.pair as usize].has_awake_body(colliders);
        awake && self.may_hold(pairs) && *self == Self::of(self.gist.pair, pairs, colliders)
    }
}
