//! Terrain on a regular grid. Only the heights are stored: triangles and their neighbours follow from the grid.

mod edit;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use carom_bvh::BoxDistance;
use carom_core::check::{self, MAX_LENGTH};
use carom_math::{Aabb, Real, Vec3, max, min};

use super::tree::TriangleTree;
use crate::error::{GeometryError, collect_at_most};

/// The row and column, from a cell's first, of the corners of its two triangles.
const CORNERS: [[[usize; 2]; 3]; 2] = [[[0, 0], [0, 1], [1, 0]], [[1, 0], [0, 1], [1, 1]]];
/// The row and column, from a cell's first, of the far corner of the neighbour across each edge of its two triangles.
const ACROSS: [[[isize; 2]; 3]; 2] = [[[-1, 1], [1, 1], [1, -1]], [[0, 0], [0, 2], [2, 0]]];

/// The row and column of that neighbour's cell.
const NEIGHBOURS: [[[isize; 2]; 3]; 2] = [[[-1, 0], [0, 0], [0, -1]], [[0, 0], [0, 1], [1, 0]]];
/// The cells along each side of a block.
const BLOCK: usize = 2;

/// Heights along y over a grid in the xz plane, centred on the origin and facing up. Cloning it shares the data.
///
/// x grows from row to row, and z along a row. The cell at row `r` and column `c` holds triangles
/// `2 (r (columns − 1) + c)` and the next.
#[derive(Clone, Debug)]
pub struct HeightField(Arc<Grid>);

#[derive(Clone, Debug)]
struct Grid {
    /// One bit for each cell that is a hole. It is only as long as the last needs.
    holes: Vec<u64>,
    heights: Vec<Real>,
    rows: usize,
    columns: usize,
    spacing: [Real; 2],
    bounds: Aabb,
    /// A tree over blocks of cells, each named by its first cell. It is built for the first scene query.
    blocks: OnceLock<TriangleTree>,
}

impl HeightField {
    /// The most heights in one field.
    pub const MAX_HEIGHTS: usize = 1 << 27;

    /// A field from its heights row by row, the number in each row, and the spacing along x and z in metres.
    ///
    /// # Errors
    /// If the heights do not fill a grid of at least 2 × 2, there are too many, or a number is out of range.
    pub fn new(
        heights: impl IntoIterator<Item = Real>,
        columns: usize,
        spacing: [Real; 2],
    ) -> Result<Self, GeometryError> {
        let heights = collect_at_most(heights, "heights in a height field", Self::MAX_HEIGHTS)?;
        if columns < 2 || heights.len() % columns != 0 || heights.len() / columns < 2 {
            return Err(GeometryError::BadGrid { heights: heights.len(), columns });
        }
        let rows = heights.len() / columns;
        let half = |count: usize, spacing: Real| {
            let spacing = check::length("a height field's spacing", spacing)?;
            check::within("half a height field's width", 0.5 * spacing * (count - 1) as Real, 0.0, MAX_LENGTH)
        };
        let mut bounds =
            Aabb::around(Vec3::zeros(), Vec3::new(half(rows, spacing[0])?, 0.0, half(columns, spacing[1])?));
        (bounds.low.y, bounds.high.y) = (Real::MAX, Real::MIN);
        for &height in &heights {
            check::within("a height", height, -MAX_LENGTH, MAX_LENGTH)?;
            (bounds.low.y, bounds.high.y) = (min(height, bounds.low.y), max(height, bounds.high.y));
        }
        Ok(Self(Arc::new(Grid { holes: Vec::new(), heights, rows, columns, spacing, bounds, blocks: OnceLock::new() })))
    }

    /// The heights, row by row.
    pub fn heights(&self) -> &[Real] {
        &self.0.heights
    }

    /// How many heights each row has.
    pub fn columns(&self) -> usize {
        self.0.columns
    }

    /// The distance between rows, along x, and between columns, along z.
    pub fn spacing(&self) -> [Real; 2] {
        self.0.spacing
    }

    pub(crate) fn bounds(&self) -> Aabb {
        self.0.bounds
    }

