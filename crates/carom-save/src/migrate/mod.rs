//! From format 1 to format 2.
//!
//! A field that format 2 gains must be given its default here, which the compiler asks for.

mod bodies;
mod common;
mod joints;
mod pairs;

use self::common::{convert, same_variants};
use crate::error::SaveError;
use crate::{format1 as old, format2 as new};

pub(crate) fn from_format1(contents: old::Contents<'_>) -> Result<new::Contents, SaveError> {
    let old::Contents { world, attachment } = contents;
    // Release 0.1 refused an unknown flag on a material, and ignored one anywhere else.
    if world.materials.iter().any(|material| new::MaterialFlags::from_bits(material.flags).is_none()) {
        return Err(SaveError::damaged("a material has an unknown flag"));
    }
    Ok(new::Contents { world: world.into(), solver_state: None, attachment: attachment.to_vec() })
}

impl From<old::World> for new::World {
    fn from(world: old::World) -> Self {
        let tags = |tags: [old::Tag; 2]| tags.map(Into::into);
        let lost_touches = world.lost_touches.into_iter().map(|(bodies, shapes, events)| new::LostTouch {
            bodies: tags(bodies),
            shapes: tags(shapes),
            events: new::ContactEvents::from_bits_truncate(events),
        });
        let trigger_events = world.trigger_events.into_iter().map(|(bodies, shapes, found)| new::TriggerEvent {
            bodies: tags(bodies),
            shapes: tags(shapes),
            found,
        });
        let refilters =
            world.refilters.into_iter().map(|(shape, includes_killed)| new::Refilter { shape, includes_killed });
        let pins = world.pins.into_iter().map(|(shapes, joint, stick)| new::Pin {
            shapes: shapes.map(Into::into),
            joint: joint.into(),
            stick: stick.into(),
        });
        let handles = |(stamps, free)| new::Handles { stamps, free };
        Self {
            settings: world.settings.into(),
            stages: world.stages.into(),
            materials: convert(world.materials),
            geometries: convert(world.geometries),
            body_handles: handles(world.body_handles),
            shape_handles: handles(world.shape_handles),
            joint_handles: handles(world.joint_handles),
            bodies: convert(world.bodies),
            joints: convert(world.joints),
            articulation_handles: new::Handles::NONE,
            articulations: Vec::new(),
            vehicles: Vec::new(),
            pins: pins.collect(),
            pairs: convert(world.pairs),
            pending: new::Pending {
                lost_touches: lost_touches.collect(),
                trigger_events: trigger_events.collect(),
                joint_events: convert(world.joint_events),
                refilters: refilters.collect(),
                bodies_to_wake: world.bodies_to_wake,
            },
        }
    }
}

impl From<old::Settings> for new::Settings {
    fn from(settings: old::Settings) -> Self {
        Self {
            gravity: settings.gravity,
            substeps: settings.substeps,
            ccd_passes: settings.ccd_passes,
            bounce_threshold: settings.bounce_threshold,
            automatic_bounce_threshold: false,
            sweeps: true,
            push_out_speed: settings.push_out_speed,
            friction_offset_threshold: settings.friction_offset_threshold,
            friction_correlation_distance: settings.friction_correlation_distance,
            allow_sleep: settings.allow_sleep,
            // Format 1 does not say whether a threshold was given, so the default one is taken not to have been.
            sleep_speed: ([settings.sleep_speed, settings.sleep_delay] != [0.05, 0.5]).then_some(settings.sleep_speed),
            sleep_delay: settings.sleep_delay,
            pool_static_forces: settings.pool_static_forces,
        }
    }
}

impl From<old::Stages> for new::Stages {
    fn from(stages: old::Stages) -> Self {
        let [kinematic_with_static, kinematic_with_kinematic] = stages.kinematic_pairs.map(Into::into);
        let intersection = stages.intersection.map(|method| match method {
            old::Intersection::ShapeOffsets => new::Intersection::ShapeOffsets,
            old::Intersection::Discrete => new::Intersection::Discrete,
            old::Intersection::Proximity { alarm_distance, contact_distance, continuous } => {
                new::Intersection::Proximity(new::Proximity { alarm_distance, contact_distance, continuous })
            }
        });
        Self {
            intersection,
            response: stages.response.map(Into::into),
            island_groups: stages.island_groups,
            kinematic_with_static,
            kinematic_with_kinematic,
            region: stages.region,
            user_code: new::UserCode::from_bits_truncate(stages.user_code),
        }
    }
}

impl From<old::Material> for new::Material {
    fn from(material: old::Material) -> Self {
        Self {
            coefficients: material.coefficients.with_flags(material.flags),
            friction_combine: material.friction_combine.into(),
            restitution_combine: material.restitution_combine.into(),
            response: material.response.map(Into::into),
        }
    }
}

impl From<old::ResponseKind> for new::ResponseKind {
    fn from(kind: old::ResponseKind) -> Self {
        match kind {
            old::ResponseKind::Materials => Self::Materials,
            old::ResponseKind::Friction(coefficient) => Self::Friction(coefficient),
            old::ResponseKind::Penalty => Self::Penalty,
            old::ResponseKind::Stick(stick) => Self::Stick(stick.into()),
        }
    }
}

same_variants!(CombineMode: Average, Min, Multiply, Max);
same_variants!(Stick: ForGood, WhileTouching);
