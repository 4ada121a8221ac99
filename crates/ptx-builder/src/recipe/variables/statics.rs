//! The Rust names and types of shared, constant and global variables.
//!
//! A macro calls every shared array `SHARED`, so that takes the name of the nearest variable that holds
//! its address. Dynamic shared memory takes its type from there too, in each kernel.

use ptx_parser::locals::Local;
use ptx_parser::signature::{Layout, Shape};
use ptx_parser::statics::Static;

use super::listing::words;
use super::probes::{Record, without_location};
use super::scopes::Scopes;
use crate::recipe::debug_info::DebugInfo;

const DYNAMIC: &str = "dynamic_shared";

/// One of the user's variables, as one record has it.
struct Holder<'a> {
    function: &'a str,
    local: Local,
    record: Record<'a>,
    /// Whether its value is computed straight from the address of dynamic shared memory.
    is_in_dynamic: bool,
}

pub fn find(info: &DebugInfo, scopes: &mut Scopes) -> Vec<Static> {
    let holders = holders(info, scopes);
    let globals = info
        .assembly
        .lines()
        .filter_map(|line| line.strip_prefix('@'));
    let fixed = globals.filter_map(|line| describe(info, line, &holders));
    let mut dynamic = Vec::from_iter(holders.iter().filter(|it| it.is_in_dynamic));
    dynamic.sort_by_key(|it| (it.function, it.local.depth));
    let kernels = dynamic.chunk_by(|one, other| one.function == other.function);
    fixed
        .chain(kernels.filter_map(|it| describe_dynamic(info, it)))
        .collect()
}

/// The line of the PTX that declares it.
pub fn declaration(lines: &[&str], recorded: &Static) -> Option<usize> {
    lines.iter().position(|line| {
        let head = line.split('=').next().unwrap_or_default();
        line.trim_start().starts_with('.')
            && words(head).any(|it| [".shared", ".const", ".global"].contains(&it))
            && words(head).any(|word| word == recorded.symbol)
    })
}

fn holders<'a>(info: &'a DebugInfo, scopes: &mut Scopes) -> Vec<Holder<'a>> {
    let (mut holders, mut function, mut in_dynamic) = (Vec::new(), "", Vec::new());
    let mentions_dynamic = |text: &str| text.contains(&format!("@{DYNAMIC} "));
    for line in info.assembly.lines() {
        if let Some(head) = line.strip_prefix("define ") {
            function = head
                .split('@')
                .nth(1)
                .and_then(|it| it.split('(').next())
                .unwrap_or("");
            in_dynamic.clear();
        } else if let Some(record) = Record::read(line) {
            if let Some(instance) = scopes.instance(record.variable, record.location) {
                let pointer = record.value.strip_prefix("ptr ");
                holders.push(Holder {
                    function,
                    local: scopes.table.instances[instance].clone(),
                    is_in_dynamic: mentions_dynamic(record.value)
                        || pointer.is_some_and(|it| in_dynamic.contains(&it)),
                    record,
                });
            }
        } else if let Some((name, source)) = line.trim().split_once(" = getelementptr ")
            && mentions_dynamic(source)
        {
            in_dynamic.push(name);
        }
    }
    holders
}

fn describe(info: &DebugInfo, line: &str, holders: &[Holder]) -> Option<Static> {
    let symbol = line.split(' ').next()?;
    let attached = info.numbered(without_location(line, ", !dbg !").1?)?;
    let node = info.follow(attached, "var")?;
    let ty = info.follow(node, "type")?;
    let mut recorded = Static {
        symbol: symbol.to_owned(),
        kernel: None,
        name: node.text("name")?,
        dimensions: Vec::new(),
        element: info.describe(ty, false).filter(|it| it.size > 0)?,
    };
    // The optimiser may have split it up, or shrunk it to a flag.
    attached.get("expr").filter(|&it| it == "!DIExpression()")?;
    let is_shared = line.contains(" addrspace(3) ");
    if is_shared
        && ty.get("name").is_some_and(|it| it.starts_with("Storage<"))
        && let Shape::Struct(fields) = &recorded.element.shape
    {
        recorded.element = fields.first()?.layout.clone();
    }
    peel(&mut recorded);
    if is_shared && recorded.name == "SHARED" {
        let holds = |it: &&Holder| it.record.symbol() == Some(symbol) && it.is_unchanged();
        let distance = |it: &&Holder| it.local.line.abs_diff(node.number("line").unwrap_or(0));
        let holder = holders.iter().filter(holds).min_by_key(distance);
        recorded.name = holder.map(|it| it.local.name.clone()).unwrap_or_default();
        match holder {
            Some(it) if it.local.rust_type.starts_with("SharedTile<") => peel(&mut recorded),
            Some(it) => {
                if let (Some(width), &[length]) = (it.width(holders), &recorded.dimensions[..])
                    && length.checked_rem(width) == Some(0)
                {
                    recorded.dimensions = vec![length / width, width];
                }
            }
            None => {}
        }
    } else if is_shared {
        peel(&mut recorded);
    }
    Some(recorded)
}

/// Makes the outermost length of its element one of its dimensions.
fn peel(recorded: &mut Static) {
    if let Shape::Array(element, length) = recorded.element.shape.clone() {
        recorded.element = *element;
        recorded.dimensions.push(length);
    }
}

/// Nothing, if the kernel keeps several types there.
fn describe_dynamic(info: &DebugInfo, holders: &[&Holder]) -> Option<Static> {
    let element = |holder: &&Holder| {
        let ty = info.follow(info.numbered(holder.record.variable)?, "type")?;
        target(&info.describe(ty, true)?)
    };
    let mut elements = holders.iter().filter_map(element);
    let first = elements.next()?;
    let holder = holders.iter().find(|it| {
        let handles = ["SharedArray<", "Out<"];
        it.record.symbol().is_some() && it.is_unchanged()
            || handles
                .iter()
                .any(|name| it.local.rust_type.starts_with(name))
    })?;
    elements.all(|other| other == first).then(|| Static {
        symbol: DYNAMIC.to_owned(),
        kernel: Some(holder.function.to_owned()),
        name: holder.local.name.clone(),
        dimensions: Vec::new(),
        element: first,
    })
}

/// What the first pointer in a type points to.
fn target(layout: &Layout) -> Option<Layout> {
    match &layout.shape {
        Shape::Pointer { target, .. } => target.as_deref().cloned(),
        Shape::Struct(fields) => fields.iter().find_map(|field| target(&field.layout)),
        _ => None,
    }
}

impl Holder<'_> {
    /// Whether the variable has the record's value, with nothing added.
    fn is_unchanged(&self) -> bool {
        let expression = self.record.expression;
        expression.is_empty() || expression.starts_with("DW_OP_LLVM_fragment")
    }

    /// The constant width of an `Out2D`.
    fn width(&self, all: &[Self]) -> Option<u64> {
        self.local.rust_type.strip_prefix("Out2D<")?;
        let Shape::Struct(fields) = &self.local.layout.shape else {
            return None;
        };
        let field = fields.iter().find(|field| field.name == "width")?;
        let fragment = format!("DW_OP_LLVM_fragment, {}, 32", 8 * field.offset);
        let mut records = all.iter().map(|it| &it.record);
        let is_width =
            |it: &&Record| it.variable == self.record.variable && it.expression == fragment;
        records
            .find(is_width)?
            .value
            .strip_prefix("i32 ")?
            .parse()
            .ok()
    }
}
