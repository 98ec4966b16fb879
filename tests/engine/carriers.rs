//! What rides on or in a moving body does as it would on one that stands, but for the forces that turn it.

use std::f32::consts::TAU;

use crate::support::*;

/// Rule R42. The pellet has a pass for two of its three ricochets, and ends at the wall of its cage.
#[test]
fn a_body_with_no_pass_left_goes_along_with_what_stopped_it() -> Outcome {
    for (kind, speed) in [(BodyKind::Kinematic, -30.0), (BodyKind::Kinematic, 30.0), (BodyKind::Dynamic, -30.0)] {
        let mut world = awake().gravity([0.0; 3]).ccd_passes(2).build()?;
        world.set_material(world.default_material(), Material::new().friction(0.0).restitution(1.0))?;
        let (along, wall) = (Vec3::new(speed, 0.0, 20.0), |x| Shape::cuboid([0.01, 2.0, 2.0]).position([x, 0.0, 0.0]));
        let cage = Body::new(kind).mass(1e9).linear_velocity(along).shape(wall(0.56)).shape(wall(-0.56));
        let cage = world.add_body(cage)?;
        let pellet = Body::dynamic().linear_velocity(along + Vec3::x() * 192.0).ccd(true);
        let pellet = world.add_body(pellet.shape(Shape::sphere(0.05)))?;
        assert_eq!(run(&mut world, 1).ccd.stopped_bodies, 1);
        assert_near(world.body(cage)?.position(), (along * DT).into(), 1e-4);
        assert_near(world.body(pellet)?.position() - along * DT, [0.5, 0.0, 0.0], 1e-3);
    }
    Ok(())
}

#[test]
fn a_body_that_goes_along_keeps_its_locks() -> Outcome {
    let mut world = awake().gravity([0.0; 3]).ccd_passes(1).build()?;
    world.set_material(world.default_material(), Material::new().friction(0.0).restitution(1.0))?;
    let wall = |x| Shape::cuboid([0.01, 2.0, 2.0]).position([x, 0.0, 0.0]);
    world.add_body(Body::kinematic().linear_velocity([0.0, 0.0, 20.0]).shape(wall(0.56)).shape(wall(-0.56)))?;
    let pellet = Body::dynamic().linear_velocity([192.0, 0.0, 0.0]).ccd(true).locked_axes(LockedAxes::LINEAR_Z);
    let pellet = world.add_body(pellet.shape(Shape::sphere(0.05)))?;
    assert_eq!(run(&mut world, 1).ccd.stopped_bodies, 1);
    assert_near(world.body(pellet)?.position(), [-0.5, 0.0, 0.0], 1e-3);
    Ok(())
}

#[test]
fn a_load_that_is_poured_into_a_moving_truck_stays_in_it() -> Outcome {
    let (mut random, along, mut stops) = (fastrand::Rng::with_seed(3), Vec3::new(25.0, 0.0, 10.0), 0);
    let mut world = World::new();
    let walls = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]].map(|[x, z]: [Real; 2]| {
        Shape::cuboid([0.22 - 0.21 * x.abs(), 2.0, 0.22 - 0.21 * z.abs()]).position([0.21 * x, 1.9, 0.21 * z])
    });
    let bed =
        Body::kinematic().linear_velocity(along).shape(Shape::cuboid([0.22, 0.01, 0.22]).position([0.0, -0.01, 0.0]));
    let truck = world.add_body(walls.into_iter().fold(bed, Body::shape))?;
    for at in 0..90 {
        let shapes = [Shape::cuboid([0.045, 0.004, 0.015]), Shape::cylinder(0.045, 0.006), Shape::cuboid([0.025; 3])];
        let place = Vec3::new((at % 3) as Real - 1.0, (at / 9 + 1) as Real, (at / 3 % 3) as Real - 1.0) * 0.12;
        let body = Body::dynamic().position(place).rotation(rotation_about(random_vector(&mut random) * 3.0));
        world.add_body(body.linear_velocity(along).shape(shapes[random.usize(..3)].clone()))?;
    }
    for _ in 0..60 {
        stops += run(&mut world, 1).ccd.stopped_bodies;
        let origin = world.body(truck)?.position();
        let mut places = world.bodies().skip(1).map(|body| body.position() - origin);
        assert!(places.all(|place| place.y > 0.0 && place.xz().amax() < 0.2));
    }
    assert!(stops > 0);
    Ok(())
}

