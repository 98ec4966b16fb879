//! Convex hulls: their data, and how it is built from points. A hull depends only on the set of its vertices, so one
//! that is rebuilt from them has the same bits.

mod cook;
mod quickhull;
mod scaled;

use std::sync::Arc;

use carom_core::check;
use carom_math::{Aabb, Real, Vec3};
use carom_simd::{LANES, Lanes, VectorLanes};

pub(crate) use self::quickhull::triangulate;
pub use self::scaled::ScaledHull;
use crate::error::{GeometryError, collect_at_most};
use crate::mass::MassProperties;
use crate::scale::Scale;

/// The smallest convex solid that holds some points. Cloning it shares the data.
#[derive(Clone, Debug)]
pub struct ConvexHull(pub(crate) Arc<HullData>, pub(crate) Option<Arc<ScaledHull>>);

#[derive(Debug)]
pub(crate) struct HullData {
    pub(crate) vertices: Vec<Vec3>,
    pub(crate) vertex_lanes: Vec<VectorLanes>,
    pub(crate) normal_lanes: Vec<VectorLanes>,
    /// How far each face's plane is from the origin, along its normal. Laid out as the normals are.
    pub(crate) height_lanes: Vec<Lanes>,
    /// Face `i` has the corners from `face_starts[i]` up to `face_starts[i + 1]`.
    pub(crate) face_starts: Vec<u32>,
    pub(crate) corners: Vec<Vec3>,
    pub(crate) bounds: Aabb,
    pub(crate) centre: Vec3,
    pub(crate) inner_radius: Real,
    pub(crate) outer_radius: Real,
    pub(crate) unit_mass: MassProperties,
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
        Ok(Self(Arc::new(cook::cook(points)?), None))
    }

    /// The factors on its coordinates, which are 1 unless it has been [scaled](crate::Geometry::scaled).
    pub fn scale(&self) -> Vec3 {
        self.1.as_ref().map_or(Scale::NONE, |own| own.scale).factors()
    }

    pub(crate) fn with_scale(&self, scale: Scale) -> Result<Self, GeometryError> {
        let scaled = (scale != Scale::NONE).then(|| ScaledHull::new(Self(Arc::clone(&self.0), None), scale));
        Ok(Self(Arc::clone(&self.0), scaled.transpose()?.map(Arc::new)))
    }

    /// The corners, before any [scale](Self::scale).
    #[inline(always)]
    pub fn vertices(&self) -> &[Vec3] {
        &self.0.vertices
    }

    /// The corners of each flat face, counter-clockwise from outside and before any scale. A face with more than 32 is thinned evenly.
    pub fn faces(&self) -> impl Iterator<Item = &[Vec3]> {
        self.0.face_starts.windows(2).map(|ends| &self.0.corners[ends[0] as usize..ends[1] as usize])
    }

    /// How many flat faces there are.
    pub fn face_count(&self) -> usize {
        self.0.face_starts.len() - 1
    }
}

/// Lays vectors out for a search of eight at a time. Spare lanes repeat the first vector, which wins their ties.
fn in_lanes(vectors: &[Vec3]) -> Vec<VectorLanes> {
    let first = vectors[0];
    let mut blocks = vec![VectorLanes::splat(first.x, first.y, first.z); vectors.len().div_ceil(LANES)];
    for (index, &vector) in vectors.iter().enumerate() {
        blocks[index / LANES].set(index % LANES, vector);
    }
    blocks
}
