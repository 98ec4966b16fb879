//! One group's joints, colour by colour. In each colour the ball joints come first, and have leaner batches.

use std::ops::Range;

use carom_core::{BodyKind, Velocity};
use carom_math::{Real, max};
use carom_simd::{LANES, Lanes, Simd, dispatch, each_lane, row_of};
use carom_tasks::{Executor, for_each, reserve_total};

use super::batch::Batch;
use super::coordinates::JointFrames;
use super::data::Joint;
use super::rows::JointBodies;
use super::{AXES, LINEAR_AXES, LOCKABLE};
use crate::body::pair::BodyRows;
use crate::body::{InverseMass, Pack, SpatialVector, WideInverseMass};
use crate::graph::accuracy::{Allowance, Errors};
use crate::inputs::Inputs;
use crate::schedule::capacity::{Capacity, reserve_discarding, scratch_slice};
use crate::schedule::disjoint::DisjointSlice;
use crate::step::Step;

/// Batches in a block of a pass: about a microsecond of work.
const GRAIN: usize = 4;

type Ball = Batch<LINEAR_AXES, 0>;
type General = Batch<LOCKABLE, AXES>;

/// The batches of one kind in one run.
#[derive(Clone, Debug)]
struct KindRun {
    run: usize,
    in_run: Range<usize>,
    in_group: Range<usize>,
    are_balls: bool,
    /// Among the group's batches of that kind.
    in_kind: Range<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct JointScratch {
    kind_runs: Vec<KindRun>,
    balls: Vec<Ball>,
    others: Vec<General>,
}

impl JointScratch {
    pub(crate) fn reserve(&mut self, capacity: Capacity) {
        reserve_total(&mut self.kind_runs, 2 * capacity.joint_runs);
        reserve_discarding(&mut self.balls, capacity.joint_batches);
        reserve_discarding(&mut self.others, capacity.joint_batches);
    }
}

pub(crate) struct JointPasses<'a> {
    executor: &'a dyn Executor,
    inputs: &'a Inputs<'a>,
    scratch: &'a mut JointScratch,
    joints: DisjointSlice<'a, Joint, LANES>,
}

/// Evaluates an expression for each run, with `$batches` bound to its batches, whichever kind they are.
macro_rules! for_kind_runs {
    ($scratch:expr, |$kind_run:ident, $batches:ident| $work:expr) => {
        for $kind_run in &$scratch.kind_runs {
            if $kind_run.are_balls {
                let $batches = &mut $scratch.balls[$kind_run.in_kind.clone()];
                $work
            } else {
                let $batches = &mut $scratch.others[$kind_run.in_kind.clone()];
                $work
            }
        }
    };
}

impl KindRun {
    fn borrow<'a>(&self, inputs: &'a Inputs<'a>, rows: &'a mut [Pack]) -> BodyRows<'a> {
        inputs.joints.rows.borrow(self.run, rows.as_flattened_mut()).into_part(self.in_run.clone())
    }
}

impl<'a> JointPasses<'a> {
    pub(crate) fn new(
        executor: &'a dyn Executor,
        inputs: &'a Inputs<'a>,
        group: usize,
        scratch: &'a mut JointScratch,
        joints: DisjointSlice<'a, Joint, LANES>,
    ) -> Self {
        scratch.kind_runs.clear();
        let mut counts = [0; 2];
        for (run, batches) in inputs.joints.runs(group) {
            let row_layout = &inputs.joints.row_layout(group)[batches.clone()];
            let balls = row_layout.iter().take_while(|row_layout| row_layout.row_flags().is_empty()).count();
            for (kind, in_run) in
                [0..balls, balls..batches.len()].into_iter().enumerate().filter(|(_, kind_run)| !kind_run.is_empty())
            {
                let in_kind = counts[kind]..counts[kind] + in_run.len();
                let in_group = batches.start + in_run.start..batches.start + in_run.end;
                counts[kind] = in_kind.end;
                scratch.kind_runs.push(KindRun { run, in_run, in_group, are_balls: kind == 0, in_kind });
            }
        }
        scratch_slice(&mut scratch.balls, counts[0]);
        scratch_slice(&mut scratch.others, counts[1]);
        Self { executor, inputs, scratch, joints }
    }

    pub(crate) fn prepare(&mut self, inverse_masses: &[InverseMass], warm_start: &mut [Pack]) {
        let inputs = self.inputs;
        for_kind_runs!(self.scratch, |kind_run, batches| {
            let work = (batches, self.joints.part(kind_run.in_group.clone()), kind_run.borrow(inputs, warm_start));
            for_each(self.executor, work, GRAIN, |_, (batches, joints, rows)| {
                prepare(inputs, inverse_masses, batches, joints, rows)
            });
        });
    }

    pub(crate) fn solve(&mut self, velocity: &mut [Pack]) {
        let inputs = self.inputs;
        for_kind_runs!(self.scratch, |kind_run, batches| {
            let work = (batches, kind_run.borrow(inputs, velocity));
            for_each(self.executor, work, 2 * GRAIN, |_, (batches, rows)| solve(inputs.step, batches, rows));
        });
    }

    pub(crate) fn relax(
        &mut self,
        elapsed: Real,
        delta_pose: &[Lanes],
        velocity: &mut [Pack],
        warm_start: &mut [Pack],
    ) {
        let inputs = self.inputs;
        for_kind_runs!(self.scratch, |kind_run, batches| {
            let work = (batches, kind_run.borrow(inputs, velocity), kind_run.borrow(inputs, warm_start));
            for_each(self.executor, work, GRAIN, |_, (batches, velocity, warm_start)| {
                relax(inputs.step, elapsed, delta_pose, batches, velocity, warm_start);
            });
        });
    }

