//! Cooks hulls and meshes, so that equal ones are cooked once and shared.

use std::collections::HashMap;
use std::sync::Arc;

use carom_geometry::{ConvexHull, Geometry, GeometryError, TriangleMesh};
use carom_import::model::{GeometryDef, Mesh};
use carom_math::Real;

/// What a hull or a mesh is cooked from.
#[derive(PartialEq, Eq, Hash)]
struct Content {
    vertex_bits: Vec<[u32; 3]>,
    /// A hull has none.
    triangles: Option<Vec<[u32; 3]>>,
}

/// It serves one model, whose meshes all exist at once and so have distinct addresses. The maps are never iterated.
#[derive(Default)]
pub(super) struct GeometryCache {
    by_content: HashMap<Content, Geometry>,
    /// Saves hashing a mesh file again for every shape that uses it. The key also says whether it is used as a hull.
    by_address: HashMap<(*const Mesh, bool), Geometry>,
}

impl GeometryCache {
    pub(super) fn cook(&mut self, def: GeometryDef) -> Result<Geometry, GeometryError> {
        let (mesh, is_hull) = match def {
            GeometryDef::Ready(geometry) => return geometry.validated(),
            GeometryDef::Hull(mesh) => (mesh, true),
            GeometryDef::Mesh(mesh) => (mesh, false),
        };
        let address = (Arc::as_ptr(&mesh), is_hull);
        if let Some(geometry) = self.by_address.get(&address) {
            return Ok(geometry.clone());
        }
        let is_shared = Arc::strong_count(&mesh) > 1;
        let geometry = self.cook_content(Arc::unwrap_or_clone(mesh), is_hull)?;
        if is_shared {
            self.by_address.insert(address, geometry.clone());
        }
        Ok(geometry)
    }

    fn cook_content(&mut self, mesh: Mesh, is_hull: bool) -> Result<Geometry, GeometryError> {
        let vertices = if is_hull { mesh.used_vertices().collect() } else { mesh.vertices };
        let vertex_bits = vertices.into_iter().map(|vertex| vertex.map(Real::to_bits)).collect();
        let content = Content { vertex_bits, triangles: (!is_hull).then_some(mesh.triangles) };
        if let Some(geometry) = self.by_content.get(&content) {
            return Ok(geometry.clone());
        }
        let vertices = content.vertex_bits.iter().map(|bits| bits.map(Real::from_bits));
        let geometry: Geometry = match &content.triangles {
            None => ConvexHull::new(vertices)?.into(),
            Some(triangles) => TriangleMesh::new(vertices, triangles.iter().copied())?.into(),
        };
        self.by_content.insert(content, geometry.clone());
        Ok(geometry)
    }
}
