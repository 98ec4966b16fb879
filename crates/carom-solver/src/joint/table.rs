//! The store of joints. They lie in dense vectors with **the active ones first**, so a sleeping joint costs a step
//! nothing. A joint is active while the first dynamic body of it is awake.

use carom_core::manifold::ConstraintEdge;
use carom_core::{BodyKind, DenseSet, LinkedLists, NONE};

use super::data::Joint;
use super::list::JointList;
use crate::graph::colours::Colours;
use crate::graph::edges::JointEdge;

impl JointEdge {
    fn describe(&mut self, joint: &Joint) {
        (self.is_ball, self.is_driven) = (joint.is_ball(), joint.is_driven());
        self.needs_review = joint.may_break() || joint.axes.is_some() || self.edge.partner == BodyKind::Kinematic;
    }
}

#[derive(Debug, Default)]
pub(crate) struct Joints {
    edges: Vec<JointEdge>,
    joints: JointList,
    /// By index.
    positions: Vec<u32>,
    active: usize,
    /// For each body, its joints: twice the index, plus the body's side.
    of_body: LinkedLists,
    pub(crate) colours: Colours,
}

carom_core::clone_reusing_memory!(Joints { edges, joints, positions, active, of_body, colours });

impl Joints {
    pub(crate) fn insert(&mut self, index: u32, joint: Joint, kinds: [BodyKind; 2], awake: &DenseSet) {
        for (side, body) in (0..).zip(joint.bodies) {
            self.of_body.grow_for(body);
            self.of_body.push(body, 2 * index + side);
        }
        let lead = usize::from(kinds[0] != BodyKind::Dynamic);
        let (bodies, partner) = ([joint.bodies[lead], joint.bodies[1 - lead]], kinds[1 - lead]);
        let mut edge = ConstraintEdge::new(bodies, partner);
        if kinds[lead] == BodyKind::Dynamic {
            self.colours.add(&mut edge);
        }
        self.positions.resize(self.positions.len().max(index as usize + 1), NONE);
        self.positions[index as usize] = self.edges.len() as u32;
        let mut edge =
            JointEdge { edge, index, reversed: lead == 1, is_ball: false, is_driven: false, needs_review: false };
        edge.describe(&joint);
        self.edges.push(edge);
        self.joints.push(joint);
        self.set_active(index, awake.contains(bodies[0]));
    }

    pub(crate) fn remove(&mut self, index: u32) -> Joint {
        self.set_active(index, false);
        let last = self.edges.len() - 1;
        self.swap(self.positions[index as usize] as usize, last);
        let (edge, joint) = (self.edges.swap_remove(last).edge, self.joints.swap_remove(last));
        self.colours.remove(&edge);
        (0..).zip(joint.bodies).for_each(|(side, body)| self.of_body.remove(body, 2 * index + side));
        joint
    }

    pub(crate) fn get(&self, index: u32) -> &Joint {
        &self.joints[self.positions[index as usize] as usize]
    }

    pub(crate) fn edge(&self, index: u32) -> &ConstraintEdge {
        &self.edges[self.positions[index as usize] as usize].edge
    }

    /// Gives every joint the colour and the serial number that `saved` has for its index.
    pub(crate) fn recolour(&mut self, saved: impl Fn(u32) -> (u8, u32)) {
        self.edges.iter().for_each(|joint| self.colours.remove(&joint.edge));
        for JointEdge { edge, index, .. } in self.edges.iter_mut().filter(|joint| joint.edge.is_solved()) {
            self.colours.adopt(edge, saved(*index));
        }
    }

    pub(crate) fn edit(&mut self, index: u32, edit: impl FnOnce(&mut Joint)) {
        let position = self.positions[index as usize] as usize;
        edit(&mut self.joints[position]);
        self.edges[position].describe(&self.joints[position]);
    }

    pub(crate) fn of(&self, body: u32) -> impl Iterator<Item = u32> + Clone {
        self.of_body.members(body).map(|member| member / 2)
    }

    /// Says that a dynamic body has woken or has stopped.
    #[inline]
    pub(crate) fn set_body_awake(&mut self, body: u32, awake: bool) {
        let mut cursor = self.of_body.cursor(body);
        while let Some(member) = cursor.next(&self.of_body) {
            if self.edges[self.positions[member as usize / 2] as usize].edge.bodies[0] == body {
                self.set_active(member / 2, awake);
            }
        }
    }

    pub(crate) fn active(&mut self) -> (&mut [JointEdge], &mut [Joint], &mut Colours) {
        (&mut self.edges[..self.active], &mut self.joints[..self.active], &mut self.colours)
    }

    /// The active joints that may break, or may have to keep their bodies awake, each with its index and edge.
    pub(crate) fn needs_review(&self) -> impl Iterator<Item = (u32, &ConstraintEdge, &Joint)> {
        let active = self.edges[..self.active].iter().zip(self.joints.iter());
        active.filter(|(edge, _)| edge.needs_review).map(|(edge, joint)| (edge.index, &edge.edge, joint))
    }

    fn set_active(&mut self, index: u32, active: bool) {
        let position = self.positions[index as usize] as usize;
        if active && position >= self.active && self.edges[position].edge.is_solved() {
            self.swap(position, self.active);
            self.active += 1;
        } else if !active && position < self.active {
            self.active -= 1;
            self.swap(position, self.active);
        }
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.edges.swap(a, b);
        self.joints.swap(a, b);
        self.positions[self.edges[a].index as usize] = a as u32;
        self.positions[self.edges[b].index as usize] = b as u32;
    }
}
