//! Part of the sweep phase: a swept impact on a link, which the link's whole articulation feels.
//!
//! The solver takes nearly all of a link's blows. A sweep has only those of a body that is shot at it, and those that no manifold
//! foresaw. The articulation is taken to be free in such a blow: its limits and its other contacts feel it in the next step.

use carom_articulation::spatial::{join, split};
use carom_articulation::{Dynamics, Vector};
use carom_ccd::{HeldImpact, Impact, Impulse, Mobility};
use carom_core::{BodyKind, Velocity};
use carom_math::nalgebra::Matrix3;
use carom_math::{Pose, Real, Vec3};
use carom_solver::{Articulation, Articulations};

use crate::body::store::BodyStore;

/// A body that yields less than this along the normal, beside how it does in all, takes no blow.
const LEAST_YIELD: f64 = 1e-6;

/// A blow's effect is known only to first order, so the joints are moved by it in turns of at most this many radians.
const MAX_SHIFT: f64 = 0.3;
const MAX_SHIFTS: usize = 16;

/// One of the two bodies of an impact.
#[derive(Clone, Copy)]
pub(super) struct Struck {
    pub(super) body: u32,
    pub(super) pose: Pose,
    pub(super) velocity: Velocity,
    /// It is not used for a link.
    pub(super) mobility: Mobility,
}

/// What one link got in an impact.
#[derive(Clone, Copy, Debug)]
pub(super) struct LinkBlow {
    pub(super) body: u32,
    /// In the frame of its placement.
    pub(super) point: Vec3,
    pub(super) impulse: Vec3,
    /// If what it met was no free body, the point's velocity after the impact.
    pub(super) leaving: Option<Vec3>,
    /// Of the step, in seconds.
    left: Real,
}

#[derive(Debug, Default)]
pub(crate) struct LinkBlows {
    pub(super) dynamics: Dynamics,
    pub(super) changes: Vec<f64>,
    pub(super) blows: Vec<LinkBlow>,
    /// The articulations whose links the sweep has moved.
    pub(super) moved: Vec<u32>,
}

impl LinkBlows {
    /// The changes in the two bodies' velocities that a unit impulse along each axis makes at a point. The first body gets the
    /// impulse, and the second its opposite.
    fn respond(&mut self, articulations: &Articulations, ends: &[Struck; 2], point: Vec3) -> [[[Vector; 2]; 2]; 3] {
        let mut changes = [[[Vector::zeros(); 2]; 2]; 3];
        let places =
            ends.map(|end| articulations.place_of(end.body).filter(|_| articulations.is_moving_link(end.body)));
        for (side, end) in ends.iter().enumerate() {
            let arm = (point - end.pose.translation.vector).cast();
            let each = changes.iter_mut().zip([0, 1, 2].map(|axis| Vector::ith(axis, [1.0, -1.0][side])));
            let Some((index, link)) = places[side] else {
                let Mobility { inverse_mass, inverse_inertia } = end.mobility;
                for (changes, impulse) in each {
                    changes[side] =
                        [inverse_mass.cast().component_mul(&impulse), inverse_inertia.cast() * arm.cross(&impulse)];
                }
                continue;
            };
            let (own, dynamics) = (&articulations[index], &mut self.dynamics);
            let centre = |dynamics: &Dynamics, link: usize| {
                dynamics.pose_in(own.tree.mounts()[link].frame, &own.links[link].centre).translation.vector
            };
            dynamics.set_positions(&own.tree, &own.state.positions);
            self.changes.resize(own.tree.velocity_count(), 0.0);
            let at = (link, centre(dynamics, link) + arm);
            for (changes, impulse) in each {
                dynamics.impulse_response(&own.tree, at, &join(impulse, Vector::zeros()), &mut self.changes);
                dynamics.set_velocities(&own.tree, &self.changes);
                for (change, place) in changes.iter_mut().zip(places) {
                    let Some((_, link)) = place.filter(|&(other, _)| other == index) else { continue };
                    let [linear, angular] = split(&dynamics.link_velocity(&own.tree, link, centre(dynamics, link)));
                    *change = [change[0] + linear, change[1] + angular];
                }
            }
        }
        changes
    }

