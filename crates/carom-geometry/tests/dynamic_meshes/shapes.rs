//! Everyday shapes as triangles, and the ways in which exporters spoil them.

use std::f32::consts::{PI, TAU};

use carom_geometry::{SolidMesh, TriangleMesh};
use carom_math::{Aabb, Real, Vec3, rotation_about};

/// Unwelded triangles. Closed shapes face outward.
pub(crate) type Triangles = Vec<[Vec3; 3]>;

pub(crate) fn cook(triangles: &Triangles) -> SolidMesh {
    let indices = (0..triangles.len() as u32).map(|triangle| [0, 1, 2].map(|at| 3 * triangle + at));
    SolidMesh::new(&TriangleMesh::new(triangles.concat(), indices).unwrap()).unwrap()
}

pub(crate) fn bounds(triangles: &Triangles) -> Aabb {
    Aabb::of_points(triangles.concat())
}

pub(crate) fn mapped(triangles: &Triangles, map: impl Fn(Vec3) -> Vec3) -> Triangles {
    triangles.iter().map(|corners| corners.map(&map)).collect()
}

pub(crate) fn reversed(triangles: &Triangles) -> Triangles {
    triangles.iter().map(|&[a, b, c]| [a, c, b]).collect()
}

pub(crate) fn turned(triangles: &Triangles) -> Triangles {
    mapped(triangles, |point| rotation_about(Vec3::new(0.4, 0.7, -0.3)) * point)
}

/// The point at this radius and height, a share of a turn about y.
fn polar([radius, y]: [Real; 2], turns: Real) -> Vec3 {
    rotation_about(Vec3::y() * (TAU * turns)) * Vec3::x() * radius + Vec3::y() * y
}

/// Quads between rows of points. The last row is joined to the first.
fn skin(rows: &[Vec<Vec3>]) -> Triangles {
    let strip = |(row, next): (&Vec<Vec3>, &Vec<Vec3>)| {
        Vec::from_iter(
            (1..row.len()).flat_map(|at| [[row[at - 1], next[at - 1], next[at]], [row[at - 1], next[at], row[at]]]),
        )
    };
    let triangles = rows.iter().zip(rows.iter().cycle().skip(1)).flat_map(strip);
    triangles.filter(|[a, b, c]| a != b && b != c && c != a).collect()
}

/// Turns a profile of radii and heights, which runs counter-clockwise, about y.
pub(crate) fn lathe(profile: &[[Real; 2]], sides: u16) -> Triangles {
    let row = |side| profile.iter().map(|&point| polar(point, Real::from(side) / Real::from(sides))).collect();
    skin(&Vec::from_iter((0..sides).map(row)))
}

/// Part of a circle in a profile, from one angle to another. They are in half turns from straight down.
pub(crate) fn arc(radius: Real, from: Real, to: Real, steps: u16) -> Vec<[Real; 2]> {
    let point = |step| {
        let angle = from + (to - from) * Real::from(step) / Real::from(steps);
        let point = rotation_about(Vec3::z() * (PI * angle)) * -Vec3::y() * radius;
        [if angle.fract() == 0.0 { 0.0 } else { point.x }, point.y]
    };
    (0..=steps).map(point).collect()
}

/// An outline in x and z, every part of which can be seen from the origin, raised along y.
pub(crate) fn prism(outline: &[Vec3], height: Real) -> Triangles {
    let up = Vec3::y() * height;
    skin(&Vec::from_iter(outline.iter().map(|&point| vec![Vec3::zeros(), point, point + up, up])))
}

/// Its faces come in the order −x, +x, −y, +y, −z, +z.
pub(crate) fn cuboid(low: [Real; 3], high: [Real; 3]) -> Triangles {
    let corner = |bits: usize| Vec3::from_fn(|axis, _| if bits >> axis & 1 == 0 { low[axis] } else { high[axis] });
    let quads = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).map(|face| face.map(corner)).collect()
}

pub(crate) fn cup(radius: Real, height: Real, wall: Real, sides: u16) -> Triangles {
    let inner = radius - wall;
    lathe(&[[0.0, 0.0], [radius, 0.0], [radius, height], [inner, height], [inner, wall], [0.0, wall]], sides)
}

