//! Finds the files that a robot names, and turns its meshes and sizes into shapes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use carom_geometry::{ConvexHull, Geometry, GeometryError, TriangleMesh};
use carom_math::{Pose, Real, Vec3};

use super::{Isometry, RobotOptions, Vector};
use crate::error::{SceneError, SceneErrorKind};
use crate::model::{Diagnostics, Mesh, ShapeDef, Visual, VisualShape};
use crate::rotation::turn_about;
use crate::xml::Element;

/// A shape that is given no thickness gets twice this, in metres. Exporters write such shapes for plates and markers.
const MIN_HALF_SIZE: f64 = 1e-4;

/// The form of a shape as the file gives it, along z.
#[derive(Clone, Debug)]
pub(super) enum Form {
    Sphere(f64),
    /// Half its sizes.
    Cuboid(Vector),
    Ellipsoid(Vector),
    /// Its radius and half its length.
    Cylinder(f64, f64),
    Capsule(f64, f64),
    Plane,
    /// The name of its file, and its scale.
    Mesh(String, Vector),
}

pub(super) struct Assets<'a> {
    options: &'a RobotOptions,
    meshes: BTreeMap<PathBuf, Arc<Mesh>>,
    /// By path and by the bits of the scale.
    cooked: BTreeMap<(PathBuf, [u64; 3]), Geometry>,
    pub(super) read: BTreeSet<PathBuf>,
    /// The first visual mesh that is missing, and how many are.
    missing: Option<(String, usize)>,
}

impl<'a> Assets<'a> {
    pub(super) fn new(options: &'a RobotOptions) -> Self {
        Self { options, meshes: BTreeMap::new(), cooked: BTreeMap::new(), read: BTreeSet::new(), missing: None }
    }

    /// Returns the files that were read.
    pub(super) fn finish(self, diagnostics: &mut Diagnostics) -> Vec<PathBuf> {
        diagnostics
            .warnings
            .extend(self.missing.map(|(first, count)| format!("{first}; visual meshes left out: {count}")));
        self.read.into_iter().collect()
    }

    /// A `package://` path is looked for in each folder above the robot's file, and in those that were given. A folder may hold
    /// the package, or be it under any name.
    pub(super) fn find(&self, name: &str) -> Result<PathBuf, SceneError> {
        let (spelling, folders) = (name.trim().replace('\\', "/"), &self.options.folders);
        let mut places = Vec::new();
        match ["package://", "model://"].into_iter().find_map(|scheme| spelling.strip_prefix(scheme)) {
            Some(path) => {
                let own = folders.first().and_then(|own| std::fs::canonicalize(Path::new(".").join(own)).ok());
                let all =
                    own.iter().flat_map(|own| own.ancestors()).chain(folders.iter().skip(1).map(PathBuf::as_path));
                let within = path.split_once('/').map_or(path, |(_, within)| within);
                places.extend(
                    [path, within].into_iter().flat_map(|path| all.clone().map(move |folder| folder.join(path))),
                );
            }
            None => places.extend(folders.iter().map(|folder| folder.join(spelling.trim_start_matches("file://")))),
        }
        // Only regular files count: opening a pipe could wait for ever.
        places.into_iter().find(|path| path.is_file()).ok_or_else(|| {
            let cause = format_args!("there is no file {name:?} near the robot's file, or in a folder to search");
            SceneError::new(SceneErrorKind::Io, cause)
        })
    }

    fn cook(&mut self, name: &str, scale: Vector) -> Result<Geometry, SceneError> {
        let key = (self.find(name)?, scale.map(f64::to_bits).into());
        if let Some(geometry) = self.cooked.get(&key) {
            return Ok(geometry.clone());
        }
        let path = &key.0;
        if !self.meshes.contains_key(path) {
            let parse = crate::mesh::parser(name)?;
            let mesh = crate::files::read(path).and_then(|bytes| parse(&bytes)).map_err(|error| error.in_file(path))?;
            self.meshes.insert(path.clone(), mesh);
            self.read.insert(path.clone());
        }
        let (mesh, scale) = (&self.meshes[path], scale.cast::<Real>());
        let vertices = mesh.vertices.iter().map(|&vertex| Vec3::from(vertex).component_mul(&scale));
        let cooked = match self.options.has_concave_meshes {
            true => {
                let is_mirrored = scale.product() < 0.0;
                let triangles = mesh.triangles.iter().map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
                TriangleMesh::new(vertices, triangles).map(Geometry::from)
            }
            false => hull(mesh.used_vertices().map(|vertex| Vec3::from(vertex).component_mul(&scale))),
        };
        let geometry = cooked.map_err(|cause| SceneError::invalid_in(format_args!("the mesh {name:?}"), cause))?;
        self.cooked.insert(key, geometry.clone());
        Ok(geometry)
    }

