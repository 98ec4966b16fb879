//! The solver's lasting state, and the order of its work in a step.

mod outcomes;
mod saved;

use bytemuck::Zeroable;
use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_core::{BodyKind, Placement, Velocity};
use carom_math::Real;
use carom_simd::LANES;
use carom_tasks::{Executor, PerWorker, Serial, for_each, reserve_total};

use crate::body::SolvedBody;
use crate::graph::colours::Colours;
use crate::graph::crowding::Crowding;
use crate::graph::islands::Islands;
use crate::graph::sleep::Sleep;
use crate::inputs::Inputs;
use crate::joint::{Joint, Joints};
use crate::mass::{Force, Mass};
use crate::schedule::batching::Schedule;
use crate::schedule::capacity::Capacity;
use crate::schedule::partition::Partition;
use crate::settings::Settings;
use crate::step::Step;
use crate::substeps::{Groups, Workspace};

/// Every body, by index. The solver moves only those that it has awake.
#[derive(Debug)]
pub struct Bodies<'a> {
    /// Where they are.
    pub placements: &'a [Placement],
    /// How they move.
    pub velocities: &'a [Velocity],
    /// Read for dynamic bodies only.
    pub masses: &'a [Mass],
    /// Read for dynamic bodies only.
    pub forces: &'a [Force],
}

/// The manifolds that might have an awake body, and the edge of each.
#[derive(Debug)]
pub struct Contacts<'a> {
    /// Only those that were given to [`Solver::add_contact`] are solved.
    pub links: &'a mut [ConstraintEdge],
    /// The solver writes their anchors and loads.
    pub manifolds: &'a mut [Manifold],
}

/// How much work the last step was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Dynamic bodies that were moved.
    pub bodies: usize,
    /// Sets of those bodies that are joined by contacts and joints.
    pub islands: usize,
    /// Runs of batches that share no body.
    pub stages: usize,
    /// Sets of up to eight manifolds, or eight joints, that were solved at once.
    pub batches: usize,
    /// Manifolds and joints for which their bodies had no colour left. They are solved too, more slowly.
    pub uncoloured: usize,
}

#[derive(Debug, Default)]
struct Scratch {
    islands: Islands,
    crowding: Crowding,
    partition: Partition,
    contact_schedule: Schedule,
    joint_schedule: Schedule,
    solved_bodies: Vec<[SolvedBody; LANES]>,
    workspaces: PerWorker<Workspace>,
    /// At each island's root, whether the island must stay awake.
    must_stay_awake: Vec<bool>,
    falling_asleep: Vec<[u32; 2]>,
    overflowed: Vec<u32>,
    broken: Vec<u32>,
}

/// Moves dynamic bodies, and keeps their joints, their islands, their sleep and the colours of their contacts.
#[derive(Debug, Default)]
pub struct Solver {
    colours: Colours,
    joints: Joints,
    sleep: Sleep,
    scratch: Scratch,
}

carom_core::clone_reusing_memory!(Solver { colours, joints, sleep } scratch { scratch });

