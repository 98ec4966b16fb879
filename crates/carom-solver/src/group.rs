//! One step of one group of islands, from loading its bodies to storing its impulses.

use bytemuck::Zeroable;
use carom_core::manifold::{Link, Manifold};
use carom_core::{Placement, Velocity};
use carom_math::Real;
use carom_simd::{LANES, Lanes};
use carom_tasks::{Executor, Split, for_each, reserve_total};

use crate::body::{self, Constants, Mobility, Outcome, Pack};
use crate::contact::{self, Batch, RowLoan};
use crate::plan::{Group, Plan};
use crate::settings::Step;
use crate::sharing::Loan;
use crate::{Force, Mass};

/// Batches in a block of a sweep: about a microsecond of work.
const BATCH_GRAIN: usize = 8;
/// Packs of bodies in a block, when they are loaded or finished.
const PACK_GRAIN: usize = 16;
/// Packs of bodies in a block, when they are integrated.
const INTEGRATION_GRAIN: usize = 64;

/// What every group reads.
pub(crate) struct Inputs<'a> {
    pub(crate) step: &'a Step,
    pub(crate) placements: &'a [Placement],
    pub(crate) velocities: &'a [Velocity],
    pub(crate) masses: &'a [Mass],
    pub(crate) forces: &'a [Force],
    pub(crate) links: &'a [Link],
}

/// The rows of one group. See [`crate::body`] for what they hold.
#[derive(Debug, Default)]
pub(crate) struct Workspace {
    velocity: Vec<Pack>,
    travel: Vec<Pack>,
    carried: Vec<Pack>,
    constants: Vec<Constants>,
    mobility: Vec<[Mobility; LANES]>,
    batches: Vec<Batch>,
}

impl Workspace {
    /// Any worker may be given any group. Memory that is reserved and never written is not resident.
    pub(crate) fn reserve(&mut self, packs: usize, batches: usize) {
        [&mut self.velocity, &mut self.travel, &mut self.carried]
            .into_iter()
            .for_each(|rows| reserve_total(rows, packs));
        reserve_total(&mut self.constants, packs);
        reserve_total(&mut self.mobility, packs);
        reserve_total(&mut self.batches, batches);
    }
}

/// The first `count` items, whatever they held before.
fn room<T: Zeroable + Copy>(list: &mut Vec<T>, count: usize) -> &mut [T] {
    if list.len() < count {
        list.resize(count, T::zeroed());
    }
    &mut list[..count]
}

/// Consecutive groups, with their own manifolds and outcomes.
pub(crate) struct Groups<'a> {
    plan: &'a Plan,
    groups: &'a [Group],
    manifolds: Loan<'a, Manifold, LANES>,
    outcomes: &'a mut [[Outcome; LANES]],
}

impl Split for Groups<'_> {
    fn size(&self) -> usize {
        self.groups.len()
    }

    fn cut(self, count: usize) -> (Self, Self) {
        let (front, back) = self.groups.split_at(count);
        let manifolds = self.manifolds.cut(front.iter().map(|group| group.batches.len()).sum());
        let outcomes = self.outcomes.split_at_mut(front.iter().map(|group| group.packs.len()).sum());
        (
            Self { plan: self.plan, groups: front, manifolds: manifolds.0, outcomes: outcomes.0 },
            Self { plan: self.plan, groups: back, manifolds: manifolds.1, outcomes: outcomes.1 },
        )
    }
}

impl<'a> Groups<'a> {
    pub(crate) fn new(plan: &'a Plan, manifolds: &'a mut [Manifold], outcomes: &'a mut [[Outcome; LANES]]) -> Self {
        Self { plan, groups: &plan.groups, manifolds: plan.manifolds.lend(0, manifolds), outcomes }
    }

    pub(crate) fn large_and_small(self) -> (Self, Self) {
        self.cut(1)
    }

    pub(crate) fn solve(mut self, executor: &dyn Executor, inputs: &Inputs<'_>, workspace: &mut Workspace) {
        while !self.groups.is_empty() {
            let (first, rest) = self.cut(1);
            first.solve_one(executor, inputs, workspace);
            self = rest;
        }
    }

