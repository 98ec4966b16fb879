//! One point, as the contact modifier may change it.

use carom_core::check::{self, MAX_LENGTH};
use carom_core::{Handle, InvalidValue, Material, MaterialId, NONE, Response};
use carom_math::{PreciseVec3, Real, Vec3};

/// One point of a [`ModifiablePair`](crate::ModifiablePair). Vectors are in the world frame.
///
/// A value that is out of range or not finite is not applied, and is counted as a warning.
#[derive(Clone, Copy, Debug)]
pub struct ModifiablePoint {
    pub(crate) position: PreciseVec3,
    pub(crate) normal: Vec3,
    pub(crate) separation: Real,
    pub(crate) target_velocity: Vec3,
    pub(crate) max_impulse: Real,
    pub(crate) response: Response,
    pub(crate) ignored: bool,
    pub(crate) triangles: [Option<u32>; 2],
    pub(crate) materials: [u32; 2],
    pub(crate) feature: u32,
    /// How many invalid values its setters have been given.
    pub(crate) rejected: usize,
}

/// Stores a value that passed its check, or counts one that did not.
pub(super) fn set_if_valid<T>(place: &mut T, checked: Result<T, InvalidValue>, rejected: &mut usize) {
    match checked {
        Ok(value) => *place = value,
        Err(_) => *rejected += 1,
    }
}

macro_rules! coefficients {
    ($($(#[$doc:meta])* $name:ident, $setter:ident, $max:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self) -> Real {
            self.response.$name
        }

        #[doc = concat!("Sets [`", stringify!($name), "`](Self::", stringify!($name), ").")]
        pub fn $setter(&mut self, value: Real) {
            set_if_valid(&mut self.response.$name, check::within(stringify!($name), value, 0.0, $max), &mut self.rejected);
        }
    )*};
}

impl ModifiablePoint {
    /// A point with no gap, on a triangle of the second shape or on `NONE`.
    pub(crate) fn new(
        position: PreciseVec3,
        normal: Vec3,
        response: Response,
        triangle: u32,
        materials: [u32; 2],
    ) -> Self {
        Self {
            position,
            normal,
            separation: 0.0,
            target_velocity: Vec3::zeros(),
            max_impulse: Real::MAX,
            response,
            ignored: false,
            triangles: [None, (triangle != NONE).then_some(triangle)],
            materials,
            feature: 0,
            rejected: 0,
        }
    }

    /// Where it acts, in metres.
    pub fn position(&self) -> Vec3 {
        self.position.cast()
    }

    /// The same in double precision.
    pub fn precise_position(&self) -> PreciseVec3 {
        self.position
    }

    /// Moves it. Its separation stays.
    pub fn set_position(&mut self, position: impl Into<Vec3>) {
        set_if_valid(
            &mut self.position,
            check::bounded("position", position.into()).map(|own| own.cast()),
            &mut self.rejected,
        );
    }

    /// The unit normal, from the second shape to the first.
    pub fn normal(&self) -> Vec3 {
        self.normal
    }

    /// Sets the normal, from a vector of any length but zero.
    pub fn set_normal(&mut self, normal: impl Into<Vec3>) {
        set_if_valid(&mut self.normal, check::unit("normal", normal.into()), &mut self.rejected);
    }

    /// The gap between the surfaces, in metres. It is negative where they overlap.
    pub fn separation(&self) -> Real {
        self.separation
    }

    /// Sets the gap, in metres.
    pub fn set_separation(&mut self, separation: Real) {
        set_if_valid(
            &mut self.separation,
            check::within("separation", separation, -MAX_LENGTH, MAX_LENGTH),
            &mut self.rejected,
        );
    }

    /// The wanted velocity of the first shape relative to the second, in m/s. It starts as zero.
    pub fn target_velocity(&self) -> Vec3 {
        self.target_velocity
    }

    /// Sets the target velocity. Friction drives towards its tangent part, and its normal part adds to the speed at
    /// which the shapes part.
    pub fn set_target_velocity(&mut self, velocity: impl Into<Vec3>) {
        set_if_valid(&mut self.target_velocity, check::bounded("target velocity", velocity.into()), &mut self.rejected);
    }

    /// The most normal impulse that it may give over the whole step, in N·s. It starts as `Real::MAX`.
    pub fn max_impulse(&self) -> Real {
        self.max_impulse
    }

    /// Sets the maximum impulse, in N·s, which is at least 0.
    pub fn set_max_impulse(&mut self, impulse: Real) {
        set_if_valid(&mut self.max_impulse, check::non_negative("maximum impulse", impulse), &mut self.rejected);
    }

    coefficients! {
        /// The coefficient that holds it at rest. One below the dynamic coefficient acts as that.
        static_friction, set_static_friction, Material::MAX_FRICTION;
        /// The coefficient that brakes it as it slides.
        dynamic_friction, set_dynamic_friction, Material::MAX_FRICTION;
        /// The lever arm with which its normal force resists rolling and spinning, in metres.
        rolling_resistance, set_rolling_resistance, MAX_LENGTH;
        /// The fraction of the approach speed that a bounce gives back, from 0 to 1.
        restitution, set_restitution, 1.0;
        /// The stiffness of its spring, in N/m, or in 1/s² if a material has an acceleration spring. At 0 it is rigid.
        stiffness, set_stiffness, Material::MAX_STIFFNESS;
        /// The damping of its spring, in N·s/m or 1/s. It acts only with a stiffness.
        damping, set_damping, Material::MAX_STIFFNESS;
    }

    /// All its coefficients, and the flags of its materials.
    pub fn response(&self) -> Response {
        self.response
    }

    /// Whether it is left out of this step.
    pub fn is_ignored(&self) -> bool {
        self.ignored
    }

    /// Leaves it out of this step, or puts it back. The pair still counts as touching.
    pub fn set_ignored(&mut self, ignored: bool) {
        self.ignored = ignored;
    }

    /// For each shape that is a mesh or a height field, the index of the triangle.
    pub fn triangles(&self) -> [Option<u32>; 2] {
        self.triangles
    }

    /// The material of each shape here.
    pub fn materials(&self) -> [MaterialId; 2] {
        self.materials.map(|index| MaterialId::from_parts(index, 0))
    }

    pub(super) fn swap(&mut self) {
        (self.normal, self.target_velocity) = (-self.normal, -self.target_velocity);
        self.triangles.reverse();
        self.materials.reverse();
    }
}
