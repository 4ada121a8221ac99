//! `warplab assign`, as a teacher uses it, and its packs, as students do.

use std::fs;
use std::io::{Read, Write};
use std::process::Command;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use tempfile::TempDir;

use crate::program::WARPLAB;

/// Keeps the even values in any order, counts them, and halves them where they lie.
const SOLUTION: &str = "
use cuda_ext::{Atomics, Out};
use cuda_std::{kernel, thread};
// A secret remark.
#[kernel]
pub unsafe fn evens(values: Out<i32>, kept: Out<f32>, count: Atomics<u32>, spare: Out<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < values.len() && values.read(i) % 2 == 0 {
        let secret_slot = count.add(0, 1) as usize;
        kept.write(secret_slot, values.read(i) as f32);
        values.write(i, values.read(i) / 2);
    }
}";

const FORM: &str = r#"summary = "Keep <b>evens</b>\u001b[2J"
block = 32
grid = "ceil(n / block)"
cases = [
    { n = 4, arguments.values = "first.csv" },
    { n = 4321, hidden = true },
    { n = 70 },
]

[arguments]
values = "random:{n}:-50..50"
kept = "out:{n}"
count = [0]
spare = "zeros:1"

[compare]
kept = "any-order"

[[budgets]]
counter = "atomic_requests"
at_least = 1
at_most = "n"
why = "Claim a slot with an <i>atomic</i>.\u001b[2J"
"#;

struct Class(TempDir);

impl Class {
    fn new() -> Self {
        Self(TempDir::with_prefix("my class é ").unwrap())
    }

