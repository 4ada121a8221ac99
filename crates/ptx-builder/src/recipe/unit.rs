//! One run of rustc: a module, the helpers it uses, and a crate root made up for them.
//!
//! Compiling modules apart keeps a rebuild short however many there are.

use std::path::{Path, PathBuf};

use ptx_stamp::{Module, Source, Toolkit};

/// What a crate root needs on the GPU, so that users' files need none of it.
const PREAMBLE: &str = "\
#![no_std]
#![feature(asm_experimental_arch, const_type_name)]
#![allow(improper_ctypes_definitions, unused_features)]
extern crate alloc;
#[allow(unused_imports)]
#[macro_use(nvvm_internal)]
extern crate cuda_ext_macros;
";

/// The input of one run of rustc.
pub struct Unit {
    /// The path to call it by in messages.
    pub label: String,
    /// The module whose kernels are wanted, as `module_path!` gives it. Its crate's name is first.
    pub module_path: String,
    pub edition: &'static str,
    pub uses_nalgebra: bool,
    pub root: Root,
    /// What the paths that rustc is given are relative to, among the user's own files.
    pub base: PathBuf,
}

/// Where rustc finds the crate root.
pub enum Root {
    /// In this text. Its paths are relative to the working directory.
    Text(String),
    /// In the first of these files, which are laid out in a scratch directory.
    Files(Vec<Source>),
}

impl Unit {
    /// A module of the crate in `directory`.
    pub fn module(directory: &Path, module: &Module) -> Self {
        let directory = directory.canonicalize().unwrap_or_default();
        let src = format!(
            "{}/src",
            directory.file_name().unwrap_or_default().display()
        );
        let name = &module.name;
        let mut root = format!("{PREAMBLE}pub mod {name};\n");
        for helper in &module.helpers {
            root += &format!("#[allow(dead_code, unused_imports)]\npub mod {helper};\n");
        }
        let root = Source {
            path: "lib.rs".into(),
            text: root,
        };
        let files = [&root]
            .into_iter()
            .chain(&module.sources)
            .map(|source| Source {
                path: format!("{src}/{}", source.path),
                text: source.text.clone(),
            });
        let is_file = module
            .sources
            .iter()
            .any(|source| source.path == format!("{name}.rs"));
        Self {
            label: format!("{src}/{name}{}", if is_file { ".rs" } else { "/mod.rs" }),
            module_path: format!("kernels::{name}"),
            edition: "2021",
            uses_nalgebra: module.uses_nalgebra,
            root: Root::Files(files.collect()),
            base: directory.with_file_name(""),
        }
    }

    /// A file on its own, compiled where it lies.
    pub fn file(source: &Source) -> Self {
        Self {
            label: source.path.clone(),
            module_path: "kernels::file".into(),
            edition: "2021",
            uses_nalgebra: source.text.contains("nalgebra"),
            root: Root::Text(format!(
                "{PREAMBLE}#[path = {:?}]\npub mod file;\n",
                source.path
            )),
            base: PathBuf::new(),
        }
    }

    /// The extension crate itself.
    pub fn extension(toolkit: &Toolkit) -> Self {
        let label = "crates/cuda-ext/src/lib.rs".to_owned();
        let in_checkout = |source: &Source| Source {
            path: format!("crates/{}", source.path),
            text: source.text.clone(),
        };
        let mut files: Vec<_> = toolkit.sources.iter().map(in_checkout).collect();
        files.sort_by_key(|file| file.path != label);
        Self {
            label,
            module_path: "cuda_ext".into(),
            edition: "2024",
            uses_nalgebra: false,
            root: Root::Files(files),
            base: PathBuf::new(),
        }
    }

    pub fn crate_name(&self) -> &str {
        self.module_path.split("::").next().unwrap_or_default()
    }

    /// Whether `module_path` is the wanted module or lies inside it.
    pub fn owns(&self, module_path: &str) -> bool {
        format!("{module_path}::").starts_with(&format!("{}::", self.module_path))
    }
}
