//! The two passes over the contacts in each substep: one with the bias that removes overlap, and one without.

use carom_math::Real;
use carom_simd::{Isa, LaneArray, Lanes, Wide, WideVector};

use super::batch::{Batch, Batches};
use super::for_batches;
use crate::body::SpatialVector;
use crate::body::pair::{BodyPair, EXTENDED_ROWS, ONE_BODY, TWO_BODIES};
use crate::schedule::disjoint::BodyRows;
use crate::step::Step;

pub(super) fn solve<S: Isa>(simd: S, step: &Step, mut batches: Batches<'_, S>, mut rows: BodyRows<'_, S>) {
    for_batches!(simd, batches, |index, batch| solve_batch(step, batch, &mut rows, index));
}

pub(super) fn relax<S: Isa>(
    simd: S,
    step: &Step,
    elapsed: Real,
    delta_pose: &[Lanes],
    mut batches: Batches<'_, S>,
    mut rows: BodyRows<'_, S>,
) {
    for_batches!(simd, batches, |index, batch| relax_batch(step, elapsed, delta_pose, batch, &mut rows, index));
}

/// Adds what the last substep's impulses did to their bodies.
pub(super) fn warm_start<S: Isa>(simd: S, mut batches: Batches<'_, S>, mut rows: BodyRows<'_, S>) {
    for_batches!(simd, batches, |index, batch| warm_start_batch(batch, &mut rows, index));
}

#[inline(always)]
fn warm_start_batch<S: Isa, const KIND: u8>(simd: S, batch: &Batch<'_, S>, rows: &mut BodyRows<'_, S>, index: usize) {
    let (header, mut change) = (&batch.header, BodyPair::<S, KIND>::load(simd, rows, index));
    let points = batch.points.iter().map(|point| (&point.jacobian, &header.normal, &point.impulse));
    let anchors = batch.anchors.iter().take(header.anchors.into());
    let friction =
        anchors.flat_map(|own| [0, 1].map(|axis| (&own.jacobian[axis], &header.tangents[axis], &own.impulse[axis])));
    for (jacobian, along, impulse) in points.chain(friction) {
        change.apply_angular_impulse(jacobian, &header.inertia_scale, impulse.load(simd));
        change.apply_linear_impulse(&header.inverse_mass, along.load(simd) * impulse.load(simd));
    }
    if KIND == EXTENDED_ROWS && header.rolls != 0 {
        let rolling = &batch.extended[0].rolling;
        for (jacobian, impulse) in rolling.jacobian.iter().zip(&rolling.impulse.0) {
            change.apply_angular_impulse(jacobian, &header.inertia_scale, impulse.load(simd));
        }
    }
    change.store(rows, index);
}

