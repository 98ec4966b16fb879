//! The joint coordinates of a [problem](crate::direct::newton): the nodes of all its trees, in one list.
//!
//! The unknowns are the nodes' speeds u. A contact or a plain joint sees a link as one more body, its *attachment*, whose
//! velocity is J u. What such an edge does to that body is passed back to the nodes by Jᵀ, so the edges' rows are the same
//! for links as for any body.

use std::ops::Range;

use carom_articulation::spatial::{motion_at, wrench_from};

use super::pivots::Elimination;
use crate::direct::cholesky::refill;
use crate::direct::inertia::Inertia;
use crate::direct::row::{RowState, memory_and_gain};
use crate::direct::spatial::{Vector3, Vector6, add_scaled, dot, max};

/// One degree of freedom. Node 0 is the world.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Node {
    pub(super) parent: usize,
    pub(super) axis: Vector6,
    pub(super) inertia: carom_articulation::Inertia,
    pub(super) armature: f64,
    pub(super) typical_inertia: f64,
    pub(super) lever: f64,
}

/// A link, as one edge sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attachment {
    /// Among the problem's bodies.
    pub(crate) place: usize,
    pub(crate) node: usize,
    /// From its tree's origin to its centre of mass.
    pub(crate) arm: Vector3,
    /// Its mean velocity over the coming move, less its velocity now: a link goes along a curve.
    pub(super) chord: Vector6,
    /// A free body that yields about as easily, for estimates.
    pub(crate) stand_in: Inertia,
    pub(crate) size: f64,
    /// Its tree in the system, and its index among the links.
    pub(super) link: (usize, usize),
    /// The impulse on it in the step so far.
    pub(super) total: Vector6,
}

/// A scalar constraint on a weighted sum of the nodes' speeds. Its law is that of any [row](crate::direct::row).
#[derive(Clone, Debug, Default)]
pub(crate) struct NodeRow {
    pub(super) terms: Range<usize>,
    pub(super) bias: f64,
    /// The impulse for each unit of speed, if it is a spring or a damper. It then needs no penalty. Zero if it is rigid.
    pub(super) gain: f64,
    pub(crate) limits: [f64; 2],
    pub(crate) impulse: f64,
    pub(super) lever: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Forest {
    /// It is empty if there is no tree.
    pub(super) nodes: Vec<Node>,
    /// The first guess, and then the result.
    pub(crate) speeds: Vec<f64>,
    /// M (u − u*), where u* is the free speed. It is kept up as the speeds change.
    pub(crate) momenta: Vec<f64>,
    /// In the order of their places.
    pub(crate) attachments: Vec<Attachment>,
    /// By place, the index of its attachment if it has one.
    attachment_indices: Vec<usize>,
    pub(crate) rows: Vec<NodeRow>,
    /// Each row's nodes and weights.
    pub(super) terms: Vec<(usize, f64)>,
    /// Whether the speeds have yet to be solved for these forces. Even a force too small to measure then gets its effect.
    pub(crate) is_unsolved: bool,
    gradient: Vec<f64>,
    pub(super) step: Vec<f64>,
    /// M times the step.
    step_momenta: Vec<f64>,
    /// A motion or a wrench for each node.
    pub(super) spatial: Vec<Vector6>,
    pub(super) elimination: Elimination,
}

crate::direct::matching_capacity!(Forest {
    nodes, speeds, momenta, attachments, attachment_indices, rows, terms, gradient, step, step_momenta, spatial
} parts { elimination });

#[inline(always)]
pub(super) fn at_arm(motion: &Vector6, arm: &Vector3) -> Vector6 {
    motion_at(&(*motion).into(), arm).into()
}

#[inline(always)]
pub(super) fn about_origin(wrench: &Vector6, arm: &Vector3) -> Vector6 {
    wrench_from(&(*wrench).into(), arm).into()
}

impl Forest {
    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.speeds.clear();
        self.momenta.clear();
        self.attachments.clear();
        self.attachment_indices.clear();
        self.rows.clear();
        self.terms.clear();
        self.is_unsolved = false;
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub(super) fn attach(&mut self, attachment: Attachment) {
        self.attachment_indices.resize(attachment.place, usize::MAX);
        self.attachment_indices.push(self.attachments.len());
        self.attachments.push(attachment);
    }

