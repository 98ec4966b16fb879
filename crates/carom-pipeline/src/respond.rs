//! Hands new contacts to the contact manager, in the order of rule P7.

use carom_core::{BodyId, BodyKind, BoxedStage, DenseSet, Material, Response};
use carom_filter::{PairFlags, Warning, WarningKind};
use carom_tasks::reserve_total;

use crate::colliders::Colliders;
use crate::contacts::Contacts;
use crate::pairs::{Pair, Pairs};
use crate::warnings::Warnings;
use crate::{CollisionResponse, ContactManager, GroupManager, NewContact};

/// A manifold that needs a response. Those with a body that is not dynamic have no group, and come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    group: Option<u32>,
    key: u64,
    manifold: u32,
}

#[derive(Debug)]
pub(crate) struct Responding {
    pub(crate) manager: BoxedStage<dyn ContactManager>,
    pub(crate) grouper: Option<BoxedStage<dyn GroupManager>>,
    /// The bodies of the last step's groups, sorted by group.
    pub(crate) members: Vec<(u32, BodyId)>,
    /// Whether any contact has been told to stick.
    pub(crate) has_stuck: bool,
    touching: Vec<[BodyId; 2]>,
    groups: Vec<u32>,
    turns: Vec<Turn>,
    contacts: Vec<NewContact>,
}

carom_core::clone_reusing_memory!(Responding { manager, grouper, members, has_stuck } scratch { touching, groups, turns, contacts });

impl Responding {
    pub(crate) fn new(manager: Box<dyn ContactManager>, grouper: Option<Box<dyn GroupManager>>) -> Self {
        let (members, touching, groups, turns, contacts) = Default::default();
        Self {
            manager: BoxedStage(manager),
            grouper: grouper.map(BoxedStage),
            members,
            has_stuck: false,
            touching,
            groups,
            turns,
            contacts,
        }
    }

    pub(crate) fn reset(&mut self) {
        self.manager.reset();
        self.members.clear();
        self.grouper.iter_mut().for_each(|grouper| grouper.reset());
    }

    /// Returns how many contacts were answered. It keeps room for `expected` of them.
    pub(crate) fn respond(
        &mut self,
        materials: &[Material],
        pairs: &mut Pairs,
        colliders: &Colliders,
        warnings: &mut Warnings,
        expected: usize,
    ) -> usize {
        self.make_groups(pairs, colliders);
        let Pairs { contacts: store, unanswered, .. } = pairs;
        let count = unanswered.members().len();
        self.turns.clear();
        self.contacts.clear();
        if self.manager.downcast::<CollisionResponse>().is_some() {
            self.respond_where_known(materials, store, unanswered, colliders);
        } else {
            reserve_total(&mut self.turns, expected);
            reserve_total(&mut self.contacts, expected);
        }
        self.turns.extend(unanswered.members().iter().map(|&manifold| {
            let (ends, link) =
                (store.watches[store.position(manifold)].colliders, &store.links[store.position(manifold)]);
            let grouped =
                || self.touching.binary_search(&colliders.bodies_of(ends)).map_or(u32::MAX, |place| self.groups[place]);
            let group = (link.partner == BodyKind::Dynamic).then(|| self.grouper.as_ref().map_or(0, |_| grouped()));
            Turn { group, key: Pair::key(ends), manifold }
        }));
        unanswered.clear();
        self.turns.sort_unstable();

        for turns in self.turns.chunk_by(|a, b| a.group == b.group) {
            let positions = turns.iter().map(|turn| store.position(turn.manifold));
            self.contacts.clear();
            self.contacts.extend(positions.map(|position| contact_at(store, position, colliders)));
            self.manager.respond(materials, &mut self.contacts);
            for (turn, contact) in turns.iter().zip(&self.contacts) {
                self.has_stuck |= answer(store, store.position(turn.manifold), &checked(contact, materials, warnings));
            }
        }
        count
    }

    /// Carom's own manager needs neither batches nor an order. What is left in `unanswered` needs a warning.
    fn respond_where_known(
        &mut self,
        materials: &[Material],
        store: &mut Contacts,
        unanswered: &mut DenseSet,
        colliders: &Colliders,
    ) {
        for place in (0..unanswered.members().len()).rev() {
            let manifold = unanswered.members()[place];
            let position = store.position(manifold);
            if let Some(response) = self.known_response(materials, &contact_at(store, position, colliders)) {
                self.has_stuck |= answer(store, position, &response);
                unanswered.remove(manifold);
            }
        }
    }

    /// The response of two colliders, if the manager is Carom's own, which keeps no state, and has no warning to give.
    #[inline]
    pub(crate) fn known_response(&self, materials: &[Material], contact: &NewContact) -> Option<Response> {
        let kind = self.manager.downcast::<CollisionResponse>()?.0;
        let response = contact.response_by(kind, materials).with_static_at_least_dynamic();
        (response.is_valid() && !has_idle_spring(contact, materials)).then_some(response)
    }

    pub(crate) fn respond_to_one(
        &mut self,
        materials: &[Material],
        contact: NewContact,
        warnings: &mut Warnings,
    ) -> Response {
        let mut contacts = [contact];
        self.manager.respond(materials, &mut contacts);
        checked(&contacts[0], materials, warnings)
    }

    fn make_groups(&mut self, pairs: &Pairs, colliders: &Colliders) {
        let Some(grouper) = &mut self.grouper else { return };
        let active = pairs.contacts.links[..pairs.contacts.active()].iter().zip(&pairs.contacts.watches);
        let simulated = active.filter(|(link, _)| link.partner == BodyKind::Dynamic);
        self.touching.clear();
        self.touching.extend(simulated.map(|(_, watch)| colliders.bodies_of(watch.colliders)));
        self.touching.sort_unstable();
        self.touching.dedup();
        self.groups.clear();
        self.groups.resize(self.touching.len(), 0);
        grouper.group(&self.touching, &mut self.groups);

        self.members.extend(
            self.groups.iter().zip(&self.touching).flat_map(|(&group, bodies)| bodies.map(|body| (group, body))),
        );
        self.members.sort_unstable();
        self.members.dedup();
    }
}

#[inline(always)]
fn contact_at(store: &Contacts, position: usize, colliders: &Colliders) -> NewContact {
    NewContact::new(colliders, store.watches[position].colliders, store.manifolds[position].triangles[0])
}

/// Gives a manifold its response, and says whether that sticks.
#[inline]
fn answer(store: &mut Contacts, position: usize, response: &Response) -> bool {
    store.manifolds[position].set_response(response);
    store.links[position].describe(&store.manifolds[position]);
    response.stick.is_some()
}

#[inline]
fn has_idle_spring(contact: &NewContact, materials: &[Material]) -> bool {
    contact.materials.iter().any(|&material| materials[material as usize].has_idle_spring())
}

#[inline]
fn checked(contact: &NewContact, materials: &[Material], warnings: &mut Warnings) -> Response {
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
