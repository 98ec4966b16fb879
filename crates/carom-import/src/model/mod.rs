//! The description of a simulation that every reader produces.
//!
//! A model is plain data in SI units, with its defaults filled in and its mesh files loaded. Its parts refer to each
//! other by name. A reader checks only the rules of its own format: **names and ranges are checked when a world is
//! built**. So each part keeps the line that it came from, counted from 1, or 0 if it has none.

mod action;
mod body;
mod filter;
mod joint;
mod pipeline;
mod robot;
mod shape;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Deref;
use std::path::PathBuf;

use carom_core::Material;
use carom_math::Real;

pub use self::action::{ActionDef, EditDef};
pub use self::body::{BodyDef, MassDef};
pub use self::filter::{ModifyDef, RuleDef};
pub use self::joint::{AnchorDef, AxisDef, FrameDef, JointDef, MotorDef, SpringDef};
pub use self::pipeline::{BroadPhaseKind, IntersectionKind, NarrowPhaseKind, PipelineDef};
pub use self::robot::{DriveDef, LinkDef, LoopDef, PlacedRobot, RobotCommand, RobotDef, Visual, VisualShape};
pub use self::shape::{GeometryDef, Mesh, ShapeDef, TriangleMaterials};

/// `[x, y, z]`.
pub type Vector = [Real; 3];
/// A point of the world, in double precision.
pub type Point = [f64; 3];
/// `[x, y, z, w]`, of any length but zero.
pub type Quaternion = [Real; 4];
/// The name of a body, a shape, a joint, a material or a layer.
pub type Name = Box<str>;

pub(crate) const IDENTITY: Quaternion = [0.0, 0.0, 0.0, 1.0];

/// One simulation.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// Free text.
    pub about: String,
    /// The settings of the world and of the run.
    pub settings: Settings,
    /// The collision stages.
    pub pipeline: PipelineDef,
    /// The materials, by name.
    pub materials: BTreeMap<Name, MaterialDef>,
    /// The bodies, with their shapes.
    pub bodies: Vec<BodyDef>,
    /// The joints.
    pub joints: Vec<JointDef>,
    /// The robots. Their links are the last of the bodies.
    pub robots: Vec<PlacedRobot>,
    /// The filter rules. The first that matches a pair of shapes decides.
    pub rules: Vec<RuleDef>,
    /// The timed edits. Those of one step are applied in this order.
    pub actions: Vec<ActionDef>,
    /// The other files that were read, such as meshes.
    pub files: Vec<PathBuf>,
    /// What the reader has to tell the user.
    pub diagnostics: Diagnostics,
}

/// The settings of a world and of its run.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// How many steps to take.
    pub steps: u64,
    /// The length of a step, in seconds.
    pub timestep: Real,
    /// The solver's substeps in each step.
    pub substeps: u32,
    /// In m/s².
    pub gravity: Vector,
    /// Whether bodies may sleep.
    pub sleep: bool,
    /// The most swept impacts of one body in a step.
    pub ccd_passes: u32,
    /// The approach speed below which nothing bounces, in m/s, if one is given.
    pub bounce_threshold: Option<Real>,
    /// Whether bodies without CCD are swept.
    pub sweeps: bool,
    /// Whether the forces from all static bodies are summed against a body's force threshold.
    pub pool_static_forces: bool,
}

/// Stored scenes rely on these values, so they do not follow the engine's own defaults.
impl Default for Settings {
    fn default() -> Self {
        Self {
            steps: 60,
            timestep: 1.0 / 60.0,
            substeps: 4,
            gravity: [0.0, -9.81, 0.0],
            sleep: true,
            ccd_passes: 0,
            bounce_threshold: None,
            sweeps: true,
            pool_static_forces: false,
        }
    }
}

/// A material, and the line that defines it.
#[derive(Clone, Copy, Debug)]
pub struct MaterialDef {
    /// Its line.
    pub line: u32,
    /// Its values.
    pub material: Material,
}

impl MaterialDef {
    /// The static and dynamic friction of a material that gives none.
    pub(crate) const DEFAULT_FRICTION: Real = 0.5;
}

/// What a user should know about how a file was read.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    /// The names of the components that were skipped because they change no motion.
    pub skipped: BTreeSet<String>,
    /// What the file asks for and does not get, each with its line.
    pub warnings: Vec<String>,
}

/// A use of a name that is defined elsewhere. It keeps its line for the error if there is no such name.
#[derive(Clone, Default)]
pub struct NameRef {
    /// The name.
    pub name: Name,
    /// The line that uses it.
    pub line: u32,
}

impl<T: Into<Name>> From<T> for NameRef {
    fn from(name: T) -> Self {
        Self { name: name.into(), line: 0 }
    }
}

impl Deref for NameRef {
    type Target = str;

    fn deref(&self) -> &str {
        &self.name
    }
}

impl fmt::Debug for NameRef {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(formatter)
    }
}

/// The name of a body or a joint that was given none: `#` and its index.
pub fn default_name(index: usize) -> String {
    format!("#{index}")
}

/// The name of a shape that was given none: its body's, a slash, and its index in that body.
pub fn default_shape_name(body: &str, index: usize) -> String {
    format!("{body}/{index}")
}
