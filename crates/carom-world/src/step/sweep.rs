//! The fourth phase: follows bodies along the paths that the solver gave them, from impact to impact. It joins the sweeper
//! of `carom-ccd` to the solver's result and the pipeline's pairs.
//!
//! A body is swept if one of its pairs is too fast for a manifold, is about to bounce, or if the solver has knocked it off
//! the path that its manifolds were made for.

use std::sync::{Mutex, PoisonError};

use carom_ccd::{
    Counts, Course, Flight, HeldImpact, Impulse, Law, Mobility, Rules, Sensitivity, Shapes, Spot, SweptPair,
};
use carom_core::{BodyKind, DenseSet, Material, NONE, Placement, Velocity};
use carom_math::{Pose, Real, Rotation, Vec3, max, min};
use carom_narrowphase::Glide;
use carom_pipeline::{CcdContext, CcdPair, SweptImpact};
use carom_simd::prefetch;
use carom_solver::{Settings, Solver};
use carom_tasks::{Executor, PerWorker};

use super::ccd_scratch::CcdScratch;
use super::held::{HeldBlows, Surroundings, may_hold};
use super::link_blows::{LinkBlows, Struck};
use crate::body::store::BodyStore;
use crate::world::World;

/// The most impacts that follow one from another in a step, between shapes without CCD. A pool break needs about this many.
const DEFAULT_PASSES: usize = 32;
/// Each impact has all of a body's pairs swept again, and dead ones in a crowd come without end. So passes times pairs are
/// held to the first of these, or to the second for a bounce outside a large island. The solver takes the blows that are left.
const PASS_BUDGETS: [usize; 2] = [128, 512];
const MIN_PASSES: usize = 2;
/// A body that turns by more than this in a step, in radians, leaves the rows that hold it up, and may sink a little in each.
const WHIRLING: Real = 0.5;
/// A ticket is a worker's number, plus this times the count of that worker's earlier blows.
const WORKERS: u32 = carom_tasks::MAX_SHARES as u32;

impl World {
    pub(super) fn sweep(&mut self, executor: &dyn Executor, duration: Real) -> Counts {
        let Self { bodies, solver, pipeline, materials, settings, ccd, articulations, .. } = self;
        let CcdScratch { sweeper, movers, strays, stray_collector, held, links, deflected } = &mut **ccd;
        deflected.clear();
        strays.clear();
        movers.clear();
        let room = bodies.dynamics.capacity() as u32;
        strays.grow_for(room);
        sweeper.grow_for(room);
        let collision = pipeline.ccd(&bodies.table);
        if settings.sweeps_by_default() || settings.ccd_passes > 0 {
            let wobbles = |body: u32, turn: Vec3| collision.wobbles(body, turn);
            solver.strays(
                (executor, stray_collector),
                (&settings.solver, duration),
                &bodies.for_solver(),
                wobbles,
                movers,
            );
            movers.iter().for_each(|&body| _ = strays.insert(body));
        }
        movers.extend(collision.fast_bodies());
        let end_of = |&body: &u32| {
            let (placement, velocity) = solver.solved_state(body)?;
            Some((body, placement, velocity.angular.norm() * duration))
        };
        let are_stray_links = movers.len() == strays.members().len()
            && movers.iter().all(|&body| bodies.table.info(body).is_moving_link());
        if movers.is_empty() || are_stray_links && collision.are_links_clear(movers.iter().filter_map(end_of)) {
            return Counts::default();
        }
        movers.sort_unstable();
        movers.dedup();
        held.grow_for(executor);
        held.iter_mut().for_each(HeldBlows::clear);

        let mut rules = Rules::new(duration, settings.ccd_passes).substep(duration / settings.solver.substeps as Real);
        rules = settings.solver.bounce_threshold.map_or(rules, |speed| rules.bounce_threshold(speed));
        let settings = &settings.solver;
        let mut world = SweptWorld {
            bodies,
            solver,
            collision,
            materials,
            settings,
            strays,
            held,
            links: Mutex::new(links),
            has_covered: true,
            duration,
        };
        let counts = sweeper.sweep(executor, &mut world, movers, rules);

        let mut collision = world.collision;
        for impact in sweeper.impacts() {
            if let Some(ticket) = impact.ticket.filter(|&ticket| ticket != NONE) {
                held.get_mut((ticket % WORKERS) as usize).add_loads(ticket / WORKERS, &mut collision, solver, duration);
            }
            if articulations.slots.count() > 0 {
                links.note(bodies, impact, duration);
            }
            if collision.record_unseen_impact(impact.pair) {
                continue;
            }
            let origin = bodies.placement(impact.bodies[0]).position;
            let body_pose = |side: usize| {
                Placement::from(impact.poses[side] * bodies.placement_frame(impact.bodies[side]).inverse())
                    .moved(origin)
                    .pose()
            };
            let is_reported = collision.pair(impact.pair).is_reported();
            collision.record_impact(&SweptImpact {
                pair: impact.pair,
                pass: impact.pass,
                time: impact.time,
                placements: impact.poses,
                poses: if is_reported { [body_pose(0), body_pose(1)] } else { impact.poses },
                velocities: [impact.before, impact.after],
                point: impact.spot.map(|hit| (origin + hit.position, hit.normal, hit.triangle)),
                normal_impulse: impact.normal_impulse,
                friction_impulse: impact.friction_impulse,
            });
        }
        for ((body, pose, mut velocity), lost) in sweeper.deflected().zip(sweeper.lost_support()) {
            if lost != Vec3::zeros() && !bodies.table.info(body).is_link {
                let mass = bodies.dynamics[body as usize].inertia.mass;
                velocity.linear += settle_support(&mut collision, bodies, body, lost * mass, duration) / mass;
            }
            deflected.push((body, Placement::from(pose).moved(bodies.placement(body).position), velocity));
        }
        lift_strays(&mut collision, (bodies, solver), (movers, strays), duration, deflected);
        counts
    }
}

