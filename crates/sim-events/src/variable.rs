//! A Rust variable at one instruction, and its value in one lane.

use std::sync::Arc;

use ptx_parser::locals::{Local, Piece};
use ptx_parser::signature::{Layout, Shape};

use crate::buffer::show_number;
use crate::instruction::Register;

pub const OPTIMISED_AWAY: &str = "optimised away";

/// An array shows no more elements.
const MOST_ELEMENTS: u64 = 16;

#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    /// Tells apart the variables of one routine.
    pub id: usize,
    pub local: Arc<Local>,
    /// Bytes that are in no piece are optimised away.
    pub pieces: Vec<Piece<Register>>,
}

/// What is known of one thread, just before an instruction.
pub trait LaneState {
    fn register(&self, register: Register) -> Option<u64>;

    /// Up to eight bytes at a generic address.
    fn memory(&self, _address: u64, _bytes: u32) -> Option<u64> {
        None
    }
}

impl Variable {
    /// Those that its value depends on.
    pub fn registers(&self) -> impl Iterator<Item = Register> {
        let pieces = self.pieces.iter();
        pieces.flat_map(|piece| piece.formula.registers().copied())
    }

    /// Up to sixteen of its bytes, if they are all known.
    pub fn bits(&self, offset: u64, bytes: u64, lane: &dyn LaneState) -> Option<u128> {
        let (mut bits, mut done) = (0, 0);
        while done < bytes.min(16) {
            let at = offset.checked_add(done)?;
            let holds = |piece: &&Piece<_>| at.wrapping_sub(piece.offset) < piece.bytes;
            let piece = self.pieces.iter().find(holds)?;
            let skipped = at - piece.offset;
            let count = (bytes - done).min(piece.bytes - skipped).min(8);
            let value = piece.formula.evaluate(|&it| lane.register(it))?;
            let word = match piece.is_in_memory {
                true => lane.memory(value.wrapping_add(skipped), count as u32)?,
                false => (skipped + count <= 8).then(|| value >> (8 * skipped))?,
            };
            bits |= u128::from(word & u64::MAX >> (64 - 8 * count)) << (8 * done);
            done += count;
        }
        Some(bits)
    }

    /// Such as `3`, `(1.5, true)` or `{x: 1.0, y: ?}`. `None` if no part of it is known.
    pub fn show(&self, lane: &dyn LaneState) -> Option<String> {
        self.show_part(&self.local.layout, 0, lane)
    }

    fn show_part(&self, layout: &Layout, offset: u64, lane: &dyn LaneState) -> Option<String> {
        let bits = || self.bits(offset, layout.size, lane);
        let list = |parts: Vec<(String, Option<String>)>| {
            parts.iter().find(|(_, value)| value.is_some())?;
            let texts = (parts.into_iter()).map(|(label, it)| label + it.as_deref().unwrap_or("?"));
            Some(Vec::from_iter(texts).join(", "))
        };
        match &layout.shape {
            Shape::Number(number) => Some(show_number(bits()?, number.size as u32, number.name)),
            Shape::Enum(tag, variants) => {
                let (bits, mask) = (bits()?, u128::MAX >> (128 - 8 * tag.size));
                let variant = variants.iter().find(|it| it.1 as u128 & mask == bits)?;
                Some(variant.0.clone())
            }
            Shape::Pointer { .. } => Some(format!("{:#x}", bits()?)),
            Shape::Array(element, length) => {
                let part = |index| self.show_part(element, offset + index * element.size, lane);
                let shown = (0..MOST_ELEMENTS.min(*length)).map(|it| (String::new(), part(it)));
                let rest = if *length > MOST_ELEMENTS { ", .." } else { "" };
                Some(format!("[{}{rest}]", list(shown.collect())?))
            }
            Shape::Struct(fields) => {
                let is_tuple = fields.iter().all(|it| it.name.parse::<u32>().is_ok());
                let parts = fields.iter().map(|field| {
                    let label = (!is_tuple).then(|| format!("{}: ", field.name));
                    let value = self.show_part(&field.layout, offset + field.offset, lane);
                    (label.unwrap_or_default(), value)
                });
                let parts = list(parts.collect())?;
                Some(match is_tuple {
                    true => format!("({parts})"),
                    false => format!("{{{parts}}}"),
                })
            }
            Shape::Opaque => None,
        }
    }
}
