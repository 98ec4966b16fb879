//! The volume that a mesh encloses, as convex pieces.

use std::sync::Arc;

use carom_core::NONE;
use carom_math::{Frame, Vec3};
use parry3d::math::Vector;
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};

use crate::{ConvexHull, GeometryError, MassProperties, Search, TriangleMesh};

/// A closed mesh that fills this share of its hull is taken to be convex.
const CONVEX_SHARE: f64 = 0.999;
/// A piece is split again while its hollows exceed this share of the whole volume.
const CONCAVITY: f32 = 0.01;
/// Voxels along the longest side. Hollows narrower than one are filled.
const RESOLUTION: u32 = 64;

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
    pub const MAX_PIECES: u32 = 128;

    /// Splits a mesh into convex pieces, or one if it is convex. The work is done once for a mesh and its clones.
    ///
    /// # Errors
    /// If the mesh is flat, cannot be split, or has more vertices than a hull can be made from.
    pub fn new(mesh: &TriangleMesh) -> Result<Self, GeometryError> {
        let volume = mesh.0.volume.get_or_init(|| Volume::of(mesh, None).map(Arc::new)).clone()?;
        Ok(Self { mesh: mesh.clone(), volume })
    }

    /// One whose pieces are known, since they were saved. There must be at least one.
    pub(crate) fn with_pieces(mesh: &TriangleMesh, pieces: Vec<ConvexHull>) -> Result<Self, GeometryError> {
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
            if enclosed.is_some_and(|mass| mass.precise_mass() >= CONVEX_SHARE * hull.unit_mass().precise_mass()) =>
        {
            Ok(vec![hull])
        }
        _ => decompose(mesh, live, closed),
    }
}

fn decompose(mesh: &TriangleMesh, live: &[u32], closed: bool) -> Result<Vec<ConvexHull>, GeometryError> {
    // parry's tolerances are absolute, so it gets a mesh of unit size about the origin.
    let (centre, size) = (mesh.bounds().centre(), mesh.bounds().size().amax());
    let corners = live.iter().flat_map(|&triangle| mesh.corners(triangle));
    let points: Vec<Vector> = corners.map(|corner| Vector::from_array(((corner - centre) / size).into())).collect();
    let triangles: Vec<[u32; 3]> = (0..live.len() as u32).map(|index| [0, 1, 2].map(|at| 3 * index + at)).collect();
    let parameters = VHACDParameters {
        concavity: CONCAVITY,
        resolution: RESOLUTION,
        // It may split once more than it is asked to.
        max_convex_hulls: SolidMesh::MAX_PIECES / 2,
        // The approximation unwraps hulls that can fail.
        convex_hull_approximation: false,
        ..VHACDParameters::default()
    };
    // parry asserts on some degenerate hulls.
    let split = || {
        VHACD::decompose(&parameters, &points, &triangles, true).compute_primitive_intersections(&points, &triangles)
    };
    let parts = std::panic::catch_unwind(split).map_err(|_| GeometryError::CannotSplit)?;

    let mut pieces = Vec::new();
    for part in parts {
        let points = || part.iter().map(|point| Vec3::from(point.to_array()) * size + centre);
        let mut piece = ConvexHull::new(points());
        // In an open mesh a flat part is a wall, and is given the thickness of a voxel.
        if !closed && piece.as_ref().is_err_and(|error| *error == GeometryError::FlatHull) {
            let spokes = [-0.5, 0.5]
                .map(|side| Frame::IDENTITY.axes.map(|axis| axis * (side * size / RESOLUTION as f32)))
                .concat();
            piece = ConvexHull::new(points().flat_map(|point| spokes.iter().map(move |spoke| point + spoke)));
        }
        match piece {
            Ok(piece) => pieces.push(piece),
            // A flat shred of a closed surface adds nothing to its neighbours.
            Err(GeometryError::FlatHull) => {}
            Err(error) => return Err(error),
        }
    }
    if pieces.is_empty() { Err(GeometryError::FlatMesh) } else { Ok(pieces) }
}