/// Lifts the strays that were deflected or that whirl out of the floor. The second kind are added to the `deflected`.
fn lift_strays(
    collision: &mut CcdContext<'_>,
    (bodies, solver): (&BodyStore, &Solver),
    (movers, strays): (&[u32], &mut DenseSet),
    duration: Real,
    deflected: &mut Vec<(u32, Placement, Velocity)>,
) {
    let mut lift = |body: u32, end: &Placement| {
        let is_free = !solver.is_crowded(body)
            && solver.acting_joints_of(body).next().is_none()
            && !bodies.table.info(body).is_link;
        let lift = if is_free { collision.lift(body, end) } else { Vec3::zeros() };
        bodies.dynamics[body as usize].motion.locks.apply(lift, Vec3::zeros()).0
    };
    for (body, end, _) in deflected.iter_mut() {
        if strays.contains(*body) {
            strays.remove(*body);
            *end = end.moved(lift(*body, end));
        }
    }
    for &body in movers.iter().filter(|&&body| strays.contains(body)) {
        let is_whirling = |(_, own): &(_, Velocity)| own.angular.norm() * duration > WHIRLING;
        let Some((end, velocity)) = solver.solved_state(body).filter(is_whirling) else { continue };
        let lift = lift(body, &end);
        deflected.extend((lift != Vec3::zeros()).then(|| (body, end.moved(lift), velocity)));
    }
}

/// The solver had something bear a body for the whole step, but an impact lifted the body off with `impulse` still to come.
/// A fixed floor has that taken out of its report. Anything else has already felt it, so it is returned for the body to keep.
fn settle_support(
    collision: &mut CcdContext<'_>,
    bodies: &BodyStore,
    body: u32,
    impulse: Vec3,
    duration: Real,
) -> Vec3 {
    let supports = collision.manifolds_of(body).map(|(pair, position, manifold)| {
        let [first, second] = pair.bodies();
        let normal = pair.normal_of(manifold) * if first == body { 1.0 } else { -1.0 };
        (position, normal, manifold.normal_impulse(), bodies.kind(second) == BodyKind::Dynamic)
    });
    let lift = |&(_, normal, borne, _): &(u32, Vec3, Real, bool)| borne * normal.dot(&impulse);
    let most = supports.filter(|support| lift(support) > 0.0).max_by(|a, b| lift(a).total_cmp(&lift(b)));
    let Some((position, normal, borne, false)) = most else { return impulse };
    let (manifold, along) = (collision.manifold_mut(position), normal.dot(&impulse));
    let share = min(borne / along, 1.0);
    manifold.normal_load.impulses.iter_mut().for_each(|own| *own *= 1.0 - share * along / borne);
    manifold.add_blow(0.0, (normal * along - impulse) * share, duration);
    impulse * (1.0 - share)
}

/// The world as the sweeper sees it: solved, but not yet moved.
struct SweptWorld<'a, 'b> {
    bodies: &'a BodyStore,
    solver: &'a Solver,
    collision: CcdContext<'b>,
    materials: &'a [Material],
    settings: &'a Settings,
    strays: &'a DenseSet,
    held: &'a PerWorker<HeldBlows>,
    links: Mutex<&'a mut LinkBlows>,
    has_covered: bool,
    duration: Real,
}

