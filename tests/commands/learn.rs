//! `warplab learn`, as a student uses it. `--verify` tests the exercises themselves.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use tempfile::TempDir;

use crate::program::WARPLAB;

const STARTER: &str = include_str!("../../exercises/first_kernels/add_ten/starter.rs");
const SOLUTION: &str = include_str!("../../exercises/first_kernels/add_ten/solution.rs");
const RACY: &str = include_str!("../../exercises/first_kernels/add_ten/whole_loop.rs");

struct Student(TempDir);

impl Student {
    fn new() -> Self {
        Self(TempDir::with_prefix("my \"own\" é ").unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.path(name), text).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&*WARPLAB);
        command.args(["learn", "--dir"]).arg(self.0.path());
        command.args(arguments.split_whitespace());
        command
    }

    /// What it printed, with runs of white space as one space.
    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> String {
        let output = self.command(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{text}");
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn has_passed(&self, name: &str) -> bool {
        self.run("list", 0).contains(&format!("done {name} "))
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in: {text}");
    }
}

#[test]
fn an_answer_that_writes_the_poison_has_written() {
    let student = Student::new();
    student.write(
        "add-ten.rs",
        SOLUTION.replace("values[i] + 10", "0xcdcd_cdcd"),
    );
    let text = student.run("check", 1);
    assert_has(&text, &["got 3452816845"]);
    assert!(!text.contains("never written"), "{text}");
}

#[test]
fn an_answer_may_take_a_raw_pointer() {
    let student = Student::new();
    student.write(
        "add-ten.rs",
        "#[cuda_std::kernel]
        pub unsafe fn add_ten(values: &[u32], out: *mut u32) {
            let i = cuda_std::thread::thread_idx_x() as usize;
            unsafe { *out.add(i) = values[i] + 10 };
        }",
    );
    assert_has(&student.run("check", 0), &["Passed"]);
}

#[test]
#[ignore = "builds the libraries that host code is linked with"]
fn an_answer_for_the_host_may_use_cust_ext() {
    let student = Student::new();
    let solution = include_str!("../../exercises/irregular_work/replay/solution.rs");
    let imports = "pub use cust_ext::{Graph, launch_cooperative};";
    student.write("replay.rs", format!("{solution}\n{imports}\n"));
    student.run("check replay", 0);
    assert_has(&student.read("Cargo.toml"), &["warplab-crates/cust-ext"]);
    assert!(student.path("warplab-crates/cust-ext/Cargo.toml").is_file());
}

#[test]
fn a_verdict_shows_what_was_queued_twice() {
    let student = Student::new();
    let starter = include_str!("../../exercises/irregular_work/claim_once/starter.rs");
    student.write("claim-once.rs", starter);
    let rows = "got next 0 3 3 1 4 3 ← wrong";
    assert_has(&student.run("check claim-once", 1), &[rows]);
}

#[test]
fn a_report_does_not_replace_another_kind_of_file() {
    let student = Student::new();
    fs::create_dir(student.path("reports")).unwrap();
    student.write("reports/add-ten.html", "My notes on this exercise\n");
    assert_has(&student.run("check", 2), &["not an HTML page"]);
    assert!(student.read("reports/add-ten.html").starts_with("My notes"));
}

#[test]
fn each_kind_of_failure_says_what_is_wrong_and_gives_no_mark() {
    let student = Student::new();
    assert_has(
        &student.run("check", 1),
        &["add-ten.rs", "out[0]", "never written"],
    );
    assert_eq!(student.read("add-ten.rs"), STARTER);

    let endless = "while unsafe { out.as_mut_ptr().read_volatile() } != 7 {}\n    let i =";
    for (answer, parts) in [
        (
            RACY.to_owned(),
            &["numbers are right", "race", "out.write(i, values[i] + 10)"][..],
        ),
        (
            SOLUTION.replace("+ 10", "+ ten"),
            &["cannot find value `ten`"],
        ),
        (
            SOLUTION.replace("values[i]", "values[i + 1]"),
            &["index out of bounds"],
        ),
        (
            SOLUTION.replace("write(i,", "write(i + 1,"),
            &["the len is 1 but the index is 1", "out.write(i + 1,"],
        ),
        (
            SOLUTION.replace(
                "out.write(i,",
                "cuda_ext::Out2D::new(out, 1).write(0, i as u32,",
            ),
            &["the width is 1 but the column is", "Out2D::new(out, 1)"],
        ),
        (
            SOLUTION.replace("fn add_ten", "fn add_10"),
            &["add_ten", "add_10"],
        ),
        (
            SOLUTION.replace("Out<u32>", "Out<u32>, n: u32"),
            &["n: u32"],
        ),
        (
            SOLUTION.replace("let i =", endless),
            &["as_mut_ptr().read_volatile()"],
        ),
    ] {
        student.write("add-ten.rs", answer);
        assert_has(&student.run("check add-ten", 1), parts);
    }
    assert_has(&student.read("reports/add-ten.html"), &["read_volatile"]);
    student.write("add-ten.rs", SOLUTION.replace("+ 10", "+ 11"));
    let table = ["values expected out got out", "← wrong"];
    assert_has(&student.run("check", 1), &table);
    let page = ["Not yet: wrong answer", "<th>values</th>", "Why is out[0]"];
    assert_has(&student.read("reports/add-ten.html"), &page);
    student.write("add-ten.rs", [0xff, 0xfe, b'/', 0]);
    assert_has(&student.run("check", 1), &["UTF-8"]);
    assert_has(&student.read("reports/add-ten.html"), &["does not compile"]);
    assert!(!student.has_passed("add-ten"));

    assert_has(
        &student.run("check coalesce", 1),
        &["4,096, of a budget of 600"],
    );
    let page = ["Not yet: over budget", "4,096, of a budget of 600"];
    assert_has(&student.read("reports/coalesce.html"), &page);
}

#[test]
fn a_pass_is_kept_until_a_reset_and_no_reset_loses_work() {
    let student = Student::new();
    let from_notepad = format!("\u{feff}{}", SOLUTION.replace('\n', "\r\n"));
    student.write("add-ten.rs", &from_notepad);
    assert_has(&student.run("check add_ten", 0), &["Passed"]);
    assert!(student.has_passed("add-ten"));

    assert_has(&student.run("reset", 0), &["add-ten.1.rs"]);
    student.run("reset", 0);
    student.write("add-ten.rs", "second thoughts");
    student.run("reset add-ten", 0);
    assert_eq!(student.read("backups/add-ten.1.rs"), from_notepad);
    assert_eq!(student.read("backups/add-ten.2.rs"), "second thoughts");
    assert_eq!(student.read("add-ten.rs"), STARTER);
    assert!(!student.has_passed("add-ten"));
}

#[test]
fn a_reset_that_cannot_back_up_changes_nothing() {
    let student = Student::new();
    student.write("add-ten.rs", "my work");
    student.write("backups", "a file in the folder's way");
    assert_has(&student.run("reset add-ten", 2), &["cannot write"]);
    assert_eq!(student.read("add-ten.rs"), "my work");
}

#[test]
fn hints_come_one_at_a_time_and_the_solution_changes_no_file() {
    let student = Student::new();
    assert!(!student.run("hint", 0).contains("Hint 2"));
    assert_has(&student.run("hint", 0), &["Hint 1", "Hint 2"]);
    student.run("hint", 0);
    assert_has(&student.run("hint", 0), &["Hint 3 of 3", "last hint"]);
    student.write("add-ten.rs", "my work");
    assert_has(&student.run("solution", 0), &["values[i] + 10"]);
    assert_eq!(student.read("add-ten.rs"), "my work");
}

#[test]
fn a_panic_is_told_once() {
    let student = Student::new();
    let solution = include_str!("../../exercises/first_kernels/guard/solution.rs");
    student.write("guard.rs", solution.replace("clean[i]", "clean[i + 1]"));
    let told = student.run("check guard", 1);
    assert_has(&told, &["error[panic]"]);
    assert!(!told.contains("Assertion"), "{told}");
}

#[test]
fn a_hint_that_the_answer_follows_is_passed_over() {
    let student = Student::new();
    let hints = include_str!("../../exercises/first_kernels/guard/hints.md");
    assert!(hints.contains("fuzzy.write(i, clean[i].max(-limit).min(limit))"));
    let last = |answer: &str| {
        student.write("guard.rs", answer);
        let [_, _, third] = [0; 3].map(|_| student.run("hint guard", 0));
        third
    };
    let done = "if i < clean.len() { fuzzy.write(i, clean[i].max(-limit).min(limit)); }";
    assert_has(&last(done), &["does this already"]);
    assert_has(&last(&format!("// {done}")), &["fuzzy.write"]);
}

#[test]
fn a_project_has_two_files_and_loses_neither() {
    let student = Student::new();
    student.run("reset contrast", 0);
    student.write("contrast-kernels.rs", "my kernels");
    fs::remove_file(student.path("contrast.rs")).unwrap();
    let verdict = student.run("check contrast", 1);
    assert_has(
        &verdict,
        &["(project)", "contrast-kernels.rs:1", "histogram.md#"],
    );
    assert_eq!(student.read("contrast-kernels.rs"), "my kernels");
    assert_has(&student.read("contrast.rs"), &["fn on_cpu"]);

    student.run("reset contrast", 0);
    assert_eq!(student.read("backups/contrast-kernels.1.rs"), "my kernels");
    assert_has(&student.read("contrast-kernels.rs"), &["TODO"]);
    assert_has(
        &student.run("solution contrast", 0),
        &["launch!", "#[kernel]"],
    );
}

/// This is version 1 of the stored format, from a course with other exercises and other starters.
const PROGRESS_V1: &str = r#"{
  "version": 1,
  "current": "since-removed",
  "exercises": {
    "add-ten": { "passed": false, "hints": 1, "starter": "af63dc4c8601ec8c" },
    "coalesce": { "passed": true, "hints": 0, "starter": "af63dc4c8601ec8c" },
    "since-removed": { "passed": true, "hints": 2, "starter": null }
  }
}"#;

