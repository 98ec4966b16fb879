//! A contact patch between two bodies, as it lasts from step to step.
//!
//! A manifold is held in the frames of its bodies, so it stays true while they move together and is refreshed by
//! nothing more than their placements. The pipeline writes its geometry, and the solver its anchors and impulses.
//! Its parts are 32-byte rows, which the solver transposes eight manifolds at a time: **the order of the fields in a
//! row is part of the contract.**

use bytemuck::{Pod, Zeroable};
use carom_math::{Real, Vec3};

use crate::{BodyKind, Placement, Response};

/// The most points in a manifold.
pub const MOST_POINTS: usize = 4;
/// Normals whose dot product is at least this (2.6°) belong to one patch (rule M8).
pub const SAME_PATCH: Real = 0.999;

/// What all the points of a manifold share.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Surface {
    /// From the second body to the first, in the second's frame.
    pub normal: Vec3,
    /// How far the first shape's surface lies from its points, against the normal. A sphere's point is its centre,
    /// which stays right as the sphere rolls.
    pub radius: Real,
    /// The coefficients.
    pub response: Response,
}

/// One point of a manifold.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Point {
    /// In the first body's frame.
    pub position: Vec3,
    /// How far along the normal, from the second body's origin, the point lies when the shapes are at their rest
    /// distance.
    pub rest_height: Real,
}

impl Point {
    /// Fills the places of a manifold that hold no point.
    pub const ABSENT: Self = Self { position: Vec3::new(0.0, 0.0, 0.0), rest_height: -1e20 };
    /// Only an absent point rests below this height.
    pub const LEAST_HEIGHT: Real = -1e19;
}

/// A vector of the friction patch, remembered in the frames of both bodies (rule M18).
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Copies {
    /// In the first body's frame.
    pub on_first: Vec3,
    /// In the second body's frame.
    pub on_second: Vec3,
    /// 1 if the copies are in use, otherwise 0.
    pub present: Real,
    padding: Real,
}

/// What the points of a manifold bore in the last step.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct NormalLoad {
    /// In the last substep, in newtons. The next step starts from these.
    pub forces: [Real; MOST_POINTS],
    /// Over the whole step, in N·s.
    pub impulses: [Real; MOST_POINTS],
}

/// A world vector at each anchor, on the first body.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct FrictionLoad {
    /// At each anchor.
    pub at_anchors: [Vec3; 2],
    /// 1 if the anchors held through the last step and may be kept, otherwise 0.
    pub held: Real,
    padding: Real,
}

/// Up to four points that share a normal, and the friction patch that they make.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Manifold {
    /// The normal and the coefficients.
    pub surface: Surface,
    /// The points, and then [`Point::ABSENT`].
    pub points: [Point; MOST_POINTS],
    /// What the points bore.
    pub normal_load: NormalLoad,
    /// Which features of the shapes made each point. An id stays the same while they do.
    pub features: [u32; MOST_POINTS],
    /// Each point's triangle of the second shape, or [`NONE`](crate::NONE).
    pub triangles: [u32; MOST_POINTS],
    /// The normal when the anchors were chosen.
    pub anchored_normal: Copies,
    /// Where friction acts.
    pub anchors: [Copies; 2],
    /// Friction in the last substep, in newtons. The next step starts from it.
    pub friction_force: FrictionLoad,
    /// Friction over the whole step, in N·s.
    pub friction_impulse: FrictionLoad,
}

impl Manifold {
    /// How many points there are.
    #[inline]
    pub fn point_count(&self) -> usize {
        self.points.iter().filter(|point| point.rest_height > Point::LEAST_HEIGHT).count()
    }

    /// The world normal, from the second body to the first.
    #[inline]
    pub fn world_normal(&self, second: &Placement) -> Vec3 {
        second.rotation * self.surface.normal
    }

    /// A point's world position, on the first shape, and its separation beyond the rest distance.
    #[inline]
    pub fn world_point(&self, index: usize, first: &Placement, second: &Placement) -> (Vec3, Real) {
        let (point, normal) = (&self.points[index], self.world_normal(second));
        let arm = first.rotation * point.position;
        let separation = normal.dot(&(arm + (first.position - second.position))) - point.rest_height;
        (first.position + (arm - normal * self.surface.radius), separation)
    }
}

/// The little that the solver needs to schedule a manifold. It is kept apart so that planning reads dense memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// The bodies' indices. If the manifold is solved, the first is dynamic.
    pub bodies: [u32; 2],
    /// The solver's: when it was given the link. That orders the links for which there is no colour.
    pub serial: u32,
    /// The solver's: when in a sweep the manifold is solved.
    pub colour: u8,
    /// How many points the manifold has.
    pub points: u8,
    /// What moves the second body.
    pub partner: BodyKind,
}

impl Link {
    /// The colour of a link that the solver does not have.
    pub const UNSOLVED: u8 = u8::MAX;

    /// Whether the solver has it.
    #[inline(always)]
    pub fn is_solved(&self) -> bool {
        self.colour != Self::UNSOLVED
    }
}
