//! From a cloud of points to a hull's vertices and polygons.
//!
//! The mass comes from the exact triangles. The polygons, which merge those that are nearly coplanar, may overlap.

use std::cmp::Ordering;

use carom_core::check::MIN_LENGTH;
use carom_math::nalgebra::Vector3;
use carom_math::{Aabb, Real, Vec3, any_perpendicular, max, min};
use carom_simd::baseline;

use super::{ConvexHull, HullData, in_lanes, quickhull};
use crate::convex::MAX_FACE_CORNERS;
use crate::error::GeometryError;
use crate::mass::MassProperties;

type Point = Vector3<f64>;

/// A cloud thinner than this fraction of its length is flat: single precision cannot tell its sides apart.
const FLAT: f64 = 1e-5;
/// Vertices within this fraction of the hull's length of a face's plane belong to the face.
const COPLANAR: f64 = 2e-5;
/// The tolerance of a face is at most this fraction of the hull's thickness, so that the sides of a sheet stay two
/// faces.
const COPLANAR_IN_A_SHEET: f64 = 0.01;
/// A plane with a vertex this many tolerances above it is not a face's.
const CUT: f64 = 10.0;
/// A corner stands out from its neighbours' edge by more than this fraction of the tolerance.
const MIN_CORNER: f64 = 0.1;

struct Polygon {
    /// Indices of vertices, counter-clockwise from the lowest.
    corners: Vec<usize>,
    normal: Point,
}

pub(super) fn cook(mut points: Vec<Vec3>) -> Result<HullData, GeometryError> {
    // Adding zero turns −0 into +0, so that equal points sort together.
    points.iter_mut().for_each(|point| *point += Vec3::zeros());
    points.sort_unstable_by(by_coordinates);
    points.dedup();
    let (length, thickness) = extent(&points);
    if thickness <= FLAT * length || thickness < MIN_LENGTH.into() {
        return Err(GeometryError::FlatHull);
    }
    let triangles = quickhull::triangulate(&points, ConvexHull::MAX_VERTICES).ok_or(GeometryError::FlatHull)?;
    let mut used = triangles.concat();
    used.sort_unstable();
    used.dedup();
    if used.len() < points.len() {
        // A hull is saved as its vertices, so build it again from those alone: the points inside must not affect it.
        return cook(used.iter().map(|&point| points[point]).collect());
    }
    let vertices = points;
    let corners = triangles.iter().map(|triangle| triangle.map(|vertex| vertices[vertex]));
    let unit_mass = MassProperties::of_polyhedron(vertices[0], corners);
    let precise: Vec<Point> = vertices.iter().map(|vertex| vertex.cast()).collect();
    let polygons = merge_coplanar(&precise, triangles, (COPLANAR * length).min(COPLANAR_IN_A_SHEET * thickness));
    assemble(&vertices, &polygons, unit_mass)
}

fn by_coordinates(a: &Vec3, b: &Vec3) -> Ordering {
    a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)).then(a.z.total_cmp(&b.z))
}

/// The first and last heights of a large tetrahedron in the cloud: roughly its length and its thickness.
fn extent(points: &[Vec3]) -> (f64, f64) {
    let mut offsets: Vec<Point> = points.iter().map(|point| point.cast() - points[0].cast::<f64>()).collect();
    let heights = [(); 3].map(|()| {
        let longest = offsets.iter().copied().max_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()));
        let longest = longest.unwrap_or_default();
        if let Some(axis) = longest.try_normalize(0.0) {
            offsets.iter_mut().for_each(|offset| *offset -= axis * axis.dot(offset));
        }
        longest.norm()
    });
    (heights[0], heights[2])
}

