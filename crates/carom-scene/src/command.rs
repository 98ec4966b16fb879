//! Applies a scene's command to one joint or actuator of a robot.

use carom_core::ArticulationId;
use carom_import::message::unknown;
use carom_import::model::{DriveDef, RobotCommand};
use carom_world::{ArticulationMut, ArticulationRef, Drive, Error, LinkJointRef, World};

/// The name that stands for every hinge and slide, but those that mimic others.
const ALL: &str = "*";

fn scalar_joints(robot: ArticulationRef<'_>) -> impl Iterator<Item = LinkJointRef<'_>> {
    robot.joints().filter(|joint| joint.velocities().len() == 1)
}

/// `name` is the joint's or the actuator's own. If it fails, nothing has changed.
pub(crate) fn apply(id: ArticulationId, name: &str, command: &RobotCommand, world: &mut World) -> Result<(), String> {
    let mut robot = world.articulation_mut(id).map_err(|error| error.to_string())?;
    let names = Vec::from_iter(scalar_joints(robot.get()).map(|joint| joint.description().name.clone()));
    let applied = match *command {
        RobotCommand::Control(control) => {
            let actuators = robot.get().tree().description().actuators.iter().map(|own| &own.name);
            let index =
                actuators.clone().position(|own| own == name).ok_or_else(|| unknown("actuator", name, actuators))?;
            let mut controls = robot.get().controls().to_vec();
            controls[index] = control;
            robot.set_controls(&controls)
        }
        RobotCommand::Drive(changes) if name == ALL => {
            let tendons = robot
                .get()
                .tree()
                .description()
                .tendons
                .iter()
                .filter(|own| own.passive.limits[0] == own.passive.limits[1]);
            let followers = Vec::from_iter(tendons.map(|own| own.terms[0].0.clone()));
            names
                .iter()
                .filter(|name| !followers.contains(name))
                .try_for_each(|name| change_drive(&mut robot, name, changes))
        }
        _ if !names.iter().any(|own| own == name) => return Err(unknown("hinge or slide", name, &names)),
        RobotCommand::Drive(changes) => {
            let [stiffness, damping] =
                robot.get().joint(name).ok().and_then(|own| own.drive()).unwrap_or_default().gains();
            if changes.position.is_some() && changes.stiffness.unwrap_or(stiffness) == 0.0 {
                return Err(format!("the drive of {name:?} needs a stiffness to reach a position"));
            } else if changes.velocity.is_some_and(|speed| speed != 0.0) && changes.damping.unwrap_or(damping) == 0.0 {
                return Err(format!("the drive of {name:?} needs a damping to reach a velocity"));
            }
            change_drive(&mut robot, name, changes)
        }
        RobotCommand::State(values) => set_state(&mut robot, name, values),
    };
    applied.map_err(|error| error.to_string())
}

fn change_drive(robot: &mut ArticulationMut<'_>, name: &str, changes: DriveDef) -> Result<(), Error> {
    let old = robot.get().joint(name)?.drive().unwrap_or_default();
    let [stiffness, damping] = old.gains();
    let drive = old.with_gains(changes.stiffness.unwrap_or(stiffness), changes.damping.unwrap_or(damping));
    let drive = changes.position.into_iter().fold(drive, Drive::with_position);
    let drive = changes.velocity.into_iter().fold(drive, Drive::with_velocity);
    let drive = changes.force.into_iter().fold(drive, Drive::with_force);
    robot.set_drive(name, changes.max_force.into_iter().fold(drive, Drive::max_force))
}

/// The joints that mimic it follow.
fn set_state(robot: &mut ArticulationMut<'_>, name: &str, [position, velocity]: [Option<f64>; 2]) -> Result<(), Error> {
    let (own, joint) = (robot.get(), robot.get().joint(name)?);
    let (mut positions, mut velocities) = (own.positions().to_vec(), own.velocities().to_vec());
    position.into_iter().for_each(|position| positions[joint.position_range().start] = position);
    velocity.into_iter().for_each(|velocity| velocities[joint.velocity_range().start] = velocity);
    own.tree().follow_mimics(&mut positions);
    // A follower's velocity is how far it would go in a second.
    let mut later = positions.clone();
    scalar_joints(own)
        .for_each(|joint| later[joint.position_range().start] += velocities[joint.velocity_range().start]);
    let unled = later.clone();
    own.tree().follow_mimics(&mut later);
    for joint in scalar_joints(own) {
        let at = joint.position_range().start;
        velocities[joint.velocity_range().start] += later[at] - unled[at];
    }
    velocity.map_or(Ok(()), |_| robot.set_velocities(&velocities))?;
    position.map_or(Ok(()), |_| robot.set_positions(&positions))
}
