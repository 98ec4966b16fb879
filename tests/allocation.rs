//! What steps, snapshots and small worlds allocate.
#![expect(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};

use carom::prelude::*;
use carom::{Batch, StepSummary};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
static BYTES_IN_USE: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: Every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        BYTES_IN_USE.fetch_add(layout.size(), Ordering::Relaxed);
        // SAFETY: The caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES_IN_USE.fetch_sub(layout.size(), Ordering::Relaxed);
        // SAFETY: The caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Every kind of solid, stirred by a paddle in a bowl of triangles, with some asleep on a shelf.
fn churning_pile(threads: usize) -> Result<World, carom::Error> {
    let mut world = World::builder().threads(threads).build()?;
    let heights = (0..21 * 21).map(|at| 0.12 * ((at / 21 - 10_i32).pow(2) + (at % 21 - 10).pow(2)) as Real);
    world.add_body(Body::fixed().shape(Shape::new(HeightField::new(heights, 21, [0.8; 2])?)))?;
    let paddle = Body::kinematic().position([0.0, 1.0, 0.0]).angular_velocity([0.0, 1.0, 0.0]);
    world.add_body(paddle.shape(Shape::cuboid([2.5, 1.0, 0.2])))?;
    let mut random = fastrand::Rng::with_seed(1);
    let rock = ConvexHull::new((0..20).map(|_| Vec3::from_fn(|_, _| 0.6 * random.f32() - 0.3)))?;
    let shapes = [
        Shape::sphere(0.25),
        Shape::cuboid([0.2; 3]),
        Shape::capsule(0.15, 0.2),
        Shape::cylinder(0.2, 0.2),
        Shape::new(rock),
    ];
    for at in 0..600 {
        let position = [0.7 * (at % 8) as Real - 2.5, 3.0 + 0.7 * (at / 64) as Real, 0.7 * (at / 8 % 8) as Real - 2.5];
        world.add_body(Body::dynamic().position(position).shape(shapes[at % 5].clone()))?;
    }
    world.add_body(Body::fixed().position([30.0, 0.0, 0.0]).shape(Shape::cuboid([1.0; 3])))?;
    world.add_body(Body::dynamic().position([30.0, 9.0, 0.0]).shape(Shape::cuboid([0.5; 3])))?;
    Ok(world)
}

fn counts(StepSummary { collision, solver, ccd, .. }: &StepSummary) -> [usize; 12] {
    [
        collision.moved_boxes,
        collision.new_pairs,
        collision.parted_pairs,
        collision.pairs,
        collision.changed_pairs,
        collision.rebuilt_manifolds,
        collision.manifolds,
        collision.mesh_scratch,
        solver.stages,
        solver.batches,
        solver.uncoloured,
        ccd.bodies,
    ]
}

/// They run in turn, since the counts are the whole process's.
#[test]
fn memory_is_used_as_promised() -> Result<(), carom::Error> {
    a_churning_pile_allocates_only_at_a_new_peak();
    a_snapshot_into_a_used_buffer_allocates_nothing()?;
    a_control_loop_allocates_nothing()?;
    a_large_mesh_adds_nothing_to_a_snapshot()?;
    one_more_pair_after_a_large_load_copies_no_table()?;
    a_world_of_ten_bodies_takes_under_100_kb()
}

/// Something, and the bytes that it holds.
fn weighed<T>(make: impl FnOnce() -> T) -> (T, usize) {
    let before = BYTES_IN_USE.load(Ordering::Relaxed);
    (make(), BYTES_IN_USE.load(Ordering::Relaxed) - before)
}

fn boxes_on(ground: Shape, count: usize) -> Result<World, carom::Error> {
    let mut world = World::builder().sleep(false).build()?;
    let mut last = world.add_body(Body::fixed().shape(ground))?;
    for level in 0..count {
        let shape = Shape::cuboid([0.2; 3]).notify(PairFlags::NOTIFY_TOUCH_PERSISTS | PairFlags::NOTIFY_CONTACT_POINTS);
        let position = [0.41 * (level % 3) as Real, 0.3 + 0.5 * (level / 3) as Real, 0.0];
        let body = world.add_body(Body::dynamic().position(position).ccd(true).shape(shape))?;
        if level % 2 == 1 {
            world.add_joint(Joint::revolute(last, body).limits(-1.0, 1.0))?;
        }
        last = body;
    }
    Ok(world)
}

fn a_snapshot_into_a_used_buffer_allocates_nothing() -> Result<(), carom::Error> {
    for start in [churning_pile(1)?, boxes_on(Shape::plane([0.0, 1.0, 0.0]), 30)?] {
        let (mut world, mut snapshot) = (start.clone(), start.snapshot()?);
        // The first time through, the buffer meets every peak.
        let mut allocations = [0; 2];
        for count in &mut allocations {
            world.clone_from(&start);
            for _ in 0..120 {
                world.step(1.0 / 60.0)?;
                let before = ALLOCATIONS.load(Ordering::Relaxed);
                world.snapshot_into(&mut snapshot)?;
                world.restore(&snapshot);
                std::hint::black_box(world.state_hash());
                *count += ALLOCATIONS.load(Ordering::Relaxed) - before;
            }
        }
        assert_eq!(allocations[1], 0);
    }
    Ok(())
}

