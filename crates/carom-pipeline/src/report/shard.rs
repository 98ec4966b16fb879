//! One thread's part of the reports: those of a range of bodies.
//!
//! A shard merges its report list with the step's new requests, lost touches and swept events, all sorted by bodies. As
//! it goes it writes the reports, and the list for the next step.
//!
//! [`Shard::write_full`] can write any report. Two shortcuts serve a touch that only persists, and give the same
//! events. Each is kept for the instructions that it saves in the `contact_reports` benchmark:
//!
//! - [`Shard::show_persistent`] serves a pair with one patch that asks for its points. Without it a step takes 7% more.
//! - [`Shard::write_cached`] serves any other pair, such as one with a mesh. Without it a step takes 1% more, and 16%
//!   more if no report is persistent.

use carom_core::{BodyId, Handle, NONE};
use carom_events::{ContactEvents, EntryFlags, ReportBuffer, ReportFlags};

use super::body_pair::{BodyPair, PairEvents, TouchUpdate};
use super::cached::CachedReport;
use super::list::ReportList;
use super::patches::PatchWriter;
use super::sources::ReportSources;
use crate::colliders::Scene;
use crate::pairs::{LostTouch, Pair, PairTable, ReportRequest};

/// With fewer pairs than this, a shard is not worth a thread.
const MIN_SHARD_PAIRS: usize = 256;
/// A persistent report's stamp is prefetched this many reports before its turn.
const LOOK_AHEAD: usize = 16;

/// Two bodies, the lower handle first. Reports are sorted by this.
type Bodies = [BodyId; 2];

/// The report list of one range of bodies, and the scratch memory of the thread that writes their reports.
///
/// It is aligned so that two threads' shards share no cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(super) struct Shard {
    /// The start of its range of bodies. The first shard has none.
    start: Option<Bodies>,
    /// The start of the next shard's range. The last shard has none.
    end: Option<Bodies>,
    pub(super) list: ReportList,
    /// Changes to touch state, which wait until every thread has finished reading the pair table.
    pub(super) updates: Vec<TouchUpdate>,
    events: Vec<PairEvents>,
    patches: PatchWriter,
}

carom_core::clone_reusing_memory!(Shard { start, end, list } scratch { updates, events, patches });

/// Shares the pairs out anew among up to `threads` shards, if the shards have become uneven.
pub(super) fn balance(shards: &mut Vec<Shard>, threads: usize, pairs: &PairTable, scene: Scene<'_>) {
    let total: usize = shards.iter().map(|shard| shard.list.len()).sum();
    let count = shards.len().max(threads.min(total / MIN_SHARD_PAIRS)).max(1);
    let is_even = |shard: &Shard| shard.list.len() <= (total + total / 4) / count + MIN_SHARD_PAIRS / 4;
    if count == shards.len() && shards.iter().all(is_even) {
        return;
    }
    shards.resize_with(count, Shard::default);
    shards.iter_mut().for_each(|shard| shard.list.make_all_transient(pairs, scene));
    let mut all = std::mem::take(&mut shards[0].list.spare);
    all.clear();
    shards.iter_mut().for_each(|shard| all.append(&mut shard.list.transient));
    let (mut rest, mut start) = (&all[..], None);
    for (remaining, shard) in (1..=count).rev().zip(shards.iter_mut()) {
        let end = rest.get(rest.len() / remaining).map(|report| report.key.bodies);
        let own;
        (own, rest) = rest.split_at(rest.partition_point(|report| end.is_none_or(|end| report.key.bodies < end)));
        shard.list.transient.extend_from_slice(own);
        (shard.start, shard.end, start) = (start, end, end);
    }
    // Every pair that was counted may have gone since, which leaves no bodies to divide the shards at.
    shards.truncate(if all.is_empty() { 1 } else { count });
    shards[0].list.spare = all;
}

/// Takes from the front of a sorted list the items that are about these bodies.
#[inline(always)]
fn take<'a, T>(list: &mut &'a [T], bodies: Bodies, key: impl Fn(&T) -> Bodies) -> &'a [T] {
    let own;
    (own, *list) = list.split_at(list.iter().take_while(|item| key(item) == bodies).count());
    own
}

/// The lesser of those that are present.
#[inline(always)]
fn earlier(a: Option<Bodies>, b: Option<Bodies>) -> Option<Bodies> {
    a.zip(b).map(|(a, b)| a.min(b)).or(a).or(b)
}

