//! What a sweep finds: a time of impact and the points that touch then, before any impulse is worked out.

use arrayvec::ArrayVec;
use carom_core::manifold::MAX_POINTS;
use carom_math::{Real, Vec3};
use carom_narrowphase::Spot;

use crate::course::{Course, Law, SweptPair};

/// The points at which two shapes meet, and their normal, in the world frame.
#[derive(Clone, Debug)]
pub(crate) struct ContactRegion {
    pub(crate) normal: Vec3,
    pub(crate) points: ArrayVec<Vec3, MAX_POINTS>,
    pub(crate) triangle: u32,
}

impl ContactRegion {
    pub(crate) fn spot(&self, position: Vec3) -> Spot {
        Spot { position, normal: self.normal, triangle: self.triangle }
    }
}

/// A pair's time of impact.
#[derive(Clone, Debug)]
pub(crate) struct Hit {
    pub(crate) pair: SweptPair,
    pub(crate) time: Real,
    /// `None` if the sweep gave up at this time, without having found a touch.
    pub(crate) region: Option<ContactRegion>,
    /// Its index among its searcher's outcomes, or `NONE` if its outcome has not been worked out.
    pub(crate) outcome: u32,
}

impl Hit {
    /// The order in which hits are taken.
    #[inline]
    pub(crate) fn order(&self) -> (u32, u64) {
        (self.time.to_bits(), self.pair.key)
    }

    #[inline]
    pub(crate) fn known_law(&self, course: &impl Course) -> Option<Law> {
        course.known_law(self.pair.id, self.region.as_ref()?.triangle)
    }
}
