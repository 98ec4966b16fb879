//! The rows of a page's tables. Each is 32-bit words, **in the order that `tables.js` reads them**. A number that is not known is NaN.

use bytemuck::{Pod, Zeroable};
use carom_core::BodyKind;
use carom_events::BodyState;
use carom_math::{Real, Vec3};

use crate::joints::JointSample;
use crate::shapes::{DrawnGeometry, DrawnShape, DrawnVisual};
use crate::step_events::TimelineEvent;

/// A body from one frame until its next keyframe.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Keyframe {
    /// Four times the frame, plus 0 if it is awake, 1 if it is asleep, and 2 if it has gone.
    frame_and_state: u32,
    position: [Real; 3],
    rotation: [i16; 4],
    force: Real,
}

fn packed<const N: usize>(unit: [Real; N]) -> [i16; N] {
    unit.map(|part| (part * Real::from(i16::MAX)).round() as i16)
}

impl Keyframe {
    pub(crate) fn new(frame: u32, state: Option<BodyState>, force: Real) -> Self {
        let pose = state.map(|state| state.pose()).unwrap_or_default();
        let frame_and_state = 4 * frame + state.map_or(2, |state| state.is_sleeping().into());
        Self {
            frame_and_state,
            position: pose.translation.vector.into(),
            rotation: packed(pose.rotation.coords.into()),
            force,
        }
    }

    pub(crate) fn has_same_state(&self, other: &Self) -> bool {
        Self { frame_and_state: self.frame_and_state % 4, ..*self }
            == Self { frame_and_state: other.frame_and_state % 4, ..*other }
    }
}

/// A shape over a run of frames. It is all reals, since a shader reads it as it is.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ShapeRow {
    body: Real,
    /// The first frame in which it is shown, and the first in which it is not.
    frames: [Real; 2],
    /// 0 static, 1 kinematic, 2 dynamic, 3 a trigger, 4 a visual.
    role: Real,
    position: [Real; 3],
    /// 0 box, 1 capsule, 2 cylinder, 3 plane, and then the surfaces.
    solid: Real,
    rotation: [Real; 4],
    /// Its scale along each axis, or a plane's normal.
    size: [Real; 3],
    /// How far a capsule's halves are drawn from its middle.
    stretch: Real,
    /// Of a visual.
    colour: [Real; 3],
}

impl ShapeRow {
    pub(crate) fn new(drawn: &DrawnShape, body: usize, frame: usize) -> Self {
        let role = match drawn.body_kind {
            _ if drawn.is_trigger => 3.0,
            BodyKind::Static => 0.0,
            BodyKind::Kinematic => 1.0,
            BodyKind::Dynamic => 2.0,
        };
        let &DrawnShape { position, rotation, geometry, .. } = drawn;
        Self { role, position, rotation, ..Self::of_geometry(geometry, body, frame) }
    }

    pub(crate) fn of_visual(visual: &DrawnVisual, body: usize, frame: usize) -> Self {
        let &DrawnVisual { position, rotation, geometry, colour, .. } = visual;
        Self { role: 4.0, position, rotation, colour, ..Self::of_geometry(geometry, body, frame) }
    }

    fn of_geometry(geometry: DrawnGeometry, body: usize, frame: usize) -> Self {
        let (solid, size, stretch) = match geometry {
            DrawnGeometry::Cuboid { half_extents } => (0.0, half_extents, 0.0),
            DrawnGeometry::Capsule { radius, half_height } => (1.0, [radius; 3], half_height),
            DrawnGeometry::Cylinder { radius, half_height } => (2.0, [radius, half_height, radius], 0.0),
            DrawnGeometry::Plane { normal } => (3.0, normal, 0.0),
            DrawnGeometry::Mesh(number) => (4.0 + number as Real, [1.0; 3], 0.0),
        };
        Self { body: body as Real, frames: [frame as Real, Real::MAX], solid, size, stretch, ..Self::zeroed() }
    }

    pub(crate) fn hide_from(&mut self, frame: usize) {
        self.frames[1] = frame as Real;
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PointRow {
    frame: u32,
    position: [Real; 3],
    normal: [i16; 4],
    force: Real,
}

impl PointRow {
    pub(crate) fn new(frame: u32, position: Vec3, normal: Vec3, force: Real) -> Self {
        Self { frame, position: position.into(), normal: packed(normal.push(0.0).into()), force }
    }
}

/// One segment of a ricochet.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SegmentRow {
    pub(crate) frame: u32,
    pub(crate) ends: [[Real; 3]; 2],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct EventRow {
    frame: u32,
    /// One bit for each.
    kinds: u32,
    bodies: [u32; 2],
    force: Real,
    time: Real,
    place: [Real; 3],
    /// Its number, or all ones.
    joint: u32,
}

impl EventRow {
    pub(crate) fn new(frame: u32, event: &TimelineEvent, bodies: [u32; 2], joint: Option<u32>) -> Self {
        let [force, time] = [event.force, event.time].map(|number| number.unwrap_or(Real::NAN));
        let place = event.place.map_or([Real::NAN; 3], Into::into);
        Self { frame, kinds: event.kinds, bodies, force, time, place, joint: joint.unwrap_or(u32::MAX) }
    }
}

/// The forces between two bodies, from one frame until their next row.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PairRow {
    pub(crate) frame: u32,
    pub(crate) normal: Real,
    pub(crate) friction: Real,
}

/// A joint, from one frame until its next row.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct JointRow {
    pub(crate) frame: u32,
    pub(crate) sample: JointSample,
}
