//! Adding things to a world.
#![expect(clippy::too_many_arguments, reason = "they are keywords")]

use carom::math::Real;
use carom::{BodyKind, CombineMode, JointAxis, JointKind, LockedAxes, MaterialFlags};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::World;
use crate::arguments::{given, items};
use crate::arrays::{Fixed, Numbers, Quaternion, Vector};
use crate::descriptions::{ActuatorDef, FreedomDef, LinkDef, MotorDef, ShapeDef, SpringDef, TendonDef, with_mass};
use crate::errors::{Result, invalid};
use crate::handles::{Articulation, Body, Joint, Material};
use crate::robot::Robot;
use crate::words::{Flags, Word};

crate::words::python_classes!(Freedoms "carom.joints" "Freedoms";);

#[pymethods]
impl World {
    /// Adds a material. `friction` sets both coefficients, and `compliance` is the stiffness and the damping of a soft contact.
    #[pyo3(signature = (
        *, friction = 0.5, static_friction = None, restitution = 0.0, rolling_resistance = 0.0, compliance = None,
        friction_combine = None, restitution_combine = None, flags = None
    ))]
    fn add_material(
        this: &Bound<'_, Self>,
        friction: Real,
        static_friction: Option<Real>,
        restitution: Real,
        rolling_resistance: Real,
        compliance: Option<(Real, Real)>,
        friction_combine: Option<Word<CombineMode>>,
        restitution_combine: Option<Word<CombineMode>>,
        flags: Option<Flags<MaterialFlags>>,
    ) -> Result<Material> {
        let own = carom::Material::new().friction(friction).static_friction(static_friction.unwrap_or(friction));
        let own = given(own.restitution(restitution).rolling_resistance(rolling_resistance), flags, |own, flags| {
            own.flags(flags.0)
        });
        let own = given(own, compliance, |own, (stiffness, damping)| own.compliant(stiffness, damping));
        let own = given(own, friction_combine, |own, mode| own.friction_combine(mode.0));
        let own = given(own, restitution_combine, |own, mode| own.restitution_combine(mode.0));
        this.get().edit(|world| Ok(Material::of(this, world.add_material(own)?)))
    }

    /// Adds a body with some shapes. It is dynamic unless `kind` says otherwise, and its mass comes from their densities unless one
    /// is given. `inertia` is a tensor or its diagonal, about `centre_of_mass`. `Body` explains the rest.
    #[pyo3(signature = (
        *shapes: "ShapeDef", kind = None, position = None, rotation = None, linear_velocity = None,
        angular_velocity = None, mass = None, centre_of_mass = None, inertia = None, linear_damping = None, angular_damping = None,
        gravity_scale = None, locked_axes = None, force_threshold = None, ccd = false, max_linear_speed = None, max_angular_speed = None,
        may_sleep = true, asleep = false, enabled = true, user_data = 0
    ))]
    fn add_body(
        this: &Bound<'_, Self>,
        shapes: &Bound<'_, PyTuple>,
        kind: Option<Word<BodyKind>>,
        position: Option<Vector>,
        rotation: Option<Quaternion>,
        linear_velocity: Option<Vector>,
        angular_velocity: Option<Vector>,
        mass: Option<Real>,
        centre_of_mass: Option<Vector>,
        inertia: Option<Numbers>,
        linear_damping: Option<Real>,
        angular_damping: Option<Real>,
        gravity_scale: Option<Real>,
        locked_axes: Option<Flags<LockedAxes>>,
        force_threshold: Option<Real>,
        ccd: bool,
        max_linear_speed: Option<Real>,
        max_angular_speed: Option<Real>,
        may_sleep: bool,
        asleep: bool,
        enabled: bool,
        user_data: u64,
    ) -> Result<Body> {
        use carom::Body as Own;
        let mut own = Own::new(kind.map_or(BodyKind::Dynamic, |kind| kind.0)).ccd(ccd).user_data(user_data);
        for shape in shapes.extract::<Vec<ShapeDef>>()? {
            own = own.shape(shape.build(this)?);
        }
        own = given(
            given(own, position.map(|own| own.0), Own::precise_position),
            rotation.map(Fixed::get),
            Own::rotation,
        );
        own = given(own, linear_velocity.map(Fixed::get), Own::linear_velocity);
        own = given(own, angular_velocity.map(Fixed::get), Own::angular_velocity);
        own = given(given(own, linear_damping, Own::linear_damping), angular_damping, Own::angular_damping);
        own = given(given(own, gravity_scale, Own::gravity_scale), force_threshold, Own::force_threshold);
        own = given(given(own, max_linear_speed, Own::max_linear_speed), max_angular_speed, Own::max_angular_speed);
        own = own.may_sleep(may_sleep).asleep(asleep).enabled(enabled);
        own = with_mass(given(own, locked_axes.map(|axes| axes.0), Own::locked_axes), mass, centre_of_mass, inertia)?;
        this.get().edit(|world| Ok(Body::of(this, world.add_body(own)?)))
    }

    /// Joins two bodies as they are now. `anchor` and `axis` are in the world, and `anchors` gives each body a point of its own.
    /// `limits`, `spring` and `motor` act along the main axis, and `free` gives each free axis of a six-axis joint.
    #[pyo3(signature = (
        kind, first, second, *, anchor = None, anchors = None, axis = None, rotation = None, limits = None, spring = None,
        motor = None, free = None, cone = None, break_force = None,
        break_torque = None, collide = None, user_data = 0
    ))]
    fn add_joint(
        this: &Bound<'_, Self>,
        kind: Word<JointKind>,
        first: &Body,
        second: &Body,
        anchor: Option<Vector>,
        anchors: Option<(Vector, Vector)>,
        axis: Option<Vector>,
        rotation: Option<Quaternion>,
        limits: Option<Fixed<2>>,
        spring: Option<SpringDef>,
        motor: Option<MotorDef>,
        free: Option<Freedoms>,
        cone: Option<Fixed<2>>,
        break_force: Option<Real>,
        break_torque: Option<Real>,
        collide: Option<bool>,
        user_data: u64,
    ) -> Result<Joint> {
        use carom::Joint as Own;
        if anchor.is_some() && anchors.is_some() || axis.is_some() && rotation.is_some() {
            return Err(invalid("a joint takes either anchor or anchors, and either axis or rotation"));
        }
        let py = this.py();
        let mut own = Own::new(kind.0, first.id_in(this.get())?, second.id_in(this.get())?).user_data(user_data);
        own = given(given(own, anchor.map(|own| own.0), Own::precise_anchor), anchors, |own, (a, b)| {
            own.precise_anchors(a.0, b.0)
        });
        own = given(given(own, axis.map(Fixed::get), Own::axis), rotation.map(Fixed::get), Own::rotation);
        for (axis, freedom) in free.map_or(Ok(Vec::new()), |free| items(free.0.bind(py)))? {
            own = own.free(axis.extract::<Word<JointAxis>>()?.0, freedom.extract::<FreedomDef>()?.build(py)?);
        }
        own = given(own, limits.map(Fixed::get), |own, [least, most]| own.limits(least, most));
        own = given(own, spring.map(|own| own.build(py)).transpose()?, Own::spring);
        own = given(own, motor.map(|own| own.build(py)).transpose()?, Own::motor);
        own = given(given(own, cone.map(Fixed::get), |own, [y, z]| own.cone(y, z)), collide, Own::collide);
        own = given(given(own, break_force, Own::break_force), break_torque, Own::break_torque);
        this.get().edit(|world| Ok(Joint::of(this, world.add_joint(own)?)))
    }

    /// Adds a tree of links, each after its parent. `exclude` has pairs of links that are not to collide.
    #[pyo3(signature = (links, *, position = None, rotation = None, tendons = Vec::new(), actuators = Vec::new(), exclude = Vec::new()))]
    fn add_articulation(
        this: &Bound<'_, Self>,
        links: Vec<LinkDef>,
        position: Option<Vector>,
        rotation: Option<Quaternion>,
        tendons: Vec<TendonDef>,
        actuators: Vec<ActuatorDef>,
        exclude: Vec<(String, String)>,
    ) -> Result<Articulation> {
        use carom::Articulation as Own;
        let mut own = given(
            given(Own::new(), position.map(|own| own.0), Own::precise_position),
            rotation.map(Fixed::get),
            Own::rotation,
        );
        own = links.iter().try_fold(own, |own, link| link.build(this).map(|link| own.link(link)))?;
        own = tendons.iter().try_fold(own, |own, tendon| tendon.build(this.py()).map(|tendon| own.tendon(tendon)))?;
        own = actuators.iter().try_fold(own, |own, motor| motor.build(this.py()).map(|motor| own.actuator(motor)))?;
        own = exclude.into_iter().fold(own, |own, (first, second)| own.exclude(first, second));
        this.get().edit(|world| Ok(Articulation::of(this, world.add_articulation(own)?)))
    }

    /// Adds a robot from a file, with its base at a pose. Give the world `robot.gravity`, since such files have z up.
    #[pyo3(signature = (robot, *, position = None, rotation = None))]
    fn add_robot(
        this: &Bound<'_, Self>,
        robot: &Robot,
        position: Option<Vector>,
        rotation: Option<Quaternion>,
    ) -> Result<Articulation> {
        use carom::scene::Robot as Own;
        let own = given(
            given(robot.0.clone(), position.map(|own| own.0), Own::precise_position),
            rotation.map(Fixed::get),
            Own::rotation,
        );
        this.get().with(|run| Ok(Articulation::of(this, run.add_robot(&own)?)))
    }
}
