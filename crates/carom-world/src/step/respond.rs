//! The second phase: wakes what was touched, gives new contacts their coefficients, and calls the contact modifier.

use crate::world::World;

impl World {
    /// `woken` are the bodies that are awake only to be detected.
    pub(super) fn respond(&mut self, woken: std::ops::Range<usize>) {
        self.wake_requested();
        self.pipeline.respond(&self.bodies.table, &self.materials);
        // A modified contact can wake an island, whose own contacts must then be modified before they are solved.
        while self.wake_requested() {
            self.pipeline.modify(&self.bodies.table);
        }
        self.resume_sleep(woken);
    }
}
