//! One run of a watched command. It has a process of its own, since a kernel's fault ends all use of
//! the device, and it answers the watcher through a folder that they share.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{env, fs, io};

use clap::ArgMatches;
use cli_options::inspection::Inspection;
use lab::{Error, Result};
use ptx_stamp::Record;
use util_files::{Plan, replace_file};
use view_html::{Standing, Verdict};

use crate::compile;
use crate::program::Program;

/// Names the folder to the round's process.
const FOLDER_VARIABLE: &str = "WARPLAB_WATCHER";

pub struct Round {
    pub folder: PathBuf,
}

/// The watcher's side.
impl Round {
    /// Runs this process's command line again.
    pub fn start(&self) -> io::Result<Child> {
        // There is none before the first round.
        let _ = fs::remove_file(self.list());
        Command::new(env::current_exe()?)
            .args(env::args_os().skip(1))
            .env(FOLDER_VARIABLE, &self.folder)
            .spawn()
    }

    /// The source files, once the round has compiled them or failed to.
    pub fn sources(&self) -> Option<Vec<PathBuf>> {
        serde_json::from_slice(&fs::read(self.list()).ok()?).ok()
    }

    fn list(&self) -> PathBuf {
        self.folder.join("sources.json")
    }
}

/// The round's side.
impl Round {
    pub fn of_this_process() -> Option<Self> {
        let folder = env::var_os(FOLDER_VARIABLE)?.into();
        Some(Self { folder })
    }

    pub fn play(
        &self,
        path: &Path,
        options: &ArgMatches,
        run: impl FnOnce(&Program) -> Result<()>,
    ) -> Result<()> {
        let (program, ptx) = match compile::is_rust(path) {
            true => (compile::program(path, &self.folder), None),
            false => (Program::read(path), fs::read_to_string(path).ok()),
        };
        let records = match &program {
            Ok(program) => Record::all(&program.ptx, &program.text),
            Err(_) => Record::all(path, &ptx.unwrap_or_default()),
        };
        let mut sources = Vec::from_iter(records.into_iter().map(|record| record.path));
        sources.extend(program.as_ref().err().into_iter().flat_map(files_named));
        let list = serde_json::to_vec(&sources).unwrap_or_default();
        replace_file(&self.list(), &list).map_err(|error| Error::Missing(error.to_string()))?;

        let (headline, ended) = match program {
            Ok(program) => ("Failed: it cannot run", run(&program)),
            Err(error) if compile::is_rust(path) => ("Failed: it does not compile", Err(error)),
            Err(error) => ("Failed: it cannot be loaded", Err(error)),
        };
        // A wrong result has written its own page.
        if let Some(error) = ended.as_ref().err().filter(|it| it.exit_status() != 1) {
            // The error that is about to be shown matters more than a page that cannot say it.
            let _ = write_refusal(path, options, headline, error);
        }
        ended
    }
}

/// The files that a compiler's errors point into, or that it could not read.
fn files_named(error: &Error) -> Vec<PathBuf> {
    let text = error.to_string();
    let text = console::strip_ansi_codes(&text);
    let file = |line: &str| match line.trim_start().strip_prefix("--> ") {
        Some(place) => place.rsplitn(3, ':').last().map(PathBuf::from),
        None if line.starts_with("error") => Some(
            line.split_once("couldn't read `")?
                .1
                .split('`')
                .next()?
                .into(),
        ),
        None => Some(
            line.split_once("create file \"")?
                .1
                .split('"')
                .next()?
                .into(),
        ),
    };
    text.lines().filter_map(file).collect()
}

/// So that the open page does not go on showing an earlier run.
fn write_refusal(path: &Path, options: &ArgMatches, headline: &str, error: &Error) -> Result<()> {
    let Some(file) = Inspection::asked_by(options).page_file(&mut Plan::reading([path]))? else {
        return Ok(());
    };
    let verdict = Verdict {
        standing: Standing::Failed,
        headline: headline.to_owned(),
        verbatim: Some(error.to_string()),
        ..Verdict::default()
    };
    let page = view_html::page(&path.display().to_string(), &verdict, &[], &|_| None);
    file.write(view_html::live(&page).as_bytes())
}
