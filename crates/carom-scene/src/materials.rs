//! A scene's materials.

use std::collections::BTreeMap;

use carom_core::{CombineMode, InvalidValue, Material, MaterialFlags, MaterialId};
use carom_math::Real;
use carom_world::World;
use serde::Deserialize;

use crate::SceneError;
use crate::error::At;
use crate::format::{FlagList, Name};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MaterialEntry {
    static_friction: Option<Real>,
    dynamic_friction: Option<Real>,
    rolling_resistance: Real,
    restitution: Real,
    friction_combine: CombineMode,
    restitution_combine: CombineMode,
    flags: FlagList<MaterialFlags>,
    stiffness: Real,
    damping: Real,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SetMaterial {
    pub(crate) material: Name,
    pub(crate) to: MaterialEntry,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TriangleMaterials {
    names: Vec<Name>,
    /// For each triangle, a place among those.
    indices: Vec<usize>,
}

impl MaterialEntry {
    pub(crate) fn build(&self) -> Result<Material, InvalidValue> {
        let material = Material::new()
            .static_friction(self.static_friction.unwrap_or(0.5))
            .dynamic_friction(self.dynamic_friction.unwrap_or(0.5))
            .rolling_resistance(self.rolling_resistance)
            .restitution(self.restitution)
            .friction_combine(self.friction_combine)
            .restitution_combine(self.restitution_combine)
            .compliant(self.stiffness, self.damping)
            .flags(self.flags.0);
        material.validate().map(|()| material)
    }
}

pub(crate) struct Materials(BTreeMap<Name, MaterialId>);

impl Materials {
    pub(crate) fn add(entries: BTreeMap<Name, MaterialEntry>, world: &mut World) -> Result<Self, SceneError> {
        let added = entries.into_iter().map(|(name, entry)| {
            let place = format!("material {name:?}");
            Ok((name, world.add_material(entry.build().at(&place)?).at(&place)?))
        });
        added.collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn find(&self, name: &str, place: impl Fn() -> String) -> Result<MaterialId, SceneError> {
        self.0
            .get(name)
            .copied()
            .ok_or_else(|| SceneError::invalid(place(), format_args!("no material is named {name:?}")))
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
