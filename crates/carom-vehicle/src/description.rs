//! A vehicle and its wheels, before they roll.

use carom_core::{InvalidValue, check};
use carom_math::{Real, Vec3};

/// Nearer to a right angle, the inner wheel of a turn would have to pass it.
const MAX_STEERING: Real = 1.4;
/// In N·m, kg·m² or m/s. Products of a few such numbers are still finite.
const LARGE: Real = 1e9;

/// A wheel's numbers. [`Wheel`] says what each is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the builder says what each is")]
pub struct WheelSettings {
    pub position: Vec3,
    pub radius: Real,
    pub width: Option<Real>,
    pub inertia: Option<Real>,
    pub travel: Real,
    pub frequency: Real,
    pub damping_ratio: Real,
    pub max_steering: Real,
    pub drive: Real,
    pub brake: Option<Real>,
    pub handbrake: Real,
    pub grip: Real,
    pub slip_stiffness: [Real; 2],
    pub rolling_resistance: Real,
}

/// A wheel, with its suspension and its tyre. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Wheel(#[doc(hidden)] pub WheelSettings);

impl Wheel {
    /// A wheel that brakes, and is neither driven nor steered. `position` is that of its centre in the body's frame, when its suspension
    /// is pressed right in.
    pub fn new(position: impl Into<Vec3>, radius: Real) -> Self {
        Self(WheelSettings {
            position: position.into(),
            radius,
            width: None,
            inertia: None,
            travel: 0.3,
            frequency: 1.5,
            damping_ratio: 0.5,
            max_steering: 0.0,
            drive: 0.0,
            brake: None,
            handbrake: 0.0,
            grip: 1.0,
            slip_stiffness: [20.0, 15.0],
            rolling_resistance: 0.01,
        })
    }

    /// Has it find the ground by casting a cylinder of this width, which rolls over kerbs and gaps. By default it casts a ray.
    pub fn width(self, width: Real) -> Self {
        Self(WheelSettings { width: Some(width), ..self.0 })
    }

    /// Sets its moment of inertia about its axle, in kg·m². The default is that of a rim with 4% of its share of the body's mass.
    pub fn inertia(self, inertia: Real) -> Self {
        Self(WheelSettings { inertia: Some(inertia), ..self.0 })
    }

    /// Sets how far its suspension extends, the frequency in Hz at which its share of the body's mass would bounce on that, and the
    /// damping ratio. The defaults are 0.3, 1.5 and 0.5. At rest it is pressed in by g / (2π × frequency)², which is 0.11 m for those.
    pub fn suspension(self, travel: Real, frequency: Real, damping_ratio: Real) -> Self {
        Self(WheelSettings { travel, frequency, damping_ratio, ..self.0 })
    }

    /// Has it steer by up to this angle, in radians, as if it were on the vehicle's centre line. A negative one steers the other way.
    pub fn steering(self, max_steering: Real) -> Self {
        Self(WheelSettings { max_steering, ..self.0 })
    }

    /// Has it driven with up to this torque, in N·m.
    pub fn drive(self, drive: Real) -> Self {
        Self(WheelSettings { drive, ..self.0 })
    }

    /// Sets the greatest torque of its brake, in N·m. By default that would slow its share of the body's mass at 20 m/s².
    pub fn brake(self, brake: Real) -> Self {
        Self(WheelSettings { brake: Some(brake), ..self.0 })
    }

    /// Gives it a handbrake with this torque, in N·m.
    pub fn handbrake(self, handbrake: Real) -> Self {
        Self(WheelSettings { handbrake, ..self.0 })
    }

    /// Sets the factor on the ground's friction. The default is 1.
    pub fn grip(self, grip: Real) -> Self {
        Self(WheelSettings { grip, ..self.0 })
    }

    /// Sets its tyre's force, as a multiple of its load, for a unit of slip ratio and for a radian of slip angle. The defaults are 20 and 15.
    pub fn slip_stiffness(self, longitudinal: Real, lateral: Real) -> Self {
        Self(WheelSettings { slip_stiffness: [longitudinal, lateral], ..self.0 })
    }

