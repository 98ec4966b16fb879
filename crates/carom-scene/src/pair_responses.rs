//! The contact manager of a SOFA scene whose `RuleBasedContactManager` has rules.

use std::collections::BTreeMap;
use std::sync::Arc;

use carom_core::{Handle, InvalidValue, Material, ResponseKind};
use carom_pipeline::{CollisionResponse, ContactManager, NewContact};

/// Gives some pairs of materials a response of their own.
#[derive(Clone, Debug)]
pub(crate) struct PairResponses {
    usual: ResponseKind,
    /// By the materials' indices in the world, the lower first.
    by_materials: Arc<BTreeMap<[u32; 2], ResponseKind>>,
}

impl PairResponses {
    /// `pairs` go by the places of a model's materials. In its world, those come after the default one.
    pub(crate) fn new(usual: ResponseKind, pairs: &[([u32; 2], ResponseKind)]) -> Result<Self, InvalidValue> {
        let checked = pairs.iter().map(|&([a, b], kind)| {
            CollisionResponse::new(kind).map(|_| ([a.min(b), a.max(b)].map(|place| place.saturating_add(1)), kind))
        });
        Ok(Self { usual, by_materials: Arc::new(checked.collect::<Result<_, _>>()?) })
    }
}

impl ContactManager for PairResponses {
    fn respond(&mut self, materials: &[Material], contacts: &mut [NewContact]) {
        for contact in contacts {
            let [a, b] = contact.materials().map(Handle::index);
            let kind = self.by_materials.get(&[a.min(b), a.max(b)]).unwrap_or(&self.usual);
            contact.set_response(contact.response_by(*kind, materials));
        }
    }
}
