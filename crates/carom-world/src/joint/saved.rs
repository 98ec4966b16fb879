//! Joints as a saved world holds them.

use carom_core::{BodyId, Handle, JointId, SavedPose, SavedSlots, ShapeId, Slots, Stick, check};
use carom_events::JointEvent;
use carom_math::Real;
use carom_solver::JointLoads;
use serde::{Deserialize, Serialize};

use super::axes::Axes;
use super::lifecycle::JointRecord;
use super::pins::Pin;
use crate::saved::load_slots;
use crate::{Error, Freedom, JointAxis, JointKind, World};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedJoints {
    slots: SavedSlots,
    /// One for each live handle.
    joints: Vec<SavedJoint>,
    orphaned: Vec<JointEvent>,
    pins: Vec<([ShapeId; 2], JointId, Stick)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedJoint {
    kind: JointKind,
    bodies: [BodyId; 2],
    frames: [SavedPose; 2],
    freedoms: Vec<(JointAxis, Freedom)>,
    cone: Option<[Real; 2]>,
    length: Real,
    break_at: [Option<Real>; 2],
    collide: bool,
    user_data: u64,
    loads: JointLoads,
}

impl World {
    pub(crate) fn save_joints(&self) -> SavedJoints {
        let joint = |id: JointId| {
            let (record, solved) = (&self.joints.records[id.index() as usize], self.solver.joint(id.index()));
            SavedJoint {
                kind: record.axes.kind,
                bodies: record.bodies,
                frames: record.frames.map(Into::into),
                freedoms: record.axes.freedoms.to_vec(),
                cone: record.axes.cone,
                length: record.axes.length,
                break_at: solved.break_thresholds().map(|threshold| threshold.is_finite().then_some(threshold)),
                collide: record.collide,
                user_data: record.user_data,
                loads: solved.loads(),
            }
        };
        SavedJoints {
            slots: self.joints.slots.save(),
            joints: self.joints.slots.iter().map(joint).collect(),
            orphaned: self.joints.orphaned.clone(),
            pins: self.pins.all.iter().map(|pin| (pin.shapes, pin.joint, pin.stick)).collect(),
        }
    }

    /// It wakes nothing.
    pub(crate) fn load_joints(&mut self, saved: &SavedJoints) -> Result<(), Error> {
        let slots: Slots<JointId> = load_slots(&saved.slots, saved.joints.len())?;
        for (id, joint) in slots.iter().zip(&saved.joints) {
            if self.body_index(joint.bodies[0])? == self.body_index(joint.bodies[1])? {
                return Err(Error::JoinedToItself(joint.bodies[0]));
            }
            let mut axes = Axes::new(joint.kind);
            (axes.cone, axes.length) = (joint.cone, check::non_negative("a joint's length", joint.length)?);
            joint.freedoms.iter().for_each(|&(axis, freedom)| axes.set(axis, Some(freedom)));
            let frames = [joint.frames[0].checked()?, joint.frames[1].checked()?];
            let record =
                JointRecord { bodies: joint.bodies, frames, axes, collide: joint.collide, user_data: joint.user_data };
            let mut solved = self.solver_joint(&record, joint.break_at)?;
            solved.set_loads(&joint.loads)?;
            self.put_joint(id.index(), record, solved);
        }
        (self.joints.slots, self.joints.orphaned) = (slots, saved.orphaned.clone());
        check::that(saved.pins.is_sorted_by(|a, b| a.0 < b.0), "the pins are out of order")?;
        self.pins.all = saved.pins.iter().map(|&(shapes, joint, stick)| Pin { shapes, joint, stick }).collect();
        Ok(())
    }
}
