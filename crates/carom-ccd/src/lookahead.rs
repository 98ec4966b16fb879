//! Works out the next few held impacts at once, on all threads.
//!
//! An impact on held bodies takes as long as dozens of others, and reads the paths of all that holds them. If an earlier hit of
//! the round turns out to change one of those paths, the outcome is thrown away. So **an outcome that is used is the one
//! that a single thread would have found**. In a heap most would be thrown away, so fewer are then worked out at once.

use std::ops::Range;

use carom_tasks::{Executor, MAX_SHARES, for_each};

use crate::course::Course;
use crate::hit::Hit;
use crate::outcome::{Carried, Outcome};
use crate::paths::{Chains, Paths};
use crate::segment::Segment;

/// The most impacts that are worked out at once, for each thread.
const MAX_FOR_A_THREAD: usize = 32;

/// An outcome, and its parts of its share's [`Carried`].
#[derive(Debug)]
struct Prepared {
    outcome: Outcome,
    segments: Range<usize>,
    read: Range<usize>,
}

/// Each share takes every so many of the hits, so what it allocates does not depend on which thread is first.
#[derive(Debug, Default)]
struct Share {
    prepared: Vec<Prepared>,
    carried: Carried,
}

#[derive(Debug, Default)]
pub(crate) struct Lookahead {
    /// Each with its place in the queue, in rising order.
    hits: Vec<(usize, Hit)>,
    shares: Vec<Share>,
    shares_in_use: usize,
    /// How many were asked for, and how many of their outcomes have been used.
    window: usize,
    used: usize,
}

impl Lookahead {
    /// Forgets the hits, and widens or narrows the window by how many of them were of use.
    pub(crate) fn clear(&mut self) {
        if 2 * self.used <= self.hits.len() && !self.hits.is_empty() {
            self.window = self.hits.len() / 2;
        } else if 4 * self.used >= 3 * self.window {
            self.window *= 2;
        }
        self.hits.clear();
        self.used = 0;
    }

    /// Whether it has come as far as a place in the queue.
    pub(crate) fn has_reached(&self, place: usize) -> bool {
        self.hits.last().is_some_and(|&(last, _)| last >= place)
    }

    /// Works out the first few of the `coming` hits.
    pub(crate) fn prepare(
        &mut self,
        executor: &dyn Executor,
        course: &impl Course,
        paths: Paths<'_>,
        coming: impl Iterator<Item = (usize, Hit)>,
    ) {
        self.clear();
        let threads = executor.threads().clamp(1, MAX_SHARES);
        self.window = self.window.clamp(1, if threads > 1 { MAX_FOR_A_THREAD * threads } else { 1 });
        self.hits.extend(coming.take(self.window));
        self.shares_in_use = threads.min(self.hits.len());
        let (count, Self { hits, shares, .. }) = (self.shares_in_use, self);
        shares.resize_with(shares.len().max(count), Share::default);
        for_each(executor, (0..count, &mut shares[..count]), 1, |_, (numbers, shares)| {
            for (number, Share { prepared, carried }) in numbers.zip(shares) {
                prepared.clear();
                carried.begin(number);
                prepared.extend(hits[number..].iter().step_by(count).map(|(_, hit)| {
                    let (segments, read) = (carried.segments.len(), carried.read.len());
                    let outcome = Outcome::with_holds(course, paths, hit, carried);
                    Prepared { outcome, segments: segments..carried.segments.len(), read: read..carried.read.len() }
                }));
            }
        });
    }

    /// The outcome of the hit at a place, and the segments of the other bodies that it moves, if they still hold.
    pub(crate) fn take(&mut self, place: usize, chains: &Chains) -> Option<(&Outcome, &[(u32, Segment)])> {
        let index = self.hits.binary_search_by_key(&place, |&(own, _)| own).ok()?;
        let Share { prepared, carried } = &self.shares[index % self.shares_in_use];
        let Prepared { outcome, segments, read } = &prepared[index / self.shares_in_use];
        // A path that had changed before the outcome was worked out has the same mark, so only the first is sure of those.
        let holds = index == 0 || chains.first_changed(&carried.read[read.clone()]).is_none();
        self.used += usize::from(holds);
        holds.then(|| (outcome, &carried.segments[segments.clone()]))
    }
}
