//! Keeps a structure exactly where it is, for as long as its loads balance.
//!
//! If the forces that the last step left in the contacts and joints are still allowed, and still cancel on every body, then
//! staying still is this step's answer too. Checking that takes a small part of the time of a solve, and nothing creeps.
//!
//! The forces cancel only to within rounding, and the bodies are only nearly still. That remainder could be the start of a slow
//! glide or a fall, so every body must also be *braced*: joined to something fixed by welds, or by faces with friction to spare.
//! Those can take up a small load in any direction.

use carom_core::manifold::{ConstraintEdge, Manifold, RowFlags};
use carom_core::{BodyKind, MaterialFlags, NONE};
use carom_math::{Real, Vec3};

use super::body::{Pose, spatial};
use super::joint::HeldJoint;
use super::members::{BodyResult, Members, Results};
use super::patch_rules::{friction_coefficient, patch_slop, slop_between};
use super::selection::root_of;
use super::spatial::{Matrix, Vector3, Vector6, add_scaled, angular, join, linear, max, min};
use crate::body::SolvedBody;
use crate::graph::accuracy::Errors;
use crate::inputs::Inputs;
use crate::joint::Joint;
use crate::tuning::{BALANCE, BRACING_SHARE, FRICTION_LIMIT_TOLERANCES, HYSTERESIS, RESTING_SPEED, STILLNESS};

/// One body, and what acts on it.
#[derive(Clone, Copy, Debug)]
struct Balance {
    pose: Pose,
    axes: Matrix,
    /// As a [`Body`](super::body::Body)'s.
    size: f64,
    reach: f64,
    /// The force and the torque about its centre, in all.
    net: Vector6,
    /// The sum of the sizes of the forces, in newtons.
    load: f64,
}

/// Scratch memory.
#[derive(Debug, Default)]
pub(super) struct Statics {
    bodies: Vec<Balance>,
    /// A forest whose trees are the sets that are braced together: the bodies, and then all that is fixed.
    parents: Vec<u32>,
}

super::matching_capacity!(Statics { bodies, parents });

impl Statics {
    /// Writes the results of a whole island that stays as it is. If it does not, a solve must write them all again.
    pub(super) fn hold(
        &mut self,
        inputs: &Inputs<'_>,
        members: Members<'_>,
        joints: &[Joint],
        results: &mut Results<'_>,
    ) -> Option<Errors> {
        (begins_at_rest(inputs, members) && self.is_braced(inputs, members, results.manifolds, joints)).then_some(())?;
        self.bodies.clear();
        self.bodies.extend(members.bodies.iter().map(|&body| Balance::new(inputs, body)));
        let mut left = Errors::default();
        for (&index, manifold) in members.contacts.iter().zip(&*results.manifolds) {
            let overlap = self.add_contact(inputs, members, &inputs.edges[index as usize], manifold)?;
            left.overlap = carom_math::max(overlap as Real, left.overlap);
        }
        for (&index, result) in members.joints.iter().zip(&mut *results.joints) {
            let joint = &joints[index as usize];
            let places = places(members, joint.bodies);
            let (size, slop) = self.size_and_slop(places);
            let poses = [0, 1].map(|end| self.pose(inputs, places[end], joint.bodies[end]));
            let HeldJoint { wrenches, gaps: [gap, angle], result: own } = HeldJoint::new(joint, poses.each_ref());
            (max(gap, angle * size) <= slop).then_some(())?;
            self.add(places, wrenches, linear(&wrenches[0]).norm() + angular(&wrenches[0]).norm() / size);
            (*result, left.joint_gap) = (own, carom_math::max(gap as Real, left.joint_gap));
        }
        self.bodies.iter().zip(members.bodies).all(|(own, &body)| own.is_balanced(inputs, body)).then_some(())?;

        for manifold in &mut *results.manifolds {
            let duration = inputs.step.duration;
            manifold.normal_load.impulses = manifold.normal_load.forces.map(|force| force * duration);
            manifold.friction_impulse.at_anchors = friction_forces(manifold).0.map(|force| force * duration);
            manifold.friction_impulse.per_second = 1.0 / duration;
        }
        for (result, &body) in results.bodies.iter_mut().zip(members.bodies) {
            // The loads are as they were, and so is the error that they would give the iterative solver. The margin that was
            // added to that when it was noted will be added again.
            let place = inputs.awake.position(body);
            let error = inputs.accuracy.excess[place as usize] * inputs.accuracy.allowance([place, NONE]).tolerance;
            let solved = SolvedBody { placement: inputs.placements[body as usize], ..bytemuck::Zeroable::zeroed() };
            *result = BodyResult { solved, error: error / HYSTERESIS, looseness: 1.0 };
        }
        Some(left)
    }

