//! Vehicles: wheels that are cast from a body. `carom-vehicle` has their physics, and [`step`] finds their ground.

mod step;
mod views;

use arrayvec::ArrayVec;
use carom_core::{BodyId, Handle};
use carom_math::{PreciseVec3, Real};
use carom_pipeline::Hit;
use carom_vehicle::{Rolling, Vehicle};

pub use self::views::{VehicleMut, VehicleRef};

#[derive(Debug)]
pub(crate) struct VehicleRecord {
    pub(crate) body: BodyId,
    pub(crate) rolling: Rolling,
    /// By wheel, what it found in the last step in which it was awake.
    hits: Vec<Option<Hit>>,
    /// Whether the last step gave it a reason not to sleep.
    is_restless: bool,
}

carom_core::clone_reusing_memory!(VehicleRecord { body, rolling, hits, is_restless });

impl VehicleRecord {
    pub(crate) fn new(body: BodyId, rolling: Rolling) -> Self {
        Self { body, hits: vec![None; rolling.wheels().len()], rolling, is_restless: false }
    }
}

type ByWheel<T> = ArrayVec<T, { Vehicle::MAX_WHEELS }>;

/// Where a wheel meets the ground.
#[derive(Clone, Copy, Debug)]
struct Touch {
    hit: Hit,
    point: PreciseVec3,
    /// How far its suspension is extended. It is negative if the wheel is pressed into the ground.
    length: Real,
}

/// The vehicles, in the order of their bodies' indices.
#[derive(Debug, Default)]
pub(crate) struct VehicleStore {
    pub(crate) all: Vec<VehicleRecord>,
    /// For each that rolls in this step, where its wheels meet the ground.
    touches: Vec<Option<ByWheel<Option<Touch>>>>,
}

carom_core::clone_reusing_memory!(VehicleStore { all } scratch { touches });

impl VehicleStore {
    /// The place of a body's vehicle, or else where that would go.
    pub(crate) fn find(&self, body: u32) -> Result<usize, usize> {
        self.all.binary_search_by_key(&body, |own| own.body.index())
    }

    pub(crate) fn put(&mut self, record: VehicleRecord) {
        match self.find(record.body.index()) {
            Ok(place) => self.all[place] = record,
            Err(place) => self.all.insert(place, record),
        }
    }

    pub(crate) fn remove(&mut self, body: u32) {
        self.find(body).into_iter().for_each(|place| _ = self.all.remove(place));
    }

    /// The bodies that must not sleep, however still they are.
    pub(crate) fn restless(&self) -> impl Iterator<Item = u32> {
        self.all.iter().filter(|own| own.is_restless).map(|own| own.body.index())
    }
}
