//! The cursor that the grammar functions share: look at a token, take it, or complain about it.

use ptx_lexer::{Lexer, Token};

use crate::Error;
use crate::error::MAX_NESTING;

pub type Result<T> = std::result::Result<T, Error>;

pub struct Tokens<'a> {
    lexer: Lexer<'a>,
    pub current: Token<'a>,
    pub line: u32,
    depth: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lexer = Lexer::new(text);
        let (current, line) = lexer.next_token();
        Self {
            lexer,
            current,
            line,
            depth: 0,
        }
    }

    pub fn advance(&mut self) {
        (self.current, self.line) = self.lexer.next_token();
    }

    /// The token after the current one.
    pub fn following(&self) -> Token<'a> {
        self.lexer.clone().next_token().0
    }

    pub fn fail<T>(&self, cause: impl Into<String>) -> Result<T> {
        Err(Error::new(self.line, cause))
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        self.fail(format!("expected {what}, found {}", self.current))
    }

    /// Takes `token` if it is next.
    pub fn eat_token(&mut self, token: Token<'_>) -> bool {
        let found = self.current == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn eat(&mut self, symbol: char) -> bool {
        self.eat_token(Token::Symbol(symbol))
    }

    pub fn expect(&mut self, symbol: char) -> Result<()> {
        if self.eat(symbol) {
            Ok(())
        } else {
            self.expected(&format!("`{symbol}`"))
        }
    }

    pub fn name(&mut self, what: &str) -> Result<String> {
        let Token::Name(name) = self.current else {
            return self.expected(what);
        };
        self.advance();
        Ok(name.to_owned())
    }

    /// A name with its dotted suffixes: `ld.global.f32`, `%tid.x`.
    pub fn dotted_name(&mut self, what: &str) -> Result<String> {
        let mut name = self.name(what)?;
        while let Token::Dotted(suffix) = self.current {
            name.extend([".", suffix]);
            self.advance();
        }
        Ok(name)
    }

    /// A plain decimal count.
    pub fn count(&mut self, what: &str) -> Result<u32> {
        if let Token::Number(text) = self.current
            && let Ok(count) = text.parse()
        {
            self.advance();
            return Ok(count);
        }
        self.expected(what)
    }

    /// Items separated by commas, up to and including `close`.
    pub fn list<T>(
        &mut self,
        close: char,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(',') {
                return self.expected(&format!("`,` or `{close}`"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Runs a recursive rule. Every recursion goes through here, so no input can overflow the stack.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return self.fail(format!(
                "this is nested more than {MAX_NESTING} deep, which is the limit"
            ));
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    /// Skips up to and including `close`.
    pub fn skip_past(&mut self, close: char) -> Result<()> {
        while !self.eat(close) {
            if matches!(self.current, Token::End | Token::Unclosed(_)) {
                return self.expect(close);
            }
            self.advance();
        }
        Ok(())
    }
}
