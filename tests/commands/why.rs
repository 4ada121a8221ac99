//! `--why`, on kernels whose mistakes the check cannot see.

use serde_json::{Value, json};

use crate::support::{Invocation, mistakes, warplab};

const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/planted.ptx"));
const SOURCE: &str = include_str!("../mistakes/planted_kernels.rs");

fn run(line: &str) -> Invocation {
    warplab(&format!("run k.ptx --device sim --kernel {line}")).with_file("k.ptx", PTX.as_bytes())
}

fn why(line: &str, element: &str) -> Value {
    run(&format!("{line} --json --why {element}"))
        .exits(0)
        .json()["why"]
        .clone()
}

fn line_of(words: &str) -> usize {
    SOURCE
        .lines()
        .position(|line| line.contains(words))
        .unwrap()
        + 1
}

fn inputs(why: &Value) -> String {
    let name = |it: &Value| format!("{}{}", it["buffer"].as_str().unwrap(), it["index"]);
    Vec::from_iter(why["inputs"].as_array().unwrap().iter().map(name)).join(" ")
}

const REVERSE: &str = "tile_off_by_one --grid 2 --block 32 --arg ramp:64 --arg out:64";
const ROUNDABOUT: &str =
    "roundabout --grid 1 --block 4 --arg ramp:4 --arg list:3,2,1,0 --arg 2 --arg out:4";

#[test]
fn a_read_of_shared_memory_leads_to_the_thread_that_supplied_it() {
    let story = why(REVERSE, "out[37]");
    assert_eq!(
        (&story["block"], &story["thread"]),
        (&json!([1, 0, 0]), &json!([5, 0, 0]))
    );
    assert_eq!(story["line"], line_of("Should be `31 - t`"));
    assert_eq!(story["inputs"], json!([{"buffer": "x", "index": 59}]));
    let text = run(&format!("{REVERSE} --why out[37]")).exits(0).stdout;
    let supplier = "[27] = 59.0, written by thread (27, 0, 0) of block (1, 0, 0)";
    assert!(
        text.contains(supplier) && text.contains("x[59] = 59.0, read"),
        "{text}"
    );
}

#[test]
fn data_is_followed_through_fields_local_arrays_and_calls_and_an_index_is_no_input() {
    assert_eq!(inputs(&why(ROUNDABOUT, "out[1].x")), "points0 points1");
    let story = why(ROUNDABOUT, "out[1].y");
    assert_eq!(
        (inputs(&story).as_str(), &story["value"]),
        ("points2", &json!("4.0"))
    );
    let text = run(&format!("{ROUNDABOUT} --why out[1].y")).exits(0).stdout;
    assert!(
        text.contains("points[2].x = 4.0") && text.contains("its index: order[1] = 2"),
        "{text}"
    );
}

#[test]
fn an_element_that_no_thread_wrote_says_so() {
    let line = "missed_last_element --grid 1 --block 8 --arg ramp:8 --arg out:8";
    assert_eq!(why(line, "out[7]")["written_by"], "nobody");
    assert_eq!(why(line, "x[7]")["written_by"], "host");
}

#[test]
fn the_first_infinity_and_the_first_nan_are_placed() {
    let line = "overflowing_softmax --grid 1 --block 2 --arg list:1,100 --arg out:2";
    let story = why(line, "out[1]");
    assert_eq!(
        story["non_finite"][1]["line"],
        line_of("Divides infinities")
    );
    assert_eq!(
        story["non_finite"][1]["action"],
        "gets NaN from a division of inf and inf"
    );
    assert!(
        story["non_finite"][0]["action"]
            .as_str()
            .unwrap()
            .starts_with("gets inf")
    );
    // 1 over infinity is a plain 0.
    assert_eq!(why(line, "out[0]")["non_finite"], json!([]));
}

#[test]
fn a_story_crosses_launches_and_shuffles() {
    let line = "reduce --variant shuffle --size 300 --why [0] --json";
    let story = &warplab(line).env("WARPLAB_DEVICE", "sim").exits(0).json()["why"];
    assert_eq!(
        inputs(story),
        Vec::from_iter((0..300).map(|i| format!("values{i}"))).join(" ")
    );
}

