//! One dynamic body under hundreds of others.

use crate::rigid_loads::forces;
use crate::support::*;

const SIDE: usize = 24;
const CUBES: Real = (SIDE * SIDE) as Real;
const TRAY_MASS: Real = 3000.0;

/// A tray on ice, which has this speed under cubes of 1 kg that have none. Returns the ice and the tray too.
fn laden(builder: carom::WorldBuilder, speed: Real) -> Result<(World, [BodyId; 2]), carom::Error> {
    let mut world = builder.build()?;
    let slick = world.add_material(Material::new().flags(MaterialFlags::DISABLE_FRICTION))?;
    let ice = world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]).material(slick)))?;
    let shape =
        Shape::cuboid([6.0, 0.25, 6.0]).notify(PairFlags::NOTIFY_TOUCH_PERSISTS | PairFlags::NOTIFY_CONTACT_POINTS);
    let tray = Body::dynamic().position([0.0, 0.25, 0.0]).mass(TRAY_MASS).linear_velocity([speed, 0.0, 0.0]);
    let tray = world.add_body(tray.shape(shape))?;
    for at in 0..SIDE * SIDE {
        let [x, z] = [at / SIDE, at % SIDE].map(|count| 0.45 * (count as Real - 11.5));
        world.add_body(Body::dynamic().position([x, 0.65, z]).mass(1.0).shape(Shape::cuboid([0.15; 3])))?;
    }
    Ok((world, [ice, tray]))
}

#[test]
fn it_passes_their_weight_on_and_its_contacts_share_batches() -> Outcome {
    let (mut world, [ice, tray]) = laden(awake(), 0.0)?;
    let solver = run(&mut world, 60).solver;
    assert!(solver.batches < SIDE * SIDE / 4 && solver.refined_bodies == 0, "{solver:?}");
    let force = |on, from| forces(&world, on, from)[0].y;
    assert_near(force(tray, ice) / ((TRAY_MASS + CUBES) * G), 1.0, 2e-3);
    for cube in world.bodies().skip(2) {
        assert_near(force(cube.id(), tray), G, 0.01 * G);
        assert_near(cube.position().y, 0.65, 2e-3);
    }
    Ok(())
}

#[test]
fn friction_brings_it_and_them_to_the_speed_that_keeps_their_momentum() -> Outcome {
    let (mut world, _) = laden(awake(), 1.0)?;
    run(&mut world, 40);
    for body in world.bodies().skip(1) {
        assert_near(body.linear_velocity(), [TRAY_MASS / (TRAY_MASS + CUBES), 0.0, 0.0], 2e-3);
    }
    Ok(())
}

#[test]
fn it_gives_the_same_bits_on_any_threads_and_lanes_and_through_a_save() -> Outcome {
    let (mut world, _) = laden(awake(), 1.0)?;
    run(&mut world, 3);
    assert_goes_on_alike(&mut world, 12)
}

/// Copies of a body that turns so easily would each be lighter, at the rim, than what strikes them.
#[test]
fn one_of_little_inertia_keeps_most_of_the_energy_of_an_elastic_hail() -> Outcome {
    let mut world = crate::sweeps::range(awake(), 1.0);
    let properties = carom::MassProperties::new(20.0, [0.0; 3], carom::math::Mat3::identity() * 0.05);
    world.add_body(Body::dynamic().mass_properties(properties).shape(Shape::cuboid([0.7, 0.05, 0.7])))?;
    for at in 0..196 {
        let [x, z] = [at / 14, at % 14].map(|count| 0.09 * (count as Real - 6.5));
        let ball = Body::dynamic().position([x, 0.08, z]).mass(0.1).linear_velocity([0.0, -2.0, 0.0]);
        world.add_body(ball.shape(Shape::sphere(0.02)))?;
    }
    let start = energy(&world);
    run(&mut world, 8);
    assert_near(energy(&world) / start, 0.925, 0.075);
    Ok(())
}
