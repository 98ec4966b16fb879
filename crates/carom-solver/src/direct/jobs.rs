//! Runs the systems of a selection, and writes their results back.
//!
//! Each system reads the world and writes only to its own stretch of the lists here, so any thread may take it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::Zeroable;
use carom_core::manifold::Manifold;
use carom_simd::LANES;
use carom_tasks::{Executor, PerWorker, Split, for_each};

use super::joint::JointResult;
use super::members::{BodyResult, Results};
use super::region::Region;
use super::retry::widen_supports;
use super::selection::{Job, Selection};
use super::system::System;
use super::tree::TreeResult;
use crate::articulation::Articulations;
use crate::body::SolvedBody;
use crate::graph::accuracy::Errors;
use crate::inputs::Inputs;
use crate::joint::Joint;

/// Each worker keeps room for a row for each of the world's manifolds, up to this many. So a body that gains contacts in a
/// pile allocates nothing, and a small world stays small.
const SPARE_ROWS: usize = 512;

/// The regions of a step, which their groups solve.
#[derive(Debug, Default)]
pub(crate) struct Regions {
    /// The group and the job of each, in rising order.
    owners: Vec<[u32; 2]>,
    /// There may be spare ones, which keep their memory.
    regions: Vec<Mutex<Region>>,
}

impl Regions {
    pub(crate) fn of_group(&self, group: usize) -> &[Mutex<Region>] {
        let first = |group: usize| self.owners.partition_point(|owner| (owner[0] as usize) < group);
        &self.regions[first(group)..first(group + 1)]
    }
}

/// A region is only ever locked by one thread, so a poisoned lock means that the step was already given up.
pub(crate) fn lock(region: &Mutex<Region>) -> MutexGuard<'_, Region> {
    region.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Debug, Default)]
pub(crate) struct Jobs {
    pub(crate) regions: Regions,
    systems: PerWorker<System>,
    /// These run beside the selection's lists.
    errors: Vec<Errors>,
    bodies: Vec<BodyResult>,
    manifolds: Vec<Manifold>,
    joints: Vec<JointResult>,
    /// There may be spare ones, which keep their memory.
    trees: Vec<TreeResult>,
}

/// Consecutive jobs, with their own stretches of the results.
struct Work<'a> {
    jobs: &'a [Job],
    errors: &'a mut [Errors],
    results: Results<'a>,
}

impl Split for Work<'_> {
    fn size(&self) -> usize {
        self.jobs.len()
    }

    fn cut(self, count: usize) -> (Self, Self) {
        let ((front, back), errors) = (self.jobs.split_at(count), self.errors.split_at_mut(count));
        let length = |part: fn(&Job) -> usize| front.iter().map(part).sum();
        let bodies = self.results.bodies.split_at_mut(length(|job| job.bodies.len()));
        let manifolds = self.results.manifolds.split_at_mut(length(|job| job.contacts.len()));
        let joints = self.results.joints.split_at_mut(length(|job| job.joints.len()));
        let trees = self.results.trees.split_at_mut(length(|job| job.articulations.len()));
        (
            Self {
                jobs: front,
                errors: errors.0,
                results: Results { bodies: bodies.0, manifolds: manifolds.0, joints: joints.0, trees: trees.0 },
            },
            Self {
                jobs: back,
                errors: errors.1,
                results: Results { bodies: bodies.1, manifolds: manifolds.1, joints: joints.1, trees: trees.1 },
            },
        )
    }
}

impl Jobs {
    /// Solves the whole islands, and loads the regions for their groups to solve.
    pub(crate) fn start(
        &mut self,
        executor: &dyn Executor,
        inputs: &Inputs<'_>,
        selection: &Selection,
        manifolds: &[Manifold],
        joints: &[Joint],
    ) {
        self.regions.owners.clear();
        self.systems.grow_for(executor);
        self.systems.iter_mut().for_each(|system| system.reserve(manifolds.len().min(SPARE_ROWS)));
        if selection.jobs.is_empty() {
            return;
        }
        self.manifolds.clear();
        self.manifolds.extend(selection.contacts.iter().map(|&index| manifolds[index as usize]));
        self.errors.resize(selection.jobs.len(), Errors::default());
        self.bodies.resize(selection.bodies.len(), Zeroable::zeroed());
        self.joints.resize(selection.joints.len(), Zeroable::zeroed());
        self.trees.resize_with(self.trees.len().max(selection.articulations.len()), TreeResult::default);
        let results = Results {
            bodies: &mut self.bodies,
            manifolds: &mut self.manifolds,
            joints: &mut self.joints,
            trees: &mut self.trees,
        };
        let (work, systems) = (Work { jobs: &selection.jobs, errors: &mut self.errors, results }, &self.systems);
        for_each(executor, work, 1, |worker, mut work| {
            let mut system = systems.get(worker);
            while let Some(job) = work.jobs.first() {
                let own;
                (own, work) = work.cut(1);
                if !job.is_region {
                    own.errors[0] =
                        system.solve_island(inputs, selection.members(job), (manifolds, joints), own.results);
                }
            }
        });
        // Any worker may get the largest system next time, so each needs the memory of them all.
        for _ in 0..2 {
            let mut all = self.systems.iter_mut();
            all.next().into_iter().for_each(|first| all.by_ref().for_each(|other| first.match_capacity(other)));
        }
        self.load_regions(inputs, selection, joints);
    }

