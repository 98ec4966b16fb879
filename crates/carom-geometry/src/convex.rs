//! What the narrow phase asks of a convex solid.
//!
//! A solid is a *core* grown by a radius: a sphere's core is a point and a capsule's a segment. Other solids are
//! their own core.

use arrayvec::ArrayVec;
use carom_math::{Aabb, Frame, Real, Vec3, abs_components, largest_axis, max, min, radial, sign, splat};

use crate::ConvexHull;

/// The most corners that stand for one face. A face with more is thinned evenly.
pub const MAX_FACE_CORNERS: usize = 32;

/// A cylinder tilted by less than this (1.1°) stands on fixed points of its rim, so that they do not wander.
const UPRIGHT: Real = 0.02;
const DIAGONAL: Real = std::f32::consts::FRAC_1_SQRT_2;

/// A convex solid in its own frame.
#[derive(Clone, Copy, Debug)]
pub enum Convex<'a> {
    /// See [`Geometry::Sphere`](crate::Geometry::Sphere).
    Sphere {
        /// Its radius.
        radius: Real,
    },
    /// See [`Geometry::Capsule`](crate::Geometry::Capsule).
    Capsule {
        /// Its radius.
        radius: Real,
        /// Half the length of its core.
        half_height: Real,
    },
    /// A box with these half extents.
    Cuboid(Vec3),
    /// See [`Geometry::Cylinder`](crate::Geometry::Cylinder).
    Cylinder {
        /// Its radius.
        radius: Real,
        /// Half its height.
        half_height: Real,
    },
    /// A polyhedron.
    Hull(&'a ConvexHull),
    /// Three corners, then the unit normal about which they run counter-clockwise.
    Triangle(&'a [Vec3; 4]),
}

/// A flat part of a core: a point, a segment or a convex polygon.
#[derive(Clone, Debug, Default)]
pub struct Face {
    /// Counter-clockwise about the normal.
    pub corners: ArrayVec<Vec3, MAX_FACE_CORNERS>,
    /// Outward, for a polygon. Zero otherwise.
    pub normal: Vec3,
    /// If the face is a disc, its radius, and its corners are eight points of its rim. Otherwise zero.
    pub disc_radius: Real,
    /// Tells the faces of one solid apart.
    pub id: u32,
}

impl Convex<'_> {
    /// How far the surface lies outside the core.
    #[inline(always)]
    pub fn rounding(&self) -> Real {
        match *self {
            Self::Sphere { radius } | Self::Capsule { radius, .. } => radius,
            _ => 0.0,
        }
    }

    /// A point well inside.
    #[inline(always)]
    pub fn centre(&self) -> Vec3 {
        match *self {
            Self::Hull(hull) => hull.centre(),
            Self::Triangle([a, b, c, _]) => (a + b + c) * (1.0 / 3.0),
            _ => Vec3::zeros(),
        }
    }

    /// The radius of a ball about the centre that fits inside. A triangle has none, and gives infinity so that the
    /// other shape sets a pair's scale.
    #[inline(always)]
    pub fn inner_radius(&self) -> Real {
        match *self {
            Self::Sphere { radius } | Self::Capsule { radius, .. } => radius,
            Self::Cuboid(half) => min(half.x, min(half.y, half.z)),
            Self::Cylinder { radius, half_height } => min(radius, half_height),
            Self::Hull(hull) => hull.inner_radius(),
            Self::Triangle(_) => Real::INFINITY,
        }
    }

    /// The radius of a ball about the centre that holds the core.
    #[inline]
    pub fn core_radius(&self) -> Real {
        match *self {
            Self::Sphere { .. } => 0.0,
            Self::Capsule { half_height, .. } => half_height,
            Self::Cuboid(half) => half.norm(),
            Self::Cylinder { radius, half_height } => (radius * radius + half_height * half_height).sqrt(),
            Self::Hull(hull) => hull.outer_radius(),
            Self::Triangle([a, b, c, _]) => max((b - a).norm(), (c - a).norm()),
        }
    }

    /// A box that holds the solid when it is placed at `frame`.
    #[inline(always)]
    pub fn bounds(&self, frame: &Frame) -> Aabb {
        let along_axis = |half_height| frame.extents(Vec3::new(0.0, half_height, 0.0));
        match *self {
            Self::Sphere { radius } => Aabb::around(frame.origin, splat(radius)),
            Self::Capsule { radius, half_height } => {
                Aabb::around(frame.origin, along_axis(half_height) + splat(radius))
            }
            Self::Cuboid(half) => Aabb::around(frame.origin, frame.extents(half)),
            Self::Cylinder { radius, half_height } => {
                let [u, _, v] = frame.axes;
                let rim = u.zip_map(&v, |u, v| radius * (u * u + v * v).sqrt());
                Aabb::around(frame.origin, along_axis(half_height) + rim)
            }
            Self::Hull(hull) => {
                let ball = Aabb::around(frame.point(hull.centre()), splat(hull.outer_radius()));
                hull.bounds().transformed(frame).intersection(&ball)
            }
            Self::Triangle(corners) => Aabb::of_points(corners[..3].iter().map(|&corner| frame.point(corner))),
        }
    }

    /// The point of the core that lies farthest along `toward`, and its number for [`vertex`](Self::vertex).
    #[inline(always)]
    pub fn support(&self, toward: Vec3) -> (Vec3, u16) {
        let below = |part: Real| u16::from(part < 0.0);
        match *self {
            Self::Sphere { .. } => (Vec3::zeros(), 0),
            Self::Capsule { half_height, .. } => (Vec3::new(0.0, sign(toward.y) * half_height, 0.0), below(toward.y)),
            Self::Cuboid(half) => (
                Vec3::new(sign(toward.x) * half.x, sign(toward.y) * half.y, sign(toward.z) * half.z),
                below(toward.x) | (below(toward.y) << 1) | (below(toward.z) << 2),
            ),
            Self::Cylinder { radius, half_height } => {
                let rim = radial(toward).0 * radius;
                (Vec3::new(rim.x, sign(toward.y) * half_height, rim.z), 0)
            }
            Self::Hull(hull) => hull.support(toward),
            Self::Triangle(corners) => {
                let heights = Vec3::new(corners[0].dot(&toward), corners[1].dot(&toward), corners[2].dot(&toward));
                let index = largest_axis(heights);
                (corners[index], index as u16)
            }
        }
    }

    /// [`support`](Self::support) for a solid in a frame, with the direction and the point outside that.
    #[inline(always)]
    pub fn support_in(&self, frame: &Frame, toward: Vec3) -> (Vec3, u16) {
        let (point, number) = self.support(frame.local_vector(toward));
        (frame.point(point), number)
    }

    /// The vertex of the core with this number, if there is one. A cylinder has none.
    #[inline(always)]
    pub fn vertex(&self, number: u16) -> Option<Vec3> {
        let side = |bit: u16| if number & bit == 0 { 1.0 } else { -1.0 };
        match *self {
            Self::Sphere { .. } => (number == 0).then(Vec3::zeros),
            Self::Capsule { half_height, .. } => (number < 2).then(|| Vec3::new(0.0, side(1) * half_height, 0.0)),
            Self::Cuboid(half) => (number < 8).then(|| Vec3::new(side(1) * half.x, side(2) * half.y, side(4) * half.z)),
            Self::Cylinder { .. } => None,
            Self::Hull(hull) => hull.vertices().get(usize::from(number)).copied(),
            Self::Triangle(corners) => corners[..3].get(usize::from(number)).copied(),
        }
    }

    /// Fills an empty `face` with the flat part of the core that best faces the unit vector `toward`.
    #[inline]
    pub fn face(&self, toward: Vec3, face: &mut Face) {
        match *self {
            Self::Sphere { .. } => face.corners.push(Vec3::zeros()),
            Self::Capsule { half_height, .. } => upright_segment(Vec3::zeros(), half_height, face),
            Self::Cuboid(half) => cuboid_face(half, toward, face),
            Self::Cylinder { radius, half_height } => cylinder_face(radius, half_height, toward, face),
            Self::Hull(hull) => hull.face(toward, face),
            Self::Triangle(corners) => {
                corners[..3].iter().for_each(|&corner| face.corners.push(corner));
                face.normal = corners[3];
            }
        }
    }
}

