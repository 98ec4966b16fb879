//! The passes over the contacts within a step.

use carom_math::Real;
use carom_simd::{Lanes, Simd, Wide, WideVector};

use super::{Batch, Batches, EXTENDED_ROWS, ONE_BODY, RowLoan, TWO_BODIES, Twists, for_batches};
use crate::body::Twist;
use crate::settings::Step;

pub(super) fn push(step: &Step, mut batches: Batches<'_>, mut rows: RowLoan<'_>) {
    for_batches!(step.settings.simd, batches, |index, batch| push_batch(step, batch, &mut rows, index));
}

pub(super) fn relax(step: &Step, elapsed: Real, travel: &[Lanes], mut batches: Batches<'_>, mut rows: RowLoan<'_>) {
    for_batches!(step.settings.simd, batches, |index, batch| relax_batch(
        step, elapsed, travel, batch, &mut rows, index
    ));
}

/// A gap may close within the substep but not be passed (rule M25). An overlap is a stiff spring at each point, in
/// series with a softer one under the whole patch.
#[inline(always)]
fn push_batch<S: Simd, const KIND: u8>(
    simd: S,
    step: &Step,
    batch: &mut Batch<'_>,
    rows: &mut RowLoan<'_>,
    index: usize,
) {
    let zero = Wide::splat(simd, 0.0);
    let mut velocity = Twists::<S, KIND>::borrow(simd, rows, index);
    let normal = batch.head.normal.load(simd);
    let (mut load, mut bearing_mass) = (zero, zero);
    for point in batch.points.iter() {
        load += point.impulse.load(simd);
        bearing_mass += point.separation.load(simd).le(zero).keep(point.mass.load(simd));
    }
    let give = load * bearing_mass.inverse_or_zero() * step.give;

    let (mut linear_speed, mut pushed) = (normal.dot(velocity.linear()), zero);
    for (number, point) in batch.points.iter_mut().enumerate() {
        let special = || &batch.special[0].points[number];
        let (separation, before) = (point.separation.load(simd), point.impulse.load(simd));
        let apart = separation.gt(zero);
        let push_out = (separation * step.contact.rate).max(zero.constant(-step.settings.push_out_speed));
        let mut bias = apart.select(separation * step.inverse_h, push_out + give);
        let mut share = apart.select(zero.constant(1.0), zero.constant(step.contact.share));
        let (mass, turning) = (point.mass.load(simd), velocity.angular(&point.levers));
        if KIND == EXTENDED_ROWS {
            let drive = special().drive.load(simd);
            let stays_open = apart & (mass * (linear_speed + turning + drive + bias)).ge(before);
            (bias, share) = special().spring.push(separation, stays_open, (bias, share));
            bias += drive;
        }
        let mut impulse = (before * share - (mass * share) * ((linear_speed + bias) + turning)).max(zero);
        if KIND == EXTENDED_ROWS {
            impulse = impulse.min((special().max_impulse.load(simd) - point.total.load(simd)).max(zero));
        }
        let change = impulse - before;
        point.impulse = impulse.store();
        velocity.turn(&point.levers, &batch.head.inertia_scale, change);
        linear_speed += batch.head.linear_response.load(simd) * change;
        pushed += change;
    }
    velocity.shove(&batch.head.inverse_mass, normal * pushed);
    velocity.release(rows, index);
}

