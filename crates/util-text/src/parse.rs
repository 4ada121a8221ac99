//! Reads numbers as people type them. Each function suits clap's `value_parser`.

use std::ops::RangeInclusive;

use crate::format;

/// A whole number in `range`: `10000000`, `10_000_000`, `10,000,000`, `1e7` or `2^24`.
pub fn count(range: RangeInclusive<usize>) -> impl Fn(&str) -> Result<usize, String> + Clone {
    move |text| {
        let value = whole_number(text.trim())
            .ok_or("expected a whole number, such as 1000, 10_000_000, 1e7 or 2^24")?;
        if value < *range.start() as f64 {
            Err(format!(
                "the least allowed is {}",
                format::count(*range.start())
            ))
        } else if value > *range.end() as f64 {
            Err(format!(
                "the most allowed is {}",
                format::count(*range.end())
            ))
        } else {
            Ok(value as usize)
        }
    }
}

fn whole_number(text: &str) -> Option<f64> {
    // `1,5` is one and a half in much of the world, so a comma must mark thousands.
    if !text.split(',').skip(1).all(|group| group.len() == 3) {
        return None;
    }
    let digits = text.replace(['_', ','], "");
    let value: f64 = match digits.split_once('^') {
        Some((base, power)) => f64::from(base.parse::<u32>().ok()?).powi(power.parse().ok()?),
        None => digits.parse().ok()?,
    };
    (value == value.trunc()).then_some(value)
}

/// A real number in `range`.
pub fn real(range: RangeInclusive<f32>) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let value = plain_signs(text)
            .replace('_', "")
            .parse()
            .ok()
            .filter(|value| range.contains(value));
        value.ok_or_else(|| {
            format!(
                "expected a number from {} to {}",
                range.start(),
                range.end()
            )
        })
    }
}

/// A complex number, `-0.8+0.156i` or `-0.8,0.156`, with neither part beyond `limit`.
pub fn complex<C>(
    limit: f32,
    new: fn(f32, f32) -> C,
) -> impl Fn(&str) -> Result<C, String> + Clone {
    move |text| {
        let (re, im) = complex_parts(&plain_signs(text))
            .ok_or("expected a complex number, such as -0.8+0.156i or -0.8,0.156")?;
        if re.abs() <= limit && im.abs() <= limit {
            Ok(new(re, im))
        } else {
            Err(format!(
                "each part must be a number from -{limit} to {limit}"
            ))
        }
    }
}

fn complex_parts(text: &str) -> Option<(f32, f32)> {
    let text = text.trim_start_matches('(').trim_end_matches(')');
    if let Some((re, im)) = text.split_once(',') {
        return re
            .parse()
            .ok()
            .zip(im.trim_end_matches(['i', 'j']).parse().ok());
    }
    let Some(text) = text.strip_suffix(['i', 'j']) else {
        return Some((text.parse().ok()?, 0.0));
    };
    // The parts meet at the last sign that does not belong to an exponent.
    let signs = text.rmatch_indices(['+', '-']).map(|(at, _)| at);
    let (re, im) = match signs
        .filter(|&at| at > 0)
        .find(|&at| !text[..at].ends_with(['e', 'E']))
    {
        Some(at) => text.split_at(at),
        None => ("0", text),
    };
    let im = if matches!(im, "" | "+" | "-") {
        format!("{im}1")
    } else {
        im.to_owned()
    };
    re.parse().ok().zip(im.parse().ok())
}

/// Drops spaces, and mends the minus signs that come with text pasted from a page.
fn plain_signs(text: &str) -> String {
    text.replace(char::is_whitespace, "")
        .replace(['−', '–'], "-")
}

#[cfg(test)]
mod tests {
    use super::{complex, count};

    #[test]
    fn counts_are_read_in_every_usual_form() {
        let parse = count(1..=1 << 31);
        for text in [
            "10000000",
            "10_000_000",
            "10,000,000",
            "1e7",
            "10^7",
            " 1E7 ",
        ] {
            assert_eq!(parse(text), Ok(10_000_000), "{text}");
        }
        for text in [
            "", "0", "-1", "1.5", "1,5", "nan", "inf", "1e99", "2^32", "2^-1", "ten",
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn complex_numbers_are_read_in_every_usual_form() {
        let parse = complex(10.0, |re, im| (re, im));
        for (text, re, im) in [
            ("-0.8+0.156i", -0.8, 0.156),
            ("-0.8,0.156", -0.8, 0.156),
            ("−0.8 − 0.156i", -0.8, -0.156),
            ("(1e-1, -2)", 0.1, -2.0),
            ("1e-1-1e-2j", 0.1, -0.01),
            ("-1", -1.0, 0.0),
            ("-i", 0.0, -1.0),
        ] {
            assert_eq!(parse(text), Ok((re, im)), "{text}");
        }
        for text in ["", "1+2", "nan,0", "0,inf", "11", "1,2,3", "é+i"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
