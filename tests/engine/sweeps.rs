//! How fast bodies move through a step.

use carom::pipeline::{CollisionResponse, ContactManager, NewContact};

use crate::support::*;

pub(crate) const RADIUS: Real = 0.05;

/// With no gravity and no friction.
pub(crate) fn range(builder: carom::WorldBuilder, restitution: Real) -> World {
    let mut world = builder.gravity([0.0; 3]).build().unwrap();
    world.set_material(world.default_material(), Material::new().friction(0.0).restitution(restitution)).unwrap();
    world
}

/// Of 1 kg, and with no shape yet.
pub(crate) fn flying(position: [Real; 3], velocity: [Real; 3]) -> Body {
    Body::dynamic().position(position).linear_velocity(velocity).mass(1.0).ccd(true)
}

fn pellet(x: Real, speed: Real) -> Body {
    flying([x, 0.0, 0.0], [speed, 0.0, 0.0]).shape(Shape::sphere(RADIUS))
}

pub(crate) fn slab() -> Shape {
    Shape::cuboid([0.01, 2.0, 2.0])
}

fn caged(passes: u32) -> (World, BodyId) {
    let mut world = range(awake().ccd_passes(passes), 1.0);
    world
        .add_body(Body::fixed().shape(slab().position([0.56, 0.0, 0.0])).shape(slab().position([-0.56, 0.0, 0.0])))
        .unwrap();
    let id = world.add_body(pellet(0.0, 192.0)).unwrap();
    (world, id)
}

/// Pitfall 1, and rules R37 and R42.
#[test]
fn a_pellet_takes_every_ricochet_and_loses_no_time() -> Outcome {
    let (mut world, id) = caged(3);
    let counts: Vec<_> = (0..60).map(|_| (run(&mut world, 1).ccd, world.body(id).unwrap().position().x)).collect();
    assert_eq!((counts[0].0.impacts, counts[0].0.stopped_bodies), (3, 0));
    assert_near(counts[0].1, -0.2, 1e-4);

    let (mut world, id) = caged(8);
    assert_eq!((0..60).map(|_| run(&mut world, 1).ccd.impacts).sum::<usize>(), 192);
    assert_near(world.body(id)?.position(), [0.0; 3], 5e-3);
    Ok(())
}

/// Rules R38 and R42.
#[test]
fn with_no_pass_left_a_body_stops_at_its_next_impact_and_the_time_is_counted() -> Outcome {
    let (mut world, id) = caged(2);
    let counts = run(&mut world, 1).ccd;
    assert_eq!((counts.impacts, counts.stopped_bodies), (2, 1));
    assert_near(counts.dropped_seconds, 0.7 / 192.0, 1e-6);
    assert_near(world.body(id)?.position().x, 0.5, 1e-4);
    assert_near(world.body(id)?.linear_velocity(), [192.0, 0.0, 0.0], 1e-3);
    Ok(())
}

/// Rule R37. Equal balls on a line exchange their velocities, so they end where they would if they passed through each
/// other. Taking any impact out of its turn breaks that.
#[test]
fn impacts_among_many_fast_bodies_are_taken_in_the_order_of_time() -> Outcome {
    for seed in 0..40 {
        let (mut world, mut random) = (
            range(awake().ccd_passes(64).bounce_threshold(0.0).threads(1 + seed as usize % 2), 1.0),
            fastrand::Rng::with_seed(seed),
        );
        let starts: Vec<_> =
            (0..8).map(|at| (at as Real, [0.0, 1.0, 1.0][random.usize(..3)] * 600.0 * (random.f32() - 0.5))).collect();
        let widths = |at: usize| 2.0 * RADIUS * at as Real;
        let ids: Vec<_> = starts
            .iter()
            .enumerate()
            .map(|(at, &(x, speed))| world.add_body(pellet(x + widths(at), speed)).unwrap())
            .collect();
        assert_eq!(run(&mut world, 1).ccd.stopped_bodies, 0);
        let mut ghosts: Vec<_> = starts.iter().map(|&(x, speed)| (x + speed * DT, speed)).collect();
        ghosts.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (at, (id, (x, _))) in ids.into_iter().zip(ghosts).enumerate() {
            // A meeting in the step's last moment, or at under 2.4 m/s, is left to the next step's contacts.
            assert_near(world.body(id)?.position().x, x + widths(at), 0.04);
        }
    }
    Ok(())
}

