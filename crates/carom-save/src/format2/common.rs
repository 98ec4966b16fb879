//! Poses and handles.

use super::macros::records;

/// x, y and z.
pub type Vector = [f32; 3];

/// The zero vector.
pub const ZERO: Vector = [0.0; 3];

records! {
    /// One frame, seen from another.
    #[derive(Copy)]
    pub struct Pose {
        /// The origin, in metres.
        1 position: Vector = ZERO,
        /// A unit quaternion, `[x, y, z, w]`.
        2 rotation: [f32; 4] = Pose::IDENTITY.rotation,
        /// What single precision left out of the origin of a body, or of a joint's frame.
        3 residual: Vector = ZERO,
    }

    /// Names a body, a shape or a joint, which may have been removed.
    #[derive(Copy, Default)]
    pub struct Handle {
        /// Its slot.
        1 index: u32,
        /// How many had the slot before it.
        2 generation: u32 = 0,
    }

    /// A handle and its user data, as an event gives them.
    #[derive(Copy, Default)]
    pub struct Tag {
        /// The handle.
        1 handle: Handle,
        /// The user's number.
        2 user_data: u64 = 0,
    }

    /// Which handles of one kind are live, and which will be given out next.
    pub struct Handles {
        /// For each slot, twice its generation, plus 1 while it is vacant.
        1 stamps: Vec<u32> = vec![],
        /// The vacant slots that can be used again. The last is used first.
        2 free: Vec<u32> = vec![],
    }
}

impl Handles {
    /// Where there has never been one.
    pub const NONE: Self = Self { stamps: vec![], free: vec![] };
}

impl Pose {
    /// No offset and no rotation.
    pub const IDENTITY: Self = Self { position: ZERO, rotation: [0.0, 0.0, 0.0, 1.0], residual: ZERO };
}

impl Default for Pose {
    fn default() -> Self {
        Self::IDENTITY
    }
}
