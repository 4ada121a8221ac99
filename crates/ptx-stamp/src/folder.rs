//! A folder that has a PTX file for each module of a kernel crate, and an index.
//!
//! Each PTX file records its module's sources. The index names the modules, and records the rest of
//! what went into the crate. So work on one module never disturbs another's files.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Record, header};

/// The name of the index. Like the top of a PTX file, it is made of comments.
pub const INDEX: &str = "index.txt";
const MODULE: &str = "// module: ";

/// The index's line for a module.
pub fn module_comment(name: &str) -> String {
    format!("{MODULE}{name}")
}

/// The PTX files that the index in `folder` lists.
pub fn indexed(folder: &Path) -> Vec<PathBuf> {
    let index = header(&folder.join(INDEX));
    let names = index.lines().filter_map(|line| line.strip_prefix(MODULE));
    names
        .map(|name| folder.join(format!("{name}.ptx")))
        .collect()
}

pub(crate) fn records(file: &Path) -> Vec<Record> {
    Record::all(file, &header(file))
}

/// Every file in `folder` that records sources or should, with its records.
pub(crate) fn contents(folder: &Path) -> Vec<(PathBuf, Vec<Record>)> {
    let listed = indexed(folder);
    let present = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = present
        .map(|entry| entry.path())
        .chain(listed.clone())
        .collect();
    files.sort();
    files.dedup();
    let files = files.into_iter().map(|file| (records(&file), file));
    files
        .filter(|(records, file)| !records.is_empty() || listed.contains(file))
        .map(|(records, file)| (file, records))
        .collect()
}
