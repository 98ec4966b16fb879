//! The items of `joints`.

use carom_math::Real;
use serde::Deserialize;

use super::keywords;
use crate::error::SceneError;
use crate::json::located::Reference;
use crate::model::{
    AnchorDef, AxisDef, FrameDef, JointDef, MotorDef, Name, Point, Quaternion, SpringDef, Vector, default_name,
};

keywords!(JointKind => carom_world::JointKind { Fixed, Spherical, Revolute, Prismatic, Distance, SixAxis });
keywords!(JointAxis => carom_world::JointAxis { X, Y, Z, Twist, SwingY, SwingZ });

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Joint {
    #[serde(default, rename = "$line")]
    line: u32,
    name: Option<Name>,
    kind: JointKind,
    bodies: [Reference; 2],
    anchor: Option<Point>,
    anchors: Option<[Point; 2]>,
    axis: Option<Vector>,
    rotation: Option<Quaternion>,
    limits: Option<[Real; 2]>,
    spring: Option<Spring>,
    motor: Option<Box<Motor>>,
    axes: Option<Box<Axes>>,
    cone: Option<[Real; 2]>,
    break_force: Option<Real>,
    break_torque: Option<Real>,
    #[serde(default)]
    collide: bool,
    #[serde(default)]
    user_data: u64,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Axes {
    x: Option<Axis>,
    y: Option<Axis>,
    z: Option<Axis>,
    twist: Option<Axis>,
    swing_y: Option<Axis>,
    swing_z: Option<Axis>,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Axis {
    limits: Option<[Real; 2]>,
    spring: Option<Spring>,
    motor: Option<Motor>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
struct Spring {
    stiffness: Real,
    damping: Real,
    rest: Option<Real>,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Motor {
    position: Option<Real>,
    velocity: Option<Real>,
    max_force: Option<Real>,
    max_speed: Option<Real>,
    stiffness: Option<Real>,
    damping: Option<Real>,
}

impl Joint {
    pub(super) fn into_model(self, index: usize) -> Result<JointDef, SceneError> {
        let invalid = |message| {
            let name = self.name.clone().unwrap_or_else(|| default_name(index).into());
            SceneError::invalid_in(format_args!("joint {name:?}"), message).at_line(self.line)
        };
        if self.anchor.is_some() && self.anchors.is_some() || self.axis.is_some() && self.rotation.is_some() {
            return Err(invalid("give `anchor` or `anchors`, and `axis` or `rotation`, not both"));
        }
        let axes = self.axis_defs().map_err(invalid)?;
        Ok(JointDef {
            line: self.line,
            name: self.name,
            kind: self.kind.into(),
            bodies: self.bodies.map(|body| body.0),
            anchor: self.anchor.map(AnchorDef::Shared).or(self.anchors.map(AnchorDef::Separate)),
            frame: self.axis.map(FrameDef::Axis).or(self.rotation.map(FrameDef::Rotation)),
            axes,
            cone: self.cone,
            break_force: self.break_force,
            break_torque: self.break_torque,
            collide: self.collide,
            user_data: self.user_data,
        })
    }

    /// The main axis, if the joint's own `limits`, `spring` or `motor` set it, and then those in `axes`.
    fn axis_defs(&self) -> Result<Vec<(carom_world::JointAxis, AxisDef)>, &'static str> {
        let main_axis = carom_world::JointKind::from(self.kind).main_axis();
        let main =
            Axis { limits: self.limits, spring: self.spring, motor: self.motor.as_deref().copied() }.into_model()?;
        let has_main = main != AxisDef::default();
        let mut defs = if has_main { vec![(main_axis, main)] } else { Vec::new() };
        for (axis, settings) in self.axes.iter().flat_map(|axes| axes.given()) {
            if has_main && axis == main_axis {
                return Err("its main axis is given twice: in `axes`, and by `limits`, `spring` or `motor`");
            }
            defs.push((axis, settings.into_model()?));
        }
        Ok(defs)
    }
}

impl Axes {
    fn given(&self) -> impl Iterator<Item = (carom_world::JointAxis, Axis)> {
        use carom_world::JointAxis::{SwingY, SwingZ, Twist, X, Y, Z};

        let all = [
            (X, self.x),
            (Y, self.y),
            (Z, self.z),
            (Twist, self.twist),
            (SwingY, self.swing_y),
            (SwingZ, self.swing_z),
        ];
        all.into_iter().filter_map(|(axis, settings)| Some((axis, settings?)))
    }
}

impl Axis {
    fn into_model(self) -> Result<AxisDef, &'static str> {
        let spring = self.spring.map(|Spring { stiffness, damping, rest }| SpringDef { stiffness, damping, rest });
        Ok(AxisDef { limits: self.limits, spring, motor: self.motor.map(Motor::into_model).transpose()? })
    }
}

impl Motor {
    pub(super) fn into_model(self) -> Result<MotorDef, &'static str> {
        if self.position.is_none() && self.velocity.is_none() {
            return Err("a motor needs a `position` or a `velocity`");
        }
        let has_gains = self.stiffness.is_some() || self.damping.is_some();
        Ok(MotorDef {
            position: self.position,
            velocity: self.velocity.unwrap_or(0.0),
            max_force: self.max_force.unwrap_or(Real::MAX),
            max_speed: self.max_speed,
            gains: has_gains.then(|| [self.stiffness, self.damping].map(Option::unwrap_or_default)),
        })
    }
}