    pub(crate) fn store(mut self) {
        let (inputs, step) = (self.inputs, self.inputs.step);
        for_kind_runs!(self.scratch, |kind_run, batches| {
            let work = (&*batches, self.joints.part(kind_run.in_group.clone()));
            for_each(self.executor, work, 4 * GRAIN, |_, (batches, mut joints)| {
                dispatch!(step.settings.simd, simd => for (index, batch) in batches.iter().enumerate() {
                    batch.store(simd, step, &mut joints, index);
                    note_errors(simd, inputs, batch, &joints.packs()[index]);
                });
            });
        });
    }
}

fn prepare<const N: usize, const M: usize>(
    inputs: &Inputs<'_>,
    inverse_masses: &[InverseMass],
    batches: &mut [Batch<N, M>],
    joints: DisjointSlice<'_, Joint, LANES>,
    mut rows: BodyRows<'_>,
) {
    dispatch!(inputs.step.settings.simd, simd => for (index, batch) in batches.iter_mut().enumerate() {
        if index + 1 < joints.packs().len() {
            (0..LANES).filter_map(|lane| joints.get(index + 1, lane)).for_each(Joint::prefetch);
        }
        // Spare lanes repeat the first joint. They have no bodies, so they have no mass and write nothing.
        let Some(lead) = joints.get(index, 0) else { continue };
        let eight = each_lane!(lane => joints.get(index, lane).unwrap_or(lead));
        let slots = rows.packs()[index].as_chunks().0;
        let first = WideInverseMass::of_rows(simd, inverse_masses, &slots[0]);
        let second = WideInverseMass::of_rows(simd, inverse_masses, &slots[1]);
        let frames = JointFrames::gather(simd, &eight, inputs.placements);
        let kinematic = kinematic_velocity(simd, inputs, &joints.packs()[index]);
        let mut warm_start = JointBodies::load(simd, &rows, index);
        batch.prepare(inputs.step, &eight, &frames, &[first, second], kinematic, &mut warm_start);
        warm_start.store(&mut rows, index);
    });
}

/// Notes the gaps and the angles by which eight joints are off.
#[inline(always)]
fn note_errors<S: Simd, const N: usize, const M: usize>(
    simd: S,
    inputs: &Inputs<'_>,
    batch: &Batch<N, M>,
    joints: &[u32; LANES],
) {
    let (step, mut errors) = (inputs.step, batch.gaps(simd));
    let gaps = errors[0].store().0;
    if step.stiffening > 1.0 {
        // Only the part of a gap that a load keeps open would be wider with longer substeps.
        for (error, load) in errors.iter_mut().zip(batch.loads(simd)) {
            *error =
                error.max((*error * step.stiffening).min(load * (step.inverse_h * step.joint_gap_per_acceleration)));
        }
    }
    let (lengths, angles, mut worst) = (errors[0].store().0, errors[1].store().0, 0.0);
    for (lane, &ends) in joints.iter().map_while(|&joint| inputs.joint_ends.get(joint as usize)).enumerate() {
        let allowance @ Allowance { size, .. } = inputs.accuracy.allowance(ends);
        let error = max(lengths[lane] / size, angles[lane]);
        if error > allowance.notable(step) {
            let left = Errors { joint_gap: gaps[lane], ..Errors::default() };
            inputs.accuracy.note_error(ends, error, &left);
        } else {
            worst = max(gaps[lane], worst);
        }
    }
    inputs.accuracy.note_left(&Errors { joint_gap: worst, ..Errors::default() });
}

/// The velocities of the kinematic bodies on each side, if there are any.
#[inline(always)]
fn kinematic_velocity<S: Simd>(simd: S, inputs: &Inputs<'_>, joints: &[u32; LANES]) -> Option<[SpatialVector<S>; 2]> {
    let still = Velocity::default();
    let (mut sides, mut any) = ([[row_of(&still); LANES]; 2], false);
    for (lane, &joint) in joints.iter().enumerate() {
        if let Some(joint) =
            inputs.joint_edges.get(joint as usize).filter(|joint| joint.edge.partner == BodyKind::Kinematic)
        {
            sides[usize::from(!joint.reversed)][lane] = row_of(&inputs.velocities[joint.edge.bodies[1] as usize]);
            any = true;
        }
    }
    if any { Some([SpatialVector::gather(simd, sides[0]), SpatialVector::gather(simd, sides[1])]) } else { None }
}

fn solve<const N: usize, const M: usize>(step: &Step, batches: &mut [Batch<N, M>], mut rows: BodyRows<'_>) {
    dispatch!(step.settings.simd, simd => for index in 0..batches.len() {
        batches[(index + 1).min(batches.len() - 1)].prefetch_rows();
        let batch = &mut batches[index];
        let mut velocity = JointBodies::load(simd, &rows, index);
        batch.solve(step, true, &mut velocity);
        velocity.store(&mut rows, index);
    });
}

fn relax<const N: usize, const M: usize>(
    step: &Step,
    elapsed: Real,
    delta_pose: &[Lanes],
    batches: &mut [Batch<N, M>],
    mut rows: BodyRows<'_>,
    mut warm_start_rows: BodyRows<'_>,
) {
    dispatch!(step.settings.simd, simd => for index in 0..batches.len() {
        let next = (index + 1).min(batches.len() - 1);
        batches[next].prefetch_frames();
        let delta_pose = JointBodies::read(simd, delta_pose, &rows.packs()[index]);
        let mut velocity = JointBodies::load(simd, &rows, index);
        let mut warm_start = JointBodies::load(simd, &warm_start_rows, index);
        batches[next].prefetch_rows();
        batches[index].relax(step, elapsed, &delta_pose, &mut velocity, &mut warm_start);
        velocity.store(&mut rows, index);
        warm_start.store(&mut warm_start_rows, index);
    });
}