    /// Sets the fraction of its load that resists its rolling. The default is 0.01.
    pub fn rolling_resistance(self, rolling_resistance: Real) -> Self {
        Self(WheelSettings { rolling_resistance, ..self.0 })
    }
}

impl WheelSettings {
    fn check(&self) -> Result<(), InvalidValue> {
        check::bounded("a wheel's position", self.position)?;
        let ranges = [
            ("a wheel's radius", Some(self.radius), 1e-4, 1e3),
            ("a wheel's width", self.width, 1e-4, 1e3),
            ("a wheel's inertia", self.inertia, 1e-15, LARGE),
            ("a suspension's travel", Some(self.travel), 0.0, 1e3),
            ("a suspension's frequency", Some(self.frequency), 1e-3, 1e3),
            ("a suspension's damping ratio", Some(self.damping_ratio), 0.0, 1e3),
            ("a wheel's steering angle", Some(self.max_steering), -MAX_STEERING, MAX_STEERING),
            ("a wheel's drive torque", Some(self.drive), 0.0, LARGE),
            ("a wheel's brake torque", self.brake, 0.0, LARGE),
            ("a wheel's handbrake torque", Some(self.handbrake), 0.0, LARGE),
            ("a tyre's grip", Some(self.grip), 0.0, 1e3),
            ("a tyre's slip stiffness", Some(self.slip_stiffness[0]), 1e-3, 1e6),
            ("a tyre's slip stiffness", Some(self.slip_stiffness[1]), 1e-3, 1e6),
            ("a tyre's rolling resistance", Some(self.rolling_resistance), 0.0, 1.0),
        ];
        ranges.into_iter().try_for_each(|(what, value, least, most)| {
            value.map_or(Ok(()), |value| check::within(what, value, least, most).map(drop))
        })
    }
}

/// A vehicle's numbers. [`Vehicle`] says what each is.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the builder says what each is")]
pub struct VehicleSettings {
    pub wheels: Vec<WheelSettings>,
    pub forward: Vec3,
    pub up: Vec3,
    pub top_speed: Real,
}

/// Wheels to put under a body. Its values are checked when it is used.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Vehicle(#[doc(hidden)] pub VehicleSettings);

impl Vehicle {
    /// The most wheels on one vehicle.
    pub const MAX_WHEELS: usize = 32;

    /// One with no wheels yet, which faces its body's −z, with y up.
    pub fn new() -> Self {
        Self(VehicleSettings { wheels: Vec::new(), forward: -Vec3::z(), up: Vec3::y(), top_speed: 100.0 })
    }

    /// Adds a wheel.
    pub fn wheel(mut self, wheel: Wheel) -> Self {
        self.0.wheels.push(wheel.0);
        self
    }

    /// Sets the way that it faces and the way that is up, in its body's frame. They must be at right angles.
    pub fn axes(self, forward: impl Into<Vec3>, up: impl Into<Vec3>) -> Self {
        Self(VehicleSettings { forward: forward.into(), up: up.into(), ..self.0 })
    }

    /// Sets the speed of a wheel's rim, in m/s, beyond which it is not driven. The default is 100.
    pub fn top_speed(self, top_speed: Real) -> Self {
        Self(VehicleSettings { top_speed, ..self.0 })
    }
}

impl Default for Vehicle {
    fn default() -> Self {
        Self::new()
    }
}

impl VehicleSettings {
    /// Its unit axes: to its left, up, and forward.
    pub(crate) fn checked_axes(&self) -> Result<[Vec3; 3], InvalidValue> {
        check::that((1..=Vehicle::MAX_WHEELS).contains(&self.wheels.len()), "a vehicle must have from 1 to 32 wheels")?;
        self.wheels.iter().try_for_each(WheelSettings::check)?;
        check::within("a vehicle's top speed", self.top_speed, 0.0, LARGE)?;
        let (forward, up) =
            (check::unit("a vehicle's forward axis", self.forward)?, check::unit("a vehicle's up axis", self.up)?);
        check::that(forward.dot(&up).abs() < 1e-3, "a vehicle's forward and up axes must be at right angles")?;
        Ok([up.cross(&forward), up, forward])
    }
}
