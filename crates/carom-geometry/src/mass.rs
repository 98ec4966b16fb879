//! Mass, centre of mass and inertia. They are held in double precision, since inertia grows with the fifth power of
//! size.

use carom_math::nalgebra::{Matrix3, Vector3};
use carom_math::{Mat3, Pose, Real, Vec3};

/// A mass, its centre and its inertia tensor, in some frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct MassProperties {
    mass: f64,
    centre: Vector3<f64>,
    inertia: Matrix3<f64>,
}

/// The inertia about the origin of a unit mass at `offset`.
fn point_inertia(offset: Vector3<f64>) -> Matrix3<f64> {
    Matrix3::from_diagonal_element(offset.dot(&offset)) - offset * offset.transpose()
}

impl MassProperties {
    /// No mass at all.
    pub const ZERO: Self = Self {
        mass: 0.0,
        centre: Vector3::new(0.0, 0.0, 0.0),
        inertia: Matrix3::new(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0),
    };

    /// From a mass in kg, its centre in metres, and the inertia tensor about that centre in kg·m².
    pub fn new(mass: Real, centre: impl Into<Vec3>, inertia: impl Into<Mat3>) -> Self {
        Self { mass: mass.into(), centre: centre.into().cast(), inertia: inertia.into().cast() }
    }

    /// The mass, in kg.
    pub fn mass(&self) -> Real {
        self.mass as Real
    }

    /// The centre of mass, in metres.
    pub fn centre(&self) -> Vec3 {
        self.centre.cast()
    }

    /// The inertia tensor about the centre of mass, in kg·m².
    pub fn inertia(&self) -> Mat3 {
        self.inertia.cast()
    }

    /// The same distribution, scaled to another total mass. There must be some mass to begin with.
    pub fn with_mass(self, mass: Real) -> Self {
        Self { mass: mass.into(), ..self.scaled(f64::from(mass) / self.mass) }
    }

    /// The same mass, moved by `pose`.
    pub fn moved(self, pose: &Pose) -> Self {
        let axes: Matrix3<f64> = pose.rotation.to_rotation_matrix().into_inner().cast();
        Self {
            mass: self.mass,
            centre: axes * self.centre + pose.translation.vector.cast(),
            inertia: axes * self.inertia * axes.transpose(),
        }
    }

    /// Both masses as one.
    pub fn joined(self, other: Self) -> Self {
        if self.mass == 0.0 || other.mass == 0.0 {
            return if self.mass == 0.0 { other } else { self };
        }
        let mass = self.mass + other.mass;
        let centre = (self.centre * self.mass + other.centre * other.mass) / mass;
        let about_centre = |part: &Self| part.inertia + point_inertia(part.centre - centre) * part.mass;
        Self { mass, centre, inertia: about_centre(&self) + about_centre(&other) }
    }

    pub(crate) fn scaled(self, factor: f64) -> Self {
        Self { mass: self.mass * factor, centre: self.centre, inertia: self.inertia * factor }
    }

    pub(crate) fn centred_at(self, centre: Vector3<f64>) -> Self {
        Self { centre, ..self }
    }

    /// The mass of the same solid, at the same density, with each coordinate multiplied by a factor.
    pub(crate) fn stretched(self, factors: Vec3) -> Self {
        let (stretch, growth) = (Matrix3::from_diagonal(&factors.cast::<f64>()), factors.cast::<f64>().product().abs());
        let second = stretch * (Matrix3::from_diagonal_element(0.5 * self.inertia.trace()) - self.inertia) * stretch;
        let inertia = Matrix3::from_diagonal_element(second.trace()) - second;
        Self { centre: stretch * self.centre, inertia, ..self }.scaled(growth)
    }

    pub(crate) fn precise_mass(&self) -> f64 {
        self.mass
    }

    /// A mass that is centred on the origin, with these moments of inertia about x, y and z.
    pub(crate) fn centred(mass: f64, moments: [f64; 3]) -> Self {
        Self { mass, centre: Vector3::zeros(), inertia: Matrix3::from_diagonal(&moments.into()) }
    }

    /// The mass, at unit density, of the solid that outward-facing triangles enclose. It is a signed sum of tetrahedra
    /// that meet at `apex`.
    pub(crate) fn of_polyhedron(apex: Vec3, triangles: impl Iterator<Item = [Vec3; 3]>) -> Self {
        let apex: Vector3<f64> = apex.cast();
        let mut moments = Moments::default();
        triangles.for_each(|triangle| moments.add_tetrahedron(triangle.map(|corner| corner.cast() - apex)));
        moments.about(apex)
    }
}

/// The integrals of 1, x and x xᵀ over a mass. Unlike mass properties, they simply add, and parts may be negative.
#[derive(Default)]
pub(crate) struct Moments {
    mass: f64,
    first: Vector3<f64>,
    second: Matrix3<f64>,
}

impl Moments {
    pub(crate) fn mass(&self) -> f64 {
        self.mass
    }

    /// Adds the signed tetrahedron from the origin to a triangle, at unit density.
    pub(crate) fn add_tetrahedron(&mut self, [a, b, c]: [Vector3<f64>; 3]) {
        let (volume, sum) = (a.dot(&b.cross(&c)) / 6.0, a + b + c);
        self.mass += volume;
        self.first += sum * (volume / 4.0);
        self.second += [a, b, c, sum].iter().map(|v| v * v.transpose()).sum::<Matrix3<f64>>() * (volume / 20.0);
    }

    /// Adds a thin rod with this mass for each unit of its length.
    pub(crate) fn add_rod(&mut self, [a, b]: [Vector3<f64>; 2], density: f64) {
        let (mass, sum) = (density * (b - a).norm(), a + b);
        self.mass += mass;
        self.first += sum * (mass / 2.0);
        self.second += [a, b, sum].iter().map(|v| v * v.transpose()).sum::<Matrix3<f64>>() * (mass / 6.0);
    }

    /// These moments, and `factor` times the others.
    pub(crate) fn plus(&self, other: &Self, factor: f64) -> Self {
        Self {
            mass: self.mass + other.mass * factor,
            first: self.first + other.first * factor,
            second: self.second + other.second * factor,
        }
    }

    /// The mass properties, if the moments were taken about `origin`.
    pub(crate) fn about(&self, origin: Vector3<f64>) -> MassProperties {
        let Self { mass, first, second } = *self;
        if mass <= 0.0 {
            return MassProperties::ZERO;
        }
        let offset = first / mass;
        let about_origin = Matrix3::from_diagonal_element(second.trace()) - second;
        MassProperties { mass, centre: origin + offset, inertia: about_origin - point_inertia(offset) * mass }
    }
}