#[inline(always)]
fn upright_segment(middle: Vec3, half_height: Real, face: &mut Face) {
    face.corners.push(Vec3::new(middle.x, half_height, middle.z));
    face.corners.push(Vec3::new(middle.x, -half_height, middle.z));
}

#[inline(always)]
fn cuboid_face(half: Vec3, toward: Vec3, face: &mut Face) {
    const AXES: [Vec3; 3] = Frame::IDENTITY.axes;
    let axis = largest_axis(abs_components(toward));
    let side = sign(toward[axis]);
    face.normal = AXES[axis] * side;
    let middle = face.normal.component_mul(&half);
    let (u, v) = (AXES[(axis + 1) % 3].component_mul(&half), AXES[(axis + 2) % 3].component_mul(&half) * side);
    for corner in [middle + u + v, middle - u + v, middle - u - v, middle + u - v] {
        face.corners.push(corner);
    }
    face.id = 2 * axis as u32 + u32::from(side < 0.0);
}

/// A line of the side, or an octagon in a cap with a corner at the rim's farthest point.
fn cylinder_face(radius: Real, half_height: Real, toward: Vec3, face: &mut Face) {
    let (outward, tilt) = radial(toward);
    if tilt > DIAGONAL {
        return upright_segment(outward * radius, half_height, face);
    }
    (face.normal, face.disc_radius) = (Vec3::y() * sign(toward.y), radius);
    let u = if tilt < UPRIGHT { Vec3::x() } else { outward } * radius;
    let v = face.normal.cross(&u);
    for spoke in [u, v, -u, -v] {
        let next = face.normal.cross(&spoke);
        face.corners.push(face.normal * half_height + spoke);
        face.corners.push(face.normal * half_height + (spoke + next) * DIAGONAL);
    }
    face.id = 1 + u32::from(toward.y < 0.0);
}
