//! Reads the points, frames, edges and triangles of elements, from their attributes or their mesh files.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use carom_core::check;
use carom_math::{Pose, Real, Rotation, Vec3, pose};

use super::components::ElementKind;
use super::document::{Element, ValueSource};
use crate::error::{AtLine, SceneError};
use crate::files::FileLoader;
use crate::mesh::MeshCache;
use crate::mesh::polygon::triangulate;
use crate::model::{Mesh, Vector};

/// Links let a short file use the same points again and again, so its length does not bound their number.
pub(super) const MAX_POINTS: usize = 1 << 24;

/// Opens a mesh file only when its data is needed.
pub(super) struct TopologyReader<'a> {
    pub(super) meshes: MeshCache<'a>,
    welded: BTreeMap<String, Arc<Mesh>>,
}

impl<'a> TopologyReader<'a> {
    pub(super) fn new(files: FileLoader<'a>) -> Self {
        Self { meshes: MeshCache::new(files), welded: BTreeMap::new() }
    }

    fn file_of(&mut self, element: Element<'_>) -> Result<Arc<Mesh>, SceneError> {
        let name = element.text("filename")?.unwrap_or_default();
        let mesh = self.meshes.load(name).at_line(element.line())?;
        // An STL file repeats each vertex for every facet, and SOFA merges them.
        let is_stl = name.to_ascii_lowercase().ends_with(".stl");
        Ok(if is_stl {
            Arc::clone(self.welded.entry(name.to_owned()).or_insert_with(|| Arc::new(mesh.welded())))
        } else {
            mesh
        })
    }

    fn points(&mut self, element: Element<'_>) -> Result<Option<Vec<Vec3>>, SceneError> {
        Ok(match element.source("position")? {
            ValueSource::Text(..) => Some(element.rows("position")?.into_iter().map(Vec3::from).collect()),
            ValueSource::File(loader) if loader.kind() == ElementKind::MeshLoader => {
                let transform = loader.loader_transform()?;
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
        let (transform, identity, is_rigid) = (state.state_transform()?, Rotation::identity(), state.is_rigid()?);
        let is_given = !matches!(state.source("position")?, ValueSource::Absent);
        let key = if !is_given && state.attribute("rest_position").is_some() { "rest_position" } else { "position" };
        let mut frames = match state.source(key)? {
            ValueSource::Text(_) => written_frames(state, key, is_rigid)?,
            _ => {
                let source = Some(state).filter(|_| is_given).or(topology_of_points(state)?);
                let points = source.map(|source| self.points(source)).transpose()?.flatten();
                points.into_iter().flatten().map(|point| pose(point, identity)).collect()
            }
        };
        // A `size` cuts or pads the lists that are written out. Otherwise the longest list decides.
        let velocities = state.numbers("velocity")?.len() / if is_rigid { 6 } else { 3 };
        let is_written = state.attribute(key).is_some_and(|text| !text.starts_with('@'));
        let count = match state.index("size", MAX_POINTS + 1)? {
            size @ 1.. if is_written || frames.is_empty() => size,
            _ => frames.len().max(velocities).max(1),
        };
        frames.resize(count, Pose::identity());
        for frame in &mut frames {
            *frame = transform.frame(frame.translation.vector, frame.rotation);
            frame.rotation = if is_rigid { frame.rotation } else { identity };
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

/// The topology that gives a `MechanicalObject` its points, if that has none of its own.
pub(super) fn topology_of_points(state: Element<'_>) -> Result<Option<Element<'_>>, SceneError> {
    let is_used =
        matches!(state.source("position")?, ValueSource::Absent) && state.boolean("useTopology")?.unwrap_or(true);
    Ok(state.node().components().find(|other| other.kind().is_topology()).filter(|_| is_used))
}

/// The frames, or else the points, in an attribute.
pub(super) fn written_frames<'a>(element: Element<'a>, key: &'a str, is_rigid: bool) -> Result<Vec<Pose>, SceneError> {
    if !is_rigid {
        return Ok(element
            .rows(key)?
            .into_iter()
            .map(|point: Vector| pose(point.into(), Rotation::identity()))
            .collect());
    }
    let frame = |[x, y, z, quaternion @ ..]: [Real; 7]| {
        let rotation =
            check::rotation("a frame's quaternion", quaternion.into()).map_err(|error| element.invalid(error))?;
        Ok(pose(Vec3::new(x, y, z), rotation))
    };
    element.rows(key)?.into_iter().map(frame).collect()
}