impl Solver {
    /// Between steps, exchanges scratch memory with another solver, so that many can take turns with one lot.
    #[doc(hidden)]
    pub fn swap_scratch(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.scratch, &mut other.scratch);
    }

    /// Wakes a dynamic body with its island, or takes in a new one. Calls `woken` for each body that was not awake.
    pub fn wake(&mut self, body: u32, mut woken: impl FnMut(u32)) {
        self.colours.grow_for(body);
        self.sleep.wake(body, |member| {
            self.joints.set_body_awake(member, true);
            woken(member);
        });
    }

    /// Stops moving a body, which must be awake.
    pub fn remove(&mut self, body: u32) {
        self.sleep.awake.remove(body);
        self.joints.set_body_awake(body, false);
    }

    /// Adds a joint between bodies of these kinds. Its index must be small, and not in use.
    pub fn insert_joint(&mut self, index: u32, joint: Joint, kinds: [BodyKind; 2]) {
        self.joints.insert(index, joint, kinds, &self.sleep.awake);
    }

    /// Removes a joint.
    pub fn remove_joint(&mut self, index: u32) -> Joint {
        self.joints.remove(index)
    }

    /// One joint.
    pub fn joint(&self, index: u32) -> &Joint {
        self.joints.get(index)
    }

    /// Changes a joint.
    pub fn edit_joint(&mut self, index: u32, edit: impl FnOnce(&mut Joint)) {
        self.joints.edit(index, edit);
    }

    /// The joints of a body of any kind.
    pub fn joints_of(&self, body: u32) -> impl Iterator<Item = u32> + Clone {
        self.joints.of(body)
    }

    /// Straight after a step, the joints whose force or torque passed their threshold, in rising order. They held all
    /// the same.
    pub fn broken_joints(&self) -> &[u32] {
        &self.scratch.broken
    }

    /// Adds a manifold. The order of these calls, among edges that share bodies, decides the order of solving.
    #[inline]
    pub fn add_contact(&mut self, edge: &mut ConstraintEdge) {
        self.colours.add(edge);
    }

    /// Removes a manifold that was added.
    #[inline]
    pub fn remove_contact(&mut self, edge: &ConstraintEdge) {
        self.colours.remove(edge);
    }

    /// Works out where the awake bodies will be in `duration` seconds. [`commit`](Self::commit) moves them there.
    pub fn solve(
        &mut self,
        executor: &dyn Executor,
        settings: &Settings,
        duration: Real,
        bodies: Bodies<'_>,
        contacts: Contacts<'_>,
    ) -> Counts {
        let _span = tracing::debug_span!("solve").entered();
        let Scratch {
            islands, crowding, partition, contact_schedule, joint_schedule, solved_bodies, workspaces, ..
        } = &mut self.scratch;
        let (joint_edges, joints, joint_colours) = self.joints.active();
        islands.find(executor, &self.sleep.awake, contacts.links, joint_edges);
        partition.make(executor.threads(), &self.sleep.awake, islands, bodies.placements);
        contact_schedule.make(executor, partition, &islands.contact_ends, contacts.links, &mut self.colours);
        joint_schedule.make(executor, partition, &islands.joint_ends, joint_edges, joint_colours);
        crowding.count(contacts.links, bodies.placements.len(), contact_schedule.uncoloured_count() > 0);
        let counts = Counts {
            bodies: islands.roots.len(),
            islands: islands.count,
            stages: contact_schedule.run_count() + joint_schedule.run_count(),
            batches: contact_schedule.batch_count() + joint_schedule.batch_count(),
            uncoloured: contact_schedule.uncoloured_count() + joint_schedule.uncoloured_count(),
        };
        reserve_total(solved_bodies, partition.bodies.capacity());
        solved_bodies.resize(partition.bodies.len(), Zeroable::zeroed());

        let step = Step::new(settings, duration);
        let inputs = Inputs {
            step: &step,
            placements: bodies.placements,
            velocities: bodies.velocities,
            masses: bodies.masses,
            forces: bodies.forces,
            edges: contacts.links,
            joint_edges,
            crowding,
            partition,
            contacts: contact_schedule,
            joints: joint_schedule,
        };
        workspaces.grow_for(executor);
        let capacities = Capacity::of(partition, contact_schedule, joint_schedule);
        workspaces.iter_mut().enumerate().for_each(|(worker, workspace)| workspace.reserve(capacities[worker.min(1)]));
        let (large, small) = Groups::new(&inputs, contacts.manifolds, joints, solved_bodies).large_and_small();
        large.solve(executor, workspaces.get_mut(0));
        for_each(executor, small, 1, |worker, groups| groups.solve(&Serial, &mut workspaces.get(worker)));
        self.review_constraints(duration, bodies.velocities, contacts.links);
        counts
    }

    /// Finds the joints that broke, and the bodies that are driven: however slowly, they must not fall asleep. The
    /// commit adds the duration, which leaves them still for no time.
    fn review_constraints(&mut self, duration: Real, velocities: &[Velocity], contacts: &[ConstraintEdge]) {
        let is_carried = |edge: &ConstraintEdge| {
            edge.partner == BodyKind::Kinematic && edge.is_solved() && !velocities[edge.bodies[1] as usize].is_zero()
        };
        for edge in contacts.iter().filter(|edge| is_carried(edge)) {
            self.sleep.still_for[edge.bodies[0] as usize] = -duration;
        }
        self.scratch.broken.clear();
        for (index, edge, joint) in self.joints.needs_review() {
            if is_carried(edge) || joint.is_driving() {
                self.sleep.still_for[edge.bodies[0] as usize] = -duration;
            }
            self.scratch.broken.extend(joint.is_overloaded().then_some(index));
        }
        self.scratch.broken.sort_unstable();
    }
}