/// The bodies at the blade are stopped again and again by those ahead, and must still give way to it.
#[test]
fn a_thin_blade_that_pushes_a_long_row_passes_through_none_of_it() -> Outcome {
    for seed in 0..8 {
        let (mut random, mut world) = (fastrand::Rng::with_seed(seed), World::new());
        world.add_body(floor())?;
        let blade = Body::kinematic().linear_velocity([12.0, 0.0, 0.0]).shape(Shape::cuboid([0.002, 20.0, 20.0]));
        let blade = world.add_body(blade)?;
        for at in 0..66 {
            let shapes = [Shape::cuboid([0.016, 0.002, 0.01]), Shape::cylinder(0.016, 0.005), Shape::sphere(0.016)];
            let place = [0.06 * (1 + at / 2) as Real, 0.03, 0.06 * (at % 2) as Real];
            let body = Body::dynamic().position(place).rotation(rotation_about(random_vector(&mut random) * 3.0));
            world.add_body(body.shape(shapes[random.usize(..3)].clone()))?;
        }
        run(&mut world, 20);
        let front = world.body(blade)?.position().x;
        assert_eq!(world.bodies().skip(2).filter(|body| body.position().x < front).count(), 0, "seed {seed}");
    }
    Ok(())
}

/// Brings a carrier up to a spin about y in five seconds.
fn spin_up(world: &mut World, carrier: BodyId, axle: Option<JointId>, spin: Real) -> Outcome {
    for step in 1..=300 {
        let spin = spin * step as Real / 300.0;
        match axle {
            Some(axle) => world.joint_mut(axle)?.set_motor(Motor::velocity(spin, 1e9))?,
            None => world.body_mut(carrier)?.set_angular_velocity(Vec3::y() * spin)?,
        }
        run(world, 1);
    }
    Ok(())
}

/// Friction of 0.5 holds the boxes against 0.3 g.
#[test]
fn boxes_stay_where_they_are_put_on_a_turntable() -> Outcome {
    const RADIUS: Real = 2.0;
    let spin = (0.3 * G / RADIUS).sqrt();
    for (kind, places, height) in [(BodyKind::Kinematic, 1, 2), (BodyKind::Dynamic, 4, 2), (BodyKind::Dynamic, 70, 1)] {
        let mut world = World::new();
        let post = world.add_body(Body::fixed())?;
        let table = world
            .add_body(Body::new(kind).mass(200.0).shape(Shape::cylinder(2.4, 0.02).position([0.0, -0.02, 0.0])))?;
        let axle = Joint::revolute(post, table).anchor([0.0; 3]).axis([0.0, 1.0, 0.0]);
        let axle = (kind == BodyKind::Dynamic).then(|| world.add_joint(axle)).transpose()?;
        for at in 0..places * height {
            let turn = rotation_about(Vec3::y() * (TAU * (at / height) as Real / places as Real));
            let place = turn * Vec3::new(RADIUS, 0.02 + 0.04 * (at % height) as Real, 0.0);
            world.add_body(Body::dynamic().position(place).mass(1.0).shape(Shape::cuboid([0.05, 0.02, 0.05])))?;
        }
        spin_up(&mut world, table, axle, spin)?;
        run(&mut world, 120);
        for body in world.bodies().skip(2) {
            assert_near(body.position().xz().norm(), RADIUS, 1e-3);
            assert_near(body.contact_force().xz().norm(), 0.3 * G, 0.003 * G);
        }
        if let Some(axle) = axle {
            // The boxes are up to a third of the inertia, and nothing brakes or drives it.
            world.joint_mut(axle)?.set_motor(None)?;
            run(&mut world, 300);
            assert_near(world.body(table)?.angular_velocity().y, spin, 0.002 * spin);
        }
    }
    Ok(())
}

