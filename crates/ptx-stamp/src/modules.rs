//! A kernel crate as a set of modules, each with its own inputs and its own PTX file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::scan::{self, Mentions};
use crate::{Record, STAMP_PREFIX, Source, Toolkit, header};

/// A crate whose `src/lib.rs` is an index of modules.
#[derive(Debug)]
pub struct KernelCrate {
    /// The modules that hold kernels. The others are helpers, and get no PTX of their own.
    pub modules: Vec<Module>,
}

/// Everything that goes into one PTX file.
#[derive(Debug)]
pub struct Module {
    /// The name in the index.
    pub name: String,
    /// The other modules that it uses, directly or not.
    pub helpers: Vec<String>,
    /// Its files and its helpers', with paths relative to the crate's `src`.
    pub sources: Vec<Source>,
    /// Whether any of them uses `nalgebra`.
    pub uses_nalgebra: bool,
    /// How the first line of its PTX must start.
    pub stamp: String,
}

/// One line of the index.
struct Entry {
    sources: Vec<Source>,
    mentions: Mentions,
}

impl KernelCrate {
    /// Reads the crate in `directory`.
    pub fn read(directory: &Path, toolkit: &Toolkit) -> io::Result<Self> {
        let src = directory.join("src");
        let names =
            scan::declared_modules(&Source::read(&src, "lib.rs")?.text).ok_or_else(|| {
                let index = src.join("lib.rs");
                io::Error::other(format!(
                    "{} has an unclosed bracket or quote",
                    index.display()
                ))
            })?;
        let mut index = BTreeMap::new();
        for name in &names {
            index.insert(name.as_str(), Entry::read(&src, name)?);
        }
        let with_kernels = index.iter().filter(|(_, entry)| entry.mentions.kernel);
        let modules = with_kernels.map(|(name, _)| Module::gather(name, &index, toolkit));
        Ok(Self {
            modules: modules.collect(),
        })
    }

    /// The names of the PTX files in `directory` that are missing, outdated or left over.
    pub fn stale(&self, directory: &Path) -> Vec<String> {
        let outdated = self
            .modules
            .iter()
            .filter(|module| !module.is_fresh(directory, &module.stamp));
        let leftovers = self.leftovers(directory);
        let leftovers = leftovers.iter().filter_map(|path| path.file_stem());
        outdated
            .map(|module| module.name.clone())
            .chain(leftovers.map(|name| name.to_string_lossy().into_owned()))
            .collect()
    }

    /// The stamped PTX files in `directory` whose module is gone.
    pub fn leftovers(&self, directory: &Path) -> Vec<PathBuf> {
        let files = fs::read_dir(directory).into_iter().flatten().flatten();
        let mut leftovers: Vec<_> = files
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|extension| extension == "ptx"))
            .filter(|path| {
                !self
                    .modules
                    .iter()
                    .any(|module| module.ptx_path(directory) == *path)
            })
            .filter(|path| header(path).starts_with(STAMP_PREFIX))
            .collect();
        leftovers.sort();
        leftovers
    }
}

impl Module {
    /// Where its PTX lies in `directory`.
    pub fn ptx_path(&self, directory: &Path) -> PathBuf {
        directory.join(format!("{}.ptx", self.name))
    }

    /// Whether its PTX in `directory` starts with `stamp`, and is of its sources as they are now.
    pub fn is_fresh(&self, directory: &Path, stamp: &str) -> bool {
        let ptx = self.ptx_path(directory);
        let header = header(&ptx);
        let records = Record::all(&ptx, &header);
        header.starts_with(stamp) && !records.is_empty() && records.iter().all(Record::is_unchanged)
    }

    fn gather(name: &str, index: &BTreeMap<&str, Entry>, toolkit: &Toolkit) -> Self {
        let mut used = BTreeSet::from([name]);
        let mut unvisited = vec![name];
        while let Some(user) = unvisited.pop() {
            let siblings = &index[user].mentions.siblings;
            let is_mentioned = |other: &&str| siblings.contains(*other);
            let mentioned = index.keys().copied().filter(is_mentioned);
            unvisited.extend(mentioned.filter(|other| used.insert(other)));
        }
        let entries = || used.iter().map(|name| &index[name]);
        let sources: Vec<_> = entries().flat_map(|entry| entry.sources.clone()).collect();
        let helpers = used.iter().filter(|other| **other != name);
        Self {
            name: name.to_owned(),
            helpers: helpers.map(|helper| helper.to_string()).collect(),
            uses_nalgebra: entries().any(|entry| entry.mentions.nalgebra),
            stamp: format!("{STAMP_PREFIX}{}", toolkit.hash_with(&[])),
            sources,
        }
    }
}

impl Entry {
    /// Reads `name.rs` and everything in `name/`, whichever exist.
    fn read(src: &Path, name: &str) -> io::Result<Self> {
        let mut sources = Vec::new();
        if !src.join(name).join("mod.rs").exists() {
            sources.push(Source::read(src, &format!("{name}.rs"))?);
        }
        if src.join(name).is_dir() {
            sources.extend(Source::read_tree(src, name)?);
        }
        let mut mentions = Mentions::default();
        sources
            .iter()
            .for_each(|source| mentions.scan(&source.text));
        Ok(Self { sources, mentions })
    }
}
