//! The names that a trace gives things.

use std::borrow::Cow;

use carom_core::{BodyId, Handle, JointId, ShapeId};
use carom_events::Header;
use carom_import::model::default_name;

/// Gives bodies, shapes and joints their names in a trace.
pub trait Naming {
    /// The name of a body.
    fn body_name(&self, id: BodyId) -> Cow<'_, str>;

    /// The name of a shape.
    fn shape_name(&self, id: ShapeId) -> Cow<'_, str>;

    /// The name of a joint.
    fn joint_name(&self, id: JointId) -> Cow<'_, str>;
}

/// Something that has no name in a recording is named by its handle.
impl Naming for Header {
    fn body_name(&self, id: BodyId) -> Cow<'_, str> {
        Header::body_name(self, id).map_or_else(|| id.to_string().into(), Cow::Borrowed)
    }

    fn shape_name(&self, id: ShapeId) -> Cow<'_, str> {
        Header::shape_name(self, id).map_or_else(|| id.to_string().into(), Cow::Borrowed)
    }

    fn joint_name(&self, id: JointId) -> Cow<'_, str> {
        Header::joint_name(self, id).map_or_else(|| unnamed_joint(id).into(), Cow::Borrowed)
    }
}

/// The name of a joint that was given none: its index if it may be one of a scene's own, and otherwise its handle.
pub(crate) fn unnamed_joint(id: JointId) -> String {
    if id.generation() == 0 { default_name(id.index() as usize) } else { id.to_string() }
}