/// The story of `to[3]`, in a warp that runs `body` and stores `%v` there. `%t` is the thread's
/// index, `%x` its element of a ramp, and `%from` that element's address.
fn story_of(body: &str) -> String {
    let ptx = format!(
        ".version 8.0\n.target sm_90\n.address_size 64
        .entry k(.param .u64 from, .param .u64 to) {{
            .reg .pred %p; .reg .b32 %t, %x, %v, %own; .reg .b64 %from, %to;
            .shared .align 16 .b32 tile[32]; .shared .align 8 .b64 full;
            mov.u32 %t, %tid.x; mov.u32 %own, tile; mad.lo.u32 %own, %t, 4, %own;
            ld.param.u64 %from, [from]; mad.wide.u32 %from, %t, 4, %from; ld.global.u32 %x, [%from];
            ld.param.u64 %to, [to];
            {body}
            mad.wide.u32 %to, %t, 4, %to; st.global.u32 [%to], %v;
        }}"
    );
    let line = "run k.ptx --device sim --grid 1 --block 32 --arg u32:ramp:32 --arg u32:out:32 \
                --no-check --why [3]";
    let run = warplab(line).with_file("k.ptx", ptx.as_bytes());
    run.exits(0).stdout
}

#[test]
fn a_vote_shows_its_result_and_is_told_once() {
    let ballot = "setp.lt.u32 %p, %x, 5; vote.sync.ballot.b32 %v, %p, -1;";
    let also_as_index = "shr.u32 %x, %v, 8; add.u32 %t, %t, %x;";
    let text = story_of(&format!("{ballot} {also_as_index}"));
    for once in [
        "0b00000000_00000000_00000000_00011111, a vote",
        "and 26 more",
    ] {
        assert_eq!(text.matches(once).count(), 1, "{text}");
    }
    let any = "setp.eq.u32 %p, %x, 5; vote.sync.any.pred %p, %p, -1; selp.u32 %v, 1, 2, %p;";
    assert!(story_of(any).contains("true, a vote"));
    assert!(story_of("redux.sync.add.u32 %v, %x, -1;").contains("496, a vote or reduction"));
}

#[test]
fn a_copy_is_no_source_until_it_has_landed() {
    let bulk = "setp.eq.u32 %p, %t, 0; @%p mbarrier.init.shared.b64 [full], 1; bar.sync 0;
        @%p mbarrier.arrive.expect_tx.shared.b64 _, [full], 128;
        @%p cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%from], 128, [full];
        bar.sync 0;";
    let for_bulk = "wait: mbarrier.try_wait.parity.shared.b64 %p, [full], 0; @!%p bra wait;";
    let plain = "cp.async.ca.shared.global [%own], [%from], 4;";
    let read = "ld.shared.u32 %v, [%own];";
    for (copy, wait) in [(bulk, for_bulk), (plain, "cp.async.wait_all;")] {
        let early = story_of(&[copy, read, wait].join("\n"));
        assert!(early.contains("had not landed"), "{early}");
        assert!(!early.contains("comes from"), "{early}");
        let awaited = story_of(&[copy, wait, read].join("\n"));
        assert!(!awaited.contains("had not landed"), "{awaited}");
        assert!(awaited.contains("it comes from from[3]"), "{awaited}");
    }
}

#[test]
fn a_wrong_lesson_tells_its_first_wrong_elements_story_unasked() {
    let outcome = mistakes("scale --variant too-few-threads --device sim").exits(1);
    assert!(
        outcome.stdout.contains("Nobody wrote output[16]"),
        "{}",
        outcome.stdout
    );
}