/// Merges triangles into polygons. Large triangles have the most accurate planes, so they start faces first.
fn merge_coplanar(vertices: &[Point], mut triangles: Vec<[usize; 3]>, tolerance: f64) -> Vec<Polygon> {
    let area = |&[a, b, c]: &[usize; 3]| (vertices[b] - vertices[a]).cross(&(vertices[c] - vertices[a]));
    triangles.iter_mut().for_each(|triangle| triangle.sort_unstable());
    triangles.sort_unstable_by(|a, b| area(b).norm_squared().total_cmp(&area(a).norm_squared()).then(a.cmp(b)));
    let inside = vertices.iter().sum::<Point>() / vertices.len() as f64;

    let mut faces_at: Vec<Vec<usize>> = vec![Vec::new(); vertices.len()];
    let mut polygons = Vec::new();
    for triangle in triangles {
        let [a, b, c] = triangle.map(|vertex| &faces_at[vertex]);
        if a.iter().any(|face| b.contains(face) && c.contains(face)) {
            continue;
        }
        let origin = vertices[triangle[0]];
        let Some(normal) = area(&triangle).try_normalize(0.0) else { continue };
        let normal = if normal.dot(&(origin - inside)) < 0.0 { -normal } else { normal };
        let height = |vertex: usize| normal.dot(&(vertices[vertex] - origin));
        let members: Vec<usize> = (0..vertices.len()).filter(|&vertex| height(vertex) >= -tolerance).collect();
        // A sliver's plane can cut through the hull. Its neighbours cover it.
        if members.iter().any(|&vertex| height(vertex) > CUT * tolerance) {
            continue;
        }
        members.iter().for_each(|&vertex| faces_at[vertex].push(polygons.len()));
        polygons.push(Polygon { corners: outline(vertices, members, normal, tolerance), normal });
    }
    polygons.retain(|polygon| polygon.corners.len() >= 3);
    polygons.sort_by(|a, b| a.corners.cmp(&b.corners));
    polygons
}

/// The convex outline of coplanar vertices, by Andrew's monotone chain.
fn outline(vertices: &[Point], mut members: Vec<usize>, normal: Point, tolerance: f64) -> Vec<usize> {
    let u: Point = any_perpendicular(normal.cast()).cast();
    let v = normal.cross(&u);
    let flat = |vertex: usize| (u.dot(&vertices[vertex]), v.dot(&vertices[vertex]));
    members.sort_by(|&a, &b| flat(a).0.total_cmp(&flat(b).0).then(flat(a).1.total_cmp(&flat(b).1)));
    // Twice the area by which the path from a through b to c turns left.
    let turn = |a: usize, b: usize, c: usize| {
        let (a, b, c) = (flat(a), flat(b), flat(c));
        (b.0 - a.0) * (c.1 - a.1) - (b.1 - a.1) * (c.0 - a.0)
    };
    let mut corners: Vec<usize> = Vec::new();
    for _ in 0..2 {
        let start = corners.len();
        for &next in &members {
            while matches!(corners[start..], [.., a, b] if turn(a, b, next) <= 0.0) {
                corners.pop();
            }
            corners.push(next);
        }
        corners.pop();
        members.reverse();
    }
    // Points along an edge are no corners, though rounding may have put them just outside it.
    for index in (0..corners.len()).rev() {
        let [a, b, c] = [corners.len() - 1, 0, 1].map(|step| corners[(index + step) % corners.len()]);
        if corners.len() > 3 && turn(a, b, c) <= MIN_CORNER * tolerance * (vertices[c] - vertices[a]).norm() {
            corners.remove(index);
        }
    }
    let lowest = (0..corners.len()).min_by_key(|&index| corners[index]).unwrap_or(0);
    corners.rotate_left(lowest);
    corners
}

fn assemble(vertices: &[Vec3], polygons: &[Polygon], unit_mass: MassProperties) -> Result<HullData, GeometryError> {
    let bounds = Aabb::of_points(vertices.iter().copied());
    let centre = unit_mass.centre();
    let normals: Vec<Vec3> = polygons.iter().map(|polygon| polygon.normal.cast()).collect();
    let depths =
        polygons.iter().zip(&normals).map(|(polygon, normal)| normal.dot(&(vertices[polygon.corners[0]] - centre)));
    let inner_radius = depths.fold(Real::MAX, min);
    if polygons.len() < 4 || unit_mass.precise_mass() <= 0.0 || inner_radius <= 0.0 {
        return Err(GeometryError::FlatHull);
    }

    let (mut face_starts, mut corners) = (vec![0], Vec::new());
    for polygon in polygons {
        let (all, kept) = (polygon.corners.len(), polygon.corners.len().min(MAX_FACE_CORNERS));
        corners.extend((0..kept).map(|index| vertices[polygon.corners[index * all / kept]]));
        face_starts.push(corners.len() as u32);
    }
    let normal_lanes = in_lanes(&normals);
    let on_faces = in_lanes(&polygons.iter().map(|polygon| vertices[polygon.corners[0]]).collect::<Vec<_>>());
    let heights =
        normal_lanes.iter().zip(on_faces).map(|(normal, on)| normal.load(baseline()).dot(on.load(baseline())));
    Ok(HullData {
        height_lanes: heights.map(|height| height.store()).collect(),
        vertices: vertices.to_vec(),
        vertex_lanes: in_lanes(vertices),
        normal_lanes,
        face_starts,
        corners,
        bounds,
        centre,
        inner_radius,
        outer_radius: vertices.iter().map(|vertex| (vertex - centre).norm()).fold(0.0, max),
        unit_mass,
    })
}
