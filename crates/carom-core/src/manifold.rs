//! A contact patch between two bodies, as it lasts from step to step.
//!
//! A manifold is held in the frames of its bodies, so it stays true while they move together and is refreshed by
//! nothing more than their placements. The pipeline writes its geometry, and the solver its anchors and impulses.

// Its parts are 32-byte rows, which the solver transposes eight manifolds at a time: the kernels rely on the order of
// the fields in a row.

use bytemuck::{Pod, Zeroable};
use carom_math::{Real, Vec3};

pub use crate::edge::ConstraintEdge;
#[doc(hidden)]
pub use crate::edge::RowFlags;
use crate::{MaterialFlags, NONE, Placement, Response, Stick};

/// The most points in a manifold.
pub const MAX_POINTS: usize = 4;
/// Normals whose dot product is at least this (2.6°) belong to one patch.
pub const SAME_PATCH: Real = 0.999;

/// The feature of a point that the solver took from the [`Outlines`].
#[doc(hidden)]
pub const OUTLINE_FEATURE: u32 = NONE - 3;

/// A surface that slides faster than this, in m/s, has dynamic friction.
pub const SLIDING_SPEED: Real = 0.02;

/// An anchor on a static body is remembered only up to multiples of this many metres, so that it keeps its precision however
/// far off that body's origin is. No anchor that is kept has drifted half as far.
#[doc(hidden)]
pub const ANCHOR_PERIOD: Real = 64.0;

/// A surface's flags hold the materials' below this bit, and its place in [`STICKS`] from there up.
const STICK_SHIFT: u32 = 16;
const STICKS: [Option<Stick>; 3] = [None, Some(Stick::ForGood), Some(Stick::WhileTouching)];

/// What all the points of a manifold share.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Surface {
    /// From the second body to the first, in the second's frame.
    pub normal: Vec3,
    /// How far the first shape's surface lies from its points, against the normal. A sphere's point is its centre,
    /// which stays right as the sphere rolls.
    pub radius: Real,
    static_friction: Real,
    dynamic_friction: Real,
    pub(crate) restitution: Real,
    flags: u32,
}

/// What a contact may do beyond rigid pushing and friction.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[doc(hidden)]
pub struct Drive {
    /// The wanted world velocity of the first surface relative to the second, in m/s.
    pub target_velocity: Vec3,
    stiffness: Real,
    damping: Real,
    rolling_resistance: Real,
    padding: [Real; 2],
}

/// How far a contact may affect its bodies.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[doc(hidden)]
pub struct Limits {
    /// At each point, over a whole step, in N·s.
    pub max_impulse: [Real; MAX_POINTS],
    /// The factor on each body's inverse mass.
    pub mass_scale: [Real; 2],
    /// The factor on each body's inverse inertia.
    pub inertia_scale: [Real; 2],
}

impl Limits {
    /// No limits.
    pub const NONE: Self = Self { max_impulse: [Real::MAX; MAX_POINTS], mass_scale: [1.0; 2], inertia_scale: [1.0; 2] };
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
    #[doc(hidden)]
    pub const MIN_HEIGHT: Real = -1e19;
}

/// A vector of the friction patch, remembered in the frames of both bodies.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
#[doc(hidden)]
pub struct LocalAnchors {
    /// In the first body's frame.
    pub on_first: Vec3,
    /// In the second body's frame. On a static body it may be off by whole [periods](ANCHOR_PERIOD) along the world's axes.
    pub on_second: Vec3,
    /// 1 if the copies are in use, otherwise 0.
    pub present: Real,
    padding: Real,
}

/// The normal loads on the points of a manifold in the last step.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
#[doc(hidden)]
pub struct NormalLoad {
    /// In the last substep, in newtons. The next step starts from these.
    pub forces: [Real; MAX_POINTS],
    /// Over the whole step, in N·s.
    pub impulses: [Real; MAX_POINTS],
}

/// The friction on the first body in the last substep, and what else the next step starts from.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
#[doc(hidden)]
pub struct FrictionForce {
    /// In the world frame, in newtons.
    pub at_anchors: [Vec3; 2],
    /// 1 if the anchors held through the last step and may be kept, otherwise 0.
    pub held: Real,
    /// How much is left of the overlap that the manifold began with, in metres. No force pushes against that part.
    pub initial_overlap: Real,
}

