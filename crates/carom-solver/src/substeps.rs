//! The substep loop of one group of islands, from loading its bodies to storing its impulses.

use std::ops::Range;
use std::sync::Mutex;

use carom_core::manifold::Manifold;
use carom_math::Real;
use carom_simd::{Isa, LANES, Lanes, Narrow, SimdLevel, Sixteen, Token, Widest, narrow};
use carom_tasks::{Executor, PerWorker, Serial, Split, for_each, reserve_total};

use crate::body::{self, FreeMotion, InverseMass, Pack, SolvedBody};
use crate::contact::{ContactPasses, ContactScratch};
use crate::direct::jobs::{Regions, lock};
use crate::direct::region::Region;
use crate::inputs::Inputs;
use crate::joint::{Joint, JointPasses, JointScratch};
use crate::schedule::batching::Schedule;
use crate::schedule::capacity::{Capacity, scratch_slice};
use crate::schedule::disjoint::DisjointSlice;
use crate::schedule::partition::FIRST_ROW;
use crate::tuning::WARM_START_LIFE;

/// Packs of bodies in a block, when they are loaded or finished.
const PACK_GRAIN: usize = 16;
/// Packs of bodies in a block, when they are integrated.
const INTEGRATION_GRAIN: usize = 64;
/// With fewer manifolds and joints, few colours have more than eight, and wider batches would only take longer.
const MIN_EDGES_FOR_SIXTEEN: usize = 48;

/// The rows of one group. See [`crate::body`] for what they hold.
#[derive(Debug)]
struct Workspace<S: Isa> {
    velocity: Vec<Pack>,
    delta_pose: Vec<Pack>,
    warm_start: Vec<Pack>,
    free_motion: Vec<FreeMotion>,
    inverse_masses: Vec<[InverseMass; LANES]>,
    contacts: ContactScratch<S>,
    joints: JointScratch<S>,
}

impl<S: Isa> Default for Workspace<S> {
    fn default() -> Self {
        let (velocity, delta_pose, warm_start, free_motion, inverse_masses, contacts, joints) = Default::default();
        Self { velocity, delta_pose, warm_start, free_motion, inverse_masses, contacts, joints }
    }
}

impl<S: Isa> Workspace<S> {
    fn reserve(&mut self, capacity @ Capacity { packs, .. }: Capacity) {
        for rows in [&mut self.velocity, &mut self.delta_pose, &mut self.warm_start] {
            reserve_total(rows, packs);
        }
        reserve_total(&mut self.free_motion, packs);
        reserve_total(&mut self.inverse_masses, packs);
        self.contacts.reserve(capacity.contact_batches);
        self.joints.reserve(capacity);
    }
}

/// Each thread's memory, for each instruction set.
#[derive(Debug, Default)]
pub(crate) struct Workspaces {
    baseline: PerWorker<Workspace<Narrow>>,
    widest: PerWorker<Workspace<Widest>>,
    sixteen: PerWorker<Workspace<Sixteen>>,
    has_had_many: bool,
}

impl Workspaces {
    /// Chooses how many lanes the batches have, in a step with this many edges. They keep sixteen once those have paid, since
    /// going back would need more memory.
    pub(crate) fn choose_lanes(&mut self, level: SimdLevel, edges: usize) -> usize {
        self.has_had_many |= edges >= MIN_EDGES_FOR_SIXTEEN;
        match (self.sixteen(level), level.token()) {
            (Some(_), _) => Sixteen::LANES,
            (_, Token::Widest(_)) => LANES,
            (_, Token::Baseline(_)) => Narrow::LANES,
        }
    }

    fn sixteen(&self, level: SimdLevel) -> Option<Sixteen> {
        level.sixteen().filter(|_| self.has_had_many)
    }

    /// Takes every group through the step.
    pub(crate) fn solve(
        &mut self,
        executor: &dyn Executor,
        inputs: &Inputs<'_>,
        regions: &Regions,
        results: Results<'_>,
    ) {
        let level = inputs.step.settings.simd;
        match (self.sixteen(level), level.token()) {
            (Some(simd), _) => solve_groups(simd, &mut self.sixteen, (executor, inputs, regions), results),
            (_, Token::Widest(simd)) => solve_groups(simd, &mut self.widest, (executor, inputs, regions), results),
            (_, Token::Baseline(_)) => solve_groups(narrow(), &mut self.baseline, (executor, inputs, regions), results),
        }
    }
}

/// What the groups write.
pub(crate) type Results<'a> = (&'a mut [Manifold], &'a mut [Joint], &'a mut [[SolvedBody; LANES]]);

