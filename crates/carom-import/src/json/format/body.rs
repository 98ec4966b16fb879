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
    /// Unique among the bodies. The default is `#` and its index.
    name: Option<Name>,
    /// What moves it: nothing, its own velocity, or forces.
    pub(in crate::json) kind: BodyKind,
    /// Of its origin, in metres.
    position: Point,
    /// A quaternion, as x, y, z, w.
    rotation: Option<Quaternion>,
    /// Of its centre of mass, in the world frame, in m/s.
    linear_velocity: Vector,
    /// In the world frame, in rad/s.
    angular_velocity: Vector,
    /// The rate at which its velocity decays, in 1/s.
    pub(in crate::json) linear_damping: Real,
    /// The rate at which its spin decays, in 1/s.
    pub(in crate::json) angular_damping: Real,
    /// A factor on the gravity that it feels.
    pub(in crate::json) gravity_scale: Option<Real>,
    /// The world axes along and about which it cannot move.
    pub(in crate::json) locked_axes: FlagList<LockedAxes>,
    /// In kg. By default the densities of its shapes give it.
    pub(in crate::json) mass: Option<Real>,
    /// In its own frame, in metres. It needs `mass` and `inertia`.
    centre_of_mass: Option<Vector>,
    /// Three moments or three rows, in its own frame, in kg·m². It needs `mass`.
    inertia: Option<Box<Inertia>>,
    /// Whether it has continuous collision detection. That also needs `ccd_passes`, and a rule with DETECT_CCD_CONTACT.
    pub(in crate::json) ccd: bool,
    /// The contact force above which it reports force events, in newtons.
    force_threshold: Option<Real>,
    /// A label for filter rules, which its shapes share.
    layer: Option<Name>,
    /// A number that is returned with its events.
    user_data: u64,
    /// What it collides with.
    // Not a `Vec`, which would keep room for four shapes in every body.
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
        let shapes = convert_all(self.shapes.into(), |shape, index| {
            shape.into_model((&name, index), self.kind == BodyKind::Dynamic, meshes)
        })?;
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
