//! What entities were like before they changed, for as long as a snapshot may need that.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;

use crate::record::Record;

#[derive(Debug)]
pub(crate) enum Entry {
    /// An entity's record before its first change since the latest snapshot.
    Changed(Entity, Box<Record>),
    Retired {
        entity: Entity,
        was_disabled: bool,
    },
}

/// A snapshot's place in the journal.
#[derive(Clone, Debug)]
pub(crate) struct Mark(Arc<usize>);

#[derive(Debug, Default)]
pub(crate) struct Journal {
    entries: VecDeque<Entry>,
    /// How many entries have been dropped from the front.
    dropped: usize,
    /// In the order of their places.
    marks: Vec<Weak<usize>>,
    noted: EntityHashSet,
}

impl Journal {
    /// Call it before an entity's record changes, or its body does outside a step.
    pub(crate) fn note(&mut self, entity: Entity, record: impl FnOnce() -> Record) {
        if !self.marks.is_empty() && self.noted.insert(entity) {
            self.entries.push_back(Entry::Changed(entity, Box::new(record())));
        }
    }

    pub(crate) fn push(&mut self, entry: Entry) {
        self.entries.push_back(entry);
    }

    pub(crate) fn is_needed(&self) -> bool {
        self.marks.iter().any(|mark| mark.strong_count() > 0)
    }

    pub(crate) fn mark(&mut self) -> Mark {
        let mark = Mark(Arc::new(self.dropped + self.entries.len()));
        self.marks.push(Arc::downgrade(&mark.0));
        self.noted.clear();
        mark
    }

    /// The entries after a mark, unless that is not in this journal.
    pub(crate) fn since(&self, mark: &Mark) -> Option<impl Iterator<Item = &Entry>> {
        let is_known = self.marks.iter().any(|own| own.as_ptr() == Arc::as_ptr(&mark.0));
        is_known.then(|| self.entries.range(*mark.0 - self.dropped..))
    }

    /// Removes the entries after a mark, and returns them. The marks among those are of a past that will not have happened.
    pub(crate) fn rewind(&mut self, mark: &Mark) -> VecDeque<Entry> {
        self.marks.retain(|own| own.upgrade().is_some_and(|place| place <= mark.0));
        self.noted.clear();
        self.entries.split_off(*mark.0 - self.dropped)
    }

    /// Forgets what no snapshot needs, and returns the retired entities among that.
    pub(crate) fn trim(&mut self) -> Vec<Entity> {
        self.marks.retain(|own| own.strong_count() > 0);
        let oldest =
            self.marks.iter().find_map(Weak::upgrade).map_or(self.dropped + self.entries.len(), |place| *place);
        let forgotten = self.entries.drain(..oldest - std::mem::replace(&mut self.dropped, oldest));
        forgotten
            .filter_map(|entry| if let Entry::Retired { entity, .. } = entry { Some(entity) } else { None })
            .collect()
    }
}
