//! What every replaceable stage has in common.

use std::any::Any;

/// A replaceable stage of the pipeline. One that keeps no state from step to step needs neither method.
pub trait Stage: Send + Sync {
    /// Copies all that the stage remembers into `state`.
    fn save(&self, state: &mut StageState) {
        let _ = state;
    }

    /// Returns to what [`save`](Self::save) copied.
    fn restore(&mut self, state: &StageState) {
        let _ = state;
    }
}

/// The saved state of one [`Stage`].
#[derive(Debug, Default)]
pub struct StageState(Option<Box<dyn Any + Send + Sync>>);

impl StageState {
    /// Keeps a copy of `value`, in the memory of the last copy if that had the same type.
    pub fn set<T: Clone + Send + Sync + 'static>(&mut self, value: &T) {
        match self.0.as_mut().and_then(|held| held.downcast_mut::<T>()) {
            Some(held) => held.clone_from(value),
            None => self.0 = Some(Box::new(value.clone())),
        }
    }

    /// The copy, if there is one of this type.
    pub fn get<T: 'static>(&self) -> Option<&T> {
        self.0.as_ref()?.downcast_ref()
    }
}
