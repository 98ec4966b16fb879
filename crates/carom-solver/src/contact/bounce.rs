//! Restitution (rule M24).
//!
//! A point that was approaching fast enough when the step began bounces in the substep in which it first bears a load,
//! and so spends the rest of the step in flight.

use carom_core::manifold::MOST_POINTS;
use carom_math::Real;
use carom_simd::{Mask, Simd, Wide};

use super::{Batch, ONE_BODY, RowLoan, SPECIAL, TWO_BODIES, Twists, for_batches};
use crate::settings::Step;

/// Rounds over the points of one manifold, so that a face that lands flat leaves flat.
const ROUNDS: usize = 8;

pub(crate) fn bounce(step: &Step, batches: &mut [Batch], mut velocity: RowLoan<'_>, mut carried: RowLoan<'_>) {
    for_batches!(step.settings.simd, batches, |index, batch| bounce_batch(batch, &mut velocity, &mut carried, index));
}

#[inline(always)]
fn bounce_batch<S: Simd, const KIND: u8>(
    simd: S,
    batch: &mut Batch,
    rows: &mut RowLoan<'_>,
    carried_rows: &mut RowLoan<'_>,
    index: usize,
) {
    if !batch.bounces() {
        return;
    }
    let (zero, count) = (Wide::splat(simd, 0.0), usize::from(batch.shape.points));
    let (mut struck, mut any) = ([Mask::splat(simd, false); MOST_POINTS], false);
    for (number, point) in batch.points.iter().enumerate().take(count) {
        struck[number] = batch.extras.rebound[number].load(simd).gt(zero) & point.impulse.load(simd).gt(zero);
        any |= struck[number].any();
    }
    if !any {
        return;
    }

    let (normal, mut added) = (batch.normal.load(simd), [zero; MOST_POINTS]);
    let mut velocity = Twists::<S, KIND>::borrow(simd, rows, index);
    for _ in 0..ROUNDS {
        for (number, point) in batch.points.iter().enumerate().take(count) {
            let mut speed = normal.dot(velocity.linear()) + velocity.angular(&point.levers);
            let mut allowed = zero.constant(Real::MAX);
            if KIND == SPECIAL {
                speed += batch.extras.points[number].drive.load(simd);
                allowed = batch.extras.points[number].most_impulse.load(simd) - point.total.load(simd);
            }
            let wanted = added[number] + point.mass.load(simd) * (batch.extras.rebound[number].load(simd) - speed);
            // It may also take back what stopping it overdid, but no more.
            let impulse = struck[number].keep(wanted.min(allowed).max(-point.impulse.load(simd)));
            let change = impulse - std::mem::replace(&mut added[number], impulse);
            velocity.turn(&point.levers, &batch.extras.inertia_scale, change);
            velocity.shove(&batch.inverse_mass, normal * change);
        }
    }
    velocity.give_back(rows, index);

    // What is leaving must not be pushed again, so its impulses are taken out of the warm start.
    let mut carried = Twists::<S, KIND>::borrow(simd, carried_rows, index);
    for (number, point) in batch.points.iter_mut().enumerate().take(count) {
        let (impulse, rebound) = (point.impulse.load(simd), batch.extras.rebound[number].load(simd));
        let spent = struck[number].keep(impulse + added[number]);
        carried.turn(&point.levers, &batch.extras.inertia_scale, spent);
        carried.shove(&batch.inverse_mass, normal * spent);
        point.total = (point.total.load(simd) + added[number]).store();
        (point.impulse, batch.extras.rebound[number]) =
            ((!struck[number]).keep(impulse).store(), (!struck[number]).keep(rebound).store());
    }
    carried.give_back(carried_rows, index);
}