    fn load_regions(&mut self, inputs: &Inputs<'_>, selection: &Selection, joints: &[Joint]) {
        let (Regions { owners, regions }, partition) = (&mut self.regions, inputs.partition);
        let group = |job: &Job| partition.zones[partition.slots[job.island as usize].zone as usize].group;
        owners.extend(
            (0..).zip(&selection.jobs).filter(|(_, job)| job.is_region).map(|(index, job)| [group(job), index]),
        );
        owners.sort_unstable();
        regions.resize_with(regions.len().max(owners.len()), Mutex::default);
        for (owner, region) in owners.iter().zip(&*regions) {
            let (job, mut region) = (&selection.jobs[owner[1] as usize], lock(region));
            let members = selection.members(job);
            let step = &inputs.step_of(owner[0] as usize);
            region.system.load(&Inputs { step, ..*inputs }, members, &mut self.manifolds[job.contacts.clone()], joints);
            let shared =
                members.bodies.iter().enumerate().filter(|(place, _)| selection.is_shared[job.bodies.start + place]);
            region.share(shared.map(|(place, &body)| {
                (place, partition.slots[inputs.awake.position(body) as usize].solved_row() as usize)
            }));
        }
    }

    /// After the iterative solver's step, puts the results in place of that solver's.
    pub(crate) fn finish(
        &mut self,
        inputs: &Inputs<'_>,
        selection: &Selection,
        (solved_bodies, manifolds, joints): (&mut [[SolvedBody; LANES]], &mut [Manifold], &mut [Joint]),
        capped: &mut Vec<u32>,
    ) {
        for (owner, region) in self.regions.owners.iter().zip(&self.regions.regions) {
            let job = &selection.jobs[owner[1] as usize];
            let (bodies, joints) = (&mut self.bodies[job.bodies.clone()], &mut self.joints[job.joints.clone()]);
            let (manifolds, trees) =
                (&mut self.manifolds[job.contacts.clone()], &mut self.trees[job.articulations.clone()]);
            let mut results = Results { bodies, manifolds, joints, trees };
            let inputs = &Inputs { step: &inputs.step_of(owner[0] as usize), ..*inputs };
            self.errors[owner[1] as usize] =
                lock(region).system.store(inputs, selection.members(job), results.reborrow());
            // A region is not solved twice, so its new points serve from the next step on.
            widen_supports(inputs, selection.members(job), results);
        }
        capped.extend(&selection.capped);
        for (job, errors) in selection.jobs.iter().zip(&self.errors) {
            capped.extend(errors.is_capped.then_some(job.island));
            inputs.accuracy.note_left(errors);
            if errors.is_torn && !job.is_region {
                // The island's own first body will not do: it goes by the order of waking, which a saved world does not keep.
                let members = selection.members(job);
                let links = members.articulations.iter().flat_map(|&own| inputs.articulations[own].moving_links());
                let first = members.bodies.iter().copied().chain(links.map(|(_, body)| body)).next();
                first.into_iter().for_each(|body| inputs.accuracy.note_torn(inputs.awake.position(body)));
            }
        }
        for ((&body, result), &is_shared) in selection.bodies.iter().zip(&self.bodies).zip(&selection.is_shared) {
            let slot = inputs.awake.position(body);
            inputs.accuracy.note_prediction(slot, result.error, result.looseness, is_shared);
            if let Some(lane) = inputs.partition.lane_of(slot).filter(|_| !is_shared) {
                solved_bodies.as_flattened_mut()[lane] = result.solved;
            }
        }
        for (&index, result) in selection.articulations.iter().zip(&self.trees) {
            for ((_, body), solved) in inputs.articulations[index].moving_links().zip(&result.bodies) {
                let lane = inputs.partition.lane_of(inputs.awake.position(body));
                lane.into_iter().for_each(|lane| solved_bodies.as_flattened_mut()[lane] = *solved);
            }
        }
        selection.contacts.iter().zip(&self.manifolds).for_each(|(&index, result)| manifolds[index as usize] = *result);
        selection
            .joints
            .iter()
            .zip(&self.joints)
            .for_each(|(&index, result)| result.write(&mut joints[index as usize]));
    }

    /// After that, gives the articulations their new states, but for those that overflowed.
    pub(crate) fn write_articulations(&self, selection: &Selection, articulations: &mut Articulations) {
        for (&index, result) in selection.articulations.iter().zip(&self.trees).filter(|(_, result)| result.is_valid) {
            articulations[index].state.clone_from(&result.state);
        }
    }
}
