//! How far a number may be from its reference.

use std::fmt::{self, Display};
use std::str::FromStr;

use ptx_parser::signature::Half;

use crate::number::{Scalar, Value};

/// What `--tolerance` says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// Absolute, and for floats relative too.
    Plain(f64),
    Parts {
        absolute: f64,
        relative: f64,
    },
}

/// A number passes within `absolute + relative * |expected|`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Rule {
    pub absolute: f64,
    pub relative: f64,
    /// Below this size the references are counts, and a float must round to its own.
    counts_below: f64,
}

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let refusal = || "write a number of 0 or more, such as 1e-3, or rel=1e-3,abs=0".to_owned();
        let number = |text: &str| {
            let value = Scalar::F64.value(Scalar::F64.parse(text).map_err(|_| refusal())?);
            (Some(value.real()).filter(|it| it.is_finite() && *it >= 0.0)).ok_or_else(refusal)
        };
        if let Some(percent) = text.trim().strip_suffix('%') {
            return Ok(Self::Parts {
                absolute: 0.0,
                relative: number(percent)? / 100.0,
            });
        }
        if !text.contains('=') {
            return number(text).map(Self::Plain);
        }
        let (mut absolute, mut relative) = (0.0, 0.0);
        for part in text.split(',') {
            let (name, value) = part.split_once('=').ok_or_else(refusal)?;
            match name.trim() {
                "abs" | "atol" => absolute = number(value)?,
                "rel" | "rtol" => relative = number(value)?,
                _ => return Err(refusal()),
            }
        }
        Ok(Self::Parts { absolute, relative })
    }
}

impl Rule {
    /// For numbers of one type, of whose references these are a `sample`.
    pub fn new(asked: Option<Tolerance>, scalar: Scalar, mut sample: Vec<f64>) -> Self {
        let rule = |absolute, relative| Self {
            absolute,
            relative,
            counts_below: 0.0,
        };
        // What rounding adds up to in a long sum, and the size up to which a fraction would show.
        let (relative, shows_fractions) = match (asked, scalar) {
            (Some(Tolerance::Parts { absolute, relative }), _) => return rule(absolute, relative),
            (Some(Tolerance::Plain(both)), _) if scalar.is_float() => return rule(both, both),
            (Some(Tolerance::Plain(absolute)), _) => return rule(absolute, 0.0),
            (None, Scalar::Half(Half::BF16)) => (1e-2, 16.0),
            (None, Scalar::Half(Half::F16)) => (2e-3, 128.0),
            (None, Scalar::F32) => (3e-5, 1e6),
            (None, Scalar::F64) => (1e-12, 1e15),
            (None, _) => return Self::default(),
        };
        sample.retain(|value| value.is_finite() && *value != 0.0);
        let are_counts = sample.iter().all(|value| value.fract() == 0.0);
        // A sum that cancels to nearly 0 has the error of its terms, which its neighbours' size shows.
        sample.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
        let median = sample.get(sample.len().saturating_sub(1) / 2);
        Self {
            counts_below: if are_counts { shows_fractions } else { 0.0 },
            ..rule(relative * median.map_or(0.0, |it| it.abs()), relative)
        }
    }

    pub fn passes(self, got: Value, expected: Value) -> bool {
        let size = expected.real().abs();
        let allowed = self.absolute + self.relative * size;
        if let (Value::Whole(got), Value::Whole(expected)) = (got, expected) {
            return got.distance(expected) <= allowed as u128;
        }
        let (got, expected) = (got.real(), expected.real());
        let error = (got - expected).abs();
        let is_miscounted = size < self.counts_below && error >= 0.5;
        got == expected || error.is_finite() && error <= allowed && !is_miscounted
    }
}

impl Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (absolute, relative) = (brief(self.absolute), brief(self.relative));
        match (self.absolute, self.relative) {
            (0.0, 0.0) => formatter.write_str("0"),
            (_, 0.0) => formatter.write_str(&absolute),
            (0.0, _) => write!(formatter, "{relative} × |expected|"),
            _ => write!(formatter, "{absolute} + {relative} × |expected|"),
        }
    }
}

/// To three digits.
pub fn brief(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    let text = format!("{rounded:?}");
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}
