//! A 3-vector for each lane.

use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};
use carom_math::Vec3;

use crate::{Isa, LaneArray, Lanes, Mask, Wide, each_lane};

/// A vector for each lane, in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct VectorLanes<L = Lanes>(pub [L; 3]);

impl VectorLanes {
    /// The same vector in every lane.
    #[inline]
    pub const fn splat(x: f32, y: f32, z: f32) -> Self {
        Self([Lanes([x; 8]), Lanes([y; 8]), Lanes([z; 8])])
    }
}

impl<L: LaneArray> VectorLanes<L> {
    /// Brings them into registers.
    #[cfg_attr(optimised, inline(always))]
    pub fn load<S: Isa<Lanes = L>>(&self, simd: S) -> WideVector<S> {
        WideVector::new(self.0[0].load(simd), self.0[1].load(simd), self.0[2].load(simd))
    }

    /// The vector in one lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    /// Replaces the vector in one lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn set(&mut self, lane: usize, vector: Vec3) {
        (self.0[0][lane], self.0[1][lane], self.0[2][lane]) = (vector.x, vector.y, vector.z);
    }
}

/// A vector for each lane, in registers.
#[derive(Clone, Copy)]
pub struct WideVector<S: Isa> {
    /// The x components.
    pub x: Wide<S>,
    /// The y components.
    pub y: Wide<S>,
    /// The z components.
    pub z: Wide<S>,
}

impl<S: Isa> WideVector<S> {
    /// From components.
    #[cfg_attr(optimised, inline(always))]
    pub fn new(x: Wide<S>, y: Wide<S>, z: Wide<S>) -> Self {
        Self { x, y, z }
    }

    /// From three neighbouring columns of transposed rows.
    #[cfg_attr(optimised, inline(always))]
    pub fn at(columns: &[Wide<S>; 8], first: usize) -> Self {
        Self::new(columns[first], columns[first + 1], columns[first + 2])
    }

    /// From a vector for each lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn from_array(simd: S, vectors: &S::Each<Vec3>) -> Self {
        Self::new(
            Wide::from_array(simd, &each_lane!(S, lane => vectors[lane].x)),
            Wide::from_array(simd, &each_lane!(S, lane => vectors[lane].y)),
            Wide::from_array(simd, &each_lane!(S, lane => vectors[lane].z)),
        )
    }

    /// The same vector in every lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn splat(simd: S, vector: Vec3) -> Self {
        Self::new(Wide::splat(simd, vector.x), Wide::splat(simd, vector.y), Wide::splat(simd, vector.z))
    }

    /// Zero in every lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn zero(simd: S) -> Self {
        let zero = Wide::splat(simd, 0.0);
        Self::new(zero, zero, zero)
    }

    /// The vectors, for memory.
    #[cfg_attr(optimised, inline(always))]
    pub fn store(self) -> VectorLanes<S::Lanes> {
        VectorLanes([self.x.store(), self.y.store(), self.z.store()])
    }

    /// The dot product.
    #[cfg_attr(optimised, inline(always))]
    pub fn dot(self, other: Self) -> Wide<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The squared length.
    #[cfg_attr(optimised, inline(always))]
    pub fn squared(self) -> Wide<S> {
        self.dot(self)
    }

    /// The cross product.
    #[cfg_attr(optimised, inline(always))]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The componentwise product.
    #[cfg_attr(optimised, inline(always))]
    pub fn scaled(self, factors: Self) -> Self {
        Self::new(self.x * factors.x, self.y * factors.y, self.z * factors.z)
    }

    /// The lesser of each component.
    #[cfg_attr(optimised, inline(always))]
    pub fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y), self.z.min(other.z))
    }

    /// The greater of each component.
    #[cfg_attr(optimised, inline(always))]
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y), self.z.max(other.z))
    }

    /// `self` where `mask` is true, `other` elsewhere.
    #[cfg_attr(optimised, inline(always))]
    pub fn where_else(self, mask: Mask<S>, other: Self) -> Self {
        Self::new(mask.select(self.x, other.x), mask.select(self.y, other.y), mask.select(self.z, other.z))
    }

    /// `self` where `mask` is true, zero elsewhere.
    #[cfg_attr(optimised, inline(always))]
    pub fn kept(self, mask: Mask<S>) -> Self {
        Self::new(mask.keep(self.x), mask.keep(self.y), mask.keep(self.z))
    }

    /// Two unit vectors at right angles to this unit vector and to each other.
    ///
    /// After Duff and others, "Building an Orthonormal Basis, Revisited" (2017), with y as the pole.
    #[cfg_attr(optimised, inline(always))]
    pub fn tangents(self) -> [Self; 2] {
        let one = self.x.constant(1.0);
        let sign = self.y.lt(one.constant(0.0)).select(-one, one);
        let scale = -one / (sign + self.y);
        let mixed = self.x * self.z * scale;
        [
            Self::new(one + sign * self.x * self.x * scale, -(sign * self.x), sign * mixed),
            Self::new(mixed, -self.z, sign + self.z * self.z * scale),
        ]
    }
}

impl<S: Isa> Add for WideVector<S> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<S: Isa> Sub for WideVector<S> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<S: Isa> Mul<Wide<S>> for WideVector<S> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn mul(self, factor: Wide<S>) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl<S: Isa> AddAssign for WideVector<S> {
    #[cfg_attr(optimised, inline(always))]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<S: Isa> SubAssign for WideVector<S> {
    #[cfg_attr(optimised, inline(always))]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::baseline;

    #[test]
    fn tangents_are_orthonormal_at_both_poles_and_between() {
        for normal in [Vec3::y(), -Vec3::y(), Vec3::x(), -Vec3::z(), Vec3::new(0.48, -0.6, 0.64)] {
            let [u, v] = WideVector::splat(baseline(), normal).tangents().map(|tangent| tangent.store().get(0));
            for (a, b, product) in [(u, u, 1.0), (v, v, 1.0), (u, v, 0.0), (u, normal, 0.0), (v, normal, 0.0)] {
                assert!((a.dot(&b) - product).abs() < 1e-6);
            }
        }
    }
}
