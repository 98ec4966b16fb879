//! Measures what the passes have left wrong at a batch of manifolds, so that the direct solver can take over where it shows.

use carom_math::Real;
use carom_simd::{Isa, LaneArray, Mask, Wide};

use super::batch::Batch;
use crate::body::WideAllowance;
use crate::graph::accuracy::Errors;
use crate::inputs::Inputs;
use crate::step::Step;
use crate::tuning::{
    CORNER_MASS, CRUSHING, FINE_TOLERANCE, FLAT_LANDING_SPREAD, JAMMING_FRICTION, MIN_RUBBLE, SINKING,
    STRUCK_TOLERANCES, TIPPING_RISE, VIOLENT_TRAVEL,
};

#[inline(always)]
pub(super) fn measure<S: Isa>(simd: S, inputs: &Inputs<'_>, batch: &Batch<'_, S>, edges: &[u32]) {
    let (zero, no) = (Wide::splat(simd, 0.0), Mask::splat(simd, false));
    let allowance = WideAllowance::load(simd, &batch.header.allowance);
    let (size, tolerance) = (allowance.size, allowance.notable(inputs.step));

    let [mut overlap, mut start_overlap, mut spread, mut load, mut total, mut bearing_mass] = [zero; 6];
    let [mut one_loaded, mut two_loaded, mut is_too_stiff] = [no; 3];
    for (number, point) in batch.points.iter().enumerate() {
        let (separation, mass) = (point.separation.load(simd), point.mass.load(simd));
        let (mut is_rigid, is_loaded) = (mass.gt(zero), point.total.load(simd).gt(zero));
        if let Some(extended) = batch.extended.first() {
            let spring = &extended.points[number].spring;
            let is_spring = spring.is_spring(simd);
            is_too_stiff = is_too_stiff | (is_loaded & spring.is_too_stiff.load(simd).gt(zero));
            is_rigid = is_rigid & !is_spring;
        }
        overlap = overlap.max(is_rigid.keep(-separation));
        start_overlap = start_overlap.max(is_rigid.keep(-point.start_separation.load(simd)));
        let lead = point.start_separation.load(simd) - batch.points[0].start_separation.load(simd);
        spread = spread.max(is_rigid.keep(lead.abs()));
        (one_loaded, two_loaded) = (one_loaded | is_loaded, two_loaded | (one_loaded & is_loaded & is_rigid));
        (load, total) = (load + point.impulse.load(simd), total + point.total.load(simd));
        bearing_mass += separation.le(zero).keep(mass);
    }

    let (limit, travel) = (size * tolerance, one_loaded.keep(batch.header.approach.load(simd) * inputs.step.duration));
    let is_calm = if inputs.step.stiffening > 1.0 { no } else { tolerance.le(zero.constant(FINE_TOLERANCE)) };
    let is_struck = travel.gt(size * FINE_TOLERANCE);
    // The points of a face that lands flat take the blow one after another, which sets the body turning.
    let lands_flat = is_calm & is_struck & two_loaded & spread.lt(travel * FLAT_LANDING_SPREAD);
    // What a blow drives in comes out again. So where there are blows, only the overlap that a load keeps there counts.
    let compliance = inputs.step.inverse_h * inputs.step.sinking_per_acceleration / inputs.step.stiffening;
    let sinking = load * bearing_mass.inverse_or_zero() * compliance;
    let (initial_overlap, sunk) = (batch.header.initial_overlap.load(simd), overlap.min(sinking));
    overlap += initial_overlap;
    let mut error = (is_calm & !is_struck).select(overlap, sunk);
    if batch.header.bonds != 0 {
        error = error.max(stretch_of_bonds(inputs.step, batch, allowance));
    }
    error = error * inputs.step.stiffening;
    if initial_overlap.gt(zero).any() {
        inputs.accuracy.note_initial_overlap();
    }
    // Two passes do not converge for a violent blow at several points, and may leave a body with more energy.
    let is_driven_in = overlap.gt((size * STRUCK_TOLERANCES[0]).max(start_overlap) + initial_overlap);
    let is_violent = (two_loaded & travel.gt(size * VIOLENT_TRAVEL)) | (one_loaded & is_driven_in);
    // A light body that stops a heavy one against the floor is slow to let go again, and so throws it back.
    let weight = allowance.bodies * (2.0 * inputs.step.settings.gravity.norm() * inputs.step.duration);
    let explained = (batch.header.approach.load(simd) * CRUSHING[1] + weight) * inputs.step.stiffening;
    let is_crushed = travel.gt(size * CRUSHING[0]) & (total * batch.header.linear_response.load(simd)).gt(explained);
    // High friction at a corner presses the corner in, and two passes cannot take back a blow that holds itself up like that.
    let is_corner =
        (batch.points[0].mass.load(simd) * batch.header.linear_response.load(simd)).lt(zero.constant(CORNER_MASS));
    let anchors = batch.anchors.iter().take(batch.header.anchors.into());
    let friction =
        anchors.fold(zero, |sum, own| sum + own.mass.load(simd).gt(zero).keep(own.friction_coefficient.load(simd)));
    let may_jam = is_struck & is_corner & friction.gt(zero.constant(JAMMING_FRICTION));
    // A body that rolls and slews leaves its rows in every step, and sinks faster than their springs push it out.
    let is_sinking = start_overlap.gt(size * SINKING) & allowance.bodies.lt(zero.constant(MIN_RUBBLE as Real));
    // The recovery parts two bodies with no regard for a third, and would push a thin one as deep into the floor.
    let is_wedged = initial_overlap.gt(size * STRUCK_TOLERANCES[0]);
    let is_too_hard =
        (is_too_stiff | is_wedged | is_violent | is_crushed | may_jam | is_sinking) & allowance.is_small();
    let is_troubled = (error.gt(limit) | lands_flat | is_too_hard) & batch.points[0].mass.load(simd).gt(zero);

    if (is_troubled | is_struck).any() {
        let errors = (lands_flat | is_too_hard).select(zero.constant(Real::MAX), error / size).store();
        let (travels, overlaps) = ((travel / size).store(), overlap.store());
        for lane in is_troubled.lanes() {
            let left = Errors { overlap: overlaps[lane], ..Errors::default() };
            inputs.accuracy.note_error(inputs.contact_ends[edges[lane] as usize], errors[lane], &left);
        }
        for lane in (is_struck & !lands_flat).lanes() {
            inputs.accuracy.note_blow(inputs.contact_ends[edges[lane] as usize][0], travels[lane]);
        }
    }
    inputs.accuracy.note_left(&Errors { overlap: (!is_troubled).keep(overlap).greatest(), ..Errors::default() });
}

