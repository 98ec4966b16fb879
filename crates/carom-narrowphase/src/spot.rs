//! The hit point that casts and distance queries give.

use carom_math::Vec3;

/// A hit point: where two shapes touch, with the normal there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// In metres.
    pub position: Vec3,
    /// From the second shape to the first.
    pub normal: Vec3,
    /// The triangle of the second shape, or `u32::MAX` if it has none.
    pub triangle: u32,
}
