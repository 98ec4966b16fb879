//! The filter callback, as in PhysX: it decides on the pairs that the shader hands to it, and unlike the shader it may
//! keep state and change its verdicts later.

use std::fmt;

use carom_core::{BodyTag, ShapeTag, Stage};

use crate::{FilterObject, PairFlags, Verdict};

/// Identifies a pair to the callback. A pair gets a new id each time it is filtered, and no id is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PairId {
    serial: u64,
    index: u32,
}

impl PairId {
    /// From the pair's index in the pipeline's pair table, and a serial number that no other id has.
    pub fn from_parts(index: u32, serial: u64) -> Self {
        Self { serial, index }
    }

    /// The pair's index in the pipeline's pair table.
    pub fn index(self) -> u32 {
        self.index
    }
}

/// A pair, as the callback sees it. The three lists are in the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FilterPair {
    id: PairId,
    bodies: [BodyTag; 2],
    shapes: [ShapeTag; 2],
    objects: [FilterObject; 2],
}

impl FilterPair {
    /// From its parts.
    pub fn new(id: PairId, bodies: [BodyTag; 2], shapes: [ShapeTag; 2], objects: [FilterObject; 2]) -> Self {
        Self { id, bodies, shapes, objects }
    }

    /// The id by which [`StatusChanges::set`] gives this pair a new verdict.
    pub fn id(&self) -> PairId {
        self.id
    }

    /// The bodies.
    pub fn bodies(&self) -> [BodyTag; 2] {
        self.bodies
    }

    /// The shapes.
    pub fn shapes(&self) -> [ShapeTag; 2] {
        self.shapes
    }

    /// The attributes and filter data of each shape, as the shader was given them.
    pub fn objects(&self) -> [FilterObject; 2] {
        self.objects
    }
}

/// Decides on the pairs whose shader verdict has [`FilterFlags::CALLBACK`](crate::FilterFlags::CALLBACK).
///
/// It runs on the thread that called the step, in an order that does not depend on the number of threads. It must
/// be `Clone`, since a snapshot holds a copy.
pub trait FilterCallback: Stage {
    /// The verdict that replaces the shader's, whose pair flags were `flags`. With
    /// [`FilterFlags::NOTIFY`](crate::FilterFlags::NOTIFY) the pair is tracked.
    fn pair_found(&mut self, pair: &FilterPair, flags: PairFlags) -> Verdict;

    /// Called when a pair stops being tracked: its bounds no longer overlap, it was killed, it is about to be filtered
    /// again, or, if `removed`, one of its shapes was removed. `pair` is as it was when it was found.
    fn pair_lost(&mut self, pair: &FilterPair, removed: bool) {
        let _ = (pair, removed);
    }

    /// Called once a step, to give tracked pairs new verdicts. They act from the next step.
    fn status_change(&mut self, changes: &mut StatusChanges<'_>) {
        let _ = changes;
    }
}

/// The error for a pair that was never tracked, or for which [`pair_lost`](FilterCallback::pair_lost) has been called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a tracked pair")]
pub struct UntrackedPair(PairId);

/// Collects the new verdicts of [`FilterCallback::status_change`].
pub struct StatusChanges<'a> {
    is_tracked: &'a dyn Fn(PairId) -> bool,
    changes: &'a mut Vec<(PairId, Verdict)>,
}

impl<'a> StatusChanges<'a> {
    /// Appends to `changes` the verdicts on the pairs that pass `is_tracked`.
    pub fn new(is_tracked: &'a dyn Fn(PairId) -> bool, changes: &'a mut Vec<(PairId, Verdict)>) -> Self {
        Self { is_tracked, changes }
    }

    /// Gives a pair a new verdict. It stays tracked only if that has
    /// [`FilterFlags::NOTIFY`](crate::FilterFlags::NOTIFY).
    ///
    /// # Errors
    /// If the pair is not tracked.
    pub fn set(&mut self, pair: PairId, verdict: impl Into<Verdict>) -> Result<(), UntrackedPair> {
        if !(self.is_tracked)(pair) {
            return Err(UntrackedPair(pair));
        }
        self.changes.push((pair, verdict.into()));
        Ok(())
    }
}

impl fmt::Debug for StatusChanges<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.changes.iter()).finish()
    }
}
