//! One group's contacts, colour by colour.

use std::sync::atomic::{AtomicBool, Ordering};

use carom_core::manifold::Manifold;
use carom_math::Real;
use carom_simd::{LANES, Lanes};
use carom_tasks::{Executor, for_each};

use super::{Batches, ContactRoom, RowLoan, bounce, prepare, store, sweeps};
use crate::body::{Mobility, Pack};
use crate::group::Inputs;
use crate::sharing::Loan;

/// Batches in a block of a sweep: about a microsecond of work.
const GRAIN: usize = 4;

pub(crate) struct ContactStages<'a> {
    executor: &'a dyn Executor,
    inputs: &'a Inputs<'a>,
    group: usize,
    batches: Batches<'a>,
    manifolds: Loan<'a, Manifold, LANES>,
    may_bounce: bool,
}

impl<'a> ContactStages<'a> {
    pub(crate) fn new(
        executor: &'a dyn Executor,
        inputs: &'a Inputs<'a>,
        group: usize,
        room: &'a mut ContactRoom,
        manifolds: Loan<'a, Manifold, LANES>,
    ) -> Self {
        let batches = room.lay_out(inputs.contacts.needs(group));
        Self { executor, inputs, group, batches, manifolds, may_bounce: false }
    }

    pub(crate) fn prepare(&mut self, velocity: &[Lanes], mobility: &[Mobility], warm_start: &mut [Pack]) {
        let (inputs, may_bounce) = (self.inputs, AtomicBool::new(false));
        for (stage, batches) in inputs.contacts.stages(self.group) {
            let warm_start = inputs.contacts.rows.lend(stage, warm_start.as_flattened_mut());
            let work = (self.batches.part(batches.clone()), self.manifolds.part(batches), warm_start);
            for_each(self.executor, work, GRAIN / 2, |_, (batches, manifolds, warm_start)| {
                if prepare::prepare(inputs, velocity, mobility, batches, manifolds, warm_start) {
                    may_bounce.store(true, Ordering::Relaxed);
                }
            });
        }
        self.may_bounce = may_bounce.into_inner();
    }

    pub(crate) fn aim(&mut self, free: &mut [Pack]) {
        let step = self.inputs.step;
        if self.may_bounce {
            self.sweep(free, |batches, rows| bounce::aim(step, batches, rows));
        }
    }

    pub(crate) fn push(&mut self, velocity: &mut [Pack]) {
        let step = self.inputs.step;
        self.sweep(velocity, |batches, rows| sweeps::push(step, batches, rows));
    }

    pub(crate) fn relax(&mut self, elapsed: Real, travel: &[Lanes], velocity: &mut [Pack]) {
        let step = self.inputs.step;
        self.sweep(velocity, |batches, rows| sweeps::relax(step, elapsed, travel, batches, rows));
    }

    pub(crate) fn bounce(&mut self, velocity: &mut [Pack], carried: &mut [Pack]) {
        let Inputs { step, contacts, .. } = *self.inputs;
        for (stage, batches) in contacts.stages(self.group).take_while(|_| self.may_bounce) {
            let [velocity, carried] =
                [&mut *velocity, &mut *carried].map(|rows| contacts.rows.lend(stage, rows.as_flattened_mut()));
            let work = (self.batches.part(batches), velocity, carried);
            for_each(self.executor, work, GRAIN, |_, (batches, velocity, carried)| {
                bounce::bounce(step, batches, velocity, carried);
            });
        }
    }

    pub(crate) fn store(self) {
        let step = self.inputs.step;
        for_each(self.executor, (self.batches, self.manifolds), GRAIN, |_, (batches, manifolds)| {
            store::store(step, batches, manifolds);
        });
    }

    fn sweep(&mut self, rows: &mut [Pack], kernel: impl Fn(Batches<'_>, RowLoan<'_>) + Sync) {
        let schedule = self.inputs.contacts;
        for (stage, batches) in schedule.stages(self.group) {
            let work = (self.batches.part(batches), schedule.rows.lend(stage, rows.as_flattened_mut()));
            for_each(self.executor, work, GRAIN, |_, (batches, rows)| kernel(batches, rows));
        }
    }
}
