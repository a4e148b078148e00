//! The little linear algebra that a Gaussian process needs.

/// The lower Cholesky factor of a covariance matrix, packed row by row.
pub struct Factor {
    size: usize,
    packed: Vec<f64>,
}

impl Factor {
    /// Factors the matrix whose lower triangle `entry(row, column)` gives. A pivot that rounding
    /// has eaten is raised, which amounts to a little more noise at that site.
    pub fn new(size: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut packed = vec![0.0; start_of(size)];
        for row in 0..size {
            let (above, rest) = packed.split_at_mut(start_of(row));
            for column in 0..row {
                let earlier = &above[start_of(column)..start_of(column + 1)];
                rest[column] =
                    (entry(row, column) - dot(&rest[..column], earlier)) / earlier[column];
            }
            let diagonal = entry(row, row);
            rest[row] = (diagonal - dot(&rest[..row], rest)).max(1e-12 * diagonal).sqrt();
        }
        Self { size, packed }
    }

    /// `L⁻¹ b`, whose squared length is `bᵀ K⁻¹ b`.
    pub fn whiten(&self, mut b: Vec<f64>) -> Vec<f64> {
        for row in 0..self.size {
            let entries = self.row(row);
            b[row] = (b[row] - dot(&b[..row], entries)) / entries[row];
        }
        b
    }

    /// The log of the square root of the determinant.
    pub fn ln_root(&self) -> f64 {
        (0..self.size).map(|row| libm::log(self.row(row)[row])).sum()
    }

    fn row(&self, row: usize) -> &[f64] {
        &self.packed[start_of(row)..start_of(row + 1)]
    }
}

/// Over the length of the shorter.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn start_of(row: usize) -> usize {
    row * (row + 1) / 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whitens_and_measures_a_small_system() {
        let matrix = [[4.0, 2.0, 0.0], [2.0, 5.0, 1.0], [0.0, 1.0, 3.0]];
        let factor = Factor::new(3, |row, column| matrix[row][column]);

        let white = factor.whiten(vec![8.0, 15.0, 11.0]);

        // The matrix takes 1, 2, 3 to that vector.
        assert!((dot(&white, &white) - (8.0 + 30.0 + 33.0)).abs() < 1e-12);
        assert!((factor.ln_root() - 0.5 * libm::log(44.0)).abs() < 1e-12);
    }
}
