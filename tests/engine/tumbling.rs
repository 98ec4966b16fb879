//! Bodies that land on a corner or a rim, and tumble.

use crate::support::*;

/// One body above its own patch of a floor for each seed, turned at random.
fn drop_all(world: &mut World, mut body: impl FnMut(&mut fastrand::Rng) -> (Body, Real)) -> Vec<BodyId> {
    let mut random = fastrand::Rng::with_seed(1);
    world.add_body(floor()).unwrap();
    Vec::from_iter((0..200).map(|at| {
        let (body, height) = body(&mut random);
        let body = body.position([8.0 * (at % 15 - 7) as Real, height, 8.0 * (at / 15 - 7) as Real]);
        world.add_body(body.rotation(rotation_about(random_vector(&mut random) * 3.0))).unwrap()
    }))
}

#[test]
fn no_corner_of_a_thin_body_sinks_by_its_thickness() {
    let boxes = [[0.09, 0.0035, 0.0035], [0.035, 0.004, 0.075], [0.032, 0.00015, 0.044]].map(|half| (half, false));
    for (half, is_coin) in boxes.into_iter().chain([([0.012, 0.001, 0.012], true)]) {
        let (mut world, half) = (World::new(), Vec3::from(half));
        let shape = if is_coin { Shape::cylinder(half.x, half.y) } else { Shape::cuboid(half) };
        let ids = drop_all(&mut world, |random| (Body::dynamic().shape(shape.clone()), 0.15 + random.f32()));
        let depth = |world: &World, id| {
            let body = world.body(id).unwrap();
            let up = (body.rotation().inverse() * Vec3::y()).abs();
            let extent = if is_coin { up.y * half.y + up.xz().norm() * half.x } else { up.dot(&half) };
            extent - body.position().y
        };
        let deepest =
            greatest((0..60).map(|_| (run(&mut world, 1), greatest(ids.iter().map(|&id| depth(&world, id)))).1));
        assert!(deepest < 0.6 * 2.0 * half.y, "{half:?} sank {deepest} m");
    }
}

/// A body that a blow has pressed in rises again, which the bound allows for.
#[test]
fn no_friction_or_restitution_gives_a_tumbling_box_energy() -> Outcome {
    for (friction, restitution) in [(0.5, 0.0), (0.5, 0.5), (0.7, 0.0), (1.0, 0.0), (1.0, 0.5), (2.0, 0.0)] {
        let mut world = World::new();
        world.set_material(world.default_material(), Material::new().friction(friction).restitution(restitution))?;
        let ids = drop_all(&mut world, |random| {
            let (half, speed) =
                (random_vector(random).map(|part| 0.17 + 0.12 * part), [0.2, 1.0, 3.0][random.usize(..3)]);
            let body = Body::dynamic().linear_velocity(random_vector(random) * speed).shape(Shape::cuboid(half));
            (body.angular_velocity(random_vector(random) * 4.0 * speed), half.norm() + 0.1 * random.f32())
        });
        let mut least = vec![Real::MAX; ids.len()];
        for step in 0..60 {
            run(&mut world, 1);
            for (&id, least) in ids.iter().zip(&mut least) {
                let energy = energy_in_flight(&world, world.body(id)?);
                assert!(
                    energy / *least < 1.02,
                    "{friction}, {restitution}: {id} has {energy} J, from {least} J, in step {step}"
                );
                *least = if energy < *least { energy } else { *least };
            }
        }
    }
    Ok(())
}

/// It begins just above the floor with its low end rising, so only the turn of nearly three radians in a step brings it down.
#[test]
fn an_elastic_capsule_that_swings_into_the_floor_keeps_its_energy() -> Outcome {
    for tilt in [0.4, 0.7, 1.0] {
        let mut world = World::new();
        world.set_material(world.default_material(), Material::new().friction(0.0).restitution(1.0))?;
        world.add_body(floor())?;
        let height = 0.01 + 0.027 * libm::cosf(tilt) + 0.0017;
        let body = Body::dynamic().position([0.0, height, 0.0]).rotation(rotation_about(Vec3::z() * tilt));
        let body = body.linear_velocity([0.0, -1.0, 0.0]).angular_velocity([0.0, 0.0, 170.0]);
        let id = world.add_body(body.shape(Shape::capsule(0.01, 0.027)))?;
        let before = energy_in_flight(&world, world.body(id)?);
        run(&mut world, 3);
        assert_near(energy_in_flight(&world, world.body(id)?) / before, 1.0, 0.01);
        assert!(world.body(id)?.linear_velocity().y > 0.0);
    }
    Ok(())
}

/// Its moments are those of a ball, and a bar's those of a roller.
#[test]
fn an_elastic_cube_that_swings_a_corner_into_the_floor_keeps_its_energy() -> Outcome {
    for (length, locks) in [(0.02, LockedAxes::empty()), (0.1, LockedAxes::empty()), (0.03, LockedAxes::ANGULAR_X)] {
        for tilt in [0.1, 0.4, 0.7, 1.0, 1.3] {
            let mut world = World::new();
            world.set_material(world.default_material(), Material::new().friction(0.0).restitution(1.0))?;
            world.add_body(floor())?;
            let height = 0.02 * (libm::cosf(tilt) + libm::sinf(tilt)) + 0.001;
            let body = Body::dynamic().position([0.0, height, 0.0]).rotation(rotation_about(Vec3::z() * tilt));
            let body = body.linear_velocity([0.0, -0.5, 0.0]).angular_velocity([0.0, 0.0, 120.0]).locked_axes(locks);
            let id = world.add_body(body.shape(Shape::cuboid([0.02, 0.02, length])))?;
            let before = energy_in_flight(&world, world.body(id)?);
            run(&mut world, 3);
            assert_near(energy_in_flight(&world, world.body(id)?) / before, 1.0, 0.01);
        }
    }
    Ok(())
}
