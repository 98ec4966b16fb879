//! Shapes as a saved world holds them: what they were made from, with shared data saved once.

use std::collections::HashMap;

use carom_core::check;
use carom_math::{Real, Vec3};
use serde::{Deserialize, Serialize};

use crate::{ConvexHull, Geometry, GeometryError, HeightField, SolidMesh, TriangleMesh};

type Points = Vec<[Real; 3]>;

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Recipe {
    Sphere(Real),
    Cuboid([Real; 3]),
    Capsule([Real; 2]),
    Cylinder([Real; 2]),
    Plane([Real; 3]),
    Hull(Points),
    Mesh(Points, Vec<[u32; 3]>),
    /// The place of an earlier mesh, and its pieces. Splitting it again could give others.
    SolidMesh(u32, Vec<Points>),
    HeightField(Vec<Real>, u32, [Real; 2]),
}

/// A numbered list of shapes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SavedGeometry(Vec<Recipe>);

/// Makes a [`SavedGeometry`].
#[derive(Debug, Default)]
pub struct GeometrySaver {
    saved: SavedGeometry,
    /// By the address of the shared data. Only looked up, never walked.
    numbers: HashMap<usize, u32>,
}

fn points(vertices: &[Vec3]) -> Points {
    vertices.iter().map(|&vertex| vertex.into()).collect()
}

impl GeometrySaver {
    /// The number of a shape, which must live as long as this does.
    pub fn add(&mut self, geometry: &Geometry) -> u32 {
        let address = match geometry {
            Geometry::Hull(hull) => Some(hull.vertices().as_ptr().addr()),
            Geometry::Mesh(mesh) => Some(mesh.vertices().as_ptr().addr()),
            Geometry::SolidMesh(solid) => Some(solid.pieces().as_ptr().addr()),
            Geometry::HeightField(field) => Some(field.heights().as_ptr().addr()),
            _ => None,
        };
        if let Some(&number) = address.and_then(|address| self.numbers.get(&address)) {
            return number;
        }
        let recipe = match *geometry {
            Geometry::Sphere { radius } => Recipe::Sphere(radius),
            Geometry::Cuboid { half_extents } => Recipe::Cuboid(half_extents.into()),
            Geometry::Capsule { radius, half_height } => Recipe::Capsule([radius, half_height]),
            Geometry::Cylinder { radius, half_height } => Recipe::Cylinder([radius, half_height]),
            Geometry::Plane { normal } => Recipe::Plane(normal.into()),
            Geometry::Hull(ref hull) => Recipe::Hull(points(hull.vertices())),
            Geometry::Mesh(ref mesh) => Recipe::Mesh(points(mesh.vertices()), mesh.triangles().to_vec()),
            Geometry::SolidMesh(ref solid) => {
                let pieces = solid.pieces().iter().map(|piece| points(piece.vertices())).collect();
                Recipe::SolidMesh(self.add(&solid.mesh().clone().into()), pieces)
            }
            Geometry::HeightField(ref field) => {
                Recipe::HeightField(field.heights().to_vec(), field.columns() as u32, field.spacing())
            }
        };
        let number = self.saved.0.len() as u32;
        self.saved.0.push(recipe);
        self.numbers.extend(address.map(|address| (address, number)));
        number
    }

    /// The list.
    pub fn finish(self) -> SavedGeometry {
        self.saved
    }
}

impl SavedGeometry {
    /// The shapes, by number and bit for bit.
    ///
    /// # Errors
    /// If one cannot be made.
    pub fn cook(&self) -> Result<Vec<Geometry>, GeometryError> {
        let (mut all, hull) = (Vec::new(), |points: &Points| ConvexHull::new(points.iter().copied()));
        for recipe in &self.0 {
            let geometry = match *recipe {
                Recipe::Sphere(radius) => Geometry::Sphere { radius }.validated()?,
                Recipe::Cuboid(half) => Geometry::Cuboid { half_extents: half.into() }.validated()?,
                Recipe::Capsule([radius, half_height]) => Geometry::Capsule { radius, half_height }.validated()?,
                Recipe::Cylinder([radius, half_height]) => Geometry::Cylinder { radius, half_height }.validated()?,
                Recipe::Plane(normal) => {
                    Geometry::Plane { normal: check::already_unit("a normal's squared length", normal)?.into() }
                }
                Recipe::Hull(ref points) => hull(points)?.into(),
                Recipe::Mesh(ref vertices, ref triangles) => {
                    TriangleMesh::new(vertices.iter().copied(), triangles.iter().copied())?.into()
                }
                Recipe::SolidMesh(mesh, ref pieces) => {
                    let (Some(Geometry::Mesh(mesh)), true) =
                        (all.get(mesh as usize), (1..=SolidMesh::MAX_PIECES as usize).contains(&pieces.len()))
                    else {
                        return Err(carom_core::InvalidValue::Inconsistent(
                            "a solid mesh names no earlier mesh, or has no pieces or too many",
                        )
                        .into());
                    };
                    Geometry::SolidMesh(SolidMesh::with_pieces(
                        mesh,
                        pieces.iter().map(hull).collect::<Result<_, _>>()?,
                    )?)
                }
                Recipe::HeightField(ref heights, columns, spacing) => {
                    HeightField::new(heights.iter().copied(), columns as usize, spacing)?.into()
                }
            };
            all.push(geometry);
        }
        Ok(all)
    }
}
