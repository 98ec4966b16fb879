//! The input of a test between two shapes.

use carom_geometry::Geometry;
use carom_math::{Frame, Real};

/// Two shapes to test.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// The shape that normals point to.
    pub first: &'a Geometry,
    /// The shape whose frame the results are in.
    pub second: &'a Geometry,
    /// Where the first shape is, in the second's frame.
    pub frame: Frame,
    /// Points are made where the gap is less than this, in metres.
    pub margin: Real,
    /// The material of each triangle, of the shape that has triangles. All the points of a patch have the same
    /// material. It is empty if they are all alike.
    pub materials: &'a [u32],
}

impl Query<'_> {
    pub(crate) fn reversed(&self) -> Self {
        Self { first: self.second, second: self.first, frame: self.frame.inverse(), ..*self }
    }
}
