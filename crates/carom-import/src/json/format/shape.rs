//! The items of a body's `shapes`.

use carom_geometry::{Geometry, GeometryError};
use carom_math::Real;
use serde::Deserialize;

use super::exactly_one;
use crate::error::{AtLine, Context, SceneError};
use crate::json::located::{PathOr, Reference};
use crate::mesh::MeshCache;
use crate::model::{self, GeometryDef, Name, Quaternion, ShapeDef, Vector, default_shape_name};

pub(in crate::json) const GEOMETRY_KEYS: [&str; 11] = [
    "sphere",
    "box",
    "capsule",
    "cylinder",
    "cone",
    "tapered_cylinder",
    "tapered_capsule",
    "plane",
    "hull",
    "mesh",
    "height_field",
];

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub(super) struct Shape {
    #[serde(default, rename = "$line")]
    line: u32,
    /// A sphere of this radius, in metres.
    sphere: Option<Real>,
    /// A box of these half sizes, in metres.
    #[serde(rename = "box")]
    cuboid: Option<Vector>,
    /// A capsule along y.
    capsule: Option<RoundSize>,
    /// A cylinder along y.
    cylinder: Option<RoundSize>,
    /// A cone with its tip along y.
    cone: Option<RoundSize>,
    /// A cylinder along y with two radii.
    tapered_cylinder: Option<Box<TaperedSize>>,
    /// A capsule along y with two radii.
    tapered_capsule: Option<Box<TaperedSize>>,
    /// Rounds the edges of a box or a cylinder, in metres.
    edge_radius: Option<Real>,
    /// A half-space with this outward normal.
    plane: Option<Vector>,
    /// The convex hull of some points, or of the faces in an OBJ, STL or COLLADA file.
    hull: Option<Box<PathOr<Vec<Vector>>>>,
    /// Triangles, or the path of an OBJ, STL or COLLADA file.
    mesh: Option<Box<PathOr<Mesh>>>,
    /// Heights along y over a grid, centred on the origin.
    height_field: Option<Box<HeightField>>,
    /// Unique among the shapes. The default is its body's, a slash and its index.
    name: Option<Name>,
    /// In its body's frame, in metres.
    position: Vector,
    /// In its body's frame: a quaternion, as x, y, z, w.
    rotation: Option<Quaternion>,
    /// The name of one of the scene's materials.
    material: Option<Reference>,
    /// A material for each triangle of a mesh or a height field.
    triangle_materials: Option<Box<TriangleMaterials>>,
    /// In kg/m³. The default is 1000.
    density: Option<Real>,
    /// Whether it only reports what overlaps it.
    trigger: bool,
    /// A label for filter rules.
    layer: Option<Name>,
    /// Its share of the gap at which contacts begin, in metres.
    contact_offset: Option<Real>,
    /// Whether bodies pass through its mesh from behind.
    one_sided: bool,
    /// Whether a round shape or a height field stands along z, and not along y.
    z_up: bool,
    /// A factor on its size, or one for each of its axes. For a file in millimetres it is 0.001.
    scale: Option<Scale>,
    /// Its share of the gap at which shapes come to rest, in metres.
    rest_offset: Real,
    /// A number that is returned with its events.
    user_data: u64,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a scale: one factor, or three")]
enum Scale {
    Even(Real),
    Uneven(Vector),
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct RoundSize {
    /// In metres.
    radius: Real,
    /// Half the length of its axis, without a capsule's caps, in metres.
    half_height: Real,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Mesh {
    /// In metres.
    vertices: Vec<Vector>,
    /// Three indices of vertices for each, from 0, counter-clockwise from outside.
    triangles: Vec<[u32; 3]>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct HeightField {
    /// A list for each row, in metres. x grows from row to row, and z along a row.
    heights: Vec<Vec<Real>>,
    /// Between rows and between columns, in metres. The default is 1.
    spacing: Option<[Real; 2]>,
    /// The row and the column of each cell that is left out.
    #[serde(default)]
    holes: Vec<[usize; 2]>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct TaperedSize {
    /// In metres.
    bottom_radius: Real,
    /// In metres.
    top_radius: Real,
    /// Half the length of its axis, in metres.
    half_height: Real,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct TriangleMaterials {
    /// The materials that are used.
    names: Vec<Reference>,
    /// For each triangle, an index into `names`.
    indices: Vec<usize>,
}

impl Shape {
    /// `index` is its place among the shapes of `body`.
    pub(super) fn into_model(
        mut self,
        (body, index): (&str, usize),
        is_dynamic: bool,
        meshes: &mut MeshCache<'_>,
    ) -> Result<ShapeDef, SceneError> {
        let name = self.name.take();
        let subject = std::fmt::from_fn(|formatter| {
            write!(formatter, "shape {:?}", name.clone().unwrap_or_else(|| default_shape_name(body, index).into()))
        });
        let default = ShapeDef::new(self.take_geometry(&subject, is_dynamic, meshes).at_line(self.line)?);
        let triangle_materials = self.triangle_materials.map(|materials| {
            let names = materials.names.into_iter().map(|name| name.0).collect();
            Box::new(model::TriangleMaterials { names, indices: materials.indices })
        });
        let [x, y, z, w] = self.rotation.unwrap_or(default.rotation);
        Ok(ShapeDef {
            line: self.line,
            name,
            geometry: default.geometry,
            scale: match self.scale {
                Some(Scale::Even(factor)) => [factor; 3],
                Some(Scale::Uneven(factors)) => factors,
                None => default.scale,
            },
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
        is_dynamic: bool,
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
        let mut load = |Reference(path)| {
            let mesh = meshes.load(&path).at_line(path.line)?;
            if is_dynamic && self.scale.is_none() {
                meshes.check_units(&path, &mesh);
            }
            Ok::<_, SceneError>(mesh)
        };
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
            let keys = GEOMETRY_KEYS.join(", ");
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
