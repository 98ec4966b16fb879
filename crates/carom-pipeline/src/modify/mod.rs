//! Contact modification.
//!
//! A modifiable pair's detected manifolds are kept as they are, and are never solved. In each step their points go to
//! the modifier, and what comes back is sorted into a second chain of manifolds, which carries the warm start and the
//! anchors. So an edit lasts one step, and detection may skip the pair like any other.

mod pair;
mod point;

use std::sync::Arc;

use carom_core::manifold::{Limits, MAX_POINTS, Manifold, Point, SAME_PATCH};
use carom_core::{MaterialFlags, NONE, Placement};
use carom_filter::{PairFlags, Warning, WarningKind};
use carom_math::{Pose, Vec3};

use self::pair::Side;
pub use self::pair::{ContactModifier, ModifiablePair};
pub use self::point::ModifiablePoint;
use crate::colliders::Colliders;
use crate::detect::{Corners, continued_manifold};
use crate::pairs::{Pair, Pairs};
use crate::warnings::Warnings;

#[derive(Default)]
pub(crate) struct Modification {
    pub(crate) modifier: Option<Arc<dyn ContactModifier>>,
    queue: Vec<(u64, u32)>,
    points: Vec<ModifiablePoint>,
    manifolds: Vec<Manifold>,
    continued: Vec<u32>,
    solved: Vec<bool>,
}

carom_core::clone_reusing_memory!(Modification { modifier } scratch { queue, points, manifolds, continued, solved });

impl Modification {
    pub(crate) fn new(modifier: Option<Arc<dyn ContactModifier>>) -> Self {
        Self { modifier, ..Self::default() }
    }

    /// Modifies the pairs that are awake and have not yet been modified in this step.
    pub(crate) fn run(
        &mut self,
        pairs: &mut Pairs,
        colliders: &Colliders,
        placements: &[Placement],
        warnings: &mut Warnings,
    ) {
        let waiting = pairs.modifiable.members().iter().map(|&index| (&pairs.records[index as usize], index));
        let waiting = waiting.filter(|(pair, _)| pair.modified_in != pairs.journal.step && pair.manifold != NONE);
        self.queue.extend(waiting.map(|(pair, index)| (Pair::key(pair.colliders), index)));
        self.queue.sort_unstable_by(|a, b| b.cmp(a));
        while let Some((_, index)) = self.queue.pop() {
            let pair = pairs.records[index as usize];
            let bodies = pair.colliders.map(|collider| &placements[colliders.body_of(collider) as usize]);
            self.read_points(pairs, &pair, colliders, bodies);
            let mut points = std::mem::take(&mut self.points);
            let limits = self.call(&mut points, false, (&pair, colliders, bodies.map(Placement::pose)), warnings);
            self.points = points;
            self.make_manifolds(pairs, &pair, colliders, bodies, limits);

            let watch = pairs.new_watch(index, colliders).idle();
            for (&id, manifold) in self.continued.iter().zip(&self.manifolds).filter(|&(&id, _)| id != NONE) {
                pairs.contacts.rewrite(id, manifold);
            }
            let chain = pairs.replace_chain(pair.modified, &self.continued, |pairs, place| {
                pairs.add_manifold(&self.manifolds[place], &watch, self.solved[place], colliders)
            });
            let record = &mut pairs.records[index as usize];
            (record.modified, record.modified_in) = (chain, pairs.journal.step);
            // While all its points were ignored, one of its bodies may have fallen asleep without the other.
            if self.solved.contains(&true) {
                pairs.disturb(index, colliders);
            }
        }
    }

    fn read_points(&mut self, pairs: &Pairs, pair: &Pair, colliders: &Colliders, [first, second]: [&Placement; 2]) {
        self.points.clear();
        for manifold in pairs.contacts.manifolds_from(pair.manifold) {
            self.points.extend((0..manifold.point_count()).map(|index| {
                let (position, separation) = manifold.world_point(index, first, second);
                let (normal, triangle) = (manifold.world_normal(second), manifold.triangles[index]);
                let materials = colliders.materials(pair.colliders, triangle);
                ModifiablePoint {
                    separation: separation + colliders.rest_distance(pair.colliders),
                    feature: manifold.features[index],
                    ..ModifiablePoint::new(position, normal, manifold.response(), triangle, materials)
                }
            }));
        }
    }

