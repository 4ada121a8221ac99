//! The Julia lesson's count, options and picture.

use std::fs;

use crate::support::{Outcome, warplab};

fn picture(outcome: &Outcome) -> image::RgbImage {
    image::open(outcome.file("julia.png")).unwrap().into_rgb8()
}

#[test]
fn every_variant_counts_the_points_that_stay_and_the_picture_shows_them() {
    const STAYING: f64 = 274_423.0;
    let is_the_count = |count: f64| (count - STAYING).abs() <= 0.0005 * STAYING;
    let outcome = warplab("julia --colours classic --json").exits(0);
    let runs = outcome.verified_runs();
    assert_eq!(runs.len(), 3);
    assert!(
        runs.iter()
            .all(|run| is_the_count(run["answer"].as_f64().unwrap())),
        "{runs:?}"
    );
    let picture = picture(&outcome);
    assert_eq!(picture.dimensions(), (1000, 1000));
    assert!(is_the_count(
        picture.pixels().filter(|pixel| pixel.0 == [255; 3]).count() as f64
    ));
}

#[test]
fn every_variant_and_either_spelling_of_c_give_one_picture() {
    let draw = |options| picture(&warplab(&format!("julia --size 150x70 {options}")).exits(0));
    let expected = draw("--c -0.8+0.156i --variant blocks");
    assert_eq!(expected.dimensions(), (150, 70));
    assert!(draw("--c -0.8,0.156 --variant tiles") == expected);
    assert!(draw("--c=-0.8,0.156 --variant tuned") == expected);
    assert!(draw("--variant tuned") != expected);
}

#[test]
fn the_tuned_kernel_covers_either_side_of_a_blocks_rows() {
    for size in ["7x127", "8x128", "9x129", "17x300"] {
        warplab(&format!("julia --variant tuned --size {size} --json"))
            .exits(0)
            .verified_runs();
    }
}

#[test]
fn any_steps_centre_and_zoom_verify() {
    for options in [
        "--steps 1",
        "--steps 7",
        "--steps 72",
        "--steps 1000 --c -0.8,0.156",
        "--centre 0.3-0.2i --zoom 40",
        "--c 100,-100 --zoom 0.01",
    ] {
        warplab(&format!("julia --size 45 --json {options}"))
            .exits(0)
            .verified_runs();
    }
}

#[test]
fn an_old_picture_is_replaced_only_by_a_finished_one() {
    let refused = warplab("julia --size 0 --output old.png")
        .with_file("old.png", b"old")
        .exits(2);
    assert_eq!(fs::read(refused.file("old.png")).unwrap(), b"old");

    let replaced = warplab("julia --size 20 --output old.png")
        .with_file("old.png", b"old")
        .exits(0);
    assert_eq!(image::open(replaced.file("old.png")).unwrap().width(), 20);
    assert_eq!(fs::read_dir(replaced.file(".")).unwrap().count(), 1);
}
