//! A scene's materials.

use std::collections::BTreeMap;

use carom_core::{CombineMode, Material, MaterialFlags, MaterialId};
use carom_math::Real;
use carom_world::World;
use serde::Deserialize;

use crate::SceneError;
use crate::error::{At, OnLine};
use crate::format::{FlagList, Name};
use crate::json::Word;
use crate::pipeline::{ResponseKeys, ResponseName, response_kind};
use crate::text::unknown;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct MaterialEntry {
    #[serde(default, rename = "$line", skip_serializing)]
    pub(crate) line: u32,
    static_friction: Option<Real>,
    dynamic_friction: Option<Real>,
    rolling_resistance: Real,
    restitution: Real,
    #[cfg_attr(test, schemars(with = "crate::schema::Choice<CombineMode>"))]
    friction_combine: CombineMode,
    #[cfg_attr(test, schemars(with = "crate::schema::Choice<CombineMode>"))]
    restitution_combine: CombineMode,
    flags: FlagList<MaterialFlags>,
    stiffness: Real,
    damping: Real,
    response: Option<ResponseName>,
    mu: Option<Real>,
    keep_alive: Option<bool>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct SetMaterial {
    pub(crate) material: Word,
    pub(crate) to: MaterialEntry,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct TriangleMaterials {
    names: Vec<Word>,
    /// For each triangle, a place among those.
    indices: Vec<usize>,
}

impl MaterialEntry {
    /// The material of one of SOFA's collision models.
    pub(crate) fn of_model(
        line: u32,
        stiffness: Real,
        damping: Real,
        (response, mu, keep_alive): ResponseKeys,
    ) -> Self {
        let flags = FlagList(MaterialFlags::default() | MaterialFlags::COMPLIANT_CONTACT);
        Self { line, stiffness, damping, flags, response, mu, keep_alive, ..Self::default() }
    }

    pub(crate) fn build(&self, place: &str) -> Result<Material, SceneError> {
        let response = response_kind((self.response, self.mu, self.keep_alive));
        let response = response.map_err(|fault| SceneError::invalid(place, fault).on(self.line))?;
        let material = Material::new()
            .static_friction(self.static_friction.unwrap_or(0.5))
            .dynamic_friction(self.dynamic_friction.unwrap_or(0.5))
            .rolling_resistance(self.rolling_resistance)
            .restitution(self.restitution)
            .friction_combine(self.friction_combine)
            .restitution_combine(self.restitution_combine)
            .compliant(self.stiffness, self.damping)
            .flags(self.flags.0);
        let material = response.map_or(material, |kind| material.response(kind));
        material.validate().map(|()| material).at(place).on(self.line)
    }
}

pub(crate) struct Materials(BTreeMap<Name, MaterialId>);

impl Materials {
    pub(crate) fn add(entries: BTreeMap<Name, MaterialEntry>, world: &mut World) -> Result<Self, SceneError> {
        let added = entries.into_iter().map(|(name, entry)| {
            let place = format!("material {name:?}");
            Ok((name, world.add_material(entry.build(&place)?).at(&place)?))
        });
        added.collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn find(&self, name: &Word, place: impl Fn() -> String) -> Result<MaterialId, SceneError> {
        let missing = || SceneError::invalid(place(), unknown("material", name, self.0.keys())).on(name.line);
        self.0.get(&name.text).copied().ok_or_else(missing)
    }
}

impl TriangleMaterials {
    pub(crate) fn resolve(
        &self,
        materials: &Materials,
        place: impl Fn() -> String,
    ) -> Result<Vec<MaterialId>, SceneError> {
        let listed = self.names.iter().map(|name| materials.find(name, &place)).collect::<Result<Vec<_>, _>>()?;
        let each = self.indices.iter().enumerate().map(|(triangle, &index)| {
            let count = listed.len();
            let unlisted = || {
                SceneError::invalid(place(), format_args!("triangle {triangle} has material {index}, of {count} names"))
            };
            listed.get(index).copied().ok_or_else(unlisted)
        });
        each.collect()
    }
}
