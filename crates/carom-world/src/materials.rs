//! A world's materials. They are never removed, so a handle is its index.

use std::sync::Arc;

use carom_core::{Handle, Material, MaterialId};

use crate::error::Error;
use crate::world::World;

impl World {
    /// Adds a material for shapes to use.
    ///
    /// # Errors
    /// If one of its values is out of range.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId, Error> {
        self.ensure_not_poisoned()?;
        material.validate()?;
        self.materials.push(material);
        Ok(MaterialId::from_parts(self.materials.len() as u32 - 1, 0))
    }

    /// The material of every shape that names none. It starts as [`Material::new`].
    pub fn default_material(&self) -> MaterialId {
        MaterialId::from_parts(0, 0)
    }

    /// Every material, oldest first.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = MaterialId> + use<> {
        (0..self.materials.len() as u32).map(|index| MaterialId::from_parts(index, 0))
    }

    /// The values of a material.
    ///
    /// # Errors
    /// If it is not of this world.
    pub fn material(&self, id: MaterialId) -> Result<Material, Error> {
        Ok(self.materials[self.material_index(id)? as usize])
    }

    /// Replaces the values of a material. They act from the next step, on existing contacts too, whose bodies wake.
    ///
    /// # Errors
    /// If it is not of this world, or a value is out of range.
    pub fn set_material(&mut self, id: MaterialId, material: Material) -> Result<(), Error> {
        self.ensure_not_poisoned()?;
        let index = self.material_index(id)?;
        material.validate()?;
        if std::mem::replace(&mut self.materials[index as usize], material) != material {
            self.edit_colliders().after_material_edit(index);
            self.wake_requested();
        }
        Ok(())
    }

    pub(crate) fn material_indices(&self, ids: impl IntoIterator<Item = MaterialId>) -> Result<Arc<[u32]>, Error> {
        ids.into_iter().map(|id| self.material_index(id)).collect()
    }

    pub(crate) fn material_index(&self, id: MaterialId) -> Result<u32, Error> {
        let known = (id.index() as usize) < self.materials.len() && id.generation() == 0;
        if known { Ok(id.index()) } else { Err(Error::NoSuchMaterial(id)) }
    }
}
