//! The scene format, key for key, but for its materials and joints. `docs/scenes.md` is its manual.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use bitflags::Flags;
use carom_core::BodyKind;
use carom_filter::{PairFlags, parse_flag};
use carom_math::Real;
use carom_solver::LockedAxes;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::PipelineSettings;
use crate::joints::{JointEntry, SetMotor};
use crate::json::{PathOr, Word};
use crate::materials::{MaterialEntry, SetMaterial, TriangleMaterials};
use crate::modify::Modify;
use crate::text::unknown;

pub(crate) type Vector = [Real; 3];
pub(crate) type Quaternion = [Real; 4];
pub(crate) type Name = Box<str>;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct SceneFile {
    /// For editors.
    #[serde(rename = "$schema")]
    pub(crate) _schema: Option<String>,
    pub(crate) format: Option<u64>,
    pub(crate) about: String,
    pub(crate) steps: Option<u64>,
    pub(crate) timestep: Option<Real>,
    pub(crate) gravity: Option<Vector>,
    pub(crate) substeps: Option<u32>,
    pub(crate) sleep: Option<bool>,
    pub(crate) ccd_passes: Option<u32>,
    pub(crate) pipeline: PipelineSettings,
    pub(crate) bounce_threshold: Option<Real>,
    pub(crate) pool_static_forces: bool,
    pub(crate) materials: BTreeMap<Name, MaterialEntry>,
    pub(crate) bodies: Vec<BodyEntry>,
    pub(crate) joints: Vec<JointEntry>,
    pub(crate) filter: Vec<RuleEntry>,
    pub(crate) actions: Vec<ActionEntry>,
}

impl SceneFile {
    pub(crate) fn steps(&self) -> u64 {
        self.steps.unwrap_or(60)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct BodyEntry {
    #[serde(default, rename = "$line", skip_serializing)]
    pub(crate) line: u32,
    pub(crate) name: Option<Name>,
    #[cfg_attr(test, schemars(with = "crate::schema::Choice<BodyKind>"))]
    pub(crate) kind: BodyKind,
    pub(crate) position: Vector,
    pub(crate) rotation: Option<Quaternion>,
    pub(crate) linear_velocity: Vector,
    pub(crate) angular_velocity: Vector,
    pub(crate) linear_damping: Real,
    pub(crate) angular_damping: Real,
    pub(crate) gravity_scale: Option<Real>,
    pub(crate) locked_axes: FlagList<LockedAxes>,
    pub(crate) mass: Option<Real>,
    pub(crate) centre_of_mass: Option<Vector>,
    pub(crate) inertia: Option<Box<InertiaEntry>>,
    pub(crate) ccd: bool,
    pub(crate) force_threshold: Option<Real>,
    pub(crate) layer: Option<Name>,
    pub(crate) user_data: u64,
    pub(crate) shapes: Box<[ShapeEntry]>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected an inertia: three moments, or three rows of three")]
pub(crate) enum InertiaEntry {
    Moments(Vector),
    Tensor([Vector; 3]),
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct ShapeEntry {
    #[serde(default, rename = "$line", skip_serializing)]
    pub(crate) line: u32,
    pub(crate) sphere: Option<Real>,
    #[serde(rename = "box")]
    pub(crate) cuboid: Option<Vector>,
    pub(crate) capsule: Option<RoundEntry>,
    pub(crate) cylinder: Option<RoundEntry>,
    pub(crate) plane: Option<Vector>,
    pub(crate) hull: Option<Box<PathOr<Vec<Vector>>>>,
    pub(crate) mesh: Option<Box<PathOr<MeshEntry>>>,
    pub(crate) height_field: Option<Box<HeightFieldEntry>>,
    pub(crate) name: Option<Name>,
    pub(crate) position: Vector,
    pub(crate) rotation: Option<Quaternion>,
    pub(crate) material: Option<Word>,
    pub(crate) triangle_materials: Option<Box<TriangleMaterials>>,
    pub(crate) density: Option<Real>,
    pub(crate) trigger: bool,
    pub(crate) layer: Option<Name>,
    pub(crate) contact_offset: Option<Real>,
    pub(crate) rest_offset: Real,
    pub(crate) user_data: u64,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct RoundEntry {
    pub(crate) radius: Real,
    pub(crate) half_height: Real,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct MeshEntry {
    pub(crate) vertices: Vec<Vector>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct HeightFieldEntry {
    pub(crate) heights: Vec<Vec<Real>>,
    pub(crate) spacing: Option<[Real; 2]>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct RuleEntry {
    #[serde(default, rename = "$line", skip_serializing)]
    pub(crate) line: u32,
    pub(crate) between: [Word; 2],
    pub(crate) flags: Option<FlagList<PairFlags>>,
    pub(crate) action: Option<Discard>,
    pub(crate) modify: Option<Modify>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Discard {
    Kill,
    Suppress,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct ActionEntry {
    #[serde(default, rename = "$line", skip_serializing)]
    pub(crate) line: u32,
    pub(crate) step: u64,
    pub(crate) remove_body: Option<Word>,
    pub(crate) remove_shape: Option<Word>,
    pub(crate) remove_joint: Option<Word>,
    pub(crate) set_motor: Option<SetMotor>,
    pub(crate) set_material: Option<SetMaterial>,
    pub(crate) set_velocity: Option<SetVelocity>,
    pub(crate) set_pose: Option<SetPose>,
    pub(crate) set_force: Option<SetForce>,
    pub(crate) apply_impulse: Option<ApplyImpulse>,
    pub(crate) set_gravity: Option<Vector>,
    pub(crate) refilter: Option<Refilter>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct SetVelocity {
    pub(crate) body: Word,
    pub(crate) linear: Option<Vector>,
    pub(crate) angular: Option<Vector>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct SetPose {
    pub(crate) body: Word,
    pub(crate) position: Option<Vector>,
    pub(crate) rotation: Option<Quaternion>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct SetForce {
    pub(crate) body: Word,
    #[serde(default)]
    pub(crate) force: Vector,
    #[serde(default)]
    pub(crate) torque: Vector,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct ApplyImpulse {
    pub(crate) body: Word,
    pub(crate) impulse: Vector,
    pub(crate) point: Option<Vector>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Refilter {
    pub(crate) body: Word,
    pub(crate) filter: Option<Vec<RuleEntry>>,
}

/// A set of flags, written as a list of names. Names may also be joined by `|`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FlagList<F>(pub(crate) F);

impl<'de, F: Flags + Copy> Deserialize<'de> for FlagList<F> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Names<F>(PhantomData<F>);

        impl<'de, F: Flags + Copy> Visitor<'de> for Names<F> {
            type Value = FlagList<F>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a list of flag names")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut names: A) -> Result<Self::Value, A::Error> {
                let (mut flags, mut seen) = (F::empty(), Vec::new());
                while let Some(joined) = names.next_element::<String>()? {
                    for name in joined.split('|').map(str::trim) {
                        let known = F::FLAGS.iter().map(|flag| flag.name());
                        let flag: F = parse_flag(name).map_err(|_| de::Error::custom(unknown("flag", name, known)))?;
                        if seen.contains(&flag.bits()) {
                            return Err(de::Error::custom(format_args!("the flag {name:?} is given twice")));
                        }
                        seen.push(flag.bits());
                        flags.insert(flag);
                    }
                }
                Ok(FlagList(flags))
            }
        }

        deserializer.deserialize_seq(Names(PhantomData))
    }
}
