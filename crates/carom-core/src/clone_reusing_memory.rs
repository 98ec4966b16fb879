//! Copies that allocate nothing once there is room.

/// Implements `Clone` field by field, so that `clone_from` keeps the memory that the fields have, as a derived one does
/// not. The fields after `scratch` hold nothing between steps, and are not copied. It also implements the two traits that a
/// batch needs.
#[macro_export]
#[doc(hidden)]
macro_rules! clone_reusing_memory {
    ($name:ident $(<$parameter:ident>)? { $($field:ident),* } $(scratch { $($scratch:ident),* })?) => {
        impl$(<$parameter>)? Clone for $name$(<$parameter>)? {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field),)* $($($scratch: Default::default(),)*)? }
            }

            fn clone_from(&mut self, _source: &Self) {
                $(Clone::clone_from(&mut self.$field, &_source.$field);)*
            }
        }

        impl$(<$parameter>)? $crate::prefetch::Prefetch for $name$(<$parameter>)? {
            #[inline]
            fn prefetch(&self, _hint: impl $crate::prefetch::Hint) {
                #[allow(unused_imports, reason = "which of them are used depends on the types of the fields")]
                use $crate::prefetch::{AsList, AsValue, ByItself, Field};
                $((&&&Field(&self.$field)).fetch(_hint);)*
            }
        }

        impl$(<$parameter>)? $crate::scratch::SwapScratch for $name$(<$parameter>)? {
            #[inline]
            fn swap_scratch(&mut self, _other: &mut Self) {
                #[allow(unused_imports, reason = "which of them are used depends on the types of the fields")]
                use $crate::scratch::{Fields, WithScratch, WithoutScratch};
                $((&mut Fields(&mut self.$field, &mut _other.$field)).swap_parts();)*
                $($(std::mem::swap(&mut self.$scratch, &mut _other.$scratch);)*)?
            }
        }
    };
}
