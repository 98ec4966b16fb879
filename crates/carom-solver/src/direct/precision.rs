//! How exactly a system is solved.
//!
//! A stack at rest shows the least error, and is cheap to solve exactly, since each substep is like the last. Among bodies
//! that tumble, or in a large pile, nothing small can be seen, and the contacts change in every substep. So every
//! tolerance grows with the island's own.
//!
//! A heap that is slowly settling has no blows, yet its contacts keep changing between sticking and sliding. With a high
//! penalty, Newton's method takes many iterations to find which do what. So a system that has had to search like that is
//! solved a little more loosely in the next step, and one that has not a little more tightly.

use super::spatial::{max, min};
use crate::tuning::{
    CURVATURE_TOLERANCES, FINE_TOLERANCE, FRICTION_LIMIT_TOLERANCES, LOOSENING, LOOSENING_SPEED, MAX_LOOSENESS,
    MIN_PENALTY_RATIO, NEWTON_TOLERANCES, PENALTY_RATIO, SEARCHING_ITERATIONS, SPEED_TOLERANCES, YIELD_TOLERANCES,
};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Precision {
    /// The error in velocity that a solve may leave, as a fraction of what gravity or a force adds in a substep.
    pub(super) newton: f64,
    /// The speed at which a row may give way, in m/s.
    pub(super) yielding: f64,
    /// The part of that which is due to the island's coarser tolerance. No round is spent on a smaller change of speed.
    pub(super) negligible: f64,
    /// The fractions by which a limit of friction, and a joint's curvature, may be off.
    pub(super) friction_limit: f64,
    pub(super) curvature: f64,
    penalty_ratio: f64,
    looseness: f64,
}

impl Precision {
    /// For an island with this tolerance, and a system with this looseness whose thinnest body has this size.
    pub(super) fn new(tolerance: f64, looseness: f64, size: f64) -> Self {
        let factor = max(tolerance / f64::from(FINE_TOLERANCE), looseness);
        let loosened = |[least, most]: [f64; 2]| min(least * factor * factor, most);
        Self {
            newton: loosened(NEWTON_TOLERANCES),
            yielding: loosened(YIELD_TOLERANCES) * size,
            negligible: (loosened(YIELD_TOLERANCES) - YIELD_TOLERANCES[0]) * size,
            friction_limit: loosened(FRICTION_LIMIT_TOLERANCES),
            curvature: loosened(CURVATURE_TOLERANCES),
            penalty_ratio: PENALTY_RATIO / (factor * factor * factor),
            looseness,
        }
    }

    /// The looseness for the next step, after this many iterations of searching in each substep of this one.
    /// `speed` is the fastest body's, in thicknesses a second. A loose solve trembles, which only brisk motion hides.
    pub(super) fn next_looseness(&self, searching: f64, speed: f64) -> f64 {
        let [easy, hard, very_hard] = SEARCHING_ITERATIONS;
        let change = if searching > very_hard {
            LOOSENING[2]
        } else if searching > hard {
            LOOSENING[1]
        } else if searching < easy {
            LOOSENING[0]
        } else {
            1.0
        };
        max(min(self.looseness * change, min(speed / LOOSENING_SPEED, MAX_LOOSENESS)), 1.0)
    }

    /// The error in velocity that a solve may leave, among bodies of this `speed` that gain a `kick` in each substep.
    pub(super) fn speed_tolerance(&self, kick: f64, speed: f64) -> f64 {
        let [least, most] = SPEED_TOLERANCES;
        self.newton * kick + min(least * self.newton / NEWTON_TOLERANCES[0], most) * speed
    }

    /// Whether another round would make the rows give way less. Constraints that contradict each other yield however often they
    /// are solved.
    #[inline]
    pub(super) fn is_yielding(&self, yielded: f64, last: &mut f64) -> bool {
        (yielded - std::mem::replace(last, yielded)).abs() > 0.05 * yielded && yielded > self.yielding
    }

    /// The penalty on a row, in kg.
    pub(super) fn penalty(&self, total_mass: f64, heaviest: f64) -> f64 {
        max(self.penalty_ratio * total_mass, MIN_PENALTY_RATIO * heaviest)
    }
}
