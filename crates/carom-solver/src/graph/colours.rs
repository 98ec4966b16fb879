//! Graph colouring: no two edges of one colour share a dynamic body, so they can be solved at once.
//!
//! An edge keeps its colour as long as it lives, so that the order of solving is the same from step to step.

use carom_core::BodyKind;
use carom_core::TrackedVec;
use carom_core::manifold::ConstraintEdge;

/// How many colours there are.
pub(crate) const COLOURS: usize = 32;
/// The colour of an edge whose bodies have none free.
pub(crate) const OVERFLOW: u8 = COLOURS as u8;

#[derive(Debug, Default)]
pub(crate) struct Colours {
    /// For each body, one bit for each colour in use.
    taken: TrackedVec<u32>,
    pub(crate) next_serial: u32,
}

carom_core::clone_reusing_memory!(Colours { taken, next_serial });

fn dynamic_bodies(edge: &ConstraintEdge) -> &[u32] {
    &edge.bodies[..if edge.partner == BodyKind::Dynamic { 2 } else { 1 }]
}

impl Colours {
    pub(crate) fn grow_for(&mut self, body: u32) {
        self.taken.grow_for(body, 0);
    }

    #[inline]
    pub(crate) fn add(&mut self, edge: &mut ConstraintEdge) {
        dynamic_bodies(edge).iter().for_each(|&body| self.grow_for(body));
        edge.serial = self.next_serial;
        self.next_serial = self.next_serial.wrapping_add(1);
        self.choose(edge);
    }

    /// Adds an edge with a saved colour and serial number. If that colour is not free, it has none until the next step.
    pub(crate) fn adopt(&mut self, edge: &mut ConstraintEdge, (colour, serial): (u8, u32)) {
        dynamic_bodies(edge).iter().for_each(|&body| self.grow_for(body));
        let is_free = |&body: &u32| self.taken[body as usize] >> colour & 1 == 0;
        edge.colour = if colour < OVERFLOW && dynamic_bodies(edge).iter().all(is_free) { colour } else { OVERFLOW };
        edge.serial = serial;
        self.toggle(edge);
    }

    /// How many edges have been added since this one.
    pub(crate) fn age(&self, edge: &ConstraintEdge) -> u32 {
        self.next_serial.wrapping_sub(edge.serial)
    }

    /// Edges with a partner that cannot yield take the last colours: what is solved last is met best, so piles press
    /// each other and not through the floor.
    #[inline]
    pub(crate) fn choose(&mut self, edge: &mut ConstraintEdge) {
        let free = !dynamic_bodies(edge).iter().fold(0, |taken, &body| taken | self.taken[body as usize]);
        edge.colour = match edge.partner {
            _ if free == 0 => OVERFLOW,
            BodyKind::Dynamic => free.trailing_zeros() as u8,
            _ => free.ilog2() as u8,
        };
        self.toggle(edge);
    }

    #[inline]
    pub(crate) fn remove(&mut self, edge: &ConstraintEdge) {
        self.toggle(edge);
    }

    #[inline]
    fn toggle(&mut self, edge: &ConstraintEdge) {
        if edge.colour < OVERFLOW {
            dynamic_bodies(edge).iter().for_each(|&body| self.taken[body as usize] ^= 1 << edge.colour);
        }
    }
}
