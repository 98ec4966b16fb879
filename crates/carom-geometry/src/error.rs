//! Why a shape cannot be made.

use carom_core::InvalidValue;

/// Why a shape cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GeometryError {
    /// A size or a coordinate is not usable.
    #[error(transparent)]
    Value(#[from] InvalidValue),
    /// The points enclose no volume.
    #[error("the hull is flat: it needs at least four points that are not in one plane")]
    FlatHull,
    /// A triangle names a vertex that does not exist.
    #[error("triangle {triangle} uses vertex {vertex}, but the mesh has only {vertices} vertices")]
    VertexOutOfRange {
        /// The triangle's index.
        triangle: usize,
        /// The index that it holds.
        vertex: u32,
        /// How many vertices there are.
        vertices: usize,
    },
    /// There is no triangle to collide with.
    #[error("the mesh has no triangle with any area")]
    EmptyMesh,
    /// A mesh for a dynamic body encloses no volume.
    #[error("the mesh encloses no volume, so it cannot be part of a dynamic body")]
    FlatMesh,
    /// A concave mesh cannot be split into convex pieces.
    #[error("the mesh cannot be split into convex pieces; give the body hulls in its place")]
    CannotSplit,
    /// The heights do not fill a grid.
    #[error("{heights} heights do not make a grid of at least two rows and two columns, with {columns} in each row")]
    BadGrid {
        /// How many heights were given.
        heights: usize,
        /// How many each row was to have.
        columns: usize,
    },
    /// A round shape was scaled out of its roundness.
    #[error("{shape} cannot be scaled by different factors along those axes: scale its hull in its place")]
    UnevenScale {
        /// What kind of shape it is.
        shape: &'static str,
    },
    /// Part of a height field was named that it does not have.
    #[error("the height field has no row {row}, column {column}")]
    OutsideGrid {
        /// The row.
        row: usize,
        /// The column.
        column: usize,
    },
    /// A count is past its limit.
    #[error("there are too many {what}: the limit is {limit}")]
    TooMany {
        /// What was counted.
        what: &'static str,
        /// The most that is allowed.
        limit: usize,
    },
}

/// Collects at most `limit` items, and stops at once if there are more.
pub(crate) fn collect_at_most<T>(
    items: impl IntoIterator<Item = T>,
    what: &'static str,
    limit: usize,
) -> Result<Vec<T>, GeometryError> {
    let items: Vec<T> = items.into_iter().take(limit + 1).collect();
    if items.len() > limit { Err(GeometryError::TooMany { what, limit }) } else { Ok(items) }
}
