//! What couples joints, and what drives them through gears.

use super::joint::{Passive, passive_setters};

/// A fixed tendon: a length that is a weighted sum of the positions of hinges and slides.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Tendon {
    /// Unique among the tendons.
    pub name: String,
    /// Each joint's name and weight.
    pub terms: Vec<(String, f64)>,
    /// Its limits, spring, damper and friction.
    pub passive: Passive,
}

impl Tendon {
    /// One that nothing acts on.
    pub fn new<Name: Into<String>>(name: impl Into<String>, terms: impl IntoIterator<Item = (Name, f64)>) -> Self {
        let terms = terms.into_iter().map(|(joint, weight)| (joint.into(), weight)).collect();
        Self { name: name.into(), terms, passive: Passive::default() }
    }

    /// One that holds a joint at `multiplier` times its leader's position, plus `offset`. It has the follower's name.
    pub fn mimic(follower: &str, leader: &str, multiplier: f64, offset: f64) -> Self {
        Self::new(follower, [(follower, 1.0), (leader, -multiplier)]).limits(offset, offset)
    }

    passive_setters!();
}

/// What an actuator pulls on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Transmission {
    /// The hinge or the slide of this name.
    Joint(String),
    /// The tendon of this name.
    Tendon(String),
}

/// Turns a control into a force, as MuJoCo's actuators without dynamics do.
///
/// Its length is `gear` times the position that it drives. Its force is `gain` × control + `bias[0]` + `bias[1]` × length +
/// `bias[2]` × the rate of that length, and the joint gets `gear` times that.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Actuator {
    /// Unique among the actuators.
    pub name: String,
    /// What it drives.
    pub transmission: Transmission,
    /// The ratio of its gears.
    pub gear: f64,
    /// Its force for each unit of control.
    pub gain: f64,
    /// The rest of its force. The second and the third must not be positive.
    pub bias: [f64; 3],
    /// The control is held within this.
    pub control_range: [f64; 2],
    /// Its force, before the gears, is held within this.
    pub force_range: [f64; 2],
}

impl Actuator {
    /// One whose force is its control.
    pub fn motor(name: impl Into<String>, transmission: Transmission) -> Self {
        let all = [f64::NEG_INFINITY, f64::INFINITY];
        Self {
            name: name.into(),
            transmission,
            gear: 1.0,
            gain: 1.0,
            bias: [0.0; 3],
            control_range: all,
            force_range: all,
        }
    }

    /// One whose control is the length that it is to have.
    pub fn servo(name: impl Into<String>, transmission: Transmission, stiffness: f64, damping: f64) -> Self {
        Self { gain: stiffness, bias: [0.0, -stiffness, -damping], ..Self::motor(name, transmission) }
    }

    /// Sets the ratio of its gears.
    pub fn gear(self, gear: f64) -> Self {
        Self { gear, ..self }
    }

    /// Sets the range that the control is held within.
    pub fn control_range(self, lower: f64, upper: f64) -> Self {
        Self { control_range: [lower, upper], ..self }
    }

    /// Sets the range that its force is held within.
    pub fn force_range(self, lower: f64, upper: f64) -> Self {
        Self { force_range: [lower, upper], ..self }
    }
}
