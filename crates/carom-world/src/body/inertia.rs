//! A body's mass along its principal axes.

use carom_core::check;
use carom_geometry::MassProperties;
use carom_math::{Mat3, Pose, Real, Vec3, max, pose, principal_axes, splat};

use super::description::MassSource;
use crate::Error;

/// The least and the greatest mass, in kg, and moment of inertia, in kg·m². Their inverses and roots stay in range.
const MASSES: (Real, Real) = (1e-18, 1e24);
const MOMENTS: (Real, Real) = (1e-30, 1e36);
/// A moment below this share of the greatest is lost in the rounding of the tensor, and is raised to it.
const MIN_MOMENT_SHARE: Real = 1e-7;

/// What a body keeps of its [`MassSource`].
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) enum MassRule {
    Densities,
    /// The mass stays when the shapes change.
    Total,
    /// Everything stays.
    Given,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Principal {
    pub(crate) mass: Real,
    pub(crate) moments: Vec3,
    /// The centre of mass and the principal axes, in the body's frame.
    pub(crate) frame: Pose,
    pub(crate) rule: MassRule,
}

fn check_mass(mass: Real) -> Result<Real, Error> {
    Ok(check::within("a body's mass", mass, MASSES.0, MASSES.1)?)
}

impl Principal {
    /// `of_shapes` is the mass that the shapes' densities give.
    pub(crate) fn new(source: MassSource, of_shapes: MassProperties) -> Result<Self, Error> {
        let of_shapes = if of_shapes == MassProperties::ZERO {
            MassProperties::new(1.0, Vec3::zeros(), Mat3::identity())
        } else {
            of_shapes
        };
        let (properties, rule) = match source {
            MassSource::Densities => (of_shapes, MassRule::Densities),
            MassSource::Total(mass) => (of_shapes.with_mass(check_mass(mass)?), MassRule::Total),
            MassSource::Given(properties) => (properties, MassRule::Given),
        };
        let (mass, inertia) = (check_mass(properties.mass())?, properties.inertia());
        let centre = check::bounded("a body's centre of mass", properties.centre())?;
        inertia
            .iter()
            .try_for_each(|&part| check::within("a body's inertia", part, -MOMENTS.1, MOMENTS.1).map(drop))?;
        let (mut moments, axes) = principal_axes(&((inertia + inertia.transpose()) * 0.5));
        if rule != MassRule::Given {
            moments = moments.zip_map(&splat(MIN_MOMENT_SHARE * moments.amax()), max);
        }
        Self { mass, moments, frame: pose(centre, axes), rule }.checked()
    }

    pub(super) fn checked(self) -> Result<Self, Error> {
        check_mass(self.mass)?;
        for &moment in &self.moments {
            check::within("a body's principal moment of inertia", moment, MOMENTS.0, MOMENTS.1)?;
        }
        Ok(self)
    }

    /// The same rule, for other shapes.
    pub(crate) fn for_shapes(&self, of_shapes: MassProperties) -> Result<Self, Error> {
        match self.rule {
            MassRule::Densities => Self::new(MassSource::Densities, of_shapes),
            MassRule::Total => Self::new(MassSource::Total(self.mass), of_shapes),
            MassRule::Given => Ok(*self),
        }
    }

    pub(crate) fn properties(&self) -> MassProperties {
        MassProperties::new(self.mass, Vec3::zeros(), Mat3::from_diagonal(&self.moments)).moved(&self.frame)
    }
}
