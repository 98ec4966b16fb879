//! Saving and loading a world's settings and its choice of stages. Threads and the instruction set are not saved.

use carom_core::{InvalidValue, ResponseKind};
use carom_filter::PairFiltering;
use carom_pipeline::{BuiltInIntersection, CustomStages, SavedStages};
use carom_save::format2 as file;

use super::common::{SavedEnum, load_box, save_box, saved_enum};
use crate::settings::WorldSettings;

saved_enum!(PairFiltering => file::Filtering { Keep => Keep, Suppress => Suppress, Kill => Kill, .. });

pub(super) fn save_settings(settings: &WorldSettings) -> file::Settings {
    let solver = &settings.solver;
    file::Settings {
        gravity: solver.gravity.into(),
        substeps: solver.substeps,
        ccd_passes: settings.ccd_passes,
        bounce_threshold: solver.bounce_threshold.unwrap_or(0.0),
        automatic_bounce_threshold: solver.bounce_threshold.is_none(),
        sweeps: settings.sweeps_by_default(),
        push_out_speed: solver.push_out_speed,
        friction_offset_threshold: solver.friction_offset_threshold,
        friction_correlation_distance: solver.friction_correlation_distance,
        allow_sleep: settings.may_sleep,
        sleep_speed: solver.sleep_speed,
        sleep_delay: solver.sleep_delay,
        pool_static_forces: settings.pool_static_forces,
    }
}

pub(super) fn load_settings(saved: &file::Settings, settings: &mut WorldSettings) {
    settings.solver.gravity = saved.gravity.into();
    settings.solver.substeps = saved.substeps;
    settings.ccd_passes = saved.ccd_passes;
    settings.solver.bounce_threshold = (!saved.automatic_bounce_threshold).then_some(saved.bounce_threshold);
    settings.solver.defers_bounces = saved.sweeps;
    settings.solver.push_out_speed = saved.push_out_speed;
    settings.solver.friction_offset_threshold = saved.friction_offset_threshold;
    settings.solver.friction_correlation_distance = saved.friction_correlation_distance;
    settings.may_sleep = saved.allow_sleep;
    settings.solver.sleep_speed = saved.sleep_speed;
    settings.solver.sleep_delay = saved.sleep_delay;
    settings.pool_static_forces = saved.pool_static_forces;
}

pub(super) fn save_stages(stages: &SavedStages) -> Result<file::Stages, InvalidValue> {
    Ok(file::Stages {
        intersection: stages.intersection.map(|method| match method {
            BuiltInIntersection::ShapeOffsets => file::Intersection::ShapeOffsets,
            BuiltInIntersection::Discrete => file::Intersection::Discrete,
            BuiltInIntersection::Proximity { alarm_distance, contact_distance, continuous } => {
                file::Intersection::Proximity(file::Proximity { alarm_distance, contact_distance, continuous })
            }
        }),
        response: stages.response.map(SavedEnum::save).transpose()?,
        island_groups: stages.island_groups,
        kinematic_with_static: stages.kinematic_pairs[0].save()?,
        kinematic_with_kinematic: stages.kinematic_pairs[1].save()?,
        region: stages.region.as_ref().map(save_box),
        user_code: file::UserCode::from_bits_truncate(stages.custom.bits()),
    })
}

/// The caller must [validate](SavedStages::validate) them.
pub(super) fn load_stages(saved: &file::Stages) -> SavedStages {
    SavedStages {
        intersection: saved.intersection.map(|method| match method {
            file::Intersection::ShapeOffsets => BuiltInIntersection::ShapeOffsets,
            file::Intersection::Discrete => BuiltInIntersection::Discrete,
            file::Intersection::Proximity(file::Proximity { alarm_distance, contact_distance, continuous }) => {
                BuiltInIntersection::Proximity { alarm_distance, contact_distance, continuous }
            }
        }),
        response: saved.response.map(ResponseKind::load),
        island_groups: saved.island_groups,
        kinematic_pairs: [saved.kinematic_with_static, saved.kinematic_with_kinematic].map(PairFiltering::load),
        region: saved.region.map(load_box),
        custom: CustomStages::from_bits_truncate(saved.user_code.bits()),
    }
}
