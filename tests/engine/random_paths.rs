//! Random shapes from 5 mm to 5 m, at 0.01 to 300 m/s and at any phase in the step, on default settings. A path that clears is
//! undisturbed, one that hits is never passed, and a tiled floor is as smooth as one piece.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;

use crate::story::*;
use crate::support::*;

const SEEDS: u64 = 1500;
/// The most steps that a slow body is followed for, on each side of the place that matters.
const WINDOW: Real = 25.0;

/// The convex hull of some points, grown by a radius.
struct Solid {
    name: &'static str,
    shape: Shape,
    corners: Vec<Vec3>,
    rounding: Real,
}

impl Solid {
    /// Its longest side or its diameter is about `size`.
    fn new(random: &mut Rng, size: Real, rotation: Rotation) -> Self {
        let half = Vec3::from_fn(|axis, _| 0.5 * size * if axis == 0 { 1.0 } else { 0.3 + 0.7 * random.f32() });
        let (name, shape, corners, rounding) = match random.u8(..5) {
            0 => ("ball", Shape::sphere(half.x), vec![Vec3::zeros()], half.x),
            1 => ("box", Shape::cuboid(half), box_corners(half), 0.0),
            2 => {
                let end = Vec3::y() * 0.5 * half.y;
                ("capsule", Shape::capsule(0.5 * half.x, end.y), vec![end, -end], 0.5 * half.x)
            }
            3 => {
                let rim = |at: u16| rotation_about(Vec3::y() * Real::from(at) * FRAC_PI_2 / 90.0) * Vec3::x() * half.x;
                let corners = (0..360).flat_map(|at| [half.y, -half.y].map(|y| rim(at) + Vec3::y() * y));
                ("cylinder", Shape::cylinder(half.x, half.y), corners.collect(), 0.0)
            }
            _ => {
                let corners: Vec<_> = (0..16).map(|_| random_vector(random).normalize() * half.x).collect();
                ("hull", Shape::new(ConvexHull::new(corners.clone()).unwrap()), corners, 0.0)
            }
        };
        let corners = corners.into_iter().map(|corner| rotation * corner).collect();
        Self { name, shape: shape.rotation(rotation), corners, rounding }
    }

    /// The middle of the part that lies furthest in a direction.
    fn extreme(&self, toward: Vec3) -> Vec3 {
        let furthest = greatest(self.corners.iter().map(|corner| corner.dot(&toward)));
        let level: Vec<_> =
            self.corners.iter().filter(|corner| corner.dot(&toward) >= furthest * (1.0 - 1e-6)).collect();
        level.iter().copied().sum::<Vec3>() / level.len() as Real + toward * self.rounding
    }
}

fn box_corners(half: Vec3) -> Vec<Vec3> {
    (0..8).map(|bits| Vec3::from_fn(|axis, _| if bits >> axis & 1 == 0 { half[axis] } else { -half[axis] })).collect()
}

struct Trial {
    random: Rng,
    size: Real,
    speed: Real,
    ccd: bool,
}

impl Trial {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let size = 0.005 * libm::powf(1000.0, random.f32());
        Self { size, speed: 0.01 * libm::powf(30_000.0, random.f32()), ccd: random.u8(..4) == 0, random }
    }

    /// Half of all shapes lie square, so that their faces are flush.
    fn solid(&mut self, scale: Real) -> Solid {
        let turn = random_vector(&mut self.random) * if self.random.bool() { 3.0 } else { 0.0 };
        Solid::new(&mut self.random, self.size * scale, rotation_about(turn))
    }

    /// A world in which everything has this restitution and no friction.
    fn world(gravity: Vec3, restitution: Real) -> World {
        let mut world = awake().gravity(gravity).build().unwrap();
        world.set_material(world.default_material(), Material::new().friction(0.0).restitution(restitution)).unwrap();
        world
    }

    fn restitution(&mut self) -> Real {
        [0.0, 0.0, 0.5, 1.0][self.random.usize(..4)]
    }

    fn mover(&self, shape: Shape, position: Vec3) -> Body {
        Body::dynamic()
            .position(position)
            .linear_velocity(Vec3::x() * self.speed)
            .ccd(self.ccd)
            .shape(shape.notify(FORCES))
    }

    /// How far before the place that matters a body starts, and the steps that take it as far beyond.
    fn run_up(&mut self, length: Real) -> (Real, usize) {
        let travel = self.speed * DT;
        let distance = length.clamp(0.0, WINDOW * travel) + travel * (1.0 + self.random.f32());
        (distance, (2.0 * distance / travel) as usize + 1)
    }
}

