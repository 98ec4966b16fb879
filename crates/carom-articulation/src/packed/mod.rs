//! The kinematics and the bias forces of one small tree, with each vector in a register.
//!
//! [`Dynamics`](crate::Dynamics) is laid out for one tree in each lane, and for a single tree it takes about twice the
//! instructions that this does. The formulas are the same, but a frame is a matrix and an inertia is taken about the origin.

mod mass;

use carom_math::nalgebra::Matrix3;
use carom_simd::{Four, Quad, Simd};

pub use self::mass::MassFactor;
use crate::coordinates::quaternion;
use crate::number::half_sin_cos_in;
use crate::spatial::rotation_matrix;
use crate::{LinkJointKind, Tree, Vector};

/// A motion or a wrench: its linear part, and its angular part.
pub type Spatial<S> = [Quad<S>; 2];

const IDENTITY: [Four; 3] = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
struct Frame {
    axes: [Four; 3],
    position: Four,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
struct PackedNode {
    axis: [Four; 2],
    /// The tensor's columns, the mass times its centre, and four of the mass.
    inertia: [Four; 5],
    velocity: [Four; 2],
    /// Its acceleration while no joint's velocity changes.
    drift: [Four; 2],
    wrench: [Four; 2],
    parent: usize,
}

/// One state of a tree. Every call must be given the tree that was [loaded](Self::load). Points are taken from the origin.
#[derive(Debug, Default)]
pub struct PackedTree {
    origin: Four,
    /// The world's, and then each joint's.
    frames: Vec<Frame>,
    nodes: Vec<PackedNode>,
    /// The sines and the cosines of the joints' angles, four joints at a time.
    turns: Vec<[Four; 2]>,
}

#[inline(always)]
pub fn padded(vector: &Vector) -> Four {
    [vector.x, vector.y, vector.z, 0.0]
}

#[inline(always)]
fn load<S: Simd>(simd: S, parts: &[Four; 2]) -> Spatial<S> {
    [Quad::load(simd, &parts[0]), Quad::load(simd, &parts[1])]
}

#[inline(always)]
fn store<S: Simd>(parts: Spatial<S>) -> [Four; 2] {
    [parts[0].store(), parts[1].store()]
}

#[inline(always)]
fn columns<S: Simd>(simd: S, parts: &[Four]) -> [Quad<S>; 3] {
    [Quad::load(simd, &parts[0]), Quad::load(simd, &parts[1]), Quad::load(simd, &parts[2])]
}

#[inline(always)]
fn product<S: Simd>(left: &[Quad<S>; 3], right: &Matrix3<f64>) -> [Quad<S>; 3] {
    let right = &right.data.0;
    [Quad::combine(left, &right[0]), Quad::combine(left, &right[1]), Quad::combine(left, &right[2])]
}

#[inline(always)]
fn momentum<S: Simd>(simd: S, inertia: &[Four; 5], [linear, angular]: Spatial<S>) -> Spatial<S> {
    let moment = Quad::load(simd, &inertia[3]);
    [
        linear * Quad::load(simd, &inertia[4]) + angular.cross(moment),
        Quad::combine(&columns(simd, inertia), &angular.store()) + moment.cross(linear),
    ]
}

#[inline(always)]
fn power<S: Simd>(simd: S, axis: &[Four; 2], wrench: &Spatial<S>) -> f64 {
    (Quad::load(simd, &axis[0]) * wrench[0] + Quad::load(simd, &axis[1]) * wrench[1]).sum()
}

impl PackedTree {
    /// Makes room for a tree with this many degrees of freedom.
    pub fn reserve(&mut self, degrees: usize) {
        self.frames.reserve((degrees + 1).saturating_sub(self.frames.len()));
        self.turns.reserve(degrees.div_ceil(4).saturating_sub(self.turns.len()));
        self.nodes.reserve((degrees + 1).saturating_sub(self.nodes.len()));
    }

    pub fn load(&mut self, tree: &Tree) {
        self.frames.resize(tree.joints.len() + 1, Frame { axes: IDENTITY, position: [0.0; 4] });
        self.turns.resize(tree.joints.len().div_ceil(4), [[0.0; 4]; 2]);
        self.nodes.resize(tree.nodes.len(), PackedNode::default());
        for (own, node) in self.nodes.iter_mut().zip(&tree.nodes) {
            own.parent = node.parent;
            if !node.has_mass {
                own.inertia = [[0.0; 4]; 5];
            }
        }
    }

