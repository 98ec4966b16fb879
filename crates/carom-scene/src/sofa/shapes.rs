//! The geometry of each kind of collision model (rules P30 to P33, and P44).

use carom_core::check::MIN_LENGTH;
use carom_geometry::{ConvexHull, GeometryError};
use carom_math::{Aabb, Pose, Real, Vec3, direction, max, sign};

use super::bodies::Site;
use super::components::{Kind, Primitive};
use super::data::Meshes;
use super::document::Element;
use crate::SceneError;
use crate::format::{MeshEntry, RoundEntry, ShapeEntry, Vector};
use crate::json::PathOr;

/// A dynamic body needs a volume, so a flat mesh is given this share of its length as its thickness.
const SHEET: Real = 1e-3;

fn placed(pose: Pose) -> ShapeEntry {
    ShapeEntry {
        position: pose.translation.vector.into(),
        rotation: Some(pose.rotation.coords.into()),
        ..ShapeEntry::default()
    }
}

/// A point or a line has the least size that a shape can.
fn thickened(size: Real) -> Real {
    if size < 0.0 { size } else { max(size, MIN_LENGTH) }
}

/// Each shape, with its body.
pub(super) fn of<'a>(
    primitive: Primitive,
    model: Element<'a>,
    (state, sites): (Element<'a>, &[Site]),
    is_dynamic: bool,
    meshes: &mut Meshes<'a>,
) -> Result<Vec<(usize, ShapeEntry)>, SceneError> {
    let at_each = |shape: &dyn Fn(usize, ShapeEntry) -> ShapeEntry| {
        Ok(sites.iter().enumerate().map(|(index, site)| (site.body, shape(index, placed(site.pose)))).collect())
    };
    let listed = |key, default: Real| {
        model.numbers(key).map(move |list| move |index: usize| thickened(list.get(index).copied().unwrap_or(default)))
    };
    match (primitive, state.is_rigid()?) {
        (Primitive::Sphere, _) => {
            let radius = listed("listRadius", model.size("radius", 1.0)?)?;
            at_each(&|index, shape| ShapeEntry { sphere: Some(radius(index)), ..shape })
        }
        (Primitive::Point, _) => at_each(&|_, shape| ShapeEntry { sphere: Some(MIN_LENGTH), ..shape }),
        (Primitive::Box, true) => {
            let (extents, default) = (model.rows("extents")?, [model.size("defaultExtent", 1.0)?; 3]);
            at_each(&|index, shape| ShapeEntry {
                cuboid: Some(extents.get(index).unwrap_or(&default).map(thickened)),
                ..shape
            })
        }
        (Primitive::Capsule, true) => {
            let (radius, height) = (listed("radii", model.size("defaultRadius", 0.5)?)?, listed("heights", 2.0)?);
            at_each(&|index, shape| ShapeEntry {
                capsule: Some(RoundEntry { radius: radius(index), half_height: 0.5 * height(index) }),
                ..shape
            })
        }
        (Primitive::Box, false) => Err(model.invalid("its MechanicalObject must have the template Rigid3")),
        (_, true) => Err(model.invalid("its MechanicalObject must have the template Vec3")),
        (_, false) => {
            let topology = model
                .around(Kind::Topology)
                .ok_or_else(|| model.invalid("there is no topology in its node or above"))?;
            let vertices: Vec<Vector> = sites.iter().map(|site| site.pose.translation.vector.into()).collect();
            let shapes = if primitive == Primitive::Triangle {
                surface(
                    meshes.triangles(topology, &vertices)?,
                    vertices,
                    is_dynamic,
                    model.switch("bothSide")? == Some(true),
                )
            } else {
                let default = if primitive == Primitive::Capsule { model.size("defaultRadius", 0.5)? } else { 0.0 };
                let (radius, edges) = (listed("listCapsuleRadii", default)?, meshes.edges(topology, &vertices)?);
                edges
                    .iter()
                    .enumerate()
                    .map(|(index, ends)| capsule(ends.map(|end| vertices[end as usize].into()), radius(index)))
                    .collect()
            };
            Ok(shapes.into_iter().map(|shape| (sites[0].body, shape)).collect())
        }
    }
}

fn capsule([from, to]: [Vec3; 2], radius: Real) -> ShapeEntry {
    let (axis, length) = direction((to - from) * sign(to.y - from.y)).unwrap_or((Vec3::y(), 0.0));
    ShapeEntry {
        capsule: Some(RoundEntry { radius, half_height: 0.5 * length }),
        position: ((from + to) * 0.5).into(),
        // The least turn from y to the axis.
        rotation: Some([axis.z, 0.0, -axis.x, 1.0 + axis.y]),
        ..ShapeEntry::default()
    }
}

fn surface(
    mut triangles: Vec<[u32; 3]>,
    vertices: Vec<Vector>,
    is_dynamic: bool,
    has_two_sides: bool,
) -> Vec<ShapeEntry> {
    let corners = |triangle: &[u32; 3]| triangle.map(|vertex| Vec3::from(vertices[vertex as usize]));
    if triangles.is_empty()
        || is_dynamic
            && ConvexHull::new(triangles.iter().flat_map(corners)).is_err_and(|error| error == GeometryError::FlatHull)
    {
        let half = 0.5 * SHEET * Aabb::of_points(triangles.iter().flat_map(corners)).size().norm();
        let plates = triangles.iter().map(corners).filter_map(|[a, b, c]| {
            let (normal, _) = direction((b - a).cross(&(c - a)))?;
            let points: Vec<Vector> =
                [a, b, c].iter().flat_map(|corner| [-half, half].map(|side| (corner + normal * side).into())).collect();
            ConvexHull::new(points.iter().copied()).ok()?;
            Some(ShapeEntry { hull: Some(Box::new(PathOr::Data(points))), ..ShapeEntry::default() })
        });
        return plates.collect();
    }
    if has_two_sides && !is_dynamic {
        triangles.extend(triangles.clone().into_iter().map(|[a, b, c]| [a, c, b]));
    }
    vec![ShapeEntry { mesh: Some(Box::new(PathOr::Data(MeshEntry { vertices, triangles }))), ..ShapeEntry::default() }]
}
