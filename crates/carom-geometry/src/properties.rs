//! What the rest of the engine may ask of a shape, so that it never has to name one.

use carom_math::Real;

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
    /// Whether it may be on a dynamic body, in the form that `Geometry::into_solid` gives it.
    pub can_be_dynamic: bool,
}

impl ShapeProperties {
    /// Those of a convex solid with flat faces, but for its radii. Other solids state how they differ from it.
    pub(crate) const POLYHEDRON: Self = Self {
        inner_radius: 0.0,
        outer_radius: 0.0,
        rounding_radius: 0.0,
        pair_rank: PairRank(40),
        is_solid: true,
        is_convex: true,
        is_half_space: false,
        is_curved: false,
        has_curved_core: false,
        can_be_trigger: true,
        can_be_kinematic: true,
        can_be_dynamic: true,
    };

    /// Those of triangles with no inside, but for their outer radius.
    pub(crate) const TRIANGLES: Self = Self {
        inner_radius: Real::INFINITY,
        pair_rank: PairRank(70),
        is_solid: false,
        is_convex: false,
        can_be_trigger: false,
        can_be_dynamic: false,
        ..Self::POLYHEDRON
    };
}
