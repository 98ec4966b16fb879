//! An arm from a URDF picks a cube up, carries it and puts it on a plate.
//!
//! In each step the Jacobian turns the tool's error into joint targets, and the drives carry the arm's weight.

use std::error::Error;

use carom::math::nalgebra::{DMatrix, DVector};
use carom::prelude::*;
use carom::scene::Robot;
use carom::{ArticulationId, Drive};

const STEP: Real = 1.0 / 60.0;
const ARM: [&str; 5] = ["turn", "shoulder", "elbow", "tilt", "roll"];
/// The force of the gripper's motor, in newtons. Its two fingers share it.
const GRIP: f64 = 60.0;

/// Moves the tool along a straight line to a point in a second, pointing down, with the fingers across y.
fn move_to(world: &mut World, arm: ArticulationId, goal: Vec3) -> Result<(), carom::Error> {
    let (tool, mut dynamics) = (world.articulation(arm)?.link("tool")?, world.articulation(arm)?.dynamics());
    let (start, count) = (world.body(tool)?.position(), world.articulation(arm)?.velocities().len());
    let (mut jacobian, mut weight) = (vec![0.0; 6 * count], vec![0.0; count]);
    for step in 1..=90 {
        let share = step.min(60) as Real / 60.0;
        let (now, robot) = (world.body(tool)?.pose(), world.articulation(arm)?);
        let shift = start.lerp(&goal, share * share * (3.0 - 2.0 * share)) - now.translation.vector;
        let turn = carom::math::scaled_axis(rotation_about(Vec3::y() * std::f32::consts::PI) / now.rotation);
        let error = DVector::from_iterator(6, shift.iter().chain(&turn).map(|&part| f64::from(part)));

        dynamics.update(robot);
        dynamics.jacobian(tool, [0.0; 3], &mut jacobian)?;
        dynamics.gravity_forces(&mut weight)?;
        // Damped least squares, over the arm's own joints.
        let columns = DMatrix::from_row_slice(6, count, &jacobian).columns(0, ARM.len()).into_owned();
        let normal = columns.transpose() * &columns + DMatrix::identity(ARM.len(), ARM.len()) * 1e-4;
        let change = normal.try_inverse().unwrap_or_default() * columns.transpose() * error;
        let targets = Vec::from_iter(robot.positions().iter().zip(&change).map(|(position, change)| position + change));
        for ((name, target), &weight) in ARM.into_iter().zip(targets).zip(&weight) {
            world.articulation_mut(arm)?.set_drive(name, Drive::position(target, 2000.0, 60.0).with_force(weight))?;
        }
        world.step(STEP)?;
    }
    Ok(())
}

fn grip(world: &mut World, arm: ArticulationId, force: f64) -> Result<(), carom::Error> {
    world.articulation_mut(arm)?.set_drive("grip", Drive::velocity(0.0, 400.0).with_force(force))?;
    (0..30).try_for_each(|_| world.step(STEP).map(drop))
}

/// Returns how far the cube ends from the middle of the plate, in metres.
fn pick_and_place() -> Result<Real, Box<dyn Error>> {
    let robot = Robot::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/scenes/arm.urdf"))?;
    let mut world = World::builder().gravity(robot.gravity()).build()?;
    let (from, to, up) = (Vec3::new(0.4, -0.15, 0.025), Vec3::new(0.3, 0.3, 0.045), Vec3::z() * 0.15);
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 0.0, 1.0])))?;
    world.add_body(Body::fixed().position([to.x, to.y, 0.01]).shape(Shape::cylinder(0.08, 0.01).z_up()))?;
    let cube = world.add_body(Body::dynamic().position(from).shape(Shape::cuboid([0.025; 3])))?;
    let arm = robot.add_to(&mut world)?;
    world.articulation_mut(arm)?.reset(&[0.0, 0.5, 1.3, 1.3, 0.0, 0.045, 0.045], &[0.0; 7])?;

    [from + up, from].into_iter().try_for_each(|point| move_to(&mut world, arm, point))?;
    grip(&mut world, arm, -GRIP)?;
    let finger = world.articulation(arm)?.link("left_finger")?;
    println!("each finger presses with {:.1} N", world.body(finger)?.contact_force().norm());
    [from + up, to + up, to].into_iter().try_for_each(|point| move_to(&mut world, arm, point))?;
    grip(&mut world, arm, GRIP)?;
    move_to(&mut world, arm, to + up)?;
    Ok((world.body(cube)?.position() - to).norm())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("the cube is {:.2} mm from the middle of the plate", 1000.0 * pick_and_place()?);
    Ok(())
}

#[test]
fn the_cube_ends_on_the_plate() {
    assert!(pick_and_place().unwrap() < 1e-3);
}
