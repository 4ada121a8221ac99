//! Printing, assertions and panics. A failed launch spoils its process, so each case gets its own.

use std::process::Command;
use std::{env, thread};

use crate::{Device, PANICS, PASCAL, STANDARD, upload};

const CASE: &str = "FAILING_CASE";

/// In a process that `run_case` started, the case to launch.
fn own_case() -> Option<u32> {
    env::var(CASE).ok().map(|case| case.parse().unwrap())
}

/// Runs the calling test again for one case. Gives whether it passed, and all that it printed.
fn run_case(case: usize) -> (bool, String) {
    let output = Command::new(env::current_exe().unwrap())
        .args([thread::current().name().unwrap(), "--exact", "--nocapture"])
        .env(CASE, case.to_string())
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.success(), text)
}

/// The number of the first line that has `call`.
fn line_of(source: &str, call: &str) -> usize {
    1 + source.lines().position(|line| line.contains(call)).unwrap()
}

#[test]
fn assertions_fail_the_launch_and_show_their_values() {
    if let Some(case) = own_case() {
        let device = Device::load(PASCAL);
        return run!(device.assertions<<<1, 1, 0>>>(case));
    }
    let failures = [
        None,
        Some(("assert!(case", "`1 is not allowed`")),
        Some(("assert_ne!(case", "`in thread 0 (left: 2, right: 2)`")),
        Some(("assert_eq!(case", "`case / 3 == 0 (left: 1, right: 0)`")),
    ];
    for (case, failure) in failures.into_iter().enumerate() {
        let (passed, text) = run_case(case);
        assert_eq!(passed, failure.is_none(), "{text}");
        assert!(
            text.contains(&format!("case {case} is 100% under way")),
            "{text}"
        );
        assert!(text.contains("%d is 5%s\n"), "{text}");
        if let Some((call, message)) = failure {
            let line = line_of(include_str!("kernels/pascal.rs"), call);
            assert!(text.contains(&format!("pascal.rs:{line}")), "{text}");
            assert!(text.contains(message), "{text}");
        }
    }
}

#[test]
fn cuda_std_prints_and_asserts() {
    if let Some(case) = own_case() {
        let device = Device::load(STANDARD);
        return run!(device.assertions<<<1, 1, 0>>>(case));
    }
    let (passed, text) = run_case(0);
    assert!(passed, "{text}");
    assert!(text.contains("no case is 100% under way, 0\n"), "{text}");
    for (case, call, message) in [
        (1, "assert_ne!(case", "`in thread 0 (left: 1, right: 1)`"),
        (2, "assert_eq!(case", "`case / 2 == 0 (left: 1, right: 0)`"),
    ] {
        let (passed, text) = run_case(case);
        let line = line_of(include_str!("kernels/standard.rs"), call);
        assert!(!passed && text.contains(message), "{text}");
        assert!(text.contains(&format!("case {case} is 100%")), "{text}");
        assert!(text.contains(&format!("standard.rs:{line}")), "{text}");
    }
}

#[test]
fn a_panic_shows_its_values_on_the_simulator() {
    if let Some(case) = own_case() {
        let device = Device::load(PANICS);
        let (numbers, out) = (upload(&[1.0_f32; 30]), upload(&[0.0_f32; 32]));
        return run!(device.panics<<<1, 32, 0>>>(
            case, numbers.as_device_ptr(), numbers.len(), out.as_device_ptr()
        ));
    }
    // What a GPU prints, and what the simulator prints for one of the threads.
    let messages = [
        (
            "index out of bounds",
            "index out of bounds: the len is 30 but the index is 31",
        ),
        (
            "range out of bounds",
            "range out of bounds: the len is 30 but the range starts at 2 and ends at 31",
        ),
        ("{}: {} and {}, {} is {}% é", "9: -10 and 1.0, 9 is true% é"),
        (
            "assertion `left {} right` failed",
            "assertion `left == right` failed (left: 2.0, right: 3.0)",
        ),
        (
            "assertion `left {} right` failed: {}",
            "assertion `left != right` failed: thread ff (left: -4, right: -4)",
        ),
        (
            "assertion `left {} right` failed: {}",
            "assertion `left != right` failed: not five (left: 5, right: 5)",
        ),
        ("explicit panic", "0.25"),
        ("{} is no vote. {}", "{} is no vote. 7"),
        ("{} wide", "{} wide"),
    ];
    let _device = Device::load(PANICS);
    let name = cust::device::Device::get_device(0).unwrap().name().unwrap();
    let is_simulated = name.to_lowercase().contains("simulator");
    for (case, (fixed, with_values)) in messages.into_iter().enumerate() {
        let (passed, text) = run_case(case);
        let message = if is_simulated { with_values } else { fixed };
        assert!(
            !passed && text.contains(&format!("`{message}`")),
            "{message}\n{text}"
        );
        let line = line_of(include_str!("kernels/panics.rs"), "0 =>") + case;
        assert!(text.contains(&format!("panics.rs:{line}:")), "{text}");
    }
}
