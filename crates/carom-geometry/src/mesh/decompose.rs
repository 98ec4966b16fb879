//! Approximate convex decomposition of a concave mesh, by parry's V-HACD.
//!
//! parry asserts on input that it cannot handle, so its input is kept to what it expects:
//!
//! - Its voxel grid needs finite points, in a box of some size. [`unit_corners`] scales the mesh and checks that.
//! - Some voxel must meet a triangle. A [`TriangleMesh`] always has one with area.
//! - Its hulls need points that span three dimensions. With `convex_hull_approximation` off, it takes hulls only of
//!   the corners of whole voxels. The hulls of the final pieces, which may be flat, are built here.
//!
//! The work is bounded by the size of the grid and the number of pieces. `tests/degenerate_meshes.rs` tries slivers,
//! sheets, repeated faces and triangle soup.

use carom_math::{Aabb, Frame, Vec3};
use parry3d::math::Vector;
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};

use super::TriangleMesh;
use crate::error::GeometryError;
use crate::hull::ConvexHull;

/// The most pieces that a mesh is split into.
pub(super) const MAX_PIECES: u32 = 128;
/// A piece is split again while its hollows exceed this fraction of the whole volume.
const CONCAVITY: f32 = 0.01;
/// Voxels along the longest side. Hollows narrower than one are filled.
const RESOLUTION: u32 = 64;

/// The corners of the `live` triangles, moved by `-centre` and divided by `size`. parry's tolerances are absolute, so
/// it needs a mesh of unit size about the origin.
fn unit_corners(mesh: &TriangleMesh, live: &[u32], centre: Vec3, size: f32) -> Result<Vec<Vector>, GeometryError> {
    let corners = || live.iter().flat_map(|&triangle| mesh.corners(triangle)).map(|corner| (corner - centre) / size);
    let is_finite = corners().all(|corner| corner.iter().all(|part| part.is_finite()));
    if !is_finite || !(0.5..=2.0).contains(&Aabb::of_points(corners()).size().amax()) {
        return Err(GeometryError::CannotSplit);
    }
    Ok(corners().map(|corner| Vector::from_array(corner.into())).collect())
}

/// Convex pieces that cover the `live` triangles, which are those with area. A `closed` mesh has no open edge.
pub(super) fn decompose(mesh: &TriangleMesh, live: &[u32], closed: bool) -> Result<Vec<ConvexHull>, GeometryError> {
    let (centre, size) = (mesh.bounds().centre(), mesh.bounds().size().amax());
    let points = unit_corners(mesh, live, centre, size)?;
    let triangles: Vec<[u32; 3]> = (0..live.len() as u32).map(|index| [0, 1, 2].map(|at| 3 * index + at)).collect();
    let parameters = VHACDParameters {
        concavity: CONCAVITY,
        resolution: RESOLUTION,
        // It may split once more than it is asked to.
        max_convex_hulls: MAX_PIECES / 2,
        // The approximation takes hulls of points that may be flat, and panics if one fails.
        convex_hull_approximation: false,
        ..VHACDParameters::default()
    };
    let parts =
        VHACD::decompose(&parameters, &points, &triangles, true).compute_primitive_intersections(&points, &triangles);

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
