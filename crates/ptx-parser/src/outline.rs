//! The version and the kernels of PTX whose bodies need not be understood.
//!
//! A GPU's driver loads PTX that is newer than this parser, and its launches are checked too.

use ptx_lexer::Token;

use crate::declaration::parameters;
use crate::module::version;
use crate::tokens::{Result, Tokens};
use crate::{Variable, Version};

/// What can be seen of a module from outside.
#[derive(Debug)]
pub struct Outline {
    pub version: Option<Version>,
    pub kernels: Vec<Entry>,
}

/// The head of a kernel.
#[derive(Debug)]
pub struct Entry {
    pub name: String,
    pub parameters: Result<Vec<Variable>>,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let tokens = &mut Tokens::new(text.trim_start_matches('\u{feff}'));
        let mut outline = Self {
            version: None,
            kernels: Vec::new(),
        };
        loop {
            match tokens.current {
                Token::End | Token::Unclosed(_) => return outline,
                Token::Dotted("version") => {
                    outline.version = outline.version.or(version(tokens).ok())
                }
                Token::Dotted("entry") => {
                    tokens.advance();
                    if let Ok(name) = tokens.name("the kernel's name") {
                        let parameters = parameters(tokens);
                        outline.kernels.push(Entry { name, parameters });
                    }
                }
                _ => tokens.advance(),
            }
        }
    }
}
