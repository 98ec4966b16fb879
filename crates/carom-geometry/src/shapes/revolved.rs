//! The integrals from which round shapes get their mass.

use std::f64::consts::PI;

use carom_math::nalgebra::Vector3;

use crate::mass::MassProperties;

/// Integrals over a solid that is symmetric about y: of 1, of y, of y², and of the squared distance from the axis.
#[derive(Default)]
pub(super) struct Revolved {
    pub(super) volume: f64,
    first: f64,
    pub(super) along: f64,
    pub(super) across: f64,
}

impl Revolved {
    /// Adds the part between two heights, whose squared radius is a quadratic in y. Gauss's rule of three points is exact for that.
    fn add(&mut self, [low, high]: [f64; 2], squared_radius: impl Fn(f64) -> f64) {
        let (middle, half, node) = (0.5 * (low + high), 0.5 * (high - low), 0.6_f64.sqrt());
        for (offset, weight) in [(-node, 5.0 / 9.0), (0.0, 8.0 / 9.0), (node, 5.0 / 9.0)] {
            let y = middle + half * offset;
            let slice = PI * squared_radius(y) * weight * half;
            (self.volume, self.first) = (self.volume + slice, self.first + slice * y);
            (self.along, self.across) = (self.along + slice * y * y, self.across + 0.5 * slice * squared_radius(y));
        }
    }

    /// Adds the hull of two discs.
    pub(super) fn add_cone(&mut self, heights @ [low, high]: [f64; 2], [bottom, top]: [f64; 2]) {
        if high > low {
            let radius = |y: f64| bottom + (top - bottom) * (y - low) / (high - low);
            self.add(heights, |y| radius(y) * radius(y));
        }
    }

    /// Adds a slice of a ball whose centre is on the axis.
    pub(super) fn add_ball(&mut self, heights: [f64; 2], centre: f64, radius: f64) {
        self.add(heights, |y| radius * radius - (y - centre) * (y - centre));
    }

    pub(super) fn unit_mass(&self) -> MassProperties {
        let height = self.first / self.volume;
        let tilting = 0.5 * self.across + self.along - self.first * height;
        MassProperties::centred(self.volume, [tilting, self.across, tilting]).centred_at(Vector3::y() * height)
    }
}

/// The integrals of 1, u, u², u v, u³ and u v² over the part of a disc where u and v are positive.
pub(super) struct QuarterDisc {
    pub(super) area: f64,
    pub(super) u: f64,
    pub(super) uu: f64,
    pub(super) uv: f64,
    pub(super) uuu: f64,
    pub(super) uvv: f64,
}

impl QuarterDisc {
    pub(super) fn new(r: f64) -> Self {
        let (square, cube) = (r * r, r * r * r);
        let (fourth, fifth) = (square * square, square * cube);
        Self {
            area: PI * square / 4.0,
            u: cube / 3.0,
            uu: PI * fourth / 16.0,
            uv: fourth / 8.0,
            uuu: 2.0 * fifth / 15.0,
            uvv: fifth / 15.0,
        }
    }

    /// The integral of (offset + u)².
    pub(super) fn squared_from(&self, offset: f64) -> f64 {
        offset * offset * self.area + 2.0 * offset * self.u + self.uu
    }
}
