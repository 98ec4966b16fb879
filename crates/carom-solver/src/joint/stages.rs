//! One group's joints, colour by colour. In each colour the ball joints come first, and have leaner batches.

use std::ops::Range;

use carom_core::{BodyKind, Velocity};
use carom_math::Real;
use carom_simd::{LANES, Lanes, Simd, dispatch, each_lane, row_of};
use carom_tasks::{Executor, for_each, reserve_total};

use super::batch::Batch;
use super::layout::Ends;
use super::rows::Pair;
use super::{AXES, Joint, LINEAR_AXES, LOCKABLE};
use crate::body::{Mobility, Pack, Twist, WideMobility};
use crate::group::Inputs;
use crate::room::{Demand, renew, room};
use crate::settings::Step;
use crate::sharing::Loan;
use crate::twists::RowLoan;

/// Batches in a block of a sweep: about a microsecond of work.
const GRAIN: usize = 4;

type Ball = Batch<LINEAR_AXES, 0>;
type General = Batch<LOCKABLE, AXES>;

/// The batches of one kind in one stage.
#[derive(Clone, Debug)]
struct Run {
    stage: usize,
    in_stage: Range<usize>,
    in_group: Range<usize>,
    are_balls: bool,
    /// Among the group's batches of that kind.
    in_kind: Range<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct JointRoom {
    runs: Vec<Run>,
    balls: Vec<Ball>,
    others: Vec<General>,
}

impl JointRoom {
    pub(crate) fn reserve(&mut self, demand: Demand) {
        reserve_total(&mut self.runs, 2 * demand.joint_stages);
        renew(&mut self.balls, demand.joint_batches);
        renew(&mut self.others, demand.joint_batches);
    }
}

pub(crate) struct JointStages<'a> {
    executor: &'a dyn Executor,
    inputs: &'a Inputs<'a>,
    room: &'a mut JointRoom,
    joints: Loan<'a, Joint, LANES>,
}

/// Evaluates an expression for each run, with `$batches` bound to its batches, whichever kind they are.
macro_rules! for_runs {
    ($room:expr, |$run:ident, $batches:ident| $work:expr) => {
        for $run in &$room.runs {
            if $run.are_balls {
                let $batches = &mut $room.balls[$run.in_kind.clone()];
                $work
            } else {
                let $batches = &mut $room.others[$run.in_kind.clone()];
                $work
            }
        }
    };
}

impl Run {
    fn lend<'a>(&self, inputs: &'a Inputs<'a>, rows: &'a mut [Pack]) -> RowLoan<'a> {
        inputs.joints.rows.lend(self.stage, rows.as_flattened_mut()).into_part(self.in_stage.clone())
    }
}

impl<'a> JointStages<'a> {
    pub(crate) fn new(
        executor: &'a dyn Executor,
        inputs: &'a Inputs<'a>,
        group: usize,
        space: &'a mut JointRoom,
        joints: Loan<'a, Joint, LANES>,
    ) -> Self {
        space.runs.clear();
        let mut counts = [0; 2];
        for (stage, batches) in inputs.joints.stages(group) {
            let needs = &inputs.joints.needs(group)[batches.clone()];
            let balls = needs.iter().take_while(|needs| needs.extras().is_empty()).count();
            for (kind, in_stage) in
                [0..balls, balls..batches.len()].into_iter().enumerate().filter(|(_, run)| !run.is_empty())
            {
                let in_kind = counts[kind]..counts[kind] + in_stage.len();
                let in_group = batches.start + in_stage.start..batches.start + in_stage.end;
                counts[kind] = in_kind.end;
                space.runs.push(Run { stage, in_stage, in_group, are_balls: kind == 0, in_kind });
            }
        }
        room(&mut space.balls, counts[0]);
        room(&mut space.others, counts[1]);
        Self { executor, inputs, room: space, joints }
    }

    pub(crate) fn prepare(&mut self, mobility: &[Mobility], warm_start: &mut [Pack]) {
        let inputs = self.inputs;
        for_runs!(self.room, |run, batches| {
            let work = (batches, self.joints.part(run.in_group.clone()), run.lend(inputs, warm_start));
            for_each(self.executor, work, GRAIN, |_, (batches, joints, rows)| {
                prepare(inputs, mobility, batches, joints, rows)
            });
        });
    }

    pub(crate) fn push(&mut self, velocity: &mut [Pack]) {
        let inputs = self.inputs;
        for_runs!(self.room, |run, batches| {
            let work = (batches, run.lend(inputs, velocity));
            for_each(self.executor, work, 2 * GRAIN, |_, (batches, rows)| push(inputs.step, batches, rows));
        });
    }

