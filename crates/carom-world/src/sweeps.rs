//! Continuous collision detection's place in a step: it shows the sweeper the solver's result and the pipeline's pairs.

use carom_ccd::{Course, Flight, Law, Mobility, Rules, Shapes, Spot, SweptPair};
use carom_core::{BodyId, BodyKind, Material, Placement, Velocity, check};
use carom_math::{Pose, Real, Rotation, Vec3, max};
use carom_narrowphase::Glide;
use carom_pipeline::{Pipeline, SweptImpact};
use carom_simd::prefetch;
use carom_solver::Solver;
use carom_tasks::{Collector, Executor};

use crate::World;
use crate::body::Bodies;

/// Bodies in a block, when their energy is checked.
const GRAIN: usize = 64;

#[derive(Debug, Default)]
pub(crate) struct Sweeps {
    pub(crate) passes: u32,
    pub(crate) sweeper: carom_ccd::Sweeper,
    movers: Vec<u32>,
    slowing: Collector<(u32, Real)>,
    slowed: Vec<(u32, Real)>,
    /// The bodies that the last sweep deflected.
    struck: Vec<(u32, Placement, Velocity)>,
}

carom_core::clone_reusing_memory!(Sweeps { passes } scratch { sweeper, movers, slowing, slowed, struck });

impl Sweeps {
    pub(crate) fn new(passes: u32) -> Self {
        Self { passes, ..Self::default() }
    }
}

/// The world between the solver's work and its commit.
struct Scenery<'a> {
    bodies: &'a Bodies,
    solver: &'a mut Solver,
    pipeline: &'a mut Pipeline,
    materials: &'a [Material],
    gravity: Vec3,
    duration: Real,
}

impl Course for Scenery<'_> {
    #[inline]
    fn flight(&self, body: u32) -> Flight {
        let record = &self.bodies.records[body as usize];
        let pose = self.bodies.placements[body as usize].pose();
        // Most partners are static, and their velocity is not worth a wait for memory.
        let is_static = record.kind == BodyKind::Static;
        let velocity = if is_static { Velocity::default() } else { self.bodies.velocities[body as usize] };
        let mut flight = Flight {
            poses: [pose; 2],
            velocities: [velocity; 2],
            acceleration: Vec3::zeros(),
            yields: record.kind == BodyKind::Dynamic,
        };
        if record.kind == BodyKind::Kinematic {
            flight.poses[1] =
                Glide { start: pose, linear: velocity.linear, angular: velocity.angular }.at(self.duration);
        } else if let Some((placement, solved)) = flight.yields.then(|| self.solver.solved_state(body)).flatten() {
            let pull = self.gravity * record.tuning.gravity_scale
                + self.bodies.forces[body as usize].linear / record.principal.mass;
            (flight.poses[1], flight.velocities[1]) = (placement.pose(), solved);
            flight.acceleration = record.tuning.locks.apply(pull, Vec3::zeros()).0;
        }
        flight
    }

    #[inline]
    fn mobility(&self, body: u32, rotation: Rotation) -> Mobility {
        let record = &self.bodies.records[body as usize];
        let inverse_mass = record.tuning.locks.apply(Vec3::repeat(1.0 / record.principal.mass), Vec3::zeros()).0;
        Mobility { inverse_mass, inverse_inertia: record.inverse_inertia(rotation).cast() }
    }

    fn choose(&mut self, executor: &dyn Executor, paths: &mut Vec<(u32, Glide, Real)>) {
        // A kinematic body has no rim speed, and counts as fast.
        self.pipeline.keep_fast(executor, paths, |body| {
            self.solver.max_point_speed(body).map_or(Real::INFINITY, |speed| speed * self.duration)
        });
    }

    fn cover(&mut self, executor: &dyn Executor, paths: &[(u32, Glide, Real)]) {
        self.pipeline.cover(executor, paths);
    }

    #[inline]
    fn pairs_of(&self, body: u32, pairs: &mut Vec<SweptPair>) {
        self.pipeline.sweepables_of(body).for_each(|pair| {
            let bodies = pair.bodies();
            let other = (bodies[0] ^ bodies[1] ^ body) as usize;
            pair.prefetch();
            prefetch(&self.bodies.placements[other]);
            prefetch(&self.bodies.records[other].kind);
            prefetch(&self.bodies.records[body as usize]);
            pairs.push(SweptPair { id: pair.index(), key: pair.key(), bodies, solved: pair.is_solved() });
        });
    }

    #[inline]
    fn shapes(&self, pair: u32) -> Shapes<'_> {
        let pair = self.pipeline.sweepable(pair);
        Shapes {
            geometries: pair.colliders().map(|collider| &collider.geometry),
            locals: pair.colliders().map(|collider| collider.local),
            reaches: pair.reaches(),
            rest_distance: pair.rest_distance(),
            least_travel: pair.least_travel(),
        }
    }

    #[inline]
    fn known_law(&self, pair: u32, triangle: u32) -> Option<Law> {
        self.pipeline.known_response(self.materials, pair, triangle).map(Law::from)
    }

    fn law(&mut self, pair: u32, poses: [Pose; 2], spot: &mut Spot) -> Option<Law> {
        let (point, scales) =
            self.pipeline.respond_to_impact(self.materials, (pair, poses), (spot.position, spot.normal, spot.triangle));
        (spot.position, spot.normal) = (point.position(), point.normal());
        let law = Law {
            response: point.response(),
            target_velocity: point.target_velocity(),
            max_impulse: point.max_impulse(),
            scales,
        };
        (!point.is_ignored()).then_some(law)
    }
}

