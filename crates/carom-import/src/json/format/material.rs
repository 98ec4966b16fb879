//! The values of `materials`, and the response that a material or the pipeline may name.

use carom_core::{MaterialFlags, ResponseKind, Stick};
use carom_math::Real;
use serde::Deserialize;

use super::keywords;
use crate::error::{AtLine, Context, SceneError};
use crate::json::flags::FlagList;
use crate::model::{MaterialDef, PipelineDef};

keywords!(#[derive(Default)] CombineMode => carom_core::CombineMode { #[default] Average, Min, Multiply, Max });

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(super) enum Response {
    Materials,
    Friction,
    Penalty,
    Stick,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(super) struct Material {
    #[serde(default, rename = "$line")]
    line: u32,
    /// The coefficient of friction at rest. The default is 0.5.
    static_friction: Option<Real>,
    /// The coefficient of friction while sliding. The default is 0.5.
    dynamic_friction: Option<Real>,
    /// The arm at which the normal force resists rolling, in metres.
    rolling_resistance: Real,
    /// The share of the speed of approach that a bounce gives back, from 0 to 1.
    restitution: Real,
    /// How two materials' friction is combined.
    friction_combine: CombineMode,
    /// How two materials' restitution is combined.
    restitution_combine: CombineMode,
    /// Its whole set of flags. The default is IMPROVED_PATCH_FRICTION.
    flags: FlagList<MaterialFlags>,
    /// In N/m. It needs the flag COMPLIANT_CONTACT.
    stiffness: Real,
    /// In N·s/m. It needs the flag COMPLIANT_CONTACT.
    damping: Real,
    /// How its contacts push and grip, in place of the pipeline's choice.
    response: Option<Response>,
    /// For the response `friction`, its coefficient. The default is 0.8.
    mu: Option<Real>,
    /// For the response `stick`, whether it outlasts the touch. By default it does.
    keep_alive: Option<bool>,
}

impl Material {
    pub(super) fn into_model(self, subject: &str) -> Result<MaterialDef, SceneError> {
        let response = response_kind(self.response, self.mu, self.keep_alive).context(subject).at_line(self.line)?;
        let material = carom_core::Material::new()
            .static_friction(self.static_friction.unwrap_or(MaterialDef::DEFAULT_FRICTION))
            .dynamic_friction(self.dynamic_friction.unwrap_or(MaterialDef::DEFAULT_FRICTION))
            .rolling_resistance(self.rolling_resistance)
            .restitution(self.restitution)
            .friction_combine(self.friction_combine.into())
            .restitution_combine(self.restitution_combine.into())
            .compliant(self.stiffness, self.damping)
            .flags(self.flags.0);
        Ok(MaterialDef { line: self.line, material: response.map_or(material, |kind| material.response(kind)) })
    }
}

/// Combines the keys `response`, `mu` and `keep_alive`.
pub(super) fn response_kind(
    response: Option<Response>,
    mu: Option<Real>,
    keep_alive: Option<bool>,
) -> Result<Option<ResponseKind>, &'static str> {
    Ok(Some(match (response, mu, keep_alive) {
        (None, None, None) => return Ok(None),
        (Some(Response::Materials), None, None) => ResponseKind::Materials,
        (Some(Response::Friction), mu, None) => ResponseKind::Friction(mu.unwrap_or(PipelineDef::DEFAULT_MU)),
        (Some(Response::Penalty), None, None) => ResponseKind::Penalty,
        (Some(Response::Stick), None, Some(false)) => ResponseKind::Stick(Stick::WhileTouching),
        (Some(Response::Stick), None, _) => ResponseKind::Stick(Stick::ForGood),
        _ => return Err("`mu` is only for the `friction` response, and `keep_alive` only for `stick`"),
    }))
}
