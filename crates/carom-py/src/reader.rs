//! One thing to read from a world into an array: a field or a sensor.

use carom::math::{Pose, Real, Rotation, nalgebra};
use carom::{BodyId, Field, InvalidValue, RaySensor};
use pyo3::prelude::*;

use crate::arrays::{Numbers, Quaternion, Vector};
use crate::errors::{Result, check_finite, invalid, not_found};

enum Source {
    Field(Field, Vec<BodyId>),
    Rays(RaySensor, Vec<usize>),
    Imu(BodyId, Pose),
    Overflowed,
}

/// Private. Use the names of fields, and `Rays` and `Imu`.
#[pyclass(module = "carom._native", frozen)]
pub(crate) struct Reader(Source);

#[pymethods]
impl Reader {
    #[staticmethod]
    pub(crate) fn field(name: &str, bodies: Vec<u64>) -> Result<Self> {
        let field = Field::ALL.iter().find(|field| field.name() == name);
        let unknown = || not_found(carom::scene::unknown("field", name, Field::ALL.iter().map(|field| field.name())));
        Ok(Self(Source::Field(*field.ok_or_else(unknown)?, bodies.into_iter().map(BodyId::from_bits).collect())))
    }

    /// A field of bodies that the user has chosen.
    #[staticmethod]
    pub(crate) fn of_bodies(name: &str, bodies: Vec<u64>) -> Result<Self> {
        match Self::field(name, bodies)? {
            Self(Source::Field(field, _)) if !field.is_of_bodies() => {
                Err(invalid(format!("{name} has no row for each body")))
            }
            own => Ok(own),
        }
    }

    #[staticmethod]
    fn rays(
        origins: Numbers,
        directions: Numbers,
        max_distance: Real,
        body: Option<u64>,
        level: Option<Vector>,
        sees_robot: bool,
    ) -> Result<Self> {
        let rays = origins.vectors("origins")?.zip(directions.vectors("directions")?).map(<[_; 2]>::from);
        let sensor = body.into_iter().map(BodyId::from_bits).fold(RaySensor::new(rays, max_distance)?, RaySensor::on);
        let sensor = level.into_iter().try_fold(sensor, |sensor, up| sensor.level(up.get()))?;
        if origins.shape != directions.shape {
            return Err(invalid("origins and directions must have one shape"));
        }
        let shape = origins.shape[..origins.shape.len() - 1].to_vec();
        Ok(Self(Source::Rays(if sees_robot { sensor.seeing_own_articulation() } else { sensor }, shape)))
    }

    #[staticmethod]
    fn imu(body: u64, position: Vector, rotation: Quaternion) -> Result<Self> {
        check_finite("an IMU's position", &position.0).and(check_finite("an IMU's rotation", &rotation.0))?;
        let rotation = Rotation::try_new(nalgebra::Quaternion::from(rotation.get()), 0.0);
        let rotation = rotation.ok_or(InvalidValue::Zero { what: "an IMU's rotation" })?;
        Ok(Self(Source::Imu(BodyId::from_bits(body), Pose::from_parts(position.get().into(), rotation))))
    }

    #[staticmethod]
    fn overflowed() -> Self {
        Self(Source::Overflowed)
    }
}

impl Reader {
    /// The shape of its array for one world.
    pub(crate) fn shape(&self, world: &carom::World) -> Vec<usize> {
        match &self.0 {
            Source::Field(field, bodies) => match world.field_shape(*field, bodies) {
                [rows, 1] => vec![rows],
                shape => shape.to_vec(),
            },
            Source::Rays(_, shape) => shape.clone(),
            Source::Imu(..) => vec![10],
            Source::Overflowed => Vec::new(),
        }
    }

    /// The values of an array for its field, or those that one number stands for.
    pub(crate) fn values(&self, world: &carom::World, numbers: Numbers) -> Result<Vec<f64>> {
        let field = self.as_field()?.0;
        let is_drive =
            numbers.shape.is_empty() && matches!(field, Field::Stiffness | Field::Damping | Field::JointForces);
        let (mut values, mut first) = (numbers.filling(field.name(), &self.shape(world))?, 0);
        for own in world.articulations().filter(|_| is_drive) {
            spare_free_joints(own, &mut values[first..]);
            first += own.velocities().len();
        }
        Ok(values)
    }

    pub(crate) fn as_field(&self) -> Result<(Field, &[BodyId])> {
        match &self.0 {
            Source::Field(field, bodies) if field.is_writable() => Ok((*field, bodies)),
            Source::Field(field, _) => {
                Err(invalid(format!("{} is a result of the step, and can only be read", field.name())))
            }
            _ => Err(invalid("a sensor can only be read")),
        }
    }

    pub(crate) fn read(&self, world: &carom::World, values: &mut [f64]) -> std::result::Result<(), carom::Error> {
        match &self.0 {
            Source::Field(field, bodies) => world.read_field(*field, bodies, values)?,
            Source::Rays(sensor, _) => world.scan(sensor, values)?,
            Source::Imu(body, frame) => {
                let own = world.body(*body)?.articulation();
                let own = own.ok_or(InvalidValue::Inconsistent("an IMU must be on a link of an articulation"))?;
                let imu = world.articulation(own)?.dynamics().imu(*body, *frame)?;
                let parts = imu.acceleration.iter().chain(&imu.angular_velocity).chain(&imu.rotation.coords);
                values.iter_mut().zip(parts).for_each(|(slot, &part)| *slot = part.into());
            }
            Source::Overflowed => values[0] = world.bodies().any(|body| body.is_set_aside()).into(),
        }
        Ok(())
    }
}

/// One gain or force for all joints is not meant for a floating base, which it would hold up in the air.
pub(crate) fn spare_free_joints(own: carom::ArticulationRef<'_>, values: &mut [f64]) {
    let free = own.joints().filter(|joint| joint.description().kind == carom::LinkJointKind::Free);
    free.for_each(|joint| values[joint.velocity_range()].fill(0.0));
}
