//! The drag of water or air on a link, by the model that MuJoCo's documentation calls inertia-based.

use std::f64::consts::PI;

use crate::Vector;

/// A fluid that fills the world. The default is a vacuum.
///
/// Each link is taken for the box of its mass and inertia. It feels Stokes's drag on a ball of that box's mean size, and a
/// quadratic drag on each of the box's faces.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Medium {
    /// In kg/m³.
    pub density: f64,
    /// In Pa·s.
    pub viscosity: f64,
    /// Its velocity, in m/s.
    pub wind: Vector,
}

impl Medium {
    /// A fluid at rest.
    pub fn new(density: f64, viscosity: f64) -> Self {
        Self { density, viscosity, wind: Vector::zeros() }
    }

    /// Whether it has no effect.
    pub fn is_vacuum(&self) -> bool {
        self.density == 0.0 && self.viscosity == 0.0
    }

    /// The force that resists each m/s, and the torque that resists each rad/s, of a body with this mass and these principal
    /// moments. Its `velocity` through the fluid and its `spin` are along its principal axes, and so is the result.
    pub fn resistance(&self, mass: f64, moments: Vector, velocity: Vector, spin: Vector) -> [Vector; 2] {
        let sides = moments.map(|moment| (6.0 * (moments.sum() - 2.0 * moment).abs() / mass).sqrt());
        let diameter = sides.sum() / 3.0;
        let others = |axis: usize| [sides[(axis + 1) % 3], sides[(axis + 2) % 3]];
        let linear = Vector::from_fn(|axis, _| {
            let [width, height] = others(axis);
            3.0 * PI * diameter * self.viscosity + 0.5 * self.density * width * height * velocity[axis].abs()
        });
        let angular = Vector::from_fn(|axis, _| {
            let fourth_powers = others(axis).map(|side| (side * side) * (side * side));
            PI * diameter * diameter * diameter * self.viscosity
                + self.density * sides[axis] * (fourth_powers[0] + fourth_powers[1]) * spin[axis].abs() / 64.0
        });
        [linear, angular]
    }
}
