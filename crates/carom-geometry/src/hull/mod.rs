//! Convex polyhedra.

mod cook;
mod quickhull;

use std::sync::Arc;

use carom_core::check;
use carom_math::{Aabb, Real, Vec3};
use carom_simd::{LANES, Lanes, VectorLanes, Wide, WideVector, baseline};

use crate::error::collect_at_most;
use crate::{Face, GeometryError, MassProperties};

/// The least convex solid that holds some points. Cloning it shares the data.
#[derive(Clone, Debug)]
pub struct ConvexHull(Arc<Cooked>);

#[derive(Debug)]
struct Cooked {
    vertices: Vec<Vec3>,
    vertex_lanes: Vec<VectorLanes>,
    normal_lanes: Vec<VectorLanes>,
    /// How far each face's plane is from the origin, along its normal. Laid out as the normals are.
    height_lanes: Vec<Lanes>,
    /// Face `i` has the corners from `face_starts[i]` up to `face_starts[i + 1]`.
    face_starts: Vec<u32>,
    corners: Vec<Vec3>,
    bounds: Aabb,
    centre: Vec3,
    inner_radius: Real,
    outer_radius: Real,
    unit_mass: MassProperties,
}

impl ConvexHull {
    /// The most points that a hull can be made from.
    pub const MAX_POINTS: usize = 1 << 22;
    /// The most vertices that a hull has. Past this many, the points that stand out least are left outside it.
    pub const MAX_VERTICES: usize = 4096;

    /// The hull of some points. Their order does not matter.
    ///
    /// # Errors
    /// If a point is not finite, they all lie in one plane, or there are too many.
    pub fn new(points: impl IntoIterator<Item = impl Into<Vec3>>) -> Result<Self, GeometryError> {
        let points = collect_at_most(points.into_iter().map(Into::into), "points for a hull", Self::MAX_POINTS)?;
        points.iter().try_for_each(|&point| check::bounded("a hull's point", point).map(drop))?;
        Ok(Self(Arc::new(cook::cook(points)?)))
    }

    /// The corners.
    #[inline(always)]
    pub fn vertices(&self) -> &[Vec3] {
        &self.0.vertices
    }

    /// The corners of each flat face, counter-clockwise from outside. A face with more than 32 is thinned evenly.
    pub fn faces(&self) -> impl Iterator<Item = &[Vec3]> {
        self.0.face_starts.windows(2).map(|ends| &self.0.corners[ends[0] as usize..ends[1] as usize])
    }

    /// How many flat faces there are.
    pub fn face_count(&self) -> usize {
        self.0.face_starts.len() - 1
    }

    #[inline(always)]
    pub(crate) fn bounds(&self) -> &Aabb {
        &self.0.bounds
    }

    #[inline(always)]
    pub(crate) fn centre(&self) -> Vec3 {
        self.0.centre
    }

    #[inline(always)]
    pub(crate) fn inner_radius(&self) -> Real {
        self.0.inner_radius
    }

    #[inline(always)]
    pub(crate) fn outer_radius(&self) -> Real {
        self.0.outer_radius
    }

    /// The faces' outward normals and their planes' heights, eight at a time.
    #[inline]
    pub(crate) fn planes(&self) -> impl Iterator<Item = (&VectorLanes, &Lanes)> {
        self.0.normal_lanes.iter().zip(&self.0.height_lanes)
    }

    pub(crate) fn unit_mass(&self) -> MassProperties {
        self.0.unit_mass
    }

    #[inline(always)]
    pub(crate) fn support(&self, toward: Vec3) -> (Vec3, u16) {
        let index = farthest(&self.0.vertex_lanes, toward);
        (self.0.vertices[index], index as u16)
    }

    #[inline]
    pub(crate) fn face(&self, toward: Vec3, face: &mut Face) {
        let Cooked { normal_lanes, face_starts, corners, .. } = &*self.0;
        let index = farthest(normal_lanes, toward);
        for &corner in &corners[face_starts[index] as usize..face_starts[index + 1] as usize] {
            face.corners.push(corner);
        }
        face.normal = normal_lanes[index / LANES].get(index % LANES);
        face.id = index as u32;
    }
}

/// Lays vectors out for [`farthest`]. Spare lanes repeat the first vector, which wins their ties.
fn in_lanes(vectors: &[Vec3]) -> Vec<VectorLanes> {
    let first = vectors[0];
    let mut blocks = vec![VectorLanes::splat(first.x, first.y, first.z); vectors.len().div_ceil(LANES)];
    for (index, &vector) in vectors.iter().enumerate() {
        blocks[index / LANES].set(index % LANES, vector);
    }
    blocks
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
