//! A run of contact reports, in flat vectors.
//!
//! Each record holds where its own parts end, and the record before it says where they start. **Every report has an
//! entry, and its items are whole sets whose markers rise and point at its entries.** The builder makes them so, and
//! the readers of outside data check it.

use std::ops::Range;

use bytemuck::Zeroable;
use carom_core::{BodyTag, NONE, ShapeTag};
use carom_math::Real;

use crate::patch::{POINTS, PatchLabel, Triangles};
use crate::{ContactEvents, ContactPoint, EntryFlags, ExtraItem, FrictionAnchor, PatchRecord, ReportFlags};

/// The most entries in one report. More for the same bodies go in the next (rule R35).
pub(crate) const MAX_ENTRIES: usize = u16::MAX as usize;

#[derive(Clone, Copy, Debug)]
pub(crate) struct ReportRecord {
    pub(crate) bodies: [BodyTag; 2],
    pub(crate) entries_end: u32,
    pub(crate) items_end: u32,
    pub(crate) flags: ReportFlags,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct EntryRecord {
    pub(crate) shapes: [ShapeTag; 2],
    pub(crate) patches_end: u32,
    pub(crate) events: ContactEvents,
    pub(crate) flags: EntryFlags,
}

/// Some of a step's contact reports, which one thread writes. Readers never see where one ends.
#[derive(Debug, Default)]
#[repr(align(128))]
pub struct Section {
    pub(crate) reports: Vec<ReportRecord>,
    pub(crate) entries: Vec<EntryRecord>,
    pub(crate) labels: Vec<PatchLabel>,
    /// At least one for each label. It is never cleared, so that a record can be written in place.
    pub(crate) patches: Vec<PatchRecord>,
    pub(crate) triangles: Vec<Triangles>,
    pub(crate) items: Vec<ExtraItem>,
    /// The runs of reports that are read.
    order: Vec<Range<usize>>,
    /// How many of the first reports are standing ones.
    standing: usize,
    shown_standing: usize,
}

carom_core::clone_reusing_memory!(Section {
    reports,
    entries,
    labels,
    patches,
    triangles,
    items,
    order,
    standing,
    shown_standing
});

impl Section {
    /// The records that [`ReportBuilder::patch`](crate::ReportBuilder::patch) has made room for, to fill in.
    #[inline]
    pub fn patches_mut(&mut self) -> &mut [PatchRecord] {
        &mut self.patches[..self.labels.len()]
    }

    /// Replaces everything with *standing* reports, which are not read until they are [shown](Self::show_standing).
    ///
    /// Each is made from its bodies, shapes and materials. It has one entry, which persists, and the patch at its own
    /// index. Clearing only hides them, so a touch that goes on costs a step nothing but its numbers.
    pub fn set_standing(&mut self, touches: impl Iterator<Item = ([BodyTag; 2], [ShapeTag; 2], [u32; 2])>) {
        self.standing = 0;
        self.clear();
        for (end, (bodies, shapes, materials)) in (1..).zip(touches) {
            self.reports.push(ReportRecord { bodies, entries_end: end, items_end: 0, flags: ReportFlags::empty() });
            self.push_entry(shapes, ContactEvents::TOUCH_PERSISTS, EntryFlags::empty());
            self.push_patch(materials, None);
        }
        self.standing = self.reports.len();
    }

    /// Has some standing reports read next, after the reports so far.
    #[inline]
    pub fn show_standing(&mut self, reports: Range<usize>) {
        let reports = reports.start..reports.end.min(self.standing);
        if !reports.is_empty() {
            self.shown_standing += reports.len();
            self.order.push(reports);
        }
    }

    pub(crate) fn report_count(&self) -> usize {
        self.reports.len() - self.standing + self.shown_standing
    }

    pub(crate) fn entry_count(&self) -> usize {
        self.entries.len() - self.standing + self.shown_standing
    }

    /// The indices of the reports that are read, in order.
    #[inline]
    pub(crate) fn shown(&self) -> impl Iterator<Item = usize> + Clone {
        self.order.iter().cloned().flatten()
    }

    pub(crate) fn clear(&mut self) {
        self.reports.truncate(self.standing);
        self.entries.truncate(self.standing);
        self.labels.truncate(self.standing);
        self.triangles.clear();
        self.items.clear();
        self.order.clear();
        self.shown_standing = 0;
    }

