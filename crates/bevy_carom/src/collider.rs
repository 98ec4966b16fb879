//! The components of a shape. A collider that lacks one of the settings here takes its body's, but for [`Sensor`].

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_math::primitives::{Capsule3d, Cone, ConicalFrustum, Cuboid, Cylinder, InfinitePlane3d, Sphere};
use bevy_transform::components::Transform;
use carom::{Geometry, GeometryError, PairFlags};

/// A shape of the nearest [`RigidBody`](crate::RigidBody), on this entity or above it. With none, it is static. It takes its
/// entity's scale. Sizes are whole lengths in metres, as those of Bevy's primitives are.
///
/// Two are equal if one is a clone of the other.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct Collider(Arc<Geometry>);

impl Collider {
    /// From any of the engine's shapes, such as a hull, a mesh, a height field or a rounded box.
    pub fn new(geometry: impl Into<Geometry>) -> Self {
        Self(Arc::new(geometry.into()))
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Sphere::new(radius).into()
    }

    /// A box.
    pub fn cuboid(x_length: f32, y_length: f32, z_length: f32) -> Self {
        Cuboid::new(x_length, y_length, z_length).into()
    }

    /// A capsule along y. Its length leaves out its caps.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Capsule3d::new(radius, length).into()
    }

    /// A cylinder along y.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Cylinder::new(radius, height).into()
    }

    /// A cone along y, with its tip at the top.
    pub fn cone(radius: f32, height: f32) -> Self {
        Cone::new(radius, height).into()
    }

    /// All space behind a plane through the entity's origin.
    pub fn half_space(outward_normal: Vec3) -> Self {
        Self::new(Geometry::Plane { normal: outward_normal.into() })
    }

    /// Its shape, before any scale.
    pub fn geometry(&self) -> &Geometry {
        &self.0
    }

    /// A round shape that is stretched unevenly becomes a hull.
    pub(crate) fn scaled(&self, factors: Vec3) -> Result<Geometry, GeometryError> {
        match self.0.scaled(factors) {
            Err(GeometryError::UnevenScale { .. }) => Geometry::from(self.0.to_hull()?).scaled(factors),
            scaled => scaled,
        }
    }
}

impl PartialEq for Collider {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

macro_rules! from_primitives {
    ($($primitive:ty: $own:ident => $geometry:expr;)*) => {$(
        impl From<$primitive> for Collider {
            fn from($own: $primitive) -> Self {
                Self::new($geometry)
            }
        }
    )*};
}

from_primitives! {
    Sphere: own => Geometry::Sphere { radius: own.radius };
    Cuboid: own => Geometry::Cuboid { half_extents: own.half_size.into() };
    Capsule3d: own => Geometry::Capsule { radius: own.radius, half_height: own.half_length };
    Cylinder: own => Geometry::Cylinder { radius: own.radius, half_height: own.half_height };
    Cone: own => Geometry::Cone { radius: own.radius, half_height: 0.5 * own.height };
    InfinitePlane3d: own => Geometry::Plane { normal: own.normal.as_vec3().into() };
    ConicalFrustum: own =>
        Geometry::TaperedCylinder { bottom_radius: own.radius_bottom, top_radius: own.radius_top, half_height: 0.5 * own.height };
}

/// The coefficient of friction. Without it, that of the world's default material holds.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Friction(pub f32);

/// The fraction of its approach speed that a bounce gives back. Without it, that of the world's default material holds.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Restitution(pub f32);

/// In kg/m³. The default is 1,000.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Density(pub f32);

impl Default for Density {
    fn default() -> Self {
        Self(1000.0)
    }
}

/// Makes a collider push nothing, and send [`SensorCrossed`](crate::SensorCrossed) for what enters and leaves it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sensor;

/// Two colliders meet if each belongs to a layer that the other meets. By default one belongs to all and meets all.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct CollisionLayers {
    /// The layers that it belongs to, a bit for each.
    pub membership: u32,
    /// The layers that it meets.
    pub mask: u32,
}

impl Default for CollisionLayers {
    fn default() -> Self {
        Self { membership: !0, mask: !0 }
    }
}

/// Asks for [`Contact`](crate::Contact)s and [`Ricochet`](crate::Ricochet)s. The default is [`TOUCHES`](Self::TOUCHES).
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReportContacts(pub PairFlags);

impl ReportContacts {
    /// The start and the end of each touch, and each ricochet, with points and impulses.
    pub const TOUCHES: Self = Self(
        PairFlags::NOTIFY_TOUCH_FOUND
            .union(PairFlags::NOTIFY_TOUCH_LOST)
            .union(PairFlags::NOTIFY_TOUCH_CCD)
            .union(PairFlags::NOTIFY_CONTACT_POINTS),
    );
    /// Those, and each step that a touch lasts.
    pub const EVERY_STEP: Self = Self(Self::TOUCHES.0.union(PairFlags::NOTIFY_TOUCH_PERSISTS));
    /// Only the touches whose force passes the body's [`ForceThreshold`](crate::ForceThreshold).
    pub const HARD_HITS: Self = Self(PairFlags::NOTIFY_THRESHOLD_FORCE_FOUND.union(PairFlags::NOTIFY_CONTACT_POINTS));

    /// A ricochet's time and velocity are in the engine's extra data, which must be asked for.
    pub(crate) fn flags(self) -> PairFlags {
        if self.0.contains(PairFlags::NOTIFY_TOUCH_CCD) { self.0 | PairFlags::POST_SOLVER_VELOCITY } else { self.0 }
    }
}

impl Default for ReportContacts {
    fn default() -> Self {
        Self::TOUCHES
    }
}
