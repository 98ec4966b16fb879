//! For each lane, a position that is the sum of a rounded vector and a residual, with its rotation.

use crate::transpose::{Row, columns, rows_to_keep};
use crate::{Isa, Lanes, WideRotation, WideVector, each_lane};

/// A frame in the world for each lane. Each is two rows: a position and a quaternion, and then what rounding left out of that position.
#[derive(Clone, Copy)]
pub struct WidePlacement<S: Isa> {
    /// Rounded to single precision.
    pub position: WideVector<S>,
    /// What that left out.
    pub residual: WideVector<S>,
    /// From each frame's axes to the world's.
    pub rotation: WideRotation<S>,
}

impl<S: Isa> WidePlacement<S> {
    /// From values of 64 bytes.
    #[cfg_attr(optimised, inline(always))]
    pub fn gather<T: bytemuck::Pod>(simd: S, items: S::Each<&T>) -> Self {
        let front = columns(simd, each_lane!(S, lane => &bytemuck::cast_ref::<_, [Row; 2]>(items[lane])[0]));
        let back = columns(simd, each_lane!(S, lane => &bytemuck::cast_ref::<_, [Row; 2]>(items[lane])[1]));
        Self {
            position: WideVector::at(&front, 0),
            residual: WideVector::at(&back, 0),
            rotation: WideRotation::at(&front, 3),
        }
    }

    /// The vectors from the others' origins to these.
    #[cfg_attr(optimised, inline(always))]
    pub fn offset_from(&self, other: &Self) -> WideVector<S> {
        (self.position - other.position) + (self.residual - other.residual)
    }

    /// The same, moved along the world's axes. Knuth's two-sum finds exactly what the rounding of a sum has lost.
    #[cfg_attr(optimised, inline(always))]
    pub fn moved(self, shift: WideVector<S>) -> Self {
        let small = self.residual + shift;
        let position = self.position + small;
        let taken = position - self.position;
        Self { position, residual: (self.position - (position - taken)) + (small - taken), ..self }
    }

    /// The first row of each, and the second.
    #[cfg_attr(optimised, inline(always))]
    pub fn rows(self) -> [S::Each<Lanes>; 2] {
        let (Self { position: at, residual: rest, rotation }, zero) = (self, self.position.x.constant(0.0));
        let axis = rotation.vector;
        [
            rows_to_keep(zero.simd(), [at.x, at.y, at.z, axis.x, axis.y, axis.z, rotation.scalar, zero]),
            rows_to_keep(zero.simd(), [rest.x, rest.y, rest.z, zero, zero, zero, zero, zero]),
        ]
    }
}
