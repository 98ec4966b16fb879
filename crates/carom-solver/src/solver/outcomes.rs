//! What follows the solve: reading its results, and committing them.

use carom_core::{NONE, Placement, Velocity};
use carom_math::Real;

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
            if let Some(speed) = settings.sleep_speed {
                let time = &mut self.sleep.stillness[body as usize].time;
                *time = if solved.max_point_speed < speed { *time + duration } else { 0.0 };
            }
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

    /// After the commit, the bodies whose state overflowed, in rising order. They were left as they were.
    pub fn overflowed(&self) -> &[u32] {
        &self.scratch.overflowed
    }
}
