//! Reading out what the solver keeps between steps, and putting it back, for a saved world.

use carom_core::manifold::ConstraintEdge;
use carom_math::Real;

use super::Solver;

#[doc(hidden)]
impl Solver {
    /// How long an awake body has been still, in seconds.
    pub fn still_for(&self, body: u32) -> Real {
        self.sleep.still_for[body as usize]
    }

    /// Sets how long an awake body has been still.
    pub fn set_still_for(&mut self, body: u32, seconds: Real) {
        self.sleep.still_for[body as usize] = seconds;
    }

    /// By body, the lowest index in its sleeping island. It has an entry for every sleeping dynamic body.
    pub fn island_leaders(&self) -> Vec<u32> {
        self.sleep.leaders()
    }

    /// Puts an awake body with no joints yet to sleep in the island of `leader`, which is itself or already sleeps.
    pub fn sleep_in_island(&mut self, body: u32, leader: u32) {
        self.sleep.join(body, leader);
    }

    /// The serial numbers that the next manifold and the next joint will get.
    pub fn next_serials(&self) -> [u32; 2] {
        [self.colours.next_serial, self.joints.colours.next_serial]
    }

    /// Sets the serial numbers of the next manifold and the next joint.
    pub fn set_next_serials(&mut self, serials: [u32; 2]) {
        [self.colours.next_serial, self.joints.colours.next_serial] = serials;
    }

    /// As [`add_contact`](Self::add_contact), with the colour and the serial number that the manifold had.
    pub fn restore_contact(&mut self, edge: &mut ConstraintEdge, saved: (u8, u32)) {
        self.colours.adopt(edge, saved);
    }

    /// A joint's colour and serial number.
    pub fn joint_colour(&self, index: u32) -> (u8, u32) {
        (self.joints.edge(index).colour, self.joints.edge(index).serial)
    }

    /// Gives every joint the colour and the serial number that it had.
    pub fn recolour_joints(&mut self, saved: impl Fn(u32) -> (u8, u32)) {
        self.joints.recolour(saved);
    }
}
