//! `progress.json`. Students keep this file, so every later version must go on reading it.
//!
//! Exercises are known by name, so a course that gains, loses or reorders some keeps the rest.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Progress {
    version: u32,
    /// The exercise that was opened last.
    pub current: Option<String>,
    exercises: BTreeMap<String, Record>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub passed: bool,
    /// How many hints have been shown.
    pub hints: usize,
    /// The hash of the starter that the student's file began as.
    pub starter: Option<String>,
}

impl Progress {
    pub fn new() -> Self {
        Self {
            version: VERSION,
            current: None,
            exercises: BTreeMap::new(),
        }
    }

    /// An error ends with what the student can do.
    pub fn parse(json: &str) -> Result<Self> {
        /// All that every format has in common.
        #[derive(Deserialize)]
        struct Format {
            version: u32,
        }
        let damaged = |cause| {
            anyhow!(
                "{cause}\nTo start the record afresh, move that file away. Your answers stay, and \
                 each is marked again when it is next checked."
            )
        };
        let json = json.trim_start_matches('\u{feff}');
        let Format { version } = serde_json::from_str(json).map_err(damaged)?;
        ensure!(
            version <= VERSION,
            "it was written by a newer Warplab, in format {version}, and this one reads up to \
             format {VERSION}\nUpdate Warplab to go on. The file is left as it is."
        );
        serde_json::from_str(json).map_err(damaged)
    }

    pub fn of(&self, name: &str) -> Record {
        self.exercises.get(name).cloned().unwrap_or_default()
    }

    pub fn of_mut(&mut self, name: &str) -> &mut Record {
        self.exercises.entry(name.to_owned()).or_default()
    }
}
