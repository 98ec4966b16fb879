//! What the world keeps of a shape, beside the pipeline's collider.

use carom_core::{InvalidValue, check};
use carom_geometry::MassProperties;
use carom_math::{Pose, Real};
use carom_pipeline::Collider;

use crate::body::inertia::ShapeMass;

#[derive(Clone, Copy, Debug)]
pub(crate) struct ShapeRecord {
    /// In the body's own frame, as the user gave it. The collider's pose is derived from it when the centre of mass
    /// moves.
    pub(crate) pose: Pose,
    /// In kg/m³.
    pub(crate) density: Real,
}

impl ShapeRecord {
    /// What the shape adds to its body's mass, in the body's own frame.
    pub(crate) fn mass(&self, collider: &Collider) -> ShapeMass {
        let at = |density: Real| {
            let mass = collider.geometry.mass_properties(density);
            if collider.trigger || density == 0.0 || mass == MassProperties::ZERO {
                MassProperties::ZERO
            } else {
                mass.moved(&self.pose)
            }
        };
        // Volumes count only where every density is zero.
        ShapeMass { by_density: at(self.density), by_volume: at(Real::from(self.density == 0.0)) }
    }
}

pub(crate) fn checked_density(density: Real) -> Result<Real, InvalidValue> {
    check::non_negative("a density", density)
}
