//! The fuzzer from outside, and the faults that it has found. `WARPLAB_DEVICE=gpu` runs these on a GPU.

mod arithmetic;
mod findings;
mod pointers;
mod slices;

use std::env;

use fuzz_rust::{Finding, Function, Fuzzer, Scalar, Variable};

const PROGRAM: &str = env!("CARGO_BIN_EXE_fuzz-rust");

/// A function of `x` and `y` that returns `expression`. A row is both inputs and the right result.
fn function(seed: u64, from: Scalar, expression: &str, to: Scalar, rows: &[[u128; 3]]) -> Function {
    let variable = |name: &str, ty| Variable {
        name: name.into(),
        ty,
    };
    Function {
        seed,
        parameters: vec![variable("x", from), variable("y", from)],
        body: format!("    let result = {expression};\n"),
        results: vec![variable("result", to)],
        inputs: rows.iter().flat_map(|&[x, y, _]| [x, y]).collect(),
        expected: rows.iter().map(|&[.., result]| result).collect(),
    }
}

fn findings(functions: &[Function]) -> Vec<Finding> {
    let device = env::var(driver::DEVICE_VARIABLE).unwrap_or("sim".into());
    let fuzzer = Fuzzer {
        program: PROGRAM.into(),
        device,
    };
    fuzzer
        .test(functions, tempfile::tempdir().unwrap().path())
        .unwrap()
}

#[track_caller]
fn assert_right(functions: &[Function]) {
    let findings: Vec<_> = findings(functions).iter().map(Finding::to_string).collect();
    assert!(findings.is_empty(), "{}", findings.join("\n\n"));
}
