//! The points, frames, edges and triangles of elements, from their attributes or their files.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use carom_core::check;
use carom_math::{Pose, Rotation, Vec3};

use super::components::Kind;
use super::document::Element;
use super::values::Source;
use crate::SceneError;
use crate::error::OnLine;
use crate::files::Folders;
use crate::format::Vector;
use crate::mesh_files::{MeshFile, triangulate};

/// Opens each mesh file once, when it is first needed.
pub(super) struct Meshes<'a> {
    pub(super) folders: &'a Folders,
    files: BTreeMap<&'a str, Rc<MeshFile>>,
}

impl<'a> Meshes<'a> {
    pub(super) fn new(folders: &'a Folders) -> Self {
        Self { folders, files: BTreeMap::new() }
    }

    fn file_of(&mut self, element: Element<'a>) -> Result<Rc<MeshFile>, SceneError> {
        let name = element.text("filename")?.unwrap_or_default();
        if !self.files.contains_key(name) {
            self.files.insert(name, Rc::new(MeshFile::load(self.folders, name).on(element.line())?));
        }
        Ok(Rc::clone(&self.files[name]))
    }

    fn points(&mut self, element: Element<'a>) -> Result<Option<Vec<Vec3>>, SceneError> {
        Ok(match element.source("position")? {
            Source::Text(..) => Some(element.rows("position")?.into_iter().map(Vec3::from).collect()),
            Source::File(loader) if loader.kind() == Kind::ObjLoader => {
                let transform = loader.transform()?;
                Some(self.file_of(loader)?.vertices.iter().map(|&vertex| transform.point(vertex.into())).collect())
            }
            Source::File(topology) => {
                Some(self.file_of(topology)?.vertices.iter().map(|&vertex| vertex.into()).collect())
            }
            Source::Absent => None,
        })
    }

    /// Those of a `MechanicalObject`, of which there is at least one. A point is a frame that is not turned.
    pub(super) fn frames(&mut self, state: Element<'a>) -> Result<Vec<Pose>, SceneError> {
        let (transform, upright) = (state.transform()?, Rotation::identity());
        let mut frames = Vec::new();
        if state.is_rigid()? && !matches!(state.source("position")?, Source::File(_)) {
            for [x, y, z, turn @ ..] in state.rows::<7>("position")? {
                let rotation =
                    check::rotation("a frame's quaternion", turn.into()).map_err(|error| state.invalid(error))?;
                frames.push(transform.frame(Vec3::new(x, y, z), rotation));
            }
        } else {
            let mut points = self.points(state)?;
            if let Some(topology) = state.beside(Kind::Topology).filter(|_| points.is_none()) {
                points = self.points(topology)?;
            }
            frames.extend(points.into_iter().flatten().map(|point| transform.frame(point, upright)));
        }
        frames.extend(frames.is_empty().then(|| transform.frame(Vec3::zeros(), upright)));
        if !state.is_rigid()? {
            frames.iter_mut().for_each(|frame| frame.rotation = upright);
        }
        Ok(frames)
    }

    /// Those of a topology over some vertices, with its quads.
    pub(super) fn triangles(
        &mut self,
        topology: Element<'a>,
        vertices: &[Vector],
    ) -> Result<Vec<[u32; 3]>, SceneError> {
        let mut triangles = match topology.source("triangles")? {
            Source::File(loader) => {
                let (file, flips) = (self.file_for(topology, loader, vertices.len())?, loader.switch("flipNormals")?);
                file.triangles
                    .iter()
                    .map(|&[a, b, c]| if flips == Some(true) { [a, c, b] } else { [a, b, c] })
                    .collect()
            }
            _ => topology.in_rows("triangles", &topology.indices("triangles", vertices.len())?)?,
        };
        for quad in topology.in_rows::<_, 4>("quads", &topology.indices("quads", vertices.len())?)? {
            triangulate(vertices, quad.to_vec(), &mut triangles)?;
        }
        Ok(triangles)
    }

    /// Those that a topology lists, or else those of its triangles.
    pub(super) fn edges(&mut self, topology: Element<'a>, vertices: &[Vector]) -> Result<Vec<[u32; 2]>, SceneError> {
        let listed = match topology.source("edges")? {
            Source::File(loader) => self.file_for(topology, loader, vertices.len())?.edges.clone(),
            _ => topology.in_rows("edges", &topology.indices("edges", vertices.len())?)?,
        };
        if !listed.is_empty() {
            return Ok(listed);
        }
        let sides = self.triangles(topology, vertices)?.into_iter().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        Ok(sides.map(|[from, to]| [from.min(to), from.max(to)]).collect::<BTreeSet<_>>().into_iter().collect())
    }

    fn file_for(
        &mut self,
        topology: Element<'a>,
        loader: Element<'a>,
        points: usize,
    ) -> Result<Rc<MeshFile>, SceneError> {
        let file = self.file_of(loader)?;
        if file.vertices.len() > points {
            let count = file.vertices.len();
            return Err(
                topology.invalid(format_args!("it has {count} vertices, and its MechanicalObject has {points} points"))
            );
        }
        Ok(file)
    }
}