/// Rule F40.
#[test]
fn one_body_with_ccd_is_enough_whichever_moves_and_even_if_it_sleeps() -> Outcome {
    for (shot_has_ccd, shooter_kind) in [
        (true, BodyKind::Dynamic),
        (false, BodyKind::Dynamic),
        (true, BodyKind::Kinematic),
        (false, BodyKind::Kinematic),
    ] {
        let mut world = range(World::builder(), 1.0);
        let target = world.add_body(pellet(1.1, 0.0).ccd(!shot_has_ccd))?;
        run(&mut world, 40);
        assert!(world.body(target)?.is_sleeping());
        let shot = Body::new(shooter_kind).linear_velocity([120.0, 0.0, 0.0]).mass(1.0).ccd(shot_has_ccd);
        world.add_body(shot.shape(Shape::sphere(RADIUS)))?;
        run(&mut world, 2);
        let speed = if shooter_kind == BodyKind::Dynamic { 120.0 } else { 240.0 };
        assert_near(world.body(target)?.position().x, 1.1 + speed * 1.5 * DT, 1e-3);
    }
    Ok(())
}

#[test]
fn a_turning_blade_or_mesh_strikes_what_lies_in_its_arc() -> Outcome {
    let upright = rotation_about(Vec3::x() * std::f32::consts::FRAC_PI_2);
    for blade in
        [Shape::cuboid([1.5, 0.2, 0.01]), Shape::new(flat_mesh(1, 3.0)).rotation(upright).position([0.0, 0.0, 0.01])]
    {
        let mut world = range(awake(), 1.0);
        // It makes more than a whole turn in the step.
        world.add_body(Body::kinematic().angular_velocity([0.0, -400.0, 0.0]).ccd(true).shape(blade))?;
        let ball = world.add_body(Body::dynamic().position([0.0, 0.0, 1.0]).shape(Shape::sphere(RADIUS)))?;
        assert_eq!(run(&mut world, 1).ccd.impacts, 1);
        assert_near(world.body(ball)?.linear_velocity().norm(), 800.0 * (1.0_f32 - 0.06 * 0.06).sqrt(), 1.0);
    }
    Ok(())
}

/// Rules R40 and R41.
#[test]
fn an_impact_turns_a_body_by_its_arm_and_its_friction_and_a_flat_landing_does_not() -> Outcome {
    let strike = |friction, body: Body| {
        let mut world = range(awake().ccd_passes(1), 0.5);
        world.set_material(world.default_material(), Material::new().friction(friction).restitution(0.5)).unwrap();
        world.add_body(floor()).unwrap();
        let id = world.add_body(body).unwrap();
        run(&mut world, 1);
        world.body(id).map(|body| (body.linear_velocity(), body.angular_velocity())).unwrap()
    };
    let diving = flying([0.0, 1.0, 0.0], [70.0, -100.0, 0.0]);
    let (linear, angular) = strike(0.0, diving.clone().shape(crate_shape()));
    assert_near(linear, [70.0, 50.0, 0.0], 0.01);
    assert_near(angular, [0.0; 3], 0.05);
    for (friction, speed) in [(0.1, 70.0 - 0.1 * 150.0), (0.5, 70.0 * 5.0 / 7.0)] {
        let (linear, angular) = strike(friction, diving.clone().shape(Shape::sphere(0.25)));
        assert_near(linear, [speed, 50.0, 0.0], 0.01);
        assert_near(angular, [0.0, 0.0, -2.5 * (70.0 - speed) / 0.25], 0.1);
    }
    let (_, angular) = strike(0.5, diving.locked_axes(LockedAxes::ANGULAR).shape(Shape::sphere(0.25)));
    assert_eq!(angular, Vec3::zeros());
    Ok(())
}

/// Rule M32.
#[test]
fn an_impact_does_not_bounce_off_a_spring_or_below_the_threshold() -> Outcome {
    for (material, threshold) in [(Material::new().compliant(1e4, 0.0), 1.0), (Material::new(), 130.0)] {
        let mut world = range(awake().bounce_threshold(threshold), 1.0);
        let material = world.add_material(material.restitution(1.0))?;
        world.add_body(Body::fixed().position([1.06, 0.0, 0.0]).shape(slab().material(material)))?;
        let id = world.add_body(pellet(0.0, 120.0))?;
        run(&mut world, 1);
        assert_near(world.body(id)?.linear_velocity(), [0.0; 3], 1e-3);
        assert_near(world.body(id)?.position().x, 1.0, 1e-4);
    }
    Ok(())
}

