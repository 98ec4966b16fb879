//! Friction and restitution.

use crate::support::*;

/// A crate that starts at `velocity` on level ground, under a gravity that is tilted along x by `degrees`.
fn on_slope(material: Material, degrees: Real, velocity: [Real; 3]) -> (World, BodyId) {
    let gravity = rotation_about(Vec3::z() * degrees.to_radians()) * Vec3::new(0.0, -G, 0.0);
    let mut world = awake().gravity(gravity).build().unwrap();
    world.set_material(world.default_material(), material).unwrap();
    world.add_body(floor()).unwrap();
    let id = world.add_body(crate_at([0.0, 0.1, 0.0]).linear_velocity(velocity)).unwrap();
    (world, id)
}

fn acceleration((mut world, id): (World, BodyId)) -> Vec3 {
    run(&mut world, 15);
    let before = world.body(id).unwrap().linear_velocity();
    run(&mut world, 15);
    (world.body(id).unwrap().linear_velocity() - before) / (15.0 * DT)
}

/// Rule M13.
#[test]
fn static_friction_holds_and_dynamic_friction_brakes() {
    let stone = Material::new().static_friction(0.6).dynamic_friction(0.3);
    assert_near(acceleration(on_slope(stone, 25.0, [0.0; 3])), [0.0; 3], 0.01);
    assert_near(acceleration(on_slope(stone, 25.0, [1.0, 0.0, 0.0])), [1.479, 0.0, 0.0], 0.015);
    assert_near(acceleration(on_slope(stone, 35.0, [0.0; 3])), [3.216, 0.0, 0.0], 0.03);
}

/// Rule M14.
#[test]
fn friction_opposes_sliding_at_every_heading() {
    for step in 0..12 {
        let heading = rotation_about(Vec3::y() * 0.55 * step as Real) * Vec3::x();
        assert_near(
            acceleration(on_slope(Material::new(), 0.0, (heading * 6.0).into())),
            (heading * -0.5 * G).into(),
            0.05,
        );
    }
}

/// Rules M6, M15 and M16.
#[test]
fn the_flags_switch_friction_off_or_double_it() {
    for (flags, share) in [(MaterialFlags::default(), 1.0), (MaterialFlags::empty(), 2.0), (MaterialFlags::all(), 0.0)]
    {
        let braking = acceleration(on_slope(Material::new().friction(0.25).flags(flags), 0.0, [6.0, 0.0, 0.0]));
        assert_near(braking, [-0.25 * G * share, 0.0, 0.0], 0.05);
    }
}

/// Rules M19 and M22.
#[test]
fn strong_friction_does_not_creep_and_weak_friction_does() {
    let creep = |flags| {
        let (mut world, id) = on_slope(Material::new().flags(MaterialFlags::default() | flags), 20.0, [0.0; 3]);
        run(&mut world, 120);
        let start = world.body(id).unwrap().position();
        run(&mut world, 3600);
        (world.body(id).unwrap().position() - start).norm()
    };
    assert!(creep(MaterialFlags::empty()) < 1e-4);
    assert!(creep(MaterialFlags::DISABLE_STRONG_FRICTION) > 1e-3);
}

/// Rules M2, M3 and M24.
#[test]
fn a_ball_and_a_flat_box_bounce_as_the_later_combine_mode_says() -> Outcome {
    for (mode, restitution) in
        [(CombineMode::Average, 0.6), (CombineMode::Min, 0.4), (CombineMode::Multiply, 0.32), (CombineMode::Max, 0.8)]
    {
        for shape in [Shape::sphere(0.1), crate_shape()] {
            let mut world = weightless();
            world.set_material(world.default_material(), Material::new().friction(0.0).restitution(0.8))?;
            world.add_body(floor())?;
            let material =
                world.add_material(Material::new().friction(0.0).restitution(0.4).restitution_combine(mode))?;
            let id = world.add_body(
                Body::dynamic()
                    .position([0.0, 0.6, 0.0])
                    .linear_velocity([0.0, -4.0, 0.0])
                    .shape(shape.material(material)),
            )?;
            run(&mut world, 20);
            assert_near(world.body(id)?.linear_velocity(), [0.0, 4.0 * restitution, 0.0], 0.01);
            assert_near(world.body(id)?.angular_velocity(), [0.0; 3], 0.05);
        }
    }
    Ok(())
}

/// Rule M7.
#[test]
fn an_edited_material_acts_on_existing_contacts() -> Outcome {
    let (mut world, id) = on_slope(Material::new(), 20.0, [0.0; 3]);
    run(&mut world, 30);
    world.set_material(world.default_material(), Material::new().friction(0.0))?;
    assert_near(acceleration((world, id)), [3.355, 0.0, 0.0], 0.01);
    Ok(())
}
