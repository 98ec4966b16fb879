//! Holes in a height field, and new heights. A field that shares its data is copied first, so its clones stay as they were.

use std::sync::{Arc, OnceLock};

use carom_core::check::{self, MAX_LENGTH};
use carom_math::{Aabb, Real, Vec3, max, min};

use super::HeightField;
use crate::error::GeometryError;

impl HeightField {
    /// The same field with holes. Each is a cell, named by its first row and column. Bodies and rays pass through it.
    ///
    /// # Errors
    /// If there is no such cell.
    pub fn with_holes(mut self, cells: impl IntoIterator<Item = [usize; 2]>) -> Result<Self, GeometryError> {
        cells.into_iter().try_for_each(|cell| self.set_hole(cell, true).map(drop)).map(|()| self)
    }

    /// The row and the column of each cell that is a hole, in order.
    pub fn holes(&self) -> impl Iterator<Item = [usize; 2]> {
        let cells = (0..64 * self.0.holes.len() as u32).filter(|cell| !self.has_triangle(2 * cell));
        cells.map(|cell| self.cell_of(2 * cell).into())
    }

    /// Makes a cell a hole, or fills it in. Returns a box about what has changed.
    ///
    /// # Errors
    /// If there is no such cell.
    pub fn set_hole(&mut self, [row, column]: [usize; 2], is_hole: bool) -> Result<Aabb, GeometryError> {
        if row >= self.0.rows - 1 || column >= self.0.columns - 1 {
            return Err(GeometryError::OutsideGrid { row, column });
        }
        let cell = row * (self.0.columns - 1) + column;
        let holes = &mut Arc::make_mut(&mut self.0).holes;
        holes.resize(holes.len().max(cell / 64 + 1), 0);
        holes[cell / 64] = holes[cell / 64] & !(1 << (cell % 64)) | u64::from(is_hole) << (cell % 64);
        Ok(self.column_over([row, column], [row + 1, column + 1]))
    }

    /// Replaces the heights of a rectangle, which starts at a row and a column and has `columns` in each row. Returns a box about
    /// what has changed.
    ///
    /// # Errors
    /// If the heights do not fill a rectangle inside the grid, or one is out of range. Nothing is then changed.
    pub fn set_heights(
        &mut self,
        [row, column]: [usize; 2],
        columns: usize,
        heights: &[Real],
    ) -> Result<Aabb, GeometryError> {
        check::that(
            columns > 0 && !heights.is_empty() && heights.len().is_multiple_of(columns),
            "the heights must fill whole rows",
        )?;
        let last = [row.saturating_add(heights.len() / columns - 1), column.saturating_add(columns - 1)];
        if last[0] >= self.0.rows || last[1] >= self.0.columns {
            return Err(GeometryError::OutsideGrid { row: last[0], column: last[1] });
        }
        heights.iter().try_for_each(|&height| check::within("a height", height, -MAX_LENGTH, MAX_LENGTH).map(drop))?;

        // A height is a corner of the cells on both sides of it.
        let (first, last) = (
            [row, column].map(|own| own.saturating_sub(1)),
            [(last[0] + 1).min(self.0.rows - 1), (last[1] + 1).min(self.0.columns - 1)],
        );
        let before = self.column_over(first, last);
        let grid = Arc::make_mut(&mut self.0);
        for (row, new) in (row..).zip(heights.chunks(columns)) {
            grid.heights[row * grid.columns + column..][..columns].copy_from_slice(new);
        }
        match grid.blocks.take() {
            Some(mut tree) => {
                tree.refit(&before, &|block| self.bounds_of(block));
                let grid = Arc::make_mut(&mut self.0);
                (grid.bounds.low.y, grid.bounds.high.y) = (tree.bounds().low.y, tree.bounds().high.y);
                grid.blocks = OnceLock::from(tree);
            }
            None => {
                let each = grid.heights.iter();
                (grid.bounds.low.y, grid.bounds.high.y) =
                    (each.clone().copied().fold(Real::MAX, min), each.copied().fold(Real::MIN, max));
            }
        }
        Ok(before.union(&self.column_over(first, last)))
    }

    /// The box over a rectangle of the grid, from the field's lowest point to its highest.
    fn column_over(&self, first: [usize; 2], last: [usize; 2]) -> Aabb {
        let mut bounds = Aabb::of_points([first, last].map(|[row, column]| self.vertex(row, column)));
        (bounds.low.y, bounds.high.y) = (self.0.bounds.low.y, self.0.bounds.high.y);
        bounds
    }

    pub(crate) fn scaled(&self, factors: Vec3) -> Result<Self, GeometryError> {
        let (heights, [x, z]) = (self.heights().iter().map(|height| height * factors.y), self.spacing());
        Self::new(heights, self.columns(), [x * factors.x, z * factors.z])?.with_holes(self.holes())
    }
}
