//! A joint as it lasts from step to step. Its parts are 32-byte rows: **the order of their fields is part of the
//! contract** with the kernels.

use bytemuck::{Pod, Zeroable};
use carom_core::Placement;
use carom_math::{Real, Vec3};
use carom_simd::prefetch;

use super::drive::{AxisSettings, Drive};
use super::{AXES, CONE, LOCKABLE, TWIST};
use crate::tuning::{MOTOR_ARRIVED_DISTANCE, MOTOR_ARRIVED_SPEED};

// The flags that follow the six bits of the locked axes.
/// All three linear axes are locked.
pub(crate) const PINNED: u32 = 1 << 6;
/// The x axis is the distance between the anchors.
pub(crate) const RADIAL: u32 = 1 << 7;
/// The twist counts whole turns.
pub(crate) const COUNTS_TURNS: u32 = 1 << 8;
const LINEAR: u32 = 0b111;
const SWING: u32 = 0b11 << 4;

/// Stands for no limit. Products of it with a step's numbers may be infinite, but never NaN.
pub(crate) const UNBOUNDED: Real = 1e24;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AxisLimits {
    pub(crate) limits: [Real; 2],
    /// For the cone, one over its half angles.
    pub(crate) inverse_cone: [Real; 2],
    /// 1 if the axis has limits, a spring or a motor, otherwise 0.
    pub(crate) present: Real,
    padding: [Real; 3],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AxisForces {
    /// Of the limits, the spring and the motor, in the last substep. The next step starts from these.
    pub(crate) forces: [Real; 3],
    pub(crate) mean_motor_force: Real,
    /// The motor's target speed in the last substep.
    pub(crate) motor_target_speed: Real,
    padding: [Real; 3],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AxisState {
    pub(crate) bounds: AxisLimits,
    pub(crate) drives: [Drive; 2],
    pub(crate) last_forces: AxisForces,
}

impl AxisState {
    pub(crate) const ABSENT: Self = bytemuck::zeroed();
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct WarmStart {
    /// Along the locked axes, in the last substep. The next step starts from these.
    pub(crate) forces: [Real; LOCKABLE],
    /// The twist within half a turn of zero, and how many whole turns there have been besides.
    pub(crate) winding: [Real; 2],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Wrench {
    pub(crate) force: Vec3,
    pub(crate) torque: Vec3,
    padding: [Real; 2],
}

/// Holds a frame of its first body to a frame of its second.
///
/// Its axes are numbered: 0 to 2 along the second frame's x, y and z, 3 the twist about x, and 4 and 5 the swing about
/// y and z. Positions are in metres and radians, and forces in newtons and N·m.
#[derive(Clone, Debug)]
pub struct Joint {
    pub(crate) frames: [Placement; 2],
    pub(crate) warm_start: WarmStart,
    pub(crate) wrench: Wrench,
    pub(crate) axes: Option<Box<[AxisState; AXES]>>,
    pub(crate) bodies: [u32; 2],
    pub(crate) flags: u32,
    pub(crate) break_at: [Real; 2],
    /// The end, if any, that is on a static body and far from its origin.
    pub(crate) far_end: Option<u8>,
}

impl Joint {
    /// A joint with nothing locked, between frames that are given in the bodies' placements.
    pub fn new(bodies: [u32; 2], frames: [Placement; 2]) -> Self {
        let (warm_start, wrench) = (WarmStart::zeroed(), Wrench::zeroed());
        Self { frames, warm_start, wrench, axes: None, bodies, flags: 0, break_at: [Real::INFINITY; 2], far_end: None }
    }

    /// The bodies' indices.
    pub fn bodies(&self) -> [u32; 2] {
        self.bodies
    }

    /// Moves the frames within the bodies' placements.
    pub fn set_frames(&mut self, frames: [Placement; 2]) {
        self.frames = frames;
    }

    /// Locks the axes whose bits are set, and configures others. If `radial`, axis 0 is the distance between the
    /// frames. `cone` is the greatest swing about y and about z.
    pub fn set_axes(
        &mut self,
        locked: u8,
        radial: bool,
        axes: [Option<AxisSettings>; LOCKABLE],
        cone: Option<[Real; 2]>,
    ) {
        let (locked, old_flags) = (u32::from(locked), self.flags);
        // Only near an axle does a whole turn mean anything.
        let counts_turns = locked >> TWIST & 1 == 0 && (locked & SWING == SWING || axes[TWIST].is_some());
        let flag = |holds: bool, flag: u32| if holds { flag } else { 0 };
        self.flags =
            locked | flag(locked & LINEAR == LINEAR, PINNED) | flag(radial, RADIAL) | flag(counts_turns, COUNTS_TURNS);
        if self.flags != old_flags {
            self.warm_start.forces = [0.0; LOCKABLE];
        }
        if !counts_turns {
            self.warm_start.winding = [0.0; 2];
        }
        if cone.is_none() && axes.iter().all(Option::is_none) {
            self.axes = None;
            return;
        }
        let all = self.axes.get_or_insert_with(|| Box::new([AxisState::ABSENT; AXES]));
        let of_cone =
            cone.map(|_| AxisSettings { limits: Some([-UNBOUNDED, 0.0]), spring: Drive::none(), motor: Drive::none() });
        for (configured, axis_row) in all.iter_mut().zip(axes.into_iter().chain([of_cone])) {
            *configured = axis_row.map_or(AxisState::ABSENT, |AxisSettings { limits, spring, motor }| AxisState {
                bounds: AxisLimits {
                    limits: limits.unwrap_or([-UNBOUNDED, UNBOUNDED]),
                    present: 1.0,
                    ..AxisLimits::zeroed()
                },
                drives: [spring, motor],
                last_forces: configured.last_forces,
            });
        }
        all[CONE].bounds.inverse_cone = cone.map_or([0.0; 2], |angles| angles.map(Real::recip));
    }

    /// Sets the force and the torque above which it [is broken](crate::Solver::broken_joints). Either may be infinite.
    pub fn set_break_thresholds(&mut self, force: Real, torque: Real) {
        self.break_at = [force, torque];
    }

    /// The force and the torque above which it breaks.
    pub fn break_thresholds(&self) -> [Real; 2] {
        self.break_at
    }

    /// Has the next step start from no load, as it must after a body has jumped.
    #[doc(hidden)]
    pub fn reset_warm_start(&mut self) {
        (self.warm_start.forces, self.wrench) = ([0.0; LOCKABLE], Wrench::zeroed());
        self.axes
            .iter_mut()
            .flat_map(|all| &mut **all)
            .for_each(|configured| configured.last_forces = AxisForces::zeroed());
        if !self.warm_start.winding.iter().all(|part| part.is_finite()) {
            self.warm_start.winding = [0.0; 2];
        }
    }

    /// The mean force on the first body over the last step in which it was awake, in the world frame.
    pub fn force(&self) -> Vec3 {
        self.wrench.force
    }

    /// The mean torque on the first body over that step, about the origin of the joint's frame on it.
    pub fn torque(&self) -> Vec3 {
        self.wrench.torque
    }

    /// The mean force of one axis's motor over the last step in which the joint was awake.
    pub fn motor_force(&self, axis: usize) -> Real {
        self.axes.as_ref().map_or(0.0, |all| all[axis].last_forces.mean_motor_force)
    }

    /// Prefetches what a step reads first.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        self.frames.iter().for_each(prefetch);
        prefetch(&self.warm_start);
        prefetch(&self.bodies);
    }

    /// Whether it only holds two points together.
    pub(crate) fn is_ball(&self) -> bool {
        self.flags == LINEAR | PINNED && self.axes.is_none()
    }

    /// Whether it has a spring or a motor.
    pub(crate) fn is_driven(&self) -> bool {
        self.axes.iter().flat_map(|all| &**all).flat_map(|axis| &axis.drives).any(Drive::acts)
    }

    pub(crate) fn may_break(&self) -> bool {
        self.break_at.iter().any(|threshold| threshold.is_finite())
    }

    pub(crate) fn is_overloaded(&self) -> bool {
        let size = |vector: Vec3| vector.cast::<f64>().norm() as Real;
        size(self.force()) > self.break_at[0] || size(self.torque()) > self.break_at[1]
    }

    /// Whether a motor is trying to move it. One with gains may stay short of its position for good.
    pub(crate) fn is_driving(&self) -> bool {
        self.axes.iter().flat_map(|all| &**all).any(|AxisState { drives: [_, motor], last_forces, .. }| {
            let speed = last_forces.motor_target_speed.abs();
            let is_at_full_speed = (motor.servo > 0.0 || motor.max_speed <= speed) && speed > MOTOR_ARRIVED_SPEED;
            // While its damper takes up most of its spring's pull, it is moving, and no load has stopped it.
            let pull = motor.damping * speed;
            let is_closing_in = motor.stiffness > 0.0
                && pull > motor.stiffness * MOTOR_ARRIVED_DISTANCE
                && last_forces.mean_motor_force.abs() < 0.5 * carom_math::min(pull, motor.max_force);
            motor.max_force > 0.0 && (motor.velocity != 0.0 || is_at_full_speed || is_closing_in)
        })
    }
}
