//! `carom.Body`.

use carom::math::Real;
use carom::{BodyKind, LockedAxes};
use pyo3::prelude::*;

use crate::arrays::{Array, Numbers, Quaternion, Vector};
use crate::descriptions::{ShapeDef, mass_properties};
use crate::errors::Result;
use crate::events::{self, Contacts};
use crate::handles::{Articulation, Body, Joint, Shape, properties, views};
use crate::words::{Flags, Word};

views!(Body, BodyRef body, BodyMut body_mut);

properties! { Body body;
    /// What moves it.
    kind: Word<BodyKind> = Word(body.kind()), set_kind(kind: Word<BodyKind>) body.set_kind(kind.0)?;
    /// Its origin, in metres. To set it is to teleport it.
    position: Array = body.precise_position(), set_position(position: Vector) body.set_precise_position(position.0)?;
    /// Its quaternion, `[x, y, z, w]`.
    rotation: Array = body.rotation(), set_rotation(rotation: Quaternion) body.set_rotation(rotation.get())?;
    /// That of its centre of mass, in m/s.
    linear_velocity: Array = body.linear_velocity(),
        set_linear_velocity(velocity: Vector) body.set_linear_velocity(velocity.get())?;
    /// In rad/s.
    angular_velocity: Array = body.angular_velocity(),
        set_angular_velocity(velocity: Vector) body.set_angular_velocity(velocity.get())?;
    /// In the world, in metres.
    centre_of_mass: Array = body.precise_centre_of_mass();
    /// In kg, or 0 if it is not dynamic.
    mass: Real = body.mass().unwrap_or(0.0);
    /// Its inertia tensor about its centre of mass, along its own axes, in kg·m².
    inertia: Array = {
        let tensor = body.mass_properties().map(|own| own.inertia()).unwrap_or_default();
        Array::from(tensor.data.0.map(carom::math::Vec3::from).as_slice())
    };
    /// The rate at which its velocity decays, in 1/s.
    linear_damping: Real = body.linear_damping(),
        set_linear_damping(rate: Real) body.set_damping(rate, body.get().angular_damping())?;
    /// The rate at which its spin decays, in 1/s.
    angular_damping: Real = body.angular_damping(),
        set_angular_damping(rate: Real) body.set_damping(body.get().linear_damping(), rate)?;
    /// The factor on gravity.
    gravity_scale: Real = body.gravity_scale(), set_gravity_scale(scale: Real) body.set_gravity_scale(scale)?;
    /// The world axes that it cannot move along or turn about.
    locked_axes: Flags<LockedAxes> = Flags(body.locked_axes()),
        set_locked_axes(axes: Flags<LockedAxes>) body.set_locked_axes(axes.0)?;
    /// Whether its pairs have `DETECT_CCD_CONTACT`.
    ccd: bool = body.has_ccd(), set_ccd(ccd: bool) body.set_ccd(ccd);
    /// The normal force above which its pairs give threshold events, in newtons.
    force_threshold: Option<Real> = body.force_threshold(),
        set_force_threshold(newtons: Option<Real>) body.set_force_threshold(newtons)?;
    /// Whether it takes part in the simulation.
    enabled: bool = body.is_enabled(), set_enabled(enabled: bool) body.set_enabled(enabled)?;
    /// Whether it may fall asleep.
    may_sleep: bool = body.may_sleep(), set_may_sleep(may_sleep: bool) body.set_may_sleep(may_sleep)?;
    /// Its greatest speed, in m/s.
    max_linear_speed: Option<Real> = body.max_speeds()[0],
        set_max_linear_speed(speed: Option<Real>) body.set_max_speeds(speed, body.get().max_speeds()[1])?;
    /// Its greatest angular speed, in rad/s.
    max_angular_speed: Option<Real> = body.max_speeds()[1],
        set_max_angular_speed(speed: Option<Real>) body.set_max_speeds(body.get().max_speeds()[0], speed)?;
    /// A number of the user's own.
    user_data: u64 = body.user_data(), set_user_data(user_data: u64) body.set_user_data(user_data);
    /// The mean force of all its contacts in the last step, in newtons.
    contact_force: Array = body.contact_force();
    /// Whether it is asleep.
    is_sleeping: bool = body.is_sleeping();
    /// Whether its state has overflowed. It then stays still and touches nothing, until it is given a position.
    is_set_aside: bool = body.is_set_aside();
}

#[pymethods]
impl Body {
    #[setter]
    fn set_mass(&self, mass: Real) -> Result<()> {
        // Unlike `BodyMut::set_mass`, this keeps the centre and the shape of the inertia that a robot's file gave.
        self.world.get().edit(|world| Ok(world.write_field(carom::Field::Masses, &[self.id], &[mass.into()])?))
    }

