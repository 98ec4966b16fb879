//! Seeded random shots in a closed room. `cargo xtask shots` fires 100,000 in each kind of room, with CCD and without.

use crate::support::*;

/// From the middle of the room to a wall, and a wall's thickness, in metres.
const HALF_WIDTH: Real = 1.5;
const WALL: Real = 0.01;
const VOLLEY: u64 = 50;
const STEPS: usize = 30;
/// The share of its first energy that a shot may seem to gain, for the rounding of single precision.
const ROUNDING: Real = 1e-4;

fn room(of_triangles: bool) -> Body {
    let turns = [Vec3::x() * 0.0, Vec3::x() * 2.0, Vec3::x(), -Vec3::x(), Vec3::z(), -Vec3::z()];
    turns.into_iter().fold(Body::fixed(), |room, quarters| {
        let turn = rotation_about(quarters * std::f32::consts::FRAC_PI_2);
        let (wall, depth) = match of_triangles {
            true => (Shape::new(flat_mesh(4, 0.5 * HALF_WIDTH)), HALF_WIDTH),
            false => (Shape::cuboid([HALF_WIDTH + WALL, 0.5 * WALL, HALF_WIDTH + WALL]), HALF_WIDTH + 0.5 * WALL),
        };
        room.shape(wall.rotation(turn).position(turn * Vec3::y() * -depth))
    })
}

fn solid(random: &mut fastrand::Rng) -> Shape {
    let half = random_vector(random).map(|part| 0.02 + 0.13 * part * part);
    match random.u8(..5) {
        0 => Shape::sphere(half.x),
        1 => Shape::cuboid(half),
        2 => Shape::capsule(half.x, half.y),
        3 => Shape::cylinder(half.x, half.y),
        _ => Shape::new(
            ConvexHull::new((0..12).map(|_| random_vector(random).normalize().component_mul(&half))).unwrap(),
        ),
    }
}

fn shot(world: &mut World, random: &mut fastrand::Rng, ccd: bool) -> BodyId {
    let restitution = [0.0, 1.0, random.f32()][random.usize(..3)];
    let material = Material::new().friction(random.f32() * f32::from(random.u8(..2))).restitution(restitution);
    let material = material.friction_combine(CombineMode::Max).restitution_combine(CombineMode::Max);
    let material = world.add_material(material).unwrap();
    let mut body = Body::dynamic()
        .ccd(ccd)
        .position(random_vector(random))
        .rotation(rotation_about(random_vector(random) * 3.0))
        .linear_velocity(random_vector(random).normalize() * 10.0 * libm::powf(200.0, random.f32()))
        .angular_velocity(random_vector(random) * 60.0)
        .gravity_scale(f32::from(random.u8(..2)));
    let parts = [1, 1, 1, 2, 3][random.usize(..5)];
    for _ in 0..parts {
        let place = random_vector(random) * if parts > 1 { 0.12 } else { 0.0 };
        // Shots do not meet each other, so that each has only its own energy.
        let shape = solid(random).position(place).rotation(rotation_about(random_vector(random) * 3.0));
        body = body.shape(shape.material(material).layers(2, 1));
    }
    world.add_body(body).unwrap()
}

fn fire(seeds: impl Iterator<Item = u64> + Clone, of_triangles: bool) {
    let faults = [true, false].map(|ccd| faults(seeds.clone(), of_triangles, ccd)).concat();
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(20)].join("\n"));
}

fn faults(seeds: impl Iterator<Item = u64> + Clone, of_triangles: bool, ccd: bool) -> Vec<String> {
    let shots = seeds.clone().count() as u64 * VOLLEY;
    let mut faults = Vec::new();
    let (mut impacts, mut dropped, mut worst_gain) = (0, 0.0, 0.0);
    for seed in seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut world = World::builder().ccd_passes([1, 4, 8, 64][seed as usize % 4]).build().unwrap();
        world.set_material(world.default_material(), Material::new().friction(0.0)).unwrap();
        world.add_body(room(of_triangles)).unwrap();
        let volley: Vec<_> = (0..VOLLEY).map(|_| shot(&mut world, &mut random, ccd)).collect();
        // Heights are taken from the floor, so that the energy is positive.
        let energy = |world: &World, id| {
            let body = world.body(id).unwrap();
            energy_in_flight(world, body) + body.mass().unwrap() * body.gravity_scale() * G * HALF_WIDTH
        };
        let mut flying: Vec<_> = volley.iter().map(|&id| (id, energy(&world, id))).collect();
        for step in 0..STEPS {
            let counts = run(&mut world, 1).ccd;
            (impacts, dropped) = (impacts + counts.impacts, dropped + counts.dropped_seconds);
            flying.retain(|&(id, start)| {
                let (out, gain) = (world.body(id).unwrap().centre_of_mass().amax(), energy(&world, id) / start - 1.0);
                worst_gain = greatest([worst_gain, gain]);
                let sound = out < HALF_WIDTH && gain <= ROUNDING;
                faults.extend(
                    (!sound).then(|| format!("ccd {ccd}, seed {seed}, {id}, step {step}: {out} m out, gain {gain}")),
                );
                sound
            });
        }
    }
    let share = 100.0 * dropped / (shots as Real * STEPS as Real * DT);
    println!(
        "triangles {of_triangles}, ccd {ccd}: {impacts} impacts, {share:.1}% of the time dropped, worst gain {worst_gain}"
    );
    assert!(impacts as u64 > 10 * shots);
    faults
}

#[test]
fn no_shot_of_a_sample_escapes_or_gains_energy() {
    // In the last ten, a shot strikes at several points while it spins wildly, or is driven into a corner.
    fire((0..20).chain([182, 199, 252, 305, 423, 940, 997, 1276, 1426, 1620]), false);
    fire((0..20).chain([407]), true);
    // Here a spinning rod that has dipped into the floor is always about to bounce on its other end.
    fire([1054].into_iter(), true);
    // In these, a ball that is off its body's centre swings round into the wall.
    fire([1147, 1218, 1567, 1590].into_iter(), false);
    // In these an elastic shot bounces a hundred times, glances off the ceiling, or grazes the floor with a corner.
    fire([1061, 1320, 1353, 1832].into_iter(), false);
    // Here an impact cuts short the fall of one to which the solver gave a glancing blow.
    fire([1652].into_iter(), false);
    // Here one spins at up to 10⁵ rad/s, and the rounding of its impacts must not add up.
    fire([452].into_iter(), true);
}

#[test]
#[ignore = "it takes minutes; `cargo xtask shots` runs it"]
fn no_shot_escapes_walls_of_boxes_or_gains_energy() {
    fire(0..100_000 / VOLLEY, false);
}

#[test]
#[ignore = "it takes minutes; `cargo xtask shots` runs it"]
fn no_shot_escapes_walls_of_triangles_or_gains_energy() {
    fire(0..100_000 / VOLLEY, true);
}
