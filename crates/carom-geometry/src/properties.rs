//! What the rest of the engine may ask of a shape, so that it never has to name one.

use carom_core::check::MAX_LENGTH;
use carom_math::{Frame, Real, max, min};

use crate::{Convex, Form, Geometry, GeometryError, SolidMesh};

/// Decides which shape of a pair comes first: the one with the lower rank.
///
/// A manifold stays valid longest when its points are fixed to the rounder shape and its normal to the flatter one, so
/// rounder shapes rank lower. Shapes may share a rank. Changing a rank changes the results of simulations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PairRank(pub(crate) u8);

/// The facts about a shape that do not depend on where it is.
///
/// A convex shape is a *core* grown by a rounding radius: a sphere's core is a point, and a capsule's is a segment.
/// Other shapes are their own core.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShapeProperties {
    /// The radius of a ball that fits inside the shape, or inside each of its convex pieces, in metres. Tolerances
    /// are fractions of it. It is infinite for a shape that is not solid, so that the other shape sets a pair's scale.
    pub inner_radius: Real,
    /// The radius of a ball that holds the shape, or its largest convex piece, in metres.
    pub outer_radius: Real,
    /// How far the surface lies outside the core, in metres.
    pub rounding_radius: Real,
    /// Its place in a pair.
    pub pair_rank: PairRank,
    /// Whether it encloses a finite volume. Planes, triangle meshes and height fields do not.
    pub is_solid: bool,
    /// Whether it is one convex solid.
    pub is_convex: bool,
    /// Whether it is all the space behind a plane.
    pub is_half_space: bool,
    /// Whether its surface is curved, so that the normal turns as a contact moves over it.
    pub is_curved: bool,
    /// Whether its core is curved too, as a cylinder's is, so that contact points move over the core as it rolls.
    pub has_curved_core: bool,
    /// Whether it may be a trigger.
    pub can_be_trigger: bool,
    /// Whether it may be on a kinematic body.
    pub can_be_kinematic: bool,
    /// Whether it may be on a dynamic body, in the form that [`Geometry::into_solid`] gives it.
    pub can_be_dynamic: bool,
}

#[doc(hidden)]
impl Geometry {
    /// The facts about the shape that do not depend on where it is.
    #[inline]
    pub fn properties(&self) -> ShapeProperties {
        let of_convex = |solid: Convex<'_>| ShapeProperties {
            inner_radius: solid.inner_radius(),
            outer_radius: solid.core_radius() + solid.rounding(),
            rounding_radius: solid.rounding(),
            pair_rank: PairRank(match solid {
                Convex::Sphere { .. } => 10,
                Convex::Capsule { .. } => 20,
                Convex::Cylinder { .. } => 30,
                _ => 40,
            }),
            is_solid: true,
            is_convex: true,
            is_half_space: false,
            is_curved: matches!(solid, Convex::Sphere { .. } | Convex::Capsule { .. } | Convex::Cylinder { .. }),
            has_curved_core: matches!(solid, Convex::Cylinder { .. }),
            can_be_trigger: !matches!(self, Self::SolidMesh(_)),
            can_be_kinematic: true,
            can_be_dynamic: true,
        };
        let not_solid = |pair_rank, outer_radius, is_half_space: bool| ShapeProperties {
            inner_radius: Real::INFINITY,
            outer_radius,
            rounding_radius: 0.0,
            pair_rank,
            is_solid: false,
            is_convex: false,
            is_half_space,
            is_curved: false,
            has_curved_core: false,
            can_be_trigger: is_half_space,
            can_be_kinematic: !is_half_space,
            can_be_dynamic: matches!(self, Self::Mesh(_)),
        };
        match self.form() {
            Form::Convex(solid) => of_convex(solid),
            Form::Pieces(pieces) => {
                let each = || pieces.iter().map(|piece| of_convex(Convex::Hull(piece)));
                ShapeProperties {
                    inner_radius: each().map(|piece| piece.inner_radius).fold(Real::MAX, min),
                    is_solid: true,
                    can_be_dynamic: true,
                    ..not_solid(PairRank(50), each().map(|piece| piece.outer_radius).fold(0.0, max), false)
                }
            }
            Form::Plane(_) => not_solid(PairRank(60), MAX_LENGTH, true),
            Form::Surface(surface) => not_solid(PairRank(70), 0.5 * surface.bounds().size().norm(), false),
        }
    }

    /// A bound on how far the core reaches from the origin when the shape is placed at `frame`, in metres.
    #[inline]
    pub fn core_reach(&self, frame: &Frame) -> Real {
        let reach = |solid: Convex<'_>| solid.core_radius() + frame.point(solid.centre()).norm();
        match self.form() {
            Form::Convex(solid) => reach(solid),
            Form::Pieces(pieces) => pieces.iter().map(Convex::Hull).map(reach).fold(0.0, max),
            Form::Plane(_) => MAX_LENGTH,
            Form::Surface(surface) => {
                0.5 * surface.bounds().size().norm() + frame.point(surface.bounds().centre()).norm()
            }
        }
    }

    /// What messages call the shape, with its article: "a plane".
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Sphere { .. } => "a sphere",
            Self::Cuboid { .. } => "a box",
            Self::Capsule { .. } => "a capsule",
            Self::Cylinder { .. } => "a cylinder",
            Self::Plane { .. } => "a plane",
            Self::Hull(_) => "a hull",
            Self::Mesh(_) | Self::SolidMesh(_) => "a mesh",
            Self::HeightField(_) => "a height field",
        }
    }

    /// How many triangles a triangle mesh or a height field has, counting those with no area. Other shapes have none.
    pub fn triangle_count(&self) -> usize {
        if let Form::Surface(surface) = self.form() { surface.triangle_count() } else { 0 }
    }

    /// The shape as a dynamic body holds it: a triangle mesh becomes the volume that it encloses, and any other shape
    /// stays as it is.
    ///
    /// # Errors
    /// If a mesh encloses no volume, or cannot be split into convex pieces.
    pub fn into_solid(self) -> Result<Self, GeometryError> {
        if let Self::Mesh(mesh) = &self { SolidMesh::new(mesh).map(Self::SolidMesh) } else { Ok(self) }
    }
}
