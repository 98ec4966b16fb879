//! Adds a robot's links to a world as an articulation, and closes its loops.

use carom_core::{ArticulationId, BodyKind};
use carom_import::SceneError;
use carom_import::error::{AtLine, Context};
use carom_import::model::{PlacedRobot, RobotCommand, RobotDef};
use carom_math::{PreciseVec3, RawRotation, Vec3};
use carom_world::{Articulation, Body, Error, Joint, Link, World};

use crate::command;

/// `bodies` are those of the robot's links.
pub(crate) fn add_links(
    robot: &RobotDef,
    bodies: Vec<Body>,
    (position, rotation): (PreciseVec3, RawRotation),
    world: &mut World,
) -> Result<ArticulationId, SceneError> {
    let mut articulation = Articulation::new().precise_position(position).rotation(rotation).medium(robot.medium);
    for (def, body) in robot.links.iter().zip(bodies) {
        let link = def
            .parent
            .into_iter()
            .fold(Link::new(&def.name, body), |link, parent| link.parent(&robot.links[parent].name));
        articulation = articulation.link(def.joints.iter().cloned().fold(link, Link::joint));
    }
    articulation = robot.tendons.iter().cloned().fold(articulation, Articulation::tendon);
    articulation = robot.actuators.iter().cloned().fold(articulation, Articulation::actuator);
    articulation = robot.exclusions.iter().fold(articulation, |all, [first, second]| all.exclude(first, second));
    let id = world.add_articulation(articulation).map_err(|error| match &error {
        Error::Articulation(fault) => robot.locate(fault.part(), fault.name(), SceneError::invalid(&error)),
        _ => SceneError::invalid_in("the robot", &error),
    })?;
    exclude_overlapping(robot, id, world).context("the robot")?;
    Ok(id)
}

fn exclude_overlapping(robot: &RobotDef, id: ArticulationId, world: &mut World) -> Result<(), Error> {
    world.articulation_mut(id).map(|mut own| robot.excludes_overlapping.then(|| own.exclude_overlapping())).map(drop)
}

/// Gives a robot of a scene its positions, drives and controls. A drive aims to stay where its joint starts, unless it is told
/// otherwise.
pub(super) fn start(placed: &PlacedRobot, id: ArticulationId, world: &mut World) -> Result<(), SceneError> {
    let subject = &format!("robot {:?}", placed.name);
    for sets_state in [true, false] {
        for (name, own) in placed.commands.iter().filter(|(_, own)| matches!(own, RobotCommand::State(_)) == sets_state)
        {
            command::apply(id, name, own, world).context(subject).at_line(name.line)?;
        }
        if sets_state && !placed.commands.is_empty() {
            let mut own = world.articulation_mut(id).context(subject)?;
            let (positions, velocities) = (own.get().positions().to_vec(), own.get().velocities().to_vec());
            own.reset(&positions, &velocities)
                .and_then(|()| exclude_overlapping(&placed.robot, id, world))
                .context(subject)?;
        }
    }
    Ok(())
}

/// Adds the plain joints that close a robot's loops. They are made at its initial positions, where the file has them closed.
pub(crate) fn close_loops(robot: &RobotDef, id: ArticulationId, world: &mut World) -> Result<(), Error> {
    if robot.loops.is_empty() {
        return Ok(());
    }
    let own = world.articulation(id)?;
    let (now, initial) = (own.positions().to_vec(), own.tree().initial_positions().to_vec());
    let links = Vec::from_iter(own.links().map(|(_, body)| body.id()));
    world.articulation_mut(id)?.set_positions(&initial)?;
    for def in &robot.loops {
        let [first, second] = def.links.map(|link| links[link]);
        if world.body(first)?.kind() == BodyKind::Dynamic || world.body(second)?.kind() == BodyKind::Dynamic {
            let anchor = world.body(first)?.precise_position()
                + (world.body(first)?.rotation() * Vec3::from(def.anchor)).cast::<f64>();
            world.add_joint(Joint::new(def.kind, first, second).precise_anchor(anchor).collide(true))?;
        }
    }
    world.articulation_mut(id)?.set_positions(&now)
}
