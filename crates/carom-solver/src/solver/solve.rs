//! The order of the solver's work in a step.

use bytemuck::Zeroable;
use carom_core::NONE;
use carom_core::manifold::Outlines;
use carom_math::{Real, max};
use carom_simd::LANES;
use carom_tasks::{Executor, reserve_total};

use super::{Bodies, Contacts, Counts, Scratch, Solver};
use crate::bounces::Bouncers;
use crate::direct::selection::Graph;
use crate::graph::triage::Symptoms;
use crate::inputs::Inputs;
use crate::recovery::Overlaps;
use crate::schedule::hubs::InverseMasses;
use crate::settings::Settings;
use crate::step::Step;
use crate::tuning::RETUNING_TIME;

impl Solver {
    /// Works out where the awake bodies will be in `duration` seconds. [`commit`](Self::commit) moves them there.
    pub fn solve(
        &mut self,
        executor: &dyn Executor,
        settings: &Settings,
        duration: Real,
        bodies: Bodies<'_>,
        contacts: Contacts<'_>,
    ) -> Counts {
        self.solve_outlined(executor, settings, duration, bodies, contacts, None)
    }

    /// As [`solve`](Self::solve), but a manifold whose load falls outside its points is given others from the `outlines`.
    #[doc(hidden)]
    pub fn solve_outlined(
        &mut self,
        executor: &dyn Executor,
        settings: &Settings,
        duration: Real,
        bodies: Bodies<'_>,
        mut contacts: Contacts<'_>,
        outlines: Option<&dyn Outlines>,
    ) -> Counts {
        let _span = tracing::debug_span!("solve").entered();
        let step = self.tune(settings, duration);
        let weight = step.h / self.tuned_substep;
        self.scratch.short_step.begin(weight, contacts.manifolds, self.joints.active().1);
        self.find_islands(executor, &step, &bodies, &contacts);
        self.defer_bounces(executor, &step, &bodies, &mut contacts);
        let Scratch { carousels, islands, sieve, .. } = &mut *self.scratch;
        carousels.mark(
            (executor, sieve),
            (&self.sleep.awake, islands),
            (contacts.links, contacts.manifolds, self.joints.active().0),
            bodies.masses,
            (bodies.placements, bodies.velocities),
        );
        let mut counts = Counts {
            bodies: self.sleep.awake.members().len(),
            islands: self.scratch.islands.count,
            ..Counts::default()
        };

        self.choose_direct(executor, &step, &bodies, &contacts, false);
        self.schedule(executor, settings, &bodies, &mut contacts, &mut counts);
        counts.direct_bodies = self.run(executor, &step, &bodies, (&mut contacts, outlines), false);

        // The islands that the iterative solver turns out to have got wrong are solved again whole, from the same start.
        let Scratch { accuracy, islands, selection, .. } = &mut *self.scratch;
        if accuracy.review(executor, islands, selection.jobs.iter().map(|job| job.island)) {
            self.choose_direct(executor, &step, &bodies, &contacts, true);
            counts.direct_bodies += self.run(executor, &step, &bodies, (&mut contacts, outlines), true);
        }

        let Scratch { accuracy, islands, capped, recovery, partition, solved_bodies, .. } = &mut *self.scratch;
        recovery.reserve(executor, counts.bodies, contacts.links.len());
        if accuracy.has_initial_overlap() {
            let overlaps = Overlaps {
                manifolds: contacts.manifolds,
                edges: contacts.links,
                ends: &islands.contact_ends,
                accuracy,
            };
            recovery.gather(executor, &overlaps, &self.sleep.awake, (bodies.placements, bodies.masses));
            recovery.apply(&step, partition, solved_bodies.as_flattened_mut());
            recovery.pass_on(executor, overlaps, bodies.placements);
        }
        capped.sort_unstable();
        capped.dedup();
        capped.iter().for_each(|&root| accuracy.note_failure(root));
        accuracy.finish(executor, &self.sleep.awake, islands, self.troubles.slice_to_write(self.sleep.awake.members()));
        counts.capped_islands = capped.len();
        self.scratch.carousels.unmark(contacts.links);
        self.scratch.short_step.end(contacts.manifolds, self.joints.active().1);
        self.find_broken_joints();
        counts
    }

