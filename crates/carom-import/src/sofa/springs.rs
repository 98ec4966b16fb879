//! The vertices and edges of a mesh, as shapes of their own, for the penalty response.
//!
//! SOFA puts a spring on each vertex that is near another mesh, and on each two edges that cross. A patch between two whole meshes has
//! only four points, so a body would sink much deeper on it. Here each vertex is a tiny sphere, which meets the faces of other meshes,
//! and each sharp edge is a thin capsule, which meets their edges.

use std::collections::BTreeMap;

use carom_core::check::MIN_LENGTH;
use carom_geometry::Geometry;
use carom_math::{Aabb, Real, Vec3, direction, min};

use super::document::Element;
use super::geometry::{Surface, capsule};
use crate::error::SceneError;
use crate::model::ShapeDef;

/// The cosine of 20°. Where two faces meet at less, their vertices hold another mesh off the edge between them.
const FLAT_COSINE: Real = 0.94;
/// The most pairs of its own vertices and edges that a moving mesh may have near each other, which the broad phase must go through.
const MAX_NEAR_PAIRS: Real = 2e6;

/// What an intersection method tests.
#[derive(Clone, Copy)]
pub(super) struct ElementTests {
    /// Whether a triangle or a line is tested by its corners, so that each such model adds springs of its own to a vertex.
    by_corners: bool,
    crosses_edges: bool,
    alarm_distance: Real,
}

/// The `contactStiffness` of a node's triangle model, and of its line and point models if it has them.
pub(super) struct Stiffnesses {
    pub(super) triangles: Real,
    pub(super) lines: Option<Real>,
    pub(super) points: Option<Real>,
}

/// Each shape with its stiffness.
#[derive(Default)]
pub(super) struct Springs {
    pub(super) vertices: Vec<(ShapeDef, Real)>,
    pub(super) edges: Vec<(ShapeDef, Real)>,
}

impl ElementTests {
    /// The discrete method has no tests for meshes' elements.
    pub(super) fn of(method: Element<'_>, alarm_distance: Real) -> Result<Option<Self>, SceneError> {
        let by_corners = method.tag() == "NewProximityIntersection";
        let crosses_edges = by_corners || method.boolean("useLineLine")?.unwrap_or(true);
        Ok((method.tag() != "DiscreteIntersection").then_some(Self { by_corners, crosses_edges, alarm_distance }))
    }

    pub(super) fn springs(self, Surface { vertices, triangles, .. }: &Surface, stiffness: &Stiffnesses) -> Springs {
        let at = |vertex: u32| Vec3::from(vertices[vertex as usize]);
        // For each edge, the normals of its faces.
        let (mut edges, mut faces) = (BTreeMap::<[u32; 2], Vec<Vec3>>::new(), BTreeMap::<u32, Real>::new());
        for &corners @ [a, b, c] in triangles {
            let normal = direction((at(b) - at(a)).cross(&(at(c) - at(a)))).map(|(normal, _)| normal);
            corners.into_iter().for_each(|corner| *faces.entry(corner).or_default() += 1.0);
            for [from, to] in [[a, b], [b, c], [c, a]] {
                edges.entry([from.min(to), from.max(to)]).or_default().extend(normal);
            }
        }
        let mut degrees = BTreeMap::<u32, Real>::new();
        edges.keys().flatten().for_each(|&end| *degrees.entry(end).or_default() += 1.0);

        let of_vertex = |(vertex, faces): (u32, Real)| {
            // About one spring for each triangle and each line, shared among its corners.
            let of_others =
                stiffness.triangles * (faces + 2.0) / 3.0 + stiffness.lines.unwrap_or(0.0) * degrees[&vertex] / 2.0;
            let sum = if self.by_corners { stiffness.points.unwrap_or(0.0) + of_others } else { stiffness.points? };
            Some((
                ShapeDef { position: at(vertex).into(), ..ShapeDef::new(Geometry::Sphere { radius: MIN_LENGTH }) },
                sum,
            ))
        };
        let of_edge = |(ends, normals): (&[u32; 2], &Vec<Vec3>)| {
            let is_flat = matches!(normals[..], [first, second] if first.dot(&second) > FLAT_COSINE);
            stiffness
                .lines
                .filter(|_| self.crosses_edges && !is_flat)
                .map(|own| (capsule(ends.map(at), MIN_LENGTH), own))
        };
        Springs {
            vertices: faces.into_iter().filter_map(of_vertex).collect(),
            edges: edges.iter().filter_map(of_edge).collect(),
        }
    }

    /// Whether so many of a mesh's springs lie within the alarm distance of each other that they would stall a step.
    pub(super) fn are_too_dense(self, surface: &Surface, springs: &Springs) -> bool {
        let size = Aabb::of_points(surface.vertices.iter().map(|&vertex| vertex.into())).size().norm();
        let near = (springs.vertices.len() + springs.edges.len()) as Real * min(1.0, 4.0 * self.alarm_distance / size);
        near * near > MAX_NEAR_PAIRS
    }
}
