//! One group's contacts, colour by colour.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use carom_core::manifold::Manifold;
use carom_math::Real;
use carom_simd::{Isa, Lanes};
use carom_tasks::{Executor, for_each};

use super::batch::{Batches, ContactScratch};
use super::{prepare, restitution, solve, store};
use crate::body::{InverseMass, Pack};
use crate::inputs::Inputs;
use crate::schedule::batching::Schedule;
use crate::schedule::disjoint::{BodyRows, DisjointSlice};

/// Manifolds in a block of a pass: about a microsecond of work.
const GRAIN: usize = 32;

pub(crate) struct ContactPasses<'a, S: Isa> {
    simd: S,
    executor: &'a dyn Executor,
    inputs: &'a Inputs<'a>,
    group: usize,
    batches: Batches<'a, S>,
    manifolds: DisjointSlice<'a, Manifold, S>,
    may_bounce: bool,
}

impl<'a, S: Isa> ContactPasses<'a, S> {
    const GRAIN: usize = GRAIN / S::LANES;

    pub(crate) fn new(
        simd: S,
        executor: &'a dyn Executor,
        inputs: &'a Inputs<'a>,
        group: usize,
        scratch: &'a mut ContactScratch<S>,
        manifolds: DisjointSlice<'a, Manifold, S>,
    ) -> Self {
        let batches = scratch.lay_out(inputs.contacts.row_layout(group));
        Self { simd, executor, inputs, group, batches, manifolds, may_bounce: false }
    }

    pub(crate) fn prepare(
        &mut self,
        velocity: &mut [Lanes],
        inverse_masses: &mut [InverseMass],
        warm_start: &mut [Pack],
    ) {
        let (simd, inputs, may_bounce) = (self.simd, self.inputs, &AtomicBool::new(false));
        for hub in inputs.contacts.hubs(self.group) {
            hub.split_mass(inverse_masses);
            hub.spread(velocity);
        }
        let (velocity, inverse_masses) = (&*velocity, &*inverse_masses);
        for_runs(inputs.contacts, self.group, [warm_start], |batches, [warm_start]| {
            let work = (self.batches.part(batches.clone()), self.manifolds.part(batches), warm_start);
            for_each(self.executor, work, Self::GRAIN / 2, move |_, (batches, manifolds, warm_start)| {
                if prepare::prepare(simd, inputs, velocity, inverse_masses, batches, manifolds, warm_start) {
                    may_bounce.store(true, Ordering::Relaxed);
                }
            });
        });
        self.may_bounce = may_bounce.load(Ordering::Relaxed);
    }

    pub(crate) fn record_approach(&mut self, free: &mut [Pack]) {
        let simd = self.simd;
        if self.may_bounce {
            self.pass(free, move |batches, rows| restitution::record_approach(simd, batches, rows));
        }
    }

    pub(crate) fn add_warm_start(&mut self, warm_start: &mut [Pack]) {
        let simd = self.simd;
        self.pass(warm_start, move |batches, rows| solve::warm_start(simd, batches, rows));
    }

    pub(crate) fn solve(&mut self, velocity: &mut [Pack]) {
        let (simd, step) = (self.simd, self.inputs.step);
        self.pass(velocity, move |batches, rows| solve::solve(simd, step, batches, rows));
    }

    pub(crate) fn relax(&mut self, elapsed: Real, delta_pose: &mut [Lanes], velocity: &mut [Pack]) {
        let (simd, step) = (self.simd, self.inputs.step);
        self.inputs.contacts.hubs(self.group).iter().for_each(|hub| hub.spread(delta_pose));
        let delta_pose = &*delta_pose;
        self.pass(velocity, move |batches, rows| solve::relax(simd, step, elapsed, delta_pose, batches, rows));
    }

    pub(crate) fn bounce(&mut self, velocity: &mut [Pack], warm_start: &mut [Pack]) {
        let (simd, Inputs { step, contacts, .. }) = (self.simd, *self.inputs);
        if self.may_bounce {
            for_runs(contacts, self.group, [velocity, warm_start], |batches, [velocity, warm_start]| {
                let work = (self.batches.part(batches), velocity, warm_start);
                for_each(self.executor, work, Self::GRAIN, move |_, (batches, velocity, warm_start)| {
                    restitution::bounce(simd, step, batches, velocity, warm_start);
                });
            });
        }
    }

    pub(crate) fn store(self) {
        let (simd, inputs) = (self.simd, self.inputs);
        for_each(self.executor, (self.batches, self.manifolds), Self::GRAIN, move |_, (batches, manifolds)| {
            store::store(simd, inputs, batches, manifolds);
        });
    }

    #[inline(always)]
    fn pass(&mut self, rows: &mut [Pack], kernel: impl Fn(Batches<'_, S>, BodyRows<'_, S>) + Copy + Sync) {
        for_runs(self.inputs.contacts, self.group, [rows], |batches, [rows]| {
            for_each(self.executor, (self.batches.part(batches), rows), Self::GRAIN, move |_, (batches, rows)| {
                kernel(batches, rows)
            });
        });
    }
}

/// Calls `visit` with each run's batches, and lends it their part of some lists of rows. The hubs' rows in those are spread to
/// their copies for the runs that act on copies.
#[inline(always)]
fn for_runs<S: Isa, const LISTS: usize>(
    schedule: &Schedule,
    group: usize,
    mut lists: [&mut [Pack]; LISTS],
    mut visit: impl FnMut(Range<usize>, [BodyRows<'_, S>; LISTS]),
) {
    let (hubs, on_copies) = (schedule.hubs(group), schedule.spans[group].runs_on_copies);
    for rows in &mut lists {
        hubs.iter().for_each(|hub| hub.spread(rows.as_flattened_mut()));
    }
    for (number, (run, batches)) in (1..).zip(schedule.runs(group)) {
        visit(batches, lists.each_mut().map(|rows| schedule.rows.borrow(run, rows.as_flattened_mut())));
        for rows in lists.iter_mut().filter(|_| number == on_copies) {
            hubs.iter().for_each(|hub| hub.merge(rows.as_flattened_mut()));
        }
    }
}
