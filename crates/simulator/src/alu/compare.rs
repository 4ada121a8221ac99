//! [Comparison and selection](https://docs.nvidia.com/cuda/parallel-thread-execution/#comparison-and-selection-instructions).

use std::cmp::Ordering;

use ptx_parser::Type::{self, F32, Pred, S32};

use super::numbers::number;
use super::{Definition, Flag, Format, Opcode};

pub fn define(opcode: &mut Opcode<'_>) -> Option<Definition> {
    let first = opcode.ty()?;
    match opcode.name {
        "selp" => Some(Definition::new(
            first,
            &[first, first, Pred],
            |[a, b, choice, _]| if choice != 0 { a } else { b },
        )),
        "slct" => {
            let ty = opcode.ty_among(&[S32, F32])?;
            let flushes = opcode.take("ftz");
            Some(Definition::new(
                first,
                &[first, first, ty],
                move |[a, b, c, _]| {
                    if order(ty, flushes, c, 0).is_some_and(Ordering::is_ge) {
                        a
                    } else {
                        b
                    }
                },
            ))
        }
        "setp" => {
            let test = Test::take(opcode, first)?;
            Some(Definition::flagged(
                Pred,
                &test.inputs(),
                Flag::Predicate,
                move |[a, b, c, _]| {
                    let [low, high] = test.apply(a, b, c);
                    (low.into(), high)
                },
            ))
        }
        "set" => {
            let compared = opcode.ty()?;
            let test = Test::take(opcode, compared)?;
            let truth = Format::of(first).map_or(u64::MAX, |format| format.nearest(1.0));
            Some(Definition::new(
                first,
                &test.inputs(),
                move |[a, b, c, _]| {
                    let [low, high] = test
                        .apply(a, b, c)
                        .map(|holds| if holds { truth } else { 0 });
                    if test.is_packed() {
                        low & 0xffff | high << 16
                    } else {
                        low
                    }
                },
            ))
        }
        _ => None,
    }
}

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

/// Each comparison, as the outcomes that satisfy it.
const COMPARISONS: [(&str, u8); 18] = [
    ("eq", EQUAL),
    ("ne", LESS | GREATER),
    ("lt", LESS),
    ("le", LESS | EQUAL),
    ("gt", GREATER),
    ("ge", GREATER | EQUAL),
    ("lo", LESS),
    ("ls", LESS | EQUAL),
    ("hi", GREATER),
    ("hs", GREATER | EQUAL),
    ("equ", UNORDERED | EQUAL),
    ("neu", UNORDERED | LESS | GREATER),
    ("ltu", UNORDERED | LESS),
    ("leu", UNORDERED | LESS | EQUAL),
    ("gtu", UNORDERED | GREATER),
    ("geu", UNORDERED | GREATER | EQUAL),
    ("num", LESS | EQUAL | GREATER),
    ("nan", UNORDERED),
];

type Combine = fn(bool, bool) -> bool;

#[derive(Clone, Copy)]
struct Test {
    ty: Type,
    accepted: u8,
    flushes: bool,
    /// How a third, predicate operand joins the outcome.
    combine: Option<Combine>,
}

impl Test {
    fn take(opcode: &mut Opcode<'_>, ty: Type) -> Option<Self> {
        Some(Self {
            ty,
            accepted: opcode.choose(&COMPARISONS)?,
            flushes: opcode.take("ftz"),
            combine: opcode.choose::<Combine>(&[
                ("and", |a, b| a & b),
                ("or", |a, b| a | b),
                ("xor", |a, b| a ^ b),
            ]),
        })
    }

    fn inputs(self) -> Vec<Type> {
        [self.ty, self.ty]
            .into_iter()
            .chain(self.combine.map(|_| Pred))
            .collect()
    }

    fn is_packed(self) -> bool {
        matches!(self.ty, Type::F16x2 | Type::Bf16x2)
    }

    /// The outcome and its complement; for packed types, the outcomes of the two halves.
    fn apply(self, a: u64, b: u64, predicate: u64) -> [bool; 2] {
        let holds = |a: u64, b: u64| {
            let outcome = match order(self.ty, self.flushes, a, b) {
                Some(Ordering::Less) => LESS,
                Some(Ordering::Equal) => EQUAL,
                Some(Ordering::Greater) => GREATER,
                None => UNORDERED,
            };
            self.accepted & outcome != 0
        };
        let first = holds(a, b);
        let second = if self.is_packed() {
            holds(a >> 16, b >> 16)
        } else {
            !first
        };
        [first, second].map(|outcome| {
            self.combine
                .map_or(outcome, |combine| combine(outcome, predicate != 0))
        })
    }
}

fn order(ty: Type, flushes: bool, a: u64, b: u64) -> Option<Ordering> {
    let Some(format) = Format::of(ty) else {
        return Some(number(ty, a).cmp(&number(ty, b)));
    };
    let value = |bits: u64| format.value(if flushes { format.flush(bits) } else { bits });
    value(a).partial_cmp(&value(b))
}