    /// Its assignment has the name of one of our exercises.
    fn with_evens() -> Self {
        let class = Self::new();
        fs::create_dir(class.0.path().join("scan")).unwrap();
        let from_notepad = format!("\u{feff}{}", FORM.replace('\n', "\r\n"));
        class.write("scan/exercise.toml", from_notepad);
        class.write("scan/first.csv", "2,3,8,5");
        class.write("scan/solution.rs", SOLUTION);
        let (signature, _) = SOLUTION.split_once("    let i").unwrap();
        class.write(
            "scan/starter.rs",
            signature.replace("secret", "plain") + "}",
        );
        class
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    /// It must end with `status`, print each of `parts`, and send the terminal no command.
    #[track_caller]
    fn run(&self, arguments: &str, status: i32, parts: &[&str]) {
        let mut command = Command::new(&*WARPLAB);
        command.args(arguments.split(' ')).current_dir(&self.0);
        let output = command.env("WARPLAB_EXERCISES", "desk").output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{text}");
        assert!(!text.contains('\x1b'), "{text}");
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        for part in parts {
            assert!(text.contains(part), "`{part}` is not in: {text}");
        }
    }
}

fn unpacked(pack: &[u8]) -> String {
    let mut json = String::new();
    let gzip = pack.strip_prefix(b"warplab pack 1\n").unwrap();
    GzDecoder::new(gzip).read_to_string(&mut json).unwrap();
    json
}

fn packed(json: &str) -> Vec<u8> {
    let mut gzip = GzEncoder::new(b"warplab pack 1\n".to_vec(), Compression::fast());
    gzip.write_all(json.as_bytes()).unwrap();
    gzip.finish().unwrap()
}

#[test]
fn a_new_assignment_verifies_and_replaces_nothing() {
    let class = Class::new();
    class.run("assign new Week_1", 0, &[]);
    class.run(
        "assign verify Week_1",
        0,
        &["week-1: solution.rs passes", "n = 777"],
    );
    class.write("Week_1/starter.rs", class.read("Week_1/solution.rs"));
    class.run("assign new Week_1", 2, &["exists already"]);
    class.run("assign pack Week_1", 1, &["starter.rs passes", "not ready"]);
    assert!(!class.0.path().join("week-1.pack").exists());
    class.run(
        "assign pack Week_1 --output Week_1/hints.md",
        2,
        &["not a pack"],
    );
}

#[test]
fn a_mutant_finds_a_hole_in_the_cases() {
    let class = Class::new();
    class.run("assign new week", 0, &[]);
    class.run("assign mutate week", 0, &["4 caught, 0 harmless, 0 missed"]);

    let whole_blocks = "block = 32\ngrid = \"n / 32\"\ncases = [{ n = 64, factor = 2 }]\n\
        arguments = { input = \"random:{n}\", output = \"out:{n}\" }\n";
    class.write("week/exercise.toml", whole_blocks);
    let unguarded = "`i < input.len()` to `true`";
    class.run(
        "assign mutate week",
        1,
        &["solution.rs:12", unguarded, "2 missed"],
    );
    let excuses = format!("[harmless]\n\"{unguarded}\" = \"Whole blocks.\"\n\"gone\" = \"Old.\"");
    class.write("week/exercise.toml", whole_blocks.to_owned() + &excuses);
    class.run(
        "assign mutate week",
        1,
        &["1 harmless, 1 missed", "lists \"gone\""],
    );
}

#[test]
fn an_answer_must_share_the_work_and_can_have_an_estimate_for_its_budget() {
    let class = Class::new();
    class.run("assign new week", 0, &[]);
    let solution = String::from_utf8(class.read("week/solution.rs")).unwrap();
    let by = |threads: u32| {
        let all =
            format!("for i in (i..input.len()).step_by({threads}).filter(|_| i < {threads}) {{");
        solution.replace("if i < input.len() {", &all)
    };
    class.write("week/one_warp.rs", by(32));
    class.write("week/two_each.rs", by(512));
    let slow = "(0..500).fold(input[i], |x, _| (x * factor).min(x).max(x)) * factor";
    class.write("week/slow.rs", solution.replace("input[i] * factor", slow));
    let form = String::from_utf8(class.read("week/exercise.toml")).unwrap()
        + "[[budgets]]\ncounter = 'estimated_microseconds'\nscale = 10000\nat_most = 100\n\
           [tries]\ntwo_each = 'passes'\none_warp = 'passes'\nslow = 'passes'\n";
    class.write("week/exercise.toml", form);
    let parts = [
        "ok week: two_each.rs passes",
        "one_warp.rs is over budget",
        "share the work: 31, where the least allowed is 250",
        "slow.rs is over budget",
        "FAIL estimated microseconds on an H100, with 10000 times the blocks",
        "The estimate's limit is",
    ];
    class.run("assign verify week", 1, &parts);
}

#[test]
fn a_pack_shows_nothing_of_the_solution_or_the_hidden_cases() {
    let class = Class::with_evens();
    class.run("assign pack scan", 0, &["2 of the 3 cases"]);
    let json = unpacked(&class.read("scan.pack"));
    assert!(json.contains("n = 70"));
    for secret in [
        "secret",
        "count.add",
        ".entry",
        "atom.",
        "4321",
        "solution",
        "my class",
    ] {
        assert!(!json.contains(secret), "{secret}");
    }
    class.write(
        "scan/exercise.toml",
        FORM.replace("{ n = 4321, hidden = true },", ""),
    );
    class.run("assign pack scan --output bare.pack", 0, &[]);
    assert_eq!(class.read("scan.pack"), class.read("bare.pack"));
}

/// Format 1, as it was first written, of the assignment above.
const PACK_V1: &[u8] = include_bytes!("evens.pack");

#[test]
fn a_student_works_on_a_pack() {
    let class = Class::new();
    class.write("given", PACK_V1);
    class.run(
        "learn --pack given check",
        1,
        &["pack-scan.rs", "Keep <b>evens</b>"],
    );
    fs::remove_file(class.0.path().join("given")).unwrap();
    class.run("learn solution", 0, &["no solution"]);
    class.run("learn hint", 0, &["no hints"]);

    let serial = SOLUTION
        .replace(
            "if i < values.len() &&",
            "if i > 0 { return; } for i in 0..values.len() { if",
        )
        .replace("Atomics<u32>", "Out<u32>")
        .replace(
            "count.add(0, 1) as usize;",
            "count.read(0) as usize; count.write(0, count.read(0) + 1);",
        );
    let also =
        |line: &str| SOLUTION.replace("    if i <", &format!("if i == 0 {{ {line} }} if i <"));
    for (answer, part) in [
        (
            also("kept.write(kept.len() - 1, 99.0);"),
            "expected nothing, got 99",
        ),
        (also("spare.write(0, 1);"), "must leave that element alone"),
        (
            SOLUTION.replace("values.read(i) as f32", "f32::NAN"),
            "got NaN",
        ),
        (
            SOLUTION.replace("/ 2", "/ 1"),
            "values[0]: expected 1, got 2",
        ),
        (
            SOLUTION.replace("spare: Out<u32>", "spare: u32"),
            "`spare` is u32",
        ),
        (serial + "}", "the least allowed is 1"),
    ] {
        class.write("desk/pack-scan.rs", answer);
        class.run("learn check", 1, &[part]);
    }
    let page = String::from_utf8(class.read("desk/reports/pack-scan.html")).unwrap();
    assert!(page.contains("&lt;i&gt;atomic") && !page.contains("<b>evens"));

    class.write("desk/pack-scan.rs", SOLUTION);
    class.run("learn check", 0, &["Passed"]);
    class.run("learn list", 0, &["done pack-scan", "] 1 of"]);
    class.write(
        "next",
        packed(&unpacked(PACK_V1).replace("n = 70", "n: 70")),
    );
    class.run("learn --pack next list", 0, &["] 0 of"]);
    assert_eq!(class.read("desk/pack-scan.rs"), SOLUTION.as_bytes());
}

#[test]
fn a_pack_that_cannot_be_trusted_is_refused_by_name() {
    let (class, json) = (Class::new(), unpacked(PACK_V1));
    let mut flipped = PACK_V1.to_vec();
    flipped[PACK_V1.len() / 2] ^= 1;
    for (bytes, cause) in [
        (flipped, "damaged"),
        (PACK_V1[..PACK_V1.len() - 3].to_vec(), "damaged"),
        (
            b"warplab pack 2\nanything".to_vec(),
            "newer Warplab, in format 2",
        ),
        (SOLUTION.into(), "not a pack"),
        (
            packed(&json.replace("\"scan\"", "\"/../../up\"")),
            "a name is",
        ),
    ] {
        class.write("odd.pack", bytes);
        class.run("learn --pack odd.pack list", 2, &["odd.pack", cause]);
    }
    assert!(!class.0.path().join("desk").exists());
    class.write("odd.pack", packed(&json.replace("Keep", "\\u001b[2JKeep")));
    class.run("learn --pack odd.pack list", 0, &["Keep"]);
}

#[test]
fn a_mistake_in_the_form_is_named_with_its_line() {
    let class = Class::with_evens();
    for (right, wrong, line, cause) in [
        ("block = 32", "blocks = 32", 2, "Did you mean `block`?"),
        ("block = 32", "version = 2", 2, "Update Warplab"),
        ("block = 32", "block = ", 2, ""),
        ("ceil(n / block)", "n / block", 3, "not whole"),
        ("n = 70", "n = 1e15", 3, "must be from 1 to"),
        ("hidden", "hiden", 6, "Did you mean `hidden`?"),
        ("{n}:-50", "{m}:-50", 11, "no size `m`"),
        ("{n}:-50", "2000000000:-50", 7, "may have 16"),
        ("out:{n}", "out:n", 12, "in braces"),
        ("count =", "cuont =", 13, "Did you mean `count`?"),
        (
            "atomic_requests",
            "atomic_request",
            20,
            "`atomic_requests`?",
        ),
        ("\"n\"", "\"2n\"", 22, "2 * n"),
        ("why =", "tolerance =", 23, "above the file's first"),
    ] {
        class.write("scan/exercise.toml", FORM.replace(right, wrong));
        class.run(
            "assign verify scan",
            2,
            &[&format!("exercise.toml:{line}:"), cause],
        );
    }
}

#[test]
fn any_order_allows_only_the_gaps_that_the_solution_leaves() {
    let class = Class::with_evens();
    // The same values and count, at the other end of the room that there is.
    let at_the_end = SOLUTION.replace("write(secret_slot,", "write(kept.len() - 1 - secret_slot,");
    class.write("scan/other.rs", &at_the_end);
    let form = format!("{FORM}[tries]\nother = 'passes'\n");
    class.write("scan/exercise.toml", form);
    let parts = ["solution.rs passes", "other.rs gives wrong numbers"];
    class.run(
        "assign verify scan",
        1,
        &[parts[0], parts[1], "kept[0]: expected 2"],
    );

    class.write("scan/solution.rs", at_the_end);
    class.write("scan/other.rs", SOLUTION);
    class.run("assign verify scan", 1, &parts);
}

#[test]
fn a_solution_that_is_no_reference_is_refused() {
    let class = Class::with_evens();
    class.write("scan/exercise.toml", FORM.replace("any-order", "each"));
    class.run(
        "assign verify scan",
        1,
        &["another order", "does not agree with itself"],
    );
    for (right, wrong, cause) in [
        ("values.read(i) as f32", "f32::NAN", "is NaN"),
        ("write(secret_slot,", "write(0,", "race"),
    ] {
        class.write("scan/solution.rs", SOLUTION.replace(right, wrong));
        class.run(
            "assign verify scan",
            1,
            &["solution.rs fails at n = 4", cause],
        );
    }
}
