//! The names that a trace gives things.

use std::borrow::Cow;

use carom_core::{BodyId, Handle, JointId, ShapeId};
use carom_events::Header;

/// Gives bodies, shapes and joints their names in a trace.
pub trait Naming {
    /// The name of a body.
    fn body_name(&self, id: BodyId) -> Cow<'_, str>;

    /// The name of a shape.
    fn shape_name(&self, id: ShapeId) -> Cow<'_, str>;

    /// The name of a joint.
    fn joint_name(&self, id: JointId) -> Cow<'_, str>;
}

/// What has no name in a recording goes by its handle.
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

/// A scene's own joints go by their place in it, and later ones by their handles.
pub(crate) fn unnamed_joint(id: JointId) -> String {
    if id.generation() == 0 { format!("#{}", id.index()) } else { id.to_string() }
}
