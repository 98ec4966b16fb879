//! Writing reports.

use carom_core::{BodyTag, ShapeTag};
use carom_math::Real;

use crate::stream::{MOST_ENTRIES, ReportRecord};
use crate::{ContactEvents, ContactPoint, EntryFlags, Events, ExtraItem, FrictionAnchor, Marker, ReportFlags};

/// Appends one pair of bodies' entries to [`Events`]. With no entry it appends nothing.
#[derive(Debug)]
pub struct ReportBuilder<'a> {
    events: &'a mut Events,
    bodies: [BodyTag; 2],
    flags: ReportFlags,
    /// In the report that is being filled. It is 0 until that has begun.
    entries: usize,
    /// Where the set in force is among the items, marker first. It is not in a report until an entry follows it.
    set: Option<(usize, usize)>,
}

impl Events {
    /// Starts the report of two bodies.
    #[inline]
    pub fn begin_report(&mut self, bodies: [BodyTag; 2], flags: ReportFlags) -> ReportBuilder<'_> {
        self.by_body.take();
        ReportBuilder { events: self, bodies, flags, entries: 0, set: None }
    }
}

impl ReportBuilder<'_> {
    /// Opens a set that covers the entries from the next one on. Of `items`, the first of each kind is kept.
    pub fn open_set(&mut self, pass: u32, time: Real, items: impl Iterator<Item = ExtraItem> + Clone) {
        self.drop_unused_set();
        let start = self.events.items.len();
        self.events.items.push(ExtraItem::Index(Marker { index: (self.entries % MOST_ENTRIES) as u16, pass, time }));
        self.events.items.extend((0..3).filter_map(|tag| items.clone().find(|item| item.tag() == tag)));
        self.set = Some((start, self.events.items.len()));
    }

    /// Appends an entry. The points and anchors that follow are its own.
    #[inline(always)]
    pub fn entry(&mut self, shapes: [ShapeTag; 2], events: ContactEvents, flags: EntryFlags) {
        if self.entries == MOST_ENTRIES {
            self.repeat_set();
            self.entries = 0;
        }
        self.events.close_entry(shapes, events, flags);
        let (entries_end, items_end) = (self.events.entries.len() as u32, self.events.items.len() as u32);
        match self.events.reports.last_mut().filter(|_| self.entries > 0) {
            Some(report) => (report.entries_end, report.items_end) = (entries_end, items_end),
            None => self.events.reports.push(ReportRecord {
                bodies: self.bodies,
                entries_end,
                items_end,
                flags: self.flags,
            }),
        }
        self.entries += 1;
    }

    /// Appends a point to the last entry, if there is one.
    #[inline]
    pub fn point(&mut self, point: ContactPoint) {
        if let Some(entry) = self.events.entries.last_mut().filter(|_| self.entries > 0) {
            entry.points_end += 1;
            self.events.points.push(point);
        }
    }

    /// Appends a friction anchor to the last entry, if there is one.
    #[inline]
    pub fn anchor(&mut self, anchor: FrictionAnchor) {
        if let Some(entry) = self.events.entries.last_mut().filter(|_| self.entries > 0) {
            entry.anchors_end += 1;
            self.events.anchors.push(anchor);
        }
    }

    /// Appends the first `count` of some points. It is quicker than one at a time, having no branch on their number.
    #[inline(always)]
    pub fn points<const N: usize>(&mut self, points: [ContactPoint; N], count: u8) {
        if let Some(entry) = self.events.entries.last_mut().filter(|_| self.entries > 0) {
            entry.points_end = append(&mut self.events.points, points, count);
        }
    }

    /// Appends the first `count` of some anchors, in the same way.
    #[inline(always)]
    pub fn anchors<const N: usize>(&mut self, anchors: [FrictionAnchor; N], count: u8) {
        if let Some(entry) = self.events.entries.last_mut().filter(|_| self.entries > 0) {
            entry.anchors_end = append(&mut self.events.anchors, anchors, count);
        }
    }

    #[inline]
    fn items_in_reports(&self) -> usize {
        self.events.reports.last().map_or(0, |report| report.items_end as usize)
    }

    #[inline]
    fn drop_unused_set(&mut self) {
        if self.set.is_some() {
            self.events.items.truncate(self.items_in_reports());
        }
    }

    /// A report that goes on from a full one starts with the set in force, unless a new one is waiting.
    #[cold]
    fn repeat_set(&mut self) {
        let Some((start, end)) = self.set.filter(|&(start, _)| start < self.items_in_reports()) else { return };
        self.events.items.extend_from_within(start..end);
        self.set = Some((end, self.events.items.len()));
        if let ExtraItem::Index(marker) = &mut self.events.items[end] {
            marker.index = 0;
        }
    }
}

/// Returns the new length.
#[inline(always)]
fn append<T: Copy, const N: usize>(list: &mut Vec<T>, items: [T; N], count: u8) -> u32 {
    let end = list.len() + usize::from(count).min(N);
    list.extend_from_slice(&items);
    list.truncate(end);
    end as u32
}

impl Drop for ReportBuilder<'_> {
    #[inline]
    fn drop(&mut self) {
        self.drop_unused_set();
    }
}
