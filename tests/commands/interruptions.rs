//! Pipes, full disks and Ctrl-C cause no panic, and leave files whole.

use std::fs::{self, File};
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::support::warplab;

const SIGINT: i32 = 2;
const SIGPIPE: i32 = 13;
const PRINTERS: [&str; 6] = [
    "--help",
    "list",
    "doctor",
    "completions bash",
    "hello",
    "bench --list",
];

fn full_disk() -> File {
    File::options().write(true).open("/dev/full").unwrap()
}

#[test]
fn a_pipe_gets_no_colour_or_cursor_codes() {
    for (arguments, status) in [
        ("--help", 0),
        ("doctor", 0),
        ("hello", 0),
        ("jlia", 2),
        ("histogram --variant racy --size 99 --check", 1),
    ] {
        let outcome = warplab(arguments).env("TERM", "xterm").exits(status);
        assert!(
            !(outcome.stdout + &outcome.stderr).contains('\x1b'),
            "{arguments}"
        );
    }
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    for arguments in PRINTERS {
        let (_, writer) = io::pipe().unwrap();
        let mut invocation = warplab(arguments);
        let output = invocation.command.stdout(writer).output().unwrap();
        // A process that another test is starting may hold the pipe open for a moment.
        assert!(
            output.status.signal() == Some(SIGPIPE) || output.status.success(),
            "{output:?}"
        );
        assert_eq!(output.stderr, b"", "{arguments}");
    }
}

#[test]
fn a_closed_pipe_leaves_no_report_stale() {
    let ptx = b".version 7.0 .target sm_70 .address_size 64 .visible .entry idle() { ret; }";
    for command in [
        "hello",
        "add-numbers --json",
        "run idle.ptx --grid 1 --block 1",
    ] {
        let (_, writer) = io::pipe().unwrap();
        let mut invocation = warplab(&format!("{command} --device sim --report r.html"))
            .with_file("idle.ptx", ptx)
            .with_file("r.html", b"<!DOCTYPE html><p>stale</p>");
        invocation.command.stdout(writer);
        let page = fs::read_to_string(invocation.exits(0).file("r.html")).unwrap();
        assert!(
            page.contains("Warplab") && !page.contains("<p>stale"),
            "{command}"
        );
    }
}

#[test]
fn a_full_disk_is_reported_if_there_is_anywhere_to_report_it() {
    for arguments in PRINTERS {
        let mut invocation = warplab(arguments);
        invocation.command.stdout(full_disk());
        invocation
            .exits(2)
            .complains(&["cannot write to standard output"]);
    }
    for (arguments, status) in [
        ("hello --json", 0),
        ("devices --size 1", 0),
        ("run missing.ptx", 2),
        ("histogram --variant racy --size 99 --check", 1),
    ] {
        let mut invocation = warplab(arguments);
        invocation.command.stderr(full_disk());
        invocation.exits(status);
    }
}

#[test]
fn a_file_that_cannot_be_finished_leaves_the_old_one() {
    let invocation = warplab("julia --size 99").with_file("julia.png", b"old");
    let outcome = invocation
        .under_ulimit("-f 1")
        .exits(2)
        .complains(&["cannot write julia.png"]);
    assert_eq!(outcome.files(), ["julia.png"]);
    assert_eq!(fs::read(outcome.file("julia.png")).unwrap(), b"old");
}

#[test]
fn ctrl_c_while_a_file_is_written_leaves_it_whole_and_no_draft() {
    const BYTES: u64 = 64 << 20;
    let ptx = b".version 7.0\n.target sm_60\n.address_size 64\n.visible .entry idle(.param .u64 p) { ret; }";
    let arguments =
        format!("run idle.ptx --grid 1 --block 1 --arg u8:zeros:{BYTES} --output out.bin");
    let mut invocation = warplab(&arguments)
        .with_file("idle.ptx", ptx)
        .with_file("out.bin", b"old");
    let folder = invocation.command.get_current_dir().unwrap().to_owned();
    let files = || fs::read_dir(&folder).unwrap().flatten();
    let is_writing = || files().any(|file| file.metadata().is_ok_and(|file| file.len() > 1000));

    let mut child = invocation.command.stdout(Stdio::null()).spawn().unwrap();
    while !is_writing() {
        assert!(child.try_wait().unwrap().is_none() || is_writing());
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let kill = format!("kill -INT {}", child.id());
    Command::new("sh").args(["-c", &kill]).output().unwrap();
    let status = child.wait().unwrap();

    assert!(
        status.signal() == Some(SIGINT) || status.success(),
        "{status}"
    );
    assert_eq!(files().count(), 2);
    assert_eq!(folder.join("out.bin").metadata().unwrap().len(), BYTES);
}
