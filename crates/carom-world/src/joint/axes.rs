//! What acts along each axis of one joint, and the checks that turn that into the solver's settings.

use std::f32::consts::PI;
use std::sync::Arc;

use carom_core::InvalidValue;
use carom_core::check::{self, MAX_LENGTH};
use carom_math::Real;
use carom_solver::AxisSettings;

use super::freedom::Freedom;
use super::kind::{JointAxis, JointKind};
use crate::error::Error;

/// A narrower cone, in radians, is better made by locking the swing.
const MIN_CONE_ANGLE: Real = 1e-3;

/// What a joint has along each axis.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct JointAxes {
    pub(crate) kind: JointKind,
    /// Only those that were given, in order. They are shared, so that a snapshot allocates nothing.
    pub(crate) freedoms: Arc<[(JointAxis, Freedom)]>,
    pub(crate) cone: Option<[Real; 2]>,
    /// For a distance joint, its length when it was added. Otherwise 0.
    pub(crate) length: Real,
}

/// Checked axes, as the solver takes them.
pub(crate) struct SolverAxes {
    /// One bit for each locked axis.
    locked: u8,
    /// Whether the x axis is the line between the anchors, as for a distance joint.
    radial: bool,
    settings: [Option<AxisSettings>; 6],
    cone: Option<[Real; 2]>,
}

impl SolverAxes {
    pub(crate) fn apply_to(self, joint: &mut carom_solver::Joint) {
        joint.set_axes(self.locked, self.radial, self.settings, self.cone);
    }
}

impl JointAxes {
    pub(crate) fn new(kind: JointKind) -> Self {
        Self { kind, freedoms: Arc::default(), cone: None, length: 0.0 }
    }

    pub(crate) fn get(&self, axis: JointAxis) -> Option<Freedom> {
        self.freedoms.iter().find(|(other, _)| *other == axis).map(|&(_, freedom)| freedom)
    }

    pub(crate) fn set(&mut self, axis: JointAxis, freedom: Option<Freedom>) {
        let (before, after) = self.freedoms.split_at(self.freedoms.partition_point(|&(other, _)| other < axis));
        let after = &after[usize::from(self.get(axis).is_some())..];
        self.freedoms =
            before.iter().copied().chain(freedom.map(|freedom| (axis, freedom))).chain(after.iter().copied()).collect();
    }

    pub(crate) fn edit_main(&mut self, edit: impl FnOnce(Freedom) -> Freedom) {
        let axis = self.kind.main_axis();
        self.set(axis, Some(edit(self.get(axis).unwrap_or_default())));
    }

    pub(crate) fn checked(&self) -> Result<SolverAxes, Error> {
        let (kind, radial) = (self.kind, self.kind == JointKind::Distance);
        let mut free = if kind == JointKind::SixAxis { 0 } else { kind.allowed_axes() };
        let mut settings = [None; 6];
        for &(axis, freedom) in &*self.freedoms {
            if kind.allowed_axes() >> axis as u8 & 1 == 0 {
                return Err(Error::NoSuchFreedom { kind, axis });
            }
            let max = if matches!(axis, JointAxis::SwingY | JointAxis::SwingZ) { PI } else { MAX_LENGTH };
            settings[axis as usize] = freedom.solver_settings([if radial { 0.0 } else { -max }, max], self.length)?;
            free |= 1 << axis as u8;
        }
        if radial && settings[0].is_none() {
            settings[0] = Freedom::new().limits(self.length, self.length).solver_settings([0.0, Real::MAX], 0.0)?;
        }
        for angle in self.cone.into_iter().flatten() {
            check::within("a cone's half angle", angle, MIN_CONE_ANGLE, PI)?;
            if free >> JointAxis::SwingY as u8 == 0 {
                return Err(InvalidValue::Inconsistent("only a joint that can swing can have a cone").into());
            }
        }
        Ok(SolverAxes { locked: if radial { 0 } else { !free & 0b111_111 }, radial, settings, cone: self.cone })
    }
}
