//! Reading out what the solver keeps between steps, and putting it back, for a saved world.

use carom_core::Placement;
use carom_core::manifold::ConstraintEdge;
use carom_math::Real;

use super::Solver;
use crate::graph::accuracy::Trouble;
use crate::graph::stillness::Stillness;
use crate::tuning::MAX_HALVINGS;

/// What decides when a body sleeps, and which solver takes it.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct BodyMemory {
    /// The pose near which it has stayed while it has been still.
    pub anchor: Option<Placement>,
    /// The iterative solver's error there, as a fraction of its size.
    pub error: Real,
    /// The tolerance that recent blows on it allow.
    pub blow: Real,
    /// The factor on the direct solver's tolerances, or zero if that solver did not have it.
    pub looseness: Real,
    /// Whether a teleport has opened one of its joints.
    pub is_torn: bool,
    /// How many times its island's substeps have lately had to be halved.
    pub halvings: Real,
}

#[doc(hidden)]
impl Solver {
    /// How long an awake body has been still, in seconds.
    pub fn still_for(&self, body: u32) -> Real {
        self.sleep.stillness[body as usize].time
    }

    /// Sets how long an awake body has been still, and the pose at which it has been.
    pub fn set_still_for(&mut self, body: u32, time: Real, anchor: Placement) {
        self.sleep.stillness[body as usize] = Stillness { anchor, time };
    }

    /// What is remembered of a dynamic body.
    pub fn body_memory(&self, body: u32) -> BodyMemory {
        let (Stillness { anchor, time }, trouble) = (self.sleep.stillness[body as usize], self.troubles[body as usize]);
        let anchor = (time > 0.0 && self.sleep.awake.contains(body)).then_some(anchor);
        let Trouble { error, blow, looseness, is_torn, halvings } = trouble;
        BodyMemory { anchor, error, blow, looseness, is_torn, halvings }
    }

    /// Sets what is remembered of a dynamic body.
    pub fn set_body_memory(&mut self, body: u32, memory: BodyMemory) {
        let BodyMemory { anchor, error, blow, looseness, is_torn, halvings } = memory;
        let halvings = carom_math::min(halvings, MAX_HALVINGS as Real);
        let stillness = &mut self.sleep.stillness[body as usize];
        stillness.anchor = anchor.unwrap_or(stillness.anchor);
        self.troubles[body as usize] = Trouble { error, blow, looseness, is_torn, halvings };
    }

    /// The substep to which the iterative solver's springs are tuned, in seconds.
    pub fn tuned_substep(&self) -> Real {
        self.tuned_substep
    }

    /// Sets that substep.
    pub fn set_tuned_substep(&mut self, seconds: Real) {
        self.tuned_substep = seconds;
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
