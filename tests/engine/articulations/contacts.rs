//! Links as bodies: what they touch, and what touches them.

use carom::{Drive, SelfCollision};

use super::*;

/// A box of 2 kg that slides along x and y, as a link.
fn sled(material: MaterialId) -> Articulation {
    let body = Body::dynamic().position([0.0, 0.1, 0.0]).mass(2.0).shape(Shape::cuboid([0.1; 3]).material(material));
    Articulation::new().link(
        Link::new("sled", body)
            .joint(LinkJoint::slide("x", [1.0, 0.0, 0.0]))
            .joint(LinkJoint::slide("y", [0.0, 1.0, 0.0])),
    )
}

#[test]
fn a_link_slides_by_its_material_and_its_contact_force_is_its_weight() -> Outcome {
    let mut world = World::new();
    world.add_body(floor())?;
    let id = world.add_articulation(sled(world.default_material()))?;
    world.articulation_mut(id)?.set_velocities(&[3.0, 0.0])?;
    run(&mut world, 120);
    assert_close(positions(&world, id)[0], 9.0 / (2.0 * 0.5 * GRAVITY), 2e-3);
    let body = world.body(link(&world, id, "sled"))?;
    assert!(body.is_sleeping());
    assert_near(body.contact_force(), [0.0, 2.0 * G, 0.0], 1e-2);
    Ok(())
}

#[test]
fn a_link_bounces_and_sinks_as_its_material_says() -> Outcome {
    let mut world = awake().build()?;
    world.add_body(floor())?;
    let material = world.add_material(Material::new().restitution(0.8).restitution_combine(CombineMode::Max))?;
    let id = world.add_articulation(sled(material))?;
    world.articulation_mut(id)?.set_positions(&[0.0, 1.0])?;
    run(&mut world, 30);
    let peak = (0..50).map(|_| (run(&mut world, 1), positions(&world, id)[1]).1).fold(0.0, f64::max);
    assert_close(peak, 0.64, 0.03);

    world.set_material(material, Material::new().compliant(1000.0, 30.0))?;
    run(&mut world, 300);
    assert_close(positions(&world, id)[1], -2.0 * GRAVITY / 4000.0, 1e-5);
    Ok(())
}

/// A hand that is swung about holds a cube between two fingers of 10 g.
#[test]
fn a_grip_does_not_slip_while_the_hand_is_swung() -> Outcome {
    let finger = |name: &str, side: Real| {
        let body =
            Body::dynamic().position([0.5, 0.0, 0.03 * side]).mass(0.01).shape(Shape::cuboid([0.01, 0.02, 0.005]));
        Link::new(name, body).parent("arm").joint(LinkJoint::slide(name, [0.0, 0.0, -f64::from(side)]).damping(20.0))
    };
    let arm = Link::new("arm", point_mass(3.0, [0.3, 0.0, 0.0]))
        .joint(LinkJoint::hinge("turn", [0.0, 1.0, 0.0]))
        .joint(hinge("lift"));
    let mut world = awake().build()?;
    let id =
        world.add_articulation(Articulation::new().link(arm).link(finger("left", 1.0)).link(finger("right", -1.0)))?;
    let cube = world.add_body(Body::dynamic().position([0.5, 0.0, 0.0]).shape(Shape::cuboid([0.025; 3])))?;
    world.articulation_mut(id)?.set_gains(&[3000.0, 3000.0, 1000.0, 1000.0], &[200.0, 200.0, 0.0, 0.0])?;
    world.articulation_mut(id)?.set_forces(&[0.0, 0.0, 70.0, 70.0])?;
    for time in (0..600).map(|step| f64::from(step) / 60.0) {
        world.articulation_mut(id)?.set_position_targets(&[
            1.0 - libm::cos(2.0 * time),
            0.5 * (1.0 - libm::cos(3.0 * time)),
            0.0,
            0.0,
        ])?;
        run(&mut world, 1);
    }
    let held =
        world.body(link(&world, id, "left"))?.pose().inverse_transform_point(&world.body(cube)?.position().into());
    assert_near(held.coords, [0.0, 0.0, -0.03], 1e-4);
    Ok(())
}

#[test]
fn a_shot_never_passes_a_link_and_keeps_the_momentum() -> Outcome {
    for (speed, ccd, phase) in [1.0, 8.0, 40.0, 300.0]
        .into_iter()
        .flat_map(|speed| [(speed, false, 0.3), (speed, false, 1.7), (speed, true, 1.4)])
    {
        let mut world = weightless();
        let id = world.add_articulation(chain(3, true, |name| LinkJoint::ball(name).damping(0.05)))?;
        let start = [0.45, 0.03 + phase * speed * DT, 0.0];
        let shot = Body::dynamic()
            .position(start)
            .linear_velocity([0.0, -speed, 0.0])
            .mass(0.02)
            .ccd(ccd)
            .shape(Shape::sphere(0.01));
        let shot = world.add_body(shot)?;
        let before = energy(&world);
        run(&mut world, 4);
        assert_near(momentum(&world), [0.0, -0.02 * speed, 0.0], 0.02 * speed * 0.02);
        assert!(energy(&world) < 0.1 * before, "at {speed} m/s: {} of {before} J", energy(&world));
        assert!(world.body(shot)?.position().y > world.body(link(&world, id, "1"))?.centre_of_mass().y);
    }
    Ok(())
}

