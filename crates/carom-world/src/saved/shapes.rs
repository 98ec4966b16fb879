//! Saving and loading one shape.

use carom_core::{BodyKind, Handle, InvalidValue, MaterialId, check};
use carom_filter::FilterData;
use carom_geometry::Geometry;
use carom_pipeline::{Collider, Offsets, SelfCollision};
use carom_save::format2 as file;

use super::common::{load_pose, save_pose};
use super::geometry::{GeometryList, OF_TEMPLATE};
use crate::error::Error;
use crate::shape::record::{ShapeRecord, checked_density};
use crate::world::World;

impl World {
    pub(super) fn geometries_by_shape(&self) -> Vec<Option<Geometry>> {
        let (colliders, handles) = (&self.pipeline.colliders, self.pipeline.colliders.handles());
        (0..handles.span() as u32)
            .map(|shape| handles.is_live(shape).then(|| colliders.get(shape).geometry.clone()))
            .collect()
    }

    pub(super) fn save_shape(&self, index: u32, geometries: &mut GeometryList) -> Result<file::Shape, InvalidValue> {
        let (collider, ShapeRecord { pose, density }) =
            (self.pipeline.colliders.get(index), self.shapes[index as usize]);
        let (self_collision_masks, is_smooth, priority) = self.pipeline.colliders.self_collision(index).parts();
        Ok(file::Shape {
            self_collision_masks,
            is_smooth,
            priority,
            enabled: collider.enabled,
            notify: file::PairFlags::from_bits_truncate(collider.notify.bits()),
            has_own_words: collider.has_own_words,
            index,
            geometry: geometries.add_of_shape(index, &collider.geometry)?,
            local_pose: save_pose(pose),
            density,
            contact_offset: collider.offsets.contact(),
            default_offset_is_given: collider.offsets.is_given()
                && collider.offsets.contact() == Offsets::default().contact(),
            rest_offset: collider.offsets.rest(),
            material: collider.material,
            triangle_materials: collider.triangle_materials.as_deref().map(<[u32]>::to_vec),
            trigger: collider.trigger,
            filter_data: collider.filter_data.words(),
            user_data: collider.user_data,
        })
    }

    /// Puts a shape on a body. Its index must be a live one that has not been loaded.
    pub(super) fn load_shape(
        &mut self,
        body: u32,
        saved: &file::Shape,
        geometries: &[Geometry],
        template: &[Option<Geometry>],
    ) -> Result<(), Error> {
        let geometry = match saved.geometry {
            OF_TEMPLATE => template.get(saved.index as usize).and_then(Option::as_ref),
            position => geometries.get(position as usize),
        };
        let geometry = geometry.ok_or(InvalidValue::Inconsistent("a shape has no geometry"))?;
        let (kind, material) = (self.bodies.kind(body), |&index: &u32| MaterialId::from_parts(index, 0));
        let record = ShapeRecord { pose: load_pose(saved.local_pose)?, density: checked_density(saved.density)? };

        let mut collider = Collider::new(body, geometry.clone());
        (collider.local, collider.trigger) = (self.bodies.placement_frame(body).inv_mul(&record.pose), saved.trigger);
        let is_given = saved.default_offset_is_given || saved.contact_offset != Offsets::default().contact();
        collider.offsets = if is_given {
            Offsets::new(saved.contact_offset, saved.rest_offset)
        } else {
            Offsets::automatic(saved.rest_offset)
        }?;
        (collider.enabled, collider.notify) =
            (saved.enabled, carom_filter::PairFlags::from_bits_truncate(saved.notify.bits()));
        collider.has_own_words = saved.has_own_words;
        collider.material = self.material_index(material(&saved.material))?;
        let of_triangles = saved.triangle_materials.as_ref().map(|all| self.material_indices(all.iter().map(material)));
        collider.triangle_materials = of_triangles.transpose()?;
        (collider.filter_data, collider.user_data) = (FilterData::new(saved.filter_data), saved.user_data);
        check::that(
            kind != BodyKind::Dynamic || geometry.properties().is_solid,
            "a dynamic body's shape is not a solid",
        )?;
        // Only a copy is prepared, for the checks, since that would normalize a plane's normal again.
        collider.clone().prepare_for(kind)?;

        let id = self.pipeline.colliders.handles().handle(saved.index);
        self.shapes[saved.index as usize] = record;
        self.edit_colliders().put(id, collider);
        let [kind, affinity] = saved.self_collision_masks;
        self.pipeline.colliders.set_self_collision(
            saved.index,
            SelfCollision::masks(kind, affinity).smooth(saved.is_smooth).priority(saved.priority),
        );
        Ok(())
    }
}
