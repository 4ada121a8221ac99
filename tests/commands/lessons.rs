//! What must hold for every lesson in `warplab list`, and what the first few say.

use serde_json::Value;

use crate::support::{device, warplab};

/// One element, either side of a warp, and a partial block or tile.
const AWKWARD_SIZES: [u32; 4] = [1, 31, 33, 259];

fn course() -> Vec<Value> {
    let course = warplab("list --json")
        .exits(0)
        .json()
        .as_array()
        .unwrap()
        .clone();
    assert!(!course.is_empty());
    course
}

#[test]
fn every_lesson_verifies_at_its_default_size() {
    for lesson in course() {
        let name = lesson["name"].as_str().unwrap();
        let outcome = warplab(&format!("{name} --json")).exits(0);
        let report = outcome.json();
        assert_eq!(report["lesson"], name);
        assert!(
            device().starts_with(report["device"]["kind"].as_str().unwrap()) || device() == "auto"
        );
        assert!(report["device"]["name"].is_string());
        for run in outcome.verified_runs() {
            assert!(
                lesson["variants"]
                    .as_array()
                    .unwrap()
                    .contains(&run["variant"]),
                "{run}"
            );
            assert!(run["ms"].as_f64().unwrap() >= 0.0, "{run}");
        }
    }
}

#[test]
#[ignore = "runs every lesson several times over"]
fn every_lesson_verifies_at_awkward_sizes() {
    for lesson in course() {
        let name = lesson["name"].as_str().unwrap();
        if warplab(&format!("{name} --help"))
            .exits(0)
            .stdout
            .contains("--size")
        {
            for size in AWKWARD_SIZES {
                warplab(&format!("{name} --size {size} --json"))
                    .exits(0)
                    .verified_runs();
            }
        }
    }
}

#[test]
fn hello_prints_from_every_thread_once_the_host_waits() {
    let stdout = warplab("hello --variant asynchronous --size 6")
        .exits(0)
        .stdout;
    let at = |text: &str| {
        stdout
            .find(text)
            .unwrap_or_else(|| panic!("{text:?} is not in:\n{stdout}"))
    };
    assert_eq!(stdout.matches("Hello from").count(), 6);
    for number in 0..6 {
        let greeting = at(&format!(
            "Hello from thread {} of block {}\n",
            number % 4,
            number / 4
        ));
        assert!(
            at("I have not waited") < greeting && greeting < at("I have waited"),
            "{stdout}"
        );
    }
}

#[test]
fn what_kernels_print_stays_out_of_the_json() {
    warplab("--json hello")
        .exits(0)
        .complains(&["Hello from thread 3 of block 1"])
        .verified_runs();
}

#[test]
fn devices_describes_each_device() {
    for run in warplab("devices --json").exits(0).verified_runs() {
        assert_eq!(run["details"]["threads per warp"], "32");
    }
}

#[test]
fn devices_has_a_run_for_each_simulated_device() {
    let outcome = warplab("devices --device sim --json")
        .env("WARPLAB_SIM_DEVICES", "3")
        .exits(0);
    assert_eq!(outcome.verified_runs().len(), 3);
}

#[test]
fn two_and_seven_make_nine() {
    assert_eq!(
        warplab("add-numbers --json").exits(0).verified_runs()[0]["answer"],
        9
    );
}

#[test]
fn the_classic_vector_add_doubles_each_index() {
    let stdout = warplab("vector-add --classic").exits(0).stdout;
    assert_eq!(stdout.matches("verified").count(), 5, "{stdout}");
    assert!(stdout.contains("c = [0, 2, 4, ..., 2046]"), "{stdout}");
}

#[test]
fn a_lesson_that_runs_nothing_says_so() {
    let command = "fft --size 1 --width 8192 --variant shared --device sim --schedules 2";
    let caution = "nothing is verified or checked";
    let said = warplab(command).exits(0).stdout;
    assert!(
        said.contains("Skipped shared") && said.contains(caution),
        "{said}"
    );
    assert!(
        !said.contains("found nothing") && !said.contains("orders tried"),
        "{said}"
    );
    let outcome = warplab(&format!("{command} --json")).exits(0);
    assert_eq!(
        outcome.complains(&[caution]).json()["runs"],
        serde_json::json!([])
    );
}

#[test]
fn a_page_of_the_book_is_named_with_where_to_find_it() {
    let said = warplab("vector-add --device sim").exits(0).stdout;
    let page = "docs/course/1-first-kernels/vector-add.md, in Warplab's repository";
    assert!(said.replace('\n', " ").contains(page), "{said}");
}

#[test]
fn a_variant_that_cannot_take_the_size_is_skipped_with_its_reason() {
    let outcome = warplab("vector-add --size 1025 --json").exits(0);
    assert_eq!(outcome.verified_runs().len(), 4);
    let skipped = &outcome.json()["skipped"][0];
    assert_eq!(skipped["variant"], "threads");
    assert!(skipped["reason"].as_str().unwrap().contains("1,024"));
}

#[test]
fn only_a_gpu_shows_rates() {
    let stdout = warplab("vector-add --size 1000").exits(0).stdout;
    let on_gpu = stdout.contains("running on GPU");
    for heading in ["GB/s", "of peak", "with copies"] {
        assert_eq!(stdout.contains(heading), on_gpu, "{stdout}");
    }
    assert_eq!(
        stdout.contains("CPU time (simulating)"),
        !on_gpu,
        "{stdout}"
    );
}
