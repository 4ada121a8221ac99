//! What NVIDIA's assembler refuses, although the simulator could give it a meaning.
//!
//! The rules for opcodes are in [`ptx_parser::isa`], and those for operands are here.
//! `fuzz-ptx assemble` holds them to the assembler itself.

pub mod operands;

use ptx_parser::{Instruction, Version, isa};

/// A module's `.target` and `.version`.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub target: u32,
    pub version: Version,
}

/// Each architecture, and the first version of PTX that has it.
const TARGETS: [(u32, [u32; 2]); 12] = [
    (50, [4, 0]),
    (52, [4, 1]),
    (53, [4, 2]),
    (60, [5, 0]),
    (70, [6, 0]),
    (72, [6, 1]),
    (75, [6, 3]),
    (80, [7, 0]),
    (86, [7, 1]),
    (87, [7, 4]),
    (89, [7, 8]),
    (90, [7, 8]),
];

impl Dialect {
    /// Why the header is refused, if it is.
    pub fn objection(self) -> Option<String> {
        let &(_, [major, minor]) = TARGETS.iter().rfind(|known| known.0 <= self.target)?;
        let (target, needed) = (self.target, Version { major, minor });
        (self.version < needed).then(|| format!("sm_{target} needs `.version {needed}` or later"))
    }

    /// Why an instruction is refused, if it is.
    pub fn objection_to(self, instruction: &Instruction) -> Option<String> {
        let text = &instruction.opcode;
        if !isa::is_listed_form(text) {
            let name = text.split('.').next().unwrap_or_default();
            return Some(format!(
                "PTX has no `{text:.100}`: `{name}` does not take these modifiers together"
            ));
        }
        let needs = isa::ages_of_opcode(text);
        let (target, version) = needs.fold((self.target, self.version), |most, age| {
            (most.0.max(age.target), most.1.max(age.version))
        });
        if target > self.target.max(TARGETS[0].0) {
            let own = self.target;
            Some(format!(
                "`{text}` needs `.target sm_{target}` or later, and this is for sm_{own}"
            ))
        } else if version > self.version {
            let own = self.version;
            Some(format!(
                "`{text}` needs `.version {version}` or later, and this is {own}"
            ))
        } else {
            operands::objection(instruction).map(str::to_owned)
        }
    }
}
