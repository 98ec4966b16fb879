//! Cuts a polygon into triangles, by clipping its ears.

use carom_math::Vec3;

use crate::SceneError;
use crate::format::Vector;

/// The work for a concave polygon can grow with the cube of its corners.
const MAX_CONCAVE_CORNERS: usize = 256;
/// A triangle that is turned over by less than this share of the face's area is only flat.
const ROUNDING: f32 = 1e-6;

/// Every corner must be one of the vertices.
pub(crate) fn triangulate(
    vertices: &[Vector],
    mut corners: Vec<u32>,
    triangles: &mut Vec<[u32; 3]>,
) -> Result<(), SceneError> {
    let at = |corner: u32| Vec3::from(vertices[corner as usize]);
    let area = |[a, b, c]: [u32; 3]| (at(b) - at(a)).cross(&(at(c) - at(a)));
    let fan = |corners: &[u32]| corners[1..].array_windows().map(|&[b, c]| [corners[0], b, c]).collect::<Vec<_>>();
    let normal: Vec3 = fan(&corners).into_iter().map(area).sum();
    let turn = |triangle| area(triangle).dot(&normal);

    // A fan will do as soon as none of its triangles is turned over.
    while corners.len() > 3
        && fan(&corners).into_iter().any(|triangle| turn(triangle) < -ROUNDING * normal.norm_squared())
    {
        if corners.len() > MAX_CONCAVE_CORNERS {
            let limit = MAX_CONCAVE_CORNERS;
            return Err(SceneError::malformed(format_args!(
                "a concave face has over {limit} corners; export it as triangles"
            )));
        }
        let around = |place: usize| [corners.len() - 1, 0, 1].map(|step| corners[(place + step) % corners.len()]);
        let is_ear = |ear @ [a, b, c]: [u32; 3]| {
            let holds = |other| [[a, b], [b, c], [c, a]].iter().all(|&[from, to]| turn([from, to, other]) >= 0.0);
            turn(ear) > 0.0 && !corners.iter().any(|&other| !ear.map(at).contains(&at(other)) && holds(other))
        };
        let Some(place) = (0..corners.len()).find(|&place| is_ear(around(place))) else { break };
        triangles.push(around(place));
        corners.remove(place);
    }
    triangles.extend(fan(&corners));
    Ok(())
}
