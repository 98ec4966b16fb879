//! The solver's lasting state, and the order of its work in a step.

use bytemuck::Zeroable;
use carom_core::manifold::{Link, Manifold};
use carom_core::{BodyKind, NONE, Placement, Velocity};
use carom_math::Real;
use carom_simd::LANES;
use carom_tasks::{Executor, PerWorker, Serial, for_each, reserve_total};

use crate::body::Outcome;
use crate::colours::Colours;
use crate::group::{Groups, Inputs, Workspace};
use crate::islands::Islands;
use crate::plan::Plan;
use crate::settings::{MOST_SPEED, Step};
use crate::sleep::Sleep;
use crate::{Force, Mass, Settings};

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
    /// Only those that were given to [`Solver::link`] are solved.
    pub links: &'a mut [Link],
    /// The solver writes their anchors and loads.
    pub manifolds: &'a mut [Manifold],
}

/// How much work the last step was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Dynamic bodies that were moved.
    pub bodies: usize,
    /// Sets of those bodies that are joined by contacts.
    pub islands: usize,
    /// Runs of batches that share no body.
    pub stages: usize,
    /// Sets of up to eight manifolds that were solved at once.
    pub batches: usize,
    /// Manifolds for which their bodies had no colour left. They are solved too, more slowly.
    pub uncoloured: usize,
}

#[derive(Debug, Default)]
struct Scratch {
    islands: Islands,
    plan: Plan,
    outcomes: Vec<[Outcome; LANES]>,
    workspaces: PerWorker<Workspace>,
    /// At each island's root, whether the island must stay awake.
    restless: Vec<bool>,
    sleepers: Vec<[u32; 2]>,
    overflowed: Vec<u32>,
}

/// Moves dynamic bodies, and keeps their islands, their sleep and the colours of their contacts.
#[derive(Debug, Default)]
pub struct Solver {
    colours: Colours,
    sleep: Sleep,
    scratch: Scratch,
}

impl Solver {
    /// Wakes a dynamic body with its island, or takes in a new one. Calls `woken` for each body that was not awake.
    pub fn wake(&mut self, body: u32, woken: impl FnMut(u32)) {
        self.colours.provide_for(body);
        self.sleep.wake(body, woken);
    }

    /// Stops moving a body, which must be awake.
    pub fn remove(&mut self, body: u32) {
        self.sleep.awake.remove(body);
    }

    /// Takes on a manifold. The order of these calls, among links that share bodies, decides the order of solving.
    #[inline]
    pub fn link(&mut self, link: &mut Link) {
        self.colours.add(link);
    }

    /// Gives up a manifold that it had taken on.
    #[inline]
    pub fn unlink(&mut self, link: &Link) {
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
        let Scratch { islands, plan, outcomes, workspaces, .. } = &mut self.scratch;
        islands.find(&self.sleep.awake, contacts.links);
        plan.make(&self.sleep.awake, islands, contacts.links, &mut self.colours);
        let counts = Counts {
            bodies: islands.roots.len(),
            islands: islands.count,
            stages: plan.stage_count(),
            batches: plan.batch_count(),
            uncoloured: plan.uncoloured_count(),
        };

        reserve_total(outcomes, plan.bodies.capacity());
        outcomes.resize(plan.bodies.len(), Zeroable::zeroed());
        workspaces.provide_for(executor);
        workspaces.iter_mut().for_each(|workspace| workspace.reserve(plan.bodies.capacity(), counts.batches));
        let step = Step::new(settings, duration);
        let inputs = Inputs {
            step: &step,
            placements: bodies.placements,
            velocities: bodies.velocities,
            masses: bodies.masses,
            forces: bodies.forces,
            links: contacts.links,
        };
        let (large, small) = Groups::new(plan, contacts.manifolds, outcomes).large_and_small();
        large.solve(executor, &inputs, workspaces.get_mut(0));
        for_each(executor, small, 1, |worker, groups| groups.solve(&Serial, &inputs, &mut workspaces.get(worker)));

        // However slowly a kinematic body moves, what it touches must follow.
        for link in contacts.links.iter().filter(|link| link.partner == BodyKind::Kinematic && link.is_solved()) {
            if !bodies.velocities[link.bodies[1] as usize].is_zero() {
                self.sleep.still_for[link.bodies[0] as usize] = -duration;
            }
        }
        counts
    }

    /// Between [`solve`](Self::solve) and [`commit`](Self::commit), the new velocity of a body that will be moved.
    pub fn solved_velocity(&self, body: u32) -> Option<Velocity> {
        let outcome =
            &self.scratch.outcomes.as_flattened()[self.scratch.plan.lane_of(self.sleep.awake.position(body))?];
        (outcome.fastest < MOST_SPEED).then(|| Velocity::new(outcome.linear, outcome.angular))
    }

    /// The bodies whose state overflowed in the last step, in rising order. They were left as they were.
    pub fn overflowed(&self) -> &[u32] {
        &self.scratch.overflowed
    }

    /// Straight after a step, puts the islands that have been still for long enough to sleep.
    pub fn put_to_sleep(&mut self, settings: &Settings, mut fell_asleep: impl FnMut(u32)) {
        let Scratch { islands, restless, sleepers, .. } = &mut self.scratch;
        let members = self.sleep.awake.members();
        restless.clear();
        restless.resize(members.len(), false);
        for (&body, &root) in members.iter().zip(&islands.roots) {
            let still_for = self.sleep.still_for[body as usize];
            restless[root as usize] |= still_for == 0.0 || still_for < settings.sleep_delay;
        }
        reserve_total(sleepers, members.len());
        let at_rest = members.iter().zip(&islands.roots).filter(|&(_, &root)| !restless[root as usize]);
        sleepers.extend(at_rest.map(|(&body, &root)| [body, members[root as usize]]));
        for [body, leader] in sleepers.drain(..) {
            self.sleep.join(body, leader);
            fell_asleep(body);
        }
    }

    /// Writes the bodies' new states, after [`solve`](Self::solve) with the same settings and duration.
    pub fn commit(
        &mut self,
        settings: &Settings,
        duration: Real,
        placements: &mut [Placement],
        velocities: &mut [Velocity],
    ) {
        let Scratch { plan, outcomes, overflowed, .. } = &mut self.scratch;
        overflowed.clear();
        for (&body, outcome) in plan.bodies.as_flattened().iter().zip(outcomes.as_flattened()) {
            if body == NONE {
                continue;
            }
            let still_for = &mut self.sleep.still_for[body as usize];
            *still_for = if outcome.rim_speed < settings.sleep_speed { *still_for + duration } else { 0.0 };
            if outcome.fastest < MOST_SPEED {
                placements[body as usize] = outcome.placement;
                velocities[body as usize] = Velocity::new(outcome.linear, outcome.angular);
            } else {
                overflowed.push(body);
            }
        }
        overflowed.sort_unstable();
    }
}
