//! Shapes that are made of triangles: [`TriangleMesh`], the [`SolidMesh`] that one encloses, and [`HeightField`].
//!
//! A triangle keeps the index that it was given, and searches return triangles in the order of their indices.

mod adjacency;
mod decompose;
mod height_field;
mod interior;
mod repair;
mod sampling;
mod search;
mod slivers;
mod solid;
mod surface;
mod tree;
mod triangle;
mod weigh;

use std::sync::{Arc, OnceLock};

use carom_core::{SortedBoxes, check};
use carom_math::{Aabb, Vec3, direction};

pub use self::height_field::HeightField;
pub use self::search::Search;
pub use self::solid::SolidMesh;
use self::solid::Volume;
pub use self::surface::Surface;
use self::tree::TriangleTree;
use crate::error::{GeometryError, collect_at_most};
use crate::scale::{Scale, ScaledDistance};
use carom_bvh::BoxDistance;
use carom_math::Real;

/// Triangles that are solid from both sides, unless the mesh is made [one-sided](Self::one_sided). Cloning it shares the
/// data.
///
/// Triangles whose corners lie at the same places are neighbours, whether or not they share indices. A triangle with
/// no area keeps its index and never collides.
#[derive(Clone, Debug)]
pub struct TriangleMesh(Arc<MeshData>, Sides, Scale);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sides {
    Front,
    Both,
}

#[derive(Debug)]
struct MeshData {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    /// For each edge, the far vertex of the neighbour, or `NONE`.
    across: Vec<[u32; 3]>,
    tree: TriangleTree,
    /// The triangles' boxes, sorted along one axis. They are built for the first [`Search::Sweep`].
    sorted: OnceLock<SortedBoxes>,
    /// The convex pieces. They are built when first asked for, since most meshes are never dynamic.
    volume: OnceLock<Result<Arc<Volume>, GeometryError>>,
}

impl TriangleMesh {
    /// The most vertices, and the most triangles, in one mesh.
    pub const MAX_ELEMENTS: usize = 1 << 26;

    /// A mesh from its vertices and the three vertex indices of each triangle.
    ///
    /// # Errors
    /// If a vertex is not finite, an index is out of range, no triangle has any area, or there are too many.
    pub fn new(
        vertices: impl IntoIterator<Item = impl Into<Vec3>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<Self, GeometryError> {
        let vertices = collect_at_most(vertices.into_iter().map(Into::into), "vertices in a mesh", Self::MAX_ELEMENTS)?;
        let triangles = collect_at_most(triangles, "triangles in a mesh", Self::MAX_ELEMENTS)?;
        vertices.iter().try_for_each(|&vertex| check::bounded("a mesh's vertex", vertex).map(drop))?;

        let mut boxes = Vec::with_capacity(triangles.len());
        for (triangle, indices) in triangles.iter().enumerate() {
            if let Some(&vertex) = indices.iter().find(|&&vertex| vertex as usize >= vertices.len()) {
                return Err(GeometryError::VertexOutOfRange { triangle, vertex, vertices: vertices.len() });
            }
            let [a, b, c] = indices.map(|vertex| vertices[vertex as usize]);
            if direction((b - a).cross(&(c - a))).is_some() {
                boxes.push((triangle as u32, Aabb::of_points([a, b, c])));
            }
        }
        if boxes.is_empty() {
            return Err(GeometryError::EmptyMesh);
        }
        let across = adjacency::far_vertices(&vertices, &triangles, boxes.iter().map(|&(triangle, _)| triangle));
        let tree = TriangleTree::new(&mut boxes);
        Ok(Self(
            Arc::new(MeshData { vertices, triangles, across, tree, sorted: OnceLock::new(), volume: OnceLock::new() }),
            Sides::Both,
            Scale::NONE,
        ))
    }

    /// The same triangles, solid only from the front, where their corners run counter-clockwise. Bodies pass through from
    /// behind. It makes no difference on a dynamic body, where a mesh is a solid.
    #[must_use]
    pub fn one_sided(self) -> Self {
        Self(self.0, Sides::Front, self.2)
    }

    /// Whether bodies pass through it from behind.
    #[inline]
    pub fn is_one_sided(&self) -> bool {
        self.1 == Sides::Front
    }

    /// The factors on its coordinates, which are 1 unless it has been [scaled](crate::Geometry::scaled). A mirror image keeps its front.
    pub fn scale(&self) -> Vec3 {
        self.2.factors()
    }

    pub(crate) fn with_scale(&self, scale: Scale) -> Result<Self, GeometryError> {
        scale.check_bounds(&self.0.tree.bounds())?;
        Ok(Self(Arc::clone(&self.0), self.1, scale))
    }

    /// The vertices, as they were given, before any [scale](Self::scale).
    pub fn vertices(&self) -> &[Vec3] {
        &self.0.vertices
    }

    /// The triangles, as they were given.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.triangles
    }

    pub(crate) fn bounds(&self) -> Aabb {
        self.2.bounds(&self.0.tree.bounds())
    }

    pub(crate) fn triangles_in(&self, search: Search, region: &Aabb, found: &mut Vec<u32>) {
        let region = &if self.2 == Scale::NONE { *region } else { self.2.source_of(region) };
        match search {
            Search::Tree(depth) => self.0.tree.triangles_in(depth, region, found),
            Search::Sweep => {
                self.0.sorted.get_or_init(|| self.0.tree.sorted()).for_each_in(region, |triangle| found.push(triangle))
            }
        }
    }

    #[inline]
    pub(crate) fn visit_nearest_first(&self, metric: &impl BoxDistance, limit: Real, visit: impl FnMut(u32) -> Real) {
        match self.2 == Scale::NONE {
            true => self.0.tree.visit_nearest_first(metric, limit, visit),
            false => self.0.tree.visit_nearest_first(&ScaledDistance(metric, self.2), limit, visit),
        }
    }

    pub(crate) fn for_each_box(&self, depth: u32, visit: &mut dyn FnMut(Aabb)) {
        self.0.tree.for_each_box(depth, &mut |bounds| visit(self.2.bounds(&bounds)));
    }

    #[inline]
    pub(crate) fn corners(&self, triangle: u32) -> [Vec3; 3] {
        let (vertices, [a, b, c]) = (&self.0.vertices, self.0.triangles[triangle as usize]);
        let [a, b, c] = [vertices[a as usize], vertices[b as usize], vertices[c as usize]];
        match self.2 {
            scale if scale == Scale::NONE => [a, b, c],
            scale => if scale.is_mirror() { [a, c, b] } else { [a, b, c] }.map(|corner| scale.apply(corner)),
        }
    }

    #[inline]
    pub(crate) fn across(&self, triangle: u32, edge: usize) -> Option<Vec3> {
        let edge = if self.2.is_mirror() { 2 - edge } else { edge };
        self.0.vertices.get(self.0.across[triangle as usize][edge] as usize).map(|&corner| self.2.apply(corner))
    }
}
