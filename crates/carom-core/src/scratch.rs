//! Lending scratch memory, so that many small worlds can take turns with one lot, which then stays in the cache.
//!
//! `clone_reusing_memory!` implements [`SwapScratch`], since it knows which fields are scratch.

pub trait SwapScratch {
    /// Between steps, exchanges all that holds nothing then.
    fn swap_scratch(&mut self, other: &mut Self);
}

/// Of the two traits below, a call on `&mut Fields` takes the first that the fields' type has.
pub struct Fields<'a, T>(pub &'a mut T, pub &'a mut T);

pub trait WithScratch {
    fn swap_parts(&mut self);
}

impl<T: SwapScratch> WithScratch for Fields<'_, T> {
    #[inline(always)]
    fn swap_parts(&mut self) {
        self.0.swap_scratch(self.1);
    }
}

pub trait WithoutScratch {
    #[inline(always)]
    fn swap_parts(&mut self) {}
}

impl<T> WithoutScratch for &mut Fields<'_, T> {}
