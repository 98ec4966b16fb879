//! Writing reports.

use carom_core::{BodyTag, ShapeTag};
use carom_math::Real;

use crate::report_buffer::MAX_ENTRIES;
use crate::{ContactEvents, ContactPoint, EntryFlags, ExtraItem, FrictionAnchor, Marker, ReportBuffer, ReportFlags};

/// Appends one pair of bodies' entries to [`Events`](crate::Events). With no entry it appends nothing.
#[derive(Debug)]
pub struct ReportBuilder<'a> {
    buffer: &'a mut ReportBuffer,
    bodies: [BodyTag; 2],
    flags: ReportFlags,
    /// How many entries the current report has. The report is only created with its first entry.
    entry_count: usize,
    /// The start and end, in the buffer's items, of the latest item set. It joins a report once an entry follows it.
    current_set: Option<(usize, usize)>,
}

impl ReportBuffer {
    /// Starts the report of two bodies.
    #[inline(always)]
    pub fn begin_report(&mut self, bodies: [BodyTag; 2], flags: ReportFlags) -> ReportBuilder<'_> {
        ReportBuilder { buffer: self, bodies, flags, entry_count: 0, current_set: None }
    }
}

impl ReportBuilder<'_> {
    /// Starts a set of extra data for the entries that follow. Of `items`, the first of each kind is kept.
    pub fn open_set(&mut self, pass: u32, time: Real, items: impl Iterator<Item = ExtraItem> + Clone) {
        self.drop_unused_set();
        let start = self.buffer.items.len();
        self.buffer.items.push(ExtraItem::Index(Marker { index: (self.entry_count % MAX_ENTRIES) as u16, pass, time }));
        self.buffer.items.extend((0..3).filter_map(|tag| items.clone().find(|item| item.tag() == tag)));
        self.current_set = Some((start, self.buffer.items.len()));
    }

    /// Appends an entry. The points and anchors that follow are its own.
    #[inline(always)]
    pub fn entry(&mut self, shapes: [ShapeTag; 2], events: ContactEvents, flags: EntryFlags) {
        if self.entry_count == MAX_ENTRIES {
            self.repeat_set();
            self.entry_count = 0;
        }
        self.buffer.push_entry(shapes, events, flags);
        let ends = (self.buffer.entries.len() as u32, self.buffer.items.len() as u32);
        match self.buffer.reports.last_mut().filter(|_| self.entry_count > 0) {
            Some(report) => (report.entries_end, report.items_end) = ends,
            None => self.buffer.push_report(self.bodies, self.flags),
        }
        self.entry_count += 1;
    }

    /// Appends a point to the last entry, if there is one.
    pub fn point(&mut self, point: ContactPoint) {
        if self.entry_count > 0 {
            self.buffer.push_point(point);
        }
    }

    /// Appends a friction anchor to the last entry, if there is one.
    pub fn anchor(&mut self, anchor: FrictionAnchor) {
        if self.entry_count > 0 {
            self.buffer.push_anchor(anchor);
        }
    }

    /// Appends a patch to the last entry, and returns its index in [`ReportBuffer::patches_mut`], to be filled in.
    ///
    /// `materials` are the indices of the shapes' materials. `triangles` has, for each point, each shape's triangle or
    /// `u32::MAX`.
    #[inline(always)]
    #[doc(hidden)]
    pub fn patch(&mut self, materials: [u32; 2], triangles: Option<[[u32; 2]; 4]>) -> usize {
        self.buffer.push_patch(materials, triangles)
    }

    #[inline]
    fn items_in_reports(&self) -> usize {
        self.buffer.reports.last().map_or(0, |report| report.items_end as usize)
    }

    #[inline]
    fn drop_unused_set(&mut self) {
        if self.current_set.is_some() {
            self.buffer.items.truncate(self.items_in_reports());
        }
    }

    /// When a full report is continued in a new one, copies the latest item set into that, unless it has just been
    /// opened.
    #[cold]
    fn repeat_set(&mut self) {
        let Some((start, end)) = self.current_set.filter(|&(start, _)| start < self.items_in_reports()) else { return };
        self.buffer.items.extend_from_within(start..end);
        self.current_set = Some((end, self.buffer.items.len()));
        if let ExtraItem::Index(marker) = &mut self.buffer.items[end] {
            marker.index = 0;
        }
    }
}

impl Drop for ReportBuilder<'_> {
    #[inline]
    fn drop(&mut self) {
        self.drop_unused_set();
    }
}
