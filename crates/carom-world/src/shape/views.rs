//! Reading and editing a shape.

use carom_core::{BodyId, Handle, MaterialId, ShapeId, check};
use carom_filter::{FilterData, LayerShader, PairFlags};
use carom_geometry::{Geometry, GeometryError, HeightField};
use carom_math::{Aabb, Pose, RawRotation, Real, Vec3};
use carom_pipeline::{Collider, Offsets};

use super::record::{ShapeRecord, checked_density};
use crate::body::inertia::{PrincipalInertia, ShapeMass};
use crate::error::Error;
use crate::world::World;

impl World {
    /// A shape, to read.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn shape(&self, id: ShapeId) -> Result<ShapeRef<'_>, Error> {
        Ok(ShapeRef::new(self, self.shape_index(id)?))
    }

    /// A shape, to edit.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn shape_mut(&mut self, id: ShapeId) -> Result<ShapeMut<'_>, Error> {
        self.ensure_not_poisoned()?;
        Ok(ShapeMut::new(self.shape_index(id)?, self))
    }
}

/// A shape of a world, to read.
#[derive(Clone, Copy, Debug)]
pub struct ShapeRef<'a> {
    world: &'a World,
    index: u32,
}

impl<'a> ShapeRef<'a> {
    pub(crate) fn new(world: &'a World, index: u32) -> Self {
        Self { world, index }
    }

    fn collider(&self) -> &'a Collider {
        self.world.pipeline.colliders.get(self.index)
    }

    /// Its handle.
    pub fn id(&self) -> ShapeId {
        self.world.pipeline.colliders.handles().handle(self.index)
    }

    /// The body that it is on.
    pub fn body(&self) -> BodyId {
        self.world.bodies.handles().handle(self.collider().body)
    }

    /// Its geometry. A mesh on a dynamic body is solid.
    pub fn geometry(&self) -> &'a Geometry {
        &self.collider().geometry
    }

    /// Where it is in its body's frame.
    pub fn local_pose(&self) -> Pose {
        self.world.shapes[self.index as usize].pose
    }

    /// Where it is in the world.
    pub fn pose(&self) -> Pose {
        self.world.bodies.pose(self.collider().body) * self.local_pose()
    }

    /// Its material.
    pub fn material(&self) -> MaterialId {
        MaterialId::from_parts(self.collider().material, 0)
    }

    /// The material of one of its triangles. That is its own material, unless it was given one for each.
    pub fn triangle_material(&self, triangle: u32) -> MaterialId {
        MaterialId::from_parts(self.collider().material_at(triangle), 0)
    }

    /// Its density, in kg/m³.
    pub fn density(&self) -> Real {
        self.world.shapes[self.index as usize].density
    }

    /// Its contact offset, in metres.
    pub fn contact_offset(&self) -> Real {
        self.collider().offsets.contact()
    }

    /// Its rest offset, in metres.
    pub fn rest_offset(&self) -> Real {
        self.collider().offsets.rest()
    }

    /// Whether it is a trigger.
    pub fn is_trigger(&self) -> bool {
        self.collider().trigger
    }

    /// Whether it [takes part](ShapeMut::set_enabled) in collision.
    pub fn is_enabled(&self) -> bool {
        self.collider().enabled
    }

    /// The [flags that it asks for](crate::Shape::notify).
    pub fn notify(&self) -> PairFlags {
        self.collider().notify
    }

    /// Its filter data.
    pub fn filter_data(&self) -> FilterData {
        self.collider().filter_data
    }

    /// The number that the user gave it.
    pub fn user_data(&self) -> u64 {
        self.collider().user_data
    }
}

/// A shape of a world, to edit.
///
/// Each edit fails, and changes nothing, if a number is not finite or is out of range.
#[derive(Debug)]
pub struct ShapeMut<'a> {
    world: &'a mut World,
    index: u32,
}

impl<'a> ShapeMut<'a> {
    pub(crate) fn new(index: u32, world: &'a mut World) -> Self {
        Self { world, index }
    }

