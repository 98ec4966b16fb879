//! What a batch's rows lack where their bodies [turn as one](crate::graph::carousels).
//!
//! The rows stay still through a step, so the change that turning would make in their speeds is added to their drives.

use carom_core::manifold::{ConstraintEdge, RowFlags};
use carom_core::{BodyKind, Velocity};
use carom_math::Real;
use carom_simd::{Isa, Wide, WideVector, each_lane, row_of};

use crate::body::SpatialVector;
use crate::graph::carousels::carrier_of;
use crate::inputs::Inputs;

/// It is all zero in the lanes that do not turn.
pub(super) struct Turning<S: Isa> {
    /// How fast the speed of the normal's row grows, as a vector along it.
    pub(super) across: WideVector<S>,
    /// The same for a row of friction.
    pub(super) along: WideVector<S>,
    /// What is added to each body's levers. A dynamic carrier's go to where the rider is at the mean time of the impulses, or a free
    /// turntable would spin ever faster.
    pub(super) leads: [WideVector<S>; 2],
    /// The surface velocity that makes up for what those levers add to the rows' speeds.
    pub(super) lag: WideVector<S>,
}

impl<S: Isa> Turning<S> {
    /// `offset` is from the second body's origin to the first's.
    #[inline(always)]
    pub(super) fn gather(
        simd: S,
        inputs: &Inputs<'_>,
        edges: &S::Each<&ConstraintEdge>,
        offset: WideVector<S>,
    ) -> Self {
        let is_turning = |lane: usize| edges[lane].extras.contains(RowFlags::TURNING);
        if !(0..S::LANES).any(is_turning) {
            let zero = WideVector::zero(simd);
            return Self { across: zero, along: zero, leads: [zero; 2], lag: zero };
        }
        let still = &Velocity::default();
        let velocity = |lane: usize, side: usize| {
            row_of(if is_turning(lane) { &inputs.velocities[edges[lane].bodies[side] as usize] } else { still })
        };
        let first = SpatialVector::gather(simd, each_lane!(S, lane => velocity(lane, 0)));
        let second = SpatialVector::gather(simd, each_lane!(S, lane => velocity(lane, 1)));
        let sides =
            each_lane!(S, lane => if is_turning(lane) { carrier_of(edges[lane], inputs.masses) as Real } else { 1.0 });
        let is_second = Wide::from_array(simd, &sides).gt(Wide::splat(simd, 0.0));
        let (spin, relative) = (second.angular.where_else(is_second, first.angular), first.linear - second.linear);
        let (along, slip) = (relative.cross(spin), relative - spin.cross(offset));
        let mean_time = 0.5 * (inputs.step.duration + inputs.step.h);
        let times = each_lane!(S, lane => if edges[lane].partner == BodyKind::Dynamic { mean_time } else { 0.0 });
        let lead = relative * Wide::from_array(simd, &times);
        Self {
            across: along + slip.cross(spin),
            along,
            leads: [lead.kept(is_second) - lead, lead.kept(is_second)],
            lag: lead.cross(spin),
        }
    }
}