    #[inline(always)]
    pub(crate) fn push_report(&mut self, bodies: [BodyTag; 2], flags: ReportFlags) {
        let index = self.reports.len();
        match self.order.last_mut().filter(|run| run.end == index) {
            Some(run) => run.end += 1,
            None => self.order.push(index..index + 1),
        }
        let (entries_end, items_end) = (self.entries.len() as u32, self.items.len() as u32);
        self.reports.push(ReportRecord { bodies, entries_end, items_end, flags });
    }

    #[inline(always)]
    pub(crate) fn push_entry(&mut self, shapes: [ShapeTag; 2], events: ContactEvents, flags: EntryFlags) {
        self.entries.push(EntryRecord { shapes, patches_end: self.labels.len() as u32, events, flags });
    }

    /// Gives the last entry a patch whose record holds anything, and returns its index.
    #[inline(always)]
    pub(crate) fn push_patch(&mut self, materials: [u32; 2], triangles: Option<Triangles>) -> usize {
        let (index, place) = (self.labels.len(), triangles.map_or(NONE, |_| self.triangles.len() as u32));
        self.triangles.extend(triangles);
        self.labels.push(PatchLabel { materials, triangles: place });
        if self.patches.len() <= index {
            self.patches.push(PatchRecord::zeroed());
        }
        if let Some(entry) = self.entries.last_mut() {
            entry.patches_end = index as u32 + 1;
        }
        index
    }

    /// The last entry's last patch if that `fits`, and otherwise a new and empty one.
    fn open_patch(&mut self, materials: [u32; 2], fits: impl Fn(&PatchRecord, &PatchLabel) -> bool) -> usize {
        let start = self.entries.iter().rev().nth(1).map_or(0, |entry| entry.patches_end as usize);
        let last = (start..self.labels.len()).last().filter(|&last| fits(&self.patches[last], &self.labels[last]));
        last.unwrap_or_else(|| {
            let index = self.push_patch(materials, None);
            self.patches[index] = PatchRecord::zeroed();
            index
        })
    }

    pub(crate) fn push_point(&mut self, point: ContactPoint) {
        let index = self.open_patch(point.materials, |patch, label| {
            let same_normal = patch.normal.map(Real::to_bits) == point.normal.map(Real::to_bits);
            same_normal && patch.point_count() < POINTS && label.materials == point.materials
        });
        let (patch, label) = (&mut self.patches[index], &mut self.labels[index]);
        if point.triangles != [NONE; 2] {
            if label.triangles == NONE {
                label.triangles = self.triangles.len() as u32;
                self.triangles.push([[NONE; 2]; POINTS]);
            }
            self.triangles[label.triangles as usize][patch.point_count()] = point.triangles;
        }
        patch.push_point(&point);
    }

    pub(crate) fn push_anchor(&mut self, anchor: FrictionAnchor) {
        let index = self.open_patch([0; 2], |patch, _| patch.anchor_count() < patch.anchors.len());
        self.patches[index].push_anchor(anchor);
    }

    /// Ends a report of outside data, whose entries and items have been pushed, or says what is wrong with it.
    pub(crate) fn close_checked_report(
        &mut self,
        bodies: [BodyTag; 2],
        flags: ReportFlags,
    ) -> Result<(), &'static str> {
        let (first_entry, first_item) = self.reports.last().map_or((0, 0), |last| (last.entries_end, last.items_end));
        let (entries, items) = (self.entries.len() - first_entry as usize, &self.items[first_item as usize..]);
        if !(1..=MAX_ENTRIES).contains(&entries) {
            return Err("a report has no entry, or over 65,535");
        }
        if [self.entries.len(), self.items.len(), self.labels.len()].iter().any(|&count| count >= NONE as usize) {
            return Err("a step has over 2³² parts of one kind");
        }
        let mut least_index = 0;
        for set in items.chunk_by(|_, next| next.marker().is_none()) {
            let index = usize::from(set[0].marker().ok_or("a set of items has no marker")?.index);
            if !(least_index..entries).contains(&index) || !set[1..].is_sorted_by(|a, b| a.tag() < b.tag()) {
                return Err("a marker or an item is out of place");
            }
            least_index = index + 1;
        }
        self.push_report(bodies, flags);
        Ok(())
    }
}
