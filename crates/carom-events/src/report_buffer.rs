//! The storage of contact reports, in flat vectors.
//!
//! A report owns a range of entries and a range of extra items, and an entry owns a range of patches. Each record
//! stores where its ranges end, and they start where those of the previous record end.
//!
//! **Every report has at least one entry. Its items start with a marker, and each marker points at a later entry of the
//! report than the one before.** `ReportBuilder` ensures this, and the decoders check it.

use std::ops::Range;

use bytemuck::Zeroable;
use carom_core::{BodyTag, NONE, ShapeTag};
use carom_math::Real;

use crate::patch::{MAX_POINTS, PatchIds, Triangles};
use crate::{ContactEvents, ContactPoint, EntryFlags, ExtraItem, FrictionAnchor, PatchRecord, ReportFlags};

/// The most entries in one report. Two bodies with more get several reports in a row.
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

/// A buffer for the contact reports that one thread writes in a step. Users read all the buffers as one list.
///
/// It is aligned so that two threads' buffers never share a cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
pub struct ReportBuffer {
    pub(crate) reports: Vec<ReportRecord>,
    pub(crate) entries: Vec<EntryRecord>,
    pub(crate) patch_ids: Vec<PatchIds>,
    /// At least as long as `patch_ids`. It is never cleared, so that a record can be overwritten without zeroing it
    /// first.
    pub(crate) patches: Vec<PatchRecord>,
    pub(crate) triangles: Vec<Triangles>,
    pub(crate) items: Vec<ExtraItem>,
    /// The ranges of `reports` that users see, in order. Persistent reports that are not in one are hidden.
    visible_ranges: Vec<Range<usize>>,
    /// How many reports at the start of `reports` are persistent: see [`set_persistent`](Self::set_persistent).
    persistent_count: usize,
    /// How many of those are visible in this step.
    visible_persistent_count: usize,
}

carom_core::clone_reusing_memory!(ReportBuffer {
    reports,
    entries,
    patch_ids,
    patches,
    triangles,
    items,
    visible_ranges,
    persistent_count,
    visible_persistent_count
});

impl ReportBuffer {
    /// The records that [`ReportBuilder::patch`](crate::ReportBuilder::patch) has made room for, to fill in.
    #[inline]
    pub fn patches_mut(&mut self) -> &mut [PatchRecord] {
        &mut self.patches[..self.patch_ids.len()]
    }

    /// Replaces everything with *persistent* reports, one for each touch that is expected to go on for many steps.
    ///
    /// A touch is given by its bodies, shapes and materials. Its report has one `TOUCH_PERSISTS` entry, and one patch
    /// with the report's own index. The reports outlast the step, so a later step only overwrites their patches. In
    /// each step they are hidden until [`show_persistent`](Self::show_persistent) is called for them.
    pub fn set_persistent(&mut self, touches: impl Iterator<Item = ([BodyTag; 2], [ShapeTag; 2], [u32; 2])>) {
        self.persistent_count = 0;
        self.clear();
        for (end, (bodies, shapes, materials)) in (1..).zip(touches) {
            self.reports.push(ReportRecord { bodies, entries_end: end, items_end: 0, flags: ReportFlags::empty() });
            self.push_entry(shapes, ContactEvents::TOUCH_PERSISTS, EntryFlags::empty());
            self.push_patch(materials, None);
        }
        self.persistent_count = self.reports.len();
    }

    /// Makes a range of the persistent reports visible in this step, after the reports that are visible so far.
    #[inline]
    pub fn show_persistent(&mut self, reports: Range<usize>) {
        let reports = reports.start..reports.end.min(self.persistent_count);
        if !reports.is_empty() {
            self.visible_persistent_count += reports.len();
            self.visible_ranges.push(reports);
        }
    }

    pub(crate) fn report_count(&self) -> usize {
        self.reports.len() - self.persistent_count + self.visible_persistent_count
    }

    pub(crate) fn entry_count(&self) -> usize {
        self.entries.len() - self.persistent_count + self.visible_persistent_count
    }

    /// The indices of the reports that users see, in order.
    #[inline]
    pub(crate) fn visible_reports(&self) -> impl Iterator<Item = usize> + Clone {
        self.visible_ranges.iter().cloned().flatten()
    }

    /// Hides the persistent reports, and removes the others.
    pub(crate) fn clear(&mut self) {
        self.reports.truncate(self.persistent_count);
        self.entries.truncate(self.persistent_count);
        self.patch_ids.truncate(self.persistent_count);
        self.triangles.clear();
        self.items.clear();
        self.visible_ranges.clear();
        self.visible_persistent_count = 0;
    }

