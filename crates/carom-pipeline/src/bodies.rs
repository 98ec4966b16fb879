//! The table of bodies that collision works on.
//!
//! A world or a space owns the table, and lends it to the pipeline for each call. **The pipeline keeps no bodies of its
//! own.** The owner moves bodies by writing their placements and velocities. Everything else that pairs depend on is
//! changed through a [`BodyEditor`](crate::BodyEditor), which updates the pairs in the same call.

use carom_core::TrackedVec;
use carom_core::{BodyId, BodyKind, BodyTag, Handle, Placement, Slots, Tag, Velocity};
use carom_math::{Pose, Real, Rotation};

use crate::links::LinkPlace;

/// A body's identity, and the settings that decide how it collides and reports.
#[derive(Clone, Copy, Debug)]
pub struct BodyInfo {
    /// Its handle and its user data.
    pub tag: BodyTag,
    /// The normal force above which its contacts report, in newtons. It is infinite if the body has no threshold.
    pub force_threshold: Real,
    /// What moves it.
    pub kind: BodyKind,
    /// Whether it may move. A step looks only at pairs with an awake body.
    pub awake: bool,
    /// Whether it collides at all. If not, it has no boxes and no pairs.
    pub enabled: bool,
    /// Whether that is because its user has turned it off.
    pub is_disabled: bool,
    /// Whether it has continuous collision detection on.
    pub ccd: bool,
    /// Whether it is a link of an articulation.
    pub is_link: bool,
}

impl BodyInfo {
    /// Whether it is a link that some joint moves.
    #[inline]
    pub fn is_moving_link(&self) -> bool {
        self.is_link && self.kind == BodyKind::Dynamic
    }

    /// An enabled, sleeping body with default settings.
    fn new(id: BodyId, kind: BodyKind) -> Self {
        Self {
            tag: Tag::new(id, 0),
            force_threshold: Real::INFINITY,
            kind,
            awake: false,
            enabled: true,
            is_disabled: false,
            ccd: false,
            is_link: false,
        }
    }

    #[inline(always)]
    pub(crate) fn is_swept(&self) -> bool {
        self.ccd && self.kind != BodyKind::Static
    }
}

/// Every body's handle, settings, placement and velocity, in flat vectors by index.
#[derive(Debug, Default)]
pub struct BodyTable {
    /// The frames that colliders are attached to, in the world.
    pub placements: TrackedVec<Placement>,
    /// The velocities of those frames. They stretch boxes ahead of their shapes, and go into reports.
    pub velocities: TrackedVec<Velocity>,
    /// How those frames were turned when their contacts were last solved, which is as that step began. A contact's normal is kept in
    /// its second body's frame, so this gives the direction in which it pushed.
    pub solved_rotations: TrackedVec<Rotation>,
    pub(crate) slots: Slots<BodyId>,
    pub(crate) infos: TrackedVec<BodyInfo>,
    /// It is only as long as the last link needs.
    pub(crate) links: TrackedVec<LinkPlace>,
}

carom_core::clone_reusing_memory!(BodyTable { placements, velocities, solved_rotations, slots, infos, links });

impl BodyTable {
    /// A table with these handles. Each live one must then be [put](crate::BodyEditor::put) once.
    pub fn with_handles(slots: Slots<BodyId>) -> Self {
        let (mut table, vacant) = (Self { slots, ..Self::default() }, Placement::from(Pose::identity()));
        for index in 0..table.slots.span() as u32 {
            table.put(BodyId::from_parts(index, 0), BodyKind::Static, vacant, Velocity::default());
        }
        table
    }

    /// The live bodies.
    #[inline]
    pub fn handles(&self) -> &Slots<BodyId> {
        &self.slots
    }

    /// The settings of the body at an index.
    #[inline(always)]
    pub fn info(&self, body: u32) -> &BodyInfo {
        &self.infos[body as usize]
    }

    /// The tag of a body, unless it has been removed.
    pub(crate) fn live_tag(&self, body: BodyId) -> Option<BodyTag> {
        self.slots.index_of(body).map(|index| self.info(index).tag)
    }

    /// The hash of a row depends on whether it is live, and is kept until the row is written.
    pub(crate) fn note_removal(&mut self, body: u32) {
        _ = (
            self.infos.get_mut(body as usize),
            self.placements.get_mut(body as usize),
            self.velocities.get_mut(body as usize),
        );
    }

    /// Writes a body's row, whose index is in the table or one past its end.
    pub(crate) fn put(&mut self, id: BodyId, kind: BodyKind, placement: Placement, velocity: Velocity) {
        self.infos.put(id.index(), BodyInfo::new(id, kind));
        self.placements.put(id.index(), placement);
        self.velocities.put(id.index(), velocity);
        self.solved_rotations.put(id.index(), placement.rotation);
    }

    /// Records the rotations of some bodies whose contacts have just been solved, before they are moved.
    pub fn note_solved(&mut self, bodies: &[u32]) {
        let rotations = self.solved_rotations.slice_to_write(bodies);
        bodies.iter().for_each(|&body| rotations[body as usize] = self.placements[body as usize].rotation);
    }

    /// A static or a sleeping kinematic body has its contacts solved though no step visits it, so an edit must record its rotation.
    pub fn note_if_fixed(&mut self, body: u32) {
        let BodyInfo { kind, awake, .. } = *self.info(body);
        if kind != BodyKind::Dynamic && !awake {
            self.note_solved(&[body]);
        }
    }
}