    /// Shows the modifier some points of a pair whose bodies are at these placements. Returns the pair's mass scales.
    pub(crate) fn call(
        &self,
        points: &mut [ModifiablePoint],
        swept: bool,
        (pair, colliders, bodies): (&Pair, &Colliders, [Pose; 2]),
        warnings: &mut Warnings,
    ) -> Limits {
        let (body_tags, shapes) = colliders.tags(pair.colliders);
        let sides = [0, 1].map(|side| {
            let collider = &colliders.entry(pair.colliders[side]).collider;
            let (filter_data, pose) = (collider.filter_data, bodies[side] * collider.local);
            Side { body: body_tags[side], shape: shapes[side], filter_data, pose, mass_scale: 1.0, inertia_scale: 1.0 }
        });
        let mut view = ModifiablePair { sides, points, swept, refused: 0 };
        if let Some(modifier) = &self.modifier {
            modifier.modify(&mut view);
        }
        view.put_first(shapes[0].id());
        for _ in 0..view.refused + view.points.iter().map(|point| point.refused).sum::<usize>() {
            warnings.raise(Warning::new(
                WarningKind::BadModification,
                PairFlags::empty(),
                shapes.map(|shape| shape.id()),
            ));
        }
        Limits {
            mass_scale: view.sides.map(|side| side.mass_scale),
            inertia_scale: view.sides.map(|side| side.inertia_scale),
            ..Limits::NONE
        }
    }

    /// Points that agree in all that a patch shares stay together (rule M8).
    fn make_manifolds(
        &mut self,
        pairs: &Pairs,
        pair: &Pair,
        colliders: &Colliders,
        [first, second]: [&Placement; 2],
        limits: Limits,
    ) {
        self.manifolds.clear();
        self.continued.clear();
        self.solved.clear();
        if self.points.iter().all(|point| point.ignored) {
            return;
        }
        let rest_distance = colliders.rest_distance(pair.colliders);
        while let Some(&lead) = self.points.first() {
            let (mut corners, mut limits) = (Corners::default(), limits);
            self.points.retain(|point| {
                let alike = (point.ignored, point.response, point.target_velocity, point.materials)
                    == (lead.ignored, lead.response, lead.target_velocity, lead.materials);
                let fits = alike && corners.count() < MAX_POINTS && point.normal.dot(&lead.normal) >= SAME_PATCH;
                let joins = fits || corners.count() == 0;
                if joins {
                    let position = first.rotation.inverse() * (point.position - first.position);
                    let height = lead.normal.dot(&(first.rotation * position + (first.position - second.position)));
                    limits.max_impulse[corners.count()] = point.max_impulse;
                    let corner = Point { position, rest_height: height - (point.separation - rest_distance) };
                    corners.push(corner, point.feature, point.triangles[1].unwrap_or(NONE));
                }
                !joins
            });

            let (normal, solved) = (second.rotation.inverse() * lead.normal, pair.solved && !lead.ignored);
            let candidates = pairs.contacts.chain(pair.modified).filter(|&id| {
                let position = pairs.contacts.position(id);
                let materials = colliders.materials(pair.colliders, pairs.contacts.manifolds[position].triangles[0]);
                let alike = (pairs.contacts.links[position].is_solved(), materials) == (solved, lead.materials);
                alike && !self.continued.contains(&id)
            });
            let old = continued_manifold(&pairs.contacts, candidates, normal);
            let mut manifold = pairs.contacts.manifolds_from(old).next().copied().unwrap_or_default();
            corners.write_to(&mut manifold, normal, 0.0);
            let mut response = lead.response.with_static_at_least_dynamic();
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
