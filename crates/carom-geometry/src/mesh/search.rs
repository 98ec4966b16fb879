//! The ways to find a mesh's triangles near a place. All of them find the same triangles.

/// How the triangles near a place are found in a mesh. It changes the speed, and never the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Search {
    /// Through this many levels of its eight-way tree. Below those every triangle's box is tested.
    Tree(u32),
    /// By sweep and prune: through its triangles' boxes, sorted along one axis.
    Sweep,
}

impl Search {
    /// Through the whole tree.
    pub const DEEP: Self = Self::Tree(u32::MAX);
}

impl Default for Search {
    fn default() -> Self {
        Self::DEEP
    }
}
