//! Strided matrices within a workspace.

use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub struct View {
    pub offset: usize,
    pub rows: usize,
    pub columns: usize,
    /// From one row to the next, and from one column to the next.
    pub strides: [isize; 2],
}

impl View {
    pub fn column_major(offset: usize, rows: usize, columns: usize) -> Self {
        Self { offset, rows, columns, strides: [1, rows as isize] }
    }

    pub fn len(self) -> usize {
        self.rows * self.columns
    }

    pub fn rows_in(self, range: Range<usize>) -> Self {
        let offset = self.offset.wrapping_add_signed(range.start as isize * self.strides[0]);
        Self { offset, rows: range.len(), ..self }
    }

    pub fn columns_in(self, range: Range<usize>) -> Self {
        self.transposed().rows_in(range).transposed()
    }

    pub fn split_rows(self, row: usize) -> [Self; 2] {
        [self.rows_in(0..row), self.rows_in(row..self.rows)]
    }

    pub fn split_columns(self, column: usize) -> [Self; 2] {
        [self.columns_in(0..column), self.columns_in(column..self.columns)]
    }

    /// What is left without this many rows and columns.
    pub fn corner(self, skipped: usize) -> Self {
        self.rows_in(skipped..self.rows).columns_in(skipped..self.columns)
    }

    pub fn transposed(self) -> Self {
        let [down, across] = self.strides;
        Self { rows: self.columns, columns: self.rows, strides: [across, down], ..self }
    }

    pub fn upside_down(self) -> Self {
        let [down, across] = self.strides;
        let offset = self.rows_in(self.rows - 1..self.rows).offset;
        Self { offset, strides: [-down, across], ..self }
    }

    /// As a column.
    pub fn diagonal(self) -> Self {
        Self { columns: 1, strides: [self.strides[0] + self.strides[1], 0], ..self }
    }
}
