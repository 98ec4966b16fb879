//! Mends the inertias that no body could have, which two in five real robot files hold.

use carom_geometry::MassProperties;
use carom_math::{Mat3, Real, Vec3, max, principal_axes};

use super::RobotFile;
use crate::model::MassDef;

/// The moments of a flat plate may break the triangle inequality by this fraction, which is rounding.
const ROUNDING: Real = 1e-6;
/// A moment below this fraction of the greatest counts as none, and is raised to it.
const MIN_MOMENT: Real = 1e-6;
/// A mass whose radius of gyration is below this, in metres, has only the rounding of a zero inertia.
const MIN_RADIUS: Real = 1e-7;
/// A mass with no inertia at all is taken for a ball of this radius, in metres.
const POINT_RADIUS: Real = 0.005;
/// A link that a joint moves, with no mass on it or beyond it and no shape, gets this many kg.
const LEAST_MASS: Real = 1e-3;
/// In kg/m³. With shapes, it gets their mass at this density.
const DENSITY: Real = 1000.0;

fn ball(mass: Real, centre: Vec3) -> MassProperties {
    MassProperties::new(mass, centre, Mat3::identity() * (0.4 * mass * POINT_RADIUS * POINT_RADIUS))
}

/// The nearest possible inertia, unless this one is possible. The greatest moment and the axes stay.
fn repaired(properties: &MassProperties) -> Option<MassProperties> {
    let (moments, axes) = principal_axes(&properties.inertia());
    let (greatest, least) = (moments.max(), MIN_MOMENT * moments.max());
    if greatest <= properties.mass() * MIN_RADIUS * MIN_RADIUS {
        return Some(ball(properties.mass(), properties.centre()));
    } else if moments.min() >= least && moments.sum() >= (2.0 - ROUNDING) * greatest || !greatest.is_finite() {
        return None;
    }
    let mut moments = moments.map(|moment| max(moment, 2.0 * least));
    let (shortfall, top) = (max((2.0 + 4.0 * ROUNDING) * greatest - moments.sum(), 0.0), moments.imax());
    (0..3).filter(|&axis| axis != top).for_each(|axis| moments[axis] += 0.5 * shortfall);
    let axes = axes.to_rotation_matrix().into_inner();
    Some(MassProperties::new(
        properties.mass(),
        properties.centre(),
        axes * Mat3::from_diagonal(&moments) * axes.transpose(),
    ))
}

/// Mends each link's inertia, and gives one warning that names those that needed it.
pub(super) fn repair(RobotFile { robot, diagnostics, .. }: &mut RobotFile) {
    let (mut has_mass, mut mended) = (vec![false; robot.links.len()], Vec::new());
    for (index, (link, body)) in robot.links.iter().zip(&mut robot.bodies).enumerate().rev() {
        let is_mended = match &mut body.mass {
            MassDef::Explicit(properties) => {
                has_mass[index] = true;
                repaired(properties).map(|possible| **properties = possible).is_some()
            }
            _ if has_mass[index] || link.joints.iter().all(|joint| joint.armature > 0.0) => false,
            mass => {
                has_mass[index] = true;
                body.shapes.iter_mut().for_each(|shape| shape.density = DENSITY);
                if body.shapes.is_empty() {
                    *mass = MassDef::Explicit(Box::new(ball(LEAST_MASS, Vec3::zeros())));
                }
                true
            }
        };
        mended.extend(is_mended.then(|| format!("{:?}", link.name)));
        link.parent.into_iter().for_each(|parent| has_mass[parent] |= has_mass[index]);
    }
    if !mended.is_empty() {
        mended.reverse();
        diagnostics
            .warnings
            .push(format!("these links had an inertia that is impossible, which was repaired: {}", mended.join(", ")));
    }
}

/// A mass with a centre and an inertia along the axes of a pose, as a file gives it.
pub(super) fn given(mass: f64, pose: &super::Isometry, [xx, yy, zz, xy, xz, yz]: [f64; 6]) -> Result<MassDef, String> {
    /// An inertia with no mass is kept, as a rotor's is, on this many kg.
    const TRACE: f64 = 1e-12;
    let tensor = carom_math::nalgebra::Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz);
    if !(mass >= 0.0 && mass < f64::from(Real::MAX) && tensor.iter().all(|part| part.abs() < f64::from(Real::MAX))) {
        return Err(format!(
            "its mass must not be negative, and it and its inertia must be finite; the mass is {mass}"
        ));
    } else if mass < TRACE && tensor.trace() <= 0.0 {
        return Ok(MassDef::FromDensity);
    }
    let axes = pose.rotation.to_rotation_matrix().into_inner();
    let (mass, tensor) = (mass.max(TRACE) as Real, (axes * tensor * axes.transpose()).cast::<Real>());
    Ok(MassDef::Explicit(Box::new(MassProperties::new(mass, pose.translation.vector.cast(), tensor))))
}
