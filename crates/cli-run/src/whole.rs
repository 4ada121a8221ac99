//! Whole numbers of either sign, up to the largest `u128`.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Whole {
    pub is_negative: bool,
    pub magnitude: u128,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unreadable {
    NotWhole,
    TooLarge,
}

impl Whole {
    /// Reads `255`, `0xff`, `2^8`, or `2.55e+02`, which is how NumPy saves a whole number.
    pub fn parse(text: &str) -> Result<Self, Unreadable> {
        let (is_negative, text) = match text.strip_prefix('-') {
            Some(rest) => (true, rest),
            None => (false, text.strip_prefix('+').unwrap_or(text)),
        };
        let magnitude = if let Some(hexadecimal) = text.strip_prefix("0x") {
            digits(hexadecimal, 16)?
        } else if let Some((base, power)) = text.split_once('^') {
            let power = digits(power, 10)?.try_into().unwrap_or(u32::MAX);
            (digits(base, 10)?.checked_pow(power)).ok_or(Unreadable::TooLarge)?
        } else {
            digits(text, 10).or_else(|_| decimal(text))?
        };
        Ok(Self {
            is_negative: is_negative && magnitude != 0,
            magnitude,
        })
    }

    pub fn of_real(value: f64) -> Result<Self, Unreadable> {
        if value.fract() != 0.0 {
            return Err(Unreadable::NotWhole);
        }
        if value.abs() >= u128::MAX as f64 {
            return Err(Unreadable::TooLarge);
        }
        Ok(Self {
            is_negative: value < 0.0,
            magnitude: value.abs() as u128,
        })
    }

    /// In two's complement.
    pub fn bits(self) -> u128 {
        match self.is_negative {
            true => self.magnitude.wrapping_neg(),
            false => self.magnitude,
        }
    }

    pub fn real(self) -> f64 {
        self.magnitude as f64 * if self.is_negative { -1.0 } else { 1.0 }
    }

    pub fn distance(self, other: Self) -> u128 {
        match self.is_negative == other.is_negative {
            true => self.magnitude.abs_diff(other.magnitude),
            false => self.magnitude.saturating_add(other.magnitude),
        }
    }
}

impl From<i128> for Whole {
    fn from(value: i128) -> Self {
        Self {
            is_negative: value < 0,
            magnitude: value.unsigned_abs(),
        }
    }
}

fn digits(text: &str, radix: u32) -> Result<u128, Unreadable> {
    if text.is_empty() || !text.chars().all(|digit| digit.is_digit(radix)) {
        return Err(Unreadable::NotWhole);
    }
    u128::from_str_radix(text, radix).map_err(|_| Unreadable::TooLarge)
}

/// Digit by digit, as an `f64` would round a long number.
fn decimal(text: &str) -> Result<u128, Unreadable> {
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent: i32 = exponent.parse().map_err(|_| Unreadable::NotWhole)?;
    let (before, after) = number.split_once('.').unwrap_or((number, ""));
    let all = format!("{before}{after}");
    let significant = all.trim_end_matches('0');
    if significant.is_empty() {
        return digits(&all, 10);
    }
    let zeros = i64::from(exponent) + before.len() as i64 - significant.len() as i64;
    let zeros = u32::try_from(zeros).map_err(|_| Unreadable::NotWhole)?;
    let significant = digits(significant, 10)?;
    (10_u128.checked_pow(zeros))
        .and_then(|scale| scale.checked_mul(significant))
        .ok_or(Unreadable::TooLarge)
}
