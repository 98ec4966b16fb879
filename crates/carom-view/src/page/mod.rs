//! The page, and the tables in it. Each row is 32-bit words, **in the order that `tables.js` reads them**.

use std::io::{self, Write};

use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use bytemuck::{Pod, Zeroable, cast_slice};
use carom_core::BodyKind;
use carom_events::BodyState;
use carom_math::{Real, Vec3};
use serde_json::json;

use crate::shapes::{DrawnGeometry, DrawnShape, Mesh};
use crate::step_events::{EVENT_LABELS, MAX_POINTS};

const SCRIPTS: [&str; 9] = [
    include_str!("tables.js"),
    include_str!("camera.js"),
    include_str!("solids.js"),
    include_str!("shaders.js"),
    include_str!("stage.js"),
    include_str!("marks.js"),
    include_str!("timeline.js"),
    include_str!("plot.js"),
    include_str!("main.js"),
];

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
    /// 0 static, 1 kinematic, 2 dynamic, 3 a trigger.
    role: Real,
    position: [Real; 3],
    /// 0 box, 1 capsule, 2 cylinder, 3 plane, and then the meshes.
    solid: Real,
    rotation: [Real; 4],
    /// Its scale along each axis, or a plane's normal.
    size: [Real; 3],
    /// How far a capsule's halves are drawn from its middle.
    stretch: Real,
}

impl ShapeRow {
    pub(crate) fn new(drawn: &DrawnShape, body: usize, frame: usize) -> Self {
        let (solid, size, stretch) = match drawn.geometry {
            DrawnGeometry::Cuboid { half_extents } => (0.0, half_extents, 0.0),
            DrawnGeometry::Capsule { radius, half_height } => (1.0, [radius; 3], half_height),
            DrawnGeometry::Cylinder { radius, half_height } => (2.0, [radius, half_height, radius], 0.0),
            DrawnGeometry::Plane { normal } => (3.0, normal, 0.0),
            DrawnGeometry::Mesh(number) => (4.0 + number as Real, [1.0; 3], 0.0),
        };
        let role = match drawn.body_kind {
            _ if drawn.is_trigger => 3.0,
            BodyKind::Static => 0.0,
            BodyKind::Kinematic => 1.0,
            BodyKind::Dynamic => 2.0,
        };
        let (frames, &DrawnShape { position, rotation, .. }) = ([frame as Real, Real::MAX], drawn);
        Self { body: body as Real, frames, role, position, solid, rotation, size, stretch }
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
    pub(crate) frame: u32,
    pub(crate) kind: u32,
    pub(crate) bodies: [u32; 2],
    pub(crate) force: Real,
}

#[derive(Debug, Default)]
pub(crate) struct Tables {
    title: String,
    timestep: Real,
    /// The number of each frame's step.
    pub(crate) steps: Vec<u64>,
    pub(crate) bodies: Vec<(String, Vec<Keyframe>)>,
    pub(crate) keyframe_count: usize,
    pub(crate) meshes: Vec<Mesh>,
    pub(crate) shapes: Vec<ShapeRow>,
    pub(crate) points: Vec<PointRow>,
    pub(crate) has_all_points: bool,
    pub(crate) segments: Vec<SegmentRow>,
    pub(crate) events: Vec<EventRow>,
}

impl Tables {
    pub(crate) fn new(title: String, timestep: Real) -> Self {
        Self { title, timestep, has_all_points: true, ..Self::default() }
    }

    fn rows(&self) -> [(&'static str, &[u8]); 4] {
        [
            ("shapes", cast_slice(&self.shapes)),
            ("points", cast_slice(&self.points)),
            ("segments", cast_slice(&self.segments)),
            ("events", cast_slice(&self.events)),
        ]
    }

    /// The size of all that grows with the steps.
    pub(crate) fn bytes(&self) -> usize {
        let rows: usize = self.rows().iter().map(|(_, bytes)| bytes.len()).sum();
        let meshes: usize =
            self.meshes.iter().map(|mesh| size_of_val(&*mesh.vertices) + size_of_val(&*mesh.triangles)).sum();
        rows + meshes + self.keyframe_count * size_of::<Keyframe>() + self.steps.len() * size_of::<Keyframe>()
    }
}

pub(crate) fn write(tables: &Tables, mut writer: impl Write) -> io::Result<()> {
    let about = json!({
        "title": tables.title,
        "timestep": tables.timestep,
        "steps": tables.steps,
        "kinds": EVENT_LABELS,
        "names": Vec::from_iter(tables.bodies.iter().map(|(name, _)| name)),
        "keyCounts": Vec::from_iter(tables.bodies.iter().map(|(_, keys)| keys.len())),
        "meshSizes": Vec::from_iter(tables.meshes.iter().map(|mesh| [mesh.vertices.len(), mesh.triangles.len()])),
        "pointLimit": if tables.has_all_points { 0 } else { MAX_POINTS },
    });
    // Users' text is only here. With no `<` in it, it cannot end its element.
    let about = about.to_string().replace('<', r"\u003c");
    writeln!(writer, "{}<style>\n{}</style>", include_str!("page.html"), include_str!("style.css"))?;
    writeln!(writer, r#"<script type="application/json" id="about">{about}</script>"#)?;

    let mut table = |name: &str, parts: &mut dyn Iterator<Item = &[u8]>| {
        write!(writer, r#"<script type="text/plain" id="{name}-table">"#)?;
        let mut encoder = EncoderWriter::new(&mut writer, &STANDARD);
        for part in parts {
            encoder.write_all(part)?;
        }
        writeln!(encoder.finish()?, "</script>")
    };
    table("keys", &mut tables.bodies.iter().map(|(_, keys)| cast_slice(keys)))?;
    table(
        "meshes",
        &mut tables.meshes.iter().flat_map(|mesh| [cast_slice(&mesh.vertices), cast_slice(&mesh.triangles)]),
    )?;
    tables.rows().into_iter().try_for_each(|(name, bytes)| table(name, &mut [bytes].into_iter()))?;
    writeln!(writer, "<script type=\"module\">\n{}</script>", SCRIPTS.join("\n"))?;
    writer.flush()
}
