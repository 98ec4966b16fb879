//! Restitution (rule M24).
//!
//! A point that was approaching fast enough when the step began bounces in the substep in which it first bears a load,
//! and so spends the rest of the step in flight.
//!
//! Newton's law alone can add energy when several points are struck, as they push on each other through the body. So
//! **a manifold gives back no more work than its points took in to stop**. An impulse λ that takes a speed from u to v
//! does the work λ (u + v) / 2.

use carom_core::manifold::MAX_POINTS;
use carom_math::Real;
use carom_simd::{Mask, Simd, Wide, WideVector};

use super::{Batch, Batches, EXTENDED_ROWS, ONE_BODY, RowLoan, TWO_BODIES, Twists, for_batches};
use crate::settings::Step;

/// Rounds over the points of one manifold, so that a face that lands flat leaves flat.
const ROUNDS: usize = 8;

/// Notes how fast each point closes, from the velocities that no constraint has changed yet.
pub(super) fn aim(step: &Step, mut batches: Batches<'_>, free: RowLoan<'_>) {
    for_batches!(step.settings.simd, batches, |index, batch| aim_batch(batch, &free, index));
}

#[inline(always)]
fn aim_batch<S: Simd, const KIND: u8>(simd: S, batch: &mut Batch<'_>, free: &RowLoan<'_>, index: usize) {
    if batch.head.bounces != 0 {
        let velocity = Twists::<S, KIND>::borrow(simd, free, index);
        for number in 0..batch.points.len() {
            batch.bounce[0].approach[number] = (-parting_speed(batch, number, &velocity)).store();
        }
        for number in 0..usize::from(batch.head.anchors) {
            let speeds = sliding_speeds(batch, number, &velocity);
            batch.bounce[0].slide[number] = [speeds[0].store(), speeds[1].store()];
        }
    }
}

#[inline(always)]
fn parting_speed<S: Simd, const KIND: u8>(batch: &Batch<'_>, number: usize, velocity: &Twists<S, KIND>) -> Wide<S> {
    let simd = velocity.first.linear.x.simd();
    let speed = batch.head.normal.load(simd).dot(velocity.linear()) + velocity.angular(&batch.points[number].levers);
    if KIND == EXTENDED_ROWS { speed + batch.special[0].points[number].drive.load(simd) } else { speed }
}

#[inline(always)]
fn sliding_speeds<S: Simd, const KIND: u8>(
    batch: &Batch<'_>,
    number: usize,
    velocity: &Twists<S, KIND>,
) -> [Wide<S>; 2] {
    let simd = velocity.first.linear.x.simd();
    let mut speeds = [Wide::splat(simd, 0.0); 2];
    for (axis, speed) in speeds.iter_mut().enumerate() {
        *speed = batch.head.tangents[axis].load(simd).dot(velocity.linear())
            + velocity.angular(&batch.anchors[number].levers[axis]);
        if KIND == EXTENDED_ROWS {
            *speed += batch.special[0].tangent_drive[number][axis].load(simd);
        }
    }
    speeds
}

pub(super) fn bounce(step: &Step, mut batches: Batches<'_>, mut velocity: RowLoan<'_>, mut carried: RowLoan<'_>) {
    for_batches!(step.settings.simd, batches, |index, batch| bounce_batch(
        step,
        batch,
        &mut velocity,
        &mut carried,
        index
    ));
}

