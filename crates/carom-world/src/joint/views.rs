//! Reading and editing a joint.

use carom_core::Placement;
use carom_core::{BodyId, BodyKind, Handle, JointId, check};
use carom_math::{Pose, PreciseVec3, Real, Vec3};

use super::axes::JointAxes;
use super::freedom::{Freedom, Motor, Spring};
use super::kind::{JointAxis, JointKind};
use super::store::{JointRecord, checked_break_thresholds};
use crate::error::Error;
use crate::world::World;

/// In newtons or N·m. No sum of such forces, or of their moments, can overflow in practice.
const MAX_JOINT_FORCE: Real = 1e15;

impl World {
    /// A joint, to read.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn joint(&self, id: JointId) -> Result<JointRef<'_>, Error> {
        Ok(JointRef::new(self, self.joint_index(id)?))
    }

    /// A joint, to edit.
    ///
    /// # Errors
    /// If it is not in this world.
    pub fn joint_mut(&mut self, id: JointId) -> Result<JointMut<'_>, Error> {
        self.ensure_not_poisoned()?;
        Ok(JointMut::new(self.joint_index(id)?, self))
    }

    /// Every joint, in an order that depends only on the additions and removals so far.
    pub fn joints(&self) -> impl Iterator<Item = JointRef<'_>> {
        self.joints.slots.iter().map(|id| JointRef::new(self, id.index()))
    }
}

/// A joint of a world, to read.
///
/// Its loads are means over the last step in which it was awake. Positions and velocities are as the bodies are now.
#[derive(Clone, Copy, Debug)]
pub struct JointRef<'a> {
    world: &'a World,
    index: u32,
}

impl<'a> JointRef<'a> {
    pub(crate) fn new(world: &'a World, index: u32) -> Self {
        Self { world, index }
    }

    fn record(&self) -> &'a JointRecord {
        &self.world.joints.records[self.index as usize]
    }

    fn constraint(&self) -> &'a carom_solver::Joint {
        self.world.solver.joint(self.index)
    }

    fn measure(&self, axis: JointAxis) -> [Real; 2] {
        self.constraint().measure(
            axis as usize,
            &self.world.bodies.table.placements,
            &self.world.bodies.table.velocities,
        )
    }

    /// Its handle.
    pub fn id(&self) -> JointId {
        self.world.joints.slots.handle(self.index)
    }

    /// Which motions it allows.
    pub fn kind(&self) -> JointKind {
        self.record().axes.kind
    }

    /// The half angles of its [cone](crate::Joint::cone) about y and z, if it has one.
    pub fn cone(&self) -> Option<[Real; 2]> {
        self.record().axes.cone
    }

    /// The force, in newtons, and the torque, in N·m, above which it breaks, where it has such a threshold.
    pub fn break_thresholds(&self) -> [Option<Real>; 2] {
        self.constraint().break_thresholds().map(|threshold| threshold.is_finite().then_some(threshold))
    }

    /// Its bodies, in the order that they were given.
    pub fn bodies(&self) -> [BodyId; 2] {
        self.record().bodies
    }

    /// Its frame on each body, in the world.
    pub fn frames(&self) -> [Pose; 2] {
        self.placements().map(|frame| frame.pose())
    }

    /// Its frame on each body, in that body's own.
    pub fn local_frames(&self) -> [Pose; 2] {
        self.record().frames.map(|frame| frame.pose())
    }

    /// Whether it is [turned on](JointMut::set_enabled).
    pub fn is_enabled(&self) -> bool {
        self.record().enabled
    }

    /// The origins of its frames in the world, in double precision.
    pub fn precise_anchors(&self) -> [PreciseVec3; 2] {
        self.placements().map(|frame| frame.precise_position())
    }

    fn placements(&self) -> [Placement; 2] {
        [0, 1]
            .map(|side| self.world.bodies.frame(self.bodies()[side].index()).then_precise(&self.record().frames[side]))
    }

    /// The force that it puts on its second body, in the world frame, in newtons. The first gets the opposite. Its
    /// limits, springs and motors are part of it.
    pub fn force(&self) -> Vec3 {
        self.constraint().force()
    }

    /// The torque that it puts on its second body, about the origin of its frame on that body, in the world frame, in
    /// N·m.
    pub fn torque(&self) -> Vec3 {
        self.constraint().torque()
    }

    /// The position along its [main axis](JointKind), in metres or radians.
    pub fn position(&self) -> Real {
        self.position_along(self.kind().main_axis())
    }

    /// The rate of that position, in m/s or rad/s.
    pub fn velocity(&self) -> Real {
        self.velocity_along(self.kind().main_axis())
    }

    /// The force, in newtons or N·m, with which the motor of its main axis acts to raise the position.
    pub fn motor_force(&self) -> Real {
        self.motor_force_along(self.kind().main_axis())
    }

    /// The position along any axis. Along a locked one it is the joint's error.
    pub fn position_along(&self, axis: JointAxis) -> Real {
        self.measure(axis)[0]
    }

    /// The velocity along any axis.
    pub fn velocity_along(&self, axis: JointAxis) -> Real {
        self.measure(axis)[1]
    }

    /// The force of the motor of any axis, or 0 if it has none.
    pub fn motor_force_along(&self, axis: JointAxis) -> Real {
        self.constraint().motor_force(axis as usize)
    }

    /// What was last given for an axis, if anything.
    pub fn freedom(&self, axis: JointAxis) -> Option<Freedom> {
        self.record().axes.get(axis)
    }

    /// Whether its bodies collide with each other.
    pub fn collides(&self) -> bool {
        self.record().collide
    }

    /// The number that the user gave it.
    pub fn user_data(&self) -> u64 {
        self.record().user_data
    }
}

