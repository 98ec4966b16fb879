//! How a contact pushes back.

use carom_math::{Real, max, min};

use serde::{Deserialize, Serialize};

use crate::{InvalidValue, Material, MaterialFlags, check};

/// The stiffness that a penalty takes for a material that is not compliant, as in SOFA.
const PENALTY_STIFFNESS: Real = 10.0;

/// How long the pins of a sticking contact last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stick {
    /// Until they are removed. This is SOFA's `keepAlive`.
    ForGood,
    /// Until the touch is lost.
    WhileTouching,
}

/// A law for contacts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ResponseKind {
    /// The two materials are combined.
    #[default]
    Materials,
    /// Rigid, with no bounce and this coefficient of friction, whatever the materials' coefficients.
    Friction(Real),
    /// A spring with no friction, from the materials' stiffness and damping.
    Penalty,
    /// The points that touch are pinned together, unless a material has `DISABLE_FRICTION`.
    Stick(Stick),
}

impl ResponseKind {
    /// Itself, if its coefficient is in range.
    pub fn validated(self) -> Result<Self, InvalidValue> {
        if let Self::Friction(coefficient) = self {
            check::within("a response's friction", coefficient, 0.0, Material::MAX_FRICTION)?;
        }
        Ok(self)
    }

    /// The response of two materials, whose own choice wins over this one unless they disagree. `span` is the rest
    /// distance plus the radius of each shape that is a sphere or a capsule, in metres.
    #[inline]
    pub fn between(self, a: &Material, b: &Material, span: Real) -> Response {
        let kind = match (a.response, b.response) {
            (Some(first), Some(second)) if first != second => self,
            (first, second) => first.or(second).unwrap_or(self),
        };
        // A law says whether a contact is a spring. The materials still say how its friction works.
        let flags =
            (a.flags | b.flags) - MaterialFlags::COMPLIANT_CONTACT - MaterialFlags::COMPLIANT_ACCELERATION_SPRING;
        let rigid =
            |friction| Response { static_friction: friction, dynamic_friction: friction, flags, ..Response::default() };
        match kind {
            Self::Materials => Response::between(a, b),
            Self::Friction(coefficient) => rigid(coefficient),
            Self::Stick(_) if flags.contains(MaterialFlags::DISABLE_FRICTION) => rigid(0.0),
            Self::Stick(stick) => Response { stick: Some(stick), ..rigid(Material::MAX_FRICTION) },
            Self::Penalty => {
                let [(k1, lag1), (k2, lag2)] =
                    [a, b].map(|material| match material.flags.contains(MaterialFlags::COMPLIANT_CONTACT) {
                        true => (material.stiffness, material.damping / material.stiffness),
                        false => (PENALTY_STIFFNESS, 0.0),
                    });
                let bounded = |value| min(value, Material::MAX_STIFFNESS);
                let stiffness = max(bounded(k1 * k2 / if span > 0.0 { span } else { 1.0 }), Real::MIN_POSITIVE);
                let flags = MaterialFlags::COMPLIANT_CONTACT | MaterialFlags::DISABLE_FRICTION;
                Response { stiffness, damping: bounded(stiffness * max(lag1, lag2)), flags, ..Response::default() }
            }
        }
    }
}

/// The coefficients of one contact patch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    /// Whether a world pins the points that touch, and for how long.
    pub stick: Option<Stick>,
}

impl Response {
    /// With its static friction raised to the dynamic, if it is less.
    #[doc(hidden)]
    #[inline]
    pub fn with_static_at_least_dynamic(self) -> Self {
        Self { static_friction: carom_math::max(self.dynamic_friction, self.static_friction), ..self }
    }

    /// The response of two materials to each other.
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
            stick: None,
        }
    }

    /// Whether every number is within the range that a material could give it.
    #[inline]
    pub fn is_valid(&self) -> bool {
        let within = |value: Real, most: Real| (0.0..=most).contains(&value);
        let max_friction = Material::MAX_FRICTION * Material::MAX_FRICTION;
        within(self.static_friction, max_friction)
            & within(self.dynamic_friction, self.static_friction)
            & within(self.rolling_resistance, check::MAX_LENGTH * check::MAX_LENGTH)
            & within(self.restitution, 1.0)
            & within(self.stiffness, Material::MAX_STIFFNESS)
            & within(self.damping, Material::MAX_STIFFNESS)
    }
}
