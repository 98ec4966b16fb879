//! What a surface is made of.

use carom_math::{Real, max, min};
use serde::{Deserialize, Serialize};

use crate::{InvalidValue, ResponseKind, check};

/// How a coefficient of two materials becomes one. When they name different modes, the later in this list wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CombineMode {
    /// (a + b) / 2.
    #[default]
    Average,
    /// The lesser.
    Min,
    /// a × b.
    Multiply,
    /// The greater.
    Max,
}

impl CombineMode {
    /// Combines two coefficients.
    #[inline]
    pub fn combine(self, a: Real, b: Real) -> Real {
        match self {
            Self::Average => 0.5 * (a + b),
            Self::Min => min(a, b),
            Self::Multiply => a * b,
            Self::Max => max(a, b),
        }
    }
}

bitflags::bitflags! {
    /// Switches on a material, with PhysX's values. A pair has a flag if either of its materials has it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct MaterialFlags: u16 {
        /// No friction, whatever the coefficients say.
        const DISABLE_FRICTION = 1;
        /// Anchors forget their error after each step, so a held body may creep.
        const DISABLE_STRONG_FRICTION = 2;
        /// A patch's anchors share its load, which gives Coulomb's law. Without it each bears the whole load, which
        /// doubles the friction of a face, as in older PhysX.
        const IMPROVED_PATCH_FRICTION = 4;
        /// Each point is a spring and a damper, and restitution is ignored. It needs a stiffness.
        const COMPLIANT_CONTACT = 8;
        /// With `COMPLIANT_CONTACT`: the stiffness is in 1/s² and the damping in 1/s, so any mass sinks alike.
        const COMPLIANT_ACCELERATION_SPRING = 16;
    }
}

impl Default for MaterialFlags {
    fn default() -> Self {
        Self::IMPROVED_PATCH_FRICTION
    }
}

/// The friction, bounce and compliance of a surface. Its values are checked when it is given to a world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Material {
    pub(crate) static_friction: Real,
    pub(crate) dynamic_friction: Real,
    pub(crate) rolling_resistance: Real,
    pub(crate) restitution: Real,
    pub(crate) stiffness: Real,
    pub(crate) damping: Real,
    pub(crate) friction_combine: CombineMode,
    pub(crate) restitution_combine: CombineMode,
    pub(crate) flags: MaterialFlags,
    pub(crate) response: Option<ResponseKind>,
}

impl Material {
    /// The greatest coefficient of friction. It grips like a weld, and keeps products of coefficients finite.
    pub const MAX_FRICTION: Real = 1e6;

    /// The greatest stiffness, in N/m, and damping, in N·s/m.
    pub const MAX_STIFFNESS: Real = 1e18;

    /// Friction 0.5 and no bounce, both combined by their average.
    pub fn new() -> Self {
        Self {
            static_friction: 0.5,
            dynamic_friction: 0.5,
            rolling_resistance: 0.0,
            restitution: 0.0,
            stiffness: 0.0,
            damping: 0.0,
            friction_combine: CombineMode::Average,
            restitution_combine: CombineMode::Average,
            flags: MaterialFlags::default(),
            response: None,
        }
    }

    /// Sets both coefficients of friction.
    pub fn friction(self, coefficient: Real) -> Self {
        self.static_friction(coefficient).dynamic_friction(coefficient)
    }

    /// Sets the coefficient that holds a surface at rest.
    pub fn static_friction(self, static_friction: Real) -> Self {
        Self { static_friction, ..self }
    }

    /// Sets the coefficient that brakes a sliding surface.
    pub fn dynamic_friction(self, dynamic_friction: Real) -> Self {
        Self { dynamic_friction, ..self }
    }

    /// Sets the arm, in metres, at which the normal force resists rolling and spinning. It combines as friction does.
    ///
    /// A solid ball of radius r that rolls on the level slows at 5/7 of g × `arm` / r.
    pub fn rolling_resistance(self, arm: Real) -> Self {
        Self { rolling_resistance: arm, ..self }
    }

    /// Makes each point a spring, in N/m, beside a damper, in N·s/m: it sets both, and adds `COMPLIANT_CONTACT`.
    pub fn compliant(self, stiffness: Real, damping: Real) -> Self {
        Self { stiffness, damping, flags: self.flags | MaterialFlags::COMPLIANT_CONTACT, ..self }
    }

