//! A world's state as slices, its ray sensors, and its list of moved bodies.

use carom::{Field, RaySensor};

use super::*;

fn read(world: &World, field: Field, bodies: &[BodyId]) -> Vec<f64> {
    let mut values = vec![0.0; world.field_shape(field, bodies).iter().product()];
    world.read_field(field, bodies, &mut values).unwrap();
    values
}

/// A floor, a ball and two chains, part way through a fall.
fn busy_world() -> Result<(World, Vec<BodyId>), carom::Error> {
    let mut world = World::new();
    world.add_body(Body::fixed().position([0.0, -0.2, 0.0]).shape(Shape::plane([0.0, 1.0, 0.0])))?;
    world.add_body(ball_at([5.0, 1.0, 0.0]))?;
    world.add_articulation(chain(3, true, hinge).position([0.0, 1.0, 2.0]))?;
    world.add_articulation(chain(2, false, hinge))?;
    (0..20).try_for_each(|_| world.step(DT).map(drop))?;
    let bodies = world.bodies().map(|body| body.id()).collect();
    Ok((world, bodies))
}

#[test]
fn a_field_that_is_written_reads_back_and_one_with_a_nan_changes_nothing() -> Outcome {
    let (world, bodies) = busy_world()?;
    for &field in Field::ALL {
        let (mut own, old) = (world.clone(), read(&world, field, &bodies));
        assert_eq!(own.write_field(field, &bodies, &old).is_ok(), field.is_writable(), "{field:?}");
        let hash = own.state_hash();
        let mut spoilt = Vec::from_iter(old.iter().map(|value| value + 0.25));
        spoilt.pop();
        assert!(old.is_empty() || own.write_field(field, &bodies, &spoilt).is_err());
        spoilt.push(f64::NAN);
        assert!(own.write_field(field, &bodies, &spoilt).is_err());
        assert_eq!((own.state_hash(), read(&own, field, &bodies)), (hash, old), "{field:?}");

        let (ball, mut new) = (&bodies[1..2], read(&own, field, &bodies[1..2]));
        if let (true, Some(first)) = (field.is_writable() && field != Field::Rotations, new.first_mut()) {
            *first = 0.75;
            own.write_field(field, ball, &new)?;
            assert_eq!(read(&own, field, ball), new, "{field:?}");
        }
    }
    Ok(())
}

#[test]
fn a_pendulum_of_four_times_the_mass_gains_a_quarter_of_the_speed() -> Outcome {
    let mut world = World::builder().gravity([0.0; 3]).build()?;
    let id = world.add_articulation(pendulum(hinge("pivot")))?;
    world.write_field(Field::Masses, &[link(&world, id, "bob")], &[8.0])?;
    world.write_field(Field::JointForces, &[], &[1.0])?;
    world.step(0.1)?;
    assert_close(read(&world, Field::JointVelocities, &[])[0], 0.1 / (8.0 * 0.25), 1e-6);
    Ok(())
}

#[test]
fn centroidal_fields_give_the_momentum_and_the_weight() -> Outcome {
    let mut world = World::new();
    world.add_body(Body::fixed().position([0.0, -0.1, 0.0]).shape(Shape::plane([0.0, 1.0, 0.0])))?;
    world.add_articulation(chain(3, true, hinge))?;
    world.write_field(Field::JointVelocities, &[], &[1.0, 0.0, 0.5, 0.3, 0.2, 0.1, 1.0, -1.0])?;
    assert_close(read(&world, Field::CentresOfMass, &[])[0], 0.45, 1e-6);
    let [inertias, velocities] = [Field::LinkInertias, Field::LinkVelocities].map(|field| read(&world, field, &[]));
    // About a point, a body's momentum is m v + ω × (m c).
    let along_y =
        inertias.chunks(10).zip(velocities.chunks(6)).map(|(own, v)| own[9] * v[1] + v[5] * own[6] - v[3] * own[8]);
    assert_close(along_y.sum(), momentum(&world).y.into(), 1e-5);
    assert_close(inertias[1], (0.14 * 0.14 + 0.03 * 0.03) / 3.0 + 0.3 * 0.3, 1e-6);

    (0..240).try_for_each(|_| world.step(DT).map(drop))?;
    let wrenches = read(&world, Field::LinkWrenches, &[]);
    for (axis, expected) in [0.0, 3.0 * GRAVITY, 0.0, 0.0, 0.0, 0.0].into_iter().enumerate() {
        assert_close(wrenches.chunks(6).map(|row| row[axis]).sum(), expected, 0.02);
    }
    Ok(())
}

#[test]
fn a_ray_sensor_reads_depths_and_can_stay_level() -> Outcome {
    let mut world = World::new();
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
    let id = world.add_articulation(chain(2, true, hinge).position([0.0, 2.0, 0.0]))?;
    let (body, origin) = (link(&world, id, "0"), Vec3::new(0.45, 1.0, 0.0));
    let rays = [[0.0, -1.0, 0.0], [3.0, -1.0, 0.0], [0.0, 1.0, 0.0]].map(|along| [origin, along.into()]);
    let sensor = RaySensor::new(rays, 10.0)?.on(body);
    let expect = |world: &World, sensor: &RaySensor, expected: [f64; 3]| {
        let mut readings = [0.0; 3];
        world.scan(sensor, &mut readings).unwrap();
        readings.into_iter().zip(expected).for_each(|(own, expected)| assert_close(own, expected, 1e-5));
    };
    expect(&world, &sensor, [3.0, 3.0, 10.0]);
    expect(&world, &sensor.clone().seeing_own_articulation(), [0.98, 3.0, 10.0]);

    let mut rolled = positions(&world, id);
    rolled[3..7].copy_from_slice(&[0.6, 0.0, 0.0, 0.8]);
    world.write_field(Field::JointPositions, &[], &rolled)?;
    expect(&world, &sensor.level([0.0, 1.0, 0.0])?, [3.0, 3.0, 10.0]);
    Ok(())
}

#[test]
fn every_body_that_a_step_moves_is_listed_once() {
    let mut storm = crate::rollback::wild_storm(3);
    let mut left_out = 0;
    for number in 0..200 {
        storm.step(number);
        let world = &mut storm.world.clone();
        let before = Vec::from_iter(world.bodies().map(|body| (body.id(), body.pose())));
        world.step(DT).unwrap();
        for (id, pose) in before {
            let count = world.moved_bodies().filter(|body| body.id().to_bits() == id.to_bits()).count();
            assert!(count == 1 || count == 0 && world.body(BodyId::from_bits(id.to_bits())).unwrap().pose() == pose);
            left_out += 1 - count;
        }
    }
    assert!(left_out > 0);
}