impl SweptWorld<'_, '_> {
    /// Whether an impact would be dear to follow, and is better left to the solver in the next step unless it goes deep.
    fn is_entangled(&self, pair: &CcdPair<'_>) -> bool {
        let is_jointed = |body: u32| self.bodies.kind(body) == BodyKind::Dynamic && self.is_jointed(body);
        pair.bodies().into_iter().any(|body| self.solver.is_crowded(body) || self.is_link(body))
            || pair.bodies().into_iter().all(is_jointed) && self.is_dead(pair)
    }

    /// Whether a body is a link that can move.
    #[inline]
    fn is_link(&self, body: u32) -> bool {
        self.bodies.table.info(body).is_moving_link()
    }

    fn is_dead(&self, pair: &CcdPair<'_>) -> bool {
        self.known_law(pair.index(), NONE).is_some_and(|law| law.response.restitution == 0.0)
    }

    /// Whether a blow in the solver turned one of a pair's bodies so far that its manifolds no longer held it.
    fn is_spun(&self, pair: &CcdPair<'_>) -> bool {
        let strays = pair.bodies().into_iter().filter(|&body| self.strays.contains(body));
        strays.filter_map(|body| Some((body, self.solver.solved_state(body)?))).any(|(body, (placement, end))| {
            // A second blow may have stopped the turn that the first began.
            let start = self.bodies.velocity(body).angular;
            let turn = 2.0 * (placement.rotation * self.bodies.placement(body).rotation.inverse()).imag().norm();
            let unforeseen = max((end.angular - start).norm() * self.duration, turn - start.norm() * self.duration);
            !pair.holds_turn(unforeseen)
        })
    }

    /// Whether nothing but the sweep would find the pair's next impact in time.
    fn is_exact(&self, pair: &CcdPair<'_>) -> bool {
        pair.is_listed() || !pair.has_manifold() && pair.is_solved() && !self.is_entangled(pair)
    }
}

impl Course for SweptWorld<'_, '_> {
    #[inline]
    fn flight(&self, body: u32) -> Flight {
        let (kind, origin) = (self.bodies.kind(body), self.origin(body));
        let pose = self.bodies.placement(body).pose_from(origin);
        let velocity = *self.bodies.velocity(body);
        let is_dynamic = kind == BodyKind::Dynamic;
        let mut trajectory =
            Flight { poses: [pose; 2], velocities: [velocity; 2], acceleration: Vec3::zeros(), yields: is_dynamic };
        if kind == BodyKind::Kinematic {
            let motion = Glide { start: pose, linear: velocity.linear, angular: velocity.angular };
            trajectory.poses[1] = motion.at(self.duration);
        } else if let Some((placement, solved)) = is_dynamic.then(|| self.solver.solved_state(body)).flatten() {
            let dynamics = &self.bodies.dynamics[body as usize];
            let mass = dynamics.inertia.mass + dynamics.carried.0;
            let acceleration = self.settings.gravity * (dynamics.motion.gravity_scale * (dynamics.inertia.mass / mass))
                + self.bodies.forces[body as usize].linear / mass;
            (trajectory.poses[1], trajectory.velocities[1]) = (placement.pose_from(origin), solved);
            trajectory.acceleration = dynamics.motion.locks.apply(acceleration, Vec3::zeros()).0;
        }
        trajectory
    }

    #[inline(always)]
    fn fixed_pose(&self, body: u32) -> Option<Pose> {
        (self.bodies.kind(body) == BodyKind::Static).then(|| self.bodies.placement(body).pose_from(self.origin(body)))
    }

    #[inline(always)]
    fn origin(&self, body: u32) -> Vec3 {
        self.bodies.placement(body).position
    }

    #[inline]
    fn mobility(&self, body: u32, rotation: Rotation) -> Mobility {
        let dynamics = &self.bodies.dynamics[body as usize];
        let inverse_mass = dynamics.motion.locks.apply(Vec3::repeat(1.0 / dynamics.inertia.mass), Vec3::zeros()).0;
        Mobility { inverse_mass, inverse_inertia: dynamics.inverse_inertia(rotation).cast() }
    }

    fn cover(&mut self, executor: &dyn Executor, paths: &[(u32, Glide, Real)]) {
        self.has_covered = self.collision.cover_paths(executor, paths);
    }

