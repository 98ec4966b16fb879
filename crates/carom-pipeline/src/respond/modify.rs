//! Contact modification.
//!
//! A modifiable pair's detected manifolds are kept as they are, and are never solved. In each step their points go to
//! the modifier, and what comes back is sorted into a second chain of manifolds, which carries the warm start and the
//! anchors. So an edit lasts one step, and the narrow phase may skip the pair like any other.

use std::sync::Arc;

use carom_core::manifold::{Limits, MAX_POINTS, Manifold, Point, SAME_PATCH};
use carom_core::{MaterialFlags, NONE, Placement};
use carom_filter::{PairFlags, Warning, WarningKind};
use carom_math::{Pose, Vec3};

use crate::colliders::Scene;
use crate::pairs::{ContactStore, ManifoldPoints, Pair, PairTable, continued_manifold};
use crate::stages::{ContactModifier, ModifiablePair, ModifiablePoint, ModifiableSide};
use crate::warnings::Warnings;

/// Calls the contact modifier, and rebuilds each pair's manifolds from the points that it returns.
#[derive(Default)]
pub(crate) struct ModifierRunner {
    pub(super) modifier: Option<Arc<dyn ContactModifier>>,
    /// The keys and indices of the pairs that are still to be modified.
    queue: Vec<(u64, u32)>,
    /// The points of the pair in hand.
    points: Vec<ModifiablePoint>,
    /// Its new manifolds. For each, the id of the old one that it continues or `NONE`, and whether it is solved.
    manifolds: Vec<Manifold>,
    continued: Vec<u32>,
    solved: Vec<bool>,
}

carom_core::clone_reusing_memory!(ModifierRunner { modifier } scratch { queue, points, manifolds, continued, solved });

impl ModifierRunner {
    pub(super) fn new(modifier: Option<Arc<dyn ContactModifier>>) -> Self {
        Self { modifier, ..Self::default() }
    }

    pub(crate) fn is_used(&self) -> bool {
        self.modifier.as_ref().is_some_and(|modifier| !modifier.is_unused())
    }

    /// Modifies the pairs that are awake and have not yet been modified in this step, in the order of their keys.
    pub(crate) fn run(&mut self, pairs: &mut PairTable, scene: Scene<'_>, warnings: &mut Warnings) {
        let waiting = pairs.modifiable.members().iter().map(|&index| (&pairs.records[index as usize], index));
        let waiting = waiting.filter(|(pair, _)| pair.modified_step != pairs.journal.step && pair.manifold != NONE);
        self.queue.extend(waiting.map(|(pair, index)| (Pair::key(pair.colliders), index)));
        self.queue.sort_unstable_by(|a, b| b.cmp(a));
        while let Some((_, index)) = self.queue.pop() {
            let pair = pairs.records[index as usize];
            let placements = pair.colliders.map(|collider| scene.parent_placement(collider));
            self.read_points(&pairs.contacts, &pair, scene, placements);
            let mut points = std::mem::take(&mut self.points);
            let limits = self.call(&mut points, false, &pair, placements.map(Placement::pose), scene, warnings);
            self.points = points;
            self.make_manifolds(&pairs.contacts, &pair, scene, placements, limits);

            let cache = pairs.new_cache(index, scene).inert();
            for (&id, manifold) in self.continued.iter().zip(&self.manifolds).filter(|&(&id, _)| id != NONE) {
                pairs.contacts.rewrite(id, manifold);
            }
            let chain = pairs.replace_chain(pair.modified, &self.continued, |pairs, new| {
                pairs.add_manifold(&self.manifolds[new], &cache, self.solved[new], scene)
            });
            let record = &mut pairs.records[index as usize];
            (record.modified, record.modified_step) = (chain, pairs.journal.step);
            // While all its points were ignored, one of its bodies may have fallen asleep without the other.
            if self.solved.contains(&true) {
                pairs.request_wake(index, scene);
            }
        }
    }

    /// Converts a pair's detected manifolds to points in the world frame.
    fn read_points(
        &mut self,
        contacts: &ContactStore,
        pair: &Pair,
        scene: Scene<'_>,
        [first, second]: [&Placement; 2],
    ) {
        self.points.clear();
        for manifold in contacts.manifolds_from(pair.manifold) {
            self.points.extend((0..manifold.point_count()).map(|index| {
                let (normal, triangle) = (manifold.world_normal(second), manifold.triangles[index]);
                let (arm, separation) = manifold.arm_along(normal, index, first, second);
                let position = first.precise_position() + arm.cast::<f64>();
                let materials = scene.materials(pair.colliders, triangle);
                ModifiablePoint {
                    separation: separation + scene.rest_distance(pair.colliders),
                    feature: manifold.features[index],
                    ..ModifiablePoint::new(position, normal, manifold.response(), triangle, materials)
                }
            }));
        }
    }

