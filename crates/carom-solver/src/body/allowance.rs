//! The error that is [allowed](crate::graph::accuracy) at the body or the edge in each lane.

use carom_math::Real;
use carom_simd::{Isa, LaneArray, Mask, Wide};

use crate::step::Step;
use crate::tuning::{
    COARSE_TOLERANCE, FINE_TOLERANCE, HYSTERESIS, MIN_SHEAR_TOLERANCE, RECOVERED_OVERLAP, SMALL_ISLAND,
};

/// An [`Allowance`](crate::graph::accuracy::Allowance) for each lane. It is all zero where there is no dynamic body.
#[derive(Clone, Copy)]
pub(crate) struct WideAllowance<S: Isa> {
    pub(crate) size: Wide<S>,
    pub(crate) tolerance: Wide<S>,
    pub(crate) bodies: Wide<S>,
}

impl<S: Isa> WideAllowance<S> {
    #[inline(always)]
    pub(crate) fn load(simd: S, [size, tolerance, bodies]: &[S::Lanes; 3]) -> Self {
        Self { size: size.load(simd), tolerance: tolerance.load(simd), bodies: bodies.load(simd) }
    }

    #[inline(always)]
    pub(crate) fn store(self) -> [S::Lanes; 3] {
        [self.size.store(), self.tolerance.store(), self.bodies.store()]
    }

    #[inline(always)]
    pub(crate) fn is_present(self) -> Mask<S> {
        self.bodies.gt(self.bodies.constant(0.0))
    }

    /// What is allowed between this body and another.
    #[inline(always)]
    pub(crate) fn with(self, other: Self) -> Self {
        let size = self.is_present().select(self.size, other.size);
        Self {
            size: other.is_present().select(other.size.min(size), size),
            tolerance: self.tolerance.max(other.tolerance),
            bodies: self.bodies.max(other.bodies),
        }
    }

    #[inline(always)]
    pub(crate) fn is_small(self) -> Mask<S> {
        self.bodies.le(self.bodies.constant(SMALL_ISLAND as Real))
    }

    #[inline(always)]
    fn tolerance_at_rest(self) -> Wide<S> {
        let growth = (self.bodies / SMALL_ISLAND as Real).max(self.bodies.constant(1.0));
        (growth * FINE_TOLERANCE).min(growth.constant(COARSE_TOLERANCE))
    }

    /// The least error that is worth noting in a step. In a refined island it is the one that allows longer substeps.
    #[inline(always)]
    pub(crate) fn notable(self, step: &Step) -> Wide<S> {
        if step.stiffening > 1.0 { self.tolerance_at_rest() / HYSTERESIS } else { self.tolerance }
    }

    /// The share of a [bond](crate::bond)'s stretch that counts as an error.
    #[inline(always)]
    pub(crate) fn stretch_weight(self) -> Wide<S> {
        (self.tolerance_at_rest() / MIN_SHEAR_TOLERANCE).min(self.size.constant(1.0))
    }

    /// The depth, in metres, below which an overlap that a manifold was made with counts as any other.
    #[inline(always)]
    pub(crate) fn recovered_overlap(self) -> Wide<S> {
        self.size * RECOVERED_OVERLAP * self.tolerance_at_rest()
    }
}

#[cfg(test)]
mod tests {
    use carom_simd::baseline;

    use super::*;
    use crate::graph::accuracy::Allowance;
    use crate::settings::Settings;

    #[test]
    fn each_lane_follows_the_rules_for_one_body() {
        let refined = Step::new(&Settings::default(), 0.02, 0.005).stiffened(2, false);
        for bodies in [1, SMALL_ISLAND, SMALL_ISLAND + 1, 200, 100_000] {
            let own = Allowance { size: 0.3, tolerance: 0.01, bodies, may_bond: false };
            let [size, tolerance, count] =
                [own.size, own.tolerance, bodies as Real].map(|own| Wide::splat(baseline(), own));
            let wide = WideAllowance { size, tolerance, bodies: count };
            assert_eq!(wide.is_small().any(), own.is_small());
            assert_eq!(wide.notable(&refined).greatest(), own.easy());
            assert_eq!(wide.stretch_weight().greatest(), own.stretch_weight());
            assert!((wide.recovered_overlap().greatest() / own.recovered_overlap() - 1.0).abs() < 1e-6);
        }
    }
}