/// `trial` says what went wrong, if anything did.
#[track_caller]
fn assert_for_all_seeds(trial: impl Fn(&mut Trial) -> Option<String>) {
    let failures: Vec<_> = (0..SEEDS)
        .filter_map(|seed| {
            let mut own = Trial::new(seed);
            trial(&mut own).map(|fault| {
                format!("seed {seed}, {:.3} m at {:.3} m/s, ccd {}: {fault}", own.size, own.speed, own.ccd)
            })
        })
        .collect();
    assert!(failures.is_empty(), "{} faults:\n{}", failures.len(), failures[..failures.len().min(25)].join("\n"));
}

#[test]
fn a_path_that_clears_by_a_hundredth_of_the_size_is_undisturbed_and_unreported() {
    assert_for_all_seeds(|trial| {
        let scale = 0.3 + 3.0 * trial.random.f32();
        let (mover, mut obstacle, is_dynamic) = (trial.solid(1.0), trial.solid(scale), trial.random.bool());
        if !is_dynamic && obstacle.name == "box" && trial.random.bool() {
            let sides = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
            let triangles = sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
            (obstacle.name, obstacle.shape) =
                ("mesh", Shape::new(TriangleMesh::new(obstacle.corners.clone(), triangles).unwrap()));
        }
        // It falls along its path, or flies.
        let pull = if !is_dynamic && trial.speed > 0.5 && trial.random.bool() { G } else { 0.0 };
        let mut world = Trial::world(Vec3::x() * pull, trial.restitution());
        let nearest = obstacle.extreme(Vec3::y()) - mover.extreme(-Vec3::y()) + Vec3::y() * 0.01 * trial.size;
        let (distance, steps) = trial.run_up(3.0 * trial.size);
        world.add_body(if is_dynamic { Body::dynamic() } else { Body::fixed() }.shape(obstacle.shape)).unwrap();
        let id = world.add_body(trial.mover(mover.shape, nearest - Vec3::x() * distance)).unwrap();
        let events = story(&mut world, steps);
        let (body, expected) = (world.body(id).unwrap(), trial.speed + pull * steps as Real * DT);
        let change =
            (body.linear_velocity() - Vec3::x() * expected).norm() + body.angular_velocity().norm() * trial.size;
        (change > 1e-4 * expected || !events.is_empty()).then(|| {
            format!("a {} past a {} changed by {change} m/s, with {} events", mover.name, obstacle.name, events.len())
        })
    });
}

#[test]
fn a_path_that_clips_a_shape_is_turned_and_reported() {
    assert_for_all_seeds(|trial| {
        let scale = 0.5 + 3.0 * trial.random.f32();
        let (mover, obstacle, is_dynamic) = (trial.solid(1.0), trial.solid(scale), trial.random.bool());
        let mut world = Trial::world(Vec3::zeros(), trial.restitution());
        // The shapes' centres and furthest points are in line, so they overlap by about this where they are nearest.
        let depth = trial.size * (0.04 + 0.1 * trial.random.f32());
        let (top, bottom) = (obstacle.extreme(Vec3::y()), mover.extreme(-Vec3::y()));
        let deepest = top * (1.0 - 0.5 * depth / top.y) - bottom * (1.0 + 0.5 * depth / bottom.y);
        trial.speed = greatest([trial.speed, trial.size / (WINDOW * DT)]);
        let (distance, steps) = (5.0 * trial.size + trial.speed * DT * (1.0 + trial.random.f32()), 6 * WINDOW as usize);
        world.add_body(if is_dynamic { Body::dynamic() } else { Body::fixed() }.shape(obstacle.shape)).unwrap();
        let id = world.add_body(trial.mover(mover.shape, deepest - Vec3::x() * distance)).unwrap();
        let found = (0..steps).find_map(|_| {
            run(&mut world, 1);
            world.events().contacts_of(id).next().map(|report| report.total_impulse().norm())
        });
        let is_turned = (world.body(id).unwrap().linear_velocity() - Vec3::x() * trial.speed).norm() > 0.0;
        (!is_turned || found.is_none_or(|impulse| impulse == 0.0))
            .then(|| format!("a {} at a {}, dynamic {is_dynamic}: found with {found:?}", mover.name, obstacle.name))
    });
}

