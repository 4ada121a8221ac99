//! The Rust variables of a function, and where their values are at each of its instructions.
//!
//! ```text
//! // warplab var 0 | pair | (f32, u32) | let | scale | 7 | 0 | {0: f32 at 0, 1: u32 at 4} size 8 align 4
//! // warplab scope 0: 0
//! // warplab at @0, 0[0..4]=%r3, 0[4..8]=%r1 1 add
//! ```

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use crate::ascii::{escape, unescape};
use crate::formula::Formula;
use crate::signature::Layout;

const VARIABLE: &str = "// warplab var ";
const SCOPE: &str = "// warplab scope ";
const CHANGES: &str = "// warplab at ";

/// A `let` or a parameter.
#[derive(Debug, Clone, PartialEq)]
pub struct Local {
    pub name: String,
    pub rust_type: String,
    pub layout: Layout,
    /// The Rust function that declares it, and the line.
    pub function: String,
    pub line: u32,
    /// How many inlined calls of the user's functions lie between it and the PTX function.
    pub depth: u32,
    pub is_parameter: bool,
}

/// Where some of a variable's bytes are.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Piece<R> {
    pub offset: u64,
    pub bytes: u64,
    /// Whether the formula gives the generic address of the bytes, and not the bytes.
    pub is_in_memory: bool,
    pub formula: Formula<R>,
}

/// From here on in the text, some bytes of a variable are in another place.
#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    Bind(Piece<String>),
    Lose(Range<u64>),
}

/// A variable's number, what it is, and where its bytes are.
pub type InScope<'a> = (usize, &'a Arc<Local>, Vec<&'a Piece<String>>);

/// What the comments in one function say. Like `.loc`, each holds for the text below it.
#[derive(Debug, Default)]
pub struct Locals {
    variables: BTreeMap<usize, History>,
    scopes: BTreeMap<usize, Vec<usize>>,
    /// The lines at which another scope begins.
    entries: Vec<(u32, usize)>,
}

#[derive(Debug)]
struct History {
    local: Arc<Local>,
    changes: Vec<(u32, Change)>,
}

impl<R> Piece<R> {
    pub fn range(&self) -> Range<u64> {
        self.offset..self.offset.saturating_add(self.bytes)
    }

    pub fn overlaps(&self, bytes: &Range<u64>) -> bool {
        self.offset < bytes.end && bytes.start < self.range().end
    }
}

impl Local {
    pub fn comment(&self, id: usize) -> String {
        let kind = if self.is_parameter { "param" } else { "let" };
        let (name, function) = (escape(&self.name), escape(&self.function));
        let (rust_type, line, depth) = (escape(&self.rust_type), self.line, self.depth);
        let facts = format!("{kind} | {function} | {line} | {depth} | {}", self.layout);
        format!("{VARIABLE}{id} | {name} | {rust_type} | {facts}")
    }

    fn read(text: &str) -> Option<(usize, Self)> {
        let fields = Vec::from_iter(text.split(" | "));
        let [id, name, rust_type, kind, function, line, depth, layout] = fields[..] else {
            return None;
        };
        let local = Self {
            name: unescape(name)?,
            rust_type: unescape(rust_type)?,
            layout: Layout::read(layout)?,
            function: unescape(function)?,
            line: line.parse().ok()?,
            depth: depth.parse().ok()?,
            is_parameter: kind == "param",
        };
        Some((id.parse().ok()?, local))
    }
}

impl Change {
    /// As an entry of [`changes_comment`], for a variable of `size` bytes.
    fn write(&self, id: usize, size: u64) -> String {
        let (bytes, place) = match self {
            Self::Lose(bytes) => (bytes.clone(), "?".to_owned()),
            Self::Bind(piece) if piece.is_in_memory => {
                (piece.range(), format!("*{}", piece.formula))
            }
            Self::Bind(piece) => (piece.range(), piece.formula.to_string()),
        };
        match bytes == (0..size) {
            true => format!("{id}={place}"),
            false => format!("{id}[{bytes:?}]={place}"),
        }
    }
}

/// Defines a scope by the variables that it shows.
pub fn scope_comment(scope: usize, variables: &[usize]) -> String {
    let ids = String::from_iter(variables.iter().map(|id| format!(" {id}")));
    format!("{SCOPE}{scope}:{ids}")
}

