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
        /// A cone along y, with its tip at the top.
        10 Cone(cone: Cylinder),
        /// The hull of two discs about y.
        11 TaperedCylinder(cylinder: Tapered),
        /// The hull of two balls on y.
        12 TaperedCapsule(capsule: Tapered),
        /// A box with round edges.
        13 RoundedCuboid(cuboid: RoundedCuboid),
        /// A cylinder with round rims.
        14 RoundedCylinder(cylinder: RoundedCylinder),
        /// A hull or a mesh at another size.
        15 Scaled(scaled: Scaled),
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
        /// The row and the column of each cell that is a hole.
        4 holes: Vec<[u32; 2]> = vec![],
    }

    /// A shape about y whose ends differ.
    pub struct Tapered {
        /// That of its lower end.
        1 bottom_radius: f32,
        /// That of its upper end.
        2 top_radius: f32,
        /// Half the distance between the centres of its ends.
        3 half_height: f32,
    }

    /// A box about the origin, with round edges.
    pub struct RoundedCuboid {
        /// Half its whole size along each axis.
        1 half_extents: Vector,
        /// The radius of its edges.
        2 edge_radius: f32,
    }

    /// A cylinder along y, with round rims.
    pub struct RoundedCylinder {
        /// Its whole radius.
        1 radius: f32,
        /// Half its whole height.
        2 half_height: f32,
        /// The radius of its rims.
        3 edge_radius: f32,
    }

    /// Another geometry, with each coordinate multiplied by a factor.
    pub struct Scaled {
        /// The place of an earlier hull or mesh among the world's geometries.
        1 geometry: u32,
        /// Along x, y and z.
        2 factors: Vector,
    }
}
