//! The convex hull as a shape. Its vertices and faces are searched eight at a time. `hull/` builds them.

use carom_math::{Aabb, Frame, Real, Vec3, splat};
use carom_simd::{Baseline, LANES, VectorLanes, Wide, WideVector, baseline};

use crate::convex::{ConvexShape, Face};
use crate::hull::{ConvexHull, HullData};
use crate::mass::MassProperties;
use crate::properties::ShapeProperties;
use crate::ray::{Interval, Ray};

/// The wide extent of a hull with more vertices than this is that of its outer ball, which is cheaper to find.
const MAX_SCANNED_VERTICES: usize = 64;

impl ConvexHull {
    /// The face that best faces a direction, if its faces have these normals.
    #[inline(always)]
    pub(crate) fn face_among(&self, normal_lanes: &[VectorLanes], toward: Vec3, face: &mut Face) {
        let HullData { face_starts, corners, .. } = &*self.0;
        let index = farthest(normal_lanes, toward);
        for &corner in &corners[face_starts[index] as usize..face_starts[index + 1] as usize] {
            face.corners.push(corner);
        }
        face.normal = normal_lanes[index / LANES].get(index % LANES);
        face.id = index as u32;
    }
}

/// These leave out its scale. [`ConvexHull::as_convex`] gives the shape with that.
impl ConvexShape for ConvexHull {
    fn noun(&self) -> &'static str {
        "a hull"
    }

    #[inline]
    fn properties(&self) -> ShapeProperties {
        ShapeProperties::POLYHEDRON
    }

    fn unit_mass(&self) -> MassProperties {
        self.0.unit_mass
    }

    #[inline(always)]
    fn centre(&self) -> Vec3 {
        self.0.centre
    }

    #[inline(always)]
    fn inner_radius(&self) -> Real {
        self.0.inner_radius
    }

    #[inline(always)]
    fn core_radius(&self) -> Real {
        self.0.outer_radius
    }

    #[inline(always)]
    fn bounds(&self, frame: &Frame) -> Aabb {
        let ball = Aabb::around(frame.point(self.0.centre), splat(self.0.outer_radius));
        self.0.bounds.transformed(frame).intersection(&ball)
    }

    #[inline(always)]
    fn support(&self, toward: Vec3) -> (Vec3, u16) {
        let index = farthest(&self.0.vertex_lanes, toward);
        (self.0.vertices[index], index as u16)
    }

    #[inline(always)]
    fn wide_extent(&self, along: WideVector<Baseline>, length: Wide<Baseline>) -> Wide<Baseline> {
        if self.vertices().len() > MAX_SCANNED_VERTICES {
            return length * self.core_radius();
        }
        let height = |point| along.dot(WideVector::splat(baseline(), point));
        let highest = self.vertices().iter().fold(length.constant(Real::MIN), |best, &vertex| best.max(height(vertex)));
        highest - height(self.centre())
    }

    #[inline(always)]
    fn vertex(&self, number: u16) -> Option<Vec3> {
        self.vertices().get(usize::from(number)).copied()
    }

    #[inline]
    fn face(&self, toward: Vec3, face: &mut Face) {
        self.face_among(&self.0.normal_lanes, toward, face);
    }

    #[inline]
    fn clip_ray(&self, ray: Ray) -> Option<Interval> {
        let (origin, along) = (WideVector::splat(baseline(), ray.origin), WideVector::splat(baseline(), ray.along));
        let (zero, never, mut interval) = (origin.x.constant(0.0), origin.x.constant(Real::MIN), Interval::WHOLE);
        for (normals, heights) in self.0.normal_lanes.iter().zip(&self.0.height_lanes) {
            let wide = normals.load(baseline());
            let (above, rate) = (wide.dot(origin) - heights.load(baseline()), wide.dot(along));
            if (above.gt(zero) & rate.ge(zero)).any() {
                return None;
            }
            let back = above / rate;
            let enters = rate.lt(zero).select(-back, never);
            let (enter, leave) = (enters.greatest(), -rate.gt(zero).select(back, never).greatest());
            let lane = enters.ge(zero.constant(enter)).bits().trailing_zeros() as usize % LANES;
            interval = interval.intersection(Interval { enter, leave, outward: normals.get(lane) })?;
        }
        Some(interval)
    }
}

/// The index of the vector that reaches farthest along `toward`. Ties go to the lowest lane, then the first block.
#[inline]
fn farthest(blocks: &[VectorLanes], toward: Vec3) -> usize {
    let simd = baseline();
    let toward = WideVector::splat(simd, toward);
    let mut best = blocks[0].load(simd).dot(toward);
    let (mut block, mut best_block) = (Wide::splat(simd, 0.0), Wide::splat(simd, 0.0));
    for vectors in &blocks[1..] {
        let reach = vectors.load(simd).dot(toward);
        block = block + 1.0;
        // Block numbers only grow, so the greater of the two is the later winner.
        best_block = best_block.max(reach.gt(best).keep(block));
        best = reach.max(best);
    }
    let lane = best.ge(best.constant(best.greatest())).bits().trailing_zeros() as usize % LANES;
    best_block.store().0[lane] as usize * LANES + lane
}
