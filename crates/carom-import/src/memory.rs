//! Refuses a file that is too large for this process, where running out of memory half way would abort it.

use crate::error::SceneError;

/// Smaller needs are not asked about.
const LEAST_ASKED: usize = 1 << 26;

/// What so many bodies, shapes and joints take in a model and then in a world, whose lists double as they grow.
pub(crate) fn for_objects(count: usize) -> usize {
    count.next_power_of_two().saturating_mul(1000)
}

/// Asks the system for so many bytes, and gives them back unused.
pub(crate) fn ensure(bytes: usize) -> Result<(), SceneError> {
    if bytes >= LEAST_ASKED && !carom_core::check::has_memory_for(bytes) {
        let gigabytes = bytes as f64 / 1e9;
        return Err(SceneError::invalid(format_args!(
            "the file needs about {gigabytes:.1} GB of memory, which the system refuses"
        )));
    }
    Ok(())
}