    /// Whether every edge is plain and has nothing that moves it, and every body is braced.
    fn is_braced(
        &mut self,
        inputs: &Inputs<'_>,
        members: Members<'_>,
        manifolds: &[Manifold],
        joints: &[Joint],
    ) -> bool {
        let (parents, mut sets) = (&mut self.parents, members.bodies.len() + 1);
        parents.clear();
        parents.extend(0..sets as u32);
        let mut add = |edge: &ConstraintEdge, braces: Option<bool>| {
            if braces == Some(true) {
                let roots = places(members, edge.bodies).map(|place| root_of(parents, place));
                parents[roots[0].max(roots[1]) as usize] = roots[0].min(roots[1]);
                sets -= usize::from(roots[0] != roots[1]);
            }
            let is_carried =
                edge.partner == BodyKind::Kinematic && !inputs.velocities[edge.bodies[1] as usize].is_zero();
            braces.is_some() && !is_carried
        };
        let (mut contacts, mut joints) = (
            members.contacts.iter().map(|&index| &inputs.edges[index as usize]).zip(manifolds),
            members.joints.iter().map(|&index| (&inputs.joint_edges[index as usize].edge, &joints[index as usize])),
        );
        contacts.all(|(edge, manifold)| add(edge, braces(edge, manifold)))
            && joints.all(|(edge, joint)| add(edge, HeldJoint::is_weld(joint)))
            && sets == 1
    }

    /// Returns its overlap, unless a gap has opened under a load or an overlap is to be taken out.
    fn add_contact(
        &mut self,
        inputs: &Inputs<'_>,
        members: Members<'_>,
        edge: &ConstraintEdge,
        manifold: &Manifold,
    ) -> Option<f64> {
        let places = places(members, edge.bodies);
        let (first, second) = (&self.bodies[places[0]], self.pose(inputs, places[1], edge.bodies[1]));
        let normal = (second.rotation * manifold.surface.normal.cast::<f64>()).normalize();
        let offset = first.pose.position - second.position;
        let slop = patch_slop(self.size_and_slop(places).1, manifold, offset, normal);
        let (mut load, mut moment, mut overlap) = (0.0, Vector3::zeros(), 0.0);
        for (point, &force) in manifold.points[..usize::from(edge.points)].iter().zip(&manifold.normal_load.forces) {
            let arm = first.axes * point.position.cast::<f64>();
            let separation = normal.dot(&(arm + offset)) - f64::from(point.rest_height);
            (separation >= -2.0 * slop && (force == 0.0 || separation <= slop)).then_some(())?;
            (load, moment, overlap) =
                (load + f64::from(force), moment + arm * f64::from(force), max(-separation, overlap));
        }
        let (mut force, mut torque, (forces, count)) =
            (normal * load, moment.cross(&normal), friction_forces(manifold));
        for (anchor, own) in manifold.anchors[..count].iter().zip(forces.map(|own| own.cast::<f64>())) {
            (force, torque) = (force + own, torque + (first.axes * anchor.on_first.cast::<f64>()).cross(&own));
        }
        self.add(places, [join(force, torque), join(-force, force.cross(&offset) - torque)], load);
        Some(overlap)
    }

    #[inline]
    fn add(&mut self, places: [usize; 2], wrenches: [Vector6; 2], load: f64) {
        for (place, wrench) in places.into_iter().zip(&wrenches) {
            if let Some(body) = self.bodies.get_mut(place) {
                add_scaled(&mut body.net, wrench, 1.0);
                body.load += load;
            }
        }
    }

    #[inline]
    fn pose(&self, inputs: &Inputs<'_>, place: usize, body: u32) -> Pose {
        self.bodies.get(place).map_or_else(|| Pose::from(&inputs.placements[body as usize]), |own| own.pose)
    }

    #[inline]
    fn size_and_slop(&self, places: [usize; 2]) -> (f64, f64) {
        let ends = places.into_iter().filter_map(|place| self.bodies.get(place));
        let (size, reach) =
            ends.fold((f64::MAX, 0.0), |(size, reach), own| (min(own.size, size), max(own.reach, reach)));
        (size, slop_between(size, reach))
    }
}

impl Balance {
    fn new(inputs: &Inputs<'_>, body: u32) -> Self {
        let (pose, crate::Mass { inertia, motion }, force) = (
            Pose::from(&inputs.placements[body as usize]),
            &inputs.masses[body as usize],
            &inputs.forces[body as usize],
        );
        let weight = inputs.step.settings.gravity.cast::<f64>()
            * (f64::from(inertia.gravity_scale) / f64::from(motion.inverse_mass));
        let (size, pushed) = (f64::from(motion.size), weight + force.linear.cast());
        Self {
            pose,
            axes: pose.rotation.to_rotation_matrix().into_inner(),
            size,
            reach: max(motion.reach.into(), 0.5 * size),
            net: join(pushed, force.angular.cast()),
            load: pushed.norm(),
        }
    }

