//! A joint as it lasts from step to step. Its parts are 32-byte rows: **the order of their fields is part of the
//! contract** with the kernels.

use bytemuck::{Pod, Zeroable};
use carom_core::{Placement, Velocity};
use carom_math::{Pose, Real, Vec3};
use carom_simd::{LANES, baseline, prefetch};

use super::layout::{Ends, Layout};
use super::{AXES, AxisSettings, CONE, Drive, LINEAR_AXES, LOCKABLE, TWIST};

// The flags that follow the six bits of the locked axes.
/// All three linear axes are locked.
pub(super) const PINNED: u32 = 1 << 6;
/// The x axis is the distance between the anchors.
pub(super) const RADIAL: u32 = 1 << 7;
/// The twist counts whole turns.
pub(super) const WINDS: u32 = 1 << 8;
const LINEAR: u32 = 0b111;
const SWING: u32 = 0b11 << 4;

/// Stands for no limit and for no give. Products of it with a step's numbers may be infinite, but never NaN.
const BOUNDLESS: Real = 1e24;
/// A motor that aims for less than this speed, in m/s or rad/s, has arrived, and lets its bodies sleep.
const ARRIVED: Real = 1e-3;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Bounds {
    limits: [Real; 2],
    /// For the cone, one over its half angles.
    inverse_cone: [Real; 2],
    /// 1 if the axis has a fitting, otherwise 0.
    pub(super) present: Real,
    padding: [Real; 3],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Efforts {
    /// Of the limits, the spring and the motor, in the last substep. The next step starts from these.
    pub(super) forces: [Real; 3],
    pub(super) mean_motor_force: Real,
    /// The speed that the motor aimed for in the last substep.
    pub(super) motor_aim: Real,
    padding: [Real; 3],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Fitted {
    pub(super) bounds: Bounds,
    pub(super) drives: [Drive; 2],
    pub(super) efforts: Efforts,
}

impl Fitted {
    pub(super) const ABSENT: Self = bytemuck::zeroed();
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Memory {
    /// Along the locked axes, in the last substep. The next step starts from these.
    pub(super) forces: [Real; LOCKABLE],
    /// The twist within half a turn of zero, and how many whole turns there have been besides.
    pub(super) winding: [Real; 2],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Wrench {
    pub(super) force: Vec3,
    pub(super) torque: Vec3,
    padding: [Real; 2],
}

/// Holds a frame of its first body to a frame of its second.
///
/// Its axes are numbered: 0 to 2 along the second frame's x, y and z, 3 the twist about x, and 4 and 5 the swing about y
/// and z. Positions are in metres and radians, and forces in newtons and N·m.
#[derive(Clone, Debug)]
pub struct Joint {
    pub(super) frames: [Placement; 2],
    pub(super) memory: Memory,
    pub(super) wrench: Wrench,
    pub(super) fittings: Option<Box<[Fitted; AXES]>>,
    pub(super) bodies: [u32; 2],
    pub(super) flags: u32,
    pub(super) break_at: [Real; 2],
}

impl Joint {
    /// A joint with nothing locked, between frames that are given in the bodies' placements.
    pub fn new(bodies: [u32; 2], frames: [Pose; 2]) -> Self {
        let (frames, memory, wrench) = (frames.map(Placement::from), Memory::zeroed(), Wrench::zeroed());
        Self { frames, memory, wrench, fittings: None, bodies, flags: 0, break_at: [Real::INFINITY; 2] }
    }

    /// The bodies' indices.
    pub fn bodies(&self) -> [u32; 2] {
        self.bodies
    }

    /// Moves the frames within the bodies' placements.
    pub fn set_frames(&mut self, frames: [Pose; 2]) {
        self.frames = frames.map(Placement::from);
    }

    /// Locks the axes whose bits are set, and fits others. If `radial`, axis 0 is the distance between the frames.
    /// `cone` is the greatest swing about y and about z.
    pub fn set_axes(
        &mut self,
        locked: u8,
        radial: bool,
        fittings: [Option<AxisSettings>; LOCKABLE],
        cone: Option<[Real; 2]>,
    ) {
        let (locked, old_flags) = (u32::from(locked), self.flags);
        // Only near an axle does a whole turn mean anything.
        let winds = locked >> TWIST & 1 == 0 && (locked & SWING == SWING || fittings[TWIST].is_some());
        let flag = |holds: bool, flag: u32| if holds { flag } else { 0 };
        self.flags = locked | flag(locked & LINEAR == LINEAR, PINNED) | flag(radial, RADIAL) | flag(winds, WINDS);
        if self.flags != old_flags {
            self.memory.forces = [0.0; LOCKABLE];
        }
        if !winds {
            self.memory.winding = [0.0; 2];
        }
        if cone.is_none() && fittings.iter().all(Option::is_none) {
            self.fittings = None;
            return;
        }
        let all = self.fittings.get_or_insert_with(|| Box::new([Fitted::ABSENT; AXES]));
        let of_cone =
            cone.map(|_| AxisSettings { limits: Some([-BOUNDLESS, 0.0]), spring: Drive::none(), motor: Drive::none() });
        for (fitted, fitting) in all.iter_mut().zip(fittings.into_iter().chain([of_cone])) {
            *fitted = fitting.map_or(Fitted::ABSENT, |AxisSettings { limits, spring, motor }| Fitted {
                bounds: Bounds { limits: limits.unwrap_or([-BOUNDLESS, BOUNDLESS]), present: 1.0, ..Bounds::zeroed() },
                drives: [spring, motor],
                efforts: fitted.efforts,
            });
        }
        all[CONE].bounds.inverse_cone = cone.map_or([0.0; 2], |angles| angles.map(Real::recip));
    }

    /// Sets the force and the torque above which it [is broken](crate::Solver::broken_joints). Either may be infinite.
    pub fn set_break_thresholds(&mut self, force: Real, torque: Real) {
        self.break_at = [force, torque];
    }

    /// Those two thresholds.
    pub fn break_thresholds(&self) -> [Real; 2] {
        self.break_at
    }

    /// Has the next step start from no load, as it must after a body has jumped.
    #[doc(hidden)]
    pub fn reset_warm_start(&mut self) {
        (self.memory.forces, self.wrench) = ([0.0; LOCKABLE], Wrench::zeroed());
        self.fittings.iter_mut().flat_map(|all| &mut **all).for_each(|fitted| fitted.efforts = Efforts::zeroed());
        if !self.memory.winding.iter().all(|part| part.is_finite()) {
            self.memory.winding = [0.0; 2];
        }
    }

    /// The mean force on the first body over the last step in which it was awake, in the world frame.
    pub fn force(&self) -> Vec3 {
        self.wrench.force
    }

    /// Likewise the torque about the origin of that body's frame.
    pub fn torque(&self) -> Vec3 {
        self.wrench.torque
    }

    /// Likewise the force of one axis's motor.
    pub fn motor_force(&self, axis: usize) -> Real {
        self.fittings.as_ref().map_or(0.0, |all| all[axis].efforts.mean_motor_force)
    }

    /// The position and the velocity along one axis.
    pub fn measure(&self, axis: usize, placements: &[Placement], velocities: &[Velocity]) -> [Real; 2] {
        let simd = baseline();
        let mut ends = Ends::gather(simd, &[self; LANES], placements);
        // A pinned joint's linear rows lie along the world's axes, but it is read along its own.
        ends.flags = ends.flags.constant(Real::from_bits(self.flags & !PINNED));
        let layout = Layout::new::<LOCKABLE>(&ends, ends.recall_winding(&[self; LANES]));
        let (along, [first, second]) =
            (layout.directions[axis].store().get(0), self.bodies.map(|body| velocities[body as usize]));
        let [near, far] = layout.arms.map(|arm| arm.store().get(0));
        let sliding = first.linear + first.angular.cross(&near) - second.linear - second.angular.cross(&far);
        [
            layout.positions[axis].store().0[0],
            along.dot(&if axis < LINEAR_AXES { sliding } else { first.angular - second.angular }),
        ]
    }

    /// Asks the cache for what a step reads first.
    #[inline(always)]
    pub(super) fn prefetch(&self) {
        self.frames.iter().for_each(prefetch);
        prefetch(&self.memory);
        prefetch(&self.bodies);
    }

    /// Whether it only holds two points together.
    pub(super) fn is_ball(&self) -> bool {
        self.flags == LINEAR | PINNED && self.fittings.is_none()
    }

    pub(super) fn may_break(&self) -> bool {
        self.break_at.iter().any(|threshold| threshold.is_finite())
    }

    pub(crate) fn is_overloaded(&self) -> bool {
        let size = |vector: Vec3| vector.cast::<f64>().norm() as Real;
        size(self.force()) > self.break_at[0] || size(self.torque()) > self.break_at[1]
    }

    /// Whether a motor is trying to move it. One with gains may stay short of its position for good.
    pub(crate) fn is_driving(&self) -> bool {
        self.fittings.iter().flat_map(|all| &**all).any(|Fitted { drives: [_, motor], efforts, .. }| {
            let on_its_way =
                (motor.servo > 0.0 || motor.max_speed <= efforts.motor_aim.abs()) && efforts.motor_aim.abs() > ARRIVED;
            motor.max_force > 0.0 && (motor.velocity != 0.0 || on_its_way)
        })
    }
}
