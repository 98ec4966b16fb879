//! How a contact pushes back.

use bytemuck::{Pod, Zeroable};
use carom_math::{Real, max};

use crate::{Material, MaterialFlags};

/// The coefficients of one contact patch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Response {
    static_friction: Real,
    dynamic_friction: Real,
    restitution: Real,
    flags: u32,
}

impl Response {
    /// The response of two materials to each other (rules M2 to M5).
    #[inline]
    pub fn between(a: &Material, b: &Material) -> Self {
        let friction = a.friction_combine.max(b.friction_combine);
        let dynamic_friction = friction.combine(a.dynamic_friction, b.dynamic_friction);
        Self {
            static_friction: max(friction.combine(a.static_friction, b.static_friction), dynamic_friction),
            dynamic_friction,
            restitution: a.restitution_combine.max(b.restitution_combine).combine(a.restitution, b.restitution),
            flags: (a.flags | b.flags).bits().into(),
        }
    }

    /// The coefficient that holds the patch at rest. It is never below the dynamic one.
    #[inline]
    pub fn static_friction(&self) -> Real {
        self.static_friction
    }

    /// The coefficient that brakes the patch as it slides.
    #[inline]
    pub fn dynamic_friction(&self) -> Real {
        self.dynamic_friction
    }

    /// The share of the approach speed that a bounce gives back.
    #[inline]
    pub fn restitution(&self) -> Real {
        self.restitution
    }

    /// The flags of either material.
    #[inline]
    pub fn flags(&self) -> MaterialFlags {
        MaterialFlags::from_bits_truncate(self.flags as u16)
    }
}