#[test]
fn a_swept_bounce_under_gravity_keeps_its_energy() -> Outcome {
    let mut world = awake().build()?;
    world.set_material(world.default_material(), Material::new().restitution(1.0))?;
    world.add_body(floor())?;
    world.add_body(flying([0.0, 0.3, 0.0], [0.0, -30.0, 0.0]).shape(Shape::sphere(RADIUS)))?;
    let energy = |world: &World| world.bodies().map(|body| energy_in_flight(world, body)).sum::<Real>();
    let before = energy(&world);
    assert_eq!(run(&mut world, 1).ccd.impacts, 1);
    assert_near(energy(&world), before, 0.02);
    Ok(())
}

/// Rule R36.
#[test]
fn a_slow_body_with_ccd_is_not_swept_and_moves_like_any_other() -> Outcome {
    let settled = |ccd| {
        let mut world = World::new();
        world.add_body(Body::fixed().shape(Shape::new(flat_mesh(40, 0.5)))).unwrap();
        for (lane, (_, shape, height)) in solids().into_iter().enumerate() {
            let body = Body::dynamic().position([0.0, height + 0.05, lane as Real]).linear_velocity([1.0, 0.0, 0.0]);
            world.add_body(body.ccd(ccd).shape(shape)).unwrap();
        }
        assert_eq!((0..120).map(|_| run(&mut world, 1).ccd.sweeps).sum::<usize>(), 0);
        state_bits(&world)
    };
    assert_eq!(settled(true), settled(false));
    Ok(())
}

#[test]
fn a_fast_body_slides_and_rolls_over_seams_without_an_impact() -> Outcome {
    for ground in [floor(), Body::fixed().shape(Shape::new(flat_mesh(120, 1.0)))] {
        let mut world = awake().build()?;
        world.add_body(ground)?;
        let on_its_side = rotation_about(Vec3::x() * std::f32::consts::FRAC_PI_2);
        let shapes = [
            (Shape::sphere(0.1), -400.0),
            (Shape::cylinder(0.1, 0.2).rotation(on_its_side), -400.0),
            (crate_shape(), 0.0),
        ];
        for (lane, (shape, spin)) in shapes.into_iter().enumerate() {
            world.add_body(
                flying([0.2, 0.1, lane as Real], [40.0, 0.0, 0.0]).angular_velocity([0.0, 0.0, spin]).shape(shape),
            )?;
        }
        for step in 0..60 {
            let counts = run(&mut world, 1).ccd;
            assert!(counts.sweeps >= 3 && (counts.impacts, counts.stopped_bodies) == (0, 0), "step {step}: {counts:?}");
        }
    }

    // The next tile stands 0.2 mm proud, as it does for a body that has sunk into its own.
    let mut world = weightless();
    world.add_body(Body::fixed().position([2.0, -0.0998, 0.0]).shape(Shape::cuboid([1.0, 0.1, 1.0])))?;
    world.add_body(flying([0.0, 0.1, 0.0], [120.0, 0.0, 0.0]).shape(crate_shape()))?;
    let counts = run(&mut world, 1).ccd;
    assert_eq!((counts.sweeps, counts.impacts), (1, 0));
    Ok(())
}

/// The end state and the events of 125 bodies that strike each other in a box, which they must not leave.
fn brawl(builder: carom::WorldBuilder) -> impl PartialEq {
    let (mut world, mut random) = (builder.build().unwrap(), fastrand::Rng::with_seed(5));
    world.set_material(world.default_material(), Material::new().restitution(0.9)).unwrap();
    for normal in [Vec3::x(), Vec3::y(), Vec3::z()].into_iter().flat_map(|axis| [axis, -axis]) {
        world.add_body(Body::fixed().shape(Shape::plane(normal).position(-normal * 5.0))).unwrap();
    }
    let solids = solids();
    for at in 0..125 {
        let place = Vec3::new((at % 5) as Real, (at / 5 % 5) as Real, (at / 25) as Real) * 1.8 - Vec3::repeat(3.6);
        let body = flying(place.into(), (random_vector(&mut random) * 150.0).into());
        world
            .add_body(
                body.shape(solids[at % solids.len()].1.clone().notify(PairFlags::all() - PairFlags::MODIFY_CONTACTS)),
            )
            .unwrap();
    }
    let (start, mut recording) = (energy(&world), Vec::new());
    for _ in 0..30 {
        run(&mut world, 1);
        recording.extend(world.events().to_bytes());
        assert!(energy(&world) < start && world.bodies().all(|body| body.centre_of_mass().amax() < 5.0));
    }
    (state_bits(&world), recording)
}

#[test]
fn a_brawl_of_fast_bodies_gives_one_result_on_any_threads_and_stays_in_its_box() {
    let [one, two, eight] = [1, 2, 8].map(|threads| brawl(World::builder().threads(threads)));
    assert!(one == two && one == eight);
}