impl Shard {
    /// The part of a sorted list that lies in this shard's range.
    fn own_part<'a, T>(&self, list: &'a [T], key: impl Fn(&T) -> Bodies) -> &'a [T] {
        let position = |bound: Bodies| list.partition_point(|item| key(item) < bound);
        &list[self.start.map_or(0, position)..self.end.map_or(list.len(), position)]
    }

    pub(super) fn report(&mut self, sources: &ReportSources<'_>, buffer: &mut ReportBuffer) {
        let pairs = sources.pairs;
        let mut requests = self.own_part(&pairs.journal.requests, |request| request.bodies);
        let mut losses = self.own_part(&pairs.journal.losses, LostTouch::body_ids);
        let mut swept = self.own_part(&pairs.journal.swept, |event| event.bodies);
        self.list.rebuild_persistent_if_due(pairs, sources.scene, buffer);
        let previous = std::mem::replace(&mut self.list.transient, std::mem::take(&mut self.list.spare));
        let (mut transient, mut persistent) = (&previous[..], 0);
        self.list.transient.clear();
        loop {
            // The next bodies to which something has happened in this step, and the next that need a report written.
            let changed =
                earlier(requests.first().map(|request| request.bodies), losses.first().map(LostTouch::body_ids));
            let changed = earlier(changed, swept.first().map(|event| event.bodies));
            let next = earlier(changed, transient.first().map(|report| report.key.bodies));
            persistent = self.show_persistent(persistent, next, sources, buffer);
            let Some(bodies) = earlier(next, self.list.persistent.get(persistent).map(|key| key.bodies)) else { break };
            match take(&mut transient, bodies, |report| report.key.bodies) {
                [report] if changed != Some(bodies) && report.key.is_valid(pairs) => {
                    self.write_cached(report, sources, buffer)
                }
                old => {
                    let vacated =
                        self.list.persistent.get_mut(persistent).filter(|key| key.bodies == bodies).map(|key| {
                            (key.manifold, self.list.vacant) = (NONE, self.list.vacant + 1);
                            key.request()
                        });
                    let new = take(&mut requests, bodies, |request| request.bodies).iter().copied();
                    let all = old.iter().map(|report| report.key.request()).chain(vacated).chain(new);
                    let losses = take(&mut losses, bodies, LostTouch::body_ids);
                    let swept = take(&mut swept, bodies, |event| event.bodies);
                    self.write_full(BodyPair { bodies, touching: &[], losses, swept, sources }, all, buffer);
                }
            }
            self.patches.flush_if_full(sources, buffer);
        }
        self.patches.flush(sources, buffer);
        self.list.spare = previous;
    }

    /// Includes the persistent reports from `index` on in this step's events, for as long as they are valid and come
    /// before `next`. It skips vacant ones, and returns the index at which it stopped.
    #[inline(always)]
    fn show_persistent(
        &mut self,
        mut index: usize,
        next: Option<Bodies>,
        sources: &ReportSources<'_>,
        buffer: &mut ReportBuffer,
    ) -> usize {
        let (persistent, contacts, mut start) = (&self.list.persistent[..], &sources.pairs.contacts, index);
        while let Some(key) = persistent.get(index) {
            if let Some(ahead) = persistent.get(index + LOOK_AHEAD) {
                contacts.prefetch_slot(ahead.manifold);
            }
            if key.is_valid(sources.pairs) && next.is_none_or(|next| key.bodies < next) {
                debug_assert!(*key == CachedReport::of(key.pair, sources.pairs, sources.scene).key);
                self.patches.queue_persistent(key, contacts, index);
                self.patches.flush_if_full(sources, buffer);
            } else if key.manifold == NONE {
                buffer.show_persistent(start..index);
                (start, self.list.wasted) = (index + 1, self.list.wasted + 1);
            } else {
                break;
            }
            index += 1;
        }
        buffer.show_persistent(start..index);
        index
    }

    /// Writes that a touch persists, from its valid cached report.
    #[inline(always)]
    fn write_cached(&mut self, cached: &CachedReport, sources: &ReportSources<'_>, buffer: &mut ReportBuffer) {
        debug_assert!(cached.is_up_to_date(sources.pairs, sources.scene));
        let mut report = buffer.begin_report(cached.bodies, ReportFlags::empty());
        report.entry(cached.shapes, ContactEvents::TOUCH_PERSISTS, EntryFlags::empty());
        self.patches.queue(cached, sources, &mut report);
        self.list.transient.push(*cached);
        self.list.wasted += usize::from(cached.can_be_persistent);
    }

    /// Writes the report of two bodies from the pair table. Their touching pairs are those of `requests` that are
    /// current.
    fn write_full(
        &mut self,
        bodies: BodyPair<'_>,
        requests: impl Iterator<Item = ReportRequest>,
        buffer: &mut ReportBuffer,
    ) {
        let (&ReportSources { pairs, scene, .. }, start) = (bodies.sources, self.list.transient.len());
        let current = requests.filter(|request| pairs.is_current(request));
        self.list.transient.extend(current.map(|request| CachedReport::of(request.pair, pairs, scene)));
        let touching = &mut self.list.transient[start..];
        touching.sort_unstable_by_key(|report| Pair::key(report.shapes.map(|shape| shape.id().index())));
        let (bodies, first_update) = (BodyPair { touching, ..bodies }, self.updates.len());
        bodies.find_events(&mut self.events, &mut self.updates);
        if let Some(mut report) = bodies.write_discrete(&self.events, &mut self.patches, buffer) {
            bodies.write_swept(&mut self.updates, first_update, &mut report);
        }
    }
}
