//! Adds a model's materials to a world, and finds them by name.

use std::collections::BTreeMap;
use std::fmt::Display;

use carom_core::{Material, MaterialId};
use carom_import::SceneError;
use carom_import::error::{AtLine, Context};
use carom_import::message::unknown;
use carom_import::model::{MaterialDef, Name, NameRef, TriangleMaterials};
use carom_world::World;

pub(super) struct Materials(BTreeMap<Name, MaterialId>);

pub(super) fn validated(def: MaterialDef, subject: impl Display) -> Result<Material, SceneError> {
    def.material.validate().map(|()| def.material).context(subject).at_line(def.line)
}

impl Materials {
    pub(super) fn add_all(defs: BTreeMap<Name, MaterialDef>, world: &mut World) -> Result<Self, SceneError> {
        let added = defs.into_iter().map(|(name, def)| {
            let subject = format!("material {name:?}");
            Ok((name, world.add_material(validated(def, &subject)?).context(&subject)?))
        });
        added.collect::<Result<_, _>>().map(Self)
    }

    /// `subject` is the part of the scene that uses the name.
    pub(super) fn find(&self, name: &NameRef, subject: impl Display) -> Result<MaterialId, SceneError> {
        let id = self.0.get(&name.name).copied().ok_or_else(|| unknown("material", name, self.0.keys()));
        id.context(subject).at_line(name.line)
    }

    /// The material of each triangle.
    pub(super) fn find_each(
        &self,
        def: &TriangleMaterials,
        subject: impl Display,
    ) -> Result<Vec<MaterialId>, SceneError> {
        let ids = def.names.iter().map(|name| self.find(name, &subject)).collect::<Result<Vec<_>, _>>()?;
        let each = def.indices.iter().enumerate().map(|(triangle, &index)| {
            ids.get(index)
                .copied()
                .ok_or_else(|| format!("triangle {triangle} has material {index}, of {} names", ids.len()))
        });
        each.collect::<Result<_, _>>().context(subject)
    }
}
