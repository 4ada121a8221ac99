//! Two kinds of sparse matrix, and the product of one with a vector.

use course_sparse::Csr;
use lab_verify::verify::Tolerance;
use lab_verify::{cores, input};

/// Where a square matrix's entries lie.
#[derive(Clone, Copy)]
pub enum Pattern {
    /// The 32 nearest to the diagonal.
    Band,
    /// Anywhere. Half of the rows have at most 8, one in 11 has none, and a few have very many.
    PowerLaw,
}

const HALF_BAND: usize = 16;

/// How many entries each row has.
pub fn lengths(pattern: Pattern, n: usize) -> Vec<u32> {
    let words = input::words(n, 1);
    cores::tabulate(n, |row| match pattern {
        Pattern::Band => (n.min(row + HALF_BAND) - row.saturating_sub(HALF_BAND)) as u32,
        Pattern::PowerLaw => {
            // The share of rows that are longer than `l` falls as `l` to the power of −1.5.
            let share = (f64::from(words[row]) + 1.0) / 2_f64.powi(32);
            let length = (14.6 * (share.powf(-2.0 / 3.0) - 1.0)) as u32;
            // The first row is never empty, so that no matrix is.
            length.clamp(u32::from(row == 0), n as u32)
        }
    })
}

pub fn entries(lengths: &[u32]) -> usize {
    lengths.iter().map(|&length| length as usize).sum()
}

/// The matrix with these [`lengths`], and seeded values.
pub fn matrix(pattern: Pattern, lengths: &[u32]) -> Csr {
    let (n, entries) = (lengths.len(), entries(lengths));
    let mut starts = vec![0; n + 1];
    crate::scan::scan(lengths, &mut starts[1..]);
    let mut columns = input::words(entries, 2);
    cores::fill(&mut columns, 1, |first, part| {
        let mut row = starts.partition_point(|&start| start as usize <= first) - 1;
        for (i, column) in (first as u32..).zip(part) {
            while i >= starts[row + 1] {
                row += 1;
            }
            let (k, length) = (u64::from(i - starts[row]), u64::from(lengths[row]));
            *column = match pattern {
                Pattern::Band => row.saturating_sub(HALF_BAND) as u64 + k,
                Pattern::PowerLaw => {
                    // Each entry lies anywhere in its own part of the row, so the columns ascend.
                    let (from, to) = (k * n as u64 / length, (k + 1) * n as u64 / length);
                    from + ((u64::from(*column) * (to - from)) >> 32)
                }
            } as u32;
        }
    });
    Csr {
        width: n,
        starts,
        columns,
        values: input::floats(entries, 3),
    }
}

/// The product, with its sums in `f64`.
pub fn multiply(matrix: &Csr, x: &[f32]) -> Vec<f32> {
    (0..matrix.rows())
        .map(|row| terms(matrix, x, row).sum::<f64>() as f32)
        .collect()
}

/// For each row, the sum of its terms' sizes. No sum of some of them can be larger.
pub fn magnitudes(matrix: &Csr, x: &[f32]) -> Vec<f32> {
    cores::tabulate(matrix.rows(), |row| {
        terms(matrix, x, row).map(f64::abs).sum::<f64>() as f32
    })
}

/// The rule for a row. Each addition is off by up to half an ε of its `magnitude`, in either
/// direction, so the errors grow as the root of their number. Atomics drop subnormal terms.
pub fn tolerance(matrix: &Csr, row: usize, magnitude: f32) -> Tolerance {
    let length = f64::from(matrix.starts[row + 1] - matrix.starts[row]);
    let rounding = (4.0 + 2.0 * length.sqrt()) * f64::from(f32::EPSILON * magnitude);
    Tolerance {
        relative: 0.0,
        absolute: rounding + 2.0 * length * f64::from(f32::MIN_POSITIVE),
    }
}

pub fn longest_row(matrix: &Csr) -> usize {
    let lengths = matrix.starts.windows(2).map(|ends| ends[1] - ends[0]);
    lengths.max().unwrap_or(0) as usize
}

fn terms(matrix: &Csr, x: &[f32], row: usize) -> impl Iterator<Item = f64> {
    let entries = matrix.starts[row] as usize..matrix.starts[row + 1] as usize;
    entries.map(|i| f64::from(matrix.values[i]) * f64::from(x[matrix.columns[i] as usize]))
}

#[cfg(test)]
mod tests {
    use super::{Csr, Pattern, lengths, magnitudes, matrix, multiply};

    #[test]
    fn a_small_product_is_as_by_hand() {
        let matrix = Csr {
            width: 3,
            starts: vec![0, 2, 2, 3],
            columns: vec![0, 2, 1],
            values: vec![2.0, -1.0, 5.0],
        };
        let x = [1.0, 10.0, 100.0];
        assert_eq!(multiply(&matrix, &x), [-98.0, 0.0, 50.0]);
        assert_eq!(magnitudes(&matrix, &x), [102.0, 0.0, 50.0]);
    }

    #[test]
    fn every_matrix_has_entries_and_they_ascend_within_its_width() {
        for pattern in [Pattern::Band, Pattern::PowerLaw] {
            for n in [1, 2, 33, 5000] {
                let matrix = matrix(pattern, &lengths(pattern, n));
                assert_eq!(matrix.starts[n] as usize, matrix.values.len());
                assert!(!matrix.values.is_empty());
                for ends in matrix.starts.windows(2) {
                    let row = &matrix.columns[ends[0] as usize..ends[1] as usize];
                    assert!(row.is_sorted_by(|a, b| a < b) && row.iter().all(|&it| it < n as u32));
                }
            }
        }
    }
}
