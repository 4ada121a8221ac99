//! Function bodies: blocks, labels, instructions, and the source line of each.

use std::collections::HashMap;

use ptx_lexer::Token;

use crate::declaration::{space_named, variables};
use crate::operand::{call_operand, offset, operand};
use crate::tokens::{Result, Tokens};
use crate::{Guard, Instruction, SourceLine, Statement};

/// Reads a body whose opening brace has been taken.
pub fn body(tokens: &mut Tokens<'_>) -> Result<Vec<Statement>> {
    let mut body = Body::default();
    body.block(tokens)?;
    Ok(body.statements)
}

/// File, line and column.
type Position = [u32; 3];

#[derive(Default)]
struct Body {
    statements: Vec<Statement>,
    source: Option<SourceLine>,
    panic_message: Option<String>,
    /// For each position seen so far, the line to blame for code inlined there.
    blamed: HashMap<Position, SourceLine>,
}

impl Body {
    fn block(&mut self, tokens: &mut Tokens<'_>) -> Result<()> {
        self.statements.push(Statement::Open);
        while !tokens.eat('}') {
            match tokens.current {
                Token::Symbol('{') => {
                    tokens.advance();
                    tokens.nested(|tokens| self.block(tokens))?;
                }
                Token::Symbol(';') => tokens.advance(),
                Token::PanicMessage(text) => {
                    self.panic_message = Some(text.into());
                    tokens.advance();
                }
                Token::Dotted("loc") => self.location(tokens)?,
                Token::Dotted("pragma") => tokens.skip_past(';')?,
                Token::Dotted(word) if space_named(word).is_some() => {
                    self.statements.extend(
                        variables(tokens, false)?
                            .into_iter()
                            .map(Statement::Declare),
                    );
                }
                Token::Name(_) if tokens.following() == Token::Symbol(':') => self.label(tokens)?,
                _ => self.instruction(tokens)?,
            }
        }
        self.statements.push(Statement::Close);
        Ok(())
    }

    fn label(&mut self, tokens: &mut Tokens<'_>) -> Result<()> {
        let line = tokens.line;
        // Other paths join here, and the message is not theirs.
        self.panic_message = None;
        let name = tokens.name("a label")?;
        tokens.expect(':')?;
        match tokens.current {
            // An indirect call can be checked against the function it reaches, which says more.
            Token::Dotted("callprototype" | "calltargets") => tokens.skip_past(';')?,
            Token::Dotted("branchtargets") => {
                tokens.advance();
                let labels = tokens.list(';', |tokens| tokens.name("a label"))?;
                self.statements
                    .push(Statement::BranchTargets { name, labels });
            }
            _ => self.statements.push(Statement::Label { name, line }),
        }
        Ok(())
    }

    fn instruction(&mut self, tokens: &mut Tokens<'_>) -> Result<()> {
        let line = tokens.line;
        let mut guard = None;
        if tokens.eat('@') {
            let negated = tokens.eat('!');
            guard = Some(Guard {
                predicate: tokens.name("a predicate")?,
                negated,
            });
        }
        let opcode = tokens.dotted_name("an instruction or `}`")?;
        let is_call = opcode.split('.').next() == Some("call");
        let operands = tokens.list(';', if is_call { call_operand } else { operand })?;
        self.statements.push(Statement::Instruction(Instruction {
            guard,
            opcode,
            operands,
            line,
            source: self.source,
            panic_message: self.panic_message.take(),
        }));
        Ok(())
    }

    /// `.loc 2 112 3, function_name $name, inlined_at 1 4 5`
    fn location(&mut self, tokens: &mut Tokens<'_>) -> Result<()> {
        tokens.advance();
        let here = position(tokens)?;
        let mut blamed = source_line(here);
        while tokens.eat(',') {
            if tokens.eat_token(Token::Name("inlined_at")) {
                let call = position(tokens)?;
                let caller = self.blamed.get(&call).copied().unwrap_or(source_line(call));
                if caller.file != blamed.file || blamed.line == 0 {
                    blamed = caller;
                }
            } else if tokens.eat_token(Token::Name("function_name")) {
                tokens.name("a function's label")?;
                offset(tokens)?;
            } else {
                return tokens.expected("`function_name` or `inlined_at`");
            }
        }
        self.blamed.insert(here, blamed);
        // Line 0 marks code that belongs to no one line; the line before is the best guess.
        if blamed.line != 0 {
            self.source = Some(blamed);
        }
        Ok(())
    }
}

fn position(tokens: &mut Tokens<'_>) -> Result<Position> {
    Ok([
        tokens.count("a file number")?,
        tokens.count("a line number")?,
        tokens.count("a column")?,
    ])
}

fn source_line([file, line, _column]: Position) -> SourceLine {
    SourceLine { file, line }
}
