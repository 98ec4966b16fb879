//! The scene format, key for key, and its conversion to the model. `docs/reference/scene-format.md` is its manual.
//!
//! **The names of these fields and variants are the file format**, and its JSON Schema is generated from them.

mod action;
mod body;
mod joint;
mod material;
mod pipeline;
mod robot;
mod rule;
pub(super) mod shape;

use std::collections::BTreeMap;
use std::path::PathBuf;

use carom_math::Real;
use serde::Deserialize;

use self::action::Action;
pub(super) use self::body::{Body, BodyKind};
use self::joint::Joint;
use self::material::Material;
use self::pipeline::Pipeline;
pub(super) use self::rule::Rule;
use crate::error::SceneError;
use crate::files::FileLoader;
use crate::mesh::MeshCache;
use crate::model::{Model, Name, Settings, Vector};

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(super) struct Scene {
    /// The address of this schema, for editors. Carom ignores it.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// The version of the format, which is 1.
    pub(super) format: Option<u64>,
    /// Free text, which the run's summary shows.
    about: String,
    /// How many steps to take. The default is 60.
    pub(super) steps: Option<u64>,
    /// The length of a step, in seconds. The default is 1/60.
    timestep: Option<Real>,
    /// In m/s². The default is 9.81 along −y.
    pub(super) gravity: Option<Vector>,
    /// The solver's substeps in each step. The default is 4.
    substeps: Option<u32>,
    /// Whether bodies at rest may sleep. By default they may.
    sleep: Option<bool>,
    /// The most impacts that continuous collision detection gives a body in a step.
    pub(super) ccd_passes: Option<u32>,
    /// The stages of collision detection and response.
    pub(super) pipeline: Pipeline,
    /// The speed of approach below which nothing bounces, in m/s.
    bounce_threshold: Option<Real>,
    /// Whether fast bodies without `ccd` are swept. By default they are.
    sweeps: Option<bool>,
    /// Whether the forces from all static bodies are added up against a force threshold.
    pool_static_forces: bool,
    /// The materials, by name.
    materials: BTreeMap<Name, Material>,
    /// The bodies, with their shapes.
    pub(super) bodies: Vec<Body>,
    /// The joints between bodies.
    joints: Vec<Joint>,
    /// Robots from URDF or MJCF files.
    pub(super) robots: Vec<robot::Robot>,
    /// Rules for how pairs of shapes collide and report. The first that matches decides.
    pub(super) filter: Vec<Rule>,
    /// Edits that are made just before given steps.
    pub(super) actions: Vec<Action>,
}

impl Scene {
    pub(super) fn into_model(self, folders: &[PathBuf]) -> Result<Model, SceneError> {
        let (pipeline, default) = (self.pipeline.into_model()?, Settings::default());
        let settings = Settings {
            steps: self.steps.unwrap_or(default.steps),
            timestep: self.timestep.unwrap_or(default.timestep),
            substeps: self.substeps.unwrap_or(default.substeps),
            gravity: self.gravity.unwrap_or(default.gravity),
            sleep: self.sleep.unwrap_or(default.sleep),
            ccd_passes: self.ccd_passes.unwrap_or(pipeline.default_ccd_passes()),
            bounce_threshold: self.bounce_threshold,
            sweeps: self.sweeps.unwrap_or(default.sweeps),
            pool_static_forces: self.pool_static_forces,
        };
        let materials = self.materials.into_iter().map(|(name, material)| {
            material.into_model(&format!("material {name:?}")).map(|material| (name, material))
        });
        let mut meshes = MeshCache::new(FileLoader::new(folders));
        let mut model = Model {
            about: self.about,
            settings,
            pipeline,
            materials: materials.collect::<Result<_, _>>()?,
            bodies: convert_all(self.bodies, |body, index| body.into_model(index, &mut meshes))?,
            joints: convert_all(self.joints, Joint::into_model)?,
            rules: convert_all(self.filter, |rule, _| rule.into_model())?,
            actions: convert_all(self.actions, |action, _| action.into_model())?,
            files: meshes.files.into_loaded_paths(),
            ..Model::default()
        };
        model.diagnostics.warnings.extend(meshes.doubts.into_values().flatten());
        robot::add_all(self.robots, folders, &mut model).map(|()| model)
    }
}

/// Converts each item, given its index. The result reuses the list's memory where it fits.
fn convert_all<T, U>(
    items: Vec<T>,
    mut convert: impl FnMut(T, usize) -> Result<U, SceneError>,
) -> Result<Vec<U>, SceneError> {
    items.into_iter().enumerate().map(|(index, item)| convert(item, index)).collect()
}

/// The only item, if there is exactly one.
fn exactly_one<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}

/// Declares the words that a file has for an enum of the engine or the model, whose variants have the same names.
macro_rules! keywords {
    ($(#[$outer:meta])* $name:ident => $target:ty { $($(#[$inner:meta])* $variant:ident),* $(,)? }) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema, serde::Serialize))]
        #[serde(rename_all = "snake_case")]
        $(#[$outer])*
        pub(in crate::json) enum $name {
            $($(#[$inner])* $variant),*
        }

        impl From<$name> for $target {
            fn from(keyword: $name) -> Self {
                match keyword {
                    $($name::$variant => Self::$variant),*
                }
            }
        }
    };
}
use keywords;
