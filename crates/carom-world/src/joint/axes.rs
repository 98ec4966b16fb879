//! The kinds of joint, and which axes each leaves free.

use std::f32::consts::PI;
use std::sync::Arc;

use carom_core::InvalidValue;
use carom_core::check::{self, MAX_LENGTH};
use carom_math::Real;
use carom_solver::AxisSettings;
use serde::{Deserialize, Serialize};

use crate::{Error, Freedom};

/// A narrower cone, in radians, is better made by locking the swing.
const NARROWEST_CONE: Real = 1e-3;

/// Which motions a joint allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum JointKind {
    /// None.
    Fixed,
    /// Any turn about the anchor. Its main axis is the twist.
    Spherical,
    /// A turn about the axis, which is its main axis.
    Revolute,
    /// A slide along the axis, which is its main axis.
    Prismatic,
    /// Any that keeps two anchors at a distance. Its main axis, [`JointAxis::X`], is that distance.
    Distance,
    /// Those that it is [given](crate::Joint::free). Its main axis is x.
    SixAxis,
}

/// One way in which a joint's second body may move, in the joint's frame on its first body. That frame's x is the
/// joint's [axis](crate::Joint::axis).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JointAxis {
    /// Along x.
    X,
    /// Along y.
    Y,
    /// Along z.
    Z,
    /// About x. It counts whole turns if both swings are locked, or if it has limits, a spring or a motor.
    Twist,
    /// The part about y of the turn that takes x to the second body's x. That turn must stay below 180°.
    SwingY,
    /// The part about z.
    SwingZ,
}

impl JointKind {
    /// The axis that is meant where none is named.
    pub fn main_axis(self) -> JointAxis {
        if matches!(self, Self::Spherical | Self::Revolute) { JointAxis::Twist } else { JointAxis::X }
    }

    /// One bit for each axis that it may be free along.
    fn allowed(self) -> u8 {
        match self {
            Self::Fixed => 0,
            Self::Spherical => 0b111_000,
            Self::Revolute => 0b001_000,
            Self::Prismatic | Self::Distance => 0b000_001,
            Self::SixAxis => 0b111_111,
        }
    }
}

/// What a joint has along each axis.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Axes {
    pub(super) kind: JointKind,
    /// Only those that were given, in order. They are shared, so that a snapshot allocates nothing.
    pub(super) freedoms: Arc<[(JointAxis, Freedom)]>,
    pub(super) cone: Option<[Real; 2]>,
    /// For a distance joint, its length when it was added. Otherwise 0.
    pub(super) length: Real,
}

/// Checked axes, as the solver takes them.
pub(super) struct Fittings {
    locked: u8,
    radial: bool,
    along: [Option<AxisSettings>; 6],
    cone: Option<[Real; 2]>,
}

impl Fittings {
    pub(super) fn fit(self, joint: &mut carom_solver::Joint) {
        joint.set_axes(self.locked, self.radial, self.along, self.cone);
    }
}

impl Axes {
    pub(super) fn new(kind: JointKind) -> Self {
        Self { kind, freedoms: Arc::default(), cone: None, length: 0.0 }
    }

    pub(super) fn get(&self, axis: JointAxis) -> Option<Freedom> {
        self.freedoms.iter().find(|(other, _)| *other == axis).map(|&(_, freedom)| freedom)
    }

    pub(super) fn set(&mut self, axis: JointAxis, freedom: Option<Freedom>) {
        let (before, after) = self.freedoms.split_at(self.freedoms.partition_point(|&(other, _)| other < axis));
        let after = &after[usize::from(self.get(axis).is_some())..];
        self.freedoms =
            before.iter().copied().chain(freedom.map(|freedom| (axis, freedom))).chain(after.iter().copied()).collect();
    }

    pub(super) fn edit_main(&mut self, edit: impl FnOnce(Freedom) -> Freedom) {
        let axis = self.kind.main_axis();
        self.set(axis, Some(edit(self.get(axis).unwrap_or_default())));
    }

    pub(super) fn checked(&self) -> Result<Fittings, Error> {
        let (kind, radial) = (self.kind, self.kind == JointKind::Distance);
        let mut free = if kind == JointKind::SixAxis { 0 } else { kind.allowed() };
        let mut along = [None; 6];
        for &(axis, freedom) in &*self.freedoms {
            if kind.allowed() >> axis as u8 & 1 == 0 {
                return Err(Error::NoSuchFreedom { kind, axis });
            }
            let most = if axis > JointAxis::Twist { PI } else { MAX_LENGTH };
            along[axis as usize] = freedom.fitting([if radial { 0.0 } else { -most }, most], self.length)?;
            free |= 1 << axis as u8;
        }
        if radial && along[0].is_none() {
            along[0] = Freedom::new().limits(self.length, self.length).fitting([0.0, Real::MAX], 0.0)?;
        }
        for angle in self.cone.into_iter().flatten() {
            check::within("a cone's half angle", angle, NARROWEST_CONE, PI)?;
            if free >> JointAxis::SwingY as u8 == 0 {
                return Err(InvalidValue::Inconsistent("only a joint that can swing can have a cone").into());
            }
        }
        Ok(Fittings { locked: if radial { 0 } else { !free & 0b111_111 }, radial, along, cone: self.cone })
    }
}
