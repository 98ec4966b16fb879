//! The volume that a mesh encloses, as convex pieces.

use std::sync::Arc;

use carom_core::NONE;

use super::TriangleMesh;
use super::decompose::{self, decompose};
use super::search::Search;
use crate::convex::ConvexShape;
use crate::error::GeometryError;
use crate::hull::ConvexHull;
use crate::mass::MassProperties;

/// A closed mesh that fills this fraction of its hull is taken to be convex.
const CONVEX_FRACTION: f64 = 0.999;

/// A mesh that is solid inside, so that it can have mass and meet other meshes. Cloning it shares the data.
#[derive(Clone, Debug)]
pub struct SolidMesh {
    mesh: TriangleMesh,
    volume: Arc<Volume>,
}

#[derive(Debug)]
pub(super) struct Volume {
    pieces: Vec<ConvexHull>,
    unit_mass: MassProperties,
}

impl SolidMesh {
    /// The most pieces that a mesh is split into.
    pub const MAX_PIECES: u32 = decompose::MAX_PIECES;

    /// Splits a mesh into convex pieces, or one if it is convex. The work is done once for a mesh and its clones.
    ///
    /// # Errors
    /// If the mesh is flat, cannot be split, or has more vertices than a hull can be made from.
    pub fn new(mesh: &TriangleMesh) -> Result<Self, GeometryError> {
        let volume = mesh.0.volume.get_or_init(|| Volume::of(mesh, None).map(Arc::new)).clone()?;
        Ok(Self { mesh: mesh.clone(), volume })
    }

    /// A solid mesh whose pieces are already known, since they were saved. There must be at least one.
    ///
    /// # Errors
    /// If the mesh encloses no volume.
    #[doc(hidden)]
    pub fn with_pieces(mesh: &TriangleMesh, pieces: Vec<ConvexHull>) -> Result<Self, GeometryError> {
        mesh.0.volume.get_or_init(|| Volume::of(mesh, Some(pieces)).map(Arc::new));
        Self::new(mesh)
    }

    /// The mesh that it was made from.
    pub fn mesh(&self) -> &TriangleMesh {
        &self.mesh
    }

    /// The pieces. They may overlap a little.
    #[inline]
    pub fn pieces(&self) -> &[ConvexHull] {
        &self.volume.pieces
    }

    pub(crate) fn unit_mass(&self) -> MassProperties {
        self.volume.unit_mass
    }
}

impl Volume {
    fn of(mesh: &TriangleMesh, pieces: Option<Vec<ConvexHull>>) -> Result<Self, GeometryError> {
        let mut live = Vec::new();
        mesh.triangles_in(Search::DEEP, &mesh.bounds(), &mut live);
        let corners = || live.iter().map(|&triangle| mesh.corners(triangle));
        let closed = live.iter().all(|&triangle| !mesh.0.across[triangle as usize].contains(&NONE));
        let enclosed = closed.then(|| MassProperties::of_polyhedron(mesh.bounds().centre(), corners()));
        let enclosed = enclosed.filter(|mass| mass.precise_mass() > 0.0);

        let pieces = pieces.map_or_else(|| split(mesh, &live, closed, enclosed), Ok)?;
        // The pieces overlap and fill small hollows, so the mesh itself is the better measure where it is closed.
        let of_pieces = || pieces.iter().map(ConvexHull::unit_mass).fold(MassProperties::ZERO, MassProperties::joined);
        Ok(Self { unit_mass: enclosed.unwrap_or_else(of_pieces), pieces })
    }
}

fn split(
    mesh: &TriangleMesh,
    live: &[u32],
    closed: bool,
    enclosed: Option<MassProperties>,
) -> Result<Vec<ConvexHull>, GeometryError> {
    let mut used: Vec<u32> = live.iter().flat_map(|&triangle| mesh.triangles()[triangle as usize]).collect();
    used.sort_unstable();
    used.dedup();
    match ConvexHull::new(used.iter().map(|&vertex| mesh.vertices()[vertex as usize])) {
        Err(GeometryError::FlatHull) => Err(GeometryError::FlatMesh),
        Ok(hull)
            if enclosed
                .is_some_and(|mass| mass.precise_mass() >= CONVEX_FRACTION * hull.unit_mass().precise_mass()) =>
        {
            Ok(vec![hull])
        }
        _ => decompose(mesh, live, closed),
    }
}
