//! Splits a body that has very many contacts, such as a laden tray, so that those can be solved side by side.
//!
//! Such a *hub* has too few colours, and its other contacts would each need a batch of their own. So they are shared among *copies*
//! of it, each with an equal part of its mass. After a pass over them the hub takes the copies' mean velocity, which keeps its
//! momentum. This is after Tonge, Benevolenski and Voroshilov, "Mass Splitting for Jitter-Free Parallel Rigid Body Simulation" (2012).

use std::ops::Range;

use carom_math::{Real, max, min};
use carom_simd::{FIELDS, Lanes};

use crate::body::InverseMass;
use crate::mass::Mass;

/// How readily a body gives way, in 1/kg.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InverseMasses {
    pub(super) at_centre: Real,
    /// It is more for a body that turns more easily than a uniform plate of its reach would.
    pub(super) of_a_hub: Real,
}

impl InverseMasses {
    #[inline]
    pub(crate) fn of(Mass { inertia, motion }: &Mass) -> Self {
        let scales = inertia.inverse_sqrt_moments;
        let middle = max(min(scales.x, scales.y), min(max(scales.x, scales.y), scales.z)) * motion.reach;
        // A square plate's moment about an axis in its plane is a sixth of its mass times the square of its reach.
        Self { at_centre: motion.inverse_mass, of_a_hub: max(middle * middle / 6.0, motion.inverse_mass) }
    }
}

/// Rows are those of the hub's group. The copies' come after all the bodies'.
#[derive(Clone, Debug)]
pub(crate) struct Hub {
    pub(super) group: u32,
    pub(super) row: usize,
    /// Their number is a power of four, so that it and its root scale a number without rounding.
    pub(super) copies: Range<usize>,
}

impl Hub {
    /// One more than the row of its last copy.
    pub(crate) fn end(&self) -> usize {
        self.copies.end
    }

    /// What a row is multiplied by for a copy. Its angular part is [scaled](crate::body) by the root of the inertia.
    fn scales(&self) -> [Real; FIELDS] {
        let angular = 1.0 / (self.copies.len() as Real).sqrt();
        [1.0, 1.0, 1.0, angular, angular, angular, 1.0, 1.0]
    }

    pub(crate) fn split_mass(&self, inverse_masses: &mut [InverseMass]) {
        let (count, mut copy) = (self.copies.len() as Real, inverse_masses[self.row]);
        let entries = bytemuck::cast_mut::<_, [Real; 2 * FIELDS]>(&mut copy);
        entries[..9].iter_mut().for_each(|of_inertia| *of_inertia *= count.sqrt());
        entries[9..12].iter_mut().for_each(|of_mass| *of_mass *= count);
        inverse_masses[self.copies.clone()].fill(copy);
    }

    /// Gives each copy the hub's row.
    pub(crate) fn spread(&self, rows: &mut [Lanes]) {
        let (own, scales) = (rows[self.row].0, self.scales());
        rows[self.copies.clone()].fill(Lanes(std::array::from_fn(|field| own[field] * scales[field])));
    }

    /// Adds the mean change in the copies' rows, since they were spread, to the hub's.
    pub(crate) fn merge(&self, rows: &mut [Lanes]) {
        let (own, scales, mut change) = (rows[self.row].0, self.scales(), [0.0; FIELDS]);
        for copy in &rows[self.copies.clone()] {
            (0..FIELDS).for_each(|field| change[field] += copy.0[field] - own[field] * scales[field]);
        }
        let count = self.copies.len() as Real;
        rows[self.row].0 = std::array::from_fn(|field| own[field] + change[field] / (count * scales[field]));
    }
}
