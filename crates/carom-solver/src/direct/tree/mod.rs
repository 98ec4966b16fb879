//! One articulation in a system: its positions, and the forces that its motion and its surroundings make.
//!
//! The velocity-dependent forces of a kick are those of the speeds in its middle, which are not known until it is solved. They
//! are predicted from the last kick, and worked out again if the prediction turns out poor, as it does after a blow.

mod elimination;
mod energy;
pub(super) mod forest;
mod laws;
pub(super) mod lone;
mod pivots;
mod stepping;
mod tension;

use std::sync::Arc;

use carom_articulation::{AddedMoment, Dynamics, Strand, Tension, Tree};
use carom_math::Real;
use carom_simd::dispatch;

use self::energy::Energy;
use self::forest::{Attachment, Forest, Node};
use self::laws::Law;
pub(super) use self::stepping::Trees;
use super::body::{Pose, solved_body};
use super::cholesky::refill;
use super::inertia::Inertia;
use super::link::link_motion;
use super::spatial::{Matrix, Vector3, Vector6, add_scaled, angular, dot, join, linear, max, min};
use crate::articulation::{Articulation, JointState, LinkBody};
use crate::body::SolvedBody;
use crate::inputs::Inputs;
use crate::tuning::{COARSE_MISPREDICTION, MAX_JOINT_TRAVEL, MAX_MISPREDICTION, MAX_SPEED, MAX_UNDAMPED_MISPREDICTION};

/// A link that something other than gravity and its edges acts on.
#[derive(Clone, Copy, Debug)]
struct PushedLink {
    link: usize,
    /// What stays the same through the step.
    steady: Vector6,
    mass: f64,
    moments: Vector3,
    /// The rates at which its linear and its angular velocity decay.
    damping: [f64; 2],
    /// All that acts in this kick, and its impulse in the step so far.
    wrench: Vector6,
    total: Vector6,
}

/// What a step leaves for one articulation.
#[derive(Debug, Default)]
pub(crate) struct TreeResult {
    pub(crate) state: JointState,
    /// For each link that can move.
    pub(crate) bodies: Vec<SolvedBody>,
    pub(crate) is_valid: bool,
    /// The greatest force on a link that had too little inertia for its [tension], in newtons, or zero.
    pub(crate) missed_tension: f64,
    pub(crate) energy: Energy,
    /// How many the step took.
    pub(crate) substeps: u32,
}

#[derive(Debug, Default)]
struct DirectTree {
    /// It is there from the load until the store.
    parts: Option<(Arc<Tree>, Arc<[LinkBody]>)>,
    first_node: usize,
    first_row: usize,
    dynamics: Dynamics,
    positions: Vec<f64>,
    position_targets: Vec<f64>,
    /// The rest are by degree of freedom. This is where its joint's positions begin.
    places: Vec<usize>,
    /// The speeds as the kick began, their rate of change in the last kick, and those that the bias was worked out for.
    start: Vec<f64>,
    rates: Vec<f64>,
    predicted: Vec<f64>,
    max_misprediction: f64,
    /// Of drives and actuators that have no spring or damper.
    constant_forces: Vec<f64>,
    /// The force that would keep the speeds from changing.
    bias: Vec<f64>,
    laws: Vec<Law>,
    pushed: Vec<PushedLink>,
    /// Of their wrenches in this kick, in watts.
    pushed_power: f64,
    /// The [energy] that the step has supplied so far, and how far its balance may be off.
    supplied: f64,
    leeway: f64,
    /// What [tension] has added for this step, and the memory for working that out.
    added_moments: Vec<AddedMoment>,
    tensions: Vec<Tension>,
    strands: Vec<Strand>,
}

super::matching_capacity!(DirectTree {
    positions,
    position_targets,
    places,
    start,
    rates,
    predicted,
    constant_forces,
    bias,
    laws,
    pushed,
    tensions,
    strands,
    added_moments
});

