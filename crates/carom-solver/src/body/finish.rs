//! From rows to the bodies' new states.

use carom_core::check::MAX_LENGTH;
use carom_math::Real;
use carom_simd::{LANES, Lanes, Simd, WidePlacement, WideRotation, dispatch, each_lane};

use super::load::{BodyInputs, indices};
use super::{InverseMass, Pack, SolvedBody, SpatialVector, WideInverseMass, gyroscopic};
use crate::inputs::Inputs;
use crate::mass::LockedAxes;
use crate::step::Step;
use crate::tuning::FREE_TURN_TOLERANCE;

pub(crate) fn finish(
    inputs: &Inputs<'_>,
    bodies: &[[u32; LANES]],
    velocity: &[Pack],
    delta_pose: &[Pack],
    inverse_masses: &[[InverseMass; LANES]],
    solved_bodies: &mut [[SolvedBody; LANES]],
) {
    dispatch!(inputs.step.settings.simd, simd => {
        for (index, pack) in bodies.iter().enumerate() {
            solved_bodies[index] = finish_pack(
                inputs.step,
                &BodyInputs::gather(simd, inputs, &indices(pack)),
                SpatialVector::gather(simd, each_lane!(lane => &velocity[index][lane].0)),
                SpatialVector::gather(simd, each_lane!(lane => &delta_pose[index][lane].0)),
                &WideInverseMass::gather(simd, each_lane!(lane => &inverse_masses[index][lane])),
            );
        }
    });
}

#[inline(always)]
fn finish_pack<S: Simd>(
    step: &Step,
    body: &BodyInputs<S>,
    velocity: SpatialVector<S>,
    delta_pose: SpatialVector<S>,
    inverse_masses: &WideInverseMass<S>,
) -> [SolvedBody; LANES] {
    let zero = body.reach.constant(0.0);
    let (placement, turn) =
        (body.placement.moved(delta_pose.linear), inverse_masses.sqrt_inverse_inertia.times(delta_pose.angular));
    let mut rotation = WideRotation::about(turn).after(body.placement.rotation);
    let middle = velocity.angular * body.damping_factors(step)[1].sqrt();
    let end = gyroscopic::second_half(middle, body.precession, step.duration);
    let unsteadiness = (delta_pose.angular - velocity.angular * zero.constant(step.duration)).squared();
    let is_steady = unsteadiness.lt(delta_pose.angular.squared() * (FREE_TURN_TOLERANCE * FREE_TURN_TOLERANCE));
    let tumbles = is_steady & middle.cross(middle.scaled(body.precession)).squared().gt(zero);
    if tumbles.any() {
        let start = gyroscopic::second_half(middle, body.precession, -step.duration);
        let momenta = [(body.placement.rotation, start), (rotation, end)];
        let mended = gyroscopic::momentum_correction(momenta, body.inverse_sqrt_moments).after(rotation);
        rotation.vector = mended.vector.where_else(tumbles, rotation.vector);
        rotation.scalar = tumbles.select(mended.scalar, rotation.scalar);
    }
    let (rotation, spin) = (rotation.normalized(), end.scaled(body.inverse_sqrt_moments));
    let angular = inverse_masses
        .sqrt_inverse_inertia
        .times(velocity.angular)
        .where_else(body.is_locked(LockedAxes::ANGULAR), rotation.rotate(spin));

    let (speed, turning) = (velocity.linear.squared().sqrt(), angular.squared().sqrt());
    let mean_speed = (delta_pose.linear.squared().sqrt() + body.reach * turn.squared().sqrt()) * (1.0 / step.duration);
    let max_point_speed = (speed + body.reach * turning).max(mean_speed);
    let (most, position) = (zero.constant(MAX_LENGTH), placement.position);
    let inside = position.x.abs().le(most) & position.y.abs().le(most) & position.z.abs().le(most);
    let valid = inside & inverse_masses.valid.gt(zero) & rotation.scalar.abs().le(most);
    let speed_bound = valid.select(speed + turning, zero.constant(Real::INFINITY));

    let [fronts, backs] = WidePlacement { rotation, ..placement }.rows();
    let motions = SpatialVector { linear: velocity.linear, angular }.rows_with(max_point_speed, speed_bound);
    each_lane!(lane => bytemuck::cast::<[Lanes; 4], SolvedBody>([fronts[lane], backs[lane], motions[lane], Lanes::ZERO]))
}
