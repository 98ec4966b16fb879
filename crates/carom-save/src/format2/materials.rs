//! Materials, and the response that two of them give a contact.

use super::macros::{choices, flags, records};

records! {
    /// A material.
    #[derive(Copy)]
    pub struct Material {
        /// Its own coefficients.
        1 coefficients: Coefficients,
        /// How friction and rolling resistance combine with another material's.
        2 friction_combine: CombineMode,
        /// How restitution combines with another material's.
        3 restitution_combine: CombineMode,
        /// A law of its own, in place of the contact manager's.
        4 response: Option<ResponseKind> = None,
    }

    /// The coefficients of a material, or of a contact between two.
    #[derive(Copy)]
    pub struct Coefficients {
        /// Holds a surface at rest.
        1 static_friction: f32,
        /// Brakes a sliding surface.
        2 dynamic_friction: f32,
        /// The arm at which the normal force resists rolling, in metres.
        3 rolling_resistance: f32 = 0.0,
        /// The share of the approach speed that a bounce gives back.
        4 restitution: f32 = 0.0,
        /// Of a compliant contact's spring at each point, in N/m, or in 1/s² for an acceleration spring.
        5 stiffness: f32 = 0.0,
        /// Of the damper beside that spring, in N·s/m or 1/s.
        6 damping: f32 = 0.0,
        /// The switches.
        7 flags: MaterialFlags,
    }
}

choices! {
    /// How the coefficients of two materials become one.
    #[derive(Copy, Eq)]
    pub enum CombineMode {
        /// Their mean.
        1 Average,
        /// The lesser.
        2 Min,
        /// Their product.
        3 Multiply,
        /// The greater.
        4 Max,
    }

    /// A law for contacts.
    #[derive(Copy)]
    pub enum ResponseKind {
        /// The two materials are combined.
        1 Materials,
        /// Rigid, with this coefficient of friction.
        2 Friction(coefficient: f32),
        /// A spring with no friction.
        3 Penalty,
        /// The points that touch are pinned together.
        4 Stick(duration: Stick),
    }

    /// How long the pins of a sticking contact last.
    #[derive(Copy, Eq)]
    pub enum Stick {
        /// Until they are removed.
        1 ForGood,
        /// Until the touch is lost.
        2 WhileTouching,
    }
}

flags! {
    /// The engine's `MaterialFlags`, bit for bit.
    pub struct MaterialFlags: u16 {
        /// No friction.
        const DISABLE_FRICTION = 1;
        /// Friction anchors forget their error after each step.
        const DISABLE_STRONG_FRICTION = 2;
        /// A patch's anchors share its load.
        const IMPROVED_PATCH_FRICTION = 4;
        /// Each point is a spring and a damper.
        const COMPLIANT_CONTACT = 8;
        /// The spring gives an acceleration, whatever the mass.
        const COMPLIANT_ACCELERATION_SPRING = 16;
    }
}
