//! The point of a simplex that is nearest the origin.
//!
//! The regions are those of Ericson, "Real-Time Collision Detection", 5.1. Three edges or faces are tested at once, in lanes, since
//! which of them wins is too irregular for a processor to predict. The nearest point itself is found from cross products and not from the
//! weights, so that its direction stays true when it is very near the origin.

use arrayvec::ArrayVec;
use carom_math::{Real, Vec3};
use carom_simd::{Mask, Quartet, Wide, WideVector, quartet};

use crate::tolerances::GJK_MAX_ITERATIONS;

type Vectors = WideVector<Quartet>;

/// A vertex of the Minkowski difference: a point of the first core less a point of the second.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vertex {
    pub(super) difference: Vec3,
    pub(super) on_first: Vec3,
    pub(super) numbers: [u16; 2],
}

/// Every vertex that a search has found. A simplex names its own by their places here, which is cheaper than copying them.
pub(super) type Vertices = ArrayVec<Vertex, { GJK_MAX_ITERATIONS + 3 }>;

/// The feature of a simplex that is nearest the origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Simplex {
    /// Those past the count repeat one of the others.
    pub(super) corners: [usize; 3],
    pub(super) count: usize,
    /// Of the second and third corners. The first has the rest.
    weights: [Real; 2],
    pub(super) nearest: Vec3,
}

impl Simplex {
    /// That of one, two or three vertices.
    #[inline(always)]
    pub(super) fn of(vertices: &Vertices) -> Self {
        let corners = [0, 1.min(vertices.len() - 1), vertices.len() - 1];
        let [p, q, r] = differences(vertices, corners);
        let (normal, lanes) = ((p - r).cross(&(q - p)), in_lanes([p, q, r]));
        let sides = next(lanes) - lanes;
        let moments = lanes.cross(sides);
        // Twice the signed areas that the origin's projection makes with each side, scaled by the normal's length.
        let areas = moments.dot(Vectors::splat(quartet(), normal));
        if !(!areas.gt(areas.constant(0.0))).any() {
            let areas = areas.store();
            let inverse = 1.0 / (areas[0] + areas[1] + areas[2]);
            let nearest = normal * (normal.dot(&p) / normal.dot(&normal));
            return Self { corners, count: 3, weights: [areas[2] * inverse, areas[0] * inverse], nearest };
        }
        let edges = Candidates::on_edges(lanes, sides, moments);
        let lane = edges.best();
        let weight = edges.weights[0].store()[lane];
        let to = corners[if weight > 0.0 { NEXT[lane] } else { lane }];
        let nearest = edges.nearest.store().get(lane);
        Self { corners: [corners[lane], to, to], count: 1 + usize::from(weight > 0.0), weights: [weight, 0.0], nearest }
    }

    /// The nearest of the features that have a new vertex, or `None` if it and the others enclose the origin. It must lie on the
    /// origin's side of them.
    #[inline(always)]
    pub(super) fn with(&self, vertices: &mut Vertices, new: Vertex) -> Option<Self> {
        let base = in_lanes(differences(vertices, self.corners));
        let (apex, place) = (Vectors::splat(quartet(), new.difference), vertices.len());
        vertices.try_push(new).ok()?;
        let (edges, zero) = (base - apex, apex.x.constant(0.0));
        let (normals, moments) = (edges.cross(next(edges)), apex.cross(edges));
        let heights = normals.dot(apex);
        let volume = Mask::splat(quartet(), self.count == 3).keep(normals.dot(next(next(edges))));
        let is_outside = (heights * volume.store()[0]).ge(zero);
        if !is_outside.any() {
            return None;
        }
        let areas = [base.cross(next(base) - base).dot(normals), -normals.dot(next(moments)), normals.dot(moments)];
        let is_over = is_outside & areas[0].gt(zero) & areas[1].gt(zero) & areas[2].gt(zero);
        let has_face = is_over.any();
        let own = if has_face {
            let (along, whole) = (heights / normals.squared(), areas[0] + areas[1] + areas[2]);
            Candidates {
                nearest: normals * along,
                squared: is_over.select(heights * along, zero.constant(Real::MAX)),
                weights: [areas[1] / whole, areas[2] / whole],
            }
        } else {
            Candidates::on_edges(apex, edges, moments)
        };
        let lane = own.best();
        let weights = [own.weights[0].store()[lane], own.weights[1].store()[lane]];
        let count = if has_face { 3 } else { 1 + usize::from(weights[0] > 0.0) };
        let second = if count == 1 { place } else { self.corners[lane] };
        let third = if has_face { self.corners[NEXT[lane]] } else { second };
        Some(Self { corners: [place, second, third], count, weights, nearest: own.nearest.store().get(lane) })
    }

    /// The point of the first core that the nearest point comes from.
    #[inline(always)]
    pub(super) fn on_first(&self, vertices: &Vertices) -> Vec3 {
        let [a, b, c] = self.corners;
        let (a, b, c) = (vertices[a].on_first, vertices[b].on_first, vertices[c].on_first);
        a + (b - a) * self.weights[0] + (c - a) * self.weights[1]
    }
}

/// The corner after each of a triangle's.
const NEXT: [usize; 3] = [1, 2, 0];

#[inline(always)]
fn differences(vertices: &Vertices, [a, b, c]: [usize; 3]) -> [Vec3; 3] {
    [vertices[a].difference, vertices[b].difference, vertices[c].difference]
}

/// The spare lane repeats the first.
#[inline(always)]
fn in_lanes([a, b, c]: [Vec3; 3]) -> Vectors {
    Vectors::from_array(quartet(), &[a, b, c, a])
}

#[inline(always)]
fn next(vectors: Vectors) -> Vectors {
    Vectors::new(vectors.x.next_of_three(), vectors.y.next_of_three(), vectors.z.next_of_three())
}

/// The nearest point of each of three features.
struct Candidates {
    nearest: Vectors,
    /// Its squared distance.
    squared: Wide<Quartet>,
    /// Of the feature's second and third vertices.
    weights: [Wide<Quartet>; 2],
}

impl Candidates {
    /// `moments` are `from` × `along`. An edge that is nearest at its far end offers its near one, and leaves that end to another.
    #[inline(always)]
    fn on_edges(from: Vectors, along: Vectors, moments: Vectors) -> Self {
        let (reach, length, zero) = (-from.dot(along), along.squared(), from.x.constant(0.0));
        let (is_between, inverse) = (reach.gt(zero) & reach.lt(length), zero.constant(1.0) / length);
        Self {
            nearest: (along.cross(moments) * inverse).where_else(is_between, from),
            squared: is_between.select(moments.squared() * inverse, from.squared()),
            weights: [is_between.keep(reach * inverse), zero],
        }
    }

    /// The lane of the nearest. Ties go to the lowest.
    #[inline(always)]
    fn best(&self) -> usize {
        let (own, next) = (self.squared, self.squared.next_of_three());
        (own.le(next.min(next.next_of_three())).bits().trailing_zeros() as usize).min(2)
    }
}