    pub(crate) fn triangles_in(&self, region: &Aabb, found: &mut Vec<u32>) {
        let Grid { rows, columns, spacing, bounds, .. } = &*self.0;
        if !bounds.overlaps(region) {
            return;
        }
        // A cell to spare on each side covers rounding. The triangles' own boxes decide.
        let cells = |axis: usize, spacing: Real, count: usize| -> Range<usize> {
            let cell = |coordinate: Real| ((coordinate - bounds.low[axis]) / spacing) as usize;
            cell(region.low[axis]).saturating_sub(1)..cell(region.high[axis]).saturating_add(2).min(count - 1)
        };
        for row in cells(0, spacing[0], *rows) {
            let along = cells(2, spacing[1], *columns);
            let triangles =
                2 * (row * (columns - 1) + along.start) as u32..2 * (row * (columns - 1) + along.end) as u32;
            found.extend(triangles.filter(|&triangle| {
                self.has_triangle(triangle) && Aabb::of_points(self.corners(triangle)).overlaps(region)
            }));
        }
    }

    pub(crate) fn visit_nearest_first(
        &self,
        metric: &impl BoxDistance,
        limit: Real,
        mut visit: impl FnMut(u32) -> Real,
    ) {
        let Grid { rows, columns, blocks, .. } = &*self.0;
        let tree = blocks.get_or_init(|| {
            let in_row = |row| (0..columns - 1).step_by(BLOCK).map(move |column| (row * (columns - 1) + column) as u32);
            let firsts = (0..rows - 1).step_by(BLOCK).flat_map(in_row);
            TriangleTree::new(&mut firsts.map(|block| (block, self.bounds_of(block))).collect::<Vec<_>>())
        });
        tree.visit_nearest_first(metric, limit, |block| {
            self.triangles_of(block).filter(|&triangle| self.has_triangle(triangle)).map(&mut visit).fold(limit, min)
        });
    }

    #[inline]
    fn bounds_of(&self, block: u32) -> Aabb {
        Aabb::of_points(self.triangles_of(block).flat_map(|triangle| self.corners(triangle)))
    }

    /// Whether a triangle is there, and not in a hole.
    #[inline]
    pub(crate) fn has_triangle(&self, triangle: u32) -> bool {
        self.0.holes.get(triangle as usize / 128).is_none_or(|bits| bits >> (triangle / 2 % 64) & 1 == 0)
    }

    fn triangles_of(&self, block: u32) -> impl Iterator<Item = u32> {
        let ((row, column), cells) = (self.cell_of(2 * block), self.0.columns - 1);
        let in_row =
            move |row| 2 * (row * cells + column) as u32..2 * (row * cells + (column + BLOCK).min(cells)) as u32;
        (row..(row + BLOCK).min(self.0.rows - 1)).flat_map(in_row)
    }

    #[inline]
    pub(crate) fn corners(&self, triangle: u32) -> [Vec3; 3] {
        let (row, column) = self.cell_of(triangle);
        CORNERS[triangle as usize % 2].map(|[down, along]| self.vertex(row + down, column + along))
    }

    pub(crate) fn across(&self, triangle: u32, edge: usize) -> Option<Vec3> {
        let ((row, column), [down, along]) = (self.cell_of(triangle), ACROSS[triangle as usize % 2][edge]);
        let [next_row, next_column] = NEIGHBOURS[triangle as usize % 2][edge];
        let neighbour =
            row.checked_add_signed(next_row)? * (self.0.columns - 1) + column.checked_add_signed(next_column)?;
        self.has_triangle(2 * neighbour as u32).then_some(())?;
        let (row, column) = (row.checked_add_signed(down)?, column.checked_add_signed(along)?);
        (row < self.0.rows && column < self.0.columns).then(|| self.vertex(row, column))
    }

    #[inline]
    fn cell_of(&self, triangle: u32) -> (usize, usize) {
        let (cell, cells_in_row) = (triangle / 2, self.0.columns as u32 - 1);
        ((cell / cells_in_row) as usize, (cell % cells_in_row) as usize)
    }

    #[inline]
    fn vertex(&self, row: usize, column: usize) -> Vec3 {
        let Grid { heights, columns, spacing, bounds, .. } = &*self.0;
        let (x, z) = (bounds.low.x + spacing[0] * row as Real, bounds.low.z + spacing[1] * column as Real);
        Vec3::new(x, heights[row * columns + column], z)
    }
}
