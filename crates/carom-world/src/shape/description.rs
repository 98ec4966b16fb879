//! A shape before it is added to a body.

use carom_core::MaterialId;
use carom_filter::{FilterData, LayerShader, PairFlags};
use carom_geometry::Geometry;
use carom_math::{RawRotation, Real, Vec3};
use carom_pipeline::{Offsets, SelfCollision};

/// A shape to put on a body. Its values are checked when it is added. Lengths are in metres.
#[derive(Clone, Debug)]
#[must_use]
pub struct Shape {
    pub(crate) geometry: Geometry,
    pub(crate) position: Vec3,
    pub(crate) rotation: RawRotation,
    pub(crate) material: Option<MaterialId>,
    pub(crate) triangle_materials: Option<Vec<MaterialId>>,
    pub(crate) density: Real,
    pub(crate) contact_offset: Option<Real>,
    pub(crate) rest_offset: Real,
    pub(crate) trigger: bool,
    pub(crate) filter_data: FilterData,
    pub(crate) self_collision: SelfCollision,
    pub(crate) user_data: u64,
    pub(crate) scale: Vec3,
    pub(crate) enabled: bool,
    pub(crate) notify: PairFlags,
    /// Whether the user has given all four words of the filter data.
    pub(crate) has_own_words: bool,
}

impl Shape {
    /// A shape of any geometry, such as a hull, a mesh or a height field, whose data it shares.
    ///
    /// A mesh on a dynamic body is made solid, and is split into convex pieces if it is concave. A height field cannot
    /// be on a dynamic body.
    pub fn new(geometry: impl Into<Geometry>) -> Self {
        Self {
            geometry: geometry.into(),
            position: Vec3::zeros(),
            rotation: RawRotation::IDENTITY,
            material: None,
            triangle_materials: None,
            density: 1000.0,
            contact_offset: None,
            rest_offset: Offsets::default().rest(),
            trigger: false,
            filter_data: FilterData::default(),
            self_collision: SelfCollision::default(),
            user_data: 0,
            scale: Vec3::repeat(1.0),
            enabled: true,
            notify: PairFlags::empty(),
            has_own_words: false,
        }
    }

    /// A ball.
    pub fn sphere(radius: Real) -> Self {
        Self::new(Geometry::Sphere { radius })
    }

    /// A box, by half its size along x, y and z.
    pub fn cuboid(half_extents: impl Into<Vec3>) -> Self {
        Self::new(Geometry::Cuboid { half_extents: half_extents.into() })
    }

    /// A capsule along y. `half_height` is half the distance between the centres of its caps.
    pub fn capsule(radius: Real, half_height: Real) -> Self {
        Self::new(Geometry::Capsule { radius, half_height })
    }

    /// A cylinder along y.
    pub fn cylinder(radius: Real, half_height: Real) -> Self {
        Self::new(Geometry::Cylinder { radius, half_height })
    }

    /// A cone along y, with its tip at the top. Its origin is half way up.
    pub fn cone(radius: Real, half_height: Real) -> Self {
        Self::new(Geometry::Cone { radius, half_height })
    }

    /// The hull of two discs about y.
    pub fn tapered_cylinder(bottom_radius: Real, top_radius: Real, half_height: Real) -> Self {
        Self::new(Geometry::TaperedCylinder { bottom_radius, top_radius, half_height })
    }

    /// The hull of two balls on y. `half_height` is half the distance between their centres.
    pub fn tapered_capsule(bottom_radius: Real, top_radius: Real, half_height: Real) -> Self {
        Self::new(Geometry::TaperedCapsule { bottom_radius, top_radius, half_height })
    }

    /// A box of this size, with its edges and corners rounded off.
    pub fn rounded_cuboid(half_extents: impl Into<Vec3>, edge_radius: Real) -> Self {
        Self::new(Geometry::RoundedCuboid { half_extents: half_extents.into(), edge_radius })
    }

    /// A cylinder of this size along y, with its rims rounded off.
    pub fn rounded_cylinder(radius: Real, half_height: Real, edge_radius: Real) -> Self {
        Self::new(Geometry::RoundedCylinder { radius, half_height, edge_radius })
    }

