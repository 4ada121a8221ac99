//! The message of a panic with its values, which the PTX builder leaves in a comment.
//!
//! A GPU prints only fixed text. The comment reads `the len is {u64 %rd2}`: percent-encoded words,
//! and for each value its Rust type, its register, and `?` or `x` if it is not for `Display`.

use sim_events::Register;

use crate::registers::Registers;

pub struct PanicMessage {
    /// Each value, after the words that lead up to it.
    values: Vec<(String, Register, Show)>,
    ending: String,
}

/// Spells the bits of a register.
type Show = fn(u64) -> String;

impl PanicMessage {
    /// `None` if the comment is not of this form, or if `register` does not know a name in it.
    pub fn parse<'a>(
        mut comment: &'a str,
        mut register: impl FnMut(&'a str) -> Option<Register>,
    ) -> Option<Self> {
        let mut values = Vec::new();
        while let Some((words, rest)) = comment.split_once('{') {
            let (value, rest) = rest.split_once('}')?;
            let mut parts = value.split(' ');
            let (ty, name, style) = (parts.next()?, parts.next()?, parts.next());
            values.push((decode(words)?, register(name)?, show(ty, style)?));
            comment = rest;
        }
        let ending = decode(comment)?;
        Some(Self { values, ending })
    }

    pub fn registers(&self) -> impl Iterator<Item = Register> {
        self.values.iter().map(|&(_, register, _)| register)
    }

    pub fn text(&self, registers: &Registers, lane: usize) -> String {
        let mut text = String::new();
        for (words, register, show) in &self.values {
            text += words;
            text += &show(registers.get(*register, lane));
        }
        text + &self.ending
    }
}

fn show(ty: &str, style: Option<&str>) -> Option<Show> {
    Some(match (ty, style) {
        ("u32" | "i32", Some("x")) => |bits| format!("{:x}", bits as u32),
        ("u64" | "i64", Some("x")) => |bits| format!("{bits:x}"),
        ("bool", _) => |bits| (bits as u32 != 0).to_string(),
        ("u32", _) => |bits| (bits as u32).to_string(),
        ("i32", _) => |bits| (bits as i32).to_string(),
        ("u64", _) => |bits| bits.to_string(),
        ("i64", _) => |bits| (bits as i64).to_string(),
        ("f32", None) => |bits| format!("{}", f32::from_bits(bits as u32)),
        ("f32", Some(_)) => |bits| format!("{:?}", f32::from_bits(bits as u32)),
        ("f64", None) => |bits| format!("{}", f64::from_bits(bits)),
        ("f64", Some(_)) => |bits| format!("{:?}", f64::from_bits(bits)),
        _ => return None,
    })
}

fn decode(words: &str) -> Option<String> {
    let mut parts = words.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}
