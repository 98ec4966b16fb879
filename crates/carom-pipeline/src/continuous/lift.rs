//! Lifts a body out of the floor, where the solver or a sweep has left it there.
//!
//! A sweep turns a body steadily from where the step began to where the solver put it. A rod that rolls or whirls along a floor does not turn
//! so, and on that chord it dips its ends in. The dip is overlooked, but an impact with another body may cut the path short in it.
//! And a rim that whirls takes the points that the solver holds far from the one that touches.

use carom_core::{BodyKind, NONE, Placement};
use carom_math::{Real, Vec3, max};
use carom_narrowphase::graze_depth;

use super::CcdContext;

impl CcdContext<'_> {
    /// The move that leaves a body at `end` no deeper in the rigid, static shapes that held it than it began the step, less a graze.
    pub fn lift(&mut self, body: u32, end: &Placement) -> Vec3 {
        let (scene, pairs, mut lift) = (self.scene, &*self.pairs, Vec3::zeros());
        for pair in pairs.of_body(body, scene.colliders).map(|index| &pairs.records[index as usize]) {
            let [start, fixed] = pair.colliders.map(|collider| scene.parent_placement(collider));
            let manifolds = pairs.contacts.manifolds_from(pair.manifold);
            let is_held = pair.solved && pair.manifold != NONE && pair.modified == NONE;
            if !is_held
                || scene.parent(pair.colliders[1]).kind != BodyKind::Static
                || pair.listed_step == pairs.journal.step
                || manifolds.clone().any(|manifold| manifold.response().stiffness > 0.0)
            {
                continue;
            }
            let gaps =
                manifolds.flat_map(|own| (0..own.point_count()).map(move |at| own.world_point(at, start, fixed).1));
            let graze = graze_depth(scene.record(pair.colliders[0]).shape.inner_radius);
            let level = scene.rest_distance(pair.colliders) - gaps.fold(graze, |most, gap| max(-gap - graze, most));
            let poses = [end.moved(lift), *fixed].map(|placement| placement.pose_from(end.position));
            let patches = self.scratch.patches_at(pair, scene, poses, 0.0);
            let depths = patches.iter().flat_map(|own| own.points.iter().map(|at| (level - at.separation, own.normal)));
            if let Some((depth, normal)) =
                depths.max_by(|a: &(Real, _), b| a.0.total_cmp(&b.0)).filter(|own| own.0 > 0.0)
            {
                lift += fixed.rotation * (scene.colliders.get(pair.colliders[1]).local.rotation * normal) * depth;
            }
        }
        lift
    }
}
