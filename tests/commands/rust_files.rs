//! `warplab run kernel.rs`, once and with `--watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{io, thread};

use serde_json::json;

use crate::support::warplab;

const KERNEL: &str = r#"
use cuda_ext::Out;
use cuda_std::{kernel, thread};

#[kernel]
pub unsafe fn scale(x: &[u32], out: Out<u32>) {
    let i = thread::thread_idx_x() as usize;
    out.write(i, x[i] * include!("factor.rs"));
}
"#;
const LAUNCH: &str = "run k.rs --grid 1 --block 2 --arg file:x.txt --arg out:2";

#[test]
fn a_rust_file_is_compiled_and_nothing_beside_it_changes() {
    let outcome = warplab(&format!("{LAUNCH} --json"))
        .with_file("k.rs", KERNEL.as_bytes())
        .with_file("k.ptx", b"my own")
        .with_file("factor.rs", b"3")
        .with_file("x.txt", b"1 2")
        .exits(0);
    assert_eq!(outcome.json()["outputs"][0]["values"], json!([3, 6]));
    assert_eq!(outcome.files(), ["factor.rs", "k.ptx", "k.rs", "x.txt"]);
    assert_eq!(fs::read(outcome.file("k.ptx")).unwrap(), b"my own");
}

#[test]
fn a_compiler_error_is_bad_input() {
    let broken = warplab(LAUNCH).with_file("k.rs", b"fn f() -> u32 { true }");
    broken.exits(2).complains(&["error[E0308]", "--> k.rs:1"]);
}

/// A watching `warplab`, and the lines that it prints.
struct Watcher(Child, Receiver<String>);

impl Watcher {
    /// What the next round prints.
    fn round(&self) -> String {
        let lines = std::iter::repeat_with(|| self.1.recv_timeout(Duration::from_secs(300)));
        let lines = lines.map(|line| line.expect("a round ends"));
        Vec::from_iter(lines.take_while(|line| !line.starts_with("Watching"))).join("\n")
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn save_by_renaming(path: &Path, text: &str) {
    let draft = path.with_extension("draft");
    fs::write(&draft, text).unwrap();
    fs::rename(draft, path).unwrap();
}

#[test]
#[ignore = "compiles a kernel five times"]
fn a_watch_outlives_errors_and_faults_and_follows_every_input() {
    let mut invocation = warplab(&format!(
        "{LAUNCH} --json --watch --device sim --report r.html"
    ))
    .with_file("k.rs", KERNEL.as_bytes())
    .with_file("x.txt", b"1 2");
    let folder = PathBuf::from(invocation.command.get_current_dir().unwrap());
    let (reader, writer) = io::pipe().unwrap();
    let command = invocation.command.env("TMPDIR", &folder);
    command.stdout(writer.try_clone().unwrap()).stderr(writer);
    let (sender, receiver) = mpsc::channel();
    let watcher = Watcher(command.spawn().unwrap(), receiver);
    let mut lines = BufReader::new(reader).lines().map_while(Result::ok);
    thread::spawn(move || lines.try_for_each(|line| sender.send(line)));

    assert!(watcher.round().contains("factor.rs"));
    for (file, text, printed, verdict) in [
        ("factor.rs", "true", "error[E0277]", "does not compile"),
        ("factor.rs", "3", "[3,6]", "It ran to its end"),
        ("x.txt", "1 two", "two", "it cannot run"),
        ("x.txt", "1", "error[panic]", "Failed: "),
        ("x.txt", "5 6", "[15,18]", "It ran to its end"),
        ("factor.rs", "4", "[20,24]", "It ran to its end"),
        (
            "k.rs",
            &KERNEL.replace('*', "+"),
            "[9,10]",
            "It ran to its end",
        ),
    ] {
        save_by_renaming(&folder.join(file), text);
        let round = watcher.round();
        assert!(round.contains(printed), "{file} = {text}:\n{round}");
        let page = fs::read_to_string(folder.join("r.html")).unwrap();
        assert!(
            page.contains(verdict) && page.contains("data-stamp"),
            "{file} = {text}"
        );
    }
    let idle = watcher.1.recv_timeout(Duration::from_secs(1));
    assert!(idle.is_err(), "its own report must not start a round");
}
