//! The function that filters a pair, and its answer.

use serde::{Deserialize, Serialize};

use crate::{FilterData, FilterFlags, FilterObject, PairFlags};

/// What filtering decides for a pair. Pair flags convert into the verdict that keeps the pair with them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Verdict {
    filter_flags: FilterFlags,
    pair_flags: PairFlags,
}

impl Verdict {
    /// From both sets of flags, as a PhysX shader gives them.
    #[inline]
    pub const fn new(filter_flags: FilterFlags, pair_flags: PairFlags) -> Self {
        Self { filter_flags, pair_flags }
    }

    /// Drops the pair until its bounds stop overlapping and overlap again, or its filtering is reset.
    #[inline]
    pub const fn kill() -> Self {
        Self::new(FilterFlags::KILL, PairFlags::empty())
    }

    /// Drops the pair, but filters it again when a shape's data or attributes change.
    #[inline]
    pub const fn suppress() -> Self {
        Self::new(FilterFlags::SUPPRESS, PairFlags::empty())
    }

    /// Whether the pair is kept, and whether the callback is wanted.
    #[inline]
    pub const fn filter_flags(self) -> FilterFlags {
        self.filter_flags
    }

    /// What is done with the pair if it is kept.
    #[inline]
    pub const fn pair_flags(self) -> PairFlags {
        self.pair_flags
    }
}

impl From<PairFlags> for Verdict {
    #[inline]
    fn from(pair_flags: PairFlags) -> Self {
        Self::new(FilterFlags::empty(), pair_flags)
    }
}

/// Filters a pair of shapes when their bounds begin to overlap. Any closure of the right type is one.
///
/// It runs on any thread, must be pure, and must not care which shape is first. What PhysX calls the constant block is
/// the shader's own value, or what the closure captures.
pub trait Shader: Send + Sync {
    /// The verdict on a pair.
    fn filter(&self, first: &FilterObject, second: &FilterObject) -> Verdict;

    /// Refuses filter data that means nothing to this shader. A world asks when a shape is given its data.
    fn check(&self, data: FilterData) -> Result<(), InvalidFilterData> {
        let _ = data;
        Ok(())
    }

    /// Whether it reads words 0 and 1 as [`LayerShader`](crate::LayerShader) does, so that a query can select shapes by their
    /// layers. By default it does not.
    fn has_layers(&self) -> bool {
        false
    }
}

/// Filter data, or a setting, that a shader cannot use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the filter data is not valid: {0}")]
pub struct InvalidFilterData(String);

impl InvalidFilterData {
    /// From the reason.
    pub fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }
}

/// What becomes of a kinematic body's pairs with static or kinematic bodies, before the shader sees them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PairFiltering {
    /// The shader decides.
    #[default]
    Keep,
    /// The pair is dropped, as by [`Verdict::suppress`].
    Suppress,
    /// The pair is dropped, as by [`Verdict::kill`].
    Kill,
}

impl<F: Fn(&FilterObject, &FilterObject) -> Verdict + Send + Sync> Shader for F {
    fn filter(&self, first: &FilterObject, second: &FilterObject) -> Verdict {
        self(first, second)
    }
}
