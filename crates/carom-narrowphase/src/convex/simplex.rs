//! The point of a simplex that is nearest the origin.
//!
//! The regions are those of Ericson, "Real-Time Collision Detection", 5.1. The nearest point itself is found from
//! cross products and not from the weights, so that its direction stays true when it is very near the origin.

use carom_math::{Real, Vec3};

/// A vertex of the Minkowski difference: a point of the first core less a point of the second.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vertex {
    pub(super) difference: Vec3,
    pub(super) on_first: Vec3,
    pub(super) numbers: [u16; 2],
}

/// The feature of a simplex that is nearest the origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Simplex {
    pub(super) vertices: [Vertex; 3],
    pub(super) count: usize,
    /// Of the second and third vertices. The first has the rest.
    weights: [Real; 2],
    pub(super) nearest: Vec3,
}

impl Simplex {
    #[inline(always)]
    pub(super) fn point(a: Vertex) -> Self {
        Self { vertices: [a; 3], count: 1, weights: [0.0; 2], nearest: a.difference }
    }

    #[inline(always)]
    pub(super) fn segment(a: Vertex, b: Vertex) -> Self {
        let along = b.difference - a.difference;
        let (reach, squared) = (-a.difference.dot(&along), along.dot(&along));
        if reach <= 0.0 {
            Self::point(a)
        } else if reach >= squared {
            Self::point(b)
        } else {
            let inverse = 1.0 / squared;
            let nearest = along.cross(&a.difference.cross(&along)) * inverse;
            Self { vertices: [a, b, b], count: 2, weights: [reach * inverse, 0.0], nearest }
        }
    }

    #[inline]
    pub(super) fn triangle(a: Vertex, b: Vertex, c: Vertex) -> Self {
        let [p, q, r] = [a.difference, b.difference, c.difference];
        let (pq, qr, rp) = (q - p, r - q, p - r);
        let normal = rp.cross(&pq);
        // Twice the signed areas that the origin's projection makes with each side, scaled by the normal's length.
        let (for_a, for_b, for_c) = (normal.dot(&q.cross(&qr)), normal.dot(&r.cross(&rp)), normal.dot(&p.cross(&pq)));
        if for_a > 0.0 && for_b > 0.0 && for_c > 0.0 {
            let inverse = 1.0 / (for_a + for_b + for_c);
            let nearest = normal * (normal.dot(&p) / normal.dot(&normal));
            return Self { vertices: [a, b, c], count: 3, weights: [for_b * inverse, for_c * inverse], nearest };
        }
        // The origin is outside one side or two. Outside two, it may be nearest either.
        let (side, other) = if for_c <= 0.0 {
            ((a, b), if for_a <= 0.0 { Some((b, c)) } else { (for_b <= 0.0).then_some((c, a)) })
        } else if for_a <= 0.0 {
            ((b, c), (for_b <= 0.0).then_some((c, a)))
        } else {
            ((c, a), None)
        };
        let found = Self::segment(side.0, side.1);
        other.map_or(found, |(from, to)| found.or_nearer(Self::segment(from, to)))
    }

    /// The nearest feature once `new` is added, or `None` if they enclose the origin.
    #[inline]
    pub(super) fn with(&self, new: Vertex) -> Option<Self> {
        let [a, b, c] = self.vertices;
        match self.count {
            1 => Some(Self::segment(a, new)),
            2 => Some(Self::triangle(a, b, new)),
            _ => {
                // The origin is on the new vertex's side of the old triangle, so only the new faces can be nearest.
                let apex = new.difference;
                let [p, q, r] = [a.difference - apex, b.difference - apex, c.difference - apex];
                let volume = p.dot(&q.cross(&r));
                let mut best: Option<Self> = None;
                for (from, to, normal) in [(a, b, p.cross(&q)), (b, c, q.cross(&r)), (c, a, r.cross(&p))] {
                    if normal.dot(&apex) * volume >= 0.0 {
                        let face = Self::triangle(from, to, new);
                        best = Some(best.map_or(face, |best| best.or_nearer(face)));
                    }
                }
                best
            }
        }
    }

    /// The point of the first core that the nearest point comes from.
    #[inline]
    pub(super) fn on_first(&self) -> Vec3 {
        let [a, b, c] = [self.vertices[0].on_first, self.vertices[1].on_first, self.vertices[2].on_first];
        a + (b - a) * self.weights[0] + (c - a) * self.weights[1]
    }

    #[inline(always)]
    fn or_nearer(self, other: Self) -> Self {
        if other.nearest.norm_squared() < self.nearest.norm_squared() { other } else { self }
    }
}
