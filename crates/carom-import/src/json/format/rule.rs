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
    pub(in crate::json) between: [Reference; 2],
    pub(in crate::json) flags: Option<FlagList<PairFlags>>,
    action: Option<FilterAction>,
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
    ignore: bool,
    static_friction: Option<Real>,
    dynamic_friction: Option<Real>,
    rolling_resistance: Option<Real>,
    restitution: Option<Real>,
    stiffness: Option<Real>,
    damping: Option<Real>,
    max_impulse: Option<Real>,
    target_velocity: Option<Vector>,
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