#[inline(always)]
fn bounce_batch<S: Simd, const KIND: u8>(
    simd: S,
    step: &Step,
    batch: &mut Batch<'_>,
    rows: &mut RowLoan<'_>,
    carried_rows: &mut RowLoan<'_>,
    index: usize,
) {
    if batch.head.bounces == 0 {
        return;
    }
    let zero = Wide::splat(simd, 0.0);
    let (mut struck, mut any) = ([Mask::splat(simd, false); MAX_POINTS], false);
    for (number, point) in batch.points.iter().enumerate() {
        struck[number] = batch.bounce[0].rebound[number].load(simd).gt(zero) & point.impulse.load(simd).gt(zero);
        any |= struck[number].any();
    }
    if !any {
        return;
    }

    let (normal, mut velocity) = (batch.head.normal.load(simd), Twists::<S, KIND>::borrow(simd, rows, index));
    let added = rebounds(step, batch, &struck, velocity);
    for (point, &impulse) in batch.points.iter().zip(&added) {
        velocity.turn(&point.levers, &batch.head.inertia_scale, impulse);
        velocity.shove(&batch.head.inverse_mass, normal * impulse);
    }
    velocity.release(rows, index);

    // What is leaving must not be pushed again, so its impulses are taken out of the warm start.
    let mut carried = Twists::<S, KIND>::borrow(simd, carried_rows, index);
    for (number, point) in batch.points.iter_mut().enumerate() {
        let (impulse, rebound) = (point.impulse.load(simd), batch.bounce[0].rebound[number].load(simd));
        let spent = struck[number].keep(impulse + added[number]);
        carried.turn(&point.levers, &batch.head.inertia_scale, spent);
        carried.shove(&batch.head.inverse_mass, normal * spent);
        point.total = (point.total.load(simd) + added[number]).store();
        (point.impulse, batch.bounce[0].rebound[number]) =
            ((!struck[number]).keep(impulse).store(), (!struck[number]).keep(rebound).store());
    }
    let leaving = struck[0] | struck[1] | struck[2] | struck[3];
    for anchor in batch.anchors.iter_mut().take(batch.head.anchors.into()) {
        for axis in 0..2 {
            let impulse = anchor.impulse[axis].load(simd);
            carried.turn(&anchor.levers[axis], &batch.head.inertia_scale, leaving.keep(impulse));
            carried.shove(&batch.head.inverse_mass, batch.head.tangents[axis].load(simd) * leaving.keep(impulse));
            anchor.impulse[axis] = (!leaving).keep(impulse).store();
        }
    }
    carried.release(carried_rows, index);
}

/// The impulses that send the struck points off.
#[inline(always)]
fn rebounds<S: Simd, const KIND: u8>(
    step: &Step,
    batch: &Batch<'_>,
    struck: &[Mask<S>; MAX_POINTS],
    stopped: Twists<S, KIND>,
) -> [Wide<S>; MAX_POINTS] {
    let simd = stopped.first.linear.x.simd();
    let (zero, normal, mut velocity) = (Wide::splat(simd, 0.0), batch.head.normal.load(simd), stopped);
    let mut added = [zero; MAX_POINTS];
    for _ in 0..ROUNDS {
        for (number, point) in batch.points.iter().enumerate() {
            let mut allowed = zero.constant(Real::MAX);
            if KIND == EXTENDED_ROWS {
                allowed = batch.special[0].points[number].max_impulse.load(simd) - point.total.load(simd);
            }
            // An earlier blow in this step may have slowed it.
            let still_due =
                batch.bounce[0].restitution.load(simd) * batch.bounce[0].approach[number].load(simd).max(zero);
            let shortfall =
                batch.bounce[0].rebound[number].load(simd).min(still_due) - parting_speed(batch, number, &velocity);
            let wanted = added[number] + point.mass.load(simd) * shortfall;
            // It may also take back what stopping it overdid, but no more.
            let impulse = struck[number].keep(wanted.min(allowed).max(-point.impulse.load(simd)));
            let change = impulse - std::mem::replace(&mut added[number], impulse);
            velocity.turn(&point.levers, &batch.head.inertia_scale, change);
            velocity.shove(&batch.head.inverse_mass, normal * change);
        }
    }

    // Gravity sped the body up for a whole substep, though what it met let it fall for only a part.
    let is_fixed = batch.head.inverse_mass[1].load(simd).squared().le(zero);
    let unearned =
        is_fixed.keep(normal.dot(WideVector::splat(simd, step.settings.gravity * (-2.0 * step.h))).max(zero));
    // A share α of the impulses does the work α linear + α² quadratic / 2.
    let (mut twice_taken, mut linear, mut quadratic) = (zero, zero, zero);
    for (number, point) in batch.points.iter().enumerate() {
        let (before, after) = (parting_speed(batch, number, &stopped), parting_speed(batch, number, &velocity));
        twice_taken += point.impulse.load(simd) * (batch.bounce[0].approach[number].load(simd) - unearned - before);
        linear += added[number] * before;
        quadratic += added[number] * (after - before);
    }
    // Friction that stops a slide which the blow itself began does work, and that is not the points' to give back.
    let mut twice_rubbed = zero;
    for (number, anchor) in batch.anchors.iter().enumerate().take(batch.head.anchors.into()) {
        for (axis, speed) in sliding_speeds(batch, number, &stopped).into_iter().enumerate() {
            twice_rubbed += anchor.impulse[axis].load(simd) * (batch.bounce[0].slide[number][axis].load(simd) + speed);
        }
    }
    twice_taken -= twice_rubbed.max(zero);
    let (mean, room) = (linear * quadratic.inverse_or_zero(), twice_taken.max(zero) * quadratic.inverse_or_zero());
    let share = ((mean * mean + room).sqrt() - mean).min(zero.constant(1.0));
    for impulse in &mut added {
        *impulse = *impulse * share;
    }
    added
}
