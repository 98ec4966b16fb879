//! Decides which pairs of shapes are looked at, and what is done with each.
//!
//! A [`Shader`] sees the [`Attributes`] and [`FilterData`] of two shapes whose bounds have met, and gives a
//! [`Verdict`]. The flags keep PhysX's names and values.
//!
//! ```
//! use carom_filter::{FilterData, FilterObject, PairFlags, Shader, Verdict};
//!
//! let same_team_passes = |a: &FilterObject, b: &FilterObject| {
//!     if a.data().words()[0] == b.data().words()[0] { Verdict::suppress() } else { PairFlags::CONTACT_DEFAULT.into() }
//! };
//! let red = FilterObject::new(Default::default(), FilterData::new([1, 0, 0, 0]));
//! assert_eq!(same_team_passes.filter(&red, &red), Verdict::suppress());
//! ```
#![forbid(unsafe_code)]

mod callback;
mod flags;
mod groups;
mod layers;
mod object;
mod shader;
mod warning;

pub use callback::{FilterCallback, FilterPair, PairId, StatusChanges, UntrackedPair};
pub use flags::{FilterFlags, PairFlags, UnknownFlag, parse_flag};
pub use groups::{GroupShader, MaskOp};
pub use layers::LayerShader;
pub use object::{Attributes, FilterData, FilterObject};
pub use shader::{InvalidFilterData, PairFiltering, Shader, Verdict};
pub use warning::{Warning, WarningKind};
