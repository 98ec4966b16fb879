//! The ray, shape or point that a scene query tests, and the checks on its values.

use carom_core::InvalidValue;
use carom_core::Placement;
use carom_core::check::{self, MAX_LENGTH};
use carom_geometry::{Form, Geometry, GeometryError};
use carom_math::{Pose, PreciseVec3, RawRotation, Real, Vec3, min};

/// Further than any two points of a world can be apart.
const ANY_DISTANCE: Real = 1e11;

#[derive(Clone, Debug)]
enum ProbeKind {
    Ray(Vec3),
    Cast(Geometry, Vec3),
    Near(Geometry),
    Point,
}

/// A ray, a moving shape, a shape at rest or a point, in the world frame. Its values are checked when it is used.
///
/// A probe's shape must be a solid: any but a plane, a [mesh](Geometry::Mesh) or a height field.
#[derive(Clone, Debug)]
#[must_use]
pub struct Probe {
    kind: ProbeKind,
    position: PreciseVec3,
    rotation: RawRotation,
    limit: Real,
    free_to_leave: bool,
}

/// A probe whose values are in range.
pub(super) struct CheckedProbe<'a> {
    pub(super) kind: CheckedKind<'a>,
    /// The kind's positions are measured from this.
    pub(super) origin: Vec3,
    pub(super) limit: Real,
    pub(super) free_to_leave: bool,
}

/// What a checked probe is. Its directions are of unit length.
pub(super) enum CheckedKind<'a> {
    Ray { origin: Vec3, direction: Vec3 },
    Cast { solid: &'a Geometry, pose: Pose, direction: Vec3 },
    Near { solid: &'a Geometry, pose: Pose },
    Point(Vec3),
}

impl Probe {
    #[inline]
    fn new(kind: ProbeKind, position: Vec3) -> Self {
        Self {
            kind,
            position: position.cast(),
            rotation: RawRotation::IDENTITY,
            limit: Real::INFINITY,
            free_to_leave: false,
        }
    }

    /// A ray. Its direction may have any length but zero, and its distances are in metres.
    #[inline]
    pub fn ray(origin: impl Into<Vec3>, direction: impl Into<Vec3>) -> Self {
        Self::new(ProbeKind::Ray(direction.into()), origin.into())
    }

    /// A shape that moves from a position along a direction, without turning. Its distance is how far it gets.
    pub fn cast(shape: impl Into<Geometry>, position: impl Into<Vec3>, direction: impl Into<Vec3>) -> Self {
        Self::new(ProbeKind::Cast(shape.into(), direction.into()), position.into())
    }

    /// A shape at a position, which finds what it overlaps. Its distances are minus the depths.
    pub fn overlap(shape: impl Into<Geometry>, position: impl Into<Vec3>) -> Self {
        Self::near(shape, position).within(0.0)
    }

    /// A shape at a position, which finds the closest points of others. Its distances are the gaps.
    pub fn near(shape: impl Into<Geometry>, position: impl Into<Vec3>) -> Self {
        Self::new(ProbeKind::Near(shape.into()), position.into())
    }

    /// A point, which finds the closest points of shapes. Inside a solid its distance is negative.
    pub fn point(position: impl Into<Vec3>) -> Self {
        Self::new(ProbeKind::Point, position.into())
    }

    /// Sets its position, or a ray's origin, in double precision, in place of the one that it was made with.
    pub fn precise_position(self, position: impl Into<PreciseVec3>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Sets the greatest distance of a hit, in metres. By default there is none.
    #[inline]
    pub fn within(self, distance: Real) -> Self {
        Self { limit: distance, ..self }
    }

    /// Turns its shape, by a quaternion `[x, y, z, w]` of any length but zero.
    pub fn rotation(self, rotation: impl Into<RawRotation>) -> Self {
        Self { rotation: rotation.into(), ..self }
    }

    /// Makes a ray ignore the solids that it starts in, and a cast ignore the shapes that it starts in touch with
    /// unless it would go deeper into them. Otherwise those are hit at distance 0.
    pub fn free_to_leave(self) -> Self {
        Self { free_to_leave: true, ..self }
    }

    #[inline]
    pub(super) fn checked(&self) -> Result<CheckedProbe<'_>, InvalidValue> {
        let limit = if self.limit == Real::INFINITY {
            ANY_DISTANCE
        } else {
            check::non_negative("a probe's distance", self.limit)?
        };
        let unit = |direction: &Vec3| check::unit("a probe's direction", *direction);
        let is_inside = self.position.iter().all(|part| part.abs() <= MAX_LENGTH.into());
        let position = if is_inside { self.position } else { check::precise("a probe's position", self.position)? };
        let Placement { position: origin, residual, .. } = Placement::new(position, Default::default());
        let pose = || check::pose(residual, self.rotation);
        let point = || {
            check::that(self.rotation == RawRotation::IDENTITY, "a ray or a point has no shape to turn")
                .map(|()| residual)
        };
        let kind = match &self.kind {
            ProbeKind::Ray(direction) => CheckedKind::Ray { origin: point()?, direction: unit(direction)? },
            ProbeKind::Cast(shape, direction) => {
                CheckedKind::Cast { solid: solid(shape)?, pose: pose()?, direction: unit(direction)? }
            }
            _ if self.free_to_leave => {
                return Err(InvalidValue::Inconsistent("only a ray or a cast can be free to leave"));
            }
            ProbeKind::Near(shape) => CheckedKind::Near { solid: solid(shape)?, pose: pose()? },
            ProbeKind::Point => CheckedKind::Point(point()?),
        };
        Ok(CheckedProbe { kind, origin, limit: min(limit, ANY_DISTANCE), free_to_leave: self.free_to_leave })
    }
}

fn solid(shape: &Geometry) -> Result<&Geometry, InvalidValue> {
    let is_solid = matches!(shape.form(), Form::Convex(_) | Form::Pieces(_));
    check::that(is_solid, "a probe's shape cannot be a plane, a mesh or a height field")?;
    if let Err(GeometryError::Value(error)) = shape.clone().validated() { Err(error) } else { Ok(shape) }
}
