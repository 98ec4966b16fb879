//! One material of the engine's for each pair of friction and restitution.

use std::collections::{BTreeMap, BTreeSet};

use carom::{MaterialId, World};

use crate::collider::{Friction, Restitution};

/// Fewer materials than this are not worth a look at every shape.
const MIN_COLLECTED: usize = 256;

#[derive(Clone, Debug, Default)]
pub(crate) struct Materials {
    /// By the bits of the two numbers.
    known: BTreeMap<[Option<u32>; 2], MaterialId>,
    /// The engine never removes a material, so a friction that changes in every step must use old ones again.
    unused: Vec<MaterialId>,
    collect_at: usize,
}

impl Materials {
    pub(crate) fn find(
        &mut self,
        world: &mut World,
        (friction, restitution): (Option<Friction>, Option<Restitution>),
    ) -> Result<MaterialId, carom::Error> {
        let key = [friction.map(|own| own.0.to_bits()), restitution.map(|own| own.0.to_bits())];
        if let Some(id) = self.known.get(&key).copied().or((key == [None; 2]).then(|| world.default_material())) {
            return Ok(id);
        }
        let material = world.material(world.default_material())?;
        let material = friction.map_or(material, |own| material.friction(own.0));
        let material = restitution.map_or(material, |own| material.restitution(own.0));
        material.validate()?;
        if self.unused.is_empty() && self.known.len() >= self.collect_at.max(MIN_COLLECTED) {
            self.collect(world);
        }
        let id = match self.unused.pop() {
            Some(id) => world.set_material(id, material).map(|()| id)?,
            None => world.add_material(material)?,
        };
        self.known.insert(key, id);
        Ok(id)
    }

    fn collect(&mut self, world: &World) {
        let shapes = world.bodies().flat_map(|body| body.shapes()).filter_map(|shape| world.shape(shape).ok());
        let used = BTreeSet::from_iter(shapes.map(|shape| shape.material()));
        self.unused.extend(self.known.extract_if(.., |_, id| !used.contains(id)).map(|own| own.1));
        self.collect_at = 2 * self.known.len();
    }
}