    /// Sets the share of the approach speed that a bounce gives back, from 0 to 1.
    pub fn restitution(self, restitution: Real) -> Self {
        Self { restitution, ..self }
    }

    /// Sets how both coefficients of friction combine with another material's.
    pub fn friction_combine(self, friction_combine: CombineMode) -> Self {
        Self { friction_combine, ..self }
    }

    /// Sets how restitution combines with another material's.
    pub fn restitution_combine(self, restitution_combine: CombineMode) -> Self {
        Self { restitution_combine, ..self }
    }

    /// Replaces the whole set of flags. Taking `COMPLIANT_CONTACT` away leaves a spring idle, with a warning.
    pub fn flags(self, flags: MaterialFlags) -> Self {
        Self { flags, ..self }
    }

    /// Asks for a response of its own, in place of the contact manager's.
    pub fn response(self, kind: ResponseKind) -> Self {
        Self { response: Some(kind), ..self }
    }

    /// The coefficient that holds a surface at rest.
    pub fn get_static_friction(&self) -> Real {
        self.static_friction
    }

    /// The coefficient that brakes a sliding surface.
    pub fn get_dynamic_friction(&self) -> Real {
        self.dynamic_friction
    }

    /// The arm of rolling resistance, in metres.
    pub fn get_rolling_resistance(&self) -> Real {
        self.rolling_resistance
    }

    /// The share of the approach speed that a bounce gives back.
    pub fn get_restitution(&self) -> Real {
        self.restitution
    }

    /// The stiffness of each contact point, in N/m.
    pub fn get_stiffness(&self) -> Real {
        self.stiffness
    }

    /// The damping of each contact point, in N·s/m.
    pub fn get_damping(&self) -> Real {
        self.damping
    }

    /// How friction combines.
    pub fn get_friction_combine(&self) -> CombineMode {
        self.friction_combine
    }

    /// How restitution combines.
    pub fn get_restitution_combine(&self) -> CombineMode {
        self.restitution_combine
    }

    /// The flags.
    pub fn get_flags(&self) -> MaterialFlags {
        self.flags
    }

    /// Its own response, if it has one.
    pub fn get_response(&self) -> Option<ResponseKind> {
        self.response
    }

    /// Whether it has a stiffness or a damping that does nothing, for want of `COMPLIANT_CONTACT`.
    #[inline]
    #[doc(hidden)]
    pub fn has_idle_spring(&self) -> bool {
        (self.stiffness > 0.0 || self.damping > 0.0) && !self.flags.contains(MaterialFlags::COMPLIANT_CONTACT)
    }

    /// Checks every value.
    ///
    /// # Errors
    /// If one is not finite or is out of its range.
    pub fn validate(&self) -> Result<(), InvalidValue> {
        check::within("static friction", self.static_friction, 0.0, Self::MAX_FRICTION)?;
        check::within("dynamic friction", self.dynamic_friction, 0.0, Self::MAX_FRICTION)?;
        check::within("restitution", self.restitution, 0.0, 1.0)?;
        check::within("rolling resistance", self.rolling_resistance, 0.0, check::MAX_LENGTH)?;
        check::within("stiffness", self.stiffness, 0.0, Self::MAX_STIFFNESS)?;
        check::within("damping", self.damping, 0.0, Self::MAX_STIFFNESS)?;
        self.response.map(ResponseKind::validated).transpose()?;
        let compliant = self.flags.contains(MaterialFlags::COMPLIANT_CONTACT);
        if compliant && self.stiffness == 0.0 {
            return Err(InvalidValue::Inconsistent("COMPLIANT_CONTACT needs a stiffness above zero"));
        }
        if !compliant && self.flags.contains(MaterialFlags::COMPLIANT_ACCELERATION_SPRING) {
            return Err(InvalidValue::Inconsistent("COMPLIANT_ACCELERATION_SPRING needs COMPLIANT_CONTACT"));
        }
        if MaterialFlags::from_bits(self.flags.bits()).is_none() {
            return Err(InvalidValue::Inconsistent("the material's flags hold a bit that is not a flag"));
        }
        Ok(())
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::new()
    }
}
