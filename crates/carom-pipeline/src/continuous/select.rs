//! Chooses the bodies that are fast enough to need a sweep.
//!
//! A body is fast if it travels far compared with one of its own shapes, or with a shape near its path. **Only what is
//! near the path decides**, so adding a distant body changes nothing.

use carom_bvh::FixedBox;
use carom_math::{Real, min};
use carom_tasks::{Executor, for_each};

use super::{CcdContext, CcdScratch};
use crate::colliders::{BodyPath, widened};
use crate::tolerances::MIN_SWEPT_BODY_TRAVEL;

/// Paths in one task.
const GRAIN: usize = 64;

/// Tests each path, in parallel.
fn test_paths(
    executor: &dyn Executor,
    paths: &[BodyPath],
    passed: &mut Vec<bool>,
    test: impl Fn(&BodyPath) -> bool + Sync,
) {
    passed.resize(paths.len(), false);
    for_each(executor, (paths, &mut passed[..]), GRAIN, |_, (paths, passed)| {
        paths.iter().zip(passed).for_each(|(path, passed)| *passed = test(path));
    });
}

impl CcdContext<'_> {
    /// The least travel in a step, in metres, at which any body may have a pair to sweep. It is `None` if no body has
    /// continuous collision detection on.
    pub fn min_swept_travel(&self) -> Option<Real> {
        (self.scene.bodies.ccd_count > 0).then_some(MIN_SWEPT_BODY_TRAVEL * self.scene.colliders.min_inner_radius)
    }

    /// Keeps the paths of the bodies that may have a pair to sweep, and [covers](Self::cover_paths) them. `travel`
    /// gives how far a body's fastest point goes in the step, in metres.
    pub fn retain_fast_paths(
        &mut self,
        executor: &dyn Executor,
        paths: &mut Vec<BodyPath>,
        travel: impl Fn(u32) -> Real + Sync,
    ) {
        let (scene, bounds, CcdScratch { slow_paths, passed, .. }) =
            (self.scene, &mut *self.bounds, &mut *self.scratch);
        let is_fast_for = |body: u32, inner_radius: Real| travel(body) > MIN_SWEPT_BODY_TRAVEL * inner_radius;

        test_paths(executor, paths, passed, |&(body, ..)| {
            let mut own = scene.colliders.of_body(body).map(|collider| scene.record(collider));
            own.any(|record| record.ccd && is_fast_for(body, record.shape.inner_radius))
        });
        let mut is_fast = passed.iter();
        slow_paths.clear();
        slow_paths.extend(paths.extract_if(.., |_| is_fast.next() == Some(&false)));
        bounds.widen(executor, scene.colliders, paths);

        let finder = &bounds.finder;
        test_paths(executor, slow_paths, passed, |&(body, ref motion, duration)| {
            scene.colliders.of_body(body).any(|collider| {
                let (own, fat_box, mut found) = (scene.record(collider), finder.bounds(collider), false);
                let path = widened(own, fat_box, motion, duration).unwrap_or(*fat_box);
                // A distance of 0 visits the boxes that overlap the path, and a negative one ends the search.
                finder.visit_nearest_first(&FixedBox::new(&path), if path.is_empty() { -1.0 } else { 0.0 }, |other| {
                    let is_swept = own.ccd || scene.record(other).ccd && scene.parent(other).is_swept();
                    found = is_swept
                        && scene.body_of(other) != body
                        && is_fast_for(body, min(own.shape.inner_radius, scene.record(other).shape.inner_radius));
                    if found { -1.0 } else { 0.0 }
                });
                found
            })
        });
        let already_widened = paths.len();
        paths.extend(slow_paths.iter().zip(&*passed).filter_map(|(path, &passed)| passed.then_some(path)));
        bounds.widen(executor, scene.colliders, &paths[already_widened..]);
        // The boxes are wide enough already, so this only adds their new pairs.
        self.cover_paths(executor, &[]);
    }
}