/// A wall that faces −x, with no thickness to speak of.
fn thin_wall(trial: &mut Trial, may_be_loose: bool) -> (&'static str, Body) {
    let (half, upright) = (Vec3::new(0.002, 20.0, 20.0) * trial.size, rotation_about(Vec3::z() * FRAC_PI_2));
    let (board, sheet) = (Shape::cuboid(half).position(Vec3::x() * half.x), Shape::new(flat_mesh(4, 0.5 * half.y)));
    match trial.random.u8(..4) {
        0 if may_be_loose => ("loose board", Body::dynamic().shape(board)),
        0 | 1 => ("board", Body::fixed().shape(board)),
        2 => ("sheet", Body::fixed().shape(sheet.rotation(upright))),
        _ => ("sheet's back", Body::fixed().shape(sheet.rotation(upright.inverse()))),
    }
}

/// How far a body's centre is beyond a wall.
fn beyond(world: &World, wall: BodyId, id: BodyId) -> Real {
    let (wall, body) = (world.body(wall).unwrap(), world.body(id).unwrap());
    (wall.rotation().inverse() * (body.centre_of_mass() - wall.position())).x
}

#[test]
fn a_thin_wall_is_never_passed_and_is_found_in_the_step_of_the_blow() {
    assert_for_all_seeds(|trial| {
        let (mover, (name, wall)) = (trial.solid(1.0), thin_wall(trial, true));
        let mut world = Trial::world(Vec3::zeros(), trial.restitution());
        let (wall, (gap, _)) = (world.add_body(wall).unwrap(), trial.run_up(trial.size));
        let start = -Vec3::x() * (gap + mover.extreme(Vec3::x()).x);
        let id = world.add_body(trial.mover(mover.shape, start)).unwrap();
        // Shapes have met when they are within half a hundredth of their size.
        let [earliest, latest] =
            [gap - 0.005 * trial.size, gap + 0.01 * trial.size].map(|gap| (gap / (trial.speed * DT)) as usize);
        let (mut found, mut furthest) = (None, Real::MIN);
        for step in 0..(latest + 4).min(4 * WINDOW as usize) {
            found = found.or((!story(&mut world, 1).is_empty()).then_some(step));
            furthest = greatest([furthest, beyond(&world, wall, id)]);
        }
        (furthest > 0.0 || found.is_none_or(|step| step < earliest || step > latest)).then(|| {
            format!(
                "a {} at a {name}: {furthest} m beyond it, found in {found:?} for {earliest} to {latest}",
                mover.name
            )
        })
    });
}