/// A box that is about to tip goes to and fro between the two solvers, and must keep its anchors in both.
#[test]
fn a_box_that_needs_most_of_its_friction_does_not_creep_on_a_turntable() -> Outcome {
    for (half, radius, share) in [([0.065, 0.041, 0.05], 0.9, 0.86), ([0.083, 0.041, 0.07], 0.64, 0.61)] {
        let mut world = World::new();
        let table = world.add_body(Body::kinematic().shape(Shape::cylinder(3.0, 0.05).position([0.0, -0.05, 0.0])))?;
        let body = Body::dynamic().position([radius, half[1], 0.0]).rotation(rotation_about(Vec3::y()));
        let id = world.add_body(body.shape(Shape::cuboid(half)))?;
        spin_up(&mut world, table, None, (share * 0.5 * G / radius).sqrt())?;
        run(&mut world, 120);
        let before = world.body(id)?.position().xz().norm();
        run(&mut world, 600);
        assert_near(world.body(id)?.position().xz().norm(), before, 5e-4);
    }
    Ok(())
}

/// The bodies slide out along it at several metres a second, and are knocked into each other as they go.
#[test]
fn a_spinning_paddle_stays_behind_what_it_sweeps_up() -> Outcome {
    for (seed, spin) in [(0, 5.0), (1, 10.0), (2, 15.0), (3, 20.0)] {
        let (mut random, mut world) = (fastrand::Rng::with_seed(seed), World::new());
        world.add_body(floor())?;
        let paddle = Body::kinematic().angular_velocity([0.0, spin, 0.0]).shape(Shape::cuboid([3.0, 10.0, 0.01]));
        let paddle = world.add_body(paddle)?;
        for at in 0..36 {
            let shapes = [Shape::cuboid([0.05, 0.006, 0.03]), Shape::cylinder(0.05, 0.006), Shape::capsule(0.02, 0.05)];
            let place = [0.5 + 0.18 * (at % 3) as Real, 0.09, -0.18 * (1 + at / 3) as Real];
            let body = Body::dynamic().position(place).rotation(rotation_about(random_vector(&mut random) * 3.0));
            world.add_body(body.shape(shapes[random.usize(..3)].clone()))?;
        }
        for step in 0..20 {
            run(&mut world, 1);
            let back = world.body(paddle)?.rotation().inverse();
            let mut places = world.bodies().skip(2).map(|body| back * body.position());
            assert!(places.all(|place| place.xz().norm() > 2.9 || place.z < -0.01), "at {spin} rad/s, in step {step}");
        }
    }
    Ok(())
}

/// The ball keeps the paddle's pace and flies out along it, so only the Coriolis acceleration closes the gap.
#[test]
fn a_paddle_strikes_a_ball_that_flies_out_ahead_of_it() -> Outcome {
    const SPIN: Real = 8.0;
    for centimetres in 3..30 {
        let mut world = weightless();
        let paddle = Body::kinematic().angular_velocity([0.0, SPIN, 0.0]).shape(Shape::cuboid([6.0, 1.0, 0.005]));
        let paddle = world.add_body(paddle)?;
        let ball = Body::dynamic().position([2.0, 0.0, -0.01 * centimetres as Real]);
        let ball = world.add_body(ball.linear_velocity([28.0, 0.0, -2.0 * SPIN]).shape(Shape::sphere(0.015)))?;
        for _ in 0..4 {
            run(&mut world, 1);
            let place = world.body(paddle)?.rotation().inverse() * world.body(ball)?.position();
            assert!(place.z < -0.0185, "from {centimetres} cm it came to {}", place.z);
        }
    }
    Ok(())
}

/// The plate stands off from its axis, so it slides under the body as it turns into it. Two passes soon run out.
#[test]
fn a_plate_that_swings_round_an_axis_stays_behind_a_rattling_body() -> Outcome {
    for seed in 0..200 {
        let (mut random, mut world) =
            (fastrand::Rng::with_seed(seed), awake().gravity([0.0; 3]).ccd_passes(2).build()?);
        let spin = Vec3::y() * (15.0 + 10.0 * random.f32());
        let plate = Shape::cuboid([9.0, 9.0, 0.005]).position([0.0, 0.0, 1.5]);
        let plate = world.add_body(Body::kinematic().angular_velocity(spin).shape(plate))?;
        let place = Vec3::new(0.8 * random.f32(), 0.0, 1.46);
        let body = Body::dynamic().position(place).rotation(rotation_about(random_vector(&mut random) * 3.0));
        let body = body.linear_velocity(spin.cross(&place)).ccd(true);
        let id = world.add_body(body.shape(Shape::cuboid([0.02, 0.005, 0.01])))?;
        for _ in 0..3 {
            run(&mut world, 1);
            let height = (world.body(plate)?.rotation().inverse() * world.body(id)?.position()).z;
            assert!(height < 1.495, "seed {seed} came to {height}");
        }
    }
    Ok(())
}

