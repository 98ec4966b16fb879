//! The settings of a world, and their ranges.

use carom_core::check;
use carom_math::Real;

use crate::error::Error;

pub(crate) const MAX_SUBSTEPS: u32 = 1024;
pub(crate) const MAX_CCD_PASSES: u32 = 1024;

/// All of a world's settings but its threads and its stages.
#[derive(Clone, Debug)]
pub(crate) struct WorldSettings {
    pub(crate) solver: carom_solver::Settings,
    pub(crate) may_sleep: bool,
    /// How many impacts a body with CCD may take in a step. At 0 CCD is off.
    pub(crate) ccd_passes: u32,
    /// Whether all static bodies count as one towards a force threshold.
    pub(crate) pool_static_forces: bool,
}

impl Default for WorldSettings {
    fn default() -> Self {
        let mut solver = carom_solver::Settings::default();
        solver.defers_bounces = true;
        Self { solver, may_sleep: true, ccd_passes: 8, pool_static_forces: false }
    }
}

impl WorldSettings {
    /// Whether pairs without CCD are swept too.
    pub(crate) fn sweeps_by_default(&self) -> bool {
        self.solver.defers_bounces
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let solver = &self.solver;
        check::bounded("gravity", solver.gravity)?;
        check_substeps(solver.substeps)?;
        check::within("the number of CCD passes", self.ccd_passes as Real, 0.0, MAX_CCD_PASSES as Real)?;
        check::non_negative("the bounce threshold", solver.bounce_threshold.unwrap_or(0.0))?;
        check::non_negative("the push-out speed", solver.push_out_speed)?;
        check::non_negative("the friction offset threshold", solver.friction_offset_threshold)?;
        check::non_negative("the friction correlation distance", solver.friction_correlation_distance)?;
        check::non_negative("the sleep speed", solver.sleep_speed.unwrap_or(0.0))?;
        check::non_negative("the sleep delay", solver.sleep_delay)?;
        Ok(())
    }
}

pub(crate) fn check_substeps(substeps: u32) -> Result<(), Error> {
    check_count("the number of substeps", substeps as usize, MAX_SUBSTEPS as usize)
}

/// Checks that a count is from 1 to `max`.
pub(crate) fn check_count(what: &'static str, count: usize, max: usize) -> Result<(), Error> {
    if (1..=max).contains(&count) { Ok(()) } else { Err(Error::Count { what, count, most: max }) }
}
