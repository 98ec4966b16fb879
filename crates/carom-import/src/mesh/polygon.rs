//! Cuts a polygon into triangles, by clipping ears until the rest is a fan.
//!
//! **The choice and the order of the triangles must not change**: a scene's `triangle_materials` go by triangle number.
//! The `earcut` crate cuts concave faces along other diagonals.

use carom_math::Vec3;

use crate::error::SceneError;
use crate::model::Vector;

/// The work for a concave polygon can grow with the cube of its corners.
const MAX_CONCAVE_CORNERS: usize = 256;
/// A triangle whose area is negative by less than this share of the face's is flat, and not flipped.
const FLAT_TOLERANCE: f32 = 1e-6;

/// Appends the triangles of a polygon. It must have at least three corners, each an index into `vertices`.
pub(crate) fn triangulate(
    vertices: &[Vector],
    mut corners: Vec<u32>,
    triangles: &mut Vec<[u32; 3]>,
) -> Result<(), SceneError> {
    let position = |corner: u32| Vec3::from(vertices[corner as usize]);
    let area = |[a, b, c]: [u32; 3]| (position(b) - position(a)).cross(&(position(c) - position(a)));
    let fan = |corners: &[u32]| corners[1..].array_windows().map(|&[b, c]| [corners[0], b, c]).collect::<Vec<_>>();
    let normal: Vec3 = fan(&corners).into_iter().map(area).sum();
    let signed_area = |triangle| area(triangle).dot(&normal);

    // A fan will do as soon as none of its triangles is flipped.
    while corners.len() > 3
        && fan(&corners).into_iter().any(|triangle| signed_area(triangle) < -FLAT_TOLERANCE * normal.norm_squared())
    {
        if corners.len() > MAX_CONCAVE_CORNERS {
            let limit = MAX_CONCAVE_CORNERS;
            return Err(SceneError::invalid(format_args!(
                "a concave face has over {limit} corners; export it as triangles"
            )));
        }
        let around = |index: usize| [corners.len() - 1, 0, 1].map(|step| corners[(index + step) % corners.len()]);
        let is_ear = |ear @ [a, b, c]: [u32; 3]| {
            let contains =
                |other| [[a, b], [b, c], [c, a]].iter().all(|&[from, to]| signed_area([from, to, other]) >= 0.0);
            signed_area(ear) > 0.0
                && !corners.iter().any(|&other| !ear.map(position).contains(&position(other)) && contains(other))
        };
        let Some(index) = (0..corners.len()).find(|&index| is_ear(around(index))) else { break };
        triangles.push(around(index));
        corners.remove(index);
    }
    triangles.extend(fan(&corners));
    Ok(())
}