/// The friction on the first body over the whole of the last step.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
#[doc(hidden)]
pub struct FrictionImpulse {
    /// In the world frame, in N·s. Where the normal turned in the step, the first also has what that added to the points' impulses,
    /// even if there is no anchor.
    pub at_anchors: [Vec3; 2],
    /// One over the length of that step, which turns any of the manifold's impulses into a mean force.
    pub per_second: Real,
    padding: Real,
}

/// The torque with which rolling resistance acted on the first body, in the world frame, in N·m.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
#[doc(hidden)]
pub struct RollingTorque {
    /// In the last substep. The next step starts from it.
    pub last: Vec3,
    /// Over the whole of the last step.
    pub mean: Vec3,
    padding: [Real; 2],
}

/// Up to four points that share a normal, and the friction patch that they make.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Manifold {
    /// The normal and the coefficients.
    pub surface: Surface,
    /// The points, and then [`Point::ABSENT`].
    pub points: [Point; MAX_POINTS],
    /// The normal loads on the points.
    #[doc(hidden)]
    pub normal_load: NormalLoad,
    /// Which features of the shapes made each point. An id stays the same while they do.
    pub features: [u32; MAX_POINTS],
    /// Each point's triangle of the second shape, or [`NONE`].
    pub triangles: [u32; MAX_POINTS],
    /// The normal when the anchors were chosen.
    #[doc(hidden)]
    pub anchored_normal: LocalAnchors,
    /// Where friction acts.
    #[doc(hidden)]
    pub anchors: [LocalAnchors; 2],
    /// Friction in the last substep.
    #[doc(hidden)]
    pub friction_force: FrictionForce,
    /// Friction over the whole step.
    #[doc(hidden)]
    pub friction_impulse: FrictionImpulse,
    /// At its default unless the manifold [needs extended rows](Self::needs_extended_rows).
    #[doc(hidden)]
    pub drive: Drive,
    /// At its default unless the manifold [needs extended rows](Self::needs_extended_rows).
    #[doc(hidden)]
    pub limits: Limits,
    /// Zero unless the response has rolling resistance.
    #[doc(hidden)]
    pub rolling_torque: RollingTorque,
    padding: [Real; 8],
}

impl Default for Manifold {
    #[inline]
    fn default() -> Self {
        Self { points: [Point::ABSENT; MAX_POINTS], limits: Limits::NONE, ..Self::zeroed() }
    }
}

impl Manifold {
    /// The coefficients.
    #[inline]
    pub fn response(&self) -> Response {
        let (Surface { static_friction, dynamic_friction, restitution, flags, .. }, drive) =
            (self.surface, &self.drive);
        let flags = MaterialFlags::from_bits_truncate(flags as u16);
        Response {
            static_friction,
            dynamic_friction,
            restitution,
            rolling_resistance: drive.rolling_resistance,
            stiffness: drive.stiffness,
            damping: drive.damping,
            flags,
            stick: self.stick(),
        }
    }

    /// Whether its points are to be pinned.
    #[inline]
    pub fn stick(&self) -> Option<Stick> {
        STICKS.get((self.surface.flags >> STICK_SHIFT) as usize).copied().flatten()
    }

    /// Replaces the coefficients.
    #[inline]
    pub fn set_response(&mut self, response: &Response) {
        let Response { static_friction, dynamic_friction, restitution, flags, stick, .. } = *response;
        let flags = u32::from(flags.bits()) | stick.map_or(0, |stick| 1 + stick as u32) << STICK_SHIFT;
        self.surface = Surface { static_friction, dynamic_friction, restitution, flags, ..self.surface };
        (self.drive.stiffness, self.drive.damping) = (response.stiffness, response.damping);
        self.drive.rolling_resistance = response.rolling_resistance;
        if response.rolling_resistance == 0.0 {
            self.rolling_torque = RollingTorque::zeroed();
        }
    }

    /// Whether it has a spring, a target velocity, rolling resistance or limits, which plain contact rows lack.
    #[inline]
    #[doc(hidden)]
    pub fn needs_extended_rows(&self) -> bool {
        self.drive != Drive::zeroed() || self.limits != Limits::NONE
    }

