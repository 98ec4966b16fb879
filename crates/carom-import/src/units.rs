//! Spots a mesh file that is in millimetres. Such files do not say their unit, and CAD programs write millimetres.

use std::fmt::Display;

use carom_math::{Aabb, Real};

/// In metres. Hardly anything this long moves, and a part of 10 cm is this long if it is read wrongly.
const SUSPECT_LENGTH: Real = 100.0;

/// The warning for a mesh that is to move, if it is too large to be likely.
pub(crate) fn doubt(subject: impl Display, bounds: Aabb) -> Option<String> {
    let length = bounds.size().max();
    (length >= SUSPECT_LENGTH).then(|| {
        format!("{subject} is {length:.0} m long, so its file may be in millimetres; if so, give it a `scale` of 0.001")
    })
}
