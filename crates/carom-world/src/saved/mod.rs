//! Saved worlds: the conversion between a live world and the plain data of `carom-save`, which owns the file formats.
//!
//! No live type is written to a file, so a change to the engine cannot change a format by accident. `carom-save` checks
//! only a file's structure: **every index and every number is checked here**, as the calls that build a world check
//! theirs.

mod articulations;
mod bodies;
mod common;
mod geometry;
mod joints;
mod manifolds;
mod materials;
mod pairs;
mod settings;
mod shapes;
mod vehicles;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use carom_core::check;
use carom_geometry::Geometry;
use carom_pipeline::{SavedPairs, SavedStages};
pub use carom_save::SaveError;
use carom_save::{Contents, format2 as file};

use self::common::{check_span, save_handles};
use self::geometry::GeometryList;
use crate::error::Error;
use crate::settings::WorldSettings;
use crate::world::World;

/// A world in the form in which it is stored or sent. [`World::save`] makes one, and
/// [`WorldBuilder::load`](crate::WorldBuilder::load) opens it.
///
/// It holds all of the world but its last events and warnings, and its user's code: a shader, a filter callback, a
/// contact modifier and stages of one's own must be given to the builder again.
#[derive(Clone)]
pub struct SavedWorld {
    world: Arc<file::World>,
    /// What only fixes the last bits of later steps. A file from another release may have none that this one can use.
    solver_state: Option<Arc<file::SolverState>>,
    attachment: Arc<[u8]>,
    /// By shape, the geometries of the template that it was saved beside.
    template: Arc<[Option<Geometry>]>,
}

impl SavedWorld {
    /// The version of the format that this release writes. It reads this one and every earlier one.
    pub const FORMAT: u32 = carom_save::FORMAT;
    /// The longest file, in bytes.
    pub const MAX_BYTES: u64 = carom_save::MAX_BYTES;
    /// The most bodies that a saved world can have had at once. The same limit holds for shapes and for joints.
    pub const MAX_HANDLES: u64 = common::MAX_HANDLES;

    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read, or as for [`from_bytes`](Self::from_bytes).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        Self::from_bytes(&carom_save::read_file(path)?)
    }

    /// Writes a file. If that fails, or the machine stops half way, any file that was there is left whole.
    ///
    /// # Errors
    /// If it cannot be written, or would be too long.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        carom_save::write_file(path, &self.to_bytes()?)
    }

    /// Whether some bytes begin as a saved world does, sound or not.
    pub fn has_signature(bytes: &[u8]) -> bool {
        carom_save::has_signature(bytes)
    }

    /// From the bytes of a file, in any format that a release up to this one has written.
    ///
    /// # Errors
    /// If they are of something else, cut off, damaged, too many, or in a newer format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SaveError> {
        let Contents { world, solver_state, attachment } = carom_save::decode(bytes)?;
        // The builder takes on the stages in a call that cannot fail, so they are checked now.
        settings::load_stages(&world.stages).validate().map_err(SaveError::damaged)?;
        let (solver_state, attachment) = (solver_state.map(Arc::new), attachment.into());
        Ok(Self { world: Arc::new(world), solver_state, attachment, template: Arc::default() })
    }

    /// The bytes of a file, in the newest format.
    ///
    /// # Errors
    /// If there would be too many.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        carom_save::encode(&self.world, self.solver_state.as_deref(), &self.attachment)
    }

    /// The same, with bytes of the caller's own to be stored beside it, such as the rest of a game's state.
    #[must_use]
    pub fn with_attachment(self, bytes: &[u8]) -> Self {
        Self { attachment: bytes.into(), ..self }
    }

    /// Gives back what [`World::save_beside`] left out. `template` is that world, or one that was loaded from a save of it.
    #[must_use]
    pub fn beside(self, template: &World) -> Self {
        Self { template: template.geometries_by_shape().into(), ..self }
    }

    /// The bytes that were given to [`with_attachment`](Self::with_attachment).
    pub fn attachment(&self) -> &[u8] {
        &self.attachment
    }

    /// Whether it holds all that this release needs to go on bit for bit. One from another release may not, and then
    /// goes on from the same bodies, touches and forces.
    pub fn is_exact(&self) -> bool {
        self.solver_state.is_some()
    }

    /// Replaces the settings that are saved. They are checked when the world is built.
    pub(crate) fn apply_settings(&self, settings: &mut WorldSettings) {
        settings::load_settings(&self.world.settings, settings);
    }

    pub(crate) fn stages(&self) -> SavedStages {
        settings::load_stages(&self.world.stages)
    }

    /// Fills an empty world. Any error means that the file is damaged.
    pub(crate) fn fill(&self, world: &mut World) -> Result<(), Error> {
        let (saved, state) = (&*self.world, self.solver_state.as_deref());
        check::that(!saved.materials.is_empty(), "there is no default material")?;
        world.materials = saved.materials.iter().map(materials::load_material).collect::<Result<_, _>>()?;
        world.load_bodies(saved, &self.template)?;
        world.load_articulations(saved, state)?;
        world.load_joints(saved, state)?;
        world.load_vehicles(&saved.vehicles)?;

        let World { pipeline, solver, bodies, .. } = world;
        pairs::load_pairs(saved, state)?.load_into(pipeline, &bodies.table, &mut |edge, colour| match colour {
            Some(colour) => solver.restore_contact(edge, colour),
            None => solver.add_contact(edge),
        })?;
        if let Some(state) = state {
            world.load_joint_colours(state);
            world.load_body_states(&state.bodies)?;
            let substep = check::within("the last substep", state.tuned_substep, 0.0, World::MAX_STEP)?;
            world.solver.set_tuned_substep(substep);
            world.solver.set_next_serials([state.next_manifold_serial, state.next_joint_serial]);
        }
        Ok(())
    }
}

