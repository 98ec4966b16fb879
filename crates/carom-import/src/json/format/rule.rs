//! The items of `filter`.

use carom_filter::{PairFlags, Verdict};
use carom_math::Real;
use serde::Deserialize;

use crate::error::SceneError;
use crate::json::flags::FlagList;
use crate::json::located::Reference;
use crate::model::{ModifyDef, RuleDef, Vector};

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(in crate::json) struct Rule {
    #[serde(default, rename = "$line")]
    pub(in crate::json) line: u32,
    /// Two selectors, in either order: `*`, or the name of a shape, a body or a layer.
    pub(in crate::json) between: [Reference; 2],
    /// All of the pair's flags.
    pub(in crate::json) flags: Option<FlagList<PairFlags>>,
    /// In place of flags: drop the pair. One that is only suppressed is filtered again after an edit.
    action: Option<FilterAction>,
    /// What is done to each point of a pair that has MODIFY_CONTACTS.
    pub(in crate::json) modify: Option<Modify>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
enum FilterAction {
    Kill,
    Suppress,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(in crate::json) struct Modify {
    /// Whether the solver leaves the point out.
    ignore: bool,
    /// The coefficient of friction at rest.
    static_friction: Option<Real>,
    /// The coefficient of friction while sliding.
    dynamic_friction: Option<Real>,
    /// In metres.
    rolling_resistance: Option<Real>,
    /// From 0 to 1.
    restitution: Option<Real>,
    /// In N/m.
    stiffness: Option<Real>,
    /// In N·s/m.
    damping: Option<Real>,
    /// The most that a point gives in a step, in N·s.
    max_impulse: Option<Real>,
    /// The world velocity of the first selector's surface, in m/s.
    target_velocity: Option<Vector>,
    /// A world direction. A point is kept only if it pushes the second selector's shape within 45° of it.
    one_way: Option<Vector>,
}

impl Rule {
    pub(super) fn into_model(self) -> Result<RuleDef, SceneError> {
        let verdict = match self.action {
            Some(FilterAction::Kill) => Some(Verdict::kill()),
            Some(FilterAction::Suppress) => Some(Verdict::suppress()),
            None => self.flags.map(|flags| flags.0.into()),
        };
        let between = self.between.map(|selector| selector.0);
        let rule = RuleDef { line: self.line, between, verdict, modify: self.modify.map(Modify::into_model) };
        if self.action.is_some() && self.flags.is_some() {
            return Err(SceneError::invalid_in(rule.subject(), "give `flags` or `action`, not both").at_line(rule.line));
        }
        Ok(rule)
    }
}

impl Modify {
    fn into_model(self) -> ModifyDef {
        ModifyDef {
            ignore: self.ignore,
            static_friction: self.static_friction,
            dynamic_friction: self.dynamic_friction,
            rolling_resistance: self.rolling_resistance,
            restitution: self.restitution,
            stiffness: self.stiffness,
            damping: self.damping,
            max_impulse: self.max_impulse,
            target_velocity: self.target_velocity,
            one_way: self.one_way,
        }
    }
}
