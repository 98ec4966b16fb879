//! The reports of one step.

use std::sync::OnceLock;

use carom_core::{BodyId, BodyTag};
use carom_math::Real;

use crate::with_len::WithLen;
use crate::{ContactEntry, ContactReport, JointEvent, ReportBuffer, ReportBuilder, ReportFlags, TriggerEvent};

/// All that one step reports.
#[derive(Default)]
pub struct Events {
    buffers: Vec<ReportBuffer>,
    pub(crate) triggers: Vec<TriggerEvent>,
    pub(crate) joints: Vec<JointEvent>,
    /// Finds reports by body. For both bodies of each report it has the body, the index of the report's buffer, and
    /// the report's index in that buffer. It is sorted by body, and built lazily.
    by_body: OnceLock<Vec<(BodyId, u32, u32)>>,
    /// The same for trigger events: each body, and the event's index.
    triggers_by_body: OnceLock<Vec<(BodyId, u32)>>,
}

impl Events {
    /// The contact reports. A world gives them in the order of their bodies' handles, the lower handle first.
    #[inline]
    pub fn contacts(&self) -> impl ExactSizeIterator<Item = ContactReport<'_>> + Clone {
        let buffers = self.buffers.iter();
        WithLen {
            remaining: buffers.clone().map(ReportBuffer::report_count).sum(),
            items: buffers.flat_map(|buffer| buffer.visible_reports().map(|index| ContactReport::new(buffer, index))),
        }
    }

    /// The contact reports of one body, each swapped if need be so that this body is first.
    pub fn contacts_of(&self, body: BodyId) -> impl Iterator<Item = ContactReport<'_>> + Clone {
        let index = self.by_body.get_or_init(|| {
            let mut sides = Vec::new();
            for (number, buffer) in (0..).zip(&self.buffers) {
                for index in buffer.visible_reports() {
                    sides.extend(buffer.reports[index].bodies.map(|body| (body.id(), number, index as u32)));
                }
            }
            sides.sort_by_key(|side| side.0);
            sides
        });
        let own = index[index.partition_point(|side| side.0 < body)..].iter().take_while(move |side| side.0 == body);
        own.filter_map(move |&(_, buffer, report)| {
            ContactReport::new(&self.buffers[buffer as usize], report as usize).seen_from(body)
        })
    }

    /// Each entry, as its report and its index in that: first what discrete detection found, and then the swept impacts of all
    /// pairs, earliest first. Those have their time since the step began, if their pairs asked for extra data.
    #[doc(hidden)]
    pub fn entries_in_time_order(&self) -> Vec<(Option<Real>, ContactReport<'_>, usize)> {
        let mut all = Vec::new();
        for report in self.contacts() {
            let first = all.len();
            all.extend((0..report.entries().len()).map(|index| (None, report, index)));
            for set in report.item_sets().filter(|set| set.pass() > 0) {
                all[first..][set.entries.clone()].iter_mut().for_each(|entry| entry.0 = Some(set.time()));
            }
        }
        all.sort_by(|a, b| a.0.unwrap_or(-1.0).total_cmp(&b.0.unwrap_or(-1.0)));
        all
    }

    /// The trigger events. A world gives them in the order of their shapes' handles, a pair's in the order of time.
    pub fn triggers(&self) -> &[TriggerEvent] {
        &self.triggers
    }

    /// The trigger events that have this body on either side.
    pub fn triggers_of(&self, body: BodyId) -> impl Iterator<Item = &TriggerEvent> + Clone {
        let index = self.triggers_by_body.get_or_init(|| {
            let sides = (0..).zip(&self.triggers).flat_map(|(at, event)| event.bodies.map(|side| (side.id(), at)));
            let mut sides = Vec::from_iter(sides);
            sides.sort_unstable();
            sides.dedup();
            sides
        });
        let own = index[index.partition_point(|side| side.0 < body)..].iter().take_while(move |side| side.0 == body);
        own.map(|&(_, at)| &self.triggers[at as usize])
    }

    /// The joints that have ended. A world gives those that were removed with a body, and then those that broke.
    pub fn joints(&self) -> &[JointEvent] {
        &self.joints
    }

    /// How many entries, trigger events and joint events there are.
    pub fn count(&self) -> usize {
        self.buffers.iter().map(ReportBuffer::entry_count).sum::<usize>() + self.triggers.len() + self.joints.len()
    }

    /// Whether nothing is reported.
    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    /// Removes everything, and keeps the memory.
    pub fn clear(&mut self) {
        self.buffers.iter_mut().for_each(ReportBuffer::clear);
        self.triggers.clear();
        self.joints.clear();
        self.by_body.take();
        self.triggers_by_body.take();
    }

    /// Starts the report of two bodies, after all the others.
    pub fn begin_report(&mut self, bodies: [BodyTag; 2], flags: ReportFlags) -> ReportBuilder<'_> {
        self.last_buffer().begin_report(bodies, flags)
    }

    /// The first `count` buffers, for several threads to write at once. Reports are read buffer by buffer.
    #[doc(hidden)]
    pub fn buffers_mut(&mut self, count: usize) -> &mut [ReportBuffer] {
        self.by_body.take();
        self.buffers.resize_with(count.max(self.buffers.len()), ReportBuffer::default);
        &mut self.buffers[..count]
    }

    /// Appends a trigger event.
    pub fn push_trigger(&mut self, event: TriggerEvent) {
        self.triggers.push(event);
        self.triggers_by_body.take();
    }

    /// Appends a joint event.
    pub fn push_joint(&mut self, event: JointEvent) {
        self.joints.push(event);
    }

    /// A copy with only some entries, trigger events and joint events. Each entry keeps the item set that covered it.
    pub fn filtered(
        &self,
        mut keep_entry: impl FnMut(&ContactReport<'_>, &ContactEntry<'_>) -> bool,
        keep_trigger: impl FnMut(&TriggerEvent) -> bool,
        keep_joint: impl FnMut(&JointEvent) -> bool,
    ) -> Self {
        let mut kept = Self {
            triggers: self.triggers.iter().copied().filter(keep_trigger).collect(),
            joints: self.joints.iter().copied().filter(keep_joint).collect(),
            ..Self::default()
        };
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

    pub(crate) fn last_buffer(&mut self) -> &mut ReportBuffer {
        let last = self.buffers.len().saturating_sub(1);
        &mut self.buffers_mut(last + 1)[last]
    }
}

impl carom_core::prefetch::Prefetch for Events {
    fn prefetch(&self, hint: impl carom_core::prefetch::Hint) {
        self.buffers.prefetch(hint);
    }
}

impl Clone for Events {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.buffers.clone_from(&source.buffers);
        self.triggers.clone_from(&source.triggers);
        self.joints.clone_from(&source.joints);
        self.by_body.take();
        self.triggers_by_body.take();
    }
}

impl PartialEq for Events {
    fn eq(&self, other: &Self) -> bool {
        self.contacts().eq(other.contacts()) && (&self.triggers, &self.joints) == (&other.triggers, &other.joints)
    }
}

impl std::fmt::Debug for Events {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.contacts()).entries(&self.triggers).entries(&self.joints).finish()
    }
}
