//! Turns PTX text into a syntax tree.
//!
//! The parser knows PTX's grammar and nothing of its instruction set: an opcode is only a dotted
//! word. That lets the simulator refuse an instruction it lacks by name. What the simulator and the
//! builder both must know of the instructions is kept apart, in [`isa`].
//!
//! ```
//! let module = ptx_parser::parse(".version 7.0 .target sm_70 .entry nothing() { ret; }")?;
//! assert_eq!(module.functions[0].name, "nothing");
//! # Ok::<(), ptx_parser::Error>(())
//! ```

mod declaration;
mod demangle;
pub mod isa;
mod lexer;
mod module;
mod operand;
mod outline;
pub mod signature;
mod statement;
mod syntax;
mod tokens;
mod types;

pub use demangle::{demangled, unmangled};
pub use outline::{Entry, Outline};
pub use syntax::{
    Function, Guard, Initial, Instruction, Module, Operand, SourceLine, Space, Statement, Variable,
    Version,
};
pub use types::{Class, Type};

/// The longest text that [`parse`] accepts, in bytes.
pub const MAX_BYTES: usize = 16 << 20;

/// How deep blocks, initialisers and constant expressions may nest.
pub const MAX_NESTING: usize = 64;

/// Why a text is not PTX, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Error {
    /// The line of the PTX text, counted from 1.
    pub line: u32,
    pub cause: String,
}

impl Error {
    pub fn new(line: u32, cause: impl Into<String>) -> Self {
        Self {
            line,
            cause: cause.into(),
        }
    }
}

/// Parses one PTX module.
pub fn parse(text: &str) -> Result<Module, Error> {
    if text.len() > MAX_BYTES {
        let cause = format!(
            "the PTX is {} bytes long; the limit is {MAX_BYTES}",
            text.len()
        );
        return Err(Error::new(1, cause));
    }
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    module::module(&mut tokens::Tokens::new(text))
}
