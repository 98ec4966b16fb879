//! Gathers steps into the tables of a page.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use carom_core::{BodyId, BodyKind, ShapeId};
use carom_events::{BodyState, Events, Header, RecordedStep};
use carom_filter::PairFlags;
use carom_math::{Real, Vec3};
use carom_world::World;

use crate::attachment;
use crate::error::{MAX_PAGE_BYTES, ReplayError};
use crate::page::{self, EventRow, Keyframe, PointRow, SegmentRow, ShapeRow, Tables};
use crate::shapes::ShapeChanges;
use crate::step_events::StepEvents;
use crate::tracker::ShapeTracker;

#[derive(Debug, Default)]
struct BodyTrack {
    state: Option<BodyState>,
    is_dynamic: bool,
}

/// A run, to be written as one HTML page that needs no other file.
#[derive(Debug)]
pub struct Replay {
    header: Header,
    tracker: ShapeTracker,
    /// Each body's index among the tracks, and among the tables' bodies.
    body_indices: BTreeMap<BodyId, u32>,
    tracks: Vec<BodyTrack>,
    /// Each shape that is shown, and its row.
    shown: BTreeMap<ShapeId, usize>,
    forces: BTreeMap<[BodyId; 2], Vec3>,
    tables: Tables,
}

impl Replay {
    /// The flags with which a pair's touches, points and forces are shown. Add `NOTIFY_TOUCH_CCD` for its ricochets.
    pub const REPORTS: PairFlags = PairFlags::NOTIFY_TOUCH_FOUND
        .union(PairFlags::NOTIFY_TOUCH_PERSISTS)
        .union(PairFlags::NOTIFY_TOUCH_LOST)
        .union(PairFlags::NOTIFY_CONTACT_POINTS)
        .union(PairFlags::CONTACT_EVENT_POSE);
    /// No step is added once the page's data has passed this size.
    pub const MAX_BYTES: usize = MAX_PAGE_BYTES;

    /// A replay with no steps. It takes its names and the length of a step from a header.
    pub fn new(title: impl Into<String>, header: Header) -> Self {
        let tables = Tables::new(title.into(), header.timestep());
        let (tracker, body_indices, tracks, shown, forces) = Default::default();
        Self { header, tracker, body_indices, tracks, shown, forces, tables }
    }

    /// Adds a world as it is now, with its last events.
    ///
    /// # Errors
    /// If the page is full.
    pub fn add_world(&mut self, number: u64, world: &World) -> Result<(), ReplayError> {
        self.check_size()?;
        let changes = self.tracker.update(world);
        self.apply_shape_changes(changes);
        let known = |id| self.body_indices.get(&id).and_then(|&number| self.tracks[number as usize].state);
        let changed: Vec<_> =
            world.bodies().map(|body| body.state()).filter(|&state| known(state.id()) != Some(state)).collect();
        let removed: Vec<_> =
            self.body_indices.keys().copied().filter(|&id| world.body(id).is_err() && known(id).is_some()).collect();
        self.add(number, world.events(), &changed, &removed);
        Ok(())
    }

    /// Adds a step of a recording. Without a [`Recorder`](crate::Recorder)'s shapes, bodies are shown as dots.
    ///
    /// # Errors
    /// If the page is full, or the step's shapes cannot be read.
    pub fn add_recorded(&mut self, step: &RecordedStep) -> Result<(), ReplayError> {
        self.check_size()?;
        let all = step.attachments().map(attachment::decode).collect::<Result<Vec<_>, _>>()?;
        let meshes = self.tables.meshes.len() + all.iter().map(|changes| changes.meshes.len()).sum::<usize>();
        if !all.iter().all(|changes| changes.is_valid(meshes)) {
            return Err(ReplayError::DamagedShapes);
        }
        all.into_iter().for_each(|changes| self.apply_shape_changes(changes));
        self.add(step.number(), step.events(), step.changed(), step.removed());
        Ok(())
    }

    /// Writes the page. Give it a buffered writer.
    pub fn write(&self, writer: impl Write) -> io::Result<()> {
        page::write(&self.tables, writer)
    }

    fn check_size(&self) -> Result<(), ReplayError> {
        if self.tables.bytes() > Self::MAX_BYTES { Err(ReplayError::Full) } else { Ok(()) }
    }

