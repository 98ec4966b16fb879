//! Finds what has changed among a world's shapes.

use std::collections::{BTreeSet, HashMap};

use carom_core::Handle;
use carom_geometry::{Geometry, Surface};
use carom_world::World;

use crate::shapes::{DrawnGeometry, DrawnShape, Mesh, ShapeChanges};

/// Remembers a world's shapes as they last were.
#[derive(Debug, Default)]
pub(crate) struct ShapeTracker {
    /// By the shapes' indices.
    known: Vec<Option<DrawnShape>>,
    /// Each mesh's number, by the address of its data. The clone of its geometry keeps that address from being reused.
    /// The map's order decides nothing.
    meshes: HashMap<usize, (u32, Geometry)>,
    mesh_count: u32,
}

impl ShapeTracker {
    /// The changes since the last call.
    pub(crate) fn update(&mut self, world: &World) -> ShapeChanges {
        let mut changes = ShapeChanges::default();
        for known in &mut self.known {
            changes.removed.extend(known.take_if(|drawn| world.shape(drawn.id).is_err()).map(|drawn| drawn.id));
        }
        for body in world.bodies() {
            for shape in body.shapes().filter_map(|id| world.shape(id).ok()) {
                let drawn = DrawnShape {
                    id: shape.id(),
                    body: body.id(),
                    body_kind: body.kind(),
                    is_trigger: shape.is_trigger(),
                    position: shape.local_pose().translation.vector.into(),
                    rotation: shape.local_pose().rotation.coords.into(),
                    geometry: self.drawn_geometry(shape.geometry(), &mut changes.meshes),
                };
                let index = shape.id().index() as usize;
                self.known.resize(self.known.len().max(index + 1), None);
                let old = self.known[index].replace(drawn);
                if old != Some(drawn) {
                    changes.removed.extend(old.map(|old| old.id));
                    changes.added.push(drawn);
                }
            }
        }
        if self.meshes.len() > 2 * self.known.len() {
            self.forget_unused_meshes();
        }
        changes
    }

    fn forget_unused_meshes(&mut self) {
        let number =
            |drawn: &DrawnShape| if let DrawnGeometry::Mesh(number) = drawn.geometry { Some(number) } else { None };
        let used = BTreeSet::from_iter(self.known.iter().flatten().filter_map(number));
        self.meshes.retain(|_, (number, _)| used.contains(number));
    }

    fn drawn_geometry(&mut self, geometry: &Geometry, new_meshes: &mut Vec<Mesh>) -> DrawnGeometry {
        let mut numbered = |address: usize, make: &dyn Fn() -> Mesh| {
            let (number, _) = self.meshes.entry(address).or_insert_with(|| {
                new_meshes.push(make());
                self.mesh_count += 1;
                (self.mesh_count - 1, geometry.clone())
            });
            DrawnGeometry::Mesh(*number)
        };
        let mut of_mesh = |mesh: &carom_geometry::TriangleMesh| {
            let vertices = || mesh.vertices().iter().map(|&vertex| vertex.into()).collect();
            numbered(mesh.triangles().as_ptr().addr(), &|| Mesh {
                vertices: vertices(),
                triangles: mesh.triangles().to_vec(),
            })
        };
        match geometry {
            &Geometry::Sphere { radius } => DrawnGeometry::Capsule { radius, half_height: 0.0 },
            &Geometry::Cuboid { half_extents } => DrawnGeometry::Cuboid { half_extents: half_extents.into() },
            &Geometry::Capsule { radius, half_height } => DrawnGeometry::Capsule { radius, half_height },
            &Geometry::Cylinder { radius, half_height } => DrawnGeometry::Cylinder { radius, half_height },
            &Geometry::Plane { normal } => DrawnGeometry::Plane { normal: normal.into() },
            Geometry::Mesh(mesh) => of_mesh(mesh),
            Geometry::SolidMesh(solid) => of_mesh(solid.mesh()),
            Geometry::Hull(hull) => numbered(hull.vertices().as_ptr().addr(), &|| Mesh::from_polygons(hull.faces())),
            Geometry::HeightField(field) => numbered(field.heights().as_ptr().addr(), &|| {
                let surface = Surface::HeightField(field);
                Mesh::from_polygons((0..surface.triangle_count() as u32).map(|triangle| surface.corners(triangle)))
            }),
            other => {
                DrawnGeometry::Cuboid { half_extents: (other.bounds(&carom_math::Frame::IDENTITY).size() * 0.5).into() }
            }
        }
    }
}
