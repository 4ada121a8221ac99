//! What a kernel crate can depend on.

use std::fs;
use std::path::Path;

use crate::scratch::{ROOT, Scratch, assert_has, checkout, expect, manifest, target};

/// What the manifests in `many` have in place of the checkout's path.
const CHECKOUT: &str = "CHECKOUT";

fn copy(from: &Path, scratch: &Scratch, to: &str) {
    for entry in fs::read_dir(from).unwrap().flatten() {
        let to = format!("{to}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            copy(&entry.path(), scratch, &to);
        } else {
            let text = fs::read_to_string(entry.path()).unwrap();
            scratch.write(&to, &text.replace(CHECKOUT, checkout().to_str().unwrap()));
        }
    }
}

#[test]
#[ignore = "builds six crates of the registry, for the GPU and for the host"]
fn kernels_that_use_many_crates_agree_with_the_cpu() {
    let scratch = Scratch::empty();
    copy(&checkout().join("xtask/tests/crates/many"), &scratch, ".");
    // It is kept, so that `compare` can be run on it with a GPU.
    let ptx = concat!(env!("CARGO_TARGET_TMPDIR"), "/many-crates.ptx");
    expect(&mut scratch.build_ptx("kernels", ptx), 0, "Wrote");
    // The registry's crates take longer to compile than the one that uses them.
    let text = fs::read_to_string(ptx).unwrap();
    assert_has(text.lines().next().unwrap(), "Compiled from kernels ");
    for source in ["shared/Cargo.toml", "shared/build.rs", "shared/src/lib.rs"] {
        assert_has(&text, &format!("{source}\n"));
    }

    let mut compare = scratch.command(env!("CARGO"));
    compare.args(["run", "--package=compare", "--", ptx]);
    expect(compare.env("CARGO_TARGET_DIR", target()), 0, "Verified");
}

#[test]
#[ignore = "builds two crates"]
fn the_kernels_of_a_dependency_are_built_too() {
    let scratch = Scratch::new("upper", "lower.path = \"lower\"", ROOT);
    scratch.write("lower/Cargo.toml", &manifest("lower", ""));
    scratch.write("lower/src/lib.rs", &ROOT.replace("double", "below"));
    let ptx = scratch.ptx();
    assert_has(&ptx, ".entry double(");
    assert_has(&ptx, ".entry below(");

    scratch.edit("lower/src/lib.rs", "below", "renamed");
    assert_has(&scratch.ptx(), ".entry renamed(");
}

#[test]
#[ignore = "builds two crates"]
fn a_crate_that_needs_std_is_named() {
    let scratch = Scratch::new("hopeful", "files.path = \"files\"", ROOT);
    scratch.write(
        "files/Cargo.toml",
        "[package]\nname = \"files\"\nedition = \"2021\"\n",
    );
    scratch.write("files/src/lib.rs", "pub use std::fs::File;\n");
    let message = "the crate `files` needs `std`";
    expect(&mut scratch.build_ptx(".", "out.ptx"), 2, message);
}
