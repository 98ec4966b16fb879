//! What follows the solve: reading its results, and committing them.

use std::f32::consts::PI;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use carom_core::{NONE, Placement, Velocity};
use carom_math::{Real, Vec3, max, min};
use carom_tasks::{Collector, Executor, Serial, reserve_total, scatter};

use super::{Bodies, Scratch, Solver};
use crate::body::SolvedBody;
use crate::direct::blow::Blow;
use crate::mass::MotionSettings;
use crate::settings::Settings;
use crate::tuning::{CROWDED_STRAYING, SMALL_ISLAND, STRAYING, WOBBLING};

/// Bodies in a block, when they are committed or strays are looked for.
const GRAIN: usize = 512;

impl Solver {
    #[inline]
    fn lane_of(&self, body: u32) -> Option<usize> {
        self.scratch.partition.lane_of(self.sleep.awake.position(body))
    }

    /// Between [`solve`](Self::solve) and [`commit`](Self::commit), the new state of a body that will be moved.
    #[inline]
    pub fn solved_state(&self, body: u32) -> Option<(Placement, Velocity)> {
        let solved = &self.scratch.solved_bodies.as_flattened()[self.lane_of(body)?];
        solved.is_valid().then(|| (solved.placement, Velocity::new(solved.linear, solved.angular)))
    }

    /// After the solve, the positions of the manifolds that were about to bounce, and were left for the caller to sweep.
    #[doc(hidden)]
    pub fn deferred_contacts(&self) -> &[u32] {
        &self.scratch.deferred
    }

    /// Before the commit, whether a body is in an island too large for each of its impacts to be followed.
    #[inline]
    #[doc(hidden)]
    pub fn is_crowded(&self, body: u32) -> bool {
        let islands = &self.scratch.islands;
        islands
            .roots
            .get(self.sleep.awake.position(body) as usize)
            .is_some_and(|&root| islands.free_bodies(root) > SMALL_ISLAND)
    }

    /// Before the commit, the bodies that the step takes well off the path that they began on, in no order. They may reach
    /// shapes with which they have no manifold. So may a thin body in a small island that `wobbles` in its turn, a scaled axis.
    #[doc(hidden)]
    pub fn strays(
        &self,
        (executor, collector): (&dyn Executor, &mut Collector<u32>),
        (settings, duration): (&Settings, Real),
        bodies: &Bodies<'_>,
        wobbles: impl Fn(u32, Vec3) -> bool + Sync,
        strays: &mut Vec<u32>,
    ) {
        let Scratch { partition, solved_bodies, .. } = &*self.scratch;
        let (fall, all) = (settings.gravity.norm() * duration * duration, partition.bodies.as_flattened());
        let is_stray = |body: u32, solved: &SolvedBody| {
            let Some(start) = bodies.velocities.get(body as usize) else { return false };
            let off_course = solved.placement.offset_from(&bodies.placements[body as usize]) - start.linear * duration;
            let MotionSettings { reach, size, .. } = bodies.masses[body as usize].motion;
            let distance = off_course.norm() + (solved.angular - start.angular).norm() * duration * reach;
            let is_link = || self.articulations.place_of(body).is_some();
            let near = min(STRAYING[0] * max(reach, 0.5 * size), STRAYING[1]) + fall;
            // A body that is pinched can turn far in a step, and be still at both its ends.
            let is_wobbling = || {
                let turn =
                    2.0 * (solved.placement.rotation * bodies.placements[body as usize].rotation.inverse()).imag();
                // The poses do not show a turn that comes most of the way round.
                let spun = solved.angular * duration;
                let turn = if spun.norm() > PI { spun } else { turn };
                turn.norm() * reach > WOBBLING[1] * size && solved.is_valid() && wobbles(body, turn)
            };
            let is_whirling = solved.angular.norm() * duration > WOBBLING[2];
            if (reach > WOBBLING[0] * size || is_whirling) && !is_link() && !self.is_crowded(body) && is_wobbling() {
                return true;
            }
            distance > min(near, CROWDED_STRAYING * size + fall)
                && solved.is_valid()
                && (distance > CROWDED_STRAYING * size + fall || !self.is_crowded(body) && !is_link())
                && (reach > 0.0 || !is_link())
        };
        collector.reserve(executor, all.len());
        reserve_total(strays, all.len());
        collector.collect_range(executor, all.len(), GRAIN, strays, |lanes, strays| {
            let own = all[lanes.clone()].iter().zip(&solved_bodies.as_flattened()[lanes]);
            strays.extend(own.filter(|&(&body, solved)| is_stray(body, solved)).map(|(&body, _)| body));
        });
    }

    /// Solves a blow that comes `left` seconds before the end of the step, and says whether it could.
    #[doc(hidden)]
    pub fn solve_blow(&self, settings: &Settings, left: Real, blow: &mut Blow) -> bool {
        blow.solve(settings, left, |index| self.joints.get(index))
    }

    /// Adds the impulses of a blow to a joint's load in a step of `duration` seconds, which may break it.
    #[doc(hidden)]
    pub fn add_blow_to_joint(&mut self, index: u32, [force, torque]: [Vec3; 2], duration: Real) {
        self.joints.edit(index, |joint| {
            joint.wrench.force += force / duration;
            joint.wrench.torque += torque / duration;
        });
        if let (true, Err(place)) = (self.joints.get(index).is_overloaded(), self.scratch.broken.binary_search(&index))
        {
            self.scratch.broken.insert(place, index);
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
        self.commit_on(&Serial, (settings, duration), (placements, velocities));
    }

    /// The same, on some threads.
    #[doc(hidden)]
    pub fn commit_on(
        &mut self,
        executor: &dyn Executor,
        (settings, duration): (&Settings, Real),
        states: (&mut [Placement], &mut [Velocity]),
    ) {
        let Scratch { partition, solved_bodies, overflowed, .. } = &mut *self.scratch;
        let (bodies, solved_bodies) = (partition.bodies.as_flattened(), solved_bodies.as_flattened());
        let has_overflow = AtomicBool::new(false);
        scatter(executor, bodies, states, GRAIN, |lane, (placements, velocities), body| {
            let solved = &solved_bodies[lane];
            if solved.is_valid() {
                placements[body] = solved.placement;
                (velocities[body].linear, velocities[body].angular) = (solved.linear, solved.angular);
            } else {
                has_overflow.store(true, Relaxed);
            }
        });
        let each = bodies.iter().zip(solved_bodies).filter(|&(&body, _)| body != NONE);
        if let Some(speed) = settings.sleep_speed {
            for (&body, solved) in each.clone() {
                let time = &mut self.sleep.stillness[body as usize].time;
                *time = if solved.max_point_speed < speed { *time + duration } else { 0.0 };
            }
        }
        overflowed.clear();
        if has_overflow.into_inner() {
            overflowed.extend(each.filter(|(_, solved)| !solved.is_valid()).map(|(&body, _)| body));
            overflowed.sort_unstable();
        }
    }

    /// The bodies that it moves.
    pub fn awake_bodies(&self) -> &[u32] {
        self.sleep.awake.members()
    }

    /// After the commit, the bodies whose state overflowed, in rising order. They were left as they were.
    pub fn overflowed(&self) -> &[u32] {
        &self.scratch.overflowed
    }
}
