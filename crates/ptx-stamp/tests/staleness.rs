//! A folder of PTX is stale exactly when a file that went into it has changed.

use std::fs;

use ptx_stamp::{INDEX, Record, complaint, module_comment};
use tempfile::TempDir;

const DOT: &str = "use crate::sums;\nfn dot() {}\n";

fn write(root: &TempDir, path: &str, text: &str) {
    let path = root.path().join(path);
    fs::create_dir_all(path.with_file_name("")).unwrap();
    fs::write(path, text).unwrap();
}

fn built_crate() -> TempDir {
    let root = tempfile::tempdir().unwrap();
    let modules = ["dot", "scan"].map(module_comment).join("\n");
    write(&root, "ptx/by_hand.ptx", ".version 7.1");
    for (output, sources, rest) in [
        ("dot.ptx", ["src/dot.rs", "src/sums.rs"], ""),
        ("scan.ptx", ["src/scan/mod.rs", "src/scan/one.rs"], ""),
        (INDEX, ["Cargo.toml", "src/lib.rs"], &modules),
    ] {
        let comments = sources.map(|source| {
            write(&root, source, DOT);
            let record = Record::of_file(&root.path().join(source)).unwrap();
            record.comment(Some(&root.path().join("ptx"))).unwrap() + "\n"
        });
        write(&root, &format!("ptx/{output}"), &(comments.concat() + rest));
    }
    root
}

#[test]
fn an_edit_makes_stale_what_was_built_from_it_and_nothing_else() {
    let from_windows = format!("\u{feff}{}", DOT.replace('\n', "\r\n"));
    for (path, text, expected) in [
        ("src/dot.rs", "", Some("the PTX of dot is")),
        ("src/dot.rs", &from_windows, None),
        ("src/sums.rs", "", Some("the PTX of dot is")),
        ("src/scan/unused.rs", "", None),
        ("src/lib.rs", "mod add;", Some("the PTX of the crate is")),
        ("ptx/scan.ptx", "<<<<<<< HEAD", Some("the PTX of scan is")),
    ] {
        let root = built_crate();
        write(&root, path, text);
        let complaint = complaint(root.path());
        let start = complaint
            .as_ref()
            .map(|text| text.split(" out of date").next().unwrap());
        assert_eq!(start, expected, "{path}");
    }
}

#[test]
fn missing_ptx_is_stale() {
    let root = built_crate();
    fs::remove_file(root.path().join("ptx/dot.ptx")).unwrap();
    assert!(
        complaint(root.path())
            .unwrap()
            .contains("cargo xtask build-ptx")
    );
    fs::remove_dir_all(root.path().join("ptx")).unwrap();
    assert!(complaint(root.path()).is_some());
}
