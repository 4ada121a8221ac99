//! A kernel crate in a temporary folder, and the commands that build it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A crate's root with one kernel, named `double`.
pub const ROOT: &str = "#![no_std]
#[cuda_std::kernel]
pub unsafe fn double(x: *mut u32) { *x *= 2; }
";

pub struct Scratch(TempDir);

impl Scratch {
    /// The checkout's lock file keeps the versions steady.
    pub fn empty() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        scratch.write("Cargo.lock", include_str!("../../../Cargo.lock"));
        scratch
    }

    /// Tests share a target directory, so each crate needs a `name` of its own. `more` continues the
    /// manifest's `[dependencies]`.
    pub fn new(name: &str, more: &str, root: &str) -> Self {
        let scratch = Self::empty();
        scratch.write("Cargo.toml", &manifest(name, more));
        scratch.write("src/lib.rs", root);
        scratch
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn write(&self, relative: &str, text: &str) {
        let file = self.path(relative);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    #[track_caller]
    pub fn edit(&self, relative: &str, from: &str, to: &str) {
        let text = self.read(relative);
        assert!(text.contains(from), "{text}");
        self.write(relative, &text.replace(from, to));
    }

    /// `program`, run in this folder. It shares the target directory of the template's build script.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(self.0.path())
            .env("CARGO_TARGET_DIR", target().join("cuda-builder"));
        command
    }

    pub fn build_ptx(&self, package: impl AsRef<Path>, output: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_xtask"));
        command.args(["build-ptx", "--output", output, "--crate"]);
        command.arg(package.as_ref());
        command
    }

    #[track_caller]
    pub fn ptx(&self) -> String {
        expect(&mut self.build_ptx(".", "out.ptx"), 0, "Wrote out.ptx");
        self.read("out.ptx")
    }
}

pub fn manifest(name: &str, more: &str) -> String {
    format!(
        "[package]\nname = \"{name}\"\nedition = \"2021\"\n\n\
         [dependencies]\ncuda_std = \"0.2\"\n{more}\n"
    )
}

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn target() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()
}

/// Returns what the command printed on standard error, and then on standard output.
#[track_caller]
pub fn expect(command: &mut Command, status: i32, message: &str) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{printed}");
    assert!(printed.contains(message), "{printed}");
    printed
}

/// The code of the kernel called `name`.
#[track_caller]
pub fn kernel<'a>(ptx: &'a str, name: &str) -> &'a str {
    let Some((_, rest)) = ptx.split_once(&format!(".entry {name}(")) else {
        panic!("there is no kernel `{name}` in:\n{ptx}");
    };
    rest.split_once("\n}").unwrap().0
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "`{wanted}` is not in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, unwanted: &str) {
    assert!(!text.contains(unwanted), "`{unwanted}` is in:\n{text}");
}
