//! A convex region of space, with the part of the solid's surface that lies in it.

use super::plane::Plane;
use super::samples::Sample;
use crate::mesh::interior::Interior;
use crate::mesh::triangle::{Point, area_vector};

/// Every cell lies in a cube of this half size, which holds the solid with room to spare.
const HALF_SIZE: f64 = 0.6;

struct Polygon {
    corners: Vec<Point>,
    /// Points out of the solid, and has any length.
    outward: Point,
}

pub(super) struct Cell {
    /// The cell is below all of them.
    walls: Vec<Plane>,
    polygons: Vec<Polygon>,
    pub(super) samples: Vec<Sample>,
    /// A point this near to a wall is on it.
    pub(super) snap: f64,
}

impl Cell {
    pub(super) fn whole(interior: &Interior, samples: Vec<Sample>, snap: f64) -> Self {
        let normals = (0..3).flat_map(|axis| [-1.0, 1.0].map(|side| Point::ith(axis, side)));
        let polygons = interior.triangles().iter();
        Self {
            walls: normals.map(|normal| Plane { normal, offset: HALF_SIZE }).collect(),
            polygons: polygons.map(|all| Polygon { corners: all.to_vec(), outward: area_vector(all) }).collect(),
            samples,
            snap,
        }
    }

    /// The parts below and above a plane. A face that lies in the plane goes with the solid behind it.
    pub(super) fn split(self, plane: Plane) -> [Self; 2] {
        let Self { walls, polygons, samples, snap } = self;
        let sides = [plane, plane.flipped()];
        let mut halves = sides.map(|side| Self {
            walls: [&walls[..], &[side]].concat(),
            polygons: Vec::new(),
            samples: Vec::new(),
            snap,
        });
        for polygon in polygons {
            match sides.map(|side| polygon.corners.iter().any(|corner| side.height(corner) < -snap)) {
                [true, true] => {
                    for (half, side) in halves.iter_mut().zip(sides) {
                        half.polygons.push(Polygon { corners: side.clip(&polygon.corners, snap), ..polygon });
                    }
                }
                [false, false] => halves[usize::from(polygon.outward.dot(&plane.normal) < 0.0)].polygons.push(polygon),
                [_, is_above] => halves[usize::from(is_above)].polygons.push(polygon),
            }
        }
        samples.into_iter().for_each(|sample| halves[usize::from(sample.is_above(&plane, snap))].samples.push(sample));
        halves
    }

    /// Points whose hull is that of the solid in the cell: the corners of the surface, and those of the cell itself
    /// that are in the solid.
    pub(super) fn solid_points(&self, interior: &Interior) -> Vec<Point> {
        // Each wall is clipped by every other.
        interior.add_work(4 * self.walls.len() * self.walls.len());
        let mut corners = self.corners();
        let centre = corners.iter().sum::<Point>() / corners.len() as f64;
        corners.retain(|&corner| {
            let is_clear = |point: Point| !interior.is_near(point, self.snap);
            if is_clear(corner) {
                return interior.contains(corner);
            }
            // A corner on the surface counts only if the solid is on the cell's side of that.
            let within = corner + (centre - corner).cap_magnitude(5.0 * self.snap);
            is_clear(within) && interior.contains(within)
        });
        corners.extend(self.polygons.iter().flat_map(|polygon| &polygon.corners));
        corners
    }

    fn corners(&self) -> Vec<Point> {
        let mut corners = Vec::new();
        for (index, wall) in self.walls.iter().enumerate() {
            let u = wall.normal.cross(&Point::ith(wall.normal.iamin(), 1.0)).normalize() * (4.0 * HALF_SIZE);
            let v = wall.normal.cross(&u);
            let square = [u, v, -u, -v].map(|spoke| wall.normal * wall.offset + spoke).to_vec();
            let others = self.walls.iter().enumerate().filter(|&(other, _)| other != index);
            for corner in others.fold(square, |face, (_, other)| other.clip(&face, 0.0)) {
                if corners.iter().all(|known: &Point| (known - corner).amax() > 1e-3 * self.snap) {
                    corners.push(corner);
                }
            }
        }
        corners
    }
}
