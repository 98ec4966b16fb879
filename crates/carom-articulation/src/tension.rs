//! How hard tension straightens each link, and how little inertia the link has to resist that.
//!
//! A force F at an arm r resists turning like a spring of stiffness F r, its *geometric stiffness*. In a taut chain the fastest swing
//! on those springs is a *zigzag*, in which each link turns about its middle and its neighbours turn the other way.

use carom_math::nalgebra::Matrix3;

use crate::dynamics::refill;
use crate::spatial::{join, split};
use crate::tree::Slenderness;
use crate::{Dynamics, LinkJointKind, Tree, Vector};

/// A frame that has no mass still moves its neighbours. It is taken to have this share of its joint's typical inertia.
const LEAST_SHARE: f64 = 1.0 / 64.0;

/// What is added to the moments of inertia of one joint's frame, in kg·m².
#[derive(Clone, Copy, Debug)]
pub struct AddedMoment {
    /// Its index in the tree.
    pub joint: usize,
    /// About every axis across its span.
    pub across: f64,
    /// About the span itself.
    pub along: f64,
}

impl AddedMoment {
    /// For a frame with these axes.
    pub(crate) fn tensor(&self, tree: &Tree, axes: &Matrix3<f64>) -> Matrix3<f64> {
        let span = axes * tree.joints[self.joint].slenderness.span;
        let onto_span = span * span.transpose() / (span.norm_squared() + f64::MIN_POSITIVE);
        Matrix3::identity() * self.across + onto_span * (self.along - self.across)
    }
}

/// What pulls on one joint's frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tension {
    /// On the frame and all beyond it, in newtons.
    pub force: Vector,
    /// In N·m.
    pub stiffness: f64,
}

/// The sums over a frame that has an added moment and all such frames beyond it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Strand {
    /// The first joint, on the way from the root to this one, whose frame has an added moment.
    top: Option<usize>,
    /// Of the spans, their rates of change and their lengths.
    chord: Vector,
    rate: Vector,
    length: f64,
}

impl Tree {
    /// Needs the nodes' typical inertias.
    pub(crate) fn measure_slenderness(&mut self) {
        // For each frame, the sum of its children's anchors, and their count.
        let mut children = vec![(Vector::zeros(), 0.0); self.joints.len() + 1];
        for joint in &self.joints {
            let (sum, count) = &mut children[joint.parent];
            (*sum, *count) = (*sum + joint.frame.translation.vector, *count + 1.0);
        }
        for (index, &(sum, count)) in children[1..].iter().enumerate() {
            let to_children = (count > 0.0).then(|| sum / count);
            let span = to_children.unwrap_or(self.joints[index].inertia.centre);
            self.joints[index].slenderness = Slenderness { span, inertia: self.zigzag_inertia(index, to_children) };
        }
    }

    /// `to_children` is from its anchor to the mean of its children's, if it has any.
    fn zigzag_inertia(&self, index: usize, to_children: Option<Vector>) -> f64 {
        let joint = &self.joints[index];
        let (own, node) = (&joint.inertia, &self.nodes[joint.velocities().end]);
        let (pivot, of_parent) = match (joint.parent.checked_sub(1), to_children) {
            _ if joint.kind == LinkJointKind::Slide => return f64::INFINITY,
            _ if joint.kind == LinkJointKind::Free => (own.centre, 0.0),
            (None, _) => (Vector::zeros(), 0.0),
            (_, Some(span)) => (span * 0.5, 0.0),
            // The last link turns about its own centre, and swings the end of the one before.
            (Some(parent), None) => {
                (own.centre, 0.25 * self.joints[parent].inertia.mass.min(own.mass) * own.centre.norm_squared())
            }
        };
        let arm = own.centre - pivot;
        let tensor = own.tensor + (Matrix3::identity() * arm.norm_squared() - arm * arm.transpose()) * own.mass;
        // Tension does not resist a twist, about which a slender link has its least moment. This is near the next least.
        let across = || 0.5 * (tensor.trace() - tensor.diagonal().max());
        let moment = if joint.kind == LinkJointKind::Hinge { tensor[(2, 2)] } else { across() };
        (moment + of_parent + 2.0 * node.armature).max(LEAST_SHARE * node.typical_inertia)
    }
}