    /// Whether it has yet to be solved for the first time.
    #[inline]
    #[doc(hidden)]
    pub fn is_new(&self) -> bool {
        self.friction_impulse.per_second == 0.0
    }

    /// How many points there are.
    #[inline]
    pub fn point_count(&self) -> usize {
        self.points.iter().filter(|point| point.rest_height > Point::MIN_HEIGHT).count()
    }

    /// A point's triangle of the second shape, if that has triangles.
    #[inline(always)]
    pub fn triangle(&self, index: usize) -> Option<u32> {
        Some(self.triangles[index]).filter(|&triangle| triangle != NONE)
    }

    /// The sum of the points' impulses over the last step, in N·s.
    #[inline]
    pub fn normal_impulse(&self) -> Real {
        self.normal_load.impulses.iter().sum()
    }

    /// Whether it was pushing as the last step ended.
    #[inline(always)]
    pub fn bears_load(&self) -> bool {
        self.normal_load.forces.iter().sum::<Real>() > 0.0
    }

    /// Says that it took no part in the last step.
    #[doc(hidden)]
    pub fn clear_loads(&mut self) {
        (self.normal_load, self.friction_force, self.rolling_torque) =
            (Zeroable::zeroed(), Zeroable::zeroed(), Zeroable::zeroed());
        self.friction_impulse.at_anchors = [Vec3::zeros(); 2];
    }

    /// Adds the impulses of a blow that the solver did not see to those of a step of `duration` seconds. The normal one is
    /// shared among the points.
    #[doc(hidden)]
    pub fn add_blow(&mut self, normal: Real, friction: Vec3, duration: Real) {
        let count = self.point_count();
        self.normal_load.impulses[..count].iter_mut().for_each(|impulse| *impulse += normal / count as Real);
        // What a blow adds across a frictionless patch comes of its normal having turned.
        let is_slick =
            self.surface.static_friction == 0.0 || self.response().flags.contains(MaterialFlags::DISABLE_FRICTION);
        if self.anchors[0].present == 0.0 && friction != Vec3::zeros() && !(is_slick && self.normal_impulse() > 0.0) {
            (self.anchors[0].on_first, self.anchors[0].present) = (self.points[0].position, 1.0);
        }
        self.friction_impulse.at_anchors[0] += friction;
        self.friction_impulse.per_second = 1.0 / duration;
    }

    /// The world normal, from the second body to the first.
    #[inline]
    pub fn world_normal(&self, second: &Placement) -> Vec3 {
        second.rotation * self.surface.normal
    }

    /// A point's world position, on the first shape, and its separation beyond the rest distance.
    #[inline]
    pub fn world_point(&self, index: usize, first: &Placement, second: &Placement) -> (Vec3, Real) {
        self.world_point_along(self.world_normal(second), index, first, second)
    }

    /// As [`world_point`](Self::world_point), for a caller that has the world normal.
    #[inline(always)]
    #[doc(hidden)]
    pub fn world_point_along(&self, normal: Vec3, index: usize, first: &Placement, second: &Placement) -> (Vec3, Real) {
        let (arm, separation) = self.arm_along(normal, index, first, second);
        (first.position + (arm + first.residual), separation)
    }

    /// The same, with the point measured from the first body's origin.
    #[doc(hidden)]
    #[inline(always)]
    pub fn arm_along(&self, normal: Vec3, index: usize, first: &Placement, second: &Placement) -> (Vec3, Real) {
        let point = &self.points[index];
        let arm = first.rotation * point.position;
        (arm - normal * self.surface.radius, normal.dot(&(arm + first.offset_from(second))) - point.rest_height)
    }
}

/// Knows the whole area of each contact, of which a manifold has at most four points.
#[doc(hidden)]
pub trait Outlines: Sync {
    /// The point of the contact at an index that is farthest along a ray, and its triangle, if it is past the ray's origin. The ray
    /// is that origin and a unit direction in the contact's plane, in the first body's frame.
    fn farthest(
        &self,
        index: u32,
        manifold: &Manifold,
        bodies: [&Placement; 2],
        ray: [Vec3; 2],
    ) -> Option<(Point, u32)>;
}