/// A joint of a world, to edit.
///
/// An edit that changes how it acts wakes its bodies. Each fails, and changes nothing, if a number is not finite or is
/// out of range, or if the joint's kind lacks the axis.
#[derive(Debug)]
pub struct JointMut<'a> {
    world: &'a mut World,
    index: u32,
}

impl<'a> JointMut<'a> {
    pub(crate) fn new(index: u32, world: &'a mut World) -> Self {
        Self { world, index }
    }

    /// The same joint, to read.
    pub fn get(&self) -> JointRef<'_> {
        JointRef::new(self.world, self.index)
    }

    /// Sets the least and the greatest position along its [main axis](JointKind), or takes them away.
    pub fn set_limits(&mut self, limits: Option<[Real; 2]>) -> Result<(), Error> {
        self.edit_axes(|axes| axes.edit_main(|freedom| Freedom { limits, ..freedom }))
    }

    /// Adds a force along its [main axis](JointKind) throughout the next step, in newtons or N·m. It acts to raise the position,
    /// and both bodies feel it.
    pub fn add_force(&mut self, force: Real) -> Result<(), Error> {
        self.add_force_along(self.get().kind().main_axis(), force)
    }

    /// The same along any axis of its frame on the first body.
    pub fn add_force_along(&mut self, axis: JointAxis, force: Real) -> Result<(), Error> {
        let (joint, force) = (self.get(), check::within("a joint's force", force, -MAX_JOINT_FORCE, MAX_JOINT_FORCE)?);
        let ([first, second], bodies) = (joint.placements(), joint.bodies());
        let mut direction = first.rotation * Vec3::ith(axis as usize % 3, 1.0);
        if joint.kind() == JointKind::Distance && axis == JointAxis::X {
            direction = carom_math::direction(second.offset_from(&first)).map_or(direction, |own| own.0);
        }
        for (body, force) in bodies.into_iter().zip([-force, force]) {
            let mut body = self.world.body_mut(body)?;
            match body.get().kind() {
                BodyKind::Dynamic if axis < JointAxis::Twist => {
                    body.add_force_at_precise(direction * force, second.precise_position())?
                }
                BodyKind::Dynamic => body.add_torque(direction * force)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Gives its main axis a spring, or `None`.
    pub fn set_spring(&mut self, spring: impl Into<Option<Spring>>) -> Result<(), Error> {
        self.edit_axes(|axes| axes.edit_main(|freedom| Freedom { spring: spring.into(), ..freedom }))
    }

    /// Gives its main axis a motor, or `None`.
    pub fn set_motor(&mut self, motor: impl Into<Option<Motor>>) -> Result<(), Error> {
        self.set_motor_along(self.get().kind().main_axis(), motor)
    }

    /// Gives any axis a motor, or `None`. On a six-axis joint, it also frees that axis.
    pub fn set_motor_along(&mut self, axis: JointAxis, motor: impl Into<Option<Motor>>) -> Result<(), Error> {
        self.set_freedom(axis, Freedom { motor: motor.into(), ..self.get().freedom(axis).unwrap_or_default() })
    }

    /// Replaces all that acts along an axis. On a six-axis joint, `None` locks the axis at position 0.
    pub fn set_freedom(&mut self, axis: JointAxis, freedom: impl Into<Option<Freedom>>) -> Result<(), Error> {
        self.edit_axes(|axes| axes.set(axis, freedom.into()))
    }

    /// Sets the half angles of its [cone](crate::Joint::cone) about y and z, or takes the cone away.
    pub fn set_cone(&mut self, half_angles: Option<[Real; 2]>) -> Result<(), Error> {
        self.edit_axes(|axes| axes.cone = half_angles)
    }

    /// Sets the force, in newtons, and the torque, in N·m, above which it breaks. With `None` it does not.
    pub fn set_break_thresholds(&mut self, force: Option<Real>, torque: Option<Real>) -> Result<(), Error> {
        let [force, torque] = checked_break_thresholds([force, torque])?;
        self.world.solver.edit_joint(self.index, |joint| joint.set_break_thresholds(force, torque));
        self.world.wake_joint_bodies(self.index);
        Ok(())
    }

    /// Sets whether its bodies collide with each other. Their pairs are filtered again at the next step.
    pub fn set_collide(&mut self, collide: bool) {
        self.world.edit_joint_record(self.index, |record| record.collide = collide);
    }

    /// Turns it off or on. While it is off it holds nothing, and its bodies collide as if it were not there.
    pub fn set_enabled(&mut self, enabled: bool) {
        if enabled != self.get().is_enabled() {
            self.world.refit_joint(self.index, |record| record.enabled = enabled);
        }
    }

    /// Moves its [frames](JointRef::local_frames) within its bodies. If that opens it, the bodies are drawn together, and gain no speed.
    pub fn set_local_frames(&mut self, on_first: Pose, on_second: Pose) -> Result<(), Error> {
        let (old, new) = (self.record().frames, super::description::checked_frames([on_first, on_second])?);
        // A frame that is given as it was read keeps its precision.
        let frames = [(0, on_first), (1, on_second)]
            .map(|(side, given)| if given == old[side].pose() { old[side] } else { new[side] });
        if frames != old {
            self.world.refit_joint(self.index, |record| record.frames = frames);
        }
        Ok(())
    }

    /// Sets a number that Carom only keeps and reports.
    pub fn set_user_data(&mut self, user_data: u64) {
        self.record().user_data = user_data;
    }

    fn record(&mut self) -> &mut JointRecord {
        &mut self.world.joints.records[self.index as usize]
    }

    fn edit_axes(&mut self, edit: impl FnOnce(&mut JointAxes)) -> Result<(), Error> {
        let mut axes = self.record().axes.clone();
        edit(&mut axes);
        let checked = axes.checked()?;
        // A controller that sets the same target in every step must not keep a robot awake.
        if axes != self.record().axes {
            self.record().axes = axes;
            self.world.solver.edit_joint(self.index, |joint| checked.apply_to(joint));
            self.world.wake_joint_bodies(self.index);
        }
        Ok(())
    }
}
