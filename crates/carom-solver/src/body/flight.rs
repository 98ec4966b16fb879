//! The step of a group of bodies that nothing holds.

use bytemuck::Zeroable;
use carom_core::NONE;
use carom_simd::{LANES, Lanes, dispatch};

use super::{FreeMotion, InverseMass, Pack, SolvedBody, finish, load};
use crate::inputs::Inputs;

/// Takes them through the whole step, a pack at a time. They get the bits that they would among others.
pub(crate) fn fly(inputs: &Inputs<'_>, bodies: &[[u32; LANES]], solved_bodies: &mut [[SolvedBody; LANES]]) {
    let (step, mut velocity, mut free_motion, mut inverse_masses) =
        (inputs.step, [Pack::zeroed()], [FreeMotion::zeroed()], [[InverseMass::zeroed(); LANES]]);
    for (pack, solved) in bodies.chunks(1).zip(solved_bodies.chunks_mut(1)) {
        let mut delta_pose = [Pack::zeroed()];
        load(inputs, pack, &mut velocity, &mut free_motion, &mut inverse_masses);
        dispatch!(step.settings.simd, simd => {
            for lane in (0..LANES).take_while(|&lane| pack[0][lane] != NONE) {
                let zero = Lanes::ZERO.load(simd);
                let (mut now, mut moved) = (velocity[0][lane].load(simd), zero);
                for _ in 0..step.settings.substeps {
                    // Among others it would be given a warm start of zero, which turns a negative zero positive.
                    now = free_motion[0].applied(lane, now) + zero;
                    moved += now * step.h;
                }
                (velocity[0][lane], delta_pose[0][lane]) = (now.store(), moved.store());
            }
        });
        finish(inputs, pack, &velocity, &delta_pose, &inverse_masses, solved);
    }
}