/// A thin body that lands on one end whips the other down, and may be set spinning.
#[test]
fn a_thin_body_that_is_dropped_stays_above_a_mesh() -> Outcome {
    let thin = [
        (Shape::cuboid([0.09, 0.0035, 0.0035]), 0.0035),
        (Shape::capsule(0.004, 0.09), 0.004),
        (Shape::cylinder(0.012, 0.001), 0.001),
    ];
    for ((shape, thickness), floor) in
        thin.iter().flat_map(|own| [(own, floor()), (own, Body::fixed().shape(Shape::new(flat_mesh(2, 60.0))))])
    {
        let (mut world, mut random) = (World::new(), Rng::with_seed(1));
        world.add_body(floor)?;
        let mut ids = Vec::new();
        for at in 0..900 {
            let position = [(at % 30) as Real - 15.0, 0.15 + random.f32(), (at / 30) as Real - 15.0];
            let rotation = rotation_about(random_vector(&mut random) * 3.0);
            ids.push(world.add_body(Body::dynamic().position(position).rotation(rotation).shape(shape.clone()))?);
        }
        for step in 0..60 {
            run(&mut world, 1);
            for &id in &ids {
                let height = world.body(id)?.position().y;
                assert!(height > 0.1 * thickness, "{id:?} is at {height} in step {step}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_body_is_not_knocked_or_squeezed_through_a_wall() {
    assert_for_all_seeds(|trial| {
        let (victim, (name, wall)) = (trial.solid(1.0), thin_wall(trial, false));
        let mut world = Trial::world(Vec3::zeros(), trial.restitution());
        let wall = world.add_body(wall).unwrap();
        let gap = trial.size * [0.0, 0.02, 0.5, 3.0][trial.random.usize(..4)];
        let place = -Vec3::x() * (gap + victim.extreme(Vec3::x()).x);
        let back = place.x + victim.extreme(-Vec3::x()).x;
        let id = world.add_body(Body::dynamic().position(place).mass(1.0).shape(victim.shape)).unwrap();
        let (hammer, (distance, steps)) = (Shape::cuboid([2.0 * trial.size; 3]), trial.run_up(trial.size));
        let hammer = trial.mover(hammer, Vec3::x() * (back - distance - 2.0 * trial.size));
        let hammer = world.add_body(hammer.mass(libm::powf(1000.0, trial.random.f32()))).unwrap();
        let furthest = (0..steps + 10).map(|_| {
            run(&mut world, 1);
            // A body that is squeezed out sideways soon leaves the wall.
            let is_at_wall = |id| world.body(id).unwrap().centre_of_mass().yz().amax() < 15.0 * trial.size;
            [id, hammer].map(|id| if is_at_wall(id) { beyond(&world, wall, id) } else { Real::NAN })
        });
        let furthest = greatest(furthest.take_while(|both| !both.iter().any(|own| own.is_nan())).flatten());
        (furthest > 0.0).then(|| format!("a {} went {furthest} m through a {name} that was {gap} m off", victim.name))
    });
}

/// A square of floor about a point, whose top is at y = 0.
fn tile(kind: u8, centre: Vec3, side: Real) -> Shape {
    let (half, below) = (Vec3::repeat(0.5 * side), centre - Vec3::y() * 0.5 * side);
    match kind {
        0 => Shape::cuboid(half).position(below),
        1 => Shape::new(ConvexHull::new(box_corners(half)).unwrap()).position(below),
        2 => Shape::new(flat_mesh(1, side)).position(centre),
        _ => Shape::new(HeightField::new([0.0; 4], 2, [side; 2]).unwrap()).position(centre),
    }
}

#[test]
fn a_tiled_floor_gives_the_path_that_one_piece_gives() {
    assert_for_all_seeds(|trial| {
        let (size, kind, is_one_body) = (trial.size, trial.random.u8(..4), trial.random.bool());
        let (radius, heading) =
            (0.5 * size, rotation_about(Vec3::y() * trial.random.f32() * Real::from(trial.random.u8(..2))));
        let lying = heading * rotation_about(Vec3::x() * FRAC_PI_2);
        let (name, shape) = match trial.random.u8(..4) {
            0 => ("ball", Shape::sphere(radius)),
            1 => ("crate", Shape::cuboid([radius; 3]).rotation(heading)),
            2 => ("capsule", Shape::capsule(radius, radius).rotation(lying)),
            _ => ("wheel", Shape::cylinder(radius, 0.5 * radius).rotation(lying)),
        };
        // Half of them land on the floor at a slant, somewhere near the first seam.
        let (side, descent) =
            (greatest([4.0 * size, trial.speed * DT]), 0.3 * trial.speed * Real::from(trial.random.u8(..2)));
        let (distance, steps) = trial.run_up(size);
        let landing = distance * (0.5 + trial.random.f32());
        let start = Vec3::new(-distance, radius + landing * descent / trial.speed, side * (trial.random.f32() - 0.5));
        let paths = [false, true].map(|is_tiled| {
            let mut world = Trial::world(-Vec3::y() * G, 0.0);
            let places = (-4..8).flat_map(|x| [-0.5, 0.5].map(|z| Vec3::new(x as Real + 0.5, 0.0, z) * side));
            let tiles = places.map(|centre| tile(kind, centre, side));
            match (is_tiled, is_one_body) {
                (false, _) => _ = world.add_body(floor()).unwrap(),
                (true, true) => _ = world.add_body(tiles.fold(Body::fixed(), Body::shape)).unwrap(),
                (true, false) => tiles.for_each(|tile| _ = world.add_body(Body::fixed().shape(tile)).unwrap()),
            }
            let id = world
                .add_body(trial.mover(shape.clone(), start).linear_velocity([trial.speed, -descent, 0.0]))
                .unwrap();
            let states = (0..steps).map(|_| {
                run(&mut world, 1);
                world.body(id).map(|body| (body.position(), body.linear_velocity())).unwrap()
            });
            states.collect::<Vec<_>>()
        });
        let apart = greatest(paths[0].iter().zip(&paths[1]).map(|(one, tiled)| (one.0 - tiled.0).norm()));
        let slowed = (paths[0][steps - 1].1 - paths[1][steps - 1].1).xz().norm();
        (apart > 0.02 * size || slowed > 0.01 * trial.speed).then(|| {
            format!("a {name} on tiles of kind {kind}, descending at {descent}: {apart} m and {slowed} m/s apart")
        })
    });
}

/// A floor of tiles with a side of `side`, whose seams cross at the origin.
fn tiled_world(kind: u8, side: Real) -> World {
    let mut world = World::new();
    for centre in (-2..2).flat_map(|x| [-0.5, 0.5].map(|z| Vec3::new(x as Real + 0.5, 0.0, z) * side)) {
        world.add_body(Body::fixed().shape(tile(kind, centre, side))).unwrap();
    }
    world
}

#[test]
fn a_cast_finds_no_seam_in_a_tiled_floor() {
    assert_for_all_seeds(|trial| {
        let (radius, kind) = (0.5 * trial.size, trial.random.u8(..4));
        let world = tiled_world(kind, 8.0 * radius);
        let solid = if trial.random.bool() {
            Geometry::Sphere { radius }
        } else {
            Geometry::Cuboid { half_extents: Vec3::repeat(radius) }
        };
        let along = Vec3::new(1.0, -0.05 - trial.random.f32(), 0.3 * trial.random.f32()).normalize();
        let landing = Vec3::new(trial.random.f32() - 0.5, 1.0, trial.random.f32() - 0.5) * radius;
        let hit = world.query().nearest(&Probe::cast(solid, landing - along * 3.0 * radius, along)).unwrap();
        let found = hit.map(|hit| (hit.distance() / radius, hit.normal()));
        found
            .is_none_or(|(distance, normal)| (distance - 3.0).abs() > 0.01 || normal.xz().norm() > 0.01)
            .then(|| format!("kind {kind}: {found:?}"))
    });
}

#[test]
fn a_character_walks_over_a_tiled_floor_at_an_even_pace() -> Outcome {
    for kind in 0..4 {
        for (shape, height) in [(Shape::capsule(0.3, 0.6), 0.9), (Shape::sphere(0.3), 0.3)] {
            let mut world = tiled_world(kind, 2.0);
            let id = world.add_body(Body::kinematic().position([-3.0, height + 0.02, -0.4]).shape(shape))?;
            let mut heights = Vec::new();
            for _ in 0..120 {
                CharacterController::new().drive(&mut world, id, Vec3::new(3.0, -1.0, 0.4), DT)?;
                run(&mut world, 1);
                heights.push(world.body(id)?.position().y);
            }
            assert_near(world.body(id)?.position(), [3.0, heights[10], 0.4], 1e-3);
            assert!(heights[10..].iter().all(|height| (height - heights[10]).abs() < 1e-3), "kind {kind}");
        }
    }
    Ok(())
}

#[test]
fn a_real_step_is_still_a_step() {
    assert_for_all_seeds(|trial| {
        let (size, kind) = (trial.size, trial.random.u8(..4));
        let mut world = Trial::world(-Vec3::y() * G, 0.0);
        world.add_body(floor()).unwrap();
        world.add_body(Body::fixed().shape(tile(kind, Vec3::new(5.0, 0.02, 0.0) * size, 10.0 * size))).unwrap();
        let (distance, steps) = trial.run_up(size);
        let start = Vec3::new(-distance - 0.5 * size, 0.5 * size, 0.0);
        let id = world
            .add_body(trial.mover(Shape::cuboid([0.5 * size; 3]), start).locked_axes(LockedAxes::ANGULAR))
            .unwrap();
        run(&mut world, steps + 2);
        let front = world.body(id).unwrap().position().x + 0.5 * size;
        (front.abs() > 0.01 * size).then(|| format!("a crate ended {front} m past a step of kind {kind}"))
    });
}

#[test]
fn a_trigger_sees_every_body_that_crosses_it() {
    assert_for_all_seeds(|trial| {
        let (mover, size) = (trial.solid(1.0), trial.size);
        trial.speed = greatest([trial.speed, size / (WINDOW * DT)]);
        let mut world = Trial::world(Vec3::zeros(), 0.0);
        add(
            &mut world,
            "line",
            Body::fixed(),
            Shape::cuboid([0.01 * size, size, size]).trigger(true),
            PairFlags::empty(),
        );
        let (distance, steps) = trial.run_up(size);
        world.add_body(trial.mover(mover.shape, -Vec3::x() * (distance + size))).unwrap();
        let events = story(&mut world, 2 * steps + 2);
        (events.len() != 2).then(|| format!("a {} gave {events:?}", mover.name))
    });
}
