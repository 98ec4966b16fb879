//! The third phase: the solver finds where the awake dynamic bodies go, and leaves the impulses in the manifolds.

use carom_math::Real;
use carom_solver::{Contacts, Counts};
use carom_tasks::Executor;

use crate::world::World;

impl World {
    pub(super) fn solve(&mut self, executor: &dyn Executor, duration: Real) -> Counts {
        self.hold_back_capped(duration);
        let Self { pipeline, solver, bodies, settings, .. } = self;
        pipeline.pairs.drain_removed_edges().for_each(|edge| solver.remove_contact(&edge));
        pipeline.pairs.drain_added_edges(|edge| solver.add_contact(edge));
        solver.expect_blows(pipeline.detector.landing());
        pipeline.hide_seams(executor, &bodies.table);
        let (edges, manifolds, outlines) =
            pipeline.detector.outlined_contacts(&mut pipeline.pairs, &pipeline.colliders);
        let counts = solver.solve_outlined(
            executor,
            &settings.solver,
            duration,
            bodies.for_solver(),
            Contacts { links: edges, manifolds },
            Some(&outlines),
        );
        pipeline.finish_contacts(executor, &bodies.table, solver.deferred_contacts());
        counts
    }
}
