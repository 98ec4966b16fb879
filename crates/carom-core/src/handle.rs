//! Generational handles.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A dense index, and a generation that tells its occupants apart.
pub trait Handle: Copy {
    /// The handle of one occupant of an index.
    fn from_parts(index: u32, generation: u32) -> Self;

    /// The index. It is small, and is used again after a removal.
    fn index(self) -> u32;

    /// Which occupant of the index this is.
    fn generation(self) -> u32;
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident $noun:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(u32, u32);

        impl $name {
            /// The handle as one integer, for another language or an array.
            pub const fn to_bits(self) -> u64 {
                (self.1 as u64) << 32 | self.0 as u64
            }

            /// From [`to_bits`](Self::to_bits). Any other integer makes a handle that a world refuses, or another thing's.
            pub const fn from_bits(bits: u64) -> Self {
                Self(bits as u32, (bits >> 32) as u32)
            }
        }

        impl Handle for $name {
            #[inline]
            fn from_parts(index: u32, generation: u32) -> Self {
                Self(index, generation)
            }

            #[inline]
            fn index(self) -> u32 {
                self.0
            }

            #[inline]
            fn generation(self) -> u32 {
                self.1
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{} {}v{}", $noun, self.0, self.1)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, formatter)
            }
        }
    )*};
}

handles! {
    /// Names a body in one world. After the body is removed it names nothing, for good.
    BodyId "body";
    /// Names a shape in one world. After the shape is removed it names nothing, for good.
    ShapeId "shape";
    /// Names a joint in one world. After the joint breaks or is removed it names nothing, for good.
    JointId "joint";
    /// Names an articulation in one world. After it is removed it names nothing, for good.
    ArticulationId "articulation";
    /// Names a material in one world.
    MaterialId "material";
}
