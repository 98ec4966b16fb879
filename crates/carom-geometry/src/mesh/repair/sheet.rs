//! Makes an open surface into a closed wall, which stands out equally on both sides of it.

use std::collections::BTreeMap;

use carom_math::nalgebra::Matrix3;

use super::edges;
use super::soup::Soup;
use crate::mesh::triangle::{Corners, Point, area_vector};

/// The thickness of the wall. Half of it counts against the 1% by which pieces may stand out from the mesh.
pub(super) const THICKNESS: f64 = 0.005;
/// Keeps a vertex from sliding along faces that are nearly coplanar, as a share of their weight.
const REGULARIZATION: f64 = 1e-3;
/// The longest offset of a vertex, in half thicknesses. The corner of a box needs √3.
const MITRE_LIMIT: f64 = 1.75;
/// A face that would get less than this share of the thickness, at a sharp fold, is thickened by itself.
const MIN_SHARE: f64 = 0.3;

/// The faces must have one winding.
pub(super) fn thicken(soup: &Soup, faces: &[[usize; 3]]) -> Vec<Corners> {
    let with_normal = |&face: &[usize; 3]| Some((face, area_vector(&soup.corners(face)).try_normalize(0.0)?));
    let faces = Vec::from_iter(faces.iter().filter_map(with_normal));
    let offsets = mitres(&faces);
    let (smooth, folded): (Vec<_>, Vec<_>) =
        faces.iter().partition(|(face, normal)| face.iter().all(|vertex| offsets[vertex].dot(normal) >= MIN_SHARE));
    let mut wall = extrude(soup, &Vec::from_iter(smooth.iter().map(|&(face, _)| face)), |vertex| offsets[&vertex]);
    wall.extend(folded.iter().flat_map(|&(face, normal)| extrude(soup, &[face], |_| normal)));
    wall
}

/// For each vertex, the offset that comes nearest to moving each of its faces by 1, in the sense of least squares.
fn mitres(faces: &[([usize; 3], Point)]) -> BTreeMap<usize, Point> {
    let mut equations = BTreeMap::<usize, (Matrix3<f64>, Point)>::new();
    for (face, normal) in faces {
        for &vertex in face {
            let (matrix, sum) = equations.entry(vertex).or_default();
            *matrix += normal * normal.transpose() + Matrix3::from_diagonal_element(REGULARIZATION);
            *sum += normal * (1.0 + REGULARIZATION);
        }
    }
    let solve = |(matrix, sum): (Matrix3<f64>, Point)| matrix.try_inverse().unwrap_or_default() * sum;
    equations.into_iter().map(|(vertex, equation)| (vertex, solve(equation).cap_magnitude(MITRE_LIMIT))).collect()
}

fn extrude(soup: &Soup, faces: &[[usize; 3]], offset: impl Fn(usize) -> Point) -> Vec<Corners> {
    let front = |vertex: usize| soup.vertices[vertex] + offset(vertex) * (0.5 * THICKNESS);
    let back = |vertex: usize| soup.vertices[vertex] - offset(vertex) * (0.5 * THICKNESS);
    let sides = faces.iter().flat_map(|&[a, b, c]| [[a, b, c].map(front), [a, c, b].map(back)]);
    let border = edges::unmatched(&edges::of_faces(faces.iter().copied()));
    let rim = border.into_iter().flat_map(|[a, b]| [[back(a), back(b), front(b)], [back(a), front(b), front(a)]]);
    sides.chain(rim).collect()
}
