//! The geometry that a description of a shape has made, which all its shapes share.

use carom::math::Real;
use carom::{ConvexHull, HeightField, SolidMesh, TriangleMesh};
use pyo3::prelude::*;

use crate::arrays::{Fixed, Numbers, Vector};
use crate::errors::{Result, invalid};

/// Private. Use `Sphere`, `Cuboid` and the other descriptions.
#[pyclass(module = "carom._native", frozen)]
pub(crate) struct Geometry(pub(crate) carom::Geometry);

#[pymethods]
impl Geometry {
    #[staticmethod]
    fn sphere(radius: Real) -> Self {
        Self(carom::Geometry::Sphere { radius })
    }

    #[staticmethod]
    fn cuboid(half_extents: Vector, edge_radius: Option<Real>) -> Self {
        let half_extents = half_extents.get().into();
        Self(match edge_radius {
            Some(edge_radius) => carom::Geometry::RoundedCuboid { half_extents, edge_radius },
            None => carom::Geometry::Cuboid { half_extents },
        })
    }

    #[staticmethod]
    fn capsule(radius: Real, half_height: Real) -> Self {
        Self(carom::Geometry::Capsule { radius, half_height })
    }

    #[staticmethod]
    fn cylinder(radius: Real, half_height: Real, edge_radius: Option<Real>) -> Self {
        Self(match edge_radius {
            Some(edge_radius) => carom::Geometry::RoundedCylinder { radius, half_height, edge_radius },
            None => carom::Geometry::Cylinder { radius, half_height },
        })
    }

    #[staticmethod]
    fn cone(radius: Real, half_height: Real) -> Self {
        Self(carom::Geometry::Cone { radius, half_height })
    }

    #[staticmethod]
    fn tapered_cylinder(bottom_radius: Real, top_radius: Real, half_height: Real) -> Self {
        Self(carom::Geometry::TaperedCylinder { bottom_radius, top_radius, half_height })
    }

    #[staticmethod]
    fn tapered_capsule(bottom_radius: Real, top_radius: Real, half_height: Real) -> Self {
        Self(carom::Geometry::TaperedCapsule { bottom_radius, top_radius, half_height })
    }

    #[staticmethod]
    fn plane(normal: Vector) -> Self {
        Self(carom::Geometry::Plane { normal: normal.get().into() })
    }

    #[staticmethod]
    fn hull(py: Python<'_>, points: Numbers) -> Result<Self> {
        py.detach(|| Ok(Self(ConvexHull::new(points.vectors("points")?)?.into())))
    }

    #[staticmethod]
    fn mesh(py: Python<'_>, vertices: Numbers, triangles: Numbers, one_sided: bool, solid: bool) -> Result<Self> {
        triangles.vectors("triangles").map(drop)?;
        if let Some(index) = triangles.values.iter().find(|&&index| f64::from(index as u32) != index) {
            return Err(invalid(format!("a triangle's corner must be the index of a vertex, not {index}")));
        }
        let corners = triangles.values.chunks_exact(3).map(|row| [0, 1, 2].map(|corner| row[corner] as u32));
        py.detach(|| {
            let mesh = TriangleMesh::new(vertices.vectors("vertices")?, corners)?;
            let mesh = if one_sided { mesh.one_sided() } else { mesh };
            Ok(Self(if solid { SolidMesh::new(&mesh)?.into() } else { mesh.into() }))
        })
    }

    #[staticmethod]
    fn height_field(heights: Numbers, spacing: Fixed<2>, holes: Vec<(usize, usize)>) -> Result<Self> {
        let [_, columns] = heights.shape[..] else { return Err(heights.wrong_shape("heights", "(rows, columns)")) };
        let field = HeightField::new(heights.values.iter().map(|&own| own as Real), columns, spacing.get())?;
        Ok(Self(field.with_holes(holes.into_iter().map(Into::into))?.into()))
    }

    fn scaled(&self, factors: Vector) -> Result<Self> {
        Ok(Self(self.0.scaled(factors.get())?))
    }
}
