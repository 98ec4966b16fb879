//! From rows to the bodies' new states.

use carom_core::check::MAX_LENGTH;
use carom_math::Real;
use carom_simd::{LANES, Lanes, Simd, WideRotation, dispatch, each_lane, rows_to_keep};

use super::load::{Given, indices};
use super::{Mobility, Outcome, Pack, Twist, WideMobility, gyroscopic};
use crate::LockedAxes;
use crate::group::Inputs;
use crate::settings::Step;

pub(crate) fn finish(
    inputs: &Inputs<'_>,
    bodies: &[[u32; LANES]],
    velocity: &[Pack],
    travel: &[Pack],
    mobility: &[[Mobility; LANES]],
    outcomes: &mut [[Outcome; LANES]],
) {
    dispatch!(inputs.step.settings.simd, simd => {
        for (index, pack) in bodies.iter().enumerate() {
            outcomes[index] = finish_pack(
                inputs.step,
                &Given::gather(simd, inputs, &indices(pack)),
                Twist::gather(simd, each_lane!(lane => &velocity[index][lane].0)),
                Twist::gather(simd, each_lane!(lane => &travel[index][lane].0)),
                &WideMobility::gather(simd, each_lane!(lane => &mobility[index][lane])),
            );
        }
    });
}

#[inline(always)]
fn finish_pack<S: Simd>(
    step: &Step,
    given: &Given<S>,
    velocity: Twist<S>,
    travel: Twist<S>,
    mobility: &WideMobility<S>,
) -> [Outcome; LANES] {
    let zero = given.reach.constant(0.0);
    let (position, turn) = (given.position + travel.linear, mobility.root.times(travel.angular));
    let rotation = WideRotation::about(turn).after(given.rotation).normalized();
    let spin = gyroscopic::second_half(velocity.angular, given.precession, step.duration).scaled(given.inverse_root);
    let angular =
        mobility.root.times(velocity.angular).where_else(given.is_locked(LockedAxes::ANGULAR), rotation.rotate(spin));

    let (speed, turning) = (velocity.linear.squared().sqrt(), angular.squared().sqrt());
    let mean_speed = (travel.linear.squared().sqrt() + given.reach * turn.squared().sqrt()) * (1.0 / step.duration);
    let max_point_speed = (speed + given.reach * turning).max(mean_speed);
    let most = zero.constant(MAX_LENGTH);
    let inside = position.x.abs().le(most) & position.y.abs().le(most) & position.z.abs().le(most);
    let sound = inside & mobility.sound.gt(zero) & rotation.scalar.abs().le(most);
    let fastest = sound.select(speed + turning, zero.constant(Real::INFINITY));

    let (axis, cosine) = (rotation.vector, rotation.scalar);
    let placements =
        rows_to_keep(zero.simd(), [position.x, position.y, position.z, axis.x, axis.y, axis.z, cosine, zero]);
    let motions = Twist { linear: velocity.linear, angular }.rows_with(max_point_speed, fastest);
    each_lane!(lane => bytemuck::cast::<[Lanes; 2], Outcome>([placements[lane].store(), motions[lane].store()]))
}
