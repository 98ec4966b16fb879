//! What the tests share.

pub(crate) use carom::prelude::*;
use carom::{StepSummary, WorldBuilder};

pub(crate) const DT: Real = 1.0 / 60.0;
pub(crate) const G: Real = 9.81;
pub(crate) const UPRIGHT: [Real; 4] = [0.0, 0.0, 0.0, 1.0];
pub(crate) type Outcome = Result<(), carom::Error>;

pub(crate) fn awake() -> WorldBuilder {
    World::builder().sleep(false)
}

pub(crate) fn weightless() -> World {
    awake().gravity([0.0; 3]).build().unwrap()
}

pub(crate) fn floor() -> Body {
    Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]))
}

pub(crate) fn crate_shape() -> Shape {
    Shape::cuboid([0.25, 0.1, 0.25])
}

/// A flat box of 1 kg, which rests with its centre 0.1 m up.
pub(crate) fn crate_at(position: [Real; 3]) -> Body {
    Body::dynamic().position(position).mass(1.0).shape(crate_shape())
}

pub(crate) fn ball_at(position: [Real; 3]) -> Body {
    Body::dynamic().position(position).mass(1.0).shape(Shape::sphere(0.25))
}

/// The summary of the last of some steps.
pub(crate) fn run(world: &mut World, steps: usize) -> StepSummary {
    (0..steps).map(|_| world.step(DT).unwrap()).last().unwrap()
}

/// The sum of the impulses on a body in the last step's reports.
pub(crate) fn reported_impulse(world: &World, body: BodyId) -> Vec3 {
    world.events().contacts_of(body).map(|report| report.total_impulse()).sum()
}

pub(crate) fn first_shape(world: &World, body: BodyId) -> ShapeId {
    world.body(body).unwrap().shapes().next().unwrap()
}

/// The bits of every body's state.
pub(crate) fn state_bits(world: &World) -> Vec<u32> {
    let numbers = world.bodies().flat_map(|body| {
        let vectors = [body.position(), body.rotation().imag(), body.linear_velocity(), body.angular_velocity()];
        vectors.map(<[Real; 3]>::from).concat()
    });
    numbers.map(|number| (number + 0.0).to_bits()).collect()
}

/// Checks that a world's next steps have the same bits when it is saved, and opened with other threads and lanes.
pub(crate) fn assert_goes_on_alike(world: &mut World, steps: usize) -> Outcome {
    let saved = world.save()?;
    run(world, steps);
    for (level, threads) in carom::SimdLevel::available().zip([3, 2, 1].into_iter().cycle()) {
        let mut other = World::builder().threads(threads).simd(level).load(&saved).build()?;
        run(&mut other, steps);
        assert!(state_bits(&other) == state_bits(world), "{level} on {threads} threads");
    }
    Ok(())
}

/// A flat square of triangles at y = 0.
pub(crate) fn flat_mesh(cells: u32, size: Real) -> TriangleMesh {
    let side = cells + 1;
    let coordinate = |index: u32| size * (index as Real - 0.5 * cells as Real);
    let vertices = (0..side * side).map(|at| [coordinate(at / side), 0.0, coordinate(at % side)]);
    let firsts = (0..side * cells).filter(|at| at % side != cells);
    TriangleMesh::new(vertices, firsts.flat_map(|at| [[at, at + 1, at + side], [at + side, at + 1, at + side + 1]]))
        .unwrap()
}

/// A closed mesh: an outline in the xy plane, counter-clockwise and cut into these triangles, drawn out along z.
pub(crate) fn prism(outline: &[[Real; 2]], cap: &[[u32; 3]], half_depth: Real) -> TriangleMesh {
    let count = outline.len() as u32;
    let vertices = [half_depth, -half_depth].into_iter().flat_map(|z| outline.iter().map(move |&[x, y]| [x, y, z]));
    let caps = cap.iter().flat_map(|&[a, b, c]| [[a, b, c], [count + a, count + c, count + b]]);
    let sides =
        (0..count).map(|a| (a, (a + 1) % count)).flat_map(|(a, b)| [[a, count + a, b], [b, count + a, count + b]]);
    TriangleMesh::new(vertices, caps.chain(sides)).unwrap()
}

