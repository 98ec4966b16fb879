//! The solver's lasting state, and the order of its work in a step.

mod outcomes;
mod resting;
mod saved;
mod solve;

use std::sync::atomic::AtomicBool;

use carom_core::TrackedVec;
use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_core::{BodyKind, Placement, Velocity};
use carom_math::Real;
use carom_simd::LANES;

pub use self::saved::BodyMemory;
use crate::articulation::Articulations;
use crate::body::SolvedBody;
use crate::direct::jobs::Jobs;
use crate::direct::selection::Selection;
use crate::graph::accuracy::{Accuracy, Trouble};
use crate::graph::buckling::Buckling;
use crate::graph::carousels::Carousels;
use crate::graph::colours::Colours;
use crate::graph::heaps::Heaps;
use crate::graph::islands::Islands;
use crate::graph::sieve::Sieve;
use crate::graph::sleep::Sleep;
use crate::joint::{Joint, Joints};
use crate::mass::{Force, Mass};
use crate::recovery::Recovery;
use crate::schedule::batching::Schedule;
use crate::schedule::partition::Partition;
use crate::short_step::ShortStep;
use crate::substeps::Workspaces;
use crate::tuning::{COARSE_TOLERANCE, FAR_JOINT_ARM};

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
    /// Runs of batches that share no body, and so may be solved side by side.
    pub stages: usize,
    /// Sets of eight lanes in which manifolds or joints were solved side by side.
    pub batches: usize,
    /// Manifolds and joints for which their bodies had no colour left. They are solved too, more slowly.
    pub uncoloured: usize,
    /// Bodies that were solved directly, since the iterative solver would have got them visibly wrong.
    pub direct_bodies: usize,
    /// Bodies of large islands that took shorter substeps, for the same reason.
    pub refined_bodies: usize,
    /// Islands that needed more effort than their size allows, and may be left with a visible error.
    pub capped_islands: usize,
}

#[derive(Debug, Default)]
struct Scratch {
    islands: Islands,
    accuracy: Accuracy,
    buckling: Buckling,
    carousels: Carousels,
    heaps: Heaps,
    sieve: Sieve,
    selection: Selection,
    jobs: Jobs,
    capped: Vec<u32>,
    /// The bodies that are [expected to be struck](Solver::expect_blows).
    landing: Vec<u32>,
    /// The positions of the manifolds whose bounces are left to a sweep.
    deferred: Vec<u32>,
    recovery: Recovery,
    partition: Partition,
    contact_schedule: Schedule,
    joint_schedule: Schedule,
    solved_bodies: Vec<[SolvedBody; LANES]>,
    workspaces: Workspaces,
    /// At each island's root, whether the island must stay awake, and whether it meets anything that is not dynamic.
    must_stay_awake: Vec<AtomicBool>,
    is_grounded: Vec<AtomicBool>,
    /// The bodies that fall asleep, and the first body of each one's island.
    falling_asleep: Vec<u32>,
    leaders: Vec<u32>,
    short_step: ShortStep,
    overflowed: Vec<u32>,
    broken: Vec<u32>,
}

/// Moves dynamic bodies, and keeps their joints, their islands, their sleep and the colours of their contacts.
#[derive(Debug, Default)]
pub struct Solver {
    colours: Colours,
    joints: Joints,
    /// The caller adds, edits and removes them between steps. All the links of one are woken together.
    #[doc(hidden)]
    pub articulations: Articulations,
    sleep: Sleep,
    /// By body.
    troubles: TrackedVec<Trouble>,
    /// The substep to which the iterative solver's springs are tuned, in seconds.
    tuned_substep: Real,
    /// It is boxed, so that the worlds of a batch exchange it by a pointer.
    scratch: Box<Scratch>,
}

carom_core::clone_reusing_memory!(Solver { colours, joints, articulations, sleep, troubles, tuned_substep } scratch { scratch });

impl Solver {
    /// Wakes a dynamic body with its island, or takes in a new one. Calls `woken` for each body that was not awake.
    pub fn wake(&mut self, body: u32, mut woken: impl FnMut(u32)) {
        self.colours.grow_for(body);
        self.troubles.grow_for(body, Trouble::default());
        self.sleep.wake(body, |member| {
            self.joints.set_body_awake(member, true);
            woken(member);
        });
    }

    /// Stops moving a body, which must be awake.
    pub fn remove(&mut self, body: u32) {
        self.sleep.awake.remove(body);
        self.troubles.get_mut(body as usize).into_iter().for_each(|trouble| *trouble = Trouble::default());
        self.joints.set_body_awake(body, false);
    }

    /// Forgets how long an awake body has been still, and what trouble it has given.
    #[doc(hidden)]
    pub fn forget_body(&mut self, body: u32) {
        (self.troubles[body as usize], self.sleep.stillness[body as usize].time) = (Trouble::default(), 0.0);
    }

    /// Adds a joint between bodies of these kinds. Its index must be small, and not in use.
    pub fn insert_joint(&mut self, index: u32, mut joint: Joint, kinds: [BodyKind; 2]) {
        let is_far = |end: usize| kinds[end] == BodyKind::Static && joint.frames[end].position.amax() > FAR_JOINT_ARM;
        joint.far_end = (0..2).find(|&end| is_far(end.into()));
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

    /// Says that a joint is new, or that one of its bodies has been teleported. If that has left it open, it will be
    /// closed by moving its bodies, which gain no speed.
    #[doc(hidden)]
    pub fn note_jump(&mut self, index: u32, placements: &[Placement], masses: &[Mass]) {
        let mut gaps = [0.0; 2];
        self.joints.edit(index, |joint| gaps = joint.rewind(placements));
        let edge = self.joints.edge(index);
        let body = edge.bodies[0] as usize;
        if edge.is_solved() && carom_math::max(gaps[0] / masses[body].motion.size, gaps[1]) > COARSE_TOLERANCE {
            self.troubles[body].is_torn = true;
        }
    }

    /// The joints of a body of any kind.
    pub fn joints_of(&self, body: u32) -> impl Iterator<Item = u32> + Clone {
        self.joints.of(body)
    }

    /// Those of them that are solved, which needs a dynamic body.
    pub fn acting_joints_of(&self, body: u32) -> impl Iterator<Item = u32> + Clone {
        self.joints.of(body).filter(|&joint| self.joints.edge(joint).is_solved())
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
}
