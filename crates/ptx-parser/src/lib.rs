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

mod ascii;
mod declaration;
mod demangle;
mod error;
pub mod formula;
pub mod isa;
pub mod locals;
mod module;
mod operand;
mod outline;
pub mod signature;
mod statement;
pub mod statics;
mod syntax;
mod tokens;
mod types;

pub use demangle::{demangled, unmangled};
pub use error::{Error, MAX_BYTES};
pub use outline::{Entry, Outline};
pub use syntax::{
    Function, Guard, Initial, Instruction, Module, Operand, RegisterLimit, SourceLine, Space,
    Statement, Variable, Version,
};
pub use types::{Class, Type};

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
