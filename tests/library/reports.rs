//! Printing and assertions. A failed launch spoils its process, so each case gets its own.

use std::env;
use std::process::Command;

use crate::{Device, PASCAL};

const CASE: &str = "ASSERTION_CASE";

#[test]
fn assertions_fail_the_launch_and_show_their_values() {
    if let Ok(case) = env::var(CASE) {
        let (device, case) = (Device::load(PASCAL), case.parse::<u32>().unwrap());
        run!(device.assertions<<<1, 1, 0>>>(case));
        return;
    }
    let source = include_str!("kernels/pascal.rs");
    let failures = [
        None,
        Some(("assert!(case", "`1 is not allowed`")),
        Some(("assert_ne!(case", "`in thread 0 (left: 2, right: 2)`")),
        Some(("assert_eq!(case", "`case / 3 == 0 (left: 1, right: 0)`")),
    ];
    for (case, failure) in failures.into_iter().enumerate() {
        let output = Command::new(env::current_exe().unwrap())
            .args(["assertions_fail_the_launch", "--nocapture"])
            .env(CASE, case.to_string())
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.success(), failure.is_none(), "{text}");
        assert!(
            text.contains(&format!("case {case} is 100% under way")),
            "{text}"
        );
        assert!(text.contains("%d is 5%s\n"), "{text}");
        if let Some((call, message)) = failure {
            let line = 1 + source.lines().position(|line| line.contains(call)).unwrap();
            assert!(text.contains(&format!("pascal.rs:{line}")), "{text}");
            assert!(text.contains(message), "{text}");
        }
    }
}
