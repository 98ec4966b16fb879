//! Part of the last phase: joins the shapes that have met with a sticking response.
//!
//! All the points at which two shapes stick are held by one joint, which the solver meets exactly: a ball joint at one
//! point, a hinge through two, and a weld once a third lies off that line.

use carom_core::{Handle, JointId, ShapeId, Stick};
use carom_math::{PreciseVec3, Real, Vec3, direction};
use carom_pipeline::StuckPoint;

use crate::joint::store::Pin;
use crate::joint::{Joint, JointKind};
use crate::world::World;

/// A point this near to a ball joint's anchor or to a hinge's axis, in metres, adds no constraint to it.
const MIN_PIN_DISTANCE: Real = 1e-3;

impl World {
    /// Releases the pins whose touch has ended, and pins the points that have met in this step.
    pub(super) fn update_pins(&mut self) {
        let (mut pins, mut points) =
            (std::mem::take(&mut self.joints.pins), std::mem::take(&mut self.joints.stuck_points));
        pins.retain(|pin| {
            if pin.stick == Stick::WhileTouching && !self.pipeline.pairs.are_near(pin.shapes, &self.pipeline.colliders)
            {
                self.destroy_pin_joint(pin.joint);
            }
            self.joint_index(pin.joint).is_ok()
        });
        let pipeline = &self.pipeline;
        pipeline.responder.stuck_points(&pipeline.pairs, &pipeline.colliders, &self.bodies.table, &mut points);
        for StuckPoint { shapes, position, stick } in points.drain(..) {
            let found = pins.binary_search_by_key(&shapes, |pin| pin.shapes);
            let old = found.ok().map(|index| pins[index].joint);
            let Some(Ok(joint)) = self.joint_with(shapes, old, position).map(|joint| self.create_joint(joint)) else {
                continue;
            };
            match found {
                Ok(index) => self.destroy_pin_joint(std::mem::replace(&mut pins[index].joint, joint)),
                Err(index) => pins.insert(index, Pin { shapes, joint, stick }),
            }
        }
        (self.joints.pins, self.joints.stuck_points) = (pins, points);
    }

    /// Removes a pin's joint, unless the user has done so or it went with a body.
    fn destroy_pin_joint(&mut self, id: JointId) {
        if let Ok(joint) = self.joint_index(id) {
            self.destroy_joint(joint);
        }
    }

    /// The joint that holds the points of an old one and one more. It is `None` if the old one holds that point
    /// already.
    fn joint_with(&self, shapes: [ShapeId; 2], old: Option<JointId>, point: PreciseVec3) -> Option<Joint> {
        let [first, second] =
            shapes.map(|shape| self.bodies.handles().handle(self.pipeline.colliders.get(shape.index()).body));
        let Some(old) = old.and_then(|old| self.joint(old).ok()) else {
            return Some(Joint::spherical(first, second).precise_anchor(point).collide(true));
        };
        let (anchor, axis) = (old.precise_anchors()[0], old.frames()[0].rotation * Vec3::x());
        let is_off = |offset| direction(offset).filter(|&(_, distance)| distance > MIN_PIN_DISTANCE);
        let joint = match old.kind() {
            JointKind::Spherical => Joint::revolute(first, second).axis(is_off((point - anchor).cast())?.0),
            JointKind::Revolute => is_off(axis.cross(&(point - anchor).cast())).map(|_| Joint::fixed(first, second))?,
            _ => return None,
        };
        Some(joint.precise_anchor(anchor).collide(true))
    }
}
