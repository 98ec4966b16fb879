//! The items of a body's `shapes`.

use carom_geometry::{Geometry, GeometryError};
use carom_math::Real;
use serde::Deserialize;

use super::exactly_one;
use crate::error::{AtLine, Context, SceneError};
use crate::json::located::{PathOr, Reference};
use crate::mesh::MeshCache;
use crate::model::{self, GeometryDef, Name, Quaternion, ShapeDef, Vector, default_shape_name};

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(super) struct Shape {
    #[serde(default, rename = "$line")]
    line: u32,
    sphere: Option<Real>,
    #[serde(rename = "box")]
    cuboid: Option<Vector>,
    capsule: Option<RoundSize>,
    cylinder: Option<RoundSize>,
    cone: Option<RoundSize>,
    tapered_cylinder: Option<Box<TaperedSize>>,
    tapered_capsule: Option<Box<TaperedSize>>,
    edge_radius: Option<Real>,
    plane: Option<Vector>,
    hull: Option<Box<PathOr<Vec<Vector>>>>,
    mesh: Option<Box<PathOr<Mesh>>>,
    height_field: Option<Box<HeightField>>,
    name: Option<Name>,
    position: Vector,
    rotation: Option<Quaternion>,
    material: Option<Reference>,
    triangle_materials: Option<Box<TriangleMaterials>>,
    density: Option<Real>,
    trigger: bool,
    layer: Option<Name>,
    contact_offset: Option<Real>,
    one_sided: bool,
    z_up: bool,
    scale: Option<Vector>,
    rest_offset: Real,
    user_data: u64,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct RoundSize {
    radius: Real,
    half_height: Real,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Mesh {
    vertices: Vec<Vector>,
    triangles: Vec<[u32; 3]>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct HeightField {
    heights: Vec<Vec<Real>>,
    spacing: Option<[Real; 2]>,
    #[serde(default)]
    holes: Vec<[usize; 2]>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct TaperedSize {
    bottom_radius: Real,
    top_radius: Real,
    half_height: Real,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct TriangleMaterials {
    names: Vec<Reference>,
    indices: Vec<usize>,
}

impl Shape {
    /// `index` is its place among the shapes of `body`.
    pub(super) fn into_model(
        mut self,
        body: &str,
        index: usize,
        meshes: &mut MeshCache<'_>,
    ) -> Result<ShapeDef, SceneError> {
        let name = self.name.take();
        let subject = std::fmt::from_fn(|formatter| {
            write!(formatter, "shape {:?}", name.clone().unwrap_or_else(|| default_shape_name(body, index).into()))
        });
        let default = ShapeDef::new(self.take_geometry(&subject, meshes).at_line(self.line)?);
        let triangle_materials = self.triangle_materials.map(|materials| {
            let names = materials.names.into_iter().map(|name| name.0).collect();
            Box::new(model::TriangleMaterials { names, indices: materials.indices })
        });
        let [x, y, z, w] = self.rotation.unwrap_or(default.rotation);
        Ok(ShapeDef {
            line: self.line,
            name,
            geometry: default.geometry,
            scale: self.scale.unwrap_or(default.scale),
            position: self.position,
            // A quarter turn about its own x takes y to z.
            rotation: if self.z_up { [x + w, y + z, z - y, w - x] } else { [x, y, z, w] },
            material: self.material.map(|name| name.0),
            triangle_materials,
            density: self.density.unwrap_or(default.density),
            trigger: self.trigger,
            layer: self.layer,
            contact_offset: self.contact_offset,
            one_sided: self.one_sided,
            rest_offset: self.rest_offset,
            self_collision: default.self_collision,
            user_data: self.user_data,
        })
    }

    fn take_geometry(
        &mut self,
        subject: &dyn std::fmt::Display,
        meshes: &mut MeshCache<'_>,
    ) -> Result<GeometryDef, SceneError> {
        if self.edge_radius.is_some() && self.cuboid.is_none() && self.cylinder.is_none() {
            return Err(SceneError::invalid_in(subject, "only a box or a cylinder can have an `edge_radius`"));
        }
        let ready = [
            self.sphere.map(|radius| Geometry::Sphere { radius }),
            self.cuboid.map(|half_extents| match self.edge_radius {
                Some(edge_radius) => Geometry::RoundedCuboid { half_extents: half_extents.into(), edge_radius },
                None => Geometry::Cuboid { half_extents: half_extents.into() },
            }),
            self.capsule.map(|RoundSize { radius, half_height }| Geometry::Capsule { radius, half_height }),
            self.cylinder.map(|RoundSize { radius, half_height }| match self.edge_radius {
                Some(edge_radius) => Geometry::RoundedCylinder { radius, half_height, edge_radius },
                None => Geometry::Cylinder { radius, half_height },
            }),
            self.cone.map(|RoundSize { radius, half_height }| Geometry::Cone { radius, half_height }),
            self.tapered_cylinder.as_deref().map(|&TaperedSize { bottom_radius, top_radius, half_height }| {
                Geometry::TaperedCylinder { bottom_radius, top_radius, half_height }
            }),
            self.tapered_capsule.as_deref().map(|&TaperedSize { bottom_radius, top_radius, half_height }| {
                Geometry::TaperedCapsule { bottom_radius, top_radius, half_height }
            }),
            self.plane.map(|normal| Geometry::Plane { normal: normal.into() }),
            self.height_field.take().map(|field| field.into_geometry()).transpose().context(subject)?,
        ];
        let mut load = |Reference(path)| meshes.load(&path).at_line(path.line);
        let hull = match self.hull.take().map(|hull| *hull) {
            Some(PathOr::Data(points)) => Some(GeometryDef::hull(points)),
            Some(PathOr::Path(path)) => Some(GeometryDef::Hull(load(path)?)),
            None => None,
        };
        let mesh = match self.mesh.take().map(|mesh| *mesh) {
            Some(PathOr::Data(mesh)) => Some(GeometryDef::mesh(mesh.vertices, mesh.triangles)),
            Some(PathOr::Path(path)) => Some(GeometryDef::Mesh(load(path)?)),
            None => None,
        };
        exactly_one(ready.into_iter().flatten().map(GeometryDef::Ready).chain(hull).chain(mesh)).ok_or_else(|| {
            let keys = "sphere, box, capsule, cylinder, cone, tapered_cylinder, tapered_capsule, plane, hull, mesh, height_field";
            SceneError::invalid_in(subject, format_args!("a shape has exactly one of the keys {keys}"))
        })
    }
}

impl HeightField {
    fn into_geometry(self) -> Result<Geometry, GeometryError> {
        let (heights, columns) = (self.heights.concat(), self.heights.first().map_or(0, Vec::len));
        if self.heights.iter().any(|row| row.len() != columns) {
            return Err(GeometryError::BadGrid { heights: heights.len(), columns });
        }
        Ok(carom_geometry::HeightField::new(heights, columns, self.spacing.unwrap_or([1.0; 2]))?
            .with_holes(self.holes)?
            .into())
    }
}