    fn solve_one(self, executor: &dyn Executor, inputs: &Inputs<'_>, workspace: &mut Workspace) {
        let Self { plan, groups, mut manifolds, outcomes } = self;
        let (group, step) = (&groups[0], inputs.step);
        let bodies = &plan.bodies[group.packs.clone()];
        let [velocity, travel, carried] = [&mut workspace.velocity, &mut workspace.travel, &mut workspace.carried]
            .map(|rows| room(rows, bodies.len()));
        let constants = room(&mut workspace.constants, bodies.len());
        let mobility = room(&mut workspace.mobility, bodies.len());
        let mut stages = Stages { executor, plan, group, batches: room(&mut workspace.batches, group.batches.len()) };

        let rows = ((&mut *velocity, &mut *travel, &mut *carried), &mut *constants, &mut *mobility);
        for_each(
            executor,
            (bodies, rows),
            PACK_GRAIN,
            |_, (bodies, ((velocity, travel, carried), constants, mobility))| {
                body::load(inputs, bodies, velocity, constants, mobility);
                travel.fill([Lanes::ZERO; LANES]);
                carried.fill([Lanes::ZERO; LANES]);
            },
        );
        for (stage, batches) in stages.ranges() {
            let warm_start = plan.rows.lend(stage, carried.as_flattened_mut());
            let work = (&mut stages.batches[batches.clone()], manifolds.part(batches), warm_start);
            for_each(executor, work, BATCH_GRAIN / 2, |_, (batches, manifolds, warm_start)| {
                contact::prepare(
                    inputs,
                    velocity.as_flattened(),
                    mobility.as_flattened(),
                    batches,
                    manifolds,
                    warm_start,
                );
            });
        }

        let may_bounce = stages.batches.iter().any(Batch::bounces);
        for substep in 0..step.settings.substeps {
            let rows = (&mut *velocity, &mut *carried, &*constants);
            for_each(executor, rows, INTEGRATION_GRAIN, |_, (velocity, carried, constants)| {
                body::accelerate(step, substep == 0, velocity, carried, constants);
            });
            stages.sweep(velocity, |batches, rows| contact::push(step, batches, rows));
            for_each(executor, (&mut *travel, &*velocity), INTEGRATION_GRAIN, |_, (travel, velocity)| {
                body::advance(step, travel, velocity);
            });
            let elapsed = (substep + 1) as Real * step.h;
            stages.sweep(velocity, |batches, rows| contact::relax(step, elapsed, travel.as_flattened(), batches, rows));
            if may_bounce {
                stages.bounce(step, velocity, carried);
            }
        }

        for_each(executor, (&*stages.batches, manifolds), BATCH_GRAIN, |_, (batches, manifolds)| {
            contact::store(step, batches, manifolds);
        });
        let rows = (&*velocity, &*travel, &*mobility);
        for_each(
            executor,
            (bodies, rows, outcomes),
            PACK_GRAIN,
            |_, (bodies, (velocity, travel, mobility), outcomes)| {
                body::finish(inputs, bodies, velocity, travel, mobility, outcomes);
            },
        );
    }
}

/// A group's batches, colour by colour.
struct Stages<'a> {
    executor: &'a dyn Executor,
    plan: &'a Plan,
    group: &'a Group,
    batches: &'a mut [Batch],
}

impl<'a> Stages<'a> {
    fn ranges(&self) -> impl Iterator<Item = (usize, std::ops::Range<usize>)> + use<'a> {
        let (plan, first) = (self.plan, self.group.batches.start);
        self.group.stages.clone().map(move |stage| {
            let run = plan.rows.run(stage);
            (stage, run.start - first..run.end - first)
        })
    }

    fn sweep(&mut self, velocity: &mut [Pack], kernel: impl Fn(&mut [Batch], RowLoan<'_>) + Sync) {
        for (stage, batches) in self.ranges() {
            let work = (&mut self.batches[batches], self.plan.rows.lend(stage, velocity.as_flattened_mut()));
            for_each(self.executor, work, BATCH_GRAIN, |_, (batches, rows)| kernel(batches, rows));
        }
    }

    fn bounce(&mut self, step: &Step, velocity: &mut [Pack], carried: &mut [Pack]) {
        for (stage, batches) in self.ranges() {
            let [velocity, carried] =
                [&mut *velocity, &mut *carried].map(|rows| self.plan.rows.lend(stage, rows.as_flattened_mut()));
            for_each(
                self.executor,
                (&mut self.batches[batches], velocity, carried),
                BATCH_GRAIN,
                |_, (batches, velocity, carried)| {
                    contact::bounce(step, batches, velocity, carried);
                },
            );
        }
    }
}
