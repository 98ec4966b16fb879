//! Converts a live script to its stored form.

use carom_core::{CombineMode, Handle, Material, ResponseKind, Stick};
use carom_import::model::{PipelineDef, RobotCommand};

use super::v2;
use crate::rules::Rules;
use crate::script::Script;
use crate::timeline::Edit;

/// The name of a variant that the engine has gained, and the stored form has not.
pub(super) type Unstorable = String;

pub(super) fn store(script: &Script) -> Result<v2::Script, Unstorable> {
    let Script { about, names, timeline, pipeline, .. } = script;
    let bodies = names.given().map(|(name, shapes)| v2::BodyNames { name: name.into(), shapes: shapes.collect() });
    let joints = names.named_joints().map(|(joint, name)| v2::JointName { index: joint.index(), name: name.into() });
    let actions = timeline.pending.iter().map(|action| Ok(v2::Action { step: action.step, edit: edit(&action.edit)? }));
    let forces = timeline.forces.iter().map(|(&body, &[force, torque])| v2::Force { body: id(body), force, torque });
    Ok(v2::Script {
        about: about.clone(),
        bodies: bodies.collect(),
        joints: joints.collect(),
        robots: names.robots.clone(),
        actions: actions.collect::<Result<_, Unstorable>>()?,
        forces: forces.collect(),
        rules: timeline.rules.as_ref().map(rules),
        pipeline: self::pipeline(&pipeline.0)?,
        timestep: script.timestep,
        steps_planned: script.steps_planned,
        steps_done: script.steps_done,
    })
}

fn id(handle: impl Handle) -> v2::Id {
    [handle.index(), handle.generation()]
}

fn edit(edit: &Edit) -> Result<v2::Edit, Unstorable> {
    Ok(match *edit {
        Edit::RemoveBody(body) => v2::Edit::RemoveBody { body: id(body) },
        Edit::RemoveShape(shape) => v2::Edit::RemoveShape { shape: id(shape) },
        Edit::RemoveJoint(joint) => v2::Edit::RemoveJoint { joint: id(joint) },
        Edit::SetMotor { joint, axis, motor } => {
            v2::Edit::SetMotor { joint: id(joint), axis: axis.map(Into::into), motor: motor.map(Into::into) }
        }
        Edit::SetMaterial { material: handle, to } => {
            v2::Edit::SetMaterial { material: id(handle), to: material(&to)? }
        }
        Edit::SetVelocity { body, linear, angular } => v2::Edit::SetVelocity { body: id(body), linear, angular },
        Edit::SetPose { body, position, rotation } => v2::Edit::SetPose { body: id(body), position, rotation },
        Edit::SetForce { body, force, torque } => v2::Edit::SetForce { body: id(body), force, torque },
        Edit::ApplyImpulse { body, impulse, point } => v2::Edit::ApplyImpulse { body: id(body), impulse, point },
        Edit::Command { robot, ref name, command } => match (id(robot), name.clone(), command) {
            (robot, name, RobotCommand::State([position, velocity])) => {
                v2::Edit::SetJoint { robot, name, position, velocity }
            }
            (robot, name, RobotCommand::Drive(drive)) => v2::Edit::SetDrive { robot, name, drive: drive.into() },
            (robot, name, RobotCommand::Control(control)) => v2::Edit::SetControl { robot, name, control },
        },
        Edit::SetGravity(gravity) => v2::Edit::SetGravity { gravity },
        Edit::Refilter { body, rules: ref new } => {
            v2::Edit::Refilter { body: id(body), rules: new.as_ref().map(rules) }
        }
    })
}

fn material(material: &Material) -> Result<v2::Material, Unstorable> {
    Ok(v2::Material {
        static_friction: material.get_static_friction(),
        dynamic_friction: material.get_dynamic_friction(),
        rolling_resistance: material.get_rolling_resistance(),
        restitution: material.get_restitution(),
        stiffness: material.get_stiffness(),
        damping: material.get_damping(),
        friction_combine: combine_mode(material.get_friction_combine())?,
        restitution_combine: combine_mode(material.get_restitution_combine())?,
        flags: material.get_flags().bits(),
        response: material.get_response().map(response).transpose()?,
    })
}

fn combine_mode(mode: CombineMode) -> Result<v2::CombineMode, Unstorable> {
    Ok(match mode {
        CombineMode::Average => v2::CombineMode::Average,
        CombineMode::Min => v2::CombineMode::Min,
        CombineMode::Multiply => v2::CombineMode::Multiply,
        CombineMode::Max => v2::CombineMode::Max,
        other => return Err(format!("{other:?}")),
    })
}

fn response(kind: ResponseKind) -> Result<v2::Response, Unstorable> {
    Ok(match kind {
        ResponseKind::Materials => v2::Response::Materials,
        ResponseKind::Friction(mu) => v2::Response::Friction { mu },
        ResponseKind::Penalty => v2::Response::Penalty,
        ResponseKind::Stick(stick) => v2::Response::Stick { keep_alive: stick == Stick::ForGood },
        other => return Err(format!("{other:?}")),
    })
}

fn rules(rules: &Rules) -> v2::Rules {
    let list = rules.list().iter().map(|rule| v2::Rule {
        line: rule.line,
        between: rule.between,
        verdict: rule.verdict.map(|verdict| v2::Verdict {
            filter_flags: verdict.filter_flags().bits(),
            pair_flags: verdict.pair_flags().bits(),
        }),
        modify: rule.modify.map(Into::into),
    });
    v2::Rules {
        list: list.collect(),
        extra_default_flags: rules.extra_default_flags.bits(),
        reports: rules.reports.bits(),
    }
}

fn pipeline(def: &PipelineDef) -> Result<v2::Pipeline, Unstorable> {
    let pair_responses = def.pair_responses.iter().map(|&(materials, kind)| Ok((materials, response(kind)?)));
    Ok(v2::Pipeline {
        broad_phase: def.broad_phase.map(Into::into),
        narrow_phase: def.narrow_phase.map(Into::into),
        depth: def.depth,
        region: def.region,
        intersection: def.intersection.map(Into::into),
        alarm_distance: def.alarm_distance,
        contact_distance: def.contact_distance,
        continuous: def.continuous,
        response: def.response.map(response).transpose()?,
        group_manager: def.group_manager,
        verbose: def.verbose,
        draw: def.draw,
        pair_responses: pair_responses.collect::<Result<_, Unstorable>>()?,
    })
}
