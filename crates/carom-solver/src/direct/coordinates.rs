//! A joint's coordinates and the directions of its axes, in double precision.
//!
//! These are the formulas of [`crate::joint`], where they are derived. The direct solver needs the change in a coordinate
//! over one substep, which single precision would bury in rounding.

use std::f64::consts::{PI, TAU};

use super::body::Pose;
use super::row::Row;
use super::spatial::{Vector3, Vector6, max};
use crate::joint::data::{COUNTS_TURNS, PINNED, RADIAL};
use crate::joint::{AXES, CONE, LINEAR_AXES, TWIST};
use crate::tuning::{MIN_JOINT_DISTANCE, MIN_SWING_COSINE};

/// What decides a joint's coordinates, beside its bodies' poses.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frames {
    /// In the bodies' frames.
    pub(super) local: [Pose; 2],
    pub(super) flags: u32,
    /// Whether any angular axis is locked or configured, or counts turns.
    pub(super) has_angular_axes: bool,
    /// One over the half angles of the cone, or zero.
    pub(super) inverse_cone: [f64; 2],
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Coordinates {
    /// From each body's origin to where the linear axes act.
    pub(super) arms: [Vector3; 2],
    pub(super) directions: [Vector3; AXES],
    pub(super) positions: [f64; AXES],
    /// The twist within half a turn of zero, and how many whole turns there have been besides.
    pub(super) winding: [f64; 2],
}

impl Coordinates {
    pub(super) fn new(frames: &Frames, poses: [&Pose; 2], winding: [f64; 2]) -> Self {
        let arms = [0, 1].map(|end| poses[end].rotation * frames.local[end].position);
        let gap = (poses[0].position - poses[1].position) + (arms[0] - arms[1]);
        let mut own = Self { arms, ..Self::default() };
        let rotation = |end: usize| poses[end].rotation * frames.local[end].rotation;
        let is_pinned = frames.flags & PINNED != 0;
        let axes = if is_pinned && !frames.has_angular_axes {
            [Vector3::zeros(); 3]
        } else {
            let matrix = rotation(1).to_rotation_matrix().into_inner();
            [0, 1, 2].map(|axis| matrix.column(axis).into())
        };
        for (axis, &along) in axes.iter().enumerate() {
            own.directions[axis] = if is_pinned { Vector3::ith(axis, 1.0) } else { along };
            own.positions[axis] = own.directions[axis].dot(&gap);
        }
        if frames.flags & RADIAL != 0 {
            own.positions[0] = gap.norm();
            if own.positions[0] > MIN_JOINT_DISTANCE.into() {
                own.directions[0] = gap / own.positions[0];
            }
        } else if !is_pinned {
            own.arms[1] += gap;
        }
        if frames.has_angular_axes {
            let relative = rotation(1).inverse() * rotation(0);
            own.add_angles(frames, (relative.imag(), relative.w), axes, winding);
        }
        own
    }

    fn add_angles(
        &mut self,
        frames: &Frames,
        (vector, scalar): (Vector3, f64),
        [x, y, z]: [Vector3; 3],
        winding: [f64; 2],
    ) {
        let (vector, scalar) = if scalar < 0.0 { (-vector, -scalar) } else { (vector, scalar) };
        let cosine = (scalar * scalar + vector.x * vector.x).sqrt();
        let (twist_cosine, twist_sine) = if cosine > 0.0 { (scalar / cosine, vector.x / cosine) } else { (1.0, 0.0) };
        let cosine = max(cosine, MIN_SWING_COSINE.into());
        let swing_y = vector.y * twist_cosine - vector.z * twist_sine;
        let swing_z = vector.z * twist_cosine + vector.y * twist_sine;

        let twist = 4.0 * libm::atan(twist_sine / (twist_cosine + 1.0));
        if frames.flags & COUNTS_TURNS != 0 {
            let passed = f64::from(twist - winding[0] < -PI) - f64::from(twist - winding[0] > PI);
            self.winding = [twist, winding[1] + passed];
        }
        self.positions[TWIST] = twist + self.winding[1] * TAU;

        let sine_squared = swing_y * swing_y + swing_z * swing_z;
        let quarter = sine_squared.sqrt() / (cosine + 1.0);
        let ratio = if quarter > 1e-4 { libm::atan(quarter) / quarter } else { 1.0 - quarter * quarter / 3.0 };
        let stretch = 4.0 * ratio / (cosine + 1.0);
        let (about_y, about_z, squared) = (swing_y * stretch, swing_z * stretch, sine_squared * stretch * stretch);
        let slope = stretch * (cosine * cosine - sine_squared) / (cosine + cosine);
        let lean = x + (z * about_y - y * about_z) * if squared > 1e-6 { (slope - 1.0) / squared } else { -1.0 / 3.0 };
        self.directions[TWIST] = x - (z * swing_y - y * swing_z) / cosine;
        (self.directions[TWIST + 1], self.directions[TWIST + 2]) = (y - lean * about_z, z + lean * about_y);
        (self.positions[TWIST + 1], self.positions[TWIST + 2]) = (about_y, about_z);

        let [to_y, to_z] = frames.inverse_cone;
        let (y, z) = (about_y * to_y, about_z * to_z);
        let (radius, out_y, out_z) = ((y * y + z * z).sqrt(), y * to_y, z * to_z);
        if radius > 0.0 {
            let to_unit = 1.0 / (out_y * out_y + out_z * out_z).sqrt();
            self.directions[CONE] = (self.directions[TWIST + 1] * out_y + self.directions[TWIST + 2] * out_z) * to_unit;
            self.positions[CONE] = (radius - 1.0) * radius * to_unit;
        } else if to_y > 0.0 {
            self.positions[CONE] = -1.0 / max(to_y, to_z);
        }
    }

    pub(super) fn jacobian(&self, axis: usize) -> [Vector6; 2] {
        if axis < LINEAR_AXES {
            Row::along(self.directions[axis], &self.arms)
        } else {
            Row::about(self.directions[axis])
        }
    }
}
