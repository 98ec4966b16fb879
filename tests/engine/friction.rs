//! Friction, its patches and its anchors, and rolling resistance.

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

/// Rule M13, and pitfall 12.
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

/// Rules M6 and M15 to M17.
#[test]
fn the_flags_switch_friction_off_or_double_it() {
    for (flags, share) in
        [(MaterialFlags::default(), 1.0), (MaterialFlags::empty(), 2.0), (MaterialFlags::from_bits_retain(7), 0.0)]
    {
        let braking = acceleration(on_slope(Material::new().friction(0.25).flags(flags), 0.0, [6.0, 0.0, 0.0]));
        assert_near(braking, [-0.25 * G * share, 0.0, 0.0], 0.05);
    }
}

/// Rules M18, M19 and M22.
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

/// Rule M7.
#[test]
fn an_edited_material_acts_on_existing_contacts() -> Outcome {
    let (mut world, id) = on_slope(Material::new(), 20.0, [0.0; 3]);
    run(&mut world, 30);
    world.set_material(world.default_material(), Material::new().friction(0.0))?;
    assert_near(acceleration((world, id)), [3.355, 0.0, 0.0], 0.01);
    Ok(())
}

fn anchors(world: &World, id: BodyId) -> Vec<Vec3> {
    let contacts = world.body(id).unwrap().contacts();
    contacts.flat_map(|contact| contact.anchors()).map(|anchor| anchor.position()).collect()
}

/// Rules M9 and M11.
#[test]
fn a_face_has_two_anchors_far_apart_and_stops_a_twist_and_a_ball_has_one_and_spins_on() -> Outcome {
    let (mut world, flat) = on_slope(Material::new(), 0.0, [0.0; 3]);
    let ball = world.add_body(ball_at([2.0, 0.25, 0.0]).angular_velocity([0.0, 3.0, 0.0]))?;
    world.body_mut(flat)?.set_angular_velocity([0.0, 3.0, 0.0])?;
    run(&mut world, 60);
    let corners = anchors(&world, flat);
    assert_near((corners[0] - corners[1]).norm(), 0.5 * 2.0_f32.sqrt(), 1e-3);
    assert_near(world.body(flat)?.angular_velocity(), [0.0; 3], 1e-3);
    assert_eq!((corners.len(), anchors(&world, ball).len()), (2, 1));
    assert_near(world.body(ball)?.angular_velocity(), [0.0, 3.0, 0.0], 1e-3);
    Ok(())
}

/// Rule M8.
#[test]
fn triangles_share_a_patch_only_if_their_normals_are_close() -> Outcome {
    for (degrees, patches) in [(1.0, 1), (10.0, 2)] {
        let (mut world, rise) = (awake().build()?, libm::tanf(Real::to_radians(degrees)));
        let valley = HeightField::new([rise, rise, 0.0, 0.0, rise, rise], 2, [1.0, 4.0])?;
        world.add_body(Body::fixed().shape(Shape::new(valley)))?;
        let ball = world.add_body(ball_at([0.0, 0.26, 0.3]))?;
        run(&mut world, 30);
        let normals =
            world.body(ball)?.contacts().flat_map(|contact| contact.points()).map(|point| point.normal().x.to_bits());
        assert_eq!(normals.collect::<std::collections::BTreeSet<_>>().len(), patches);
    }
    Ok(())
}

/// Rule M10.
#[test]
fn only_a_point_near_its_rest_distance_is_an_anchor() -> Outcome {
    for (height, rest_offset, count) in [(0.13, 0.0, 2), (0.15, 0.0, 0), (0.2, 0.1, 2)] {
        let mut world = weightless();
        world.add_body(floor())?;
        let shape = crate_shape().contact_offset(0.2).rest_offset(rest_offset);
        let id = world.add_body(Body::dynamic().position([0.0, height, 0.0]).shape(shape))?;
        run(&mut world, 1);
        assert_eq!((world.body(id)?.contacts().count(), anchors(&world, id).len()), (1, count));
    }
    Ok(())
}

/// Rules M20 and M23.
#[test]
fn a_slip_or_a_teleport_leaves_no_error_to_pay_back_and_sleep_keeps_the_grip() -> Outcome {
    let (mut world, id) = on_slope(Material::new(), 0.0, [0.3, 0.0, 0.0]);
    run(&mut world, 60);
    let stop = 0.3 * 0.3 / G;
    assert_near(world.body(id)?.position().x, stop, 1e-3);
    world.body_mut(id)?.set_pose([0.012, 0.1, 0.003], UPRIGHT)?;
    run(&mut world, 60);
    assert_near(world.body(id)?.position(), [0.012, 0.1, 0.003], 2e-4);

    let mut world = World::builder().gravity([3.0, -9.0, 0.0]).build()?;
    world.add_body(floor())?;
    let id = world.add_body(crate_at([0.0, 0.1, 0.0]))?;
    let mut nap = |count| {
        for _ in 0..count {
            world.body_mut(id).unwrap().wake();
            assert!((0..90).any(|_| run(&mut world, 1).solver.bodies == 0));
        }
        world.body(id).unwrap().position()
    };
    // The anchors' spring takes a second or two to settle.
    let parked = nap(4);
    assert_near(nap(20), parked.into(), 2e-5);
    Ok(())
}

