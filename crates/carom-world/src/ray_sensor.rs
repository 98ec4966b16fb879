//! Many rays that are cast together from a body, for lidars, height scans and depth cameras.

use carom_core::{BodyId, InvalidValue, check};
use carom_math::nalgebra::Quaternion;
use carom_math::{Pose, Real, Rotation, Vec3};
use carom_pipeline::Probe;

use crate::articulation::checks::check_length;
use crate::error::Error;
use crate::world::World;

/// A pattern of rays, in the world's frame or [in a body's](Self::on). [`World::scan`] casts them.
///
/// **A reading is in lengths of its ray's direction.** So unit directions give distances, and directions that all go one metre
/// along a camera's axis give depths.
#[derive(Clone, Debug)]
#[must_use]
pub struct RaySensor {
    /// Each origin, direction and length of that.
    rays: Vec<(Vec3, Vec3, Real)>,
    range: Real,
    body: Option<BodyId>,
    up: Option<Vec3>,
    sees_own_articulation: bool,
}

impl RaySensor {
    /// From each ray's origin and direction. A ray that hits nothing within `range`, which may be infinite, reads as that.
    ///
    /// # Errors
    /// If a number is out of range, or a direction is zero.
    pub fn new(rays: impl IntoIterator<Item = [Vec3; 2]>, range: Real) -> Result<Self, InvalidValue> {
        check::that(range > 0.0, "a sensor's range must be positive")?;
        let checked = |[origin, direction]: [Vec3; 2]| {
            let unit = check::unit("a ray's direction", direction)?;
            let length = check::length("the length of a ray's direction", direction.dot(&unit))?;
            Ok((check::bounded("a ray's origin", origin)?, unit, length))
        };
        let rays = rays.into_iter().map(checked).collect::<Result<_, InvalidValue>>()?;
        Ok(Self { rays, range, body: None, up: None, sees_own_articulation: false })
    }

    /// Has a body carry it. It does not see that body, nor the other moving links of its articulation.
    pub fn on(self, body: BodyId) -> Self {
        Self { body: Some(body), ..self }
    }

    /// Lets it see the other links of its body's articulation, as a camera would.
    pub fn seeing_own_articulation(self) -> Self {
        Self { sees_own_articulation: true, ..self }
    }

    /// Has it turn with its body only about this world axis, as a height scan does.
    ///
    /// # Errors
    /// If the axis is zero or not finite.
    pub fn level(self, up: impl Into<Vec3>) -> Result<Self, InvalidValue> {
        Ok(Self { up: Some(check::unit("a sensor's up", up.into())?), ..self })
    }

    /// How many rays it has.
    pub fn ray_count(&self) -> usize {
        self.rays.len()
    }
}

/// The part of a rotation that is about a unit axis.
fn twist(rotation: Rotation, axis: Vec3) -> Rotation {
    let part = Quaternion::from_parts(rotation.w, axis * axis.dot(&rotation.imag()));
    Rotation::try_new(part, Real::EPSILON).unwrap_or_default()
}

impl World {
    /// Casts a sensor's rays on the calling thread, and writes one reading for each. Triggers are not seen.
    ///
    /// # Errors
    /// If its body is not in this world, or `readings` has the wrong length.
    pub fn scan(&self, sensor: &RaySensor, readings: &mut [f64]) -> Result<(), Error> {
        check_length("a sensor's readings", readings, sensor.rays.len())?;
        let (mut query, mut pose) = (self.query(), carom_core::Placement::from(Pose::identity()));
        if let Some(id) = sensor.body {
            let body = self.body(id)?;
            pose = self.bodies.frame(body.index);
            pose.rotation = sensor.up.map_or(pose.rotation, |up| twist(pose.rotation, up));
            query = match body.articulation().filter(|_| !sensor.sees_own_articulation) {
                // The fixed links of an MJCF file are its floor and its scenery.
                own @ Some(_) => query.filter(move |target| {
                    let is_own = |other: crate::BodyRef<'_>| other.articulation() == own && other.mass().is_some();
                    target.body().id() != id && !self.body(target.body().id()).is_ok_and(is_own)
                }),
                None => query.excluding(id),
            };
        }
        for (&(origin, direction, length), reading) in sensor.rays.iter().zip(readings) {
            let ray = Probe::ray(pose.position, pose.rotation * direction);
            let ray = ray.precise_position(pose.precise_position() + (pose.rotation * origin).cast::<f64>());
            let ray = ray.within(carom_math::min(sensor.range * length, check::MAX_LENGTH));
            // A ray that starts out of range sees nothing.
            let hit = query.nearest(&ray).ok().flatten();
            *reading = hit.map_or(sensor.range, |hit| hit.distance() / length).into();
        }
        Ok(())
    }
}
