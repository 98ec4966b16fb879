//! Gathers steps into the tables of a page.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use carom_core::{BodyId, BodyKind, JointId, ShapeId};
use carom_events::{BodyState, Events, Header, RecordedStep};
use carom_filter::PairFlags;
use carom_geometry::Geometry;
use carom_math::{Pose, Real, Vec3};
use carom_world::World;

use crate::attachment;
use crate::changes::{Changes, WorldTracker};
use crate::error::{MAX_PAGE_BYTES, ReplayError};
use crate::forces::{ForceTracker, add_to_net};
use crate::joints::{JointChanges, JointName};
use crate::page::rows::{EventRow, JointRow, Keyframe, PairRow, PointRow, SegmentRow, ShapeRow};
use crate::page::{self, BodyTable, JointTable, Tables};
use crate::step_events::{PairForce, StepEvents};

#[derive(Debug, Default)]
struct BodyTrack {
    state: Option<BodyState>,
    is_dynamic: bool,
}

/// A run, to be written as one HTML page that needs no other file.
#[derive(Debug)]
pub struct Replay {
    header: Header,
    tracker: WorldTracker,
    /// Each body's index among the tracks, and among the tables' bodies.
    body_indices: BTreeMap<BodyId, u32>,
    tracks: Vec<BodyTrack>,
    /// Each shape that is shown, and its row.
    shown: BTreeMap<ShapeId, usize>,
    /// The last number of each of the world's own joints.
    joint_numbers: BTreeMap<JointId, u32>,
    forces: ForceTracker,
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
        let (tracker, body_indices, tracks, shown, joint_numbers, forces) = Default::default();
        Self { header, tracker, body_indices, tracks, shown, joint_numbers, forces, tables }
    }

    /// Shows a geometry on a body from the next step on, in place of the body's shapes. `pose` is in the body's frame, and `colour` is
    /// red, green, blue and opacity, from 0 to 1. Any opacity but 0 is drawn as solid.
    pub fn add_visual(&mut self, body: BodyId, pose: Pose, geometry: &Geometry, colour: Option<[Real; 4]>) {
        self.tracker.add_visual(body, pose, geometry, colour);
    }

    /// Adds a world as it is now, with its last events.
    ///
    /// # Errors
    /// If the page is full.
    pub fn add_world(&mut self, number: u64, world: &World) -> Result<(), ReplayError> {
        self.check_size()?;
        let changes = self.tracker.update(world);
        self.apply_changes(changes);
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
        let (mut surfaces, mut joints) = (self.tables.surfaces.len(), self.tables.joints.len());
        for changes in &all {
            (surfaces, joints) = (surfaces + changes.surfaces.len(), joints + changes.joints.added.len());
            if !changes.is_valid(surfaces, joints) {
                return Err(ReplayError::DamagedShapes);
            }
        }
        all.into_iter().for_each(|changes| self.apply_changes(changes));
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
                .push(BodyTable::new(self.header.body_name(id).map_or_else(|| id.to_string(), str::to_owned)));
            self.tracks.len() as u32 - 1
        }) as usize
    }

    fn apply_changes(&mut self, Changes { surfaces, removed, added, visuals, joints, gravity, unreported }: Changes) {
        let frame = self.tables.steps.len();
        surfaces.into_iter().for_each(|surface| self.tables.add_surface(surface));
        self.tables.note_gravity(gravity);
        self.apply_joint_changes(joints);
        for id in unreported {
            let body = self.body_index(id);
            self.tables.bodies[body].is_unreported = true;
        }
        for visual in visuals {
            let body = self.body_index(visual.body);
            self.tables.shapes.push(ShapeRow::of_visual(&visual, body, frame));
        }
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

    fn apply_joint_changes(&mut self, JointChanges { added, removed, samples }: JointChanges) {
        let frame = self.tables.steps.len() as u32;
        for joint in added {
            let bodies = joint.bodies.map(|id| self.body_index(id));
            let name = match &joint.name {
                &JointName::Plain(id) => {
                    self.joint_numbers.insert(id, self.tables.joints.len() as u32);
                    self.header.joint_name(id).map_or_else(|| id.to_string(), str::to_owned)
                }
                // A scene names a link by its robot, a slash and its own name, and a joint likewise.
                JointName::OfLink(own) => match self.tables.bodies[bodies[0]].name.rsplit_once('/') {
                    Some((robot, _)) => format!("{robot}/{own}"),
                    None => own.clone(),
                },
            };
            self.tables.joints.push(JointTable::new(name, bodies, &joint, frame));
        }
        removed.into_iter().for_each(|number| self.tables.joints[number as usize].until = Some(frame));
        samples.into_iter().for_each(|(number, sample)| self.tables.add_joint_row(number, JointRow { frame, sample }));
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
            let joint = event.joint.and_then(|id| self.joint_numbers.get(&id).copied());
            self.tables.events.push(EventRow::new(frame, event, bodies, joint));
        }
        for &id in now.persisting.as_flattened() {
            let body = self.body_index(id);
            self.tables.bodies[body].has_lasting_forces = true;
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

    /// Adds a keyframe for each body whose state or net contact force has changed, and a row for each pair whose force has.
    fn add_keyframes(
        &mut self,
        frame: u32,
        changed: impl Iterator<Item = BodyId>,
        moved: &BTreeSet<BodyId>,
        reported: BTreeMap<[BodyId; 2], PairForce>,
    ) {
        let mut net_forces: BTreeMap<_, _> = changed.map(|id| (id, Vec3::zeros())).collect();
        for (bodies, force) in Vec::from_iter(self.forces.update(reported, moved)) {
            add_to_net(&mut net_forces, bodies, &force);
            let bodies = bodies.map(|id| self.body_index(id) as u32);
            self.tables.add_pair_row(bodies, PairRow { frame, normal: force.normal, friction: force.friction });
        }
        net_forces.into_iter().for_each(|(id, net_force)| self.add_keyframe(id, frame, net_force.norm()));
    }

    fn add_keyframe(&mut self, id: BodyId, frame: u32, force: Real) {
        let body = self.body_index(id);
        self.tables.add_keyframe(body, Keyframe::new(frame, self.tracks[body].state, force));
    }
}
