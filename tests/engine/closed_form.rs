//! Friction, springs and joints against closed form, over masses, headings, step lengths and substep counts.
//!
//! `cargo test --test engine closed_form -- --nocapture` prints the worst error of each.

use std::f32::consts::TAU;

use crate::support::*;

const MASSES: [Real; 4] = [0.01, 0.3, 20.0, 1000.0];
/// In degrees: along the axes and the diagonal, and between them.
const HEADINGS: [Real; 7] = [0.0, 17.0, 45.0, 90.0, 151.0, 203.0, 322.0];

#[derive(Clone, Copy, Debug)]
struct Trial {
    mass: Real,
    heading: Real,
    duration: Real,
    substeps: u32,
}

impl Trial {
    fn world(&self, gravity: Vec3) -> World {
        awake().gravity(gravity).substeps(self.substeps).build().unwrap()
    }

    fn forward(&self) -> Vec3 {
        rotation_about(Vec3::y() * self.heading.to_radians()) * Vec3::x()
    }

    fn substep(&self) -> Real {
        self.duration / self.substeps as Real
    }

    /// Runs for some seconds, and gives the time and a reading after each step.
    fn follow(&self, world: &mut World, seconds: Real, read: impl Fn(&World) -> Real) -> Vec<[Real; 2]> {
        let readings = (1..=(seconds / self.duration).round() as usize).map(|step| {
            world.step(self.duration).unwrap();
            [step as Real * self.duration, read(world)]
        });
        readings.collect()
    }

    fn last(&self, world: &mut World, seconds: Real, read: impl Fn(&World) -> Real) -> Real {
        self.follow(world, seconds, read).last().unwrap()[1]
    }
}

#[track_caller]
fn assert_worst_within(what: &str, bound: Real, error: impl Fn(Trial) -> Real) {
    let mut worst = (0.0, None);
    for (duration, substeps) in
        [60.0, 120.0, 240.0].into_iter().flat_map(|rate| [2, 3, 4, 8, 16].map(|n| (1.0 / rate, n)))
    {
        for (mass, heading) in MASSES.into_iter().flat_map(|mass| HEADINGS.map(|heading| (mass, heading))) {
            let trial = Trial { mass, heading, duration, substeps };
            let error = error(trial).abs();
            if error > worst.0 || error.is_nan() {
                worst = (error, Some(trial));
            }
        }
    }
    println!("{what}: {worst:?}");
    assert!(worst.0 <= bound, "{what}: {worst:?}");
}

/// The mean time between the crossings of zero in one direction.
fn period(readings: &[[Real; 2]]) -> Real {
    let rising = readings.windows(2).filter(|pair| pair[0][1] < 0.0 && pair[1][1] >= 0.0);
    let times: Vec<_> =
        rising.map(|pair| pair[0][0] + (pair[1][0] - pair[0][0]) * pair[0][1] / (pair[0][1] - pair[1][1])).collect();
    (times[times.len() - 1] - times[0]) / (times.len() - 1) as Real
}

fn down() -> Vec3 {
    Vec3::new(0.0, -G, 0.0)
}

fn on_floor(world: &mut World, material: Material, body: Body) -> BodyId {
    world.set_material(world.default_material(), material).unwrap();
    world.add_body(floor()).unwrap();
    world.add_body(body).unwrap()
}

/// Rules M12 to M15.
#[test]
fn a_crate_stops_in_the_distance_that_coulomb_gives() {
    assert_worst_within("stopping distance", 0.02, |trial| {
        let (mut world, speed) = (trial.world(down()), 4.0);
        let sliding = crate_at([0.0, 0.1, 0.0]).mass(trial.mass).linear_velocity(trial.forward() * speed);
        let id = on_floor(&mut world, Material::new().static_friction(0.6).dynamic_friction(0.4), sliding);
        trial.last(&mut world, 1.3, |_| 0.0);
        let stop = trial.forward() * (speed * speed / (2.0 * 0.4 * G));
        (world.body(id).unwrap().position() - Vec3::y() * 0.1 - stop).norm() / stop.norm()
    });
}

/// Rule M13. The floor is tilted slowly, as in the laboratory, by turning gravity.
#[test]
fn a_crate_slips_at_the_angle_of_static_friction() {
    assert_worst_within("slip angle in degrees", 0.5, |trial| {
        let mut world = trial.world(down());
        let stone = Material::new().static_friction(0.6).dynamic_friction(0.4);
        let id = on_floor(&mut world, stone, crate_at([0.0, 0.1, 0.0]).mass(trial.mass));
        let (expected, mut degrees) = (libm::atanf(0.6).to_degrees(), 0.0);
        loop {
            // The last steps are each held for long enough that a slip shows.
            let (turn, seconds) = if degrees < expected - 1.0 { (1.0, 1.0 / 30.0) } else { (0.05, 0.25) };
            degrees += turn;
            world.set_gravity(rotation_about(trial.forward() * Real::to_radians(degrees)) * down()).unwrap();
            if trial.last(&mut world, seconds, |world| world.body(id).unwrap().linear_velocity().norm()) > 0.02 {
                return degrees - expected;
            }
        }
    });
}

