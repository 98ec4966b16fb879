//! The two bodies of eight constraints: loading their rows, measuring a speed, and applying an impulse.

use bytemuck::{Pod, Zeroable};
use carom_simd::{LANES, Lanes, Simd, VectorLanes, Wide, WideVector, each_lane};

use super::SpatialVector;
use crate::schedule::disjoint::DisjointSlice;

// The kinds of batch. Each has its own copy of every kernel, so that a batch pays only for what it has.
/// Every partner is static.
pub(crate) const ONE_BODY: u8 = 0;
pub(crate) const TWO_BODIES: u8 = 1;
/// Some lane has a kinematic partner, a spring, a target velocity, a limit or rolling resistance.
pub(crate) const EXTENDED_ROWS: u8 = 2;

/// The rows of some batches' first and second bodies.
pub(crate) type BodyRows<'a> = DisjointSlice<'a, Lanes, { 2 * LANES }>;

/// The angular part of a constraint's Jacobian for each body, scaled by the root of its inverse inertia.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AngularJacobian(pub(crate) [VectorLanes; 2]);

/// A row of each of a batch's bodies. With [`ONE_BODY`], the second bodies' are zero and cost nothing.
#[derive(Clone, Copy)]
pub(crate) struct BodyPair<S: Simd, const KIND: u8> {
    pub(crate) first: SpatialVector<S>,
    pub(crate) second: SpatialVector<S>,
}

impl<S: Simd, const KIND: u8> BodyPair<S, KIND> {
    #[inline(always)]
    pub(crate) fn read(simd: S, rows: &[Lanes], pack: &[u32; 2 * LANES]) -> Self {
        let found = [
            each_lane!(lane => &rows.get(pack[lane] as usize).unwrap_or(&Lanes::ZERO).0),
            each_lane!(lane => &rows.get(pack[LANES + lane] as usize).unwrap_or(&Lanes::ZERO).0),
        ];
        Self::gather(simd, found)
    }

    #[inline(always)]
    pub(crate) fn load(simd: S, rows: &BodyRows<'_>, batch: usize) -> Self {
        let found = [
            each_lane!(lane => &rows.get(batch, lane).unwrap_or(&Lanes::ZERO).0),
            each_lane!(lane => &rows.get(batch, LANES + lane).unwrap_or(&Lanes::ZERO).0),
        ];
        Self::gather(simd, found)
    }

    #[inline(always)]
    fn gather(simd: S, rows: [[&carom_simd::Row; LANES]; 2]) -> Self {
        let second = if KIND != ONE_BODY { SpatialVector::gather(simd, rows[1]) } else { SpatialVector::zero(simd) };
        Self { first: SpatialVector::gather(simd, rows[0]), second }
    }

    #[inline(always)]
    pub(crate) fn store(self, rows: &mut BodyRows<'_>, batch: usize) {
        Self::scatter(self.first, rows, batch, 0);
        if KIND != ONE_BODY {
            Self::scatter(self.second, rows, batch, LANES);
        }
    }

    #[inline(always)]
    fn scatter(twist: SpatialVector<S>, rows: &mut BodyRows<'_>, batch: usize, offset: usize) {
        let values = twist.rows();
        each_lane!(lane => if let Some(row) = rows.get_mut(batch, offset + lane) {
            *row = values[lane].store();
        });
    }

    /// The first bodies' linear part less the second's.
    #[inline(always)]
    pub(crate) fn linear(&self) -> WideVector<S> {
        if KIND != ONE_BODY { self.first.linear - self.second.linear } else { self.first.linear }
    }

    /// What turning adds to a row's value.
    #[inline(always)]
    pub(crate) fn angular(&self, jacobian: &AngularJacobian) -> Wide<S> {
        let simd = self.first.angular.x.simd();
        let first = jacobian.0[0].load(simd).dot(self.first.angular);
        if KIND != ONE_BODY { first - jacobian.0[1].load(simd).dot(self.second.angular) } else { first }
    }

    #[inline(always)]
    pub(crate) fn apply_angular_impulse(&mut self, jacobian: &AngularJacobian, scales: &[Lanes; 2], impulse: Wide<S>) {
        let simd = impulse.simd();
        let scaled = if KIND == EXTENDED_ROWS {
            [impulse * scales[0].load(simd), impulse * scales[1].load(simd)]
        } else {
            [impulse; 2]
        };
        self.first.angular += jacobian.0[0].load(simd) * scaled[0];
        if KIND != ONE_BODY {
            self.second.angular -= jacobian.0[1].load(simd) * scaled[1];
        }
    }

    #[inline(always)]
    pub(crate) fn apply_linear_impulse(&mut self, inverse_mass: &[VectorLanes; 2], impulse: WideVector<S>) {
        self.first.linear += impulse.scaled(inverse_mass[0].load(impulse.x.simd()));
        if KIND != ONE_BODY {
            self.second.linear -= impulse.scaled(inverse_mass[1].load(impulse.x.simd()));
        }
    }
}
