//! What NVIDIA's assembler refuses, although the simulator could give it a meaning.
//!
//! The rules for opcodes are in [`ptx_parser::isa`], and those for operands are here.
//! `fuzz-ptx assemble` holds them to the assembler itself.

pub mod operands;

use ptx_parser::{Instruction, Version, isa};
use rustc_hash::FxHashSet;

/// A module's `.target` and `.version`.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub target: u32,
    pub is_specific: bool,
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
    /// Why the header is refused on a card of this architecture, if it is.
    pub fn objection(self, architecture: u32) -> Option<String> {
        if self.is_specific && self.target != architecture {
            return Some(format!(
                "PTX for sm_{}a runs on no other architecture, and the card is sm_{architecture}",
                self.target
            ));
        }
        if self.is_specific && self.version.major < 8 {
            return Some(format!("sm_{}a needs `.version 8.0` or later", self.target));
        }
        let &(_, [major, minor]) = TARGETS.iter().rfind(|known| known.0 <= self.target)?;
        let (target, needed) = (self.target, Version { major, minor });
        (self.version < needed).then(|| format!("sm_{target} needs `.version {needed}` or later"))
    }

    /// Why an opcode is refused whatever its operands, if it is.
    fn objection_to_form(self, text: &str) -> Option<String> {
        let name = text.split('.').next().unwrap_or_default();
        if !isa::is_listed_form(text) {
            return Some(format!(
                "PTX has no `{text:.100}`: `{name}` does not take these modifiers together"
            ));
        }
        let is_ours = |only_on: &[u32]| self.is_specific && only_on.contains(&self.target);
        let needed = isa::ages_of_opcode(text)
            .find(|age| !age.only_on.is_empty() && !is_ours(&age.only_on))?;
        Some(format!("`{text}` needs `.target sm_{}a`", needed.target))
    }

    /// The same, or why this target or version is too old for it.
    fn objection_to_opcode(self, text: &str) -> Option<String> {
        if let Some(cause) = self.objection_to_form(text) {
            return Some(cause);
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
            None
        }
    }
}

/// The rules for one module's instructions.
pub struct Rules {
    pub dialect: Dialect,
    /// A module has few opcodes and repeats them often, and the tables are slow to search.
    accepted: FxHashSet<String>,
}

impl Rules {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            accepted: FxHashSet::default(),
        }
    }

    /// Why an opcode is refused whatever its operands, if it is.
    pub fn objection_to_form(&self, opcode: &str) -> Option<String> {
        let is_new = !self.accepted.contains(opcode);
        is_new.then(|| self.dialect.objection_to_form(opcode))?
    }

    /// Why an instruction is refused, if it is.
    pub fn objection_to(&mut self, instruction: &Instruction) -> Option<String> {
        let opcode = &instruction.opcode;
        if !self.accepted.contains(opcode) {
            if let Some(cause) = self.dialect.objection_to_opcode(opcode) {
                return Some(cause);
            }
            self.accepted.insert(opcode.clone());
        }
        operands::objection(instruction).map(str::to_owned)
    }
}
