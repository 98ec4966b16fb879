//! The shapes to draw, and how they change. **A change to a type here needs a new version of the attachment.**

use std::collections::{BTreeSet, HashMap};

use carom_core::{BodyId, BodyKind, Handle, ShapeId};
use carom_geometry::{Geometry, Surface};
use carom_math::{Real, Vec3};
use carom_world::World;
use serde::{Deserialize, Serialize};

use crate::ReplayError;

/// An attachment starts with this, and then one byte for its version.
const TAG: &[u8] = b"carom-shapes";
const VERSION: u8 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Outline {
    Cuboid([Real; 3]),
    /// Its radius and half height. A sphere is one of no height.
    Capsule(Real, Real),
    Cylinder(Real, Real),
    Plane([Real; 3]),
    /// By its number among all the meshes so far.
    Mesh(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Figure {
    pub(crate) shape: ShapeId,
    pub(crate) body: BodyId,
    pub(crate) kind: BodyKind,
    pub(crate) is_trigger: bool,
    /// In the body's frame.
    pub(crate) position: [Real; 3],
    pub(crate) rotation: [Real; 4],
    pub(crate) outline: Outline,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Mesh {
    pub(crate) vertices: Vec<[Real; 3]>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

/// What is new since the last step. A shape that has changed is hidden and then shown.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Changes {
    pub(crate) meshes: Vec<Mesh>,
    pub(crate) hidden: Vec<ShapeId>,
    pub(crate) shown: Vec<Figure>,
}

impl Changes {
    pub(crate) fn is_empty(&self) -> bool {
        self.hidden.is_empty() && self.shown.is_empty()
    }

    /// Whether every index is in range, where there are this many meshes in all.
    pub(crate) fn fit(&self, meshes: usize) -> bool {
        let is_whole =
            |mesh: &Mesh| mesh.triangles.iter().flatten().all(|&corner| (corner as usize) < mesh.vertices.len());
        let has_mesh = |figure: &Figure| !matches!(figure.outline, Outline::Mesh(number) if number as usize >= meshes);
        self.meshes.iter().all(is_whole) && self.shown.iter().all(has_mesh)
    }

    pub(crate) fn to_attachment(&self) -> postcard::Result<Vec<u8>> {
        postcard::to_extend(self, [TAG, &[VERSION]].concat())
    }

    /// There are none in an attachment of someone else's.
    pub(crate) fn from_attachment(bytes: &[u8]) -> Result<Self, ReplayError> {
        match bytes.strip_prefix(TAG) {
            None => Ok(Self::default()),
            Some([VERSION, bytes @ ..]) => postcard::from_bytes(bytes).map_err(|_| ReplayError::DamagedShapes),
            Some(_) => Err(ReplayError::NewerShapes),
        }
    }
}

/// Finds what has changed among a world's shapes.
#[derive(Debug, Default)]
pub(crate) struct Watcher {
    /// By the shapes' indices.
    known: Vec<Option<Figure>>,
    /// By the address of their data, which the clone keeps from being used again. Its order decides nothing.
    meshes: HashMap<usize, (u32, Geometry)>,
    meshes_made: u32,
}

impl Watcher {
    pub(crate) fn look(&mut self, world: &World) -> Changes {
        let mut changes = Changes::default();
        for known in &mut self.known {
            changes
                .hidden
                .extend(known.take_if(|figure| world.shape(figure.shape).is_err()).map(|figure| figure.shape));
        }
        for body in world.bodies() {
            for shape in body.shapes().filter_map(|id| world.shape(id).ok()) {
                let figure = Figure {
                    shape: shape.id(),
                    body: body.id(),
                    kind: body.kind(),
                    is_trigger: shape.is_trigger(),
                    position: shape.local_pose().translation.vector.into(),
                    rotation: shape.local_pose().rotation.coords.into(),
                    outline: self.outline(shape.geometry(), &mut changes.meshes),
                };
                let index = shape.id().index() as usize;
                self.known.resize(self.known.len().max(index + 1), None);
                let old = self.known[index].replace(figure);
                if old != Some(figure) {
                    changes.hidden.extend(old.map(|old| old.shape));
                    changes.shown.push(figure);
                }
            }
        }
        if self.meshes.len() > 2 * self.known.len() {
            self.forget_unused_meshes();
        }
        changes
    }

    fn forget_unused_meshes(&mut self) {
        let number = |figure: &Figure| if let Outline::Mesh(number) = figure.outline { Some(number) } else { None };
        let used = BTreeSet::from_iter(self.known.iter().flatten().filter_map(number));
        self.meshes.retain(|_, (number, _)| used.contains(number));
    }

    fn outline(&mut self, geometry: &Geometry, new_meshes: &mut Vec<Mesh>) -> Outline {
        let mut numbered = |address: usize, make: &dyn Fn() -> Mesh| {
            let (number, _) = self.meshes.entry(address).or_insert_with(|| {
                new_meshes.push(make());
                self.meshes_made += 1;
                (self.meshes_made - 1, geometry.clone())
            });
            Outline::Mesh(*number)
        };
        let mut of_mesh = |mesh: &carom_geometry::TriangleMesh| {
            let vertices = || mesh.vertices().iter().map(|&vertex| vertex.into()).collect();
            numbered(mesh.triangles().as_ptr().addr(), &|| Mesh {
                vertices: vertices(),
                triangles: mesh.triangles().to_vec(),
            })
        };
        match geometry {
            &Geometry::Sphere { radius } => Outline::Capsule(radius, 0.0),
            &Geometry::Cuboid { half_extents } => Outline::Cuboid(half_extents.into()),
            &Geometry::Capsule { radius, half_height } => Outline::Capsule(radius, half_height),
            &Geometry::Cylinder { radius, half_height } => Outline::Cylinder(radius, half_height),
            &Geometry::Plane { normal } => Outline::Plane(normal.into()),
            Geometry::Mesh(mesh) => of_mesh(mesh),
            Geometry::SolidMesh(solid) => of_mesh(solid.mesh()),
            Geometry::Hull(hull) => numbered(hull.vertices().as_ptr().addr(), &|| Mesh::of_polygons(hull.faces())),
            Geometry::HeightField(field) => numbered(field.heights().as_ptr().addr(), &|| {
                let surface = Surface::HeightField(field);
                Mesh::of_polygons((0..surface.triangle_count() as u32).map(|triangle| surface.corners(triangle)))
            }),
            other => Outline::Cuboid((other.bounds(&carom_math::Frame::IDENTITY).size() * 0.5).into()),
        }
    }
}

impl Mesh {
    fn of_polygons(polygons: impl Iterator<Item = impl AsRef<[Vec3]>>) -> Self {
        let mut mesh = Self::default();
        for polygon in polygons {
            let first = mesh.vertices.len() as u32;
            mesh.vertices.extend(polygon.as_ref().iter().map(|&corner| <[Real; 3]>::from(corner)));
            mesh.triangles.extend((first + 2..mesh.vertices.len() as u32).map(|last| [first, last - 1, last]));
        }
        mesh
    }
}
