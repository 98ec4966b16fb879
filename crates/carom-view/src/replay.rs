//! Gathers steps into the tables of a page.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use carom_core::{BodyId, BodyKind, ShapeId};
use carom_events::{BodyState, Events, Header, RecordedStep};
use carom_filter::PairFlags;
use carom_math::{Real, Vec3};
use carom_world::World;

use crate::happenings::Happenings;
use crate::page::{self, EventRow, FigureRow, Key, PointRow, SegmentRow, Tables};
use crate::scenery::{Changes, Watcher};

/// Why a step cannot be added to a [`Replay`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The page is as large as a browser can be trusted with. The steps so far can still be written.
    #[error("the page has reached its limit of {} MB", Replay::MAX_BYTES / 1_000_000)]
    Full,
    /// A recording's shapes cannot be decoded, or do not fit together.
    #[error("the recording's shapes are damaged")]
    DamagedShapes,
    /// A later release recorded them.
    #[error("the recording's shapes are in a newer format")]
    NewerShapes,
}

#[derive(Debug, Default)]
struct Track {
    state: Option<BodyState>,
    is_dynamic: bool,
}

/// A run, to be written as one HTML page that needs no other file.
#[derive(Debug)]
pub struct Replay {
    header: Header,
    watcher: Watcher,
    /// A body's number is its place among the tracks, and among the tables' bodies.
    numbers: BTreeMap<BodyId, u32>,
    tracks: Vec<Track>,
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
    pub const MAX_BYTES: usize = 150_000_000;

    /// One with no steps, which takes its names and the length of a step from a header.
    pub fn new(title: impl Into<String>, header: Header) -> Self {
        let tables = Tables::new(title.into(), header.timestep());
        let (watcher, numbers, tracks, shown, forces) = Default::default();
        Self { header, watcher, numbers, tracks, shown, forces, tables }
    }

    /// Adds a world as it is now, with its last events.
    ///
    /// # Errors
    /// If the page is full.
    pub fn add_world(&mut self, number: u64, world: &World) -> Result<(), ReplayError> {
        self.check_room()?;
        let changes = self.watcher.look(world);
        self.redraw(changes);
        let known = |id| self.numbers.get(&id).and_then(|&number| self.tracks[number as usize].state);
        let changed: Vec<_> =
            world.bodies().map(|body| body.state()).filter(|&state| known(state.id()) != Some(state)).collect();
        let removed: Vec<_> =
            self.numbers.keys().copied().filter(|&id| world.body(id).is_err() && known(id).is_some()).collect();
        self.add(number, world.events(), &changed, &removed);
        Ok(())
    }

    /// Adds a step of a recording. Without a [`Recorder`](crate::Recorder)'s shapes, bodies are shown as dots.
    ///
    /// # Errors
    /// If the page is full, or the step's shapes cannot be read.
    pub fn add_recorded(&mut self, step: &RecordedStep) -> Result<(), ReplayError> {
        self.check_room()?;
        let all = step.attachments().map(Changes::from_attachment).collect::<Result<Vec<_>, _>>()?;
        let meshes = self.tables.meshes.len() + all.iter().map(|changes| changes.meshes.len()).sum::<usize>();
        if !all.iter().all(|changes| changes.fit(meshes)) {
            return Err(ReplayError::DamagedShapes);
        }
        all.into_iter().for_each(|changes| self.redraw(changes));
        self.add(step.number(), step.events(), step.changed(), step.removed());
        Ok(())
    }

    /// Writes the page. Give it a buffered writer.
    pub fn write(&self, writer: impl Write) -> io::Result<()> {
        page::write(&self.tables, writer)
    }

    fn check_room(&self) -> Result<(), ReplayError> {
        if self.tables.bytes() > Self::MAX_BYTES { Err(ReplayError::Full) } else { Ok(()) }
    }

    fn number(&mut self, id: BodyId) -> usize {
        *self.numbers.entry(id).or_insert_with(|| {
            self.tracks.push(Track::default());
            self.tables
                .bodies
                .push((self.header.body_name(id).map_or_else(|| id.to_string(), str::to_owned), Vec::new()));
            self.tracks.len() as u32 - 1
        }) as usize
    }

    fn redraw(&mut self, Changes { meshes, hidden, shown }: Changes) {
        let frame = self.tables.steps.len();
        self.tables.meshes.extend(meshes);
        for row in hidden.iter().filter_map(|shape| self.shown.remove(shape)) {
            self.tables.figures[row].hide_from(frame);
        }
        for figure in shown {
            let body = self.number(figure.body);
            self.tracks[body].is_dynamic = figure.kind == BodyKind::Dynamic;
            self.shown.insert(figure.shape, self.tables.figures.len());
            self.tables.figures.push(FigureRow::new(&figure, body, frame));
        }
    }

    fn add(&mut self, number: u64, events: &Events, changed: &[BodyState], removed: &[BodyId]) {
        let (frame, mut now) = (self.tables.steps.len() as u32, Happenings::of(events, self.header.timestep()));
        self.tables.steps.push(number);
        self.tables.has_all_points &= now.has_all_points;
        self.tables
            .points
            .extend(now.points.iter().map(|&(at, normal, force)| PointRow::new(frame, at, normal, force)));
        for &(kind, bodies, force) in &now.listed {
            let bodies = bodies.map(|id| self.number(id) as u32);
            self.tables.events.push(EventRow { frame, kind: kind as u32, bodies, force });
        }
        // A body that an impact wakes has slept through the step's contacts.
        let mut stirred: BTreeSet<_> = removed.iter().copied().collect();
        for state in changed {
            let body = self.number(state.id());
            let Track { state: old, is_dynamic } = &mut self.tracks[body];
            if !old.is_some_and(|old| old.is_sleeping()) {
                stirred.insert(state.id());
            }
            if let (Some(old), Some(turns), true) = (old.replace(*state), now.turns.get(&state.id()), *is_dynamic) {
                let [start, end] = [old, *state].map(|state| state.pose().translation.vector);
                let path: Vec<_> = [start].into_iter().chain(turns.iter().map(|&(_, at)| at)).chain([end]).collect();
                let legs = path.windows(2).map(|leg| SegmentRow { frame, ends: [leg[0].into(), leg[1].into()] });
                self.tables.segments.extend(legs);
            }
        }
        for &id in removed {
            let body = self.number(id);
            self.tracks[body].state = None;
        }

        // Bodies that sleep report nothing, and press on each other as they last did.
        let touched = changed.iter().map(BodyState::id).chain(removed.iter().copied());
        let mut loads: BTreeMap<_, _> = touched.map(|id| (id, Vec3::zeros())).collect();
        for (bodies, force) in std::mem::take(&mut self.forces) {
            loads.extend(bodies.map(|id| (id, Vec3::zeros())));
            if !bodies.iter().any(|id| stirred.contains(id)) {
                now.forces.entry(bodies).or_insert(force);
            }
        }
        for (&[first, second], force) in &now.forces {
            *loads.entry(first).or_default() += force;
            *loads.entry(second).or_default() -= force;
        }
        self.forces = now.forces;
        loads.into_iter().for_each(|(id, load)| self.add_key(id, frame, load.norm()));
    }

    fn add_key(&mut self, id: BodyId, frame: u32, force: Real) {
        let body = self.number(id);
        let (key, keys) = (Key::new(frame, self.tracks[body].state, force), &mut self.tables.bodies[body].1);
        if keys.last().is_none_or(|last| !last.looks_like(&key)) {
            keys.push(key);
            self.tables.key_count += 1;
        }
    }
}
