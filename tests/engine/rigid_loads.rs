//! Loads that need the direct solver: what bears them stays put, and reports the right forces.

use crate::support::*;

const REPORTS: PairFlags = PairFlags::NOTIFY_TOUCH_PERSISTS.union(PairFlags::NOTIFY_CONTACT_POINTS);

pub(crate) fn cube(centre: [Real; 3], side: Real, mass: Real) -> Body {
    Body::dynamic().position(centre).mass(mass).shape(Shape::cuboid([0.5 * side; 3]).notify(REPORTS))
}

/// The whole force that one body put on another in the last step, and the part of it that was friction.
pub(crate) fn forces(world: &World, on: BodyId, from: BodyId) -> [Vec3; 2] {
    let report = world.events().contacts_of(on).find(|report| report.bodies()[1].id() == from).unwrap();
    [report.total_impulse() / DT, report.entries().map(|pair| pair.friction_impulse()).sum::<Vec3>() / DT]
}

#[test]
fn through_a_stack_of_1000_to_1() -> Outcome {
    let mut world = awake().build()?;
    let mut stack = vec![world.add_body(floor())?];
    let masses = [1.0, 1000.0, 1.0, 1.0, 1000.0];
    for (level, mass) in masses.into_iter().enumerate() {
        stack.push(world.add_body(cube([0.01 * level as Real, 0.25 + 0.5 * level as Real, 0.0], 0.5, mass))?);
    }
    run(&mut world, 1);
    for _ in 0..120 {
        let summary = run(&mut world, 1);
        assert_eq!((summary.solver.direct_bodies, summary.solver.capped_islands), (5, 0));
        for (level, pair) in stack.windows(2).enumerate() {
            let weight = G * masses[level..].iter().sum::<Real>();
            assert_near(forces(&world, pair[1], pair[0])[0], [0.0, weight, 0.0], 0.01 * weight);
        }
    }
    Ok(())
}

#[test]
fn along_a_loaded_chain() -> Outcome {
    let mut world = awake().build()?;
    let (mut last, mut joints) = (world.add_body(Body::fixed())?, Vec::new());
    let masses: Vec<Real> = (0..=20).map(|link| if link < 20 { 1.0 } else { 1000.0 }).collect();
    for (link, &mass) in masses.iter().enumerate() {
        let top = -0.25 * link as Real;
        let body = world.add_body(cube([0.0, top - 0.125, 0.0], 0.2, mass))?;
        joints.push(world.add_joint(Joint::spherical(last, body).anchor([0.0, top, 0.0]))?);
        last = body;
    }
    for _ in 0..120 {
        assert_eq!(run(&mut world, 1).solver.direct_bodies, 21);
        for (link, &joint) in joints.iter().enumerate() {
            let weight = G * masses[link..].iter().sum::<Real>();
            assert_near(world.joint(joint)?.force(), [0.0, weight, 0.0], 0.01 * weight);
        }
    }
    Ok(())
}

#[test]
fn in_a_grip() -> Outcome {
    let (mut world, squeeze, weight) = (awake().build()?, 70.0, 0.1 * G);
    let (hand, part) = (world.add_body(Body::fixed())?, world.add_body(cube([0.0; 3], 0.05, 0.1))?);
    let mut fingers = Vec::new();
    for side in [-1.0, 1.0] {
        let finger = world.add_body(cube([0.035 * side, 0.0, 0.0], 0.02, 0.015))?;
        let slide = Joint::prismatic(hand, finger).axis([-side, 0.0, 0.0]).motor(Motor::velocity(0.1, squeeze));
        fingers.push((side, finger, world.add_joint(slide)?));
    }
    run(&mut world, 2);
    for _ in 0..120 {
        assert_eq!(run(&mut world, 1).solver.direct_bodies, 3);
        for &(side, finger, slide) in &fingers {
            let [normal, friction] = forces(&world, part, finger);
            assert_near(normal, [-side * squeeze, 0.0, 0.0], 0.01 * squeeze);
            assert_near(friction, [0.0, 0.5 * weight, 0.0], 0.005 * weight);
            assert_near(world.joint(slide)?.motor_force(), squeeze, 0.01 * squeeze);
        }
    }
    assert_near(world.body(part)?.position(), [0.0; 3], 1e-4);
    Ok(())
}

/// Rule M28, with a spring far too stiff for the iterative solver to follow.
#[test]
fn a_stiff_compliant_contact_sinks_by_its_load() -> Outcome {
    let (mut world, stiffness) = (awake().build()?, 1e6);
    let pad = world.add_material(Material::new().compliant(stiffness, 2e4))?;
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]).material(pad)))?;
    let light = world.add_body(cube([0.0, 0.1, 0.0], 0.2, 0.1))?;
    world.add_body(cube([0.0, 0.3, 0.0], 0.2, 1000.0))?;
    run(&mut world, 60);
    let depth = 1000.1 * G / (4.0 * stiffness);
    assert_near(0.1 - world.body(light)?.position().y, depth, 0.01 * depth);
    Ok(())
}

