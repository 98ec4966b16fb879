//! The geometry of each kind of collision model.

use carom_core::check::MIN_LENGTH;
use carom_geometry::{ConvexHull, Geometry, GeometryError};
use carom_math::{Aabb, Pose, Real, Vec3, direction, max, sign};

use super::components::{ElementKind, Primitive};
use super::document::Element;
use super::topology::TopologyReader;
use crate::error::SceneError;
use crate::model::{GeometryDef, ShapeDef, Vector};

/// A dynamic body needs a volume, so a flat mesh is given this share of its length as its thickness.
const SHEET_THICKNESS: Real = 1e-3;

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

/// The shapes of a collision model on the frames of its `MechanicalObject`, each with the index of its body.
pub(super) fn shapes(
    primitive: Primitive,
    model: Element<'_>,
    (state, frames): (Element<'_>, &[BodyFrame]),
    is_dynamic: bool,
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
        (_, true) => Err(model.invalid("its MechanicalObject must have the template Vec3")),
        (_, false) => {
            let topology = model.find_upward(ElementKind::Topology);
            let topology = topology.ok_or_else(|| model.invalid("there is no topology in its node or above"))?;
            let vertices: Vec<Vector> = frames.iter().map(|frame| frame.pose.translation.vector.into()).collect();
            let shapes = if primitive == Primitive::Triangle {
                let triangles = topologies.triangles(topology, &vertices)?;
                surface(vertices, triangles, is_dynamic, model.boolean("bothSide")? == Some(true))
            } else {
                let default =
                    if primitive == Primitive::Capsule { model.non_negative("defaultRadius", 0.5)? } else { 0.0 };
                let (radius, edges) = (sizes("listCapsuleRadii", default)?, topologies.edges(topology, &vertices)?);
                let ends = edges.iter().map(|edge| edge.map(|end| vertices[end as usize].into()));
                ends.enumerate().map(|(index, ends)| capsule(ends, radius(index))).collect()
            };
            Ok(shapes.into_iter().map(|shape| (frames[0].body, shape)).collect())
        }
    }
}

fn capsule([from, to]: [Vec3; 2], radius: Real) -> ShapeDef {
    let (axis, length) = direction((to - from) * sign(to.y - from.y)).unwrap_or((Vec3::y(), 0.0));
    ShapeDef {
        position: ((from + to) * 0.5).into(),
        // The shortest rotation from y to the axis.
        rotation: [axis.z, 0.0, -axis.x, 1.0 + axis.y],
        ..ShapeDef::new(Geometry::Capsule { radius, half_height: 0.5 * length })
    }
}

/// One mesh, or a thin hull for each triangle if the mesh is flat and its body is dynamic.
fn surface(vertices: Vec<Vector>, mut triangles: Vec<[u32; 3]>, is_dynamic: bool, is_two_sided: bool) -> Vec<ShapeDef> {
    let corners = |triangle: &[u32; 3]| triangle.map(|vertex| Vec3::from(vertices[vertex as usize]));
    let is_flat =
        || ConvexHull::new(triangles.iter().flat_map(corners)).is_err_and(|error| error == GeometryError::FlatHull);
    if triangles.is_empty() || is_dynamic && is_flat() {
        let half = 0.5 * SHEET_THICKNESS * Aabb::of_points(triangles.iter().flat_map(corners)).size().norm();
        let plates = triangles.iter().map(corners).filter_map(|[a, b, c]| {
            let (normal, _) = direction((b - a).cross(&(c - a)))?;
            let points: Vec<Vector> =
                [a, b, c].iter().flat_map(|corner| [-half, half].map(|side| (corner + normal * side).into())).collect();
            ConvexHull::new(points.iter().copied()).is_ok().then(|| ShapeDef::new(GeometryDef::hull(points)))
        });
        return plates.collect();
    }
    if is_two_sided && !is_dynamic {
        triangles.extend(triangles.clone().into_iter().map(|[a, b, c]| [a, c, b]));
    }
    vec![ShapeDef::new(GeometryDef::mesh(vertices, triangles))]
}
