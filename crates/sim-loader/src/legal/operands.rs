//! Which [operands](https://docs.nvidia.com/cuda/parallel-thread-execution/#instruction-operands)
//! an instruction may have.

use ptx_parser::{Class, Instruction, Operand, Space, Type};
use simulator::alu::Opcode;
use simulator::memory::address::space_named;

/// Whether a register declared as `own` can stand where `opcode` has a `wanted`.
pub fn register_fits(opcode: &str, own: Type, wanted: Type) -> bool {
    let moves_data = matches!(name(opcode), "ld" | "ldu" | "st" | "cvt");
    let narrows_with_ftz = opcode.contains(".ftz") && opcode.ends_with(".f32.f64");
    let may_be_wider = moves_data && !opcode.contains("bf16") && !narrows_with_ftz;
    let has_size = own.bits() == wanted.bits() || may_be_wider && own.bits() > wanted.bits();
    has_size
        && match (own.class(), wanted.class()) {
            (Class::Predicate, _) | (_, Class::Predicate) => own == wanted,
            (Class::Bits, _) => true,
            (_, Class::Bits) if opcode.contains("u16x2") || opcode.contains("s16x2") => false,
            (class, Class::Bits) => class != Class::Float || !is_integer_only(opcode),
            (Class::Float, _) | (_, Class::Float) => own == wanted,
            _ => true,
        }
}

/// PTX converts no literal between integer and float, and has none for 16-bit floats or packed types.
pub fn literal_fits(opcode: &str, literal: &Operand, wanted: Type) -> bool {
    match literal {
        _ if opcode.ends_with("16x2") || name(opcode) == "vabsdiff4" => false,
        Operand::Integer(_) => !wanted.is_float(),
        _ => {
            matches!(wanted, Type::F32 | Type::F64 | Type::B32 | Type::B64)
                && !is_integer_only(opcode)
        }
    }
}

/// These take no floats, although their operands are only bits.
fn is_integer_only(opcode: &str) -> bool {
    matches!(name(opcode), "redux" | "vabsdiff4")
}

/// Whether the name of a variable in `space` can stand for its address.
pub fn variable_fits(opcode: &str, space: Space, wanted: Type) -> bool {
    let mut opcode = Opcode::new(opcode);
    match opcode.name {
        "mov" | "mapa" | "getctarank" => !wanted.is_float(),
        "cvta" => {
            // A device function's parameters are in local memory too.
            let named = opcode.take_with(space_named);
            !opcode.take("to")
                && (named == Some(space) || named == Some(Space::Param) && space == Space::Local)
        }
        _ => false,
    }
}

pub fn special_register_fits(opcode: &str, register: &str, wanted: Type) -> bool {
    let bits = match register {
        "%clock64" | "%globaltimer" => 64,
        "%is_explicit_cluster" => 1,
        _ => 32,
    };
    // `%tid.x` and its like once had 16 bits.
    let is_legacy = register.contains('.') && wanted.bits() == 16;
    let mut opcode = Opcode::new(opcode);
    let has_floats = std::iter::from_fn(|| opcode.ty()).any(Type::is_float);
    match opcode.name {
        "mov" => !has_floats && (wanted.bits() == bits || is_legacy),
        "cvt" => !has_floats && wanted.bits() <= bits,
        _ => false,
    }
}

/// Why an instruction is refused, where no declaration is needed to tell.
pub fn objection(instruction: &Instruction) -> Option<&'static str> {
    let (opcode, operands) = (&instruction.opcode, instruction.operands.as_slice());
    let has = |modifier: &str| Opcode::new(opcode).take(modifier);
    let drops_result = match operands.first() {
        Some(Operand::Pair(first, _)) => is_sink(first),
        first => first.is_some_and(is_sink),
    };
    let may_drop_result = match name(opcode) {
        "atom" => !opcode.contains("bf16"),
        "match" => has("all"),
        "mbarrier" => has("arrive") || has("arrive_drop"),
        name => matches!(name, "setp" | "elect"),
    };
    if drops_result && !may_drop_result {
        return Some("this result cannot be dropped with `_`");
    }
    let first = opcode.split('.').nth(1);
    Some(match (name(opcode), operands) {
        ("cvta", _) if has("to") && first != Some("to") => "`.to` must come first",
        ("mad" | "madc", _) if first == Some("cc") && (has("hi") || name(opcode) == "madc") => {
            "`.lo` or `.hi` must come first"
        }
        ("bar" | "barrier", _) if has("cta") && first != Some("cta") => "`.cta` must come first",
        ("setp", [Operand::Pair(..), ..]) if has("f16") || has("bf16") => {
            "this gives only one predicate"
        }
        ("membar" | "fence", [_, ..]) if !has("tensormap::generic") => "a fence takes no operands",
        ("bar" | "barrier", _) if !has("warp") && !has("cluster") => {
            let numbers = match operands {
                [_, numbers @ .., _] if has("red") => numbers,
                numbers => numbers,
            };
            match numbers {
                [id, ..] if is_outside(id, 15) => "barriers are numbered from 0 to 15",
                [_, Operand::Integer(threads)] if threads % 32 != 0 => {
                    "a barrier's count of threads must be a multiple of 32"
                }
                [_] if has("arrive") => "`arrive` needs a count of threads",
                _ => return None,
            }
        }
        ("bfe" | "bfi", [.., start, length])
            if is_outside(start, 255) || is_outside(length, 255) =>
        {
            "a field's start and length must be from 0 to 255"
        }
        ("lop3", [.., table]) if !matches!(table, Operand::Integer(0..256)) => {
            "the table of `lop3` must be a literal from 0 to 255"
        }
        ("cp", [_, _, Operand::Integer(4 | 8), ..]) if has("cg") => "`.cg` copies only 16 bytes",
        ("cp", [_, _, Operand::Integer(bytes), read])
            if !has("bulk") && !has("L2::cache_hint") && is_outside(read, *bytes) =>
        {
            "a copy cannot read more bytes than it writes"
        }
        _ => return None,
    })
}

fn is_sink(operand: &Operand) -> bool {
    matches!(operand, Operand::Name(name) if name == "_")
}

fn is_outside(operand: &Operand, highest: i64) -> bool {
    matches!(operand, Operand::Integer(value) if !(0..=highest).contains(value))
}

fn name(opcode: &str) -> &str {
    opcode.split('.').next().unwrap_or_default()
}
