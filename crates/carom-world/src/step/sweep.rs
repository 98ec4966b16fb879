//! The fourth phase, continuous collision detection: follows the fast bodies along the paths that the solver gave them,
//! from impact to impact. It joins the sweeper of `carom-ccd` to the solver's result and the pipeline's pairs.

use carom_ccd::{Counts, Course, Flight, Law, Mobility, Rules, Shapes, Spot, SweptPair};
use carom_core::{BodyKind, Material, Velocity};
use carom_math::{Pose, Real, Rotation, Vec3};
use carom_narrowphase::Glide;
use carom_pipeline::{CcdContext, SweptImpact};
use carom_simd::prefetch;
use carom_solver::Solver;
use carom_tasks::Executor;

use super::ccd_scratch::CcdScratch;
use crate::body::store::BodyStore;
use crate::world::World;

impl World {
    pub(super) fn sweep(&mut self, executor: &dyn Executor, duration: Real) -> Counts {
        let Self { bodies, solver, pipeline, materials, settings, ccd, .. } = self;
        let CcdScratch { sweeper, candidates, deflected } = ccd;
        deflected.clear();
        let collision = pipeline.ccd(&bodies.table);
        let Some(min_travel) = collision.min_swept_travel().filter(|_| settings.ccd_passes > 0) else {
            return Counts::default();
        };
        candidates.clear();
        candidates.extend(solver.faster_than(min_travel / duration));
        let mut world = SweptWorld { bodies, solver, collision, materials, gravity: settings.solver.gravity, duration };

        candidates.extend(bodies.awake_kinematic.members().iter().filter(|&&body| !bodies.velocity(body).is_zero()));
        let rules = Rules::new(duration, settings.ccd_passes).bounce_threshold(settings.solver.bounce_threshold);
        let counts = sweeper.sweep(executor, &mut world, candidates, rules);

        for impact in sweeper.impacts() {
            let body_pose = |side: usize| impact.poses[side] * bodies.placement_frame(impact.bodies[side]).inverse();
            let is_reported = world.collision.pair(impact.pair).is_reported();
            world.collision.record_impact(&SweptImpact {
                pair: impact.pair,
                pass: impact.pass,
                time: impact.time,
                placements: impact.poses,
                poses: if is_reported { [body_pose(0), body_pose(1)] } else { impact.poses },
                velocities: [impact.before, impact.after],
                point: impact.spot.map(|hit| (hit.position, hit.normal, hit.triangle)),
                normal_impulse: impact.normal_impulse,
                friction_impulse: impact.friction_impulse,
            });
        }
        deflected.extend(sweeper.deflected().map(|(body, pose, velocity)| (body, pose.into(), velocity)));
        counts
    }
}

/// The world as the sweeper sees it: solved, but not yet moved.
struct SweptWorld<'a> {
    bodies: &'a BodyStore,
    solver: &'a Solver,
    collision: CcdContext<'a>,
    materials: &'a [Material],
    gravity: Vec3,
    duration: Real,
}

impl Course for SweptWorld<'_> {
    #[inline]
    fn flight(&self, body: u32) -> Flight {
        let (kind, pose) = (self.bodies.kind(body), self.bodies.placement(body).pose());
        // Most bodies that are hit are static, and their velocity is not worth a wait for memory.
        let velocity = if kind == BodyKind::Static { Velocity::default() } else { *self.bodies.velocity(body) };
        let is_dynamic = kind == BodyKind::Dynamic;
        let mut trajectory =
            Flight { poses: [pose; 2], velocities: [velocity; 2], acceleration: Vec3::zeros(), yields: is_dynamic };
        if kind == BodyKind::Kinematic {
            let motion = Glide { start: pose, linear: velocity.linear, angular: velocity.angular };
            trajectory.poses[1] = motion.at(self.duration);
        } else if let Some((placement, solved)) = is_dynamic.then(|| self.solver.solved_state(body)).flatten() {
            let dynamics = &self.bodies.dynamics[body as usize];
            let acceleration = self.gravity * dynamics.motion.gravity_scale
                + self.bodies.forces[body as usize].linear / dynamics.inertia.mass;
            (trajectory.poses[1], trajectory.velocities[1]) = (placement.pose(), solved);
            trajectory.acceleration = dynamics.motion.locks.apply(acceleration, Vec3::zeros()).0;
        }
        trajectory
    }

    #[inline]
    fn mobility(&self, body: u32, rotation: Rotation) -> Mobility {
        let dynamics = &self.bodies.dynamics[body as usize];
        let inverse_mass = dynamics.motion.locks.apply(Vec3::repeat(1.0 / dynamics.inertia.mass), Vec3::zeros()).0;
        Mobility { inverse_mass, inverse_inertia: dynamics.inverse_inertia(rotation).cast() }
    }

    fn choose(&mut self, executor: &dyn Executor, paths: &mut Vec<(u32, Glide, Real)>) {
        // The solver has no speed for a kinematic body, which always counts as fast.
        self.collision.retain_fast_paths(executor, paths, |body| {
            self.solver.max_point_speed(body).map_or(Real::INFINITY, |speed| speed * self.duration)
        });
    }

    fn cover(&mut self, executor: &dyn Executor, paths: &[(u32, Glide, Real)]) {
        self.collision.cover_paths(executor, paths);
    }

    #[inline]
    fn pairs_of(&self, body: u32, pairs: &mut Vec<SweptPair>) {
        self.collision.pairs_of(body).for_each(|pair| {
            let bodies = pair.bodies();
            let other = bodies[0] ^ bodies[1] ^ body;
            pair.prefetch();
            prefetch(self.bodies.placement(other));
            prefetch(self.bodies.table.info(other));
            prefetch(&self.bodies.dynamics[body as usize]);
            pairs.push(SweptPair { id: pair.index(), key: pair.key(), bodies, solved: pair.is_solved() });
        });
    }

    #[inline]
    fn shapes(&self, pair: u32) -> Shapes<'_> {
        let pair = self.collision.pair(pair);
        Shapes {
            geometries: pair.colliders().map(|collider| &collider.geometry),
            locals: pair.colliders().map(|collider| collider.local),
            reaches: pair.reaches(),
            rest_distance: pair.rest_distance(),
            least_travel: pair.min_travel(),
        }
    }

    #[inline]
    fn known_law(&self, pair: u32, triangle: u32) -> Option<Law> {
        self.collision.built_in_response(self.materials, pair, triangle).map(Law::from)
    }

    fn law(&mut self, pair: u32, poses: [Pose; 2], hit: &mut Spot) -> Option<Law> {
        let (point, scales) = self.collision.respond_to_impact(self.materials, pair, poses, hit);
        (hit.position, hit.normal) = (point.position(), point.normal());
        let parameters = Law {
            response: point.response(),
            target_velocity: point.target_velocity(),
            max_impulse: point.max_impulse(),
            scales,
        };
        (!point.is_ignored()).then_some(parameters)
    }
}
