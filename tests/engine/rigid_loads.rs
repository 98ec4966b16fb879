//! The forces that are reported where the direct solver has taken over.

use crate::support::*;

const REPORTS: PairFlags = PairFlags::NOTIFY_TOUCH_PERSISTS.union(PairFlags::NOTIFY_CONTACT_POINTS);

fn cube(centre: [Real; 3], side: Real, mass: Real) -> Body {
    Body::dynamic().position(centre).mass(mass).shape(Shape::cuboid([0.5 * side; 3]).notify(REPORTS))
}

/// The normal force and the friction that one body put on another in the last step.
fn forces(world: &World, on: BodyId, from: BodyId) -> [Vec3; 2] {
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
