//! One thread's part of the reports: those of a range of bodies.
//!
//! A step reads the range's roll, its newcomers, its losses and its impacts in order, and writes its reports and its next roll.

use carom_core::{BodyId, Handle, NONE};
use carom_events::{ContactEvents, EntryFlags, ReportFlags, Section};

use super::Sources;
use super::body_pair::{BodyPair, Happening, Update};
use super::brief::Brief;
use super::readings::Readings;
use super::roll::Roll;
use crate::colliders::Colliders;
use crate::pairs::{Listing, Loss, Pair, Pairs};

/// With fewer pairs than this, a shard is not worth a thread.
const MIN_SHARD: usize = 256;
/// A seat's manifold is looked up this many seats before its turn.
const LOOK_AHEAD: usize = 16;

type Bodies = [BodyId; 2];

#[derive(Debug, Default)]
#[repr(align(128))]
pub(super) struct Shard {
    /// The least bodies that it takes. The first shard has none.
    start: Option<Bodies>,
    /// The least bodies that it leaves to the next.
    end: Option<Bodies>,
    pub(super) roll: Roll,
    pub(super) updates: Vec<Update>,
    happenings: Vec<Happening>,
    readings: Readings,
}

carom_core::clone_reusing_memory!(Shard { start, end, roll } scratch { updates, happenings, readings });

/// Shares the pairs out anew among up to `threads` shards, if they have become lopsided.
pub(super) fn balance(shards: &mut Vec<Shard>, threads: usize, pairs: &Pairs, colliders: &Colliders) {
    let total: usize = shards.iter().map(|shard| shard.roll.len()).sum();
    let count = shards.len().max(threads.min(total / MIN_SHARD)).max(1);
    let is_fair = |shard: &Shard| shard.roll.len() <= (total + total / 4) / count + MIN_SHARD / 4;
    if count == shards.len() && shards.iter().all(is_fair) {
        return;
    }
    shards.resize_with(count, Shard::default);
    shards.iter_mut().for_each(|shard| shard.roll.unseat(pairs, colliders));
    let mut all = std::mem::take(&mut shards[0].roll.spare);
    all.clear();
    shards.iter_mut().for_each(|shard| all.append(&mut shard.roll.loose));
    let (mut rest, mut start) = (&all[..], None);
    for (sharers, shard) in (1..=count).rev().zip(shards.iter_mut()) {
        let end = rest.get(rest.len() / sharers).map(|brief| brief.gist.bodies);
        let own;
        (own, rest) = rest.split_at(rest.partition_point(|brief| end.is_none_or(|end| brief.gist.bodies < end)));
        shard.roll.loose.extend_from_slice(own);
        (shard.start, shard.end, start) = (start, end, end);
    }
    // Every pair that was counted may have gone since, which leaves no bodies to divide the shards at.
    shards.truncate(if all.is_empty() { 1 } else { count });
    shards[0].roll.spare = all;
}

/// Takes from the front of a sorted list the items that are about these bodies.
#[inline(always)]
fn take<'a, T>(list: &mut &'a [T], bodies: Bodies, key: impl Fn(&T) -> Bodies) -> &'a [T] {
    let own;
    (own, *list) = list.split_at(list.iter().take_while(|item| key(item) == bodies).count());
    own
}

#[inline(always)]
fn earlier(a: Option<Bodies>, b: Option<Bodies>) -> Option<Bodies> {
    a.zip(b).map(|(a, b)| a.min(b)).or(a).or(b)
}

