//! Lists, enums, poses, handles and coefficients.

use crate::{format1 as old, format2 as new};

pub(super) fn convert<A, B: From<A>>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

/// Converts an enum that has the same name and variants in both formats.
macro_rules! same_variants {
    ($name:ident: $($variant:ident),*) => {
        impl From<$crate::format1::$name> for $crate::format2::$name {
            fn from(value: $crate::format1::$name) -> Self {
                match value {
                    $($crate::format1::$name::$variant => Self::$variant,)*
                }
            }
        }
    };
}

pub(super) use same_variants;

impl From<old::Pose> for new::Pose {
    fn from((position, rotation): old::Pose) -> Self {
        Self { position, rotation, residual: [0.0; 3] }
    }
}

impl From<old::Handle> for new::Handle {
    fn from((index, generation): old::Handle) -> Self {
        Self { index, generation }
    }
}

impl From<old::Tag> for new::Tag {
    fn from((handle, user_data): old::Tag) -> Self {
        Self { handle: handle.into(), user_data }
    }
}

impl old::Coefficients {
    pub(super) fn with_flags(self, flags: u16) -> new::Coefficients {
        new::Coefficients {
            static_friction: self.static_friction,
            dynamic_friction: self.dynamic_friction,
            rolling_resistance: self.rolling_resistance,
            restitution: self.restitution,
            stiffness: self.stiffness,
            damping: self.damping,
            flags: new::MaterialFlags::from_bits_truncate(flags),
        }
    }
}