    /// Whether the forces on it cancel, and stopping it would add next to nothing to them.
    fn is_balanced(&self, inputs: &Inputs<'_>, body: u32) -> bool {
        let (mass, velocity) = (&inputs.masses[body as usize], spatial(&inputs.velocities[body as usize]));
        let net =
            std::array::from_fn(|axis| if mass.inertia.locks as u8 >> axis & 1 == 0 { self.net[axis] } else { 0.0 });
        let (squared_reach, most) = (self.reach * self.reach, BALANCE * self.load);
        let speed = STILLNESS * self.load * f64::from(mass.motion.inverse_mass * inputs.step.duration);
        linear(&net).norm_squared() + angular(&net).norm_squared() / squared_reach <= most * most
            && linear(&velocity).norm_squared() + angular(&velocity).norm_squared() * squared_reach <= speed * speed
            && most.is_finite()
    }
}

/// Where two bodies are among the members. One that is fixed comes after them all.
#[inline]
fn places(members: Members<'_>, [first, second]: [u32; 2]) -> [usize; 2] {
    let place = |body: u32| members.bodies.binary_search(&body).unwrap_or(members.bodies.len());
    [place(first), place(second)]
}

/// The last force of friction at each anchor, and how many anchors there are.
#[inline]
fn friction_forces(manifold: &Manifold) -> ([Vec3; 2], usize) {
    let [first, second] = manifold.friction_force.at_anchors;
    match manifold.anchors.iter().take_while(|anchor| anchor.present > 0.0).count() {
        0 => ([Vec3::zeros(); 2], 0),
        1 => ([first + second, Vec3::zeros()], 1),
        count => ([first, second], count),
    }
}

/// Whether a contact is a face with friction to spare, if it is a plain one whose last friction is still allowed.
fn braces(edge: &ConstraintEdge, manifold: &Manifold) -> Option<bool> {
    let (response, loads, (forces, count)) =
        (manifold.response(), manifold.normal_load.forces, friction_forces(manifold));
    let (load, is_slick) = (loads.iter().sum::<Real>(), response.flags.contains(MaterialFlags::DISABLE_FRICTION));
    let limit = if is_slick { 0.0 } else { friction_coefficient(&response, false, count) * f64::from(load) };
    let friction = f64::from(carom_math::max(forces[0].norm_squared(), forces[1].norm_squared()).sqrt());
    let is_plain = !edge.extras.contains(RowFlags::EXTENDED_ROWS) && !manifold.is_new();
    (is_plain && friction <= (1.0 + FRICTION_LIMIT_TOLERANCES[0]) * limit).then(|| {
        let bearing = manifold.points.iter().zip(loads).filter(|(_, own)| *own > BRACING_SHARE * load);
        let mut corners = bearing.map(|(point, _)| point.position);
        let (Some(a), Some(b), Some(c)) = (corners.next(), corners.next(), corners.next()) else { return false };
        // An edge that lies across several triangles has its points in a line.
        let is_face =
            (b - a).cross(&(c - a)).norm() > BRACING_SHARE * ((b - a).norm_squared() + (c - a).norm_squared());
        is_face && count == 2 && limit - friction > f64::from(BRACING_SHARE * load)
    })
}

/// Whether a system has nothing that drives it, and all its bodies are at rest.
pub(super) fn begins_at_rest(inputs: &Inputs<'_>, members: Members<'_>) -> bool {
    // Half the limit keeps a system that is near it from trying in vain in every step.
    let is_at_rest = |&body: &u32| is_slow(inputs, body, 2.0, &spatial(&inputs.velocities[body as usize]));
    members.articulations.is_empty()
        && members.bodies.iter().all(is_at_rest)
        && members.joints.iter().all(|&joint| !inputs.joint_edges[joint as usize].is_driven)
}

/// Whether a body would be at rest with a multiple of this velocity.
pub(super) fn is_slow(inputs: &Inputs<'_>, body: u32, factor: f64, velocity: &Vector6) -> bool {
    let motion = &inputs.masses[body as usize].motion;
    let (size, most) = (f64::from(motion.size), f64::from(RESTING_SPEED * motion.size) / factor);
    let reach = max(motion.reach.into(), 0.5 * size);
    linear(velocity).norm_squared() + angular(velocity).norm_squared() * (reach * reach) < most * most
}
