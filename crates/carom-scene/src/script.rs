//! All of a run that is not its world, and the form in which that is attached to a saved world.

use carom_core::check;
use carom_math::Real;
use carom_world::{SaveError, SavedWorld, WorldBuilder};
use serde::{Deserialize, Serialize};

use crate::error::At;
use crate::names::{Names, SavedNames};
use crate::timeline::Timeline;
use crate::{PipelineSettings, Run, SceneError, SceneErrorKind};

/// An attachment starts with this, and then one byte for its version.
const TAG: &[u8] = b"carom-scene";
const VERSION: u8 = 1;

#[derive(Clone, Debug, Default)]
pub(crate) struct Script {
    pub(crate) about: String,
    pub(crate) names: Names,
    pub(crate) timeline: Timeline,
    pub(crate) pipeline: PipelineSettings,
    pub(crate) timestep: Real,
    pub(crate) steps_planned: u64,
    pub(crate) steps_done: u64,
}

#[derive(Serialize, Deserialize)]
struct SavedScript {
    about: String,
    names: SavedNames,
    timeline: Timeline,
    /// As in a scene file.
    pipeline: String,
    timestep: Real,
    steps_planned: u64,
    steps_done: u64,
}

fn damaged(reason: impl ToString) -> SceneError {
    SaveError::Damaged(reason.to_string()).into()
}

impl Script {
    /// The length of a step where none is given, in seconds.
    pub(crate) const TIMESTEP: Real = 1.0 / 60.0;

    pub(crate) fn to_attachment(&self) -> Result<Vec<u8>, SceneError> {
        let Self { timestep, steps_planned, steps_done, .. } = *self;
        let (about, names, timeline) = (self.about.clone(), self.names.save(), self.timeline.clone());
        let pipeline = serde_json::to_string(&self.pipeline).map_err(SceneError::malformed)?;
        let saved = SavedScript { about, names, timeline, pipeline, timestep, steps_planned, steps_done };
        postcard::to_extend(&saved, [TAG, &[VERSION]].concat()).map_err(SceneError::malformed)
    }

    /// A world that no scene saved has no names, no rules and no actions.
    pub(crate) fn of(saved: &SavedWorld) -> Result<Self, SceneError> {
        let bytes = match saved.attachment().strip_prefix(TAG) {
            None => return Ok(Self { timestep: Self::TIMESTEP, ..Self::default() }),
            Some([VERSION, bytes @ ..]) => bytes,
            Some(_) => {
                return Err(SceneError::new(SceneErrorKind::Unsupported, "the saved scene is in a newer format"));
            }
        };
        let SavedScript { about, names, timeline, pipeline, timestep, steps_planned, steps_done } =
            postcard::from_bytes(bytes).map_err(|_| damaged("its scene cannot be decoded"))?;
        check::duration("the timestep", timestep).map_err(damaged)?;
        check::that(steps_done < u64::MAX / 2, "its count of steps is out of range").map_err(damaged)?;
        let (names, pipeline) =
            (Names::load(names).map_err(damaged)?, serde_json::from_str(&pipeline).map_err(damaged)?);
        Ok(Self { about, names, timeline, pipeline, timestep, steps_planned, steps_done })
    }

    pub(crate) fn resume(self, saved: &SavedWorld, builder: WorldBuilder) -> Result<Run, SceneError> {
        let builder = builder.try_stages(|stages| self.pipeline.apply(stages))?.load(saved);
        match self.timeline.equip(builder).build() {
            Err(carom_world::Error::Saved(error)) => Err(error.into()),
            built => Ok(Run::new(built.at("the settings")?, self)),
        }
    }
}
