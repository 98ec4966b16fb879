//! What shapes are made from. Trees and adjacency are built again on loading. Lengths are in metres.

use super::common::Vector;
use super::macros::{choices, records};

choices! {
    /// A geometry in its own frame. Each variant holds a struct, so that it can gain a field.
    pub enum Geometry {
        /// A ball.
        1 Sphere(sphere: Sphere),
        /// A box.
        2 Cuboid(cuboid: Cuboid),
        /// A capsule.
        3 Capsule(capsule: Capsule),
        /// A cylinder.
        4 Cylinder(cylinder: Cylinder),
        /// A half space.
        5 Plane(plane: Plane),
        /// A convex polyhedron.
        6 Hull(hull: Hull),
        /// Triangles with no inside.
        7 Mesh(mesh: Mesh),
        /// The volume inside a mesh.
        8 SolidMesh(solid: SolidMesh),
        /// Terrain on a grid.
        9 HeightField(field: HeightField),
    }
}

records! {
    /// A ball about the origin.
    pub struct Sphere {
        /// Its radius.
        1 radius: f32,
    }

    /// A box about the origin.
    pub struct Cuboid {
        /// Half its size along each axis.
        1 half_extents: Vector,
    }

    /// A capsule along y.
    pub struct Capsule {
        /// Its radius.
        1 radius: f32,
        /// Half the distance between the centres of its caps.
        2 half_height: f32,
    }

    /// A cylinder along y.
    pub struct Cylinder {
        /// Its radius.
        1 radius: f32,
        /// Half its height.
        2 half_height: f32,
    }

    /// All space behind a plane through the origin.
    pub struct Plane {
        /// The outward unit normal.
        1 normal: Vector,
    }

    /// A convex polyhedron.
    pub struct Hull {
        /// Its corners.
        1 vertices: Vec<Vector>,
    }

    /// One-sided triangles.
    pub struct Mesh {
        /// The vertices, as they were given.
        1 vertices: Vec<Vector>,
        /// Three places in that list for each triangle, as they were given.
        2 triangles: Vec<[u32; 3]>,
        /// Whether it is solid from behind too.
        3 two_sided: bool = false,
    }

    /// The volume inside a mesh, as convex pieces. They are saved because splitting it again could give others.
    pub struct SolidMesh {
        /// The place of an earlier [`Geometry::Mesh`] among the world's geometries.
        1 mesh: u32,
        /// The pieces.
        2 pieces: Vec<Hull>,
    }

    /// One-sided terrain on a grid.
    pub struct HeightField {
        /// Row by row.
        1 heights: Vec<f32>,
        /// How many heights a row has.
        2 columns: u32,
        /// Between rows, along x, and between columns, along z.
        3 spacing: [f32; 2],
    }
}
