//! Records Rust's variables in comments, and changes no instruction.
//!
//! Full debug information can change the code, so no instruction comes from it. A twin of the module
//! is compiled with it instead, and goes through the same stages. What LLVM says of a function in
//! the twin is carried over only if the two have the same instructions, registers' names aside.

mod comments;
mod copies;
mod dwarf;
mod expression;
mod flow;
mod listing;
mod probes;
mod scopes;
mod statics;

use std::collections::HashMap;

use ptx_parser::statics::Static;

use self::listing::Body;
use self::scopes::{Scopes, Table};
use super::debug_info::DebugInfo;
use crate::llvm::{Machine, Module, Result};

pub struct Twin {
    /// With LLVM's remarks, and its DWARF sections.
    ptx: String,
    table: Table,
    /// The global variables that records can point to, by the numbers that stand for them.
    symbols: Vec<String>,
    statics: Vec<Static>,
}

impl Twin {
    pub fn emit(module: Module, machine: &Machine) -> Result<Self> {
        let info = DebugInfo::from(module.to_text());
        let mut scopes = Scopes::new(&info);
        let (assembly, symbols) = probes::insert(&info, &mut scopes);
        let statics = statics::find(&info, &mut scopes);
        machine.make_verbose();
        Ok(Self {
            ptx: Module::parse_text(module.context(), &assembly)?.emit(machine)?,
            table: scopes.table,
            symbols,
            statics,
        })
    }

    /// `ptx` with the comments.
    pub fn annotate(&self, ptx: &str) -> String {
        let lines = Vec::from_iter(ptx.lines());
        let mut comments: HashMap<usize, Vec<String>> = HashMap::new();
        for recorded in &self.statics {
            if let Some(line) = statics::declaration(&lines, recorded) {
                let indent = if lines[line].starts_with('\t') {
                    "\t"
                } else {
                    ""
                };
                comments
                    .entry(line)
                    .or_default()
                    .push(format!("{indent}{}", recorded.comment()));
            }
        }
        let locations = dwarf::Locations::read(&self.ptx);
        let twins = Body::all(&self.ptx);
        for body in Body::all(ptx) {
            let twin = twins.iter().find(|twin| twin.name == body.name);
            let Some((twin, names)) = twin.and_then(|it| Some((it, it.renaming_to(&body)?))) else {
                continue;
            };
            let reader = expression::Reader::new(twin, &locations, &names, &self.symbols);
            let places = flow::Places::new(twin, &body, &reader, &self.table);
            for (line, comment) in comments::write(&body, twin, &places, &self.table) {
                comments
                    .entry(line)
                    .or_default()
                    .push(format!("\t{comment}"));
            }
        }
        let mut text = String::new();
        for (index, line) in lines.iter().enumerate() {
            let above = comments.remove(&index).unwrap_or_default();
            text.extend(above.iter().flat_map(|comment| [comment, "\n"]));
            text.extend([line, "\n"]);
        }
        text
    }
}