/// Enters a scope, and changes some variables, each given with its number and its size.
pub fn changes_comment(scope: Option<usize>, changes: &[(usize, u64, Change)]) -> String {
    let changes = changes.iter().map(|(id, size, it)| it.write(*id, *size));
    let entries = scope.iter().map(|it| format!("@{it}")).chain(changes);
    format!("{CHANGES}{}", Vec::from_iter(entries).join(", "))
}

/// Whether a line of PTX is one of these comments.
pub fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    [VARIABLE, SCOPE, CHANGES]
        .iter()
        .any(|it| line.starts_with(it))
}

impl Locals {
    /// Whether `ptx` records any.
    pub fn are_in(ptx: &str) -> bool {
        ptx.contains(VARIABLE)
    }

    /// Of the function that takes up these lines, counted from 1. One comment that cannot be read
    /// could leave a stale place in force, so there are then no variables.
    pub fn read(ptx: &str, lines: RangeInclusive<u32>) -> Self {
        let mut locals = Self::default();
        let numbered = (1..=*lines.end()).zip(ptx.lines());
        let mut own = numbered.filter(|(number, _)| lines.contains(number));
        match own.try_for_each(|(number, line)| locals.add(number, line.trim())) {
            Some(()) => locals,
            None => Self::default(),
        }
    }

    fn add(&mut self, number: u32, line: &str) -> Option<()> {
        if let Some(text) = line.strip_prefix(VARIABLE) {
            let (id, local) = Local::read(text)?;
            let (local, changes) = (Arc::new(local), Vec::new());
            self.variables.insert(id, History { local, changes });
        } else if let Some(text) = line.strip_prefix(SCOPE) {
            let (scope, ids) = text.split_once(':')?;
            let ids = ids.split_whitespace().map(|id| id.parse().ok());
            self.scopes
                .insert(scope.parse().ok()?, ids.collect::<Option<_>>()?);
        } else if let Some(text) = line.strip_prefix(CHANGES) {
            for entry in text.split(", ") {
                match entry.strip_prefix('@') {
                    Some(scope) => self.entries.push((number, scope.parse().ok()?)),
                    None => self.add_change(number, entry)?,
                }
            }
        }
        Some(())
    }

    fn add_change(&mut self, number: u32, entry: &str) -> Option<()> {
        let (target, place) = entry.split_once('=')?;
        let (id, part) = target.split_once('[').unwrap_or((target, ""));
        let history = self.variables.get_mut(&id.parse().ok()?)?;
        let bytes = match part.strip_suffix(']').and_then(|it| it.split_once("..")) {
            Some((start, end)) => start.parse().ok()?..end.parse().ok()?,
            None => part.is_empty().then_some(0..history.local.layout.size)?,
        };
        let change = match place {
            "?" => Change::Lose(bytes),
            _ => Change::Bind(Piece {
                offset: bytes.start,
                bytes: bytes.end.checked_sub(bytes.start)?,
                is_in_memory: place.starts_with('*'),
                formula: Formula::read(place.trim_start_matches('*'))?,
            }),
        };
        history.changes.push((number, change));
        Some(())
    }

    /// The variables in scope just before the instruction on a line.
    pub fn at(&self, line: u32) -> Vec<InScope<'_>> {
        let entered = &self.entries[..self.entries.partition_point(|it| it.0 < line)];
        let scope = entered.last().and_then(|(_, scope)| self.scopes.get(scope));
        let variable = |&id: &usize| {
            let History { local, changes } = self.variables.get(&id)?;
            let mut pieces: Vec<&Piece<String>> = Vec::new();
            for (_, change) in changes.iter().take_while(|it| it.0 < line) {
                let (bytes, piece) = match change {
                    Change::Bind(piece) => (piece.range(), Some(piece)),
                    Change::Lose(bytes) => (bytes.clone(), None),
                };
                pieces.retain(|old| !old.overlaps(&bytes));
                pieces.extend(piece);
            }
            Some((id, local, pieces))
        };
        scope.into_iter().flatten().filter_map(variable).collect()
    }
}
