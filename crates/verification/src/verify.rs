//! Compares a kernel's output with the CPU's. NaN never passes.

use std::fmt::{self, Debug, Display};

use bytemuck::Pod;
use indicatif::HumanCount;

use crate::poison::is_poison;

/// Whether an output was right, and if not, where it first went wrong.
#[derive(Debug)]
#[must_use]
pub struct Verdict(Option<Problem>);

#[derive(Debug)]
enum Problem {
    Mismatch {
        first: usize,
        row_length: Option<usize>,
        values: String,
        wrong: usize,
        unwritten: usize,
        total: usize,
    },
    Other(String),
}

/// A value passes within `absolute + relative * |expected|` of the expected one.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    pub relative: f64,
    pub absolute: f64,
}

/// Every element must equal the expected one.
pub fn exact<T: Pod + Debug + PartialEq>(actual: &[T], expected: &[T]) -> Verdict {
    by_rule(actual, expected, |_, actual, expected| actual == expected)
}

/// Every element must be within `tolerance` of the expected one, which may be more precise.
pub fn close<A, E>(actual: &[A], expected: &[E], tolerance: Tolerance) -> Verdict
where
    A: Pod + Debug + Into<f64>,
    E: Copy + Debug + Into<f64>,
{
    by_rule(actual, expected, |_, actual, expected| {
        let (actual, expected): (f64, f64) = (actual.into(), expected.into());
        let allowed = tolerance.absolute + tolerance.relative * expected.abs();
        actual == expected || (allowed.is_finite() && (actual - expected).abs() <= allowed)
    })
}

/// Every element must satisfy `passes(index, actual, expected)`.
pub fn by_rule<A: Pod + Debug, E: Copy + Debug>(
    actual: &[A],
    expected: &[E],
    mut passes: impl FnMut(usize, A, E) -> bool,
) -> Verdict {
    let total = expected.len();
    if actual.len() != total {
        return that(
            false,
            format!("there are {} outputs, not {total}", actual.len()),
        );
    }
    let (mut first, mut wrong, mut unwritten) = (None, 0, 0);
    for i in (0..total).filter(|&i| !passes(i, actual[i], expected[i])) {
        first.get_or_insert(i);
        wrong += 1;
        unwritten += usize::from(is_poison(&actual[i]));
    }
    Verdict(first.map(|first| {
        let values = if is_poison(&actual[first]) {
            format!("expected {:?}, but it was never written", expected[first])
        } else {
            format!("expected {:?}, got {:?}", expected[first], actual[first])
        };
        Problem::Mismatch {
            first,
            row_length: None,
            values,
            wrong,
            unwritten,
            total,
        }
    }))
}

/// A condition of the lesson's own, and what to say if it does not hold.
pub fn that(holds: bool, otherwise: impl Into<String>) -> Verdict {
    Verdict((!holds).then(|| Problem::Other(otherwise.into())))
}

impl Verdict {
    pub fn is_right(&self) -> bool {
        self.0.is_none()
    }

    /// Has a mismatch reported by row and column.
    pub fn in_rows_of(mut self, width: u32) -> Self {
        if let Some(Problem::Mismatch { row_length, .. }) = &mut self.0 {
            *row_length = Some(width as usize);
        }
        self
    }

    /// Right only if both are.
    pub fn and(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }
}

impl Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            None => formatter.write_str("verified"),
            Some(Problem::Other(problem)) => formatter.write_str(problem),
            Some(Problem::Mismatch {
                first,
                row_length,
                values,
                wrong,
                unwritten,
                total,
            }) => {
                let (wrong, total) = (HumanCount(*wrong as u64), HumanCount(*total as u64));
                match total.0 {
                    1 => write!(formatter, "The one output, element {first}, is wrong")?,
                    _ => write!(
                        formatter,
                        "{wrong} of {total} outputs are wrong. The first mismatch is element {first}"
                    )?,
                }
                if let Some(length) = row_length {
                    write!(
                        formatter,
                        " (row {}, column {})",
                        first / length,
                        first % length
                    )?;
                }
                write!(formatter, ": {values}.")?;
                match unwritten {
                    0 => Ok(()),
                    1 if total.0 == 1 => Ok(()),
                    1 => write!(formatter, " 1 output was never written."),
                    _ => write!(
                        formatter,
                        " {} outputs were never written.",
                        HumanCount(*unwritten as u64)
                    ),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Tolerance, close, exact};

    const LOOSE: Tolerance = Tolerance {
        relative: 0.01,
        absolute: 0.0,
    };

    #[test]
    fn a_failure_gives_the_first_mismatch_and_the_unwritten_count() {
        let actual = [1, 2, 3, 9, 0xcdcd_cdcd_u32, 0xcdcd_cdcd];
        assert_eq!(
            exact(&actual, &[1, 2, 3, 4, 5, 6])
                .in_rows_of(2)
                .to_string(),
            "3 of 6 outputs are wrong. The first mismatch is element 3 (row 1, column 1): \
             expected 4, got 9. 2 outputs were never written."
        );
    }

    #[test]
    fn a_tolerance_admits_only_what_is_near() {
        assert!(close(&[100.5_f32], &[100.0_f64], LOOSE).is_right());
        assert!(!close(&[102.0_f32], &[100.0_f64], LOOSE).is_right());
        assert!(!close(&[1.0_f32], &[f64::INFINITY], LOOSE).is_right());
    }

    #[test]
    fn nan_and_missing_outputs_never_pass() {
        assert!(!exact(&[f32::NAN], &[f32::NAN]).is_right());
        assert!(!close(&[f32::NAN], &[1.0], LOOSE).is_right());
        assert!(!close(&[1.0_f32], &[f64::NAN], LOOSE).is_right());
        assert!(!exact(&[1], &[1, 2]).is_right());
    }
}
