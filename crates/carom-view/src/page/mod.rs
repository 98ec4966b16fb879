//! The page, and the tables in it.

pub(crate) mod rows;

use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use bytemuck::cast_slice;
use carom_math::{Real, max, min};
use serde::Serialize;
use serde_json::{Value, json};

use self::rows::{EventRow, JointRow, Keyframe, PairRow, PointRow, SegmentRow, ShapeRow};
use crate::joints::DrawnJoint;
use crate::shapes::{Heights, Mesh, Surface};
use crate::step_events::{EVENT_LABELS, MAX_POINTS};

const SCRIPTS: [&str; 14] = [
    include_str!("vectors.js"),
    include_str!("tables.js"),
    include_str!("solids.js"),
    include_str!("framing.js"),
    include_str!("camera.js"),
    include_str!("shaders.js"),
    include_str!("stage.js"),
    include_str!("marks.js"),
    include_str!("strip.js"),
    include_str!("describe.js"),
    include_str!("timeline.js"),
    include_str!("plot.js"),
    include_str!("address.js"),
    include_str!("main.js"),
];

/// A pair gets a new row once a force has changed by this share, which is under what the page's three digits show.
const FORCE_RESOLUTION: Real = 5e-4;

#[derive(Debug, Default)]
pub(crate) struct BodyTable {
    pub(crate) name: String,
    /// Whether its world showed a contact of its that reports no force.
    pub(crate) is_unreported: bool,
    /// Whether a force on it has been reported for a touch that went on.
    pub(crate) has_lasting_forces: bool,
    keys: Vec<Keyframe>,
}

