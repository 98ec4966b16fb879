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

use crate::error::SceneError;
use crate::files::FileLoader;
use crate::model::{Mesh, Name};

/// Reads each mesh file once, however many shapes use it.
pub(crate) struct MeshCache<'a> {
    pub(crate) files: FileLoader<'a>,
    meshes: BTreeMap<Name, Arc<Mesh>>,
}

impl<'a> MeshCache<'a> {
    pub(crate) fn new(files: FileLoader<'a>) -> Self {
        Self { files, meshes: BTreeMap::new() }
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

/// What reads the bytes of the file with this name.
pub(crate) fn parser(name: &str) -> Result<impl Fn(&[u8]) -> Result<Arc<Mesh>, SceneError> + use<>, SceneError> {
    let parse = match Path::new(name.trim()).extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "obj" => obj::parse,
        Some(extension) if extension == "stl" => stl::parse,
        Some(extension) if extension == "dae" => collada::parse,
        _ => return Err(SceneError::invalid(format_args!("{name:?} is not an OBJ or an STL file, or a COLLADA one"))),
    };
    Ok(move |bytes: &[u8]| {
        let mesh = parse(bytes)?;
        if mesh.vertices.is_empty() { Err(SceneError::invalid("the file has no vertices")) } else { Ok(Arc::new(mesh)) }
    })
}
