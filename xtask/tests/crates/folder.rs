//! A folder as the output: one PTX file for each module.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::scratch::{Scratch, assert_has, assert_lacks, checkout, expect, target};

/// Each file's text, by its name.
fn contents(folder: &Path) -> BTreeMap<String, String> {
    let entries = fs::read_dir(folder).unwrap().flatten();
    let read = |entry: fs::DirEntry| {
        let text = fs::read_to_string(entry.path()).unwrap();
        (entry.file_name().into_string().unwrap(), text)
    };
    entries.map(read).collect()
}

#[test]
#[ignore = "builds a crate four times"]
fn each_module_has_a_file_that_follows_it() {
    let scratch = Scratch::new("modules", "", "#![no_std]\nmod one;\nmod two;\n");
    for name in ["one", "two"] {
        let kernel =
            format!("#[cuda_std::kernel]\npub unsafe fn {name}(x: *mut u32) {{ *x = 77; }}\n");
        scratch.write(&format!("src/{name}.rs"), &kernel);
    }
    scratch.write("ptx/by_hand.ptx", "// Mine.\n");
    let build = |message| {
        expect(&mut scratch.build_ptx(".", "ptx"), 0, message);
        contents(&scratch.path("ptx"))
    };

    let mut files = build("one.ptx");
    assert!(
        files
            .keys()
            .eq(["by_hand.ptx", "index.txt", "one.ptx", "two.ptx"])
    );
    assert_has(&files["one.ptx"], ".entry one(");
    assert_lacks(&files["one.ptx"], ".entry two(");
    assert_eq!(build("Fresh"), files);

    scratch.edit("src/two.rs", "77", "123456");
    let mut edited = build("two.ptx");
    assert_has(&edited.remove("two.ptx").unwrap(), "123456");
    files.remove("two.ptx");
    assert_eq!(edited, files);

    scratch.edit("src/lib.rs", "mod two;\n", "");
    let left = build("Removed");
    assert!(left.keys().eq(["by_hand.ptx", "index.txt", "one.ptx"]));
    assert_eq!(left["by_hand.ptx"], "// Mine.\n");
}

#[test]
#[ignore = "builds every lesson's kernels"]
fn the_committed_ptx_is_what_the_builder_makes() {
    let (scratch, kernels) = (Scratch::empty(), checkout().join("kernels"));
    let mut command = scratch.build_ptx(&kernels, "ptx/");
    expect(command.env("CARGO_TARGET_DIR", target()), 0, "Wrote");

    let (made, committed) = (
        contents(&scratch.path("ptx")),
        contents(&kernels.join("ptx")),
    );
    // These lines give paths from the file's own folder.
    let is_compared = |line: &&str| !line.starts_with("// source:");
    let differs = |name: &&String| {
        let [made, committed] =
            [&made, &committed].map(|files| files.get(*name).map_or("", String::as_str));
        !(made.lines().filter(is_compared)).eq(committed.lines().filter(is_compared))
    };
    let stale: Vec<_> = made.keys().filter(differs).collect();
    assert!(stale.is_empty(), "run `cargo xtask build-ptx`: {stale:?}");
}

#[test]
#[ignore = "builds a crate twice"]
fn an_edit_does_not_link_another_modules_inline_ptx_again() {
    let root = "#![no_std]\n#![feature(asm_experimental_arch)]\nmod edited;\nmod other;\n";
    let scratch = Scratch::new("relinked", "", root);
    for (name, body) in [
        ("edited", "*x = 77"),
        ("other", "core::arch::asm!(\"trap;\")"),
    ] {
        let kernel =
            format!("#[cuda_std::kernel]\npub unsafe fn {name}(x: *mut u32) {{ {body}; }}\n");
        scratch.write(&format!("src/{name}.rs"), &kernel);
    }
    let linked =
        target().join("cuda-builder/nvptx64-nvidia-cuda/release/relinked.other.sm_60.linked");
    let build = || {
        expect(&mut scratch.build_ptx(".", "ptx/"), 0, "edited.ptx");
        linked.metadata().unwrap().modified().unwrap()
    };
    let first = build();
    scratch.edit("src/edited.rs", "77", "123456");
    assert_eq!(build(), first);
}
