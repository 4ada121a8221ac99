//! The check runs unasked, and the options that widen it, soften it or switch it off.

use serde_json::json;

use crate::support::{Invocation, mistakes, warplab};

const ORDERING: &str = include_str!(concat!(env!("OUT_DIR"), "/ordering.ptx"));

fn run(kernel: &str, options: &str) -> Invocation {
    let line = format!("run k.ptx --kernel {kernel} --grid 2 --block 128 --arg zeros:8");
    warplab(&format!("{line} --device sim {options}")).with_file("k.ptx", ORDERING.as_bytes())
}

#[test]
fn a_race_fails_a_plain_run_and_a_plain_lesson() {
    run("plain_count", "").exits(1).complains(&["error[race]"]);
    let lesson = mistakes("scan --variant one-barrier --device sim --json").exits(1);
    assert_eq!(lesson.json()["runs"][0]["verified"], false);
}

#[test]
fn an_option_or_a_variable_switches_the_check_off_and_the_option_wins() {
    let unchecked = run("plain_count", "--no-check --json").exits(0).json();
    assert!(unchecked.get("findings").is_none());
    run("plain_count", "").env("WARPLAB_CHECK", "0").exits(0);
    (run("plain_count", "--check").env("WARPLAB_CHECK", "0")).exits(1);
    let unclear = run("plain_count", "").env("WARPLAB_CHECK", "maybe");
    unclear.exits(2).complains(&["WARPLAB_CHECK", "1 or 0"]);
}

#[test]
fn an_allowed_kind_is_a_warning_and_the_others_still_fail() {
    let allowed = run("changed_flag", "--allow same-value-race --json").exits(0);
    let report = allowed.complains(&["warning[same-value-race]"]).json();
    assert_eq!(report["findings"], json!([]));
    assert_eq!(report["warnings"][0]["kind"], "same-value-race");
    run("plain_count", "--allow same-value-race").exits(1);
    (run("plain_count", "").env("WARPLAB_ALLOW", "uninitialised, race")).exits(0);
    (run("plain_count", "--allow out-of-bounds").exits(2)).complains(&["ends the launch"]);
    (run("plain_count", "--allow rase").exits(2)).complains(&["rase", "`race`"]);
}

#[test]
fn another_order_loses_other_updates_and_its_seed_repeats_it() {
    let result = |options: &str, status| {
        run("plain_count", &format!("--no-check --json {options}"))
            .exits(status)
            .json()
    };
    let finding = &result("--schedules 5", 1)["findings"][0];
    assert_eq!(finding["kind"], "order-dependent");
    let seed = finding["action"]
        .as_str()
        .unwrap()
        .rsplit(' ')
        .next()
        .unwrap();
    let repeated = result(&format!("--schedule-seed {seed}"), 0)["outputs"][0]["values"][0].clone();
    let words = format!("as {:#x} with seed", repeated.as_u64().unwrap());
    assert!(
        finding["action"].as_str().unwrap().contains(&words),
        "{finding}"
    );
    let locked = run("ticket_lock", "--schedules 2").exits(0);
    assert!(locked.stdout.contains("None changed a result"));
}

#[test]
fn a_large_launch_is_sampled_and_says_so() {
    let line = "matmul --variant naive --size 400 --device sim --json";
    let sample = &warplab(line).exits(0).verified_runs()[0]["sample"];
    assert!(sample["checked"].as_u64().unwrap() < sample["blocks"].as_u64().unwrap());
}

#[test]
fn a_check_that_would_not_fit_in_memory_is_refused_before_the_work() {
    let outcome = warplab("reduce --size 5e7 --check").under_ulimit("-d 1000000");
    outcome.exits(2).complains(&["host memory"]);
}
