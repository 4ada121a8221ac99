//! `cargo xtask new` as a user types it, and the project that it makes.

use std::fs;
use std::path::Path;
use std::process::Command;

fn new(directory: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.arg("new").arg(directory);
    command
}

/// `cargo run`, made quick: it reuses the workspace's builds of the registry's crates. Cargo compiles
/// our own afresh for another workspace, so the large ones go unoptimised.
fn cargo_run(project: &Path) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(["run", "--offline"]).current_dir(project);
    for package in ["ptx-parser", "sim-driver", "sim-report", "simulator"] {
        command.arg(format!(
            "--config=profile.dev.package.{package}.opt-level=0"
        ));
    }
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    command.env("CARGO_TARGET_DIR", target);
    command
}

/// Returns all that the command printed.
#[track_caller]
fn expect(command: &mut Command, status: i32, message: &str) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{printed}");
    assert!(printed.contains(message), "{printed}");
    printed
}

fn entries(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
#[ignore = "builds a whole project"]
fn a_new_project_runs_and_follows_edits_of_its_kernel() {
    let outer = tempfile::tempdir().unwrap();
    fs::write(outer.path().join("Cargo.toml"), "[workspace]\n").unwrap();
    let project = outer.path().join("week 1/1st \"café\" o'mine");
    let printed = expect(&mut new(&project), 0, r#"/1st "café" o'\''mine'"#);
    assert!(printed.contains("a workspace of its own"), "{printed}");

    let checked = || {
        let mut command = cargo_run(&project);
        command.env("WARPLAB_DEVICE", "sim");
        command
    };
    expect(&mut cargo_run(&project), 0, "Verified");
    let printed = expect(&mut checked(), 0, "Verified");
    assert!(!printed.contains("kernels/src/lib.rs"), "{printed}");

    let lock = fs::read_to_string(project.join("Cargo.lock")).unwrap();
    for checksum in lock.lines().filter(|line| line.starts_with("checksum")) {
        assert!(include_str!("../../Cargo.lock").contains(checksum));
    }

    let kernel = project.join("kernels/src/lib.rs");
    let original = fs::read_to_string(&kernel).unwrap();
    let edit = |from, to| fs::write(&kernel, original.replace(from, to)).unwrap();

    edit("y[i]", "z[i]");
    expect(&mut cargo_run(&project), 101, "--> kernels/src/lib.rs:18:");

    edit("i < x.len()", "i < x.len() - 1");
    let complaint = "element 999 should be 2498.5, but is NaN";
    expect(&mut cargo_run(&project), 1, complaint);

    edit("out.write(i,", "out.write(i / 2,");
    let printed = expect(&mut checked(), 1, "kernels/src/lib.rs:18");
    assert!(printed.contains("race"), "{printed}");

    // The numbers are right, and the synchronisation fails all the same.
    edit("out.write(i,", "out.write(0, 1000.0); out.write(i,");
    expect(
        &mut checked(),
        1,
        "the simulator found a mistake in `saxpy`",
    );
    expect(checked().env("WARPLAB_CHECK", "0"), 0, "Verified");
}

#[test]
fn only_an_empty_folder_is_filled() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    expect(new(Path::new(".")).current_dir(folder), 0, "cargo run");

    let (kernel, count) = (folder.join("kernels/src/lib.rs"), entries(folder));
    fs::write(&kernel, "mine").unwrap();
    expect(&mut new(folder), 2, "it is not empty");
    expect(&mut new(&folder.join("absent/..")), 2, "it is not empty");
    expect(&mut new(&kernel), 2, "it is a file");
    assert_eq!(fs::read_to_string(kernel).unwrap(), "mine");
    assert_eq!(entries(folder), count);
}

#[test]
#[cfg(unix)]
fn the_checkout_is_refused_by_any_path() {
    let folder = tempfile::tempdir().unwrap();
    let (xtask, link) = (env!("CARGO_MANIFEST_DIR"), folder.path().join("link"));
    std::os::unix::fs::symlink(xtask, &link).unwrap();
    for directory in [Path::new("mine"), &link.join("mine")] {
        expect(new(directory).current_dir(xtask), 2, "inside Warplab's");
        assert!(!link.join("mine").exists());
    }
}

#[test]
#[cfg(unix)]
fn a_place_that_cannot_be_used_is_left_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("file"), "").unwrap();
    for (directory, cause) in [
        ("file/mine", "Not a directory"),
        ("12:30", "a colon"),
        (&format!("a/b/{}", "c".repeat(300)), "too long"),
    ] {
        expect(&mut new(&folder.join(directory)), 2, cause);
        assert_eq!(entries(folder), 1);
    }
}
