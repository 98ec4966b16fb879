//! A checked description, in the form that the kernels walk.
//!
//! Links that are welded together move as one, in the *frame* of the last joint above them. Each degree of freedom is a
//! *node*, which moves as its parent node does plus one motion of its own. Node 0 is the world, and **a parent comes before its
//! children**, so degree of freedom *i* is node *i* + 1.

use std::ops::Range;

use carom_math::nalgebra::Matrix3;

use crate::{Description, Inertia, Isometry, LinkJointKind, Vector};

/// The most links in a tree. The same limit holds for its tendons and for its actuators.
pub(crate) const MAX_LINKS: usize = 16_384;
/// The most degrees of freedom in a tree.
pub(crate) const MAX_DEGREES: usize = 16_384;
/// The greatest size of any number that is given, other than a limit.
pub const MAX_VALUE: f64 = 1e15;

/// Degrees of freedom, each with a weight.
pub type Terms = Vec<(usize, f64)>;

/// Where a joint's numbers are in a state, and the frame that it moves.
#[derive(Clone, Debug)]
pub struct JointInfo {
    pub(crate) kind: LinkJointKind,
    pub(crate) link: usize,
    /// Among the link's joints.
    pub(crate) number: usize,
    pub(crate) position: usize,
    pub(crate) velocity: usize,
    /// The joint whose frame it is mounted in, plus one, or 0 for the world.
    pub(crate) parent: usize,
    /// Its frame in that one, at the reference position. A hinge or a slide acts along this frame's z.
    pub(crate) frame: Isometry,
    /// The rotation of that, as a matrix.
    pub(crate) axes: Matrix3<f64>,
    pub(crate) reference: f64,
    /// Of all the links in its frame.
    pub(crate) inertia: Inertia,
    pub(crate) slenderness: Slenderness,
}

impl JointInfo {
    /// How it moves.
    pub fn kind(&self) -> LinkJointKind {
        self.kind
    }

    /// The index of its link.
    pub fn link(&self) -> usize {
        self.link
    }

    #[doc(hidden)]
    #[inline]
    pub fn slenderness(&self) -> &Slenderness {
        &self.slenderness
    }

    /// Its part of a list of positions.
    #[inline]
    pub fn positions(&self) -> Range<usize> {
        self.position..self.position + self.kind.position_count()
    }

    /// Its part of a list of velocities or forces.
    #[inline]
    pub fn velocities(&self) -> Range<usize> {
        self.velocity..self.velocity + self.kind.velocity_count()
    }
}

/// What decides how fast tension can make one joint's frame zigzag.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slenderness {
    /// From its anchor to the mean of its children's, or else to its centre of mass, in its own frame.
    pub span: Vector,
    /// In a zigzag, in kg·m². It is infinite for a slide, whose frame turns with its parent's.
    pub inertia: f64,
}

/// One degree of freedom.
#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    /// The node that it moves against.
    pub parent: usize,
    /// The node whose motion turns its axis. The three axes of a ball joint turn as one.
    pub(crate) carrier: usize,
    /// Whether a link that has mass is mounted on it.
    pub(crate) has_mass: bool,
    /// The index of its joint.
    pub joint: usize,
    /// In kg·m² or kg.
    pub armature: f64,
    /// The inertia that it moves in the initial pose, while all beyond it is free.
    pub typical_inertia: f64,
    /// About how fast a unit of its speed moves the links beyond it, in metres or 1.
    pub lever: f64,
}

/// Where a link is carried.
#[derive(Clone, Copy, Debug)]
pub struct Mount {
    /// Its parent link.
    pub parent: Option<usize>,
    /// The joint whose frame it is in, plus one, or 0 if it never moves.
    pub frame: usize,
    /// The node that it moves with.
    pub node: usize,
    /// Its own frame, in that one.
    pub pose: Isometry,
}

/// Links, joints, tendons and actuators, checked and laid out. It holds no state.
#[derive(Clone, Debug)]
pub struct Tree {
    pub(crate) description: Description,
    pub(crate) joints: Vec<JointInfo>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) mounts: Vec<Mount>,
    pub(crate) tendon_terms: Vec<Terms>,
    /// With the gears multiplied in.
    pub(crate) actuator_terms: Vec<Terms>,
    pub(crate) initial_positions: Vec<f64>,
    pub(crate) rest_positions: Vec<f64>,
}

impl Tree {
    /// The most links that it can have.
    pub const MAX_LINKS: usize = MAX_LINKS;

    /// What it was made from.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// How many numbers a list of its positions has.
    #[inline]
    pub fn position_count(&self) -> usize {
        self.initial_positions.len()
    }

    /// How many degrees of freedom it has.
    #[inline]
    pub fn velocity_count(&self) -> usize {
        self.nodes.len() - 1
    }

    /// Each joint's reference position, or the nearest that its limits and the joints that it mimics allow.
    pub fn initial_positions(&self) -> &[f64] {
        &self.initial_positions
    }

    /// Its joints, in the order of their links.
    #[inline]
    pub fn joints(&self) -> &[JointInfo] {
        &self.joints
    }

    /// The description of the joint with this index.
    #[inline]
    pub fn joint(&self, index: usize) -> &crate::LinkJoint {
        &self.description.links[self.joints[index].link].joints[self.joints[index].number]
    }

    /// The index of the joint with this name.
    pub fn joint_index(&self, name: &str) -> Option<usize> {
        (0..self.joints.len()).find(|&index| self.joint(index).name == name)
    }

    /// The index of the link with this name.
    pub fn link_index(&self, name: &str) -> Option<usize> {
        self.description.links.iter().position(|link| link.name == name)
    }
}

#[doc(hidden)]
impl Tree {
    #[inline]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    #[inline]
    pub fn mounts(&self) -> &[Mount] {
        &self.mounts
    }

    pub fn tendon_terms(&self) -> &[Terms] {
        &self.tendon_terms
    }

    pub fn actuator_terms(&self) -> &[Terms] {
        &self.actuator_terms
    }

    /// Where the joints' springs are slack.
    pub fn rest_positions(&self) -> &[f64] {
        &self.rest_positions
    }
}