#[inline(always)]
fn relax_batch<S: Simd, const KIND: u8>(
    simd: S,
    step: &Step,
    elapsed: Real,
    travel: &[Lanes],
    batch: &mut Batch<'_>,
    rows: &mut RowLoan<'_>,
    index: usize,
) {
    let zero = Wide::splat(simd, 0.0);
    let travel = Twists::<S, KIND>::read(simd, travel, &rows.packs()[index]);
    let mut velocity = Twists::<S, KIND>::borrow(simd, rows, index);
    let normal = batch.head.normal.load(simd);
    let linear_travel = normal.dot(travel.linear());
    let (mut linear_speed, mut pushed, mut load) = (normal.dot(velocity.linear()), zero, zero);
    for (number, point) in batch.points.iter_mut().enumerate() {
        let special = || &batch.special[0].points[number];
        let mut separation = point.start_separation.load(simd) + (linear_travel + travel.angular(&point.levers));
        let bias = if KIND == EXTENDED_ROWS {
            separation += special().drive.load(simd) * elapsed;
            separation.max(zero) * step.inverse_h + special().drive.load(simd)
        } else {
            separation.max(zero) * step.inverse_h
        };
        let (before, speed) = (point.impulse.load(simd), (linear_speed + bias) + velocity.angular(&point.levers));
        let mut impulse = (before - point.mass.load(simd) * speed).max(zero);
        if KIND == EXTENDED_ROWS {
            let allowed = (special().max_impulse.load(simd) - point.total.load(simd)).max(zero);
            impulse = special().spring.relax(before, impulse.min(allowed));
        }
        let change = impulse - before;
        (point.separation, point.impulse) = (separation.store(), impulse.store());
        point.total = (point.total.load(simd) + impulse).store();
        velocity.turn(&point.levers, &batch.head.inertia_scale, change);
        linear_speed += batch.head.linear_response.load(simd) * change;
        pushed += change;
        load += impulse;
    }
    velocity.shove(&batch.head.inverse_mass, normal * pushed);
    if KIND == EXTENDED_ROWS && batch.head.rolls != 0 {
        batch.special[0].rolling.resist(load, &batch.head.inertia_scale, &mut velocity);
    }
    rub(step, elapsed, batch, load, &travel, &mut velocity);
    velocity.release(rows, index);
}

/// Friction at each anchor: a soft spring on its error, cut to a circle (rules M13, M14 and M19).
#[inline(always)]
fn rub<S: Simd, const KIND: u8>(
    step: &Step,
    elapsed: Real,
    batch: &mut Batch<'_>,
    load: Wide<S>,
    travel: &Twists<S, KIND>,
    velocity: &mut Twists<S, KIND>,
) {
    let (simd, rate) = (load.simd(), load.constant(step.friction.rate));
    let tangents = [batch.head.tangents[0].load(simd), batch.head.tangents[1].load(simd)];
    for (number, anchor) in batch.anchors.iter_mut().enumerate().take(batch.head.anchors.into()) {
        // The spring acts on speed + rate × error. Both are linear in the rows, so the rows are added first.
        let urge = Twists::<S, KIND> {
            first: ahead(velocity.first, travel.first, rate),
            second: ahead(velocity.second, travel.second, rate),
        };
        let (linear, mass) = (urge.linear(), anchor.mass.load(simd));
        let before = [anchor.impulse[0].load(simd), anchor.impulse[1].load(simd)];
        let mut wanted = before;
        for axis in 0..2 {
            let mut bias = anchor.bias[axis].load(simd);
            if KIND == EXTENDED_ROWS {
                bias += batch.special[0].tangent_drive[number][axis].load(simd) * (1.0 + step.friction.rate * elapsed);
            }
            let speed = (tangents[axis].dot(linear) + bias) + urge.angular(&anchor.levers[axis]);
            wanted[axis] = (before[axis] - mass * speed) * step.friction.share;
        }

        let (size, limit) = ((wanted[0] * wanted[0] + wanted[1] * wanted[1]).sqrt(), anchor.grip.load(simd) * load);
        let slips = size.gt(limit);
        batch.head.held &= !(slips.bits() as u8);
        let cut = slips.select(limit / size, load.constant(1.0));
        let mut shove = WideVector::zero(simd);
        for axis in 0..2 {
            let impulse = wanted[axis] * cut;
            let change = impulse - before[axis];
            anchor.impulse[axis] = impulse.store();
            anchor.total[axis] = (anchor.total[axis].load(simd) + impulse).store();
            velocity.turn(&anchor.levers[axis], &batch.head.inertia_scale, change);
            shove = if axis == 0 { tangents[0] * change } else { shove + tangents[1] * change };
        }
        velocity.shove(&batch.head.inverse_mass, shove);
    }
}

#[inline(always)]
fn ahead<S: Simd>(velocity: Twist<S>, travel: Twist<S>, rate: Wide<S>) -> Twist<S> {
    Twist { linear: velocity.linear + travel.linear * rate, angular: velocity.angular + travel.angular * rate }
}
