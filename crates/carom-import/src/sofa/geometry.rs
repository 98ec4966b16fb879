//! The geometry of each kind of collision model.

use std::collections::BTreeMap;

use carom_core::check::MIN_LENGTH;
use carom_geometry::{ConvexHull, Geometry, GeometryError};
use carom_math::{Aabb, Pose, Real, Vec3, direction, max, sign};

use super::components::Primitive;
use super::document::Element;
use super::topology::TopologyReader;
use super::validate::DEFORMABLE;
use crate::error::SceneError;
use crate::model::{GeometryDef, ShapeDef, Vector};

/// A dynamic body needs a volume, so a flat mesh is given this share of its length as its thickness.
const SHEET_THICKNESS: Real = 1e-3;
const NEEDS_POINTS: &str = "its MechanicalObject must have the template Vec3";

/// A point or a frame of a `MechanicalObject`, as a pose on a body.
#[derive(Clone, Copy)]
pub(super) struct BodyFrame {
    /// An index into the model's bodies.
    pub(super) body: usize,
    pub(super) pose: Pose,
}

/// Raises a size of zero to the least that a shape can have. A negative one is left to be refused.
fn at_least_min_length(size: Real) -> Real {
    if size < 0.0 { size } else { max(size, MIN_LENGTH) }
}

/// The triangles of a collision model that are on one body, in its frame.
pub(super) struct Surface {
    pub(super) body: usize,
    pub(super) vertices: Vec<Vector>,
    pub(super) triangles: Vec<[u32; 3]>,
}

