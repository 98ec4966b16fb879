//! The state of a table of handles, as plain values for a saved world to be made from.

/// Which handles are live, and which will be given out next.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct SavedSlots {
    /// For each slot, twice its generation, plus 1 while it is vacant.
    pub stamps: Vec<u32>,
    /// The vacant slots that can be used again. The last is used first.
    pub free: Vec<u32>,
}
