//! Saved worlds.
//!
//! A file holds the world's *meaning*, which every later release must read: **a change to any type within [`Meaning`]
//! needs a new format number and a migration**. Beside it are the [`Details`] that only fix the last bits of later
//! results. A release that has others raises their version, and rebuilds them for older files.

mod error;
mod file;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use carom_core::{Handle, Material, SavedSlots, Slots, check};
use carom_math::Real;
use carom_pipeline::{PairDetails, SavedPairs, SavedStages};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::error::SaveError;
use crate::body::SavedBodies;
use crate::joint::SavedJoints;
use crate::{Error, World, WorldBuilder};

const DETAILS_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct SavedSettings {
    gravity: [Real; 3],
    substeps: u32,
    ccd_passes: u32,
    bounce_threshold: Real,
    push_out_speed: Real,
    friction_offset_threshold: Real,
    friction_correlation_distance: Real,
    may_sleep: bool,
    sleep_speed: Real,
    sleep_delay: Real,
    pool_static_forces: bool,
}

#[derive(Serialize, Deserialize)]
struct Meaning {
    settings: SavedSettings,
    stages: SavedStages,
    materials: Vec<Material>,
    bodies: SavedBodies,
    joints: SavedJoints,
    pairs: SavedPairs,
}

#[derive(Serialize, Deserialize)]
struct Details {
    pairs: PairDetails,
    /// Of each live joint, with its serial number.
    joint_colours: Vec<(u8, u32)>,
    next_serials: [u32; 2],
}

/// The body of a file.
#[derive(Serialize, Deserialize)]
struct Sections<'a> {
    meaning: &'a [u8],
    details_version: u32,
    details: &'a [u8],
    attachment: &'a [u8],
}

/// A world in the form in which it is stored or sent. [`World::save`] makes one, and [`WorldBuilder::load`] opens it.
///
/// It holds all of the world but its last events and warnings, and its user's code: a shader, a filter callback, a
/// contact modifier and stages of one's own must be given to the builder again.
#[derive(Clone)]
pub struct SavedWorld {
    meaning: Arc<Meaning>,
    details: Option<Arc<Details>>,
    attachment: Arc<[u8]>,
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>, SaveError> {
    postcard::to_allocvec(value).map_err(SaveError::damaged)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, SaveError> {
    postcard::from_bytes(bytes).map_err(|_| SaveError::damaged("a section cannot be decoded"))
}

fn check_span<H: Handle>(slots: &Slots<H>) -> Result<(), SaveError> {
    let limit = SavedWorld::MAX_HANDLES;
    if slots.span() as u64 > limit {
        Err(SaveError::TooLarge { what: "bodies, shapes or joints", limit })
    } else {
        Ok(())
    }
}

/// Handles, of which `count` must be live.
pub(crate) fn load_slots<H: Handle>(saved: &SavedSlots, count: usize) -> Result<Slots<H>, Error> {
    let slots = Slots::load(saved)?;
    check_span(&slots)?;
    check::that(slots.count() == count, "the handles do not match what they name")?;
    Ok(slots)
}

impl SavedWorld {
    /// The version of the format that this release writes.
    pub const FORMAT: u32 = 1;
    /// The longest file, in bytes.
    pub const MAX_BYTES: u64 = 1 << 30;
    /// The most bodies that a saved world can have had at once, and likewise shapes and joints.
    pub const MAX_HANDLES: u64 = 1 << 23;

    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read, or as for [`from_bytes`](Self::from_bytes).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        Self::from_bytes(&file::read(path.as_ref())?)
    }

    /// Writes a file. If that fails, or the machine stops half way, any file that was there is left whole.
    ///
    /// # Errors
    /// If it cannot be written, or would be too long.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        Ok(file::replace(path.as_ref(), &self.to_bytes()?)?)
    }

    /// Whether some bytes begin as a saved world does, sound or not.
    pub fn has_signature(bytes: &[u8]) -> bool {
        file::has_signature(bytes)
    }

