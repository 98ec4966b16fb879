//! Adds a model's joints to a world.

use carom_core::BodyKind;
use carom_import::SceneError;
use carom_import::error::Context;
use carom_import::model::{AnchorDef, AxisDef, FrameDef, JointDef};
use carom_world::{Freedom, Joint, Spring, World};

use crate::motor::build_motor;
use crate::names::Names;
use crate::precision::point;

/// Adds the joint that has this index in its model.
pub(super) fn add(def: &JointDef, index: u32, names: &Names, world: &mut World) -> Result<(), SceneError> {
    let subject = &format!("joint {:?}", names.joint_name(index));
    let bodies = [names.resolve_body(&def.bodies[0], subject)?, names.resolve_body(&def.bodies[1], subject)?];
    if bodies[0] == bodies[1] {
        return Err(SceneError::invalid_in(subject, "a joint needs two different bodies"));
    } else if bodies.iter().all(|&body| world.body(body).is_ok_and(|body| body.kind() != BodyKind::Dynamic)) {
        return Err(SceneError::invalid_in(subject, "neither of its bodies is dynamic"));
    }

    let mut joint = Joint::new(def.kind, bodies[0], bodies[1]).collide(def.collide).user_data(def.user_data);
    joint = with(joint, def.anchor, |joint, anchor| match anchor {
        AnchorDef::Shared(both) => joint.precise_anchor(point(both)),
        AnchorDef::Separate([first, second]) => joint.precise_anchors(point(first), point(second)),
    });
    joint = with(joint, def.frame, |joint, frame| match frame {
        FrameDef::Axis(axis) => joint.axis(axis),
        FrameDef::Rotation(rotation) => joint.rotation(rotation),
    });
    joint = with(joint, def.cone, |joint, [about_y, about_z]| joint.cone(about_y, about_z));
    joint = with(joint, def.break_force, Joint::break_force);
    joint = with(joint, def.break_torque, Joint::break_torque);
    joint = def.axes.iter().fold(joint, |joint, &(axis, settings)| joint.free(axis, freedom(settings)));
    world.add_joint(joint).map(drop).context(subject)
}

fn freedom(def: AxisDef) -> Freedom {
    let spring =
        def.spring.map(|spring| with(Spring::new(spring.stiffness, spring.damping), spring.rest, Spring::rest));
    let freedom = with(Freedom::new(), def.limits, |freedom, [min, max]| freedom.limits(min, max));
    with(with(freedom, spring, Freedom::spring), def.motor.map(build_motor), Freedom::motor)
}

/// Calls a builder's method if there is a value for it.
fn with<B, T>(builder: B, value: Option<T>, set: impl FnOnce(B, T) -> B) -> B {
    match value {
        Some(value) => set(builder, value),
        None => builder,
    }
}
