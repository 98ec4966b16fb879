//! Colours that last as long as their manifolds or joints, so that the order of solving holds still from step to step.

use carom_core::BodyKind;
use carom_core::manifold::Link;

/// How many colours there are.
pub(crate) const COLOURS: usize = 32;
/// The colour of a link whose bodies have none free.
pub(crate) const OVERFLOW: u8 = COLOURS as u8;

#[derive(Clone, Debug, Default)]
pub(crate) struct Colours {
    /// For each body, one bit for each colour in use.
    taken: Vec<u32>,
    next_serial: u32,
}

fn dynamic_bodies(link: &Link) -> &[u32] {
    &link.bodies[..if link.partner == BodyKind::Dynamic { 2 } else { 1 }]
}

impl Colours {
    pub(crate) fn provide_for(&mut self, body: u32) {
        if body as usize >= self.taken.len() {
            self.taken.resize(body as usize + 1, 0);
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, link: &mut Link) {
        dynamic_bodies(link).iter().for_each(|&body| self.provide_for(body));
        link.serial = self.next_serial;
        self.next_serial = self.next_serial.wrapping_add(1);
        self.choose(link);
    }

    /// How many links have been added since this one.
    pub(crate) fn age(&self, link: &Link) -> u32 {
        self.next_serial.wrapping_sub(link.serial)
    }

    /// Links with a partner that cannot yield take the last colours: what is solved last is met best, so piles press
    /// each other and not through the floor.
    #[inline]
    pub(crate) fn choose(&mut self, link: &mut Link) {
        let free = !dynamic_bodies(link).iter().fold(0, |taken, &body| taken | self.taken[body as usize]);
        link.colour = match link.partner {
            _ if free == 0 => OVERFLOW,
            BodyKind::Dynamic => free.trailing_zeros() as u8,
            _ => free.ilog2() as u8,
        };
        self.toggle(link);
    }

    #[inline]
    pub(crate) fn remove(&mut self, link: &Link) {
        self.toggle(link);
    }

    #[inline]
    fn toggle(&mut self, link: &Link) {
        if link.colour < OVERFLOW {
            dynamic_bodies(link).iter().for_each(|&body| self.taken[body as usize] ^= 1 << link.colour);
        }
    }
}
