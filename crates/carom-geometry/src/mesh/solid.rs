//! The volume that a mesh encloses, as convex pieces.

use std::sync::Arc;

use carom_math::Real;

use super::TriangleMesh;
use super::decompose::{self, decompose};
use super::interior::UnitBox;
use super::repair::{Repaired, repair};
use super::search::Search;
use super::weigh;
use crate::convex::ConvexShape;
use crate::error::GeometryError;
use crate::hull::ConvexHull;
use crate::mass::MassProperties;
use crate::scale::Scale;

/// A mesh whose volume is within this fraction of its hull's is convex, with no need to look for hollows.
const SAME_VOLUME: f64 = 1e-6;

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
    /// The pieces cover the mesh, and stand out from it by at most 1% of the longest side of its box. A mesh that would
    /// need more than [`MAX_PIECES`](Self::MAX_PIECES) for that gets a looser fit. The winding does not matter, cracks
    /// and small holes are closed, and a surface that is still open becomes a wall 0.5% of that side thick.
    ///
    /// # Errors
    /// If the mesh is flat, cannot be split, or has more vertices than a hull can be made from.
    pub fn new(mesh: &TriangleMesh) -> Result<Self, GeometryError> {
        let mut volume =
            mesh.0.volume.get_or_init(|| Volume::of(&mesh.with_scale(Scale::NONE)?, None).map(Arc::new)).clone()?;
        if mesh.2 != Scale::NONE {
            let pieces = volume.pieces.iter().map(|piece| piece.with_scale(mesh.2)).collect::<Result<_, _>>()?;
            volume = Arc::new(Volume { pieces, unit_mass: volume.unit_mass.stretched(mesh.scale()) });
        }
        Ok(Self { mesh: mesh.clone(), volume })
    }

    /// A solid mesh whose pieces are already known, since they were saved. There must be at least one.
    ///
    /// # Errors
    /// If the mesh encloses no volume.
    #[doc(hidden)]
    pub fn with_pieces(mesh: &TriangleMesh, pieces: Vec<ConvexHull>) -> Result<Self, GeometryError> {
        mesh.0.volume.get_or_init(|| Volume::of(&mesh.with_scale(Scale::NONE)?, Some(pieces)).map(Arc::new));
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
        let unit_box = UnitBox::of(&mesh.bounds());
        let corners = live.iter().map(|&triangle| mesh.corners(triangle).map(|corner| unit_box.to_unit(corner)));
        let repaired = repair(corners);
        let enclosed = repaired.as_ref().map(|repaired| weigh::unit_mass(&repaired.interior, unit_box));
        let enclosed = enclosed.filter(|mass| mass.precise_mass() > 0.0);

        let pieces = pieces.map_or_else(|| split(hull_of(mesh, &live)?, repaired, enclosed, unit_box), Ok)?;
        // The pieces overlap and fill small hollows, so the mesh itself is the better measure.
        let of_pieces = || pieces.iter().map(ConvexHull::unit_mass).fold(MassProperties::ZERO, MassProperties::joined);
        Ok(Self { unit_mass: enclosed.unwrap_or_else(of_pieces), pieces })
    }
}

/// The hull of the `live` triangles, which are those with area.
fn hull_of(mesh: &TriangleMesh, live: &[u32]) -> Result<ConvexHull, GeometryError> {
    let mut used: Vec<u32> = live.iter().flat_map(|&triangle| mesh.triangles()[triangle as usize]).collect();
    used.sort_unstable();
    used.dedup();
    let hull = ConvexHull::new(used.iter().map(|&vertex| mesh.vertices()[vertex as usize]));
    hull.map_err(|error| if error == GeometryError::FlatHull { GeometryError::FlatMesh } else { error })
}

/// The pieces of a mesh whose hull is `whole`.
fn split(
    whole: ConvexHull,
    repaired: Option<Repaired>,
    enclosed: Option<MassProperties>,
    unit_box: UnitBox,
) -> Result<Vec<ConvexHull>, GeometryError> {
    let full = whole.unit_mass().precise_mass();
    let is_convex = enclosed.is_some_and(|mass| (mass.precise_mass() - full).abs() <= SAME_VOLUME * full);
    let Some(repaired) = repaired.filter(|_| !is_convex) else { return Ok(vec![whole]) };
    let mut pieces = Vec::new();
    for points in decompose(&repaired) {
        match ConvexHull::new(points.into_iter().map(|point| unit_box.to_mesh(point).cast::<Real>())) {
            // A flat shred of a closed surface adds nothing to its neighbours.
            Err(GeometryError::FlatHull) => {}
            piece => pieces.push(piece.map_err(|_| GeometryError::CannotSplit)?),
        }
    }
    // For one piece the mesh's own vertices are more exact, unless it is a sheet and needs the thickness.
    let is_whole = pieces.is_empty() || pieces.len() == 1 && repaired.padding == 0.0;
    Ok(if is_whole { vec![whole] } else { pieces })
}