    #[inline(always)]
    pub(crate) fn attachment(&self, place: usize) -> Option<&Attachment> {
        self.attachments.get(*self.attachment_indices.get(place)?)
    }

    #[inline(always)]
    pub(super) fn attachment_mut(&mut self, place: usize) -> Option<&mut Attachment> {
        self.attachments.get_mut(*self.attachment_indices.get(place)?)
    }

    #[inline(always)]
    pub(super) fn row_speed(&self, row: &NodeRow, speeds: &[f64]) -> f64 {
        self.terms[row.terms.clone()].iter().map(|&(node, weight)| weight * speeds[node]).sum()
    }

    /// The fastest that some node's value, as a speed, moves its links.
    pub(crate) fn top_speed(&self, speeds: &[f64]) -> f64 {
        self.nodes.iter().zip(speeds).fold(0.0, |most, (node, speed)| max(speed.abs() * node.lever, most))
    }

    /// The same for impulses.
    #[inline(always)]
    pub(crate) fn top_response(&self, impulses: &[f64]) -> f64 {
        let each =
            self.nodes.iter().zip(impulses).skip(1).map(|(node, own)| own.abs() * node.lever / node.typical_inertia);
        each.fold(0.0, |most, own| if own.is_nan() { f64::INFINITY } else { max(own, most) })
    }

    /// Sets each node's motion from some speeds.
    #[inline(always)]
    fn spread(nodes: &[Node], speeds: &[f64], motions: &mut Vec<Vector6>) {
        refill(motions, 1, [0.0; 6]);
        for (node, &speed) in nodes.iter().zip(speeds).skip(1) {
            let mut motion = motions[node.parent];
            add_scaled(&mut motion, &node.axis, speed);
            motions.push(motion);
        }
    }

    /// Adds to each node's value the part of the wrenches beyond it that acts along its axis.
    #[inline(always)]
    fn gather(nodes: &[Node], wrenches: &mut [Vector6], values: &mut [f64]) {
        for (index, node) in nodes.iter().enumerate().skip(1).rev() {
            let wrench = wrenches[index];
            values[index] += dot(&node.axis, &wrench);
            add_scaled(&mut wrenches[node.parent], &wrench, 1.0);
        }
    }

    /// Gives the attachments the velocities that the speeds make.
    pub(crate) fn write_velocities(&mut self, velocities: &mut [Vector6]) {
        if !self.attachments.is_empty() {
            Self::spread(&self.nodes, &self.speeds, &mut self.spatial);
        }
        for own in &self.attachments {
            velocities[own.place] = at_arm(&self.spatial[own.node], &own.arm);
            add_scaled(&mut velocities[own.place], &own.chord, 1.0);
        }
    }

    /// Twice the kinetic energy at some speeds.
    pub(crate) fn twice_energy(&mut self, speeds: &[f64]) -> f64 {
        Self::spread(&self.nodes, speeds, &mut self.spatial);
        let each = self.nodes.iter().zip(speeds).zip(&self.spatial).map(|((node, speed), motion)| {
            dot(motion, &node.inertia.times(&(*motion).into()).into()) + node.armature * speed * speed
        });
        each.sum()
    }

    /// Sets the wrench on each node from those on the attachments, which are given by place.
    #[inline(always)]
    pub(super) fn collect_wrenches(&mut self, on_bodies: &[Vector6]) {
        refill(&mut self.spatial, self.nodes.len(), [0.0; 6]);
        for own in &self.attachments {
            add_scaled(&mut self.spatial[own.node], &about_origin(&on_bodies[own.place], &own.arm), 1.0);
        }
    }

    /// Takes the present speeds to be what the rows' present impulses have made. `on_bodies` are the edges' impulses, by place.
    pub(crate) fn balance(&mut self, on_bodies: &[Vector6]) {
        self.momenta.fill(0.0);
        self.collect_wrenches(on_bodies);
        Self::gather(&self.nodes, &mut self.spatial, &mut self.momenta);
        for row in &self.rows {
            self.terms[row.terms.clone()].iter().for_each(|&(node, weight)| self.momenta[node] += weight * row.impulse);
        }
    }

