//! Finds the variable that each address is computed from, where the address itself does not show it:
//! among local variables, which lie side by side, and among dynamic shared arrays, which overlap.
//!
//! Compilers put all of a function's local variables in one `.local` array, and take the address of each
//! as `add.u64 %rd1, %SP, OFFSET`. So a variable ends no later than the next such offset. An address
//! that has been through memory or a call belongs to no known variable.

use std::collections::BTreeSet;

use ptx_parser::{Instruction, Operand, Space, Statement};
use rustc_hash::FxHashMap;

/// The registers that hold the generic and the local address of that array.
const STACK_POINTERS: [&str; 2] = ["%SP", "%SPL"];
/// The register through which the kernel library passes a zero, for each dynamic array it gives out.
const NEW_ARRAY: &str = "%new_array";
/// A chain of assignments that runs against the order of the code takes a round for each link.
const MOST_ROUNDS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Source<'a> {
    /// It owes nothing to the address of a local variable.
    Number,
    /// A `.local` declaration, and the variable's offset if that holds several.
    Variable(&'a str, Option<i64>),
    /// Dynamic shared memory, as one of several arrays: each has a number.
    Dynamic(u32),
    Unknown,
}

#[derive(Default)]
pub struct Provenance<'a> {
    pub sources: FxHashMap<&'a str, Source<'a>>,
    /// The array that the stack pointers lead to, and where its variables begin.
    depot: Option<&'a str>,
    pub starts: BTreeSet<i64>,
}

impl<'a> Provenance<'a> {
    /// `dynamic` are the names that the module has for dynamic shared memory.
    pub fn of(body: &'a [Statement], dynamic: &[&'a str]) -> Self {
        let mut found = Self::default();
        if dynamic.len() > 1 {
            for (number, name) in (0..).zip(dynamic) {
                found.merge(name, Source::Dynamic(u32::MAX - number));
            }
        }
        let mut instructions = Vec::new();
        for statement in body {
            match statement {
                Statement::Declare(variable) if variable.space == Space::Local => {
                    let name = variable.name.as_str();
                    let source = if name.starts_with("__local_depot") {
                        found.depot = Some(name);
                        Source::Unknown
                    } else {
                        Source::Variable(name, None)
                    };
                    found.merge(name, source);
                }
                Statement::Declare(variable) if variable.name == NEW_ARRAY => {
                    found.merge(NEW_ARRAY, Source::Unknown);
                }
                Statement::Instruction(instruction) => instructions.push(instruction),
                _ => {}
            }
        }
        if found.sources.is_empty() {
            return found;
        }
        for _ in 0..MOST_ROUNDS {
            let assign = |changed, instruction| found.assign(instruction) | changed;
            if !instructions.iter().copied().fold(false, assign) {
                return found;
            }
        }
        Self::default()
    }

    /// True if it taught anything new.
    fn assign(&mut self, instruction: &'a Instruction) -> bool {
        let Some((result, inputs)) = instruction.operands.split_first() else {
            return false;
        };
        let name = instruction.opcode.split('.').next().unwrap_or_default();
        let source = match (name, inputs, self.depot) {
            ("add", [Operand::Name(base), Operand::Integer(offset)], Some(depot))
                if STACK_POINTERS.contains(&base.as_str()) =>
            {
                self.starts.insert(*offset);
                Source::Variable(depot, Some(*offset))
            }
            // Copies that the compiler makes of one call are one array.
            ("mov", [Operand::Name(from)], _) if from == NEW_ARRAY => {
                Source::Dynamic(instruction.source.map_or(instruction.line, |it| it.line))
            }
            _ => self.computed(name, inputs),
        };
        let results = match result {
            Operand::Vector(parts) | Operand::List(parts) => parts,
            single => std::slice::from_ref(single),
        };
        results.iter().fold(false, |changed, result| match result {
            Operand::Name(name) => self.merge(name, source) | changed,
            _ => changed,
        })
    }

    fn computed(&self, opcode: &str, inputs: &[Operand]) -> Source<'a> {
        let sources: Vec<_> = inputs.iter().map(|it| self.source_of(it)).collect();
        let mut pointers = sources.iter().filter(|&&source| source != Source::Number);
        match (opcode, &sources[..], pointers.next(), pointers.next()) {
            (_, _, None, _) => Source::Number,
            ("mov" | "cvt" | "cvta" | "add" | "or", _, Some(&only), None) => only,
            ("mad", &[Source::Number, Source::Number, base], ..) => base,
            ("selp", &[one, other, _], ..) if one == other => one,
            ("sub", &[base @ Source::Dynamic(_), Source::Number], ..) => base,
            // Taking away a register may leave a length, which can be added to another pointer.
            ("sub", &[base, _], ..) if matches!(inputs[1], Operand::Integer(_)) => base,
            _ => Source::Unknown,
        }
    }

    fn source_of(&self, operand: &Operand) -> Source<'a> {
        match operand {
            Operand::Name(name) | Operand::Offset(name, _) => {
                *self.sources.get(name.as_str()).unwrap_or(&Source::Number)
            }
            _ => Source::Number,
        }
    }

    fn merge(&mut self, name: &'a str, source: Source<'a>) -> bool {
        let merged = match self.sources.get(name) {
            Some(&known) if known != source => Source::Unknown,
            _ => source,
        };
        self.sources.insert(name, merged) != Some(merged)
    }
}
