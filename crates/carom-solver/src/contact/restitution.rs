//! Restitution.
//!
//! A point that was approaching fast enough when the step began bounces in the substep in which it first bears a load,
//! and so spends the rest of the step in flight.
//!
//! Newton's law alone can add energy when several points are struck, as they push on each other through the body. So
//! **a manifold gives back no more work than its points took in to stop**. An impulse λ that takes a speed from u to v
//! does the work λ (u + v) / 2.

use carom_core::manifold::MAX_POINTS;
use carom_math::Real;
use carom_simd::{Isa, LaneArray, Mask, Wide, WideVector};

use super::batch::{Batch, Batches};
use super::for_batches;
use crate::body::pair::{BodyPair, EXTENDED_ROWS, ONE_BODY, TWO_BODIES};
use crate::schedule::disjoint::BodyRows;
use crate::step::Step;
use crate::tuning::RESTITUTION_ITERATIONS;

/// Notes how fast each point closes, from the velocities that no constraint has changed yet.
pub(super) fn record_approach<S: Isa>(simd: S, mut batches: Batches<'_, S>, free: BodyRows<'_, S>) {
    for_batches!(simd, batches, |index, batch| record_approach_batch(batch, &free, index));
}

#[inline(always)]
fn record_approach_batch<S: Isa, const KIND: u8>(
    simd: S,
    batch: &mut Batch<'_, S>,
    free: &BodyRows<'_, S>,
    index: usize,
) {
    if batch.header.bounces != 0 {
        let velocity = BodyPair::<S, KIND>::load(simd, free, index);
        for number in 0..batch.points.len() {
            batch.bounce[0].approach[number] = (-separating_speed(batch, number, &velocity)).store();
        }
        for number in 0..usize::from(batch.header.anchors) {
            let speeds = sliding_speeds(batch, number, &velocity);
            batch.bounce[0].slide[number] = [speeds[0].store(), speeds[1].store()];
        }
    }
}

#[inline(always)]
fn separating_speed<S: Isa, const KIND: u8>(
    batch: &Batch<'_, S>,
    number: usize,
    velocity: &BodyPair<S, KIND>,
) -> Wide<S> {
    let simd = velocity.first.linear.x.simd();
    let speed =
        batch.header.normal.load(simd).dot(velocity.linear()) + velocity.angular(&batch.points[number].jacobian);
    if KIND == EXTENDED_ROWS { speed + batch.extended[0].points[number].drive.load(simd) } else { speed }
}

#[inline(always)]
fn sliding_speeds<S: Isa, const KIND: u8>(
    batch: &Batch<'_, S>,
    number: usize,
    velocity: &BodyPair<S, KIND>,
) -> [Wide<S>; 2] {
    let simd = velocity.first.linear.x.simd();
    let mut speeds = [Wide::splat(simd, 0.0); 2];
    for (axis, speed) in speeds.iter_mut().enumerate() {
        *speed = batch.header.tangents[axis].load(simd).dot(velocity.linear())
            + velocity.angular(&batch.anchors[number].jacobian[axis]);
        if KIND == EXTENDED_ROWS {
            *speed += batch.extended[0].tangent_drive[number][axis].load(simd);
        }
    }
    speeds
}

pub(super) fn bounce<S: Isa>(
    simd: S,
    step: &Step,
    mut batches: Batches<'_, S>,
    mut velocity: BodyRows<'_, S>,
    mut warm_start: BodyRows<'_, S>,
) {
    for_batches!(simd, batches, |index, batch| bounce_batch(step, batch, &mut velocity, &mut warm_start, index));
}