/// A gap may close within the substep but not be passed. An overlap is a stiff spring at each point, in
/// series with a softer one under the whole patch.
#[inline(always)]
fn solve_batch<S: Isa, const KIND: u8>(
    simd: S,
    step: &Step,
    batch: &mut Batch<'_, S>,
    rows: &mut BodyRows<'_, S>,
    index: usize,
) {
    let zero = Wide::splat(simd, 0.0);
    let mut velocity = BodyPair::<S, KIND>::load(simd, rows, index);
    let normal = batch.header.normal.load(simd);
    let (mut load, mut bearing_mass) = (zero, zero);
    for point in batch.points.iter() {
        load += point.impulse.load(simd);
        bearing_mass += point.separation.load(simd).le(zero).keep(point.mass.load(simd));
    }
    let sinking = load * bearing_mass.inverse_or_zero() * step.patch_compliance;

    let (mut linear_speed, mut applied_impulse) = (normal.dot(velocity.linear()), zero);
    for (number, point) in batch.points.iter_mut().enumerate() {
        let extended = || &batch.extended[0].points[number];
        let (separation, before) = (point.separation.load(simd), point.impulse.load(simd));
        let apart = separation.gt(zero);
        let push_out = (separation * step.contact.bias_rate).max(zero.constant(-step.settings.push_out_speed));
        let mut bias = apart.select(separation * step.inverse_h, push_out + sinking);
        let mut mass_scale = apart.select(zero.constant(1.0), zero.constant(step.contact.mass_scale));
        let (mass, turning) = (point.mass.load(simd), velocity.angular(&point.jacobian));
        if KIND == EXTENDED_ROWS {
            let drive = extended().drive.load(simd);
            let stays_open = apart & (mass * (linear_speed + turning + drive + bias)).ge(before);
            (bias, mass_scale) = extended().spring.biased_terms(separation, stays_open, (bias, mass_scale));
            bias += drive;
        }
        let mut impulse = (before * mass_scale - (mass * mass_scale) * ((linear_speed + bias) + turning)).max(zero);
        if KIND == EXTENDED_ROWS {
            impulse = impulse.min((extended().max_impulse.load(simd) - point.total.load(simd)).max(zero));
        }
        let change = impulse - before;
        point.impulse = impulse.store();
        velocity.apply_angular_impulse(&point.jacobian, &batch.header.inertia_scale, change);
        linear_speed += batch.header.linear_response.load(simd) * change;
        applied_impulse += change;
    }
    velocity.apply_linear_impulse(&batch.header.inverse_mass, normal * applied_impulse);
    velocity.store(rows, index);
}

#[inline(always)]
fn relax_batch<S: Isa, const KIND: u8>(
    simd: S,
    step: &Step,
    elapsed: Real,
    delta_pose: &[Lanes],
    batch: &mut Batch<'_, S>,
    rows: &mut BodyRows<'_, S>,
    index: usize,
) {
    let zero = Wide::splat(simd, 0.0);
    let delta_pose = BodyPair::<S, KIND>::read(simd, delta_pose, rows, index);
    let mut velocity = BodyPair::<S, KIND>::load(simd, rows, index);
    let normal = batch.header.normal.load(simd);
    let is_last = elapsed + 0.5 * step.h > step.duration;
    let linear_delta = normal.dot(delta_pose.linear());
    let (mut linear_speed, mut applied_impulse, mut load) = (normal.dot(velocity.linear()), zero, zero);
    for (number, point) in batch.points.iter_mut().enumerate() {
        let mut separation = point.start_separation.load(simd) + (linear_delta + delta_pose.angular(&point.jacobian));
        let bias = if KIND == EXTENDED_ROWS {
            let rows = &mut batch.extended[0];
            let (drive, mean) =
                advance_drive::<S>(step, elapsed, &mut rows.points[number].drive, rows.drive_growth[0].load(simd));
            separation += mean * elapsed;
            separation.max(zero) * step.inverse_h + drive
        } else {
            separation.max(zero) * step.inverse_h
        };
        let (before, speed) = (point.impulse.load(simd), (linear_speed + bias) + velocity.angular(&point.jacobian));
        let mut impulse = (before - point.mass.load(simd) * speed).max(zero);
        if is_last {
            // A point that is still on its way is not slowed ahead of the step in which it arrives.
            impulse = (separation.le(zero) | before.gt(zero)).keep(impulse);
        }
        if KIND == EXTENDED_ROWS {
            let extended = &batch.extended[0].points[number];
            let allowed = (extended.max_impulse.load(simd) - point.total.load(simd)).max(zero);
            // A spring's push is real, and is not taken out.
            impulse = extended.spring.is_spring(simd).select(before, impulse.min(allowed));
        }
        let change = impulse - before;
        (point.separation, point.impulse) = (separation.store(), impulse.store());
        point.total = (point.total.load(simd) + impulse).store();
        velocity.apply_angular_impulse(&point.jacobian, &batch.header.inertia_scale, change);
        linear_speed += batch.header.linear_response.load(simd) * change;
        applied_impulse += change;
        load += impulse;
    }
    velocity.apply_linear_impulse(&batch.header.inverse_mass, normal * applied_impulse);
    if KIND == EXTENDED_ROWS && batch.header.rolls != 0 {
        batch.extended[0].rolling.solve(load, &batch.header.inertia_scale, &mut velocity);
    }
    solve_friction(step, elapsed, batch, load, &delta_pose, &mut velocity);
    velocity.store(rows, index);
}

