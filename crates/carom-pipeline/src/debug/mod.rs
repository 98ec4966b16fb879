//! Read-only views of the pairs and their contacts: lists, explanations, drawings and a hash. None changes a result.

mod drawing;
mod explanation;
mod state_hash;

use carom_broadphase::PairFinder;
use carom_core::{Handle, NONE};

pub use self::drawing::{Drawing, LineKind};
pub use self::explanation::Explanation;
use crate::colliders::Scene;
use crate::filter::PairFilter;
use crate::pairs::PairTable;
use crate::report::Contact;

/// A pipeline and its bodies, to read between steps.
#[derive(Clone, Copy)]
pub struct Inspector<'a> {
    pub(crate) scene: Scene<'a>,
    pub(crate) pairs: &'a PairTable,
    pub(crate) filter: &'a PairFilter,
    pub(crate) finder: &'a PairFinder,
    /// How many levels of a mesh's tree the narrow phase uses.
    pub(crate) tree_depth: u32,
}

impl<'a> Inspector<'a> {
    /// The contacts of a body as of the last detection, each with that body first.
    pub fn contacts_of(&self, body: u32) -> impl Iterator<Item = Contact<'a>> + Clone + use<'a> {
        let Self { scene, pairs, .. } = *self;
        let own = pairs.of_body(body, scene.colliders).map(|index| &pairs.records[index as usize]);
        let touching = own.filter(move |pair| pair.trigger == NONE && pairs.touches(pair, scene));
        touching.map(move |pair| Contact::new(pair, body, &pairs.contacts, scene))
    }

    /// Every contact as of the last detection, sorted by shapes, each with its lower body first.
    pub fn contacts(&self) -> impl Iterator<Item = Contact<'a>> + use<'a> {
        let both_ways = self.scene.bodies.handles().iter().flat_map(|body| self.contacts_of(body.index()));
        let mut all: Vec<_> = both_ways.filter(|contact| contact.bodies()[0].id() < contact.bodies()[1].id()).collect();
        all.sort_unstable_by_key(|contact| contact.shapes().map(|shape| shape.id()));
        all.into_iter()
    }
}
