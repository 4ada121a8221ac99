//! The facts and options of `reduce`, `dot`, `scan` and `histogram`.

use crate::support::warplab;

#[test]
fn the_dynamic_reduction_takes_any_power_of_two_and_nothing_else() {
    for (threads, launches) in [(32, "4"), (256, "3"), (1024, "2")] {
        let command = format!("reduce --variant dynamic --size 70001 --threads {threads} --json");
        let runs = warplab(&command).exits(0).verified_runs();
        assert_eq!(runs[0]["details"]["launches"], launches);
    }
    warplab("reduce --threads 96")
        .exits(2)
        .complains(&["power of two"]);
}

#[test]
fn a_scan_ends_in_the_sum_on_either_side_of_a_tile() {
    // The last size has more tiles than a warp looks back over at once.
    for size in [4095, 4096, 4097, 300_007] {
        let runs = |lesson: &str| {
            warplab(&format!("{lesson} --size {size} --json"))
                .exits(0)
                .verified_runs()
        };
        let (sums, scans) = (runs("reduce"), runs("scan"));
        assert_eq!((sums.len(), scans.len()), (8, 4));
        assert!(scans.iter().all(|run| run["answer"] == sums[0]["answer"]));
    }
}

#[test]
fn the_tuned_scan_is_right_on_either_side_of_a_row_a_warp_and_a_tile() {
    // The last size has more tiles than a warp looks back over at once.
    for size in [3, 127, 129, 2559, 2561, 20_479, 20_480, 20_481, 700_002] {
        warplab(&format!("scan --variant tuned --size {size} --json"))
            .exits(0)
            .verified_runs();
    }
}

#[test]
fn batched_sums_are_right_wherever_the_end_cuts_a_batch() {
    for command in [
        "reduce --variant batches",
        "reduce --variant tuned",
        "dot --variant tuned --blocks 2",
    ] {
        for size in [3, 130, 387, 511, 512, 513, 16_385] {
            warplab(&format!("{command} --size {size} --json"))
                .exits(0)
                .verified_runs();
        }
    }
}

#[test]
fn a_dot_product_passes_with_256_and_with_512_blocks_within_a_stated_tolerance() {
    for blocks in [256, 512] {
        let runs = warplab(&format!("dot --size 131072 --blocks {blocks} --json"))
            .exits(0)
            .verified_runs();
        assert_eq!(runs.len(), 2);
        assert!(runs.iter().all(|run| run["details"]["allowed"] == "2.1e-6"));
    }
}

#[test]
fn a_dot_product_takes_few_blocks_or_many_but_not_none() {
    for blocks in [1, 3, 1000] {
        warplab(&format!("dot --size 70003 --blocks {blocks} --json"))
            .exits(0)
            .verified_runs();
    }
    warplab("dot --blocks 0").exits(2).complains(&["least"]);
}

#[test]
fn a_histogram_counts_any_file() {
    let every_byte: Vec<u8> = (0..=255).collect();
    for contents in [&[][..], b"x", &every_byte, &[0xff; 10_001]] {
        let runs = warplab("histogram --input data --json")
            .with_file("data", contents)
            .exits(0)
            .verified_runs();
        assert_eq!(runs.len(), 3);
        assert!(runs.iter().all(|run| run["answer"] == contents.len()));
    }
}

#[test]
fn a_histogram_names_the_commonest_bytes() {
    let stdout = warplab("histogram --input word")
        .with_file("word", b"banana")
        .exits(0)
        .stdout
        .replace('\n', " ");
    assert!(stdout.contains("'a' (3), 'n' (2), 'b' (1)"), "{stdout}");
}

#[test]
fn a_histogram_counts_equal_bytes_into_one_bin() {
    let outcome = warplab("histogram --fill 65 --size 100003").exits(0);
    let stdout = outcome.stdout.replace('\n', " ");
    assert!(stdout.contains("Commonest: 'A' (100,003)."), "{stdout}");

    for (options, cause) in [
        ("--fill 256", "the most allowed is 255"),
        ("--fill -1", "the least allowed is 0"),
        ("--fill 0 --input data", "cannot be used with"),
    ] {
        warplab(&format!("histogram {options}"))
            .exits(2)
            .complains(&[cause]);
    }
}

#[test]
fn a_histogram_refuses_what_it_cannot_read() {
    for path in ["absent.txt", "."] {
        warplab(&format!("histogram --input {path}"))
            .exits(2)
            .complains(&["cannot read", path]);
    }
}

#[test]
fn the_racy_histogram_loses_counts() {
    let outcome = warplab("histogram --variant racy --size 100000 --json")
        .exits(1)
        .complains(&["of 100,000 counts were lost"]);
    let run = &outcome.json()["runs"][0];
    assert_eq!(run["verified"], false);
    assert!(run["answer"].as_u64().unwrap() < 100_000);
}