    /// Before a solve, names the bodies of dense streams that are landing. Their islands get substeps that are short enough for
    /// the blows, before any error shows the need.
    pub fn expect_blows(&mut self, bodies: &[u32]) {
        self.scratch.landing.clear();
        self.scratch.landing.reserve(self.sleep.awake.members().len());
        self.scratch.landing.extend_from_slice(bodies);
    }

    /// The deepest overlap of rigid contacts, and the widest gap of a joint, that the last solve left, in metres.
    pub fn worst_overlap_and_joint_gap(&self) -> [Real; 2] {
        self.scratch.accuracy.left()
    }

    fn find_broken_joints(&mut self) {
        let broken = &mut self.scratch.broken;
        broken.clear();
        broken.extend(self.joints.needs_review().filter(|(.., joint)| joint.is_overloaded()).map(|(index, ..)| index));
        broken.sort_unstable();
    }

    /// Springs that were tuned to each step would turn the depth at which a pile rests into a launch, at the first short
    /// step. So they follow a longer substep at once, and a shorter one slowly.
    fn tune(&mut self, settings: &Settings, duration: Real) -> Step {
        let eased = self.tuned_substep / (1.0 + duration / RETUNING_TIME);
        self.tuned_substep = max(duration / settings.substeps as Real, eased);
        Step::new(settings, duration, self.tuned_substep)
    }

    fn find_islands(&mut self, executor: &dyn Executor, step: &Step, bodies: &Bodies<'_>, contacts: &Contacts<'_>) {
        let (Scratch { islands, accuracy, buckling, heaps, capped, landing, sieve, .. }, awake) =
            (&mut *self.scratch, &self.sleep.awake);
        sieve.reserve(executor, contacts.links.len());
        islands.find(executor, awake, contacts.links, (self.joints.active().0, &self.articulations));
        accuracy.begin(executor, step, (awake, islands), (bodies.masses, &self.troubles));
        capped.clear();
        heaps.begin(awake.members().len());
        reserve_total(capped, 3 * awake.members().len());
        accuracy.foresee_tumbling(executor, step, (awake, bodies.masses), (bodies.placements, bodies.velocities));
        accuracy.foresee_swinging(
            (executor, sieve),
            step,
            islands,
            (contacts.links, contacts.manifolds),
            (bodies.masses, bodies.placements, bodies.velocities),
        );
        accuracy.foresee_landing(step, (awake, islands), landing.drain(..), bodies.velocities);
        accuracy.foresee(step, islands, (contacts.links, contacts.manifolds), (bodies.masses, bodies.placements));
        buckling.foresee(
            (executor, step),
            (awake, islands, accuracy),
            (contacts.links, contacts.manifolds),
            (bodies.masses, bodies.placements),
        );
    }

    fn defer_bounces(
        &mut self,
        executor: &dyn Executor,
        step: &Step,
        bodies: &Bodies<'_>,
        contacts: &mut Contacts<'_>,
    ) {
        let (Scratch { islands, accuracy, deferred, sieve, .. }, &Bodies { placements, velocities, masses, .. }) =
            (&mut *self.scratch, bodies);
        deferred.clear();
        if step.settings.defers_bounces {
            let bouncers = Bouncers { placements, velocities, masses, accuracy, articulations: &self.articulations };
            let (all, ends) = ((&*contacts.links, &*contacts.manifolds), &islands.contact_ends);
            deferred.extend(
                sieve.pick(executor, ends.len(), |position| bouncers.is_left_to_sweep(step, all, ends, position)),
            );
            for &position in &*deferred {
                contacts.manifolds[position as usize].clear_loads();
                islands.contact_ends[position as usize] = [NONE; 2];
            }
        }
    }

    fn choose_direct(
        &mut self,
        executor: &dyn Executor,
        step: &Step,
        bodies: &Bodies<'_>,
        contacts: &Contacts<'_>,
        retry: bool,
    ) {
        let (Scratch { accuracy, buckling, heaps, islands, selection, .. }, (joints, _, joint_colours)) =
            (&mut *self.scratch, self.joints.active());
        heaps.find(
            executor,
            (accuracy, islands, buckling),
            (contacts.links, contacts.manifolds),
            (bodies.masses, step.settings.gravity.norm()),
        );
        let graph = Graph {
            awake: &self.sleep.awake,
            symptoms: Symptoms {
                accuracy,
                heaps,
                awake: &self.sleep.awake,
                masses: bodies.masses,
                placements: bodies.placements,
                velocities: bodies.velocities,
                joints,
            },
            contacts: contacts.links,
            manifolds: contacts.manifolds,
            colours: [&self.colours, joint_colours],
            articulations: &self.articulations,
        };
        selection.choose(&graph, islands, retry);
    }

