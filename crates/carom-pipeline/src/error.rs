//! Why a shape, or a call on a space, can be refused.

use carom_core::{BodyKind, InvalidValue, ShapeId};
use carom_filter::InvalidFilterData;
use carom_geometry::GeometryError;

/// Why a shape, or a call on a [`Space`](crate::Space), was refused. Nothing was changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A number is not usable.
    #[error(transparent)]
    Value(#[from] InvalidValue),
    /// A shape cannot be made.
    #[error(transparent)]
    Geometry(#[from] GeometryError),
    /// The shader cannot use the filter data.
    #[error(transparent)]
    FilterData(#[from] InvalidFilterData),
    /// A shape of triangles was to be a trigger.
    #[error("a mesh or a height field cannot be a trigger")]
    MeshTrigger,
    /// The body is of the wrong kind for what was asked.
    #[error("a {kind} body cannot have {what}")]
    WrongKind {
        /// What was asked for.
        what: &'static str,
        /// The kind of the body.
        kind: BodyKind,
    },
    /// A shape was not given one material for each of its triangles.
    #[error("the shape has {triangles} triangles, and was given {materials} materials for them")]
    TriangleMaterials {
        /// How many triangles it has. Only a mesh or a height field has any.
        triangles: usize,
        /// How many materials were given.
        materials: usize,
    },
    /// The model has been removed, or belongs to another space.
    #[error("{0} is not in this space")]
    NoSuchModel(ShapeId),
    /// So many shapes overlap that their pairs would exhaust the memory. Nothing has moved, and a step can be taken once some have
    /// been removed, moved apart or filtered out.
    #[error("more than {limit} pairs of shapes overlap, as when thousands of bodies are in one place")]
    TooManyPairs {
        /// The most that there may be, for this number of shapes.
        limit: usize,
    },
    /// The system refuses the memory for the pairs of shapes that have come to overlap. Nothing has moved.
    #[error("the system has no memory for {pairs} more pairs of shapes")]
    NoMemory {
        /// How many are new.
        pairs: usize,
    },
    /// The steps were called out of turn.
    #[error("`detect` must come straight after `reset`, and `respond` straight after `detect`")]
    OutOfOrder,
}