/// Runs a kernel once, against what it should give. The check must be clean, and the output must
/// have the `quote` from the source, and each of the `telltales`.
#[track_caller]
fn is_plain(line: &str, expected: impl IntoIterator<Item = f64>, quote: &str, telltales: &[&str]) {
    let expected = String::from_iter(expected.into_iter().map(|value| format!("{value}\n")));
    let invocation = run(&format!("{line} --check --expect right.txt"))
        .with_file("planted_kernels.rs", SOURCE.as_bytes());
    let text = invocation
        .with_file("right.txt", expected.as_bytes())
        .exits(1)
        .stdout;
    for part in telltales.iter().chain(&[quote, "The check found nothing."]) {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

fn table(length: u32, value: impl Fn(u32) -> u32) -> impl Iterator<Item = f64> {
    (0..length).map(move |index| value(index).into())
}

#[test]
fn swapped_indices_show_as_a_stride() {
    let score = |i: u32| (0..8).map(|d| (i / 8 * 8 + d) * (i % 8 * 8 + d)).sum();
    let line = "swapped_indices --grid 2 --block 32 --arg ramp:8x8 --arg ramp:8x8 --arg out:8x8";
    is_plain(
        line,
        table(64, score),
        "Should be `column * 8 + d`",
        &["q[0..8]", "k[0, 8, .. step 8"],
    );
}

#[test]
fn a_wrong_stride_shows_the_element_that_was_read() {
    let line = "wrong_stride --grid 1 --block 32 --arg ramp:8x4 --arg out:4x8";
    let right = table(32, |i| i % 4 * 8 + i / 4);
    is_plain(
        line,
        right,
        "Should be `column * 8`",
        &["row 7  .XXX", "x[4] = 4.0"],
    );
}

#[test]
fn a_tile_off_by_one_shows_the_neighbour_that_supplied_it() {
    let right = table(64, |i| i / 32 * 32 + 31 - i % 32);
    is_plain(
        REVERSE,
        right,
        "Should be `31 - t`",
        &["in 64 of 64", "x[0] = 0.0"],
    );
}

#[test]
fn a_missed_last_element_shows_as_unwritten() {
    let line = "missed_last_element --grid 1 --block 8 --arg ramp:8 --arg out:8";
    is_plain(
        line,
        table(8, |i| 2 * i),
        "Nobody wrote out[7]",
        &["Wrong: [7].", "(1 never written)"],
    );
}

#[test]
fn an_index_within_the_block_spoils_all_blocks_but_the_first() {
    let line = "index_within_the_block --grid 3 --block 32 --arg ramp:96 --arg out:96";
    let telltales = ["Wrong: [32..96].", "of block (1, 0, 0)", "x[0] = 0.0"];
    is_plain(
        line,
        table(96, |i| 2 * i),
        "Should be `index()`",
        &telltales,
    );
}

#[test]
fn a_short_tree_shows_the_half_that_it_summed() {
    let line = "short_tree --grid 1 --block 32 --arg ramp:32 --arg out:1";
    is_plain(line, [496.0], "Should start at 16", &["x[0..16]"]);
}

#[test]
fn an_assignment_for_a_sum_shows_one_input() {
    let line = "assigned_not_added --grid 1 --block 4 --arg ramp:8x4 --arg out:4";
    is_plain(
        line,
        table(4, |row| 64 * row + 28),
        "out.write(index(), sum)",
        &["In all, it comes from x[7]."],
    );
}

#[test]
fn a_wrong_bin_shows_the_values_that_chose_it() {
    let line = "wrong_bin --grid 1 --block 4 --arg list:1,2,20,50 --arg zeros:4";
    is_plain(
        line,
        [2.0, 1.0, 0.0, 1.0],
        "Should round down",
        &["x[3] = 50", "Its place was chosen by x[3]."],
    );
}

#[test]
fn an_overflowing_softmax_shows_where_its_nan_arose() {
    let line = "overflowing_softmax --grid 1 --block 2 --arg list:1,100 --arg out:2";
    is_plain(
        line,
        [0.0, 1.0],
        "Divides infinities",
        &["gets inf", "NaN from a division of inf and inf"],
    );
}

#[test]
fn a_one_sided_stencil_shows_the_neighbour_that_is_missing() {
    let line = "one_sided_stencil --grid 1 --block 4 --arg list:3,3,6,9 --arg out:4";
    is_plain(
        line,
        [3.0, 4.0, 6.0, 8.0],
        "x[left] + x[i] + x[right]",
        &["Wrong: [1..3].", "In all, it comes from x[0], x[1]."],
    );
}

#[test]
fn a_question_about_nothing_is_refused() {
    for (element, cause) in [
        ("ouy[1]", "Did you mean `out`"),
        ("out[64]", "has 64 elements"),
        ("out", "'out[37]'"),
        ("out[1].x", "no number `.x`"),
    ] {
        run(&format!("{REVERSE} --why {element}"))
            .exits(2)
            .complains(&[cause]);
    }
    let lesson = warplab("vector-add --size 9 --why d[0] --device sim");
    lesson.exits(2).complains(&["`a`, `b`, `c`"]);
}
