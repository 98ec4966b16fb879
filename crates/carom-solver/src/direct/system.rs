//! The bodies, contacts and joints that the direct solver takes together: loading them, and giving back the results.

use carom_core::manifold::{Manifold, RowFlags};
use carom_core::{BodyKind, NONE, Velocity};
use carom_math::Real;

use super::body::{Body, Pose, spatial};
use super::cholesky::refill;
use super::contact::{Contact, Ends};
use super::joint::{DirectJoint, JointEnds, JointRow};
use super::members::{BodyResult, Members, Results};
use super::newton::Problem;
use super::patch_rules::{patch_slop, slop_between};
use super::precision::Precision;
use super::row::Row;
use super::spatial::{Vector6, difference, linear, max, min};
use super::statics::Statics;
use super::tree::Trees;
use super::tree::lone::LoneTree;
use crate::contact::refresh_anchors;
use crate::graph::accuracy::Errors;
use crate::graph::carousels::carrier_of;
use crate::inputs::Inputs;
use crate::joint::Joint;
use crate::tuning::{
    COARSE_TOLERANCE, FINE_TOLERANCE, MAX_LOOSENESS, RUBBLE_SPEEDS, SMALL_ISLAND, TANGLE, YIELD_TOLERANCES,
};

#[derive(Debug, Default)]
pub(crate) struct System {
    pub(super) problem: Problem,
    /// The dynamic ones.
    pub(super) bodies: Vec<Body>,
    /// Of the dynamic bodies, and then of static ones, kinematic ones and links.
    pub(super) poses: Vec<Pose>,
    pub(super) contacts: Vec<Contact>,
    pub(super) joints: Vec<DirectJoint>,
    pub(super) joint_rows: Vec<JointRow>,
    pub(super) trees: Trees,
    /// What is tried first, for an island that is one articulation.
    pub(super) lone_tree: LoneTree,
    /// And for one that is at rest.
    pub(super) statics: Statics,
    /// The time for which forces act in a solve, in seconds. It is the substep, but for the ends of a [leapfrog](super::leapfrog).
    pub(super) kick: f64,
    /// The poses at the end of the substep, for the present velocities.
    pub(super) ahead: Vec<Pose>,
    /// Copies, to go back to after a solve for something else.
    pub(super) saved_rows: Vec<Row>,
    pub(super) saved_velocities: Vec<Vector6>,
    pub(super) saved_impulses: Vec<f64>,
    pub(super) saved_speeds: Vec<f64>,
    /// The thickness of the thinnest body, in metres.
    pub(super) size: f64,
    pub(super) total_mass: f64,
    /// Newton iterations for each solve.
    pub(super) budget: usize,
    /// The error in velocity that a solve may leave, in m/s.
    pub(super) tolerance: f64,
    /// Twice the kinetic energy that the bodies may have after the last substep in which a point was struck.
    pub(super) twice_available_energy: f64,
    /// What [added inertia](super::tension) has given to the bodies in this step, in joules.
    pub(super) leaked_energy: f64,
    /// Whether a substep of this step found no curved path for the joints.
    pub(super) has_cut_corners: bool,
    pub(super) precision: Precision,
    /// Whether a solve of this step ran out of iterations.
    pub(super) is_capped: bool,
}

super::matching_capacity!(System {
    bodies, poses, contacts, joints, joint_rows, ahead, saved_rows, saved_velocities, saved_impulses, saved_speeds
} parts { problem, trees, lone_tree, statics });

impl System {
    /// Makes room for a system of some rows.
    pub(super) fn reserve(&mut self, rows: usize) {
        self.problem.reserve(rows);
        carom_tasks::reserve_total(&mut self.saved_rows, rows);
        carom_tasks::reserve_total(&mut self.saved_velocities, rows);
    }

