//! Migrates a saved script from version 1 to version 2.

use super::mirror::mirror;
use super::{v1, v2};

// What a key that version 1 left out meant.
const ALARM_DISTANCE: f32 = 1.0;
const CONTACT_DISTANCE: f32 = 0.5;
const MU: f32 = 0.8;

pub(super) fn from_v1(old: v1::Script) -> serde_json::Result<v2::Script> {
    Ok(v2::Script {
        robots: Vec::new(),
        about: old.about,
        bodies: old.bodies.into_iter().map(|(name, shapes)| v2::BodyNames { name, shapes }).collect(),
        joints: old.joints.into_iter().map(|(index, name)| v2::JointName { index, name }).collect(),
        actions: old.edits.into_iter().map(|(step, edit)| v2::Action { step, edit: edit.into() }).collect(),
        forces: old.forces.into_iter().map(|(body, [force, torque])| v2::Force { body, force, torque }).collect(),
        rules: old.rules.map(Into::into),
        pipeline: serde_json::from_str::<v1::Pipeline>(&old.pipeline)?.into(),
        timestep: old.timestep,
        steps_planned: old.steps_planned,
        steps_done: old.steps_done,
    })
}

mirror!(enum v1::JointAxis => v2::JointAxis { X, Y, Z, Twist, SwingY, SwingZ });
mirror!(enum v1::CombineMode => v2::CombineMode { Average, Min, Multiply, Max });
mirror!(enum v1::BroadPhase => v2::BroadPhase { Tree, BruteForce, SweepAndPrune });
mirror!(enum v1::NarrowPhase => v2::NarrowPhase { Tree, SweepAndPrune });
mirror!(enum v1::Intersection => v2::Intersection { ShapeOffsets, Discrete, Proximity });
mirror!(struct v1::Motor => v2::Motor { position, velocity, max_force, max_speed, gains });
mirror!(struct v1::Modify => v2::Modify {
    ignore, static_friction, dynamic_friction, rolling_resistance, restitution, stiffness, damping, max_impulse,
    target_velocity, one_way,
});

impl From<v1::Edit> for v2::Edit {
    fn from(old: v1::Edit) -> Self {
        match old {
            v1::Edit::RemoveBody(body) => Self::RemoveBody { body },
            v1::Edit::RemoveShape(shape) => Self::RemoveShape { shape },
            v1::Edit::RemoveJoint(joint) => Self::RemoveJoint { joint },
            v1::Edit::SetMotor(joint, axis, motor) => {
                Self::SetMotor { joint, axis: axis.map(Into::into), motor: motor.map(Into::into) }
            }
            v1::Edit::SetMaterial(material, to) => Self::SetMaterial { material, to: to.into() },
            v1::Edit::SetVelocity(body, linear, angular) => Self::SetVelocity { body, linear, angular },
            v1::Edit::SetPose(body, position, rotation) => {
                Self::SetPose { body, position: position.map(|own| own.map(f64::from)), rotation }
            }
            v1::Edit::SetForce(body, force, torque) => Self::SetForce { body, force, torque },
            v1::Edit::ApplyImpulse(body, impulse, point) => {
                Self::ApplyImpulse { body, impulse, point: point.map(|own| own.map(f64::from)) }
            }
            v1::Edit::SetGravity(gravity) => Self::SetGravity { gravity },
            v1::Edit::Refilter(body, rules) => Self::Refilter { body, rules: rules.map(Into::into) },
        }
    }
}

impl From<v1::Material> for v2::Material {
    fn from(old: v1::Material) -> Self {
        let response = old.response.map(|response| match response {
            v1::Response::Materials => v2::Response::Materials,
            v1::Response::Friction(mu) => v2::Response::Friction { mu },
            v1::Response::Penalty => v2::Response::Penalty,
            v1::Response::Stick(stick) => v2::Response::Stick { keep_alive: matches!(stick, v1::Stick::ForGood) },
        });
        Self {
            static_friction: old.static_friction,
            dynamic_friction: old.dynamic_friction,
            rolling_resistance: old.rolling_resistance,
            restitution: old.restitution,
            stiffness: old.stiffness,
            damping: old.damping,
            friction_combine: old.friction_combine.into(),
            restitution_combine: old.restitution_combine.into(),
            flags: old.flags,
            response,
        }
    }
}

impl From<v1::Rules> for v2::Rules {
    fn from(old: v1::Rules) -> Self {
        let list = old.list.into_iter().map(|rule| v2::Rule {
            line: rule.line,
            between: rule.between,
            verdict: rule.verdict.map(|[filter_flags, pair_flags]| v2::Verdict { filter_flags, pair_flags }),
            modify: rule.modify.map(Into::into),
        });
        Self { list: list.collect(), extra_default_flags: old.extra_default_flags, reports: old.reports }
    }
}

impl From<v1::Pipeline> for v2::Pipeline {
    fn from(old: v1::Pipeline) -> Self {
        let is_proximity = matches!(old.intersection, Some(v1::Intersection::Proximity));
        let response = old.response.map(|name| match name {
            v1::ResponseName::Materials => v2::Response::Materials,
            v1::ResponseName::Friction => v2::Response::Friction { mu: old.mu.unwrap_or(MU) },
            v1::ResponseName::Penalty => v2::Response::Penalty,
            v1::ResponseName::Stick => v2::Response::Stick { keep_alive: old.keep_alive.unwrap_or(true) },
        });
        Self {
            broad_phase: old.broad_phase.map(Into::into),
            narrow_phase: old.narrow_phase.map(Into::into),
            depth: old.depth,
            region: old.region,
            intersection: old.intersection.map(Into::into),
            alarm_distance: old.alarm_distance.unwrap_or(if is_proximity { ALARM_DISTANCE } else { 0.0 }),
            contact_distance: old.contact_distance.unwrap_or(if is_proximity { CONTACT_DISTANCE } else { 0.0 }),
            continuous: old.continuous,
            response,
            group_manager: old.group_manager,
            verbose: old.verbose,
            draw: old.draw,
            pair_responses: Vec::new(),
        }
    }
}