    /// Shows the modifier a pair's discrete points or one swept impact, with its bodies at `placements`. Returns the
    /// scales that the modifier put on the bodies' inverse masses and inertias.
    pub(crate) fn call(
        &self,
        points: &mut [ModifiablePoint],
        swept: bool,
        pair: &Pair,
        placements: [Pose; 2],
        scene: Scene<'_>,
        warnings: &mut Warnings,
    ) -> Limits {
        let (bodies, shapes) = scene.tags(pair.colliders);
        let sides = [0, 1].map(|side| {
            let collider = scene.colliders.get(pair.colliders[side]);
            let (filter_data, pose) = (collider.filter_data, placements[side] * collider.local);
            let (body, shape) = (bodies[side], shapes[side]);
            ModifiableSide { body, shape, filter_data, pose, mass_scale: 1.0, inertia_scale: 1.0 }
        });
        let mut view = ModifiablePair { sides, points, swept, rejected: 0 };
        if let Some(modifier) = &self.modifier {
            modifier.modify(&mut view);
        }
        view.put_first(shapes[0].id());
        for _ in 0..view.rejected + view.points.iter().map(|point| point.rejected).sum::<usize>() {
            let shapes = shapes.map(|shape| shape.id());
            warnings.raise(Warning::new(WarningKind::BadModification, PairFlags::empty(), shapes));
        }
        Limits {
            mass_scale: view.sides.map(|side| side.mass_scale),
            inertia_scale: view.sides.map(|side| side.inertia_scale),
            ..Limits::NONE
        }
    }

    /// Groups the modified points into manifolds. Up to four points share one if they have the same response, target
    /// velocity and materials, and nearly the same normal.
    fn make_manifolds(
        &mut self,
        contacts: &ContactStore,
        pair: &Pair,
        scene: Scene<'_>,
        [first, second]: [&Placement; 2],
        limits: Limits,
    ) {
        self.manifolds.clear();
        self.continued.clear();
        self.solved.clear();
        if self.points.iter().all(|point| point.ignored) {
            return;
        }
        let rest_distance = scene.rest_distance(pair.colliders);
        while let Some(&lead) = self.points.first() {
            let (mut points, mut limits) = (ManifoldPoints::default(), limits);
            self.points.retain(|point| {
                let alike = (point.ignored, point.response, point.target_velocity, point.materials)
                    == (lead.ignored, lead.response, lead.target_velocity, lead.materials);
                let fits = alike && points.count() < MAX_POINTS && point.normal.dot(&lead.normal) >= SAME_PATCH;
                let joins = fits || points.count() == 0;
                if joins {
                    let position = first.rotation.inverse() * (point.position - first.precise_position()).cast::<f32>();
                    let height = lead.normal.dot(&(first.rotation * position + first.offset_from(second)));
                    limits.max_impulse[points.count()] = point.max_impulse;
                    let local = Point { position, rest_height: height - (point.separation - rest_distance) };
                    points.push(local, point.feature, point.triangles[1].unwrap_or(NONE));
                }
                !joins
            });

            let (normal, solved) = (second.rotation.inverse() * lead.normal, pair.solved && !lead.ignored);
            let candidates = contacts.chain(pair.modified).filter(|&id| {
                let position = contacts.position(id);
                let materials = scene.materials(pair.colliders, contacts.manifolds[position].triangles[0]);
                let alike = (contacts.edges[position].is_solved(), materials) == (solved, lead.materials);
                alike && !self.continued.contains(&id)
            });
            let old = continued_manifold(contacts, candidates, normal);
            let mut manifold = contacts.manifolds_from(old).next().copied().unwrap_or_default();
            points.write_to(&mut manifold, normal, 0.0);
            let mut response = lead.response.with_static_at_least_dynamic();
            // Friction anchors would hold the shapes still against the target velocity.
            if lead.target_velocity != Vec3::zeros() {
                response.flags |= MaterialFlags::DISABLE_STRONG_FRICTION;
            }
            manifold.set_response(&response);
            (manifold.drive.target_velocity, manifold.limits) = (lead.target_velocity, limits);
            self.manifolds.push(manifold);
            self.continued.push(old);
            self.solved.push(solved);
        }
    }
}
