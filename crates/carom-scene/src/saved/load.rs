//! Converts a stored script to a live one.

use carom_core::{CombineMode, Handle, InvalidValue, Material, MaterialFlags, ResponseKind, Stick, check};
use carom_filter::{FilterFlags, PairFlags, Verdict};
use carom_import::model::{
    BroadPhaseKind, DriveDef, IntersectionKind, ModifyDef, MotorDef, NarrowPhaseKind, PipelineDef, RobotCommand,
};
use carom_world::JointAxis;

use super::mirror::mirror;
use super::v2;
use crate::names::Names;
use crate::pipeline::PipelineSettings;
use crate::rules::{Rule, Rules};
use crate::script::Script;
use crate::timeline::{Action, Edit, Timeline};

mirror!(enum v2::JointAxis, JointAxis { X, Y, Z, Twist, SwingY, SwingZ });
mirror!(enum v2::CombineMode => CombineMode { Average, Min, Multiply, Max });
mirror!(enum v2::BroadPhase, BroadPhaseKind { Tree, BruteForce, SweepAndPrune });
mirror!(enum v2::NarrowPhase, NarrowPhaseKind { Tree, SweepAndPrune });
mirror!(enum v2::Intersection, IntersectionKind { ShapeOffsets, Discrete, Proximity });
mirror!(struct v2::Motor, MotorDef { position, velocity, max_force, max_speed, gains });
mirror!(struct v2::Drive, DriveDef { position, velocity, force, stiffness, damping, max_force });
mirror!(struct v2::Modify, ModifyDef {
    ignore, static_friction, dynamic_friction, rolling_resistance, restitution, stiffness, damping, max_impulse,
    target_velocity, one_way,
});

/// The handles and the values of edits are not checked here: the world checks them as it is given them.
pub(super) fn load(stored: v2::Script) -> Result<Script, InvalidValue> {
    let v2::Script { about, bodies, joints, actions, forces, timestep, steps_planned, steps_done, .. } = stored;
    check::duration("the timestep", timestep)?;
    check::that(steps_done < u64::MAX / 2, "its count of steps is out of range")?;
    let names = Names::new(
        bodies.into_iter().map(|body| (body.name, body.shapes)),
        joints.into_iter().map(|joint| (joint.index, joint.name)),
        stored.robots,
    );
    let names = names.ok_or(InvalidValue::Inconsistent("a name is given twice"))?;
    let timeline = Timeline {
        pending: actions.into_iter().map(|action| Action { step: action.step, edit: edit(action.edit) }).collect(),
        forces: forces.into_iter().map(|stored| (handle(stored.body), [stored.force, stored.torque])).collect(),
        rules: stored.rules.map(rules),
    };
    let pipeline = PipelineSettings(pipeline(stored.pipeline));
    Ok(Script { about, names, timeline, pipeline, timestep, steps_planned, steps_done })
}

fn handle<H: Handle>([index, generation]: v2::Id) -> H {
    H::from_parts(index, generation)
}

fn edit(stored: v2::Edit) -> Edit {
    match stored {
        v2::Edit::RemoveBody { body } => Edit::RemoveBody(handle(body)),
        v2::Edit::RemoveShape { shape } => Edit::RemoveShape(handle(shape)),
        v2::Edit::RemoveJoint { joint } => Edit::RemoveJoint(handle(joint)),
        v2::Edit::SetMotor { joint, axis, motor } => {
            Edit::SetMotor { joint: handle(joint), axis: axis.map(Into::into), motor: motor.map(Into::into) }
        }
        v2::Edit::SetMaterial { material: id, to } => Edit::SetMaterial { material: handle(id), to: material(to) },
        v2::Edit::SetVelocity { body, linear, angular } => Edit::SetVelocity { body: handle(body), linear, angular },
        v2::Edit::SetPose { body, position, rotation } => Edit::SetPose { body: handle(body), position, rotation },
        v2::Edit::SetForce { body, force, torque } => Edit::SetForce { body: handle(body), force, torque },
        v2::Edit::ApplyImpulse { body, impulse, point } => Edit::ApplyImpulse { body: handle(body), impulse, point },
        v2::Edit::SetJoint { robot, name, position, velocity } => {
            Edit::Command { robot: handle(robot), name, command: RobotCommand::State([position, velocity]) }
        }
        v2::Edit::SetDrive { robot, name, drive } => {
            Edit::Command { robot: handle(robot), name, command: RobotCommand::Drive(drive.into()) }
        }
        v2::Edit::SetControl { robot, name, control } => {
            Edit::Command { robot: handle(robot), name, command: RobotCommand::Control(control) }
        }
        v2::Edit::SetGravity { gravity } => Edit::SetGravity(gravity),
        v2::Edit::Refilter { body, rules: new } => Edit::Refilter { body: handle(body), rules: new.map(rules) },
    }
}

fn material(stored: v2::Material) -> Material {
    let material = Material::new()
        .static_friction(stored.static_friction)
        .dynamic_friction(stored.dynamic_friction)
        .rolling_resistance(stored.rolling_resistance)
        .restitution(stored.restitution)
        .compliant(stored.stiffness, stored.damping)
        .friction_combine(stored.friction_combine.into())
        .restitution_combine(stored.restitution_combine.into())
        .flags(MaterialFlags::from_bits_retain(stored.flags));
    stored.response.map_or(material, |stored| material.response(response(stored)))
}

fn response(stored: v2::Response) -> ResponseKind {
    match stored {
        v2::Response::Materials => ResponseKind::Materials,
        v2::Response::Friction { mu } => ResponseKind::Friction(mu),
        v2::Response::Penalty => ResponseKind::Penalty,
        v2::Response::Stick { keep_alive: true } => ResponseKind::Stick(Stick::ForGood),
        v2::Response::Stick { keep_alive: false } => ResponseKind::Stick(Stick::WhileTouching),
    }
}

fn rules(stored: v2::Rules) -> Rules {
    let list = stored.list.into_iter().map(|rule| Rule {
        line: rule.line,
        between: rule.between,
        verdict: rule.verdict.map(|v2::Verdict { filter_flags, pair_flags }| {
            Verdict::new(FilterFlags::from_bits_truncate(filter_flags), PairFlags::from_bits_truncate(pair_flags))
        }),
        modify: rule.modify.map(Into::into),
    });
    let [extra_default_flags, reports] =
        [stored.extra_default_flags, stored.reports].map(PairFlags::from_bits_truncate);
    Rules::from_list(list.collect(), extra_default_flags, reports)
}

fn pipeline(stored: v2::Pipeline) -> PipelineDef {
    PipelineDef {
        broad_phase: stored.broad_phase.map(Into::into),
        narrow_phase: stored.narrow_phase.map(Into::into),
        depth: stored.depth,
        region: stored.region,
        intersection: stored.intersection.map(Into::into),
        alarm_distance: stored.alarm_distance,
        contact_distance: stored.contact_distance,
        continuous: stored.continuous,
        response: stored.response.map(response),
        group_manager: stored.group_manager,
        verbose: stored.verbose,
        draw: stored.draw,
        pair_responses: stored
            .pair_responses
            .into_iter()
            .map(|(materials, kind)| (materials, response(kind)))
            .collect(),
        ..PipelineDef::default()
    }
}
