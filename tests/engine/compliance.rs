//! Contacts that are springs.

use carom::filter::WarningKind;
use carom::pipeline::Response;

use crate::support::*;

const BY_ACCELERATION: MaterialFlags =
    MaterialFlags::COMPLIANT_ACCELERATION_SPRING.union(MaterialFlags::COMPLIANT_CONTACT);

fn floor_of(material: Material, builder: carom::WorldBuilder) -> World {
    let mut world = builder.build().unwrap();
    let material = world.add_material(material).unwrap();
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]).material(material))).unwrap();
    world
}

/// Rule M26.
#[test]
fn restitution_is_ignored_and_the_spring_gives_the_bounce() -> Outcome {
    for (damping_ratio, restitution) in [(0.0, 0.0), (0.1, 1.0)] {
        let foam = Material::new().compliant(1e4, 200.0 * damping_ratio).restitution(restitution);
        let mut world = floor_of(foam.restitution_combine(CombineMode::Max), awake().gravity([0.0; 3]).substeps(512));
        let id = world.add_body(ball_at([0.0, 0.28, 0.0]).linear_velocity([0.0, -2.0, 0.0]))?;
        run(&mut world, 10);
        // A damper that cannot pull lets go when the force is zero.
        let root = (1.0_f32 - damping_ratio * damping_ratio).sqrt();
        let kept = libm::expf(-2.0 * damping_ratio / root * libm::acosf(damping_ratio));
        assert_near(world.body(id)?.linear_velocity().y, 2.0 * kept, 0.02);
    }
    Ok(())
}

/// Rule M26.
#[test]
fn a_stiffness_without_the_flag_is_rigid_and_draws_a_warning() -> Outcome {
    let mut world = floor_of(Material::new().compliant(1000.0, 40.0).flags(MaterialFlags::default()), awake());
    let id = world.add_body(ball_at([0.0, 0.25, 0.0]))?;
    run(&mut world, 60);
    assert_near(world.body(id)?.position().y, 0.25, 2e-4);
    assert_eq!(world.warnings().iter().map(|warning| warning.kind()).collect::<Vec<_>>(), [WarningKind::IdleSpring]);
    Ok(())
}

/// Rules M27 and M38.
#[test]
fn a_stack_comes_to_rest_at_any_stiffness() -> Outcome {
    let springs = [2e4, 1e5, 1e6, 1e7, 1e9, 1e12, 1e18].into_iter().flat_map(|k: Real| [(k, 0.0), (k, 2.0 * k.sqrt())]);
    for ((stiffness, damping), substeps) in springs.flat_map(|spring| [2, 4, 16].map(|count| (spring, count))) {
        let mut world = awake().substeps(substeps).build()?;
        world.set_material(world.default_material(), Material::new().compliant(stiffness, damping))?;
        world.add_body(floor())?;
        let heights = (0..8).map(|level| 0.11 + 0.21 * level as Real);
        let stack: Vec<_> = heights.map(|height| world.add_body(crate_at([0.0, height, 0.0])).unwrap()).collect();
        let start = energy(&world);
        for _ in 0..720 {
            run(&mut world, 1);
            assert!(energy(&world) < start * 1.001, "{stiffness} N/m, {substeps} substeps");
        }
        // An undamped spring that the substeps can show rings on, as it should.
        if damping > 0.0 || stiffness > 1e6 {
            let top = world.body(stack[7])?;
            let excess = 1.5 - 36.0 * G / (4.0 * stiffness) - top.position().y;
            let at_rest = top.linear_velocity().norm() < 2e-3 && excess.abs() < 1e-4;
            assert!(
                at_rest,
                "{stiffness} N/m, {damping} N·s/m, {substeps} substeps: {excess}, {:?}",
                top.linear_velocity()
            );
        }
    }
    Ok(())
}

/// Rule M29.
#[test]
fn the_damper_does_not_reach_across_a_gap() -> Outcome {
    let mut world = floor_of(Material::new().compliant(1000.0, 500.0), awake().gravity([0.0; 3]));
    let id = world.add_body(ball_at([0.0, 0.285, 0.0]).linear_velocity([0.0, -0.5, 0.0]))?;
    run(&mut world, 4);
    assert_eq!((world.body(id)?.contacts().count(), world.body(id)?.linear_velocity().y), (0, -0.5));
    run(&mut world, 2);
    assert!(world.body(id)?.linear_velocity().y > -0.05);
    Ok(())
}

/// Rules M30 and M31.
#[test]
fn the_greater_values_win_and_an_acceleration_spring_beats_a_force_spring() {
    let spring = |a: Material, b: Material| {
        let (one, other) = (Response::between(&a, &b), Response::between(&b, &a));
        assert_eq!(one, other);
        [one.stiffness, one.damping]
    };
    let (soft, firm) = (Material::new().compliant(100.0, 9.0), Material::new().compliant(500.0, 2.0));
    assert_eq!(spring(soft, firm.flags(MaterialFlags::default())), [100.0, 9.0]);
    assert_eq!(spring(soft.restitution_combine(CombineMode::Min), firm), [500.0, 9.0]);
    assert_eq!(spring(soft.flags(BY_ACCELERATION), firm), [100.0, 9.0]);
}

/// Rule M31.
#[test]
fn any_mass_sinks_alike_into_an_acceleration_spring() -> Outcome {
    let mut world = floor_of(Material::new().compliant(1000.0, 40.0).flags(BY_ACCELERATION), awake());
    let balls = [0.01, 1.0, 1000.0].map(|mass| world.add_body(ball_at([mass + 1.0, 0.25, 0.0]).mass(mass)).unwrap());
    run(&mut world, 90);
    for id in balls {
        assert_near(world.body(id)?.position().y, 0.25 - G / 1000.0, 1e-4);
    }
    Ok(())
}

/// Pitfall 11, with the pads driven by motors.
#[test]
fn a_grip_does_not_creep_and_reads_back_its_force() -> Outcome {
    for pad in [Material::new(), Material::new().compliant(5000.0, 20.0)] {
        let mut world = awake().build()?;
        let (pad, frame) = (world.add_material(pad.friction(0.9))?, world.add_body(Body::fixed())?);
        let cube = world.add_body(Body::dynamic().mass(0.1).shape(Shape::cuboid([0.02; 3])))?;
        for side in [-1.0, 1.0] {
            let finger = Body::dynamic().position([0.03 * side, 0.0, 0.0]).mass(0.2);
            let finger = world.add_body(finger.shape(Shape::cuboid([0.01, 0.2, 0.05]).material(pad)))?;
            world.add_joint(Joint::prismatic(frame, finger).motor(Motor::velocity(-0.2 * side, 10.0)))?;
        }
        run(&mut world, 60);
        let held = world.body(cube)?.position();
        run(&mut world, 3600);
        assert_near(world.body(cube)?.position().y, held.y, 1e-4);
        for contact in world.body(cube)?.contacts() {
            assert_near(contact.force().abs(), [10.0, 0.05 * G, 0.0], 0.1);
        }
    }
    Ok(())
}