impl DirectTree {
    /// Leaves it to be placed. The limits of hinges and slides become rows only if it `has_limit_rows`.
    fn load_state(
        &mut self,
        inputs: &Inputs<'_>,
        articulation: &Articulation,
        forest: &mut Forest,
        has_limit_rows: bool,
    ) {
        let Articulation { tree, links, state, command, .. } = articulation;
        if forest.is_empty() {
            forest.nodes.push(Node::default());
            forest.speeds.push(0.0);
        }
        let (count, first_node) = (tree.velocity_count(), forest.nodes.len());
        forest.nodes.extend(tree.nodes()[1..].iter().map(|node| Node {
            parent: if node.parent == 0 { 0 } else { node.parent - 1 + first_node },
            armature: node.armature,
            typical_inertia: node.typical_inertia,
            lever: node.lever,
            ..Node::default()
        }));
        forest.speeds.extend(&state.velocities);
        forest.momenta.resize(forest.nodes.len(), 0.0);
        (self.parts, self.first_node) = (Some((Arc::clone(tree), Arc::clone(links))), first_node);
        self.positions.clone_from(&state.positions);
        self.position_targets.clone_from(&command.position_targets);
        self.places.clear();
        self.places.extend(tree.nodes()[1..].iter().map(|node| tree.joints()[node.joint].positions().start));
        for list in [&mut self.start, &mut self.rates, &mut self.predicted, &mut self.constant_forces, &mut self.bias] {
            refill(list, count, 0.0);
        }
        let is_damped = command.damping.iter().any(|&damping| damping > 0.0)
            || (0..tree.joints().len()).any(|joint| tree.joint(joint).passive.damping > 0.0);
        let coarseness = f64::from(inputs.step.joint_travel - MAX_JOINT_TRAVEL[0]);
        self.max_misprediction =
            if is_damped { MAX_MISPREDICTION + COARSE_MISPREDICTION * coarseness } else { MAX_UNDAMPED_MISPREDICTION };
        self.load_laws(articulation, forest, inputs.step.h.into(), has_limit_rows);
        self.load_pushed_links(inputs, articulation);
        (self.supplied, self.leeway, self.pushed_power) = (0.0, 0.0, 0.0);
        self.raise_moments(inputs, articulation, forest);
    }

    fn load_pushed_links(&mut self, inputs: &Inputs<'_>, articulation: &Articulation) {
        let is_vacuum = articulation.tree.description().medium.is_vacuum();
        self.pushed.clear();
        for (link, body) in articulation.moving_links() {
            let (crate::Mass { inertia, motion }, force) =
                (&inputs.masses[body as usize], &inputs.forces[body as usize]);
            let damping = [motion.linear_damping, motion.angular_damping].map(f64::from);
            let is_forced = force.linear != carom_math::Vec3::zeros() || force.angular != carom_math::Vec3::zeros();
            let mass = articulation.tree.description().links[link].inertia.mass();
            if is_forced || mass > 0.0 && (inertia.gravity_scale != 1.0 || damping != [0.0; 2] || !is_vacuum) {
                let weight =
                    inputs.step.settings.gravity.cast::<f64>() * (mass * f64::from(inertia.gravity_scale - 1.0));
                let moments = inertia.inverse_sqrt_moments.map(|part| 1.0 / (f64::from(part) * f64::from(part)));
                let steady = join(weight + force.linear.cast(), force.angular.cast());
                self.pushed.push(PushedLink { link, steady, mass, moments, damping, wrench: steady, total: [0.0; 6] });
            }
        }
    }

    /// Makes a link a body of the problem, for one edge. Returns its pose.
    fn attach(
        &self,
        inputs: &Inputs<'_>,
        (own, link): (usize, usize),
        place: usize,
        forest: &mut Forest,
    ) -> Option<Pose> {
        let (tree, links) = self.parts.as_ref()?;
        let (index, _) = inputs.articulations.place_of(links[link].body)?;
        let (mount, motion) =
            (&tree.mounts()[link], inputs.articulations[index].judged_mass(link, inputs.masses).motion);
        let (pose, node) = (self.dynamics.pose_in(mount.frame, &links[link].centre), &tree.nodes()[mount.node]);
        let (mass, reach) = (node.typical_inertia / (node.lever * node.lever), f64::from(motion.reach));
        let moment = mass * max(reach * reach, f64::from(motion.size * motion.size));
        let [tensor, inverse_tensor] = [moment, 1.0 / moment].map(Matrix::from_diagonal_element);
        forest.attach(Attachment {
            place,
            node: mount.node - 1 + self.first_node,
            arm: pose.translation.vector - self.dynamics.origin(),
            chord: [0.0; 6],
            stand_in: Inertia { mass, tensor, inverse_tensor, reach, locks: 0 },
            size: motion.size.into(),
            link: (own, link),
            total: [0.0; 6],
        });
        Some(Pose { position: pose.translation.vector, rotation: pose.rotation })
    }

    fn nodes(&self) -> std::ops::Range<usize> {
        self.first_node..self.first_node + self.start.len()
    }

    /// Moves the joints at the forest's speeds for a time.
    fn advance(&mut self, forest: &mut Forest, time: f64) {
        let nodes = self.nodes();
        self.parts.iter().for_each(|(tree, _)| tree.advance(&mut self.positions, &forest.speeds[nodes.clone()], time));
        self.place(forest);
    }

