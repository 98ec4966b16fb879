//! The items of `bodies`.

use carom_geometry::MassProperties;
use carom_math::{Mat3, Real};
use carom_solver::LockedAxes;
use serde::Deserialize;

use super::shape::Shape;
use super::{convert_all, keywords};
use crate::error::SceneError;
use crate::json::flags::FlagList;
use crate::mesh::MeshCache;
use crate::model::{BodyDef, MassDef, Name, Point, Quaternion, Vector, default_name};

keywords!(#[derive(Default)] BodyKind => carom_core::BodyKind { Static, Kinematic, #[default] Dynamic });

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(in crate::json) struct Body {
    #[serde(default, rename = "$line")]
    pub(in crate::json) line: u32,
    name: Option<Name>,
    pub(in crate::json) kind: BodyKind,
    position: Point,
    rotation: Option<Quaternion>,
    linear_velocity: Vector,
    angular_velocity: Vector,
    pub(in crate::json) linear_damping: Real,
    pub(in crate::json) angular_damping: Real,
    pub(in crate::json) gravity_scale: Option<Real>,
    pub(in crate::json) locked_axes: FlagList<LockedAxes>,
    pub(in crate::json) mass: Option<Real>,
    centre_of_mass: Option<Vector>,
    inertia: Option<Box<Inertia>>,
    pub(in crate::json) ccd: bool,
    force_threshold: Option<Real>,
    layer: Option<Name>,
    user_data: u64,
    /// Not a `Vec`, which would keep room for four shapes in every body.
    shapes: Box<[Shape]>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected an inertia: three moments, or three rows of three")]
enum Inertia {
    Moments(Vector),
    Tensor([Vector; 3]),
}

impl Body {
    pub(super) fn into_model(self, index: usize, meshes: &mut MeshCache<'_>) -> Result<BodyDef, SceneError> {
        let (mass, default) = (self.mass_def(), BodyDef::default());
        let name = self.name.unwrap_or_else(|| default_name(index).into());
        let Some(mass) = mass else {
            let message = "`inertia` needs `mass`, and `centre_of_mass` needs both";
            return Err(SceneError::invalid_in(format_args!("body {name:?}"), message).at_line(self.line));
        };
        let shapes = convert_all(self.shapes.into(), |shape, index| shape.into_model(&name, index, meshes))?;
        Ok(BodyDef {
            line: self.line,
            name,
            kind: self.kind.into(),
            position: self.position,
            rotation: self.rotation.unwrap_or(default.rotation),
            linear_velocity: self.linear_velocity,
            angular_velocity: self.angular_velocity,
            linear_damping: self.linear_damping,
            angular_damping: self.angular_damping,
            gravity_scale: self.gravity_scale.unwrap_or(default.gravity_scale),
            locked_axes: self.locked_axes.0,
            mass,
            ccd: self.ccd,
            force_threshold: self.force_threshold,
            layer: self.layer,
            user_data: self.user_data,
            shapes,
        })
    }

    /// There is none if the keys do not fit together.
    fn mass_def(&self) -> Option<MassDef> {
        match (self.mass, self.centre_of_mass, self.inertia.as_deref()) {
            (None, None, None) => Some(MassDef::FromDensity),
            (Some(mass), None, None) => Some(MassDef::Total(mass)),
            (Some(mass), centre, Some(inertia)) => {
                let tensor = match *inertia {
                    Inertia::Moments(moments) => Mat3::from_diagonal(&moments.into()),
                    Inertia::Tensor(rows) => Mat3::from(rows),
                };
                Some(MassDef::Explicit(Box::new(MassProperties::new(mass, centre.unwrap_or_default(), tensor))))
            }
            _ => None,
        }
    }
}