    /// `manifolds` are copies of the members' own, and are given their anchors for this step.
    pub(crate) fn load(
        &mut self,
        inputs: &Inputs<'_>,
        members: Members<'_>,
        manifolds: &mut [Manifold],
        joints: &[Joint],
    ) {
        let (step, problem) = (inputs.step, &mut self.problem);
        self.bodies.clear();
        self.poses.clear();
        self.contacts.clear();
        self.joints.clear();
        self.joint_rows.clear();
        problem.clear(step.settings.simd);
        for index in members.bodies.iter().map(|&index| index as usize) {
            let (pose, velocity) = (Pose::from(&inputs.placements[index]), spatial(&inputs.velocities[index]));
            let body = Body::new(step, &inputs.masses[index], &inputs.forces[index], &velocity);
            let (inertia, free) = body.inertia(&pose.rotation, &velocity);
            problem.inertias.push(inertia);
            problem.free.push(free);
            problem.velocities.push(inertia.unlocked(&velocity));
            self.bodies.push(body);
            self.poses.push(pose);
        }
        let [tree_mass, tree_size, tree_reach] = self.trees.load(inputs, members.articulations, &mut problem.forest);
        self.kick = step.h.into();
        self.size = self.bodies.iter().fold(tree_size, |size, body| min(body.size, size));
        self.total_mass = problem.inertias.iter().map(|inertia| inertia.mass).sum::<f64>() + tree_mass;
        let lever =
            (problem.inertias.iter().map(|inertia| inertia.tensor.trace()).sum::<f64>() / self.total_mass).sqrt();
        let lever = self.bodies.iter().fold(max(lever, tree_reach), |lever, body| max(body.reach, lever));
        let lever = if self.trees.is_empty() { lever } else { max(lever, self.size) };
        let tolerance = match members.bodies.first() {
            Some(&body) if members.bodies.len() > SMALL_ISLAND as usize || self.trees.is_empty() => {
                inputs.accuracy.allowance([inputs.awake.position(body), NONE]).tolerance
            }
            _ => FINE_TOLERANCE,
        };
        let heaviest = problem.inertias.iter().fold(tree_mass, |most, inertia| max(inertia.mass, most));
        let looseness =
            members.bodies.iter().map(|&body| inputs.accuracy.looseness[inputs.awake.position(body) as usize]);
        (self.is_capped, self.has_cut_corners, self.leaked_energy) = (false, false, 0.0);

        for &index in members.joints {
            let (joint, partner) = (&joints[index as usize], inputs.joint_edges[index as usize].edge.partner);
            let (bodies, size, slop) = self.ends(inputs, members, joint.bodies, partner);
            bodies.iter().for_each(|&end| self.bodies.get_mut(end).into_iter().for_each(|body| body.is_jointed = true));
            let ends = JointEnds { bodies, size, slop, lever };
            let mut joint = DirectJoint::new(joint, ends, step.h.into(), &mut self.problem, &mut self.joint_rows);
            joint.follow(&mut self.problem, &self.joint_rows, &self.poses);
            self.joints.push(joint);
        }
        refresh_anchors(inputs, members.contacts, manifolds);
        for (&index, manifold) in members.contacts.iter().zip(&*manifolds) {
            let edge = &inputs.edges[index as usize];
            let (bodies, thickness, slop) = self.ends(inputs, members, edge.bodies, edge.partner);
            let poses = bodies.map(|body| self.poses[body]);
            let normal = poses[1].rotation * manifold.surface.normal.cast();
            let slop = patch_slop(slop, manifold, poses[0].position - poses[1].position, normal);
            let precession = inputs.masses[edge.bodies[0] as usize].motion.precession;
            let carrier = edge.extras.contains(RowFlags::TURNING).then(|| carrier_of(edge, inputs.masses));
            let ends = Ends { bodies, poses, slop, thickness, precession, lever, carrier, step };
            self.contacts.push(Contact::new(manifold, ends, &mut self.problem));
        }
        // A hard blow on many bodies would use up its iterations before any step could show that it is hard.
        let is_struck = |contact: &Contact| contact.arrival > f64::from(RUBBLE_SPEEDS[1]) * self.size;
        let is_falling =
            members.bodies.len() > TANGLE as usize && self.trees.is_empty() && self.contacts.iter().any(is_struck);
        let looseness = if is_falling { MAX_LOOSENESS } else { looseness.fold(1.0, carom_math::max).into() };
        self.precision = Precision::new(tolerance.into(), looseness, self.size);
        self.problem.penalty = self.precision.penalty(self.total_mass, heaviest);
        if self.contacts.iter().any(|contact| contact.restitution > 0.0) {
            // A row that gives way may do work, which no loss in a lively bounce would hide.
            self.precision.yielding = YIELD_TOLERANCES[0] * self.size;
        }
        self.budget = self.problem.analyse();
        if !self.joints.is_empty() {
            self.measure_tension(step.h.into());
            self.bodies.iter_mut().for_each(|body| body.geometric_stiffness = body.needed_stiffness);
        }
        self.measure_servos(step);
    }