impl Scenery<'_> {
    /// The factor on a fast body's solved velocities that leaves it no more energy than it began with, if it needs one.
    ///
    /// The solver's few passes do not settle a blow at several points of a body that spins many turns in a step.
    fn slowing_factor(&self, body: u32) -> Option<Real> {
        let record = &self.bodies.records[body as usize];
        let is_free = self.pipeline.has_ccd(body)
            && self.pipeline.has_passive_contacts(body)
            && self.bodies.forces[body as usize].angular == Vec3::zeros()
            && self.solver.joints_of(body).next().is_none();
        let Flight { poses, velocities, acceleration, .. } = is_free.then(|| self.flight(body))?;
        let [before, after] = [0, 1].map(|end| {
            let spin = poses[end].rotation.inverse() * velocities[end].angular;
            let turning = spin.dot(&spin.component_mul(&record.principal.moments)) / record.principal.mass;
            0.5 * (velocities[end].linear.norm_squared() + turning)
        });
        let allowed = before + acceleration.dot(&(poses[1].translation.vector - poses[0].translation.vector));
        let is_fast =
            (velocities[1].linear.norm() + velocities[1].angular.norm() * record.reach) * self.duration > record.reach;
        (after > allowed && is_fast).then(|| (max(allowed, 0.0) / after).sqrt())
    }
}

impl World {
    /// Sweeps the fast bodies along the paths that the solver gave them, and notes their impacts for the report.
    pub(crate) fn sweep(&mut self, executor: &dyn Executor, duration: Real) -> carom_ccd::Counts {
        let Self { bodies, solver, pipeline, materials, settings, sweeps, .. } = self;
        sweeps.struck.clear();
        let Some(travel) = pipeline.min_swept_travel().filter(|_| sweeps.passes > 0) else {
            return Default::default();
        };
        sweeps.movers.clear();
        sweeps.movers.extend(solver.faster_than(travel / duration));
        let mut scenery = Scenery { bodies, solver, pipeline, materials, gravity: settings.gravity, duration };
        sweeps.slowing.collect(executor, &sweeps.movers, GRAIN, &mut sweeps.slowed, |movers, slowed| {
            slowed.extend(movers.iter().filter_map(|&body| Some((body, scenery.slowing_factor(body)?))));
        });
        sweeps.slowed.iter().for_each(|&(body, factor)| scenery.solver.slow(body, factor));
        sweeps.movers.extend(
            bodies.awake_kinematic.members().iter().filter(|&&body| !bodies.velocities[body as usize].is_zero()),
        );

        let counts = sweeps.sweeper.sweep(
            executor,
            &mut scenery,
            &sweeps.movers,
            Rules::new(duration, sweeps.passes).bounce_threshold(settings.bounce_threshold),
        );
        for impact in sweeps.sweeper.impacts() {
            let own_frame =
                |side: usize| impact.poses[side] * bodies.records[impact.bodies[side] as usize].anchor().inverse();
            let is_reported = pipeline.sweepable(impact.pair).is_reported();
            pipeline.note_impact(&SweptImpact {
                pair: impact.pair,
                pass: impact.pass,
                time: impact.time,
                placements: impact.poses,
                poses: if is_reported { [own_frame(0), own_frame(1)] } else { impact.poses },
                velocities: [impact.before, impact.after],
                point: impact.spot.map(|spot| (spot.position, spot.normal, spot.triangle)),
                normal_impulse: impact.normal_impulse,
                friction_impulse: impact.friction_impulse,
            });
        }
        sweeps.struck.extend(sweeps.sweeper.deflected().map(|(body, pose, velocity)| (body, pose.into(), velocity)));
        counts
    }

    /// After the solver's commit, puts the deflected bodies where the sweep left them, unless that is out of range.
    pub(crate) fn place_struck(&mut self, overflowed: &mut Vec<BodyId>) {
        for &(body, placement, velocity) in &self.sweeps.struck {
            if [placement.position, velocity.linear, velocity.angular]
                .into_iter()
                .all(|part| check::bounded("", part).is_ok())
            {
                (self.bodies.placements[body as usize], self.bodies.velocities[body as usize]) = (placement, velocity);
            } else {
                overflowed.push(self.bodies.slots.handle(body));
            }
            self.solver.keep_awake(body);
        }
    }

    /// Once islands have been put to sleep, wakes those that were struck in theirs.
    pub(crate) fn wake_struck(&mut self) {
        for place in 0..self.sweeps.struck.len() {
            let body = self.sweeps.struck[place].0;
            if !self.pipeline.is_awake(body) {
                self.wake(body);
            }
        }
    }
}
