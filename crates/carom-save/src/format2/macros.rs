//! Declares the structs, enums and flags of format 2.
//!
//! `minicbor`'s own derive skips a field that it does not know, which would silently lose what a later release saved,
//! and it cannot leave out a field that has its default value. These do both differently.

/// Structs, each stored as a map from field numbers to values. A field with no `= default` is required.
macro_rules! records {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$doc:meta])* $number:literal $field:ident: $type:ty $(= $default:expr)?,)*
        }
    )*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq)]
        $visibility struct $name {
            $($(#[$doc])* $visibility $field: $type,)*
        }

        const _: () = {
            use $crate::format2::value::{self, DecodeError, Decoder, Encoded, Encoder, Value};

            impl Value for $name {
                fn encode(&self, encoder: &mut Encoder<'_>) -> Encoded {
                    // Each field's name stands for whether it is written.
                    $(let $field = true $(&& !self.$field.same_bits(&$default))?;)*
                    encoder.map(0 $(+ u64::from($field))*)?;
                    $(if $field {
                        self.$field.encode(encoder.u32($number)?)?;
                    })*
                    Ok(())
                }

                #[deny(unreachable_patterns, reason = "two fields have one number")]
                fn decode(decoder: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                    $(let mut $field = None;)*
                    for _ in 0..value::definite(decoder.map()?)? {
                        match decoder.u32()? {
                            $($number => value::decode_field(&mut $field, decoder)?,)*
                            _ => return Err(DecodeError::Unknown),
                        }
                    }
                    Ok(Self {$(
                        $field: $field $(.or(Some($default)))?.ok_or(DecodeError::Damaged(concat!(
                            "the field ", stringify!($name), ".", stringify!($field), " is missing"
                        )))?,
                    )*})
                }

                fn same_bits(&self, other: &Self) -> bool {
                    true $(&& self.$field.same_bits(&other.$field))*
                }
            }
        };
    )*};
}

/// Enums. A variant with no data is stored as its number, and one with data as a map from its number to the data.
///
/// The name before a variant's type is only for the reader and the macro: `Friction(coefficient: f32)` declares
/// `Friction(f32)`.
macro_rules! choices {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident {
            $($(#[$doc:meta])* $number:literal $variant:ident $(($data:ident: $type:ty))?,)*
        }
    )*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq)]
        $visibility enum $name {
            $($(#[$doc])* $variant $(($type))?,)*
        }

        const _: () = {
            use $crate::format2::value::{self, DecodeError, Decoder, Encoded, Encoder, Value};

            impl Value for $name {
                fn encode(&self, encoder: &mut Encoder<'_>) -> Encoded {
                    match self {$(
                        Self::$variant $(($data))? => {
                            $(let $data: &$type = $data; encoder.map(1)?;)?
                            encoder.u32($number)?;
                            $($data.encode(encoder)?;)?
                        }
                    )*}
                    Ok(())
                }

                #[deny(unreachable_patterns, reason = "two variants have one number")]
                fn decode(decoder: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                    let (number, has_data) = value::decode_variant(decoder)?;
                    let (variant, needs_data) = match number {
                        $($number => (
                            Self::$variant $((<$type>::decode(decoder)?))?,
                            !stringify!($($data)?).is_empty(),
                        ),)*
                        _ => return Err(DecodeError::Unknown),
                    };
                    let mismatch = DecodeError::Damaged("a variant lacks its data, or should have none");
                    if has_data == needs_data { Ok(variant) } else { Err(mismatch) }
                }

                fn same_bits(&self, other: &Self) -> bool {
                    match self {$(
                        Self::$variant $(($data))? => {
                            matches!(other, Self::$variant $((other) if $data.same_bits(other))?)
                        }
                    )*}
                }
            }
        };
    )*};
}

/// Sets of flags, each stored as a number. A bit that is not declared is taken to be a later release's, so convert from
/// the engine's flags with `from_bits_truncate`.
macro_rules! flags {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident: $bits:ident $flags:tt) => {
        bitflags::bitflags! {
            $(#[$attribute])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            $visibility struct $name: $bits $flags
        }

        const _: () = {
            use $crate::format2::value::{DecodeError, Decoder, Encoded, Encoder, Value};

            impl Value for $name {
                fn encode(&self, encoder: &mut Encoder<'_>) -> Encoded {
                    self.bits().encode(encoder)
                }

                fn decode(decoder: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                    // A later release may have made the set wider.
                    $bits::try_from(decoder.u64()?).ok().and_then(Self::from_bits).ok_or(DecodeError::Unknown)
                }

                fn same_bits(&self, other: &Self) -> bool {
                    self == other
                }
            }
        };
    };
}

pub(crate) use {choices, flags, records};
