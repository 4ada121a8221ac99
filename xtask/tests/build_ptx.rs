//! `cargo xtask build-ptx` as a user types it.

use std::fs;
use std::path::Path;
use std::process::Command;

const KERNEL: &str = "\u{feff}use cuda_std::prelude::*;\r
#[kernel]\r
pub unsafe fn first(input: &[u32], output: *mut u32) { *output = input[0]; }\r
";

fn build_ptx(directory: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command
        .arg("build-ptx")
        .args(arguments)
        .current_dir(directory);
    command
}

#[track_caller]
fn expect(command: &mut Command, status: i32, message: &str) {
    let output = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{stderr}");
    assert!(stderr.contains(message), "{stderr}");
}

#[test]
fn the_committed_ptx_is_fresh() {
    expect(&mut build_ptx(Path::new("."), &["--check"]), 0, "");
}

#[test]
fn a_file_goes_by_the_path_it_was_given() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    fs::create_dir(directory.join("my work")).unwrap();
    let mut command = build_ptx(
        directory,
        &["--file", "my work/a.rs", "--output", "out/a.ptx"],
    );
    expect(&mut command, 2, "cannot read my work/a.rs");

    fs::write(
        directory.join("my work/a.rs"),
        KERNEL.replace("[0]", "[0.5]"),
    )
    .unwrap();
    expect(&mut command, 2, "--> my work/a.rs:3:");

    fs::write(directory.join("my work/a.rs"), KERNEL).unwrap();
    expect(&mut command, 0, "Wrote out/a.ptx");
    let ptx = fs::read_to_string(directory.join("out/a.ptx")).unwrap();
    assert!(ptx.contains(".file 1 \"my work/a.rs\""), "{ptx}");
}

#[test]
fn a_missing_tool_is_named_with_its_remedy() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("a.rs"), KERNEL).unwrap();
    let mut command = build_ptx(directory.path(), &["--file", "a.rs"]);
    expect(
        command.env("PATH", directory.path()),
        3,
        "rustup toolchain install",
    );
}

#[test]
#[cfg(unix)]
fn a_file_that_cannot_be_used_is_named_with_the_cause() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    fs::create_dir(path("folder.rs")).unwrap();
    std::os::unix::fs::symlink("/dev/zero", path("zeros.rs")).unwrap();
    expect(
        Command::new("mkfifo")
            .arg(path("pipe.rs"))
            .arg(path("pipe.ptx")),
        0,
        "",
    );
    fs::File::create(path("huge.rs"))
        .unwrap()
        .set_len(8 << 30)
        .unwrap();
    fs::write(path("cr.rs"), KERNEL.replace('\n', "")).unwrap();
    fs::write(path("utf16.rs"), "f\0n\0").unwrap();
    fs::write(path("GOOD.RS"), KERNEL).unwrap();
    fs::write(path("old.ptx"), "old").unwrap();
    for (file, output, message) in [
        ("folder.rs", "old.ptx", "folder.rs: it is a folder"),
        ("zeros.rs", "old.ptx", "zeros.rs: it is a pipe or a device"),
        ("pipe.rs", "old.ptx", "pipe.rs: it is a pipe or a device"),
        ("huge.rs", "old.ptx", "the limit of 4 MiB"),
        ("cr.rs", "old.ptx", "CR alone"),
        ("utf16.rs", "old.ptx", "save it as UTF-8"),
        ("GOOD.RS", "old.ptx/a.ptx", "Not a directory"),
        (
            "GOOD.RS",
            "pipe.ptx",
            "pipe.ptx: it is not an ordinary file",
        ),
    ] {
        let arguments = ["--file", file, "--output", output];
        expect(&mut build_ptx(directory.path(), &arguments), 2, message);
    }
    assert_eq!(fs::read_to_string(path("old.ptx")).unwrap(), "old");
}