/// The part of a bond's stretch, in metres, that its load keeps there and that counts as an error.
#[inline(always)]
fn stretch_of_bonds<S: Isa>(step: &Step, batch: &Batch<'_, S>, allowance: WideAllowance<S>) -> Wide<S> {
    let (simd, zero) = (allowance.size.simd(), allowance.size.constant(0.0));
    let squared = |[u, v]: &[S::Lanes; 2]| u.load(simd) * u.load(simd) + v.load(simd) * v.load(simd);
    // Both are speeds: the one at which the spring pulls back, and the one at which the load would make it give way.
    let (mut most, give) = (zero, 1.0 / step.friction.mass_scale - 1.0);
    for anchor in batch.anchors.iter() {
        let response = anchor.mass.load(simd).inverse_or_zero() * give;
        most = most.max(squared(&anchor.bias).min(squared(&anchor.impulse) * response * response));
    }
    batch.header.is_bond(simd).keep(most.sqrt() * allowance.stretch_weight() / step.friction.bias_rate)
}

/// How much the gap at one of a batch's points has grown in the step.
#[inline(always)]
pub(super) fn rise<S: Isa>(simd: S, batch: &Batch<'_, S>, place: usize) -> Wide<S> {
    batch.points[place].separation.load(simd) - batch.points[place].start_separation.load(simd)
}

/// Where one or two of a manifold's four points have borne all its load while another rose, so that it may need a wider
/// [support](crate::support).
#[inline(always)]
pub(super) fn has_tipped<S: Isa>(simd: S, batch: &Batch<'_, S>) -> Mask<S> {
    let (zero, one) = (Wide::splat(simd, 0.0), Wide::splat(simd, 1.0));
    let Some(fourth) = batch.points.get(3) else { return Mask::splat(simd, false) };
    let (mut loaded, mut highest) = (zero, zero);
    for (place, point) in batch.points.iter().enumerate() {
        loaded += point.total.load(simd).gt(zero).keep(one);
        highest = highest.max(rise(simd, batch, place));
    }
    let size = WideAllowance::load(simd, &batch.header.allowance).size;
    fourth.mass.load(simd).gt(zero) & (loaded - 1.5).abs().lt(one) & highest.gt(size * TIPPING_RISE)
}
