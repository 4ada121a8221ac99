//! Refuses opcodes that PTX does not have. The types of operands are not checked.

use std::collections::HashSet;

use ptx_parser::{Module, isa};

use super::report::Report;
use super::uses::instructions;

const HELP: &str = "look up its syntax in NVIDIA's manual, \"Parallel Thread Execution ISA\"";

pub fn check(module: &Module) -> Result<(), Report> {
    let mut seen = HashSet::new();
    let all = module.functions.iter().flat_map(instructions);
    for instruction in all.filter(|instruction| seen.insert(&instruction.opcode)) {
        let opcode = &instruction.opcode;
        let name = opcode.split('.').next().unwrap_or_default();
        let message = if !isa::is_instruction(name) {
            format!("PTX has no instruction `{name}`")
        } else if isa::is_malformed(opcode) {
            format!("PTX has no `{opcode}`: a modifier is missing, or one does not fit")
        } else {
            continue;
        };
        return Err(Report::new(message, Some(instruction.line), HELP));
    }
    Ok(())
}