    /// Puts the links where the joints' positions take them.
    #[inline(always)]
    pub fn place<S: Simd>(&mut self, simd: S, tree: &Tree, positions: &[f64]) {
        let (zero, frames, nodes) = (Quad::splat(simd, 0.0), &mut self.frames[..], &mut self.nodes[..]);
        frames[0].position = [0.0; 4];
        for (joints, turns) in tree.joints.chunks(4).zip(&mut self.turns) {
            let angle = |lane: usize| joints.get(lane).map_or(0.0, |joint| positions[joint.position] - joint.reference);
            let angles = Quad::load(simd, &[angle(0), angle(1), angle(2), angle(3)]);
            let (sine, cosine) = half_sin_cos_in(
                angles,
                #[inline(always)]
                |value| Quad::splat(simd, value),
            );
            *turns = [(sine * cosine * 2.0).store(), (Quad::splat(simd, 1.0) - sine * sine * 2.0).store()];
        }
        for (index, joint) in tree.joints.iter().enumerate() {
            let (above, own) = (columns(simd, &frames[joint.parent].axes), positions[joint.position]);
            let mut position = Quad::load(simd, &frames[joint.parent].position)
                + Quad::combine(&above, joint.frame.translation.vector.as_slice());
            let mut axes = product(&above, &joint.axes);
            match joint.kind {
                LinkJointKind::Hinge => {
                    let [sines, cosines] = &self.turns[index / 4];
                    let (sine, cosine) = (sines[index % 4], cosines[index % 4]);
                    axes = [axes[0] * cosine + axes[1] * sine, axes[1] * cosine - axes[0] * sine, axes[2]];
                }
                LinkJointKind::Slide => position = position + axes[2] * (own - joint.reference),
                LinkJointKind::Ball | LinkJointKind::Free => {
                    let own = &positions[joint.positions()];
                    axes = product(&axes, &rotation_matrix(&quaternion(own)));
                    if let [x, y, z, _, _, _, _] = *own {
                        position = position + Quad::load(simd, &[x, y, z, 0.0]);
                    }
                }
            }
            if index == 0 {
                (self.origin, frames[0].position, position) = (position.store(), (zero - position).store(), zero);
            }
            frames[index + 1] =
                Frame { axes: [axes[0].store(), axes[1].store(), axes[2].store()], position: position.store() };

            let last = joint.velocities().end;
            if last > joint.velocity + 1 {
                nodes[last - 2].axis = store([position.cross(axes[0]), axes[0]]);
                nodes[last - 1].axis = store([position.cross(axes[1]), axes[1]]);
                nodes[joint.velocity + 1..last - 2]
                    .iter_mut()
                    .zip(IDENTITY)
                    .for_each(|(node, axis)| node.axis = [axis, [0.0; 4]]);
            }
            let node = &mut nodes[last];
            node.axis = store(if joint.kind == LinkJointKind::Slide {
                [axes[2], zero]
            } else {
                [position.cross(axes[2]), axes[2]]
            });
            if tree.nodes[last].has_mass {
                let centre = position + Quad::combine(&axes, joint.inertia.centre.as_slice());
                let (half, moment) = (product(&axes, &joint.inertia.tensor), centre * joint.inertia.mass);
                let (spread, rows, centre) = (moment.dot(centre), &frames[index + 1].axes, centre.store());
                for axis in 0..3 {
                    let own = Quad::combine(&half, &[rows[0][axis], rows[1][axis], rows[2][axis]]);
                    node.inertia[axis] =
                        (own + Quad::load(simd, &IDENTITY[axis]) * spread - moment * centre[axis]).store();
                }
                (node.inertia[3], node.inertia[4]) = (moment.store(), [joint.inertia.mass; 4]);
            }
        }
    }

    /// Adds to the frames' moments of inertia, once after each [`place`](Self::place).
    #[inline]
    pub fn add_moments(&mut self, tree: &Tree, added: &[crate::AddedMoment]) {
        for added in added {
            let axes = &self.frames[added.joint + 1].axes;
            let tensor = added.tensor(tree, &Matrix3::from_fn(|row, column| axes[column][row]));
            let node = tree.joints[added.joint].velocities().end;
            for (own, column) in self.nodes[node].inertia.iter_mut().zip(tensor.data.0) {
                // Placing leaves the inertia of a node with no mass as it was.
                let old = if tree.nodes[node].has_mass { *own } else { [0.0; 4] };
                *own = [old[0] + column[0], old[1] + column[1], old[2] + column[2], old[3]];
            }
        }
    }