    pub(crate) fn relax(&mut self, elapsed: Real, travel: &[Lanes], velocity: &mut [Pack], carried: &mut [Pack]) {
        let inputs = self.inputs;
        for_runs!(self.room, |run, batches| {
            let work = (batches, run.lend(inputs, velocity), run.lend(inputs, carried));
            for_each(self.executor, work, GRAIN, |_, (batches, velocity, carried)| {
                relax(inputs.step, elapsed, travel, batches, velocity, carried);
            });
        });
    }

    pub(crate) fn store(mut self) {
        let step = self.inputs.step;
        for_runs!(self.room, |run, batches| {
            let work = (&*batches, self.joints.part(run.in_group.clone()));
            for_each(self.executor, work, 4 * GRAIN, |_, (batches, mut joints)| {
                dispatch!(step.settings.simd, simd => for (index, batch) in batches.iter().enumerate() {
                    batch.store(simd, step, &mut joints, index);
                });
            });
        });
    }
}

fn prepare<const N: usize, const M: usize>(
    inputs: &Inputs<'_>,
    mobility: &[Mobility],
    batches: &mut [Batch<N, M>],
    joints: Loan<'_, Joint, LANES>,
    mut rows: RowLoan<'_>,
) {
    dispatch!(inputs.step.settings.simd, simd => for (index, batch) in batches.iter_mut().enumerate() {
        if index + 1 < joints.packs().len() {
            (0..LANES).filter_map(|lane| joints.get(index + 1, lane)).for_each(Joint::prefetch);
        }
        // Spare lanes repeat the first joint. They have no bodies, so they have no mass and write nothing.
        let Some(lead) = joints.get(index, 0) else { continue };
        let eight = each_lane!(lane => joints.get(index, lane).unwrap_or(lead));
        let seats = rows.packs()[index].as_chunks().0;
        let mobility = [WideMobility::of_rows(simd, mobility, &seats[0]), WideMobility::of_rows(simd, mobility, &seats[1])];
        let (ends, mut warm_start) = (Ends::gather(simd, &eight, inputs.placements), Pair::borrow(simd, &rows, index));
        batch.prepare(inputs.step, &eight, &ends, &mobility, own_motion(simd, inputs, &joints.packs()[index]), &mut warm_start);
        warm_start.release(&mut rows, index);
    });
}

/// The velocities of the kinematic bodies on each side, if there are any.
#[inline(always)]
fn own_motion<S: Simd>(simd: S, inputs: &Inputs<'_>, joints: &[u32; LANES]) -> Option<[Twist<S>; 2]> {
    let still = Velocity::default();
    let (mut sides, mut any) = ([[row_of(&still); LANES]; 2], false);
    for (lane, &joint) in joints.iter().enumerate() {
        if let Some(joint) =
            inputs.joint_links.get(joint as usize).filter(|joint| joint.link.partner == BodyKind::Kinematic)
        {
            sides[usize::from(!joint.reversed)][lane] = row_of(&inputs.velocities[joint.link.bodies[1] as usize]);
            any = true;
        }
    }
    if any { Some([Twist::gather(simd, sides[0]), Twist::gather(simd, sides[1])]) } else { None }
}

fn push<const N: usize, const M: usize>(step: &Step, batches: &mut [Batch<N, M>], mut rows: RowLoan<'_>) {
    dispatch!(step.settings.simd, simd => for index in 0..batches.len() {
        batches[(index + 1).min(batches.len() - 1)].prefetch_rows();
        let batch = &mut batches[index];
        let mut velocity = Pair::borrow(simd, &rows, index);
        batch.solve(step, true, &mut velocity);
        velocity.release(&mut rows, index);
    });
}

fn relax<const N: usize, const M: usize>(
    step: &Step,
    elapsed: Real,
    travel: &[Lanes],
    batches: &mut [Batch<N, M>],
    mut rows: RowLoan<'_>,
    mut carried_rows: RowLoan<'_>,
) {
    dispatch!(step.settings.simd, simd => for index in 0..batches.len() {
        let next = (index + 1).min(batches.len() - 1);
        batches[next].prefetch_ends();
        let travel = Pair::read(simd, travel, &rows.packs()[index]);
        let (mut velocity, mut carried) = (Pair::borrow(simd, &rows, index), Pair::borrow(simd, &carried_rows, index));
        batches[next].prefetch_rows();
        batches[index].relax(step, elapsed, &travel, &mut velocity, &mut carried);
        velocity.release(&mut rows, index);
        carried.release(&mut carried_rows, index);
    });
}
