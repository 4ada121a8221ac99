//! A module is stale exactly when one of its own inputs has changed.

use std::fs;

use ptx_stamp::{KernelCrate, Record, Toolkit};
use tempfile::TempDir;

const INDEX: &str = "pub mod dot; pub mod scan; mod sums; mod warp;";
const DOT: &str = "use crate::{sums::add, sums};\n#[kernel] unsafe fn dot() { let scan = 1; }\n";

/// A crate whose PTX is up to date.
struct Kernels(TempDir);

impl Kernels {
    fn new() -> Self {
        let kernels = Self(tempfile::tempdir().unwrap());
        kernels.write("src/lib.rs", INDEX);
        kernels.write("src/dot.rs", DOT);
        kernels.write("src/scan/mod.rs", "mod one; // unlike crate::dot");
        kernels.write("src/scan/one.rs", "#[cuda_std::kernel] unsafe fn scan() {}");
        kernels.write(
            "src/sums.rs",
            "/// For a `#[kernel]`.\nfn add() { super::warp::sum() }",
        );
        kernels.write("src/warp.rs", "fn sum() {}");
        for module in kernels.read(&Toolkit::read().unwrap()).modules {
            let root = kernels.0.path();
            fs::create_dir_all(root.join("ptx")).unwrap();
            let comments = module.sources.iter().map(|source| {
                let record = Record::of_file(&root.join("src").join(&source.path)).unwrap();
                record.comment(&root.join("ptx")).unwrap() + "\n"
            });
            let header = format!("{}\n{}", module.stamp, comments.collect::<String>());
            kernels.write(&format!("ptx/{}.ptx", module.name), &header);
        }
        kernels
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.with_file_name("")).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, toolkit: &Toolkit) -> KernelCrate {
        KernelCrate::read(self.0.path(), toolkit).unwrap()
    }

    fn stale(&self, toolkit: &Toolkit) -> Vec<String> {
        self.read(toolkit).stale(&self.0.path().join("ptx"))
    }
}

#[test]
fn an_edit_makes_stale_the_modules_that_use_it_and_no_others() {
    let from_windows = format!("\u{feff}{}", DOT.replace('\n', "\r\n"));
    let cases: [(&str, &str, &[&str]); 9] = [
        ("src/dot.rs", "#[kernel] unsafe fn other() {}", &["dot"]),
        ("src/dot.rs", "unclosed {", &["dot"]),
        ("src/dot.rs", &from_windows, &[]),
        ("src/warp.rs", "fn sum() { }", &["dot"]),
        ("src/scan/unused.rs", "", &[]),
        ("src/scan/.#one.rs", "", &[]),
        ("src/lib.rs", "mod warp; mod sums; pub mod dot;", &["scan"]),
        ("ptx/scan.ptx", "<<<<<<< HEAD", &["scan"]),
        ("ptx/handwritten.ptx", ".version 7.1", &[]),
    ];
    for (path, text, expected) in cases {
        let kernels = Kernels::new();
        kernels.write(path, text);
        assert_eq!(
            kernels.stale(&Toolkit::read().unwrap()),
            expected,
            "{path}: {text}"
        );
    }
}

#[test]
fn a_new_lesson_leaves_the_others_fresh() {
    let kernels = Kernels::new();
    kernels.write("src/lib.rs", &format!("pub mod add; {INDEX}"));
    kernels.write("src/add.rs", "#[kernel] unsafe fn add() {}");
    let complaint = ptx_stamp::complaint(kernels.0.path()).unwrap().unwrap();
    assert_eq!(
        complaint,
        "the PTX of add is out of date: run `cargo xtask build-ptx`"
    );
}

#[test]
fn a_change_to_the_toolkit_makes_everything_stale() {
    let mut toolkit = Toolkit::read().unwrap();
    toolkit.sources[0].text.push(' ');
    assert_eq!(Kernels::new().stale(&toolkit), ["dot", "scan"]);
}