    /// From the bytes of a file.
    ///
    /// # Errors
    /// If they are of something else, cut off, damaged, too many, or in a newer format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SaveError> {
        let sections: Sections<'_> =
            postcard::from_bytes(file::unframed(bytes)?).map_err(|_| SaveError::damaged("its sections overrun it"))?;
        let meaning: Meaning = decode(sections.meaning)?;
        meaning.stages.validate().map_err(SaveError::damaged)?;
        let details = (sections.details_version == DETAILS_VERSION).then(|| decode(sections.details)).transpose()?;
        Ok(Self { meaning: Arc::new(meaning), details: details.map(Arc::new), attachment: sections.attachment.into() })
    }

    /// The bytes of a file.
    ///
    /// # Errors
    /// If there would be too many.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        let (meaning, details) = (&encode(&*self.meaning)?, &self.details.as_deref().map_or(Ok(Vec::new()), encode)?);
        let details_version = if self.is_exact() { DETAILS_VERSION } else { 0 };
        file::framed(&encode(&Sections { meaning, details_version, details, attachment: &self.attachment })?)
    }

    /// The same, with bytes of the caller's own to be stored beside it, such as the rest of a game's state.
    #[must_use]
    pub fn with_attachment(self, bytes: &[u8]) -> Self {
        Self { attachment: bytes.into(), ..self }
    }

    /// Those bytes.
    pub fn attachment(&self) -> &[u8] {
        &self.attachment
    }

    /// Whether it holds all that this release needs to go on bit for bit. One from another release may not, and then
    /// goes on from the same bodies, touches and forces.
    pub fn is_exact(&self) -> bool {
        self.details.is_some()
    }

    pub(crate) fn configure(&self, builder: WorldBuilder) -> WorldBuilder {
        let settings = self.meaning.settings;
        builder
            .gravity(settings.gravity)
            .substeps(settings.substeps)
            .ccd_passes(settings.ccd_passes)
            .bounce_threshold(settings.bounce_threshold)
            .push_out_speed(settings.push_out_speed)
            .friction_offset_threshold(settings.friction_offset_threshold)
            .friction_correlation_distance(settings.friction_correlation_distance)
            .sleep(settings.may_sleep)
            .sleep_threshold(settings.sleep_speed, settings.sleep_delay)
            .pool_static_forces(settings.pool_static_forces)
            .stages(|stages| self.meaning.stages.apply(stages))
    }

    pub(crate) fn stages(&self) -> &SavedStages {
        &self.meaning.stages
    }

    /// Fills an empty world. Any error means that the file is damaged.
    pub(crate) fn fill(&self, world: &mut World) -> Result<(), Error> {
        let Meaning { materials, bodies, joints, pairs, .. } = &*self.meaning;
        check::that(!materials.is_empty(), "there is no default material")?;
        materials.iter().try_for_each(Material::validate)?;
        world.materials.clone_from(materials);
        world.load_bodies(bodies)?;
        world.load_joints(joints)?;

        let (World { pipeline, solver, joints, .. }, details) = (world, self.details.as_deref());
        pipeline.load_pairs(pairs, details.map(|details| &details.pairs), &mut |link, saved| match saved {
            Some(saved) => solver.restore_contact(link, saved),
            None => solver.add_contact(link),
        })?;
        if let Some(Details { joint_colours, next_serials, .. }) = details {
            let mut by_index = vec![(0, 0); joints.slots.span()];
            joints.slots.iter().zip(joint_colours).for_each(|(id, &saved)| by_index[id.index() as usize] = saved);
            solver.recolour_joints(|index| by_index[index as usize]);
            solver.set_next_serials(*next_serials);
        }
        Ok(())
    }
}

impl World {
    /// The world as it is now, to store or to send. For rollback, a [snapshot](Self::snapshot) is far cheaper.
    ///
    /// # Errors
    /// If it has had more than [`SavedWorld::MAX_HANDLES`] of something, or a step was [interrupted](Error::Interrupted).
    pub fn save(&self) -> Result<SavedWorld, Error> {
        self.check_whole()?;
        check_span(&self.bodies.slots).and(check_span(self.pipeline.shapes())).and(check_span(&self.joints.slots))?;
        let (settings, (pairs, pair_details)) = (&self.settings, self.pipeline.save_pairs());
        let settings = SavedSettings {
            gravity: settings.gravity.into(),
            substeps: settings.substeps,
            ccd_passes: self.sweeps.passes,
            bounce_threshold: settings.bounce_threshold,
            push_out_speed: settings.push_out_speed,
            friction_offset_threshold: settings.friction_offset_threshold,
            friction_correlation_distance: settings.friction_correlation_distance,
            may_sleep: self.may_sleep,
            sleep_speed: settings.sleep_speed,
            sleep_delay: settings.sleep_delay,
            pool_static_forces: self.pipeline.pools_static_forces(),
        };
        let (stages, materials) = (self.pipeline.save_stages(), self.materials.clone());
        let meaning =
            Meaning { settings, stages, materials, bodies: self.save_bodies(), joints: self.save_joints(), pairs };
        let joint_colours = self.joints.slots.iter().map(|id| self.solver.joint_colour(id.index())).collect();
        let details = Details { pairs: pair_details, joint_colours, next_serials: self.solver.next_serials() };
        Ok(SavedWorld { meaning: Arc::new(meaning), details: Some(Arc::new(details)), attachment: Arc::default() })
    }
}

impl fmt::Debug for SavedWorld {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SavedWorld").field("settings", &self.meaning.settings).finish_non_exhaustive()
    }
}
