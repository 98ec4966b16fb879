//! Articulations, against closed form, and the robot files that make them.

mod contacts;
mod control;
mod fields;
mod files;
mod lone_trees;
mod motion;
mod ropes;
mod state;

use carom::math::Mat3;
use carom::{Articulation, ArticulationId, Link, LinkJoint, MassProperties};

use crate::support::*;

const GRAVITY: f64 = G as f64;

/// A body with no shape, and a mass at a point.
fn point_mass(mass: Real, centre: [Real; 3]) -> Body {
    Body::dynamic().mass_properties(MassProperties::new(mass, centre, Mat3::identity() * 1e-12))
}

/// A bob of 2 kg that hangs 0.5 m below a joint.
fn pendulum(joint: LinkJoint) -> Articulation {
    Articulation::new().link(Link::new("bob", point_mass(2.0, [0.0, -0.5, 0.0])).joint(joint))
}

fn hinge(name: &str) -> LinkJoint {
    LinkJoint::hinge(name, [0.0, 0.0, 1.0])
}

/// Rods of 1 kg and 0.3 m, in a row along x from a fixed point or a floating first rod.
fn chain(count: usize, floats: bool, joint: impl Fn(&str) -> LinkJoint) -> Articulation {
    (0..count).fold(Articulation::new(), |chain, index| {
        let rod = Body::dynamic().mass(1.0).shape(Shape::cuboid([0.14, 0.02, 0.03]).position([0.15, 0.0, 0.0]));
        let name = format!("{index}");
        chain.link(match index {
            0 => Link::new("0", rod).joint(if floats { LinkJoint::free("0") } else { joint("0") }),
            _ => Link::new(&name, rod.position([0.3, 0.0, 0.0])).parent(format!("{}", index - 1)).joint(joint(&name)),
        })
    })
}

fn positions(world: &World, id: ArticulationId) -> Vec<f64> {
    world.articulation(id).unwrap().positions().to_vec()
}

fn link(world: &World, id: ArticulationId, name: &str) -> BodyId {
    world.articulation(id).unwrap().link(name).unwrap()
}

fn momentum(world: &World) -> Vec3 {
    world.bodies().map(|body| body.linear_velocity() * body.mass().unwrap_or(0.0)).sum()
}

#[track_caller]
fn assert_close(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}
