//! Reading a report, from either body's side.

use std::fmt;
use std::ops::Range;

use carom_core::{BodyId, BodyTag, ShapeTag};
use carom_math::Vec3;

use crate::flags::swap_sides;
use crate::with_len::WithLen;
use crate::{
    ContactEvents, ContactPoint, EntryFlags, ExtraItem, FrictionAnchor, PatchRecord, ReportBuffer, ReportFlags,
};

/// The range of children that belong to `records[index]`. Each record stores only where its range ends, and the range
/// starts where the previous record's ends.
#[inline(always)]
fn span<R>(records: &[R], index: usize, end: impl Fn(&R) -> u32) -> Range<usize> {
    records[..index].last().map_or(0, &end) as usize..end(&records[index]) as usize
}

#[inline(always)]
fn in_order<T>([a, b]: [T; 2], swapped: bool) -> [T; 2] {
    if swapped { [b, a] } else { [a, b] }
}

/// What happened between two bodies in one step. Every list of two follows the order of its bodies.
#[derive(Clone, Copy)]
pub struct ContactReport<'a> {
    buffer: &'a ReportBuffer,
    index: usize,
    swapped: bool,
}

impl<'a> ContactReport<'a> {
    #[inline]
    pub(crate) fn new(buffer: &'a ReportBuffer, index: usize) -> Self {
        Self { buffer, index, swapped: false }
    }

    /// The bodies.
    #[inline]
    pub fn bodies(&self) -> [BodyTag; 2] {
        in_order(self.buffer.reports[self.index].bodies, self.swapped)
    }

    /// Which bodies have been removed.
    pub fn flags(&self) -> ReportFlags {
        let flags = self.buffer.reports[self.index].flags;
        if self.swapped { ReportFlags::from_bits_retain(swap_sides(flags.bits())) } else { flags }
    }

    /// The same report with this body first, if it is one of the two. Normals and impulses are reversed to match.
    pub fn seen_from(self, body: BodyId) -> Option<Self> {
        let side = self.bodies().iter().position(|side| side.id() == body)?;
        Some(Self { swapped: self.swapped != (side == 1), ..self })
    }

    /// One for each pair of shapes with an event. Touches that edits ended come first, then what discrete detection
    /// found, with its lost touches last, and then swept impacts in the order of time.
    #[inline]
    pub fn entries(&self) -> impl ExactSizeIterator<Item = ContactEntry<'a>> + Clone + use<'a> {
        let Self { buffer, swapped, .. } = *self;
        self.entry_span().map(move |index| ContactEntry { buffer, index, swapped })
    }

    /// The extra data, as a flat list in PhysX's manner. [`item_sets`](Self::item_sets) groups it.
    pub fn items(&self) -> impl ExactSizeIterator<Item = ExtraItem> + Clone + use<'a> {
        let report = *self;
        self.stored_items().iter().map(move |&item| report.oriented(item))
    }

    /// The normal and friction impulses on the first body over the step, in N·s, of all the entries that have points.
    /// It is zero unless the pair has `NOTIFY_CONTACT_POINTS`.
    pub fn total_impulse(&self) -> Vec3 {
        self.entries().map(|entry| entry.normal_impulse() + entry.friction_impulse()).sum()
    }

    /// The entry at an index, which must be one of its own.
    #[doc(hidden)]
    pub fn entry(&self, index: usize) -> ContactEntry<'a> {
        ContactEntry { buffer: self.buffer, index: self.entry_span().start + index, swapped: self.swapped }
    }

    pub(crate) fn oriented(&self, item: ExtraItem) -> ExtraItem {
        if self.swapped { item.swapped() } else { item }
    }

    #[inline]
    pub(crate) fn entry_span(&self) -> Range<usize> {
        span(&self.buffer.reports, self.index, |report| report.entries_end)
    }

    #[inline]
    pub(crate) fn stored_items(&self) -> &'a [ExtraItem] {
        &self.buffer.items[span(&self.buffer.reports, self.index, |report| report.items_end)]
    }
}

/// What happened between two shapes in one phase of a step: its edits, its discrete detection, or one swept impact.
#[derive(Clone, Copy)]
pub struct ContactEntry<'a> {
    buffer: &'a ReportBuffer,
    index: usize,
    swapped: bool,
}