#[test]
fn progress_and_work_survive_an_update_of_the_course() {
    let student = Student::new();
    student.write("progress.json", PROGRESS_V1);
    // Both starters were once this one letter.
    student.write("add-ten.rs", "a");
    student.write("coalesce.rs", "a, edited");

    student.run("check", 1);
    assert_eq!(student.read("add-ten.rs"), STARTER);
    assert_has(&student.run("hint", 0), &["Hint 2"]);
    assert_has(&student.run("check coalesce", 1), &["starter has changed"]);
    assert_eq!(student.read("coalesce.rs"), "a, edited");
    assert!(student.has_passed("coalesce"));
    assert_has(&student.read("progress.json"), &["since-removed"]);
}

#[test]
fn progress_that_cannot_be_read_is_left_as_it_is() {
    let student = Student::new();
    for (text, advice) in [
        ("{ \"vers", "afresh"),
        (r#"{ "exercises": [], "version": 2 }"#, "Update Warplab"),
    ] {
        student.write("progress.json", text);
        let said = student.run("hint", 2);
        assert_has(&said, &["progress.json", advice]);
        assert_eq!(said.contains("afresh"), advice == "afresh");
        assert_eq!(student.read("progress.json"), text);
    }
}

#[test]
fn bad_usage_is_named() {
    let student = Student::new();
    assert_has(
        &student.run("hint colesce", 2),
        &["Did you mean `coalesce`?"],
    );
    assert_has(&student.run("hnit", 2), &["Did you mean `hint`?"]);
    assert_has(&student.run("--poll 0", 2), &["--poll"]);
    assert_has(&student.run("add-ten coalesce", 2), &["one exercise"]);
}

#[test]
#[cfg(unix)]
fn endless_input_is_refused() {
    for name in ["add-ten.rs", "progress.json"] {
        let student = Student::new();
        std::os::unix::fs::symlink("/dev/zero", student.path(name)).unwrap();
        assert_has(&student.run("check", 2), &[name, "a pipe or a device"]);
    }
    let (student, zeros) = (Student::new(), fs::File::open("/dev/zero").unwrap());
    let output = student.command("").stdin(zeros).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_has(&String::from_utf8_lossy(&output.stderr), &["4096 bytes"]);
}

struct Watch(Child, Receiver<String>);

impl Watch {
    fn start(student: &Student) -> Self {
        let mut command = student.command("--poll 20");
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let (sender, receiver) = channel();
        std::thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self(child, receiver)
    }

    /// What it prints up to its next prompt.
    fn screen(&self) -> String {
        let mut screen = String::new();
        while !screen.contains("then Enter") {
            // Long enough for a first build of the kernel toolchain.
            screen += &self
                .1
                .recv_timeout(Duration::from_secs(600))
                .expect(&screen);
        }
        screen
    }

    fn enter(&mut self, line: &str) {
        writeln!(self.0.stdin.as_ref().unwrap(), "{line}").unwrap();
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
fn the_watch_follows_saves_and_resumes_after_a_crash() {
    let student = Student::new();
    let mut watch = Watch::start(&student);
    assert_has(&watch.screen(), &["add-ten.rs", "Not yet"]);

    // Many editors save to another name, and then rename.
    student.write("draft", SOLUTION);
    fs::rename(student.path("draft"), student.path("add-ten.rs")).unwrap();
    assert_has(&watch.screen(), &["Passed", "] 1 of"]);
    watch.enter("coalesce");
    assert_has(&watch.screen(), &["coalesce.rs", "of a budget of"]);
    student.write("add-ten.rs", RACY);
    assert_has(&watch.screen(), &["add-ten.rs", "race"]);
    watch.enter("coalesce");
    watch.screen();
    drop(watch);

    let mut watch = Watch::start(&student);
    assert_has(&watch.screen(), &["coalesce.rs", "] 1 of"]);
    watch.enter("q");
    assert!(watch.0.wait().unwrap().success());
}