impl BodyTable {
    pub(crate) fn new(name: String) -> Self {
        Self { name, ..Self::default() }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct JointTable {
    name: String,
    bodies: [usize; 2],
    anchors: [[Real; 3]; 2],
    axis: [Real; 3],
    is_angular: bool,
    /// The first frame in which it is there, and the first in which it is not.
    from: u32,
    pub(crate) until: Option<u32>,
    #[serde(skip)]
    rows: Vec<JointRow>,
}

impl JointTable {
    pub(crate) fn new(name: String, bodies: [usize; 2], joint: &DrawnJoint, from: u32) -> Self {
        let &DrawnJoint { anchors, axis, is_angular, .. } = joint;
        Self { name, bodies, anchors, axis, is_angular, from, until: None, rows: Vec::new() }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Tables {
    title: String,
    timestep: Real,
    /// The first that is not zero. There is none if nothing was told of the world but its states, events and shapes.
    gravity: Option<[Real; 3]>,
    /// The number of each frame's step.
    pub(crate) steps: Vec<u64>,
    pub(crate) bodies: Vec<BodyTable>,
    pub(crate) joints: Vec<JointTable>,
    pairs: BTreeMap<[u32; 2], Vec<PairRow>>,
    /// What each is, and all their words.
    pub(crate) surfaces: Vec<Value>,
    surface_words: Vec<u32>,
    /// Of the rows of the bodies, the joints and the pairs.
    row_bytes: usize,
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

    pub(crate) fn note_gravity(&mut self, gravity: Option<[Real; 3]>) {
        self.gravity = self.gravity.filter(|&old| old != [0.0; 3]).or(gravity).or(self.gravity);
    }

    pub(crate) fn add_keyframe(&mut self, body: usize, key: Keyframe) {
        let keys = &mut self.bodies[body].keys;
        if keys.last().is_none_or(|last| !last.has_same_state(&key)) {
            keys.push(key);
            self.row_bytes += size_of_val(&key);
        }
    }

    pub(crate) fn add_joint_row(&mut self, joint: u32, row: JointRow) {
        self.joints[joint as usize].rows.push(row);
        self.row_bytes += size_of_val(&row);
    }

    pub(crate) fn add_pair_row(&mut self, [first, second]: [u32; 2], row: PairRow) {
        let rows = self.pairs.entry([first.min(second), first.max(second)]).or_default();
        let is_near = |old: Real, new: Real| (old - new).abs() <= FORCE_RESOLUTION * row.normal;
        if rows.last().is_none_or(|last| !is_near(last.normal, row.normal) || !is_near(last.friction, row.friction)) {
            rows.push(row);
            self.row_bytes += size_of_val(&row);
        }
    }

    /// A mesh is its vertices and then its triangles. A height field is its holes, and then its heights in 16 bits each.
    pub(crate) fn add_surface(&mut self, surface: Surface) {
        let words = &mut self.surface_words;
        self.surfaces.push(match surface {
            Surface::Mesh(Mesh { vertices, triangles }) => {
                words.extend(vertices.as_flattened().iter().map(|part| part.to_bits()).chain(triangles.concat()));
                json!({ "vertices": vertices.len(), "triangles": triangles.len() })
            }
            Surface::Heights(Heights { heights, columns, spacing, holes }) => {
                let [low, high] = [min, max].map(|pick| heights.iter().copied().reduce(pick).unwrap_or_default());
                let level = |height: &Real| u32::from(((height - low) / (high - low) * 65535.0).round() as u16);
                words.extend(holes.concat());
                words.extend(heights.chunks(2).map(|two| level(&two[0]) | two.get(1).map_or(0, level) << 16));
                let grid = [heights.len() / columns as usize, columns as usize];
                json!({ "grid": grid, "spacing": spacing, "range": [low, high], "holes": holes.len() })
            }
        });
    }

    fn rows(&self) -> [(&'static str, &[u8]); 5] {
        [
            ("surfaces", cast_slice(&self.surface_words)),
            ("shapes", cast_slice(&self.shapes)),
            ("points", cast_slice(&self.points)),
            ("segments", cast_slice(&self.segments)),
            ("events", cast_slice(&self.events)),
        ]
    }

    /// The size of all that grows with the steps.
    pub(crate) fn bytes(&self) -> usize {
        let rows: usize = self.rows().iter().map(|(_, bytes)| bytes.len()).sum();
        let heads = self.pairs.len() * size_of::<[u32; 3]>() + size_of_val(&*self.joints);
        rows + heads + self.row_bytes + self.steps.len() * size_of::<Keyframe>()
    }

    fn about(&self) -> Value {
        // Without its world's word, a body that has reported no lasting force may have had one.
        let lacks_forces = |body: &BodyTable| body.is_unreported || self.gravity.is_none() && !body.has_lasting_forces;
        json!({
            "title": self.title,
            "timestep": self.timestep,
            "gravity": self.gravity,
            "steps": self.steps,
            "kinds": EVENT_LABELS,
            "names": Vec::from_iter(self.bodies.iter().map(|body| &body.name)),
            "keyCounts": Vec::from_iter(self.bodies.iter().map(|body| body.keys.len())),
            "unreported": Vec::from_iter((0..self.bodies.len()).filter(|&body| lacks_forces(&self.bodies[body]))),
            "joints": self.joints,
            "jointRowCounts": Vec::from_iter(self.joints.iter().map(|joint| joint.rows.len())),
            "surfaces": self.surfaces,
            "pointLimit": if self.has_all_points { 0 } else { MAX_POINTS },
        })
    }
}

pub(crate) fn write(tables: &Tables, mut writer: impl Write) -> io::Result<()> {
    // Users' text is only here. With no `<` in it, it cannot end its element.
    let about = tables.about().to_string().replace('<', r"\u003c");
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
    let pairs = Vec::from_iter(tables.pairs.iter().map(|(&[first, second], rows)| [first, second, rows.len() as u32]));
    table("keys", &mut tables.bodies.iter().map(|body| cast_slice(&body.keys)))?;
    table("joints", &mut tables.joints.iter().map(|joint| cast_slice(&joint.rows)))?;
    table("pairs", &mut [cast_slice(&pairs)].into_iter())?;
    table("forces", &mut tables.pairs.values().map(|rows| cast_slice(rows)))?;
    tables.rows().into_iter().try_for_each(|(name, bytes)| table(name, &mut [bytes].into_iter()))?;
    writeln!(writer, "<script type=\"module\">\n{}</script>", SCRIPTS.join("\n"))?;
    writer.flush()
}
