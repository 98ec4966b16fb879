//! Asking the cache for the lists of a value before they are needed.
//!
//! A small world is a hundred short lists. In a large batch each is out of the cache by its next turn, and a step would wait for
//! them one by one. `clone_reusing_memory!` implements [`Prefetch`], since it knows the fields.

const CACHE_LINE: usize = 64;
/// The processor follows a longer list by itself.
const MAX_LINES: usize = 24;

/// The processor's hint, which this crate has no access to.
pub trait Hint: Copy {
    fn ask_for<T>(self, item: &T);
}

pub trait Prefetch {
    fn prefetch(&self, hint: impl Hint);
}

impl<T: Prefetch> Prefetch for Option<T> {
    fn prefetch(&self, hint: impl Hint) {
        self.iter().for_each(|own| own.prefetch(hint));
    }
}

impl<T: Prefetch> Prefetch for Vec<T> {
    fn prefetch(&self, hint: impl Hint) {
        self.iter().take(MAX_LINES).for_each(|own| own.prefetch(hint));
    }
}

/// Of the three traits below, a call on `&&&Field` takes the first that the field's type has.
pub struct Field<'a, T>(pub &'a T);

pub trait ByItself {
    fn fetch(&self, hint: impl Hint);
}

impl<T: Prefetch> ByItself for &&Field<'_, T> {
    #[inline(always)]
    fn fetch(&self, hint: impl Hint) {
        self.0.prefetch(hint);
    }
}

pub trait AsList {
    fn fetch(&self, hint: impl Hint);
}

impl<T> AsList for &Field<'_, Vec<T>> {
    #[inline(always)]
    fn fetch(&self, hint: impl Hint) {
        prefetch_list(self.0, hint);
    }
}

pub trait AsValue {
    #[inline(always)]
    fn fetch(&self, _: impl Hint) {}
}

impl<T> AsValue for Field<'_, T> {}

#[inline(always)]
pub(crate) fn prefetch_list<T>(items: &[T], hint: impl Hint) {
    let stride = (CACHE_LINE / size_of::<T>().max(1)).max(1);
    let (list, mut index) = (&items[..items.len().min(MAX_LINES * stride)], 0);
    while let Some(item) = list.get(index) {
        hint.ask_for(item);
        index += stride;
    }
    list.last().into_iter().for_each(|item| hint.ask_for(item));
}