    /// A form's geometry and pose as Carom has them, whose round shapes lie along y.
    pub(super) fn geometry(
        &mut self,
        form: &Form,
        pose: &Isometry,
        element: &Element,
    ) -> Result<(Geometry, Pose), SceneError> {
        let size = |size: f64| if (0.0..MIN_HALF_SIZE).contains(&size) { MIN_HALF_SIZE } else { size } as Real;
        let geometry = match *form {
            Form::Sphere(radius) => Ok(Geometry::Sphere { radius: size(radius) }),
            Form::Cuboid(half) => Ok(Geometry::Cuboid { half_extents: half.map(size) }),
            Form::Ellipsoid(radii) => hull(unit_sphere().map(|point| point.component_mul(&radii.map(size)))),
            Form::Cylinder(radius, half) => Ok(Geometry::Cylinder { radius: size(radius), half_height: size(half) }),
            Form::Capsule(radius, half) => Ok(Geometry::Capsule { radius: size(radius), half_height: size(half) }),
            Form::Plane => Ok(Geometry::Plane { normal: Vec3::z() }),
            Form::Mesh(ref name, scale) => Ok(self.cook(name, scale).map_err(|error| element.locate(error))?),
        };
        let is_round = matches!(form, Form::Cylinder(..) | Form::Capsule(..));
        let pose = pose * turn_about(Vector::x(), if is_round { std::f64::consts::FRAC_PI_2 } else { 0.0 });
        Ok((geometry.and_then(Geometry::validated).map_err(|cause| element.invalid(cause))?, pose.cast()))
    }

    /// A shape that collides, and has no mass of its own.
    pub(super) fn shape(&mut self, form: &Form, pose: &Isometry, element: &Element) -> Result<ShapeDef, SceneError> {
        let (geometry, pose) = self.geometry(form, pose, element)?;
        let (position, rotation) = (pose.translation.into(), pose.rotation.coords.into());
        Ok(ShapeDef { line: element.tag.line, position, rotation, density: 0.0, ..ShapeDef::new(geometry) })
    }

    /// A shape that is only to be seen. A mesh that is missing does not stop the robot from running.
    pub(super) fn visual(
        &mut self,
        link: &str,
        (form, pose): (&Form, &Isometry),
        colour: Option<[f64; 4]>,
        element: &Element,
    ) -> Option<Visual> {
        let found = match form {
            Form::Mesh(name, scale) => {
                self.find(name).map(|path| (VisualShape::Mesh(path, scale.cast().into()), pose.cast()))
            }
            _ => self.geometry(form, pose, element).map(|(geometry, pose)| (VisualShape::Primitive(geometry), pose)),
        };
        let (shape, pose) = found
            .map_err(|error| self.missing.get_or_insert_with(|| (element.locate(error).to_string(), 0)).1 += 1)
            .ok()?;
        Some(Visual { link: link.to_owned(), pose, shape, colour: colour.map(|parts| parts.map(|part| part as Real)) })
    }
}

/// The hull of some points, made a little thicker if they are flat.
fn hull(points: impl Iterator<Item = Vec3> + Clone) -> Result<Geometry, GeometryError> {
    let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]].map(Vec3::from);
    let thicker = points.clone().flat_map(|point| corners.map(|corner| point + corner * MIN_HALF_SIZE as Real));
    ConvexHull::new(points)
        .or_else(|error| if error == GeometryError::FlatHull { ConvexHull::new(thicker) } else { Err(error) })
        .map(Geometry::from)
}

/// Points on a sphere of radius 1, whose hull is within 0.5% of it.
fn unit_sphere() -> impl Iterator<Item = Vec3> + Clone {
    let grid = (-8..=8)
        .flat_map(|x| (-8..=8).flat_map(move |y| (-8..=8).map(move |z| Vec3::new(x as Real, y as Real, z as Real))));
    grid.filter(|point| point.amax() == 8.0).map(|point| point.normalize())
}
