//! Cuts PTX text into tokens.
//!
//! Most of parsing's time is spent here, so this crate is optimised and the parser need not be.

use std::fmt;

/// Opens the comment in which the PTX builder names the registers that hold a panic's values.
const PANIC_COMMENT: &str = "// warplab panic: ";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    /// A directive or modifier, without its dot.
    Dotted(&'a str),
    /// A literal's text, still to be read.
    Number(&'a str),
    Quoted(&'a str),
    Symbol(char),
    /// The rest of a comment that names the registers that hold a panic's values.
    PanicMessage(&'a str),
    /// A comment or string that is never closed.
    Unclosed(&'static str),
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(text) | Self::Number(text) => write!(f, "`{text:.60}`"),
            Self::Dotted(text) => write!(f, "`.{text:.60}`"),
            Self::Quoted(_) => write!(f, "a string"),
            Self::Symbol(symbol) if symbol.is_ascii_graphic() => write!(f, "`{symbol}`"),
            Self::Symbol(symbol) => write!(f, "the character U+{:04X}", u32::from(*symbol)),
            Self::PanicMessage(_) => write!(f, "a panic's message"),
            Self::Unclosed(what) => write!(f, "a {what} that is never closed"),
            Self::End => write!(f, "the end of the text (is it cut short?)"),
        }
    }
}

#[derive(Clone)]
pub struct Lexer<'a> {
    rest: &'a str,
    line: u32,
}

fn continues_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$')
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            rest: text.trim_end(),
            line: 1,
        }
    }

    /// The next token and its line.
    pub fn next_token(&mut self) -> (Token<'a>, u32) {
        if !self.skip_blanks() {
            return (Token::Unclosed("comment"), self.line);
        }
        let bytes = self.rest.as_bytes();
        let token = match bytes {
            [] => Token::End,
            [b'.', second, ..] if continues_name(*second) => Token::Dotted(&self.dotted()[1..]),
            [b'0'..=b'9', ..] => Token::Number(self.number()),
            [first, ..] if continues_name(*first) || *first == b'%' => {
                Token::Name(self.take_while(|at| continues_name(bytes[at])))
            }
            [b'"', ..] => self.quoted(),
            [b'/', ..] if self.rest.starts_with(PANIC_COMMENT) => {
                let comment = self.take_while(|at| !matches!(bytes[at], b'\r' | b'\n'));
                Token::PanicMessage(comment.strip_prefix(PANIC_COMMENT).unwrap_or_default())
            }
            _ => {
                let symbol = self.rest.chars().next().unwrap_or_default();
                self.take(symbol.len_utf8());
                Token::Symbol(symbol)
            }
        };
        (token, self.line)
    }

    /// Skips white space and comments; false if a comment has no end.
    fn skip_blanks(&mut self) -> bool {
        loop {
            let length = if self.rest.starts_with(PANIC_COMMENT) {
                0
            } else if self.rest.starts_with("//") {
                self.rest.find('\n').unwrap_or(self.rest.len())
            } else if let Some(inside) = self.rest.strip_prefix("/*") {
                let Some(end) = inside.find("*/") else {
                    return false;
                };
                end + 4
            } else {
                self.rest.len() - self.rest.trim_start().len()
            };
            if length == 0 {
                return true;
            }
            self.line += self.take(length).matches('\n').count() as u32;
        }
    }

    /// Modifiers may hold a double colon, as in `.shared::cta`.
    fn dotted(&mut self) -> &'a str {
        let bytes = self.rest.as_bytes();
        self.take_while(|at| match bytes[at] {
            b':' => bytes[at - 1] == b':' || bytes.get(at + 1) == Some(&b':'),
            byte => continues_name(byte),
        })
    }

    fn number(&mut self) -> &'a str {
        let bytes = self.rest.as_bytes();
        let is_hex = matches!(bytes, [b'0', b'x' | b'X' | b'f' | b'F' | b'd' | b'D', ..]);
        self.take_while(|at| match bytes[at] {
            b'+' | b'-' => !is_hex && matches!(bytes[at - 1], b'e' | b'E'),
            byte => byte == b'.' || byte.is_ascii_alphanumeric(),
        })
    }

    fn quoted(&mut self) -> Token<'a> {
        match self.rest[1..].find(['"', '\n']) {
            Some(end) if self.rest.as_bytes()[end + 1] == b'"' => {
                Token::Quoted(&self.take(end + 2)[1..=end])
            }
            _ => Token::Unclosed("string"),
        }
    }

    /// Takes the first byte, and then each byte whose index is `accepted`.
    fn take_while(&mut self, accepted: impl Fn(usize) -> bool) -> &'a str {
        let length = (1..self.rest.len()).find(|&at| !accepted(at));
        self.take(length.unwrap_or(self.rest.len()))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }
}
