//! Keeps bodies to their greatest speeds.

use carom_core::BodyKind;
use carom_math::{Real, direction};

use crate::body::store::BodyStore;
use crate::world::World;

impl World {
    /// Before the solve, cancels the part of gravity and of the forces that would take a body past its greatest speed. Slowing it only
    /// afterwards would have it cover more ground than that speed allows.
    pub(super) fn hold_back_capped(&mut self, duration: Real) {
        let BodyStore { table, dynamics, forces, forced, capped, .. } = &mut self.bodies;
        for &body in capped.members().iter().filter(|&&body| table.info(body).awake) {
            let (own, moving) = (&dynamics[body as usize], direction(table.velocities[body as usize].linear));
            // A body at rest trembles in any direction, and must keep its weight.
            let Some(((along, speed), most)) =
                moving.zip(own.motion.max_speeds[0]).filter(|&((_, speed), most)| speed > 0.5 * most)
            else {
                continue;
            };
            let weight = self.settings.solver.gravity * (own.motion.gravity_scale * own.inertia.mass);
            let excess =
                along.dot(&(weight + forces[body as usize].linear)) - own.inertia.mass * (most - speed) / duration;
            if excess > 0.0 && table.info(body).kind == BodyKind::Dynamic {
                forces[body as usize].linear -= along * excess;
                forced.insert(body);
            }
        }
    }

    pub(super) fn cap_speeds(&mut self) {
        let BodyStore { table, dynamics, capped, .. } = &mut self.bodies;
        for &body in capped.members() {
            let old = table.velocities[body as usize];
            let new = dynamics[body as usize].motion.capped(old.linear, old.angular);
            if new != old && table.info(body).kind == BodyKind::Dynamic {
                table.velocities[body as usize] = new;
            }
        }
    }
}
