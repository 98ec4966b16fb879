//! Meshes as dynamic bodies hold them: their convex pieces, and their mass.

mod fit;
mod mass;
mod pieces;
mod shapes;
