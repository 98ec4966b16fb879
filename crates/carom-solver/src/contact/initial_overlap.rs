//! Keeps the overlap that a manifold was made with out of its rows. [`crate::recovery`] takes it out without any force.

use carom_core::manifold::Manifold;
use carom_math::Real;
use carom_simd::{LANES, Simd, Wide, set_lanes};

use super::batch::Batch;
use crate::inputs::Inputs;

/// `left` is what the last step left of each manifold's initial overlap, in metres.
#[inline(always)]
pub(super) fn leave_out_initial_overlap<S: Simd>(
    inputs: &Inputs<'_>,
    batch: &mut Batch<'_>,
    indices: &[u32; LANES],
    manifolds: &[&Manifold; LANES],
    left: Wide<S>,
) {
    let (simd, zero) = (left.simd(), left.constant(0.0));
    let mut overlap = zero;
    for point in batch.points.iter() {
        overlap = overlap.max(-point.separation.load(simd));
    }
    // Overlap that the bodies' own approach explains is a blow that was found late, and a spring's is its force.
    let mut may_be_initial = overlap.gt(batch.header.approach.load(simd) * (2.0 * inputs.step.duration));
    if let Some(extended) = batch.extended.first() {
        may_be_initial = may_be_initial & !extended.points[0].spring.is_spring(simd);
    }
    let is_new = (0..LANES).fold(0, |bits, lane| bits | u32::from(manifolds[lane].is_new()) << lane);
    let mut initial = left.min(overlap).store();
    for lane in set_lanes(may_be_initial.bits() & is_new) {
        let Some(&ends) = inputs.contact_ends.get(indices[lane] as usize) else { continue };
        let (depth, allowance): (Real, _) = (overlap.store().0[lane], inputs.accuracy.allowance(ends));
        initial.0[lane] = if depth > allowance.size * allowance.tolerance { depth } else { 0.0 };
    }
    batch.header.initial_overlap = initial;
    let initial = initial.load(simd);
    if initial.gt(zero).any() {
        for point in batch.points.iter_mut() {
            let separation = point.separation.load(simd);
            let felt = separation.max((separation + initial).min(zero)).store();
            (point.separation, point.start_separation) = (felt, felt);
        }
    }
}