/// A trough 2 m wide, 1 m high and 1 m long, with walls and a bottom 0.2 m thick. It stands on y = 0.
pub(crate) fn trough() -> TriangleMesh {
    let outline = [[-1.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.8, 1.0], [0.8, 0.2], [-0.8, 0.2], [-0.8, 1.0], [-1.0, 1.0]];
    prism(&outline, &[[0, 1, 4], [0, 4, 5], [1, 2, 3], [1, 3, 4], [0, 5, 6], [0, 6, 7]], 0.5)
}

/// One of each solid, with a name and the height of its origin at rest.
pub(crate) fn solids() -> Vec<(&'static str, Shape, Real)> {
    let on_its_side = rotation_about(Vec3::z() * std::f32::consts::FRAC_PI_2);
    let frustum = (0..8)
        .map(|at| [[0.3, 0.0, 0.3], [0.2, 0.2, 0.2]][at / 4])
        .zip([[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].repeat(2));
    let frustum = ConvexHull::new(frustum.map(|([x, y, z], [u, v])| [x * u, y, z * v])).unwrap();
    let wedge = prism(&[[-0.3, 0.0], [0.3, 0.0], [0.0, 0.2]], &[[0, 1, 2]], 0.2);
    vec![
        ("sphere", Shape::sphere(0.2), 0.2),
        ("box", Shape::cuboid([0.3, 0.1, 0.2]), 0.1),
        ("capsule", Shape::capsule(0.1, 0.3).rotation(on_its_side), 0.1),
        ("standing cylinder", Shape::cylinder(0.25, 0.15), 0.15),
        ("lying cylinder", Shape::cylinder(0.2, 0.3).rotation(on_its_side), 0.2),
        ("hull", Shape::new(frustum), 0.0),
        ("convex mesh", Shape::new(Geometry::Mesh(wedge)), 0.0),
        ("cone", Shape::cone(0.25, 0.15), 0.15),
        ("tapered cylinder", Shape::tapered_cylinder(0.2, 0.25, 0.1), 0.1),
        ("rounded box", Shape::rounded_cuboid([0.3, 0.1, 0.2], 0.04), 0.1),
        ("rounded cylinder", Shape::rounded_cylinder(0.25, 0.15, 0.05), 0.15),
    ]
}

/// A number or a vector that can be near another.
pub(crate) trait Measured: std::fmt::Debug + Copy {
    type Expected;

    fn distance(self, expected: Self::Expected) -> Real;
}

impl Measured for Real {
    type Expected = Real;

    fn distance(self, expected: Real) -> Real {
        (self - expected).abs()
    }
}

impl Measured for Vec3 {
    type Expected = [Real; 3];

    fn distance(self, expected: [Real; 3]) -> Real {
        (self - Vec3::from(expected)).norm()
    }
}

#[track_caller]
pub(crate) fn assert_near<T: Measured<Expected: std::fmt::Debug + Copy>>(
    actual: T,
    expected: T::Expected,
    within: Real,
) {
    assert!(actual.distance(expected) <= within, "{actual:?} is not within {within} of {expected:?}");
}

/// Runs something with a subscriber of this thread's own.
pub(crate) fn under<T>(subscriber: impl tracing::Subscriber + Send + Sync, work: impl FnOnce() -> T) -> T {
    // While only one subscriber is alive, `tracing` lets other tests' threads decide which spans and events exist.
    static SECOND: std::sync::LazyLock<tracing::Dispatch> =
        std::sync::LazyLock::new(|| tracing_subscriber::registry().into());
    std::sync::LazyLock::force(&SECOND);
    tracing::subscriber::with_default(subscriber, work)
}

/// A NaN counts as the greatest.
pub(crate) fn greatest(values: impl IntoIterator<Item = Real>) -> Real {
    values.into_iter().map(|value| if value.is_nan() { Real::INFINITY } else { value }).max_by(Real::total_cmp).unwrap()
}

/// Of the dynamic bodies, kinetic and potential together, in joules.
pub(crate) fn energy(world: &World) -> Real {
    world.bodies().map(|body| energy_of(world, body)).sum()
}

pub(crate) fn energy_of(world: &World, body: carom::BodyRef<'_>) -> Real {
    let Some(properties) = body.mass_properties() else { return 0.0 };
    let (spin, pull) = (body.rotation().inverse() * body.angular_velocity(), world.gravity() * body.gravity_scale());
    let per_kg = 0.5 * body.linear_velocity().norm_squared() - pull.dot(&body.centre_of_mass());
    properties.mass() * per_kg + 0.5 * spin.dot(&(properties.inertia() * spin))
}

/// The energy of a body that nothing holds up. Its velocity is half a substep behind its position, and this is what flight
/// and an elastic bounce conserve.
pub(crate) fn energy_in_flight(world: &World, body: carom::BodyRef<'_>) -> Real {
    let lag = world.gravity() * (body.gravity_scale() * 0.5 * DT / world.substeps() as Real);
    energy_of(world, body) + body.mass().unwrap_or(0.0) * lag.dot(&body.linear_velocity())
}

/// The speed of the fastest body's centre.
pub(crate) fn top_speed(world: &World) -> Real {
    greatest(world.bodies().map(|body| body.linear_velocity().norm()))
}

/// The distance between a joint's two frames.
pub(crate) fn joint_gap(world: &World, id: JointId) -> Real {
    let [first, second] = world.joint(id).unwrap().frames();
    (first.translation.vector - second.translation.vector).norm()
}

/// Each part is from −1 to 1.
pub(crate) fn random_vector(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::from_fn(|_, _| 2.0 * random.f32() - 1.0)
}

/// Boxes that tumble onto the origin, and report all that they touch.
pub(crate) fn add_pile(world: &mut World, count: usize, centre: [Real; 3]) -> Vec<BodyId> {
    let mut random = fastrand::Rng::with_seed(14);
    let asks = PairFlags::NOTIFY_TOUCH_FOUND | PairFlags::NOTIFY_TOUCH_PERSISTS | PairFlags::NOTIFY_TOUCH_LOST;
    let shape = Shape::cuboid([0.2; 3]).notify(asks | PairFlags::NOTIFY_CONTACT_POINTS);
    let add = |at: usize| {
        let place = Vec3::new((at % 2) as Real, 1.0 + (at / 4) as Real, (at / 2 % 2) as Real) * 0.7;
        let body =
            Body::dynamic().position(place + Vec3::from(centre)).angular_velocity(random_vector(&mut random) * 3.0);
        world.add_body(body.shape(shape.clone())).unwrap()
    };
    (0..count).map(add).collect()
}

/// All that a user can tell a moment of a world by.
#[derive(Debug, PartialEq)]
pub(crate) struct Moment {
    bodies: Vec<(BodyId, bool, Vec<ShapeId>)>,
    joints: Vec<JointId>,
    states: Vec<u32>,
    events: Vec<u8>,
    hash: u64,
}

impl Moment {
    pub(crate) fn of(world: &World) -> Self {
        Self {
            bodies: world.bodies().map(|body| (body.id(), body.is_sleeping(), body.shapes().collect())).collect(),
            joints: world.joints().map(|joint| joint.id()).collect(),
            states: state_bits(world),
            events: world.events().to_bytes(),
            hash: world.state_hash(),
        }
    }

    pub(crate) fn after_a_step(world: &mut World) -> Self {
        world.step(DT).unwrap();
        Self::of(world)
    }
}
