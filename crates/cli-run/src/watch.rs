//! `run --watch`: starts a round whenever the kernel's source or its data is saved.
//!
//! It looks at the files by name every so often, and needs no change events. So it works on shared
//! folders, and with editors that save by renaming.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io, thread};

use clap::{Arg, ArgAction, ArgMatches};
use console::Term;
use lab::{Error, Result};
use util_files::signals;
use view_text::stderr;

use crate::compile;
use crate::round::Round;

const INTERVAL: Duration = Duration::from_millis(150);
/// A file up to this size is known by its contents too, as times of modification can be coarse.
const MOST_READ: u64 = 1 << 20;
/// What parts a path from the rest of an option's value, as in `x=f32:file:x.csv`.
const SEPARATORS: [char; 5] = ['=', ':', ',', '{', '}'];
/// An argument with more pieces is a list of numbers.
const MOST_PIECES: usize = 32;

/// A hash for each file, or `None` while there is no such file.
type Stamps = BTreeMap<PathBuf, Option<u64>>;

pub fn option() -> Arg {
    Arg::new("watch")
        .long("watch")
        .action(ArgAction::SetTrue)
        .help("Run again whenever the file, a file that it includes or a data file is saved")
}

/// Ends only at Ctrl-C, or if it cannot go on.
pub fn run(path: &Path, options: &ArgMatches) -> Result<()> {
    if !path.is_file() {
        let path = path.display();
        return Err(Error::Input(format!("cannot watch {path}: it is no file")));
    }
    // So that Ctrl-C leaves neither a folder nor a round behind.
    signals::uninterrupted(|| until_stopped(path, options))
}

fn until_stopped(path: &Path, options: &ArgMatches) -> Result<()> {
    let scratch = compile::scratch()?;
    let round = Round {
        folder: scratch.path().to_owned(),
    };
    let mut stamps = stamps_of(inputs(options).iter().map(PathBuf::as_path).chain([path]));
    while !signals::is_stop_waiting() {
        let terminal = Term::stdout();
        if terminal.is_term() {
            let _ = terminal.clear_screen();
        }
        run_until_saved(&round, path, &mut stamps)
            .map_err(|error| Error::Missing(format!("cannot run warplab again: {error}")))?;
    }
    Ok(())
}

fn run_until_saved(round: &Round, path: &Path, stamps: &mut Stamps) -> io::Result<()> {
    let mut process = round.start()?;
    let (mut is_compiled, mut has_ended) = (false, false);
    let mut latest = stamps.clone();
    loop {
        thread::sleep(INTERVAL);
        if signals::is_stop_waiting() {
            break;
        }
        let is_ending = !has_ended && process.try_wait()?.is_some();
        if !is_compiled && let Some(sources) = round.sources() {
            is_compiled = true;
            for (source, stamp) in stamps_of(sources.iter().map(PathBuf::as_path)) {
                stamps.entry(source).or_insert(stamp);
            }
        }
        if is_ending {
            has_ended = true;
            stderr::note(format!("\nWatching {}. Ctrl-C stops.", path.display()));
        }
        // An editor may empty or move a file on its way to saving it, so a change must hold still.
        let now = stamps_of(stamps.keys().map(PathBuf::as_path));
        let is_saved = now != *stamps && now == latest;
        latest = now;
        // A kernel may never end, so it is not waited for. A compiler is, as it fills a cache.
        if is_saved && (is_compiled || has_ended) {
            *stamps = latest;
            break;
        }
    }
    process.kill()?;
    process.wait().map(drop)
}

/// Whatever could be a path in the values of the options that name no output. A file is then
/// watched even while it is missing or refused.
fn inputs(options: &ArgMatches) -> BTreeSet<PathBuf> {
    let paths_in = |name: &str| {
        let values = options.try_get_raw(name).ok().flatten().unwrap_or_default();
        Vec::from_iter(values.flat_map(|value| pieces(&value.to_string_lossy())))
    };
    let outputs = ["output", "report"].map(paths_in).concat();
    let all = options.ids().flat_map(|id| paths_in(id.as_str()));
    all.filter(|path| !outputs.contains(path)).collect()
}

/// Each stretch of `value` from one separator to a later one, since a path may hold them too.
fn pieces(value: &str) -> Vec<PathBuf> {
    let cuts = value.match_indices(SEPARATORS).map(|(at, _)| at);
    let ends = Vec::from_iter(cuts.take(MOST_PIECES).chain([value.len()]));
    let starts = [0].into_iter().chain(ends.iter().map(|end| end + 1));
    let stretches = starts.flat_map(|start| ends.iter().map(move |&end| start..end));
    let texts = stretches.filter_map(|stretch| value.get(stretch));
    texts.map(|text| PathBuf::from(text.trim())).collect()
}

fn stamps_of<'a>(paths: impl Iterator<Item = &'a Path>) -> Stamps {
    let stamp = |path: &Path| {
        let data = path.metadata().ok().filter(fs::Metadata::is_file)?;
        let contents = (data.len() <= MOST_READ).then(|| fs::read(path).ok());
        let mut hasher = DefaultHasher::new();
        (data.len(), data.modified().ok(), contents).hash(&mut hasher);
        Some(hasher.finish())
    };
    paths.map(|path| (path.to_owned(), stamp(path))).collect()
}