fn a_control_loop_allocates_nothing() -> Result<(), carom::Error> {
    let robot = carom::scene::Robot::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/scenes/crawler.xml")).unwrap();
    let mut world = World::builder().gravity(robot.gravity()).build()?;
    let id = robot.add_to(&mut world).unwrap();
    let (start, mut dynamics) = (world.articulation(id)?.positions().to_vec(), world.articulation(id)?.dynamics());
    let (mut forces, mut snapshot, mut allocations) = ([0.0; 12], world.snapshot()?, 0);
    // The first episodes meet every peak.
    for _ in 0..3 {
        let before = ALLOCATIONS.load(Ordering::Relaxed);
        world.articulation_mut(id)?.reset(&start, &[0.0; 12])?;
        for step in 0..120 {
            dynamics.update(world.articulation(id)?);
            dynamics.gravity_forces(&mut forces)?;
            forces[..6].fill(0.0);
            world.articulation_mut(id)?.set_forces(&forces)?;
            world.articulation_mut(id)?.set_controls(&[f64::from(step / 20 % 2); 5])?;
            world.step(1.0 / 60.0)?;
            world.snapshot_into(&mut snapshot)?;
        }
        allocations = ALLOCATIONS.load(Ordering::Relaxed) - before;
    }
    assert_eq!(allocations, 0);
    Ok(())
}

/// Pitfall 14.
fn a_large_mesh_adds_nothing_to_a_snapshot() -> Result<(), carom::Error> {
    let bytes = |side: u32| {
        let vertices = (0..side * side).map(|at| [(at / side) as Real, 0.0, (at % side) as Real]);
        let triangles = (0..side * (side - 1)).filter(|at| at % side != side - 1).map(|at| [at, at + 1, at + side]);
        let world = boxes_on(Shape::new(TriangleMesh::new(vertices, triangles)?), 50)?;
        Ok::<_, carom::Error>(weighed(|| world.snapshot()).1)
    };
    assert_eq!(bytes(300)?, bytes(2)?);
    Ok(())
}

fn one_more_pair_after_a_large_load_copies_no_table() -> Result<(), carom::Error> {
    const LOAD: usize = 100_000;
    let mut world = World::new();
    world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0])))?;
    let resting =
        |at: usize| Body::dynamic().position([(at % 300) as Real, 0.25, (at / 300) as Real]).shape(Shape::sphere(0.25));
    (0..LOAD).try_for_each(|at| world.add_body(resting(at)).map(drop))?;
    while world.step(1.0 / 60.0)?.solver.bodies > 0 {}
    world.add_body(resting(LOAD))?;
    let (summary, bytes) = weighed(|| world.step(1.0 / 60.0));
    assert_eq!(summary?.collision.pairs, LOAD + 1);
    assert!(bytes < LOAD, "the step took {bytes} more bytes");
    Ok(())
}

fn a_world_of_ten_bodies_takes_under_100_kb() -> Result<(), carom::Error> {
    let (template, mut batch) = (boxes_on(Shape::plane([0.0, 1.0, 0.0]), 10)?, Batch::new(2)?);
    let (worlds, bytes) = weighed(|| {
        let mut worlds = vec![template.clone(); 64];
        (0..90).try_for_each(|_| batch.step(&mut worlds, 1.0 / 60.0)).map(|()| worlds)
    });
    assert!(bytes / worlds?.len() < 100_000, "64 worlds take {bytes} bytes");
    Ok(())
}

fn a_churning_pile_allocates_only_at_a_new_peak() {
    for threads in [1, 3] {
        let mut world = churning_pile(threads).unwrap();
        let mut peaks = counts(&StepSummary::default());
        let (mut steps_below_peak, mut churn) = (0, 0);
        for step in 0..500 {
            let before = ALLOCATIONS.load(Ordering::Relaxed);
            let summary = world.step(1.0 / 60.0).unwrap();
            let allocations = ALLOCATIONS.load(Ordering::Relaxed) - before;
            let earlier = peaks;
            peaks.iter_mut().zip(counts(&summary)).for_each(|(peak, count)| *peak = count.max(*peak));
            if peaks == earlier {
                assert_eq!(allocations, 0, "step {step} on {threads} threads: {summary:?}");
                (steps_below_peak, churn) = (steps_below_peak + 1, churn + summary.collision.new_pairs);
            }
        }
        assert!(steps_below_peak > 300 && churn > 10_000, "{steps_below_peak} steps, {churn} new pairs");
    }
}
