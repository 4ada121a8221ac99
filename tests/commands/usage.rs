//! Bad command lines end with status 2 and a message that names the cause.

use crate::support::warplab;

#[test]
fn bad_input_is_refused_with_its_cause() {
    for (arguments, cause) in [
        ("jlia", "julia"),
        ("julia --variant tunde", "tuned"),
        ("julia --device cpu", "auto, sim, gpu or gpu:N"),
        ("julia --size 1e6", "the most allowed is 32,768"),
        ("julia --c nan,0", "from -100 to 100"),
        ("julia --c banana", "-0.8+0.156i"),
        ("julia --zoom 0", "from 0.01"),
        (
            "julia --output missing/julia.png",
            "cannot write missing/julia.png",
        ),
        ("julia --output .", "directory"),
        ("julia --output notes.txt", "writes a .png file"),
        ("vector-add --size 0", "the least allowed is 1"),
        ("vector-add --size -5", "the least allowed is 1"),
        ("vector-add --size 1.5", "whole number"),
        ("vector-add --size 1e12", "the most allowed"),
    ] {
        assert_eq!(warplab(arguments).exits(2).complains(&[cause]).stdout, "");
    }
}

#[test]
fn a_size_that_cannot_fit_is_refused() {
    warplab("vector-add --size 2e9 --device sim")
        .exits(2)
        .complains(&["22.35 GiB of device memory", "--size"]);
}

#[test]
fn the_list_names_each_lesson_and_its_question() {
    let stdout = warplab("list").exits(0).stdout;
    assert!(
        stdout
            .lines()
            .any(|line| line.trim().starts_with("julia") && line.ends_with('?')),
        "{stdout}"
    );
}
