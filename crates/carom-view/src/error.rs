//! Why a step cannot be added to a replay.

/// The size of a page's data, in bytes, beyond which no step is added.
pub(crate) const MAX_PAGE_BYTES: usize = 150_000_000;

/// Why a step cannot be added to a [`Replay`](crate::Replay).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The page is as large as a browser can be trusted with. The steps so far can still be written.
    #[error("the page has reached its limit of {} MB", MAX_PAGE_BYTES / 1_000_000)]
    Full,
    /// A recording's shapes cannot be decoded, or do not fit together.
    #[error("the recording's shapes are damaged")]
    DamagedShapes,
    /// A later release recorded them.
    #[error("the recording's shapes are in a newer format")]
    NewerShapes,
}
