//! The extra-data stream of a report (rules R26 to R35).

use std::ops::Range;

use carom_math::nalgebra::Quaternion;
use carom_math::{Pose, Real, Rotation, Vec3, pose};
use serde::{Deserialize, Serialize};

use crate::{ContactEntry, ContactReport};

/// Opens a set of items, and says which entries and which moment they are about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    pub(crate) index: u16,
    pub(crate) pass: u32,
    pub(crate) time: Real,
}

impl Marker {
    /// The first entry of the report that the set covers.
    pub fn index(&self) -> u16 {
        self.index
    }

    /// 0 for the discrete phase.
    pub fn pass(&self) -> u32 {
        self.pass
    }

    /// Seconds since the step began.
    pub fn time(&self) -> Real {
        self.time
    }
}

/// The velocities of a report's two bodies. A static body's are zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Velocities {
    pub(crate) linear: [[Real; 3]; 2],
    pub(crate) angular: [[Real; 3]; 2],
}

impl Velocities {
    /// From its parts.
    pub fn new(linear: [Vec3; 2], angular: [Vec3; 2]) -> Self {
        Self { linear: linear.map(Into::into), angular: angular.map(Into::into) }
    }

    /// Of each centre of mass, in m/s.
    pub fn linear(&self) -> [Vec3; 2] {
        self.linear.map(Into::into)
    }

    /// In rad/s.
    pub fn angular(&self) -> [Vec3; 2] {
        self.angular.map(Into::into)
    }
}

/// The poses of a report's two bodies: of their own frames, not of their centres of mass.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Poses {
    pub(crate) position: [[Real; 3]; 2],
    pub(crate) rotation: [[Real; 4]; 2],
}

pub(crate) fn pose_of(position: [Real; 3], rotation: [Real; 4]) -> Pose {
    pose(position.into(), Rotation::new_unchecked(Quaternion::from(rotation)))
}

impl Poses {
    /// From each body's.
    pub fn new(poses: [Pose; 2]) -> Self {
        Self {
            position: poses.map(|pose| pose.translation.vector.into()),
            rotation: poses.map(|pose| pose.rotation.coords.into()),
        }
    }

    /// Each body's.
    pub fn get(&self) -> [Pose; 2] {
        [0, 1].map(|side| pose_of(self.position[side], self.rotation[side]))
    }
}

/// One item of the raw stream. [`ContactReport::item_sets`] is the easier way to read it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ExtraItem {
    /// Before the solver, gravity and forces acted.
    PreSolverVelocity(Velocities),
    /// After the last substep.
    PostSolverVelocity(Velocities),
    /// At the event.
    Pose(Poses),
    /// The start of a set.
    Index(Marker),
}

impl ExtraItem {
    /// Its number, as in PhysX's `PxContactPairExtraDataType`.
    pub fn tag(&self) -> u8 {
        match self {
            Self::PreSolverVelocity(_) => 0,
            Self::PostSolverVelocity(_) => 1,
            Self::Pose(_) => 2,
            Self::Index(_) => 3,
        }
    }

    pub(crate) fn marker(&self) -> Option<Marker> {
        if let Self::Index(marker) = *self { Some(marker) } else { None }
    }

    pub(crate) fn swapped(mut self) -> Self {
        match &mut self {
            Self::PreSolverVelocity(both) | Self::PostSolverVelocity(both) => {
                both.linear.reverse();
                both.angular.reverse();
            }
            Self::Pose(both) => {
                both.position.reverse();
                both.rotation.reverse();
            }
            Self::Index(_) => {}
        }
        self
    }
}

/// The items of one pass, and the entries that they are about.
#[derive(Clone, Debug)]
pub struct ItemSet<'a> {
    pub(crate) report: ContactReport<'a>,
    pub(crate) marker: Marker,
    /// Without the marker, and as they are stored.
    pub(crate) items: &'a [ExtraItem],
    pub(crate) entries: Range<usize>,
}

impl<'a> ItemSet<'a> {
    /// The first entry of the report that it covers.
    pub fn index(&self) -> u16 {
        self.marker.index
    }

    /// 0 for the discrete phase.
    pub fn pass(&self) -> u32 {
        self.marker.pass
    }

    /// Seconds since the step began.
    pub fn time(&self) -> Real {
        self.marker.time
    }

    /// The velocities before the solver, gravity and forces acted, if a pair asked for them.
    pub fn pre_solver_velocity(&self) -> Option<Velocities> {
        self.items().find_map(|item| if let ExtraItem::PreSolverVelocity(both) = item { Some(both) } else { None })
    }

    /// The velocities after the last substep, if a pair asked for them.
    pub fn post_solver_velocity(&self) -> Option<Velocities> {
        self.items().find_map(|item| if let ExtraItem::PostSolverVelocity(both) = item { Some(both) } else { None })
    }

    /// The bodies' poses at the event, if a pair asked for them.
    pub fn pose(&self) -> Option<[Pose; 2]> {
        self.items().find_map(|item| if let ExtraItem::Pose(both) = item { Some(both.get()) } else { None })
    }

    /// The entries from its index up to the next set's. The items say nothing about one that lost its touch.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = ContactEntry<'a>> + use<'a> {
        let report = self.report;
        self.entries.clone().map(move |index| report.entry(index))
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = ExtraItem> + Clone + use<'a> {
        let report = self.report;
        self.items.iter().map(move |&item| report.oriented(item))
    }
}
