//! A manifold as it is saved.

use carom_core::manifold::{Limits, LocalAnchors, MAX_POINTS, Manifold, Point};
use carom_core::{InvalidValue, NONE, Response, check};
use carom_math::Real;
use serde::{Deserialize, Serialize};

use crate::detect::Corners;

type Vector = [Real; 3];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SavedManifold {
    normal: Vector,
    radius: Real,
    response: Response,
    points: Vec<SavedPoint>,
    anchored_normal: [Vector; 2],
    anchors: [Option<SavedAnchor>; 2],
    held: bool,
    /// One over the length of the step that the impulses are of.
    per_second: Real,
    special: Option<Box<Special>>,
    pub(super) solved: bool,
    pub(super) needs_response: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedPoint {
    position: Vector,
    rest_height: Real,
    feature: u32,
    triangle: Option<u32>,
    force: Real,
    impulse: Real,
}

/// Its copies on each body, its force and its impulse.
type SavedAnchor = [Vector; 4];

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Special {
    target_velocity: Vector,
    max_impulse: [Real; MAX_POINTS],
    /// Of the masses, and of the inertias.
    scales: [[Real; 2]; 2],
    /// In the last substep, and over the step.
    rolling_torque: [Vector; 2],
}

fn set_copies(copies: &mut LocalAnchors, [on_first, on_second]: [Vector; 2]) {
    (copies.on_first, copies.on_second) = (on_first.into(), on_second.into());
}

impl SavedManifold {
    pub(super) fn new(manifold: &Manifold, solved: bool, needs_response: bool) -> Self {
        let Manifold { surface, normal_load, friction_force, friction_impulse, limits, rolling_torque, .. } = manifold;
        let point = |index: usize| SavedPoint {
            position: manifold.points[index].position.into(),
            rest_height: manifold.points[index].rest_height,
            feature: manifold.features[index],
            triangle: manifold.triangle(index),
            force: normal_load.forces[index],
            impulse: normal_load.impulses[index],
        };
        let anchor = |index: usize| {
            let LocalAnchors { on_first, on_second, present, .. } = manifold.anchors[index];
            let loads = [on_first, on_second, friction_force.at_anchors[index], friction_impulse.at_anchors[index]];
            (present > 0.0).then(|| loads.map(Into::into))
        };
        let special = manifold.needs_extended_rows().then(|| Special {
            target_velocity: manifold.drive.target_velocity.into(),
            max_impulse: limits.max_impulse,
            scales: [limits.mass_scale, limits.inertia_scale],
            rolling_torque: [rolling_torque.last.into(), rolling_torque.mean.into()],
        });
        Self {
            normal: surface.normal.into(),
            radius: surface.radius,
            response: manifold.response(),
            points: (0..manifold.point_count()).map(point).collect(),
            anchored_normal: [manifold.anchored_normal.on_first.into(), manifold.anchored_normal.on_second.into()],
            anchors: [0, 1].map(anchor),
            held: friction_force.held > 0.0,
            per_second: friction_impulse.per_second,
            special: special.map(Box::new),
            solved,
            needs_response,
        }
    }

    pub(super) fn checked(&self) -> Result<Manifold, InvalidValue> {
        check::that((1..=MAX_POINTS).contains(&self.points.len()), "a contact has no points, or too many")?;
        check::that(self.response.is_valid(), "a contact's response is out of range")?;
        let (mut manifold, mut corners) = (Manifold::default(), Corners::default());
        for point in &self.points {
            let rest_height = check::within("a point's height", point.rest_height, 0.5 * Point::MIN_HEIGHT, Real::MAX)?;
            let position = check::vector("a contact's point", point.position.into())?;
            corners.push(Point { position, rest_height }, point.feature, point.triangle.unwrap_or(NONE));
        }
        let normal = check::already_unit("a normal's squared length", self.normal)?;
        corners.write_to(&mut manifold, normal.into(), check::non_negative("a contact's radius", self.radius)?);
        manifold.set_response(&self.response);
        for (index, point) in self.points.iter().enumerate() {
            manifold.normal_load.forces[index] = check::finite("a contact's force", point.force)?;
            manifold.normal_load.impulses[index] = check::finite("a contact's impulse", point.impulse)?;
        }

        check::all_finite("an anchor's normal", self.anchored_normal.as_flattened())?;
        set_copies(&mut manifold.anchored_normal, self.anchored_normal);
        for (index, anchor) in self.anchors.iter().enumerate() {
            let Some(all @ [on_first, on_second, force, impulse]) = *anchor else { continue };
            check::all_finite("an anchor", all.as_flattened())?;
            set_copies(&mut manifold.anchors[index], [on_first, on_second]);
            manifold.anchors[index].present = 1.0;
            manifold.friction_force.at_anchors[index] = force.into();
            manifold.friction_impulse.at_anchors[index] = impulse.into();
        }
        manifold.friction_force.held = u8::from(self.held).into();
        manifold.friction_impulse.per_second = check::non_negative("a contact's rate of steps", self.per_second)?;

        if let Some(&Special { target_velocity, max_impulse, scales, rolling_torque }) = self.special.as_deref() {
            for &limit in max_impulse.iter().chain(scales.as_flattened()) {
                check::non_negative("a contact's limit", limit)?;
            }
            check::all_finite("a rolling torque", rolling_torque.as_flattened())?;
            manifold.drive.target_velocity = check::bounded("a target velocity", target_velocity.into())?;
            manifold.limits = Limits { max_impulse, mass_scale: scales[0], inertia_scale: scales[1] };
            [manifold.rolling_torque.last, manifold.rolling_torque.mean] = rolling_torque.map(Into::into);
        }
        Ok(manifold)
    }
}
