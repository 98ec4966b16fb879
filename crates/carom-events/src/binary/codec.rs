//! Numbers, lists and strings as bytes.
//!
//! **No memory is reserved on the word of a length in the input**, so memory grows only with the bytes that are read.

use carom_core::{Handle, Tag};
use carom_math::Real;

use super::error::DecodeError;

pub(super) struct Encoder<'a>(pub(super) &'a mut Vec<u8>);

impl Encoder<'_> {
    /// Writes LEB128: seven bits a byte, lowest first, with the top bit set on all but the last.
    pub(super) fn varint(&mut self, number: impl Into<u64>) {
        let mut rest = number.into();
        while rest >= 0x80 {
            self.0.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        self.0.push(rest as u8);
    }

    pub(super) fn reals(&mut self, reals: &[Real]) {
        reals.iter().for_each(|real| self.0.extend(real.to_le_bytes()));
    }

    pub(super) fn string(&mut self, text: &str) {
        self.varint(text.len() as u64);
        self.0.extend(text.as_bytes());
    }

    pub(super) fn handle(&mut self, handle: impl Handle) {
        self.varint(handle.index());
        self.varint(handle.generation());
    }

    pub(super) fn tags<H: Handle, const N: usize>(&mut self, tags: [Tag<H>; N]) {
        for tag in tags {
            self.handle(tag.id());
            self.varint(tag.user_data());
        }
    }

    pub(super) fn list<T>(&mut self, items: impl ExactSizeIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        self.varint(items.len() as u64);
        items.for_each(|item| write(self, item));
    }
}

pub(super) struct Decoder<'a> {
    pub(super) rest: &'a [u8],
    pub(super) offset: u64,
}

impl<'a> Decoder<'a> {
    pub(super) fn damaged(&self, reason: &'static str) -> DecodeError {
        DecodeError::Damaged { offset: self.offset, reason }
    }

    fn bytes(&mut self, count: usize) -> Result<&'a [u8], DecodeError> {
        let bytes = self.rest.split_off(..count).ok_or(DecodeError::CutOff { offset: self.offset })?;
        self.offset += count as u64;
        Ok(bytes)
    }

    pub(super) fn varint<N: TryFrom<u64>>(&mut self) -> Result<N, DecodeError> {
        let (mut number, too_large) = (0_u128, self.damaged("a number is too large"));
        for shift in (0..64).step_by(7) {
            let byte = self.bytes(1)?[0];
            number |= u128::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return u64::try_from(number).ok().and_then(|number| N::try_from(number).ok()).ok_or(too_large);
            }
        }
        Err(too_large)
    }

    pub(super) fn flags<F: bitflags::Flags<Bits: TryFrom<u64>>>(&mut self) -> Result<F, DecodeError> {
        let unknown = self.damaged("a flag is unknown");
        F::from_bits(self.varint()?).ok_or(unknown)
    }

    pub(super) fn boolean(&mut self) -> Result<bool, DecodeError> {
        let neither = self.damaged("a switch is neither 0 nor 1");
        [false, true].get(self.varint::<usize>()?).copied().ok_or(neither)
    }

    pub(super) fn reals<const N: usize>(&mut self) -> Result<[Real; N], DecodeError> {
        let (words, _) = self.bytes(4 * N)?.as_chunks();
        Ok(std::array::from_fn(|index| Real::from_le_bytes(words[index])))
    }

    pub(super) fn string(&mut self) -> Result<String, DecodeError> {
        let (not_text, length) = (self.damaged("a name is not UTF-8"), self.varint()?);
        str::from_utf8(self.bytes(length)?).map(str::to_owned).map_err(|_| not_text)
    }

    pub(super) fn handle<H: Handle>(&mut self) -> Result<H, DecodeError> {
        Ok(H::from_parts(self.varint()?, self.varint()?))
    }

    pub(super) fn tag<H: Handle>(&mut self) -> Result<Tag<H>, DecodeError> {
        Ok(Tag::new(self.handle()?, self.varint()?))
    }

    pub(super) fn tags<H: Handle>(&mut self) -> Result<[Tag<H>; 2], DecodeError> {
        Ok([self.tag()?, self.tag()?])
    }

    /// Reads a count, and calls `read` that many times. Every item takes a byte or more, so a false count soon fails.
    pub(super) fn list(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        (0..self.varint::<u64>()?).try_for_each(|_| read(self))
    }

    pub(super) fn finish(self) -> Result<(), DecodeError> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.damaged("there are bytes past the end")) }
    }
}
