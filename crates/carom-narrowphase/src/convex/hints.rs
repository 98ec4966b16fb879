//! The simplices at which a solid's searches against a few triangles last ended, for the next ones to start from.
//!
//! They are packed into the room that a pair's [`Cache`] has for one simplex. A search finds the same distance from any
//! start, so a hint that is missing, or is mistaken for another triangle's, does no harm. But it breaks ties, and so is part of the state.

use super::cache::{Cache, NO_VERTEX};

/// A hint's first byte names its triangle. Each of the others has a vertex of the solid, above these bits for one of the triangle.
const CORNER_BITS: u32 = 2;
const UNUSED: u8 = u8::MAX;

/// The hints of a pair's last query, and those that the present one has found so far.
#[derive(Clone, Copy)]
pub(crate) struct Hints {
    old: [[u8; 4]; 3],
    new: [[u8; 4]; 3],
    count: usize,
}

impl Hints {
    #[inline]
    pub(crate) fn of(cache: &Cache) -> Self {
        let bytes = |[low, high]: [u16; 2]| (u32::from(low) | u32::from(high) << 16).to_le_bytes();
        let [a, b, c] = cache.simplex;
        Self { old: [bytes(a), bytes(b), bytes(c)], new: [[UNUSED; 4]; 3], count: 0 }
    }

    #[inline]
    pub(crate) fn store(&self, cache: &mut Cache) {
        for (halves, [a, b, c, d]) in cache.simplex.iter_mut().zip(self.new) {
            *halves = [u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d])];
        }
    }

    /// Gives a search against a triangle the simplex that it last ended at, if that is known.
    #[inline]
    pub(crate) fn recall(&self, triangle: u32, search: &mut Cache) {
        let Some([_, bytes @ ..]) = self.old.iter().find(|own| own[0] == name(triangle) && own[1] != UNUSED) else {
            return;
        };
        for (numbers, &byte) in search.simplex.iter_mut().zip(bytes) {
            let own = [byte >> CORNER_BITS, byte % (1 << CORNER_BITS)];
            *numbers = if byte == UNUSED { [NO_VERTEX; 2] } else { [own[0].into(), own[1].into()] };
        }
    }

    /// Keeps the simplex that a search has ended at, if there is room.
    #[inline]
    pub(crate) fn note(&mut self, triangle: u32, search: &Cache) {
        let byte = |[vertex, corner]: [u16; 2]| {
            u8::try_from(u32::from(vertex) << CORNER_BITS | u32::from(corner)).unwrap_or(UNUSED)
        };
        let [a, b, c] = search.simplex;
        if let Some(hint) = self.new.get_mut(self.count) {
            (*hint, self.count) = ([name(triangle), byte(a), byte(b), byte(c)], self.count + 1);
        }
    }
}

/// Triangles that lie close together seldom share it, even in a grid whose rows are a power of two long.
#[inline]
fn name(triangle: u32) -> u8 {
    (triangle.wrapping_mul(crate::cluster::SCATTER) >> 24) as u8
}
