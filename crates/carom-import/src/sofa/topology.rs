//! Reads the points, frames, edges and triangles of elements, from their attributes or their mesh files.

use std::collections::BTreeSet;
use std::sync::Arc;

use carom_core::check;
use carom_math::{Pose, Rotation, Vec3};

use super::components::ElementKind;
use super::document::{Element, ValueSource};
use crate::error::{AtLine, SceneError};
use crate::mesh::MeshCache;
use crate::mesh::polygon::triangulate;
use crate::model::{Mesh, Vector};

/// Opens a mesh file only when its data is needed.
pub(super) struct TopologyReader<'a> {
    pub(super) meshes: MeshCache<'a>,
}

impl TopologyReader<'_> {
    fn file_of(&mut self, element: Element<'_>) -> Result<Arc<Mesh>, SceneError> {
        self.meshes.load(element.text("filename")?.unwrap_or_default()).at_line(element.line())
    }

    fn points(&mut self, element: Element<'_>) -> Result<Option<Vec<Vec3>>, SceneError> {
        Ok(match element.source("position")? {
            ValueSource::Text(..) => Some(element.rows("position")?.into_iter().map(Vec3::from).collect()),
            ValueSource::File(loader) if loader.kind() == ElementKind::ObjLoader => {
                let transform = loader.transform()?;
                Some(self.file_of(loader)?.vertices.iter().map(|&vertex| transform.point(vertex.into())).collect())
            }
            ValueSource::File(topology) => {
                Some(self.file_of(topology)?.vertices.iter().map(|&vertex| vertex.into()).collect())
            }
            ValueSource::Absent => None,
        })
    }

    /// The frames of a `MechanicalObject`. There is at least one. A point is a frame with no rotation.
    pub(super) fn frames(&mut self, state: Element<'_>) -> Result<Vec<Pose>, SceneError> {
        let (transform, identity) = (state.transform()?, Rotation::identity());
        let mut frames = Vec::new();
        if state.is_rigid()? && !matches!(state.source("position")?, ValueSource::File(_)) {
            for [x, y, z, quaternion @ ..] in state.rows::<7>("position")? {
                let rotation =
                    check::rotation("a frame's quaternion", quaternion.into()).map_err(|error| state.invalid(error))?;
                frames.push(transform.frame(Vec3::new(x, y, z), rotation));
            }
        } else {
            let mut points = self.points(state)?;
            if let Some(topology) = state.sibling(ElementKind::Topology).filter(|_| points.is_none()) {
                points = self.points(topology)?;
            }
            frames.extend(points.into_iter().flatten().map(|point| transform.frame(point, identity)));
        }
        frames.extend(frames.is_empty().then(|| transform.frame(Vec3::zeros(), identity)));
        if !state.is_rigid()? {
            frames.iter_mut().for_each(|frame| frame.rotation = identity);
        }
        Ok(frames)
    }

    /// The triangles of a topology over `vertices`, followed by its quads cut in two.
    pub(super) fn triangles(
        &mut self,
        topology: Element<'_>,
        vertices: &[Vector],
    ) -> Result<Vec<[u32; 3]>, SceneError> {
        let mut triangles = match topology.source("triangles")? {
            ValueSource::File(loader) => {
                let (file, flips) = (self.file_for(topology, loader, vertices.len())?, loader.boolean("flipNormals")?);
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

    /// The edges that a topology lists, or else those of its triangles.
    pub(super) fn edges(&mut self, topology: Element<'_>, vertices: &[Vector]) -> Result<Vec<[u32; 2]>, SceneError> {
        let listed = match topology.source("edges")? {
            ValueSource::File(loader) => self.file_for(topology, loader, vertices.len())?.edges.clone(),
            _ => topology.in_rows("edges", &topology.indices("edges", vertices.len())?)?,
        };
        if !listed.is_empty() {
            return Ok(listed);
        }
        let sides = self.triangles(topology, vertices)?.into_iter().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        Ok(sides.map(|[from, to]| [from.min(to), from.max(to)]).collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// The file of a loader, which must have no more vertices than the `MechanicalObject` has `points`.
    fn file_for(&mut self, topology: Element<'_>, loader: Element<'_>, points: usize) -> Result<Arc<Mesh>, SceneError> {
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
