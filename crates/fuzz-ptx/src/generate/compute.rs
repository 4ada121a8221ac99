//! Instructions from registers to registers. Most come from the table in `forms.txt`.

use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::LazyLock;

use ptx_parser::Type::{self, B16, B32, B64, F32, F64, Pred};

use super::builder::{Builder, types_in};
use super::edges;
use crate::agreement::Agreement;

static FORMS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let lines = include_str!("forms.txt").lines();
    lines
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect()
});

impl Builder {
    pub fn compute(&mut self) {
        let form = self.pick(&FORMS);
        let (form, bound) = form.split_once(" ~ ").unwrap_or((form, ""));
        let words: Vec<&str> = form.split(' ').collect();
        let opcode = self.expand(words[0]);
        let (result, kinds) = (words[1], &words[2..]);

        // With every operand a literal, the assembler would compute the result, and not the GPU.
        let is_packed = opcode.starts_with('v') || opcode.contains("x2");
        let literal = (kinds.len() > 1 && !is_packed)
            .then(|| self.rng.u32(..4 * kinds.len() as u32) as usize)
            // ptxas 13.0 takes the literal `i32::MIN` for a negative zero there.
            .filter(|&index| !(opcode.starts_with("slct") && index == 2));
        let operands: Vec<String> = (0..kinds.len())
            .map(|index| self.source(&opcode, kinds[index], literal == Some(index)))
            .collect();
        // ptxas 13.0 drops the guard of a `testp`, and half obeys that of a `set` to a 16-bit float.
        let sets_half = opcode.starts_with("set.") && opcode.contains("f16.");
        let guard = match opcode.starts_with("testp") || sets_half {
            true => String::new(),
            false => self.guard(),
        };
        let result = self.destination(&opcode, result, bound);
        let operands = operands.join(", ");
        self.step(format!("{guard}{opcode} {result}, {operands};"));
    }

    /// Now and then, a predicate for an instruction.
    pub fn guard(&mut self) -> String {
        if !self.one_in(8) {
            return String::new();
        }
        format!("@{} ", self.condition())
    }

    /// A predicate, perhaps negated.
    pub fn condition(&mut self) -> String {
        self.expand("{,!}") + &self.operand(Pred)
    }

    fn source(&mut self, opcode: &str, kind: &str, prefers_literal: bool) -> String {
        if let Some(range) = range_in(kind) {
            if kind.starts_with('=') || prefers_literal {
                return self.rng.i64(range).to_string();
            }
            return self.input(B32, |rng, _| rng.i64(range.clone()) as u64);
        }
        if let Some(exponent) = kind.strip_prefix("2^") {
            let ty = *types_in(opcode).last().expect("a type");
            let exponent = exponent.parse().expect("an exponent");
            return self.input(ty, |rng, _| edges::beside_power(rng, ty, exponent));
        }
        match kind {
            "any" => return self.operand(B32),
            "!pred" => return self.condition(),
            "angle" => {
                return self.input(F32, |rng, _| {
                    let angle = (2.0 * rng.f32() - 1.0) * TAU;
                    angle.to_bits().into()
                });
            }
            _ => {}
        }
        let ty = type_of(opcode, kind);
        let mask = u64::MAX >> (64 - ty.bits());
        let draw = |rng: &mut _| match edges::value(rng, ty) & mask {
            value if kind == "divisor" && (value == 0 || value == mask) => 3,
            value => value,
        };
        match (ty, kind) {
            (F32, _) if prefers_literal => format!("0f{:08X}", draw(&mut self.rng)),
            (F64, _) if prefers_literal => format!("0d{:016X}", draw(&mut self.rng)),
            _ if prefers_literal && !ty.is_float() && ty != Pred => {
                format!("{:#x}", draw(&mut self.rng))
            }
            (_, "divisor") => self.input(ty, |rng, _| draw(rng)),
            (_, "bits") => self.operand(ty),
            _ => match self.widened_for(opcode, ty) {
                wider if wider != ty => self.fresh(wider),
                _ => self.number(ty),
            },
        }
    }

