//! What a course is made of.

use std::fmt::{self, Display};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use util_text::typed::suggestion;

use crate::{Reason, Trial};

/// Every exercise, in order.
pub struct Course {
    /// The directory of the crate that holds them.
    pub directory: &'static str,
    pub chapters: &'static [Chapter],
}

/// The exercises that go with one chapter of the course.
pub struct Chapter {
    pub title: &'static str,
    /// The chapter's text, from the root of the checkout.
    pub page: &'static str,
    pub exercises: &'static [Exercise],
}

/// One exercise. Its files lie beside the module that defines it.
pub struct Exercise {
    /// Always `module_path!()`. It gives the exercise its name and its folder.
    pub module: &'static str,
    pub task: Task,
    /// One line for the list, which does not give the answer away.
    pub summary: &'static str,
    pub judge: Judge,
    /// Why `starter.rs` is meant to fail.
    pub starter_fails: Reason,
    /// Why `tempting.rs` is, if there is one.
    pub tempting_fails: Option<Reason>,
}

/// What the student is asked to do.
#[derive(Clone, Copy)]
pub enum Task {
    Write,
    Fix,
    SpeedUp,
}

/// Which side the student writes, and what tries it.
#[derive(Clone, Copy)]
pub enum Judge {
    /// The answer is kernels, which are the trial's module.
    Kernel(fn(&Trial) -> crate::Result),
    /// The answer is host code, and the trial's module is the exercise's `kernels.rs`. The
    /// exercise's module has a `pub fn judge`, which takes the trial and the answer's `run`.
    Host,
}

impl Course {
    pub(crate) fn exercises(&self) -> impl Iterator<Item = &'static Exercise> + Clone {
        self.chapters.iter().flat_map(|chapter| chapter.exercises)
    }

    /// Takes the name as the list shows it, as its folder has it, or as its file's path.
    ///
    /// `commands` are the other words that could have stood in its place, for a suggestion.
    pub(crate) fn find(&self, typed: &str, commands: &[&str]) -> Result<&'static Exercise> {
        let stem = Path::new(typed.trim()).file_stem().unwrap_or_default();
        let name = stem.to_string_lossy().to_lowercase().replace('_', "-");
        let exact = self.exercises().find(|exercise| exercise.name() == name);
        exact.ok_or_else(|| {
            let names: Vec<_> = self.exercises().map(Exercise::name).collect();
            let names = names
                .iter()
                .map(String::as_str)
                .chain(commands.iter().copied());
            match &*suggestion(&name, names) {
                "" => anyhow!("there is no exercise `{typed}`. `list` shows them all"),
                advice => anyhow!("there is no exercise `{typed}`{advice}"),
            }
        })
    }

    /// The exercise's number, counting from 1, and its chapter.
    pub(crate) fn place_of(&self, exercise: &Exercise) -> (usize, &'static Chapter) {
        let is_it = |other: &Exercise| other.module == exercise.module;
        let number = self.exercises().position(is_it).map(|index| index + 1);
        let mut chapters = self.chapters.iter();
        let chapter = chapters.find(|chapter| chapter.exercises.iter().any(is_it));
        number.zip(chapter).expect("the exercise is in the course")
    }

    pub(crate) fn checkout(&self) -> &'static Path {
        let directory = Path::new(self.directory);
        directory.parent().unwrap_or(directory)
    }

    pub(crate) fn file(&self, exercise: &Exercise, name: &str) -> PathBuf {
        let mut path = PathBuf::from(self.directory);
        path.extend(exercise.module.split("::").skip(1));
        as_the_user_knows_it(path.join(name))
    }

    pub(crate) fn read(&self, exercise: &Exercise, name: &str) -> Result<String> {
        let path = self.file(exercise, name);
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    /// The paragraphs of `hints.md`.
    pub(crate) fn hints(&self, exercise: &Exercise) -> Result<Vec<String>> {
        let text = self.read(exercise, "hints.md")?.replace("\r\n", "\n");
        let paragraphs = text.split("\n\n").map(str::trim);
        let hints = paragraphs.filter(|hint| !hint.is_empty());
        Ok(hints.map(str::to_owned).collect())
    }
}

impl Exercise {
    pub(crate) fn name(&self) -> String {
        let folder = self.module.rsplit("::").next().unwrap_or_default();
        folder.replace('_', "-")
    }
}

impl Display for Task {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Write => "write it",
            Self::Fix => "fix it",
            Self::SpeedUp => "speed it up",
        })
    }
}

/// Relative to the working directory, if it is inside it.
pub(crate) fn as_the_user_knows_it(path: PathBuf) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).map_or(path.clone(), Path::to_owned)
}
