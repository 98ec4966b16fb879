//! Runs the group manager, if there is one, over the awake dynamic bodies that touch. Groups last for one step.

use carom_core::{BodyId, BodyKind, BoxedStage};

use crate::colliders::Scene;
use crate::pairs::ContactStore;
use crate::stages::GroupManager;

#[derive(Debug, Default)]
pub(crate) struct ContactGroups {
    pub(crate) manager: Option<BoxedStage<dyn GroupManager>>,
    /// Each group's number with each of its bodies, sorted.
    members: Vec<(u32, BodyId)>,
    /// The pairs of bodies that touch, sorted, and the number of each one's group.
    touching: Vec<[BodyId; 2]>,
    numbers: Vec<u32>,
}

carom_core::clone_reusing_memory!(ContactGroups { manager, members } scratch { touching, numbers });

impl ContactGroups {
    pub(super) fn new(manager: Option<Box<dyn GroupManager>>) -> Self {
        Self { manager: manager.map(BoxedStage), ..Self::default() }
    }

    pub(super) fn reset(&mut self) {
        self.members.clear();
        self.manager.iter_mut().for_each(|manager| manager.reset());
    }

    pub(super) fn update(&mut self, contacts: &ContactStore, scene: Scene<'_>) {
        let Some(manager) = &mut self.manager else { return };
        let active = contacts.edges[..contacts.active()].iter().zip(&contacts.caches);
        let both_dynamic = active.filter(|(edge, _)| edge.partner == BodyKind::Dynamic);
        self.touching.clear();
        self.touching.extend(both_dynamic.map(|(_, cache)| scene.body_ids(cache.colliders)));
        self.touching.sort_unstable();
        self.touching.dedup();
        self.numbers.clear();
        self.numbers.resize(self.touching.len(), 0);
        manager.group(&self.touching, &mut self.numbers);

        let numbered = self.numbers.iter().zip(&self.touching);
        self.members.extend(numbered.flat_map(|(&group, bodies)| bodies.map(|body| (group, body))));
        self.members.sort_unstable();
        self.members.dedup();
    }

    /// The group of two dynamic bodies that touch. Without a manager all are in one. Sleeping bodies come after all
    /// groups.
    pub(super) fn group_of(&self, bodies: [BodyId; 2]) -> u32 {
        let number = || self.touching.binary_search(&bodies).map_or(u32::MAX, |position| self.numbers[position]);
        if self.manager.is_some() { number() } else { 0 }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = BodyId>> {
        self.members.chunk_by(|a, b| a.0 == b.0).map(|group| group.iter().map(|&(_, body)| body))
    }
}
