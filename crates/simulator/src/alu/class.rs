//! Sorts the instructions that only compute into the classes that observers know.

use sim_events::{Class, Operation, Type};

/// The class of an opcode that has a definition, whose result is of type `result`.
pub fn class(opcode: &str, result: Type) -> Class {
    let operation = match opcode.split('.').next().unwrap_or_default() {
        "mov" | "slct" | "cvta" => Operation::Move,
        "selp" => Operation::Select,
        "and" => Operation::And,
        "or" => Operation::Or,
        "add" | "addc" | "sub" | "subc" | "neg" | "abs" | "min" | "max" | "sad" | "vabsdiff4" => {
            Operation::Add
        }
        "mul" | "mul24" | "mad" | "mad24" | "madc" | "fma" | "dp2a" | "dp4a" => Operation::Multiply,
        "div" | "rem" => Operation::Divide,
        "rcp" | "sqrt" | "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh" => Operation::Function,
        "set" | "setp" | "testp" | "isspacep" => Operation::Compare,
        "cvt" => Operation::Convert,
        _ => Operation::Bits,
    };
    let ty = opcode.rsplit('.').find_map(Type::named);
    Class::Compute(operation, ty.unwrap_or(result))
}
