//! The fields that are taken about an articulation's centre of mass, as MuJoCo's `cinert`, `cvel` and `cfrc_ext` are.

use carom_articulation::spatial::{join, motion_at, wrench_from};
use carom_articulation::{Inertia, Vector};
use carom_math::nalgebra::Matrix3;

use super::Field;
use crate::articulation::ArticulationRef;
use crate::articulation::links::{precise, real_mass};

pub(super) fn read(field: Field, own: ArticulationRef<'_>, values: &mut [f64]) {
    let (store, links) = (&own.world.bodies, own.inner().moving_links());
    let mass_of = |body: u32| f64::from(real_mass(store.dynamics[body as usize].inertia.mass));
    let place_of = |body: u32| store.placement(body).precise_position();
    let total = links.clone().map(|(_, body)| mass_of(body)).sum::<f64>() + f64::MIN_POSITIVE;
    let centre = links.clone().map(|(_, body)| place_of(body) * mass_of(body)).sum::<Vector>() / total;
    if field == Field::CentresOfMass {
        return values.copy_from_slice(centre.as_slice());
    }
    for ((link, body), row) in links.zip(values.chunks_exact_mut(field.layout().1)) {
        let (offset, velocity) = (place_of(body) - centre, store.velocity(body));
        match field {
            Field::LinkVelocities => {
                let motion = join(velocity.linear.cast(), velocity.angular.cast());
                row.copy_from_slice(motion_at(&motion, &-offset).as_slice());
            }
            Field::LinkWrenches => {
                row.copy_from_slice(wrench_from(&own.inner().state.loads[link].into(), &offset).as_slice());
            }
            _ => {
                let (mass, moments) = (mass_of(body), store.dynamics[body as usize].inertia.moments.cast());
                let mut pose = precise(store.placement(body).pose());
                pose.translation.vector = offset;
                let matrix =
                    Inertia::new(mass, Vector::zeros(), Matrix3::from_diagonal(&moments)).moved(&pose).matrix();
                row[..6].copy_from_slice(&[(3, 3), (4, 4), (5, 5), (3, 4), (3, 5), (4, 5)].map(|entry| matrix[entry]));
                row[6..].copy_from_slice((offset * mass).push(mass).as_slice());
            }
        }
    }
}
