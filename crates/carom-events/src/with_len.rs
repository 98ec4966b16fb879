//! An exact length for an iterator that has none, such as a flattened one.

/// `remaining` must be the number of items that `items` has left.
#[derive(Clone)]
pub(crate) struct WithLen<I> {
    pub(crate) items: I,
    pub(crate) remaining: usize,
}

impl<I: Iterator> Iterator for WithLen<I> {
    type Item = I::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<I::Item> {
        self.remaining = self.remaining.checked_sub(1)?;
        self.items.next()
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }

    #[inline(always)]
    fn fold<B, F: FnMut(B, I::Item) -> B>(self, start: B, step: F) -> B {
        self.items.fold(start, step)
    }
}

impl<I: Iterator> ExactSizeIterator for WithLen<I> {}
