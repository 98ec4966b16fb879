//! An iterator over nested lists that knows its length.

#[derive(Clone)]
pub(crate) struct Counted<I> {
    pub(crate) items: I,
    pub(crate) left: usize,
}

impl<I: Iterator> Iterator for Counted<I> {
    type Item = I::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<I::Item> {
        self.left = self.left.checked_sub(1)?;
        self.items.next()
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }

    #[inline(always)]
    fn fold<B, F: FnMut(B, I::Item) -> B>(self, start: B, step: F) -> B {
        self.items.fold(start, step)
    }
}

impl<I: Iterator> ExactSizeIterator for Counted<I> {}
