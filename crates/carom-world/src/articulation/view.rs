//! Reading an articulation.

use std::ops::Range;

use carom_articulation::{LinkJoint, Tree};
use carom_core::{ArticulationId, BodyId, Handle};
use carom_solver::{Command, JointState};

use super::drive::Drive;
use crate::body::BodyRef;
use crate::error::Error;
use crate::world::World;

impl World {
    /// An articulation, to read.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn articulation(&self, id: ArticulationId) -> Result<ArticulationRef<'_>, Error> {
        Ok(ArticulationRef { world: self, index: self.articulation_index(id)? })
    }

    /// Every articulation, in the order of their indices.
    pub fn articulations(&self) -> impl Iterator<Item = ArticulationRef<'_>> {
        self.articulations.slots.iter().map(|id| ArticulationRef { world: self, index: id.index() })
    }
}

/// An articulation of a world, to read.
///
/// Its lists go by joint, in the order of the links. A list of positions has one number for a hinge or a slide, four for a ball
/// joint and seven for a free one. Any other list has one for each degree of freedom. See [`LinkJointKind`](crate::LinkJointKind).
#[derive(Clone, Copy, Debug)]
pub struct ArticulationRef<'a> {
    pub(crate) world: &'a World,
    pub(super) index: u32,
}

impl<'a> ArticulationRef<'a> {
    pub(crate) fn inner(&self) -> &'a carom_solver::Articulation {
        &self.world.solver.articulations[self.index]
    }

    fn state(&self) -> &'a JointState {
        &self.inner().state
    }

    fn command(&self) -> &'a Command {
        &self.inner().command
    }

    /// Its handle.
    pub fn id(&self) -> ArticulationId {
        self.world.articulations.slots.handle(self.index)
    }

    /// Its links, joints, tendons and actuators.
    pub fn tree(&self) -> &'a Tree {
        &self.inner().tree
    }

    /// Its joints' positions.
    pub fn positions(&self) -> &'a [f64] {
        &self.state().positions
    }

    /// Its joints' velocities.
    pub fn velocities(&self) -> &'a [f64] {
        &self.state().velocities
    }

    /// Their mean rate of change in the last step.
    pub fn accelerations(&self) -> &'a [f64] {
        &self.state().accelerations
    }

    /// The mean force that drives and actuators gave each degree of freedom in the last step.
    pub fn efforts(&self) -> &'a [f64] {
        &self.state().efforts
    }

    /// The positions that its drives aim for.
    pub fn position_targets(&self) -> &'a [f64] {
        &self.command().position_targets
    }

    /// The velocities that its drives aim for.
    pub fn velocity_targets(&self) -> &'a [f64] {
        &self.command().velocity_targets
    }

    /// The force that each drive adds.
    pub fn forces(&self) -> &'a [f64] {
        &self.command().forces
    }

    /// Each drive's stiffness, and each one's damping.
    pub fn gains(&self) -> [&'a [f64]; 2] {
        [&self.command().stiffness, &self.command().damping]
    }

    /// The most force that each drive gives.
    pub fn max_forces(&self) -> &'a [f64] {
        &self.command().max_forces
    }

    /// Its actuators' controls.
    pub fn controls(&self) -> &'a [f64] {
        &self.command().controls
    }

    /// Each link's name and body, which has its pose, its velocity and its contact force.
    pub fn links(&self) -> impl ExactSizeIterator<Item = (&'a str, BodyRef<'a>)> + use<'a> {
        let (world, links) = (self.world, self.tree().description().links.iter().zip(&*self.inner().links));
        links.map(move |(link, own)| (link.name.as_str(), BodyRef::new(world, own.body)))
    }

    /// The body of the link with this name.
    ///
    /// # Errors
    /// If there is none.
    pub fn link(&self, name: &str) -> Result<BodyId, Error> {
        let link = self.tree().link_index(name).ok_or_else(|| Error::no_such_part("link", name))?;
        Ok(self.world.bodies.handles().handle(self.inner().links[link].body))
    }

    /// Its joints, in order.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = LinkJointRef<'a>> + use<'a> {
        let owner = *self;
        (0..self.tree().joints().len()).map(move |index| LinkJointRef { owner, index })
    }

    /// The joint with this name.
    ///
    /// # Errors
    /// If there is none.
    pub fn joint(&self, name: &str) -> Result<LinkJointRef<'a>, Error> {
        let index = self.tree().joint_index(name).ok_or_else(|| Error::no_such_part("joint", name))?;
        Ok(LinkJointRef { owner: *self, index })
    }
}

/// A joint of an articulation, to read.
#[derive(Clone, Copy, Debug)]
pub struct LinkJointRef<'a> {
    owner: ArticulationRef<'a>,
    pub(super) index: usize,
}

impl<'a> LinkJointRef<'a> {
    /// Its name, kind, limits and so on.
    pub fn description(&self) -> &'a LinkJoint {
        self.owner.tree().joint(self.index)
    }

    /// The body of the link that it moves.
    pub fn link(&self) -> BodyId {
        let link = self.owner.tree().joints()[self.index].link();
        self.owner.world.bodies.handles().handle(self.owner.inner().links[link].body)
    }

    /// Its part of a list of positions.
    pub fn position_range(&self) -> Range<usize> {
        self.owner.tree().joints()[self.index].positions()
    }

    /// Its part of a list of velocities or forces.
    pub fn velocity_range(&self) -> Range<usize> {
        self.owner.tree().joints()[self.index].velocities()
    }

    /// Its position: one number for a hinge or a slide.
    pub fn positions(&self) -> &'a [f64] {
        &self.owner.positions()[self.position_range()]
    }

    /// Its velocity, likewise.
    pub fn velocities(&self) -> &'a [f64] {
        &self.owner.velocities()[self.velocity_range()]
    }

    /// What drives it, if it is a hinge or a slide.
    pub fn drive(&self) -> Option<Drive> {
        let (command, degree) = (self.owner.command(), self.velocity_range().start);
        (self.velocity_range().len() == 1).then(|| Drive {
            position: command.position_targets[self.position_range().start],
            velocity: command.velocity_targets[degree],
            force: command.forces[degree],
            stiffness: command.stiffness[degree],
            damping: command.damping[degree],
            max_force: Some(command.max_forces[degree]),
        })
    }

    /// Its [efforts](ArticulationRef::efforts), likewise.
    pub fn efforts(&self) -> &'a [f64] {
        &self.owner.efforts()[self.velocity_range()]
    }
}
