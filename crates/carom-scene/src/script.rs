//! The part of a run that is not its world.

use carom_import::model::Settings;
use carom_math::Real;

use crate::names::Names;
use crate::pipeline::PipelineSettings;
use crate::timeline::Timeline;

/// A scene's names, rules and remaining actions, and how far it has got. It is saved with its world.
#[derive(Clone, Debug)]
pub(crate) struct Script {
    pub(crate) about: String,
    pub(crate) names: Names,
    pub(crate) timeline: Timeline,
    pub(crate) pipeline: PipelineSettings,
    pub(crate) timestep: Real,
    pub(crate) steps_planned: u64,
    pub(crate) steps_done: u64,
}

/// The script of a world that no scene made: no names, no rules and no actions.
impl Default for Script {
    fn default() -> Self {
        Self {
            about: String::new(),
            names: Names::default(),
            timeline: Timeline::default(),
            pipeline: PipelineSettings::default(),
            timestep: Settings::default().timestep,
            steps_planned: 0,
            steps_done: 0,
        }
    }
}