    /// Sets the joints' velocities, and writes the joint forces that would keep those from changing.
    #[inline(always)]
    pub fn find_bias<S: Simd>(
        &mut self,
        simd: S,
        tree: &Tree,
        gravity: &Vector,
        velocities: &[f64],
        forces: &mut [f64],
    ) {
        let (nodes, gravity) = (&mut self.nodes[..tree.nodes.len()], Quad::load(simd, &padded(gravity)));
        for ((index, node), &speed) in tree.nodes.iter().enumerate().skip(1).zip(velocities) {
            let (axis, carrier) = (load(simd, &nodes[index].axis), load(simd, &nodes[node.carrier].velocity));
            let (own, above) = ([axis[0] * speed, axis[1] * speed], &nodes[node.parent]);
            let (velocity, drift) = (load(simd, &above.velocity), load(simd, &above.drift));
            let velocity = [velocity[0] + own[0], velocity[1] + own[1]];
            let drift =
                [drift[0] + carrier[1].cross(own[0]) + carrier[0].cross(own[1]), drift[1] + carrier[1].cross(own[1])];
            let own = &mut nodes[index];
            (own.velocity, own.drift, own.wrench) = (store(velocity), store(drift), [[0.0; 4]; 2]);
            if node.has_mass {
                // Gravity is the same as the world accelerating upward.
                let [force, torque] = momentum(simd, &own.inertia, [drift[0] - gravity, drift[1]]);
                let [linear, angular] = momentum(simd, &own.inertia, velocity);
                own.wrench = store([
                    force + velocity[1].cross(linear),
                    torque + velocity[1].cross(angular) + velocity[0].cross(linear),
                ]);
            }
        }
        for (index, force) in (1..nodes.len()).zip(forces).rev() {
            let (wrench, parent) = (load(simd, &nodes[index].wrench), nodes[index].parent);
            *force = power(simd, &nodes[index].axis, &wrench);
            if parent != 0 {
                let above = load(simd, &nodes[parent].wrench);
                nodes[parent].wrench = store([above[0] + wrench[0], above[1] + wrench[1]]);
            }
        }
    }

    /// The point about which spatial vectors are taken, in the world.
    #[inline(always)]
    pub fn origin(&self) -> Vector {
        Vector::from_column_slice(&self.origin[..3])
    }

    /// A vector that is given in the frame of a [mount](crate::Mount), along the world's axes.
    #[inline(always)]
    pub fn vector<S: Simd>(&self, simd: S, frame: usize, local: &Vector) -> Quad<S> {
        Quad::combine(&columns(simd, &self.frames[frame].axes), local.as_slice())
    }

    /// The same for a point.
    #[inline(always)]
    pub fn point<S: Simd>(&self, simd: S, frame: usize, local: &Vector) -> Quad<S> {
        Quad::load(simd, &self.frames[frame].position) + self.vector(simd, frame, local)
    }

    /// The velocity of a node's point and its angular velocity, at any joint velocities.
    #[inline(always)]
    pub fn velocity_at<S: Simd>(&self, simd: S, mut node: usize, point: Quad<S>, velocities: &[f64]) -> Spatial<S> {
        let [mut linear, mut angular] = [Quad::splat(simd, 0.0); 2];
        while node != 0 {
            let (axis, speed) = (load(simd, &self.nodes[node].axis), velocities[node - 1]);
            (linear, angular, node) = (linear + axis[0] * speed, angular + axis[1] * speed, self.nodes[node].parent);
        }
        [linear + angular.cross(point), angular]
    }

    /// After [`find_bias`](Self::find_bias), the rates of those two while no joint's velocity changes.
    #[inline(always)]
    pub fn drift_at<S: Simd>(&self, simd: S, node: usize, point: Quad<S>) -> Spatial<S> {
        let ([linear, spin], drift) = (load(simd, &self.nodes[node].velocity), load(simd, &self.nodes[node].drift));
        [drift[0] + drift[1].cross(point) + spin.cross(linear + spin.cross(point)), drift[1]]
    }

    /// Adds the joint forces that a wrench about the origin makes when it acts on a node.
    #[inline(always)]
    pub fn add_joint_forces<S: Simd>(&self, simd: S, mut node: usize, wrench: Spatial<S>, forces: &mut [f64]) {
        while node != 0 {
            forces[node - 1] += power(simd, &self.nodes[node].axis, &wrench);
            node = self.nodes[node].parent;
        }
    }
}