impl Shard {
    fn own_part<'a, T>(&self, list: &'a [T], key: impl Fn(&T) -> Bodies) -> &'a [T] {
        let place = |bound: Bodies| list.partition_point(|item| key(item) < bound);
        &list[self.start.map_or(0, place)..self.end.map_or(list.len(), place)]
    }

    pub(super) fn report(&mut self, sources: &Sources<'_>, section: &mut Section) {
        let pairs = sources.pairs;
        let mut arrivals = self.own_part(&pairs.journal.arrivals, |listing| listing.bodies);
        let mut losses = self.own_part(&pairs.journal.losses, Loss::ids);
        let mut swept = self.own_part(&pairs.journal.swept, |entry| entry.bodies);
        self.roll.seat_if_due(pairs, sources.colliders, section);
        let previous = std::mem::replace(&mut self.roll.loose, std::mem::take(&mut self.roll.spare));
        let (mut loose, mut seat) = (&previous[..], 0);
        self.roll.loose.clear();
        loop {
            let news = earlier(arrivals.first().map(|listing| listing.bodies), losses.first().map(Loss::ids));
            let news = earlier(news, swept.first().map(|entry| entry.bodies));
            let next = earlier(news, loose.first().map(|brief| brief.gist.bodies));
            seat = self.report_seated(seat, next, sources, section);
            let Some(bodies) = earlier(next, self.roll.seats.get(seat).map(|seat| seat.bodies)) else { break };
            match take(&mut loose, bodies, |brief| brief.gist.bodies) {
                [brief] if news != Some(bodies) && brief.gist.holds(pairs) => {
                    self.report_steady(brief, sources, section)
                }
                old => {
                    let leaving = self.roll.seats.get_mut(seat).filter(|seat| seat.bodies == bodies).map(|seat| {
                        (seat.manifold, self.roll.vacant) = (NONE, self.roll.vacant + 1);
                        seat.listing()
                    });
                    let new = take(&mut arrivals, bodies, |new| new.bodies).iter().copied();
                    let listed = old.iter().map(|brief| brief.gist.listing()).chain(leaving).chain(new);
                    let (losses, swept) =
                        (take(&mut losses, bodies, Loss::ids), take(&mut swept, bodies, |entry| entry.bodies));
                    self.report_afresh(BodyPair { bodies, briefs: &[], losses, swept, sources }, listed, section);
                }
            }
            self.readings.fill_if_due(sources, section);
        }
        self.readings.fill(sources, section);
        self.roll.spare = previous;
    }

    /// Reports the seated pairs from `seat` on whose briefs hold and that come before `next`. Returns the next seat.
    #[inline(always)]
    fn report_seated(
        &mut self,
        mut seat: usize,
        next: Option<Bodies>,
        sources: &Sources<'_>,
        section: &mut Section,
    ) -> usize {
        let (seats, contacts, mut start) = (&self.roll.seats[..], &sources.pairs.contacts, seat);
        while let Some(gist) = seats.get(seat) {
            if let Some(ahead) = seats.get(seat + LOOK_AHEAD) {
                contacts.prefetch_slot(ahead.manifold);
            }
            if gist.holds(sources.pairs) && next.is_none_or(|next| gist.bodies < next) {
                debug_assert!(*gist == Brief::of(gist.pair, sources.pairs, sources.colliders).gist);
                self.readings.order_standing(gist, contacts, seat);
                self.readings.fill_if_due(sources, section);
            } else if gist.manifold == NONE {
                section.show_standing(start..seat);
                (start, self.roll.waste) = (seat + 1, self.roll.waste + 1);
            } else {
                break;
            }
            seat += 1;
        }
        section.show_standing(start..seat);
        seat
    }

    #[inline(always)]
    fn report_steady(&mut self, brief: &Brief, sources: &Sources<'_>, section: &mut Section) {
        debug_assert!(brief.is_true(sources.pairs, sources.colliders));
        let mut report = section.begin_report(brief.bodies, ReportFlags::empty());
        report.entry(brief.shapes, ContactEvents::TOUCH_PERSISTS, EntryFlags::empty());
        self.readings.order(brief, sources, &mut report);
        self.roll.loose.push(*brief);
        self.roll.waste += usize::from(brief.has_one_patch);
    }

    fn report_afresh(&mut self, group: BodyPair<'_>, listed: impl Iterator<Item = Listing>, section: &mut Section) {
        let sources = group.sources;
        let (start, standing) = (self.roll.loose.len(), listed.filter(|listing| sources.pairs.is_listed(listing)));
        self.roll.loose.extend(standing.map(|listing| Brief::of(listing.pair, sources.pairs, sources.colliders)));
        let briefs = &mut self.roll.loose[start..];
        briefs.sort_unstable_by_key(|brief| Pair::key(brief.shapes.map(|shape| shape.id().index())));
        let (group, first_update) = (BodyPair { briefs, ..group }, self.updates.len());
        group.decide(&mut self.happenings, &mut self.updates);
        if let Some(mut report) = group.write(&self.happenings, &mut self.readings, section) {
            group.write_swept((&mut self.updates, first_update), &mut report);
        }
    }
}
