//! Writes the `From` conversion between two types that have the same variants, or the same fields.

/// `mirror!(enum A => B { X, Y })` or `mirror!(struct A => B { x, y })` converts an `A` to a `B`. With `A, B` in place
/// of `A => B`, it converts both ways.
macro_rules! mirror {
    (enum $from:ty => $to:ty { $($variant:ident),* $(,)? }) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                type Source = $from;
                match value {
                    $(Source::$variant => Self::$variant),*
                }
            }
        }
    };
    (struct $from:ty => $to:ty { $($field:ident),* $(,)? }) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                Self { $($field: value.$field),* }
            }
        }
    };
    ($form:tt $first:ty, $second:ty { $($names:tt)* }) => {
        mirror!($form $first => $second { $($names)* });
        mirror!($form $second => $first { $($names)* });
    };
}
pub(super) use mirror;