/// The impacts that a user's manager must see are worked out one by one, and the others in parallel.
#[test]
fn a_manager_that_only_passes_its_contacts_on_changes_no_impact() {
    #[derive(Clone)]
    struct Relay;

    impl ContactManager for Relay {
        fn respond(&mut self, materials: &[Material], contacts: &mut [NewContact]) {
            CollisionResponse::default().respond(materials, contacts);
        }
    }
    let two = || World::builder().threads(2);
    assert!(brawl(two()) == brawl(two().stages(|stages| stages.contact_manager(Relay))));
}

#[test]
fn pellets_that_meet_one_dynamic_body_cost_sweeps_in_proportion_to_their_number() -> Outcome {
    let (mut world, count) = (weightless(), 400);
    world.add_body(Body::dynamic().shape(Shape::cuboid([32.0, 0.05, 32.0])))?;
    for at in 0..count {
        let place =
            [0.5 * (at % 20) as Real, 1.5 + (at * 7919 % count) as Real / count as Real, 0.5 * (at / 20) as Real];
        world.add_body(flying(place, [0.0, -200.0, 0.0]).shape(Shape::sphere(RADIUS)))?;
    }
    assert!(run(&mut world, 1).ccd.sweeps <= 12 * count);
    run(&mut world, 2);
    assert!(world.bodies().all(|body| body.position().y > -0.1 && body.linear_velocity().y > -1.0));
    Ok(())
}

/// A 1 kg shot stops dead at 120 m/s, so whatever holds the plate takes 120 N·s.
#[test]
fn a_swept_impact_passes_through_joints_and_resting_contacts() -> Outcome {
    for (is_welded, threshold) in [(false, Real::INFINITY), (true, Real::INFINITY), (true, 60.0 / DT)] {
        let mut world = range(awake(), 0.0);
        let wall =
            world.add_body(Body::fixed().position([if is_welded { 3.0 } else { 1.08 }, 0.0, 0.0]).shape(slab()))?;
        let plate = world
            .add_body(Body::dynamic().position([1.06, 0.0, 0.0]).mass(0.1).shape(Shape::cuboid([0.01, 0.3, 0.3])))?;
        let weld = Joint::fixed(plate, wall).anchor([1.06, 0.0, 0.0]);
        let weld = if threshold.is_finite() { weld.break_force(threshold) } else { weld };
        let weld = is_welded.then(|| world.add_joint(weld)).transpose()?;
        let shot = world.add_body(pellet(0.0, 120.0))?;
        assert_eq!(run(&mut world, 1).ccd.impacts, 1);
        assert_near(world.body(shot)?.linear_velocity(), [0.0; 3], 0.01);
        assert_near(world.body(plate)?.position().x, 1.06, 1e-4);
        match weld.map(|weld| world.joint(weld)) {
            None => assert_near(world.body(wall)?.contact_force().x * DT, 120.0, 0.1),
            Some(Ok(weld)) => assert_near(weld.force().x * DT, 120.0, 0.1),
            Some(Err(_)) => {}
        }
        assert_eq!(world.joints().count(), usize::from(is_welded && threshold.is_infinite()));
    }
    Ok(())
}

/// The pellet strikes early in the step and off every axis, so the brick tumbles through most of a radian before the step ends.
#[test]
fn a_body_that_an_impact_sets_tumbling_keeps_the_angular_momentum() -> Outcome {
    let about_origin = |body: carom::BodyRef<'_>| {
        let (own, rotation) = (body.mass_properties().unwrap(), body.rotation());
        body.position().cross(&body.linear_velocity()) * own.mass()
            + rotation * (own.inertia() * (rotation.inverse() * body.angular_velocity()))
    };
    for (half, restitution) in [([0.02, 0.3, 0.1], 1.0), ([0.02, 0.3, 0.3], 0.5), ([0.05, 0.12, 0.4], 1.0)] {
        let mut world = range(awake(), restitution);
        let brick = flying([0.0; 3], [0.0; 3]).angular_velocity([30.0, 0.0, 0.0]);
        world.add_body(brick.shape(Shape::cuboid(half)))?;
        let pellet = flying([-0.15, 0.8 * half[1], 0.7 * half[2]], [50.0, 0.0, 0.0]).mass(0.05);
        world.add_body(pellet.shape(Shape::sphere(0.01)))?;
        let before: Vec3 = world.bodies().map(about_origin).sum();
        assert!(run(&mut world, 1).ccd.impacts > 0);
        assert_near(world.bodies().map(about_origin).sum::<Vec3>(), before.into(), 0.003 * before.norm());
    }
    Ok(())
}