fn solve_groups<S: Isa>(
    simd: S,
    workspaces: &mut PerWorker<Workspace<S>>,
    (executor, inputs, regions): (&dyn Executor, &Inputs<'_>, &Regions),
    (manifolds, joints, solved_bodies): Results<'_>,
) {
    workspaces.grow_for(executor);
    let capacities = Capacity::of(inputs.partition, inputs.contacts, inputs.joints);
    workspaces.iter_mut().enumerate().for_each(|(worker, workspace)| workspace.reserve(capacities[worker.min(1)]));
    if inputs.partition.groups.iter().any(|group| group.is_large && group.rows() > 0) {
        Groups::new(simd, inputs, regions, manifolds, joints, solved_bodies)
            .solve_large(executor, workspaces.get_mut(0));
    }
    let groups = Groups::new(simd, inputs, regions, manifolds, joints, solved_bodies).cut(1).1;
    for_each(executor, groups, 1, |worker, groups| groups.solve_small(&mut workspaces.get(worker)));
}

/// Consecutive groups, with their own manifolds, joints and results.
struct Groups<'a, S> {
    simd: S,
    inputs: &'a Inputs<'a>,
    regions: &'a Regions,
    groups: Range<usize>,
    manifolds: DisjointSlice<'a, Manifold, S>,
    joints: DisjointSlice<'a, Joint, S>,
    solved_bodies: &'a mut [[SolvedBody; LANES]],
}

impl<S: Isa> Split for Groups<'_, S> {
    fn size(&self) -> usize {
        self.groups.len()
    }

    fn cut(self, count: usize) -> (Self, Self) {
        let (simd, inputs, regions, (front, back)) = (self.simd, self.inputs, self.regions, self.groups.cut(count));
        let batches = |schedule: &Schedule| schedule.spans[front.clone()].iter().map(|span| span.batches.len()).sum();
        let (manifolds, joints) =
            (self.manifolds.cut(batches(inputs.contacts)), self.joints.cut(batches(inputs.joints)));
        let solved_bodies = self
            .solved_bodies
            .split_at_mut(inputs.partition.groups[front.clone()].iter().map(|group| group.packs.len()).sum());
        (
            Self {
                simd,
                inputs,
                regions,
                groups: front,
                manifolds: manifolds.0,
                joints: joints.0,
                solved_bodies: solved_bodies.0,
            },
            Self {
                simd,
                inputs,
                regions,
                groups: back,
                manifolds: manifolds.1,
                joints: joints.1,
                solved_bodies: solved_bodies.1,
            },
        )
    }
}

impl<'a, S: Isa> Groups<'a, S> {
    fn new(
        simd: S,
        inputs: &'a Inputs<'a>,
        regions: &'a Regions,
        manifolds: &'a mut [Manifold],
        joints: &'a mut [Joint],
        solved_bodies: &'a mut [[SolvedBody; LANES]],
    ) -> Self {
        let (manifolds, joints) = (inputs.contacts.items.borrow(manifolds), inputs.joints.items.borrow(joints));
        Self { simd, inputs, regions, groups: 0..inputs.partition.groups.len(), manifolds, joints, solved_bodies }
    }

    /// Solves the groups that all threads share, one after another.
    fn solve_large(self, executor: &dyn Executor, workspace: &mut Workspace<S>) {
        self.each().filter(Self::is_large).for_each(|group| group.solve_one(executor, workspace));
    }

    /// Solves the others, on this thread.
    fn solve_small(self, workspace: &mut Workspace<S>) {
        self.each().filter(|group| !group.is_large()).for_each(|group| group.solve_one(&Serial, workspace));
    }

    fn each(self) -> impl Iterator<Item = Self> {
        let mut rest = Some(self);
        std::iter::from_fn(move || {
            let (first, others) = rest.take().filter(|rest| !rest.groups.is_empty())?.cut(1);
            rest = Some(others);
            Some(first)
        })
    }

    fn is_large(&self) -> bool {
        self.inputs.partition.groups[self.groups.start].is_large
    }

