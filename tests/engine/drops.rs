//! Seeded random drops of boxes, planks, discs, rods and balls on each other. `cargo xtask drops` makes 4,000.

use crate::support::*;

const STEPS: usize = 180;
/// The overlap that a blow may leave, in thicknesses.
const TOLERANCE: Real = 0.1;
/// The share of its energy that a drop may seem to gain, since a fall loses a little that a landing gives back.
const GAIN: Real = 0.02;

/// A shape that reaches `extent(direction)` from its centre.
struct Solid {
    shape: Shape,
    thickness: Real,
    extent: Box<dyn Fn(Vec3) -> Real>,
}

fn solid(random: &mut fastrand::Rng, size: Real) -> Solid {
    let cuboid = |half: Vec3| Solid {
        shape: Shape::cuboid(half),
        thickness: 2.0 * half.min(),
        extent: Box::new(move |up| up.abs().dot(&half)),
    };
    let cylinder = |radius: Real, half: Real| Solid {
        shape: Shape::cylinder(radius, half),
        thickness: 2.0 * if radius < half { radius } else { half },
        extent: Box::new(move |up| radius * up.xz().norm() + half * up.y.abs()),
    };
    match random.u8(..7) {
        0 => cuboid(random_vector(random).map(|part| 0.45 + 0.15 * part) * size),
        1 | 2 => cuboid(Vec3::new(0.95, 0.05 + 0.15 * random.f32(), 0.3) * size),
        3 => cylinder(0.9 * size, 0.12 * size),
        4 => cylinder(0.3 * size, 0.9 * size),
        5 => Solid { shape: Shape::sphere(size), thickness: 2.0 * size, extent: Box::new(move |_| size) },
        _ => Solid {
            shape: Shape::capsule(0.3 * size, 0.7 * size),
            thickness: 0.6 * size,
            extent: Box::new(move |up| (0.3 + 0.7 * up.y.abs()) * size),
        },
    }
}

/// The deepest that a body goes into the floor in any step, in thicknesses. Then the greatest share by which the energy rises above its
/// least so far, beyond what it takes to lift each body out of its tolerance.
fn depth_and_gain(seed: u64) -> Result<[Real; 2], carom::Error> {
    let (mut random, mut world) = (fastrand::Rng::with_seed(seed), World::builder().build()?);
    let size = 0.02 * libm::powf(25.0, random.f32());
    let floors =
        [Shape::cuboid([96.0 * size, 1.0, 96.0 * size]).position([0.0, -1.0, 0.0]), Shape::plane([0.0, 1.0, 0.0])];
    let floor = floors.get(seed as usize % 3).cloned().unwrap_or_else(|| Shape::new(flat_mesh(48, 4.0 * size)));
    world.add_body(Body::fixed().shape(floor))?;
    let (mut bodies, mut lift) = (Vec::new(), 0.0);
    for number in 0..[2, 3, 5, 10, 20, 40][random.usize(..6)] {
        let (own_size, side) = (size * (0.5 + 0.8 * random.f32()), (number % 2) as Real - 0.5);
        let (solid, density) =
            (solid(&mut random, own_size), [300.0, 600.0, 1000.0, 2500.0, 7800.0][random.usize(..5)]);
        let place = Vec3::new(2.8 * side, 2.8 * (number / 2 + 1) as Real, random.f32() - 0.5) * size;
        let body = Body::dynamic().position(place).rotation(rotation_about(random_vector(&mut random) * 3.0));
        let body = body.linear_velocity([-2.0 * side * random.f32() * size.sqrt(), 0.0, 0.0]);
        let id = world.add_body(body.shape(solid.shape.clone().density(density)))?;
        lift += world.body(id)?.mass().unwrap() * G * TOLERANCE * solid.thickness;
        bodies.push((id, solid));
    }
    let (mut deepest, mut gain, mut least) = (0.0, 0.0, energy(&world));
    for _ in 0..STEPS {
        run(&mut world, 1);
        for (id, solid) in &bodies {
            let body = world.body(*id)?;
            if body.position().xz().amax() > 90.0 * size {
                // It is about to roll off the floor.
                return Ok([deepest, gain]);
            }
            let depth = (solid.extent)(body.rotation().inverse() * Vec3::y()) - body.position().y;
            deepest = greatest([deepest, depth / solid.thickness]);
        }
        let now = energy(&world);
        (gain, least) = (greatest([gain, (now - lift) / least - 1.0]), if now < least { now } else { least });
    }
    Ok([deepest, gain])
}

#[test]
fn no_drop_of_a_sample_passes_the_tolerance_for_a_blow_or_gains_energy() -> Outcome {
    for seed in 0..60 {
        let [depth, gain] = depth_and_gain(seed)?;
        assert!(depth < TOLERANCE && gain < GAIN, "seed {seed}: {depth} thicknesses into the floor, gain {gain}");
    }
    Ok(())
}

/// A sweep steps in at 0.75 of the inner radius, whatever else has failed.
#[test]
#[ignore = "it takes minutes; `cargo xtask drops` runs it"]
fn no_drop_goes_deeper_than_a_sweep_allows() -> Outcome {
    let drops = (0..4_000).map(depth_and_gain).collect::<Result<Vec<_>, _>>()?;
    for (place, (name, bound)) in [("depth", TOLERANCE), ("gain", GAIN)].into_iter().enumerate() {
        let past: Vec<_> = drops.iter().map(|own| own[place]).enumerate().filter(|&(_, own)| own > bound).collect();
        println!("{} of {} have a {name} past {bound}. Their seeds and values: {past:.3?}", past.len(), drops.len());
    }
    assert!(drops.iter().all(|&[depth, _]| depth < 0.375));
    Ok(())
}
