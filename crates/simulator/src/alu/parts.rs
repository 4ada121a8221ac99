//! Steps that the loader adds to an instruction: cutting and joining registers, and lanes' addresses.
//!
//! They run for every lane, so they are defined here, in the package that is optimised.

use ptx_parser::Type;
use sim_events::PerLane;

use super::definition::Definition;

/// The `part` that begins at `first_bit` of a `whole`.
pub fn cut(part: Type, whole: Type, first_bit: u32) -> Definition {
    Definition::new(part, &[whole], move |[a, ..]| a >> first_bit)
}

/// Sets its inputs `bits` apart, with the first one lowest.
pub fn join(whole: Type, parts: &[Type], bits: u32) -> Definition {
    Definition::new(whole, parts, move |parts| {
        (parts.iter().rev()).fold(0, |joined: u64, part| joined.unbounded_shl(bits) | part)
    })
}

/// From a base and a lane's number, the address of that lane's word.
pub fn word_address() -> Definition {
    Definition::new(Type::U64, &[Type::U64, Type::U32], |[base, lane, ..]| {
        base.wrapping_add(4 * lane)
    })
}

/// From a base, a stride and a lane's number, the address of that lane's element. Its place is so many
/// strides, and so many elements more.
pub fn element_address(places: PerLane<(usize, usize)>, element_bits: usize) -> Definition {
    let types = [Type::U64, Type::U32, Type::U32];
    Definition::new(Type::U64, &types, move |[base, stride, lane, _]| {
        let (strides, more) = places[lane as usize];
        let skipped = strides as u64 * stride + more as u64;
        base.wrapping_add(skipped * element_bits as u64 / 8)
    })
}
