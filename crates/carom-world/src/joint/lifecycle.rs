//! Adding and ending joints, and keeping the solver's and the pipeline's view of them in step with their bodies.

use carom_core::{BodyId, Handle, JointId, Slots, Tag, check};
use carom_events::{JointEnding, JointEvent};
use carom_math::{Pose, Real};

use super::axes::Axes;
use crate::{Error, Joint, JointKind, World};

/// What the world keeps of a joint, beside the solver's.
#[derive(Clone, Debug)]
pub(super) struct JointRecord {
    pub(super) bodies: [BodyId; 2],
    /// In the bodies' own frames.
    pub(super) frames: [Pose; 2],
    pub(super) axes: Axes,
    pub(super) collide: bool,
    pub(super) user_data: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Joints {
    pub(crate) slots: Slots<JointId>,
    pub(super) records: Vec<JointRecord>,
    /// For the next step to report.
    pub(super) orphaned: Vec<JointEvent>,
}

carom_core::clone_reusing_memory!(Joints { slots, records, orphaned });

pub(super) fn checked_thresholds([force, torque]: [Option<Real>; 2]) -> Result<[Real; 2], Error> {
    let checked =
        |what, value: Option<Real>| value.map_or(Ok(Real::INFINITY), |value| check::non_negative(what, value));
    Ok([checked("a break force", force)?, checked("a break torque", torque)?])
}

impl World {
    /// Adds a joint, and wakes its bodies. It acts while at least one of them is dynamic.
    ///
    /// # Errors
    /// If a body is not in this world, both are the same, a value is out of range, or its kind lacks an axis.
    pub fn add_joint(&mut self, joint: Joint) -> Result<JointId, Error> {
        self.check_whole()?;
        let bodies = [self.body_index(joint.bodies[0])?, self.body_index(joint.bodies[1])?];
        if bodies[0] == bodies[1] {
            return Err(Error::JoinedToItself(joint.bodies[0]));
        }
        let poses = bodies.map(|body| self.bodies.pose(body));
        let (frames, mut axes) = (joint.frames(poses)?, joint.axes);
        if axes.kind == JointKind::Distance {
            axes.length =
                ((poses[1] * frames[1]).translation.vector - (poses[0] * frames[0]).translation.vector).norm();
        }
        let record =
            JointRecord { bodies: joint.bodies, frames, axes, collide: joint.collide, user_data: joint.user_data };
        let solved = self.solver_joint(&record, joint.break_at)?;
        let id = self.joints.slots.insert();
        self.put_joint(id.index(), record, solved);
        self.wake_ends(id.index());
        Ok(id)
    }

    /// Removes a joint, and wakes its bodies. It gives no event.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), Error> {
        self.check_whole()?;
        self.drop_joint(self.joint_index(id)?);
        Ok(())
    }

    /// What the solver is to be given for a joint, if its values are in range.
    pub(super) fn solver_joint(
        &self,
        record: &JointRecord,
        break_at: [Option<Real>; 2],
    ) -> Result<carom_solver::Joint, Error> {
        let (fittings, [force, torque]) = (record.axes.checked()?, checked_thresholds(break_at)?);
        let mut solved =
            carom_solver::Joint::new([1, 0].map(|side| record.bodies[side].index()), self.placed_frames(record));
        fittings.fit(&mut solved);
        solved.set_break_thresholds(force, torque);
        Ok(solved)
    }

    pub(super) fn put_joint(&mut self, index: u32, record: JointRecord, solved: carom_solver::Joint) {
        if !record.collide {
            self.pipeline.set_jointed(record.bodies.map(Handle::index), true);
        }
        self.give_to_solver(index, solved);
        let records = &mut self.joints.records;
        records.resize(records.len().max(index as usize + 1), record.clone());
        records[index as usize] = record;
    }

    pub(crate) fn joint_index(&self, id: JointId) -> Result<u32, Error> {
        self.joints.slots.index_of(id).ok_or(Error::NoSuchJoint(id))
    }

    /// In rising order. The solver's own order is not saved, so nothing may depend on it.
    pub(crate) fn joints_of(&self, body: u32) -> Vec<u32> {
        let mut joints: Vec<_> = self.solver.joints_of(body).collect();
        joints.sort_unstable();
        joints
    }

    /// Removes the joints of a body that is about to go.
    pub(crate) fn orphan_joints(&mut self, body: u32) {
        for joint in self.joints_of(body) {
            let event = self.end_joint(joint, JointEnding::BodyRemoved);
            self.joints.orphaned.push(event);
        }
    }

    /// At the end of a step, reports the joints that went before it, and breaks those that it overloaded.
    pub(crate) fn report_joints(&mut self) {
        self.joints.orphaned.sort_unstable_by_key(|event| event.joint().id());
        self.joints.orphaned.drain(..).for_each(|event| self.pipeline.events_mut().push_joint(event));
        for place in 0..self.solver.broken_joints().len() {
            let event = self.end_joint(self.solver.broken_joints()[place], JointEnding::Broke);
            self.pipeline.events_mut().push_joint(event);
        }
    }

    /// After a body's kind or its centre of mass has changed.
    pub(crate) fn rehang_joints(&mut self, body: u32) {
        for joint in self.joints_of(body) {
            let mut solved = self.solver.remove_joint(joint);
            solved.set_frames(self.placed_frames(&self.joints.records[joint as usize]));
            solved.reset_warm_start();
            self.give_to_solver(joint, solved);
        }
    }

    /// After a body has jumped.
    pub(crate) fn unload_joints(&mut self, body: u32) {
        for joint in self.joints_of(body) {
            self.solver.edit_joint(joint, carom_solver::Joint::reset_warm_start);
            self.wake_ends(joint);
        }
    }

    /// Wakes the dynamic bodies that hang on a body.
    pub(crate) fn wake_hangers(&mut self, body: u32) {
        for joint in self.joints_of(body) {
            self.wake_ends(joint);
        }
    }

    /// Wakes those of a joint's bodies that are dynamic.
    pub(super) fn wake_ends(&mut self, joint: u32) {
        for body in self.joints.records[joint as usize].bodies {
            self.wake_if_dynamic(body.index());
        }
    }

    fn placed_frames(&self, JointRecord { bodies, frames, .. }: &JointRecord) -> [Pose; 2] {
        [1, 0].map(|side| self.bodies.records[bodies[side].index() as usize].anchor().inv_mul(&frames[side]))
    }

    fn give_to_solver(&mut self, joint: u32, solved: carom_solver::Joint) {
        let kinds = solved.bodies().map(|body| self.bodies.records[body as usize].kind);
        self.solver.insert_joint(joint, solved, kinds);
    }

    fn end_joint(&mut self, joint: u32, ending: JointEnding) -> JointEvent {
        let (record, solved) = (&self.joints.records[joint as usize], self.solver.joint(joint));
        let bodies = record.bodies.map(|body| Tag::new(body, self.pipeline.body_user_data(body.index())));
        let tag = Tag::new(self.joints.slots.handle(joint), record.user_data);
        let event = JointEvent::new(tag, bodies, ending, solved.force(), solved.torque());
        self.drop_joint(joint);
        event
    }

    fn drop_joint(&mut self, joint: u32) {
        self.wake_ends(joint);
        let bodies = self.solver.remove_joint(joint).bodies();
        if !self.joints.records[joint as usize].collide {
            self.pipeline.set_jointed(bodies, false);
        }
        self.joints.slots.remove(joint);
    }
}
