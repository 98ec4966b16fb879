//! A hash of numbers that is the same on every processor.

use carom_math::Real;
use xxhash_rust::xxh64::xxh64;

/// A running 64-bit hash. It finds accidents, and does not resist an attacker.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct StateHasher(u64);

impl StateHasher {
    /// Hashes some whole numbers.
    #[inline]
    pub fn words<const N: usize>(self, words: [u32; N]) -> Self {
        Self(xxh64(words.map(u32::to_le_bytes).as_flattened(), self.0))
    }

    /// Hashes a number of 64 bits.
    pub fn long(self, number: u64) -> Self {
        self.words([number as u32, (number >> 32) as u32])
    }

    /// Hashes some real numbers. Both zeros are the same.
    #[inline]
    pub fn reals<const N: usize>(self, reals: [Real; N]) -> Self {
        self.words(reals.map(|real| (real + 0.0).to_bits()))
    }

    /// Hashes some other hashes, whose order does not matter.
    pub fn set(self, members: impl Iterator<Item = Self>) -> Self {
        self.long(members.map(Self::finish).fold(0, u64::wrapping_add))
    }

    /// The hash.
    pub fn finish(self) -> u64 {
        self.0
    }
}
