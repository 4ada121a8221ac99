//! What NVIDIA's assembler refuses, although the simulator could give it a meaning.
//!
//! The rules are the syntax and the "Target ISA notes" of each instruction in
//! [the PTX manual](https://docs.nvidia.com/cuda/parallel-thread-execution/#instructions).
//! `fuzz-ptx assemble` holds them to the assembler itself.

pub mod operands;
mod pattern;

use std::sync::LazyLock;

use ptx_parser::{Instruction, Version};

use self::pattern::Pattern;
use crate::alu::Opcode;

/// A module's `.target` and `.version`, or the oldest that have some instruction.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub target: u32,
    pub version: Version,
}

static FORMS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let mut rules = Vec::new();
    let mut names: Vec<(&str, String)> = Vec::new();
    let expand = |text: &str, names: &[(&str, String)]| {
        let newest_first = names.iter().rev();
        newest_first.fold(text.to_owned(), |text, (name, meaning)| {
            text.replace(name, meaning)
        })
    };
    for line in lines(include_str!("forms.txt")) {
        match line.split_once(" = ") {
            Some((name, meaning)) => names.push((name, expand(meaning, &names))),
            None => rules.push(Pattern::new(&expand(line, &names))),
        }
    }
    rules
});

static AGES: LazyLock<Vec<(Dialect, Pattern)>> = LazyLock::new(|| {
    let rule = |line: &str| {
        let (target, rest) = line.split_once(' ')?;
        let (version, pattern) = rest.split_once(' ')?;
        let (major, minor) = version.split_once('.')?;
        let oldest = Dialect {
            target: target.parse().ok()?,
            version: Version {
                major: major.parse().ok()?,
                minor: minor.parse().ok()?,
            },
        };
        Some((oldest, Pattern::new(pattern)))
    };
    let rules = lines(include_str!("ages.txt")).map(rule);
    rules
        .collect::<Option<_>>()
        .expect("the table is well formed")
});

fn lines(table: &str) -> impl Iterator<Item = &str> {
    let lines = table.lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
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
        let opcode = Opcode::new(text);
        if !FORMS.iter().any(|form| form.is_all_of(&opcode)) {
            return Some(format!(
                "PTX has no `{text:.100}`: `{}` does not take these modifiers together",
                opcode.name
            ));
        }
        let needs = AGES
            .iter()
            .filter(|(_, pattern)| pattern.is_part_of(&opcode));
        let (target, version) = needs.fold((self.target, self.version), |most, (oldest, _)| {
            (most.0.max(oldest.target), most.1.max(oldest.version))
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