    fn destination(&mut self, opcode: &str, kind: &str, bound: &str) -> String {
        if kind == "pair" {
            return format!("{}|{}", self.exact_output(Pred), self.exact_output(Pred));
        }
        let ty = self.widened_for(opcode, type_of(opcode, kind));
        let power = |exponent: &str| exponent.parse::<f64>().expect("a bound").exp2();
        let agreement = match bound.split_once(' ') {
            Some((relative, absolute)) => Agreement::Within {
                relative: power(relative),
                absolute: power(absolute),
            },
            None if kind == "bits" => Agreement::Exact,
            None => Agreement::of_arithmetic(ty),
        };
        self.output(ty, agreement)
    }

    /// `cvt`, `ld` and `st` can keep an integer in a register that is wider than its type.
    ///
    /// Such a source is always freshly loaded: ptxas 13.0 cuts it wrongly if it last held a float.
    pub fn widened_for(&mut self, opcode: &str, ty: Type) -> Type {
        let allows = matches!(opcode.split('.').next(), Some("cvt" | "ld" | "st"));
        let wider = self.pick(&[ty, ty, B32, B64]);
        if allows && !opcode.contains("bf16") && !ty.is_float() && wider.bits() > ty.bits() {
            wider
        } else {
            ty
        }
    }

    pub fn carry_chain(&mut self) {
        let ty = types_in(&self.expand("{u32,s32,u64,s64}"))[0];
        let family = self.pick(&["{add,mad.lo,mad.hi}", "sub", "{add,sub,mad.lo}"]);
        let length = self.rng.u32(2..5);
        let mut links = Vec::new();
        for link in 1..=length {
            let mut opcode = self.expand(family);
            let count = if opcode.starts_with("mad") { 3 } else { 2 };
            if link > 1 {
                opcode.insert(3, 'c');
            }
            if link == 1 || link < length && !self.one_in(5) {
                opcode += ".cc";
            }
            let operands: Vec<_> = (0..count).map(|_| self.operand(ty)).collect();
            links.push((opcode, operands.join(", ")));
        }
        let mut chain = Vec::new();
        for (opcode, operands) in links {
            let result = self.exact_output(ty);
            chain.push(format!("{opcode}.{} {result}, {operands};", ty.name()));
        }
        self.step(chain.join("\n"));
    }

    pub fn pack_or_unpack(&mut self) {
        let (whole, part) = self.pick(&[(B32, B16), (B64, B16), (B64, B32)]);
        let (count, name) = (whole.bits() / part.bits(), whole.name());
        if self.rng.bool() {
            let parts: Vec<_> = (0..count).map(|_| self.operand(part)).collect();
            let result = self.exact_output(whole);
            self.step(format!("mov.{name} {result}, {{{}}};", parts.join(", ")));
        } else {
            let source = self.operand(whole);
            let parts: Vec<_> = (0..count).map(|_| self.exact_output(part)).collect();
            self.step(format!("mov.{name} {{{}}}, {source};", parts.join(", ")));
        }
    }

    pub fn special_register(&mut self) {
        let lane = "%{laneid,lanemask_eq,lanemask_lt,lanemask_le,lanemask_gt,lanemask_ge}";
        let pattern = self.pick(&[lane, "%{tid,ntid,ctaid,nctaid}.{x,y,z}"]);
        let (name, result) = (self.expand(pattern), self.exact_output(B32));
        self.step(format!("mov.u32 {result}, {name};"));
    }
}

fn range_in(kind: &str) -> Option<Range<i64>> {
    let (start, end) = kind.trim_start_matches('=').split_once("..")?;
    Some(start.parse().ok()?..end.parse().ok()?)
}

fn type_of(opcode: &str, kind: &str) -> Type {
    let types = types_in(opcode);
    match kind {
        "T" | "bits" | "divisor" => types[0],
        "S" => types[1],
        "W" if types[0].bits() == 16 => B32,
        "W" => B64,
        _ => Type::named(kind).expect("a kind of operand"),
    }
}
