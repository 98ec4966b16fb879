//! The joints that a page draws and plots: a world's own, and those of its articulations.

use std::collections::BTreeMap;

use carom_core::{ArticulationId, BodyId, JointId};
use carom_math::{Real, Vec3};
use carom_world::{JointKind, JointRef, LinkJointKind, LinkJointRef, World};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DrawnJoint {
    pub(crate) name: JointName,
    /// An articulation's joint has its link on both sides.
    pub(crate) bodies: [BodyId; 2],
    /// Each in its body's frame.
    pub(crate) anchors: [[Real; 3]; 2],
    /// In the second body's frame, or zero if it has no one axis.
    pub(crate) axis: [Real; 3],
    /// Whether its position is in radians, and not in metres.
    pub(crate) is_angular: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum JointName {
    /// The header has its name.
    Plain(JointId),
    /// Its name within its articulation.
    OfLink(String),
}

/// A joint's position, the effort of its motor or drive, and the sizes of the force and the torque that it bears. One that it does
/// not have is NaN.
pub(crate) type JointSample = [Real; 4];

/// Joints are numbered in the order in which they are added.
#[derive(Debug, Default)]
pub(crate) struct JointChanges {
    pub(crate) added: Vec<DrawnJoint>,
    pub(crate) removed: Vec<u32>,
    pub(crate) samples: Vec<(u32, JointSample)>,
}

impl JointChanges {
    pub(crate) fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.samples.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Plain(JointId),
    OfLink(ArticulationId, usize),
}

#[derive(Debug)]
struct Known {
    number: u32,
    drawn: DrawnJoint,
    /// As bits, so that NaN equals itself.
    sample: Option<[u32; 4]>,
}

#[derive(Debug, Default)]
pub(crate) struct JointTracker {
    known: BTreeMap<Key, Known>,
    count: u32,
}

impl JointTracker {
    /// The changes since the last call. A joint whose frames have moved is removed, and added as a new one.
    pub(crate) fn update(&mut self, world: &World) -> JointChanges {
        let plain = world.joints().filter(JointRef::is_enabled).map(|joint| (Key::Plain(joint.id()), of_plain(joint)));
        let of_links = world.articulations().flat_map(|own| {
            let dynamics = own.dynamics();
            own.joints().enumerate().filter_map(move |(at, joint)| {
                Some((Key::OfLink(own.id(), at), of_link(joint, dynamics.joint_wrench(at).ok()?)?))
            })
        });
        let (mut changes, mut old) = (JointChanges::default(), std::mem::take(&mut self.known));
        for (key, (drawn, sample)) in plain.chain(of_links) {
            let is_same = old.get(&key).is_some_and(|known| known.drawn == drawn);
            let mut known = is_same.then(|| old.remove(&key)).flatten().unwrap_or_else(|| {
                changes.added.push(drawn.clone());
                self.count += 1;
                Known { number: self.count - 1, drawn, sample: None }
            });
            if known.sample.replace(sample.map(Real::to_bits)) != known.sample {
                changes.samples.push((known.number, sample));
            }
            self.known.insert(key, known);
        }
        changes.removed.extend(old.values().map(|known| known.number));
        changes
    }
}

fn of_plain(joint: JointRef<'_>) -> (DrawnJoint, JointSample) {
    let (kind, frames) = (joint.kind(), joint.local_frames());
    let has_axis = matches!(kind, JointKind::Revolute | JointKind::Prismatic);
    let drawn = DrawnJoint {
        name: JointName::Plain(joint.id()),
        bodies: joint.bodies(),
        anchors: frames.map(|frame| frame.translation.vector.into()),
        axis: if has_axis { frames[1].rotation * Vec3::x() } else { Vec3::zeros() }.into(),
        is_angular: matches!(kind, JointKind::Revolute | JointKind::Spherical),
    };
    let has_motor = joint.freedom(kind.main_axis()).is_some_and(|freedom| freedom.has_motor());
    let position = if kind == JointKind::Fixed { Real::NAN } else { joint.position() };
    let effort = if has_motor { joint.motor_force() } else { Real::NAN };
    (drawn, [position, effort, joint.force().norm(), joint.torque().norm()])
}

/// A floating base is no joint to draw.
fn of_link(joint: LinkJointRef<'_>, [force, torque]: [Vec3; 2]) -> Option<(DrawnJoint, JointSample)> {
    let own = Some(joint.description()).filter(|own| own.kind != LinkJointKind::Free)?;
    let (axis, position, effort) = match (joint.positions(), joint.efforts()) {
        (&[position], &[effort]) => (own.axis.normalize().cast(), position as Real, effort as Real),
        _ => (Vec3::zeros(), Real::NAN, Real::NAN),
    };
    let drawn = DrawnJoint {
        name: JointName::OfLink(own.name.clone()),
        bodies: [joint.link(); 2],
        anchors: [own.anchor.cast().into(); 2],
        axis: axis.into(),
        is_angular: own.kind != LinkJointKind::Slide,
    };
    Some((drawn, [position, effort, force.norm(), torque.norm()]))
}
