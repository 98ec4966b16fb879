//! Finds the small islands that are falling apart, such as a tower that has been knocked over.
//!
//! Their contacts keep changing between sticking, sliding and parting, so the direct solver takes hundreds of iterations a step, or
//! runs out of them. Shorter substeps hold such *rubble* to the same tolerance at a small part of the cost. Once it moves as one, the direct
//! solver has it again.

use carom_core::{DenseSet, NONE, Placement, Velocity};
use carom_math::{Real, max};

use super::accuracy::Accuracy;
use super::islands::Islands;
use crate::mass::Mass;
use crate::step::stiffening;
use crate::tuning::{FINE_TOLERANCE, HYSTERESIS, LOOSENING, MAX_HALVINGS, RUBBLE_SPEEDS, RUBBLE_TOLERANCE, TANGLE};

/// The greatest values in one island.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Signs {
    /// The iterative solver's, at the settings' own substeps.
    error: Real,
    /// Of one body against another that it touches, in thicknesses a second. A stack that is carried along has none.
    speed: Real,
    looseness: Real,
}

impl Signs {
    /// Calls `note` with the first body of each island that could be rubble, and the signs at each of its bodies and contacts.
    pub(super) fn read(
        (accuracy, islands): (&Accuracy, &Islands),
        (awake, masses): (&DenseSet, &[Mass]),
        (placements, velocities): (&[Placement], &[Velocity]),
        mut note: impl FnMut(u32, Self),
    ) {
        let mut is_any = false;
        for (place, &root) in islands.roots.iter().enumerate().filter(|(_, root)| islands.may_be_rubble(**root)) {
            let error = accuracy.excess[place] * accuracy.allowance([root, NONE]).tolerance;
            note(root, Self { error, speed: 0.0, looseness: accuracy.looseness[place] });
            is_any = true;
        }
        for ends in islands.contact_ends.iter().take_while(|_| is_any).filter(|ends| ends[1] != NONE) {
            let root = islands.roots[ends[0] as usize];
            if islands.may_be_rubble(root) {
                let [own, other] = ends.map(|end| awake.members()[end as usize] as usize);
                if velocities[own].is_zero() && velocities[other].is_zero() {
                    continue;
                }
                let carried = velocities[other].angular.cross(&placements[own].offset_from(&placements[other]));
                let slip = velocities[own].linear - velocities[other].linear - carried;
                let turning = (velocities[own].angular - velocities[other].angular).norm() * masses[own].motion.reach;
                note(root, Self { speed: (slip.norm() + turning) / accuracy.allowance(*ends).size, ..Self::default() });
            }
        }
    }

    pub(super) fn with(self, other: Self) -> Self {
        Self {
            error: max(self.error, other.error),
            speed: max(self.speed, other.speed),
            looseness: max(self.looseness, other.looseness),
        }
    }

    /// The halvings that an island of this size needs, if it is rubble. `is_held` says that it has lately had some.
    pub(super) fn halvings(&self, size: u32, tolerance: Real, is_held: bool) -> Option<u8> {
        // One step of a large island's fall would cost too much, so that does not wait for the direct solver to find it hard.
        let is_hard = self.looseness >= LOOSENING[1] as Real || size > TANGLE && self.speed > RUBBLE_SPEEDS[1];
        let is_rubble = self.speed > RUBBLE_SPEEDS[0] && (is_held || is_hard && self.error > tolerance);
        let is_enough = |&halvings: &u8| self.error * HYSTERESIS <= stiffening(1 << halvings) * FINE_TOLERANCE;
        let most = MAX_HALVINGS as u8;
        (is_rubble && self.is_mended_by(most, tolerance)).then(|| (0..most).find(is_enough).unwrap_or(most))
    }

    /// Whether so many halvings leave an error that cannot be seen while the bodies move.
    pub(super) fn is_mended_by(&self, halvings: u8, tolerance: Real) -> bool {
        self.speed > 0.0 && self.error <= stiffening(1 << halvings) * max(tolerance, RUBBLE_TOLERANCE)
    }
}