    #[inline(always)]
    pub(crate) fn push_report(&mut self, bodies: [BodyTag; 2], flags: ReportFlags) {
        let index = self.reports.len();
        match self.visible_ranges.last_mut().filter(|range| range.end == index) {
            Some(range) => range.end += 1,
            None => self.visible_ranges.push(index..index + 1),
        }
        let (entries_end, items_end) = (self.entries.len() as u32, self.items.len() as u32);
        self.reports.push(ReportRecord { bodies, entries_end, items_end, flags });
    }

    #[inline(always)]
    pub(crate) fn push_entry(&mut self, shapes: [ShapeTag; 2], events: ContactEvents, flags: EntryFlags) {
        self.entries.push(EntryRecord { shapes, patches_end: self.patch_ids.len() as u32, events, flags });
    }

    /// Appends a patch to the last entry, and returns its index. Its record may hold stale numbers, and must be filled.
    #[inline(always)]
    pub(crate) fn push_patch(&mut self, materials: [u32; 2], triangles: Option<Triangles>) -> usize {
        let (index, triangles_index) = (self.patch_ids.len(), triangles.map_or(NONE, |_| self.triangles.len() as u32));
        self.triangles.extend(triangles);
        self.patch_ids.push(PatchIds { materials, triangles: triangles_index });
        if self.patches.len() <= index {
            self.patches.push(PatchRecord::zeroed());
        }
        if let Some(entry) = self.entries.last_mut() {
            entry.patches_end = index as u32 + 1;
        }
        index
    }

    /// The index of the last entry's last patch, if `fits` accepts it. Otherwise that of a new, empty patch.
    fn last_or_new_patch(&mut self, materials: [u32; 2], fits: impl Fn(&PatchRecord, &PatchIds) -> bool) -> usize {
        let start = self.entries.iter().rev().nth(1).map_or(0, |entry| entry.patches_end as usize);
        let last =
            (start..self.patch_ids.len()).last().filter(|&last| fits(&self.patches[last], &self.patch_ids[last]));
        last.unwrap_or_else(|| {
            let index = self.push_patch(materials, None);
            self.patches[index] = PatchRecord::zeroed();
            index
        })
    }

    pub(crate) fn push_point(&mut self, point: ContactPoint) {
        let index = self.last_or_new_patch(point.materials, |patch, ids| {
            let same_normal = patch.normal.map(Real::to_bits) == point.normal.map(Real::to_bits);
            same_normal && patch.point_count() < MAX_POINTS && ids.materials == point.materials
        });
        let (patch, ids) = (&mut self.patches[index], &mut self.patch_ids[index]);
        if point.triangles != [NONE; 2] {
            if ids.triangles == NONE {
                ids.triangles = self.triangles.len() as u32;
                self.triangles.push([[NONE; 2]; MAX_POINTS]);
            }
            self.triangles[ids.triangles as usize][patch.point_count()] = point.triangles;
        }
        patch.push_point(&point);
    }

    pub(crate) fn push_anchor(&mut self, anchor: FrictionAnchor) {
        let index = self.last_or_new_patch([0; 2], |patch, _| patch.anchor_count() < patch.anchors.len());
        self.patches[index].push_anchor(anchor);
    }

    /// Ends a report whose entries and items a decoder has pushed, or says which invariant of the storage they break.
    pub(crate) fn finish_decoded_report(
        &mut self,
        bodies: [BodyTag; 2],
        flags: ReportFlags,
    ) -> Result<(), &'static str> {
        let (first_entry, first_item) = self.reports.last().map_or((0, 0), |last| (last.entries_end, last.items_end));
        let (entries, items) = (self.entries.len() - first_entry as usize, &self.items[first_item as usize..]);
        if !(1..=MAX_ENTRIES).contains(&entries) {
            return Err("a report has no entry, or over 65,535");
        }
        if [self.entries.len(), self.items.len(), self.patch_ids.len()].iter().any(|&count| count >= NONE as usize) {
            return Err("a step has over 2³² parts of one kind");
        }
        let mut min_index = 0;
        for set in items.chunk_by(|_, next| next.marker().is_none()) {
            let index = usize::from(set[0].marker().ok_or("a set of items has no marker")?.index);
            if !(min_index..entries).contains(&index) || !set[1..].is_sorted_by(|a, b| a.tag() < b.tag()) {
                return Err("a marker or an item is out of place");
            }
            min_index = index + 1;
        }
        self.push_report(bodies, flags);
        Ok(())
    }
}
