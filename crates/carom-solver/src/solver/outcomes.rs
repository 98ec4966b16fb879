//! What follows the solve: reading its outcomes, committing them, and putting still islands to sleep.

use carom_core::{NONE, Placement, Velocity};
use carom_math::Real;
use carom_tasks::reserve_total;

use super::{Scratch, Solver};
use crate::Settings;

impl Solver {
    #[inline]
    fn lane_of(&self, body: u32) -> Option<usize> {
        self.scratch.plan.lane_of(self.sleep.awake.position(body))
    }

    /// Between [`solve`](Self::solve) and [`commit`](Self::commit), the new state of a body that will be moved.
    #[inline]
    pub fn solved_state(&self, body: u32) -> Option<(Placement, Velocity)> {
        let outcome = &self.scratch.outcomes.as_flattened()[self.lane_of(body)?];
        outcome.is_sound().then(|| (outcome.placement, Velocity::new(outcome.linear, outcome.angular)))
    }

    /// Likewise, scales the new velocities of a body that will be moved.
    #[doc(hidden)]
    pub fn slow(&mut self, body: u32, factor: Real) {
        if let Some(lane) = self.lane_of(body) {
            let outcome = &mut self.scratch.outcomes.as_flattened_mut()[lane];
            (outcome.linear, outcome.angular) = (outcome.linear * factor, outcome.angular * factor);
        }
    }

    /// Likewise, the speed of a body's fastest point, in m/s.
    #[inline]
    #[doc(hidden)]
    pub fn max_point_speed(&self, body: u32) -> Option<Real> {
        let lane = self.lane_of(body)?;
        Some(self.scratch.outcomes.as_flattened()[lane].max_point_speed)
    }

    /// Likewise, the bodies of which some point is faster than this, in m/s.
    #[doc(hidden)]
    pub fn faster_than(&self, speed: Real) -> impl Iterator<Item = u32> {
        // The order of the lanes depends on the threads.
        let Scratch { plan, outcomes, .. } = &self.scratch;
        (0..).zip(self.sleep.awake.members()).filter_map(move |(place, &body)| {
            let outcome = &outcomes.as_flattened()[plan.lane_of(place)?];
            (outcome.max_point_speed > speed && outcome.is_sound()).then_some(body)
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
        let Scratch { plan, outcomes, overflowed, .. } = &mut self.scratch;
        overflowed.clear();
        for (&body, outcome) in plan.bodies.as_flattened().iter().zip(outcomes.as_flattened()) {
            if body == NONE {
                continue;
            }
            let still_for = &mut self.sleep.still_for[body as usize];
            *still_for = if outcome.max_point_speed < settings.sleep_speed { *still_for + duration } else { 0.0 };
            if outcome.is_sound() {
                placements[body as usize] = outcome.placement;
                let velocity = &mut velocities[body as usize];
                (velocity.linear, velocity.angular) = (outcome.linear, outcome.angular);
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
            self.joints.follow(body, false);
            fell_asleep(body);
        }
    }
}