/// Rule M21.
#[test]
fn anchors_are_chosen_again_when_the_patch_grows() -> Outcome {
    let mut world = awake().build()?;
    world.add_body(floor())?;
    let plank = Body::dynamic().position([0.0, 0.16, 0.0]).rotation(rotation_about(Vec3::z() * 0.06));
    let id = world.add_body(plank.shape(Shape::cuboid([1.0, 0.1, 0.1])))?;
    let span = |world: &World| (anchors(world, id)[0] - anchors(world, id)[1]).norm();
    run(&mut world, 1);
    assert_near(span(&world), 0.2, 1e-3);
    run(&mut world, 60);
    assert!(span(&world) >= 2.0);
    Ok(())
}

/// Rule M23.
#[test]
fn strong_friction_can_be_switched_on_to_end_a_creep() -> Outcome {
    let weak = Material::new().flags(MaterialFlags::default() | MaterialFlags::DISABLE_STRONG_FRICTION);
    let (mut world, id) = on_slope(weak, 20.0, [0.0; 3]);
    run(&mut world, 600);
    world.set_material(world.default_material(), Material::new())?;
    run(&mut world, 60);
    let parked = world.body(id)?.position();
    run(&mut world, 1200);
    assert_near(world.body(id)?.position(), parked.into(), 1e-5);
    Ok(())
}

fn rolling_ball(degrees: Real, speed: Real, material: Material) -> (World, BodyId) {
    let (mut world, flat) = on_slope(material, degrees, [0.0; 3]);
    world.remove_body(flat).unwrap();
    let ball = ball_at([0.0, 0.25, 0.0]).linear_velocity([speed, 0.0, 0.0]).angular_velocity([0.0, 0.0, -4.0 * speed]);
    let id = world.add_body(ball).unwrap();
    (world, id)
}

/// Rule M36.
#[test]
fn rolling_resistance_brakes_a_ball_and_holds_it_on_a_gentle_slope() -> Outcome {
    let felt = Material::new().rolling_resistance(0.02);
    assert_near(acceleration(rolling_ball(0.0, 2.0, felt)), [-5.0 / 7.0 * G * 0.02 / 0.25, 0.0, 0.0], 0.005);
    assert_near(acceleration(rolling_ball(0.0, 2.0, felt.flags(MaterialFlags::DISABLE_FRICTION))), [0.0; 3], 1e-4);
    let (sine, cosine) = libm::sincosf(Real::to_radians(6.0));
    assert_near(acceleration(rolling_ball(6.0, 0.0, felt)), [5.0 / 7.0 * G * (sine - cosine * 0.08), 0.0, 0.0], 0.005);

    let (mut world, id) = rolling_ball(4.0, 0.0, felt);
    world.body_mut(id)?.set_angular_velocity([0.0, 2.0, 0.0])?;
    run(&mut world, 240);
    let parked = world.body(id)?.position();
    run(&mut world, 600);
    assert_near(world.body(id)?.position(), parked.into(), 1e-4);
    assert_near(world.body(id)?.angular_velocity(), [0.0; 3], 1e-4);
    let torque = world.body(id)?.contacts().next().unwrap().rolling_torque();
    assert_near(torque, [0.0, 0.0, G * 0.25 * libm::sinf(Real::to_radians(4.0))], 1e-3);
    Ok(())
}

/// Two fingers at 10 N hold 2 × 0.8 × 10 N, though only half of that once they slip.
#[test]
fn a_grip_that_gives_under_a_sudden_load_keeps_its_static_friction() -> Outcome {
    let mut world = weightless();
    world.set_material(world.default_material(), Material::new().static_friction(0.8).dynamic_friction(0.4))?;
    let base = world.add_body(Body::fixed())?;
    let cube = world.add_body(Body::dynamic().mass(1.2).shape(Shape::cuboid([0.02; 3])))?;
    for side in [-1.0, 1.0] {
        let finger =
            Body::dynamic().mass(0.1).position([0.04 * side, 0.0, 0.0]).shape(Shape::cuboid([0.005, 0.05, 0.05]));
        let finger = world.add_body(finger)?;
        world.add_joint(Joint::prismatic(base, finger).axis([-side, 0.0, 0.0]).motor(Motor::velocity(0.1, 10.0)))?;
    }
    run(&mut world, 60);
    world.set_gravity([0.0, -G, 0.0])?;
    run(&mut world, 300);
    assert_near(world.body(cube)?.contact_force().y, 1.2 * G, 0.01);
    Ok(())
}

#[test]
fn rolling_resistance_that_is_taken_away_leaves_no_torque_behind() -> Outcome {
    let spin = |has_neighbour: bool| -> Result<Vec3, carom::Error> {
        let (mut world, gritty) = (awake().build()?, Material::new().rolling_resistance(0.01));
        let (own, other) = (world.add_material(gritty)?, world.add_material(gritty)?);
        let ball = |material, x| {
            Body::dynamic()
                .position([x, 0.25, 0.0])
                .angular_velocity([0.0, 9.0, 0.0])
                .shape(Shape::sphere(0.25).material(material))
        };
        world.add_body(floor())?;
        let watched = world.add_body(ball(own, 0.0))?;
        has_neighbour.then(|| world.add_body(ball(other, 9.0))).transpose()?;
        for material in [gritty, Material::new(), gritty] {
            world.set_material(own, material)?;
            run(&mut world, 3);
        }
        Ok(world.body(watched)?.angular_velocity())
    };
    assert_eq!(spin(true)?, spin(false)?);
    Ok(())
}
