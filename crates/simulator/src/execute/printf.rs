//! Matches a `printf` format with the arguments that a kernel packed for it.

use super::fault::Result;

/// The longest string, field or precision that is printed.
pub const MAX_LENGTH: usize = 1 << 16;

pub trait Arguments {
    /// The next argument, which has this size and alignment.
    fn next(&mut self, bytes: u32) -> Result<u64>;
    /// The C string at `address`, cut to `limit` bytes.
    fn string(&mut self, address: u64, limit: usize) -> Result<Vec<u8>>;
}

/// The text, and how many arguments it took.
pub fn format(mut format: &[u8], arguments: &mut impl Arguments) -> Result<(Vec<u8>, u64)> {
    let mut text = Vec::new();
    let mut used = 0;
    while let Some(percent) = format.iter().position(|&byte| byte == b'%') {
        text.extend(&format[..percent]);
        let mut rest = &format[percent + 1..];
        let field = Field::read(&mut rest, arguments)?;
        match field.render(arguments)? {
            Some(rendered) => {
                text.extend(rendered);
                used += 1;
            }
            None if field.conversion == b'%' => text.push(b'%'),
            None => text.extend(&format[percent..format.len() - rest.len()]),
        }
        format = rest;
    }
    text.extend(format);
    Ok((text, used))
}

/// `%[flags][width][.precision][size]conversion`
struct Field {
    flags: String,
    width: usize,
    precision: Option<usize>,
    integer_bits: u32,
    conversion: u8,
}

fn take<'a>(rest: &mut &'a [u8], allowed: &[u8]) -> &'a str {
    let (taken, left) = rest.split_at(
        rest.iter()
            .take_while(|byte| allowed.contains(byte))
            .count(),
    );
    *rest = left;
    str::from_utf8(taken).unwrap_or_default()
}

/// Digits, or a `*` that stands for the next argument.
fn number(rest: &mut &[u8], arguments: &mut impl Arguments) -> Result<i32> {
    if take(rest, b"*").is_empty() {
        Ok(take(rest, b"0123456789").parse().unwrap_or(0))
    } else {
        Ok(arguments.next(4)? as i32)
    }
}

impl Field {
    fn read(rest: &mut &[u8], arguments: &mut impl Arguments) -> Result<Self> {
        let mut flags = take(rest, b"-+ #0").to_owned();
        let width = number(rest, arguments)?;
        if width < 0 {
            flags.push('-');
        }
        let precision = if take(rest, b".").is_empty() {
            None
        } else {
            usize::try_from(number(rest, arguments)?).ok()
        };
        let integer_bits = match take(rest, b"hlzjt") {
            "" => 32,
            "h" => 16,
            "hh" => 8,
            _ => 64,
        };
        Ok(Self {
            flags,
            width: (width.unsigned_abs() as usize).min(MAX_LENGTH),
            precision: precision.map(|precision| precision.min(MAX_LENGTH)),
            integer_bits,
            conversion: rest.split_off_first().copied().unwrap_or_default(),
        })
    }

    /// `None` if the conversion takes no argument.
    fn render(&self, arguments: &mut impl Arguments) -> Result<Option<Vec<u8>>> {
        let width = if self.width > 0 {
            self.width.to_string()
        } else {
            String::new()
        };
        let precision = self
            .precision
            .map(|precision| format!(".{precision}"))
            .unwrap_or_default();
        let pattern = format!(
            "%{}{width}{precision}{}",
            self.flags,
            char::from(self.conversion)
        );
        let spare_bits = 64 - self.integer_bits;
        let mut integer = || {
            arguments
                .next(self.integer_bits.max(32) / 8)
                .map(|bits| bits << spare_bits)
        };
        Ok(Some(match self.conversion {
            b'd' | b'i' => fish_printf::sprintf!(pattern.as_str(), integer()? as i64 >> spare_bits)
                .into_bytes(),
            b'u' | b'o' | b'x' | b'X' => {
                fish_printf::sprintf!(pattern.as_str(), integer()? >> spare_bits).into_bytes()
            }
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => {
                fish_printf::sprintf!(pattern.as_str(), f64::from_bits(arguments.next(8)?))
                    .into_bytes()
            }
            b'c' => self.padded(vec![arguments.next(4)? as u8]),
            b'p' => self.padded(match arguments.next(8)? {
                0 => b"(nil)".to_vec(),
                address => format!("{address:#x}").into_bytes(),
            }),
            b's' => {
                let address = arguments.next(8)?;
                self.padded(arguments.string(address, self.precision.unwrap_or(MAX_LENGTH))?)
            }
            _ => return Ok(None),
        }))
    }

    fn padded(&self, text: Vec<u8>) -> Vec<u8> {
        let padding = vec![b' '; self.width.saturating_sub(text.len())];
        if self.flags.contains('-') {
            [text, padding].concat()
        } else {
            [padding, text].concat()
        }
    }
}
