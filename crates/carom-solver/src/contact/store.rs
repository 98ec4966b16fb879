//! From rows back to the manifolds' loads.

use carom_core::manifold::{MAX_POINTS, Manifold};
use carom_math::{Real, max};
use carom_simd::{Isa, LaneArray, Wide, WideVector, each_lane, row_of_mut, rows_to_keep, vectorized};
use carom_tasks::Split;

use super::batch::{Batch, Batches};
use super::error;
use crate::body::{SpatialVector, WideAllowance};
use crate::inputs::Inputs;
use crate::schedule::disjoint::DisjointSlice;
use crate::step::Step;
use crate::support::widen;
use crate::tuning::{BLOW_MARGIN, KEPT_BLOW, PASSED_BLOW, RUBBLE_TOLERANCE};

pub(super) fn store<S: Isa>(
    simd: S,
    inputs: &Inputs<'_>,
    mut batches: Batches<'_, S>,
    mut manifolds: DisjointSlice<'_, Manifold, S>,
) {
    vectorized!(simd, {
        for index in 0..manifolds.size() {
            let batch = batches.get(index);
            store_batch(simd, inputs.step, &batch, &mut manifolds, index);
            error::measure(simd, inputs, &batch, manifolds.pack(index));
            for lane in error::has_tipped(simd, &batch).lanes() {
                let edge = manifolds.pack(index)[lane];
                let rises = std::array::from_fn(|place| error::rise(simd, &batch, place).store()[lane]);
                manifolds.edit(index, lane, |manifold| widen_support(inputs, edge, manifold, rises));
            }
        }
    });
}

/// A small island is solved again if the new point has sunk past its tolerance. Otherwise that serves from the next step on.
#[cold]
fn widen_support(inputs: &Inputs<'_>, edge: u32, manifold: &mut Manifold, rises: [Real; MAX_POINTS]) {
    let ends = inputs.contact_ends[edge as usize];
    let allowance = inputs.accuracy.allowance(ends);
    let error = widen(inputs, edge, manifold, rises).unwrap_or(0.0) / allowance.size;
    let tolerance =
        if inputs.step.stiffening == 1.0 { allowance.tolerance } else { max(allowance.tolerance, RUBBLE_TOLERANCE) };
    if error > tolerance && allowance.is_small() {
        inputs.accuracy.note_error(ends, Real::MAX, &Default::default());
    }
}

#[inline(always)]
fn store_batch<S: Isa>(
    simd: S,
    step: &Step,
    batch: &Batch<'_, S>,
    manifolds: &mut DisjointSlice<'_, Manifold, S>,
    index: usize,
) {
    let zero = Wide::splat(simd, 0.0);
    let (mut normal, mut last, mut total) = ([zero; 2 * MAX_POINTS], zero, zero);
    for point in batch.points.iter() {
        (last, total) = (last + point.impulse.load(simd), total + point.total.load(simd));
    }
    let speed = last * batch.header.linear_response.load(simd);
    // What a light body passes on from a heavy one comes with no approach of its own.
    let sinking = speed * (step.inverse_h * step.sinking_per_acceleration);
    let is_passed_on = sinking.gt(WideAllowance::load(simd, &batch.header.allowance).size * PASSED_BLOW[0])
        & (last * step.settings.substeps as Real).gt(total * PASSED_BLOW[1]);
    let is_blow = speed.lt(batch.header.approach.load(simd) * BLOW_MARGIN) | is_passed_on;
    let to_force = is_blow.select(zero.constant(KEPT_BLOW * step.inverse_h), zero.constant(step.inverse_h));
    for (number, point) in batch.points.iter().enumerate() {
        (normal[number], normal[MAX_POINTS + number]) = (point.impulse.load(simd) * to_force, point.total.load(simd));
    }
    let (mut forces, mut impulses) = ([WideVector::zero(simd); 2], [WideVector::zero(simd); 2]);
    for (number, anchor) in batch.anchors.iter().enumerate().take(batch.header.anchors.into()) {
        let (u, v) = (batch.header.tangents[0].load(simd), batch.header.tangents[1].load(simd));
        forces[number] = (u * anchor.impulse[0].load(simd) + v * anchor.impulse[1].load(simd)) * to_force;
        impulses[number] = u * anchor.total[0].load(simd) + v * anchor.total[1].load(simd);
    }
    let held = Wide::from_array(simd, &each_lane!(S, lane => Real::from(batch.header.held >> lane & 1)));

    let normal = rows_to_keep(simd, normal);
    let forces = SpatialVector { linear: forces[0], angular: forces[1] }
        .rows_with(held, batch.header.initial_overlap.load(simd));
    let impulses =
        SpatialVector { linear: impulses[0], angular: impulses[1] }.rows_with(zero.constant(1.0 / step.duration), zero);
    each_lane!(S, lane => manifolds.edit(index, lane, |manifold| {
        *row_of_mut(&mut manifold.normal_load) = normal[lane].0;
        *row_of_mut(&mut manifold.friction_force) = forces[lane].0;
        *row_of_mut(&mut manifold.friction_impulse) = impulses[lane].0;
    }));
    if batch.header.rolls != 0 {
        let torques = batch.extended[0].rolling.torques(simd, step).rows_with(zero, zero);
        each_lane!(S, lane => manifolds.edit(index, lane, |manifold| {
            *row_of_mut(&mut manifold.rolling_torque) = torques[lane].0;
        }));
    }
}
