//! Where two shapes touch, and how hard.

use carom_core::{Handle, MaterialId, NONE};
use carom_math::{Real, Vec3};
use serde::{Deserialize, Serialize};

/// The opposite vector. Subtracting keeps a zero positive, so that it prints as one.
#[inline(always)]
fn opposite([x, y, z]: [Real; 3]) -> [Real; 3] {
    [0.0 - x, 0.0 - y, 0.0 - z]
}

/// One point of contact between a first and a second shape.
///
/// In a report it is as the step began, or as a swept impact happened. When polled, it is where the bodies carry it
/// now.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContactPoint {
    pub(crate) position: [Real; 3],
    pub(crate) normal: [Real; 3],
    pub(crate) separation: Real,
    pub(crate) impulse: Real,
    pub(crate) triangles: [u32; 2],
    pub(crate) materials: [u32; 2],
}

impl ContactPoint {
    /// From its parts. `impulse` is the size of the normal impulse.
    #[inline]
    pub fn new(
        position: Vec3,
        normal: Vec3,
        separation: Real,
        impulse: Real,
        triangles: [Option<u32>; 2],
        materials: [MaterialId; 2],
    ) -> Self {
        Self {
            position: position.into(),
            normal: normal.into(),
            separation,
            impulse,
            triangles: [triangles[0].unwrap_or(NONE), triangles[1].unwrap_or(NONE)],
            materials: [materials[0].index(), materials[1].index()],
        }
    }

    /// Where the impulse acted, in metres. It lies on the surface of one of the shapes.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.position.into()
    }

    /// The unit normal, from the second shape to the first.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        self.normal.into()
    }

    /// The gap between the surfaces, in metres. It is negative where they overlap.
    #[inline]
    pub fn separation(&self) -> Real {
        self.separation
    }

    /// The normal impulse on the first body over the whole step, in N·s. Friction is in the [`FrictionAnchor`]s.
    #[inline]
    pub fn impulse(&self) -> Vec3 {
        self.normal() * self.impulse + Vec3::zeros()
    }

    /// For each shape that is a mesh or a height field, the index of the triangle.
    #[inline]
    pub fn triangles(&self) -> [Option<u32>; 2] {
        self.triangles.map(|triangle| (triangle != NONE).then_some(triangle))
    }

    /// The material of each shape here.
    #[inline]
    pub fn materials(&self) -> [MaterialId; 2] {
        self.materials.map(|index| MaterialId::from_parts(index, 0))
    }

    /// The same point, with the first and second shapes exchanged.
    #[inline]
    pub fn swapped(self) -> Self {
        let (triangles, materials) = ([self.triangles[1], self.triangles[0]], [self.materials[1], self.materials[0]]);
        Self { normal: opposite(self.normal), triangles, materials, ..self }
    }
}

/// A place where friction acted between a first and a second shape. A patch of points has up to two.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrictionAnchor {
    pub(crate) position: [Real; 3],
    pub(crate) impulse: [Real; 3],
}

impl FrictionAnchor {
    /// From its parts.
    #[inline]
    pub fn new(position: Vec3, impulse: Vec3) -> Self {
        Self { position: position.into(), impulse: (impulse + Vec3::zeros()).into() }
    }

    /// Where it was, in metres, at the same time as its patch's [points](ContactPoint).
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.position.into()
    }

    /// The friction impulse on the first body over the whole step, in N·s.
    #[inline]
    pub fn impulse(&self) -> Vec3 {
        self.impulse.into()
    }

    /// The same anchor, with the first and second shapes exchanged.
    #[inline]
    pub fn swapped(self) -> Self {
        Self { impulse: opposite(self.impulse), ..self }
    }
}
