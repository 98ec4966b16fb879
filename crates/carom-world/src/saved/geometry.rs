//! Saving and loading geometries as what they were made from. Data that several shapes share is saved once.

use std::collections::HashMap;

use carom_core::{InvalidValue, check};
use carom_geometry::{ConvexHull, Geometry, GeometryError, HeightField, SolidMesh, TriangleMesh};
use carom_math::Vec3;
use carom_save::format2 as file;

use super::common::NO_SAVED_FORM;

/// In the place of a position in the list, this says that a shape has the geometry of the template's shape of its own index.
pub(super) const OF_TEMPLATE: u32 = u32::MAX;

/// The geometries of a world that is being saved. Shapes name them by their position in it.
#[derive(Debug, Default)]
pub(super) struct GeometryList {
    saved: Vec<file::Geometry>,
    /// By the address of a geometry's shared data. It is never iterated, so no address can change a file.
    positions: HashMap<Identity, u32>,
    /// By shape, the geometries of a template, which need not be saved.
    template: Vec<Option<Geometry>>,
}

/// The address of some shared data, and the bits of its scale.
type Identity = (usize, Option<[u32; 3]>);

fn identity(geometry: &Geometry) -> Option<Identity> {
    let scaled = geometry.unscaled();
    Some((
        address(scaled.as_ref().map_or(geometry, |(base, _)| base))?,
        scaled.map(|(_, factors)| factors.map(f32::to_bits).into()),
    ))
}

/// Where a geometry's shared data is, if it has any.
fn address(geometry: &Geometry) -> Option<usize> {
    match geometry {
        Geometry::Hull(hull) => Some(hull.vertices().as_ptr().addr()),
        Geometry::Mesh(mesh) => Some(mesh.vertices().as_ptr().addr() + usize::from(mesh.is_one_sided())),
        Geometry::SolidMesh(solid) => Some(solid.pieces().as_ptr().addr()),
        Geometry::HeightField(field) => Some(field.heights().as_ptr().addr()),
        _ => None,
    }
}

fn save_points(points: &[Vec3]) -> Vec<file::Vector> {
    points.iter().map(|&point| point.into()).collect()
}

fn save_hull(hull: &ConvexHull) -> file::Hull {
    file::Hull { vertices: save_points(hull.vertices()) }
}

fn load_hull(saved: &file::Hull) -> Result<ConvexHull, GeometryError> {
    ConvexHull::new(saved.vertices.iter().copied())
}

impl GeometryList {
    pub(super) fn beside(template: Vec<Option<Geometry>>) -> Self {
        Self { template, ..Self::default() }
    }

    /// As [`add`](Self::add), for the geometry of the shape with this index.
    pub(super) fn add_of_shape(&mut self, shape: u32, geometry: &Geometry) -> Result<u32, InvalidValue> {
        let shared = self.template.get(shape as usize).and_then(|own| identity(own.as_ref()?));
        if shared.is_some() && shared == identity(geometry) { Ok(OF_TEMPLATE) } else { self.add(geometry) }
    }

    /// Adds a geometry unless it is there already, and returns its position. It must live as long as the list does.
    pub(super) fn add(&mut self, geometry: &Geometry) -> Result<u32, InvalidValue> {
        let address = identity(geometry);
        if let Some(&position) = address.and_then(|address| self.positions.get(&address)) {
            return Ok(position);
        }
        let saved = match *geometry {
            _ if let Some((base, factors)) = geometry.unscaled() => {
                file::Geometry::Scaled(file::Scaled { geometry: self.add(&base)?, factors: factors.into() })
            }
            Geometry::Cone { radius, half_height } => file::Geometry::Cone(file::Cylinder { radius, half_height }),
            Geometry::TaperedCylinder { bottom_radius, top_radius, half_height } => {
                file::Geometry::TaperedCylinder(file::Tapered { bottom_radius, top_radius, half_height })
            }
            Geometry::TaperedCapsule { bottom_radius, top_radius, half_height } => {
                file::Geometry::TaperedCapsule(file::Tapered { bottom_radius, top_radius, half_height })
            }
            Geometry::RoundedCuboid { half_extents, edge_radius } => {
                file::Geometry::RoundedCuboid(file::RoundedCuboid { half_extents: half_extents.into(), edge_radius })
            }
            Geometry::RoundedCylinder { radius, half_height, edge_radius } => {
                file::Geometry::RoundedCylinder(file::RoundedCylinder { radius, half_height, edge_radius })
            }
            Geometry::Sphere { radius } => file::Geometry::Sphere(file::Sphere { radius }),
            Geometry::Cuboid { half_extents } => {
                file::Geometry::Cuboid(file::Cuboid { half_extents: half_extents.into() })
            }
            Geometry::Capsule { radius, half_height } => file::Geometry::Capsule(file::Capsule { radius, half_height }),
            Geometry::Cylinder { radius, half_height } => {
                file::Geometry::Cylinder(file::Cylinder { radius, half_height })
            }
            Geometry::Plane { normal } => file::Geometry::Plane(file::Plane { normal: normal.into() }),
            Geometry::Hull(ref hull) => file::Geometry::Hull(save_hull(hull)),
            Geometry::Mesh(ref mesh) => file::Geometry::Mesh(file::Mesh {
                vertices: save_points(mesh.vertices()),
                triangles: mesh.triangles().to_vec(),
                two_sided: !mesh.is_one_sided(),
            }),
            Geometry::SolidMesh(ref solid) => file::Geometry::SolidMesh(file::SolidMesh {
                mesh: self.add(&solid.mesh().clone().into())?,
                pieces: solid.pieces().iter().map(save_hull).collect(),
            }),
            Geometry::HeightField(ref field) => file::Geometry::HeightField(file::HeightField {
                heights: field.heights().to_vec(),
                columns: field.columns() as u32,
                spacing: field.spacing(),
                holes: field.holes().map(|cell| cell.map(|own| own as u32)).collect(),
            }),
            _ => return Err(NO_SAVED_FORM),
        };
        let position = self.saved.len() as u32;
        self.saved.push(saved);
        self.positions.extend(address.map(|address| (address, position)));
        Ok(position)
    }