    /// Sorts what is left to the iterative solver into batches.
    fn schedule(
        &mut self,
        executor: &dyn Executor,
        settings: &Settings,
        bodies: &Bodies<'_>,
        contacts: &mut Contacts<'_>,
        counts: &mut Counts,
    ) {
        let Scratch {
            islands,
            selection,
            buckling,
            partition,
            contact_schedule,
            joint_schedule,
            solved_bodies,
            workspaces,
            ..
        } = &mut *self.scratch;
        let (joint_edges, _, joint_colours) = self.joints.active();
        let lanes = workspaces.choose_lanes(settings.simd, contacts.links.len() + joint_edges.len());
        let inverse_masses =
            |place: u32| InverseMasses::of(&bodies.masses[self.sleep.awake.members()[place as usize] as usize]);
        partition.make(
            (executor.threads(), lanes),
            &self.sleep.awake,
            (islands, &selection.triage, buckling),
            bodies.placements,
        );
        counts.refined_bodies = partition.refined_bodies();
        contact_schedule.make(
            (executor, lanes),
            (partition, Some(&inverse_masses)),
            &islands.contact_ends,
            contacts.links,
            &mut self.colours,
        );
        joint_schedule.make((executor, lanes), (partition, None), &islands.joint_ends, joint_edges, joint_colours);
        counts.stages = contact_schedule.run_count() + joint_schedule.run_count();
        counts.batches = ((contact_schedule.batch_count() + joint_schedule.batch_count()) * lanes).div_ceil(LANES);
        counts.uncoloured = contact_schedule.uncoloured_count() + joint_schedule.uncoloured_count();
        reserve_total(solved_bodies, partition.bodies.capacity());
        solved_bodies.resize(partition.bodies.len(), Zeroable::zeroed());
    }

    /// Runs the direct solver on what was chosen and, unless this is a `retry`, the iterative one on the rest. Returns how
    /// many bodies the direct solver had.
    fn run(
        &mut self,
        executor: &dyn Executor,
        step: &Step,
        bodies: &Bodies<'_>,
        (contacts, outlines): (&mut Contacts<'_>, Option<&dyn Outlines>),
        retry: bool,
    ) -> usize {
        let (scratch, (joint_edges, joints, _)) = (&mut *self.scratch, self.joints.active());
        let inputs = Inputs {
            step,
            placements: bodies.placements,
            velocities: bodies.velocities,
            masses: bodies.masses,
            forces: bodies.forces,
            edges: contacts.links,
            outlines,
            joint_edges,
            caution: Default::default(),
            articulations: &self.articulations,
            awake: &self.sleep.awake,
            contact_ends: &scratch.islands.contact_ends,
            joint_ends: &scratch.islands.joint_ends,
            accuracy: &scratch.accuracy,
            partition: &scratch.partition,
            contacts: &scratch.contact_schedule,
            joints: &scratch.joint_schedule,
        };
        let Scratch { selection, jobs, solved_bodies, workspaces, capped, .. } = scratch;
        jobs.start(executor, &inputs, selection, contacts.manifolds, joints);
        // Where the direct solver has everything, as in a world of one robot, the iterative one's work would be thrown away.
        let is_all_direct = selection.bodies.len() + scratch.islands.all_links.len() == inputs.awake.members().len()
            && selection.jobs.iter().all(|job| !job.is_region);
        if !retry && !is_all_direct {
            workspaces.solve(executor, &inputs, &jobs.regions, (contacts.manifolds, joints, solved_bodies));
        }
        jobs.finish(&inputs, selection, (solved_bodies, contacts.manifolds, joints), capped);
        jobs.write_articulations(selection, &mut self.articulations);
        selection.bodies.len() + if retry { 0 } else { scratch.islands.all_links.len() }
    }
}
