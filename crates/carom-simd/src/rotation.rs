//! A quaternion for each lane, and a 3×3 matrix.

use crate::{Isa, Wide, WideVector};

/// A quaternion for each lane.
#[derive(Clone, Copy)]
pub struct WideRotation<S: Isa> {
    /// The x, y and z parts.
    pub vector: WideVector<S>,
    /// The w part.
    pub scalar: Wide<S>,
}

impl<S: Isa> WideRotation<S> {
    /// From four neighbouring columns of transposed rows, in the order x, y, z, w.
    #[cfg_attr(optimised, inline(always))]
    pub fn at(columns: &[Wide<S>; 8], first: usize) -> Self {
        Self { vector: WideVector::at(columns, first), scalar: columns[first + 3] }
    }

    /// The turn about `scaled_axis` by its length, in radians.
    ///
    /// A series gives the tangent of a sixteenth of the angle, and three squarings give the rest. The angle is right
    /// to 1e-5 up to half a turn and to 1e-3 up to a whole one. Beyond, it falls short and is still a rotation.
    #[cfg_attr(optimised, inline(always))]
    pub fn about(scaled_axis: WideVector<S>) -> Self {
        let squared = scaled_axis.squared() * (1.0 / 256.0);
        // Far beyond a whole turn, the series must only stay finite.
        let squared = squared.min(squared.constant(1e3));
        let tangent_share = ((squared * (2.0 / 15.0) + 1.0 / 3.0) * squared + 1.0) * (1.0 / 16.0);
        let mut turn = Self { vector: scaled_axis * tangent_share, scalar: squared.constant(1.0) }.normalized();
        for _ in 0..3 {
            turn = Self {
                vector: turn.vector * (turn.scalar + turn.scalar),
                scalar: turn.scalar * turn.scalar - turn.vector.squared(),
            };
        }
        turn
    }

    /// Scaled to unit length.
    #[cfg_attr(optimised, inline(always))]
    pub fn normalized(self) -> Self {
        let scale = self.scalar.constant(1.0) / (self.vector.squared() + self.scalar * self.scalar).sqrt();
        Self { vector: self.vector * scale, scalar: self.scalar * scale }
    }

    /// The opposite turn.
    #[cfg_attr(optimised, inline(always))]
    pub fn inverse(self) -> Self {
        Self { vector: WideVector::new(-self.vector.x, -self.vector.y, -self.vector.z), scalar: self.scalar }
    }

    /// The turn `first`, followed by this one.
    #[cfg_attr(optimised, inline(always))]
    pub fn after(self, first: Self) -> Self {
        Self {
            vector: first.vector * self.scalar + self.vector * first.scalar + self.vector.cross(first.vector),
            scalar: self.scalar * first.scalar - self.vector.dot(first.vector),
        }
    }

    /// Turns a vector.
    #[cfg_attr(optimised, inline(always))]
    pub fn rotate(self, vector: WideVector<S>) -> WideVector<S> {
        let half = self.vector.cross(vector);
        let twice = half + half;
        vector + twice * self.scalar + self.vector.cross(twice)
    }

    /// The same turn as a matrix.
    #[cfg_attr(optimised, inline(always))]
    pub fn matrix(self) -> WideMatrix<S> {
        let (WideVector { x, y, z }, w, one) = (self.vector, self.scalar, self.scalar.constant(1.0));
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let (xx, yy, zz) = (x * x2, y * y2, z * z2);
        let (xy, xz, yz) = (x * y2, x * z2, y * z2);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        WideMatrix([
            WideVector::new(one - (yy + zz), xy + wz, xz - wy),
            WideVector::new(xy - wz, one - (xx + zz), yz + wx),
            WideVector::new(xz + wy, yz - wx, one - (xx + yy)),
        ])
    }
}

/// A 3×3 matrix for each lane, by columns.
#[derive(Clone, Copy)]
pub struct WideMatrix<S: Isa>(pub [WideVector<S>; 3]);

impl<S: Isa> WideMatrix<S> {
    /// The product with a vector.
    #[cfg_attr(optimised, inline(always))]
    pub fn times(&self, vector: WideVector<S>) -> WideVector<S> {
        self.0[0] * vector.x + self.0[1] * vector.y + self.0[2] * vector.z
    }

    /// The rows.
    #[cfg_attr(optimised, inline(always))]
    pub fn rows(&self) -> [WideVector<S>; 3] {
        let [a, b, c] = self.0;
        [WideVector::new(a.x, b.x, c.x), WideVector::new(a.y, b.y, c.y), WideVector::new(a.z, b.z, c.z)]
    }

    /// The product of the transpose with a vector.
    #[cfg_attr(optimised, inline(always))]
    pub fn transposed_times(&self, vector: WideVector<S>) -> WideVector<S> {
        WideVector::new(self.0[0].dot(vector), self.0[1].dot(vector), self.0[2].dot(vector))
    }
}

#[cfg(test)]
mod tests {
    use carom_math::{Vec3, rotation_about};

    use super::*;
    use crate::baseline;

    #[test]
    fn the_series_turns_by_the_right_angle() {
        let (axis, point) = (Vec3::new(0.48, -0.6, 0.64), Vec3::new(0.8, 0.0, -0.6));
        for (angle, within) in [(0.0, 1e-7), (1e-4, 1e-6), (0.5, 2e-6), (3.1, 2e-5), (6.2, 2e-3)] {
            let turn = WideRotation::about(WideVector::splat(baseline(), axis * angle));
            let wide = WideVector::splat(baseline(), point);
            for turned in [turn.rotate(wide), turn.matrix().times(wide)] {
                assert!((turned.store().get(0) - rotation_about(axis * angle) * point).norm() < within, "{angle}");
            }
        }
    }
}
