//! Pushing the dynamic bodies that a character walks into.

use carom_math::{Real, Vec3, direction, max, min};
use carom_pipeline::Hit;
use carom_world::{Error, World};

/// Gives each dynamic body that was hit the horizontal impulse that would bring it to the character's speed, while the
/// `budget`, in N·s, lasts.
pub(crate) fn push(world: &mut World, hits: &[Hit], velocity: Vec3, up: Vec3, mut budget: Real) -> Result<(), Error> {
    for hit in hits {
        let (body, point) = (world.body(hit.body().id())?, hit.position());
        let horizontal = direction(up * up.dot(&hit.normal()) - hit.normal());
        let (Some(mass), Some((along, _))) = (body.mass_properties(), horizontal) else { continue };
        let angular_jacobian = body.rotation().inverse() * (point - body.centre_of_mass()).cross(&along);
        let inverse_inertia = mass.inertia().cast::<f64>().try_inverse().unwrap_or_default();
        let inverse_mass =
            1.0 / mass.mass() + angular_jacobian.cast().dot(&(inverse_inertia * angular_jacobian.cast())) as Real;
        let impulse = min(max(along.dot(&(velocity - body.velocity_at(point))) / inverse_mass, 0.0), budget);
        if impulse > 0.0 {
            budget -= impulse;
            world.body_mut(hit.body().id())?.apply_impulse_at(along * impulse, point)?;
        }
    }
    Ok(())
}
