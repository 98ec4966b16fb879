//! The store of joints. They lie in dense vectors with **the active ones first**, so a sleeping joint costs a step
//! nothing. A joint is active while the first dynamic body of it is awake.

use carom_core::manifold::{ConstraintEdge, RowFlags};
use carom_core::{BodyKind, DenseSet, LinkedLists, NONE};

use super::Joint;
use super::list::JointList;
use crate::colours::Colours;
use crate::scheduled::{Needs, Scheduled};

#[derive(Clone, Copy, Debug)]
pub(crate) struct JointEdge {
    pub(super) link: ConstraintEdge,
    index: u32,
    /// Whether the link has the joint's second body first, since only that one is dynamic.
    pub(super) reversed: bool,
    is_ball: bool,
    /// Whether it may break, or may have to keep its bodies awake.
    watched: bool,
}

impl JointEdge {
    fn describe(&mut self, joint: &Joint) {
        self.is_ball = joint.is_ball();
        self.watched = joint.may_break() || joint.fittings.is_some() || self.link.partner == BodyKind::Kinematic;
    }
}

impl Scheduled for JointEdge {
    const LOOPS_BY_CLASS: bool = true;

    #[inline(always)]
    fn link(&self) -> &ConstraintEdge {
        &self.link
    }

    #[inline(always)]
    fn link_mut(&mut self) -> &mut ConstraintEdge {
        &mut self.link
    }

    #[inline(always)]
    fn needs(&self) -> Needs {
        Needs::new(1, if self.is_ball { RowFlags::empty() } else { RowFlags::EXTENDED_ROWS })
    }

    #[inline(always)]
    fn is_reversed(&self) -> bool {
        self.reversed
    }
}

#[derive(Debug, Default)]
pub(crate) struct Joints {
    links: Vec<JointEdge>,
    joints: JointList,
    /// By index.
    positions: Vec<u32>,
    active: usize,
    /// For each body, its joints: twice the index, plus the body's side.
    of_body: LinkedLists,
    pub(crate) colours: Colours,
}

carom_core::clone_reusing_memory!(Joints { links, joints, positions, active, of_body, colours });

impl Joints {
    pub(crate) fn insert(&mut self, index: u32, joint: Joint, kinds: [BodyKind; 2], awake: &DenseSet) {
        for (side, body) in (0..).zip(joint.bodies) {
            self.of_body.grow_for(body);
            self.of_body.push(body, 2 * index + side);
        }
        let lead = usize::from(kinds[0] != BodyKind::Dynamic);
        let (bodies, partner) = ([joint.bodies[lead], joint.bodies[1 - lead]], kinds[1 - lead]);
        let mut link = ConstraintEdge::new(bodies, partner);
        if kinds[lead] == BodyKind::Dynamic {
            self.colours.add(&mut link);
        }
        self.positions.resize(self.positions.len().max(index as usize + 1), NONE);
        self.positions[index as usize] = self.links.len() as u32;
        let mut link = JointEdge { link, index, reversed: lead == 1, is_ball: false, watched: false };
        link.describe(&joint);
        self.links.push(link);
        self.joints.push(joint);
        self.set_active(index, awake.contains(bodies[0]));
    }

    pub(crate) fn remove(&mut self, index: u32) -> Joint {
        self.set_active(index, false);
        let last = self.links.len() - 1;
        self.swap(self.positions[index as usize] as usize, last);
        let (link, joint) = (self.links.swap_remove(last).link, self.joints.swap_remove(last));
        self.colours.remove(&link);
        (0..).zip(joint.bodies).for_each(|(side, body)| self.of_body.remove(body, 2 * index + side));
        joint
    }

    pub(crate) fn get(&self, index: u32) -> &Joint {
        &self.joints[self.positions[index as usize] as usize]
    }

    pub(crate) fn link(&self, index: u32) -> &ConstraintEdge {
        &self.links[self.positions[index as usize] as usize].link
    }

    /// Gives every joint the colour and the serial number that `saved` has for its index.
    pub(crate) fn recolour(&mut self, saved: impl Fn(u32) -> (u8, u32)) {
        self.links.iter().for_each(|joint| self.colours.remove(&joint.link));
        for JointEdge { link, index, .. } in self.links.iter_mut().filter(|joint| joint.link.is_solved()) {
            self.colours.adopt(link, saved(*index));
        }
    }

    pub(crate) fn edit(&mut self, index: u32, edit: impl FnOnce(&mut Joint)) {
        let position = self.positions[index as usize] as usize;
        edit(&mut self.joints[position]);
        self.links[position].describe(&self.joints[position]);
    }

    pub(crate) fn of(&self, body: u32) -> impl Iterator<Item = u32> + Clone {
        self.of_body.members(body).map(|member| member / 2)
    }

    /// Says that a dynamic body has woken or has stopped.
    #[inline]
    pub(crate) fn follow(&mut self, body: u32, awake: bool) {
        let mut cursor = self.of_body.cursor(body);
        while let Some(member) = cursor.next(&self.of_body) {
            if self.links[self.positions[member as usize / 2] as usize].link.bodies[0] == body {
                self.set_active(member / 2, awake);
            }
        }
    }

    pub(crate) fn active(&mut self) -> (&mut [JointEdge], &mut [Joint], &mut Colours) {
        (&mut self.links[..self.active], &mut self.joints[..self.active], &mut self.colours)
    }

    /// The active joints that may break, or may have to keep their bodies awake, each with its index and link.
    pub(crate) fn watched(&self) -> impl Iterator<Item = (u32, &ConstraintEdge, &Joint)> {
        let active = self.links[..self.active].iter().zip(self.joints.iter());
        active.filter(|(link, _)| link.watched).map(|(link, joint)| (link.index, &link.link, joint))
    }

    fn set_active(&mut self, index: u32, active: bool) {
        let position = self.positions[index as usize] as usize;
        if active && position >= self.active && self.links[position].link.is_solved() {
            self.swap(position, self.active);
            self.active += 1;
        } else if !active && position < self.active {
            self.active -= 1;
            self.swap(position, self.active);
        }
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.links.swap(a, b);
        self.joints.swap(a, b);
        self.positions[self.links[a].index as usize] = a as u32;
        self.positions[self.links[b].index as usize] = b as u32;
    }
}
