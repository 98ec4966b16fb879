//! The pins of sticking contacts (rule P17).
//!
//! Two shapes' pins are one joint, which the solver meets exactly: a ball at one point, a hinge through two, and a
//! weld once a third lies off that line.

use carom_core::{Handle, JointId, ShapeId, Stick};
use carom_math::{Real, Vec3, direction};
use carom_pipeline::StuckPoint;

use crate::{Joint, JointKind, World};

/// A point this near to the pins so far, or to their line, adds nothing to them. In metres.
const SAME_PIN: Real = 1e-3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pin {
    pub(crate) shapes: [ShapeId; 2],
    pub(crate) joint: JointId,
    pub(crate) stick: Stick,
}

#[derive(Debug, Default)]
pub(crate) struct Pins {
    /// Sorted by shapes.
    pub(crate) all: Vec<Pin>,
    points: Vec<StuckPoint>,
}

carom_core::clone_reusing_memory!(Pins { all } scratch { points });

impl World {
    /// After a step, pins the points that have met, and lets go of those whose time is over.
    pub(crate) fn update_pins(&mut self) {
        let mut pins = std::mem::take(&mut self.pins);
        pins.all.retain(|pin| {
            if pin.stick == Stick::WhileTouching && !self.pipeline.touches(pin.shapes) {
                let _ = self.remove_joint(pin.joint);
            }
            self.joint(pin.joint).is_ok()
        });
        self.pipeline.stuck_points(&self.bodies.placements, &mut pins.points);
        for StuckPoint { shapes, position, stick } in pins.points.drain(..) {
            let place = pins.all.binary_search_by_key(&shapes, |pin| pin.shapes);
            let old = place.ok().map(|place| pins.all[place].joint);
            let Some(Ok(joint)) = self.joint_with(shapes, old, position).map(|joint| self.add_joint(joint)) else {
                continue;
            };
            match place {
                Ok(place) => _ = self.remove_joint(std::mem::replace(&mut pins.all[place].joint, joint)),
                Err(place) => pins.all.insert(place, Pin { shapes, joint, stick }),
            }
        }
        self.pins = pins;
    }

    /// The joint that holds what an old one does and one more point, unless the old one does that.
    fn joint_with(&self, shapes: [ShapeId; 2], old: Option<JointId>, point: Vec3) -> Option<Joint> {
        let [first, second] = shapes.map(|shape| self.bodies.slots.handle(self.pipeline.collider(shape.index()).body));
        let Some(old) = old.and_then(|old| self.joint(old).ok()) else {
            return Some(Joint::spherical(first, second).anchor(point).collide(true));
        };
        let (anchor, axis) = (old.frames()[0].translation.vector, old.frames()[0].rotation * Vec3::x());
        let is_off = |offset| direction(offset).filter(|&(_, distance)| distance > SAME_PIN);
        let joint = match old.kind() {
            JointKind::Spherical => Joint::revolute(first, second).axis(is_off(point - anchor)?.0),
            JointKind::Revolute => is_off(axis.cross(&(point - anchor))).map(|_| Joint::fixed(first, second))?,
            _ => return None,
        };
        Some(joint.anchor(anchor).collide(true))
    }
}
