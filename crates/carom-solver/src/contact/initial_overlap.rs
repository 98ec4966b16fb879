//! Keeps the overlap that a manifold was made with out of its rows. [`crate::recovery`] takes it out without any force.

use carom_simd::{Isa, LaneArray, Mask, Wide};

use super::batch::Batch;
use crate::body::WideAllowance;
use crate::inputs::Inputs;

/// `left` is what the last step left of each manifold's initial overlap, in metres.
#[inline(always)]
pub(super) fn leave_out_initial_overlap<S: Isa>(
    inputs: &Inputs<'_>,
    batch: &mut Batch<'_, S>,
    allowance: WideAllowance<S>,
    is_new: Mask<S>,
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
    let (left, is_deep) = (left.min(overlap), overlap.gt(allowance.size * allowance.tolerance));
    let initial =
        (may_be_initial & is_new).select(is_deep.keep(overlap), left.ge(allowance.recovered_overlap()).keep(left));
    let initial = allowance.is_present().keep(initial);
    batch.header.initial_overlap = initial.store();
    if initial.gt(zero).any() {
        for point in batch.points.iter_mut() {
            let separation = point.separation.load(simd);
            let felt = separation.max((separation + initial).min(zero)).store();
            (point.separation, point.start_separation) = (felt, felt);
        }
    }
}