    /// Its name in a scene or an articulation, or else its handle as text.
    #[getter]
    fn name(&self) -> Result<String> {
        self.world.get().with(|run| Ok(crate::world::body_name(run, run.world().body(self.id)?)))
    }

    /// Its shapes, oldest first.
    #[getter]
    fn shapes(&self, py: Python<'_>) -> Result<Vec<Shape>> {
        self.read(|body| Ok(body.shapes().map(|id| Shape::of(self.world.bind(py), id)).collect()))
    }

    /// Its joints, but for those of an articulation.
    #[getter]
    fn joints(&self, py: Python<'_>) -> Result<Vec<Joint>> {
        self.read(|body| Ok(body.joints().map(|id| Joint::of(self.world.bind(py), id)).collect()))
    }

    /// The articulation that it is a link of.
    #[getter]
    fn articulation(&self, py: Python<'_>) -> Result<Option<Articulation>> {
        self.read(|body| Ok(body.articulation().map(|id| Articulation::of(self.world.bind(py), id))))
    }

    /// What it touches now, whatever the pairs' flags. It is the first body of each.
    #[getter]
    fn contacts(&self, py: Python<'_>) -> Result<Contacts> {
        events::contacts(self.world.bind(py), self.read(|body| Ok(events::contact_tables(body)))?)
    }

    /// The velocity of its point that is at a world position, in m/s.
    fn velocity_at(&self, point: Vector) -> Result<Array> {
        self.read(|body| Ok(body.velocity_at_precise(point.0).into()))
    }

    /// Gives it a mass, a centre of mass and an inertia tensor about that, in its own frame.
    fn set_mass_properties(&self, mass: Real, centre_of_mass: Vector, inertia: Numbers) -> Result<()> {
        let properties = mass_properties(mass, centre_of_mass, inertia)?;
        self.edit(|body| Ok(body.set_mass_properties(properties)?))
    }

    /// Adds a force for the next step, in newtons, at a world point or else at its centre of mass.
    #[pyo3(signature = (force, at = None))]
    fn add_force(&self, force: Vector, at: Option<Vector>) -> Result<()> {
        self.edit(|body| match at {
            Some(point) => Ok(body.add_force_at_precise(force.get(), point.0)?),
            None => Ok(body.add_force(force.get())?),
        })
    }

    /// Adds a torque for the next step, in N·m.
    fn add_torque(&self, torque: Vector) -> Result<()> {
        self.edit(|body| Ok(body.add_torque(torque.get())?))
    }

    /// Strikes it with an impulse, in N·s, at a world point or else at its centre of mass.
    #[pyo3(signature = (impulse, at = None))]
    fn apply_impulse(&self, impulse: Vector, at: Option<Vector>) -> Result<()> {
        self.edit(|body| match at {
            Some(point) => Ok(body.apply_impulse_at_precise(impulse.get(), point.0)?),
            None => Ok(body.apply_impulse(impulse.get())?),
        })
    }

    /// Strikes it with an angular impulse, in N·m·s.
    fn apply_angular_impulse(&self, impulse: Vector) -> Result<()> {
        self.edit(|body| Ok(body.apply_angular_impulse(impulse.get())?))
    }

    /// Sets the velocities that would bring it to a pose in `duration` seconds. This is how to move a kinematic body.
    fn move_towards(&self, position: Vector, rotation: Quaternion, duration: Real) -> Result<()> {
        self.edit(|body| Ok(body.move_towards_precise(position.0, rotation.get(), duration)?))
    }

    /// Stops it and puts it to sleep, with all that it touches.
    fn sleep(&self) -> Result<()> {
        self.edit(|body| Ok(body.sleep()?))
    }

    /// Wakes it, with all that it touches.
    fn wake(&self) -> Result<()> {
        self.edit(|body| {
            body.wake();
            Ok(())
        })
    }

    /// Has the filter decide its pairs again, as is needed when a shader has changed its mind.
    fn refilter(&self) -> Result<()> {
        self.edit(|body| {
            body.refilter();
            Ok(())
        })
    }

    /// Gives it another shape.
    fn add_shape(&self, py: Python<'_>, shape: ShapeDef) -> Result<Shape> {
        let shape = shape.build(self.world.bind(py))?;
        Ok(Shape::of(self.world.bind(py), self.edit(|body| Ok(body.add_shape(shape)?))?))
    }

    /// Takes it out of its world, with its shapes and its joints.
    fn remove(&self) -> Result<()> {
        self.world.get().edit(|world| Ok(world.remove_body(self.id)?))
    }
}
