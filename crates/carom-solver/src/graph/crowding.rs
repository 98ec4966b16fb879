//! Gentler pushing for bodies that overlap very many others.
//!
//! Each overlap is undone at the push-out speed, so a body inside a thousand others could be asked for a thousand times
//! that. Between two such bodies, only a fraction of the depth is felt in each step.

use carom_core::BodyKind;
use carom_core::manifold::ConstraintEdge;
use carom_math::Real;

use super::colours::COLOURS;
use crate::step::Step;
use crate::tuning::CROWDED_PUSH_OUT_TOTAL;

#[derive(Debug, Default)]
pub(crate) struct Crowding {
    /// By body. It is empty while every edge has a colour, since no body is crowded then.
    contacts: Vec<u32>,
}

impl Crowding {
    pub(crate) fn count(&mut self, edges: &[ConstraintEdge], bodies: usize, any_uncoloured: bool) {
        self.contacts.clear();
        if any_uncoloured {
            self.contacts.resize(bodies, 0);
            let dynamic_pairs = edges.iter().filter(|edge| edge.is_solved() && edge.partner == BodyKind::Dynamic);
            dynamic_pairs.flat_map(|edge| edge.bodies).for_each(|body| self.contacts[body as usize] += 1);
        }
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.contacts.is_empty()
    }

    /// The deepest separation that an edge is to feel, in metres.
    #[inline]
    pub(crate) fn min_separation(&self, edge: &ConstraintEdge, step: &Step) -> Real {
        let crowd = self.contacts[edge.bodies[0] as usize].min(self.contacts[edge.bodies[1] as usize]);
        let speed = step.settings.push_out_speed * CROWDED_PUSH_OUT_TOTAL / crowd as Real;
        if crowd as usize > COLOURS { -speed / step.contact.bias_rate } else { Real::MIN }
    }
}
