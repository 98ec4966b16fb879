//! The items of `robots`, and the actions that command them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::keywords;
use crate::error::{AtLine, SceneError};
use crate::files::FileLoader;
use crate::json::located::Reference;
use crate::model::{DriveDef, IDENTITY, Model, Name, NameRef, PlacedRobot, Point, Quaternion, RobotCommand, RobotDef};
use crate::robot::{self, RobotFile, RobotOptions};

keywords!(Base => robot::Base { Fixed, Free });

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(in crate::json) struct Robot {
    #[serde(default, rename = "$line")]
    pub(in crate::json) line: u32,
    /// Its links, joints and actuators are named by this, a slash and their own names.
    name: Name,
    /// The path of a URDF or an MJCF file.
    file: Reference,
    /// By default a URDF's is fixed, and an MJCF's is as the file says.
    base: Option<Base>,
    /// Of its base, in metres.
    #[serde(default)]
    position: Point,
    /// Of its base: a quaternion, as x, y, z, w. Robot files have z up.
    pub(in crate::json) rotation: Option<Quaternion>,
    /// Where its hinges and slides start, by name, in radians or metres.
    #[serde(default)]
    positions: BTreeMap<Name, f64>,
    /// How fast they start, by name.
    #[serde(default)]
    velocities: BTreeMap<Name, f64>,
    /// Their drives, by name. `*` stands for all.
    #[serde(default)]
    drives: BTreeMap<Name, Drive>,
    /// The controls of its actuators, by name.
    #[serde(default)]
    controls: BTreeMap<Name, f64>,
    /// The name of one of the scene's materials, for its shapes.
    material: Option<Reference>,
    /// Whether its links collide with each other. By default they do.
    self_collision: Option<bool>,
    /// Whether its meshes keep their hollows. By default each is its convex hull.
    #[serde(default)]
    concave_meshes: bool,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
struct Drive {
    /// The position that it aims for, in radians or metres. It needs a `stiffness`.
    position: Option<f64>,
    /// The velocity that it aims for. It needs a `damping`.
    velocity: Option<f64>,
    /// A force that it adds, in newtons or N·m.
    force: Option<f64>,
    /// In N·m/rad or N/m.
    stiffness: Option<f64>,
    /// In N·m·s/rad or N·s/m.
    damping: Option<f64>,
    /// The most that it gives, in newtons or N·m.
    max_force: Option<f64>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct SetDrive {
    /// The robot's name, a slash, and the joint's.
    joint: Reference,
    /// A part that is left out stays as it is.
    drive: Drive,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct SetJoint {
    /// The robot's name, a slash, and the joint's.
    joint: Reference,
    /// In radians or metres. With none, it stays as it is.
    position: Option<f64>,
    /// In rad/s or m/s. With none, it stays as it is.
    velocity: Option<f64>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct SetControl {
    /// The robot's name, a slash, and the actuator's.
    actuator: Reference,
    /// Its new value.
    control: f64,
}

impl From<Drive> for RobotCommand {
    fn from(Drive { position, velocity, force, stiffness, damping, max_force }: Drive) -> Self {
        Self::Drive(DriveDef { position, velocity, force, stiffness, damping, max_force })
    }
}

/// The commands among an action's keys, each with the full name of what it commands.
pub(super) fn commands(
    drive: Option<SetDrive>,
    joint: Option<SetJoint>,
    control: Option<SetControl>,
) -> [Option<(NameRef, RobotCommand)>; 3] {
    [
        drive.map(|own| (own.joint.0, own.drive.into())),
        joint.map(|own| (own.joint.0, RobotCommand::State([own.position, own.velocity]))),
        control.map(|own| (own.actuator.0, RobotCommand::Control(own.control))),
    ]
}

/// Adds a scene's robots to its model. A file is read once for each way in which it is used.
pub(super) fn add_all(robots: Vec<Robot>, folders: &[PathBuf], model: &mut Model) -> Result<(), SceneError> {
    let mut files = BTreeMap::<_, RobotFile>::new();
    let mut objects = model.bodies.len();
    for own in robots {
        let path = FileLoader::new(folders).find(&own.file.0).at_line(own.file.0.line)?;
        let key = (path, own.base, own.self_collision, own.concave_meshes);
        if !files.contains_key(&key) {
            let options = RobotOptions::new()
                .concave_meshes(own.concave_meshes)
                .self_collision(own.self_collision.unwrap_or(true));
            let options = own.base.into_iter().map(Into::into).fold(options, RobotOptions::base);
            files.insert(key.clone(), robot::read_file(&key.0, &folders.iter().fold(options, RobotOptions::search))?);
        }
        let mut file = files[&key].clone();
        crate::xml::check_limit("bodies", model.bodies.len() + file.robot.bodies.len(), MAX_BODIES)
            .at_line(own.line)?;
        // Each link has a body, a joint, its shapes and its visuals.
        objects += file.robot.bodies.iter().map(|body| 2 + body.shapes.len()).sum::<usize>() + file.robot.visuals.len();
        crate::memory::ensure(crate::memory::for_objects(objects)).at_line(own.line)?;
        if let Some(Reference(material)) = &own.material {
            file.robot
                .bodies
                .iter_mut()
                .flat_map(|body| &mut body.shapes)
                .for_each(|shape| shape.material = Some(material.clone()));
        }
        let positions = own.positions.into_iter().map(|(name, value)| (name, RobotCommand::State([Some(value), None])));
        let velocities =
            own.velocities.into_iter().map(|(name, value)| (name, RobotCommand::State([None, Some(value)])));
        // What is said of every joint comes first, so that a joint's own drive can change it.
        let (of_all, drives): (Vec<_>, Vec<_>) = own.drives.into_iter().partition(|(name, _)| &**name == "*");
        let drives = of_all.into_iter().chain(drives).map(|(name, drive)| (name, drive.into()));
        let controls = own.controls.into_iter().map(|(name, value)| (name, RobotCommand::Control(value)));
        let commands = positions.chain(velocities).chain(drives).chain(controls);
        let commands = commands.map(|(name, command)| (NameRef { name, line: own.line }, command)).collect();
        let (line, name, position, rotation) = (own.line, own.name, own.position, own.rotation.unwrap_or(IDENTITY));
        model.add_robot(PlacedRobot { line, name, robot: RobotDef::default(), position, rotation, commands }, file);
    }
    Ok(())
}

/// As many as a file could list one by one.
const MAX_BODIES: usize = 1 << 23;
