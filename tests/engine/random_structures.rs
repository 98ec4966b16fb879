//! Random stacks, chains and linkages, from 1 mm to 100 m and with masses up to 10,000 times apart, on default settings.
//! None may gain energy, or pass the bounds of `docs/guide/accuracy.md`.

use fastrand::Rng;

use crate::support::*;

const SEEDS: u64 = 80;
/// These give ladders of 1 mm that whip through a dead centre in every step.
const HARD_SEEDS: [u64; 2] = [205, 331];
/// Fractions of the thinnest body's thickness.
const BOUND_AT_REST: Real = 0.002;
const BOUND_IN_MOTION: Real = 0.1;
/// A velocity is half a substep out of date, so the energy of a swing seems to rise and fall by half the phase that the
/// swing goes through in a substep, times √2. That phase is at most 0.05 rad.
const MAX_SWING_GAIN: Real = 0.035;

fn between(random: &mut Rng, low: Real, high: Real) -> Real {
    low + (high - low) * random.f32()
}

/// As likely to be in one decade as in another, and often at an end of the range.
fn decades(random: &mut Rng, low: Real, high: Real) -> Real {
    libm::exp10f(between(random, low - 0.5, high + 0.5).clamp(low, high))
}

struct Structure {
    world: World,
    random: Rng,
    size: Real,
    heading: Rotation,
}

impl Structure {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (size, heading) = (decades(&mut random, -3.0, 2.0), between(&mut random, 0.0, 6.3));
        Self { world: awake().build().unwrap(), random, size, heading: rotation_about(Vec3::y() * heading) }
    }

    fn add(&mut self, body: Body) -> BodyId {
        let mass = 100.0 * self.size * self.size * self.size * decades(&mut self.random, 0.0, 4.0);
        self.world.add_body(body.mass(mass)).unwrap()
    }

    /// A bar a fifth of the size thick, which collides with nothing.
    fn bar(&mut self, from: Vec3, to: Vec3) -> BodyId {
        let shape = Shape::cuboid([0.1 * self.size, 0.5 * (to - from).norm(), 0.1 * self.size]).layers(0, 0);
        let across = self.heading * Vec3::z();
        let rotation = Rotation::face_towards(&across, &(to - from));
        self.add(Body::dynamic().position(0.5 * (from + to)).rotation(rotation).shape(shape))
    }

    fn hinge(&mut self, [first, second]: [BodyId; 2], anchor: Vec3) {
        self.world.add_joint(Joint::revolute(first, second).anchor(anchor).axis(self.heading * Vec3::z())).unwrap();
    }

    /// A step of about one size, in the upright plane of the hinges, at an angle from straight down.
    fn stride(&mut self, degrees: Real) -> Vec3 {
        let turned = rotation_about(Vec3::z() * degrees.to_radians()) * -Vec3::y();
        self.heading * turned * (self.size * between(&mut self.random, 0.7, 1.3))
    }

    /// Runs for 3 s. Returns the most energy that it gained, as a fraction of its weight times `height`, and the worst
    /// overlap or joint gap. That is measured from the poses as well, since the summary could be wrong.
    fn run(&mut self, height: Real) -> [Real; 2] {
        let world = &mut self.world;
        let (start, mass) = (energy(world), world.bodies().filter_map(|body| body.mass()).sum::<Real>());
        let mut worst = [0.0; 2];
        for _ in 0..180 {
            let summary = world.step(DT).unwrap();
            let gaps = world.joints().map(|joint| joint_gap(world, joint.id()));
            let error = greatest(gaps.chain([summary.worst_overlap, summary.worst_joint_gap]));
            worst = [greatest([(energy(world) - start) / (mass * G * height), worst[0]]), greatest([error, worst[1]])];
        }
        worst
    }
}

/// `trial` gives the energy that was gained, and the worst error as a fraction of its bound.
#[track_caller]
fn assert_for_all_seeds(max_gain: Real, trial: impl Fn(&mut Structure) -> [Real; 2]) {
    let failures = (0..SEEDS).chain(HARD_SEEDS).filter_map(|seed| {
        let mut structure = Structure::new(seed);
        let [gain, error] = trial(&mut structure);
        (gain > max_gain || error > 1.0)
            .then(|| format!("seed {seed}, of {} m: gained {gain}, with {error} of the bound\n", structure.size))
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn stacks_stand() {
    assert_for_all_seeds(1e-3, |stack| {
        stack.world.add_body(floor()).unwrap();
        let (mut height, mut placed, size) = (0.0, Vec::new(), stack.size);
        let levels = stack.random.usize(2..12);
        for _ in 0..levels {
            let half = Vec3::from_fn(|_, _| size * between(&mut stack.random, 0.5, 0.7));
            let mut centre = random_vector(&mut stack.random) * (0.05 * size);
            (centre.y, height) = (height + half.y, height + 2.0 * half.y);
            let heading = rotation_about(Vec3::y() * between(&mut stack.random, 0.0, 6.3));
            placed.push((
                stack.add(Body::dynamic().position(centre).rotation(heading).shape(Shape::cuboid(half))),
                centre,
            ));
        }
        let [gain, overlap] = stack.run(height);
        let moved = greatest(placed.iter().map(|&(id, at)| (stack.world.body(id).unwrap().position() - at).norm()));
        // A contact that is off by the bound on one side tilts all that is above it.
        [gain, greatest([overlap / 1.4, moved / (levels * levels) as Real]) / (BOUND_AT_REST * size)]
    });
}

#[test]
fn chains_swing() {
    assert_for_all_seeds(MAX_SWING_GAIN, |chain| {
        let (mut last, mut end) = (chain.world.add_body(Body::fixed()).unwrap(), Vec3::zeros());
        let (links, lean) = (chain.random.usize(1..16), between(&mut chain.random, 0.0, 90.0));
        for _ in 0..links {
            let (bend, kind) = (between(&mut chain.random, -10.0, 10.0), chain.random.u8(0..8));
            let next = end + chain.stride(lean + bend);
            let link = chain.bar(end, next);
            match kind {
                0..4 => drop(chain.world.add_joint(Joint::spherical(last, link).anchor(end)).unwrap()),
                4..7 => chain.hinge([last, link], end),
                _ => drop(chain.world.add_joint(Joint::fixed(last, link).anchor(end)).unwrap()),
            }
            (last, end) = (link, next);
        }
        let [gain, gap] = chain.run(links as Real * chain.size);
        [gain, gap / (BOUND_IN_MOTION * 0.2 * chain.size)]
    });
}

/// Each rung closes a loop of four hinges, which holds the same thing several times over.
#[test]
fn ladders_of_four_bar_linkages_swing() {
    assert_for_all_seeds(MAX_SWING_GAIN, |ladder| {
        let (mut rung, rungs) = (ladder.world.add_body(Body::fixed()).unwrap(), ladder.random.usize(1..5));
        let mut ends = [Vec3::zeros(), ladder.stride(90.0) * 2.0];
        for _ in 0..rungs {
            let lean = between(&mut ladder.random, -50.0, 50.0);
            let below = ends.map(|end| end + ladder.stride(lean));
            let next = ladder.bar(below[0], below[1]);
            for (top, bottom) in ends.into_iter().zip(below) {
                let side = ladder.bar(top, bottom);
                ladder.hinge([rung, side], top);
                ladder.hinge([side, next], bottom);
            }
            (rung, ends) = (next, below);
        }
        let [gain, gap] = ladder.run(rungs as Real * ladder.size);
        [gain, gap / (BOUND_IN_MOTION * 0.2 * ladder.size)]
    });
}
