//! The algorithms that reflect or rotate.

use super::product::Fill;
use super::script::{Script, Shader, Step};
use super::view::View;

/// This many blocks of reflectors are applied as one, which is the depth of the products.
const BLOCKS_AT_ONCE: usize = 4;

impl Script {
    pub fn qr(&mut self, matrix: View, heads: View) {
        if matrix.columns <= self.block && matrix.columns == heads.rows {
            return self.scope(|script| {
                let division = script.divide(matrix);
                let shares = script.allocate(2 * matrix.columns, division.parts + 1).transposed();
                let views = [("heads", heads), ("shares", shares)];
                script.take_turns(Shader::Householder, &division, &views);
            });
        }
        let wide = BLOCKS_AT_ONCE * self.block;
        let width = if heads.rows > wide { wide } else { self.block };
        for first in (0..heads.rows).step_by(width) {
            let heads = heads.rows_in(first..heads.rows.min(first + width));
            let [panel, rest] = matrix.corner(first).split_columns(heads.rows);
            self.qr(panel, heads);
            self.reflect_at_once(panel, heads, rest, true);
        }
    }

    /// Multiplies `sides` by Q, or by its transpose.
    pub fn reflect(&mut self, tails: View, heads: View, sides: View, transposed: bool) {
        // A block rounds relative to the size of `sides`. In a regression the first reflection takes
        // out their means, which is most of that, and so it goes alone.
        let alone = usize::from(transposed && sides.columns <= self.block);
        let width = BLOCKS_AT_ONCE * self.block;
        let blocks =
            (alone..heads.rows).step_by(width).map(|first| first..heads.rows.min(first + width));
        let mut blocks: Vec<_> = (0..alone).map(|_| 0..1).chain(blocks).collect();
        if !transposed {
            blocks.reverse();
        }
        for block in blocks {
            let (first, heads) = (block.start, heads.rows_in(block));
            let tails = tails.corner(first).columns_in(0..heads.rows);
            self.reflect_at_once(tails, heads, sides.rows_in(first..sides.rows), transposed);
        }
    }

    /// The product of the reflections is `I - V inverse(S) V'`, where S is the upper triangle of `V' V`
    /// with the heads for its diagonal.
    fn reflect_at_once(&mut self, tails: View, heads: View, sides: View, transposed: bool) {
        if sides.len() == 0 {
            return;
        }
        self.scope(|script| {
            let vectors = script.allocate(tails.rows, tails.columns);
            let overlaps = script.allocate(tails.columns, tails.columns);
            let weights = script.allocate(tails.columns, sides.columns);
            script.fill(vectors, Fill::Reflectors(tails, heads));
            script.multiply(overlaps, vectors.transposed(), vectors);
            script.fill(overlaps.diagonal(), Fill::Divisors(heads));
            script.multiply(weights, vectors.transposed(), sides);
            if transposed {
                script.solve_lower(overlaps, weights, false);
            } else {
                script.solve_upper(overlaps, weights, false);
            }
            script.subtract_product(sides, vectors, weights);
        });
    }

    /// Each reflector is left in the column that it cleared. `found` gets a column of heads, each a
    /// row late, and the two diagonals.
    pub fn tridiagonalize(&mut self, matrix: View, found: View) {
        let vectors = self.allocate(matrix.rows, 4);
        self.fill(vectors, Fill::Zeros);
        for done in 0..matrix.rows {
            let size = matrix.rows - done;
            let vector = |n: usize| vectors.rows_in(done..matrix.rows).columns_in(n..n + 1);
            let team_for =
                |each: usize| size.div_ceil(each).next_power_of_two().min(self.threads());
            let stages = [(1, team_for(1)), (size - 1, team_for(self.unroll()))];
            for (stage, (parts, team)) in stages.into_iter().enumerate().take(size) {
                self.push(Step {
                    shader: Shader::Tridiagonal,
                    parts,
                    team,
                    terms: 8 * parts * size,
                    views: vec![
                        ("matrix", matrix.corner(done)),
                        ("found", found.rows_in(done..matrix.rows)),
                        ("v", vector(done % 2)),
                        ("u", vector(1 - done % 2)),
                        ("w", vector(2)),
                        ("y", vector(3)),
                    ],
                    words: vec![("size", size), ("stage", stage)],
                });
            }
        }
    }

    /// Overwrites a block with its eigenvectors.
    pub fn jacobi(&mut self, matrix: View, values: View) {
        let (side, team) = super::tile_for(matrix.rows);
        self.push(Step {
            shader: Shader::Jacobi,
            parts: 1,
            team,
            terms: 100 * side.pow(3),
            views: vec![("matrix", matrix), ("values", values)],
            words: vec![("size", matrix.rows), ("side", side)],
        });
    }
}
