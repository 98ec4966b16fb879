//! Why a call was refused.

use carom_articulation::TreeError;
use carom_core::{ArticulationId, BodyId, BodyKind, InvalidValue, JointId, MaterialId, ShapeId};
use carom_filter::InvalidFilterData;
use carom_geometry::GeometryError;
use carom_pipeline::ModelError;
use carom_save::SaveError;

use crate::joint::kind::{JointAxis, JointKind};

/// Why a call was refused. The world is as it was before the call.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is not usable.
    #[error(transparent)]
    Value(#[from] InvalidValue),
    /// A shape cannot be made.
    #[error(transparent)]
    Geometry(GeometryError),
    /// The shader cannot use a shape's filter data.
    #[error(transparent)]
    FilterData(#[from] InvalidFilterData),
    /// A shape of triangles was to be a trigger.
    #[error("a mesh or a height field cannot be a trigger")]
    MeshTrigger,
    /// A shader, a callback or a stage panicked during a step, and left the world half way through it.
    #[error("a callback panicked during a step, so this world can only be read, restored or dropped")]
    Interrupted,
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
    /// The body has been removed, or belongs to another world.
    #[error("{0} is not in this world")]
    NoSuchBody(BodyId),
    /// The shape has been removed, or belongs to another world.
    #[error("{0} is not in this world")]
    NoSuchShape(ShapeId),
    /// The joint has broken or been removed, or belongs to another world.
    #[error("{0} is not in this world")]
    NoSuchJoint(JointId),
    /// The articulation has been removed, or belongs to another world.
    #[error("{0} is not in this world")]
    NoSuchArticulation(ArticulationId),
    /// The body has no wheels.
    #[error("{0} is no vehicle")]
    NoVehicle(BodyId),
    /// An articulation cannot be made.
    #[error(transparent)]
    Articulation(#[from] TreeError),
    /// An articulation has nothing of this name.
    #[error("the articulation has no {part} {name:?}")]
    NoSuchPart {
        /// What was looked for, such as `link`.
        part: &'static str,
        /// The name.
        name: String,
    },
    /// A list has too many numbers, or too few.
    #[error("{what}: {expected} numbers are needed, not {found}")]
    Length {
        /// What the list is.
        what: &'static str,
        /// How many it must have.
        expected: usize,
        /// How many it has.
        found: usize,
    },
    /// A link was asked for what only its articulation can do.
    #[error("a link cannot {what}: edit its articulation")]
    Link {
        /// What was asked for.
        what: &'static str,
    },
    /// Both ends of a joint were on one body.
    #[error("a joint needs two bodies, and both of these are {0}")]
    JoinedToItself(BodyId),
    /// A joint was given limits, a spring or a motor along an axis that its kind does not leave free.
    #[error("a {kind:?} joint has no free {axis:?} axis for limits, a spring or a motor")]
    NoSuchFreedom {
        /// The kind of the joint.
        kind: JointKind,
        /// The axis.
        axis: JointAxis,
    },
    /// A shape was not given one material for each of its triangles.
    #[error("the shape has {triangles} triangles, and was given {materials} materials for them")]
    TriangleMaterials {
        /// How many triangles it has. Only a mesh or a height field has any.
        triangles: usize,
        /// How many materials were given.
        materials: usize,
    },
    /// The material belongs to another world.
    #[error("{0} is not in this world")]
    NoSuchMaterial(MaterialId),
    /// The body is of the wrong kind for what was asked.
    #[error("a {kind} body cannot have {what}")]
    WrongKind {
        /// What was asked for.
        what: &'static str,
        /// The kind of the body.
        kind: BodyKind,
    },
    /// A count is outside its limits.
    #[error("{what} must be from 1 to {most}, not {count}")]
    Count {
        /// What was counted.
        what: &'static str,
        /// What was given.
        count: usize,
        /// The most that is allowed.
        most: usize,
    },
    /// A saved world cannot be written or read.
    #[error(transparent)]
    Saved(#[from] SaveError),
    /// The system would not start the threads.
    #[error("cannot start the worker threads: {0}")]
    Threads(String),
}

impl Error {
    pub(crate) fn no_such_part(part: &'static str, name: &str) -> Self {
        Self::NoSuchPart { part, name: name.to_owned() }
    }
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Value(value) => value.into(),
            ModelError::Geometry(error) => error.into(),
            ModelError::FilterData(error) => error.into(),
            ModelError::MeshTrigger => Self::MeshTrigger,
            ModelError::WrongKind { what, kind } => Self::WrongKind { what, kind },
            ModelError::TriangleMaterials { triangles, materials } => Self::TriangleMaterials { triangles, materials },
            ModelError::TooManyPairs { limit } => Self::TooManyPairs { limit },
            ModelError::NoMemory { pairs } => Self::NoMemory { pairs },
            ModelError::NoSuchModel(shape) => Self::NoSuchShape(shape),
            _ => InvalidValue::Inconsistent("the steps of the collision pipeline were called out of order").into(),
        }
    }
}

impl From<GeometryError> for Error {
    /// A bad number is the same error wherever it is found.
    fn from(error: GeometryError) -> Self {
        match error {
            GeometryError::Value(value) => Self::Value(value),
            other => Self::Geometry(other),
        }
    }
}
