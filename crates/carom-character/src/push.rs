//! Pushing the dynamic bodies that a character walks into.

use carom_math::{Real, Vec3, direction, max, min};
use carom_pipeline::Hit;
use carom_world::{BodyRef, Error, World};

/// The speed that a unit impulse along a unit vector gives a free body at a hit, along that vector.
pub(crate) fn inverse_mass_at(body: BodyRef<'_>, hit: &Hit, along: Vec3) -> Real {
    body.mass_properties().map_or(0.0, |mass| {
        let arm: Vec3 = (hit.precise_position() - body.precise_centre_of_mass()).cast();
        let angular_jacobian = (body.rotation().inverse() * arm.cross(&along)).cast::<f64>();
        let inverse_inertia = mass.inertia().cast::<f64>().try_inverse().unwrap_or_default();
        1.0 / mass.mass() + angular_jacobian.dot(&(inverse_inertia * angular_jacobian)) as Real
    })
}

/// Gives each dynamic body that was hit the horizontal impulse that would bring it to the character's speed, while the `budget`, in N·s,
/// lasts. One that is loose gets that through its centre, so that it keeps ahead and does not merely spin.
pub(crate) fn push(
    world: &mut World,
    hits: &[(Hit, bool)],
    velocity: Vec3,
    up: Vec3,
    mut budget: Real,
) -> Result<(), Error> {
    for (hit, is_loose) in hits {
        let body = world.body(hit.body().id())?;
        let horizontal = direction(up * up.dot(&hit.normal()) - hit.normal());
        let (Some(mass), Some((along, _))) = (body.mass(), horizontal) else { continue };
        let (point, inverse_mass) = match is_loose {
            true => (body.precise_centre_of_mass(), 1.0 / mass),
            false => (hit.precise_position(), inverse_mass_at(body, hit, along)),
        };
        let impulse = min(max(along.dot(&(velocity - body.velocity_at_precise(point))) / inverse_mass, 0.0), budget);
        if impulse > 0.0 {
            budget -= impulse;
            world.body_mut(hit.body().id())?.apply_impulse_at_precise(along * impulse, point)?;
        }
    }
    Ok(())
}
