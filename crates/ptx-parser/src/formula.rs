//! How a value that no register holds is computed from those that do: `%r5 1 add u32`.
//!
//! Terms are in postfix order, and work on 64 bits.

use std::fmt::{self, Display};

/// `R` stands for a register.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Formula<R>(pub Vec<Term<R>>);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Term<R> {
    Register(R),
    Constant(u64),
    /// Keeps so many low bits, and extends them with zeros.
    Unsigned(u32),
    /// The same, with the sign.
    Signed(u32),
    Binary(Operator),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Operator(&'static str);

impl Operator {
    const NAMES: [&'static str; 13] = [
        "add", "sub", "mul", "and", "or", "xor", "shl", "shr", "sar", "div", "rem", "eq", "ne",
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.into_iter().find(|it| *it == name).map(Self)
    }

    fn apply(self, left: u64, right: u64) -> Option<u64> {
        let (signed, shift) = (left as i64, u32::try_from(right).ok());
        match self.0 {
            "add" => Some(left.wrapping_add(right)),
            "sub" => Some(left.wrapping_sub(right)),
            "mul" => Some(left.wrapping_mul(right)),
            "and" => Some(left & right),
            "or" => Some(left | right),
            "xor" => Some(left ^ right),
            "eq" => Some((left == right).into()),
            "ne" => Some((left != right).into()),
            "shl" => left.checked_shl(shift?),
            "shr" => left.checked_shr(shift?),
            "sar" => Some(signed.checked_shr(shift?)? as u64),
            "div" => Some(signed.checked_div(right as i64)? as u64),
            _ => Some(signed.checked_rem(right as i64)? as u64),
        }
    }
}

impl<R> Formula<R> {
    pub fn registers(&self) -> impl Iterator<Item = &R> {
        self.0.iter().filter_map(|term| match term {
            Term::Register(register) => Some(register),
            _ => None,
        })
    }

    /// `None` if a register is not known, or the formula has no value.
    pub fn evaluate(&self, read: impl Fn(&R) -> Option<u64>) -> Option<u64> {
        let mut stack: Vec<u64> = Vec::new();
        let unused = |bits: &u32| 64_u32.checked_sub(*bits).filter(|it| *it < 64);
        for term in &self.0 {
            let value = match term {
                Term::Register(register) => read(register)?,
                Term::Constant(value) => *value,
                Term::Unsigned(bits) => stack.pop()? << unused(bits)? >> unused(bits)?,
                Term::Signed(bits) => {
                    ((stack.pop()? << unused(bits)?) as i64 >> unused(bits)?) as u64
                }
                Term::Binary(operator) => {
                    let right = stack.pop()?;
                    operator.apply(stack.pop()?, right)?
                }
            };
            stack.push(value);
        }
        stack.pop().filter(|_| stack.is_empty())
    }

    /// The same formula, with some terms in the place of each register.
    pub fn resolve<S>(&self, find: impl Fn(&R) -> Option<Vec<Term<S>>>) -> Option<Formula<S>> {
        let mut terms = Vec::new();
        for term in &self.0 {
            match *term {
                Term::Register(ref register) => terms.extend(find(register)?),
                Term::Constant(value) => terms.push(Term::Constant(value)),
                Term::Unsigned(bits) => terms.push(Term::Unsigned(bits)),
                Term::Signed(bits) => terms.push(Term::Signed(bits)),
                Term::Binary(operator) => terms.push(Term::Binary(operator)),
            }
        }
        Some(Formula(terms))
    }
}

impl Formula<String> {
    pub fn read(text: &str) -> Option<Self> {
        let term = |word: &str| {
            let bits = |prefix| word.strip_prefix(prefix)?.parse().ok();
            let constant = word.parse().ok().map(|it: i64| Term::Constant(it as u64));
            (constant.or(Operator::named(word).map(Term::Binary)))
                .or(bits('u').map(Term::Unsigned))
                .or(bits('s').map(Term::Signed))
                .unwrap_or_else(|| Term::Register(word.to_owned()))
        };
        let terms: Vec<_> = text.split_whitespace().map(term).collect();
        (!terms.is_empty()).then_some(Self(terms))
    }
}

impl Display for Formula<String> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let word = |term: &Term<String>| match term {
            Term::Register(name) => name.clone(),
            Term::Constant(value) => (*value as i64).to_string(),
            Term::Unsigned(bits) => format!("u{bits}"),
            Term::Signed(bits) => format!("s{bits}"),
            Term::Binary(operator) => operator.0.to_owned(),
        };
        formatter.write_str(&Vec::from_iter(self.0.iter().map(word)).join(" "))
    }
}
