//! [Logic and shifts](https://docs.nvidia.com/cuda/parallel-thread-execution/#logic-and-shift-instructions),
//! bit fields, and [`prmt`](https://docs.nvidia.com/cuda/parallel-thread-execution/#data-movement-and-conversion-instructions-prmt).

use ptx_parser::Type::{self, B32, S32, U32};

use super::numbers::number;
use super::{Definition, Opcode};

pub fn define(opcode: &mut Opcode<'_>) -> Option<Definition> {
    let ty = opcode.ty()?;
    if opcode.name == "mov" {
        return Some(Definition::new(ty, &[ty], |[a, ..]| a));
    }
    if ty.is_float() {
        return None;
    }
    let width = u64::from(ty.bits());
    // Of a field's start and length, the 32-bit forms read only the low byte.
    let field_mask = if width == 32 { 0xff } else { u64::MAX };
    Some(match opcode.name {
        "and" => Definition::new(ty, &[ty; 2], |[a, b, ..]| a & b),
        "or" => Definition::new(ty, &[ty; 2], |[a, b, ..]| a | b),
        "xor" => Definition::new(ty, &[ty; 2], |[a, b, ..]| a ^ b),
        "not" => Definition::new(ty, &[ty], |[a, ..]| !a),
        "cnot" => Definition::new(ty, &[ty], |[a, ..]| (a == 0).into()),
        "lop3" if ty == B32 => {
            Definition::new(ty, &[ty; 4], |[a, b, c, table]| look_up([a, b, c], table))
        }
        "shl" => Definition::new(ty, &[ty, U32], |[a, count, ..]| {
            a.unbounded_shl(count as u32)
        }),
        "shr" => Definition::new(ty, &[ty, U32], move |[a, count, ..]| {
            (number(ty, a) >> count.min(64)) as u64
        }),
        "shf" if ty == B32 => {
            let is_left = opcode.choose(&[("l", true), ("r", false)])?;
            let limit = bit_count(opcode)?;
            Definition::new(ty, &[ty, ty, U32], move |[low, high, count, _]| {
                let both = high << 32 | low;
                if is_left {
                    both << limit(count) >> 32
                } else {
                    both >> limit(count)
                }
            })
        }
        "popc" => Definition::new(U32, &[ty], |[a, ..]| a.count_ones().into()),
        "clz" => Definition::new(U32, &[ty], move |[a, ..]| {
            u64::from(a.leading_zeros()).saturating_sub(64 - width)
        }),
        "brev" => Definition::new(ty, &[ty], move |[a, ..]| a.reverse_bits() >> (64 - width)),
        "bfind" => {
            let as_shift = opcode.take("shiftamt");
            Definition::new(U32, &[ty], move |[a, ..]| {
                let significant = if number(ty, a) < 0 { !a } else { a };
                significant
                    .checked_ilog2()
                    .map(u64::from)
                    .map_or(u64::MAX, |bit| {
                        if as_shift {
                            (width - 1).wrapping_sub(bit)
                        } else {
                            bit
                        }
                    })
            })
        }
        "fns" if ty == B32 => Definition::new(ty, &[ty, U32, S32], |[mask, base, nth, _]| {
            nth_set_bit(mask, base, nth as i64)
        }),
        "bfe" => Definition::new(ty, &[ty, U32, U32], move |[a, start, length, _]| {
            extract(ty, a, start & field_mask, length & field_mask)
        }),
        "bfi" => Definition::new(
            ty,
            &[ty, ty, U32, U32],
            move |[field, into, start, length]| {
                let start = (start & field_mask) as u32;
                let place = ones(length & field_mask).unbounded_shl(start);
                into & !place | field.unbounded_shl(start) & place
            },
        ),
        "szext" if width == 32 => {
            let limit = bit_count(opcode)?;
            Definition::new(ty, &[ty, U32], move |[a, length, ..]| {
                extract(ty, a, 0, limit(length))
            })
        }
        "bmsk" if ty == B32 => {
            let limit = bit_count(opcode)?;
            Definition::new(ty, &[U32; 2], move |[start, length, ..]| {
                ones(limit(length)) << limit(start)
            })
        }
        "prmt" if ty == B32 => {
            let patterns = opcode.choose(&PERMUTATIONS);
            Definition::new(ty, &[ty; 3], move |[a, b, selector, _]| {
                permute(
                    b << 32 | a,
                    patterns.map_or(selector, |patterns| patterns[selector as usize % 4]),
                )
            })
        }
        _ => return None,
    })
}

/// How `.clamp` and `.wrap` bring a count of bits into range.
fn bit_count(opcode: &mut Opcode<'_>) -> Option<fn(u64) -> u64> {
    opcode.choose::<fn(u64) -> u64>(&[
        ("clamp", |count| count.min(32)),
        ("wrap", |count| count % 32),
    ])
}

fn ones(count: u64) -> u64 {
    !u64::MAX.unbounded_shl(count as u32)
}

fn look_up([a, b, c]: [u64; 3], table: u64) -> u64 {
    let pick = |value: u64, wanted: u64| if wanted != 0 { value } else { !value };
    (0..8)
        .filter(|row| table >> row & 1 != 0)
        .fold(0, |result, row| {
            result | pick(a, row & 4) & pick(b, row & 2) & pick(c, row & 1)
        })
}

fn extract(ty: Type, value: u64, start: u64, length: u64) -> u64 {
    let shifted = (number(ty, value) >> start.min(64)) as u64;
    let is_negative = ty.is_signed() && length > 0 && shifted >> (length - 1).min(63) & 1 != 0;
    if is_negative {
        shifted | !ones(length)
    } else {
        shifted & ones(length)
    }
}

fn nth_set_bit(mask: u64, base: u64, nth: i64) -> u64 {
    let mut set = (0..32).filter(|bit| mask >> bit & 1 != 0);
    let found = match nth {
        0 => set.find(|&bit| bit == base),
        1.. => set.filter(|&bit| bit >= base).nth(nth as usize - 1),
        _ => set
            .rev()
            .filter(|&bit| bit <= base)
            .nth(nth.unsigned_abs() as usize - 1),
    };
    found.unwrap_or(u64::MAX)
}

/// Each named mode of `prmt`, as the four plain selectors that it chooses among.
const PERMUTATIONS: [(&str, [u64; 4]); 6] = [
    ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
    ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
    ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
    ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
    ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
    ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
];

/// Each nibble of the selector picks a byte; its top bit asks for that byte's sign instead.
fn permute(bytes: u64, selector: u64) -> u64 {
    let pick = |index: usize| {
        let nibble = selector >> (4 * index);
        let byte = (bytes >> (8 * (nibble & 7))) as u8;
        if nibble & 8 != 0 {
            (byte as i8 >> 7) as u8
        } else {
            byte
        }
    };
    u32::from_le_bytes(std::array::from_fn(pick)).into()
}