    /// Solves an impact at the mean of its points, and lists the bodies' new velocities.
    pub(super) fn transmit(
        &mut self,
        articulations: &Articulations,
        (impact, ends): (&HeldImpact<'_>, [Struck; 2]),
        moved: &mut Vec<(u32, Velocity)>,
    ) -> Impulse {
        let (point, normal) =
            (impact.points.iter().sum::<Vec3>() / impact.points.len() as Real, impact.normal.cast::<f64>());
        let relative = |velocities: [[Vector; 2]; 2]| {
            let at_point = |side: usize| {
                velocities[side][0] + velocities[side][1].cross(&(point - ends[side].pose.translation.vector).cast())
            };
            at_point(0) - at_point(1)
        };
        let velocity = relative(ends.map(|end| [end.velocity.linear.cast(), end.velocity.angular.cast()]));
        let responses = self.respond(articulations, &ends, point);
        let law = [impact.restitution, impact.friction].map(f64::from);
        let impulse = coulomb_impulse(&Matrix3::from_columns(&responses.map(relative)), velocity, normal, law);
        for (side, end) in ends.iter().enumerate() {
            let [linear, angular] =
                [0, 1].map(|part| Matrix3::from_columns(&responses.map(|own| own[side][part])) * impulse);
            moved.push((
                end.body,
                Velocity::new(end.velocity.linear + linear.cast(), end.velocity.angular + angular.cast()),
            ));
        }
        let along = impulse.dot(&normal);
        Impulse { position: point, normal: along as Real, friction: (impulse - normal * along).cast() }
    }

    /// Moves an articulation's joints on by what a blow does to their speeds, for the rest of its step and as far as their limits
    /// allow. A link that met what does not yield goes no farther than to the `goal` of the struck point. Returns that point.
    pub(super) fn shift(&mut self, own: &mut Articulation, link: usize, blow: &LinkBlow, goal: Vector) -> Vector {
        let Self { dynamics, changes, .. } = self;
        let along = join(blow.impulse.cast(), Vector::zeros());
        let place = |own: &Articulation, dynamics: &mut Dynamics| {
            dynamics.set_positions(&own.tree, &own.state.positions);
            let pose = dynamics.pose_in(own.tree.mounts()[link].frame, &own.links[link].centre);
            pose.transform_point(&blow.point.cast().into()).coords
        };
        // On a curved path the way back can be longer than the blow's straight one.
        let mut left = f64::from(blow.left) * if blow.leaving.is_some() { 2.0 } else { 1.0 };
        let mut point = place(own, dynamics);
        changes.resize(own.tree.velocity_count(), 0.0);
        for _ in 0..MAX_SHIFTS {
            let (tree, positions) = (&own.tree, &mut own.state.positions);
            let rate = dynamics.impulse_response(tree, (link, point), &along, changes).dot(&along);
            let to_goal = (goal - point).dot(&blow.impulse.cast()) / (rate + f64::MIN_POSITIVE);
            let turns =
                dynamics.nodes().skip(1).zip(&*changes).map(|((axis, _), change)| (split(axis)[1] * *change).norm());
            let time = left.min(MAX_SHIFT / turns.fold(f64::MIN_POSITIVE, f64::max));
            let time = if blow.leaving.is_some() { time.min(to_goal) } else { time };
            if time < 1e-6 * f64::from(blow.left) + f64::MIN_POSITIVE {
                break;
            }
            for (joint, info) in tree.joints().iter().enumerate().filter(|(_, info)| info.velocities().len() == 1) {
                let [lower, upper] =
                    tree.joint(joint).passive.limits.map(|limit| (limit - positions[info.positions().start]) / time);
                let change = &mut changes[info.velocities().start];
                *change = change.clamp(lower.min(0.0), upper.max(0.0));
            }
            tree.advance(positions, changes, time);
            (point, left) = (place(own, dynamics), left - time);
        }
        point
    }

    /// Notes an impact of a step of `duration` seconds, for the articulations to feel when the bodies are moved.
    pub(super) fn note(&mut self, bodies: &BodyStore, impact: &Impact, duration: Real) {
        let infos = impact.bodies.map(|body| bodies.table.info(body));
        for side in (0..2).filter(|&side| infos[side].is_moving_link()) {
            let (Some(spot), other) = (impact.spot, infos[1 - side]) else { return };
            let (arm, after) = (spot.position - impact.poses[side].translation.vector, impact.after[side]);
            self.blows.push(LinkBlow {
                body: impact.bodies[side],
                point: impact.poses[side].rotation.inverse() * arm,
                impulse: (spot.normal * impact.normal_impulse + impact.friction_impulse)
                    * if side == 0 { 1.0 } else { -1.0 },
                leaving: (other.is_link || other.kind != BodyKind::Dynamic)
                    .then(|| after.linear + after.angular.cross(&arm)),
                left: duration - impact.time,
            });
        }
    }
}

/// The impulse that makes a point leave at `restitution` times its approach, where `response` turns an impulse into a change of
/// its `velocity`. It sticks if it can, and otherwise slides. If either would add energy, it has no friction.
fn coulomb_impulse(
    response: &Matrix3<f64>,
    velocity: Vector,
    normal: Vector,
    [restitution, friction]: [f64; 2],
) -> Vector {
    let (speed, least) = (velocity.dot(&normal), LEAST_YIELD * response.trace());
    let along = |direction: Vector| {
        let yielding = normal.dot(&(response * direction));
        (speed < 0.0 && yielding > least).then(|| direction * (-(1.0 + restitution) * speed / yielding))
    };
    let Some(smooth) = along(normal) else { return Vector::zeros() };
    let inverse = (response + Matrix3::identity() * least).try_inverse().unwrap_or_default();
    let sticking = inverse * (normal * (-restitution * speed) - velocity);
    let across = sticking - normal * sticking.dot(&normal);
    let rough = match across.norm() <= friction * sticking.dot(&normal) {
        true => Some(sticking),
        false => along(normal + across * (friction / (across.norm() + f64::MIN_POSITIVE))),
    };
    rough.filter(|own| own.dot(&(velocity + response * own * 0.5)) <= 0.0).unwrap_or(smooth)
}
