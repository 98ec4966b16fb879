//! The response of a swept impact, and what the impact does to the touches of its two bodies.

use carom_core::{Material, NONE, Placement, Response};
use carom_filter::PairFlags;
use carom_math::{Frame, Pose, Real};
use carom_narrowphase::{Cache, Patch, Query, Spot};

use super::{CcdContext, CcdScratch};
use crate::colliders::Scene;
use crate::pairs::{Pair, SweptImpact, SweptState, continued_manifold};
use crate::stages::{ModifiablePoint, NewContact};

impl CcdContext<'_> {
    /// The response of a solved pair's impacts on a triangle, which any thread may ask for. It is `None` if a user's
    /// code must see each impact, or if there is something to warn of.
    #[inline]
    pub fn built_in_response(&self, materials: &[Material], pair: u32, triangle: u32) -> Option<Response> {
        let pair = Some(&self.pairs.records[pair as usize]).filter(|pair| !pair.is_modifiable())?;
        self.responder.built_in_response(materials, &NewContact::new(self.scene, pair.colliders, triangle))
    }

    /// Shows an impact to the contact manager and the contact modifier, with the pair's bodies at `placements`. Those
    /// and the hit are measured from the first body's rounded position. It may change the hit. Returns the point,
    /// and the scales on the bodies' inverse masses and on their inverse inertias.
    #[inline]
    pub fn respond_to_impact(
        &mut self,
        materials: &[Material],
        pair: u32,
        placements: [Pose; 2],
        hit: &mut Spot,
    ) -> (ModifiablePoint, [[Real; 2]; 2]) {
        let pair = &self.pairs.records[pair as usize];
        let contact = NewContact::new(self.scene, pair.colliders, hit.triangle);
        let response = match pair.trigger {
            NONE => self.responder.respond_to_one(materials, contact, self.warnings),
            _ => Response::default(),
        };
        let origin = self.scene.parent_placement(pair.colliders[0]).position;
        let position = origin.cast::<f64>() + hit.position.cast::<f64>();
        let mut point = [ModifiablePoint::new(position, hit.normal, response, hit.triangle, contact.materials)];
        let mut scales = [[1.0; 2]; 2];
        if pair.is_modifiable() {
            let placements = placements.map(|own| Placement::from(own).moved(origin).pose());
            let limits = self.responder.modifier.call(&mut point, true, pair, placements, self.scene, self.warnings);
            scales = [limits.mass_scale, limits.inertia_scale];
            hit.normal = point[0].normal;
            if point[0].position != position {
                hit.position = (point[0].position - origin.cast::<f64>()).cast();
            }
        }
        (point[0], scales)
    }

    /// Records an impact of a pair if no event, manifold or other touch depends on its details, and says whether it has.
    #[inline]
    pub fn record_unseen_impact(&mut self, index: u32) -> bool {
        let pair = &mut self.pairs.records[index as usize];
        let is_unseen = pair.solved
            && pair.manifold == NONE
            && !pair.flags.intersects(PairFlags::EVENTS)
            && self.scene.are_only_colliders(pair.colliders);
        if is_unseen {
            self.pairs.set_swept_state(index, SweptState::Hit);
        }
        is_unseen
    }

    /// Records an impact for the step's report. The two bodies' other touches that no longer hold at that moment are
    /// lost first. Impacts must be given in the order of time.
    pub fn record_impact(&mut self, impact: &SweptImpact) {
        let is_solved = self.pair(impact.pair).is_solved();
        let (scene, pairs, scratch) = (self.scene, &mut *self.pairs, &mut *self.scratch);
        let pair = pairs.records[impact.pair as usize];
        // A pair that is not solved is only ever hit from outside, so a second hit means that the shapes had parted.
        let reenters = !is_solved && pair.touch.swept != SweptState::Unchanged && pair.touch.touches_after_sweeps();
        if pair.trigger != NONE {
            if reenters {
                pairs.record_swept(impact.pair, None, false, scene);
            }
            return pairs.record_swept(impact.pair, Some(impact), false, scene);
        }

        let bodies = pair.colliders.map(|collider| scene.body_of(collider));
        let mut others = std::mem::take(&mut scratch.other_pairs);
        if !scene.are_only_colliders(pair.colliders) {
            let touching = pairs.between(bodies, scene.colliders).filter(|&index| {
                let other = &pairs.records[index as usize];
                index != impact.pair && other.trigger == NONE && other.touch.touches_after_sweeps()
            });
            others.extend(touching.map(|index| (Pair::key(pairs.records[index as usize].colliders), index)));
            others.sort_unstable();
        }
        let mut touches = others.len() + usize::from(pair.touch.touches_after_sweeps());
        let placement = |body| impact.placements[usize::from(body != bodies[0])];
        others.retain(|&(_, index)| !scratch.still_touches(&pairs.records[index as usize], scene, placement));
        for index in others.drain(..).map(|(_, index)| index).chain(reenters.then_some(impact.pair)) {
            touches -= 1;
            pairs.record_swept(index, None, touches == 0, scene);
        }
        pairs.record_swept(impact.pair, Some(impact), touches == 0, scene);
        if let Some((_, normal, _)) = impact.point.filter(|_| pair.is_foreseen) {
            let (contacts, first) = (&pairs.contacts, pair.effective_manifold());
            let id =
                continued_manifold(contacts, contacts.chain(first), impact.placements[1].rotation.inverse() * normal);
            // The bodies have turned since the step began, perhaps past every manifold, and the polled force must still be true.
            let load = [id, first].into_iter().find(|&id| id != NONE).map(|id| {
                let position = contacts.position(id);
                let shown = contacts.manifolds[position].world_normal(scene.parent_placement(pair.colliders[1]));
                (
                    position as u32,
                    impact.normal_impulse,
                    impact.friction_impulse + (normal - shown) * impact.normal_impulse,
                )
            });
            pairs.journal.swept_loads.extend(load);
        }
        scratch.other_pairs = others;
    }
}

impl CcdScratch {
    /// Whether a pair's shapes are within their contact distance, with their bodies at these placements.
    fn still_touches(&mut self, pair: &Pair, scene: Scene<'_>, placement: impl Fn(u32) -> Pose) -> bool {
        let poses = pair.colliders.map(|collider| placement(scene.body_of(collider)));
        !self.patches_at(pair, scene, poses, scene.contact_distance(pair.colliders)).is_empty()
    }

    /// The patches of a pair whose bodies have these poses, in the frame of its second shape.
    pub(super) fn patches_at(&mut self, pair: &Pair, scene: Scene<'_>, poses: [Pose; 2], margin: Real) -> &[Patch] {
        let [first, second] = pair.colliders.map(|collider| scene.colliders.get(collider));
        let frame = Frame::from((poses[1] * second.local).inv_mul(&(poses[0] * first.local)));
        let query = Query { first: &first.geometry, second: &second.geometry, frame, margin, materials: &[] };
        self.patches.clear();
        self.workspace.collide(&query, &mut Cache::default(), &mut self.patches);
        &self.patches
    }
}
