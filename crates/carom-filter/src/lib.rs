//! Decides which pairs of shapes are looked at, and what is done with each.
//!
//! A [`Shader`] sees the [`Attributes`] and [`FilterData`] of two shapes whose bounds overlap, and gives a
//! [`Verdict`]. The flags keep PhysX's names and values.
//!
#![doc = concat!("```\n", include_str!("../examples/teams.rs"), "```")]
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
