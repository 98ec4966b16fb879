//! Contact response: gives each new manifold its friction, restitution and stiffness, and calls the contact modifier.
//!
//! A manifold gets its response once, from the contact manager, and keeps it until a material changes. **A user's
//! manager sees contacts in a fixed order**: first those with a body that is not dynamic, then the rest group by group,
//! and within each batch by the pairs' keys.

mod groups;
mod modify;
mod stick;

use std::sync::Arc;

use carom_core::{BodyId, BodyKind, BoxedStage, DenseSet, Material, Response};
use carom_filter::{PairFlags, Warning, WarningKind};
use carom_tasks::reserve_total;

use self::groups::ContactGroups;
use self::modify::ModifierRunner;
pub use self::stick::StuckPoint;
use crate::colliders::Scene;
use crate::filter::PairFilter;
use crate::pairs::{ContactStore, Pair, PairTable};
use crate::stages::{CollisionResponse, ContactManager, ContactModifier, GroupManager, NewContact};
use crate::warnings::Warnings;

/// A manifold that waits for its response. They sort into the order in which the contact manager sees them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct PendingManifold {
    /// `None` if one of the bodies is not dynamic.
    group: Option<u32>,
    key: u64,
    id: u32,
}

/// Runs the group manager, the contact manager and the contact modifier.
pub struct Responder {
    pub(crate) manager: BoxedStage<dyn ContactManager>,
    pub(crate) groups: ContactGroups,
    pub(crate) modifier: ModifierRunner,
    /// Whether any manifold has ever been given a sticking response. Until then none is searched for.
    pub(crate) has_sticking: bool,
    pending: Vec<PendingManifold>,
    batch: Vec<NewContact>,
}

carom_core::clone_reusing_memory!(Responder { manager, groups, modifier, has_sticking } scratch { pending, batch });

impl Responder {
    pub(crate) fn new(
        manager: Box<dyn ContactManager>,
        group_manager: Option<Box<dyn GroupManager>>,
        modifier: Option<Arc<dyn ContactModifier>>,
    ) -> Self {
        Self {
            manager: BoxedStage(manager),
            groups: ContactGroups::new(group_manager),
            modifier: ModifierRunner::new(modifier),
            has_sticking: false,
            pending: Vec::new(),
            batch: Vec::new(),
        }
    }

    /// Replaces the contact modifier, and tells the filter that there is one. Pairs that were filtered while there was
    /// none must be filtered again to use it.
    pub fn set_modifier(&mut self, modifier: Arc<dyn ContactModifier>, filter: &mut PairFilter) {
        (self.modifier.modifier, filter.capabilities.has_modifier) = (Some(modifier), true);
    }

    /// The bodies of each group that the group manager made in the last response.
    pub fn groups(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = BodyId>> {
        self.groups.iter()
    }

    pub(crate) fn reset(&mut self) {
        self.manager.reset();
        self.groups.reset();
    }

    /// Gives a response to each manifold that needs one, and returns how many did. For a user's manager it reserves
    /// room for `expected` manifolds.
    pub(crate) fn respond(
        &mut self,
        materials: &[Material],
        pairs: &mut PairTable,
        scene: Scene<'_>,
        warnings: &mut Warnings,
        expected: usize,
    ) -> usize {
        let PairTable { contacts, needs_response, .. } = pairs;
        self.groups.update(contacts, scene);
        let count = needs_response.members().len();
        if count == 0 {
            return 0;
        }
        self.pending.clear();
        self.batch.clear();
        if self.manager.downcast::<CollisionResponse>().is_some() {
            self.respond_built_in(materials, contacts, needs_response, scene);
        } else {
            reserve_total(&mut self.pending, expected);
            reserve_total(&mut self.batch, expected);
        }
        self.pending.extend(needs_response.members().iter().map(|&id| {
            let position = contacts.position(id);
            let colliders = contacts.caches[position].colliders;
            let both_dynamic = contacts.edges[position].partner == BodyKind::Dynamic;
            let group = both_dynamic.then(|| self.groups.group_of(scene.body_ids(colliders)));
            PendingManifold { group, key: Pair::key(colliders), id }
        }));
        needs_response.clear();
        self.pending.sort_unstable();

        for group in self.pending.chunk_by(|a, b| a.group == b.group) {
            self.batch.clear();
            self.batch.extend(group.iter().map(|pending| contact_at(contacts, contacts.position(pending.id), scene)));
            self.manager.respond(materials, &mut self.batch);
            for (pending, contact) in group.iter().zip(&self.batch) {
                let response = checked_response(contact, materials, warnings);
                self.has_sticking |= set_response(contacts, contacts.position(pending.id), &response);
            }
        }
        count
    }

    /// The shortcut for Carom's own manager, which keeps no state and so needs neither batches nor an order. It leaves
    /// in `needs_response` the manifolds that raise a warning, since warnings do need an order.
    fn respond_built_in(
        &mut self,
        materials: &[Material],
        contacts: &mut ContactStore,
        needs_response: &mut DenseSet,
        scene: Scene<'_>,
    ) {
        for member in (0..needs_response.members().len()).rev() {
            let id = needs_response.members()[member];
            let position = contacts.position(id);
            if let Some(response) = self.built_in_response(materials, &contact_at(contacts, position, scene)) {
                self.has_sticking |= set_response(contacts, position, &response);
                needs_response.remove(id);
            }
        }
    }

    /// A contact's response, if the manager is Carom's own and there is nothing to warn of. Any thread may ask.
    #[inline]
    pub(crate) fn built_in_response(&self, materials: &[Material], contact: &NewContact) -> Option<Response> {
        let kind = self.manager.downcast::<CollisionResponse>()?.0;
        let response = contact.response_by(kind, materials).with_static_at_least_dynamic();
        (response.is_valid() && !has_idle_spring(contact, materials)).then_some(response)
    }

    /// Asks the manager for the response of one swept impact.
    pub(crate) fn respond_to_one(
        &mut self,
        materials: &[Material],
        contact: NewContact,
        warnings: &mut Warnings,
    ) -> Response {
        let mut batch = [contact];
        self.manager.respond(materials, &mut batch);
        checked_response(&batch[0], materials, warnings)
    }
}

#[inline(always)]
fn contact_at(contacts: &ContactStore, position: usize, scene: Scene<'_>) -> NewContact {
    NewContact::new(scene, contacts.caches[position].colliders, contacts.manifolds[position].triangles[0])
}

/// Gives a manifold its response, and returns whether that is a sticking one.
#[inline]
fn set_response(contacts: &mut ContactStore, position: usize, response: &Response) -> bool {
    contacts.manifolds[position].set_response(response);
    contacts.edges[position].describe(&contacts.manifolds[position]);
    response.stick.is_some()
}

/// Whether a material has a stiffness or a damping that has no effect, since it lacks `COMPLIANT_CONTACT`.
#[inline]
fn has_idle_spring(contact: &NewContact, materials: &[Material]) -> bool {
    contact.materials.iter().any(|&material| materials[material as usize].has_idle_spring())
}

/// The response that the manager set. One that is out of range becomes rigid and frictionless, with a warning.
#[inline]
fn checked_response(contact: &NewContact, materials: &[Material], warnings: &mut Warnings) -> Response {
    let mut warn =
        |kind| warnings.raise(Warning::new(kind, PairFlags::empty(), contact.shapes().map(|shape| shape.id())));
    if has_idle_spring(contact, materials) {
        warn(WarningKind::IdleSpring);
    }
    let response = contact.response.with_static_at_least_dynamic();
    if !response.is_valid() {
        warn(WarningKind::BadResponse);
        return Response::default();
    }
    response
}