    fn has_covered(&self) -> bool {
        self.has_covered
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
            least_travel: if self.is_exact(&pair) { 0.0 } else { pair.safe_travel() },
        }
    }

    #[inline]
    fn range(&self, pair: u32) -> Real {
        self.collision.pair(pair).range()
    }

    #[inline]
    fn known_law(&self, pair: u32, triangle: u32) -> Option<Law> {
        self.collision.built_in_response(self.materials, pair, triangle).map(Law::from)
    }

    fn law(&mut self, pair: u32, poses: [Pose; 2], hit: &mut Spot) -> Option<Law> {
        let (point, scales) = self.collision.respond_to_impact(self.materials, pair, poses, hit);
        let parameters = Law {
            response: point.response(),
            target_velocity: point.target_velocity(),
            max_impulse: point.max_impulse(),
            scales,
        };
        (!point.is_ignored()).then_some(parameters)
    }

    #[inline]
    fn sensitivity(&self, pair: u32, disturbed: bool) -> Option<Sensitivity> {
        let pair = self.collision.pair(pair);
        if pair.is_listed() {
            return Some(if pair.is_bouncing() { Sensitivity::Gentle } else { Sensitivity::Plain });
        } else if !disturbed && !pair.bodies().into_iter().any(|body| self.strays.contains(body)) {
            return None;
        }
        // The solver has held a link off whatever it has a manifold with, along a path that is no straight line.
        let is_free = |body: u32| self.bodies.kind(body) == BodyKind::Dynamic && !self.is_link(body);
        let has_link = pair.bodies().into_iter().any(|body| self.is_link(body));
        if has_link && pair.has_manifold() && !(disturbed && pair.bodies().into_iter().any(is_free)) {
            return None;
        }
        // Where the solver will take over in the next step, it is enough that nothing passes through.
        let (is_entangled, has_manifold) = (self.is_entangled(&pair), pair.has_manifold());
        Some(if disturbed && pair.has_ccd() || !is_entangled && (disturbed || !has_manifold && pair.is_solved()) {
            Sensitivity::Plain
        } else if !has_manifold {
            Sensitivity::Deep
        } else if is_entangled {
            Sensitivity::Core
        } else if self.is_spun(&pair) {
            Sensitivity::DeepOrEnd
        } else {
            Sensitivity::CoreOrEnd
        })
    }

    #[inline]
    fn passes(&self, pair: u32) -> Option<u32> {
        let pair = Some(self.collision.pair(pair)).filter(|pair| !pair.has_ccd())?;
        let is_crowded = pair.bodies().into_iter().any(|body| self.solver.is_crowded(body));
        let [first, second] = pair
            .bodies()
            .map(|body| (self.bodies.kind(body) == BodyKind::Dynamic).then(|| self.collision.pair_count(body)));
        let most = first.max(second).filter(|_| is_crowded || second.is_some()).unwrap_or(1).max(1);
        let budget = PASS_BUDGETS[usize::from(!is_crowded && !self.is_dead(&pair))];
        Some((budget / most).clamp(MIN_PASSES, DEFAULT_PASSES) as u32)
    }

    #[inline]
    fn tumbled(&self, body: u32, rotation: Rotation, spin: Vec3, seconds: Real) -> Option<(Rotation, Vec3)> {
        self.bodies.for_solver().masses[body as usize].tumbled(rotation, spin, seconds)
    }

    #[inline]
    fn is_jointed(&self, body: u32) -> bool {
        self.solver.acting_joints_of(body).next().is_some() || self.is_link(body)
    }

    #[inline]
    fn is_held(&self, pair: &SweptPair) -> bool {
        pair.bodies.into_iter().filter(|&body| self.bodies.kind(body) == BodyKind::Dynamic).any(|body| {
            self.is_jointed(body)
                || self.collision.manifolds_of(body).any(|(own, _, manifold)| may_hold(&own, manifold))
        })
    }

    fn transmit(
        &self,
        worker: usize,
        impact: &HeldImpact<'_>,
        state: impl Fn(u32) -> (Pose, Velocity, bool),
        moved: &mut Vec<(u32, Velocity)>,
    ) -> Option<(Impulse, u32)> {
        let Self { collision, solver, settings, bodies, .. } = self;
        let state = |body: u32| {
            let (pose, velocity, yields) = state(body);
            let shift = self.origin(body).cast::<f64>() - self.origin(impact.pair.bodies[0]).cast::<f64>();
            (Placement::new(pose.translation.vector.cast::<f64>() + shift, pose.rotation), velocity, yields)
        };
        if impact.pair.bodies.into_iter().any(|body| self.is_link(body)) {
            let ends = impact.pair.bodies.map(|body| {
                let (placement, velocity, yields) = state(body);
                let pose = placement.pose();
                Struck {
                    body,
                    pose,
                    velocity,
                    mobility: if yields { self.mobility(body, pose.rotation) } else { Mobility::default() },
                }
            });
            let mut links = self.links.lock().unwrap_or_else(PoisonError::into_inner);
            Some((links.transmit(&solver.articulations, (impact, ends), moved), NONE))
        } else {
            let around = Surroundings { collision, solver, settings, masses: bodies.for_solver().masses };
            let (impulse, number) = self.held.get(worker).transmit(&around, impact, state, moved)?;
            Some((impulse, number * WORKERS + worker as u32))
        }
    }
}
