//! Reads the package's dataclasses, which describe things that are not yet in a world, into the engine's builders.

use carom::filter::{FilterData, LayerShader};
use carom::math::{Mat3, Real};
use carom::{Actuator, Body, Freedom, Link, LinkJoint, LinkJointKind, MassProperties, Motor, PairFlags, Passive};
use carom::{Shape, Spring, Tendon, Transmission};
use pyo3::prelude::*;

use crate::arguments::{Layers, get, given};
use crate::arrays::{Fixed, Numbers, Quaternion, Vector};
use crate::errors::{Result, invalid};
use crate::geometry::Geometry;
use crate::handles::Material;
use crate::hooks::with_group;
use crate::words::{Flags, Word, python_classes};
use crate::world::World;

python_classes! {
    ShapeDef "carom.shapes" "ShapeDef";
    SpringDef "carom.joints" "Spring";
    MotorDef "carom.joints" "Motor";
    FreedomDef "carom.joints" "Freedom";
    LinkDef "carom.robots" "Link";
    LinkJointDef "carom.robots" "LinkJoint";
    TendonDef "carom.robots" "Tendon";
    ActuatorDef "carom.robots" "Actuator";
}

pub(crate) fn mass_properties(mass: Real, centre: Vector, inertia: Numbers) -> Result<MassProperties> {
    let parts = inertia.values.iter().map(|&part| part as Real);
    let tensor = match inertia.shape[..] {
        [3] => Mat3::from_diagonal(&carom::math::Vec3::from_iterator(parts)),
        [3, 3] => Mat3::from_iterator(parts),
        _ => return Err(inertia.wrong_shape("inertia", "(3,) or (3, 3)")),
    };
    Ok(MassProperties::new(mass, centre.get(), tensor))
}

pub(crate) fn with_mass(
    body: Body,
    mass: Option<Real>,
    centre: Option<Vector>,
    inertia: Option<Numbers>,
) -> Result<Body> {
    match (mass, centre, inertia) {
        (mass, None, None) => Ok(given(body, mass, Body::mass)),
        (Some(mass), centre, Some(inertia)) => {
            Ok(body.mass_properties(mass_properties(mass, centre.unwrap_or(Fixed([0.0; 3])), inertia)?))
        }
        _ => Err(invalid("a centre of mass needs an inertia, and an inertia needs a mass")),
    }
}

impl ShapeDef {
    pub(crate) fn geometry(&self, py: Python<'_>) -> Result<carom::Geometry> {
        Ok(get::<Py<Geometry>>(self.0.bind(py), "_geometry")?.get().0.clone())
    }

    pub(crate) fn pose(&self, py: Python<'_>) -> Result<([Real; 3], [Real; 4])> {
        let own = self.0.bind(py);
        let [x, y, z, w] = get::<Quaternion>(own, "rotation")?.get();
        // A quarter turn about its own x, which need not be of unit length.
        let rotation = if get(own, "z_up")? { [x + w, y + z, z - y, w - x] } else { [x, y, z, w] };
        Ok((get::<Vector>(own, "position")?.get(), rotation))
    }

    pub(crate) fn build(&self, world: &Bound<'_, World>) -> Result<Shape> {
        let (py, world) = (world.py(), world.get());
        let (own, (position, rotation)) = (self.0.bind(py), self.pose(py)?);
        let data = LayerShader::with_layers(
            FilterData::default(),
            get::<Layers>(own, "layers")?.0,
            get::<Layers>(own, "mask")?.0,
        );
        let data =
            with_group(LayerShader::with_flags(data, get::<Flags<PairFlags>>(own, "notify")?.0), get(own, "group")?);
        if data != FilterData::default() {
            world.ensure_no_scene_rules()?;
        }
        let shape = Shape::new(self.geometry(py)?).position(position).rotation(rotation).filter_data(data);
        let shape = shape.trigger(get(own, "trigger")?).enabled(get(own, "enabled")?).user_data(get(own, "user_data")?);
        let shape = given(shape, get(own, "density")?, Shape::density).rest_offset(get(own, "rest_offset")?);
        let material = get::<Option<Py<Material>>>(own, "material")?.map(|own| own.get().id_in(world)).transpose()?;
        Ok(given(given(shape, get(own, "contact_offset")?, Shape::contact_offset), material, Shape::material))
    }
}

impl SpringDef {
    pub(crate) fn build(&self, py: Python<'_>) -> Result<Spring> {
        let own = self.0.bind(py);
        Ok(given(Spring::new(get(own, "stiffness")?, get(own, "damping")?), get(own, "rest")?, Spring::rest))
    }
}

