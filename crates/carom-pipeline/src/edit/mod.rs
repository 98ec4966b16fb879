//! Edits to bodies and colliders between steps.
//!
//! Each edit brings the boxes and the pairs that it concerns up to date at once, at a cost in proportion to those
//! pairs. An edit never wakes a body itself. It leaves a wake request in the pair table, for the bodies' owner to act
//! on.

mod bodies;
mod colliders;

pub use self::bodies::BodyEditor;
pub use self::colliders::ColliderEditor;

use crate::colliders::{ColliderBounds, ColliderSet};
use crate::filter::PairFilter;
use crate::pairs::PairTable;
use crate::stages::IntersectionMethod;

/// The parts of a pipeline that an edit works on.
pub(crate) struct EditedParts<'a> {
    pub(crate) colliders: &'a mut ColliderSet,
    pub(crate) bounds: &'a mut ColliderBounds,
    pub(crate) pairs: &'a mut PairTable,
    pub(crate) filter: &'a mut PairFilter,
    pub(crate) intersection: &'a dyn IntersectionMethod,
}

impl EditedParts<'_> {
    fn reborrow(&mut self) -> EditedParts<'_> {
        let Self { colliders, bounds, pairs, filter, intersection } = self;
        EditedParts { colliders, bounds, pairs, filter, intersection: *intersection }
    }
}
