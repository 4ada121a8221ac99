//! Refuses names that are reserved, declared twice or never declared.

use std::collections::HashSet;

use ptx_parser::{Function, Initial, Instruction, Module, Space, Statement, Variable, isa};

use super::report::Report;
use super::uses::{declared, names, statements};

/// The names that one block declares.
#[derive(Default)]
struct Scope<'m> {
    names: HashSet<&'m str>,
    /// `%r<N>` is kept as `%r` and its count.
    families: Vec<(&'m str, u32)>,
    /// What is not yet known to be declared, with the line that uses it.
    uses: Vec<(&'m str, u32)>,
}

pub fn check(module: &Module) -> Result<(), Report> {
    let functions = (module.functions.iter()).map(|each| (&*each.name, Some(each.line)));
    let variables = (module.variables.iter()).map(|each| (&*each.name, None));
    let mut globals = HashSet::new();
    for (name, line) in functions.chain(variables) {
        if isa::RESERVED_NAMES.contains(&name) {
            let message = format!("NVIDIA's assembler reserves the name `{name}`");
            return Err(Report::new(message, line, "rename the kernel or static"));
        }
        globals.insert(name);
    }
    (module.variables.iter()).try_for_each(|variable| check_initial_addresses(module, variable))?;
    (module.functions.iter()).try_for_each(|function| check_body(function, &globals))
}

fn check_initial_addresses(module: &Module, variable: &Variable) -> Result<(), Report> {
    let is_shared = |name: &str| {
        // LLVM declares it inside the function, if only one uses it.
        let inner = module.functions.iter().flat_map(declared);
        (module.variables.iter().chain(inner))
            .any(|other| other.name == name && other.space == Space::Shared)
    };
    for (_, value) in &variable.initial {
        if let Initial::Address { name, .. } = value
            && is_shared(name)
        {
            let message = format!(
                "the static `{}` starts with the address of `{name}`, which is in shared memory",
                variable.name
            );
            let help = "each block has its own shared memory, so take the address in the kernel";
            return Err(Report::new(message, None, help));
        }
    }
    Ok(())
}

fn check_body(function: &Function, globals: &HashSet<&str>) -> Result<(), Report> {
    // A label may follow its use, so a use is looked up when its block ends, and then further out.
    let (mut scope, mut outer) = (Scope::default(), Vec::new());
    for statement in statements(function) {
        match statement {
            Statement::Open => outer.push(std::mem::take(&mut scope)),
            Statement::Close => {
                let inner = std::mem::replace(&mut scope, outer.pop().unwrap_or_default());
                let undeclared = inner.uses.iter().filter(|(name, _)| !inner.declares(name));
                scope.uses.extend(undeclared);
            }
            Statement::Declare(variable) => match variable.family {
                Some(count) => scope.families.push((&variable.name, count)),
                None => scope.declare(&variable.name, variable.line)?,
            },
            Statement::Label { name, line } => scope.declare(name, *line)?,
            Statement::BranchTargets { name, .. } => scope.declare(name, function.line)?,
            Statement::Instruction(instruction) => {
                let uses = used_names(instruction).map(|name| (name, instruction.line));
                scope.uses.extend(uses);
            }
        }
    }
    let is_known = |name: &str| {
        let mut parameters = function.parameters.iter().chain(&function.returns);
        globals.contains(name)
            || parameters.any(|each| each.name == name)
            || isa::is_predefined(name)
    };
    match scope.uses.into_iter().find(|(name, _)| !is_known(name)) {
        Some((name, line)) => Err(Report::new(
            format!("inline PTX uses `{name}`, which is not declared"),
            Some(line),
            "declare it with `.reg`, pass it as an operand of `asm!`, or add a missing `;` before it",
        )),
        None => Ok(()),
    }
}

/// Without components such as `.x`. A call may name a prototype, which the parser does not keep.
fn used_names(instruction: &Instruction) -> impl Iterator<Item = &str> {
    let is_call = instruction.opcode.starts_with("call");
    let names = if is_call {
        Vec::new()
    } else {
        names(instruction)
    };
    names.into_iter().filter_map(|name| name.split('.').next())
}

impl<'m> Scope<'m> {
    fn declare(&mut self, name: &'m str, line: u32) -> Result<(), Report> {
        if self.names.insert(name) {
            return Ok(());
        }
        Err(Report::new(
            format!("inline PTX declares `{name}` twice"),
            Some(line),
            "inlining and unrolling copy an `asm!`, so put its text between `{{` and `}}`",
        ))
    }

    fn declares(&self, name: &str) -> bool {
        let is_member = |&(family, count): &(&str, u32)| {
            let index = name.strip_prefix(family).map(str::parse::<u32>);
            index.is_some_and(|index| index.is_ok_and(|index| index < count))
        };
        self.families.iter().any(is_member) || self.names.contains(name)
    }
}
