//! What follows the solve: reading its results, committing them, and putting still islands to sleep.

use carom_core::{NONE, Placement, Velocity};
use carom_math::Real;
use carom_tasks::reserve_total;

use super::{Scratch, Solver};
use crate::settings::Settings;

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

    /// Before the commit, scales the new velocities of a body that will be moved.
    #[doc(hidden)]
    pub fn slow(&mut self, body: u32, factor: Real) {
        if let Some(lane) = self.lane_of(body) {
            let solved = &mut self.scratch.solved_bodies.as_flattened_mut()[lane];
            (solved.linear, solved.angular) = (solved.linear * factor, solved.angular * factor);
        }
    }

    /// Before the commit, the speed of a body's fastest point, in m/s.
    #[inline]
    #[doc(hidden)]
    pub fn max_point_speed(&self, body: u32) -> Option<Real> {
        let lane = self.lane_of(body)?;
        Some(self.scratch.solved_bodies.as_flattened()[lane].max_point_speed)
    }

    /// Before the commit, the bodies of which some point is faster than this, in m/s.
    #[doc(hidden)]
    pub fn faster_than(&self, speed: Real) -> impl Iterator<Item = u32> {
        // The order of the lanes depends on the threads.
        let Scratch { partition, solved_bodies, .. } = &self.scratch;
        (0..).zip(self.sleep.awake.members()).filter_map(move |(place, &body)| {
            let solved = &solved_bodies.as_flattened()[partition.lane_of(place)?];
            (solved.max_point_speed > speed && solved.is_valid()).then_some(body)
        })
    }

    /// Writes the bodies' new states, after [`solve`](Self::solve) with the same settings and duration.
    pub fn commit(
        &mut self,
        settings: &Settings,
        duration: Real,
        placements: &mut [Placement],
        velocities: &mut [Velocity],
    ) {
        let Scratch { partition, solved_bodies, overflowed, .. } = &mut self.scratch;
        overflowed.clear();
        for (&body, solved) in partition.bodies.as_flattened().iter().zip(solved_bodies.as_flattened()) {
            if body == NONE {
                continue;
            }
            let still_for = &mut self.sleep.still_for[body as usize];
            *still_for = if solved.max_point_speed < settings.sleep_speed { *still_for + duration } else { 0.0 };
            if solved.is_valid() {
                placements[body as usize] = solved.placement;
                let velocity = &mut velocities[body as usize];
                (velocity.linear, velocity.angular) = (solved.linear, solved.angular);
            } else {
                overflowed.push(body);
            }
        }
        overflowed.sort_unstable();
    }

    /// After [`commit`](Self::commit), keeps a dynamic body from falling asleep in this step.
    #[doc(hidden)]
    pub fn keep_awake(&mut self, body: u32) {
        self.sleep.still_for[body as usize] = 0.0;
    }

    /// After the commit, the bodies whose state overflowed, in rising order. They were left as they were.
    pub fn overflowed(&self) -> &[u32] {
        &self.scratch.overflowed
    }

    /// Straight after a step, puts the islands that have been still for long enough to sleep.
    pub fn put_to_sleep(&mut self, settings: &Settings, mut fell_asleep: impl FnMut(u32)) {
        let Scratch { islands, must_stay_awake, falling_asleep, .. } = &mut self.scratch;
        let members = self.sleep.awake.members();
        must_stay_awake.clear();
        must_stay_awake.resize(members.len(), false);
        for (&body, &root) in members.iter().zip(&islands.roots) {
            let still_for = self.sleep.still_for[body as usize];
            must_stay_awake[root as usize] |= still_for == 0.0 || still_for < settings.sleep_delay;
        }
        reserve_total(falling_asleep, members.len());
        let at_rest = members.iter().zip(&islands.roots).filter(|&(_, &root)| !must_stay_awake[root as usize]);
        falling_asleep.extend(at_rest.map(|(&body, &root)| [body, members[root as usize]]));
        for [body, leader] in falling_asleep.drain(..) {
            self.sleep.join(body, leader);
            self.joints.set_body_awake(body, false);
            fell_asleep(body);
        }
    }
}
