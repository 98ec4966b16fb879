//! A step allocates only when one of the counts that it reports passes its earlier peak.
#![expect(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};

use carom::StepSummary;
use carom::prelude::*;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: Every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        // SAFETY: The caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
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

fn counts(StepSummary { collision, solver, .. }: &StepSummary) -> [usize; 11] {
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
    ]
}

#[test]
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
