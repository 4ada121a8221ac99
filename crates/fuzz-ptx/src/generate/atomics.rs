//! Atomics whose outcome does not depend on the order of the threads.

use ptx_parser::Type;

use super::builder::{Builder, types_in};
use crate::agreement::Agreement;

/// Any order of these leaves the same value.
const COMMUTATIVE: [&str; 3] = [
    "add.{u32,s32,u64}",
    "{min,max}.{u32,s32,u64,s64}",
    "{and,or,xor}.{b32,b64}",
];

const OTHERS: [&str; 5] = [
    "{inc,dec}.u32",
    "add.{f32,f64}",
    "add.noftz.{f16,f16x2,bf16,bf16x2}",
    "exch.{b32,b64}",
    "cas.{b16,b32,b64}",
];

impl Builder {
    /// One thread's atomic on a word of its own, whose bits are put back afterwards: a float sum
    /// may leave any NaN there.
    pub fn private_atomic(&mut self) {
        let pattern = self.pick(&[&COMMUTATIVE[..], &OTHERS].concat());
        let operation = self.expand(pattern);
        let ty = types_in(&operation)[0];
        let (space, base) = self.area(&["shared", "global"]);
        let place = self.place(&base, ty.bytes());
        let (before, mut operands) = (self.fresh(ty), self.fresh(ty));
        if operation.starts_with("cas") {
            operands = format!("{operands}, {}", self.operand(ty));
        }
        let returns = self.rng.bool() || matches!(&operation[..3], "cas" | "exc");
        let atomic = self.atomic(returns, &space, &operation);
        let old = match returns {
            true => self.output(ty, Agreement::of_arithmetic(ty)) + ", ",
            false => String::new(),
        };
        let after = self.output(ty, Agreement::of_arithmetic(ty));
        let bits = ty.bits();
        self.step(format!(
            "st{space}.b{bits} {place}, {before};\n\
             {atomic} {old}{place}, {operands};\n\
             ld{space}.b{bits} {after}, {place};\n\
             st{space}.b{bits} {place}, {before};"
        ));
    }

    /// The whole block updates a few words, and reads them after a barrier.
    pub fn contended_atomic(&mut self) {
        let pattern = self.pick(&COMMUTATIVE);
        let operation = self.expand(pattern);
        let ty = types_in(&operation)[0];
        let space = self.pick(&["shared", "global"]);
        let base = format!("%block_{space}");
        let (first, start) = (self.register(Type::Pred), self.operand(Type::B64));
        self.line(format!("setp.eq.u32 {first}, %thread, 0;"));
        for offset in [0, 16] {
            self.line(format!(
                "@{first} st.{space}.v2.b64 [{base}+{offset}], {{{start}, {start}}};"
            ));
        }
        let (place, operand) = (self.place(&base, ty.bytes()), self.operand(ty));
        let (guard, returns) = (self.guard(), self.rng.bool());
        let atomic = self.atomic(returns, &format!(".{space}"), &operation);
        let old = match returns {
            true => self.register(ty) + ", ",
            false => String::new(),
        };
        let (after, name) = (self.exact_output(ty), ty.name());
        self.step(format!(
            "bar.sync 0;\n\
             {guard}{atomic} {old}{place}, {operand};\n\
             bar.sync 0;\n\
             ld.{space}.{name} {after}, {place};\n\
             bar.sync 0;"
        ));
    }

    fn atomic(&mut self, returns: bool, space: &str, operation: &str) -> String {
        let name = self.expand(match returns {
            true => "atom{,.relaxed,.acquire,.release,.acq_rel}{,.cta,.gpu,.sys}",
            false => "red{,.relaxed,.release}{,.cta,.gpu,.sys}",
        });
        format!("{name}{space}.{operation}")
    }
}
