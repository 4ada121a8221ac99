//! Operands, literals and constant expressions.

use ptx_lexer::Token;

use crate::Operand;
use crate::tokens::{Result, Tokens};

pub fn operand(tokens: &mut Tokens<'_>) -> Result<Operand> {
    let first = if tokens.eat('[') {
        address(tokens)?
    } else if tokens.eat('{') {
        Operand::Vector(tokens.list('}', scalar)?)
    } else {
        scalar(tokens)?
    };
    if tokens.eat('|') {
        return Ok(Operand::Pair(Box::new(first), tokens.name("a predicate")?));
    }
    Ok(first)
}

/// In a call, parentheses hold a list rather than an expression.
pub fn call_operand(tokens: &mut Tokens<'_>) -> Result<Operand> {
    if tokens.eat('(') {
        tokens.list(')', scalar).map(Operand::List)
    } else {
        scalar(tokens)
    }
}

fn scalar(tokens: &mut Tokens<'_>) -> Result<Operand> {
    match tokens.current {
        Token::Symbol('!') if matches!(tokens.following(), Token::Name(_)) => {
            tokens.advance();
            tokens.name("a predicate").map(Operand::Not)
        }
        Token::Name(name) if name != "WARP_SZ" => {
            let name = tokens.dotted_name("an operand")?;
            Ok(match offset(tokens)? {
                0 => Operand::Name(name),
                offset => Operand::Offset(name, offset),
            })
        }
        _ => expression(tokens, 0),
    }
}

fn address(tokens: &mut Tokens<'_>) -> Result<Operand> {
    let address = if let Token::Name(_) = tokens.current {
        let name = tokens.name("an address")?;
        if tokens.eat(',') {
            let coordinates = if tokens.eat('{') {
                tokens.list('}', scalar)?
            } else {
                vec![scalar(tokens)?]
            };
            Operand::Image {
                handle: name,
                coordinates,
            }
        } else {
            Operand::Address {
                base: Some(name),
                offset: offset(tokens)?,
            }
        }
    } else {
        Operand::Address {
            base: None,
            offset: integer(tokens)?,
        }
    };
    tokens.expect(']')?;
    Ok(address)
}

/// The `+8` after a name, or 0.
pub fn offset(tokens: &mut Tokens<'_>) -> Result<i64> {
    if matches!(tokens.current, Token::Symbol('+' | '-')) {
        integer(tokens)
    } else {
        Ok(0)
    }
}

pub fn integer(tokens: &mut Tokens<'_>) -> Result<i64> {
    match expression(tokens, 0)? {
        Operand::Integer(value) => Ok(value),
        _ => tokens.fail("expected an integer, found a floating-point number"),
    }
}

/// Binary operators, loosest first. `<` and `>` stand for the shifts.
const PRECEDENCE: [&str; 6] = ["|", "^", "&", "<>", "+-", "*/"];

/// A constant expression whose operators bind at least as tightly as `level`.
pub fn expression(tokens: &mut Tokens<'_>, level: usize) -> Result<Operand> {
    let mut left = unary(tokens)?;
    while let (Operand::Integer(a), Token::Symbol(operator)) = (&left, tokens.current)
        && let Some(found) = PRECEDENCE.iter().position(|group| group.contains(operator))
        && found >= level
    {
        tokens.advance();
        if "<>".contains(operator) {
            tokens.expect(operator)?;
        }
        let Operand::Integer(b) = expression(tokens, found + 1)? else {
            return tokens
                .fail("a constant expression mixes an integer with a floating-point number");
        };
        // Whether PTX takes such a value as signed depends on how it was written.
        if ">/".contains(operator) && (*a < 0 || b < 0) {
            return tokens
                .fail("`>>` and `/` on a constant whose top bit is set are not supported");
        }
        left = Operand::Integer(match operator {
            '|' => a | b,
            '^' => a ^ b,
            '&' => a & b,
            '<' => a.wrapping_shl(b as u32),
            '>' => a.wrapping_shr(b as u32),
            '+' => a.wrapping_add(b),
            '-' => a.wrapping_sub(b),
            '*' => a.wrapping_mul(b),
            _ if b == 0 => return tokens.fail("a constant expression divides by zero"),
            _ => a.wrapping_div(b),
        });
    }
    Ok(left)
}

fn unary(tokens: &mut Tokens<'_>) -> Result<Operand> {
    match tokens.current {
        Token::Number(text) => {
            let Some(value) = literal(text) else {
                return tokens.fail(format!(
                    "{} is not a number that fits in 64 bits",
                    tokens.current
                ));
            };
            tokens.advance();
            Ok(value)
        }
        Token::Name("WARP_SZ") => {
            tokens.advance();
            Ok(Operand::Integer(32))
        }
        Token::Symbol('(') => {
            tokens.advance();
            let inner = tokens.nested(|tokens| expression(tokens, 0))?;
            tokens.expect(')')?;
            Ok(inner)
        }
        Token::Symbol(sign @ ('+' | '-' | '~' | '!')) => {
            tokens.advance();
            Ok(match (sign, tokens.nested(unary)?) {
                ('+', value) => value,
                ('-', Operand::Integer(value)) => Operand::Integer(value.wrapping_neg()),
                ('-', Operand::F32(bits)) => Operand::F32(bits ^ (1 << 31)),
                ('-', Operand::F64(bits)) => Operand::F64(bits ^ (1 << 63)),
                ('~', Operand::Integer(value)) => Operand::Integer(!value),
                ('!', Operand::Integer(value)) => Operand::Integer((value == 0).into()),
                _ => return tokens.fail(format!("`{sign}` needs an integer")),
            })
        }
        _ => tokens.expected("an operand"),
    }
}

fn literal(text: &str) -> Option<Operand> {
    let integer = |digits: &str, radix: u32| {
        let value = u64::from_str_radix(digits.strip_suffix('U').unwrap_or(digits), radix);
        Some(Operand::Integer(value.ok()? as i64))
    };
    match text.as_bytes() {
        [b'0', b'f' | b'F', ..] if text.len() == 10 => {
            u32::from_str_radix(&text[2..], 16).ok().map(Operand::F32)
        }
        [b'0', b'd' | b'D', ..] if text.len() == 18 => {
            u64::from_str_radix(&text[2..], 16).ok().map(Operand::F64)
        }
        [b'0', b'x' | b'X', ..] => integer(&text[2..], 16),
        [b'0', b'b' | b'B', ..] => integer(&text[2..], 2),
        _ if text.contains(['.', 'e', 'E']) => {
            Some(Operand::F64(text.parse::<f64>().ok()?.to_bits()))
        }
        [b'0', ..] => integer(text, 8),
        _ => integer(text, 10),
    }
}
