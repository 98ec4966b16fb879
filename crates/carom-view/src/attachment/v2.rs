//! Version 2 of what a recording holds for the viewer. It is postcard, which goes by position: **never change the order or the type of
//! anything here**, and use no type but those of version 1.

use serde::{Deserialize, Serialize};

use super::v1::{self, Geometry, Id, Mesh, Shape};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Changes {
    pub(super) surfaces: Vec<Surface>,
    pub(super) removed: Vec<Id>,
    pub(super) added: Vec<Shape>,
    pub(super) visuals: Vec<Visual>,
    pub(super) added_joints: Vec<Joint>,
    pub(super) removed_joints: Vec<u32>,
    pub(super) joint_samples: Vec<(u32, [f32; 4])>,
    pub(super) gravity: Option<[f32; 3]>,
    pub(super) unreported: Vec<Id>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Surface {
    Mesh(Mesh),
    Heights { heights: Vec<f32>, columns: u32, spacing: [f32; 2], holes: Vec<[u32; 2]> },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Visual {
    pub(super) body: Id,
    pub(super) position: [f32; 3],
    pub(super) rotation: [f32; 4],
    pub(super) geometry: Geometry,
    pub(super) colour: [f32; 3],
}

#[derive(Serialize, Deserialize)]
pub(super) struct Joint {
    pub(super) name: JointName,
    pub(super) bodies: [Id; 2],
    pub(super) anchors: [[f32; 3]; 2],
    pub(super) axis: [f32; 3],
    pub(super) is_angular: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum JointName {
    Plain(Id),
    OfLink(String),
}

impl From<v1::Changes> for Changes {
    fn from(v1::Changes { meshes, removed, added }: v1::Changes) -> Self {
        Self { surfaces: meshes.into_iter().map(Surface::Mesh).collect(), removed, added, ..Self::default() }
    }
}