#[test]
fn a_link_that_is_flung_from_rest_does_not_pass_a_thin_wall() -> Outcome {
    for force in [50.0, 1e3, 1e5] {
        let mut world = weightless();
        world.add_body(Body::fixed().position([0.15, 0.0, 0.0]).shape(Shape::cuboid([0.002, 1.0, 1.0])))?;
        let tip = Link::new("tip", Body::dynamic().mass(0.05).shape(Shape::sphere(0.01)))
            .joint(LinkJoint::slide("x", [1.0, 0.0, 0.0]));
        let id = world.add_articulation(Articulation::new().link(tip))?;
        world.articulation_mut(id)?.set_forces(&[force])?;
        for _ in 0..30 {
            run(&mut world, 1);
            assert!(positions(&world, id)[0] < 0.148, "under {force} N it is at {:?}", positions(&world, id));
        }
        assert_close(positions(&world, id)[0], 0.138, 1e-4);
    }
    Ok(())
}

#[test]
fn links_that_are_flung_at_each_other_are_swept_only_once_they_may_meet() -> Outcome {
    let tip = |name: &str, x: Real| {
        let body = Body::dynamic().position([x, 0.0, 0.0]).mass(0.05).shape(Shape::sphere(0.01));
        Link::new(name, body).parent("base").joint(LinkJoint::slide(name, [1.0, 0.0, 0.0]))
    };
    let base = Link::new("base", Body::dynamic().position([0.0, 0.0, 0.0]).mass(1.0))
        .joint(LinkJoint::slide("lift", [0.0, 1.0, 0.0]));
    let mut world = weightless();
    let id = world.add_articulation(Articulation::new().link(base).link(tip("left", -0.5)).link(tip("right", 0.5)))?;
    // Each goes 14 cm in the first step, and would be past the other in the second.
    world.articulation_mut(id)?.set_forces(&[0.0, 50.0, -50.0])?;
    assert_eq!(world.step(DT)?.ccd.bodies, 0);
    assert_close(positions(&world, id)[1], 500.0 * f64::from(DT * DT), 1e-3);
    for _ in 0..30 {
        run(&mut world, 1);
        assert!(positions(&world, id)[1] - positions(&world, id)[2] < 1.0, "{:?}", positions(&world, id));
    }
    assert_close(positions(&world, id)[1] - positions(&world, id)[2], 0.98, 1e-3);
    Ok(())
}

#[test]
fn links_collide_unless_they_are_neighbours_or_are_told_not_to() -> Outcome {
    let folded = |articulation: Articulation, rule: SelfCollision| -> Result<f64, carom::Error> {
        let block =
            |x: Real| Body::dynamic().position([x, 0.0, 0.0]).shape(Shape::cuboid([0.1; 3]).self_collision(rule));
        let slide = |name: &str| LinkJoint::slide(name, [1.0, 0.0, 0.0]);
        let middle = Link::new("middle", block(0.05)).parent("base").joint(slide("first").limits(0.0, 0.0));
        let end = Link::new("end", block(0.45)).parent("middle").joint(slide("second"));
        let mut world = weightless();
        let id = world.add_articulation(articulation.link(Link::new("base", block(0.0))).link(middle).link(end))?;
        world.articulation_mut(id)?.set_drive("second", Drive::position(-0.5, 1e3, 200.0))?;
        run(&mut world, 120);
        Ok(positions(&world, id)[1])
    };
    assert_close(folded(Articulation::new(), SelfCollision::default())?, -0.3, 1e-4);
    assert_close(folded(Articulation::new().exclude("end", "base"), SelfCollision::default())?, -0.5, 1e-4);
    assert_close(folded(Articulation::new(), SelfCollision::masks(1, 2))?, -0.5, 1e-4);
    Ok(())
}

#[test]
fn a_link_reports_its_touch_with_the_impulse_of_the_blow() -> Outcome {
    let mut world = weightless();
    let asks = PairFlags::NOTIFY_TOUCH_FOUND | PairFlags::NOTIFY_CONTACT_POINTS;
    world.add_body(Body::fixed().position([0.0, -0.05, 0.0]).shape(Shape::plane([0.0, 1.0, 0.0]).notify(asks)))?;
    let id = world.add_articulation(sled(world.default_material()))?;
    world.articulation_mut(id)?.set_velocities(&[0.0, -2.0])?;
    run(&mut world, 1);
    assert_eq!(world.events().count(), 0);
    run(&mut world, 1);
    assert_near(
        world.events().contacts_of(link(&world, id, "sled")).next().unwrap().total_impulse(),
        [0.0, 4.0, 0.0],
        1e-3,
    );
    Ok(())
}

#[test]
fn a_link_pushes_into_a_large_pile_and_feels_it() -> Outcome {
    let mut world = World::new();
    world.add_body(floor())?;
    for at in 0..300 {
        let place =
            [0.2 + 0.1 * (at % 10) as Real, 0.05 + 0.1 * (at / 100) as Real, 0.1 * (at / 10 % 10) as Real - 0.45];
        world.add_body(Body::dynamic().position(place).mass(0.1).shape(Shape::cuboid([0.05; 3])))?;
    }
    let blade = Body::dynamic().position([0.0, 0.16, 0.0]).mass(5.0).shape(Shape::cuboid([0.1, 0.15, 0.6]));
    let id = world.add_articulation(
        Articulation::new().link(Link::new("blade", blade).joint(LinkJoint::slide("x", [1.0, 0.0, 0.0]))),
    )?;
    world.articulation_mut(id)?.set_drive("x", Drive::velocity(0.2, 1e5))?;
    run(&mut world, 24);
    // The blade's own friction presses the pile down, which adds to the floor's.
    let load = world.body(link(&world, id, "blade"))?.contact_force().cast::<f64>();
    let effort = world.articulation(id)?.efforts()[0];
    assert_close(effort / (0.5 * (30.0 * GRAVITY + load.y)), 1.0, 0.02);
    assert_close(effort / -load.x, 1.0, 0.01);
    assert!(run(&mut world, 1).worst_overlap < 2e-3);
    Ok(())
}
