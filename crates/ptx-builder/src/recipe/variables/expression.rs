//! Reads a remark such as `[DW_OP_plus_uconst 1, DW_OP_stack_value] %15` as a formula.
//!
//! DWARF's operations have no width, and a register's upper bits may hold anything. So widths are
//! followed here, and whatever would depend on a guess is given up.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use ptx_parser::formula::{Formula, Operator, Term};
use ptx_parser::locals::Piece;

use super::dwarf::Locations;
use super::listing::{Body, register_bits};
use super::probes::SYMBOL_MARK;

/// For the remarks of one function.
pub struct Reader<'a> {
    /// The finished PTX's name for each of LLVM's numbers.
    registers: HashMap<&'a str, &'a str>,
    symbols: &'a [String],
    pub in_frames: &'a [(usize, String, u64)],
}

/// A value on DWARF's stack.
struct Value {
    terms: Vec<Term<String>>,
    /// How many of its bits count. A constant takes the width of what it meets.
    bits: Option<u32>,
}

impl<'a> Reader<'a> {
    pub fn new(
        twin: &'a Body,
        locations: &'a Locations,
        names: &HashMap<&str, &'a str>,
        symbols: &'a [String],
    ) -> Self {
        let mut numbers: HashMap<&str, BTreeSet<&str>> = HashMap::new();
        for &(name, place) in twin.lines.iter().flat_map(|line| &line.remarks) {
            if place != "undef" {
                numbers.entry(name).or_default().insert(place);
            }
        }
        let mut found: HashMap<&str, BTreeSet<&str>> = HashMap::new();
        for (&probe, places) in numbers.iter().filter(|(_, places)| places.len() == 1) {
            let used = Vec::from_iter(places.iter().flat_map(|place| registers_used(place)));
            let named = locations.registers.get(probe);
            if let Some(named) = named.filter(|named| named.len() == used.len()) {
                for (number, name) in used.into_iter().zip(named) {
                    found.entry(number).or_default().insert(name);
                }
            }
        }
        let registers = found.into_iter().filter_map(|(number, found)| {
            Some((
                number,
                *names.get(found.first().filter(|_| found.len() == 1)?)?,
            ))
        });
        Self {
            registers: registers.collect(),
            symbols,
            in_frames: &locations.in_frames,
        }
    }

    /// Which bytes of a variable of `size` a remark is about, and where they are if that is known.
    pub fn read(&self, remark: &str, size: u64) -> (Range<u64>, Option<Piece<String>>) {
        let (mut operations, operands) = split(remark);
        let fragment = operations.pop_if(|last| last[0] == "DW_OP_LLVM_fragment");
        let number = |index: usize| fragment.as_ref()?.get(index)?.parse::<u64>().ok();
        let (start, bits) = number(1).zip(number(2)).unwrap_or((0, 8 * size));
        let bytes = start / 8..(start + bits).div_ceil(8);
        let value = self.evaluate(&operations, &operands);
        let piece = value
            .filter(|_| start % 8 == 0 && bits <= 64)
            .and_then(|mut value| {
                match value.bits {
                    Some(1) if bits <= 8 => value.terms.push(Term::Unsigned(1)),
                    Some(known) if u64::from(known) < bits => return None,
                    // The optimiser has widened its operand, and not said how.
                    Some(known) if u64::from(known) > bits && value.shifts_down() => return None,
                    _ => {}
                }
                Some(Piece {
                    offset: bytes.start,
                    bytes: bytes.end - bytes.start,
                    is_in_memory: false,
                    formula: Formula(value.terms),
                })
            });
        (bytes, piece)
    }

    fn evaluate(&self, mut operations: &[Vec<&str>], operands: &[&str]) -> Option<Value> {
        let mut stack = Vec::new();
        if let [first, rest @ ..] = operations
            && first[0] == SYMBOL_MARK
        {
            let symbol = self.symbols.get(operands[0].parse::<usize>().ok()?)?;
            stack.push(Value::named(symbol, 64));
            operations = rest;
        } else if !operations.iter().any(|it| it[0] == "DW_OP_LLVM_arg") {
            stack.push(self.operand(operands[0])?);
        }
        // Without the last mark, the result is an address.
        let operations = match operations {
            [] => operations,
            [rest @ .., last] => (last[0] == "DW_OP_stack_value").then_some(rest)?,
        };
        for operation in operations {
            let value = match operation[..] {
                ["DW_OP_LLVM_arg", index] => {
                    self.operand(operands.get(index.parse::<usize>().ok()?)?)?
                }
                ["DW_OP_constu" | "DW_OP_consts", number] => Value::constant(number)?,
                ["DW_OP_plus_uconst", number] => stack
                    .pop()?
                    .combine("DW_OP_plus", Value::constant(number)?)?,
                ["DW_OP_LLVM_convert", bits, encoding] => {
                    const SIGNED: &str = "5";
                    let bits = bits.parse().ok().filter(|&it| it <= 64)?;
                    Value::convert(stack.pop()?, bits, encoding == SIGNED)?
                }
                ["DW_OP_not"] => stack.pop()?.combine("DW_OP_xor", Value::constant("-1")?)?,
                [name] => {
                    let right = stack.pop()?;
                    stack.pop()?.combine(name, right)?
                }
                _ => return None,
            };
            stack.push(value);
        }
        stack.pop().filter(|_| stack.is_empty())
    }

