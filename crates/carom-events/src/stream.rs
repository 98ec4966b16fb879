//! The reports of one step, in flat vectors.
//!
//! Each record holds where its own parts end, and the record before it says where they start. **Every report has an
//! entry, and its items are whole sets whose markers rise and point at its entries.** The builder makes them so, and
//! the readers of outside data check it.

use std::sync::OnceLock;

use carom_core::{BodyId, BodyTag, ShapeTag};

use crate::{
    ContactEntry, ContactEvents, ContactPoint, ContactReport, EntryFlags, ExtraItem, FrictionAnchor, ReportFlags,
    TriggerEvent,
};

/// The most entries in one report. More for the same bodies go in the next (rule R35).
pub(crate) const MOST_ENTRIES: usize = u16::MAX as usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ReportRecord {
    pub(crate) bodies: [BodyTag; 2],
    pub(crate) entries_end: u32,
    pub(crate) items_end: u32,
    pub(crate) flags: ReportFlags,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct EntryRecord {
    pub(crate) shapes: [ShapeTag; 2],
    pub(crate) points_end: u32,
    pub(crate) anchors_end: u32,
    pub(crate) events: ContactEvents,
    pub(crate) flags: EntryFlags,
}

/// All that one step reports.
#[derive(Clone, Default)]
pub struct Events {
    pub(crate) reports: Vec<ReportRecord>,
    pub(crate) entries: Vec<EntryRecord>,
    pub(crate) points: Vec<ContactPoint>,
    pub(crate) anchors: Vec<FrictionAnchor>,
    pub(crate) items: Vec<ExtraItem>,
    pub(crate) triggers: Vec<TriggerEvent>,
    /// Each report under each of its bodies, sorted. It is made when it is first needed.
    pub(crate) by_body: OnceLock<Vec<(BodyId, u32)>>,
}

impl Events {
    /// The contact reports. A world gives them in the order of their bodies' handles, the lower handle first.
    #[inline]
    pub fn contacts(&self) -> impl ExactSizeIterator<Item = ContactReport<'_>> + Clone {
        (0..self.reports.len()).map(|index| ContactReport::new(self, index))
    }

    /// The contact reports of one body, each turned so that this body is first.
    pub fn contacts_of(&self, body: BodyId) -> impl Iterator<Item = ContactReport<'_>> + Clone {
        let index = self.by_body.get_or_init(|| {
            let sides =
                (0..).zip(&self.reports).flat_map(|(index, report)| report.bodies.map(|body| (body.id(), index)));
            let mut sides: Vec<_> = sides.collect();
            sides.sort_unstable();
            sides
        });
        let own =
            index[index.partition_point(|&(other, _)| other < body)..].iter().take_while(move |side| side.0 == body);
        own.filter_map(move |&(_, report)| ContactReport::new(self, report as usize).seen_from(body))
    }

    /// The trigger events. A world gives them in the order of their shapes' handles, a pair's lost before its found.
    pub fn triggers(&self) -> &[TriggerEvent] {
        &self.triggers
    }

    /// The trigger events that have this body on either side.
    pub fn triggers_of(&self, body: BodyId) -> impl Iterator<Item = &TriggerEvent> + Clone {
        self.triggers.iter().filter(move |event| event.bodies.iter().any(|side| side.id() == body))
    }

    /// How many entries and trigger events there are.
    pub fn count(&self) -> usize {
        self.entries.len() + self.triggers.len()
    }

    /// Whether nothing is reported.
    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    /// Removes everything, and keeps the memory.
    pub fn clear(&mut self) {
        self.reports.clear();
        self.entries.clear();
        self.points.clear();
        self.anchors.clear();
        self.items.clear();
        self.triggers.clear();
        self.by_body.take();
    }

    /// Appends a trigger event.
    pub fn push_trigger(&mut self, event: TriggerEvent) {
        self.triggers.push(event);
    }

    /// A copy with only some entries and trigger events. Each entry keeps the item set that covered it.
    pub fn filtered(
        &self,
        mut keep_entry: impl FnMut(&ContactReport<'_>, &ContactEntry<'_>) -> bool,
        keep_trigger: impl FnMut(&&TriggerEvent) -> bool,
    ) -> Self {
        let mut kept =
            Self { triggers: self.triggers.iter().filter(keep_trigger).copied().collect(), ..Self::default() };
        for report in self.contacts() {
            let (mut builder, mut sets) =
                (kept.begin_report(report.bodies(), report.flags()), report.item_sets().peekable());
            for (index, entry) in report.entries().enumerate() {
                if let Some(set) = sets.next_if(|set| set.entries.start == index) {
                    builder.open_set(set.pass(), set.time(), set.items());
                }
                if keep_entry(&report, &entry) {
                    builder.entry(entry.shapes(), entry.events(), entry.flags());
                    entry.points().for_each(|point| builder.point(point));
                    entry.anchors().for_each(|anchor| builder.anchor(anchor));
                }
            }
        }
        kept
    }

    /// Ends a report of outside data, whose entries and items have been pushed, or says what is wrong with it.
    pub(crate) fn close_checked_report(
        &mut self,
        bodies: [BodyTag; 2],
        flags: ReportFlags,
    ) -> Result<(), &'static str> {
        let (first_entry, first_item) = self.reports.last().map_or((0, 0), |last| (last.entries_end, last.items_end));
        let (entries, items) = (self.entries.len() - first_entry as usize, &self.items[first_item as usize..]);
        if !(1..=MOST_ENTRIES).contains(&entries) {
            return Err("a report has no entry, or over 65,535");
        }
        if [self.entries.len(), self.items.len(), self.points.len(), self.anchors.len()]
            .iter()
            .any(|&count| count > u32::MAX as usize)
        {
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
        self.reports.push(ReportRecord {
            bodies,
            entries_end: self.entries.len() as u32,
            items_end: self.items.len() as u32,
            flags,
        });
        Ok(())
    }

    /// Ends an entry of outside data, whose points and anchors have been pushed.
    #[inline(always)]
    pub(crate) fn close_entry(&mut self, shapes: [ShapeTag; 2], events: ContactEvents, flags: EntryFlags) {
        let (points_end, anchors_end) = (self.points.len() as u32, self.anchors.len() as u32);
        self.entries.push(EntryRecord { shapes, points_end, anchors_end, events, flags });
    }
}

impl PartialEq for Events {
    fn eq(&self, other: &Self) -> bool {
        (&self.reports, &self.entries, &self.points, &self.anchors, &self.items, &self.triggers)
            == (&other.reports, &other.entries, &other.points, &other.anchors, &other.items, &other.triggers)
    }
}

impl std::fmt::Debug for Events {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.contacts()).entries(&self.triggers).finish()
    }
}
