//! Which points are a hull's vertices, and triangles over them (Barber, Dobkin and Huhdanpaa's Quickhull).
//!
//! The points are first rounded to a grid of 2³⁰ steps along each side of their box, which is finer than single
//! precision. On that grid every test of a point against a plane is exact, so **the triangles always close and never
//! overlap**, however nearly coplanar the points are, and are the same on every processor.

use std::collections::BinaryHeap;

use carom_math::{Aabb, Vec3};

type Point = [i64; 3];

const GRID: f64 = (1 << 30) as f64;

struct Triangle {
    corners: [usize; 3],
    /// Across the edge from each corner to the next.
    neighbours: [usize; 3],
    normal: [i128; 3],
    /// The points that are above it and have been given to it.
    outside: Vec<usize>,
    removed: bool,
}

struct Builder {
    points: Vec<Point>,
    triangles: Vec<Triangle>,
    /// A queue of the farthest point above each triangle: the bits of its height (which sort as the height does), the
    /// point and the triangle.
    farthest: BinaryHeap<(u64, usize, usize)>,
}

fn normal(points: &[Point], [a, b, c]: [usize; 3]) -> [i128; 3] {
    let [u, v] = [b, c].map(|to| [0, 1, 2].map(|axis| i128::from(points[to][axis] - points[a][axis])));
    [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
}

fn height(normal: &[i128; 3], origin: &Point, point: &Point) -> i128 {
    (0..3).map(|axis| normal[axis] * i128::from(point[axis] - origin[axis])).sum()
}

/// Outward triangles of indices into `sorted`, or `None` if it is flat. The farthest points are taken first, so a hull
/// that stops at `max_vertices` is a close fit from inside.
pub(crate) fn triangulate(sorted: &[Vec3], max_vertices: usize) -> Option<Vec<[usize; 3]>> {
    let bounds = Aabb::of_points(sorted.iter().copied());
    let (low, size) = (bounds.low.cast::<f64>(), bounds.high.cast::<f64>() - bounds.low.cast::<f64>());
    let on_grid =
        |point: &Vec3| [0, 1, 2].map(|axis| ((f64::from(point[axis]) - low[axis]) / size[axis] * GRID) as i64);
    let points: Vec<Point> = sorted.iter().map(on_grid).collect();

    let (a, b) = (0, points.len().checked_sub(1)?);
    let c =
        (0..points.len()).max_by_key(|&c| normal(&points, [a, b, c]).iter().map(|part| part.abs()).sum::<i128>())?;
    let base = normal(&points, [a, b, c]);
    let apex = (0..points.len()).max_by_key(|&apex| height(&base, &points[a], &points[apex]).abs())?;
    let (b, c) = match height(&base, &points[a], &points[apex]) {
        0 => return None,
        above if above > 0 => (c, b),
        _ => (b, c),
    };
    let mut builder = Builder { points, triangles: Vec::new(), farthest: BinaryHeap::new() };
    builder.add([a, b, c], [1, 2, 3]);
    builder.add([b, a, apex], [0, 3, 2]);
    builder.add([c, b, apex], [0, 1, 3]);
    builder.add([a, c, apex], [0, 2, 1]);
    builder.assign_outside_points((0..sorted.len()).collect(), 0);

    let mut added = 4;
    while let Some((_, point, triangle)) = builder.farthest.pop().filter(|_| added < max_vertices) {
        if !builder.triangles[triangle].removed {
            builder.add_vertex(point, triangle);
            added += 1;
        }
    }
    Some(builder.triangles.iter().filter(|triangle| !triangle.removed).map(|triangle| triangle.corners).collect())
}

impl Builder {
    fn add(&mut self, corners: [usize; 3], neighbours: [usize; 3]) {
        let normal = normal(&self.points, corners);
        self.triangles.push(Triangle { corners, neighbours, normal, outside: Vec::new(), removed: false });
    }

    fn height(&self, triangle: usize, point: usize) -> i128 {
        let Triangle { normal, corners, .. } = &self.triangles[triangle];
        height(normal, &self.points[corners[0]], &self.points[point])
    }

    /// Gives each point to the first triangle from `first` on that it is above. The rest are inside.
    fn assign_outside_points(&mut self, mut points: Vec<usize>, first: usize) {
        for triangle in first..self.triangles.len() {
            let outside: Vec<usize> = points.extract_if(.., |point| self.height(triangle, *point) > 0).collect();
            if let Some((scaled, point)) = outside.iter().map(|&point| (self.height(triangle, point), point)).max() {
                let length =
                    self.triangles[triangle].normal.iter().map(|&part| part as f64 * part as f64).sum::<f64>().sqrt();
                self.farthest.push(((scaled as f64 / length).to_bits(), point, triangle));
            }
            self.triangles[triangle].outside = outside;
        }
    }

    /// Replaces the triangles that a point can see with a cone from it to their horizon.
    fn add_vertex(&mut self, point: usize, seen: usize) {
        let (mut waiting, mut horizon, mut orphans) = (vec![seen], Vec::new(), Vec::new());
        self.triangles[seen].removed = true;
        while let Some(triangle) = waiting.pop() {
            orphans.extend(std::mem::take(&mut self.triangles[triangle].outside));
            let Triangle { corners, neighbours, .. } = self.triangles[triangle];
            for (edge, neighbour) in neighbours.into_iter().enumerate() {
                if self.height(neighbour, point) <= 0 {
                    horizon.push((corners[edge], corners[(edge + 1) % 3], neighbour));
                } else if !std::mem::replace(&mut self.triangles[neighbour].removed, true) {
                    waiting.push(neighbour);
                }
            }
        }

        // The horizon is one loop, so each of its vertices starts exactly one of its edges.
        horizon.sort_unstable();
        let first = self.triangles.len();
        horizon.iter().for_each(|&(from, to, behind)| self.add([from, to, point], [behind; 3]));
        for (new, &(_, to, behind)) in (first..).zip(&horizon) {
            let next = first + horizon.partition_point(|edge| edge.0 < to);
            (self.triangles[new].neighbours[1], self.triangles[next].neighbours[2]) = (next, new);
            let behind = &mut self.triangles[behind];
            (0..3).filter(|&edge| behind.corners[edge] == to).for_each(|edge| behind.neighbours[edge] = new);
        }
        self.assign_outside_points(orphans, first);
    }
}
