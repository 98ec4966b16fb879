//! The two bodies of a batch of constraints: loading their rows, measuring a speed, and applying an impulse.

use bytemuck::Zeroable;
use carom_simd::{Isa, LaneArray, Lanes, VectorLanes, Wide, WideVector};

use super::SpatialVector;
use crate::schedule::disjoint::BodyRows;

// The kinds of batch. Each has its own copy of every kernel, so that a batch pays only for what it has.
/// Every partner is static.
pub(crate) const ONE_BODY: u8 = 0;
pub(crate) const TWO_BODIES: u8 = 1;
/// Some lane has a kinematic partner, a spring, a target velocity, a limit or rolling resistance.
pub(crate) const EXTENDED_ROWS: u8 = 2;

/// The angular part of a constraint's Jacobian for each body, scaled by the root of its inverse inertia.
#[derive(Clone, Copy, Debug, Zeroable)]
#[zeroable(bound = "")]
pub(crate) struct AngularJacobian<S: Isa>(pub(crate) [VectorLanes<S::Lanes>; 2]);

/// A row of each of a batch's bodies. With [`ONE_BODY`], the second bodies' are zero and cost nothing.
#[derive(Clone, Copy)]
pub(crate) struct BodyPair<S: Isa, const KIND: u8> {
    pub(crate) first: SpatialVector<S>,
    pub(crate) second: SpatialVector<S>,
}

impl<S: Isa, const KIND: u8> BodyPair<S, KIND> {
    /// From another list than the one that `rows` lends.
    #[inline(always)]
    pub(crate) fn read(simd: S, list: &[Lanes], rows: &BodyRows<'_, S>, batch: usize) -> Self {
        let list = bytemuck::cast_slice(list);
        let first = SpatialVector::gather(simd, rows.look_up(list, batch, 0));
        let second = if KIND != ONE_BODY {
            SpatialVector::gather(simd, rows.look_up(list, batch, 1))
        } else {
            SpatialVector::zero(simd)
        };
        Self { first, second }
    }

    #[inline(always)]
    pub(crate) fn load(simd: S, rows: &BodyRows<'_, S>, batch: usize) -> Self {
        let first = SpatialVector::gather(simd, rows.read(batch, 0));
        let second =
            if KIND != ONE_BODY { SpatialVector::gather(simd, rows.read(batch, 1)) } else { SpatialVector::zero(simd) };
        Self { first, second }
    }

    #[inline(always)]
    pub(crate) fn store(self, rows: &mut BodyRows<'_, S>, batch: usize) {
        rows.write(batch, 0, self.first.rows());
        if KIND != ONE_BODY {
            rows.write(batch, 1, self.second.rows());
        }
    }

    /// The first bodies' linear part less the second's.
    #[inline(always)]
    pub(crate) fn linear(&self) -> WideVector<S> {
        if KIND != ONE_BODY { self.first.linear - self.second.linear } else { self.first.linear }
    }

    /// What turning adds to a row's value.
    #[inline(always)]
    pub(crate) fn angular(&self, jacobian: &AngularJacobian<S>) -> Wide<S> {
        let simd = self.first.angular.x.simd();
        let first = jacobian.0[0].load(simd).dot(self.first.angular);
        if KIND != ONE_BODY { first - jacobian.0[1].load(simd).dot(self.second.angular) } else { first }
    }

    #[inline(always)]
    pub(crate) fn apply_angular_impulse(
        &mut self,
        jacobian: &AngularJacobian<S>,
        scales: &[S::Lanes; 2],
        impulse: Wide<S>,
    ) {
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
    pub(crate) fn apply_linear_impulse(&mut self, inverse_mass: &[VectorLanes<S::Lanes>; 2], impulse: WideVector<S>) {
        self.first.linear += impulse.scaled(inverse_mass[0].load(impulse.x.simd()));
        if KIND != ONE_BODY {
            self.second.linear -= impulse.scaled(inverse_mass[1].load(impulse.x.simd()));
        }
    }
}
