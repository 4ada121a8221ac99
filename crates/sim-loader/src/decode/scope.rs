//! The names inside one function: its registers, variables and labels, block by block.

use ptx_parser::{Statement, Type};
use rustc_hash::FxHashMap;
use sim_events::{Register, RowId};
use simulator::load_error::{LoadError, Result};

use super::symbols::Symbol;

/// The rows of a function's register file.
pub struct Rows {
    pub count: u32,
    pub literals: FxHashMap<u32, RowId>,
    /// By a variable's slot and an offset, where the addresses differ from kernel to kernel.
    pub shared_addresses: FxHashMap<(usize, i64), RowId>,
}

impl Rows {
    pub fn new() -> Self {
        Self {
            count: RowId::RESERVED,
            literals: FxHashMap::from_iter([(0, RowId::ZERO)]),
            shared_addresses: FxHashMap::default(),
        }
    }

    fn fresh(&mut self) -> RowId {
        self.count += 1;
        RowId(self.count - 1)
    }

    pub fn register(&mut self, ty: Type) -> Register {
        Register {
            low: self.fresh(),
            high: if ty.bits() > 32 {
                self.fresh()
            } else {
                RowId::ZERO
            },
        }
    }

    pub fn shared_address(&mut self, slot: usize, offset: i64) -> Register {
        let known = self.shared_addresses.get(&(slot, offset)).copied();
        let row = known.unwrap_or_else(|| self.fresh());
        self.shared_addresses.insert((slot, offset), row);
        Register::narrow(row)
    }

    pub fn literal(&mut self, bits: u64) -> Register {
        let [low, high] =
            [bits as u32, (bits >> 32) as u32].map(|word| match self.literals.get(&word) {
                Some(&row) => row,
                None => {
                    let row = self.fresh();
                    self.literals.insert(word, row);
                    row
                }
            });
        Register { low, high }
    }
}

/// The index of the statement that defines a label.
pub type Label = usize;

#[derive(Default)]
struct Block<'a> {
    /// The index of its `Open` statement.
    id: usize,
    names: FxHashMap<&'a str, Symbol>,
    /// `%r<100>` by its prefix. Members get their rows when first used.
    families: FxHashMap<&'a str, (u32, Type)>,
}

pub struct Scopes<'a> {
    open: Vec<Block<'a>>,
    /// The latest to end.
    closed: Block<'a>,
    /// A label is visible throughout its block, even before its definition.
    labels: FxHashMap<(usize, &'a str), Label>,
}

impl<'a> Scopes<'a> {
    pub fn new(body: &'a [Statement]) -> Result<Self> {
        let mut labels = FxHashMap::default();
        let mut open = Vec::new();
        for (index, statement) in body.iter().enumerate() {
            let block = open.last().copied().unwrap_or_default();
            match statement {
                Statement::Open => open.push(index),
                Statement::Close => drop(open.pop()),
                Statement::Label { name, line } if labels.contains_key(&(block, name.as_str())) => {
                    return Err(LoadError::malformed(
                        *line,
                        format!("the label `{name}` is defined twice"),
                    ));
                }
                Statement::Label { name, .. } | Statement::BranchTargets { name, .. } => {
                    labels.insert((block, name.as_str()), index);
                }
                _ => {}
            }
        }
        Ok(Self {
            open: vec![Block::default()],
            closed: Block::default(),
            labels,
        })
    }

    pub fn open(&mut self, id: usize) {
        self.open.push(Block {
            id,
            ..Block::default()
        });
    }

    pub fn close(&mut self) {
        self.closed = self.open.pop().unwrap_or_default();
    }

    fn innermost(&mut self) -> &mut Block<'a> {
        self.open
            .last_mut()
            .expect("the parameters' block is never closed")
    }

    pub fn declare(&mut self, name: &'a str, symbol: Symbol) {
        self.innermost().names.insert(name, symbol);
    }

    pub fn declare_family(&mut self, prefix: &'a str, count: u32, ty: Type) {
        self.innermost().families.insert(prefix, (count, ty));
    }

    pub fn get(&mut self, name: &'a str, rows: &mut Rows) -> Option<Symbol> {
        self.open.iter_mut().rev().find_map(|block| {
            if let Some(&symbol) = block.names.get(name) {
                return Some(symbol);
            }
            let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
            let number = name[prefix.len()..].parse::<u32>().ok();
            let &(count, ty) = block.families.get(prefix)?;
            (number? < count).then(|| {
                *block
                    .names
                    .entry(name)
                    .or_insert(Symbol::Register(rows.register(ty), ty))
            })
        })
    }

    /// What the function's own block has declared and used, once that has ended.
    pub fn outermost(&self) -> impl Iterator<Item = (&'a str, Symbol)> {
        (self.closed.names.iter()).map(|(&name, &symbol)| (name, symbol))
    }

    pub fn label(&self, name: &str) -> Option<Label> {
        self.open
            .iter()
            .rev()
            .find_map(|block| self.labels.get(&(block.id, name)))
            .copied()
    }
}