/// Rule M28, and pitfall 13.
#[test]
fn a_ball_and_a_crate_sink_as_their_springs_say() {
    assert_worst_within("spring depth", 0.02, |trial| {
        let sinkings = [(Shape::sphere(0.1), 1.0, 1e-2), (crate_shape(), 4.0, 1e-2), (crate_shape(), 4.0, 1e-4)];
        let errors = sinkings.map(|(shape, points, depth): (_, Real, Real)| {
            let (mut world, stiffness) = (trial.world(down()), trial.mass * G / (points * depth));
            let foam = Material::new().compliant(stiffness, (stiffness * trial.mass / points).sqrt());
            let turned = rotation_about(Vec3::y() * trial.heading.to_radians());
            let body = Body::dynamic().position([0.0, 0.1, 0.0]).rotation(turned).mass(trial.mass).shape(shape);
            let id = on_floor(&mut world, foam, body);
            (trial.last(&mut world, 0.7, |world| 0.1 - world.body(id).unwrap().position().y) / depth - 1.0).abs()
        });
        greatest(errors)
    });
}

/// Rule M27. The frequency is the highest that the bound is for.
#[test]
fn a_ball_and_a_crate_bob_at_their_springs_frequency() {
    for (shape, points) in [(Shape::sphere(0.1), 1.0), (crate_shape(), 4.0)] {
        assert_worst_within("contact frequency", 0.02, |trial| {
            let rate = 0.2 / trial.substep();
            // With one substep to a step, each can be watched.
            let trial = Trial { duration: trial.substep(), substeps: 1, ..trial };
            let mut world = trial.world(down() * (0.01 * rate * rate / G));
            let foam = Material::new().compliant(trial.mass * rate * rate / points, 0.0);
            let id = on_floor(
                &mut world,
                foam,
                Body::dynamic().position([0.0, 0.095, 0.0]).mass(trial.mass).shape(shape.clone()),
            );
            let heights =
                trial.follow(&mut world, 3.0 * TAU / rate, |world| world.body(id).unwrap().position().y - 0.09);
            TAU / period(&heights) / rate - 1.0
        });
    }
}

#[test]
fn a_joints_spring_has_its_stretch_and_its_frequency() {
    assert_worst_within("joint spring", 0.02, |trial| {
        let rate = 0.2 * trial.substeps.min(4) as Real / trial.duration;
        let (mut world, stretch) = (trial.world(trial.forward() * G), G / (rate * rate));
        let [post, weight] =
            [Body::fixed(), ball_at([0.0; 3]).mass(trial.mass)].map(|body| world.add_body(body).unwrap());
        let slider = Joint::prismatic(post, weight).axis(trial.forward());
        let id = world.add_joint(slider.spring(Spring::new(trial.mass * rate * rate, 0.0))).unwrap();
        let read = |world: &World| world.joint(id).unwrap().position() / stretch - 1.0;
        let frequency_error = TAU / period(&trial.follow(&mut world, 3.0 * TAU / rate, read)) / rate - 1.0;
        world
            .joint_mut(id)
            .unwrap()
            .set_spring(Spring::new(trial.mass * rate * rate, 2.0 * trial.mass * rate))
            .unwrap();
        greatest([frequency_error.abs(), trial.last(&mut world, 15.0 / rate, read).abs()])
    });
}

#[test]
fn a_pendulum_has_its_period() {
    for kind in [Joint::revolute, Joint::spherical] {
        assert_worst_within("pendulum period", 0.01, |trial| {
            let (mut world, length, radius, amplitude) = (trial.world(down()), 0.5, 0.05, 0.2);
            let axis = trial.forward().cross(&Vec3::y());
            let bob = Body::dynamic().position(rotation_about(axis * amplitude) * Vec3::y() * -length).mass(trial.mass);
            let [post, bob] =
                [Body::fixed(), bob.shape(Shape::sphere(radius))].map(|body| world.add_body(body).unwrap());
            world.add_joint(kind(post, bob).anchor([0.0; 3]).axis(axis)).unwrap();
            let swings =
                trial.follow(&mut world, 3.0, |world| world.body(bob).unwrap().position().dot(&trial.forward()));
            let small = TAU * ((length * length + 0.4 * radius * radius) / (G * length)).sqrt();
            period(&swings) / (small * (1.0 + amplitude * amplitude / 16.0)) - 1.0
        });
    }
}

/// The force is read where the motor's load meets a wall, and not from the motor.
#[test]
fn a_stalled_motor_presses_with_its_greatest_force() {
    assert_worst_within("stall force", 0.01, |trial| {
        let (force, arm, along) = (15.0 * trial.mass, 0.4, trial.forward());
        let errors = [true, false].map(|slides| {
            let mut world = trial.world(Vec3::zeros());
            world.set_material(world.default_material(), Material::new().friction(0.0)).unwrap();
            let wall = Body::fixed().shape(Shape::plane(-along).position(along * 0.26));
            let [_, post, ram] =
                [wall, Body::fixed(), ball_at([0.0; 3]).mass(trial.mass)].map(|body| world.add_body(body).unwrap());
            let joint = match slides {
                true => Joint::prismatic(post, ram).axis(along).motor(Motor::velocity(0.5, force)),
                false => {
                    let hinge = Joint::revolute(post, ram).anchor(Vec3::y() * arm).axis(along.cross(&Vec3::y()));
                    hinge.motor(Motor::position(1.0, force * arm).max_speed(1.0))
                }
            };
            world.add_joint(joint).unwrap();
            (trial.last(&mut world, 0.5, |world| world.body(ram).unwrap().contact_force().norm()) / force - 1.0).abs()
        });
        greatest(errors)
    });
}