impl World {
    /// The world as it is now, to store or to send. For rollback, a [snapshot](Self::snapshot) is far cheaper.
    ///
    /// # Errors
    /// If it has had more than [`SavedWorld::MAX_HANDLES`] of something, or a step was
    /// [interrupted](Error::Interrupted).
    pub fn save(&self) -> Result<SavedWorld, Error> {
        self.with_masses_applied().save_with(GeometryList::default())
    }

    /// Saves a clone of `template`, without the hulls, meshes and height fields that it still shares with that. So the copies of a
    /// batch stay small. The result opens only [beside](SavedWorld::beside) the template, whose geometry it then shares again.
    ///
    /// # Errors
    /// As for [`save`](Self::save).
    pub fn save_beside(&self, template: &Self) -> Result<SavedWorld, Error> {
        self.with_masses_applied().save_with(GeometryList::beside(template.geometries_by_shape()))
    }

    fn save_with(&self, mut geometries: GeometryList) -> Result<SavedWorld, Error> {
        self.ensure_not_poisoned()?;
        let (body_handles, shape_handles) = (self.bodies.handles(), self.pipeline.colliders.handles());
        check_span(body_handles).and(check_span(shape_handles)).and(check_span(&self.joints.slots))?;
        check_span(&self.articulations.slots)?;

        let table = SavedPairs::of(&self.pipeline);
        let bodies = self.save_bodies(&mut geometries)?;
        let (joints, joint_states) = self.save_joints()?;
        let (pairs, pair_states) = table.pairs.iter().map(pairs::save_pair).collect::<Result<_, _>>()?;
        let world = file::World {
            settings: settings::save_settings(&self.settings),
            stages: settings::save_stages(&SavedStages::of(&self.pipeline))?,
            materials: self.materials.iter().map(materials::save_material).collect::<Result<_, _>>()?,
            geometries: geometries.finish(),
            body_handles: save_handles(body_handles),
            shape_handles: save_handles(shape_handles),
            joint_handles: save_handles(&self.joints.slots),
            bodies,
            joints,
            articulation_handles: save_handles(&self.articulations.slots),
            articulations: self.articulations().map(|own| self.save_articulation(own)).collect::<Result<_, _>>()?,
            vehicles: self.save_vehicles(),
            pins: self.save_pins()?,
            pairs,
            pending: pairs::save_pending(&table, self.save_joint_events()?),
        };
        let [next_manifold_serial, next_joint_serial] = self.solver.next_serials();
        let solver_state = file::SolverState {
            shape_bounds: table.bounds.iter().map(common::save_box).collect(),
            bounds_fitted_for: table.fitted_for,
            pairs: pair_states,
            joints: joint_states,
            next_manifold_serial,
            next_joint_serial,
            tuned_substep: self.solver.tuned_substep(),
            bodies: self.save_body_states(),
            articulation_forces: self.articulations().map(|own| own.inner().state.warm_start.clone()).collect(),
        };
        Ok(SavedWorld {
            world: Arc::new(world),
            solver_state: Some(Arc::new(solver_state)),
            attachment: Arc::default(),
            template: Arc::default(),
        })
    }
}

impl fmt::Debug for SavedWorld {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SavedWorld").field("settings", &self.world.settings).finish_non_exhaustive()
    }
}
