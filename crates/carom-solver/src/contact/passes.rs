//! One group's contacts, colour by colour.

use std::sync::atomic::{AtomicBool, Ordering};

use carom_core::manifold::Manifold;
use carom_math::Real;
use carom_simd::{LANES, Lanes};
use carom_tasks::{Executor, for_each};

use super::batch::{Batches, ContactScratch};
use super::{prepare, restitution, solve, store};
use crate::body::pair::BodyRows;
use crate::body::{InverseMass, Pack};
use crate::inputs::Inputs;
use crate::schedule::disjoint::DisjointSlice;

/// Batches in a block of a pass: about a microsecond of work.
const GRAIN: usize = 4;

pub(crate) struct ContactPasses<'a> {
    executor: &'a dyn Executor,
    inputs: &'a Inputs<'a>,
    group: usize,
    batches: Batches<'a>,
    manifolds: DisjointSlice<'a, Manifold, LANES>,
    may_bounce: bool,
}

impl<'a> ContactPasses<'a> {
    pub(crate) fn new(
        executor: &'a dyn Executor,
        inputs: &'a Inputs<'a>,
        group: usize,
        scratch: &'a mut ContactScratch,
        manifolds: DisjointSlice<'a, Manifold, LANES>,
    ) -> Self {
        let batches = scratch.lay_out(inputs.contacts.row_layout(group));
        Self { executor, inputs, group, batches, manifolds, may_bounce: false }
    }

    pub(crate) fn prepare(&mut self, velocity: &[Lanes], inverse_masses: &[InverseMass], warm_start: &mut [Pack]) {
        let (inputs, may_bounce) = (self.inputs, AtomicBool::new(false));
        for (run, batches) in inputs.contacts.runs(self.group) {
            let warm_start = inputs.contacts.rows.borrow(run, warm_start.as_flattened_mut());
            let work = (self.batches.part(batches.clone()), self.manifolds.part(batches), warm_start);
            for_each(self.executor, work, GRAIN / 2, |_, (batches, manifolds, warm_start)| {
                if prepare::prepare(inputs, velocity, inverse_masses, batches, manifolds, warm_start) {
                    may_bounce.store(true, Ordering::Relaxed);
                }
            });
        }
        self.may_bounce = may_bounce.into_inner();
    }

    pub(crate) fn record_approach(&mut self, free: &mut [Pack]) {
        let step = self.inputs.step;
        if self.may_bounce {
            self.pass(free, |batches, rows| restitution::record_approach(step, batches, rows));
        }
    }

    pub(crate) fn solve(&mut self, velocity: &mut [Pack]) {
        let step = self.inputs.step;
        self.pass(velocity, |batches, rows| solve::solve(step, batches, rows));
    }

    pub(crate) fn relax(&mut self, elapsed: Real, delta_pose: &[Lanes], velocity: &mut [Pack]) {
        let step = self.inputs.step;
        self.pass(velocity, |batches, rows| solve::relax(step, elapsed, delta_pose, batches, rows));
    }

    pub(crate) fn bounce(&mut self, velocity: &mut [Pack], warm_start: &mut [Pack]) {
        let Inputs { step, contacts, .. } = *self.inputs;
        for (run, batches) in contacts.runs(self.group).take_while(|_| self.may_bounce) {
            let [velocity, warm_start] =
                [&mut *velocity, &mut *warm_start].map(|rows| contacts.rows.borrow(run, rows.as_flattened_mut()));
            let work = (self.batches.part(batches), velocity, warm_start);
            for_each(self.executor, work, GRAIN, |_, (batches, velocity, warm_start)| {
                restitution::bounce(step, batches, velocity, warm_start);
            });
        }
    }

    pub(crate) fn store(self) {
        let inputs = self.inputs;
        for_each(self.executor, (self.batches, self.manifolds), GRAIN, |_, (batches, manifolds)| {
            store::store(inputs, batches, manifolds);
        });
    }

    fn pass(&mut self, rows: &mut [Pack], kernel: impl Fn(Batches<'_>, BodyRows<'_>) + Sync) {
        let schedule = self.inputs.contacts;
        for (run, batches) in schedule.runs(self.group) {
            let work = (self.batches.part(batches), schedule.rows.borrow(run, rows.as_flattened_mut()));
            for_each(self.executor, work, GRAIN, |_, (batches, rows)| kernel(batches, rows));
        }
    }
}