    /// The places of an edge's bodies, the size of the smaller, and the slop. A body that is not dynamic is added.
    fn ends(
        &mut self,
        inputs: &Inputs<'_>,
        members: Members<'_>,
        bodies: [u32; 2],
        partner: BodyKind,
    ) -> ([usize; 2], f64, f64) {
        let places = bodies.map(|body| {
            members.bodies.binary_search(&body).unwrap_or_else(|_| {
                let link = inputs.articulations.place_of(body).filter(|_| inputs.awake.contains(body));
                let link = link.and_then(|(own, link)| Some((members.articulations.binary_search(&own).ok()?, link)));
                let pose = link.and_then(|link| self.trees.attach(inputs, link, &mut self.problem));
                let is_moving = partner == BodyKind::Kinematic || pose.is_some();
                let velocity = if is_moving { inputs.velocities[body as usize] } else { Velocity::default() };
                self.problem.velocities.push(spatial(&velocity));
                self.poses.push(pose.unwrap_or_else(|| Pose::from(&inputs.placements[body as usize])));
                self.poses.len() - 1
            })
        });
        let size = self.size_at(places);
        let extent = |place: usize| self.problem.inertia_of(place).map_or(0.0, |own| own.reach);
        (places, size, slop_between(size, max(extent(places[0]), extent(places[1]))))
    }

    fn size_at(&self, places: [usize; 2]) -> f64 {
        let size = |place: usize| {
            self.bodies.get(place).map(|body| body.size).or_else(|| Some(self.problem.forest.attachment(place)?.size))
        };
        places.into_iter().filter_map(size).fold(f64::MAX, min)
    }

    /// Finds the mass that each servo moves, which says how soon it must brake.
    fn measure_servos(&mut self, step: &crate::step::Step) {
        if self.joint_rows.iter().any(JointRow::is_servo) {
            self.joints.iter().for_each(|joint| joint.set_laws(&mut self.problem, &self.joint_rows, step, self.kick));
            self.joints.iter().for_each(|joint| joint.measure_servos(&mut self.problem, &mut self.joint_rows));
            self.problem.is_factored = false;
        }
    }

    /// Writes the step's results, and returns the errors that are left.
    pub(crate) fn store(
        &mut self,
        inputs: &Inputs<'_>,
        members: Members<'_>,
        Results { bodies, manifolds, joints, trees }: Results<'_>,
    ) -> Errors {
        let (step, mut left) = (inputs.step, Errors { is_capped: self.is_capped, ..Errors::default() });
        let mut errors = std::mem::take(&mut self.saved_impulses);
        refill(&mut errors, self.poses.len(), 0.0);
        let mut note = |edge: usize, error: f64| {
            let ends = self.problem.edges[edge].bodies;
            let error = error / self.size_at(ends);
            ends.into_iter().for_each(|end| errors[end] = max(error, errors[end]));
        };
        for ((contact, manifold), &index) in self.contacts.iter().zip(manifolds).zip(members.contacts) {
            contact.store(&self.problem, step, manifold);
            let stretch = contact.iterative_stretch(&self.problem, step);
            if stretch > 0.0
                && let allowance = inputs.allowance_of(inputs.edges[index as usize].bodies[0])
                && allowance.may_bond
            {
                note(contact.edge, stretch * f64::from(allowance.stretch_weight()));
            }
            note(contact.edge, max(contact.iterative_error(&self.problem, step), contact.overlap()));
            left.overlap = carom_math::max(contact.overlap() as Real, left.overlap);
        }
        for (joint, result) in self.joints.iter().zip(joints) {
            *result = joint.result(&self.problem, &self.joint_rows, step);
            let [gap, angle] = joint.gaps(&self.problem, &self.joint_rows);
            let error = joint.iterative_error(&self.problem, &self.joint_rows, step);
            note(joint.edge, max(error, max(gap, angle * joint.size)));
            left.is_torn |= max(gap / joint.size, angle) > COARSE_TOLERANCE.into();
            left.joint_gap = carom_math::max(gap as Real, left.joint_gap);
        }
        let searching = self.problem.searching as f64 / f64::from(step.settings.substeps);
        let speeds = self.bodies.iter().zip(&self.problem.velocities).map(|(body, own)| linear(own).norm() / body.size);
        let looseness = self.precision.next_looseness(searching, speeds.fold(0.0, max)) as Real;
        for (place, (result, &index)) in bodies.iter_mut().zip(members.bodies).enumerate() {
            // Taking out what the solves left unbalanced makes the reported impulses account for all its momentum.
            let velocity = &difference(&self.problem.velocities[place], &self.bodies[place].imbalance);
            let start = &inputs.placements[index as usize];
            let solved = self.bodies[place].solved(start, &self.poses[place], velocity, step.duration.into());
            *result = BodyResult { solved, error: errors[place] as Real, looseness };
        }
        self.saved_impulses = errors;
        self.trees.store(inputs, members.articulations, &self.problem.forest, trees);
        left
    }
}