    /// The same shape, to read.
    pub fn get(&self) -> ShapeRef<'_> {
        ShapeRef::new(self.world, self.index)
    }

    /// Gives it another geometry. Its body's mass follows, and what it touched wakes.
    pub fn set_geometry(&mut self, geometry: impl Into<Geometry>) -> Result<(), Error> {
        let body = self.body();
        let collider = self.edited_collider(|collider| collider.geometry = geometry.into())?;
        let inertia = self.inertia_if(self.record().mass(&collider))?;
        self.world.edit_colliders().set_geometry(self.index, collider.geometry);
        self.world.finish_shape_edit(body, self.index, inertia);
        Ok(())
    }

    /// Takes it out of collision and of queries, or brings it back. Its body's mass stays as it is, and what it touched wakes.
    pub fn set_enabled(&mut self, enabled: bool) {
        if enabled != self.get().is_enabled() {
            self.world.edit_colliders().set_enabled(self.index, enabled);
            self.world.wake(self.body());
        }
    }

    /// Replaces [some heights](HeightField::set_heights) of its height field, and wakes only what is over them. The first edit
    /// copies a field that is shared, as with a snapshot.
    pub fn set_heights(&mut self, first: [usize; 2], columns: usize, heights: &[Real]) -> Result<(), Error> {
        self.edit_height_field(|field| field.set_heights(first, columns, heights))
    }

    /// Makes a cell of its height field a hole, or fills it in, and wakes what is over it.
    pub fn set_hole(&mut self, cell: [usize; 2], is_hole: bool) -> Result<(), Error> {
        self.edit_height_field(|field| field.set_hole(cell, is_hole))
    }

    fn edit_height_field(
        &mut self,
        edit: impl FnOnce(&mut HeightField) -> Result<Aabb, GeometryError>,
    ) -> Result<(), Error> {
        self.world.edit_colliders().edit_height_field(self.index, edit)?;
        self.world.wake_requested();
        Ok(())
    }

    /// Moves it within its body's frame. The body's mass follows, and what it touched wakes.
    pub fn set_local_pose(&mut self, position: impl Into<Vec3>, rotation: impl Into<RawRotation>) -> Result<(), Error> {
        let body = self.body();
        let record = ShapeRecord { pose: check::pose(position.into(), rotation.into())?, ..self.record() };
        let inertia = self.inertia_if(record.mass(self.get().collider()))?;
        let local = self.world.bodies.placement_frame(body).inv_mul(&record.pose);
        self.world.shapes[self.index as usize] = record;
        self.world.edit_colliders().set_local_pose(self.index, local);
        self.world.finish_shape_edit(body, self.index, inertia);
        Ok(())
    }

    /// Sets its density, in kg/m³. Its body's mass follows.
    pub fn set_density(&mut self, density: Real) -> Result<(), Error> {
        let record = ShapeRecord { density: checked_density(density)?, ..self.record() };
        let inertia = self.inertia_if(record.mass(self.get().collider()))?;
        self.world.shapes[self.index as usize] = record;
        self.world.finish_shape_edit(self.body(), self.index, inertia);
        Ok(())
    }

    /// Gives it another of the world's materials, all over, and wakes what it touches.
    pub fn set_material(&mut self, material: MaterialId) -> Result<(), Error> {
        let material = self.world.material_index(material)?;
        self.world.edit_colliders().set_materials(self.index, material, None);
        self.world.wake_requested();
        Ok(())
    }

    /// Gives it a [material for each triangle](crate::Shape::triangle_materials), and wakes what it touches.
    pub fn set_triangle_materials(&mut self, materials: impl IntoIterator<Item = MaterialId>) -> Result<(), Error> {
        let materials = self.world.material_indices(materials)?;
        let collider = self.edited_collider(|collider| collider.triangle_materials = Some(materials))?;
        self.world.edit_colliders().set_materials(self.index, collider.material, collider.triangle_materials);
        self.world.wake_requested();
        Ok(())
    }

    /// Sets its contact offset and its rest offset, which must be less, in metres. A new rest offset wakes what it
    /// touches.
    pub fn set_offsets(&mut self, contact: Real, rest: Real) -> Result<(), Error> {
        self.world.edit_colliders().set_offsets(self.index, Offsets::new(contact, rest)?);
        self.world.wake_requested();
        Ok(())
    }

    /// Makes it a trigger or a solid. Its body's mass follows. At the next step its touches are lost, and those that
    /// go on are found again in their new kind.
    pub fn set_trigger(&mut self, trigger: bool) -> Result<(), Error> {
        let inertia =
            self.inertia_if(self.record().mass(&self.edited_collider(|collider| collider.trigger = trigger)?))?;
        self.world.edit_colliders().set_trigger(self.index, trigger);
        self.world.finish_shape_edit(self.body(), self.index, inertia);
        Ok(())
    }

    /// Sets its [layers](crate::Shape::layers). Its pairs are filtered again at the next step.
    pub fn set_layers(&mut self, membership: u32, mask: u32) -> Result<(), Error> {
        self.write_words(LayerShader::with_layers(self.get().filter_data(), membership, mask))
    }

    /// Sets the [flags that its pairs get](crate::Shape::notify). They are filtered again at the next step.
    pub fn set_notify(&mut self, flags: PairFlags) -> Result<(), Error> {
        let has_own_words = self.get().collider().has_own_words;
        if self.world.pipeline.filter.shader().has_layers() || !has_own_words {
            self.write_words(LayerShader::with_flags(self.get().filter_data(), flags))?;
        }
        self.world.edit_colliders().set_notify(self.index, flags, has_own_words);
        Ok(())
    }

    /// Sets its filter data, if the shader accepts it. What `notify` asks for stays. Its kept and suppressed pairs are filtered again
    /// at the next step.
    pub fn set_filter_data(&mut self, data: impl Into<FilterData>) -> Result<(), Error> {
        self.write_words(data.into())?;
        let flags = self.get().notify();
        self.world.edit_colliders().set_notify(self.index, flags, true);
        Ok(())
    }

    fn write_words(&mut self, data: FilterData) -> Result<(), Error> {
        self.world.pipeline.filter.shader().check(data)?;
        self.world.edit_colliders().set_filter_data(self.index, data);
        Ok(())
    }

    /// Forgets all its pairs, and wakes its body. Each touch is lost, and found again if it is still kept.
    pub fn reset_filtering(&mut self) {
        self.world.edit_colliders().reset_filtering(self.index);
        self.world.wake(self.body());
    }

    /// Sets a number that Carom only keeps and reports.
    pub fn set_user_data(&mut self, user_data: u64) {
        self.world.edit_colliders().set_user_data(self.index, user_data);
    }

    fn record(&self) -> ShapeRecord {
        self.world.shapes[self.index as usize]
    }

    fn body(&self) -> u32 {
        self.get().collider().body
    }

    /// The mass and inertia that the body would have if this shape had this mass.
    fn inertia_if(&mut self, mass: ShapeMass) -> Result<PrincipalInertia, Error> {
        self.world.inertia_with(self.body(), Some(self.index), mass)
    }

    /// The collider as an edit would leave it, if its body allows that.
    fn edited_collider(&self, edit: impl FnOnce(&mut Collider)) -> Result<Collider, Error> {
        let mut collider = self.get().collider().clone();
        edit(&mut collider);
        collider.prepare_for(self.world.bodies.kind(self.body()))?;
        Ok(collider)
    }
}
