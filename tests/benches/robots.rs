//! Carom's side of `cargo xtask robots`. It reads one job, as JSON, from standard input, and prints the answer.

use std::error::Error;
use std::time::Instant;

use carom::prelude::*;
use carom::scene::{Base, Robot, RobotOptions};
use carom::{ArticulationId, Batch};
use serde_json::{Value, json};

type Outcome<T> = Result<T, Box<dyn Error>>;

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().into_iter().flatten().filter_map(Value::as_f64).collect()
}

fn vector(value: &Value) -> Vec3 {
    Vec3::from_fn(|axis, _| value[axis].as_f64().unwrap_or(0.0) as Real)
}

/// A world with the job's robot in it, at the job's state.
fn start(job: &Value) -> Outcome<(World, ArticulationId, Robot)> {
    let options = RobotOptions::new().self_collision(job["self_collision"] != false);
    let options = if job["free"] == true { options.base(Base::Free) } else { options };
    let robot = Robot::read_with(job["file"].as_str().ok_or("no file")?, &options)?;
    let mut world = World::builder().gravity(robot.gravity()).sleep(job["sleep"] != false).build()?;
    job["substeps"].as_u64().map_or(Ok(()), |count| world.set_substeps(count as u32))?;
    if let Some(friction) = job["floor"].as_f64() {
        world.set_material(world.default_material(), Material::new().friction(friction as Real))?;
        world.add_body(Body::fixed().shape(Shape::plane([0.0, 0.0, 1.0])))?;
    }
    let id = robot.add_to(&mut world)?;
    let mut own = world.articulation_mut(id)?;
    if job["positions"].is_array() {
        own.reset(&numbers(&job["positions"]), &numbers(&job["velocities"]))?;
        own.exclude_overlapping();
    }
    if job["stiffness"].is_array() {
        own.set_gains(&numbers(&job["stiffness"]), &numbers(&job["damping"]))?;
        own.set_max_forces(&vec![f64::INFINITY; own.get().velocities().len()])?;
    }
    if let Some(name) = job["load"]["link"].as_str() {
        let (link, mass) = (own.get().link(name)?, job["load"]["mass"].as_f64().unwrap_or(0.0) as Real);
        let load = carom::MassProperties::new(
            mass,
            vector(&job["load"]["centre"]),
            carom::math::Mat3::identity() * 1e-3 * mass,
        );
        let with_load = world.body(link)?.mass_properties().ok_or("the link is fixed")?.joined(load);
        world.body_mut(link)?.set_mass_properties(with_load)?;
    }
    Ok((world, id, robot))
}

/// What was read from the file, and the terms of its equations of motion.
fn describe(job: &Value) -> Outcome<Value> {
    let (world, id, robot) = start(job)?;
    let own = world.articulation(id)?;
    let (mut dynamics, count) = (own.dynamics(), own.velocities().len());
    let (mut mass, mut bias, mut links) = (vec![0.0; count * count], vec![0.0; count], Vec::new());
    dynamics.mass_matrix(&mut mass)?;
    dynamics.bias_forces(&mut bias)?;
    for ((name, body), link) in own.links().zip(&own.tree().description().links) {
        let (mut jacobian, inertia) = (vec![0.0; 6 * count], link.inertia);
        dynamics.jacobian(body.id(), [0.0; 3], &mut jacobian)?;
        let (centre, tensor) = (inertia.centre(), inertia.tensor());
        links.push(json!({"name": name, "jacobian": jacobian, "mass": inertia.mass(), "centre": centre.as_slice(), "tensor": tensor.as_slice()}));
    }
    let joints = Vec::from_iter(own.joints().map(|joint| &joint.description().name));
    Ok(
        json!({"joints": joints, "links": links, "mass": mass, "bias": bias, "warnings": Vec::from_iter(robot.warnings())}),
    )
}

/// Runs copies of the robot on one thread, with a row of targets or of controls for each step. Gives the first copy's positions
/// after each step, and its last contact force.
fn roll_out(job: &Value) -> Outcome<Value> {
    let (world, id, _) = start(job)?;
    let rows = |key: &str| Vec::from_iter(job[key].as_array().into_iter().flatten().map(numbers));
    let (targets, controls) = (rows("targets"), rows("controls"));
    let (steps, timestep) =
        (job["steps"].as_u64().unwrap_or(0) as usize, job["timestep"].as_f64().unwrap_or(1.0 / 60.0) as Real);
    let mut worlds = vec![world; job["copies"].as_u64().unwrap_or(1) as usize];
    let (mut batch, began) = (Batch::new(1)?, Instant::now());
    let paths = batch.map(&mut worlds, |_, world| {
        let mut path = Vec::new();
        for step in 0..steps {
            let mut own = world.articulation_mut(id)?;
            targets.get(step).map_or(Ok(()), |row| own.set_position_targets(row))?;
            controls.get(step).map_or(Ok(()), |row| own.set_controls(row))?;
            world.step(timestep)?;
            path.extend_from_slice(world.articulation(id)?.positions());
        }
        Ok::<_, carom::Error>(path)
    });
    let (seconds, links) = (began.elapsed().as_secs_f64(), worlds[0].articulation(id)?.links());
    let force: Vec3 =
        links.filter(|(_, body)| body.kind() == BodyKind::Dynamic).map(|(_, body)| body.contact_force()).sum();
    Ok(
        json!({"positions": paths.into_iter().next().transpose()?, "seconds": seconds, "contact_force": force.as_slice()}),
    )
}

/// Steps copies as a training loop does: every copy once, and then again. Copy `c` starts at row `c` of the controls.
fn step_in_turn(job: &Value) -> Outcome<Value> {
    let (world, id, _) = start(job)?;
    let controls = Vec::from_iter(job["controls"].as_array().into_iter().flatten().map(numbers));
    let timestep = job["timestep"].as_f64().ok_or("no timestep")? as Real;
    let mut worlds = vec![world; job["copies"].as_u64().unwrap_or(1) as usize];
    let (mut batch, began) = (Batch::new(1)?, Instant::now());
    for step in 0..controls.len() {
        let states = batch.map(&mut worlds, |copy, world| {
            world.articulation_mut(id)?.set_controls(&controls[(step + copy) % controls.len()])?;
            world.step(timestep)?;
            world.articulation(id).map(|own| [own.positions(), own.velocities()].concat())
        });
        std::hint::black_box(states.into_iter().collect::<Result<Vec<_>, _>>()?);
    }
    Ok(
        json!({"seconds": began.elapsed().as_secs_f64(), "hashes": Vec::from_iter(worlds.iter().map(World::state_hash))}),
    )
}

fn main() -> Outcome<()> {
    // Cargo runs every benchmark with this flag, and gives this one no job.
    if !std::env::args().any(|argument| argument == "--job") {
        return Ok(());
    }
    let job: Value = serde_json::from_reader(std::io::stdin().lock())?;
    let answer = match job["steps"] {
        _ if job["in_turn"] == true => step_in_turn(&job),
        Value::Null => describe(&job),
        _ => roll_out(&job),
    };
    println!("{}", answer?);
    Ok(())
}
