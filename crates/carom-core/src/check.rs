//! Checks on the numbers that users pass in, and the limits that they are held to.

use carom_math::{Pose, PreciseVec3, RawRotation, Real, Rotation, Vec3, direction};

use crate::placement::Placement;

/// The greatest size of a coordinate or a length, in metres. Products of three such lengths are still finite.
pub const MAX_LENGTH: Real = 1e9;
/// The least size of a shape along any axis, in metres.
pub const MIN_LENGTH: Real = 1e-6;

/// The least and the greatest length of a step, in seconds.
pub const STEP_LENGTHS: [Real; 2] = [1e-9, 1e3];

/// A number that Carom cannot work with.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidValue {
    /// It is NaN or infinite.
    #[error("{what} must be finite, not {value}")]
    NotFinite {
        /// Which value.
        what: &'static str,
        /// What was given.
        value: Real,
    },
    /// It is outside its limits.
    #[error("{what} must be {}, not {value:?}", describe_range(*least, *most))]
    OutOfRange {
        /// Which value.
        what: &'static str,
        /// What was given.
        value: Real,
        /// The least that is allowed.
        least: Real,
        /// The most that is allowed.
        most: Real,
    },
    /// A direction or a quaternion has no length.
    #[error("{what} must not be zero")]
    Zero {
        /// Which value.
        what: &'static str,
    },
    /// It disagrees with another value.
    #[error("{0}")]
    Inconsistent(&'static str),
}

fn describe_range(least: Real, most: Real) -> String {
    if most == Real::MAX { format!("at least {least:?}") } else { format!("from {least:?} to {most:?}") }
}

/// A finite number.
pub fn finite(what: &'static str, value: Real) -> Result<Real, InvalidValue> {
    if value.is_finite() { Ok(value) } else { Err(InvalidValue::NotFinite { what, value }) }
}

/// Finite numbers.
pub fn all_finite(what: &'static str, values: &[Real]) -> Result<(), InvalidValue> {
    values.iter().try_for_each(|&value| finite(what, value).map(drop))
}

/// Nothing, if a condition holds. Otherwise the fault.
pub fn that(holds: bool, fault: &'static str) -> Result<(), InvalidValue> {
    if holds { Ok(()) } else { Err(InvalidValue::Inconsistent(fault)) }
}

/// Components that already have unit length, to within a percent. Scaling them again could change their last bits.
pub fn already_unit<const N: usize>(what: &'static str, parts: [Real; N]) -> Result<[Real; N], InvalidValue> {
    within(what, parts.iter().map(|part| part * part).sum(), 0.99, 1.01).map(|_| parts)
}

/// A number from `least` to `most`.
pub fn within(what: &'static str, value: Real, least: Real, most: Real) -> Result<Real, InvalidValue> {
    if (least..=most).contains(&finite(what, value)?) {
        Ok(value)
    } else {
        Err(InvalidValue::OutOfRange { what, value, least, most })
    }
}

/// A finite number that is not below zero.
pub fn non_negative(what: &'static str, value: Real) -> Result<Real, InvalidValue> {
    within(what, value, 0.0, Real::MAX)
}

/// The size of a shape.
pub fn length(what: &'static str, value: Real) -> Result<Real, InvalidValue> {
    within(what, value, MIN_LENGTH, MAX_LENGTH)
}

/// The length of a step.
pub fn duration(what: &'static str, value: Real) -> Result<Real, InvalidValue> {
    within(what, value, STEP_LENGTHS[0], STEP_LENGTHS[1])
}

/// A finite vector.
pub fn vector(what: &'static str, value: Vec3) -> Result<Vec3, InvalidValue> {
    all_finite(what, value.as_slice()).map(|()| value)
}

/// A point, a velocity or an acceleration, within [`MAX_LENGTH`] of zero along each axis.
pub fn bounded(what: &'static str, value: Vec3) -> Result<Vec3, InvalidValue> {
    value.iter().try_for_each(|&part| within(what, part, -MAX_LENGTH, MAX_LENGTH).map(drop))?;
    Ok(value)
}

/// The unit vector along a finite vector that is not zero.
pub fn unit(what: &'static str, value: Vec3) -> Result<Vec3, InvalidValue> {
    // Scaling first keeps the squares in range.
    let scaled = value / vector(what, value)?.amax();
    direction(scaled).map(|(unit, _)| unit).ok_or(InvalidValue::Zero { what })
}

/// The pose of a [`bounded`] position and a [`rotation`].
pub fn pose(position: Vec3, turn: RawRotation) -> Result<Pose, InvalidValue> {
    Ok(carom_math::pose(bounded("a position", position)?, rotation("a rotation's quaternion", turn)?))
}

/// A point in double precision, within [`MAX_LENGTH`] of zero along each axis.
pub fn precise(what: &'static str, value: PreciseVec3) -> Result<PreciseVec3, InvalidValue> {
    let narrowed = |part: f64| if part.is_finite() { part.clamp(Real::MIN.into(), Real::MAX.into()) } else { part };
    bounded(what, value.map(|part| narrowed(part) as Real)).map(|_| value)
}

/// As [`pose`], in double precision.
pub fn placement(position: PreciseVec3, turn: RawRotation) -> Result<Placement, InvalidValue> {
    Ok(Placement::new(precise("a position", position)?, rotation("a rotation's quaternion", turn)?))
}

/// The rotation of a finite quaternion that is not zero.
pub fn rotation(what: &'static str, value: RawRotation) -> Result<Rotation, InvalidValue> {
    all_finite(what, &value.components())?;
    value.normalized().ok_or(InvalidValue::Zero { what })
}

/// Whether the system would give so many bytes. Running out of memory half way through a job would abort the process.
pub fn has_memory_for(bytes: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_given = trial.try_reserve_exact(bytes).is_ok();
    // The compiler may leave out an allocation that is never used.
    std::hint::black_box(trial);
    is_given
}
