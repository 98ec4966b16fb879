//! What only a saved world may make.

use crate::{ConvexHull, GeometryError, SolidMesh, TriangleMesh};

impl SolidMesh {
    /// The volume inside a mesh, with the pieces that it had when it was saved. There must be at least one.
    ///
    /// # Errors
    /// If the mesh encloses no volume.
    #[doc(hidden)]
    pub fn from_saved_pieces(mesh: &TriangleMesh, pieces: Vec<ConvexHull>) -> Result<Self, GeometryError> {
        Self::with_pieces(mesh, pieces)
    }
}
