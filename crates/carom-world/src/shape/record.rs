//! What the world keeps of a shape, beside the pipeline's collider.

use carom_core::{InvalidValue, check};
use carom_geometry::MassProperties;
use carom_math::{Pose, Real};
use carom_pipeline::Collider;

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
    pub(crate) fn mass(&self, collider: &Collider) -> MassProperties {
        let mass = collider.geometry.mass_properties(self.density);
        let is_massless = collider.trigger || self.density == 0.0 || mass == MassProperties::ZERO;
        if is_massless { MassProperties::ZERO } else { mass.moved(&self.pose) }
    }
}

pub(crate) fn checked_density(density: Real) -> Result<Real, InvalidValue> {
    check::non_negative("a density", density)
}
