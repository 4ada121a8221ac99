//! What went wrong, and how to see it again.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use crate::Function;

/// A wrong result, or a failure to build, load or launch.
#[derive(Debug)]
pub struct Finding {
    /// The functions at fault. There are several only if the failure could not be narrowed.
    pub seeds: RangeInclusive<u64>,
    /// The function's text, if there is just one.
    pub source: Option<String>,
    pub problem: String,
}

impl Finding {
    /// `functions` must not be empty.
    pub(crate) fn new(functions: &[Function], problem: String) -> Self {
        Self {
            seeds: functions[0].seed..=functions[functions.len() - 1].seed,
            source: (functions.len() == 1).then(|| functions[0].source()),
            problem,
        }
    }

    /// The arguments of the fuzzer that choose these functions.
    pub fn arguments(&self) -> String {
        let (first, last) = (self.seeds.start(), self.seeds.end());
        format!("--seed {first} --count {}", last - first + 1)
    }
}

impl Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, last) = (self.seeds.start(), self.seeds.end());
        match &self.source {
            Some(source) => write!(formatter, "seed {first}:\n{source}")?,
            None => writeln!(formatter, "seeds {first} to {last}:")?,
        }
        formatter.write_str(self.problem.trim_end())
    }
}

/// Describes the first value in `outputs` that is not the expected one, if any.
pub fn first_difference(function: &Function, outputs: &[u128]) -> Option<String> {
    let Function {
        parameters,
        results,
        expected,
        ..
    } = function;
    let result = |index: usize| &results[index % results.len()];
    let differs = |&index: &usize| !result(index).ty.is_same(outputs[index], expected[index]);
    let index = (0..expected.len()).find(differs)?;

    let row = &function.inputs[index / results.len() * parameters.len()..];
    let inputs = parameters
        .iter()
        .zip(row)
        .map(|(parameter, &bits)| format!("{} = {}", parameter.name, parameter.ty.literal(bits)));
    let (name, ty) = (&result(index).name, result(index).ty);
    let on_device = if outputs[index] == unwritten(expected[index]) {
        "never written".to_owned()
    } else {
        ty.literal(outputs[index])
    };
    Some(format!(
        "with {}, {name} is\n    on the CPU:    {}\n    on the device: {on_device}",
        inputs.collect::<Vec<_>>().join(", "),
        ty.literal(expected[index]),
    ))
}

/// What an output holds before the launch. It is never the right value, nor a NaN if that is one.
pub fn unwritten(expected: u128) -> u128 {
    expected ^ 0x5a5a_5a5a_5a5a_5a5a_5a5a_5a5a_5a5a_5a5a
}