    pub(super) fn finish(self) -> Vec<file::Geometry> {
        self.saved
    }
}

/// The geometries bit for bit, in their saved order.
pub(super) fn load_geometries(saved: &[file::Geometry]) -> Result<Vec<Geometry>, GeometryError> {
    let mut all = Vec::new();
    for geometry in saved {
        all.push(load_geometry(geometry, &all)?);
    }
    Ok(all)
}

fn load_geometry(saved: &file::Geometry, earlier: &[Geometry]) -> Result<Geometry, GeometryError> {
    match *saved {
        file::Geometry::Scaled(file::Scaled { geometry, factors }) => match earlier.get(geometry as usize) {
            Some(base @ (Geometry::Hull(_) | Geometry::Mesh(_) | Geometry::SolidMesh(_))) => base.scaled(factors),
            _ => Err(InvalidValue::Inconsistent("a scaled geometry names no earlier hull or mesh").into()),
        },
        file::Geometry::Cone(file::Cylinder { radius, half_height }) => {
            Geometry::Cone { radius, half_height }.validated()
        }
        file::Geometry::TaperedCylinder(file::Tapered { bottom_radius, top_radius, half_height }) => {
            Geometry::TaperedCylinder { bottom_radius, top_radius, half_height }.validated()
        }
        file::Geometry::TaperedCapsule(file::Tapered { bottom_radius, top_radius, half_height }) => {
            Geometry::TaperedCapsule { bottom_radius, top_radius, half_height }.validated()
        }
        file::Geometry::RoundedCuboid(file::RoundedCuboid { half_extents, edge_radius }) => {
            Geometry::RoundedCuboid { half_extents: half_extents.into(), edge_radius }.validated()
        }
        file::Geometry::RoundedCylinder(file::RoundedCylinder { radius, half_height, edge_radius }) => {
            Geometry::RoundedCylinder { radius, half_height, edge_radius }.validated()
        }
        file::Geometry::Sphere(file::Sphere { radius }) => Geometry::Sphere { radius }.validated(),
        file::Geometry::Cuboid(file::Cuboid { half_extents }) => {
            Geometry::Cuboid { half_extents: half_extents.into() }.validated()
        }
        file::Geometry::Capsule(file::Capsule { radius, half_height }) => {
            Geometry::Capsule { radius, half_height }.validated()
        }
        file::Geometry::Cylinder(file::Cylinder { radius, half_height }) => {
            Geometry::Cylinder { radius, half_height }.validated()
        }
        // Validating a plane would normalize its normal again, which can change its last bits.
        file::Geometry::Plane(file::Plane { normal }) => {
            Ok(Geometry::Plane { normal: check::already_unit("a normal's squared length", normal)?.into() })
        }
        file::Geometry::Hull(ref hull) => load_hull(hull).map(Geometry::from),
        file::Geometry::Mesh(file::Mesh { ref vertices, ref triangles, two_sided }) => {
            let mesh = TriangleMesh::new(vertices.iter().copied(), triangles.iter().copied())?;
            Ok(if two_sided { mesh } else { mesh.one_sided() }.into())
        }
        file::Geometry::SolidMesh(file::SolidMesh { mesh, ref pieces }) => {
            let Some(Geometry::Mesh(mesh)) = earlier.get(mesh as usize) else {
                return Err(InvalidValue::Inconsistent("a solid mesh names no earlier mesh").into());
            };
            let has_pieces = (1..=SolidMesh::MAX_PIECES as usize).contains(&pieces.len());
            check::that(has_pieces, "a solid mesh has no pieces, or too many")?;
            SolidMesh::with_pieces(mesh, pieces.iter().map(load_hull).collect::<Result<_, _>>()?)
                .map(Geometry::SolidMesh)
        }
        file::Geometry::HeightField(file::HeightField { ref heights, columns, spacing, ref holes }) => {
            HeightField::new(heights.iter().copied(), columns as usize, spacing)?
                .with_holes(holes.iter().map(|cell| cell.map(|own| own as usize)))
                .map(Geometry::from)
        }
    }
}