/// Runs for a second, and returns how far the body that strayed most ever was from where it began.
fn worst_drift(world: &mut World) -> Real {
    let start: Vec<Vec3> = world.bodies().map(|body| body.position()).collect();
    greatest((0..60).map(|_| {
        run(world, 1);
        greatest(world.bodies().zip(&start).map(|(body, start)| (body.position() - start).norm()))
    }))
}

#[test]
fn a_tower_of_more_than_64_blocks_stands_from_the_first_step() -> Outcome {
    for levels in [24, 80] {
        let mut world = awake().build()?;
        world.add_body(floor())?;
        for (level, slot) in (0..levels).flat_map(|level| [-1.0, 0.0, 1.0].map(|slot| (level, slot))) {
            let facing = rotation_about(Vec3::y() * std::f32::consts::FRAC_PI_2 * (level % 2) as Real);
            let place = facing * Vec3::new(0.0, 0.015 * (level as Real + 0.5), 0.0255 * slot);
            world.add_body(
                Body::dynamic().position(place).rotation(facing).shape(Shape::cuboid([0.0375, 0.0075, 0.0125])),
            )?;
        }
        assert_near(worst_drift(&mut world), 0.0, 5e-4);
    }
    Ok(())
}

#[test]
fn a_pile_of_135_cubes_bears_any_load() -> Outcome {
    for load in [40.0, 10_000.0] {
        let mut world = awake().build()?;
        world.add_body(floor())?;
        for (level, side) in (0..5).map(|level| (level as Real, 7 - level)) {
            for at in 0..side * side {
                let [x, z] = [at / side, at % side].map(|count| 0.205 * (count as Real + 0.5 * level - 3.0));
                world.add_body(cube([x, 0.1 + 0.2 * level, z], 0.2, 1.0))?;
            }
        }
        world.add_body(cube([0.0, 1.3, 0.0], 0.6, load))?;
        assert_near(worst_drift(&mut world), 0.0, 1e-3);
    }
    Ok(())
}

/// Each is within the contact offset of twenty others.
#[test]
fn a_stack_of_thin_plates_keeps_its_height() -> Outcome {
    let mut world = awake().build()?;
    world.add_body(floor())?;
    for level in 0..30 {
        let plate = Body::dynamic().position([0.0, 0.001 + 0.002 * level as Real, 0.0]);
        world.add_body(plate.shape(Shape::cuboid([0.03, 0.001, 0.045])))?;
    }
    assert_near(worst_drift(&mut world), 0.0, 1e-4);
    Ok(())
}

/// A system at rest takes its step whole, which must not hold back a slow start.
#[test]
fn a_loaded_stack_at_rest_slides_as_soon_as_a_push_overcomes_friction() -> Outcome {
    for excess in [-0.01, 0.01, 1.0] {
        let mut world = awake().build()?;
        world.add_body(floor())?;
        world.add_body(Body::dynamic().position([0.0, 0.1, 0.0]).mass(1.0).shape(Shape::cuboid([2.0, 0.1, 2.0])))?;
        let load = world.add_body(Body::dynamic().position([0.0, 0.3, 0.0]).mass(1000.0).shape(crate_shape()))?;
        assert_eq!(run(&mut world, 30).solver.direct_bodies, 2);
        for _ in 0..30 {
            world.body_mut(load)?.add_force([1000.0 * (0.5 * G + excess), 0.0, 0.0])?;
            world.step(DT)?;
        }
        let speed = 0.5 * greatest([excess, 0.0]);
        assert_near(world.body(load)?.linear_velocity().x, speed, 0.1 * speed + 1e-4);
    }
    Ok(())
}

/// A spring is damped by the length of the substep, so a tiny swing must not be taken for rest.
#[test]
fn a_joint_spring_swings_alike_at_any_amplitude() -> Outcome {
    let swing = |speed: Real| -> Result<Real, carom::Error> {
        let mut world = weightless();
        let (fixed, body) = (world.add_body(Body::fixed())?, cube([0.0; 3], 1.0, 1000.0));
        let body = world.add_body(body.linear_velocity([speed, 0.0, 0.0]))?;
        world.add_joint(Joint::prismatic(fixed, body).axis([1.0, 0.0, 0.0]).spring(Spring::new(36_000.0, 0.0)))?;
        run(&mut world, 204);
        Ok(world.body(body)?.position().x / speed)
    };
    assert_near(swing(5e-4)? / swing(0.5)?, 1.0, 0.01);
    Ok(())
}
