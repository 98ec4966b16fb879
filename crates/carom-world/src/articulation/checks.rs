//! Checks on the lists of numbers that an articulation is given.

use carom_articulation::{MAX_VALUE, Tree};
use carom_core::InvalidValue;
use carom_math::Real;
use carom_solver::MAX_SPEED;

use crate::error::Error;

pub(crate) fn check_length(what: &'static str, values: &[f64], expected: usize) -> Result<(), Error> {
    if values.len() == expected { Ok(()) } else { Err(Error::Length { what, expected, found: values.len() }) }
}

/// A range that numbers are held to, and what they are.
#[derive(Clone, Copy)]
pub(crate) struct Bounds(pub(crate) &'static str, pub(crate) f64, pub(crate) f64);

const FARTHEST: f64 = MAX_SPEED as f64;
pub(crate) const POSITIONS: Bounds = Bounds("a joint's position", -FARTHEST, FARTHEST);
pub(crate) const VELOCITIES: Bounds = Bounds("a joint's velocity", -FARTHEST, FARTHEST);
pub(crate) const FORCES: Bounds = Bounds("a joint's force", -MAX_VALUE, MAX_VALUE);
pub(crate) const GAINS: Bounds = Bounds("a drive's gain", 0.0, MAX_VALUE);
pub(crate) const MAX_FORCES: Bounds = Bounds("a drive's greatest force", 0.0, f64::INFINITY);
pub(crate) const CONTROLS: Bounds = Bounds("an actuator's control", -MAX_VALUE, MAX_VALUE);

impl Bounds {
    pub(crate) fn check(self, values: &[f64], count: usize) -> Result<(), Error> {
        let Self(what, least, most) = self;
        check_length(what, values, count)?;
        match values.iter().find(|value| !(least..=most).contains(*value)).map(|&value| value as Real) {
            None => Ok(()),
            Some(value) if value.is_nan() => Err(InvalidValue::NotFinite { what, value }.into()),
            Some(value) => Err(InvalidValue::OutOfRange {
                what,
                value,
                least: least as Real,
                most: carom_math::min(most as Real, Real::MAX),
            }
            .into()),
        }
    }
}

/// The quaternion of each ball and free joint, as a range of a list of positions.
fn quaternions(tree: &Tree) -> impl Iterator<Item = std::ops::Range<usize>> {
    tree.joints().iter().map(|joint| joint.positions()).filter(|own| own.len() > 1).map(|own| own.end - 4..own.end)
}

fn length(parts: &[f64]) -> f64 {
    parts.iter().map(|part| part * part).sum::<f64>().sqrt()
}

pub(crate) fn check_positions(tree: &Tree, positions: &[f64]) -> Result<(), Error> {
    POSITIONS.check(positions, tree.position_count())?;
    match quaternions(tree).all(|own| length(&positions[own]) > 1e-100) {
        true => Ok(()),
        false => Err(InvalidValue::Zero { what: "a joint's quaternion" }.into()),
    }
}

/// One that is of unit length but for rounding is left alone, so that positions that are read and set again keep their bits.
pub(crate) fn normalize(tree: &Tree, positions: &mut [f64]) {
    for own in quaternions(tree) {
        let length = length(&positions[own.clone()]);
        positions[own].iter_mut().filter(|_| (length - 1.0).abs() > 1e-12).for_each(|part| *part /= length);
    }
}
