//! One group's joints, colour by colour. In each colour the ball joints come first, and have leaner batches.

use std::ops::Range;

use carom_core::{BodyKind, Velocity};
use carom_math::Real;
use carom_simd::{Isa, Lanes, each_lane, row_of, vectorized};
use carom_tasks::{Executor, Split, for_each, reserve_total};

use super::batch::Batch;
use super::coordinates::JointFrames;
use super::data::Joint;
use super::rows::JointBodies;
use super::{AXES, LINEAR_AXES, LOCKABLE};
use crate::body::{InverseMass, Pack, SpatialVector, WideAllowance, WideInverseMass};
use crate::graph::accuracy::Errors;
use crate::inputs::Inputs;
use crate::schedule::capacity::{Capacity, reserve_discarding, scratch_slice};
use crate::schedule::disjoint::{BodyRows, DisjointSlice};
use crate::step::Step;

/// Ball joints in a block of a pass, and joints of other kinds: about a microsecond of work.
const GRAINS: [usize; 2] = [32, 8];

type Ball<S> = Batch<S, LINEAR_AXES, 0>;
type General<S> = Batch<S, LOCKABLE, AXES>;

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

#[derive(Debug)]
pub(crate) struct JointScratch<S: Isa> {
    kind_runs: Vec<KindRun>,
    balls: Vec<Ball<S>>,
    others: Vec<General<S>>,
}

impl<S: Isa> Default for JointScratch<S> {
    fn default() -> Self {
        Self { kind_runs: Vec::new(), balls: Vec::new(), others: Vec::new() }
    }
}

impl<S: Isa> JointScratch<S> {
    pub(crate) fn reserve(&mut self, capacity: Capacity) {
        reserve_total(&mut self.kind_runs, 2 * capacity.joint_runs);
        reserve_discarding(&mut self.balls, capacity.joint_batches);
        reserve_discarding(&mut self.others, capacity.joint_batches);
    }
}

pub(crate) struct JointPasses<'a, S: Isa> {
    simd: S,
    executor: &'a dyn Executor,
    inputs: &'a Inputs<'a>,
    scratch: &'a mut JointScratch<S>,
    joints: DisjointSlice<'a, Joint, S>,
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
    /// Batches in a block, for a pass that takes one part in `lightness` of the time of the longest.
    fn grain<S: Isa>(&self, lightness: usize) -> usize {
        lightness * GRAINS[usize::from(!self.are_balls)] / S::LANES
    }

    fn borrow<'a, S: Isa>(&self, inputs: &'a Inputs<'a>, rows: &'a mut [Pack]) -> BodyRows<'a, S> {
        inputs.joints.rows.borrow(self.run, rows.as_flattened_mut()).into_part(self.in_run.clone())
    }
}

impl<'a, S: Isa> JointPasses<'a, S> {
    pub(crate) fn new(
        simd: S,
        executor: &'a dyn Executor,
        inputs: &'a Inputs<'a>,
        group: usize,
        scratch: &'a mut JointScratch<S>,
        joints: DisjointSlice<'a, Joint, S>,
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
        Self { simd, executor, inputs, scratch, joints }
    }

    pub(crate) fn prepare(&mut self, inverse_masses: &[InverseMass], warm_start: &mut [Pack]) {
        let (simd, inputs) = (self.simd, self.inputs);
        for_kind_runs!(self.scratch, |kind_run, batches| {
            let work = (batches, self.joints.part(kind_run.in_group.clone()), kind_run.borrow(inputs, warm_start));
            for_each(self.executor, work, kind_run.grain::<S>(1), move |_, (batches, joints, rows)| {
                prepare(simd, inputs, inverse_masses, batches, joints, rows)
            });
        });
    }

    pub(crate) fn add_warm_start(&mut self, warm_start: &mut [Pack]) {
        let (simd, inputs) = (self.simd, self.inputs);
        for_kind_runs!(self.scratch, |kind_run, batches| {
            let work = (&*batches, kind_run.borrow(inputs, warm_start));
            for_each(self.executor, work, kind_run.grain::<S>(2), move |_, (batches, mut rows)| {
                vectorized!(
                    simd,
                    for (index, batch) in batches.iter().enumerate() {
                        let mut change = JointBodies::load(simd, &rows, index);
                        batch.add_warm_start(&mut change);
                        change.store(&mut rows, index);
                    }
                );
            });
        });
    }

    pub(crate) fn solve(&mut self, velocity: &mut [Pack]) {
        let (simd, inputs) = (self.simd, self.inputs);
        for_kind_runs!(self.scratch, |kind_run, batches| {
            let work = (batches, kind_run.borrow(inputs, velocity));
            for_each(self.executor, work, kind_run.grain::<S>(2), move |_, (batches, rows)| {
                solve(simd, inputs.step, batches, rows)
            });
        });
    }

    pub(crate) fn relax(
        &mut self,
        elapsed: Real,
        delta_pose: &[Lanes],
        velocity: &mut [Pack],
        warm_start: &mut [Pack],
    ) {
        let (simd, inputs) = (self.simd, self.inputs);
        for_kind_runs!(self.scratch, |kind_run, batches| {
            let work = (batches, kind_run.borrow(inputs, velocity), kind_run.borrow(inputs, warm_start));
            for_each(self.executor, work, kind_run.grain::<S>(1), move |_, (batches, velocity, warm_start)| {
                relax(simd, inputs.step, elapsed, delta_pose, batches, velocity, warm_start);
            });
        });
    }

