//! Applies a scene's command to one joint or actuator of a robot.

use carom_core::ArticulationId;
use carom_import::message::unknown;
use carom_import::model::{DriveDef, RobotCommand};
use carom_world::{ArticulationMut, ArticulationRef, LinkJointRef, World};

/// The name that stands for every hinge and slide, but those that mimic others.
const ALL: &str = "*";

fn scalar_joints(robot: ArticulationRef<'_>) -> impl Iterator<Item = LinkJointRef<'_>> {
    robot.joints().filter(|joint| joint.velocities().len() == 1)
}

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// `name` is the joint's or the actuator's own.
pub(crate) fn apply(id: ArticulationId, name: &str, command: &RobotCommand, world: &mut World) -> Outcome {
    let mut robot = world.articulation_mut(id)?;
    let (own, name_of) = (robot.get(), |joint: LinkJointRef<'_>| joint.description().name.clone());
    match *command {
        RobotCommand::Control(control) => {
            let actuators = own.tree().description().actuators.iter().map(|own| &own.name);
            let index =
                actuators.clone().position(|own| own == name).ok_or_else(|| unknown("actuator", name, actuators))?;
            let mut controls = own.controls().to_vec();
            controls[index] = control;
            Ok(robot.set_controls(&controls)?)
        }
        RobotCommand::Drive(changes) if name == ALL => {
            let leaders = scalar_joints(own).filter(|joint| !own.tree().is_follower(joint.velocity_range().start));
            Vec::from_iter(leaders.map(name_of)).iter().try_for_each(|name| change_drive(&mut robot, name, changes))
        }
        _ if !scalar_joints(own).any(|joint| joint.description().name == name) => {
            Err(unknown("hinge or slide", name, scalar_joints(own).map(name_of)).into())
        }
        RobotCommand::Drive(changes) => change_drive(&mut robot, name, changes),
        RobotCommand::State(values) => set_state(&mut robot, name, values),
    }
}

fn change_drive(robot: &mut ArticulationMut<'_>, name: &str, changes: DriveDef) -> Outcome {
    let old = robot.get().joint(name)?.drive().unwrap_or_default();
    let [stiffness, damping] = old.gains();
    let [stiffness, damping] = [changes.stiffness.unwrap_or(stiffness), changes.damping.unwrap_or(damping)];
    if changes.position.is_some() && stiffness == 0.0 {
        return Err(format!("the drive of {name:?} needs a stiffness to reach a position").into());
    } else if changes.velocity.is_some_and(|speed| speed != 0.0) && damping == 0.0 {
        return Err(format!("the drive of {name:?} needs a damping to reach a velocity").into());
    }
    let DriveDef { position, velocity, force, max_force, .. } = changes;
    Ok(robot.set_drive(name, old.with_gains(stiffness, damping).changed([position, velocity, force, max_force]))?)
}

/// The joints that mimic it follow. If it mimics another, that one is put where it must be for this.
fn set_state(robot: &mut ArticulationMut<'_>, name: &str, [mut position, mut velocity]: [Option<f64>; 2]) -> Outcome {
    let (own, mut degree) = (robot.get(), robot.get().joint(name)?.velocity_range().start);
    // Joints may mimic each other in a ring.
    for _ in own.velocities() {
        let Some((leader, [factor, offset])) = own.tree().leader_of(degree) else { break };
        (degree, position, velocity) =
            (leader, position.map(|own| own * factor + offset), velocity.map(|own| own * factor));
    }
    let is_free = |joint: &LinkJointRef<'_>| joint.velocity_range().start == degree && !own.tree().is_follower(degree);
    let joint = scalar_joints(own)
        .find(is_free)
        .ok_or_else(|| format!("{name:?} cannot be set, since other joints decide where it is"))?;
    let (mut positions, mut velocities) = (own.positions().to_vec(), own.velocities().to_vec());
    position.into_iter().for_each(|position| positions[joint.position_range().start] = position);
    velocity.into_iter().for_each(|velocity| velocities[degree] = velocity);
    own.tree().follow_mimics(&mut positions);
    own.tree().follow_mimic_velocities(&mut velocities);
    velocity.map_or(Ok(()), |_| robot.set_velocities(&velocities))?;
    Ok(position.map_or(Ok(()), |_| robot.set_positions(&positions))?)
}