fn topology_of(model: Element<'_>) -> Result<Element<'_>, SceneError> {
    model.topology().ok_or_else(|| model.invalid("there is no topology in its node or above"))
}

fn points_of(frames: &[BodyFrame]) -> Vec<Vector> {
    frames.iter().map(|frame| frame.pose.translation.vector.into()).collect()
}

/// The body that all the corners of a triangle or an edge are on.
fn body_of(model: Element<'_>, corners: &[u32], frames: &[BodyFrame]) -> Result<usize, SceneError> {
    let body = frames[corners[0] as usize].body;
    let is_rigid = corners.iter().all(|&corner| frames[corner as usize].body == body);
    if is_rigid {
        Ok(body)
    } else {
        Err(model.unsupported(format_args!("its mesh stretches between two bodies: {DEFORMABLE}")))
    }
}

/// The surfaces of a triangle model on the points of its `MechanicalObject`.
pub(super) fn surfaces(
    model: Element<'_>,
    (state, frames): (Element<'_>, &[BodyFrame]),
    topologies: &mut TopologyReader<'_>,
) -> Result<Vec<Surface>, SceneError> {
    if state.is_rigid()? {
        return Err(model.invalid(NEEDS_POINTS));
    }
    // Each point's number among those of its own body.
    let (mut by_body, mut numbers) = (BTreeMap::new(), Vec::new());
    for &BodyFrame { body, pose } in frames {
        let own = by_body.entry(body).or_insert(Surface { body, vertices: Vec::new(), triangles: Vec::new() });
        numbers.push(own.vertices.len() as u32);
        own.vertices.push(pose.translation.vector.into());
    }
    for corners in topologies.triangles(topology_of(model)?, &points_of(frames))? {
        by_body
            .entry(body_of(model, &corners, frames)?)
            .and_modify(|own| own.triangles.push(corners.map(|at| numbers[at as usize])));
    }
    Ok(by_body.into_values().filter(|own| !own.triangles.is_empty()).collect())
}

/// The shapes of any other collision model on the frames of its `MechanicalObject`, each with the index of its body.
pub(super) fn shapes(
    primitive: Primitive,
    model: Element<'_>,
    (state, frames): (Element<'_>, &[BodyFrame]),
    topologies: &mut TopologyReader<'_>,
) -> Result<Vec<(usize, ShapeDef)>, SceneError> {
    let at_each_frame = |geometry: &dyn Fn(usize) -> Geometry| {
        let shapes = frames.iter().enumerate().map(|(index, &BodyFrame { body, pose })| {
            let (position, rotation) = (pose.translation.vector.into(), pose.rotation.coords.into());
            (body, ShapeDef { position, rotation, ..ShapeDef::new(geometry(index)) })
        });
        Ok(shapes.collect())
    };
    let sizes = |key, default: Real| {
        let list = model.numbers(key);
        list.map(move |list| move |index: usize| at_least_min_length(list.get(index).copied().unwrap_or(default)))
    };
    match (primitive, state.is_rigid()?) {
        (Primitive::Sphere, _) => {
            let radius = sizes("listRadius", model.non_negative("radius", 1.0)?)?;
            at_each_frame(&|index| Geometry::Sphere { radius: radius(index) })
        }
        (Primitive::Point, _) => at_each_frame(&|_| Geometry::Sphere { radius: MIN_LENGTH }),
        (Primitive::Box, true) => {
            let (extents, default) = (model.rows("extents")?, [model.non_negative("defaultExtent", 1.0)?; 3]);
            at_each_frame(&|index| Geometry::Cuboid {
                half_extents: extents.get(index).unwrap_or(&default).map(at_least_min_length).into(),
            })
        }
        (Primitive::Capsule, true) => {
            let (radius, height) = (sizes("radii", model.non_negative("defaultRadius", 0.5)?)?, sizes("heights", 2.0)?);
            at_each_frame(&|index| Geometry::Capsule { radius: radius(index), half_height: 0.5 * height(index) })
        }
        (Primitive::Box, false) => Err(model.invalid("its MechanicalObject must have the template Rigid3")),
        (_, true) => Err(model.invalid(NEEDS_POINTS)),
        (_, false) => {
            let default = if primitive == Primitive::Capsule { model.non_negative("defaultRadius", 0.5)? } else { 0.0 };
            let (radius, vertices) = (sizes("listCapsuleRadii", default)?, points_of(frames));
            let shapes =
                topologies.edges(topology_of(model)?, &vertices)?.into_iter().enumerate().map(|(index, ends)| {
                    Ok((
                        body_of(model, &ends, frames)?,
                        capsule(ends.map(|end| vertices[end as usize].into()), radius(index)),
                    ))
                });
            shapes.collect()
        }
    }
}

pub(super) fn capsule([from, to]: [Vec3; 2], radius: Real) -> ShapeDef {
    let (axis, length) = direction((to - from) * sign(to.y - from.y)).unwrap_or((Vec3::y(), 0.0));
    ShapeDef {
        position: ((from + to) * 0.5).into(),
        // The shortest rotation from y to the axis.
        rotation: [axis.z, 0.0, -axis.x, 1.0 + axis.y],
        ..ShapeDef::new(Geometry::Capsule { radius, half_height: 0.5 * length })
    }
}

/// One mesh, or a thin hull for each triangle if the mesh is flat and its body is dynamic.
pub(super) fn surface_shapes(Surface { vertices, triangles, .. }: Surface, is_dynamic: bool) -> Vec<ShapeDef> {
    let corners = |triangle: &[u32; 3]| triangle.map(|vertex| Vec3::from(vertices[vertex as usize]));
    let is_flat =
        || ConvexHull::new(triangles.iter().flat_map(corners)).is_err_and(|error| error == GeometryError::FlatHull);
    if is_dynamic && is_flat() {
        let half = 0.5 * SHEET_THICKNESS * Aabb::of_points(triangles.iter().flat_map(corners)).size().norm();
        let plates = triangles.iter().map(corners).filter_map(|[a, b, c]| {
            let (normal, _) = direction((b - a).cross(&(c - a)))?;
            let points: Vec<Vector> =
                [a, b, c].iter().flat_map(|corner| [-half, half].map(|side| (corner + normal * side).into())).collect();
            ConvexHull::new(points.iter().copied()).is_ok().then(|| ShapeDef::new(GeometryDef::hull(points)))
        });
        return plates.collect();
    }
    vec![ShapeDef::new(GeometryDef::mesh(vertices, triangles))]
}
