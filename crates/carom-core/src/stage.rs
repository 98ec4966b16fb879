//! What every replaceable stage has in common.

use std::any::Any;
use std::fmt;
use std::ops::{Deref, DerefMut};

use dyn_clone::DynClone;

/// A replaceable stage of the pipeline. Any type that can be cloned and shared among threads is one.
///
/// A stage is saved and restored with its world by `Clone::clone_from`, so a clone must not share what it changes.
pub trait Stage: DynClone + Any + Send + Sync {
    /// Becomes a copy of `source` in its own memory, unless that is of another type.
    fn copy_from(&mut self, source: &dyn Any) -> bool;

    /// Itself, to be downcast.
    fn as_any(&self) -> &dyn Any;
}

impl<T: Clone + Any + Send + Sync> Stage for T {
    fn copy_from(&mut self, source: &dyn Any) -> bool {
        source.downcast_ref().map(|source| self.clone_from(source)).is_some()
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}

/// A boxed stage that can be cloned.
pub struct BoxedStage<T: ?Sized>(pub Box<T>);

impl<T: Stage + ?Sized> BoxedStage<T> {
    /// The stage, if it is of this type.
    #[inline]
    pub fn downcast<S: Any>(&self) -> Option<&S> {
        T::as_any(&self.0).downcast_ref()
    }
}

impl<T: Stage + ?Sized> Clone for BoxedStage<T> {
    fn clone(&self) -> Self {
        Self(dyn_clone::clone_box(&*self.0))
    }

    fn clone_from(&mut self, source: &Self) {
        if !T::copy_from(&mut self.0, T::as_any(&source.0)) {
            *self = source.clone();
        }
    }
}

impl<T: ?Sized> Deref for BoxedStage<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: ?Sized> DerefMut for BoxedStage<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: ?Sized> fmt::Debug for BoxedStage<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(std::any::type_name::<T>())
    }
}