/// Friction at each anchor: a soft spring on its error, clamped to the friction cone.
#[inline(always)]
fn solve_friction<S: Isa, const KIND: u8>(
    step: &Step,
    elapsed: Real,
    batch: &mut Batch<'_, S>,
    load: Wide<S>,
    delta_pose: &BodyPair<S, KIND>,
    velocity: &mut BodyPair<S, KIND>,
) {
    let (simd, bias_rate) = (load.simd(), load.constant(step.friction.bias_rate));
    let tangents = [batch.header.tangents[0].load(simd), batch.header.tangents[1].load(simd)];
    for (number, anchor) in batch.anchors.iter_mut().enumerate().take(batch.header.anchors.into()) {
        // The spring acts on speed + rate × error. Both are linear in the rows, so the rows are added first.
        let biased_velocity = BodyPair::<S, KIND> {
            first: with_bias(velocity.first, delta_pose.first, bias_rate),
            second: with_bias(velocity.second, delta_pose.second, bias_rate),
        };
        let (linear, mass) = (biased_velocity.linear(), anchor.mass.load(simd));
        let before = [anchor.impulse[0].load(simd), anchor.impulse[1].load(simd)];
        let mut wanted = before;
        for axis in 0..2 {
            let mut bias = anchor.bias[axis].load(simd);
            if KIND == EXTENDED_ROWS {
                let rows = &mut batch.extended[0];
                let growth = rows.drive_growth[1 + axis].load(simd);
                let (drive, mean) = advance_drive::<S>(step, elapsed, &mut rows.tangent_drive[number][axis], growth);
                // The drive is that of the next move, but the warm start will add a substep's growth before then.
                bias += (drive - growth) + mean * (step.friction.bias_rate * elapsed);
            }
            let speed = (tangents[axis].dot(linear) + bias) + biased_velocity.angular(&anchor.jacobian[axis]);
            wanted[axis] = (before[axis] - mass * speed) * step.friction.mass_scale;
        }

        let (size, limit) =
            ((wanted[0] * wanted[0] + wanted[1] * wanted[1]).sqrt(), anchor.friction_coefficient.load(simd) * load);
        let slips = size.gt(limit);
        batch.header.held &= !(slips.bits() as u16);
        let cut = slips.select(limit / size, load.constant(1.0));
        let mut linear_impulse = WideVector::zero(simd);
        for axis in 0..2 {
            let impulse = wanted[axis] * cut;
            let change = impulse - before[axis];
            anchor.impulse[axis] = impulse.store();
            anchor.total[axis] = (anchor.total[axis].load(simd) + impulse).store();
            velocity.apply_angular_impulse(&anchor.jacobian[axis], &batch.header.inertia_scale, change);
            linear_impulse = if axis == 0 { tangents[0] * change } else { linear_impulse + tangents[1] * change };
        }
        velocity.apply_linear_impulse(&batch.header.inverse_mass, linear_impulse);
    }
}

/// Moves a drive on to the next substep. Returns it, and its mean over the time that has `elapsed`.
#[inline(always)]
fn advance_drive<S: Isa>(step: &Step, elapsed: Real, drive: &mut S::Lanes, growth: Wide<S>) -> (Wide<S>, Wide<S>) {
    let next = drive.load(growth.simd()) + growth;
    *drive = next.store();
    (next, next - growth * (0.5 * (elapsed * step.inverse_h + 1.0)))
}

#[inline(always)]
fn with_bias<S: Isa>(velocity: SpatialVector<S>, delta_pose: SpatialVector<S>, bias_rate: Wide<S>) -> SpatialVector<S> {
    SpatialVector {
        linear: velocity.linear + delta_pose.linear * bias_rate,
        angular: velocity.angular + delta_pose.angular * bias_rate,
    }
}
