//! A body's mass along its principal axes.

use carom_core::check;
use carom_geometry::MassProperties;
use carom_math::{Mat3, Pose, Real, Vec3, max, pose, principal_axes, splat};

use crate::error::Error;

/// The least and the greatest mass, in kg, and moment of inertia, in kg·m². Their inverses and roots stay in range.
const MASS_RANGE: (Real, Real) = (1e-18, 1e24);
const MOMENT_RANGE: (Real, Real) = (1e-30, 1e36);
/// A moment below this fraction of the greatest is lost in the rounding of the tensor, and is raised to it.
const MIN_MOMENT_FRACTION: Real = 1e-7;

/// Where a dynamic body's mass comes from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum MassSource {
    /// The densities of its shapes.
    Densities,
    /// A total, in kg, that is spread as those densities say.
    Total(Real),
    /// The user, whatever its shapes.
    Given(MassProperties),
}

/// What some shapes give a body's mass to go by.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShapeMass {
    pub(crate) by_density: MassProperties,
    /// Of those that have no density, as if it were 1.
    pub(crate) by_volume: MassProperties,
}

impl ShapeMass {
    pub(crate) const ZERO: Self = Self { by_density: MassProperties::ZERO, by_volume: MassProperties::ZERO };

    pub(crate) fn joined(self, other: Self) -> Self {
        Self { by_density: self.by_density.joined(other.by_density), by_volume: self.by_volume.joined(other.by_volume) }
    }
}

/// Which [`MassSource`] a body has, and so what happens to its mass when its shapes change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MassRule {
    /// Everything follows the shapes.
    Densities,
    /// The mass stays, and the centre and the inertia follow the shapes.
    Total,
    /// Everything stays.
    Given,
}

/// A mass in kg, and its principal moments of inertia in kg·m².
#[derive(Clone, Copy, Debug)]
pub(crate) struct PrincipalInertia {
    pub(crate) mass: Real,
    pub(crate) moments: Vec3,
    /// The centre of mass and the principal axes, in the body's frame.
    pub(crate) frame: Pose,
    pub(crate) rule: MassRule,
}

fn check_mass(mass: Real) -> Result<Real, Error> {
    Ok(check::within("a body's mass", mass, MASS_RANGE.0, MASS_RANGE.1)?)
}

impl PrincipalInertia {
    pub(crate) fn new(source: MassSource, of_shapes: ShapeMass) -> Result<Self, Error> {
        let goes_by_volume = matches!(source, MassSource::Total(_)) && of_shapes.by_density == MassProperties::ZERO;
        let of_shapes = if goes_by_volume { of_shapes.by_volume } else { of_shapes.by_density };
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
            .try_for_each(|&part| check::within("a body's inertia", part, -MOMENT_RANGE.1, MOMENT_RANGE.1).map(drop))?;
        let (mut moments, axes) = principal_axes(&((inertia + inertia.transpose()) * 0.5));
        if rule != MassRule::Given {
            moments = moments.zip_map(&splat(MIN_MOMENT_FRACTION * moments.amax()), max);
        }
        Self { mass, moments, frame: pose(centre, axes), rule }.checked()
    }

    pub(crate) fn checked(self) -> Result<Self, Error> {
        check_mass(self.mass)?;
        for &moment in &self.moments {
            check::within("a body's principal moment of inertia", moment, MOMENT_RANGE.0, MOMENT_RANGE.1)?;
        }
        Ok(self)
    }

    /// The mass and inertia that the same body has with other shapes.
    pub(crate) fn for_shapes(&self, of_shapes: ShapeMass) -> Result<Self, Error> {
        match self.rule {
            MassRule::Densities => Self::new(MassSource::Densities, of_shapes),
            MassRule::Total => Self::new(MassSource::Total(self.mass), of_shapes),
            MassRule::Given => Ok(*self),
        }
    }

    pub(crate) fn properties(&self) -> MassProperties {
        MassProperties::new(self.mass, Vec3::zeros(), Mat3::from_diagonal(&self.moments)).moved(&self.frame)
    }

    /// The same spread of another mass.
    pub(crate) fn with_mass(&self, mass: Real) -> Result<Self, Error> {
        let rule = if self.rule == MassRule::Given { MassRule::Given } else { MassRule::Total };
        Self { mass, moments: self.moments * (mass / self.mass), rule, ..*self }.checked()
    }
}
