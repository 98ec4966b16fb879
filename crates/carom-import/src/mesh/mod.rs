//! Reads OBJ, STL and COLLADA files. **Every index in a mesh that is read is in range.**
//!
//! Scenes refer to a file's vertices and triangles by number, so both keep the file's order. That rules out the
//! `mesh-loader` crate, which numbers vertices anew, and drops lines and indented statements without an error. Its
//! COLLADA reader panics on an index that is out of range, and places a geometry only once.

mod collada;
mod obj;
pub(crate) mod polygon;
mod stl;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use carom_geometry::TriangleMesh;
use carom_math::Aabb;

use crate::error::SceneError;
use crate::files::FileLoader;
use crate::memory;
use crate::model::{Mesh, Name, NameRef, Vector};
use crate::units;

/// How many times as much memory as its file a mesh may take, once it is cooked.
const GROWTH: usize = 12;

/// Reads each mesh file once, however many shapes use it.
pub(crate) struct MeshCache<'a> {
    pub(crate) files: FileLoader<'a>,
    meshes: BTreeMap<Name, Arc<Mesh>>,
    /// The files whose units have been looked at, each with its warning if it has one.
    pub(crate) doubts: BTreeMap<Name, Option<String>>,
}

impl<'a> MeshCache<'a> {
    pub(crate) fn new(files: FileLoader<'a>) -> Self {
        Self { files, meshes: BTreeMap::new(), doubts: BTreeMap::new() }
    }

    /// Notes whether a file that a dynamic body uses unscaled may be in millimetres.
    pub(crate) fn check_units(&mut self, file: &NameRef, mesh: &Mesh) {
        self.doubts.entry(file.name.clone()).or_insert_with(|| {
            let subject = format_args!("line {}: the mesh {file:?} of a dynamic body", file.line);
            units::doubt(subject, Aabb::of_points(mesh.used_vertices().map(Into::into)))
        });
    }

    /// The mesh in the file with this name, whose extension gives its format.
    pub(crate) fn load(&mut self, name: &str) -> Result<Arc<Mesh>, SceneError> {
        if let Some(mesh) = self.meshes.get(name) {
            return Ok(Arc::clone(mesh));
        }
        let mesh = self.files.load(name, parser(name)?)?;
        self.meshes.insert(name.into(), Arc::clone(&mesh));
        Ok(mesh)
    }
}

/// The triangles of a file, with one vertex for all that are in one place. An STL file repeats each for every facet.
///
/// # Errors
/// If the file is missing or malformed, or has no triangles.
pub fn read_surface(path: &Path) -> Result<TriangleMesh, SceneError> {
    let read = || {
        let mesh = parser(&path.to_string_lossy())?(&crate::files::read(path)?)?.welded();
        TriangleMesh::new(mesh.vertices, mesh.triangles).map_err(SceneError::invalid)
    };
    read().map_err(|error| error.in_file(path))
}

impl Mesh {
    /// With one vertex for all that are in one place, in the order of their first use.
    pub(crate) fn welded(&self) -> Self {
        let (mut vertices, mut numbers) = (Vec::new(), BTreeMap::new());
        let number = |&vertex: &Vector| {
            *numbers.entry(vertex.map(|part| (part + 0.0).to_bits())).or_insert_with(|| {
                vertices.push(vertex);
                vertices.len() as u32 - 1
            })
        };
        let numbers = Vec::from_iter(self.vertices.iter().map(number));
        let new = |old: u32| numbers[old as usize];
        let triangles = self.triangles.iter().map(|corners| corners.map(new)).collect();
        Self { vertices, triangles, edges: self.edges.iter().map(|ends| ends.map(new)).collect() }
    }

    /// The vertices that its faces use, or all if it has no faces. Exporters leave stray ones behind.
    #[doc(hidden)]
    pub fn used_vertices(&self) -> impl Iterator<Item = Vector> + Clone {
        let mut is_used = vec![self.triangles.is_empty(); self.vertices.len()];
        self.triangles.iter().flatten().for_each(|&corner| is_used[corner as usize] = true);
        self.vertices.iter().zip(is_used).filter_map(|(&vertex, is_used)| is_used.then_some(vertex))
    }
}

/// A line without the spaces round it, or the NUL or Ctrl-Z with which some programs end a text.
fn trimmed(line: &str) -> &str {
    line.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '\0' | '\x1a'))
}

/// What reads the bytes of the file with this name.
pub(crate) fn parser(name: &str) -> Result<impl Fn(&[u8]) -> Result<Arc<Mesh>, SceneError> + use<>, SceneError> {
    let parse = match Path::new(name.trim()).extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "obj" => obj::parse,
        Some(extension) if extension == "stl" => stl::parse,
        Some(extension) if extension == "dae" => collada::parse,
        _ => return Err(SceneError::invalid(format_args!("{name:?} is not an OBJ or an STL file, or a COLLADA one"))),
    };
    Ok(move |bytes: &[u8]| {
        memory::ensure(bytes.len().saturating_mul(GROWTH))?;
        let mesh = parse(bytes)?;
        if mesh.vertices.is_empty() { Err(SceneError::invalid("the file has no vertices")) } else { Ok(Arc::new(mesh)) }
    })
}
