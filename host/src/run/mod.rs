//! `warplab run`: one launch of anyone's kernel, with arguments described on the command line.
//!
//! [`Program`] reads the PTX and finds a [`Kernel`] in it. [`Arguments`] matches what was typed
//! with that kernel's parameters, and [`execute`] launches it. The other modules read and show
//! numbers.

mod arguments;
mod buffer;
mod execute;
mod file;
mod kernel;
mod number;
mod program;
mod save;
mod shape;
pub mod show;
mod sources;
mod spreadsheet;
mod usage;

pub use arguments::Arguments;
pub use execute::{Launch, Outcome, execute};
pub use kernel::Kernel;
pub use program::Program;
pub use save::Saves;
pub use shape::Extent;
pub use sources::Sources;
pub use usage::{HELP, refusal};

/// The first of `names` that `typed` most resembles, as a question, or nothing.
fn suggestion<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> String {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        strsim::jaro(&typed, &name).max(if name.contains(&typed) { 0.8 } else { 0.0 })
    };
    names
        .filter(|name| likeness(name) > 0.7)
        .min_by(|a, b| likeness(b).total_cmp(&likeness(a)))
        .map_or_else(String::new, |name| format!(". Did you mean `{name}`?"))
}

/// Some of the user's text, short enough to quote and harmless to a terminal.
fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = characters.by_ref().take(LONGEST).collect();
    start + characters.next().map_or("", |_| "…")
}
