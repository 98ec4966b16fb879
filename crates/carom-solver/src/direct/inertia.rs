//! A body's block of the mass matrix.

use super::spatial::{Matrix, Vector6, angular, join, linear};

/// Along the world's axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inertia {
    pub(super) mass: f64,
    pub(super) tensor: Matrix,
    /// It is zero about a locked axis.
    pub(super) inverse_tensor: Matrix,
    /// The length that turns the body's angular velocity into a speed.
    pub(super) reach: f64,
    /// One bit for each of the six axes that is locked.
    pub(super) locks: u8,
}

impl Inertia {
    #[inline(always)]
    pub(super) fn times(&self, velocity: &Vector6) -> Vector6 {
        join(linear(velocity) * self.mass, self.tensor * angular(velocity))
    }

    /// The change of velocity that an impulse makes.
    #[inline(always)]
    pub(super) fn response(&self, impulse: &Vector6) -> Vector6 {
        let impulse = self.unlocked(impulse);
        join(linear(&impulse) * (1.0 / self.mass), self.inverse_tensor * angular(&impulse))
    }

    /// About the square of the speed of the body's fastest point.
    #[inline(always)]
    pub(super) fn speed_squared(&self, velocity: &Vector6) -> f64 {
        linear(velocity).norm_squared() + angular(velocity).norm_squared() * (self.reach * self.reach)
    }

    #[inline(always)]
    pub(super) fn unlocked(&self, vector: &Vector6) -> Vector6 {
        if self.locks == 0 {
            return *vector;
        }
        std::array::from_fn(|axis| if self.locks >> axis & 1 == 0 { vector[axis] } else { 0.0 })
    }
}
