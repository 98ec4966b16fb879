//! `carom.Material`.

use carom::math::Real;
use carom::{CombineMode, MaterialFlags};
use pyo3::prelude::*;

use crate::errors::Result;
use crate::handles::{Material, properties};
use crate::words::{Flags, Word};

impl Material {
    fn read<T>(&self, work: impl FnOnce(carom::Material) -> Result<T>) -> Result<T> {
        self.world.get().read(|world| work(world.material(self.id)?))
    }

    fn edit(&self, work: impl FnOnce(&mut carom::Material) -> Result<()>) -> Result<()> {
        self.world.get().edit(|world| {
            let mut material = world.material(self.id)?;
            work(&mut material)?;
            Ok(world.set_material(self.id, material)?)
        })
    }
}

properties! { Material own;
    /// Its dynamic friction. To set it sets the static friction too.
    friction: Real = own.get_dynamic_friction(), set_friction(coefficient: Real) *own = own.friction(coefficient);
    /// The friction of a contact that holds.
    static_friction: Real = own.get_static_friction(),
        set_static_friction(coefficient: Real) *own = own.static_friction(coefficient);
    /// The friction of a contact that slides.
    dynamic_friction: Real = own.get_dynamic_friction(),
        set_dynamic_friction(coefficient: Real) *own = own.dynamic_friction(coefficient);
    /// The share of its speed that a bounce keeps.
    restitution: Real = own.get_restitution(), set_restitution(share: Real) *own = own.restitution(share);
    /// The torque that resists rolling, for each newton of load, in metres.
    rolling_resistance: Real = own.get_rolling_resistance(),
        set_rolling_resistance(arm: Real) *own = own.rolling_resistance(arm);
    /// The stiffness and the damping of a soft contact. To set them makes it soft.
    compliance: (Real, Real) = (own.get_stiffness(), own.get_damping()),
        set_compliance(gains: (Real, Real)) *own = own.compliant(gains.0, gains.1);
    /// How the frictions of two materials make one.
    friction_combine: Word<CombineMode> = Word(own.get_friction_combine()),
        set_friction_combine(mode: Word<CombineMode>) *own = own.friction_combine(mode.0);
    /// How their restitutions do.
    restitution_combine: Word<CombineMode> = Word(own.get_restitution_combine()),
        set_restitution_combine(mode: Word<CombineMode>) *own = own.restitution_combine(mode.0);
    /// Its flags.
    flags: Flags<MaterialFlags> = Flags(own.get_flags()), set_flags(flags: Flags<MaterialFlags>) *own = own.flags(flags.0);
}
