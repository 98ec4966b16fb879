//! How numbers, options and lists are stored.
//!
//! Decoding follows the types and never skips an item, so a file cannot nest deeper than the types do. A list grows as
//! its items are read, so a false length costs no more than [`MAX_RESERVED_BYTES`].

use std::convert::Infallible;

use minicbor::data::Type;
pub(crate) use minicbor::decode::Decoder;

use crate::FORMAT;
use crate::error::SaveError;

pub(crate) type Encoder<'a> = minicbor::Encoder<&'a mut Vec<u8>>;
pub(crate) type Encoded = Result<(), minicbor::encode::Error<Infallible>>;

/// The most memory that is reserved for a list on the word of its length.
const MAX_RESERVED_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DecodeError {
    /// A field, a variant or a flag that this release does not have.
    Unknown,
    Damaged(&'static str),
}

impl From<minicbor::decode::Error> for DecodeError {
    #[cold]
    fn from(_: minicbor::decode::Error) -> Self {
        Self::Damaged("a value is of the wrong type, or overruns its section")
    }
}

impl From<DecodeError> for SaveError {
    fn from(error: DecodeError) -> Self {
        match error {
            DecodeError::Unknown => Self::Newer(FORMAT),
            DecodeError::Damaged(reason) => Self::damaged(reason),
        }
    }
}

/// What a field can hold.
pub(crate) trait Value: Sized {
    fn encode(&self, encoder: &mut Encoder<'_>) -> Encoded;

    fn decode(decoder: &mut Decoder<'_>) -> Result<Self, DecodeError>;

    /// Like `==`, but it tells −0 from 0, so that leaving out a field that equals its default loses no bit.
    fn same_bits(&self, other: &Self) -> bool;
}

/// A value that fills some bytes.
pub(crate) fn from_bytes<T: Value>(bytes: &[u8]) -> Result<T, DecodeError> {
    let mut decoder = Decoder::new(bytes);
    let value = T::decode(&mut decoder)?;
    finish(&decoder).map(|()| value)
}

pub(crate) fn finish(decoder: &Decoder<'_>) -> Result<(), DecodeError> {
    let is_at_end = decoder.position() == decoder.input().len();
    if is_at_end { Ok(()) } else { Err(DecodeError::Damaged("a section has bytes after its end")) }
}

/// The length of an array or a map. CBOR allows one with none, which Carom never writes.
pub(crate) fn definite(length: Option<u64>) -> Result<u64, DecodeError> {
    length.ok_or(DecodeError::Damaged("a list has no length"))
}

/// Reads a field that has not been seen before.
pub(crate) fn decode_field<T: Value>(field: &mut Option<T>, decoder: &mut Decoder<'_>) -> Result<(), DecodeError> {
    field.replace(T::decode(decoder)?).map_or(Ok(()), |_| Err(DecodeError::Damaged("a field is given twice")))
}

/// Reads a variant's number, and whether data follows it.
pub(crate) fn decode_variant(decoder: &mut Decoder<'_>) -> Result<(u32, bool), DecodeError> {
    let has_data = decoder.datatype()? == Type::Map;
    if has_data && decoder.map()? != Some(1) {
        return Err(DecodeError::Damaged("a choice has no variant, or several"));
    }
    Ok((decoder.u32()?, has_data))
}

macro_rules! scalars {
    ($($type:ident => $bits:expr,)*) => {$(
        impl Value for $type {
            #[inline]
            fn encode(&self, encoder: &mut Encoder<'_>) -> Encoded {
                encoder.$type(*self).map(drop)
            }

            #[inline]
            fn decode(decoder: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                Ok(decoder.$type()?)
            }

            #[inline]
            fn same_bits(&self, other: &Self) -> bool {
                $bits(*self) == $bits(*other)
            }
        }
    )*};
}

scalars! {
    bool => u64::from,
    u8 => u64::from,
    u16 => u64::from,
    u32 => u64::from,
    u64 => u64::from,
    i32 => i64::from,
    f32 => f32::to_bits,
    f64 => f64::to_bits,
}

impl Value for String {
    fn encode(&self, encoder: &mut Encoder<'_>) -> Encoded {
        encoder.str(self).map(drop)
    }

    fn decode(decoder: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        Ok(decoder.str()?.to_owned())
    }

    fn same_bits(&self, other: &Self) -> bool {
        self == other
    }
}

/// `None` is CBOR's null, so `T` must not be an option itself.
impl<T: Value> Value for Option<T> {
    fn encode(&self, encoder: &mut Encoder<'_>) -> Encoded {
        match self {
            Some(value) => value.encode(encoder),
            None => encoder.null().map(drop),
        }
    }

    fn decode(decoder: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        if decoder.datatype()? == Type::Null {
            Ok(decoder.null().map(|()| None)?)
        } else {
            T::decode(decoder).map(Some)
        }
    }

    fn same_bits(&self, other: &Self) -> bool {
        same_items(self.as_slice(), other.as_slice())
    }
}

impl<T: Value> Value for Vec<T> {
    fn encode(&self, encoder: &mut Encoder<'_>) -> Encoded {
        encode_items(self, encoder)
    }

    fn decode(decoder: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let length = definite(decoder.array()?)?;
        let mut items = Self::with_capacity(length.min((MAX_RESERVED_BYTES / size_of::<T>().max(1)) as u64) as usize);
        for _ in 0..length {
            items.push(T::decode(decoder)?);
        }
        Ok(items)
    }

    fn same_bits(&self, other: &Self) -> bool {
        same_items(self, other)
    }
}

impl<T: Value + Default, const N: usize> Value for [T; N] {
    #[inline]
    fn encode(&self, encoder: &mut Encoder<'_>) -> Encoded {
        encode_items(self, encoder)
    }

    #[inline]
    fn decode(decoder: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        if decoder.array()? != Some(N as u64) {
            return Err(DecodeError::Damaged("a list has the wrong length"));
        }
        let mut items = std::array::from_fn(|_| T::default());
        for item in &mut items {
            *item = T::decode(decoder)?;
        }
        Ok(items)
    }

    #[inline]
    fn same_bits(&self, other: &Self) -> bool {
        same_items(self, other)
    }
}

#[inline]
fn encode_items<T: Value>(items: &[T], encoder: &mut Encoder<'_>) -> Encoded {
    encoder.array(items.len() as u64)?;
    items.iter().try_for_each(|item| item.encode(encoder))
}

#[inline]
fn same_items<T: Value>(first: &[T], second: &[T]) -> bool {
    first.len() == second.len() && first.iter().zip(second).all(|(a, b)| a.same_bits(b))
}
