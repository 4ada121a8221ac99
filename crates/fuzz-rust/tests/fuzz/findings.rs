//! Each way of failing is found, and laid at the right function.

use fuzz_rust::Function;
use fuzz_rust::Scalar::Unsigned;

use crate::{findings, function};

/// Should return `x + y`.
fn sum(seed: u64, expression: &str) -> Function {
    function(
        seed,
        Unsigned(8),
        expression,
        Unsigned(8),
        &[[1, 2, 3], [200, 100, 44]],
    )
}

#[test]
fn a_wrong_result_shows_its_inputs_and_both_values() {
    let found = findings(&[sum(6, "x + y"), sum(7, "x.saturating_add(y)")]);
    assert_eq!(found.len(), 1);
    assert_eq!(
        found[0].to_string(),
        "\
seed 7:
fn f7(x: u8, y: u8, table: &[u32]) -> (u8,) {
    let result = x.saturating_add(y);
    (result,)
}
with x = 200u8, y = 100u8, result is
    on the CPU:    44u8
    on the device: 255u8"
    );
    assert_eq!(found[0].arguments(), "--seed 7 --count 1");
}

#[test]
fn a_result_that_is_never_written_is_wrong() {
    let mut silent = sum(0, "x + y");
    silent.body =
        "    let result: u8 = unsafe { core::arch::asm!(\"exit;\", options(noreturn)) };\n".into();
    let found = findings(&[silent]);
    assert!(found[0].problem.ends_with("never written"), "{found:?}");
}

#[test]
fn a_failure_hides_no_other_function() {
    let unloadable = "{ unsafe { core::arch::asm!(\"add.u32 1, 2;\") }; x + y }";
    let found = findings(&[
        sum(0, "x + y"),
        sum(1, "no_such_function(x, y)"),
        sum(2, unloadable),
        sum(3, "table[(x as usize) << 17] as u8"),
        sum(4, "x - y"),
        sum(5, "y + x"),
    ]);
    let problems = [
        "does not build",
        "does not load",
        "does not finish",
        "with x = 1u8",
    ];
    assert_eq!(found.len(), problems.len(), "{found:?}");
    for ((seed, problem), finding) in (1..).zip(problems).zip(found) {
        assert_eq!(finding.seeds, seed..=seed);
        assert!(finding.problem.starts_with(problem), "{finding}");
    }
}
