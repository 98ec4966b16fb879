//! Reading one touching pair's manifolds, for a user who polls a body's contacts and for force thresholds.

use std::fmt;

use carom_core::manifold::Manifold;
use carom_core::{BodyTag, Handle, MaterialId, Placement, Response, ShapeTag};
use carom_events::{ContactPoint, FrictionAnchor};
use carom_math::{Real, Vec3};

use crate::colliders::Scene;
use crate::pairs::{ContactStore, Pair};

/// Two shapes that touch, and the impulses of the last step in which they were awake.
#[derive(Clone, Copy)]
pub struct Contact<'a> {
    pair: &'a Pair,
    contacts: &'a ContactStore,
    scene: Scene<'a>,
    /// In the pair's own order.
    placements: [&'a Placement; 2],
    /// Whether the pair's second shape is shown first.
    swapped: bool,
}

impl<'a> Contact<'a> {
    /// The pair, with the shape of `first_body` shown first.
    #[inline(always)]
    pub(crate) fn new(pair: &'a Pair, first_body: u32, contacts: &'a ContactStore, scene: Scene<'a>) -> Self {
        let placements = pair.colliders.map(|collider| scene.parent_placement(collider));
        Self { pair, contacts, scene, placements, swapped: scene.body_of(pair.colliders[0]) != first_body }
    }

    #[inline(always)]
    fn colliders(&self) -> [u32; 2] {
        let [a, b] = self.pair.colliders;
        if self.swapped { [b, a] } else { [a, b] }
    }

    #[inline(always)]
    fn manifolds(&self) -> impl Iterator<Item = &'a Manifold> + Clone + use<'a> {
        self.contacts.manifolds_from(self.pair.effective_manifold())
    }

    /// The bodies.
    #[inline]
    pub fn bodies(&self) -> [BodyTag; 2] {
        self.scene.tags(self.colliders()).0
    }

    /// The shapes.
    #[inline]
    pub fn shapes(&self) -> [ShapeTag; 2] {
        self.scene.tags(self.colliders()).1
    }

    /// A manifold's normal as its step began, which is the one that its impulses are along.
    #[inline(always)]
    fn solved_normal(&self, manifold: &Manifold) -> Vec3 {
        if manifold.is_new() {
            return manifold.world_normal(self.placements[1]);
        }
        self.scene.bodies.solved_rotations[self.scene.body_of(self.pair.colliders[1]) as usize]
            * manifold.surface.normal
    }

    /// The points, where the bodies carry them now. Their normals and impulses are those that pushed in the step.
    #[inline(always)]
    pub fn points(&self) -> impl Iterator<Item = ContactPoint> + Clone + use<'a> {
        let contact @ Self { pair, scene, placements: [first, second], swapped, .. } = *self;
        let rest_distance = scene.rest_distance(pair.colliders);
        self.manifolds().flat_map(move |manifold| {
            let carried = manifold.world_normal(second);
            let (normal, scale) = along_true_impulse(contact.solved_normal(manifold), manifold);
            let materials = scene.materials(pair.colliders, manifold.triangles[0]);
            let materials = materials.map(|material| MaterialId::from_parts(material, 0));
            (0..manifold.point_count()).map(move |index| {
                let (position, separation) = manifold.world_point_along(carried, index, first, second);
                let (impulse, triangles) =
                    (manifold.normal_load.impulses[index] * scale, [None, manifold.triangle(index)]);
                let point =
                    ContactPoint::new(position, normal, separation + rest_distance, impulse, triangles, materials);
                if swapped { point.swapped() } else { point }
            })
        })
    }

    /// The response of each of its patches.
    pub fn responses(&self) -> impl Iterator<Item = Response> + Clone + use<'a> {
        self.manifolds().map(Manifold::response)
    }

    /// Where friction acted.
    #[inline(always)]
    pub fn anchors(&self) -> impl Iterator<Item = FrictionAnchor> + Clone + use<'a> {
        let Self { placements: [first, _], swapped, .. } = *self;
        self.manifolds().flat_map(move |manifold| {
            let loads = manifold.anchors.iter().zip(&manifold.friction_impulse.at_anchors);
            loads.filter(|(anchor, _)| anchor.present > 0.0).map(move |(anchor, &impulse)| {
                let anchor = FrictionAnchor::new(first.point(anchor.on_first), impulse);
                if swapped { anchor.swapped() } else { anchor }
            })
        })
    }

    /// The mean force on the first body over that step, normal and friction together, in newtons.
    pub fn force(&self) -> Vec3 {
        let forces = self.manifolds().map(|manifold| {
            let [a, b] = manifold.friction_impulse.at_anchors;
            (self.solved_normal(manifold) * manifold.normal_impulse() + a + b) * manifold.friction_impulse.per_second
        });
        let force: Vec3 = forces.sum();
        if self.swapped { Vec3::zeros() - force } else { force }
    }

    /// The mean torque of rolling resistance on the first body over that step, in N·m.
    pub fn rolling_torque(&self) -> Vec3 {
        let resisting = self.manifolds().filter(|manifold| manifold.response().rolling_resistance > 0.0);
        let torque: Vec3 = resisting.map(|manifold| manifold.rolling_torque.mean).sum();
        if self.swapped { Vec3::zeros() - torque } else { torque }
    }

    /// The sum of the normal impulses over that step, in N·s, which is what a force threshold is compared with.
    #[inline]
    pub(crate) fn normal_impulse(&self) -> Real {
        self.manifolds().map(Manifold::normal_impulse).sum()
    }
}

/// A normal and a factor for the points' impulses, with which they include an impulse that has no anchor to report it. That is what
/// the turning of a frictionless patch adds in a step.
#[inline]
fn along_true_impulse(normal: Vec3, manifold: &Manifold) -> (Vec3, Real) {
    let unanchored = manifold.friction_impulse.at_anchors[0];
    if manifold.anchors[0].present > 0.0 || unanchored == Vec3::zeros() {
        return (normal, 1.0);
    }
    let tilted = normal + unanchored / manifold.normal_impulse();
    let length = tilted.norm();
    if length.is_normal() { (tilted / length, length) } else { (normal, 1.0) }
}

impl fmt::Debug for Contact<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Contact").field("shapes", &self.shapes()).field("force", &self.force()).finish()
    }
}
