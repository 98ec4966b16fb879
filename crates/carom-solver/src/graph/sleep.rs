//! Which dynamic bodies are awake. A sleeping island is a ring of bodies, and is in no list that a step walks.

use carom_core::TrackedVec;
use carom_core::{DenseSet, NONE};

use super::stillness::Stillness;

#[derive(Debug, Default)]
pub(crate) struct Sleep {
    pub(crate) awake: DenseSet,
    /// By body.
    pub(crate) stillness: TrackedVec<Stillness>,
    /// For each sleeping body, the next of its island. Otherwise `NONE`.
    next: TrackedVec<u32>,
}

carom_core::clone_reusing_memory!(Sleep { awake, stillness, next });

impl Sleep {
    /// Wakes a body and its island, or takes in a new body, and calls `woken` for each that was not awake.
    pub(crate) fn wake(&mut self, body: u32, mut woken: impl FnMut(u32)) {
        self.next.grow_for(body, NONE);
        self.stillness.grow_for(body, bytemuck::Zeroable::zeroed());
        let mut member = body;
        while member != NONE {
            self.stillness[member as usize].time = 0.0;
            if self.awake.insert(member) {
                woken(member);
            }
            member = std::mem::replace(&mut self.next[member as usize], NONE);
        }
    }

    /// For each body, the lowest index in its sleeping island, or `NONE`.
    pub(crate) fn leaders(&self) -> Vec<u32> {
        let mut leaders = vec![NONE; self.next.len()];
        for leader in (0..self.next.len()).filter(|&body| self.next[body] != NONE) {
            let mut member = leader;
            while leaders[member] == NONE {
                (leaders[member], member) = (leader as u32, self.next[member] as usize);
            }
        }
        leaders
    }

    /// Puts an awake body to sleep in the ring of `leader`, which is the body itself or has gone to sleep before it.
    pub(crate) fn join(&mut self, body: u32, leader: u32) {
        self.awake.remove(body);
        self.next[body as usize] = body;
        self.next.swap(body as usize, leader as usize);
    }
}