impl MotorDef {
    pub(crate) fn build(&self, py: Python<'_>) -> Result<Motor> {
        let own = self.0.bind(py);
        let (velocity, max_force) = (get(own, "velocity")?, get(own, "max_force")?);
        let motor = match get(own, "position")? {
            Some(position) => Motor::position(position, max_force).feed_forward(velocity),
            None => Motor::velocity(velocity, max_force),
        };
        let motor =
            given(motor, get(own, "gains")?, |motor, gains: Fixed<2>| motor.gains(gains.get()[0], gains.get()[1]));
        Ok(given(motor, get(own, "max_speed")?, Motor::max_speed))
    }
}

impl FreedomDef {
    pub(crate) fn build(&self, py: Python<'_>) -> Result<Freedom> {
        let own = self.0.bind(py);
        let limits = get::<Option<Fixed<2>>>(own, "limits")?.map(Fixed::get);
        let freedom = given(Freedom::new(), limits, |freedom, [least, most]| freedom.limits(least, most));
        let spring = get::<Option<SpringDef>>(own, "spring")?.map(|own| own.build(py)).transpose()?;
        let motor = get::<Option<MotorDef>>(own, "motor")?.map(|own| own.build(py)).transpose()?;
        Ok(given(given(freedom, spring, Freedom::spring), motor, Freedom::motor))
    }
}

fn passive(own: &Bound<'_, PyAny>) -> Result<Passive> {
    let mut passive = Passive::default();
    (passive.limits, passive.friction) = (get::<Fixed<2>>(own, "limits")?.0, get(own, "friction")?);
    (passive.stiffness, passive.rest, passive.damping) =
        (get(own, "stiffness")?, get(own, "rest")?, get(own, "damping")?);
    Ok(passive)
}

impl LinkJointDef {
    fn build(&self, py: Python<'_>) -> Result<LinkJoint> {
        let own = self.0.bind(py);
        let mut joint = LinkJoint::new(get::<String>(own, "name")?, get::<Word<LinkJointKind>>(own, "kind")?.0);
        (joint.axis, joint.passive) = (get::<Vector>(own, "axis")?.0.into(), passive(own)?);
        Ok(joint
            .anchor(get::<Vector>(own, "anchor")?.0)
            .armature(get(own, "armature")?)
            .max_force(get(own, "max_force")?))
    }
}

impl LinkDef {
    pub(crate) fn build(&self, world: &Bound<'_, World>) -> Result<Link> {
        let own = self.0.bind(world.py());
        let mut body = Body::dynamic().position(get::<Vector>(own, "position")?.get());
        for shape in get::<Vec<ShapeDef>>(own, "shapes")? {
            body = body.shape(shape.build(world)?);
        }
        let body = body.rotation(get::<Quaternion>(own, "rotation")?.get());
        let body = with_mass(body, get(own, "mass")?, get(own, "centre_of_mass")?, get(own, "inertia")?)?;
        let link =
            given(Link::new(get::<String>(own, "name")?, body), get::<Option<String>>(own, "parent")?, Link::parent);
        get::<Vec<LinkJointDef>>(own, "joints")?
            .iter()
            .try_fold(link, |link, joint| Ok(link.joint(joint.build(own.py())?)))
    }
}

impl TendonDef {
    pub(crate) fn build(&self, py: Python<'_>) -> Result<Tendon> {
        let own = self.0.bind(py);
        let mut tendon = Tendon::new(get::<String>(own, "name")?, get::<Vec<(String, f64)>>(own, "terms")?);
        tendon.passive = passive(own)?;
        Ok(tendon)
    }
}

impl ActuatorDef {
    pub(crate) fn build(&self, py: Python<'_>) -> Result<Actuator> {
        let own = self.0.bind(py);
        let transmission = match (get(own, "joint")?, get(own, "tendon")?) {
            (Some(joint), None) => Transmission::Joint(joint),
            (None, Some(tendon)) => Transmission::Tendon(tendon),
            _ => return Err(invalid("an actuator needs either a joint or a tendon")),
        };
        let mut actuator = Actuator::motor(get::<String>(own, "name")?, transmission).gear(get(own, "gear")?);
        (actuator.gain, actuator.bias) = (get(own, "gain")?, get::<Vector>(own, "bias")?.0);
        actuator.control_range = get::<Fixed<2>>(own, "control_range")?.0;
        actuator.force_range = get::<Fixed<2>>(own, "force_range")?.0;
        Ok(actuator)
    }
}
