//! Reading a report's extra data in groups, as PhysX's `PxContactPairExtraDataIterator` does.

use std::ops::Range;

use carom_math::{Pose, Real};

use crate::{ContactEntry, ContactReport, ExtraItem, Marker, Velocities};

impl<'a> ContactReport<'a> {
    /// The extra data, grouped by the moment that it describes.
    pub fn item_sets(&self) -> impl Iterator<Item = ItemSet<'a>> + use<'a> {
        let (report, mut sets) = (*self, self.stored_items().chunk_by(|_, next| next.marker().is_none()).peekable());
        std::iter::from_fn(move || {
            let (first, items) = sets.next()?.split_first()?;
            let marker = first.marker()?;
            let end = sets
                .peek()
                .and_then(|next| next[0].marker())
                .map_or(report.entry_span().len(), |next| next.index.into());
            Some(ItemSet { report, marker, items, entries: marker.index.into()..end })
        })
    }
}

/// The velocities and poses of two bodies at one moment of a step, and the entries of the report that they belong to.
#[derive(Clone, Debug)]
pub struct ItemSet<'a> {
    report: ContactReport<'a>,
    marker: Marker,
    /// Without the marker, and in the stored order of the bodies, which the report may have swapped.
    items: &'a [ExtraItem],
    pub(crate) entries: Range<usize>,
}

impl<'a> ItemSet<'a> {
    /// The first entry of the report that it covers.
    pub fn index(&self) -> u16 {
        self.marker.index
    }

    /// 0 for discrete detection. For a swept impact, the number of the CCD pass that found it.
    pub fn pass(&self) -> u32 {
        self.marker.pass
    }

    /// Seconds since the step began.
    pub fn time(&self) -> Real {
        self.marker.time
    }

    /// The velocities before the solver, gravity and forces acted, if a pair asked for them.
    pub fn pre_solver_velocity(&self) -> Option<Velocities> {
        self.items().find_map(|item| if let ExtraItem::PreSolverVelocity(both) = item { Some(both) } else { None })
    }

    /// The velocities after the last substep, if a pair asked for them.
    pub fn post_solver_velocity(&self) -> Option<Velocities> {
        self.items().find_map(|item| if let ExtraItem::PostSolverVelocity(both) = item { Some(both) } else { None })
    }

    /// The bodies' poses at the event, if a pair asked for them.
    pub fn pose(&self) -> Option<[Pose; 2]> {
        self.items().find_map(|item| if let ExtraItem::Pose(both) = item { Some(both.get()) } else { None })
    }

    /// The entries from its index up to the next set's. The items say nothing about one that lost its touch.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = ContactEntry<'a>> + use<'a> {
        let report = self.report;
        self.entries.clone().map(move |index| report.entry(index))
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = ExtraItem> + Clone + use<'a> {
        let report = self.report;
        self.items.iter().map(move |&item| report.oriented(item))
    }
}
