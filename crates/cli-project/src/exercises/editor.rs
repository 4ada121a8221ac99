//! Makes the folder a Cargo project, so that rust-analyzer understands each answer.
//!
//! An answer is the module of a small program of its own, so a mistake in one hides nothing in another.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, value};

use crate::copies::Copies;
use crate::crates::{self, FOLDER};
use crate::{Result, files, manifest, profiles};

const MANIFEST: &str = include_str!("manifest.toml");
/// It names the versions of the crates for mathematics that an answer is compiled with.
const DEVICE_MANIFEST: &str = include_str!("../../../ptx-builder/device/manifest.toml");
const CRATES: [&str; 5] = [
    "cli-trial",
    "cuda-ext",
    "cust-ext",
    "find-cuda-helper",
    "launch",
];

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Kernel,
    Host,
}

struct Answer {
    name: String,
    side: Side,
    text: String,
}

/// Whether `warplab learn` keeps answers there.
pub fn is_folder(folder: &Path) -> bool {
    match manifest::read(&folder.join("Cargo.toml")) {
        Ok(Some(manifest)) => is_ours(&manifest),
        _ => folder.join("progress.json").is_file() && folder.join(".lock").is_file(),
    }
}

fn is_ours(manifest: &DocumentMut) -> bool {
    manifest::find(manifest, &["package", "metadata", "warplab", "exercises"]).is_some()
}

/// Writes or refreshes all that the project needs. It changes no file of the student's.
pub fn furnish(folder: &Path) -> Result<()> {
    let answers = answers(folder);
    let mut copies = Copies::open(folder)?;
    let mut roots = BTreeMap::from_iter(answers.iter().map(|it| (it.root(), it.root_text())));
    // The answers are the student's own code, which `cargo fmt` reaches through these.
    roots.insert(format!("{FOLDER}/answers/rustfmt.toml"), String::new());
    copies.refresh(&CRATES, roots)?;
    copies.offer(&format!("{FOLDER}/Cargo.lock"), crates::LOCK)?;

    let file = folder.join("Cargo.toml");
    let manifest = match files::is_taken(&file) {
        true => manifest::read(&file).ok().flatten().filter(is_ours),
        false => Some(manifest::ours(&format!("{MANIFEST}{}", profiles::text()))),
    };
    if let Some(mut manifest) = manifest {
        let given = copies.record.profiles.replace(profiles::text().to_owned());
        profiles::refresh(&mut manifest, given.as_deref().or(Some(profiles::text())));
        list(&mut manifest, &answers);
        copies.offer(".gitignore", "/target/\n")?;
        copies.offer("Cargo.lock", crates::LOCK)?;
        copies.offer("rust-toolchain.toml", crates::TOOLCHAIN)?;
        files::save(&file, &manifest.to_string())?;
    } else if copies.record.profiles.is_none() {
        // Which also makes this the only time that it is said.
        copies.record.profiles = Some(profiles::text().to_owned());
        eprintln!(
            "note: {} is your own, so it is left as it is. Without it, warplab would write one that \
             shows your answers to an editor.",
            file.display()
        );
    }
    copies.finish()
}

/// The Rust files at the top of the folder that are for the GPU, or that launch kernels.
fn answers(folder: &Path) -> Vec<Answer> {
    let answer = |entry: fs::DirEntry| {
        let file = entry.file_name().into_string().ok()?;
        let name = file.strip_suffix(".rs")?.to_owned();
        let is_allowed = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
        // Cargo has folders of these names where it would put the program.
        let is_reserved = ["", "build", "deps", "examples", "incremental"].contains(&&*name);
        if is_reserved || !name.chars().all(is_allowed) {
            return None;
        }
        let text = String::from_utf8_lossy(&files::read(&entry.path()).ok()??).into_owned();
        let code = Vec::from_iter(text.lines().filter(|line| !line.trim().starts_with("//")));
        let has = |words: [&str; 2]| {
            code.iter()
                .any(|line| words.iter().any(|it| line.contains(it)))
        };
        let side = match (has(["cuda_std", "#[kernel"]), has(["cust::", "launch::"])) {
            (false, true) => Side::Host,
            (true, _) => Side::Kernel,
            // A file that has been emptied is about to be written again.
            (false, false) if code.concat().trim().is_empty() => Side::Kernel,
            (false, false) => return None,
        };
        Some(Answer { name, side, text })
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut answers = Vec::from_iter(entries.filter_map(answer));
    answers.sort_by(|one, other| one.name.cmp(&other.name));
    answers
}

impl Answer {
    fn root(&self) -> String {
        format!("{FOLDER}/answers/{}.rs", self.name)
    }

    fn root_text(&self) -> String {
        let preamble = match self.side {
            Side::Kernel => {
                "#![no_std]\n#![allow(dead_code)]\nextern crate alloc;\nextern crate std as _;\n"
            }
            Side::Host => "#![allow(dead_code)]\n",
        };
        let name = &self.name;
        format!("{preamble}\n#[path = \"../../{name}.rs\"]\npub mod answer;\n\nfn main() {{}}\n")
    }

    fn program(&self) -> Table {
        let mut table = Table::new();
        table["name"] = value(&self.name);
        table["path"] = value(self.root());
        if self.side == Side::Host {
            table["edition"] = value("2024");
        }
        (table["test"], table["bench"]) = (value(false), value(false));
        table
    }
}

/// Gives each answer a `[[bin]]`, and `cust_ext` or a crate for mathematics if it names one.
fn list(manifest: &mut DocumentMut, answers: &[Answer]) {
    let programs = manifest.entry("bin").or_insert(ArrayOfTables::new().into());
    let Some(programs) = programs.as_array_of_tables_mut() else {
        return;
    };
    let field = |program: &Table, key| program.get(key).and_then(Item::as_str).map(str::to_owned);
    programs.retain(|program| {
        let path = field(program, "path").unwrap_or_default();
        let is_for = |answer: &Answer| {
            answer.root() == path && program.contains_key("edition") == (answer.side == Side::Host)
        };
        !path.starts_with(FOLDER) || answers.iter().any(is_for)
    });
    for answer in answers {
        if !(programs.iter()).any(|program| field(program, "name").as_ref() == Some(&answer.name)) {
            programs.push(answer.program());
        }
    }

    let mut device = manifest::ours(DEVICE_MANIFEST);
    let offered = device["dependencies"]
        .as_table_mut()
        .expect("it has dependencies");
    let Some(dependencies) = manifest
        .get_mut("dependencies")
        .and_then(Item::as_table_mut)
    else {
        return;
    };
    if answers.iter().any(|it| it.text.contains("cust_ext::")) {
        let path = InlineTable::from_iter([("path", format!("{FOLDER}/cust-ext"))]);
        dependencies.entry("cust-ext").or_insert(value(path));
    }
    for (name, dependency) in offered.iter_mut() {
        let is_optional = (dependency.as_table_like_mut()).and_then(|it| it.remove("optional"));
        let path = format!("{}::", name.get());
        if is_optional.is_some() && answers.iter().any(|answer| answer.text.contains(&path)) {
            dependencies.entry(name.get()).or_insert(dependency.clone());
        }
    }
}
