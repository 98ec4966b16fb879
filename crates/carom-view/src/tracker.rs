//! Finds what has changed among a world's shapes.

use std::collections::{BTreeSet, HashMap};

use carom_core::{Handle, ShapeId};
use carom_geometry::{ConvexHull, Geometry, TriangleMesh};
use carom_math::{Frame, Real, Vec3};
use carom_world::World;

use crate::shapes::{DrawnGeometry, DrawnShape, Heights, Mesh, Surface};

/// The kind of a geometry that shares no data, the address of the data of one that does, and the bits of its size.
type MeshKey = (Option<std::mem::Discriminant<Geometry>>, usize, [u32; 3]);

/// Remembers a world's shapes as they last were.
#[derive(Debug, Default)]
pub(crate) struct ShapeTracker {
    /// By the shapes' indices.
    known: Vec<Option<DrawnShape>>,
    /// Each mesh's number, by the address of its data. The clone of its geometry keeps that address from being reused.
    /// The map's order decides nothing.
    meshes: HashMap<MeshKey, (u32, Geometry)>,
    mesh_count: u32,
}

impl ShapeTracker {
    /// Lists the changes since the last call.
    pub(crate) fn update(
        &mut self,
        world: &World,
        surfaces: &mut Vec<Surface>,
        (removed, added): (&mut Vec<ShapeId>, &mut Vec<DrawnShape>),
    ) {
        for known in &mut self.known {
            removed.extend(known.take_if(|drawn| world.shape(drawn.id).is_err()).map(|drawn| drawn.id));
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
                    geometry: self.drawn_geometry(shape.geometry(), surfaces),
                };
                let index = shape.id().index() as usize;
                self.known.resize(self.known.len().max(index + 1), None);
                let old = self.known[index].replace(drawn);
                if old != Some(drawn) {
                    removed.extend(old.map(|old| old.id));
                    added.push(drawn);
                }
            }
        }
        if self.meshes.len() > 2 * self.known.len() {
            self.forget_unused_meshes();
        }
    }

    fn forget_unused_meshes(&mut self) {
        let number =
            |drawn: &DrawnShape| if let DrawnGeometry::Mesh(number) = drawn.geometry { Some(number) } else { None };
        let used = BTreeSet::from_iter(self.known.iter().flatten().filter_map(number));
        self.meshes.retain(|_, (number, _)| used.contains(number));
    }

    pub(crate) fn drawn_geometry(&mut self, geometry: &Geometry, surfaces: &mut Vec<Surface>) -> DrawnGeometry {
        let mut numbered = |key: MeshKey, make: &dyn Fn() -> Surface| {
            let (number, _) = self.meshes.entry(key).or_insert_with(|| {
                surfaces.push(make());
                self.mesh_count += 1;
                (self.mesh_count - 1, geometry.clone())
            });
            DrawnGeometry::Mesh(*number)
        };
        let key = |address: usize, sizes: Vec3| (None, address, sizes.map(Real::to_bits).into());
        let of_hull = |hull: &ConvexHull| Surface::Mesh(Mesh::from_polygons(hull.faces()).scaled(hull.scale()));
        let mut of_mesh = |mesh: &TriangleMesh| {
            let vertices = || mesh.vertices().iter().map(|&vertex| vertex.into()).collect();
            let make = || {
                Surface::Mesh(Mesh { vertices: vertices(), triangles: mesh.triangles().to_vec() }.scaled(mesh.scale()))
            };
            numbered(key(mesh.triangles().as_ptr().addr(), mesh.scale()), &make)
        };
        match geometry {
            &Geometry::Sphere { radius } => DrawnGeometry::Capsule { radius, half_height: 0.0 },
            &Geometry::Cuboid { half_extents } => DrawnGeometry::Cuboid { half_extents: half_extents.into() },
            &Geometry::Capsule { radius, half_height } => DrawnGeometry::Capsule { radius, half_height },
            &Geometry::Cylinder { radius, half_height } => DrawnGeometry::Cylinder { radius, half_height },
            &Geometry::Plane { normal } => DrawnGeometry::Plane { normal: normal.into() },
            Geometry::Mesh(mesh) => of_mesh(mesh),
            Geometry::SolidMesh(solid) => of_mesh(solid.mesh()),
            Geometry::Hull(hull) => numbered(key(hull.vertices().as_ptr().addr(), hull.scale()), &|| of_hull(hull)),
            Geometry::HeightField(field) => numbered(key(field.heights().as_ptr().addr(), Vec3::zeros()), &|| {
                Surface::Heights(Heights {
                    heights: field.heights().to_vec(),
                    columns: field.columns() as u32,
                    spacing: field.spacing(),
                    holes: field.holes().map(|cell| cell.map(|part| part as u32)).collect(),
                })
            }),
            // The other round shapes share no data. Their volume and their centre of mass tell apart those with one box.
            round => {
                let mass = round.mass_properties(1.0);
                let balance = mass.mass().to_bits() ^ mass.centre().y.to_bits().rotate_left(16);
                let make = || round.to_hull().map_or(Surface::Mesh(Mesh::default()), |hull| of_hull(&hull));
                let size = round.bounds(&Frame::IDENTITY).size().map(Real::to_bits).into();
                numbered((Some(std::mem::discriminant(round)), balance as usize, size), &make)
            }
        }
    }
}
