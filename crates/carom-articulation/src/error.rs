//! Why a description makes no tree.

/// Why a description makes no tree.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{part} {name:?}: {cause}")]
pub struct TreeError {
    part: &'static str,
    name: String,
    cause: String,
}

impl TreeError {
    #[doc(hidden)]
    pub fn new(part: &'static str, name: &str, cause: impl ToString) -> Self {
        Self { part, name: name.to_owned(), cause: cause.to_string() }
    }

    /// What has the fault: `link`, `joint`, `tendon`, `actuator` or `medium`.
    pub fn part(&self) -> &str {
        self.part
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }
}
