//! What a filter rule's `modify` does to the contacts of its pairs.

use std::f32::consts::FRAC_1_SQRT_2;

use carom_core::check::{self, MAX_LENGTH};
use carom_core::{InvalidValue, Material};
use carom_math::{Real, Vec3};
use carom_pipeline::{ModifiablePair, ModifiablePoint};
use serde::{Deserialize, Serialize};

use crate::format::Vector;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct Modify {
    ignore: bool,
    static_friction: Option<Real>,
    dynamic_friction: Option<Real>,
    rolling_resistance: Option<Real>,
    restitution: Option<Real>,
    stiffness: Option<Real>,
    damping: Option<Real>,
    max_impulse: Option<Real>,
    target_velocity: Option<Vector>,
    one_way: Option<Vector>,
}

/// A number's name, its value, its greatest value and its setter.
type Number = (&'static str, Option<Real>, Real, fn(&mut ModifiablePoint, Real));

impl Modify {
    fn numbers(&self) -> [Number; 7] {
        [
            ("static friction", self.static_friction, Material::MAX_FRICTION, ModifiablePoint::set_static_friction),
            ("dynamic friction", self.dynamic_friction, Material::MAX_FRICTION, ModifiablePoint::set_dynamic_friction),
            ("rolling resistance", self.rolling_resistance, MAX_LENGTH, ModifiablePoint::set_rolling_resistance),
            ("restitution", self.restitution, 1.0, ModifiablePoint::set_restitution),
            ("stiffness", self.stiffness, Material::MAX_STIFFNESS, ModifiablePoint::set_stiffness),
            ("damping", self.damping, Material::MAX_STIFFNESS, ModifiablePoint::set_damping),
            ("the maximum impulse", self.max_impulse, Real::MAX, ModifiablePoint::set_max_impulse),
        ]
    }

    /// The same, with its values checked and `one_way` of unit length.
    pub(crate) fn checked(self) -> Result<Self, InvalidValue> {
        for (what, value, most, _) in self.numbers() {
            value.map(|value| check::within(what, value, 0.0, most)).transpose()?;
        }
        for &part in self.target_velocity.iter().flatten() {
            check::within("a target velocity", part, -MAX_LENGTH, MAX_LENGTH)?;
        }
        let one_way = self.one_way.map(|direction| check::unit("a one-way direction", direction.into())).transpose()?;
        Ok(Self { one_way: one_way.map(Into::into), ..self })
    }

    /// The pair's first shape must be the one that the rule's *second* selector picks.
    pub(crate) fn apply(&self, pair: &mut ModifiablePair<'_>) {
        for point in pair.points_mut() {
            for (_, value, _, set) in self.numbers() {
                value.into_iter().for_each(|value| set(point, value));
            }
            self.target_velocity.into_iter().for_each(|velocity| point.set_target_velocity(velocity));
            // Within 45° of the direction, a contact is kept.
            let wrong_way =
                self.one_way.is_some_and(|direction| point.normal().dot(&Vec3::from(direction)) < FRAC_1_SQRT_2);
            point.set_ignored(self.ignore || wrong_way);
        }
    }
}
