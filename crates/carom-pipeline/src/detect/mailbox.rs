//! Takes new outlines to the manifolds that they continue, in parallel.
//!
//! A scout's manifolds lie anywhere, so its worker only leaves a note at each one's position. A second loop, which
//! shares the positions out, does the writing.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use carom_tasks::{Executor, for_each, reserve_total};

use super::corners::Outline;
use crate::contacts::Contacts;

/// Positions in a block.
const GRAIN: usize = 128;
const NO_NOTE: u64 = u64::MAX;

#[derive(Debug, Default)]
pub(super) struct Mailbox {
    /// By position: a worker's number in the high half, and a place among its outlines in the low.
    notes: Vec<AtomicU64>,
    /// By worker.
    pub(super) outlines: Vec<Vec<Outline>>,
}

impl Mailbox {
    /// So that it grows in the step that made the manifolds, and not in a later one that has no new peak.
    pub(super) fn make_room(&mut self, contacts: &Contacts) {
        reserve_total(&mut self.notes, contacts.links.len());
    }

    /// Makes an empty slot for each active manifold.
    pub(super) fn clear(&mut self, contacts: &Contacts) {
        self.notes.clear();
        self.notes.resize_with(contacts.active(), || AtomicU64::new(NO_NOTE));
    }

    #[inline]
    pub(super) fn post(&self, position: usize, worker: u16, place: usize) {
        self.notes[position].store(u64::from(worker) << 32 | place as u64, Relaxed);
    }

    pub(super) fn deliver(&self, executor: &dyn Executor, contacts: &mut Contacts) {
        let (active, Self { notes, outlines }) = (contacts.active(), self);
        let outline = |note: u64| outlines.get((note >> 32) as usize)?.get(note as u32 as usize);
        let work = (&notes[..], &mut contacts.manifolds[..active], &mut contacts.links[..active]);
        for_each(executor, work, GRAIN, |_, (notes, manifolds, links)| {
            for ((note, manifold), link) in notes.iter().zip(manifolds).zip(links) {
                if let Some(outline) = outline(note.load(Relaxed)) {
                    outline.write_to(manifold);
                    link.points = outline.corners.count() as u8;
                }
            }
        });
    }
}
