//! Editing a body of many shapes, whose new mass the engine takes on only when it needs it.

use carom::Probe;

use crate::support::*;

const BRICKS: usize = 100;
/// Of a cube of 20 cm, at the default density.
const BRICK_MASS: Real = 8.0;

fn brick(at: usize) -> Shape {
    Shape::cuboid([0.1; 3]).position([0.2 * at as Real, 0.0, 0.0])
}

/// A row of bricks along x, added one by one to a body that spins about z.
fn row() -> Result<(World, BodyId, Vec<ShapeId>), carom::Error> {
    let mut world = weightless();
    let body = world.add_body(Body::dynamic().angular_velocity([0.0, 0.0, 0.1]))?;
    let shapes = (0..BRICKS).map(|at| world.body_mut(body)?.add_shape(brick(at))).collect::<Result<_, _>>()?;
    Ok((world, body, shapes))
}

fn assert_is_row_of(world: &World, body: BodyId, count: usize) {
    let (own, length) = (world.body(body).unwrap(), 0.2 * count as Real);
    let (mass, centre) = (BRICK_MASS * count as Real, 0.5 * length - 0.1);
    assert_near(own.mass().unwrap() / mass, 1.0, 1e-5);
    assert_near(own.mass_properties().unwrap().inertia()[(2, 2)] / (mass * (length * length + 0.04) / 12.0), 1.0, 1e-5);
    assert_near(own.centre_of_mass(), [centre, 0.0, 0.0], 1e-4);
    // Every point keeps its velocity, and the origin was at rest.
    assert_near(own.linear_velocity(), [0.0, 0.1 * centre, 0.0], 1e-5);
    assert_near(own.position(), [0.0; 3], 1e-4);
}

#[test]
fn its_mass_and_its_queries_are_right_after_every_edit() -> Outcome {
    let (mut world, body, shapes) = row()?;
    for count in (1..=BRICKS).rev() {
        assert_is_row_of(&world, body, count);
        let hit = world.query().nearest(&Probe::ray([30.0, 0.0, 0.0], [-1.0, 0.0, 0.0]))?.unwrap();
        assert_near(hit.distance(), 30.1 - 0.2 * count as Real, 1e-4);
        world.remove_shape(shapes[count - 1])?;
    }
    Ok(())
}

#[test]
fn a_light_shape_keeps_its_mass_when_a_heavy_one_goes() -> Outcome {
    let (mut world, body, shapes) = row()?;
    world.shape_mut(shapes[3])?.set_density(1e21)?;
    world.shape_mut(shapes[3])?.set_density(1000.0)?;
    assert_near(world.body(body)?.mass().unwrap(), BRICK_MASS * BRICKS as Real, 1e-3);
    Ok(())
}

#[test]
fn a_refused_edit_changes_nothing() -> Outcome {
    let (mut world, body, shapes) = row()?;
    assert!(world.shape_mut(shapes[3])?.set_density(1e38).is_err());
    assert_is_row_of(&world, body, BRICKS);
    Ok(())
}

#[test]
fn an_impulse_feels_the_new_mass() -> Outcome {
    let (mut world, body, _) = row()?;
    world.body_mut(body)?.apply_impulse([BRICK_MASS * BRICKS as Real, 0.0, 0.0])?;
    assert_near(world.body(body)?.linear_velocity(), [1.0, 0.99, 0.0], 1e-4);
    Ok(())
}

#[test]
fn a_save_and_a_snapshot_go_on_with_the_same_bits() -> Outcome {
    let (mut world, ..) = row()?;
    world.add_body(floor().position([0.0, -0.1, 0.0]))?;
    let (mut loaded, mut restored) = (World::builder().load(&world.save()?).build()?, World::new());
    restored.restore(&world.snapshot()?);
    assert_eq!(loaded.state_hash(), world.state_hash());
    let hashes = [&mut world, &mut loaded, &mut restored].map(|own| (run(own, 5), own.state_hash()).1);
    assert_eq!(hashes, [hashes[0]; 3]);
    Ok(())
}
