//! The reference: the same functions, compiled by plain rustc and run on the CPU.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::Function;
use crate::function::{TABLE_LEN, shared_source};

const MAIN: &str = include_str!("../programs/reference.rs");

/// Fills in what each function is expected to return.
pub fn run_on_cpu(functions: &mut [Function]) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let path = |name| scratch.path().join(name);
    let inputs: Vec<u128> = functions
        .iter()
        .flat_map(|function| function.inputs.clone())
        .collect();
    fs::write(path("inputs"), bytemuck::cast_slice(&inputs))?;
    fs::write(path("reference.rs"), program(functions))?;

    // Unoptimised, it is quick to build and shares none of the optimiser's faults with the kernels.
    // Debug assertions stay on, to catch a rule that has undefined behaviour.
    let mut rustc = Command::new("rustc");
    rustc.args([
        "--edition=2021",
        "-Coverflow-checks=off",
        "-Cpanic=abort",
        "-Ccodegen-units=1",
    ]);
    run(rustc
        .arg(path("reference.rs"))
        .arg("-o")
        .arg(path("reference")))?;
    let outputs = run(Command::new(path("reference")).arg(path("inputs")))?;

    let mut outputs = outputs
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| u128::from_le_bytes(bytes));
    for function in functions {
        let count = function.rows() * function.results.len();
        function.expected = outputs.by_ref().take(count).collect();
        ensure!(
            function.expected.len() == count,
            "the CPU's program stopped early"
        );
    }
    Ok(())
}

fn program(functions: &[Function]) -> String {
    let calls = functions.iter().map(|function| {
        let (inputs, outputs) = (function.parameters.len(), function.results.len());
        format!(
            "(call{}, {}, {inputs}, {outputs}),\n",
            function.seed,
            function.rows()
        )
    });
    format!(
        "{}\n{MAIN}\nconst TABLE_LEN: u32 = {TABLE_LEN};\nconst CALLS: &[Call] = &[\n{}];\n",
        shared_source(functions),
        calls.collect::<String>()
    )
}

/// Returns the command's standard output.
fn run(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .with_context(|| format!("cannot run {program}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{program} failed, so one of the fuzzer's rules is wrong:\n{errors}"
    );
    Ok(output.stdout)
}
