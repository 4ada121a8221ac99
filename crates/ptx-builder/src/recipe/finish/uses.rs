//! What an instruction, a function and a whole kernel use.

use std::collections::{HashMap, HashSet};

use ptx_parser::{Function, Initial, Instruction, Module, Operand, Statement, Variable};

pub fn statements(function: &Function) -> impl Iterator<Item = &Statement> {
    function.body.iter().flatten()
}

pub fn instructions(function: &Function) -> impl Iterator<Item = &Instruction> {
    statements(function).filter_map(|statement| match statement {
        Statement::Instruction(instruction) => Some(instruction),
        _ => None,
    })
}

pub fn declared(function: &Function) -> impl Iterator<Item = &Variable> {
    statements(function).filter_map(|statement| match statement {
        Statement::Declare(variable) => Some(variable),
        _ => None,
    })
}

/// The registers, variables, labels and functions that an instruction names.
pub fn names(instruction: &Instruction) -> Vec<&str> {
    let mut found = Vec::from_iter(instruction.guard.as_ref().map(|guard| &*guard.predicate));
    add_names(&instruction.operands, &mut found);
    found
}

fn add_names<'m>(operands: &'m [Operand], found: &mut Vec<&'m str>) {
    for operand in operands {
        match operand {
            Operand::Name(name) | Operand::Not(name) | Operand::Offset(name, _) => found.push(name),
            Operand::Address { base, .. } => found.extend(base.as_deref()),
            Operand::Image {
                handle,
                coordinates,
            } => {
                found.push(handle);
                add_names(coordinates, found);
            }
            Operand::Vector(inner) | Operand::List(inner) => add_names(inner, found),
            Operand::Pair(first, name) => {
                add_names(std::slice::from_ref(first), found);
                found.push(name);
            }
            Operand::Integer(_) | Operand::F32(_) | Operand::F64(_) => {}
        }
    }
}

type Cost = fn(&[&Function]) -> u64;

/// Which functions and statics each function or static names. To take an address counts as a call.
pub struct Uses<'m> {
    named_by: HashMap<&'m str, Vec<&'m str>>,
    functions: HashMap<&'m str, &'m Function>,
}

impl<'m> Uses<'m> {
    pub fn new(module: &'m Module) -> Self {
        let defined = module.functions.iter().filter(|each| each.body.is_some());
        let functions: HashMap<_, _> = defined.map(|each| (&*each.name, each)).collect();
        let mut named_by = HashMap::new();
        for variable in &module.variables {
            let addresses = variable
                .initial
                .iter()
                .filter_map(|(_, value)| match value {
                    Initial::Address { name, .. } => Some(&**name),
                    Initial::Literal(_) => None,
                });
            named_by.insert(&*variable.name, addresses.collect());
        }
        for (&name, function) in &functions {
            let named = instructions(function).flat_map(names);
            named_by.insert(name, named.filter(|name| !name.starts_with('%')).collect());
        }
        Self {
            named_by,
            functions,
        }
    }

    pub fn reached_from(&self, start: &'m str) -> HashSet<&'m str> {
        let (mut reached, mut pending) = (HashSet::new(), vec![start]);
        while let Some(name) = pending.pop() {
            if reached.insert(name) {
                pending.extend(self.named_by(name));
            }
        }
        reached
    }

    /// The chain of calls from `start` whose `cost` is greatest. Recursion counts once.
    pub fn costliest_calls(&self, start: &'m str, cost: Cost) -> Vec<&'m Function> {
        self.search(start, cost, &mut HashMap::new()).1
    }

    fn search(
        &self,
        start: &'m str,
        cost: Cost,
        known: &mut HashMap<&'m str, (u64, Vec<&'m Function>)>,
    ) -> (u64, Vec<&'m Function>) {
        if let Some(found) = known.get(start) {
            return found.clone();
        }
        known.insert(start, Default::default());
        let chains = (self.named_by(start).iter()).map(|name| self.search(name, cost, known));
        let (_, mut chain) = chains.max_by_key(|found| found.0).unwrap_or_default();
        chain.extend(self.functions.get(start));
        let found = (cost(&chain), chain);
        known.insert(start, found.clone());
        found
    }

    fn named_by(&self, user: &str) -> &[&'m str] {
        self.named_by.get(user).map_or(&[], Vec::as_slice)
    }
}
