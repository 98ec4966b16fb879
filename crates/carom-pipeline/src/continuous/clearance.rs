//! Tells quickly that a robot's links need no sweep.
//!
//! Drives take most links off their foreseen paths in every long step, and hardly any of those meets something new. One query
//! shows that for far less than growing their boxes, finding their pairs and sweeping those.

use std::f32::consts::PI;

use arrayvec::ArrayVec;
use carom_bvh::FixedBox;
use carom_core::{NONE, Placement};
use carom_math::{Aabb, Real};

use super::CcdContext;

/// With more shapes on the links, or near them, the test is given up. It compares each with each.
const MAX_SHAPES: usize = 32;
const MAX_NEIGHBOURS: usize = 64;

impl CcdContext<'_> {
    /// Whether some links plainly stay clear of all that has no manifold with them. Each comes with its placement at the end of the
    /// step, and about the angle in radians by which it spins in that time.
    pub fn are_links_clear(&self, links: impl Iterator<Item = (u32, Placement, Real)>) -> bool {
        let (mut paths, mut around) = (ArrayVec::<(u32, Aabb), MAX_SHAPES>::new(), Aabb::EMPTY);
        for (body, end, spin) in links {
            let start = &self.scene.bodies.placements[body as usize];
            // An arc of radius r stands off its chord by r (1 − cos(θ/2)). The two ends do not show whole turns.
            let bulge = if spin < PI { 1.0 - start.rotation.dot(&end.rotation).abs() } else { 2.0 };
            for collider in self.scene.colliders.of_body(body) {
                let record = self.scene.record(collider);
                let ends = record.bounds_about(start).union(&record.tight_bounds(end.pose_from(start.position)));
                let path = ends.grown(bulge * record.reach).translated(start.position);
                let is_clear =
                    |&(other, bounds): &(u32, Aabb)| !path.overlaps(&bounds) || self.is_safe([collider, other]);
                if !paths.iter().all(is_clear) || paths.try_push((collider, path)).is_err() {
                    return false;
                }
                around = around.union(&path);
            }
        }
        let (finder, mut is_clear, mut neighbours) = (&self.bounds.finder, true, 0);
        finder.visit_nearest_first(&FixedBox::new(&around), 0.0, |other| {
            if paths.iter().all(|&(own, _)| own != other) {
                let mut near = paths.iter().filter(|(_, path)| path.overlaps(finder.bounds(other)));
                neighbours += 1;
                is_clear &= neighbours <= MAX_NEIGHBOURS && near.all(|&(own, _)| self.is_safe([own, other]));
            }
            if is_clear { 0.0 } else { -1.0 }
        });
        is_clear
    }

    /// Whether a link's shape and another never meet, or have a manifold with which the solver has held them apart.
    #[inline]
    fn is_safe(&self, colliders: [u32; 2]) -> bool {
        let pair = || self.pairs.find(colliders).map(|index| &self.pairs.records[index as usize]);
        self.scene.never_meet(colliders) || pair().is_some_and(|pair| pair.manifold != NONE || pair.flags.is_empty())
    }
}
