//! A shape as a saved world holds it.

use carom_core::{Handle, InvalidValue, MaterialId, SavedPose, check};
use carom_filter::FilterData;
use carom_geometry::{Geometry, GeometrySaver};
use carom_math::Real;
use carom_pipeline::{Collider, Offsets};
use serde::{Deserialize, Serialize};

use super::ShapeRecord;
use super::attach::checked_density;
use crate::{Error, World};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedShape {
    pub(crate) index: u32,
    /// Its number among the saved ones.
    geometry: u32,
    pose: SavedPose,
    density: Real,
    contact_offset: Real,
    rest_offset: Real,
    material: u32,
    triangle_materials: Option<Vec<u32>>,
    trigger: bool,
    filter_data: FilterData,
    user_data: u64,
}

impl World {
    pub(crate) fn save_shape(&self, index: u32, geometries: &mut GeometrySaver) -> SavedShape {
        let (collider, ShapeRecord { pose, density }) = (self.pipeline.collider(index), self.shapes[index as usize]);
        SavedShape {
            index,
            geometry: geometries.add(&collider.geometry),
            pose: pose.into(),
            density,
            contact_offset: collider.offsets.contact(),
            rest_offset: collider.offsets.rest(),
            material: collider.material,
            triangle_materials: collider.triangle_materials.as_deref().map(<[u32]>::to_vec),
            trigger: collider.trigger,
            filter_data: collider.filter_data,
            user_data: collider.user_data,
        }
    }

    /// Its index must be a live one that has not been loaded.
    pub(crate) fn load_shape(&mut self, body: u32, saved: &SavedShape, geometries: &[Geometry]) -> Result<(), Error> {
        let geometry =
            geometries.get(saved.geometry as usize).ok_or(InvalidValue::Inconsistent("a shape has no geometry"))?;
        let (owner, material) = (&self.bodies.records[body as usize], |&index: &u32| MaterialId::from_parts(index, 0));
        let record = ShapeRecord { pose: saved.pose.checked()?, density: checked_density(saved.density)? };

        let mut collider = Collider::new(body, geometry.clone());
        (collider.local, collider.trigger) = (owner.anchor().inv_mul(&record.pose), saved.trigger);
        collider.offsets = Offsets::new(saved.contact_offset, saved.rest_offset)?;
        collider.material = self.material_index(material(&saved.material))?;
        let of_triangles = saved.triangle_materials.as_ref().map(|all| self.material_indices(all.iter().map(material)));
        collider.triangle_materials = of_triangles.transpose()?;
        (collider.filter_data, collider.user_data) = (saved.filter_data, saved.user_data);
        let is_hollow = matches!(geometry, Geometry::Mesh(_)) && owner.kind == carom_core::BodyKind::Dynamic;
        check::that(!is_hollow, "a dynamic body's mesh has no pieces")?;
        // Suiting it would scale a plane's normal again.
        collider.clone().suit(owner.kind)?;

        self.shapes.resize(self.pipeline.shapes().span(), record);
        self.shapes[saved.index as usize] = record;
        let id = self.pipeline.shapes().handle(saved.index);
        self.pipeline.put_collider(id, collider, &self.bodies.placements[body as usize]);
        Ok(())
    }
}
