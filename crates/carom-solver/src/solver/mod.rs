//! The solver's lasting state, and the order of its work in a step.

mod outcomes;

use bytemuck::Zeroable;
use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_core::{BodyKind, Placement, Velocity};
use carom_math::Real;
use carom_simd::LANES;
use carom_tasks::{Executor, PerWorker, Serial, for_each, reserve_total};

use crate::body::Outcome;
use crate::colours::Colours;
use crate::crowding::Crowding;
use crate::group::{Groups, Inputs, Workspace};
use crate::islands::Islands;
use crate::joint::Joints;
use crate::plan::Plan;
use crate::room::Demand;
use crate::schedule::Schedule;
use crate::settings::Step;
use crate::sleep::Sleep;
use crate::{Force, Joint, Mass, Settings};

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

/// The manifolds that might have an awake body, and the link of each.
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
    plan: Plan,
    contact_schedule: Schedule,
    joint_schedule: Schedule,
    outcomes: Vec<[Outcome; LANES]>,
    workspaces: PerWorker<Workspace>,
    /// At each island's root, whether the island must stay awake.
    restless: Vec<bool>,
    sleepers: Vec<[u32; 2]>,
    overflowed: Vec<u32>,
    broken: Vec<u32>,
}

/// Moves dynamic bodies, and keeps their joints, their islands, their sleep and the colours of their contacts.
#[derive(Debug, Default)]
pub struct Solver {
    pub(crate) colours: Colours,
    pub(crate) joints: Joints,
    pub(crate) sleep: Sleep,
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
            self.joints.follow(member, true);
            woken(member);
        });
    }

    /// Stops moving a body, which must be awake.
    pub fn remove(&mut self, body: u32) {
        self.sleep.awake.remove(body);
        self.joints.follow(body, false);
    }

    /// Takes on a joint between bodies of these kinds. Its index must be small, and not in use.
    pub fn insert_joint(&mut self, index: u32, joint: Joint, kinds: [BodyKind; 2]) {
        self.joints.insert(index, joint, kinds, &self.sleep.awake);
    }

    /// Gives up a joint.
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

    /// Takes on a manifold. The order of these calls, among links that share bodies, decides the order of solving.
    #[inline]
    pub fn add_contact(&mut self, link: &mut ConstraintEdge) {
        self.colours.add(link);
    }

    /// Gives up a manifold that it had taken on.
    #[inline]
    pub fn remove_contact(&mut self, link: &ConstraintEdge) {
        self.colours.remove(link);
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
        let Scratch { islands, crowding, plan, contact_schedule, joint_schedule, outcomes, workspaces, .. } =
            &mut self.scratch;
        let (joint_links, joints, joint_colours) = self.joints.active();
        islands.find(executor, &self.sleep.awake, contacts.links, joint_links);
        plan.make(executor.threads(), &self.sleep.awake, islands, bodies.placements);
        contact_schedule.make(executor, plan, &islands.contact_ends, contacts.links, &mut self.colours);
        joint_schedule.make(executor, plan, &islands.joint_ends, joint_links, joint_colours);
        crowding.count(contacts.links, bodies.placements.len(), contact_schedule.uncoloured_count() > 0);
        let counts = Counts {
            bodies: islands.roots.len(),
            islands: islands.count,
            stages: contact_schedule.stage_count() + joint_schedule.stage_count(),
            batches: contact_schedule.batch_count() + joint_schedule.batch_count(),
            uncoloured: contact_schedule.uncoloured_count() + joint_schedule.uncoloured_count(),
        };
        reserve_total(outcomes, plan.bodies.capacity());
        outcomes.resize(plan.bodies.len(), Zeroable::zeroed());

        let step = Step::new(settings, duration);
        let inputs = Inputs {
            step: &step,
            placements: bodies.placements,
            velocities: bodies.velocities,
            masses: bodies.masses,
            forces: bodies.forces,
            links: contacts.links,
            joint_links,
            crowding,
            plan,
            contacts: contact_schedule,
            joints: joint_schedule,
        };
        workspaces.grow_for(executor);
        let demands = Demand::of(&inputs);
        workspaces.iter_mut().enumerate().for_each(|(worker, workspace)| workspace.reserve(demands[worker.min(1)]));
        let (large, small) = Groups::new(&inputs, contacts.manifolds, joints, outcomes).large_and_small();
        large.solve(executor, workspaces.get_mut(0));
        for_each(executor, small, 1, |worker, groups| groups.solve(&Serial, &mut workspaces.get(worker)));
        self.review(duration, bodies.velocities, contacts.links);
        counts
    }

    /// Finds the joints that broke, and the bodies that are driven: however slowly, they must not fall asleep. The
    /// commit adds the duration, which leaves them still for no time.
    fn review(&mut self, duration: Real, velocities: &[Velocity], contacts: &[ConstraintEdge]) {
        let is_carried = |link: &ConstraintEdge| {
            link.partner == BodyKind::Kinematic && link.is_solved() && !velocities[link.bodies[1] as usize].is_zero()
        };
        for link in contacts.iter().filter(|link| is_carried(link)) {
            self.sleep.still_for[link.bodies[0] as usize] = -duration;
        }
        self.scratch.broken.clear();
        for (index, link, joint) in self.joints.watched() {
            if is_carried(link) || joint.is_driving() {
                self.sleep.still_for[link.bodies[0] as usize] = -duration;
            }
            self.scratch.broken.extend(joint.is_overloaded().then_some(index));
        }
        self.scratch.broken.sort_unstable();
    }
}
