//! Copies that allocate nothing once there is room.

/// Implements `Clone` field by field, so that `clone_from` keeps the memory that the fields have, as a derived one does
/// not. The fields after `scratch` hold nothing between steps, and are not copied.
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
    };
}
