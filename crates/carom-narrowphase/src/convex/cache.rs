//! What a pair of shapes remembers from one query to the next.

use carom_math::{Real, Vec3};

/// Marks an unused place in a cached simplex.
pub(super) const NO_VERTEX: u16 = u16::MAX;

/// Where the last query of a pair ended: its separating axis and its GJK simplex. Starting there is much faster, and
/// keeps thin shapes from slipping through triangles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cache {
    pub(crate) axis: Vec3,
    /// Pairs of vertices, one of each solid, whose differences span the nearest feature.
    /// Against triangles it holds their [hints](super::hints) instead.
    pub(super) simplex: [[u16; 2]; 3],
    /// Against triangles, where the first shape's centre last was in front of them.
    pub(crate) open_side: Option<Vec3>,
}

/// See [`Cache::parts`].
pub type CacheParts = ([Real; 3], [[u16; 2]; 3], Option<[Real; 3]>);

impl Default for Cache {
    #[inline]
    fn default() -> Self {
        Self { axis: Vec3::zeros(), simplex: [[NO_VERTEX; 2]; 3], open_side: None }
    }
}

impl Cache {
    /// The direction, in the second shape's frame, along which the gap was measured. It is zero if no single direction
    /// was used, as against a mesh.
    #[inline]
    pub fn axis(&self) -> Vec3 {
        self.axis
    }

    /// Its axis, its simplex and its open side, to save.
    #[doc(hidden)]
    pub fn parts(&self) -> CacheParts {
        (self.axis.into(), self.simplex, self.open_side.map(Into::into))
    }

    /// The cache with these [parts](Self::parts), if they are finite.
    #[doc(hidden)]
    pub fn from_parts((axis, simplex, open_side): CacheParts) -> Option<Self> {
        let is_finite = axis.iter().chain(open_side.iter().flatten()).all(|part| part.is_finite());
        is_finite.then(|| Self { axis: axis.into(), simplex, open_side: open_side.map(Into::into) })
    }

    /// Starts from the whole triangle, and the solid's vertex that is lowest over its plane.
    #[inline]
    pub(crate) fn for_triangle(normal: Vec3, lowest: u16) -> Self {
        Self { axis: normal, simplex: [[lowest, 0], [lowest, 1], [lowest, 2]], open_side: None }
    }

    /// One bit for each of a triangle's vertices that the nearest feature has.
    pub(crate) fn second_vertices(&self) -> u8 {
        self.simplex.iter().filter(|[_, second]| *second < 3).fold(0, |bits, [_, second]| bits | (1 << second))
    }
}