impl Dynamics {
    /// Finds each frame's geometric stiffness, in N·m, and the force on it and all beyond it. `pulls` are forces on frames: the joint, the
    /// force and its point in the world.
    ///
    /// A force counts in full if it pulls outward at all, since a link that whips about may line up with it at any moment.
    #[doc(hidden)]
    #[inline]
    pub fn find_tension(
        &self,
        tree: &Tree,
        pulls: impl Iterator<Item = (usize, Vector, Vector)>,
        all: &mut Vec<Tension>,
    ) {
        let pull = |own: &mut Tension, force: Vector, arm: Vector| {
            own.force += force;
            if force.dot(&arm) > 0.0 {
                own.stiffness += (force.norm_squared() * arm.norm_squared()).sqrt();
            }
        };
        refill(all, tree.joints.len(), Tension::default());
        pulls
            .for_each(|(joint, force, point)| pull(&mut all[joint], force, point - self.origin() - self.anchor(joint)));
        for (index, joint) in tree.joints.iter().enumerate().rev().filter(|(_, joint)| joint.parent > 0) {
            let (own, parent) = (all[index], joint.parent - 1);
            pull(&mut all[parent], own.force, self.anchor(index) - self.anchor(parent));
            if joint.kind == LinkJointKind::Slide {
                all[parent].stiffness += own.stiffness;
            }
        }
    }

    /// Adds to the frames' moments of inertia, until the tree is next placed.
    #[doc(hidden)]
    #[inline]
    pub fn add_moments(&mut self, tree: &Tree, added: &[AddedMoment]) {
        for own in added {
            let tensor = own.tensor(tree, self.frame_axes(own.joint));
            self.inertias[tree.joints[own.joint].velocities().end].tensor += tensor;
        }
    }

    /// Once moments have been added, writes the change in the joints' velocities if those start out turning as their strand's chord
    /// does, and not as their own links. They then bring no energy to a zigzag, and take none from a chain that swings as a whole.
    /// Moments that start `at_rest` instead can only take energy.
    #[doc(hidden)]
    pub fn join_moments(
        &mut self,
        tree: &Tree,
        added: &[AddedMoment],
        at_rest: bool,
        strands: &mut Vec<Strand>,
        changes: &mut [f64],
    ) {
        refill(strands, tree.joints.len(), Strand::default());
        added.iter().for_each(|own| strands[own.joint].top = Some(own.joint));
        for (index, joint) in tree.joints.iter().enumerate().filter(|(_, joint)| joint.parent > 0) {
            strands[index].top = strands[joint.parent - 1].top.or(strands[index].top);
        }
        let spin = |dynamics: &Self, index: usize| split(&dynamics.velocities[tree.joints[index].velocities().end])[1];
        for index in added.iter().map(|own| own.joint) {
            let (span, top) =
                (self.frame_axes(index) * tree.joints[index].slenderness.span, strands[index].top.unwrap_or(index));
            let Strand { chord, rate, length, .. } = &mut strands[top];
            (*chord, *rate, *length) = (*chord + span, *rate + spin(self, index).cross(&span), *length + span.norm());
        }
        refill(&mut self.wrenches, tree.nodes.len(), Default::default());
        for own in added {
            let index = own.joint;
            let (joint, Strand { chord, rate, length, .. }) =
                (&tree.joints[index], strands[strands[index].top.unwrap_or(index)]);
            let of_chord =
                if at_rest { Vector::zeros() } else { chord.cross(&rate) / (length * length + f64::MIN_POSITIVE) };
            let slip = of_chord - spin(self, index);
            // A chord has no twist, so each link keeps its own.
            let joining = AddedMoment { along: if at_rest { own.along } else { 0.0 }, ..*own };
            let impulse = joining.tensor(tree, self.frame_axes(index)) * slip;
            self.wrenches[joint.velocities().end] = join(Vector::zeros(), impulse);
        }
        changes.fill(0.0);
        self.solve(tree, changes);
    }
}