    pub(crate) fn store(mut self) {
        let (simd, inputs, step) = (self.simd, self.inputs, self.inputs.step);
        for_kind_runs!(self.scratch, |kind_run, batches| {
            let work = (&*batches, self.joints.part(kind_run.in_group.clone()));
            for_each(self.executor, work, kind_run.grain::<S>(4), move |_, (batches, mut joints)| {
                vectorized!(
                    simd,
                    for (index, batch) in batches.iter().enumerate() {
                        batch.store(simd, step, &mut joints, index);
                        note_errors(simd, inputs, batch, joints.pack(index));
                    }
                );
            });
        });
    }
}

fn prepare<S: Isa, const N: usize, const M: usize>(
    simd: S,
    inputs: &Inputs<'_>,
    inverse_masses: &[InverseMass],
    batches: &mut [Batch<S, N, M>],
    joints: DisjointSlice<'_, Joint, S>,
    mut rows: BodyRows<'_, S>,
) {
    vectorized!(
        simd,
        for (index, batch) in batches.iter_mut().enumerate() {
            if index + 1 < joints.size()
                && let Some(next) = joints.items(index + 1)
            {
                each_lane!(S, lane => next[lane].prefetch());
            }
            // Spare lanes repeat the first joint. They have no bodies, so they have no mass and write nothing.
            let Some(lanes) = joints.items(index) else { continue };
            let first = WideInverseMass::gather(simd, rows.look_up(inverse_masses, index, 0));
            let second = WideInverseMass::gather(simd, rows.look_up(inverse_masses, index, 1));
            let frames = JointFrames::gather(simd, &lanes, inputs.placements);
            let kinematic = kinematic_velocity(simd, inputs, joints.pack(index));
            let mut warm_start = JointBodies::load(simd, &rows, index);
            batch.prepare(inputs.step, &lanes, &frames, &[first, second], kinematic, &mut warm_start);
            warm_start.store(&mut rows, index);
        }
    );
}

/// Notes the gaps and the angles by which a batch of joints is off.
#[inline(always)]
fn note_errors<S: Isa, const N: usize, const M: usize>(
    simd: S,
    inputs: &Inputs<'_>,
    batch: &Batch<S, N, M>,
    joints: &[u32],
) {
    let (step, mut errors) = (inputs.step, batch.gaps(simd));
    let gaps = errors[0];
    if step.stiffening > 1.0 {
        // Only the part of a gap that a load keeps open would be wider with longer substeps.
        for (error, load) in errors.iter_mut().zip(batch.loads(simd)) {
            *error =
                error.max((*error * step.stiffening).min(load * (step.inverse_h * step.joint_gap_per_acceleration)));
        }
    }
    let allowance = WideAllowance::load(simd, &batch.allowance);
    let error = (errors[0] / allowance.size).max(errors[1]);
    let is_troubled = allowance.is_present() & error.gt(allowance.notable(step));
    for lane in is_troubled.lanes() {
        let left = Errors { joint_gap: gaps.store()[lane], ..Errors::default() };
        inputs.accuracy.note_error(inputs.joint_ends[joints[lane] as usize], error.store()[lane], &left);
    }
    let worst = (allowance.is_present() & gaps.ge(gaps.constant(0.0)) & !is_troubled).keep(gaps).greatest();
    inputs.accuracy.note_left(&Errors { joint_gap: worst, ..Errors::default() });
}

/// The velocities of the kinematic bodies on each side, if there are any.
#[inline(always)]
fn kinematic_velocity<S: Isa>(simd: S, inputs: &Inputs<'_>, joints: &[u32]) -> Option<[SpatialVector<S>; 2]> {
    let edges = each_lane!(S, lane => {
        inputs.joint_edges.get(joints[lane] as usize).filter(|joint| joint.edge.partner == BodyKind::Kinematic)
    });
    if edges.as_ref().iter().all(Option::is_none) {
        return None;
    }
    let (still, mut sides) = (&Velocity::default(), [SpatialVector::zero(simd); 2]);
    for (side, is_reversed) in sides.iter_mut().zip([true, false]) {
        *side = SpatialVector::gather(
            simd,
            each_lane!(S, lane => {
                let joint = edges[lane].filter(|joint| joint.reversed == is_reversed);
                row_of(joint.map_or(still, |joint| &inputs.velocities[joint.edge.bodies[1] as usize]))
            }),
        );
    }
    Some(sides)
}

fn solve<S: Isa, const N: usize, const M: usize>(
    simd: S,
    step: &Step,
    batches: &mut [Batch<S, N, M>],
    mut rows: BodyRows<'_, S>,
) {
    vectorized!(
        simd,
        for index in 0..batches.len() {
            batches[(index + 1).min(batches.len() - 1)].prefetch_rows();
            let batch = &mut batches[index];
            let mut velocity = JointBodies::load(simd, &rows, index);
            batch.solve(step, true, &mut velocity);
            velocity.store(&mut rows, index);
        }
    );
}

fn relax<S: Isa, const N: usize, const M: usize>(
    simd: S,
    step: &Step,
    elapsed: Real,
    delta_pose: &[Lanes],
    batches: &mut [Batch<S, N, M>],
    mut rows: BodyRows<'_, S>,
    mut warm_start_rows: BodyRows<'_, S>,
) {
    vectorized!(
        simd,
        for index in 0..batches.len() {
            let next = (index + 1).min(batches.len() - 1);
            batches[next].prefetch_frames();
            let delta_pose = JointBodies::read(simd, delta_pose, &rows, index);
            let mut velocity = JointBodies::load(simd, &rows, index);
            let mut warm_start = JointBodies::load(simd, &warm_start_rows, index);
            batches[next].prefetch_rows();
            batches[index].relax(step, elapsed, &delta_pose, &mut velocity, &mut warm_start);
            velocity.store(&mut rows, index);
            warm_start.store(&mut warm_start_rows, index);
        }
    );
}
