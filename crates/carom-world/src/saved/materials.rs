//! Saving and loading materials, and the responses that contacts get from them.

use carom_core::{CombineMode, InvalidValue, Material, MaterialFlags, Response, ResponseKind, Stick, check};
use carom_save::format2 as file;

use super::common::{NO_SAVED_FORM, SavedEnum, saved_enum};

saved_enum!(CombineMode => file::CombineMode { Average => Average, Min => Min, Multiply => Multiply, Max => Max, .. });
saved_enum!(Stick => file::Stick { ForGood => ForGood, WhileTouching => WhileTouching, });

impl SavedEnum for ResponseKind {
    type Saved = file::ResponseKind;

    fn save(self) -> Result<file::ResponseKind, InvalidValue> {
        match self {
            Self::Materials => Ok(file::ResponseKind::Materials),
            Self::Friction(coefficient) => Ok(file::ResponseKind::Friction(coefficient)),
            Self::Penalty => Ok(file::ResponseKind::Penalty),
            Self::Stick(stick) => stick.save().map(file::ResponseKind::Stick),
            _ => Err(NO_SAVED_FORM),
        }
    }

    fn load(saved: file::ResponseKind) -> Self {
        match saved {
            file::ResponseKind::Materials => Self::Materials,
            file::ResponseKind::Friction(coefficient) => Self::Friction(coefficient),
            file::ResponseKind::Penalty => Self::Penalty,
            file::ResponseKind::Stick(stick) => Self::Stick(Stick::load(stick)),
        }
    }
}

pub(super) fn save_material(material: &Material) -> Result<file::Material, InvalidValue> {
    Ok(file::Material {
        coefficients: file::Coefficients {
            static_friction: material.get_static_friction(),
            dynamic_friction: material.get_dynamic_friction(),
            rolling_resistance: material.get_rolling_resistance(),
            restitution: material.get_restitution(),
            stiffness: material.get_stiffness(),
            damping: material.get_damping(),
            flags: file::MaterialFlags::from_bits_truncate(material.get_flags().bits()),
        },
        friction_combine: material.get_friction_combine().save()?,
        restitution_combine: material.get_restitution_combine().save()?,
        response: material.get_response().map(SavedEnum::save).transpose()?,
    })
}

pub(super) fn load_material(saved: &file::Material) -> Result<Material, InvalidValue> {
    let coefficients = saved.coefficients;
    // The flags come after `compliant`, which sets one of them.
    let material = Material::new()
        .static_friction(coefficients.static_friction)
        .dynamic_friction(coefficients.dynamic_friction)
        .rolling_resistance(coefficients.rolling_resistance)
        .restitution(coefficients.restitution)
        .compliant(coefficients.stiffness, coefficients.damping)
        .flags(MaterialFlags::from_bits_truncate(coefficients.flags.bits()))
        .friction_combine(CombineMode::load(saved.friction_combine))
        .restitution_combine(CombineMode::load(saved.restitution_combine));
    let material = saved.response.map_or(material, |kind| material.response(ResponseKind::load(kind)));
    material.validate().map(|()| material)
}

/// All of a response but whether it sticks.
pub(super) fn save_coefficients(response: &Response) -> file::Coefficients {
    let Response { static_friction, dynamic_friction, rolling_resistance, restitution, stiffness, damping, .. } =
        *response;
    let flags = file::MaterialFlags::from_bits_truncate(response.flags.bits());
    file::Coefficients { static_friction, dynamic_friction, rolling_resistance, restitution, stiffness, damping, flags }
}

pub(super) fn load_response(saved: &file::Coefficients, stick: Option<file::Stick>) -> Result<Response, InvalidValue> {
    let mut response = Response::default();
    response.static_friction = saved.static_friction;
    response.dynamic_friction = saved.dynamic_friction;
    response.rolling_resistance = saved.rolling_resistance;
    response.restitution = saved.restitution;
    response.stiffness = saved.stiffness;
    response.damping = saved.damping;
    response.flags = MaterialFlags::from_bits_truncate(saved.flags.bits());
    response.stick = stick.map(Stick::load);
    check::that(response.is_valid(), "a contact's response is out of range").map(|()| response)
}