impl<'a> ContactEntry<'a> {
    /// The shapes, in the order of the report's bodies.
    #[inline]
    pub fn shapes(&self) -> [ShapeTag; 2] {
        in_order(self.buffer.entries[self.index].shapes, self.swapped)
    }

    /// What happened.
    #[inline]
    pub fn events(&self) -> ContactEvents {
        self.buffer.entries[self.index].events
    }

    /// Which shapes have been removed, and whether this was the bodies' first or last touch.
    pub fn flags(&self) -> EntryFlags {
        let flags = self.buffer.entries[self.index].flags;
        if self.swapped { EntryFlags::from_bits_retain(swap_sides(flags.bits())) } else { flags }
    }

    /// The points, if the pair asked for them and still touches.
    #[inline]
    pub fn points(&self) -> impl ExactSizeIterator<Item = ContactPoint> + Clone + use<'a> {
        let Self { buffer, swapped, .. } = *self;
        let points = self.patch_span().flat_map(move |index| {
            let (patch, ids) = (&buffer.patches[index], buffer.patch_ids[index]);
            let triangles = buffer.triangles.get(ids.triangles as usize);
            (0..patch.point_count()).map(move |number| patch.point(number, ids.materials, triangles))
        });
        WithLen {
            remaining: self.patches().map(PatchRecord::point_count).sum(),
            items: points.map(move |point| if swapped { point.swapped() } else { point }),
        }
    }

    /// Where friction acted, if the entry has points.
    #[inline]
    pub fn anchors(&self) -> impl ExactSizeIterator<Item = FrictionAnchor> + Clone + use<'a> {
        let swapped = self.swapped;
        let anchors = self.patches().flat_map(|patch| (0..patch.anchor_count()).map(|number| patch.anchor(number)));
        WithLen {
            remaining: self.patches().map(PatchRecord::anchor_count).sum(),
            items: anchors.map(move |anchor| if swapped { anchor.swapped() } else { anchor }),
        }
    }

    /// The mean position of its points, if it has any.
    pub fn centre(&self) -> Option<Vec3> {
        let count = self.points().len();
        (count > 0).then(|| self.points().map(|point| point.position()).sum::<Vec3>() / count as carom_math::Real)
    }

    /// The sum of the points' impulses on the first body, in N·s.
    #[inline]
    pub fn normal_impulse(&self) -> Vec3 {
        let sum = self.patches().fold(Vec3::zeros(), |sum, patch| sum + patch.normal_impulse());
        if self.swapped { Vec3::zeros() - sum } else { sum }
    }

    /// The sum of the anchors' impulses on the first body, in N·s.
    #[inline]
    pub fn friction_impulse(&self) -> Vec3 {
        self.anchors().fold(Vec3::zeros(), |sum, anchor| sum + anchor.impulse())
    }

    #[inline(always)]
    fn patch_span(&self) -> Range<usize> {
        span(&self.buffer.entries, self.index, |entry| entry.patches_end)
    }

    #[inline(always)]
    fn patches(&self) -> std::slice::Iter<'a, PatchRecord> {
        self.buffer.patches[self.patch_span()].iter()
    }
}

impl PartialEq for ContactReport<'_> {
    fn eq(&self, other: &Self) -> bool {
        let same_parts = self.entries().eq(other.entries()) && self.items().eq(other.items());
        (self.bodies(), self.flags()) == (other.bodies(), other.flags()) && same_parts
    }
}

impl PartialEq for ContactEntry<'_> {
    fn eq(&self, other: &Self) -> bool {
        let same_parts = self.points().eq(other.points()) && self.anchors().eq(other.anchors());
        (self.shapes(), self.events(), self.flags()) == (other.shapes(), other.events(), other.flags()) && same_parts
    }
}

impl fmt::Debug for ContactReport<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("ContactReport");
        fields.field("bodies", &self.bodies()).field("flags", &self.flags());
        fields.field("entries", &Vec::from_iter(self.entries())).field("items", &Vec::from_iter(self.items())).finish()
    }
}

impl fmt::Debug for ContactEntry<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("ContactEntry");
        fields.field("shapes", &self.shapes()).field("events", &self.events()).field("flags", &self.flags());
        fields
            .field("points", &Vec::from_iter(self.points()))
            .field("anchors", &Vec::from_iter(self.anchors()))
            .finish()
    }
}
