//! Integer arithmetic on the halves or the bytes of a word: the `x2` types, and
//! [`vabsdiff4`](https://docs.nvidia.com/cuda/parallel-thread-execution/#simd-video-instructions).
//! These are what nvcc makes of CUDA's SIMD intrinsics.

use ptx_parser::Type::{B32, S8, S16, S32, U8, U16, U32};

use super::{Definition, Opcode, extend};

pub fn define(opcode: &mut Opcode<'_>) -> Option<Definition> {
    if opcode.name == "vabsdiff4" {
        return byte_distances(opcode);
    }
    let half = opcode.choose(&[("u16x2", U16), ("s16x2", S16)])?;
    let floor = if opcode.take("relu") { 0 } else { i64::MIN };
    let operation: fn(i64, i64) -> i64 = match opcode.name {
        "add" => i64::wrapping_add,
        "min" => i64::min,
        "max" => i64::max,
        _ => return None,
    };
    let one = move |a: u64, b: u64| {
        operation(extend(half, a) as i64, extend(half, b) as i64).max(floor) as u64 & 0xffff
    };
    Some(Definition::new(B32, &[B32; 2], move |[a, b, ..]| {
        one(a, b) | one(a >> 16, b >> 16) << 16
    }))
}

fn byte_distances(opcode: &mut Opcode<'_>) -> Option<Definition> {
    opcode.ty_among(&[U32, S32])?;
    let mut byte_type = || opcode.choose(&[("u32", U8), ("s32", S8)]);
    let (a_type, b_type) = (byte_type()?, byte_type()?);
    let sums = opcode.take("add");
    Some(Definition::new(B32, &[B32; 3], move |[a, b, c, _]| {
        let distance = |shift: u32| {
            (extend(a_type, a >> shift) as i64).abs_diff(extend(b_type, b >> shift) as i64)
        };
        let shifts = [0, 8, 16, 24].into_iter();
        if sums {
            c + shifts.map(distance).sum::<u64>()
        } else {
            shifts.map(|shift| (distance(shift) & 0xff) << shift).sum()
        }
    }))
}