/// A unit cube that is open at the top. It stands on the origin.
pub(crate) fn bin(wall: Real) -> Triangles {
    let square = |half: Real, y: Real| {
        [[1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]].map(|[x, z]| Vec3::new(x * half, y, z * half))
    };
    let profile = [(0.0, 0.0), (0.5, 0.0), (0.5, 1.0), (0.5 - wall, 1.0), (0.5 - wall, wall), (0.0, wall)];
    skin(&Vec::from_iter((0..4).map(|side| profile.iter().map(|&(half, y)| square(half, y)[side]).collect())))
}

/// Part of a hollow ball of diameter 1, up to an angle in half turns from its bottom.
pub(crate) fn bowl(wall: Real, up_to: Real, sides: u16, steps: u16) -> Triangles {
    lathe(&[arc(0.5, 0.0, up_to, steps), arc(0.5 - wall, up_to, 0.0, steps)].concat(), sides)
}

pub(crate) fn torus(major: Real, minor: Real, sides: u16, steps: u16) -> Triangles {
    let mut circle = Vec::from_iter(arc(minor, 0.0, 2.0, steps).into_iter().map(|[x, y]| [major + x, y]));
    circle[usize::from(steps)] = circle[0];
    lathe(&circle, sides)
}

pub(crate) fn tube(radius: Real, wall: Real, length: Real) -> Triangles {
    let inner = radius - wall;
    lathe(&[[inner, 0.0], [radius, 0.0], [radius, length], [inner, length], [inner, 0.0]], 48)
}

/// A cup with a ring for a handle, which is a shell of its own and sinks into the wall.
pub(crate) fn mug() -> Triangles {
    let ring = mapped(&torus(0.24, 0.04, 32, 12), |point| Vec3::new(point.x + 0.64, 0.5 - point.z, point.y));
    [cup(0.4, 1.0, 0.05, 64), ring].concat()
}

pub(crate) fn pot() -> Triangles {
    let outside = [[0.0, 0.0], [0.25, 0.0], [0.42, 0.15], [0.5, 0.4], [0.42, 0.65], [0.3, 0.78], [0.34, 0.9]];
    let inside =
        outside.iter().rev().map(|&[radius, y]| [carom_math::max(radius - 0.03, 0.0), carom_math::max(y, 0.03)]);
    lathe(&Vec::from_iter(outside.into_iter().chain(inside)), 48)
}

pub(crate) fn l_shape() -> Triangles {
    let outline = [[-0.1, -0.1], [-0.1, 0.9], [0.1, 0.9], [0.1, 0.1], [0.9, 0.1], [0.9, -0.1]];
    prism(&outline.map(|[x, z]| Vec3::new(x, 0.0, z)), 0.3)
}

pub(crate) fn gear(teeth: u16) -> Triangles {
    let corner = |at: u16| polar([if at % 4 < 2 { 0.5 } else { 0.42 }, 0.0], Real::from(at) / Real::from(4 * teeth));
    prism(&Vec::from_iter((0..4 * teeth).map(corner)), 0.15)
}

/// Six boxes that overlap: a seat, a back and four legs.
pub(crate) fn chair() -> Triangles {
    let legs =
        [[0.0, 0.0], [0.4, 0.0], [0.0, 0.4], [0.4, 0.4]].map(|[x, z]| cuboid([x, 0.0, z], [x + 0.05, 0.47, z + 0.05]));
    [legs.concat(), cuboid([0.0, 0.45, 0.0], [0.45, 0.5, 0.45]), cuboid([0.0, 0.48, 0.0], [0.45, 1.0, 0.04])].concat()
}

/// Five faces of a unit cube, with no top.
pub(crate) fn open_box() -> Triangles {
    let mut faces = cuboid([0.0; 3], [1.0; 3]);
    faces.drain(6..8);
    faces
}

/// Cuts every third triangle in two at the middle of an edge, and leaves its neighbour whole.
pub(crate) fn with_t_junctions(triangles: &Triangles) -> Triangles {
    let cut = |(index, &[a, b, c]): (usize, &[Vec3; 3])| {
        if index % 3 == 0 { vec![[a, (a + b) / 2.0, c], [(a + b) / 2.0, b, c]] } else { vec![[a, b, c]] }
    };
    triangles.iter().enumerate().flat_map(cut).collect()
}