    /// All space behind a plane through the shape's origin. Only a static body can have one.
    pub fn plane(outward_normal: impl Into<Vec3>) -> Self {
        Self::new(Geometry::Plane { normal: outward_normal.into() })
    }

    /// Sets where it is in its body's frame.
    pub fn position(self, position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Sets its rotation in its body's frame, as a quaternion `[x, y, z, w]` of any length but zero.
    pub fn rotation(self, rotation: impl Into<RawRotation>) -> Self {
        Self { rotation: rotation.into(), ..self }
    }

    /// Turns it a quarter about its own x, after any rotation that it has been given. The axis of a capsule or a cylinder, or the
    /// heights of a height field, then go along z, as a world with z up needs.
    pub fn z_up(self) -> Self {
        let [x, y, z, w] = self.rotation.components();
        self.rotation([x + w, y + z, z - y, w - x])
    }

    /// Sets factors on its size along its own axes, as in [`Geometry::scaled`]. A hull or a mesh still shares its data.
    pub fn scale(self, factors: impl Into<Vec3>) -> Self {
        Self { scale: factors.into(), ..self }
    }

    /// Sets whether it starts [enabled](crate::ShapeMut::set_enabled). By default it does.
    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// Sets its material. The default is the world's [default](crate::World::default_material).
    pub fn material(self, material: MaterialId) -> Self {
        Self { material: Some(material), ..self }
    }

    /// Gives a mesh or a height field a material for each triangle, in their order. It cannot be on a dynamic body.
    pub fn triangle_materials(self, materials: impl IntoIterator<Item = MaterialId>) -> Self {
        Self { triangle_materials: Some(materials.into_iter().collect()), ..self }
    }

    /// Sets its density, in kg/m³. The default is 1,000. At 0 it adds no mass.
    pub fn density(self, density: Real) -> Self {
        Self { density, ..self }
    }

    /// Sets its contact offset. As in PhysX, two shapes then touch within the sum of theirs, in which a shape that was given none
    /// counts for 0.02. Two shapes that were given none touch when they meet.
    pub fn contact_offset(self, contact_offset: Real) -> Self {
        Self { contact_offset: Some(contact_offset), ..self }
    }

    /// Sets its rest offset, which must be less than the contact offset. Two shapes settle at the sum of theirs. The
    /// default is 0.
    pub fn rest_offset(self, rest_offset: Real) -> Self {
        Self { rest_offset, ..self }
    }

    /// Sets whether it is a trigger, which has no mass, pushes nothing, and reports what enters and leaves it. A mesh
    /// or a height field cannot be one.
    pub fn trigger(self, trigger: bool) -> Self {
        Self { trigger, ..self }
    }

    /// Asks for flags on all its contact pairs, such as the events and data to report, or `MODIFY_CONTACTS`. They are word 2 of its
    /// filter data, for the shader to read. If [all the words are given](Self::filter_data), they are added to the shader's verdict instead.
    pub fn notify(self, flags: PairFlags) -> Self {
        let filter_data =
            if self.has_own_words { self.filter_data } else { LayerShader::with_flags(self.filter_data, flags) };
        Self { filter_data, notify: flags, ..self }
    }

    /// For the default shader: sets the layers that it belongs to and those that it meets, one bit for each. Two shapes
    /// collide if each belongs to a layer that the other meets. By default a shape belongs to all and meets all.
    /// They are words 0 and 1 of its filter data, inverted.
    pub fn layers(self, membership: u32, mask: u32) -> Self {
        Self { filter_data: LayerShader::with_layers(self.filter_data, membership, mask), ..self }
    }

    /// For a shader of your own: sets all four words of its filter data, and so replaces what [`layers`](Self::layers)
    /// has set. What [`notify`](Self::notify) asks for stays.
    pub fn filter_data(self, data: impl Into<FilterData>) -> Self {
        Self { filter_data: data.into(), has_own_words: true, ..self }
    }

    /// On a link, sets how it meets the shapes of the same articulation.
    pub fn self_collision(self, self_collision: SelfCollision) -> Self {
        Self { self_collision, ..self }
    }

    /// Sets a number that Carom only keeps and reports.
    pub fn user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }
}