#[inline(always)]
fn bounce_batch<S: Isa, const KIND: u8>(
    simd: S,
    step: &Step,
    batch: &mut Batch<'_, S>,
    rows: &mut BodyRows<'_, S>,
    warm_start_rows: &mut BodyRows<'_, S>,
    index: usize,
) {
    if batch.header.bounces == 0 {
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

    let (normal, mut velocity) = (batch.header.normal.load(simd), BodyPair::<S, KIND>::load(simd, rows, index));
    let added = restitution_impulses(step, batch, &struck, velocity);
    for (point, &impulse) in batch.points.iter().zip(&added) {
        velocity.apply_angular_impulse(&point.jacobian, &batch.header.inertia_scale, impulse);
        velocity.apply_linear_impulse(&batch.header.inverse_mass, normal * impulse);
    }
    velocity.store(rows, index);

    // What is leaving must not be pushed again, so its impulses are taken out of the warm start.
    let mut warm_start = BodyPair::<S, KIND>::load(simd, warm_start_rows, index);
    for (number, point) in batch.points.iter_mut().enumerate() {
        let (impulse, rebound) = (point.impulse.load(simd), batch.bounce[0].rebound[number].load(simd));
        let blow = struck[number].keep(impulse + added[number]);
        warm_start.apply_angular_impulse(&point.jacobian, &batch.header.inertia_scale, blow);
        warm_start.apply_linear_impulse(&batch.header.inverse_mass, normal * blow);
        point.total = (point.total.load(simd) + added[number]).store();
        (point.impulse, batch.bounce[0].rebound[number]) =
            ((!struck[number]).keep(impulse).store(), (!struck[number]).keep(rebound).store());
    }
    let leaving = struck[0] | struck[1] | struck[2] | struck[3];
    for anchor in batch.anchors.iter_mut().take(batch.header.anchors.into()) {
        for axis in 0..2 {
            let impulse = anchor.impulse[axis].load(simd);
            warm_start.apply_angular_impulse(
                &anchor.jacobian[axis],
                &batch.header.inertia_scale,
                leaving.keep(impulse),
            );
            warm_start.apply_linear_impulse(
                &batch.header.inverse_mass,
                batch.header.tangents[axis].load(simd) * leaving.keep(impulse),
            );
            anchor.impulse[axis] = (!leaving).keep(impulse).store();
        }
    }
    warm_start.store(warm_start_rows, index);
}

/// The impulses that send the struck points off.
#[inline(always)]
fn restitution_impulses<S: Isa, const KIND: u8>(
    step: &Step,
    batch: &Batch<'_, S>,
    struck: &[Mask<S>; MAX_POINTS],
    stopped: BodyPair<S, KIND>,
) -> [Wide<S>; MAX_POINTS] {
    let simd = stopped.first.linear.x.simd();
    let (zero, normal, mut velocity) = (Wide::splat(simd, 0.0), batch.header.normal.load(simd), stopped);
    let mut added = [zero; MAX_POINTS];
    for _ in 0..RESTITUTION_ITERATIONS {
        for (number, point) in batch.points.iter().enumerate() {
            let mut allowed = zero.constant(Real::MAX);
            if KIND == EXTENDED_ROWS {
                allowed = batch.extended[0].points[number].max_impulse.load(simd) - point.total.load(simd);
            }
            // An earlier blow in this step may have slowed it.
            let max_rebound =
                batch.bounce[0].restitution.load(simd) * batch.bounce[0].approach[number].load(simd).max(zero);
            let shortfall = batch.bounce[0].rebound[number].load(simd).min(max_rebound)
                - separating_speed(batch, number, &velocity);
            let wanted = added[number] + point.mass.load(simd) * shortfall;
            // It may also take back what stopping it overdid, but no more.
            let impulse = struck[number].keep(wanted.min(allowed).max(-point.impulse.load(simd)));
            let change = impulse - std::mem::replace(&mut added[number], impulse);
            velocity.apply_angular_impulse(&point.jacobian, &batch.header.inertia_scale, change);
            velocity.apply_linear_impulse(&batch.header.inverse_mass, normal * change);
        }
    }

    // Gravity acted for a whole substep, though the body went only a part of the way. At a floor or a ceiling that is a gain.
    let is_fixed = batch.header.inverse_mass[1].load(simd).squared().le(zero);
    let gravity_excess =
        is_fixed.keep(normal.dot(WideVector::splat(simd, step.settings.gravity * (2.0 * step.h))).abs());
    // A fraction α of the impulses does the work α linear + α² quadratic / 2.
    let (mut twice_absorbed, mut linear, mut quadratic) = (zero, zero, zero);
    for (number, point) in batch.points.iter().enumerate() {
        let (before, after) = (separating_speed(batch, number, &stopped), separating_speed(batch, number, &velocity));
        twice_absorbed +=
            point.impulse.load(simd) * (batch.bounce[0].approach[number].load(simd) - gravity_excess - before);
        linear += added[number] * before;
        quadratic += added[number] * (after - before);
    }
    // Friction that stops a slide which the blow itself began does work, and that is not the points' to give back.
    let mut twice_friction_work = zero;
    for (number, anchor) in batch.anchors.iter().enumerate().take(batch.header.anchors.into()) {
        for (axis, speed) in sliding_speeds(batch, number, &stopped).into_iter().enumerate() {
            twice_friction_work +=
                anchor.impulse[axis].load(simd) * (batch.bounce[0].slide[number][axis].load(simd) + speed);
        }
    }
    twice_absorbed -= twice_friction_work.max(zero);
    let (mean, room) = (linear * quadratic.inverse_or_zero(), twice_absorbed.max(zero) * quadratic.inverse_or_zero());
    let fraction = ((mean * mean + room).sqrt() - mean).min(zero.constant(1.0));
    for impulse in &mut added {
        *impulse = *impulse * fraction;
    }
    added
}
