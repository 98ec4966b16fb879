//! Adding, reading and driving a vehicle.

use carom_core::{BodyId, BodyKind, Handle};
use carom_math::{Pose, Real};
use carom_pipeline::Hit;
use carom_vehicle::{Controls, Rolling, Vehicle, WheelState};

use super::VehicleRecord;
use crate::body::BodyRef;
use crate::error::Error;
use crate::world::World;

impl World {
    /// Puts wheels under a dynamic body, in place of any that it has, and wakes it. They meet what the shader says would stop its first
    /// shape, and act while it is dynamic and enabled.
    ///
    /// # Errors
    /// If the body is not in this world, is not dynamic or is a link, or a value is out of range.
    pub fn add_vehicle(&mut self, body: BodyId, vehicle: Vehicle) -> Result<(), Error> {
        self.ensure_not_poisoned()?;
        let (index, kind) = (self.body_index(body)?, self.body(body)?.kind());
        self.ensure_not_link(index, "have wheels")?;
        if kind != BodyKind::Dynamic {
            return Err(Error::WrongKind { what: "wheels", kind });
        }
        self.vehicles.put(VehicleRecord::new(body, Rolling::new(vehicle)?));
        self.wake(index);
        Ok(())
    }

    /// Takes a body's wheels away, and wakes it. Removing the body does so too.
    ///
    /// # Errors
    /// If it is no vehicle of this world.
    pub fn remove_vehicle(&mut self, body: BodyId) -> Result<(), Error> {
        self.vehicle_mut(body)?;
        self.vehicles.remove(body.index());
        self.wake(body.index());
        Ok(())
    }

    /// A body's vehicle, to read.
    ///
    /// # Errors
    /// If it is no vehicle of this world.
    pub fn vehicle(&self, body: BodyId) -> Result<VehicleRef<'_>, Error> {
        Ok(VehicleRef { world: self, record: &self.vehicles.all[self.vehicle_place(body)?] })
    }

    /// A body's vehicle, to drive.
    ///
    /// # Errors
    /// If it is no vehicle of this world.
    pub fn vehicle_mut(&mut self, body: BodyId) -> Result<VehicleMut<'_>, Error> {
        self.ensure_not_poisoned()?;
        Ok(VehicleMut { place: self.vehicle_place(body)?, world: self })
    }

    /// Every vehicle, in the order of their bodies' indices.
    pub fn vehicles(&self) -> impl Iterator<Item = VehicleRef<'_>> {
        self.vehicles.all.iter().map(|record| VehicleRef { world: self, record })
    }

    fn vehicle_place(&self, body: BodyId) -> Result<usize, Error> {
        self.vehicles.find(self.body_index(body)?).map_err(|_| Error::NoVehicle(body))
    }
}

/// A vehicle of a world, to read. A wheel is named by its place among those that were given.
#[derive(Clone, Copy, Debug)]
pub struct VehicleRef<'a> {
    world: &'a World,
    record: &'a VehicleRecord,
}

impl<'a> VehicleRef<'a> {
    /// The body that its wheels are on.
    pub fn body(&self) -> BodyRef<'a> {
        BodyRef::new(self.world, self.record.body.index())
    }

    /// What its driver asks.
    pub fn controls(&self) -> Controls {
        self.record.rolling.controls()
    }

    /// How fast it goes along the way that it faces, in m/s.
    pub fn speed(&self) -> Real {
        self.body().linear_velocity().dot(&(self.body().rotation() * self.record.rolling.axes()[2]))
    }

    /// Its wheels, as the last step left them.
    pub fn wheels(&self) -> &'a [WheelState] {
        self.record.rolling.wheels()
    }

    /// Where to draw a wheel, in the body's frame. Its axle is its y, as a cylinder's is.
    pub fn wheel_pose(&self, wheel: usize) -> Option<Pose> {
        self.record.rolling.wheel_pose(wheel)
    }

    /// What a wheel touched as the last step began. A world that has just been loaded knows of nothing.
    pub fn ground(&self, wheel: usize) -> Option<Hit> {
        *self.record.hits.get(wheel)?
    }
}

/// A vehicle of a world, to drive.
#[derive(Debug)]
pub struct VehicleMut<'a> {
    world: &'a mut World,
    place: usize,
}

impl VehicleMut<'_> {
    /// The same vehicle, to read.
    pub fn get(&self) -> VehicleRef<'_> {
        VehicleRef { world: self.world, record: &self.world.vehicles.all[self.place] }
    }

    /// Sets what its driver asks, until that is set again. A change wakes it.
    ///
    /// # Errors
    /// If a value is out of range.
    pub fn set_controls(&mut self, controls: Controls) -> Result<(), Error> {
        let record = &mut self.world.vehicles.all[self.place];
        if controls != record.rolling.controls() {
            record.rolling.set_controls(controls)?;
            let body = record.body.index();
            self.world.wake(body);
        }
        Ok(())
    }
}
