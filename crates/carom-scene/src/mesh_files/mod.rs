//! OBJ and STL files. The crates that read them give no line for a fault, and number the vertices anew.

mod obj;
mod polygon;
mod stl;

use std::path::Path;

pub(crate) use self::polygon::triangulate;
use crate::SceneError;
use crate::files::Folders;
use crate::format::Vector;

/// What a mesh file holds. Every index is in range.
#[derive(Clone, Debug, Default)]
pub(crate) struct MeshFile {
    pub(crate) vertices: Vec<Vector>,
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) edges: Vec<[u32; 2]>,
}

impl MeshFile {
    pub(crate) fn load(folders: &Folders, name: &str) -> Result<Self, SceneError> {
        let parse = match Path::new(name).extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "obj" => obj::parse,
            Some(extension) if extension == "stl" => stl::parse,
            _ => return Err(SceneError::malformed(format_args!("{name:?} is not an OBJ or an STL file"))),
        };
        folders.load(name, |bytes| {
            let mesh = parse(bytes)?;
            if mesh.vertices.is_empty() { Err(SceneError::malformed("the file has no vertices")) } else { Ok(mesh) }
        })
    }
}
