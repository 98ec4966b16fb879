//! Adding, breaking and removing joints, and keeping the solver's and the filter's view of them in line with their
//! bodies.

use carom_core::{BodyKind, Handle, JointId, Placement, Tag};
use carom_events::{JointEnding, JointEvent};
use carom_math::Real;

use super::description::Joint;
use super::kind::JointKind;
use super::store::{JointRecord, checked_break_thresholds};
use crate::error::Error;
use crate::world::World;

impl World {
    /// Adds a joint, and wakes its bodies. It acts while at least one of them is dynamic.
    ///
    /// # Errors
    /// If a body is not in this world, both are the same, a value is out of range, or its kind lacks an axis.
    pub fn add_joint(&mut self, joint: Joint) -> Result<JointId, Error> {
        self.ensure_not_poisoned()?;
        self.create_joint(joint)
    }

    /// Removes a joint, and wakes its bodies. It gives no event.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), Error> {
        self.ensure_not_poisoned()?;
        self.destroy_joint(self.joint_index(id)?);
        Ok(())
    }

    /// Does the work of [`add_joint`](Self::add_joint), and may be called within a step.
    pub(crate) fn create_joint(&mut self, joint: Joint) -> Result<JointId, Error> {
        let bodies = [self.body_index(joint.bodies[0])?, self.body_index(joint.bodies[1])?];
        if bodies[0] == bodies[1] {
            return Err(Error::JoinedToItself(joint.bodies[0]));
        }
        let poses = bodies.map(|body| self.bodies.frame(body));
        let (frames, mut axes) = (joint.frames(poses)?, joint.axes);
        if axes.kind == JointKind::Distance {
            axes.length = poses[1].then_precise(&frames[1]).offset_from(&poses[0].then_precise(&frames[0])).norm();
        }
        let record = JointRecord {
            bodies: joint.bodies,
            frames,
            axes,
            collide: joint.collide,
            enabled: true,
            user_data: joint.user_data,
        };
        let constraint = self.make_constraint(&record, joint.break_thresholds)?;
        let id = self.joints.slots.insert();
        self.put_joint(id.index(), record, constraint);
        self.wake_joint_bodies(id.index());
        self.solver.note_jump(id.index(), &self.bodies.table.placements, &self.bodies.solver_masses);
        Ok(id)
    }

    /// Does the work of [`remove_joint`](Self::remove_joint), and may be called within a step.
    pub(crate) fn destroy_joint(&mut self, joint: u32) {
        self.wake_joint_bodies(joint);
        let bodies = self.solver.remove_joint(joint).bodies();
        if self.joints.records[joint as usize].stops_collision() {
            self.edit_bodies().set_jointed(bodies, false);
        }
        self.joints.slots.remove(joint);
    }

    /// The solver's form of a joint, if its values are in range.
    pub(crate) fn make_constraint(
        &self,
        record: &JointRecord,
        break_thresholds: [Option<Real>; 2],
    ) -> Result<carom_solver::Joint, Error> {
        let (axes, [force, torque]) = (record.axes.checked()?, checked_break_thresholds(break_thresholds)?);
        let mut constraint =
            carom_solver::Joint::new([1, 0].map(|side| record.bodies[side].index()), self.solver_frames(record));
        axes.apply_to(&mut constraint);
        constraint.set_break_thresholds(force, torque);
        Ok(constraint)
    }

    /// Stores a joint at a live index. It wakes nothing.
    pub(crate) fn put_joint(&mut self, index: u32, record: JointRecord, constraint: carom_solver::Joint) {
        if record.stops_collision() {
            self.edit_bodies().set_jointed(record.bodies.map(Handle::index), true);
        }
        let records = &mut self.joints.records;
        records.resize(records.len().max(index as usize + 1), record.clone());
        records[index as usize] = record;
        self.insert_constraint(index, constraint);
    }

    /// A body's joints, in rising order. The solver's own order is not saved, so nothing may depend on it.
    pub(crate) fn joints_of(&self, body: u32) -> Vec<u32> {
        let mut joints: Vec<_> = self.solver.joints_of(body).collect();
        joints.sort_unstable();
        joints
    }

    /// Removes the joints of a body that is about to be removed. The next step reports them.
    pub(crate) fn remove_joints_of(&mut self, body: u32) {
        for joint in self.joints_of(body) {
            let event = self.end_joint(joint, JointEnding::BodyRemoved);
            self.joints.removal_events.push(event);
        }
    }

    /// At the end of a step, breaks the joints that it overloaded. Their events follow those of the joints that were
    /// removed with a body before the step.
    pub(crate) fn break_overloaded_joints(&mut self) {
        self.joints.removal_events.sort_unstable_by_key(|event| event.joint().id());
        self.joints.removal_events.drain(..).for_each(|event| self.pipeline.reporter.events_mut().push_joint(event));
        for position in 0..self.solver.broken_joints().len() {
            let event = self.end_joint(self.solver.broken_joints()[position], JointEnding::Broke);
            self.pipeline.reporter.events_mut().push_joint(event);
        }
    }

    /// Gives the solver a body's joints afresh, after the body's kind, its centre of mass or whether it is enabled has changed.
    pub(crate) fn rebuild_joints_of(&mut self, body: u32) {
        self.joints_of(body).into_iter().for_each(|joint| self.rebuild_joint(joint));
    }

    fn rebuild_joint(&mut self, joint: u32) {
        let mut constraint = self.solver.remove_joint(joint);
        constraint.set_frames(self.solver_frames(&self.joints.records[joint as usize]));
        constraint.reset_warm_start();
        self.insert_constraint(joint, constraint);
    }

    /// Edits a joint's frames, or whether it is enabled. If that leaves it open, it is closed with no gain in speed.
    pub(super) fn refit_joint(&mut self, joint: u32, edit: impl FnOnce(&mut JointRecord)) {
        self.wake_joint_bodies(joint);
        self.edit_joint_record(joint, edit);
        self.rebuild_joint(joint);
        self.solver.note_jump(joint, &self.bodies.table.placements, &self.bodies.solver_masses);
    }

    /// Edits a joint's record, and has its bodies' pairs filtered again if they need to be.
    pub(super) fn edit_joint_record(&mut self, joint: u32, edit: impl FnOnce(&mut JointRecord)) {
        let record = &mut self.joints.records[joint as usize];
        let stopped = record.stops_collision();
        edit(record);
        if record.stops_collision() != stopped {
            let bodies = record.bodies.map(Handle::index);
            self.edit_bodies().set_jointed(bodies, !stopped);
        }
    }

    /// Clears the warm start of a body's joints and wakes their bodies, after it has been teleported or set aside.
    pub(crate) fn reset_joints_of(&mut self, body: u32) {
        for joint in self.joints_of(body) {
            self.solver.edit_joint(joint, carom_solver::Joint::reset_warm_start);
            self.wake_joint_bodies(joint);
            self.solver.note_jump(joint, &self.bodies.table.placements, &self.bodies.solver_masses);
        }
    }

    /// A joint's frames relative to its bodies' placements, in the solver's order.
    fn solver_frames(&self, JointRecord { bodies, frames, .. }: &JointRecord) -> [Placement; 2] {
        [1, 0].map(|side| Placement::from(self.bodies.placement_frame(bodies[side].index())).to_local(&frames[side]))
    }

    fn insert_constraint(&mut self, joint: u32, constraint: carom_solver::Joint) {
        let infos = constraint.bodies().map(|body| self.bodies.table.info(body));
        let is_on = self.joints.records[joint as usize].enabled && !infos.iter().any(|body| body.is_disabled);
        // The solver keeps a joint between static bodies, and leaves it alone.
        let kinds = infos.map(|body| if is_on { body.kind } else { BodyKind::Static });
        self.solver.insert_joint(joint, constraint, kinds);
    }

    /// Removes a joint, and returns the event that says so.
    fn end_joint(&mut self, joint: u32, ending: JointEnding) -> JointEvent {
        let (record, constraint) = (&self.joints.records[joint as usize], self.solver.joint(joint));
        let bodies = record.bodies.map(|body| self.bodies.table.info(body.index()).tag);
        let tag = Tag::new(self.joints.slots.handle(joint), record.user_data);
        let event = JointEvent::new(tag, bodies, ending, constraint.force(), constraint.torque());
        self.destroy_joint(joint);
        event
    }
}
