//! How a contact pushes back.

use carom_math::{Real, max};

use crate::{Material, MaterialFlags};

/// The coefficients of one contact patch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Response {
    /// Holds the patch at rest. It is never below the dynamic coefficient.
    pub static_friction: Real,
    /// Brakes the patch as it slides.
    pub dynamic_friction: Real,
    /// The arm at which the normal force resists rolling and spinning, in metres.
    pub rolling_resistance: Real,
    /// The share of the approach speed that a bounce gives back.
    pub restitution: Real,
    /// Of the spring at each point, in N/m, or in 1/s² for an acceleration spring. At 0 the contact is rigid.
    pub stiffness: Real,
    /// Of the damper beside that spring, in N·s/m or 1/s.
    pub damping: Real,
    /// The flags of either material.
    pub flags: MaterialFlags,
}

impl Response {
    /// The response of two materials to each other (rules M2 to M5, M30 and M31).
    #[inline]
    pub fn between(a: &Material, b: &Material) -> Self {
        let friction = a.friction_combine.max(b.friction_combine);
        let dynamic_friction = friction.combine(a.dynamic_friction, b.dynamic_friction);
        let flags = a.flags | b.flags;
        let spring = flags & (MaterialFlags::COMPLIANT_CONTACT | MaterialFlags::COMPLIANT_ACCELERATION_SPRING);
        let part = |material: &Material, value| {
            if !spring.is_empty() && material.flags.contains(spring) { value } else { 0.0 }
        };
        Self {
            static_friction: max(friction.combine(a.static_friction, b.static_friction), dynamic_friction),
            dynamic_friction,
            restitution: a.restitution_combine.max(b.restitution_combine).combine(a.restitution, b.restitution),
            rolling_resistance: friction.combine(a.rolling_resistance, b.rolling_resistance),
            stiffness: max(part(a, a.stiffness), part(b, b.stiffness)),
            damping: max(part(a, a.damping), part(b, b.damping)),
            flags,
        }
    }
}
