//! Pairs and their manifolds.

use super::common::{convert, same_variants};
use crate::{format1 as old, format2 as new};

same_variants!(Filtering: Keep, Suppress, Kill);

/// What format 1 meant by a manifold with no extras.
const NO_EXTRAS: old::ManifoldExtras = old::ManifoldExtras {
    target_velocity: new::ZERO,
    max_impulses: [f32::MAX; 4],
    inverse_mass_scales: [1.0; 2],
    inverse_inertia_scales: [1.0; 2],
    last_rolling_torque: new::ZERO,
    mean_rolling_torque: new::ZERO,
};

impl From<old::Pair> for new::Pair {
    fn from(pair: old::Pair) -> Self {
        Self {
            shapes: pair.shapes,
            filtering: pair.filtering.into(),
            flags: new::PairFlags::from_bits_truncate(pair.flags),
            second_is_trigger: pair.second_is_trigger,
            touching: pair.touching,
            reports_persisting: pair.reports_persisting,
            above_threshold: pair.above_threshold,
            needs_update: pair.needs_update,
            manifolds: convert(pair.manifolds),
            modified_manifolds: convert(pair.modified_manifolds),
        }
    }
}

impl From<old::Manifold> for new::Manifold {
    fn from(manifold: old::Manifold) -> Self {
        let extras = manifold.extras.map_or(NO_EXTRAS, |extras| *extras);
        let anchor = |old::Anchor { position, impulse, .. }| new::FrictionAnchor { position, impulse };
        Self {
            normal: manifold.normal,
            radius: manifold.radius,
            points: convert(manifold.points),
            anchors: manifold.anchors.map(|slot| slot.map(anchor)),
            inverse_timestep: manifold.inverse_timestep,
            rolling_torque: extras.mean_rolling_torque,
            coefficients: manifold.coefficients.with_flags(manifold.flags),
            stick: manifold.stick.map(Into::into),
            target_velocity: extras.target_velocity,
            max_impulses: extras.max_impulses,
            inverse_mass_scales: extras.inverse_mass_scales,
            inverse_inertia_scales: extras.inverse_inertia_scales,
            solved: manifold.solved,
            needs_response: manifold.needs_response,
            turning_impulse: new::ZERO,
        }
    }
}

impl From<old::Point> for new::ManifoldPoint {
    fn from(old::Point { position, rest_height, triangle, impulse, .. }: old::Point) -> Self {
        Self { position, rest_height, triangle, impulse }
    }
}