    fn place(&mut self, forest: &mut Forest) {
        let Some((tree, links)) = self.parts.take() else { return };
        self.dynamics.place(&tree, &self.positions);
        self.dynamics.add_moments(&tree, &self.added_moments);
        for (node, (axis, inertia)) in forest.nodes[self.first_node..].iter_mut().zip(self.dynamics.nodes().skip(1)) {
            (node.axis, node.inertia) = ((*axis).into(), *inertia);
        }
        self.read_positions(&tree, forest);
        self.parts = Some((tree, links));
    }

    /// Works out the bias for the predicted speeds, and adds its change over a kick to the forest's momenta.
    fn update_bias(&mut self, forest: &mut Forest, gravity: Vector3, kick: f64) {
        let nodes = self.nodes();
        let Self { parts: Some((tree, links)), dynamics, pushed, pushed_power, bias, .. } = self else { return };
        *pushed_power = 0.0;
        dynamics.set_velocities(tree, &self.predicted);
        for own in pushed {
            let (pose, velocity) = link_motion(dynamics, tree, own.link, &links[own.link].centre);
            own.wrench = own.steady;
            if own.mass > 0.0 {
                let drag = own.drag(tree, &pose, &velocity, kick);
                add_scaled(&mut own.wrench, &drag, 1.0);
            }
            *pushed_power += dot(&own.wrench, &velocity);
            dynamics.add_wrench(tree, own.link, pose.position, &own.wrench.into());
        }
        let momenta = &mut forest.momenta[nodes];
        momenta.iter_mut().zip(&*bias).for_each(|(momentum, old)| *momentum -= kick * old);
        dynamics.inverse_dynamics(tree, gravity, None, bias);
        for ((momentum, bias), force) in momenta.iter_mut().zip(bias).zip(&self.constant_forces) {
            *bias -= force;
            *momentum += kick * *bias;
        }
    }

    fn store(
        &mut self,
        inputs: &Inputs<'_>,
        own: usize,
        before: &Articulation,
        forest: &Forest,
        result: &mut TreeResult,
    ) {
        let (duration, tree, speeds) = (f64::from(inputs.step.duration), &before.tree, &forest.speeds[self.nodes()]);
        self.parts = None;
        let TreeResult { state, bodies, is_valid, .. } = result;
        state.clone_from(&before.state);
        state.positions.copy_from_slice(&self.positions);
        state.velocities.copy_from_slice(speeds);
        for ((rate, now), old) in state.accelerations.iter_mut().zip(speeds).zip(&before.state.velocities) {
            *rate = (now - old) / duration;
        }
        self.store_laws(forest, [duration, inputs.step.h.into()], &mut state.efforts, &mut state.warm_start);
        state.loads.fill([0.0; 6]);
        let of_edges = forest.attachments.iter().filter(|end| end.link.0 == own).map(|end| (end.link.1, &end.total));
        for (link, total) in of_edges.chain(self.pushed.iter().map(|pushed| (pushed.link, &pushed.total))) {
            add_scaled(&mut state.loads[link], total, 1.0 / duration);
        }

        *is_valid = speeds.iter().chain(&self.positions).all(|value| value.abs() < MAX_SPEED.into());
        bodies.clear();
        dispatch!(inputs.step.settings.simd, _simd => {
            self.dynamics.set_motion(tree, &self.positions, speeds);
            for (link, body) in before.moving_links() {
                let (pose, velocity) = link_motion(&self.dynamics, tree, link, &before.links[link].centre);
                let solved = solved_body(&pose, &velocity, inputs.masses[body as usize].motion.reach.into(), true);
                *is_valid &= solved.is_valid();
                bodies.push(solved);
            }
        });
        bodies.iter_mut().filter(|_| !*is_valid).for_each(|solved| solved.speed_bound = Real::INFINITY);
        (result.energy, result.substeps) = (self.measure_energy(inputs, before, result), inputs.step.settings.substeps);
    }
}

impl PushedLink {
    /// The wrench of its damping and of the medium. It is explicit, so it is held to what would stop the link alone in the kick.
    fn drag(&self, tree: &Tree, pose: &Pose, velocity: &Vector6, kick: f64) -> Vector6 {
        let (medium, to_own) = (&tree.description().medium, pose.rotation.inverse());
        let (own, through, spin) =
            (to_own * linear(velocity), to_own * (linear(velocity) - medium.wind), to_own * angular(velocity));
        let [of_motion, of_spin] = medium.resistance(self.mass, self.moments, through, spin);
        let force = of_motion.map(|own| min(own, self.mass / kick)).component_mul(&through)
            + own * (self.mass * min(self.damping[0], 1.0 / kick));
        let of_spin = of_spin.zip_map(&self.moments, |own, moment| min(own + moment * self.damping[1], moment / kick));
        join(pose.rotation * -force, pose.rotation * -of_spin.component_mul(&spin))
    }
}