    fn body_index(&mut self, id: BodyId) -> usize {
        *self.body_indices.entry(id).or_insert_with(|| {
            self.tracks.push(BodyTrack::default());
            self.tables
                .bodies
                .push((self.header.body_name(id).map_or_else(|| id.to_string(), str::to_owned), Vec::new()));
            self.tracks.len() as u32 - 1
        }) as usize
    }

    fn apply_shape_changes(&mut self, ShapeChanges { meshes, removed, added }: ShapeChanges) {
        let frame = self.tables.steps.len();
        self.tables.meshes.extend(meshes);
        for row in removed.iter().filter_map(|shape| self.shown.remove(shape)) {
            self.tables.shapes[row].hide_from(frame);
        }
        for drawn in added {
            let body = self.body_index(drawn.body);
            self.tracks[body].is_dynamic = drawn.body_kind == BodyKind::Dynamic;
            self.shown.insert(drawn.id, self.tables.shapes.len());
            self.tables.shapes.push(ShapeRow::new(&drawn, body, frame));
        }
    }

    fn add(&mut self, number: u64, events: &Events, changed: &[BodyState], removed: &[BodyId]) {
        let (frame, now) = (self.tables.steps.len() as u32, StepEvents::new(events, self.header.timestep()));
        self.tables.steps.push(number);
        self.tables.has_all_points &= now.has_all_points;
        self.tables
            .points
            .extend(now.points.iter().map(|point| PointRow::new(frame, point.position, point.normal, point.force)));
        for event in &now.timeline {
            let bodies = event.bodies.map(|id| self.body_index(id) as u32);
            self.tables.events.push(EventRow { frame, kind: event.kind, bodies, force: event.force });
        }
        // A body that has only just woken, as by an impact, does not count: its contacts were asleep in this step.
        let mut moved: BTreeSet<_> = removed.iter().copied().collect();
        for state in changed {
            let body = self.body_index(state.id());
            let BodyTrack { state: old, is_dynamic } = &mut self.tracks[body];
            if !old.is_some_and(|old| old.is_sleeping()) {
                moved.insert(state.id());
            }
            if let (Some(old), Some(impacts), true) = (old.replace(*state), now.impacts.get(&state.id()), *is_dynamic) {
                let [start, end] = [old, *state].map(|state| state.pose().translation.vector);
                let path: Vec<_> = [start].into_iter().chain(impacts.iter().map(|&(_, at)| at)).chain([end]).collect();
                let segments = path.windows(2).map(|ends| SegmentRow { frame, ends: [ends[0].into(), ends[1].into()] });
                self.tables.segments.extend(segments);
            }
        }
        for &id in removed {
            let body = self.body_index(id);
            self.tracks[body].state = None;
        }

        let changed = changed.iter().map(BodyState::id).chain(removed.iter().copied());
        self.add_keyframes(frame, changed, &moved, now.forces);
    }

    /// Adds a keyframe for each body whose state or net contact force has changed.
    fn add_keyframes(
        &mut self,
        frame: u32,
        changed: impl Iterator<Item = BodyId>,
        moved: &BTreeSet<BodyId>,
        mut forces: BTreeMap<[BodyId; 2], Vec3>,
    ) {
        let mut net_forces: BTreeMap<_, _> = changed.map(|id| (id, Vec3::zeros())).collect();
        for (bodies, force) in std::mem::take(&mut self.forces) {
            net_forces.extend(bodies.map(|id| (id, Vec3::zeros())));
            // Bodies that sleep report nothing, and press on each other as they last did.
            if !bodies.iter().any(|id| moved.contains(id)) {
                forces.entry(bodies).or_insert(force);
            }
        }
        for (&[first, second], force) in &forces {
            *net_forces.entry(first).or_default() += force;
            *net_forces.entry(second).or_default() -= force;
        }
        self.forces = forces;
        net_forces.into_iter().for_each(|(id, net_force)| self.add_keyframe(id, frame, net_force.norm()));
    }

    fn add_keyframe(&mut self, id: BodyId, frame: u32, force: Real) {
        let body = self.body_index(id);
        let (key, keys) = (Keyframe::new(frame, self.tracks[body].state, force), &mut self.tables.bodies[body].1);
        if keys.last().is_none_or(|last| !last.has_same_state(&key)) {
            keys.push(key);
            self.tables.keyframe_count += 1;
        }
    }
}
