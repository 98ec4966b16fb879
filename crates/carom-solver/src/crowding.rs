//! Gentler pushing for bodies that overlap very many others.
//!
//! Each overlap is undone at the push-out speed, so a body inside a thousand others could be asked for a thousand times
//! that. Between two such bodies, only a share of the depth is felt in each step.

use carom_core::BodyKind;
use carom_core::manifold::ConstraintEdge;
use carom_math::Real;

use crate::colours::COLOURS;
use crate::settings::Step;

/// The push-out speeds of a crowded body's contacts add up to this many times the setting.
const PUSHES: Real = 8.0;

#[derive(Debug, Default)]
pub(crate) struct Crowding {
    /// By body. It is empty while every link has a colour, since no body is crowded then.
    contacts: Vec<u32>,
}

impl Crowding {
    pub(crate) fn count(&mut self, links: &[ConstraintEdge], bodies: usize, any_uncoloured: bool) {
        self.contacts.clear();
        if any_uncoloured {
            self.contacts.resize(bodies, 0);
            let between_movers = links.iter().filter(|link| link.is_solved() && link.partner == BodyKind::Dynamic);
            between_movers.flat_map(|link| link.bodies).for_each(|body| self.contacts[body as usize] += 1);
        }
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.contacts.is_empty()
    }

    /// The deepest separation that a link is to feel, in metres.
    #[inline]
    pub(crate) fn deepest(&self, link: &ConstraintEdge, step: &Step) -> Real {
        let crowd = self.contacts[link.bodies[0] as usize].min(self.contacts[link.bodies[1] as usize]);
        let speed = step.settings.push_out_speed * PUSHES / crowd as Real;
        if crowd as usize > COLOURS { -speed / step.contact.rate } else { Real::MIN }
    }
}