    fn solve_one(self, executor: &dyn Executor, workspace: &mut Workspace<S>) {
        let group = self.groups.start;
        let step = &self.inputs.step_of(group);
        let inputs = &Inputs { step, ..*self.inputs };
        let bodies = &inputs.partition.bodies[inputs.partition.groups[group].packs.clone()];
        let regions = self.regions.of_group(group);
        let has_edges = [inputs.contacts, inputs.joints].iter().any(|own| !own.spans[group].batches.is_empty());
        if !has_edges && regions.is_empty() {
            let rows = (bodies, self.solved_bodies);
            return for_each(executor, rows, PACK_GRAIN, |_, (bodies, solved)| body::fly(inputs, bodies, solved));
        }
        let own = FIRST_ROW / LANES..FIRST_ROW / LANES + bodies.len();
        let packs = inputs.contacts.hubs(group).last().map_or(own.end, |hub| hub.end().div_ceil(LANES));
        let [velocity, delta_pose, warm_start] =
            [&mut workspace.velocity, &mut workspace.delta_pose, &mut workspace.warm_start]
                .map(|rows| scratch_slice(rows, packs));
        let free_motion = scratch_slice(&mut workspace.free_motion, bodies.len());
        let inverse_masses = scratch_slice(&mut workspace.inverse_masses, packs);
        let mut contacts =
            ContactPasses::new(self.simd, executor, inputs, group, &mut workspace.contacts, self.manifolds);
        let mut joints = JointPasses::new(self.simd, executor, inputs, group, &mut workspace.joints, self.joints);

        let rows = (
            bodies,
            (&mut velocity[own.clone()], &mut delta_pose[own.clone()], &mut warm_start[own.clone()]),
            &mut *free_motion,
            &mut inverse_masses[own.clone()],
        );
        for_each(
            executor,
            rows,
            PACK_GRAIN,
            |_, (bodies, (velocity, delta_pose, warm_start), free_motion, inverse_masses)| {
                body::load(inputs, bodies, velocity, free_motion, inverse_masses);
                delta_pose.fill([Lanes::ZERO; LANES]);
                warm_start.fill([Lanes::ZERO; LANES]);
            },
        );
        regions
            .iter()
            .for_each(|region| lock(region).prepare(inverse_masses.as_flattened(), warm_start.as_flattened_mut()));
        joints.prepare(inverse_masses.as_flattened(), warm_start);
        contacts.prepare(velocity.as_flattened_mut(), inverse_masses.as_flattened_mut(), warm_start);

        // Each constraint disturbs those solved before it. An overlap is worse than a gap in a joint, so contacts go last.
        for substep in 0..step.settings.substeps {
            let is_summed = substep.is_multiple_of(WARM_START_LIFE);
            if is_summed && substep > 0 {
                warm_start[own.clone()].fill([Lanes::ZERO; LANES]);
                regions.iter().for_each(|region| lock(region).add_warm_start(warm_start.as_flattened_mut()));
                joints.add_warm_start(warm_start);
                contacts.add_warm_start(warm_start);
            }
            let rows = (&mut velocity[own.clone()], &mut warm_start[own.clone()], &*free_motion);
            for_each(executor, rows, INTEGRATION_GRAIN, move |_, (velocity, warm_start, free_motion)| {
                body::integrate_velocities(step, is_summed, velocity, warm_start, free_motion);
            });
            contacts.record_approach(warm_start);
            joints.solve(velocity);
            contacts.solve(velocity);
            pass_over_regions(executor, regions, velocity, |region, velocity| region.solve(step, velocity));
            for_each(
                executor,
                (&mut delta_pose[own.clone()], &velocity[own.clone()]),
                INTEGRATION_GRAIN,
                move |_, (delta_pose, velocity)| {
                    body::integrate_positions(step, delta_pose, velocity);
                },
            );
            let elapsed = (substep + 1) as Real * step.h;
            joints.relax(elapsed, delta_pose.as_flattened(), velocity, warm_start);
            contacts.relax(elapsed, delta_pose.as_flattened_mut(), velocity);
            contacts.bounce(velocity, warm_start);
            let is_last = substep + 1 == step.settings.substeps;
            pass_over_regions(executor, regions, velocity, |region, velocity| region.relax(step, is_last, velocity));
        }

        joints.store();
        contacts.store();
        let rows =
            (bodies, (&velocity[own.clone()], &delta_pose[own.clone()], &inverse_masses[own]), self.solved_bodies);
        for_each(executor, rows, PACK_GRAIN, |_, (bodies, (velocity, delta_pose, inverse_masses), solved_bodies)| {
            body::finish(inputs, bodies, velocity, delta_pose, inverse_masses, solved_bodies);
        });
    }
}

/// No two regions share a body, so they are solved side by side, and then their results are written.
fn pass_over_regions(
    executor: &dyn Executor,
    regions: &[Mutex<Region>],
    velocity: &mut [Pack],
    pass: impl Fn(&mut Region, &[Lanes]) + Sync,
) {
    for_each(executor, regions, 1, |_, regions| {
        regions.iter().for_each(|region| pass(&mut lock(region), velocity.as_flattened()))
    });
    regions.iter().for_each(|region| lock(region).write(velocity.as_flattened_mut()));
}
