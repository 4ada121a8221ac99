//! A function under test, with its inputs and what the CPU made of them.

use serde::{Deserialize, Serialize};

use crate::Scalar;

/// The types and helpers that every function can use.
const SUPPORT: &str = include_str!("../programs/support.rs");

/// The length of `table`, the last argument of every function. Element `i` of it is `i`.
pub const TABLE_LEN: u32 = 1 << 18;

/// A parameter or a result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub ty: Scalar,
}

/// A function from scalars to scalars. Each row of inputs is one call, and one thread on the device.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    /// What it was generated from. It also names the function, so it is unique in a module.
    pub seed: u64,
    pub parameters: Vec<Variable>,
    /// Statements that define a variable for each result.
    pub body: String,
    pub results: Vec<Variable>,
    /// The bits of each parameter, row after row.
    pub inputs: Vec<u128>,
    /// The bits of each result, row after row.
    pub expected: Vec<u128>,
}

impl Function {
    pub fn rows(&self) -> usize {
        self.inputs.len() / self.parameters.len()
    }

    /// Its definition in Rust.
    pub fn source(&self) -> String {
        let parameters = join(&self.parameters, |_, Variable { name, ty }| {
            format!("{name}: {ty}")
        });
        let types = join(&self.results, |_, result| result.ty.to_string());
        let names = join(&self.results, |_, result| result.name.clone());
        let Self { seed, body, .. } = self;
        format!(
            "fn f{seed}({parameters}, table: &[u32]) -> ({types},) {{\n{body}    ({names},)\n}}\n"
        )
    }

    /// A function that makes the call for one row. Each value lies at the start of its `u128`.
    fn caller(&self) -> String {
        let (seed, inputs, outputs) = (self.seed, self.parameters.len(), self.results.len());
        let arguments = join(&self.parameters, |column, _| {
            format!("*input.add(row * {inputs} + {column}).cast()")
        });
        let places = join(&self.results, |column, _| {
            format!("*output.add(row * {outputs} + {column}).cast()")
        });
        format!(
            "unsafe fn call{seed}(row: usize, input: *const u128, table: &[u32], output: *mut u128) {{\n    \
            ({places},) = f{seed}({arguments}, table);\n}}\n"
        )
    }
}

/// The text that the CPU's program and the module of kernels have in common.
pub fn shared_source(functions: &[Function]) -> String {
    let definitions = functions
        .iter()
        .map(|function| format!("\n{}\n{}", function.source(), function.caller()));
    SUPPORT.to_owned() + &definitions.collect::<String>()
}

fn join(variables: &[Variable], show: impl Fn(usize, &Variable) -> String) -> String {
    let shown = variables
        .iter()
        .enumerate()
        .map(|(column, variable)| show(column, variable));
    shown.collect::<Vec<_>>().join(", ")
}