    /// Begins a solve. Here and below, `states` are those of its own rows.
    #[inline(always)]
    pub(crate) fn start(&self, penalty: f64, states: &mut [RowState]) {
        for (row, state) in self.rows.iter().zip(states) {
            let [memory, gain] =
                if row.gain > 0.0 { [0.0, row.gain] } else { memory_and_gain(penalty, row.lever, 0.0) };
            state.trial = memory * row.impulse - gain * (self.row_speed(row, &self.speeds) + row.bias);
            (state.limits, state.cone, state.gain, state.fall, state.step_speed) = (row.limits, 0, gain, 0.0, 0.0);
        }
    }

    /// `on_bodies` is the gradient by place. Returns the greatest change of speed that the nodes' gradient would make.
    #[inline(always)]
    pub(crate) fn update_gradient(&mut self, on_bodies: &[Vector6], states: &[RowState]) -> f64 {
        self.gradient.clone_from(&self.momenta);
        if !self.attachments.is_empty() {
            self.collect_wrenches(on_bodies);
            Self::gather(&self.nodes, &mut self.spatial, &mut self.gradient);
        }
        for (row, state) in self.rows.iter().zip(states).filter(|(_, state)| state.impulse != 0.0) {
            self.terms[row.terms.clone()]
                .iter()
                .for_each(|&(node, weight)| self.gradient[node] -= weight * state.impulse);
        }
        self.top_response(&self.gradient)
    }

    /// Makes the step's right-hand side: downhill, or nothing.
    #[inline(always)]
    pub(crate) fn begin_step(&mut self, is_downhill: bool) {
        refill(&mut self.step, self.nodes.len(), 0.0);
        self.step.iter_mut().zip(&self.gradient).filter(|_| is_downhill).for_each(|(step, slope)| *step = -slope);
    }

    /// Straight after the step has been solved for: the slope along it at its start, the part of that which is due to inertia,
    /// and twice the step's kinetic energy.
    #[inline(always)]
    pub(crate) fn slopes(&mut self) -> [f64; 3] {
        let Self { nodes, momenta, gradient, step, step_momenta, spatial, .. } = self;
        step_momenta.clear();
        step_momenta.extend(nodes.iter().zip(&*step).map(|(node, speed)| node.armature * speed));
        nodes.iter().zip(&mut *spatial).for_each(|(node, own)| *own = node.inertia.times(&(*own).into()).into());
        Self::gather(nodes, spatial, step_momenta);
        [gradient, momenta, step_momenta].map(|values| values.iter().zip(&*step).map(|(own, speed)| own * speed).sum())
    }

    #[inline(always)]
    pub(crate) fn aim_rows(&self, states: &mut [RowState]) {
        for (row, state) in self.rows.iter().zip(states) {
            state.step_speed = self.row_speed(row, &self.step);
            state.fall = state.gain * state.step_speed;
        }
    }

    /// `step` is the bodies', by place.
    #[inline(always)]
    pub(crate) fn take_step(&mut self, fraction: f64, step: &[Vector6], velocities: &mut [Vector6]) {
        self.speeds.iter_mut().zip(&self.step).for_each(|(own, change)| *own += fraction * change);
        self.momenta.iter_mut().zip(&self.step_momenta).for_each(|(own, change)| *own += fraction * change);
        self.attachments.iter().for_each(|own| add_scaled(&mut velocities[own.place], &step[own.place], fraction));
    }

    /// Ends a solve. Returns the greatest change in a rigid row's impulse, over its lever.
    #[inline(always)]
    pub(crate) fn finish(&mut self, states: &[RowState]) -> f64 {
        let mut most = 0.0;
        for (row, state) in self.rows.iter_mut().zip(states) {
            if state.is_free && row.gain == 0.0 {
                most = max((state.impulse - row.impulse).abs() / row.lever, most);
            }
            row.impulse = state.impulse;
        }
        most
    }
}