    fn operand(&self, text: &str) -> Option<Value> {
        match self.registers.get(text) {
            Some(name) => Some(Value::named(name, register_bits(name)?)),
            None => Value::constant(text),
        }
    }
}

/// A remark's operations, each as its words, and its operands.
fn split(remark: &str) -> (Vec<Vec<&str>>, Vec<&str>) {
    let bracketed = remark.strip_prefix('[').and_then(|it| it.split_once("] "));
    let (operations, operands) = bracketed.unwrap_or(("", remark));
    let operations = operations.split(", ").filter(|it| !it.is_empty());
    (
        operations.map(|it| it.split(' ').collect()).collect(),
        operands.split(", ").collect(),
    )
}

/// LLVM's numbers for the registers in a remark, in the order of their use.
fn registers_used(remark: &str) -> Vec<&str> {
    let (operations, operands) = split(remark);
    let operand = |words: &Vec<&str>| match words[..] {
        ["DW_OP_LLVM_arg", index] => operands.get(index.parse::<usize>().ok()?).copied(),
        _ => None,
    };
    let mut used = Vec::from_iter(operations.iter().filter_map(operand));
    if used.is_empty() {
        used = operands;
    }
    used.retain(|it| it.starts_with('%'));
    used
}

impl Value {
    fn named(name: &str, bits: u32) -> Self {
        Self {
            terms: vec![Term::Register(name.to_owned())],
            bits: Some(bits),
        }
    }

    fn constant(text: &str) -> Option<Self> {
        let number = text
            .parse()
            .ok()
            .or(text.parse().ok().map(|it: i64| it as u64))?;
        Some(Self {
            terms: vec![Term::Constant(number)],
            bits: None,
        })
    }

    fn extend(&mut self, bits: u32, is_signed: bool) {
        let extension = if is_signed {
            Term::Signed
        } else {
            Term::Unsigned
        };
        let is_needed = bits < 64 && self.terms.last() != Some(&extension(bits));
        self.terms.extend(is_needed.then(|| extension(bits)));
        self.bits = Some(bits);
    }

    fn convert(mut self, bits: u32, is_signed: bool) -> Option<Self> {
        match self.bits.filter(|&narrower| narrower < bits) {
            // A register of 16 bits may hold a byte.
            Some(16) if !matches!(self.terms.last()?, Term::Signed(_) | Term::Unsigned(_)) => {
                return None;
            }
            Some(narrower) => self.extend(narrower, is_signed),
            None => self.extend(bits, is_signed),
        }
        Some(Self {
            bits: Some(bits),
            ..self
        })
    }

    /// Whether its low bits depend on upper bits of its operands.
    fn shifts_down(&self) -> bool {
        let operators = ["shr", "sar", "rem"]
            .into_iter()
            .filter_map(Operator::named);
        operators
            .map(Term::Binary)
            .any(|it| self.terms.contains(&it))
    }

    fn combine(mut self, operation: &str, mut right: Self) -> Option<Self> {
        // The second says how the operands must be extended, if their upper bits matter.
        let (name, is_signed) = match operation.strip_prefix("DW_OP_")? {
            "plus" => ("add", None),
            "minus" => ("sub", None),
            name @ ("mul" | "and" | "or" | "xor") => (name, None),
            "shl" if right.bits.is_none() => ("shl", None),
            name @ ("shl" | "shr" | "eq" | "ne") => (name, Some(false)),
            "shra" => ("sar", Some(true)),
            "div" => ("div", Some(true)),
            "mod" => ("rem", Some(true)),
            _ => return None,
        };
        let bits = self.bits.or(right.bits);
        if right.bits.is_some_and(|theirs| Some(theirs) != bits) {
            return None;
        }
        if let Some(is_signed) = is_signed {
            // A register of 16 bits may hold a byte.
            let bits = bits.filter(|&it| it >= 32)?;
            self.extend(bits, is_signed);
            if !matches!(right.terms[..], [Term::Constant(0..=0x7fff_ffff)]) {
                right.extend(bits, is_signed);
            }
        }
        self.terms.append(&mut right.terms);
        self.terms.push(Term::Binary(Operator::named(name)?));
        Some(Self { bits, ..self })
    }
}
