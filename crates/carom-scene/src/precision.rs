//! How precisely scenes and traces give a coordinate of the world.
//!
//! Near the origin it is single precision, so a scene has the same bits as a program with the same numbers, and a trace is short.

use carom_import::model::Point;
use carom_math::{PreciseVec3, Real};
use serde::{Serialize, Serializer};

/// Up to this many metres, single precision is good to a micrometre.
const NEAR: f64 = 16.0;
/// Beyond that a trace has this many digits after the point, as a power of ten.
const DECIMALS: f64 = 1e7;

/// The point that a scene's numbers stand for.
pub(crate) fn point(given: Point) -> PreciseVec3 {
    given.map(|part| if part.abs() <= NEAR { f64::from(part as Real) } else { part }).into()
}

/// A coordinate in a trace.
pub(crate) struct Coordinate(pub(crate) f64);

impl Serialize for Coordinate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.abs() <= NEAR {
            true => serializer.serialize_f32(self.0 as Real),
            false => serializer.serialize_f64((self.0 * DECIMALS).round() / DECIMALS),
        }
    }
}
