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
    /// For actions, states and plots.
    name: Option<Name>,
    /// Which motions it allows.
    kind: JointKind,
    /// The names of its two bodies. One must be dynamic.
    bodies: [Reference; 2],
    /// A point of the world, in metres. The default is the second body's origin.
    anchor: Option<Point>,
    /// A point of the world for each body, in metres.
    anchors: Option<[Point; 2]>,
    /// Its x, in the world. The default is the world's x.
    axis: Option<Vector>,
    /// Its whole frame in the world: a quaternion, as x, y, z, w.
    rotation: Option<Quaternion>,
    /// The least and the greatest position along its main axis, in metres or radians.
    limits: Option<[Real; 2]>,
    /// A spring along its main axis.
    spring: Option<Spring>,
    /// A motor along its main axis.
    motor: Option<Box<Motor>>,
    /// What acts along each axis. On a six-axis joint, an axis that is listed is free.
    axes: Option<Box<Axes>>,
    /// The half angles of its swing about y and z, in radians.
    cone: Option<[Real; 2]>,
    /// The force above which it breaks, in newtons.
    break_force: Option<Real>,
    /// The torque above which it breaks, in N·m.
    break_torque: Option<Real>,
    /// Whether its bodies collide with each other.
    #[serde(default)]
    collide: bool,
    /// A number that is returned with its events.
    #[serde(default)]
    user_data: u64,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Axes {
    /// Along the joint's x.
    x: Option<Axis>,
    /// Along its y.
    y: Option<Axis>,
    /// Along its z.
    z: Option<Axis>,
    /// About its x.
    twist: Option<Axis>,
    /// About its y.
    swing_y: Option<Axis>,
    /// About its z.
    swing_z: Option<Axis>,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Axis {
    /// The least and the greatest position, in metres or radians.
    limits: Option<[Real; 2]>,
    /// A spring along this axis.
    spring: Option<Spring>,
    /// A motor along this axis.
    motor: Option<Motor>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
struct Spring {
    /// In N/m or N·m/rad.
    stiffness: Real,
    /// In N·s/m or N·m·s/rad.
    damping: Real,
    /// The position at which it is slack. The default is 0, or a distance joint's first length.
    rest: Option<Real>,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Motor {
    /// The position that it aims for, in metres or radians.
    position: Option<Real>,
    /// The velocity that it aims for, in m/s or rad/s.
    velocity: Option<Real>,
    /// The most that it gives, in newtons or N·m.
    max_force: Option<Real>,
    /// The greatest speed at which it approaches its position.
    max_speed: Option<Real>,
    /// Makes it a spring towards its position, in N/m or N·m/rad.
    stiffness: Option<Real>,
    /// Makes it a damper towards its velocity, in N·s/m or N·m·s/rad.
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
