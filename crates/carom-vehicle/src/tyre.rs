//! The impulse of one tyre in a step, with its wheel's brake.
//!
//! A tyre's force is its load times its slip stiffness times its slip, up to the circle of friction. Slip is the tread's speed over the
//! ground, divided by the wheel's own. So the tyre is a damper that stiffens as the vehicle slows, and is rigid at rest. It is taken at
//! the end of the step, where that is stable.

use carom_math::Real;

/// Newton's method is all but exact in this many steps, since the function that it is given is nearly straight.
const NEWTON_STEPS: usize = 4;

/// One wheel on the ground. Each pair is forward, and to the left.
#[derive(Clone, Copy)]
pub(crate) struct Tyre {
    /// The speed of the hub over the ground if the tyre gave no impulse, in m/s.
    pub(crate) velocity: [Real; 2],
    /// What a unit impulse adds to that, and the slip that the tyre needs to give one.
    pub(crate) response: [Real; 2],
    pub(crate) compliance: [Real; 2],
    /// The speed of the rim if neither the tyre nor the brake acted, and what a unit impulse takes from that.
    pub(crate) rim_speed: Real,
    pub(crate) rim_response: Real,
    /// The most that the brake can give at the rim, and the most that friction can give, in N·s.
    pub(crate) max_brake: Real,
    pub(crate) max_friction: Real,
}

impl Tyre {
    /// The impulse on the vehicle, the speed that the rim ends with, and whether friction is at its limit.
    pub(crate) fn solve(&self) -> ([Real; 2], Real, bool) {
        let (locked, is_sliding) = self.impulse(0.0, 0.0);
        let needed = self.rim_speed / self.rim_response - locked[0];
        if needed.abs() <= self.max_brake {
            return (locked, 0.0, is_sliding);
        }
        let rim_speed = self.rim_speed - self.max_brake.copysign(needed) * self.rim_response;
        let (impulse, is_sliding) = self.impulse(rim_speed, self.rim_response);
        (impulse, rim_speed - impulse[0] * self.rim_response, is_sliding)
    }

    /// Past the circle, the same compliance is added along both axes until the impulse is on it. So a skid is resisted against its own
    /// direction. The inverse of the impulse's length is concave in that compliance, and Newton's method does not overshoot.
    fn impulse(&self, rim_speed: Real, rim_response: Real) -> ([Real; 2], bool) {
        if self.max_friction <= 0.0 {
            return ([0.0; 2], false);
        }
        let slip = [self.velocity[0] - rim_speed, self.velocity[1]].map(f64::from);
        let mut yields = [self.response[0] + self.compliance[0] + rim_response, self.response[1] + self.compliance[1]]
            .map(f64::from);
        let (most, mut impulse, mut is_sliding) = (f64::from(self.max_friction), [0.0; 2], false);
        for _ in 0..NEWTON_STEPS {
            let own = [0, 1].map(|axis| if yields[axis] > 0.0 { -slip[axis] / yields[axis] } else { 0.0 });
            let length = (own[0] * own[0] + own[1] * own[1]).sqrt();
            if length <= most {
                return (own.map(|part| part as Real), is_sliding);
            }
            let slope = [0, 1].map(|axis| if own[axis] != 0.0 { own[axis] * own[axis] / yields[axis] } else { 0.0 });
            let added = (length / most - 1.0) * length * length / (slope[0] + slope[1]);
            (yields, impulse, is_sliding) =
                (yields.map(|own| own + added), own.map(|part| (part * most / length) as Real), true);
        }
        (impulse, is_sliding)
    }
}
