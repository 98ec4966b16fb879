//! Checks and applies the changes that a filter rule makes to the contacts of its pairs.

use std::f32::consts::FRAC_1_SQRT_2;

use carom_core::check::{self, MAX_LENGTH};
use carom_core::{InvalidValue, Material};
use carom_import::model::ModifyDef;
use carom_math::{Real, Vec3};
use carom_pipeline::{ModifiablePair, ModifiablePoint};

/// The cosine of 45°: a one-way contact is kept if its normal is within that angle of the direction.
const MIN_ONE_WAY_COSINE: Real = FRAC_1_SQRT_2;

/// A scalar's name, its value, its greatest value and its setter.
type Scalar = (&'static str, Option<Real>, Real, fn(&mut ModifiablePoint, Real));

fn scalars(def: &ModifyDef) -> [Scalar; 7] {
    [
        ("static friction", def.static_friction, Material::MAX_FRICTION, ModifiablePoint::set_static_friction),
        ("dynamic friction", def.dynamic_friction, Material::MAX_FRICTION, ModifiablePoint::set_dynamic_friction),
        ("rolling resistance", def.rolling_resistance, MAX_LENGTH, ModifiablePoint::set_rolling_resistance),
        ("restitution", def.restitution, 1.0, ModifiablePoint::set_restitution),
        ("stiffness", def.stiffness, Material::MAX_STIFFNESS, ModifiablePoint::set_stiffness),
        ("damping", def.damping, Material::MAX_STIFFNESS, ModifiablePoint::set_damping),
        ("the maximum impulse", def.max_impulse, Real::MAX, ModifiablePoint::set_max_impulse),
    ]
}

/// Checks the values, and gives `one_way` unit length.
pub(super) fn validated(def: ModifyDef) -> Result<ModifyDef, InvalidValue> {
    for (what, value, max, _) in scalars(&def) {
        value.map(|value| check::within(what, value, 0.0, max)).transpose()?;
    }
    for &part in def.target_velocity.iter().flatten() {
        check::within("a target velocity", part, -MAX_LENGTH, MAX_LENGTH)?;
    }
    let one_way = def.one_way.map(|direction| check::unit("a one-way direction", direction.into())).transpose()?;
    Ok(ModifyDef { one_way: one_way.map(Into::into), ..def })
}

/// The pair's first shape must be the one that the rule's *second* selector matches.
pub(super) fn apply(def: &ModifyDef, pair: &mut ModifiablePair<'_>) {
    for point in pair.points_mut() {
        for (_, value, _, set) in scalars(def) {
            value.into_iter().for_each(|value| set(point, value));
        }
        def.target_velocity.into_iter().for_each(|velocity| point.set_target_velocity(velocity));
        let is_wrong_way =
            def.one_way.is_some_and(|direction| point.normal().dot(&Vec3::from(direction)) < MIN_ONE_WAY_COSINE);
        point.set_ignored(def.ignore || is_wrong_way);
    }
}