#[test]
fn a_box_in_a_spinning_drum_stays_out_of_its_wall() -> Outcome {
    for half in [0.01, 0.1] {
        let mut world = World::new();
        let drum = Body::kinematic().shape(Shape::cuboid([1.2, 0.1, 1.2]).position([0.0, -0.1, 0.0]));
        let drum = world.add_body(drum.shape(Shape::cuboid([0.1, 0.5, 1.0]).position([1.1, 0.5, 0.0])))?;
        let id = world.add_body(Body::dynamic().position([1.0 - half, half, 0.0]).shape(Shape::cuboid([half; 3])))?;
        spin_up(&mut world, drum, None, (5.0 * G).sqrt())?;
        run(&mut world, 60);
        let place = world.body(drum)?.rotation().inverse() * world.body(id)?.position();
        assert_near(place.x, 1.0 - half, 0.004 * half);
    }
    Ok(())
}

/// The ball spins about the radius, so it goes round with the wall though it does not turn as the wall does.
#[test]
fn a_ball_that_spins_on_the_wall_of_a_drum_stays_out_of_it() -> Outcome {
    const RADIUS: Real = 0.01;
    let (mut world, spin) = (weightless(), (5.0 * G).sqrt());
    let drum = Body::kinematic().angular_velocity([0.0, spin, 0.0]);
    let drum = world.add_body(drum.shape(Shape::cuboid([0.1, 0.5, 1.0]).position([1.1, 0.0, 0.0])))?;
    let ball = Body::dynamic().position([1.0 - RADIUS, 0.0, 0.0]).linear_velocity([0.0, 0.0, -spin * (1.0 - RADIUS)]);
    let id = world.add_body(ball.angular_velocity([20.0, spin, 0.0]).shape(Shape::sphere(RADIUS)))?;
    for _ in 0..20 {
        run(&mut world, 1);
        let place = world.body(drum)?.rotation().inverse() * world.body(id)?.position();
        assert_near(place.x, 1.0 - RADIUS, 0.05 * RADIUS);
    }
    Ok(())
}

/// The normal at a roller stands still, however fast the roller spins.
#[test]
fn spinning_rollers_carry_a_plank_level() -> Outcome {
    let mut world = World::new();
    for at in 0..20 {
        let roller = Body::kinematic().position([0.2 * at as Real, -0.05, 0.0]).angular_velocity([0.0, 0.0, -20.0]);
        world.add_body(roller.shape(Shape::cylinder(0.05, 0.5).z_up()))?;
    }
    let id = world.add_body(Body::dynamic().position([0.5, 0.02, 0.0]).shape(Shape::cuboid([0.45, 0.02, 0.2])))?;
    run(&mut world, 120);
    assert_near(world.body(id)?.linear_velocity(), [1.0, 0.0, 0.0], 0.02);
    assert_near(world.body(id)?.position().y, 0.02, 3e-4);
    Ok(())
}

/// A roller under the plank's centre has it go the way that a rider would, and must still bear its share.
#[test]
fn a_plank_that_passes_over_a_roller_is_borne_by_it() -> Outcome {
    let mut world = World::new();
    let roller = Body::kinematic().position([0.0, -0.05, 0.0]).angular_velocity([0.0, 0.0, -20.0]);
    world.add_body(roller.shape(Shape::cylinder(0.05, 0.5).z_up()))?;
    let plank = Body::dynamic()
        .position([-0.1, 0.005, 0.0])
        .linear_velocity([1.0, 0.0, 0.0])
        .locked_axes(LockedAxes::ANGULAR_Z);
    let id = world.add_body(plank.shape(Shape::cuboid([0.45, 0.005, 0.2])))?;
    for _ in 0..12 {
        run(&mut world, 1);
        assert_near(world.body(id)?.position().y, 0.005, 1e-4);
    }
    Ok(())
}
