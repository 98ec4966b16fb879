//! Saving and loading one manifold. What a contact's getters show goes in the world, and its warm start in the solver
//! state.

use carom_core::manifold::{Limits, MAX_POINTS, Manifold, Point};
use carom_core::{InvalidValue, NONE, check};
use carom_math::{Real, Vec3};
use carom_pipeline::{ManifoldPoints, SavedManifold};
use carom_save::format2 as file;

use super::common::SavedEnum;
use super::materials::{load_response, save_coefficients};

/// The feature id of a point that was loaded without its own. It matches no real one, so the point's load goes to the
/// nearest new point when the pair is next tested.
const UNKNOWN_FEATURE: u32 = NONE - 2;

/// The fields of absent points and anchors, and of unused extended rows, hold whatever was last there. They are saved
/// as defaults, so that equal worlds give equal files.
pub(super) fn save_manifold(saved: &SavedManifold) -> Result<(file::Manifold, file::ManifoldState), InvalidValue> {
    let (manifold, response, count) = (&saved.manifold, saved.manifold.response(), saved.manifold.point_count());
    let point = |index: usize| file::ManifoldPoint {
        position: manifold.points[index].position.into(),
        rest_height: manifold.points[index].rest_height,
        triangle: manifold.triangle(index),
        impulse: manifold.normal_load.impulses[index],
    };
    let anchors = [0, 1].map(|index| (manifold.anchors[index].present > 0.0).then_some(index));
    let by_anchor = |vectors: [Vec3; 2]| anchors.map(|index| index.map_or(file::ZERO, |index| vectors[index].into()));
    let anchor = |index: usize| file::FrictionAnchor {
        position: manifold.anchors[index].on_first.into(),
        impulse: manifold.friction_impulse.at_anchors[index].into(),
    };
    let extended = if manifold.needs_extended_rows() { manifold } else { &Manifold::default() };

    let contact = file::Manifold {
        normal: manifold.surface.normal.into(),
        radius: manifold.surface.radius,
        points: (0..count).map(point).collect(),
        anchors: anchors.map(|index| index.map(anchor)),
        inverse_timestep: manifold.friction_impulse.per_second,
        rolling_torque: extended.rolling_torque.mean.into(),
        coefficients: save_coefficients(&response),
        stick: response.stick.map(SavedEnum::save).transpose()?,
        target_velocity: extended.drive.target_velocity.into(),
        max_impulses: extended.limits.max_impulse,
        inverse_mass_scales: extended.limits.mass_scale,
        inverse_inertia_scales: extended.limits.inertia_scale,
        solved: saved.solved,
        needs_response: saved.needs_response,
        // Adding zero turns −0 into the default.
        turning_impulse: anchors[0]
            .map_or((manifold.friction_impulse.at_anchors[0] + Vec3::zeros()).into(), |_| file::ZERO),
    };
    let state = file::ManifoldState {
        feature_ids: std::array::from_fn(|index| if index < count { manifold.features[index] } else { 0 }),
        normal_forces: std::array::from_fn(
            |index| if index < count { manifold.normal_load.forces[index] } else { 0.0 },
        ),
        anchor_normals: [manifold.anchored_normal.on_first.into(), manifold.anchored_normal.on_second.into()],
        anchors_on_second: by_anchor(manifold.anchors.map(|anchor| anchor.on_second)),
        friction_forces: by_anchor(manifold.friction_force.at_anchors),
        anchors_held: manifold.friction_force.held > 0.0,
        rolling_torque: extended.rolling_torque.last.into(),
        initial_overlap: manifold.friction_force.initial_overlap,
    };
    Ok((contact, state))
}

pub(super) fn load_manifold(
    saved: &file::Manifold,
    state: Option<&file::ManifoldState>,
) -> Result<SavedManifold, InvalidValue> {
    check::that((1..=MAX_POINTS).contains(&saved.points.len()), "a contact has no points, or too many")?;
    let (mut manifold, state) = (Manifold::default(), state.copied().unwrap_or_else(|| estimated_state(saved)));
    load_points(&mut manifold, saved, &state)?;
    manifold.set_response(&load_response(&saved.coefficients, saved.stick)?);
    load_friction(&mut manifold, saved, &state)?;

    let (max_impulse, mass_scale, inertia_scale) =
        (saved.max_impulses, saved.inverse_mass_scales, saved.inverse_inertia_scales);
    for &limit in max_impulse.iter().chain(&mass_scale).chain(&inertia_scale) {
        check::non_negative("a contact's limit", limit)?;
    }
    manifold.limits = Limits { max_impulse, mass_scale, inertia_scale };
    manifold.drive.target_velocity = check::bounded("a target velocity", saved.target_velocity.into())?;
    Ok(SavedManifold { manifold, solved: saved.solved, needs_response: saved.needs_response })
}

