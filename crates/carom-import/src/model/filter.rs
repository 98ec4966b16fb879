//! The filter rules of a model.

use carom_filter::Verdict;
use carom_math::Real;

use super::{NameRef, Vector};

/// How some pairs of shapes collide and report.
#[derive(Clone, Debug)]
pub struct RuleDef {
    /// Its line.
    pub line: u32,
    /// Two selectors, which match in either order: [`ANY`](Self::ANY), or the name of a shape, a body or a layer.
    pub between: [NameRef; 2],
    /// With none, a pair keeps its default flags.
    pub verdict: Option<Verdict>,
    /// Applied if the pair has `MODIFY_CONTACTS`.
    pub modify: Option<ModifyDef>,
}

impl RuleDef {
    /// The selector that matches every shape.
    pub const ANY: &str = "*";

    /// How an error message refers to this rule.
    #[doc(hidden)]
    pub fn subject(&self) -> String {
        format!("the filter rule between {:?} and {:?}", self.between[0], self.between[1])
    }
}

/// The changes that a rule makes to each contact point. A value that is `None` is left as it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct ModifyDef {
    /// Whether the solver ignores the point.
    pub ignore: bool,
    /// The coefficient of friction at rest.
    pub static_friction: Option<Real>,
    /// The coefficient of friction while sliding.
    pub dynamic_friction: Option<Real>,
    /// In metres.
    pub rolling_resistance: Option<Real>,
    /// From 0 to 1.
    pub restitution: Option<Real>,
    /// In N/m.
    pub stiffness: Option<Real>,
    /// In N·s/m.
    pub damping: Option<Real>,
    /// In N·s.
    pub max_impulse: Option<Real>,
    /// The world velocity of the first selector's surface, in m/s.
    pub target_velocity: Option<Vector>,
    /// A world direction. A point is kept only if it pushes the second selector's shape within 45° of it.
    pub one_way: Option<Vector>,
}
