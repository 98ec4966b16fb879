//! How a body, a shape or a joint is named to a user's code.

use serde::{Deserialize, Serialize};

use crate::{BodyId, JointId, ShapeId};

/// A handle and its user data, as they were when this was made. Both stay readable after a removal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tag<H> {
    id: H,
    user_data: u64,
}

/// A body's handle and user data.
pub type BodyTag = Tag<BodyId>;
/// A shape's handle and user data.
pub type ShapeTag = Tag<ShapeId>;

/// A joint's handle and user data.
pub type JointTag = Tag<JointId>;

impl<H: Copy> Tag<H> {
    /// From its parts.
    #[inline]
    pub fn new(id: H, user_data: u64) -> Self {
        Self { id, user_data }
    }

    /// The handle.
    #[inline]
    pub fn id(&self) -> H {
        self.id
    }

    /// The user's number.
    #[inline]
    pub fn user_data(&self) -> u64 {
        self.user_data
    }
}