fn load_points(
    manifold: &mut Manifold,
    saved: &file::Manifold,
    state: &file::ManifoldState,
) -> Result<(), InvalidValue> {
    let mut points = ManifoldPoints::default();
    for (point, feature) in saved.points.iter().zip(state.feature_ids) {
        let rest_height = check::within("a point's height", point.rest_height, 0.5 * Point::MIN_HEIGHT, Real::MAX)?;
        let position = check::vector("a contact's point", point.position.into())?;
        points.push(Point { position, rest_height }, feature, point.triangle.unwrap_or(NONE));
    }
    let normal = check::already_unit("a normal's squared length", saved.normal)?;
    points.write_to(manifold, normal.into(), check::non_negative("a contact's radius", saved.radius)?);
    for (index, point) in saved.points.iter().enumerate() {
        manifold.normal_load.forces[index] = check::finite("a contact's force", state.normal_forces[index])?;
        manifold.normal_load.impulses[index] = check::finite("a contact's impulse", point.impulse)?;
    }
    Ok(())
}

fn load_friction(
    manifold: &mut Manifold,
    saved: &file::Manifold,
    state: &file::ManifoldState,
) -> Result<(), InvalidValue> {
    check::all_finite("an anchor's normal", state.anchor_normals.as_flattened())?;
    [manifold.anchored_normal.on_first, manifold.anchored_normal.on_second] = state.anchor_normals.map(Vec3::from);
    manifold.friction_impulse.at_anchors[0] = check::vector("a contact's impulse", saved.turning_impulse.into())?;
    for (index, anchor) in saved.anchors.iter().enumerate() {
        let Some(file::FrictionAnchor { position, impulse }) = *anchor else { continue };
        let (on_second, force) = (state.anchors_on_second[index], state.friction_forces[index]);
        check::all_finite("an anchor", [position, on_second, force, impulse].as_flattened())?;
        let anchor = &mut manifold.anchors[index];
        (anchor.on_first, anchor.on_second, anchor.present) = (position.into(), on_second.into(), 1.0);
        manifold.friction_force.at_anchors[index] = force.into();
        manifold.friction_impulse.at_anchors[index] = impulse.into();
    }
    manifold.friction_force.held = u8::from(state.anchors_held).into();
    manifold.friction_force.initial_overlap = check::non_negative("a contact's overlap", state.initial_overlap)?;
    manifold.friction_impulse.per_second = check::non_negative("a contact's rate of steps", saved.inverse_timestep)?;
    check::all_finite("a rolling torque", [state.rolling_torque, saved.rolling_torque].as_flattened())?;
    (manifold.rolling_torque.last, manifold.rolling_torque.mean) =
        (state.rolling_torque.into(), saved.rolling_torque.into());
    Ok(())
}

/// The warm start of a manifold whose file has no solver state: the mean forces of its last step, so that a loaded
/// stack does not sag. Its anchors are not held, so the solver sets new ones.
fn estimated_state(saved: &file::Manifold) -> file::ManifoldState {
    let force = |impulse: Real| Some(impulse * saved.inverse_timestep).filter(|force| force.is_finite()).unwrap_or(0.0);
    file::ManifoldState {
        feature_ids: [UNKNOWN_FEATURE; MAX_POINTS],
        normal_forces: std::array::from_fn(|index| saved.points.get(index).map_or(0.0, |point| force(point.impulse))),
        anchor_normals: [file::ZERO; 2],
        anchors_on_second: [file::ZERO; 2],
        friction_forces: saved.anchors.map(|anchor| anchor.map_or(file::ZERO, |anchor| anchor.impulse.map(force))),
        anchors_held: false,
        rolling_torque: saved.rolling_torque,
        initial_overlap: 0.0,
    }
}
